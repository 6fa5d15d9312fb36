"""Monte-Carlo experiments."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from kaf import _native


def run_experiment(experiment: Mapping[str, Any]) -> dict[str, Any]:
    """Runs a comparison of filters or of receivers on all cores, and returns what `kaf simulate --json` prints.

    Args:
        experiment: The contents of an experiment file. A key may have "_" for "-", and a list may be an array.
    """
    outcome: dict[str, Any] = json.loads(
        _native.run_experiment(json.dumps(_convert_to_json(experiment), allow_nan=False))
    )
    return outcome


def _convert_to_json(value: object) -> object:
    """Replaces NumPy values by built-in ones, and "_" in keys by "-"."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_convert_to_json(item) for item in value]
    if not isinstance(value, Mapping):
        return value
    converted = {str(key).replace("_", "-"): _convert_to_json(item) for key, item in value.items()}
    if len(converted) < len(value):
        raise ValueError(f"a key is given both with `_` and with `-` among {list(value)}")
    return converted
