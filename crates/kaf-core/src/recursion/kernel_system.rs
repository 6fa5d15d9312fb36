//! The kernel least-squares model a = (K + D)⁻¹d*, where sample i fixes Dᵢᵢ = γⁱλ/w(eᵢ) when it arrives.
//!
//! The papers update the inverse of K + D. Here its Cholesky factor L gains a row. That is the same model, for a
//! third of the memory traffic, and it is stable with small regularisers.

use super::lazy_solution::LazySolution;
use super::validate_schur_complement;
use crate::criterion::Weighting;
use crate::features::Dictionary;
use crate::numerics::{Cholesky, Vector};
use crate::state::SystemState;
use crate::validation::require_bounded;
use crate::{Result, Scalar};

/// The generator of the diagonal D.
#[derive(Clone)]
pub(crate) struct Ridge {
    weighting: Weighting,
    /// λ.
    regularization: f64,
    /// γ.
    forgetting: f64,
    /// γⁱλ for the latest sample.
    pub faded_regularization: f64,
    /// w for the latest sample.
    pub weight: f64,
    /// Dᵢᵢ for the latest sample.
    pub(super) noise_variance: f64,
}

/// The distribution of a sample's target, given the samples outside the system that it joins.
#[derive(Clone, Copy)]
pub(super) struct Prior<T> {
    pub mean: T,
    pub variance: f64,
    /// κ(u, u).
    pub diagonal: f64,
    pub is_first: bool,
}

impl Ridge {
    pub fn new(weighting: Weighting, regularization: f64, forgetting: f64) -> Self {
        Self {
            weighting,
            regularization,
            forgetting,
            faded_regularization: regularization,
            weight: 1.0,
            noise_variance: regularization,
        }
    }

    fn fade_regularization(&mut self) {
        self.faded_regularization = (self.faded_regularization * self.forgetting).max(1e-100);
    }

    /// Returns to the state after `sample_count` samples.
    pub(super) fn rewind_to(&mut self, sample_count: usize) {
        self.faded_regularization = self.regularization;
        (0..sample_count).for_each(|_| self.fade_regularization());
    }

    /// The recursion itself: adds a sample to `system`, given v = L⁻¹k, and returns its prediction.
    #[inline]
    pub(super) fn append_row<T: Scalar>(
        &mut self,
        system: &mut Cholesky,
        v: &Vector,
        prior: Prior<T>,
        target: T,
    ) -> Result<T> {
        prior.append_row(system, v, target, |error| {
            self.weight = self.weighting.compute_least_squares_weight(prior.is_first, error.norm_sqr())?;
            self.fade_regularization();
            // Below this floor the rounding error of K exceeds D, and the factorisation fails.
            let regularization = self.faded_regularization.max(self.regularization.min(1e-10 * prior.diagonal));
            self.noise_variance = regularization / self.weight;
            Ok(self.noise_variance)
        })
    }
}

impl<T: Scalar> Prior<T> {
    /// Adds the sample to `system`, given v = L⁻¹k and Dᵢᵢ as a function of the error, and returns its prediction.
    #[inline]
    pub fn append_row(
        &self,
        system: &mut Cholesky,
        v: &Vector,
        target: T,
        compute_noise_variance: impl FnOnce(T) -> Result<f64>,
    ) -> Result<T> {
        let variance = validate_schur_complement(self.variance - v.norm_sqr(), self.diagonal)?;
        let prediction = require_bounded("prediction", self.mean + system.predict(v))?;
        let error = target - prediction;
        let noise_variance = compute_noise_variance(error)?.max(1e-13 * self.diagonal).clamp(1e-100, 1e280);
        let pivot = (variance + noise_variance).sqrt();
        system.push(v, pivot, error.conj() * pivot.recip());
        Ok(prediction)
    }
}

/// Learns the sample whose covariances with the others are in `v`, removes the oldest, and returns the prediction.
#[inline]
pub(super) fn advance_window<T: Scalar>(
    (system, ridge): (&mut Cholesky, &mut Ridge),
    (v, oldest_column): (&mut Vector, &mut Vector),
    prior: Prior<T>,
    target: T,
) -> Result<T> {
    system.solve_with_first_unit(v, oldest_column);
    let prediction = ridge.append_row(system, v, prior, target)?;
    oldest_column.push(v.dot::<T>(oldest_column) * -system.reciprocals()[v.len()]);
    system.remove(0, oldest_column);
    Ok(prediction)
}

/// The system (K + D) a = d* on the centres of a dictionary.
#[derive(Clone)]
pub(crate) struct KernelSystem<T> {
    pub dictionary: Dictionary<T>,
    pub ridge: Ridge,
    pub system: Cholesky,
    pub solution: LazySolution,
    /// The kernel row k of the latest input, and after a solve v = L⁻¹k.
    pub v: Vector,
    /// Scratch space: the oldest sample's column of the factor, solved with the others.
    pub(super) oldest_column: Vector,
}

impl<T: Scalar> KernelSystem<T> {
    pub fn new(dictionary: Dictionary<T>, ridge: Ridge) -> Self {
        let system = Cholesky::new(dictionary.kernel.get_part_count(), T::PARTS);
        Self {
            dictionary,
            ridge,
            system,
            solution: LazySolution::new(),
            v: Vector::new(1),
            oldest_column: Vector::new(1),
        }
    }

    /// Computes v = L⁻¹k for an input.
    #[inline]
    pub fn project_input(&mut self, input: &[T]) {
        self.dictionary.write_kernel_row(input, &mut self.v);
        self.system.solve(&mut self.v);
    }

    /// Returns the prior of the target at `input`.
    #[inline]
    pub(super) fn get_prior(&self, input: &[T]) -> Prior<T> {
        let diagonal = self.dictionary.kernel.compute_diagonal(input);
        Prior { mean: T::ZERO, variance: diagonal, diagonal, is_first: self.dictionary.is_empty() }
    }

    /// Adds the equation of the projected input to the factor, and returns its prediction.
    #[inline]
    pub fn append_equation(&mut self, input: &[T], target: T) -> Result<T> {
        self.system.require_memory(1, 1)?;
        let prior = self.get_prior(input);
        self.ridge.append_row(&mut self.system, &self.v, prior, target)
    }

    /// Adds the centre of the newest equation.
    #[inline]
    pub fn push_centre(&mut self, input: &[T]) {
        self.dictionary.push(input);
        self.solution.invalidate_cache();
    }

    /// Learns the input whose kernel row is in `v`, and returns its prediction.
    #[inline]
    pub fn learn_kernel_row(&mut self, input: &[T], target: T, removes_oldest: bool) -> Result<T> {
        let prediction = if removes_oldest {
            self.system.require_memory(1, 1)?;
            let (prior, Self { dictionary, ridge, system, v, oldest_column, .. }) = (self.get_prior(input), &mut *self);
            advance_window((system, ridge), (v, oldest_column), prior, target).inspect(|_| dictionary.remove(0))?
        } else {
            self.system.solve(&mut self.v);
            self.append_equation(input, target)?
        };
        self.push_centre(input);
        Ok(prediction)
    }

    pub fn get_coefficients(&self) -> &Vector {
        self.solution.get(&self.system)
    }

    /// Loads at most `max_count` equations, and returns their number.
    pub fn load_equations(&mut self, centres: &[f64], system: SystemState, max_count: usize) -> Result<usize> {
        let centre_count = self.dictionary.load_centres(centres, max_count)?;
        system.load_into(&mut self.system, centre_count).map(|()| centre_count)
    }
}
