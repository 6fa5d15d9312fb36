//! Nyström features: orthonormal coordinates in the span of a dictionary.

use super::Dictionary;
use crate::Scalar;
use crate::numerics::{Cholesky, Vector};

/// The least squared pivot of the factor, relative to κ(u, u).
const MIN_NOVELTY: f64 = 1e-12;

/// Centres with the factor L of their kernel matrix K = LLᴴ. The features of an input are v = L⁻¹k.
#[derive(Clone)]
pub(crate) struct NystromBasis<T> {
    pub dictionary: Dictionary<T>,
    pub factor: Cholesky,
}

impl<T: Scalar> NystromBasis<T> {
    /// Creates the basis of an empty `dictionary`.
    pub fn new(dictionary: Dictionary<T>) -> Self {
        Self { factor: Cholesky::new(dictionary.kernel.get_part_count(), 1), dictionary }
    }

    /// Writes v, and returns the novelty κ(u, u) − vᴴv and κ(u, u).
    #[inline]
    pub fn project_input(&self, input: &[T], v: &mut Vector) -> (f64, f64) {
        self.dictionary.write_kernel_row(input, v);
        self.factor.solve(v);
        let diagonal = self.dictionary.kernel.compute_diagonal(input);
        (diagonal - v.norm_sqr(), diagonal)
    }

    /// Makes `input` a centre, and writes its features to `v`.
    pub fn push_centre(&mut self, input: &[T], v: &mut Vector) {
        let (novelty, diagonal) = self.project_input(input, v);
        let pivot = novelty.max(MIN_NOVELTY * diagonal).max(1e-200).sqrt();
        self.factor.push(v, pivot, 0.0);
        self.dictionary.push(input);
        v.push(pivot);
    }

    /// Makes a centre of each of the `points`.
    pub fn extend_centres(&mut self, points: &[T]) {
        let mut v = Vector::new(1);
        points.chunks_exact(self.dictionary.dimension()).for_each(|centre| self.push_centre(centre, &mut v));
    }
}
