//! A filter inside the equalizer, and its grid of hyperparameters.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::family::{FilterFamily, Hyperparameters};
use crate::{Error, Filter, Inputs, Result, Scalar};

/// The kernel widths that are searched, relative to the norm of an input.
pub const WIDTHS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// The noise variances that are searched, relative to the targets' power.
pub const NOISE_RATIOS: [f64; 10] = [100.0, 10.0, 1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4];
/// The most samples that a growing filter relearns when it is full.
const HISTORY_LENGTH: usize = 512;

/// The candidate at `[width_index, noise_index]`, for inputs and targets with the given mean squared norms.
pub fn get_hyperparameters(
    [width_index, noise_index]: [usize; 2],
    input_power: f64,
    target_power: f64,
    budget: usize,
) -> Hyperparameters {
    let (relative_width, noise_ratio) = (WIDTHS[width_index], NOISE_RATIOS[noise_index]);
    Hyperparameters {
        width: relative_width * input_power.sqrt(),
        // A wide kernel needs a prior variance proportional to width² to represent the same slope.
        regularization: noise_ratio / relative_width.max(1.0).powi(2),
        noise_variance: noise_ratio * target_power.max(1e-12),
        noise_ratio,
        budget,
    }
}

/// A filter that never stops learning: a growing filter that reaches its capacity restarts from the latest samples.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelStage<T, F> {
    pub filter: F,
    history: VecDeque<(Vec<T>, T)>,
}

impl<T: Scalar, F: Filter<T>> KernelStage<T, F> {
    pub fn new(filter: F) -> Self {
        Self { filter, history: VecDeque::new() }
    }

    /// Builds a filter and trains it. Also returns the error of each prediction made before learning its sample.
    pub fn train(
        family: &impl FilterFamily<T, Filter = F>,
        hyperparameters: &Hyperparameters,
        inputs: &Inputs<T>,
        targets: &[T],
    ) -> Result<(Self, Vec<T>)> {
        let mut stage = Self::new(family.build_filter(hyperparameters)?);
        let errors =
            inputs.iter().zip(targets).map(|(input, &target)| stage.learn(input, target)).collect::<Result<_>>()?;
        Ok((stage, errors))
    }

    /// Learns one sample, and returns its a-priori error.
    pub fn learn(&mut self, input: &[T], target: T) -> Result<T> {
        let step = match self.filter.update(input, target) {
            Err(Error::Capacity { capacity }) => {
                self.filter.reset();
                for (input, target) in self.history.range(self.history.len().saturating_sub(capacity / 2)..) {
                    self.filter.update(input, *target)?;
                }
                self.filter.update(input, target)
            }
            step => step,
        }?;
        let recycled = if self.history.len() < HISTORY_LENGTH { None } else { self.history.pop_front() };
        let mut stored_input = recycled.map(|(input, _)| input).unwrap_or_default();
        input.clone_into(&mut stored_input);
        self.history.push_back((stored_input, target));
        Ok(step.error)
    }
}
