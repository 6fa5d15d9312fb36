//! System identification: trains a model on a whole recording, and validates it on rows that it has not learned.
//!
//! The model is a [`SparseGp`](crate::SparseGp) for each target value. All of them come from one dictionary and one
//! factorization. The time is linear in the number of rows.
//!
//! ```
//! use kaf_core::fit::{FitOptions, Rows, fit_model};
//! use kaf_core::stream::Framing;
//!
//! let u: Vec<f64> = (0..400).map(|t| f64::from(t * t).sin()).collect();
//! let mut y = vec![0.0; 400];
//! for t in 1..400 {
//!     y[t] = 0.8 * y[t - 1] + (2.0 * u[t]).tanh();
//! }
//! let framing = Framing::new(1, 1, 1, 0).with_target_taps(1);
//! let fit = fit_model(&framing, Rows { inputs: &u, targets: &y }, None, &FitOptions::default(), &|_, _| {})?;
//! assert!(fit.validation.free_run.unwrap().compute_accuracy().compute_rmse() < 1e-3);
//! # Ok::<(), kaf_core::Error>(())
//! ```

mod centres;
mod delay;
mod hyperparameters;
mod lags;
mod options;
mod outliers;
mod regression;
mod samples;
mod standardization;
mod validation;

use hyperparameters::{Hyperparameters, Residuals};
pub use options::FitOptions;
use regression::Regressors;
pub use samples::Rows;
use samples::Samples;
use standardization::Standardization;
pub use validation::{ScoredOutputs, Validation};

use crate::likelihood::KernelFamily;
use crate::stream::{Accuracy, Framing, Stream};
use crate::{Error, Result, Scalar};

/// The maximum number of real coordinates in an input.
pub const MAX_COORDINATES: usize = 2048;

/// Without test rows, the last of this many equal parts of the samples is held out.
const HOLDOUT_DIVISOR: usize = 5;

/// The number of samples on whose likelihood the kernel is chosen, and the number for the final widths.
const KERNEL_SAMPLES: usize = 512;
const WIDTH_SAMPLES: usize = 1024;

/// A fitted model with its validation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit<T: Scalar = f64> {
    /// The model of all the training rows, positioned after the last one. Its framing has the chosen lags.
    pub stream: Stream<T>,
    /// The number of target values that were left out as outliers.
    pub outlier_count: usize,
    /// The predictions for the test rows. Without those, the predictions for the last fifth of the training samples,
    /// by a model of the others.
    pub validation: Validation<T>,
    /// The same for a linear model with the same lags.
    pub linear_validation: Validation<T>,
    /// The one-step accuracy on the held-out rows without their outliers, if the training rows have any.
    pub inlier_accuracy: Option<Accuracy>,
}

