"""The estimator for scikit-learn."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaf._conversion import Setting
from kaf._native import Filter

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("kaf.KernelAdaptiveRegressor needs scikit-learn 1.6 or later") from error


class KernelAdaptiveRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn regressor that learns the rows once, in order, with a real `Filter`.

    Args:
        filter: The name of the filter. None selects the default filter, which scales its data and tunes itself.
        **settings: The parameters of that filter. Each is a parameter of the estimator, which `set_params` and a
            search can set, whether or not it was given here.

    Attributes:
        filter_: The trained `Filter`.
    """

    def __init__(self, filter: str | None = None, **settings: Setting) -> None:
        self.filter = filter
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Returns `filter` and the settings that have been given."""
        return {"filter": self.filter, **self._settings}

    def set_params(self, **params: Any) -> KernelAdaptiveRegressor:
        """Sets `filter` and any of its settings, which the next `fit` validates."""
        self.filter = params.pop("filter", self.filter)
        self._settings = self._settings | params
        return self

    def fit(self, X: ArrayLike, y: ArrayLike) -> KernelAdaptiveRegressor:
        """Trains a new filter on the rows of `X` and their targets `y`."""
        filter = Filter(self.filter, domain="real", **self._settings)
        # Validation records the features in the estimator, so a copy is used until training has succeeded.
        filter.update_block(*validate_data(KernelAdaptiveRegressor(), X, y, y_numeric=True))
        validate_data(self, X, skip_check_array=True)
        self.filter_ = filter
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> KernelAdaptiveRegressor:
        """Continues to train the filter, or trains a new one if there is none."""
        if not hasattr(self, "filter_"):
            return self.fit(X, y)
        self.filter_.update_block(*validate_data(self, X, y, y_numeric=True, reset=False))
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """Predicts the target of each row of `X`."""
        check_is_fitted(self)
        return np.asarray(self.filter_.predict(validate_data(self, X, reset=False)))
