"""Models move between copies, processes, Rust and the command."""

import copy
import io
import json
import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kaf

COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda model: pickle.loads(pickle.dumps(model)),
    "json": lambda model: type(model).from_json(model.to_json()),
}


def convert_parts(parts, domain):
    """Converts the last axis of `parts` into the values of `domain`."""
    if domain == "complex":
        return parts[..., 0] + 1j * parts[..., 1]
    return parts[..., 0] if domain == "real" else parts


@pytest.mark.parametrize("create_copy", COPIERS.values(), ids=COPIERS)
@pytest.mark.parametrize("domain", ["real", "complex", "quaternion"])
def test_copy_continues_identically(create_copy, domain, rng):
    values = convert_parts(rng.normal(size=(160, 3, 4)), domain)
    inputs, targets = values[:, :2], np.tanh(values[:, 0]) + 0.1 * values[:, 2]
    model, stream = kaf.Filter(domain=domain), kaf.Stream(kaf.Filter(domain=domain), taps=2, horizon=3)
    model.update_block(inputs[:80], targets[:80])
    stream.learn(inputs[:80], targets[:80])
    model_copy, stream_copy, rest = create_copy(model), create_copy(stream), (inputs[80:], targets[80:])
    assert_array_equal(model_copy.update_block(*rest), model.update_block(*rest))
    assert_array_equal(stream_copy.learn(*rest).predictions, stream.learn(*rest).predictions)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickle_of_untrained_model_leaves_domain_open(protocol):
    model = kaf.Filter("krmvlc", width=0.1 + 0.2)
    model_copy, stream_copy = pickle.loads(pickle.dumps((model, kaf.Stream(model, taps=2)), protocol))
    assert (model_copy.settings, model_copy.domain) == (model.settings, None)
    assert stream_copy.learn([1j, 2, 3]).predictions.dtype == complex


def train_model(model, inputs, targets):
    model.update_block(inputs, targets)
    return model


def test_joblib_spreads_search_over_processes(samples):
    models = [kaf.Filter("krls", width=width) for width in (0.3, 1, 3)] + [kaf.Filter()]
    trained = joblib.Parallel(n_jobs=2)(joblib.delayed(train_model)(model, *samples) for model in models)
    assert all(model.sample_count == 0 for model in models)
    assert [model.to_json() for model in trained] == [train_model(model, *samples).to_json() for model in models]


@pytest.mark.parametrize("domain", ["real", "complex", "quaternion"])
def test_models_saved_by_rust_continue(repository, domain):
    part_count = {"real": 1, "complex": 2, "quaternion": 4}[domain]
    for line in (repository / f"crates/kaf-core/tests/models/v2-{domain}.jsonl").read_text().splitlines():
        fixture = json.loads(line)
        model = kaf.Filter.from_json(json.dumps(fixture["model"]))
        # The two inputs of the next sample, as `create_samples` in kaf-core's `fixtures.rs` defines them.
        parts = 0.6 * np.sin(np.outer([0.77, 1.83], (model.sample_count + 1) * (1 + 0.3 * np.arange(part_count))))
        prediction = model.predict(convert_parts(parts, domain))
        assert_allclose(prediction, convert_parts(np.array(fixture["predictions"][:part_count]), domain), atol=1e-9)


def parse_predictions(table):
    return np.genfromtxt(io.StringIO(table), delimiter=",", names=True)["prediction"]


def test_stream_moves_between_python_and_command(run_command, tmp_path, plant):
    parts, path = np.split(np.column_stack(plant), [150, 300, 400]), tmp_path / "model.json"
    for index, part in enumerate(parts):
        np.savetxt(tmp_path / f"{index}.csv", part, delimiter=",")
    reference = kaf.Stream(taps=2, target_taps=1)
    reference.learn(*parts[0].T)
    path.write_text(reference.to_json())
    expected = [reference.learn(*part.T).predictions for part in parts[1:]]

    table = run_command("run 1.csv --load model.json --save model.json --predictions -")
    assert_allclose(parse_predictions(table), expected[0], atol=1e-8)
    stream = kaf.Stream.from_json(path.read_text())
    assert_allclose(stream.learn(*parts[2].T).predictions, expected[1], atol=1e-8)
    assert json.loads(stream.to_json())["data"] == json.loads(path.read_text())["data"]


def test_command_applies_filter(run_command, tmp_path, samples):
    model = train_model(kaf.Filter("krls", width=1), *samples)
    (tmp_path / "model.json").write_text(kaf.Stream.from_filter(model).to_json())
    np.save(tmp_path / "inputs.npy", samples[0])
    table = run_command("predict inputs.npy --load model.json")
    assert_allclose(parse_predictions(table), model.predict(samples[0]), atol=1e-9)
