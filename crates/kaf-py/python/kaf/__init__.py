"""Kernel adaptive filters on NumPy arrays: nonlinear filters that learn one sample at a time.

`Filter` learns from input vectors, and `Stream` from the rows of a recording. `fit` identifies a system, `equalize`
decides the symbols of a received signal, and `run_experiment` compares filters on simulated data.
`KernelAdaptiveRegressor` is the estimator for scikit-learn, which is imported when that name is first used.
"""

import os
from typing import TYPE_CHECKING

from kaf._equalizer import Equalization, equalize
from kaf._experiment import run_experiment
from kaf._fit import Fit, Validation, fit
from kaf._native import Filter, list_filters
from kaf._native import __version__ as __version__
from kaf._native import mark_forked as _mark_forked
from kaf._stream import Outputs, Stream

# Without KernelAdaptiveRegressor, so that `from kaf import *` does not need scikit-learn.
__all__ = [
    "Equalization",
    "Filter",
    "Fit",
    "Outputs",
    "Stream",
    "Validation",
    "equalize",
    "fit",
    "list_filters",
    "run_experiment",
]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mark_forked)

if TYPE_CHECKING:
    from kaf._regressor import KernelAdaptiveRegressor as KernelAdaptiveRegressor
else:

    def __getattr__(name: str) -> type:
        if name != "KernelAdaptiveRegressor":
            raise AttributeError(f"module 'kaf' has no attribute {name!r}")
        from kaf._regressor import KernelAdaptiveRegressor

        return KernelAdaptiveRegressor
