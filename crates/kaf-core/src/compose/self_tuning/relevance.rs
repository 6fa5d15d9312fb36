//! Automatic relevance determination: a length scale for each input entry, by Gaussian-process marginal likelihood.

use super::constants::*;
use crate::likelihood::{KernelFamily, Likelihood, minimize_by_rprop};
use crate::numerics::{LANES, Vector};
use crate::scalar::flat;
use crate::{Inputs, Result, Scalar};

/// The bounds on log r, relative to its initial value, and on log λ.
const LOG_RELEVANCE_RANGE: (f64, f64) = (-5.0, 4.0);
const LOG_NOISE_RANGE: (f64, f64) = (-13.0, 3.0);

/// Maximizes the likelihood of standardized samples by Rprop, and returns the reciprocal length scale of each entry.
pub(super) fn estimate_relevances<T: Scalar>(inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<f64>> {
    let (dimension, (min_count, max_count)) = (inputs.dimension(), LIKELIHOOD_SAMPLE_RANGE);
    let count =
        (LIKELIHOOD_SAMPLES_PER_ENTRY * dimension).clamp(min_count, max_count).min(targets.len()) / LANES * LANES;
    let indices = (0..count).map(|index| index * targets.len() / count);
    let points = indices.clone().flat_map(|index| flat(inputs.row(index))).copied().collect();
    let targets: Vec<T> = indices.map(|index| targets[index]).collect();
    let mut likelihood = Likelihood::new(points, vec![Vector::from_flat(T::PARTS, flat(&targets))]);

    let initial = -0.5 * (dimension as f64).ln();
    let (mut parameters, mut ranges) =
        (vec![initial; dimension], vec![(initial + LOG_RELEVANCE_RANGE.0, initial + LOG_RELEVANCE_RANGE.1); dimension]);
    parameters.push(-2.0);
    ranges.push(LOG_NOISE_RANGE);
    let evaluate = |parameters: &[f64]| likelihood.evaluate_parameters(KernelFamily::Gaussian, parameters);
    let (_, best) = minimize_by_rprop(parameters, &ranges, RPROP_ITERATIONS, evaluate)?;
    Ok(best[..dimension].iter().map(|parameter| parameter.exp()).collect())
}
