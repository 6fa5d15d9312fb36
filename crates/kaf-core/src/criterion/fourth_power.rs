//! The fourth power of the error.

use super::{CRITERION, Criterion};
use crate::Value;
use crate::parameter::{Configuration, configuration};

configuration! {
    /// The fourth power of the error: w = |e|².
    #[derive(Copy)]
    pub struct FourthPower;
    name: "fourth-power",
    summary: "|e|²",
}

impl Criterion for FourthPower {
    fn weight(&self, squared_error: f64) -> f64 {
        squared_error
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(CRITERION.name)
    }
}
