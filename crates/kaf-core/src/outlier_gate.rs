//! The validation gate that rejects gross outliers, such as a logger's error codes.

use serde::{Deserialize, Serialize};

use crate::state::{load_scalars, validate_field};
use crate::validation::MAX_MAGNITUDE;
use crate::{Result, Scalar};

/// After this many consecutive outliers with different values, the signal is taken to have changed.
pub(crate) const MAX_RUN_LENGTH: usize = 3;

/// Rejects a target that is further than a threshold both from its prediction and from the centre of the targets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OutlierGate<T = f64> {
    pub(crate) centre: T,
    pub(crate) threshold: f64,
    /// The number of distinct values in the current run of outliers.
    pub(crate) run_length: usize,
    pub(crate) last_outlier: T,
}

impl<T: Scalar> OutlierGate<T> {
    /// Creates a gate around `centre`. An infinite `threshold` rejects nothing.
    pub fn new(centre: T, threshold: f64) -> Self {
        Self { centre, threshold, run_length: 0, last_outlier: centre }
    }

    /// Whether `target` is near enough to the centre to pass, whatever its prediction.
    #[inline]
    pub(crate) fn contains(&self, target: T) -> bool {
        self.is_near(target, self.centre)
    }

    /// Whether two values are within the threshold of each other.
    #[inline]
    pub(crate) fn is_near(&self, first: T, second: T) -> bool {
        (first - second).norm_sqr() <= self.threshold * self.threshold
    }

    /// Tests the next target, and returns whether it is rejected.
    #[inline]
    pub fn reject_target(&mut self, prediction: T, target: T) -> bool {
        if self.contains(target) || self.is_near(target, prediction) {
            self.run_length = 0;
            return false;
        }
        if self.run_length == 0 || target != self.last_outlier {
            self.run_length = (self.run_length + 1).min(MAX_RUN_LENGTH + 1);
        }
        self.last_outlier = target;
        if self.run_length > MAX_RUN_LENGTH {
            // The signal has left the gate, which follows it.
            self.threshold = (2.0 * self.threshold).min(MAX_MAGNITUDE);
        }
        self.run_length <= MAX_RUN_LENGTH
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct GateState {
    centre: Vec<f64>,
    /// Absent if it is infinite.
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    run_length: usize,
    last_outlier: Vec<f64>,
}

impl<T: Scalar> OutlierGate<T> {
    pub(crate) fn save_state(&self) -> GateState {
        GateState {
            centre: self.centre.parts().collect(),
            threshold: Some(self.threshold).filter(|threshold| threshold.is_finite()),
            run_length: self.run_length,
            last_outlier: self.last_outlier.parts().collect(),
        }
    }

    pub(crate) fn from_state(state: GateState) -> Result<Self> {
        let threshold = state.threshold.unwrap_or(f64::INFINITY);
        validate_field(threshold >= 0.0 && state.run_length <= MAX_RUN_LENGTH + 1, "gate", "is out of range")?;
        Ok(Self {
            centre: load_scalars("centre", &state.centre, 1)?[0],
            threshold,
            run_length: state.run_length,
            last_outlier: load_scalars("last-outlier", &state.last_outlier, 1)?[0],
        })
    }
}
