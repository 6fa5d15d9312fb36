//! The compiled part of `kaf.run_experiment`.

use kaf_sim::{Experiment, ReceiverExperiment};
use pyo3::prelude::*;

use crate::error::create_value_error;
use crate::execution::run_cancellable;

/// Runs the experiment that the JSON `text` describes, and returns its outcome as JSON.
#[pyfunction]
pub fn run_experiment(py: Python<'_>, text: String) -> PyResult<String> {
    run_cancellable(py, move |is_cancelled| {
        let json = if ReceiverExperiment::is_described_by(&text) {
            ReceiverExperiment::from_json(&text)
                .and_then(|experiment| experiment.run_cancellable(&|_, _| {}, is_cancelled))
                .map(|outcome| serde_json::to_string(&outcome))
        } else {
            Experiment::from_json(&text)
                .and_then(|experiment| experiment.run_cancellable(&|_, _| {}, is_cancelled))
                .map(|outcome| serde_json::to_string(&outcome))
        };
        json.map_err(create_value_error)?.map_err(create_value_error)
    })
}
