//! A kernel expansion with explicit coefficients, and the gradient step that updates it.

use serde::{Deserialize, Serialize};

use super::Recursion;
use crate::criterion::Weighting;
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::sparsification::CoherenceTest;
use crate::state::{Persistent, load_vector};
use crate::validation::{require_bounded, require_finite};
use crate::{Error, Result, Scalar};

/// The function y = aᴴk = Σ aⱼ* κ(uⱼ, u). As a [`Recursion`] it is frozen: it predicts and learns nothing.
#[derive(Clone)]
pub(crate) struct Expansion<T> {
    pub dictionary: Dictionary<T>,
    pub coefficients: Vector,
    /// The kernel row k of the latest input.
    pub kernel_row: Vector,
    /// The maximum number of centres.
    pub max_size: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExpansionState {
    pub centres: Vec<f64>,
    pub coefficients: Vec<f64>,
}

impl<T: Scalar> Expansion<T> {
    pub fn new(dictionary: Dictionary<T>, max_size: usize) -> Self {
        Self { dictionary, coefficients: Vector::new(T::PARTS), kernel_row: Vector::new(1), max_size }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.dictionary.len() >= self.max_size
    }

    /// Computes the prediction, and keeps the input's kernel row.
    #[inline]
    pub fn predict_sample(&mut self, input: &[T]) -> Result<T> {
        require_bounded(
            "prediction",
            self.dictionary.evaluate_expansion(&self.coefficients, input, &mut self.kernel_row),
        )
    }

    #[inline]
    pub fn push_term(&mut self, centre: &[T], coefficient: T) -> Result<()> {
        self.dictionary.require_memory().map(|()| self.append_term(centre, coefficient))
    }

    /// [`push_term`](Self::push_term) for a caller that has already required the memory.
    #[inline]
    pub fn append_term(&mut self, centre: &[T], coefficient: T) {
        self.dictionary.push(centre);
        self.coefficients.push(coefficient);
    }

    pub fn remove_term(&mut self, index: usize) {
        self.dictionary.remove(index);
        self.coefficients.remove(index);
    }

    pub fn truncate_terms(&mut self, count: usize) {
        self.dictionary.truncate(count);
        self.coefficients.resize(count);
    }

    /// Whether the latest `input` passes the coherence `test`.
    #[inline]
    pub fn is_novel(&self, input: &[T], test: &mut CoherenceTest) -> bool {
        test.synchronize(&self.dictionary);
        test.is_novel(&self.kernel_row, self.dictionary.kernel.compute_diagonal(input))
    }

    /// Extends the kernel row of the latest `input` by κ(u, u) if it `becomes_centre`, and returns ‖k‖².
    #[inline]
    pub fn complete_kernel_row(&mut self, input: &[T], becomes_centre: bool) -> Result<f64> {
        if becomes_centre {
            self.dictionary.require_memory()?;
            self.kernel_row.push(self.dictionary.kernel.compute_diagonal(input));
        }
        require_finite("kernel value", self.kernel_row.norm_sqr())
    }

    /// a ← a + k·`update`, after appending the `input` if the completed kernel row has an entry for it.
    #[inline]
    pub fn add_kernel_row(&mut self, input: &[T], update: T) {
        if self.kernel_row.len() > self.dictionary.len() {
            self.append_term(input, T::ZERO);
        }
        self.coefficients.add_scaled(&self.kernel_row, update);
    }

    /// Computes aᴴKa.
    pub fn compute_squared_norm(&mut self) -> f64 {
        let Self { dictionary, coefficients, kernel_row, .. } = self;
        let compute_term = |index| {
            dictionary.evaluate_expansion(coefficients, dictionary.get_point(index), kernel_row)
                * coefficients.get::<T>(index)
        };
        (0..dictionary.len()).map(compute_term).map(|term| term.part(0)).sum::<f64>().abs()
    }
}

impl<T: Scalar> Recursion<T> for Expansion<T> {
    fn learn_sample(&mut self, input: &[T], _target: T) -> Result<T> {
        self.predict_sample(input)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.dictionary)
    }
}

impl<T: Scalar> Persistent for Expansion<T> {
    type State = ExpansionState;

    fn save_state(&self) -> ExpansionState {
        ExpansionState { centres: self.dictionary.save_centres(), coefficients: self.coefficients.to_flat() }
    }

    fn load_state(&mut self, state: ExpansionState) -> Result<()> {
        let centre_count = self.dictionary.load_centres(&state.centres, self.max_size)?;
        self.coefficients = load_vector("coefficients", &state.coefficients, T::PARTS, centre_count)?;
        Ok(())
    }
}

/// The stochastic-gradient step of a criterion.
#[derive(Clone)]
pub(crate) struct GradientStep {
    /// The step size μ.
    pub step: f64,
    pub weighting: Weighting,
}

impl GradientStep {
    /// Computes the factor 1 − μλ by which a `regularization` λ shrinks the coefficients.
    pub fn compute_decay(&self, regularization: f64) -> Result<f64> {
        if self.step * regularization < 1.0 {
            return Ok(1.0 - self.step * regularization);
        }
        let (value, expected) = (regularization.to_string(), format!("below 1/step = {}", self.step.recip()));
        Err(Error::Parameter { name: "regularization", value, expected })
    }

    /// Computes μ w(e) e*.
    #[inline]
    pub fn compute_update<T: Scalar>(&self, error: T) -> Result<T> {
        self.compute_normalized_update(error, 1.0)
    }

    /// Computes μ w(e) e*/`energy`, or 0 if the energy underflows.
    #[inline]
    pub fn compute_normalized_update<T: Scalar>(&self, error: T, energy: f64) -> Result<T> {
        let weight = self.weighting.compute_weight(error.norm_sqr())?;
        let gain = if energy.abs() < 1e-300 { 0.0 } else { self.step / energy * weight };
        require_bounded("update `step` × error", error.conj() * gain)
    }
}
