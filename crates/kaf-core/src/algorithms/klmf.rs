//! KLMF.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{FourthPower, Weighting};
use crate::parameter::common::{GRADIENT_CAPACITY, SMALL_STEP};
use crate::recursion::GrowingGradient;
use crate::{Result, Scalar};

algorithm! {
    /// Kernel least mean fourth: f ← f + μ |e|² e κ(u, ·), which is [`Klms`](crate::Klms) with the
    /// [`FourthPower`] criterion.
    pub struct Klmf {
        /// The step size μ.
        step: f64 = SMALL_STEP.with_default("0.01"),
        /// The maximum number of samples; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "klmf",
    summary: "kernel least mean fourth",
    takes: [kernel],
}

impl Algorithm for Klmf {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(FourthPower);
        Ok(Box::new(GrowingGradient::new(context.create_dictionary()?, weighting, self.step, self.capacity)))
    }
}
