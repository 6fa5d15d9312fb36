"""Predictions against the reference vectors of kaf-core: dense solutions, and the output of KAFBOX."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kaf

CONVERTERS = {
    "real": lambda parts: np.array(parts)[..., 0],
    "complex": lambda parts: np.array(parts) @ [1, 1j],
    "quaternion": np.array,
}


@pytest.mark.parametrize(
    ("file_stem", "domain"), [("real", "real"), ("more", "real"), ("complex", "complex"), ("quaternion", "quaternion")]
)
def test_predictions_match_reference_vectors(repository, file_stem, domain):
    reference = json.loads((repository / f"crates/kaf-core/tests/reference/{file_stem}.json").read_text())
    convert = CONVERTERS[domain]
    inputs, targets = convert(reference["inputs"]), convert(reference["targets"])
    assert reference["cases"]
    for case in reference["cases"]:
        settings = {name.replace("-", "_"): value for name, value in case["parameters"].items()}
        model = kaf.Filter(case["filter"], domain=domain if domain == "quaternion" else None, **settings)
        pairs = [(model.predict(x), model.update(x, d)) for x, d in zip(inputs, targets, strict=True)]
        assert model.domain == domain
        model.reset()
        for predictions in [*zip(*pairs, strict=True), model.update_block(inputs, targets)]:
            assert_allclose(predictions, convert(case["predictions"]), rtol=0, atol=1e-8, err_msg=repr(model))
