//! Delayed progressive validation.
//!
//! A candidate predicts each sample with weights that are at least `delay` samples old. One-step errors would reward
//! a filter that follows the latest targets, wherever the residual is autocorrelated.

use super::constants::{EXTRAPOLATION_WEIGHT, LOSS_POWER, RACING_TOLERANCE};
use super::statistics::estimate_input_distance;
use crate::compose::Scaling;
use crate::compose::standardized::AffineMap;
use crate::scalar::flat;
use crate::{Filter, Inputs, Result, Scalar};

/// A chunk is predicted after the chunk this many before it has been learned. The chunks between span the delay.
const CHUNK_LAG: usize = 3;

/// The squared error of a candidate on each scored chunk; empty if it failed or was dropped.
#[derive(Clone, Default)]
pub(super) struct Losses(Vec<f64>);

impl Losses {
    /// Computes the sum of squares, whose minimum is the conditional mean.
    pub fn compute_squared_loss(&self) -> f64 {
        if self.0.is_empty() { f64::INFINITY } else { self.0.iter().sum() }
    }

    /// Computes the sum of a power below 1 of each chunk's loss, which a few bad chunks do not dominate.
    pub fn compute_robust_loss(&self) -> f64 {
        if self.0.is_empty() { f64::INFINITY } else { self.0.iter().map(|loss| loss.powf(LOSS_POWER)).sum() }
    }

    /// Estimates the ratio of the mean squared errors, by whichever is more favourable: the robust loss, or the
    /// squared loss without its largest gain on one chunk.
    pub fn estimate_ratio(&self, rival: &Self) -> f64 {
        let robust_ratio = (self.compute_robust_loss() / rival.compute_robust_loss()).powf(LOSS_POWER.recip());
        let max_gain = self.0.iter().zip(&rival.0).map(|(own, other)| other - own).fold(0.0, f64::max);
        robust_ratio.min((self.compute_squared_loss() + max_gain) / rival.compute_squared_loss()).min(1.0)
    }

    /// Whether the squared loss is no higher than the `rival`'s, and the robust loss is lower by one standard error
    /// of the paired differences, which no single chunk can achieve.
    pub fn is_significantly_below(&self, rival: &Self) -> bool {
        let gains = self.0.iter().zip(&rival.0).map(|(own, other)| other.powf(LOSS_POWER) - own.powf(LOSS_POWER));
        let standard_error = gains.clone().map(|gain| gain * gain).sum::<f64>().sqrt();
        self.compute_squared_loss() <= rival.compute_squared_loss() && gains.sum::<f64>() >= standard_error
    }
}

struct Chunk<T> {
    inputs: Inputs<T>,
    targets: Vec<T>,
    weights: Vec<f64>,
}

/// Scaled samples without outliers, on which candidates are scored.
pub(super) struct ValidationSet<T> {
    pub map: AffineMap<T>,
    /// The median distance between two scaled inputs.
    pub input_distance: f64,
    chunks: Vec<Chunk<T>>,
    /// The share of the chunks, from the end, that are scored.
    scored_share: f64,
    max_squared_error: f64,
    /// The squared loss of predicting the mean.
    pub variance_loss: f64,
}

/// Down-weights each sample that lies outside the bounding box of the inputs at least `lag` samples before it.
/// The error of such an extrapolation says little about the settings.
fn compute_sample_weights<T: Scalar>(inputs: &Inputs<T>, lag: usize) -> Vec<f64> {
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); inputs.dimension() * T::PARTS];
    Vec::from_fn(inputs.len(), |index| {
        if let Some(learned_index) = index.checked_sub(lag) {
            for ((min, max), &part) in ranges.iter_mut().zip(flat(inputs.row(learned_index))) {
                (*min, *max) = (min.min(part), max.max(part));
            }
        }
        let is_inside =
            ranges.iter().zip(flat(inputs.row(index))).all(|(&(min, max), part)| (min..=max).contains(part));
        if is_inside { 1.0 } else { EXTRAPOLATION_WEIGHT }
    })
}

impl<T: Scalar> ValidationSet<T> {
    /// An error counts as at most `max_error`, in the units of the targets.
    pub fn new(
        inputs: &Inputs<T>,
        targets: &[T],
        scaling: Scaling,
        delay: usize,
        scored_share: f64,
        max_error: f64,
    ) -> Result<Self> {
        let map = AffineMap::new(scaling)?;
        let (inputs, targets) = (map.scale_inputs(inputs)?, map.scale_targets(targets)?);
        let chunk_size = delay.min(targets.len() / 4).div_ceil(CHUNK_LAG - 1).max(1);
        let weights = compute_sample_weights(&inputs, CHUNK_LAG * chunk_size);
        let mean = targets.iter().fold(T::ZERO, |sum, &target| sum + target * (targets.len() as f64).recip());
        let copy_chunk = |start: usize| {
            let range = start..targets.len().min(start + chunk_size);
            Chunk {
                inputs: inputs.slice(range.clone()),
                targets: targets[range.clone()].to_vec(),
                weights: weights[range].to_vec(),
            }
        };
        Ok(Self {
            input_distance: estimate_input_distance(&inputs),
            scored_share,
            variance_loss: scored_share * targets.iter().map(|&target| (target - mean).norm_sqr()).sum::<f64>(),
            chunks: (0..targets.len()).step_by(chunk_size).map(copy_chunk).collect(),
            max_squared_error: (max_error / map.target_scale).powi(2),
            map,
        })
    }

    /// Trains a new filter, and scores it on the last chunks. A candidate whose robust loss falls
    /// clearly behind the `rival`'s is dropped early.
    pub fn score_filter(&self, mut filter: impl Filter<T>, rival: &Losses) -> Result<Losses> {
        let (mut losses, rival_total) = (Vec::new(), rival.compute_robust_loss());
        let (mut partial_loss, mut rival_partial_loss) = (0.0, 0.0);
        for (index, Chunk { inputs, targets, weights }) in self.chunks.iter().enumerate().skip(CHUNK_LAG) {
            let learned = &self.chunks[index - CHUNK_LAG];
            filter.update_block(&learned.inputs, &learned.targets)?;
            if index < ((1.0 - self.scored_share) * self.chunks.len() as f64) as usize {
                continue;
            }
            let squares = filter.predict_block(inputs)?.into_iter().zip(targets).map(|(y, &d)| (d - y).norm_sqr());
            let loss: f64 =
                squares.zip(weights).map(|(square, weight)| weight * square.min(self.max_squared_error)).sum();
            if let Some(rival_loss) = rival.0.get(losses.len()) {
                partial_loss += loss.powf(LOSS_POWER);
                rival_partial_loss += rival_loss.powf(LOSS_POWER);
                let unscored_share = 1.0 - (losses.len() + 1) as f64 / rival.0.len() as f64;
                let is_behind = partial_loss > rival_partial_loss * (1.0 + RACING_TOLERANCE * unscored_share);
                if (is_behind && unscored_share < 0.75) || partial_loss > rival_total {
                    return Ok(Losses::default());
                }
            }
            losses.push(loss);
        }
        Ok(Losses(losses))
    }
}
