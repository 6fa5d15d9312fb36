//! Detects loss of lock with Page's cumulative-sum test.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::detector::Validation;
use super::error::{EqualizerError, Result};
use super::statistics::{compute_mean, compute_quantile};
use crate::Scalar;

/// The value of a cumulative sum that signals a loss.
const ALARM_THRESHOLD: f64 = 64.0;
/// The limit on one symbol's power relative to its threshold, which bounds the effect of an impulse.
const MAX_POWER_RATIO: f64 = 3.0;
/// The signal is absent below this fraction of the preamble's power.
const MIN_SIGNAL_RATIO: f64 = 0.05;

/// The test that detected a loss of lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LockLossCause {
    /// The residuals are much larger than on the preamble, and comparable to the distance between symbols.
    LargeResiduals,
    /// The received power is below 5% of the preamble's.
    LowPower,
}

impl Display for LockLossCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LargeResiduals => "the received signal no longer matches the learned channel",
            Self::LowPower => "the received power fell below 5% of the preamble's",
        })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CumulativeSum {
    sum: f64,
    /// The index at which the sum last left zero.
    onset: u64,
}

impl CumulativeSum {
    /// Adds `increment`, and returns the onset if the sum has reached the alarm threshold.
    fn add(&mut self, index: u64, increment: f64) -> Option<u64> {
        if self.sum == 0.0 {
            self.onset = index;
        }
        self.sum = (self.sum + increment).clamp(0.0, ALARM_THRESHOLD);
        (self.sum == ALARM_THRESHOLD).then_some(self.onset)
    }
}

/// Monitors the residuals and the received power, and records the first loss of lock.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockMonitor {
    max_residual_power: f64,
    min_signal_power: f64,
    residual_test: CumulativeSum,
    signal_test: CumulativeSum,
    first_loss: Option<(u64, LockLossCause)>,
}

impl LockMonitor {
    /// Derives the thresholds from the preamble's `validation` and `signal_power`.
    pub fn new<T: Scalar>(validation: &Validation, signal_power: f64) -> Self {
        let powers = validation.residual_powers.iter().copied();
        // Twice the residual power on the preamble, plus two standard errors of that estimate.
        let margin = 2.0 * (1.0 + 2.0 * (2.0 / powers.len() as f64).sqrt());
        let limit = MAX_POWER_RATIO * margin * compute_quantile(powers.clone(), 0.8);
        let locked_power = compute_mean(powers.map(|power| power.min(limit)));
        // Random decisions leave at least d²/12 in each dimension, for the distance d between symbols.
        let distances = validation.error_events.iter().map(|event| event.squared_distance);
        let unlocked_power = compute_quantile(distances, 0.25) / 14.0 * (T::PARTS as f64 / 2.0).max(1.0);
        Self {
            max_residual_power: (margin * locked_power).max(unlocked_power).max(f64::MIN_POSITIVE),
            min_signal_power: (MIN_SIGNAL_RATIO * signal_power).max(f64::MIN_POSITIVE),
            residual_test: CumulativeSum::default(),
            signal_test: CumulativeSum::default(),
            first_loss: None,
        }
    }

    /// Observes the received power in the period of symbol `index`.
    pub fn observe_signal(&mut self, index: u64, power: f64) {
        let onset = self.signal_test.add(index, 1.0 - (power / self.min_signal_power).min(MAX_POWER_RATIO));
        self.first_loss = self.first_loss.or(onset.map(|onset| (onset, LockLossCause::LowPower)));
    }

    /// Observes the residual power of symbol `index`.
    pub fn observe_residual(&mut self, index: u64, power: f64) {
        let onset = self.residual_test.add(index, (power / self.max_residual_power).min(MAX_POWER_RATIO) - 1.0);
        self.first_loss = self.first_loss.or(onset.map(|onset| (onset, LockLossCause::LargeResiduals)));
    }

    /// Whether there is a signal to learn from.
    pub fn has_signal(&self) -> bool {
        self.signal_test.sum < ALARM_THRESHOLD / 4.0
    }

    /// Returns the first loss of lock as an error.
    pub fn check(&self) -> Result<()> {
        self.first_loss.map_or(Ok(()), |(index, cause)| Err(EqualizerError::LostLock { index, cause }))
    }
}