/// Trains a model on the `training` rows, and validates it on the `test` rows or on rows that it holds out.
///
/// `report_progress` receives the description of the current stage, and the share of it that is done.
pub fn fit_model<T: Scalar>(
    framing: &Framing,
    training: Rows<T>,
    test: Option<Rows<T>>,
    options: &FitOptions,
    report_progress: &dyn Fn(&'static str, f64),
) -> Result<Fit<T>> {
    options.validate_with(framing)?;
    for rows in [training].into_iter().chain(test) {
        framing.validate_rows(rows.inputs, Some(rows.targets), 0)?;
    }
    let mut framing = Framing { learns_padding: false, ..framing.clone() };
    if options.selects_taps || options.selects_target_taps || options.selects_horizon {
        framing = lags::select_lags(&framing, training, options, &|done| report_progress("choosing lags", done))?;
    }
    validate_size(&framing, training)?;
    if test.is_some_and(|test| Samples::new(&framing, test).len() == 0) {
        let row_count = framing.count_initial_rows() + framing.get_lag() + 1;
        return Err(Error::Unsupported(format!("the test rows make no complete sample; one takes {row_count} rows")));
    }
    let screened = outliers::remove_outliers(&framing, training, &|done| report_progress("finding outliers", done))?;
    let (rows, samples) = (screened.as_rows(), Samples::new(&framing, screened.as_rows()));

    let learned_count = if test.is_some() { samples.len() } else { samples.len() - samples.len() / HOLDOUT_DIVISOR };
    let learned = samples.with_rows(samples.rows[..learned_count].to_vec());
    let (validation_rows, first_row) = test.map_or_else(|| (training, samples.rows[learned_count]), |test| (test, 0));
    let validate = |stream| Validation::new(stream, validation_rows, first_row..validation_rows.count_rows(&framing));
    let linear = Regressors::new_linear(Standardization::estimate(&learned))?;
    let linear_validation = validate(linear.create_stream(&framing, linear.solve_samples(&learned, &|_| {}), &[])?)?;

    let initial = select_kernel(&learned, options, &|done| report_progress("choosing the kernel", done))?;
    let train = |samples: &Samples, stages: [&'static str; 2]| {
        let mut residuals = Residuals::new(samples, WIDTH_SAMPLES)?;
        let hyperparameters = residuals.optimize(initial.clone(), &|done| report_progress(stages[0], done))?;
        let regressors = Regressors::new(samples, &residuals.standardization, &hyperparameters, options.budget)?;
        let solution = regressors.solve_samples(samples, &|done| report_progress(stages[1], done));
        regressors.create_stream::<T>(&framing, solution, &options.list_filter_settings())
    };
    let mut stream = train(&learned, ["learning the widths", "solving"])?;
    let validation = validate(stream.clone())?;
    let mut inlier_accuracy = None;
    if test.is_none() {
        if screened.outlier_count > 0 {
            let held_out_rows = first_row..rows.count_rows(&framing);
            inlier_accuracy = Some(ScoredOutputs::new(&mut stream, rows, held_out_rows, false)?.compute_accuracy());
        }
        stream = train(&samples, ["learning the widths on all rows", "solving on all rows"])?;
    }
    stream.continue_after(rows.inputs, rows.targets)?;
    stream.record_errors(&validation.one_step.outputs, validation.free_run.as_ref().map(|scored| &scored.outputs));
    Ok(Fit { stream, outlier_count: screened.outlier_count, validation, linear_validation, inlier_accuracy })
}

/// Optimizes the hyperparameters of each kernel that `options` allow, and returns the most probable.
fn select_kernel(samples: &Samples, options: &FitOptions, report_progress: &dyn Fn(f64)) -> Result<Hyperparameters> {
    let families = options.parse_kernel()?.map_or(KernelFamily::ALL.to_vec(), |family| vec![family]);
    let mut residuals = Residuals::new(samples, KERNEL_SAMPLES)?;
    let mut best = Hyperparameters::new(families[0], samples.framing.get_dimension());
    for (index, &family) in families.iter().enumerate() {
        let initial = Hyperparameters::new(family, samples.framing.get_dimension());
        let found =
            residuals.optimize(initial, &|done| report_progress((index as f64 + done) / families.len() as f64))?;
        if found.loss < best.loss {
            best = found;
        }
    }
    Ok(best)
}

/// Counts the samples that a fit needs: twice the weights of a linear model, and a few more.
fn count_required_samples(framing: &Framing, parts: usize) -> usize {
    20 + 2 * framing.get_dimension() * parts
}

/// Requires a valid `framing` that is not too large for a fit or for the `rows`.
fn validate_size<T: Scalar>(framing: &Framing, rows: Rows<T>) -> Result<()> {
    framing.validate()?;
    let coordinate_count = framing.get_dimension() * T::PARTS;
    if coordinate_count > MAX_COORDINATES {
        let (value, expected) = (coordinate_count.to_string(), format!("at most {MAX_COORDINATES} in a fit"));
        return Err(Error::Parameter { name: "real numbers in an input", value, expected });
    }
    let (sample_count, required_count) = (Samples::new(framing, rows).len(), count_required_samples(framing, T::PARTS));
    if sample_count < required_count {
        return Err(Error::Unsupported(format!(
            "there are too few rows: they make {sample_count} complete samples, and a fit with {coordinate_count} real \
             numbers in an input needs {required_count}"
        )));
    }
    Ok(())
}
