//! The extension module `kaf._native` of the Python package. It converts arrays and errors, and calls the library.

mod array;
mod domain;
mod equalizer;
mod error;
mod execution;
mod experiment;
mod filter;
mod fit;
mod sample;
mod settings;
mod stream;

/// The compiled part of the package `kaf`.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for the version")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use crate::{
        equalizer::equalize,
        execution::mark_forked,
        experiment::run_experiment,
        filter::{Filter, list_filters},
        fit::fit,
        stream::Stream,
    };
}
