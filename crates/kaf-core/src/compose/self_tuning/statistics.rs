//! Robust estimates of location and scale.

use super::constants::{OUTLIER_FACTOR, OUTLIER_QUANTILE};
use crate::compose::Scaling;
use crate::scalar::compute_squared_distance;
use crate::{Inputs, Scalar};

/// Returns the value below which this `share` of `values` lies, unless there are none.
pub(crate) fn compute_quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = (share * values.len() as f64) as usize;
    (rank < values.len()).then(|| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// Returns a size, unless it is too small to divide by.
fn validate_scale(size: f64) -> Option<f64> {
    (size >= 1e-90).then_some(size.min(1e90))
}

/// Computes the median of each part, and the deviation from it beyond which a value is an outlier.
/// Zero deviations are left out, so that a mostly constant signal has a threshold; a constant one has none.
pub(crate) fn estimate_inlier_region<T: Scalar>(values: &[T]) -> (T, f64) {
    let median =
        T::from_fn(|part| compute_quantile(values.iter().map(|value| value.part(part)).collect(), 0.5).unwrap_or(0.0));
    let squares = values.iter().map(|&value| (value - median).norm_sqr()).filter(|&square| square > 0.0);
    let mut squares: Vec<f64> = squares.collect();
    squares.sort_unstable_by(f64::total_cmp);
    let mut distinct_squares = squares.clone();
    distinct_squares.dedup();
    // Among the distinct deviations, an error code counts once however frequent it is.
    let quantiles = [squares, distinct_squares].map(|squares| compute_quantile(squares, OUTLIER_QUANTILE));
    let quantile = quantiles.into_iter().flatten().reduce(f64::min);
    (median, quantile.map_or(f64::INFINITY, |square| OUTLIER_FACTOR * square.sqrt()))
}

/// The mean and the standard deviation of a signal.
#[derive(Clone, Copy)]
struct Moments<T> {
    mean: T,
    /// The magnitude of the mean if the signal is constant, and nothing if it is zero.
    scale: Option<f64>,
}

impl<T: Scalar> Moments<T> {
    fn new(values: &[T]) -> Self {
        // Summing differences from one value makes the deviation of a constant exactly zero.
        let (origin, weight) = (values.first().copied().unwrap_or(T::ZERO), (values.len().max(1) as f64).recip());
        let mean = origin + values.iter().fold(T::ZERO, |sum, &value| sum + (value - origin) * weight);
        let deviation = values.iter().map(|&value| (value - mean).norm_sqr() * weight).sum::<f64>().sqrt();
        Self { mean, scale: validate_scale(deviation).or(validate_scale(mean.norm_sqr().sqrt())) }
    }

    fn from_inliers(mut values: Vec<T>) -> Self {
        let (median, threshold) = estimate_inlier_region(&values);
        values.retain(|&value| (value - median).norm_sqr() <= threshold * threshold);
        Self::new(&values)
    }
}

/// Computes the mean and the standard deviation of the inliers of each input entry, and of `inlier_targets`.
pub(super) fn estimate_scaling<T: Scalar>(inputs: &Inputs<T>, inlier_targets: &[T]) -> Scaling {
    let estimate_entry = |entry: usize| Moments::from_inliers(inputs.iter().map(|input| input[entry]).collect());
    let (entries, target) = (Vec::from_fn(inputs.dimension(), estimate_entry), Moments::new(inlier_targets));
    // A zero signal takes the scale of another, so that the result does not depend on the units.
    let fallback = entries.iter().filter_map(|entry| entry.scale).reduce(f64::max).or(target.scale).unwrap_or(1.0);
    Scaling {
        input_offset: entries.iter().flat_map(|entry| entry.mean.parts()).collect(),
        input_scale: entries.iter().map(|entry| entry.scale.unwrap_or(fallback)).collect(),
        target_offset: target.mean.parts().collect(),
        target_scale: vec![target.scale.unwrap_or(fallback)],
    }
}

/// Computes the median distance between two inputs that differ, on a subset of them.
pub(super) fn estimate_input_distance<T: Scalar>(inputs: &Inputs<T>) -> f64 {
    let subset: Vec<_> = inputs.iter().step_by(inputs.len() / 100 + 1).collect();
    let squares =
        subset.iter().enumerate().flat_map(|(index, a)| subset[..index].iter().map(|b| compute_squared_distance(a, b)));
    let median = compute_quantile(squares.filter(|&square| square > 0.0).collect(), 0.5);
    median.and_then(|square| validate_scale(square.sqrt())).unwrap_or((2.0 * inputs.dimension() as f64).sqrt())
}
