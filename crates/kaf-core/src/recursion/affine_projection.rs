//! Kernel affine projection on a dictionary of low coherence. KNLMS is its order 1.
//!
//! With the kernel rows of the last few samples as the columns of H,
//! a ← a + μ H (εI + HᴴH)⁻¹ (w ∘ e)*, where e holds those samples' errors under the current a.

use serde::{Deserialize, Serialize};

use super::{GradientStep, Recursion, SmallSystem};
use crate::criterion::Weighting;
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::scalar::flat;
use crate::sparsification::CoherenceTest;
use crate::state::{Persistent, load_rows, load_scalars, load_vector};
use crate::validation::{require_bounded, require_finite};
use crate::{Result, Scalar};

#[derive(Clone, Copy)]
pub(crate) struct ProjectionSettings {
    pub step: f64,
    pub coherence: f64,
    pub regularization: f64,
    pub order: usize,
    pub budget: usize,
}

#[derive(Clone)]
pub(crate) struct AffineProjection<T> {
    settings: ProjectionSettings,
    dictionary: Dictionary<T>,
    coefficients: Vector,
    gradient: GradientStep,
    coherence_test: CoherenceTest,
    /// The previous samples, oldest first, and then a slot for the current one.
    recent_samples: Vec<Sample<T>>,
    /// εI + HᴴH, and the weighted errors.
    system: SmallSystem,
    /// The multiple of each recent kernel row that is added to the coefficients.
    gains: Vector,
}

#[derive(Clone)]
struct Sample<T> {
    input: Vec<T>,
    target: T,
    k: Vector,
}

impl<T: Scalar> Sample<T> {
    fn new(input: &[T], target: T) -> Self {
        Self { input: input.to_vec(), target, k: Vector::new(1) }
    }
}

impl<T: Scalar> AffineProjection<T> {
    pub fn new(dictionary: Dictionary<T>, weighting: Weighting, settings: ProjectionSettings) -> Self {
        Self {
            settings,
            coefficients: Vector::new(T::PARTS),
            gradient: GradientStep { step: settings.step, weighting },
            coherence_test: CoherenceTest::new(settings.coherence),
            recent_samples: vec![Sample::new(&[], T::ZERO)],
            system: SmallSystem::new(dictionary.kernel.get_part_count(), T::PARTS),
            gains: Vector::new(1),
            dictionary,
        }
    }

    /// Updates everything that depends on the dictionary.
    fn synchronize_dictionary(&mut self) {
        self.coherence_test.synchronize(&self.dictionary);
        self.coefficients.resize(self.dictionary.len());
        for sample in self.recent_samples.iter_mut().filter(|sample| !sample.input.is_empty()) {
            self.dictionary.write_kernel_row(&sample.input, &mut sample.k);
        }
    }

    /// Computes the gains (εI + HᴴH)⁻¹ μ (w ∘ e)*.
    fn solve_gains(&mut self, newest_error: T) -> Result<()> {
        let (v, epsilon) = (&mut self.gains, self.settings.regularization);
        if let [sample] = &self.recent_samples[..] {
            let energy = require_finite("kernel value", sample.k.norm_sqr())?;
            v.assign(T::PARTS, flat(&[self.gradient.compute_normalized_update(newest_error, epsilon + energy)?]));
            return Ok(());
        }
        self.system.clear_equations();
        for (index, sample) in self.recent_samples.iter().enumerate() {
            let is_newest = index + 1 == self.recent_samples.len();
            let error =
                if is_newest { newest_error } else { sample.target - sample.k.dot::<T>(&self.coefficients).conj() };
            let update = self.gradient.compute_update(error)?;
            let energy = require_finite("kernel value", sample.k.norm_sqr())?;
            self.system.column.set_zeros(sample.k.parts(), index + 1);
            for (row, earlier) in self.recent_samples[..index].iter().enumerate() {
                self.system.column.set(row, earlier.k.dot::<T>(&sample.k));
            }
            self.system.column.set(index, energy);
            self.system.append_equation(update, epsilon);
        }
        v.copy_from(self.system.solve());
        require_bounded("update `step` × error", v.norm_sqr().sqrt()).map(drop)
    }
}

impl<T: Scalar> Recursion<T> for AffineProjection<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let (centre_count, newest_index) = (self.dictionary.len(), self.recent_samples.len() - 1);
        let newest = &mut self.recent_samples[newest_index];
        input.clone_into(&mut newest.input);
        newest.target = target;
        let prediction = self.dictionary.evaluate_expansion(&self.coefficients, input, &mut newest.k);
        let error = target - require_bounded("prediction", prediction)?;

        let diagonal = self.dictionary.kernel.compute_diagonal(input);
        if centre_count < self.settings.budget && self.coherence_test.is_novel(&newest.k, diagonal) {
            self.dictionary.require_memory()?;
            self.dictionary.push(input);
            self.synchronize_dictionary();
        }
        if let Err(error) = self.solve_gains(error) {
            self.dictionary.truncate(centre_count);
            self.synchronize_dictionary();
            return Err(error);
        }
        for (index, sample) in self.recent_samples.iter().enumerate() {
            self.coefficients.add_scaled(&sample.k, self.gains.get::<T>(index));
        }

        if self.recent_samples.len() < self.settings.order {
            self.recent_samples.push(self.recent_samples[newest_index].clone());
        } else if newest_index > 0 {
            self.recent_samples.rotate_left(1);
        }
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct State {
    centres: Vec<f64>,
    coefficients: Vec<f64>,
    recent_inputs: Vec<f64>,
    recent_targets: Vec<f64>,
}

impl<T: Scalar> Persistent for AffineProjection<T> {
    type State = State;

    fn save_state(&self) -> State {
        let previous_samples = &self.recent_samples[..self.recent_samples.len() - 1];
        State {
            centres: self.dictionary.save_centres(),
            coefficients: self.coefficients.to_flat(),
            recent_inputs: previous_samples.iter().flat_map(|sample| flat(&sample.input)).copied().collect(),
            recent_targets: previous_samples.iter().flat_map(|sample| sample.target.parts()).collect(),
        }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        let centre_count = self.dictionary.load_centres(&state.centres, self.settings.budget)?;
        self.coefficients = load_vector("coefficients", &state.coefficients, T::PARTS, centre_count)?;
        let dimension = self.dictionary.dimension();
        let inputs = load_rows::<T>("recent-inputs", &state.recent_inputs, dimension, self.settings.order - 1)?;
        let targets = load_scalars("recent-targets", &state.recent_targets, inputs.len() / dimension)?;
        let previous_samples = inputs.chunks_exact(dimension).zip(targets);
        self.recent_samples.splice(..0, previous_samples.map(|(input, target)| Sample::new(input, target)));
        self.synchronize_dictionary();
        Ok(())
    }
}
