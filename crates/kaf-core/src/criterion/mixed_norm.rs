//! A mixture of two norms.

use super::{CRITERION, Criterion};
use crate::parameter::common::{OMEGA, P, Q};
use crate::parameter::{Configuration, configuration};
use crate::{Result, Value};

configuration! {
    /// A mixture of two norms: w = ω|e|^(p−2) + (1−ω)|e|^(q−2).
    #[derive(Copy)]
    pub struct MixedNorm {
        /// The share ω of the criterion's first term.
        omega: f64 = OMEGA,
        /// The power of the first norm.
        p: f64 = P,
        /// The power of the second norm.
        q: f64 = Q,
    }
    name: "mixed-norm",
    summary: "ω|e|^(p−2) + (1−ω)|e|^(q−2)",
}

impl MixedNorm {
    /// Creates the mixture with share `omega`, from 0 to 1, of the power `p` and the rest of the power `q`.
    pub fn new(omega: f64, p: f64, q: f64) -> Result<Self> {
        Ok(Self { omega: OMEGA.validate_number(omega)?, p: P.validate_number(p)?, q: Q.validate_number(q)? })
    }
}

impl Criterion for MixedNorm {
    fn weight(&self, squared_error: f64) -> f64 {
        // An absent term must not turn an infinite power into NaN.
        let compute_term =
            |share: f64, power: f64| if share == 0.0 { 0.0 } else { share * squared_error.powf(power / 2.0 - 1.0) };
        compute_term(self.omega, self.p) + compute_term(1.0 - self.omega, self.q)
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(CRITERION.name)
    }
}
