//! HYPASS and its parallel form, of Yukawa, Ishii and Takizawa.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, COHERENCE, ORDER, STEP, UPDATE_COUNT};
use crate::recursion::{Expansion, ExpansionState, GradientStep, Recursion, SmallSystem};
use crate::scalar::flat;
use crate::sparsification::CoherenceTest;
use crate::state::{Persistent, load_rows, load_scalars};
use crate::validation::{require_bounded, require_finite};
use crate::{Error, Result, Scalar};

algorithm! {
    /// Hyperplane projection along an affine subspace, on a dictionary of low coherence. Each of the latest p samples
    /// changes only the coefficients of the s centres with the largest kernel values.
    ///
    /// ```text
    /// zᵢ = K⁻¹kᵢ                            on those s centres, and 0 elsewhere
    /// g  = Σ zᵢ eᵢ*/(kᵢᴴzᵢ)
    /// a  ← a + μ g (Σ |eᵢ|²/(kᵢᴴzᵢ))/(gᴴKg)
    /// ```
    ///
    /// A sample costs O(psm) for m centres. Source: Takizawa and Yukawa, ICASSP 2013, pages 3557–3561.
    pub struct Hypass {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// An input becomes a centre if no normalised kernel value exceeds this, which must be below 1.
        coherence: f64 = COHERENCE,
        /// The number p of latest samples in each update; above 1, their projections are averaged and extrapolated.
        order: usize = ORDER.with_default("1"),
        /// The number s of coefficients that each sample changes.
        update_count: usize = UPDATE_COUNT,
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "hypass",
    summary: "hyperplane projection that updates only the nearest centres",
    takes: [kernel, criterion],
}

impl Algorithm for Hypass {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        if self.coherence == 1.0 {
            return Err(Error::Parameter { name: "coherence", value: "1".into(), expected: "below 1".into() });
        }
        let (dictionary, part_count) = (context.create_definite_dictionary()?, context.kernel.get_part_count());
        Ok(Box::new(SubspaceProjection {
            settings: self.clone(),
            expansion: Expansion::new(dictionary.clone(), self.budget),
            coherence_test: CoherenceTest::new(self.coherence),
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            recent_inputs: Vec::new(),
            recent_targets: Vec::new(),
            direction: Expansion::new(dictionary.clone(), self.budget),
            direction_indices: Vec::new(),
            selected: dictionary,
            selected_indices: Vec::new(),
            system: SmallSystem::new(part_count, part_count),
        }))
    }
}

#[derive(Clone)]
struct SubspaceProjection<T> {
    settings: Hypass,
    expansion: Expansion<T>,
    coherence_test: CoherenceTest,
    gradient: GradientStep,
    /// The latest p − 1 samples, oldest first.
    recent_inputs: Vec<T>,
    recent_targets: Vec<T>,
    /// Scratch space: the nonzero terms of μg, with their indices in the dictionary.
    direction: Expansion<T>,
    direction_indices: Vec<usize>,
    /// Scratch space: the s centres of one sample, and their equations.
    selected: Dictionary<T>,
    selected_indices: Vec<usize>,
    system: SmallSystem,
}

impl<T: Scalar> SubspaceProjection<T> {
    /// Adds to the direction the projection for the current kernel row, and returns μ²|e|²/(kᴴz).
    fn add_projection(&mut self, error: T) -> Result<f64> {
        let Self { expansion, direction, direction_indices, selected, selected_indices, system, .. } = self;
        let (k, update) = (&expansion.kernel_row, self.gradient.compute_update(error)?);
        direction.kernel_row.set_magnitudes(k);
        direction.kernel_row.select_largest(self.settings.update_count, selected_indices);
        selected.truncate(0);
        system.clear_equations();
        for &index in &*selected_indices {
            selected.push(expansion.dictionary.get_point(index));
            selected.write_centre_row(selected.len() - 1, &mut system.column);
            system.append_equation(k.get::<T>(index), 0.0);
        }
        let z = system.solve();
        let terms =
            selected_indices.iter().zip(z.iter::<T>()).map(|(&index, z)| (k.get::<T>(index).conj() * z).part(0));
        let energy = require_finite("kernel value", terms.sum())?;
        if energy < 1e-200 {
            return Ok(0.0);
        }
        for (&index, z) in selected_indices.iter().zip(z.iter::<T>()) {
            let position = direction_indices.iter().position(|&other| other == index).unwrap_or_else(|| {
                direction.append_term(expansion.dictionary.get_point(index), T::ZERO);
                direction_indices.push(index);
                direction_indices.len() - 1
            });
            direction.coefficients.add_to_entry(position, z * update * energy.recip());
        }
        Ok(update.norm_sqr() / energy)
    }

    /// Computes the direction from the latest samples, and returns its extrapolation factor.
    fn compute_direction(&mut self, error: T) -> Result<f64> {
        self.direction.truncate_terms(0);
        self.direction_indices.clear();
        let mut numerator = self.add_projection(error)?;
        for index in 0..self.recent_targets.len() {
            let dimension = self.selected.dimension();
            let prediction = self.expansion.predict_sample(&self.recent_inputs[index * dimension..][..dimension])?;
            numerator += self.add_projection(self.recent_targets[index] - prediction)?;
        }
        let factor = match self.recent_targets.is_empty() {
            true => 1.0,
            false => Some(self.direction.compute_squared_norm())
                .filter(|&norm| norm != 0.0)
                .map_or(0.0, |norm| numerator / norm),
        };
        require_bounded("update `step` × error", factor * self.direction.coefficients.norm_sqr().sqrt()).map(|_| factor)
    }
}

impl<T: Scalar> Recursion<T> for SubspaceProjection<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let (prediction, centre_count) = (self.expansion.predict_sample(input)?, self.expansion.dictionary.len());
        let is_novel = !self.expansion.is_full() && self.expansion.is_novel(input, &mut self.coherence_test);
        self.expansion.complete_kernel_row(input, is_novel)?;
        if is_novel {
            self.expansion.append_term(input, T::ZERO);
        }
        let factor =
            self.compute_direction(target - prediction).inspect_err(|_| self.expansion.truncate_terms(centre_count))?;
        for (&index, g) in self.direction_indices.iter().zip(self.direction.coefficients.iter::<T>()) {
            self.expansion.coefficients.add_to_entry(index, g * factor);
        }
        self.recent_inputs.extend_from_slice(input);
        self.recent_targets.push(target);
        if self.recent_targets.len() == self.settings.order {
            self.recent_inputs.drain(..input.len());
            self.recent_targets.remove(0);
        }
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.expansion.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.expansion.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct State {
    centres: Vec<f64>,
    coefficients: Vec<f64>,
    recent_inputs: Vec<f64>,
    recent_targets: Vec<f64>,
}

impl<T: Scalar> Persistent for SubspaceProjection<T> {
    type State = State;

    fn save_state(&self) -> State {
        let ExpansionState { centres, coefficients } = self.expansion.save_state();
        let [recent_inputs, recent_targets] =
            [&self.recent_inputs, &self.recent_targets].map(|list| flat(list).to_vec());
        State { centres, coefficients, recent_inputs, recent_targets }
    }

    fn load_state(&mut self, State { centres, coefficients, recent_inputs, recent_targets }: State) -> Result<()> {
        let dimension = self.selected.dimension();
        self.recent_inputs = load_rows("recent-inputs", &recent_inputs, dimension, self.settings.order - 1)?;
        self.recent_targets = load_scalars("recent-targets", &recent_targets, self.recent_inputs.len() / dimension)?;
        self.expansion.load_state(ExpansionState { centres, coefficients })
    }
}
