"""System identification on a whole recording."""

from dataclasses import dataclass, field
from typing import Literal

from numpy.typing import ArrayLike

from kaf import _native
from kaf._conversion import Domain, convert_lags, convert_optional_integer
from kaf._stream import Outputs, Stream


@dataclass(frozen=True)
class Validation:
    """The errors of a model on rows that it has not learned.

    Attributes:
        outputs: The predictions and their targets.
        rmse: The root mean squared error, with the target as one vector.
        nmse_db: The mean squared error over the target's variance, in decibels; None if either is zero.
    """

    outputs: Outputs = field(repr=False)
    rmse: float
    nmse_db: float | None


@dataclass(frozen=True)
class Fit:
    """The result of `fit`.

    Attributes:
        model: The model of all the training rows, positioned after the last one.
        outlier_count: The number of target values that were left out as outliers.
        one_step: The validation with measured past targets.
        free_run: The validation with predicted past targets; None without target taps, or if it diverges.
        linear_one_step: The same as `one_step`, for a linear model with the same lags.
        linear_free_run: The same as `free_run`, for that linear model.
    """

    model: Stream
    outlier_count: int
    one_step: Validation
    free_run: Validation | None
    linear_one_step: Validation
    linear_free_run: Validation | None


def fit(
    inputs: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    taps: int | Literal["auto"] | None = None,
    target_taps: int | Literal["auto"] = 0,
    horizon: int | Literal["auto"] | None = None,
    test_inputs: ArrayLike | None = None,
    test_targets: ArrayLike | None = None,
    kernel: str | None = None,
    budget: int | None = None,
    forgetting: float | None = None,
    domain: Domain | None = None,
) -> Fit:
    """Trains a sparse Gaussian process with a width for each input entry, and validates it, as `kaf fit` does.

    Args:
        inputs: The rows of the input, with shape (rows,) or (rows, columns). NaN marks a missing value.
        targets: The same rows of the target. Without them, `inputs` is a series that predicts itself.
        taps: As in `Stream`, or "auto" to select it by cross-validation.
        target_taps: As in `Stream`, or "auto".
        horizon: As in `Stream`, or "auto".
        test_inputs: The inputs to validate on. By default the last fifth of the training rows is held out for the
            validation, and the model is then trained again on all of them.
        test_targets: The targets of `test_inputs`.
        kernel: "gaussian", "matern52" or "matern32". The default has the greatest marginal likelihood.
        budget: The maximum number of centres. The default is 500.
        forgetting: The forgetting factor with which `Stream.learn` later adapts the model. The default is 1.
        domain: As in `Filter`.
    """
    if test_inputs is None and test_targets is not None:
        raise ValueError("`test_targets` needs `test_inputs`")
    if test_inputs is not None and (targets is None) != (test_targets is None):
        raise ValueError("with `test_inputs`, give both `targets` and `test_targets`, or neither")
    lags = (taps, target_taps, horizon)
    selections = [isinstance(lag, str) and lag == "auto" for lag in lags]
    model, outlier_count, validations = _native.fit(
        (inputs, targets),
        None if test_inputs is None else (test_inputs, test_targets),
        domain,
        convert_lags(*(None if is_selected else lag for lag, is_selected in zip(lags, selections, strict=True))),
        selections,
        kernel,
        convert_optional_integer(budget, "budget"),
        forgetting,
    )
    (one_step, free_run), (linear_one_step, linear_free_run) = (
        (Validation(*one_step), Validation(*free_run) if free_run else None) for one_step, free_run in validations
    )
    return Fit(Stream._from_native(model), outlier_count, one_step, free_run, linear_one_step, linear_free_run)
