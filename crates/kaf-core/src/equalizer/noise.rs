//! The noise model: a Gaussian background with rare Gaussian impulses, fitted by expectation-maximization.

use serde::{Deserialize, Serialize};

use super::statistics::{compute_mean, compute_quantile};
use crate::Scalar;

/// The forgetting factor of the online update.
const FORGETTING: f64 = 0.9995;
/// The least background variance, for a signal of power 1.
const MIN_VARIANCE: f64 = 1e-10;
/// The least ratio of the impulses' variance to the background's. It keeps the components distinct.
const MIN_VARIANCE_RATIO: f64 = 9.0;
/// The prior adds this number of impulses, since a short preamble may contain none.
const PRIOR_IMPULSE_COUNT: f64 = 0.5;
/// The variance of the prior's impulses, relative to the background's.
const PRIOR_VARIANCE_RATIO: f64 = 100.0;

/// The sufficient statistics of the background (index 0) and of the impulses (index 1).
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoiseModel {
    counts: [f64; 2],
    energies: [f64; 2],
}

/// The negative log-likelihood of a residual e under each component: `slopes`·|e|² + `offsets`.
#[derive(Clone, Copy)]
pub struct BranchMetric {
    slopes: [f64; 2],
    offsets: [f64; 2],
}

impl BranchMetric {
    /// The negative log-likelihood under the likelier component.
    #[inline]
    pub fn evaluate(&self, squared_residual: f64) -> f64 {
        let [background, impulse] = self.evaluate_components(squared_residual);
        if background < impulse { background } else { impulse }
    }

    #[inline]
    fn evaluate_components(&self, squared_residual: f64) -> [f64; 2] {
        [0, 1].map(|component| self.slopes[component] * squared_residual + self.offsets[component])
    }
}

impl NoiseModel {
    /// Fits the model to `residuals`, which must not be empty.
    pub fn fit<T: Scalar>(residuals: &[T]) -> Self {
        let (count, squares) = (residuals.len() as f64, residuals.iter().map(|residual| residual.norm_sqr()));
        let initial = Self { counts: [count, 0.0], energies: [count * compute_quantile(squares.clone(), 0.7), 0.0] };
        (0..8).fold(initial, |model, _| {
            let (metric, mut next) = (model.build_metric::<T>(), Self::default());
            squares.clone().for_each(|square| next.accumulate(&metric, square));
            next
        })
    }

    /// Updates the model with one residual.
    pub fn update<T: Scalar>(&mut self, residual: T) {
        let metric = self.build_metric::<T>();
        self.counts.iter_mut().chain(&mut self.energies).for_each(|statistic| *statistic *= FORGETTING);
        self.accumulate(&metric, residual.norm_sqr());
    }

    fn accumulate(&mut self, metric: &BranchMetric, squared_residual: f64) {
        let [background, impulse] = metric.evaluate_components(squared_residual);
        let impulse_posterior = (1.0 + (impulse - background).exp()).recip();
        for (component, posterior) in [1.0 - impulse_posterior, impulse_posterior].into_iter().enumerate() {
            self.counts[component] += posterior;
            self.energies[component] += posterior * squared_residual;
        }
    }

    /// The branch metric of this noise in the domain `T`.
    pub fn build_metric<T: Scalar>(&self) -> BranchMetric {
        let counts = [self.counts[0].max(1.0), self.counts[1] + PRIOR_IMPULSE_COUNT];
        let background = (self.energies[0] / counts[0]).max(MIN_VARIANCE);
        let impulse = (self.energies[1] + PRIOR_IMPULSE_COUNT * PRIOR_VARIANCE_RATIO * background) / counts[1];
        let (variances, half_parts) =
            ([background, impulse.max(MIN_VARIANCE_RATIO * background)], T::PARTS as f64 / 2.0);
        let get_offset =
            |index: usize| half_parts * variances[index].ln() - (counts[index] / (counts[0] + counts[1])).ln();
        BranchMetric { slopes: variances.map(|variance| half_parts / variance), offsets: [0, 1].map(get_offset) }
    }
}

/// The variance of the Gaussian noise that has the same entropy as the model fitted to `residuals`.
/// Unlike their power, it is not dominated by a few impulses.
pub fn compute_entropy_power<T: Scalar>(residuals: &[T]) -> f64 {
    let metric = NoiseModel::fit(residuals).build_metric::<T>();
    let entropy = compute_mean(residuals.iter().map(|residual| metric.evaluate(residual.norm_sqr())));
    (2.0 * entropy / T::PARTS as f64 - 1.0).exp()
}
