//! The maximum Versoria criterion.

use super::{CRITERION, Criterion};
use crate::parameter::common::TAU;
use crate::parameter::{Configuration, configuration};
use crate::{Result, Value};

configuration! {
    /// The maximum Versoria criterion: w = 1/(1 + τ|e|²)².
    #[derive(Copy)]
    pub struct Versoria {
        /// The Versoria shape τ; errors beyond 1/√τ count less.
        tau: f64 = TAU,
    }
    name: "versoria",
    summary: "1/(1 + τ|e|²)²",
}

impl Versoria {
    /// Creates the criterion that discounts errors beyond about 1/√`tau`.
    pub fn new(tau: f64) -> Result<Self> {
        Ok(Self { tau: TAU.validate_number(tau)? })
    }
}

impl Criterion for Versoria {
    fn weight(&self, squared_error: f64) -> f64 {
        (1.0 + self.tau * squared_error).powi(-2)
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(CRITERION.name)
    }
}
