"""Invalid arguments raise an exception that names the cause, and change nothing."""

import numpy as np
import pandas as pd
import pytest

import kaf


@pytest.mark.parametrize(
    ("name", "settings", "error", "message"),
    [
        ("krsl", {}, ValueError, "`krsl` is not a filter; the valid names are: .*krls"),
        ("krls", {"widht": 1}, ValueError, "`widht` is not a parameter of krls"),
        ("krls", {"width": -1}, ValueError, "`width` is -1, but must be a positive number"),
        ("krls", {"width": np.nan}, ValueError, "`width` is NaN"),
        ("krls", {"width": {}}, TypeError, "`width` is {}, but must be a real number"),
        ("krls", {"width": 1j}, TypeError, "`width` is 1j"),
        ("krls", {"kernel": "linear", "width": 1}, ValueError, "`width` is not a parameter of krls with the linear"),
        ("krls", {"domain": "octonion"}, ValueError, "`domain`.*`octonion`"),
        (3, {}, TypeError, "'int'"),
    ],
)
def test_invalid_settings_are_rejected(name, settings, error, message):
    with pytest.raises(error, match=message):
        kaf.Filter(name, **settings)


@pytest.mark.parametrize(
    ("method", "arguments", "error", "message"),
    [
        ("update", ([1.0, 2.0], 0.0), ValueError, "dimension 2, but dimension 3"),
        ("update", ([1.0, np.inf, 3.0], 0.0), ValueError, "entry 1 of the input holds inf"),
        ("update", ([1.0, 2.0, 3.0], np.nan), ValueError, "the target holds NaN"),
        ("update", ([1, 2, 10**400], 0), ValueError, "`input` holds a value outside the range of float64"),
        ("update", (np.ma.masked_equal([1.0, 2.0, 3.0], 2), 0), ValueError, "entry 1 of the input holds NaN"),
        ("update", ([[1, 2, 3]], 0), ValueError, r"`input` has shape \(1, 3\), but must have shape \(dimension,\)"),
        ("update", ([1, 2, 3], [0, 1]), ValueError, r"`target` has shape \(2,\), but must have shape \(\)"),
        ("update", ([1, 2, 3], 1j), TypeError, "`target` is complex, but the domain is real"),
        ("update", ([1, 2, 3], np.complex64(1j)), TypeError, "`target` is complex"),
        ("update", (np.complex64([1, 2, 3]), 0), TypeError, "`input` is complex"),
        ("update", ([1, 2, 3], None), TypeError, "`target` must hold numbers, but holds None"),
        ("update", (["1", "2", "3"], 0), TypeError, "`input` must hold numbers, but has dtype"),
        ("update_block", (np.ones((4, 3)), np.ones(5)), ValueError, "4 inputs but 5 targets"),
        ("update_block", (np.ones(3), np.ones(3)), ValueError, r"must have shape \(samples, dimension\)"),
        ("update_block", (np.ones((4, 0)), np.ones(4)), ValueError, "0"),
        ("update_block", ([[1, 2, 3], [1]], [1, 2]), ValueError, "`inputs` is not a rectangular array"),
        ("update_block", (pd.DataFrame({"a": [1], "b": ["2"], "c": [3]}), [1]), TypeError, "holds '2' of type str"),
        ("predict", (np.ones((2, 2, 3)),), ValueError, r"`inputs` has shape \(2, 2, 3\)"),
        ("predict", (np.ones((2, 4)),), ValueError, "dimension 4, but dimension 3"),
        ("predict_variance", ([1, 2, 3],), ValueError, "krls has no predictive variance"),
        ("from_json", ('{"format": "kaf-model"',), ValueError, "cannot load the model"),
    ],
)
def test_invalid_call_changes_nothing(samples, method, arguments, error, message):
    model = kaf.Filter("krls", width=1)
    model.update_block(samples[0][:10], samples[1][:10])
    saved = model.to_json()
    with pytest.raises(error, match=message):
        getattr(model, method)(*arguments)
    assert model.to_json() == saved


@pytest.mark.parametrize(
    ("name", "settings"), [(None, {"budget": 20}), ("klms", {}), ("krls", {"width": 1}), ("rls", {"scaling": "none"})]
)
def test_invalid_sample_in_later_chunk_undoes_whole_block(rng, name, settings):
    inputs, targets = rng.normal(size=(1500, 2)), rng.normal(size=1500)
    model = kaf.Filter(name, **settings)
    model.update_block(inputs[:30], targets[:30])
    saved = model.to_json()
    targets[1400] = np.nan
    with pytest.raises(ValueError, match="sample 1400 of the block: the target holds NaN"):
        model.update_block(inputs, targets)
    assert model.to_json() == saved


def test_quaternions_need_four_parts():
    with pytest.raises(ValueError, match=r"`input` has shape \(2, 3\), but quaternions need a last axis of 4"):
        kaf.Filter(domain="quaternion").update(np.ones((2, 3)), np.ones(4))
