"""`kaf.KernelAdaptiveRegressor` in scikit-learn."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kaf


@pytest.mark.parametrize("settings", [{}, {"filter": "krls", "width": 3.0}])
def test_estimator_checks_pass(settings):
    check_estimator(kaf.KernelAdaptiveRegressor(**settings), on_skip=None)


def test_grid_search_over_pipeline_equals_that_of_kernel_ridge(samples):
    def search_grid(regressor, parameter, values):
        pipeline = make_pipeline(StandardScaler(), regressor)
        return GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__{parameter}": values}, cv=3).fit(*samples)

    widths = np.array([0.2, 1.0, 5.0])
    found = search_grid(kaf.KernelAdaptiveRegressor("krls", regularization=0.01), "width", widths)
    expected = search_grid(KernelRidge(kernel="rbf", alpha=0.01), "gamma", 0.5 / widths**2)
    assert_allclose(found.cv_results_["mean_test_score"], expected.cv_results_["mean_test_score"], atol=1e-8)
    assert found.best_index_ == expected.best_index_


def test_partial_fit_continues_training(samples):
    inputs, targets = samples
    whole = kaf.KernelAdaptiveRegressor("sw-krls", width=1, window=50).fit(inputs, targets)
    parts = clone(whole).partial_fit(inputs[:280], targets[:280]).partial_fit(inputs[280:], targets[280:])
    assert_allclose(parts.predict(inputs), whole.predict(inputs), atol=1e-8)


def test_failed_fit_keeps_trained_model(samples):
    frame = pd.DataFrame(samples[0], columns=["a", "b", "c"])
    regressor = kaf.KernelAdaptiveRegressor().fit(frame, samples[1])
    expected = regressor.predict(frame)
    with pytest.raises(ValueError, match="at most 1e100"):
        regressor.fit(np.full((5, 2), 1e200), np.ones(5))
    with pytest.raises(ValueError, match="`widht` is not a parameter"):
        regressor.set_params(widht=1).fit(frame, samples[1])
    assert_array_equal(regressor.predict(frame), expected)


def test_scikit_learn_is_optional():
    code = "import sys; sys.modules['sklearn'] = None; from kaf import *; print(Filter().update(1, 2)); import kaf"
    process = subprocess.run(
        [sys.executable, "-c", f"{code}; kaf.KernelAdaptiveRegressor"], capture_output=True, text=True, check=False
    )
    assert process.stdout == "0.0\n"
    assert "ImportError: kaf.KernelAdaptiveRegressor needs scikit-learn" in process.stderr
