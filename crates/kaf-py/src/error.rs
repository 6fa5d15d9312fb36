//! The conversion of errors and panics into Python exceptions.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kaf_core::Error;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, PyResult};

pub fn create_value_error(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

/// Converts an error of the library, and keeps its message.
pub fn convert_error(error: Error) -> PyErr {
    let mut root_cause = &error;
    while let Error::Sample { cause, .. } | Error::Row { cause, .. } = root_cause {
        root_cause = cause;
    }
    match root_cause {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => create_value_error(error),
    }
}

/// Runs `operation`, and converts a panic into a `RuntimeError`. PyO3's own `PanicException` is not an `Exception`.
#[inline]
pub fn catch_panic<R>(operation: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
    catch_unwind(AssertUnwindSafe(operation)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(PyRuntimeError::new_err(format!("internal error in kaf: {}", message.unwrap_or("no message"))))
    })
}
