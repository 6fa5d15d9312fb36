//! The compiled part of `kaf.fit`.

use std::panic::resume_unwind;
use std::sync::atomic::Ordering;

use kaf_core::Scalar;
use kaf_core::fit::{FitOptions, Rows, ScoredOutputs, fit_model};
use pyo3::prelude::*;

use crate::array::infer_domain;
use crate::domain::{AnyStream, in_domain, parse_domain};
use crate::error::convert_error;
use crate::execution::run_cancellable;
use crate::stream::{Lags, Recording, Stream, create_outputs};

/// The outputs of a validation, its RMSE, and its NMSE in decibels.
type Validation<'py> = (Bound<'py, PyAny>, f64, Option<f64>);

/// The model, the number of outliers, and the one-step and free-run validations of the model and of a linear one.
type Fit<'py> = (Stream, usize, [(Validation<'py>, Option<Validation<'py>>); 2]);

/// Trains a model on the `training` recording, and validates it. `selections` states whether the taps, the target
/// taps and the horizon are selected from the data.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python's type errors then name the argument")]
pub fn fit<'py>(
    py: Python<'py>,
    training: Recording<'py>,
    test: Option<Recording<'py>>,
    domain: Option<&str>,
    lags: Lags,
    selections: [bool; 3],
    kernel: Option<String>,
    budget: Option<usize>,
    forgetting: Option<f64>,
) -> PyResult<Fit<'py>> {
    let mut options = FitOptions::default();
    [options.selects_taps, options.selects_target_taps, options.selects_horizon] = selections;
    options.kernel = kernel;
    options.budget = budget.unwrap_or(options.budget);
    options.forgetting = forgetting.unwrap_or(options.forgetting);
    let domain = domain.map_or_else(|| infer_domain(&training.list_arguments()), parse_domain)?;
    in_domain!(domain, wrap => fit_recording(py, &training, test.as_ref(), lags, options, wrap))
}

fn fit_recording<'py, T: Scalar>(
    py: Python<'py>,
    training: &Recording<'py>,
    test: Option<&Recording<'py>>,
    lags: Lags,
    options: FitOptions,
    wrap: fn(kaf_core::stream::Stream<T>) -> AnyStream,
) -> PyResult<Fit<'py>> {
    let framing = training.create_framing::<T>(lags)?;
    let copy_rows = |recording: &Recording<'py>, names| {
        let rows = recording.convert_rows::<T>(&framing, names)?;
        PyResult::Ok((rows.get_inputs().to_vec(), rows.require_targets()?.to_vec()))
    };
    let training = copy_rows(training, ["inputs", "targets"])?;
    let test = test.map(|test| copy_rows(test, ["test_inputs", "test_targets"])).transpose()?;
    let target_count = framing.get_target_count();
    let fit = run_cancellable(py, move |is_cancelled| {
        // A fit has no state outside this closure, so unwinding cancels it. `resume_unwind` prints no message.
        let check_cancellation = |_, _| {
            if is_cancelled.load(Ordering::Relaxed) {
                resume_unwind(Box::new("the fit was cancelled"));
            }
        };
        let test = test.as_ref().map(|(inputs, targets)| Rows { inputs, targets });
        let training = Rows { inputs: &training.0, targets: &training.1 };
        fit_model(&framing, training, test, &options, &check_cancellation).map_err(convert_error)
    })?;
    let convert_scored = |scored: &ScoredOutputs<T>| {
        let (outputs, accuracy) = (create_outputs(py, &scored.outputs, target_count, None)?, scored.compute_accuracy());
        PyResult::Ok((outputs, accuracy.compute_rmse(), accuracy.compute_nmse_db()))
    };
    let convert_validation = |validation: &kaf_core::fit::Validation<T>| {
        PyResult::Ok((
            convert_scored(&validation.one_step)?,
            validation.free_run.as_ref().map(convert_scored).transpose()?,
        ))
    };
    let validations = [convert_validation(&fit.validation)?, convert_validation(&fit.linear_validation)?];
    Ok((wrap(fit.stream).into(), fit.outlier_count, validations))
}
