//! A Gaussian posterior of a function in the span of a dictionary, shared by ALD-KRLS and KRLS-T.
//!
//! With K = LLᴴ and v = L⁻¹k the function is y = zᴴv, a linear model in orthonormal coordinates.
//! The posterior of z has covariance P, and the kernel's own prior is P = I.

use super::lazy_solution::LazySolution;
use crate::features::Dictionary;
use crate::numerics::{Cholesky, Covariance, Vector};
use crate::state::{SystemState, validate_length};
use crate::{Result, Scalar};

#[derive(Clone)]
pub(crate) struct Posterior<T> {
    pub dictionary: Dictionary<T>,
    /// L, and the mean z.
    pub system: Cholesky,
    pub covariance: Covariance,
    pub solution: LazySolution,
}

/// The posterior at one input.
pub(crate) struct Projection<T> {
    /// zᴴv.
    pub mean: T,
    /// vᴴPv, the variance of that mean.
    pub variance: f64,
    /// vᴴv, the part of κ(u, u) that lies in the span of the dictionary.
    pub explained_variance: f64,
}

impl<T: Scalar> Posterior<T> {
    pub fn new(dictionary: Dictionary<T>) -> Self {
        let parts = dictionary.kernel.get_part_count();
        Self {
            dictionary,
            system: Cholesky::new(parts, T::PARTS),
            covariance: Covariance::new(parts),
            solution: LazySolution::new(),
        }
    }

    /// Writes v and h = Pv for an input.
    #[inline]
    pub fn project_input(&self, input: &[T], [v, h]: &mut [Vector; 2]) -> Projection<T> {
        self.dictionary.write_kernel_row(input, v);
        self.system.solve(v);
        self.covariance.times(v, h);
        Projection { mean: self.system.predict(v), variance: v.real_dot(h).abs(), explained_variance: v.norm_sqr() }
    }

    /// Fails unless L and P have the memory for one more centre.
    #[inline]
    pub fn require_memory(&self) -> Result<()> {
        self.system.require_memory(1, 2)
    }

    pub fn get_coefficients(&self) -> &Vector {
        self.solution.get(&self.system)
    }

    /// Loads at most `budget` centres, and returns their number.
    pub fn load_parts(
        &mut self,
        centres: &[f64],
        system: SystemState,
        covariance: &[f64],
        budget: usize,
    ) -> Result<usize> {
        let (count, parts) = (self.dictionary.load_centres(centres, budget)?, self.system.parts());
        system.load_into(&mut self.system, count)?;
        validate_length("covariance", covariance.len(), count * (count + 1) / 2 * parts)?;
        self.covariance = Covariance::from_flat(parts, count, covariance);
        Ok(count)
    }
}
