"""The conversion of arguments into the types that the extension module reads."""

import numbers
import sys
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Domain: TypeAlias = Literal["real", "complex", "quaternion"]
Setting: TypeAlias = ArrayLike | None


class Lags(NamedTuple):
    """The lags of a new stream. None selects the default."""

    taps: int | None
    target_taps: int | None
    horizon: int | None


def convert_array(values: ArrayLike, name: str, is_complex: bool) -> NDArray[Any]:
    """Converts the argument `name` into a C-contiguous, aligned array of float64 or complex128.

    The result is complex if `values` is or if `is_complex` is set. A masked value becomes NaN.
    """
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"`{name}` is not a rectangular array: {error}") from error
    if array.dtype.kind == "O":
        for item in array.flat:
            if not isinstance(item, numbers.Number | np.bool_):
                raise TypeError(f"`{name}` must hold numbers, but holds {item!r:.60} of type {type(item).__name__}")
            is_complex |= isinstance(item, complex | np.complexfloating)
    elif array.dtype.kind not in "biufc":
        raise TypeError(f"`{name}` must hold numbers, but has dtype {array.dtype}")
    try:
        array = array.astype(np.complex128 if is_complex or array.dtype.kind == "c" else np.float64, order="C")
    except OverflowError as error:
        raise ValueError(f"`{name}` holds a value outside the range of float64") from error
    if isinstance(values, np.ma.MaskedArray):
        array[np.ma.getmaskarray(values)] = np.nan
    return array


def convert_integer(value: object, name: str, *, is_signed: bool = False) -> int:
    """Converts the argument `name` into an integer that fits a machine word."""
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"`{name}` is {value!r}, but must be an integer")
    if value < 0 and not is_signed:
        raise ValueError(f"`{name}` is {value}, but must not be negative")
    if abs(int(value)) > sys.maxsize:
        raise ValueError(f"`{name}` is {value}, but must be at most {sys.maxsize} in magnitude")
    return int(value)


def convert_optional_integer(value: object, name: str, *, is_signed: bool = False) -> int | None:
    """Applies `convert_integer` unless `value` is None."""
    return None if value is None else convert_integer(value, name, is_signed=is_signed)


def convert_lags(taps: object, target_taps: object, horizon: object) -> Lags:
    """Converts the arguments that set the lags of a stream."""
    return Lags(
        convert_optional_integer(taps, "taps"),
        convert_optional_integer(target_taps, "target_taps"),
        convert_optional_integer(horizon, "horizon", is_signed=True),
    )
