//! The maximum correntropy criterion.

use super::{CRITERION, Criterion};
use crate::parameter::common::BANDWIDTH;
use crate::parameter::{Configuration, configuration};
use crate::{Result, Value};

configuration! {
    /// The maximum correntropy criterion: w = exp(−|e|²/2h²).
    #[derive(Copy)]
    pub struct Correntropy {
        /// The scale h beyond which errors are ignored.
        bandwidth: f64 = BANDWIDTH,
    }
    name: "correntropy",
    summary: "exp(−|e|²/2h²)",
}

impl Correntropy {
    /// Creates the criterion that ignores errors well beyond the `bandwidth` h.
    pub fn new(bandwidth: f64) -> Result<Self> {
        Ok(Self { bandwidth: BANDWIDTH.validate_number(bandwidth)? })
    }
}

impl Criterion for Correntropy {
    fn weight(&self, squared_error: f64) -> f64 {
        (-squared_error / (2.0 * self.bandwidth * self.bandwidth)).exp()
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(CRITERION.name)
    }
}
