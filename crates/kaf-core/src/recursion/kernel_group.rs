//! The blocked Cholesky factorisation of a [`KernelSystem`].
//!
//! The distribution of new targets given the old samples does not depend on the new errors, so it is found by matrix
//! products. That leaves a small problem of the same kind, which is learned sample by sample.

use super::kernel_system::Prior;
use super::{KernelSystem, Ridge};
use crate::features::Dictionary;
use crate::numerics::{Cholesky, LANES, Matrix, Vector};
use crate::{Result, Scalar};

/// The number of samples in one step of the factorisation.
const GROUP_SIZE: usize = 192;

/// Below this many samples, matrix products gain nothing.
const MIN_GROUP_SIZE: usize = 3;

/// The joint distribution of the targets at some inputs, given the samples of a system.
pub(super) struct KernelGroup<T> {
    inputs: Dictionary<T>,
    /// (L⁻¹k)ᴴ for each input.
    rows: Matrix,
    conjugate_means: Vector,
    pub covariance: Matrix,
    is_first: bool,
}

impl<T: Scalar> KernelGroup<T> {
    pub fn new(model: &KernelSystem<T>, inputs: &[T]) -> Self {
        let inputs = model.dictionary.with_points(inputs);
        let mut rows = inputs.compute_kernel_matrix(&model.dictionary);
        model.system.solve_rows(&mut rows);
        let mut covariance = inputs.compute_kernel_matrix(&inputs);
        covariance.subtract_lower_product(&rows, &rows, inputs.len());
        let conjugate_means = rows.times(&model.system.z, inputs.len());
        Self { inputs, rows, conjugate_means, covariance, is_first: model.dictionary.is_empty() }
    }

    pub fn get_prior(&self, index: usize) -> Prior<T> {
        Prior {
            mean: self.conjugate_means.get::<T>(index).conj(),
            variance: self.covariance.real(index, index),
            diagonal: self.inputs.kernel.compute_diagonal(self.inputs.get_point(index)),
            is_first: index == 0 && self.is_first,
        }
    }

    /// Factors the covariance of the first `sample_count` targets. `append_row(factor, v, prior)` adds each in turn.
    pub fn factor_covariance(
        &self,
        sample_count: usize,
        mut append_row: impl FnMut(&mut Cholesky, &Vector, Prior<T>) -> Result<()>,
    ) -> Result<Cholesky> {
        let (mut factor, mut v) = (Cholesky::new(self.inputs.kernel.get_part_count(), T::PARTS), Vector::new(1));
        for index in 0..sample_count {
            self.covariance.row_adjoint(index, index, &mut v);
            factor.solve(&mut v);
            append_row(&mut factor, &v, self.get_prior(index))?;
        }
        Ok(factor)
    }
}

impl<T: Scalar> KernelSystem<T> {
    /// Learns samples as new centres, appending a prediction for each until one fails.
    pub fn append_samples(&mut self, inputs: &[T], targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        let start = predictions.len();
        self.append_centres(inputs, |ridge, system, v, prior| {
            predictions.push(ridge.append_row(system, v, prior, targets[predictions.len() - start])?);
            Ok(())
        })
    }

    /// Adds `inputs` as centres. `append_row(ridge, factor, v, prior)` adds the equation of each in turn.
    pub(super) fn append_centres(
        &mut self,
        mut inputs: &[T],
        mut append_row: impl FnMut(&mut Ridge, &mut Cholesky, &Vector, Prior<T>) -> Result<()>,
    ) -> Result<()> {
        let dimension = self.dictionary.dimension();
        self.solution.invalidate_cache();
        while !inputs.is_empty() {
            // A group starts on a panel of the factor.
            let is_group = self.system.len().is_multiple_of(LANES) && inputs.len() >= MIN_GROUP_SIZE * dimension;
            let sample_count = if is_group { GROUP_SIZE.min(inputs.len() / dimension) } else { 1 };
            let centres;
            (centres, inputs) = inputs.split_at(sample_count * dimension);
            self.system.require_memory(sample_count, 1)?;
            if is_group {
                let group = KernelGroup::new(self, centres);
                let corner = group.factor_covariance(sample_count, |factor, v, prior| {
                    append_row(&mut self.ridge, factor, v, prior)
                })?;
                self.system.append(group.rows, &corner);
            } else {
                self.project_input(centres);
                let prior = self.get_prior(centres);
                append_row(&mut self.ridge, &mut self.system, &self.v, prior)?;
            }
            self.dictionary.extend(centres);
        }
        Ok(())
    }
}
