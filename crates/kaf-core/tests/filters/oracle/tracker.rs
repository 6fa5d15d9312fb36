//! `tracker` with `monitor=false`: a convex mixture of the robust posterior and robust affine least squares.

use kaf_core::Scalar;

use super::Oracle;
use super::dense::{Matrix, dot, matrix, solve, sum};
use super::process::Posterior;
use super::robust::{VarianceEstimate, compute_weights};
use crate::support::Settings;

pub struct Tracker<T> {
    s: Settings,
    kernel: Posterior<T>,
    /// The normal equations R w = r of the linear filter.
    autocorrelation: Matrix<f64>,
    cross_correlation: Vec<T>,
    linear_errors: VarianceEstimate,
    mean_energy: f64,
    mixer_correlation: f64,
    mixer_energy: f64,
    sample_count: f64,
}

fn create_regressor<T: Scalar>(u: &[T]) -> Vec<f64> {
    u.iter().flat_map(|value| value.parts()).chain([1.0]).collect()
}

impl<T: Scalar> Tracker<T> {
    pub fn new(s: Settings, dimension: usize) -> Self {
        let size = dimension * T::PARTS + 1;
        Self {
            kernel: Posterior::new(s.clone()),
            s,
            autocorrelation: matrix(size, |i, j| 1e-3 * f64::from(i == j)),
            cross_correlation: vec![T::ZERO; size],
            linear_errors: VarianceEstimate::default(),
            mean_energy: size as f64,
            mixer_correlation: 0.0,
            mixer_energy: 0.0,
            sample_count: 0.0,
        }
    }

    fn predict_linear(&self, x: &[f64]) -> T {
        sum(self.cross_correlation.iter().zip(solve(&self.autocorrelation, x)).map(|(&r, gain)| r * gain))
    }

    /// Learns a sample in the linear filter, and returns its noise weight.
    fn update_linear(&mut self, x: &[f64], d: T) -> f64 {
        let (error, leverage) = (d - self.predict_linear(x), dot(x, &solve(&self.autocorrelation, x)));
        let (targets, errors) = ((d, &self.kernel.targets), (error, &self.linear_errors));
        let (noise_weight, innovation_weight) =
            compute_weights(self.s.number("cutoff"), targets, errors, 1.0 + leverage);
        self.linear_errors.add_square::<T>(error.norm_sqr() / (1.0 + leverage));
        let clipped_energy = dot(x, x).min(10.0 * self.mean_energy);
        self.mean_energy = 0.98 * self.mean_energy + 0.02 * clipped_energy;

        let weight = (clipped_energy / dot(x, x)).powi(2) / ((1.0 + leverage) / innovation_weight - leverage);
        let gamma = self.s.number("linear-forgetting");
        self.autocorrelation = matrix(x.len(), |i, j| gamma * self.autocorrelation[i][j] + weight * x[i] * x[j]);
        self.cross_correlation.iter_mut().zip(x).for_each(|(r, &x)| *r = *r * gamma + d * (weight * x));
        noise_weight
    }
}

impl<T: Scalar> Oracle<T> for Tracker<T> {
    fn predict(&self, u: &[T]) -> T {
        let linear = self.predict_linear(&create_regressor(u));
        let share = if self.mixer_energy == 0.0 { 0.5 } else { self.mixer_correlation / self.mixer_energy };
        linear + (self.kernel.extrapolate(u) - linear) * share.clamp(0.0, 1.0)
    }

    fn update(&mut self, u: &[T], d: T, _: T) {
        let x = create_regressor(u);
        let (linear, kernel) = (self.predict_linear(&x), self.kernel.extrapolate(u));
        // The linear filter's weights use the target variance that includes this sample.
        self.kernel.update(u, d, d - self.kernel.predict(u));
        let mut weight = (self.update_linear(&x, d) * self.kernel.noise_weight).sqrt();

        self.sample_count += 1.0;
        let max_gamma = (1.0 - 4.0 / self.sample_count).max(0.99);
        let (difference, gamma) = (kernel - linear, self.s.number("mixer-forgetting").min(max_gamma));
        if self.mixer_energy > 0.0 {
            weight = weight.min(self.mixer_energy / difference.norm_sqr());
        }
        self.mixer_correlation = gamma * self.mixer_correlation + weight * (difference.conj() * (d - linear)).part(0);
        self.mixer_energy = gamma * self.mixer_energy + weight * difference.norm_sqr();
    }
}
