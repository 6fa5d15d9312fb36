//! A forgetting factor that falls while the errors are predictable from earlier errors.
//!
//! Larger errors alone may be only noise. The errors of a filter that lags behind its system are also correlated.

use serde::{Deserialize, Serialize};

use super::robust_variance::{MEDIAN_WINDOW, RobustVarianceEstimator};
use crate::numerics::Vector;
use crate::state::{Persistent, load_vector, validate_field};
use crate::{Result, Scalar};

/// The forgetting factor of the trend, and the smoothing factor of the mean cosine.
const TREND_FORGETTING: f64 = 0.99;
const COSINE_SMOOTHING: f64 = 0.03;

/// Each sample multiplies the rate 1 − γ by exp(`RATE_GAIN` (cosine − `NEUTRAL_COSINE`)).
const NEUTRAL_COSINE: f64 = 0.25;
const RATE_GAIN: f64 = 0.3;

/// The minimum rate, as a multiple of the noise variance.
const MIN_RATE_RATIO: f64 = 1e-5;

/// A change is abrupt if the error variance exceeds its mean by this ratio, with this mean cosine.
const ABRUPT_VARIANCE_RATIO: f64 = 6.0;
const ABRUPT_COSINE: f64 = 0.4;

/// The rate for the one sample after an abrupt change.
const ABRUPT_RATE: f64 = 0.5;

#[derive(Clone)]
pub(super) struct VariableForgetting {
    /// The recent errors, fitted with the filter's own gains, in the coordinates of its mean.
    pub trend: Vector,
    /// The running mean of the cosine between an error and the trend's prediction of it.
    mean_cosine: f64,
    /// The running mean of the logarithm of the error variance.
    mean_log_variance: f64,
    /// 1 − γ.
    pub rate: f64,
    min_rate: f64,
    max_rate: f64,
}

impl VariableForgetting {
    pub fn new<T: Scalar>(noise_variance: f64, max_rate: f64) -> Self {
        let min_rate = (MIN_RATE_RATIO * noise_variance).min(max_rate);
        Self {
            trend: Vector::new(T::PARTS),
            mean_cosine: 0.0,
            mean_log_variance: 0.0,
            rate: min_rate,
            min_rate,
            max_rate,
        }
    }

    /// Adds the error at v, which the filter learns with the gain h/`innovation_variance`. h has one entry more than v.
    pub fn add_error<T: Scalar>(
        &mut self,
        v: &Vector,
        h: &Vector,
        innovation_variance: f64,
        error: T,
        errors: &RobustVarianceEstimator,
    ) {
        self.trend.scale(TREND_FORGETTING);
        let expected = v.dot::<T>(&self.trend).conj();
        self.trend.push(T::ZERO);
        self.trend.add_scaled(h, (error - expected).conj() * innovation_variance.recip());

        let magnitude = expected.norm_sqr().sqrt() * error.norm_sqr().sqrt();
        let cosine = if magnitude > 0.0 { (expected.conj() * error).part(0) / magnitude } else { 0.0 };
        self.mean_cosine += COSINE_SMOOTHING * (cosine - self.mean_cosine);
        let growth = (RATE_GAIN * (cosine - NEUTRAL_COSINE)).exp();
        self.rate = (self.rate.min(self.max_rate) * growth).clamp(self.min_rate, self.max_rate);

        let log_variance = errors.median_variance.ln();
        let time_constant = errors.get_sample_count().saturating_sub(MEDIAN_WINDOW).max(1);
        self.mean_log_variance += (log_variance - self.mean_log_variance) / time_constant as f64;
        if log_variance - self.mean_log_variance > ABRUPT_VARIANCE_RATIO.ln() && self.mean_cosine > ABRUPT_COSINE {
            (self.rate, self.mean_cosine, self.mean_log_variance) = (ABRUPT_RATE, 0.0, log_variance);
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ForgettingState {
    trend: Vec<f64>,
    mean_cosine: f64,
    mean_log_variance: f64,
    rate: f64,
}

impl Persistent for VariableForgetting {
    type State = ForgettingState;

    fn save_state(&self) -> ForgettingState {
        let Self { mean_cosine, mean_log_variance, rate, .. } = *self;
        ForgettingState { trend: self.trend.to_flat(), mean_cosine, mean_log_variance, rate }
    }

    /// The trend must already have its length.
    fn load_state(
        &mut self,
        ForgettingState { trend, mean_cosine, mean_log_variance, rate }: ForgettingState,
    ) -> Result<()> {
        validate_field((0.0..=1.0).contains(&rate), "rate", "must be from 0 to 1")?;
        let trend = load_vector("trend", &trend, self.trend.parts(), self.trend.len())?;
        *self = Self { trend, mean_cosine, mean_log_variance, rate, ..*self };
        Ok(())
    }
}
