//! The criterion of KRMVLC.

use super::{CRITERION, Criterion};
use crate::parameter::common::{OMEGA, TAU, XI};
use crate::parameter::{Configuration, configuration};
use crate::{Result, Value};

configuration! {
    /// The criterion of KRMVLC: w = ω/(|e|² + 2ξ²) + (1−ω)τ/(1 + τ|e|²)².
    #[derive(Copy)]
    pub struct VersoriaLike {
        /// The share ω of the criterion's first term.
        omega: f64 = OMEGA,
        /// The Versoria shape τ; errors beyond 1/√τ count less.
        tau: f64 = TAU,
        /// The scale ξ of the logarithmic term.
        xi: f64 = XI,
    }
    name: "versoria-like",
    summary: "ω/(|e|² + 2ξ²) + (1−ω)τ/(1 + τ|e|²)²",
}

impl VersoriaLike {
    /// Creates the mixture with share `omega` of a logarithmic loss of scale `xi`, and the rest of a Versoria loss.
    pub fn new(omega: f64, tau: f64, xi: f64) -> Result<Self> {
        Ok(Self { omega: OMEGA.validate_number(omega)?, tau: TAU.validate_number(tau)?, xi: XI.validate_number(xi)? })
    }
}

impl Criterion for VersoriaLike {
    fn weight(&self, squared_error: f64) -> f64 {
        let Self { omega, tau, xi } = *self;
        omega / (squared_error + 2.0 * xi * xi) + (1.0 - omega) * tau * (1.0 + tau * squared_error).powi(-2)
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(CRITERION.name)
    }
}
