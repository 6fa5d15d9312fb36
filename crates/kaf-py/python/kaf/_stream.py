"""Filters that are fed from the rows of a recording."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaf import _native
from kaf._conversion import convert_integer, convert_lags
from kaf._native import Filter


@dataclass(frozen=True, eq=False)
class Outputs:
    """The predictions for consecutive rows of the target.

    An array has shape (rows,) for one target column, and otherwise (rows, columns).

    Attributes:
        first_index: The index, from the start of the recording, of the row of the first prediction's target.
        predictions: The a-priori predictions.
        targets: The target of each prediction; None if the targets are unknown.
        radii: The radius of each prediction's interval, which is infinite while there are too few past errors;
            None unless `interval` was given.
    """

    first_index: int
    predictions: NDArray[Any]
    targets: NDArray[Any] | None
    radii: NDArray[np.float64] | None


class Stream:
    """One filter for each target column, fed from a delay line.

    The input vector at row t holds rows t, ..., t - taps + 1 of `inputs`, and its target is row t + horizon. Arrays
    have shape (rows,) or (rows, columns), and the first call of `learn` fixes the columns. NaN marks a missing value.
    Each call continues the recording of the previous one. A call that raises an exception changes nothing.

    Args:
        filter: The name of a filter, or an untrained `Filter` whose settings and domain are used. None selects the
            default filter.
        taps: The number of rows in an input vector. The default is 10 for a series that predicts itself, and else 1.
        target_taps: The number of past targets in an input vector. With any, this is a NARX model.
        horizon: The number of rows from an input to its target; negative for a delay. The default is 1 for a series
            that predicts itself, and else 0.
    """

    def __init__(
        self,
        filter: Filter | str | None = None,
        *,
        taps: int | None = None,
        target_taps: int = 0,
        horizon: int | None = None,
    ) -> None:
        self._template = copy.copy(filter) if isinstance(filter, Filter) else Filter(filter)
        if self._template.sample_count > 0:
            raise ValueError("`filter` must be untrained; `Stream.from_filter` takes a trained one")
        self._lags = convert_lags(taps, target_taps, horizon)
        self._stream: _native.Stream | None = None

    @classmethod
    def _from_native(cls, native: _native.Stream) -> Stream:
        stream = cls()
        stream._stream = native
        return stream

    @classmethod
    def from_filter(cls, filter: Filter) -> Stream:
        """Creates a stream whose rows are the input vectors of a copy of the trained `filter`."""
        return cls._from_native(_native.Stream.from_filter(filter))

    @classmethod
    def from_json(cls, text: str) -> Stream:
        """Loads a stream in the `kaf-run` format, which `kaf run --save` and `kaf fit --save` also write."""
        return cls._from_native(_native.Stream.from_json(text))

    def to_json(self) -> str:
        """Returns the filters and the delay line in the `kaf-run` format, which the command's `--load` reads."""
        return self._get_native().to_json()

    def learn(
        self,
        inputs: ArrayLike,
        targets: ArrayLike | None = None,
        *,
        restart: bool = False,
        interval: float | None = None,
    ) -> Outputs:
        """Predicts, and then learns, each sample that the next rows complete.

        Args:
            inputs: The next rows of the input.
            targets: The same rows of the target. Without them, `inputs` is a series that predicts itself.
            restart: Whether the rows begin a new recording. The filters are kept.
            interval: The probability, from 0.5 to 0.9999, with which a target is to lie within `Outputs.radii`.
                Consecutive calls with one value continue one calibration. Any other call, or a loaded stream, starts
                it from the last errors of learning.
        """
        stream = self._stream or _native.Stream(self._template, self._lags, (inputs, targets))
        outputs = stream.process_rows((inputs, targets), True, restart, interval)
        self._stream = stream
        return outputs

    def predict(
        self,
        inputs: ArrayLike,
        targets: ArrayLike | None = None,
        *,
        restart: bool = False,
        interval: float | None = None,
    ) -> Outputs:
        """Does the same as `learn` without learning. The rows enter the delay line.

        A model without target taps does not need `targets`: each row then gives the prediction one horizon later.
        """
        return self._get_native().process_rows((inputs, targets), False, restart, interval)

    def simulate(
        self, inputs: ArrayLike, initial_targets: ArrayLike | None = None, *, interval: float | None = None
    ) -> Outputs:
        """Runs free: feeds back the predictions in place of the targets. The stream does not change.

        Args:
            inputs: The rows of the input.
            initial_targets: The targets of the first rows of `inputs`, which is then a new recording. By default
                `inputs` continues the current recording.
            interval: As in `learn`. It needs the free-run errors that `fit` records.
        """
        return self._get_native().simulate(inputs, initial_targets, interval)

    def forecast(self, row_count: int) -> Outputs:
        """Forecasts the next `row_count` rows of the target. The stream does not change.

        Beyond the horizon each forecast is fed back as input, which needs a series that predicts itself.
        """
        return self._get_native().forecast(convert_integer(row_count, "row_count"))

    @property
    def filters(self) -> list[Filter]:
        """A copy of the filter of each target column."""
        return self._get_native().copy_filters()

    @property
    def taps(self) -> int:
        """The number of rows in an input vector."""
        return self._get_native().get_lags()[0]

    @property
    def target_taps(self) -> int:
        """The number of past targets in an input vector."""
        return self._get_native().get_lags()[1]

    @property
    def horizon(self) -> int:
        """The number of rows from an input to its target."""
        return self._get_native().get_lags()[2]

    @property
    def row_count(self) -> int:
        """The number of rows of the current recording so far."""
        return self._stream.get_row_count() if self._stream else 0

    def __copy__(self) -> Stream:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        taps, target_taps, horizon = self._stream.get_lags() if self._stream else self._lags
        return f"<kaf.Stream with {taps=}, {target_taps=}, {horizon=}, after {self.row_count} rows>"

    def _get_native(self) -> _native.Stream:
        if self._stream is None:
            raise ValueError("the stream has no columns yet; call `learn` first")
        return self._stream
