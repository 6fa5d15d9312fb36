//! Finds outliers among the targets, and marks them as missing.
//!
//! A target is an outlier if its residual under a small pilot model is far larger than the median residual, both of
//! all the samples and of those with the nearest inputs. The second test keeps the regions where the noise is large or
//! the pilot is poor. A residual is relative to the pilot's own uncertainty, which keeps unusual inputs too.
//! The pilot is refitted without the outliers until their number settles.

use super::hyperparameters::{Hyperparameters, Residuals};
use super::regression::Regressors;
use super::samples::Samples;
use super::{Rows, count_required_samples};
use crate::compose::{compute_quantile, estimate_inlier_region};
use crate::likelihood::KernelFamily;
use crate::numerics::Vector;
use crate::stream::{Framing, is_missing};
use crate::{Result, Scalar};

/// The ratio to the median residual above which a residual is large. For real Gaussian noise it is 5.4σ.
const MAX_RESIDUAL_RATIO: f64 = 8.0;

/// A standardized residual below this is rounding error.
const MIN_RESIDUAL: f64 = 1e-6;

/// Outliers are kept if their squared residuals add up to less than this share of the others'. So few do little harm,
/// and may be the rare inputs that a model most needs.
const HARMLESS_SHARE: f64 = 0.25;

const MAX_PASS_COUNT: usize = 4;

/// The size of the pilot: the samples of its likelihood, its centres, and the samples of its regression.
const PILOT_LIKELIHOOD_SAMPLES: usize = 256;
const PILOT_BUDGET: usize = 128;
const PILOT_SAMPLES: usize = 8192;

const NEIGHBOUR_COUNT: usize = 15;

/// The least distance in rows between a sample and a neighbour, so that a burst of outliers cannot vouch for itself.
const MIN_NEIGHBOUR_LAG: usize = 32;

/// A copy of a recording in which some values are marked as missing.
pub(super) struct ScreenedRows<T> {
    inputs: Vec<T>,
    targets: Vec<T>,
    pub outlier_count: usize,
    /// Whether the outliers exceed [`HARMLESS_SHARE`] in any target value.
    is_harmful: bool,
}

impl<T: Scalar> ScreenedRows<T> {
    fn new(rows: Rows<T>) -> Self {
        Self { inputs: rows.inputs.to_vec(), targets: rows.targets.to_vec(), outlier_count: 0, is_harmful: false }
    }

    /// Removes every value that is far outside the range of its own column.
    pub fn without_extremes(framing: &Framing, rows: Rows<T>) -> Self {
        let mut screened = Self::new(rows);
        let tables = [(&mut screened.inputs, framing.input_count), (&mut screened.targets, framing.get_target_count())];
        for (values, column_count) in tables {
            for column in 0..column_count {
                let (median, threshold) = estimate_inlier_region(&collect_column(values, column, column_count));
                let column = values.iter_mut().skip(column).step_by(column_count);
                column.filter(|value| (**value - median).norm_sqr().sqrt() > threshold).for_each(mark_missing);
            }
        }
        screened
    }

    pub fn as_rows(&self) -> Rows<'_, T> {
        Rows { inputs: &self.inputs, targets: &self.targets }
    }

    fn remove_target(&mut self, framing: &Framing, row: usize, index: usize) {
        mark_missing(&mut self.targets[row * framing.get_target_count() + index]);
        if let Some(channel) = framing.target_channels[index] {
            mark_missing(&mut self.inputs[row * framing.input_count + channel]);
        }
        self.outlier_count += 1;
    }
}

fn mark_missing<T: Scalar>(value: &mut T) {
    *value = T::from(f64::NAN);
}

/// Returns the values of a column that are not missing.
fn collect_column<T: Scalar>(values: &[T], column: usize, column_count: usize) -> Vec<T> {
    values.iter().skip(column).step_by(column_count).copied().filter(|&value| !is_missing(value)).collect()
}

/// Whether most of `values` are equal, as those of rare events are. Their residuals then have no scale.
fn is_mostly_constant<T: Scalar>(values: &[T]) -> bool {
    let (median, _) = estimate_inlier_region(values);
    2 * values.iter().filter(|&&value| value == median).count() > values.len()
}

/// Returns the `rows` without their outliers. The `framing` must leave enough samples for a fit.
pub(super) fn remove_outliers<T: Scalar>(
    framing: &Framing,
    rows: Rows<T>,
    report_progress: &dyn Fn(f64),
) -> Result<ScreenedRows<T>> {
    let (samples, moderate) = (Samples::new(framing, rows), ScreenedRows::without_extremes(framing, rows));
    let is_sufficient = |samples: &Samples| samples.len() >= count_required_samples(framing, T::PARTS);
    let mut screened: Option<ScreenedRows<T>> = None;
    for pass in 0..MAX_PASS_COUNT {
        report_progress(pass as f64 / MAX_PASS_COUNT as f64);
        let inliers = Samples::new(framing, screened.as_ref().unwrap_or(&moderate).as_rows());
        let pilot_samples = if is_sufficient(&inliers) { &inliers } else { &samples }.select_subset(PILOT_SAMPLES);
        let next = screen_samples(&samples, &pilot_samples, rows, moderate.as_rows())?;
        let previous_count = screened.map_or(0, |screened| screened.outlier_count);
        let is_settled = 20 * next.outlier_count.abs_diff(previous_count) <= previous_count;
        screened = Some(next);
        if is_settled {
            break;
        }
    }
    let screened =
        screened.filter(|screened| screened.is_harmful && is_sufficient(&Samples::new(framing, screened.as_rows())));
    Ok(screened.unwrap_or_else(|| ScreenedRows::new(rows)))
}

