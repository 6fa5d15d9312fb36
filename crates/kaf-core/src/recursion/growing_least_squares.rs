//! The recursion of KRLS, KRMVLC and their relatives: a [`KernelSystem`] that keeps every sample.

use serde::{Deserialize, Serialize};

use super::{Expansion, Growing, KernelSystem, Recursion, Ridge};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::state::{Persistent, SystemState, validate_positive};
use crate::{Error, Inputs, Result, Scalar};

#[derive(Clone)]
pub(crate) struct GrowingLeastSquares<T> {
    model: KernelSystem<T>,
    capacity: usize,
}

impl<T: Scalar> GrowingLeastSquares<T> {
    pub fn new(dictionary: Dictionary<T>, ridge: Ridge, capacity: usize) -> Self {
        Self { model: KernelSystem::new(dictionary, ridge), capacity }
    }
}

impl<T: Scalar> Recursion<T> for GrowingLeastSquares<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        if self.model.dictionary.len() == self.capacity {
            return Err(Error::Capacity { capacity: self.capacity });
        }
        self.model.dictionary.write_kernel_row(input, &mut self.model.v);
        self.model.learn_kernel_row(input, target, false)
    }

    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        let centre_count = self.model.dictionary.len();
        if targets.len() > self.capacity - centre_count {
            predictions.resize(self.capacity - centre_count, T::ZERO);
            return Err(Error::Capacity { capacity: self.capacity });
        }
        self.model.append_samples(inputs.as_flat(), targets, predictions)
    }

    fn get_coefficients(&self) -> &Vector {
        self.model.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.model.dictionary)
    }

    fn as_growing(&self) -> Option<&dyn Growing<T>> {
        Some(self)
    }

    fn truncate_samples(&mut self, sample_count: usize) {
        self.model.dictionary.truncate(sample_count);
        self.model.system.truncate(sample_count);
        self.model.system.release();
        self.model.solution.invalidate_cache();
        self.model.ridge.rewind_to(sample_count);
    }
}

impl<T: Scalar> Growing<T> for GrowingLeastSquares<T> {
    /// With v = L⁻¹k, the model after n samples predicts the sum of the first n terms of zᴴv.
    fn add_test_errors(&self, inputs: &[T], conjugate_targets: &Vector, sums: &mut [f64]) {
        let KernelSystem { dictionary, system, .. } = &self.model;
        let mut rows = dictionary.with_points(inputs).compute_kernel_matrix(dictionary);
        system.solve_rows(&mut rows);
        rows.add_partial_errors(&system.z, conjugate_targets, sums);
    }

    fn to_expansion(&self) -> Expansion<T> {
        let coefficients = self.get_coefficients().clone();
        Expansion { coefficients, ..Expansion::new(self.model.dictionary.clone(), self.capacity) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct State {
    centres: Vec<f64>,
    system: SystemState,
    faded_regularization: f64,
}

impl<T: Scalar> Persistent for GrowingLeastSquares<T> {
    type State = State;

    fn save_state(&self) -> State {
        State {
            centres: self.model.dictionary.save_centres(),
            system: SystemState::new(&self.model.system),
            faded_regularization: self.model.ridge.faded_regularization,
        }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.model.load_equations(&state.centres, state.system, self.capacity)?;
        self.model.ridge.faded_regularization = state.faded_regularization;
        validate_positive("faded-regularization", &[state.faded_regularization], 1)
    }
}
