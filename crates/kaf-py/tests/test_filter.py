"""`kaf.Filter` against dense solutions, and the forms of its arguments."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kaf


def compute_gaussian_kernel(left, right, width):
    return np.exp(-np.sum(abs(left[:, None] - right) ** 2, axis=2) / (2 * width**2))


def test_krls_equals_kernel_ridge_regression_across_chunks(rng):
    inputs, targets, queries = rng.normal(size=(1200, 2)), rng.normal(size=1200), rng.normal(size=(5000, 2))
    model = kaf.Filter("krls", width=0.7, regularization=0.5)
    model.update_block(inputs, targets)
    coefficients = np.linalg.solve(compute_gaussian_kernel(inputs, inputs, 0.7) + 0.5 * np.eye(1200), targets)
    assert_array_equal(model.centres, inputs)
    assert_allclose(model.coefficients, coefficients, atol=1e-9)
    assert_allclose(model.predict(queries), compute_gaussian_kernel(queries, inputs, 0.7) @ coefficients, atol=1e-9)
    assert (model.sample_count, model.dimension, model.dictionary_size, model.weights) == (1200, 2, 1200, None)


def test_complex_weights_identify_linear_system(rng):
    inputs, weights = rng.normal(size=(200, 3, 2)) @ [1, 1j], np.array([1 + 2j, -0.5j, 3])
    model = kaf.Filter("rls", regularization=1e-8, scaling="none")
    model.update_block(inputs, inputs @ weights.conj())
    assert_allclose(model.weights, weights, atol=1e-6)
    assert model.predict([1, 0, 0]) == pytest.approx(1 - 2j)
    assert model.predict([1j, 0.0, 0.0]) == pytest.approx(2 + 1j)


def test_quaternion_arrays_have_last_axis_of_four(rng):
    inputs, targets = rng.normal(size=(20, 3, 4)), rng.normal(size=(20, 4))
    model = kaf.Filter("krls", domain="quaternion", width=2, regularization=0.1)
    model.update_block(inputs, targets)
    flat = inputs.reshape(20, 12)
    coefficients = np.linalg.solve(compute_gaussian_kernel(flat, flat, 2) + 0.1 * np.eye(20), targets)
    assert_array_equal(model.centres, inputs)
    assert_allclose(model.coefficients, coefficients)
    assert_allclose(model.predict(inputs), targets - 0.1 * coefficients)


def test_default_filter_is_independent_of_units(samples):
    inputs, targets = samples
    model = kaf.Filter()
    predictions = model.update_block(1e6 * inputs, 300 + 1e-3 * targets)
    assert np.std(1e3 * (predictions[200:] - 300) - targets[200:]) < 0.2 * np.std(targets)
    assert model.settings["width"] == "auto"
    assert kaf.Filter(model.name, **model.current_settings).settings["width"] > 0


def test_variance_grows_away_from_centres(samples):
    model = kaf.Filter("krls-t", width=0.7)
    model.update_block(*samples)
    near, far = model.predict_variance([[0, 0, 0], [9, 9, 9]])
    assert far > 10 * near
    assert model.predict_variance([9, 9, 9]) == far


@pytest.mark.parametrize("name", kaf.list_filters())
def test_every_filter_learns_the_same_by_sample_and_by_block(name, samples):
    inputs, targets = samples[0][:40], samples[1][:40]
    by_sample, by_block = kaf.Filter(name), kaf.Filter(name)
    expected = [by_sample.update(x, d) for x, d in zip(inputs, targets, strict=True)]
    assert_allclose(by_block.update_block(inputs, targets), expected, atol=1e-6)


def create_unaligned_view(values):
    records = np.zeros(values.shape, dtype=[("flag", "i1"), ("value", "f8")])
    records["value"] = values
    return records["value"]


def create_pandas_object(values):
    return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, index=np.arange(len(values))[::-1])


FORMS = {
    "list": np.ndarray.tolist,
    "integer list": lambda values: values.astype(int).tolist(),
    "tuple": tuple,
    "int16": lambda values: values.astype(np.int16),
    "float32": lambda values: values.astype(np.float32),
    "big-endian": lambda values: values.astype(">f8"),
    "object": lambda values: np.vectorize(Fraction)(values),
    "Fortran order": np.asfortranarray,
    "strided": lambda values: np.repeat(values, 2, axis=-1)[..., ::2],
    "reversed": lambda values: np.flip(np.flip(values).copy()),
    "unaligned": create_unaligned_view,
    "pandas": create_pandas_object,
    "nullable pandas": lambda values: create_pandas_object(values).convert_dtypes(),
}


@pytest.mark.parametrize("convert", FORMS.values(), ids=FORMS)
def test_array_forms_give_identical_results(convert, rng):
    inputs, targets = rng.integers(-5, 5, (20, 3)).astype(float), rng.integers(-5, 5, 20).astype(float)

    def collect_predictions(convert):
        model = kaf.Filter("klms", width=3)
        block = model.update_block(convert(inputs), convert(targets))
        sample = model.update(convert(inputs[0]), next(iter(convert(targets))))
        return [*block, sample, model.predict(convert(inputs[1])), *model.predict(convert(inputs))]

    assert collect_predictions(convert) == collect_predictions(np.array)


def test_single_precision_complex_sample_keeps_both_parts():
    model = kaf.Filter("lms", step=1, scaling="none", domain="complex")
    model.update(np.complex64([1 + 2j, 3]), np.complex64(1j))
    assert_array_equal(model.weights, [2 - 1j, -3j])


def test_first_update_selects_domain():
    model = kaf.Filter("nlms", step=1, scaling="none")
    assert model.predict([1j]) == 0
    assert model.update_block(np.empty((0, 1)), []).shape == (0,)
    with pytest.raises(ValueError, match="finite"):
        model.update(1.0, np.nan)
    assert model.domain is None
    assert isinstance(model.update(1.0, np.complex64(2j)), complex)
    assert model.domain == "complex"


def test_settings_take_python_and_numpy_values():
    model = kaf.Filter("sw-krls", window=np.int64(5), input_scale=np.array([1, 2]), width=np.float32(0.5))
    assert (model.settings["window"], model.settings["input_scale"], model.settings["width"]) == (5, [1, 2], 0.5)
    assert eval(repr(model)).settings == model.settings
    assert kaf.Filter("lms", widely_linear=np.True_, domain="complex").settings["widely_linear"] is True