/// Tests every sample against a pilot model of the `pilot_samples`. `moderate` are the `rows` without extreme values.
fn screen_samples<T: Scalar>(
    samples: &Samples,
    pilot_samples: &Samples,
    rows: Rows<T>,
    moderate: Rows<T>,
) -> Result<ScreenedRows<T>> {
    let (framing, target_count) = (samples.framing, samples.framing.get_target_count());
    let mut pilot = Residuals::new(pilot_samples, PILOT_LIKELIHOOD_SAMPLES)?;
    let hyperparameters =
        pilot.optimize(Hyperparameters::new(KernelFamily::Matern52, framing.get_dimension()), &|_| {})?;
    let regressors = Regressors::new(pilot_samples, &pilot.standardization, &hyperparameters, PILOT_BUDGET)?;
    let solution = regressors.solve_samples(pilot_samples, &|_| {});
    // With the leverage h, a residual has 1 − h times the variance of the noise if its sample was learned, else 1 + h.
    let compute_deviation = |(row, leverage): (&usize, f64)| match pilot_samples.rows.binary_search(row) {
        Ok(_) => (1.0 - leverage).max(1e-6).sqrt(),
        Err(_) => (1.0 + leverage).sqrt(),
    };
    let leverages = regressors.compute_leverages(samples, &solution);
    let deviations = Vec::from_iter(samples.rows.iter().zip(leverages).map(compute_deviation));
    let compute_norm = |parts: &[f64]| parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    let studentize = |residuals: &Vec<f64>| {
        let pairs = residuals.chunks(T::PARTS).zip(&deviations);
        Vec::from_iter(pairs.map(|(residual, deviation)| compute_norm(residual) / deviation))
    };
    let errors = Vec::from_iter(regressors.compute_residuals(samples, &solution).iter().map(studentize));
    let compute_limit = |errors| MAX_RESIDUAL_RATIO * compute_quantile(errors, 0.5).unwrap_or(0.0).max(MIN_RESIDUAL);
    let get_error = |row: usize, index: usize| errors[index][samples.rows.partition_point(|&earlier| earlier < row)];
    let limits = Vec::from_fn(target_count, |index| {
        compute_limit(pilot_samples.rows.iter().map(|&row| get_error(row, index)).collect())
    });
    let is_discrete =
        Vec::from_fn(target_count, |index| is_mostly_constant(&collect_column(rows.targets, index, target_count)));

    let (standardization, neighbours) = (&regressors.standardization, samples.select_subset(PILOT_SAMPLES));
    let points = regressors.basis.dictionary.with_points(&standardization.collect_inputs(samples, &neighbours.rows));
    let mut distances = Vector::new(1);
    let mut compute_local_limit = |row: usize, index: usize| {
        points.write_squared_distances(&standardization.collect_inputs(samples, &[row]), &mut distances);
        let pairs = distances.reals().iter().copied().zip(neighbours.rows.iter().copied());
        let mut nearest = Vec::from_iter(pairs.filter(|(_, other)| other.abs_diff(row) >= MIN_NEIGHBOUR_LAG));
        if nearest.len() > NEIGHBOUR_COUNT {
            nearest.select_nth_unstable_by(NEIGHBOUR_COUNT, |a, b| a.0.total_cmp(&b.0));
        }
        let neighbour_errors = nearest.iter().take(NEIGHBOUR_COUNT).map(|&(_, other)| {
            let error = get_error(other, index);
            // At an extreme input that the target does not follow, the residual is large because the input is wrong.
            let deviation =
                compute_norm(&standardization.collect_targets(samples, &[other])[index * T::PARTS..][..T::PARTS]);
            if Samples::new_empty(framing, moderate).has_missing_input(other) { error.min(deviation) } else { error }
        });
        compute_limit(neighbour_errors.collect())
    };

    // `screened` also lacks the suspect targets that cannot be tested, because their input holds an outlier.
    let (mut confirmed, mut screened) = (ScreenedRows::new(rows), ScreenedRows::new(rows));
    let mut outlier_energies = vec![0.0; target_count];
    for (position, &row) in samples.rows.iter().enumerate() {
        for index in 0..target_count {
            let error = errors[index][position];
            if error <= limits[index] || is_discrete[index] && !is_missing(moderate.targets[row * target_count + index])
            {
                continue;
            }
            if Samples::new_empty(framing, confirmed.as_rows()).has_missing_input(row) {
                screened.remove_target(framing, row, index);
            } else if error > compute_local_limit(row, index) {
                outlier_energies[index] += error * error;
                confirmed.remove_target(framing, row, index);
                if framing.has_feedback() {
                    // The cause may be the newest past target, if the pilot has fitted that at an isolated input.
                    let lag = if framing.target_taps > 0 { 1 } else { framing.get_lead() };
                    screened.remove_target(framing, row - lag, index);
                }
                screened.remove_target(framing, row, index);
            }
        }
    }
    let inlier_rows = Samples::new(framing, screened.as_rows()).rows;
    let is_harmful = outlier_energies.into_iter().enumerate().any(|(index, energy)| {
        energy > HARMLESS_SHARE * inlier_rows.iter().map(|&row| get_error(row, index).powi(2)).sum::<f64>()
    });
    Ok(ScreenedRows { outlier_count: confirmed.outlier_count, is_harmful, ..screened })
}
