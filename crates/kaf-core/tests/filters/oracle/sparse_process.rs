//! `sparse-gp`, with the whole matrix R.

use kaf_core::Scalar;

use super::Oracle;
use super::definitions::{column, gram, kernel, later_weight};
use super::dense::{Matrix, apply, eliminate, inner, matrix, solve, sum};
use crate::support::Settings;

pub struct SparseProcess<T> {
    s: Settings,
    centres: Vec<Vec<T>>,
    correlation: Matrix<T>,
    weights: Vec<T>,
}

impl<T: Scalar> SparseProcess<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, centres: vec![], correlation: vec![], weights: vec![] }
    }

    /// Computes v = L⁻¹k.
    fn project_input(&self, u: &[T]) -> Vec<T> {
        let (mut upper, mut k) = (gram(&self.s, &self.centres), column(&self.s, &self.centres, u));
        eliminate(&mut upper, &mut k);
        Vec::from_fn(k.len(), |i| k[i] * upper[i][i].part(0).sqrt().recip())
    }

    fn compute_features(&self, u: &[T]) -> Vec<T> {
        let affine = [1.0].into_iter().chain(u.iter().flat_map(|value| value.parts()));
        affine.map(T::from).chain(self.project_input(u)).collect()
    }
}

impl<T: Scalar> Oracle<T> for SparseProcess<T> {
    fn predict(&self, u: &[T]) -> T {
        inner(&self.weights, &self.compute_features(u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        let (weight, ridge) = (later_weight(&self.s, e, self.weights.is_empty()), self.s.number("regularization"));
        let (v, diagonal) = (self.project_input(u), kernel(&self.s, u, u).part(0));
        let is_novel = diagonal - inner(&v, &v).part(0) > self.s.number("threshold") * diagonal;
        if is_novel && self.centres.len() < self.s.count("budget") {
            self.centres.push(u.to_vec());
        }
        let (features, old_size) = (self.compute_features(u), self.weights.len());
        let size = features.len();
        self.weights.resize(size, T::ZERO);
        let mut upper = matrix(size, |i, j| match i.max(j) < old_size {
            true => self.correlation[i][j],
            false => T::from(if i == j { ridge } else { 0.0 }),
        });
        // R = Uᴴ D⁻¹ U, where the pivots D are the diagonal of U. Each fades as far as λ.
        eliminate(&mut upper, &mut vec![T::ZERO; size]);
        let factors = Vec::from_fn(size, |k| {
            let pivot = upper[k][k].part(0);
            (pivot * self.s.forgetting()).max(ridge) / (pivot * pivot)
        });
        let faded = matrix(size, |i, j| sum((0..=i.min(j)).map(|k| upper[k][i].conj() * upper[k][j] * factors[k])));
        let faded_cross = apply(&faded, &self.weights);
        self.correlation = matrix(size, |i, j| faded[i][j] + features[i] * features[j].conj() * weight);
        self.weights =
            solve(&self.correlation, &Vec::from_fn(size, |i| faded_cross[i] + features[i] * d.conj() * weight));
    }
}
