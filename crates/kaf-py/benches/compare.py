"""Times kaf beside other Python packages on one thread. `docs/python.md` describes the method."""

import argparse
import os
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import padasip
from numpy.typing import NDArray
from river.forest import ARFRegressor
from sklearn.datasets import make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from threadpoolctl import threadpool_limits

import kaf

Array: TypeAlias = NDArray[np.float64]

MAX_TURN_COUNT = 9
MIN_TURN_COUNT = 3
TIMEOUT_SECONDS = 20
"""After this time, a comparison stops once it has had `MIN_TURN_COUNT` turns."""


@dataclass(frozen=True)
class Comparison:
    """Two functions that do the same work, and return their predictions of `targets`."""

    name: str
    peer_name: str
    run_kaf: Callable[[], Array]
    run_peer: Callable[[], Array]
    targets: Array
    sample_count: int
    required_ratio: float
    aim_ratio: float | None = None


def create_rls_comparisons() -> Iterator[Comparison]:
    """Identifies a 10-tap linear system, and predicts a test set from the final weights."""
    rng = np.random.default_rng(0)
    inputs, test_inputs, weights = rng.normal(size=(20_000, 10)), rng.normal(size=(100, 10)), rng.normal(size=10)
    targets = inputs @ weights + 0.1 * rng.normal(size=len(inputs))
    samples = list(zip(inputs, targets, strict=True))

    def run_kaf(by_block: bool) -> Array:
        model = kaf.Filter("rls", forgetting=0.999, regularization=0.001, scaling="none")
        if by_block:
            model.update_block(inputs, targets)
        else:
            for x, d in samples:
                model.update(x, d)
        return np.asarray(model.predict(test_inputs))

    def run_peer(by_block: bool) -> Array:
        model = padasip.filters.FilterRLS(10, mu=0.999, eps=0.001, w="zeros")
        if by_block:
            model.run(targets, inputs)
        else:
            for x, d in samples:
                model.adapt(d, x)
        return np.asarray(test_inputs @ model.w)

    np.testing.assert_allclose(run_kaf(True), run_peer(True), atol=1e-6)
    expected, count = test_inputs @ weights, len(inputs)
    yield Comparison("rls/sample", "padasip", lambda: run_kaf(False), lambda: run_peer(False), expected, count, 10)
    yield Comparison("rls/block", "padasip", lambda: run_kaf(True), lambda: run_peer(True), expected, count, 50)


def create_rff_comparison() -> Comparison:
    """Learns a function of 4 inputs by sample, and scores the second half of the a-priori predictions."""
    rng, feature_count, step = np.random.default_rng(0), 512, 0.2
    inputs = rng.uniform(-1, 1, (20_000, 4))
    targets = np.sin(2 * inputs[:, 0]) + inputs[:, 1] * inputs[:, 2] + 0.1 * rng.normal(size=len(inputs))
    samples, half = list(zip(inputs, targets, strict=True)), len(inputs) // 2
    frequencies, phases = rng.normal(size=(4, feature_count)), rng.uniform(0, 2 * np.pi, feature_count)

    def run_kaf() -> Array:
        model = kaf.Filter("rff-klms", width=1, features=feature_count, step=step)
        return np.array([model.update(x, d) for x, d in samples])[half:]

    def run_peer() -> Array:
        # The factor sqrt(2 / feature_count) of the features is folded into the step.
        weights, scaled_step, predictions = np.zeros(feature_count), 2 * step / feature_count, []
        for x, d in samples:
            features = np.cos(x.dot(frequencies) + phases)
            predictions.append(prediction := weights.dot(features))
            weights += scaled_step * (d - prediction) * features
        return np.array(predictions)[half:]

    return Comparison("rff-klms/sample", "NumPy loop", run_kaf, run_peer, targets[half:], len(inputs), 5, 10)


