//! The recursion of sliding-window KRLS: a [`KernelSystem`] that removes its oldest sample.
//!
//! While the window advances by a group of samples, most of it stays. A block update conditions on that part by
//! matrix products. The samples that leave and those that enter then form a much shorter sliding window.

use serde::{Deserialize, Serialize};

use super::kernel_group::KernelGroup;
use super::kernel_system::{Prior, advance_window};
use super::{KernelSystem, Recursion, learn_each_sample};
use crate::features::Dictionary;
use crate::numerics::{Cholesky, LANES, Vector};
use crate::state::{Persistent, SystemState};
use crate::{Inputs, Result, Scalar};

/// The ratio of the window to a group, near which a block update takes the least time.
const GROUPS_PER_WINDOW: usize = 4;

/// With a shorter window, matrix products gain nothing.
const MIN_BLOCK_WINDOW: usize = 128;

#[derive(Clone)]
pub(crate) struct SlidingWindow<T> {
    model: KernelSystem<T>,
    window: usize,
}

/// The target and the noise variance Dᵢᵢ of a sample that has been learned.
#[derive(Clone, Copy)]
struct Observation<T> {
    target: T,
    noise_variance: f64,
}

impl<T: Scalar> Observation<T> {
    fn append_row(self, system: &mut Cholesky, v: &Vector, prior: Prior<T>) -> Result<()> {
        prior.append_row(system, v, self.target, |_| Ok(self.noise_variance)).map(drop)
    }
}

impl<T: Scalar> SlidingWindow<T> {
    pub fn new(model: KernelSystem<T>, window: usize) -> Self {
        Self { model, window }
    }

    /// Recovers the observations from K + D = LLᴴ and d* = Lz.
    fn recover_observations(&self) -> Vec<Observation<T>> {
        let KernelSystem { dictionary, system, .. } = &self.model;
        let (diagonal, conjugate_targets) = system.compute_diagonal_and_right_side();
        Vec::from_fn(dictionary.len(), |index| Observation {
            target: conjugate_targets.get::<T>(index).conj(),
            noise_variance: diagonal.reals()[index] - dictionary.kernel.compute_diagonal(dictionary.get_point(index)),
        })
    }

    /// Replaces the model's samples.
    fn refactor_model(&mut self, inputs: &[T], observations: &[Observation<T>]) -> Result<()> {
        self.model.dictionary.truncate(0);
        self.model.system.truncate(0);
        let mut index = 0;
        self.model.append_centres(inputs, |_, system, v, prior| {
            index += 1;
            observations[index - 1].append_row(system, v, prior)
        })
    }

    /// Learns `targets`. `inputs` holds the window's inputs and then theirs; `observations` ends with the window's.
    fn learn_group(
        &mut self,
        (inputs, observations): (&[T], &mut Vec<Observation<T>>),
        targets: &[T],
        predictions: &mut Vec<T>,
    ) -> Result<()> {
        let (count, dimension) = (targets.len(), self.model.dictionary.dimension());
        let (leaving, staying) = observations[observations.len() - self.window..].split_at(count);
        let (window_inputs, entering_inputs) = inputs.split_at(self.window * dimension);
        let (leaving_inputs, staying_inputs) = window_inputs.split_at(count * dimension);
        self.refactor_model(staying_inputs, staying)?;
        let group = KernelGroup::new(&self.model, &[leaving_inputs, &entering_inputs[..count * dimension]].concat());
        let mut system =
            group.factor_covariance(count, |system, v, prior| leaving[system.len()].append_row(system, v, prior))?;

        let KernelSystem { ridge, v, oldest_column, .. } = &mut self.model;
        for (index, &target) in (count..).zip(targets) {
            group.covariance.write_row_range_adjoint(index, index - count..index, v);
            let prior = group.get_prior(index);
            predictions.push(advance_window((&mut system, ridge), (v, oldest_column), prior, target)?);
            observations.push(Observation { target, noise_variance: ridge.noise_variance });
        }
        Ok(())
    }
}

impl<T: Scalar> Recursion<T> for SlidingWindow<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        self.model.dictionary.write_kernel_row(input, &mut self.model.v);
        self.model.learn_kernel_row(input, target, self.model.dictionary.len() == self.window)
    }

    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        let (dimension, group_size) = (inputs.dimension(), (self.window / GROUPS_PER_WINDOW).next_multiple_of(LANES));
        let (first_targets, targets) = targets.split_at(targets.len().min(self.window - self.model.dictionary.len()));
        let (first_inputs, inputs) = inputs.as_flat().split_at(first_targets.len() * dimension);
        self.model.append_samples(first_inputs, first_targets, predictions)?;
        if self.window < MIN_BLOCK_WINDOW || targets.len() < group_size {
            return learn_each_sample(self, inputs.chunks_exact(dimension).zip(targets), predictions);
        }

        self.model.system.require_memory(self.window, 1)?;
        let inputs = [self.model.dictionary.points(), inputs].concat();
        let mut observations = self.recover_observations();
        // Equal groups, since a short one would still factor most of the window.
        for targets in targets.chunks(targets.len().div_ceil(targets.len().div_ceil(group_size))) {
            let start = observations.len() - self.window;
            self.learn_group((&inputs[start * dimension..], &mut observations), targets, predictions)?;
        }
        self.refactor_model(&inputs[targets.len() * dimension..], &observations[targets.len()..])
    }

    fn get_coefficients(&self) -> &Vector {
        self.model.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.model.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State {
    centres: Vec<f64>,
    system: SystemState,
}

impl<T: Scalar> Persistent for SlidingWindow<T> {
    type State = State;

    fn save_state(&self) -> State {
        State { centres: self.model.dictionary.save_centres(), system: SystemState::new(&self.model.system) }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.model.load_equations(&state.centres, state.system, self.window).map(drop)
    }
}
