//! Computes sample weights from the normalized innovation, with no error scale from the user.

use super::robust_variance::RobustVarianceEstimator;
use crate::Domain;

/// The first samples have no variance estimate to be tested against, and get half the innovation weight.
const INITIAL_SAMPLE_COUNT: usize = 4;

/// The weights of one sample, from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct SampleWeights {
    /// Low if the error is large for its predicted variance. It divides only the noise variance, so the model
    /// still learns where it is uncertain, as at a rare event.
    pub noise_weight: f64,
    /// Low if the target and the error are also large for the signal. It divides the whole innovation variance.
    pub innovation_weight: f64,
}

impl SampleWeights {
    pub const UNIT: Self = Self { noise_weight: 1.0, innovation_weight: 1.0 };
}

#[derive(Clone)]
pub(super) struct RobustWeighting {
    /// In standard deviations.
    cutoff: f64,
    /// The mean of |d|².
    pub targets: RobustVarianceEstimator,
}

impl RobustWeighting {
    pub fn new(domain: Domain, cutoff: f64) -> Self {
        Self { cutoff, targets: RobustVarianceEstimator::new(domain) }
    }

    /// Computes the weights from |d|², |e|² and the predicted `variance` of e. `errors` has the mean of |e|²/variance.
    pub fn compute_weights(
        &self,
        squared_target: f64,
        squared_error: f64,
        variance: f64,
        errors: &RobustVarianceEstimator,
    ) -> SampleWeights {
        let noise_weight = errors.compute_weight(squared_error / variance, self.cutoff);
        let signal_weight = self.targets.compute_weight(squared_target.min(squared_error), self.cutoff);
        let factor = if errors.get_sample_count() < INITIAL_SAMPLE_COUNT { 0.5 } else { 1.0 };
        SampleWeights { noise_weight, innovation_weight: factor * signal_weight.max(noise_weight).powi(2) }
    }
}
