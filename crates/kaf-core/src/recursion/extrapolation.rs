//! Extrapolation from the nearest centre, for a kernel that depends only on the distance.
//!
//! A prediction is a combination of the function's values at the centres, with the weights K⁻¹k. Their sum falls from
//! 1 to 0 with the distance from the centres. The remaining weight goes to the value at the nearest centre, and not to
//! the prior mean.

use super::{LazySolution, Posterior};
use crate::numerics::{Cholesky, Vector};
use crate::state::{Persistent, load_vector};
use crate::{Result, Scalar};

#[derive(Clone)]
pub(super) struct Extrapolation {
    /// L⁻¹1: the constant 1 in the coordinates of the posterior's mean.
    constant: Vector,
    /// K⁻¹1.
    coefficients: LazySolution,
}

impl Extrapolation {
    pub fn new(centre_count: usize) -> Self {
        Self { constant: Vector::zeros(1, centre_count), coefficients: LazySolution::new() }
    }

    /// Computes what is added to the posterior mean at `input`, given v = L⁻¹k.
    pub fn compute_projection_offset<T: Scalar>(
        &self,
        posterior: &Posterior<T>,
        input: &[T],
        v: &Vector,
        scratch: &mut Vector,
    ) -> T {
        compute_nearest_value(posterior, input, scratch) * (1.0 - self.constant.real_dot(v))
    }

    /// Computes the same from the kernel row `k`, which is left with unspecified contents.
    pub fn compute_row_offset<T: Scalar>(&self, posterior: &Posterior<T>, input: &[T], k: &mut Vector) -> T {
        let coefficients = self.coefficients.get_or_write(|coefficients| {
            coefficients.copy_from(&self.constant);
            posterior.system.solve_adjoint(coefficients, None);
        });
        let remaining_weight = 1.0 - coefficients.real_dot(k);
        compute_nearest_value(posterior, input, k) * remaining_weight
    }

    /// Follows `system`, which has gained the row [vᴴ, `pivot`] and then lost the centre at `removed_index`.
    pub fn update_centres(&mut self, system: &Cholesky, v: &Vector, pivot: f64, removed_index: Option<usize>) {
        self.constant.push((1.0 - self.constant.real_dot(v)) / pivot);
        removed_index.inspect(|&index| system.remove_from(index, &mut self.constant));
        self.coefficients.invalidate_cache();
    }
}

/// Computes the posterior mean at the centre nearest to `input`.
fn compute_nearest_value<T: Scalar>(posterior: &Posterior<T>, input: &[T], scratch: &mut Vector) -> T {
    let nearest = posterior.dictionary.find_nearest(input, scratch);
    nearest.map_or(T::ZERO, |(index, _)| posterior.system.compute_right_side_entry::<T>(index, scratch).conj())
}

impl Persistent for Extrapolation {
    type State = Vec<f64>;

    fn save_state(&self) -> Vec<f64> {
        self.constant.to_flat()
    }

    fn load_state(&mut self, state: Vec<f64>) -> Result<()> {
        load_vector("extrapolation", &state, 1, self.constant.len()).map(|constant| self.constant = constant)
    }
}
