//! Gaussian functions that each have their own width.

use super::Dictionary;
use crate::Scalar;
use crate::numerics::Vector;

/// Atoms gⱼ(u) = exp(−‖u − uⱼ‖²/2σⱼ²) on the real parts of u, each with one of a few widths.
#[derive(Clone)]
pub(crate) struct GaussianAtoms<T> {
    /// The centres. Their kernel is not used.
    pub dictionary: Dictionary<T>,
    /// The index of each atom's width.
    pub width_indices: Vec<usize>,
    pub widths: Vec<f64>,
    /// Half the number of real coordinates.
    pub half_dimension: f64,
    /// −1/2σⱼ² for each atom.
    rates: Vector,
    /// For each pair of widths, the offset and the slope of [`compute_log_coherence`](Self::compute_log_coherence).
    pair_terms: Vec<(f64, f64)>,
}

impl<T: Scalar> GaussianAtoms<T> {
    pub fn new(dictionary: Dictionary<T>, widths: Vec<f64>) -> Self {
        let half_dimension = 0.5 * (dictionary.dimension() * T::PARTS) as f64;
        let compute_terms = |a: f64, b: f64| (half_dimension * (2.0 / (a / b + b / a)).ln(), -0.5 / (a * a + b * b));
        let pair_terms = widths.iter().flat_map(|&a| widths.iter().map(move |&b| compute_terms(a, b))).collect();
        Self { dictionary, width_indices: Vec::new(), widths, half_dimension, rates: Vector::new(1), pair_terms }
    }

    pub fn push_atom(&mut self, centre: &[T], width_index: usize) {
        self.dictionary.push(centre);
        self.width_indices.push(width_index);
        self.rates.push(-0.5 / self.widths[width_index].powi(2));
    }

    pub fn remove_oldest_atom(&mut self) {
        self.dictionary.remove(0);
        self.width_indices.remove(0);
        self.rates.remove(0);
    }

    /// Converts squared distances ‖u − uⱼ‖² to ln gⱼ(u).
    pub fn convert_to_exponents(&self, squared_distances: &mut Vector) {
        squared_distances.multiply_entries(&self.rates);
    }

    /// Whether a new atom with this width, at these distances, has at most this coherence with every atom.
    pub fn is_novel(&self, width_index: usize, squared_distances: &Vector, max_log_coherence: f64) -> bool {
        let mut others = self.width_indices.iter().zip(squared_distances.reals());
        others.all(|(&other, &distance)| self.compute_log_coherence(width_index, other, distance) <= max_log_coherence)
    }

    /// Computes the logarithm of the normalised L² inner product of two atoms with these width indices.
    #[inline]
    pub fn compute_log_coherence(&self, first: usize, second: usize, squared_distance: f64) -> f64 {
        let (offset, slope) = self.pair_terms[first * self.widths.len() + second];
        offset + slope * squared_distance
    }
}