def create_laser_comparison(path: Path) -> Comparison:
    """Predicts each value of a series from the 10 before it, by sample, and scores the second half."""
    windows = np.lib.stride_tricks.sliding_window_view(np.loadtxt(path), 11)
    inputs, targets, half = windows[:, :10].copy(), windows[:, 10].tolist(), len(windows) // 2
    feature_dicts = [dict(enumerate(x)) for x in inputs.tolist()]

    def run_kaf() -> Array:
        model = kaf.Filter()
        return np.array([model.update(x, d) for x, d in zip(inputs, targets, strict=True)])[half:]

    def run_peer() -> Array:
        model, predictions = ARFRegressor(seed=0), []
        for x, d in zip(feature_dicts, targets, strict=True):
            predictions.append(model.predict_one(x))
            model.learn_one(x, d)
        return np.array(predictions)[half:]

    return Comparison("default/laser", "river ARFRegressor", run_kaf, run_peer, windows[half:, 10], len(inputs), 3, 8)


def create_fit_comparison(name: str, table: Array, budget: int | None = None) -> Comparison:
    """Fits the last column of the first 2000 rows of a table, and predicts that of the next 2000."""
    inputs, targets, test_inputs = table[:2000, :-1], table[:2000, -1], table[2000:4000, :-1]

    def run_kaf() -> Array:
        return kaf.fit(inputs, targets, budget=budget).model.predict(test_inputs).predictions

    def run_peer() -> Array:
        kernel = ConstantKernel() * RBF(inputs.std(axis=0)) + WhiteKernel()
        return np.asarray(GaussianProcessRegressor(kernel, normalize_y=True).fit(inputs, targets).predict(test_inputs))

    return Comparison(name, "GaussianProcessRegressor", run_kaf, run_peer, table[2000:4000, -1], len(inputs), 10, 30)


def measure_comparison(comparison: Comparison) -> str:
    """Runs the two sides in alternating turns, and formats their median CPU times and their errors as a table row."""
    times: tuple[list[float], list[float]] = ([], [])
    errors = [0.0, 0.0]
    deadline = time.monotonic() + TIMEOUT_SECONDS
    for turn_count in range(MAX_TURN_COUNT):
        if turn_count >= MIN_TURN_COUNT and time.monotonic() > deadline:
            break
        for side, run_side in enumerate([comparison.run_kaf, comparison.run_peer]):
            start = time.process_time()
            predictions = run_side()
            times[side].append(time.process_time() - start)
            errors[side] = 10 * np.log10(np.mean((predictions - comparison.targets) ** 2) / np.var(comparison.targets))
    kaf_time, peer_time = (1e6 * statistics.median(each) / comparison.sample_count for each in times)
    return (
        f"| {comparison.name} | {comparison.peer_name} | {kaf_time:.3f} | {peer_time:.3f} | {peer_time / kaf_time:.1f} "
        f"| {errors[0]:.2f} | {errors[1]:.2f} | {comparison.required_ratio} | {comparison.aim_ratio or ''} |"
    )


def run_benchmark() -> None:
    """Prints a Markdown table of the comparisons that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose names contain one of these")
    parser.add_argument("--laser", type=Path, help="the Santa Fe laser series, one value in each line")
    parser.add_argument("--table", type=Path, help="4000 or more rows of inputs and a target, separated by spaces")
    arguments = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = "1"
    threadpool_limits(1)
    # The width of an irrelevant input reaches its upper bound, as it should.
    warnings.filterwarnings("ignore", "The optimal value found", ConvergenceWarning)

    comparisons = [*create_rls_comparisons(), create_rff_comparison()]
    if arguments.laser:
        comparisons.append(create_laser_comparison(arguments.laser))
    friedman_table = np.column_stack(make_friedman1(4000, 8, noise=1.0, random_state=0))
    comparisons.append(create_fit_comparison("fit/friedman", friedman_table))
    if arguments.table:
        table = np.loadtxt(arguments.table)
        comparisons.append(create_fit_comparison("fit/table", table))
        comparisons.append(create_fit_comparison("fit/table/budget-2000", table, budget=2000))
    print("| Work | Peer | kaf, µs/sample | Peer, µs/sample | Ratio | kaf, NMSE dB | Peer, NMSE dB | Required | Aim |")
    print("|---" * 9 + "|")
    for comparison in comparisons:
        if not arguments.words or any(word in comparison.name for word in arguments.words):
            print(measure_comparison(comparison), flush=True)


if __name__ == "__main__":
    run_benchmark()
