//! The squared error.

use super::{CRITERION, Criterion};
use crate::Value;
use crate::parameter::{Configuration, configuration};

configuration! {
    /// The squared error: w = 1.
    #[derive(Copy)]
    pub struct Squared;
    name: "squared",
    summary: "1",
}

impl Criterion for Squared {
    fn weight(&self, _: f64) -> f64 {
        1.0
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(CRITERION.name)
    }
}
