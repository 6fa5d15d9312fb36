"""The equalization of a received signal."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaf import _native
from kaf._conversion import Domain, convert_integer, convert_optional_integer
from kaf._native import Filter


@dataclass(frozen=True, eq=False)
class Equalization:
    """The result of `equalize`. Index 0 of each array is the first symbol of the preamble.

    Attributes:
        symbols: The decided points of the constellation, in the units of the training symbols.
        estimates: The soft output for each symbol.
        labels: The index of each decided point in the constellation. A named constellation has Gray labels.
        link: The measured `delay` in samples, `gain`, and `carrier_offset` in radians per symbol.
        structure: The `method` and the lengths that were selected on the preamble.
        ser: The symbol error rate on the training symbols after the preamble; None if there are none.
        ber: The bit error rate on those symbols; also None if the number of points is not a power of 2.
        evm: The error vector magnitude on those symbols, as a ratio.
        lost_lock_index: The index of the symbol from which the decisions are unreliable; None if lock was kept.
    """

    symbols: NDArray[Any]
    estimates: NDArray[Any]
    labels: NDArray[np.int64]
    link: dict[str, float]
    structure: dict[str, Any]
    ser: float | None
    ber: float | None
    evm: float | None
    lost_lock_index: int | None


def equalize(
    received: ArrayLike,
    training: ArrayLike,
    constellation: str | ArrayLike,
    *,
    training_length: int | None = None,
    method: str = "auto",
    samples_per_symbol: int | None = None,
    max_delay: int | None = None,
    max_states: int | None = None,
    filter: Filter | str | None = None,
    domain: Domain | None = None,
) -> Equalization:
    """Finds the preamble in `received`, learns the channel, and decides every symbol, as `kaf equalize` does.

    A loss of lock gives a RuntimeWarning, and sets `Equalization.lost_lock_index`.

    Args:
        received: The received samples.
        training: The transmitted symbols from the first on.
        constellation: A name such as "bpsk", "pam4" or "qam16", or an array of points.
        training_length: The number of training symbols that form the preamble; the rest are only scored. The default
            is all of them.
        method: "auto", "feedback", "trellis" or "linear".
        samples_per_symbol: The number of received samples per symbol. The default is 1.
        max_delay: The largest delay at which the preamble is searched for, in symbols. The default is 1000.
        max_states: The maximum number of states of the trellis. The default is 256.
        filter: The name of the kernel filter, or a `Filter` whose settings are used. The default is "robust-krls-t".
        domain: As in `Filter`. By default it is complex if any of the first three arguments is.
    """
    counts = {"samples_per_symbol": samples_per_symbol, "max_delay": max_delay, "max_states": max_states}
    config = {
        name.replace("_", "-"): convert_integer(count, name) for name, count in counts.items() if count is not None
    }
    fields, warning = _native.equalize(
        {
            "received": received,
            "training": training,
            "constellation": constellation,
            "training_length": convert_optional_integer(training_length, "training_length"),
        },
        {"method": method, **config},
        Filter(filter) if isinstance(filter, str) else filter,
        domain,
    )
    if warning is not None:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return Equalization(**fields)
