"""`kaf.equalize` against the transmitted symbols."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kaf


@pytest.fixture
def link(rng):
    """The received signal and the symbols of a BPSK link with a delay of 7, an echo and a quadratic distortion."""
    symbols = rng.choice([-1.0, 1.0], 1500)
    echoed = np.convolve(symbols, [1, 0.5])[:-1]
    return np.concatenate([np.zeros(7), echoed - 0.9 * echoed**2 + 0.02 * rng.normal(size=1500)]), symbols


def test_nonlinear_channel_is_equalized(link):
    received, symbols = link
    result = kaf.equalize(received, symbols[:100], "bpsk")
    assert_array_equal(result.symbols, symbols)
    assert_array_equal(result.labels, symbols > 0)
    assert (result.link["delay"], result.ser, result.lost_lock_index) == (7, None, None)


def test_error_rate_counts_symbols_after_preamble(rng):
    points = np.array([1, 1j, -1, -1j])
    symbols = rng.choice(points, 1000)
    received = 0.5j * symbols + rng.normal(scale=0.14, size=(1000, 2)) @ [1, 1j]
    result = kaf.equalize(received, symbols, points, training_length=200, method="linear", max_delay=10)
    assert result.structure["method"] == "linear"
    assert 0 < result.ser == pytest.approx(np.mean(points[result.labels[200:]] != symbols[200:]))
    assert result.ser < 0.05


def test_lost_lock_warns_and_keeps_decisions(link, rng):
    received, symbols = link
    received[807:] = rng.normal(size=700)
    with pytest.warns(RuntimeWarning, match="lost lock"):
        result = kaf.equalize(received, symbols[:100], "bpsk")
    assert_array_equal(result.symbols[:750], symbols[:750])
    assert result.lost_lock_index == pytest.approx(800, abs=150)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"constellation": "bspk"}, "bspk.*bpsk"),
        ({"training_length": 101}, "`training_length` is 101, but `training` has 100 symbols"),
        ({"method": "viterbi"}, "`method`.*`viterbi`"),
        ({"samples_per_symbol": 0}, "`samples-per-symbol` is 0"),
        ({"filter": "krsl"}, "`krsl` is not a filter"),
        ({"received": [0.0, np.nan]}, "received sample 1 "),
        ({"received": []}, "too short"),
        ({"received": np.ones((9, 2))}, r"`received` has shape \(9, 2\)"),
    ],
)
def test_invalid_arguments_are_rejected(link, changes, message):
    with pytest.raises(ValueError, match=message):
        kaf.equalize(**{"received": link[0], "training": link[1][:100], "constellation": "bpsk", **changes})
