//! `kalman`, `prob-lms` and `ex-krls`.

use kaf_core::Scalar;

use super::Oracle;
use super::definitions::{kernel, later_weight, regressor};
use super::dense::{Matrix, apply, dot, inner, matrix, plus_diagonal, solve, sum};
use crate::support::Settings;

/// `kalman`; and `prob-lms`, which replaces P by the mean of its diagonal.
pub struct Kalman<T> {
    s: Settings,
    w: Vec<T>,
    covariance: Matrix<T>,
}

impl<T> Kalman<T> {
    pub fn new(s: Settings) -> Self {
        Self { s, w: vec![], covariance: vec![] }
    }
}

impl<T: Scalar> Oracle<T> for Kalman<T> {
    fn predict(&self, u: &[T]) -> T {
        inner(&self.w, &regressor(&self.s, u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        let (u, a, is_isotropic) = (regressor(&self.s, u), self.s.number("transition"), self.s.name() == "prob-lms");
        let create_diagonal = |value: f64| matrix(u.len(), |i, j| T::from(value * f64::from(i == j)));
        let noise = self.s.number("regularization") / later_weight(&self.s, e, self.w.is_empty());
        if self.w.is_empty() {
            (self.w, self.covariance) =
                (vec![T::ZERO; u.len()], create_diagonal(self.s.get_number_or("prior-variance", 1.0)));
        }
        self.w.iter_mut().for_each(|w| *w = *w * a);
        let decayed = matrix(u.len(), |i, j| self.covariance[i][j] * if is_isotropic { 1.0 } else { a * a });
        let p = plus_diagonal(decayed, |_| self.s.number("process-noise"));
        let (h, error) = (apply(&p, &u), d - inner(&self.w, &u));
        let precision = (noise + inner(&u, &h).part(0)).recip();
        self.w.iter_mut().zip(&h).for_each(|(w, &h)| *w += h * error.conj() * precision);
        self.covariance = matrix(u.len(), |i, j| p[i][j] - h[i] * h[j].conj() * precision);
        if is_isotropic {
            self.covariance =
                create_diagonal(sum((0..u.len()).map(|i| self.covariance[i][i])).part(0) / u.len() as f64);
        }
    }
}

/// `ex-krls`, as Gaussian-process regression with the covariance C.
pub struct ExtendedKrls<T> {
    s: Settings,
    /// Each input with its target and its noise variance.
    samples: Vec<(Vec<T>, T, f64)>,
    /// v, for each sample and for the next.
    variances: Vec<f64>,
}

impl<T: Scalar> ExtendedKrls<T> {
    pub fn new(s: Settings) -> Self {
        Self { variances: vec![s.number("regularization").recip()], s, samples: vec![] }
    }

    fn compute_covariance(&self, (i, a): (usize, &[T]), j: usize) -> T {
        let factor = self.s.number("transition").powi(i.abs_diff(j) as i32) * self.variances[i.min(j)];
        kernel(&self.s, a, &self.samples[j].0) * factor
    }
}

impl<T: Scalar> Oracle<T> for ExtendedKrls<T> {
    fn predict(&self, u: &[T]) -> T {
        let count = self.samples.len();
        let start = count.saturating_sub(self.s.budget().unwrap_or(count));
        let system =
            matrix(count - start, |i, j| self.compute_covariance((start + i, &self.samples[start + i].0), start + j));
        let targets: Vec<_> = self.samples[start..].iter().map(|sample| sample.1.conj()).collect();
        let solution = solve(&plus_diagonal(system, |i| self.samples[start + i].2), &targets);
        dot(&Vec::from_iter((start..count).map(|j| self.compute_covariance((count, u), j))), &solution).conj()
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        let count = self.samples.len();
        let fading = self.s.forgetting().powi(count as i32 + 1);
        self.samples.push((u.to_vec(), d, fading / later_weight(&self.s, e, count == 0)));
        self.variances.push(
            self.s.number("transition").powi(2) * self.variances[count] + fading * self.s.number("process-noise"),
        );
    }
}
