//! The kernel, the width of each input entry and the noise level, by marginal likelihood on a subset of the samples.

use super::regression::Regressors;
use super::samples::Samples;
use super::standardization::Standardization;
use crate::Result;
use crate::likelihood::{KernelFamily, Likelihood, minimize_by_rprop};
use crate::numerics::{LANES, Vector};

/// The standard deviation of the Gaussian prior on each log r, around the value for equal relevances.
const PRIOR_DEVIATION: f64 = 3.0;

/// The bounds on log r, relative to that value, on log λ and on log β.
const LOG_RELEVANCE_RANGE: (f64, f64) = (-7.0, 5.0);
const LOG_VARIANCE_RANGES: [(f64, f64); 2] = [(-21.0, 5.0), (-21.0, 2.0)];
const INITIAL_LOG_VARIANCE: f64 = -4.0;

const ITERATION_COUNT: usize = 25;

#[derive(Clone)]
pub(super) struct Hyperparameters {
    pub family: KernelFamily,
    /// log r for each input entry, log λ and log β, as in [`Likelihood`].
    logarithms: Vec<f64>,
    /// The negative log posterior at which they were found.
    pub loss: f64,
}

fn compute_prior_mean(dimension: usize) -> f64 {
    -0.5 * (dimension as f64).ln()
}

impl Hyperparameters {
    /// Creates the initial values for inputs with `dimension` entries.
    pub fn new(family: KernelFamily, dimension: usize) -> Self {
        let logarithms = [vec![compute_prior_mean(dimension); dimension], vec![INITIAL_LOG_VARIANCE; 2]].concat();
        Self { family, logarithms, loss: f64::INFINITY }
    }

    /// Computes the reciprocal width of each standardized input entry.
    pub fn compute_relevances(&self) -> Vec<f64> {
        self.logarithms[..self.logarithms.len() - 2].iter().map(|logarithm| logarithm.exp()).collect()
    }

    /// Computes λ, the noise variance relative to the kernel's.
    pub fn compute_noise_ratio(&self) -> f64 {
        self.logarithms[self.logarithms.len() - 2].exp()
    }
}

/// The residuals of a linear model, whose likelihood is maximized. With the linear model left in, the kernel matrix of
/// a nearly linear system would be too ill-conditioned.
pub(super) struct Residuals {
    pub standardization: Standardization,
    likelihood: Likelihood,
    /// The number of real target coordinates, over which the likelihood is an average.
    column_count: usize,
}

impl Residuals {
    /// Fits a linear model to all the `samples`, and keeps its residuals on at most `max_count` of them.
    pub fn new(samples: &Samples, max_count: usize) -> Result<Self> {
        let standardization = Standardization::estimate(samples);
        let regressors = Regressors::new_linear(standardization.clone())?;
        let solution = regressors.solve_samples(samples, &|_| {});
        let subset = samples.select_subset(max_count.min(samples.len()) / LANES * LANES);
        let residuals = regressors.compute_residuals(&subset, &solution);
        let targets = residuals.iter().map(|residuals| Vector::from_flat(samples.parts, residuals)).collect();
        let likelihood = Likelihood::new(standardization.collect_inputs(&subset, &subset.rows), targets);
        let column_count = residuals.len() * samples.parts;
        Ok(Self { standardization, likelihood: likelihood.with_linear_term(), column_count })
    }

    /// Maximizes the posterior of the hyperparameters, starting from `initial`.
    pub fn optimize(&mut self, initial: Hyperparameters, report_progress: &dyn Fn(f64)) -> Result<Hyperparameters> {
        let Hyperparameters { family, logarithms, .. } = initial;
        let dimension = logarithms.len() - 2;
        let (mean, precision) = (compute_prior_mean(dimension), PRIOR_DEVIATION.powi(-2) / self.column_count as f64);
        let mut ranges = vec![(mean + LOG_RELEVANCE_RANGE.0, mean + LOG_RELEVANCE_RANGE.1); dimension];
        ranges.extend(LOG_VARIANCE_RANGES);
        let mut iteration = 0;
        let (loss, logarithms) = minimize_by_rprop(logarithms, &ranges, ITERATION_COUNT, |logarithms| {
            report_progress(f64::from(iteration) / ITERATION_COUNT as f64);
            iteration += 1;
            let (mut loss, mut gradient) = self.likelihood.evaluate_parameters(family, logarithms)?;
            for (derivative, logarithm) in gradient.iter_mut().zip(&logarithms[..dimension]) {
                loss += 0.5 * precision * (logarithm - mean).powi(2);
                *derivative += precision * (logarithm - mean);
            }
            Ok((loss, gradient))
        })?;
        Ok(Hyperparameters { family, logarithms, loss })
    }
}
