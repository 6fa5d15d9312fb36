"""Long calls release the GIL and stop at Ctrl-C, and a forked process can use the library."""

import _thread
import multiprocessing
import os
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kaf


def assert_interrupted(call):
    """Asserts that `call` stops at a SIGINT from a Python thread, which can run only while the GIL is released."""
    timer, start = threading.Timer(0.2, _thread.interrupt_main), time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
    # Each call would take several times as long to finish.
    assert time.monotonic() - start < 10


@pytest.fixture
def large_model():
    model = kaf.Filter("rff-klms", width=1, features=20_000)
    model.update([0.0], 1.0)
    return model


@pytest.fixture
def long_signal(rng):
    return rng.normal(size=4_000_000)


def test_interrupted_filter_is_unchanged(large_model, long_signal):
    saved = large_model.to_json()
    assert_interrupted(lambda: large_model.update_block(long_signal[:, None], long_signal))
    assert_interrupted(lambda: large_model.predict(long_signal[:, None]))
    assert large_model.to_json() == saved


def test_interrupted_stream_is_unchanged(large_model, long_signal):
    stream = kaf.Stream.from_filter(large_model)
    saved = stream.to_json()
    assert_interrupted(lambda: stream.learn(long_signal, long_signal))
    assert stream.to_json() == saved


def wait_until_idle():
    """Waits for an interval in which no thread of this process computes."""
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        start = time.process_time()
        time.sleep(0.2)
        if time.process_time() - start < 0.005:
            return
    pytest.fail("the cancelled job is still running")


@pytest.mark.parametrize("job", ["fit", "equalize", "filters", "receivers"])
def test_interrupted_job_stops(job, long_signal):
    symbols = np.sign(long_signal)
    scenario = {"source": "binary", "task": {"identify": {"taps": 2}}, "samples": 1000}
    link = {"constellation": "bpsk", "channel": [], "snr-db": 10, "training-length": 100, "symbols": 10_000}
    calls = {
        "fit": lambda: kaf.fit(*long_signal[:100_000].reshape(2, -1), taps="auto", target_taps="auto", budget=4000),
        "equalize": lambda: kaf.equalize(np.tile(symbols + 0.1 * long_signal, 4), symbols[:200], "bpsk"),
        "filters": lambda: kaf.run_experiment(
            {"runs": 10_000, "scenario": scenario, "filters": [{"filter": "krls", "width": 1}]}
        ),
        "receivers": lambda: kaf.run_experiment(
            {"runs": 10_000, "link": link, "receivers": [{"label": "kaf", "receiver": {"equalizer": {}}}]}
        ),
    }
    assert_interrupted(calls[job])
    wait_until_idle()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_forked_process_does_not_wait_for_parent_threads(rng, plant):
    model, inputs = kaf.Filter("klms", width=1), rng.normal(size=(3000, 8))
    model.update_block(inputs, inputs[:, 0])
    # This block is large enough to start the parent's thread pool.
    expected = model.predict(inputs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(kaf.Filter.predict, (model, inputs)).get(timeout=60), expected)
        assert pool.apply_async(kaf.fit, plant).get(timeout=60).model.row_count == 500
