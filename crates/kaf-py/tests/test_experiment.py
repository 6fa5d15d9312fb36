"""`kaf.run_experiment` against theory and against the command."""

import json
import math

import numpy as np
import pytest

import kaf

EXPERIMENT = {
    "runs": 8,
    "scenario": {
        "source": {"white": {"gaussian": {"power": 1}}},
        "channel": [{"fir": [1, 0.5]}],
        "noise": {"gaussian": {"power": 0.01}},
        "task": {"identify": {"taps": 2}},
        "samples": 300,
    },
    "measure": "a-priori-mse",
    "filters": [{"label": "my_rls", "filter": "rls", "scaling": "none"}],
}


def test_rls_reaches_noise_power():
    assert kaf.run_experiment(EXPERIMENT)["steady_db"] == {"my_rls": pytest.approx(-20, abs=1)}


def test_outcome_equals_that_of_command(run_command, tmp_path):
    (tmp_path / "experiment.json").write_text(json.dumps(EXPERIMENT))
    assert kaf.run_experiment(EXPERIMENT) == json.loads(run_command("simulate experiment.json --json"))


def test_receiver_reaches_theoretical_error_rate():
    outcome = kaf.run_experiment(
        {
            "runs": np.int64(4),
            "link": {"constellation": "bpsk", "channel": [], "training_length": 100, "symbols": 10_000},
            "sweep": {"snr_db": np.array([0.0])},
            "receivers": [{"label": "Known channel", "receiver": "known-channel"}],
        }
    )
    assert outcome["curves"][0]["points"][0]["error_rate"] == pytest.approx(math.erfc(0.5**0.5) / 2, rel=0.05)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"rnus": 3}, "`rnus`"), ({"runs": 0}, "`runs` is 0"), ({"search_runs": 1, "search-runs": 2}, "given both")],
)
def test_invalid_experiment_is_rejected(changes, message):
    with pytest.raises(ValueError, match=message):
        kaf.run_experiment(EXPERIMENT | changes)
