//! Long operations: they release the GIL, stop at Ctrl-C, and work in a forked process.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use kaf_core::{AdaptiveFilter, Scalar};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::error::catch_panic;

/// The time between checks for signals. A check takes the GIL, for which it may have to wait.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The number of rows that are predicted between checks for signals.
pub const PREDICTION_CHUNK_LENGTH: usize = 4096;

/// The bounds on the number of rows that are learned between checks for signals, and their multiply-adds.
const MIN_LEARNING_CHUNK_LENGTH: usize = 64;
const MAX_LEARNING_CHUNK_LENGTH: usize = 1024;
const LEARNING_CHUNK_COST: usize = 1 << 28;

static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Records that this process is a fork, which has none of the threads of its parent's pool.
#[pyfunction]
pub fn mark_forked() {
    IS_FORKED.store(true, Ordering::Relaxed);
}

/// Runs `operation` on the calling thread. In a forked process, that thread is first made the only one of its own pool.
#[inline]
pub fn run_inline<R>(operation: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
    if IS_FORKED.load(Ordering::Relaxed) && rayon::current_thread_index().is_none() {
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
    catch_panic(operation)
}

/// Runs `operation` on the calling thread, without the GIL.
pub fn run_detached<R: Send>(py: Python<'_>, operation: impl FnOnce() -> PyResult<R> + Send) -> PyResult<R> {
    py.detach(|| run_inline(operation))
}

/// Runs `job` on a new thread pool. At a signal it sets the flag that `job` is given, and returns without waiting.
pub fn run_cancellable<R: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(&AtomicBool) -> PyResult<R> + Send + 'static,
) -> PyResult<R> {
    let pool = ThreadPoolBuilder::new().build().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let ((sender, receiver), is_cancelled) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
    let job_flag = is_cancelled.clone();
    pool.spawn(move || drop(sender.send(catch_panic(|| job(&job_flag)))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => {
                    check_signals().inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?;
                }
                Err(error) => return Err(PyRuntimeError::new_err(error.to_string())),
            }
        }
    })
}

fn check_signals() -> PyResult<()> {
    Python::attach(|py| py.check_signals())
}

/// Divides rows into chunks, and checks for signals after them.
pub struct Chunks {
    remaining: Range<usize>,
    /// Whether there is more than one chunk. A single one is not interrupted, so its caller needs no backup.
    is_divided: bool,
    last_check: Instant,
}

impl Chunks {
    pub fn new(row_count: usize) -> Self {
        Self { remaining: 0..row_count, is_divided: false, last_check: Instant::now() }
    }

    /// Returns the indices of at most `max_length` further rows, or the exception of a signal handler.
    pub fn take_chunk(&mut self, max_length: usize) -> PyResult<Option<Range<usize>>> {
        if self.is_divided && (self.remaining.is_empty() || self.last_check.elapsed() >= POLL_INTERVAL) {
            check_signals()?;
            self.last_check = Instant::now();
        }
        let Range { start, end } = self.remaining;
        self.remaining.start = end.min(start + max_length);
        self.is_divided |= !self.remaining.is_empty();
        Ok((start < end).then_some(start..self.remaining.start))
    }
}

/// Computes how many of `row_count` rows `filters` learn in one chunk, for a cost that is quadratic in their size. It
/// does not depend on the clock, because the division into blocks affects the rounding.
pub fn compute_learning_chunk_length<T: Scalar>(filters: &[AdaptiveFilter<T>], row_count: usize) -> usize {
    // The size of an untrained filter is unknown.
    if row_count <= MIN_LEARNING_CHUNK_LENGTH || filters[0].dimension().is_none() {
        return MIN_LEARNING_CHUNK_LENGTH;
    }
    let size = filters[0].weights().map_or(filters[0].dictionary_size(), |weights| weights.len());
    let row_cost = size.next_power_of_two().saturating_pow(2).saturating_mul(filters.len());
    (LEARNING_CHUNK_COST / row_cost).min(MAX_LEARNING_CHUNK_LENGTH / filters.len()).max(MIN_LEARNING_CHUNK_LENGTH)
}
