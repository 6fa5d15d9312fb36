//! Page's CUSUM test for a rise in the error variance.

use serde::{Deserialize, Serialize};

use super::constants::*;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ChangeDetector {
    /// The error variance σ² before any change.
    pub reference_variance: f64,
    pub statistic: f64,
    /// The number of samples since the statistic was last zero, which estimates the onset of a change.
    pub run_length: usize,
}

impl ChangeDetector {
    pub fn new(reference_variance: f64) -> Self {
        Self { reference_variance, ..Self::default() }
    }

    #[inline]
    pub fn add_error(&mut self, squared_error: f64) {
        let ratio = (squared_error / self.reference_variance.max(1e-280)).min(MAX_ERROR_RATIO);
        self.statistic = (self.statistic + ratio - CUSUM_DRIFT).clamp(0.0, 2.0 * ALARM_THRESHOLD);
        self.run_length = if self.statistic > 0.0 { self.run_length + 1 } else { 0 };
        if !self.is_alarmed() {
            self.reference_variance *= 1.0 + (ratio - 1.0) / REFERENCE_TIME_CONSTANT;
        }
    }

    #[inline]
    pub fn is_alarmed(&self) -> bool {
        self.statistic > ALARM_THRESHOLD
    }

    /// Whether the samples since the onset are now to be reviewed, as they are each time that their number doubles.
    #[inline]
    pub fn is_review_due(&self) -> bool {
        self.is_alarmed() && self.run_length >= CHANGE_REVIEW_DELAY && self.run_length.is_power_of_two()
    }

    /// Returns a lower bound on the number of samples until a review is due.
    pub fn count_samples_to_review(&self) -> usize {
        ((self.run_length + 1).next_power_of_two().max(CHANGE_REVIEW_DELAY) - self.run_length).min(CHANGE_REVIEW_DELAY)
    }
}
