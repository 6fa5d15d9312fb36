"""Fixtures that the tests share."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[3]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def samples(rng):
    """Noisy samples of a nonlinear function of three inputs."""
    inputs = rng.uniform(-1, 1, (300, 3))
    return inputs, np.sin(3 * inputs[:, 0]) + inputs[:, 1] * inputs[:, 2] + 0.01 * rng.normal(size=300)


@pytest.fixture
def plant(rng):
    """The input and the output of a noisy first-order nonlinear system."""
    inputs, outputs = rng.uniform(-1, 1, 500), np.zeros(500)
    for t in range(1, 500):
        outputs[t] = 0.8 * outputs[t - 1] + np.tanh(2 * inputs[t])
    return inputs, outputs + 0.01 * rng.normal(size=500)


@pytest.fixture
def run_command(tmp_path):
    """Runs the `kaf` command in `tmp_path`, and returns its standard output."""
    if "KAF_COMMAND" not in os.environ:
        pytest.skip("KAF_COMMAND does not name the kaf executable")
    executable = Path(os.environ["KAF_COMMAND"]).resolve()
    return lambda arguments: subprocess.check_output([executable, *arguments.split()], cwd=tmp_path, text=True)
