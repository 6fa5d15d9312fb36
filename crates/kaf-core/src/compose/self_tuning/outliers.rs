//! Chooses the outlier gate. Large targets that the input predicts are rare events, and pass it.

use std::collections::BTreeMap;

use super::constants::*;
use super::statistics::{estimate_inlier_region, estimate_scaling};
use crate::compose::standardized::AffineMap;
use crate::scalar::compute_squared_distance;
use crate::{Inputs, OutlierGate, Result, Scalar};

/// The large targets whose deviations from the median lie in one interval.
#[derive(Default)]
struct Band {
    sample_count: usize,
    predictable_count: usize,
    max_deviation: f64,
}

pub(super) fn estimate_gate<T: Scalar>(inputs: &Inputs<T>, targets: &[T]) -> Result<OutlierGate<T>> {
    let (centre, threshold) = estimate_inlier_region(targets);
    if targets.len() < MIN_SEARCH_SAMPLES {
        return Ok(OutlierGate::new(centre, f64::INFINITY));
    }
    let compute_deviation = |index: usize| (targets[index] - centre).norm_sqr().sqrt();
    let threshold = extend_over_skewed_tail(targets, centre, threshold);
    let large_indices: Vec<_> = (0..targets.len()).filter(|&index| compute_deviation(index) > threshold).collect();
    if large_indices.is_empty() {
        return Ok(OutlierGate::new(centre, threshold));
    }

    let inputs = AffineMap::new(estimate_scaling(inputs, targets))?.scale_inputs(inputs)?;
    let mut bands = BTreeMap::<i32, Band>::new();
    for index in large_indices {
        let deviation = compute_deviation(index);
        let band = bands.entry((deviation / threshold).log(BAND_RATIO) as i32).or_default();
        let neighbour_target = find_neighbour(&inputs, index).map_or(centre, |neighbour| targets[neighbour]);
        band.sample_count += 1;
        if (targets[index] - neighbour_target).norm_sqr() < 0.5 * deviation * deviation {
            band.predictable_count += 1;
            band.max_deviation = band.max_deviation.max(deviation);
        }
    }
    let predictable_bands = bands.values().filter(|band| band.predictable_count >= (band.sample_count / 2).max(2));
    Ok(OutlierGate::new(
        centre,
        predictable_bands.map(|band| OUTLIER_FACTOR * band.max_deviation).fold(threshold, f64::max),
    ))
}

/// Doubles `threshold` while the next octave of deviations is one-sided and less populated than the one below.
/// Such values are the tail of a skewed distribution, and rejecting them would bias the mean.
fn extend_over_skewed_tail<T: Scalar>(targets: &[T], centre: T, mut threshold: f64) -> f64 {
    let list_octave = |min: f64| {
        let deviations = targets.iter().map(move |&target| target - centre);
        deviations.filter(move |deviation| (min..2.0 * min).contains(&deviation.norm_sqr().sqrt()))
    };
    loop {
        let (count, sum) =
            list_octave(threshold).fold((0, T::ZERO), |(count, sum), deviation| (count + 1, sum + deviation));
        let is_one_sided = sum.norm_sqr().sqrt() > 0.75 * threshold * count as f64;
        if !is_one_sided || count > list_octave(threshold / 2.0).count() {
            return threshold;
        }
        threshold *= 2.0;
    }
}

/// Finds the sample with the nearest input, among those far enough in time not to belong to the same burst.
fn find_neighbour<T: Scalar>(inputs: &Inputs<T>, index: usize) -> Option<usize> {
    let others = inputs.iter().enumerate().filter(|(other, _)| other.abs_diff(index) >= MIN_NEIGHBOUR_LAG);
    let distances = others.map(|(other, input)| (other, compute_squared_distance(input, inputs.row(index))));
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, _)| other)
}
