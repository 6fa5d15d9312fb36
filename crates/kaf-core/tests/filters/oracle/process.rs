//! `krls-t` and its robust forms, as a Gaussian posterior (m, Σ) over the conjugated function values at the centres.

use kaf_core::Scalar;

use super::definitions::{column, gram, kernel, later_weight};
use super::dense::{Matrix, apply, inner, inverse_diagonal, matrix, plus_diagonal, solve, squared_distance, sum};
use super::robust::{ForgettingRate, VarianceEstimate, compute_weights};
use super::{Oracle, least};
use crate::support::{JITTER, Settings};

pub struct Posterior<T> {
    s: Settings,
    centres: Vec<Vec<T>>,
    mean: Vec<T>,
    covariance: Matrix<T>,
    /// The conjugated values at the centres of the function fitted to the recent errors.
    trend: Vec<T>,
    forgetting_rate: ForgettingRate,
    errors: VarianceEstimate,
    pub targets: VarianceEstimate,
    /// The noise weight of the latest sample.
    pub noise_weight: f64,
}

impl<T: Scalar> Posterior<T> {
    pub fn new(s: Settings) -> Self {
        Self {
            forgetting_rate: ForgettingRate::new(s.number("regularization"), s.get_number_or("agility", 0.0)),
            s,
            centres: vec![],
            mean: vec![],
            covariance: vec![],
            trend: vec![],
            errors: VarianceEstimate::default(),
            targets: VarianceEstimate::default(),
            noise_weight: 1.0,
        }
    }

    fn compute_prior(&self) -> Matrix<T> {
        plus_diagonal(gram(&self.s, &self.centres), |_| JITTER)
    }

    /// Predicts with the weight that the centres leave given to the nearest of them.
    pub fn extrapolate(&self, u: &[T]) -> T {
        let is_radial =
            matches!(self.s.text("kernel"), None | Some("gaussian" | "laplacian" | "matern32" | "matern52"));
        if self.centres.is_empty() || !is_radial {
            return self.predict(u);
        }
        let weights = solve(&self.compute_prior(), &column(&self.s, &self.centres, u));
        let nearest = least(self.centres.len(), |index| squared_distance(&self.centres[index], u));
        self.predict(u) + self.mean[nearest].conj() * (T::from(1.0) - sum(weights.into_iter()))
    }

    fn apply_forgetting(&mut self) {
        let (gamma, prior) = (self.s.forgetting().min(1.0 - self.forgetting_rate.rate), self.compute_prior());
        self.covariance = matrix(prior.len(), |i, j| self.covariance[i][j] * gamma + prior[i][j] * (1.0 - gamma));
        self.mean.iter_mut().for_each(|m| *m = *m * self.s.forgetting().sqrt());
        self.trend.iter_mut().for_each(|value| *value = *value * 0.99);
    }

    fn append_centre(&mut self, u: &[T]) {
        let k = column(&self.s, &self.centres, u);
        let q = solve(&self.compute_prior(), &k);
        let h = apply(&self.covariance, &q);
        let variance = (kernel(&self.s, u, u) - inner(&k, &q) + inner(&q, &h)).part(0) + JITTER;
        self.covariance.iter_mut().zip(&h).for_each(|(row, &h)| row.push(h));
        self.covariance.push(h.iter().map(|h| h.conj()).chain([variance.into()]).collect());
        self.mean.push(inner(&q, &self.mean));
        self.trend.push(inner(&q, &self.trend));
        self.centres.push(u.to_vec());
    }

    /// Conditions on the `target` at the newest centre.
    fn observe_target(&mut self, target: T, criterion_weight: f64) {
        let (last, lambda) = (self.mean.len() - 1, self.s.number("regularization"));
        let h: Vec<_> = self.covariance.iter().map(|row| row[last]).collect();
        let (q, error, expected) = (h[last].part(0), target - self.mean[last].conj(), self.trend[last].conj());
        let cutoff = self.s.get_number_or("cutoff", 0.0);
        let (noise_weight, innovation_weight) =
            compute_weights(cutoff, (target, &self.targets), (error, &self.errors), q + lambda);
        let s = (q + lambda / (criterion_weight * noise_weight)) / innovation_weight;
        let inflation =
            (1.0 - noise_weight) * (1.0 - inner(&h, &solve(&self.compute_prior(), &h)).part(0) / q).max(0.0);

        for (index, &h) in h.iter().enumerate() {
            self.mean[index] += h * error.conj() * s.recip();
            self.trend[index] += h * (error - expected).conj() * s.recip();
        }
        let change = inflation * (1.0 / q - 1.0 / s) - 1.0 / s;
        self.covariance = matrix(last + 1, |i, j| self.covariance[i][j] + h[i] * h[j].conj() * change);
        self.noise_weight = noise_weight;
        self.targets.add_square::<T>(target.norm_sqr());
        self.errors.add_square::<T>(error.norm_sqr() / (q + lambda));
        self.forgetting_rate.add_error(error, expected, &self.errors);
    }

    fn prune_centre(&mut self) {
        let prior = self.compute_prior();
        let a = solve(&prior, &self.mean);
        let index = least(a.len(), |i| a[i].norm_sqr().sqrt() / inverse_diagonal(&prior, i));
        self.centres.remove(index);
        self.mean.remove(index);
        self.trend.remove(index);
        self.covariance.remove(index);
        for row in &mut self.covariance {
            row.remove(index);
        }
    }
}

impl<T: Scalar> Oracle<T> for Posterior<T> {
    fn predict(&self, u: &[T]) -> T {
        inner(&solve(&self.compute_prior(), &self.mean), &column(&self.s, &self.centres, u))
    }

    fn update(&mut self, u: &[T], d: T, e: T) {
        let weight = later_weight(&self.s, e, self.centres.is_empty());
        self.apply_forgetting();
        self.append_centre(u);
        self.observe_target(d, weight);
        if self.centres.len() > self.s.count("budget") {
            self.prune_centre();
        }
    }
}
