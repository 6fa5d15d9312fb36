//! The recursion of fixed-budget KRLS: a [`KernelSystem`] with [`Pruning`].
//!
//! A sample needs v = L⁻¹k for its prediction, and q = L⁻ᴴv for the scores. A block update finds both for a group of
//! samples by matrix products, and corrects those of the later samples whenever the centres change.

use serde::{Deserialize, Serialize};

use super::{KernelSystem, Recursion, learn_each_sample};
use crate::features::Dictionary;
use crate::numerics::{Matrix, Vector};
use crate::sparsification::Pruning;
use crate::state::{Persistent, SystemState, validate_positive};
use crate::{Inputs, Result, Scalar};

/// The number of samples in one step of a block update.
const GROUP_SIZE: usize = 32;

/// With fewer centres, or fewer samples in a group, matrix products gain nothing.
const MIN_BLOCK_CENTRES: usize = 256;
const MIN_GROUP_SIZE: usize = 8;

#[derive(Clone)]
pub(crate) struct FixedBudget<T> {
    model: KernelSystem<T>,
    budget: usize,
    pruning: Pruning,
    /// The criterion's weight wᵢ of each centre.
    weights: Vector,
}

impl<T: Scalar> FixedBudget<T> {
    pub fn new(model: KernelSystem<T>, budget: usize) -> Self {
        Self { model, budget, pruning: Pruning::new(), weights: Vector::new(1) }
    }

    /// Adds the equation of the projected input, and returns its prediction.
    fn append_equation(&mut self, input: &[T], target: T) -> Result<T> {
        self.model.append_equation(input, target).inspect(|_| self.weights.push(self.model.ridge.weight))
    }

    /// Updates the centres after pruning, and returns whether `input` has become one.
    fn update_centres(&mut self, input: &[T], removed_index: Option<usize>) -> bool {
        if let Some(index) = removed_index {
            self.weights.remove(index);
            if index == self.budget {
                return false;
            }
            self.model.dictionary.remove(index);
        }
        self.model.push_centre(input);
        true
    }

    fn learn_group(&mut self, inputs: &[T], targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        let (group, centre_count) = (self.model.dictionary.with_points(inputs), self.model.dictionary.len());
        let mut rows = group.compute_kernel_matrix(&self.model.dictionary);
        let split_rows = |rows: &Matrix| rows.list_row_adjoints(group.len(), centre_count);
        self.model.system.solve_rows(&mut rows);
        let mut vs = split_rows(&rows);
        self.model.system.solve_rows_adjoint(&mut rows);
        let mut qs = split_rows(&rows);
        let (mut a, mut kernel_row) = (self.model.get_coefficients().clone(), Vector::new(1));

        for (index, (input, &target)) in inputs.chunks_exact(group.dimension()).zip(targets).enumerate() {
            self.model.v.copy_from(&vs[index]);
            predictions.push(self.append_equation(input, target)?);
            let Self { model: KernelSystem { system, .. }, pruning, .. } = self;
            let (newest, reciprocal) = (a.len(), system.reciprocals()[a.len()]);
            pruning.column.copy_from(&qs[index]);
            pruning.column.push(-1.0);
            pruning.column.scale(-reciprocal);
            pruning.a.copy_from(&a);
            append_unknown(&mut pruning.a, &pruning.column, system.z.get::<T>(newest));
            let removed_index = pruning.admit_solved_centre(system, self.budget, Some(&self.weights));
            if !self.update_centres(input, removed_index) {
                continue;
            }

            let Self { model, pruning, .. } = self;
            a.copy_from(&pruning.a);
            removed_index.inspect(|&removed| pruning.remove_from_solution::<T>(removed, &mut a));
            group.write_kernel_row(input, &mut kernel_row);
            for (later, (v, q)) in vs.iter_mut().zip(&mut qs).enumerate().skip(index + 1) {
                let entry = (kernel_row.get::<T>(later).conj() - model.v.dot::<T>(v)) * reciprocal;
                v.push(entry);
                append_unknown(q, &pruning.column, entry);
                if let Some(removed) = removed_index {
                    model.system.remove_from(removed, v);
                    pruning.remove_from_solution::<T>(removed, q);
                }
            }
        }
        Ok(())
    }
}

/// Extends L⁻ᴴv when v gains `entry` and L⁻ᴴ gains `column`.
fn append_unknown<T: Scalar>(solution: &mut Vector, column: &Vector, entry: T) {
    solution.push(T::ZERO);
    solution.add_scaled(column, entry);
}

impl<T: Scalar> Recursion<T> for FixedBudget<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        self.model.project_input(input);
        let prediction = self.append_equation(input, target)?;
        let removed_index = self.pruning.admit_centre(&mut self.model.system, self.budget, Some(&self.weights));
        self.update_centres(input, removed_index);
        Ok(prediction)
    }

    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        let dimension = inputs.dimension();
        for (inputs, targets) in inputs.as_flat().chunks(GROUP_SIZE * dimension).zip(targets.chunks(GROUP_SIZE)) {
            match self.model.dictionary.len() >= MIN_BLOCK_CENTRES && targets.len() >= MIN_GROUP_SIZE {
                true => self.learn_group(inputs, targets, predictions)?,
                false => learn_each_sample(self, inputs.chunks_exact(dimension).zip(targets), predictions)?,
            }
        }
        Ok(())
    }

    fn get_coefficients(&self) -> &Vector {
        self.model.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.model.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct State {
    centres: Vec<f64>,
    system: SystemState,
    inverse_diagonal: Vec<f64>,
    weights: Vec<f64>,
}

impl<T: Scalar> Persistent for FixedBudget<T> {
    type State = State;

    fn save_state(&self) -> State {
        State {
            centres: self.model.dictionary.save_centres(),
            system: SystemState::new(&self.model.system),
            inverse_diagonal: self.pruning.save_inverse_diagonal(),
            weights: self.weights.to_flat(),
        }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        let centre_count = self.model.load_equations(&state.centres, state.system, self.budget)?;
        self.pruning.load_inverse_diagonal(&state.inverse_diagonal, centre_count)?;
        validate_positive("weights", &state.weights, centre_count).map(|()| self.weights.assign(1, &state.weights))
    }
}
