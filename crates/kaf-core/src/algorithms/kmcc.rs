//! KMCC.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{Correntropy, Weighting};
use crate::parameter::common::{BANDWIDTH, GRADIENT_CAPACITY, STEP};
use crate::recursion::GrowingGradient;
use crate::{Result, Scalar};

algorithm! {
    /// Kernel maximum correntropy: f ← f + μ exp(−|e|²/2h²) e κ(u, ·), which is [`Klms`](crate::Klms) with the
    /// [`Correntropy`] criterion.
    pub struct Kmcc {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// The scale h beyond which errors are ignored.
        bandwidth: f64 = BANDWIDTH,
        /// The maximum number of samples; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "kmcc",
    summary: "kernel maximum correntropy criterion",
    takes: [kernel],
}

impl Algorithm for Kmcc {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(Correntropy::new(self.bandwidth)?);
        Ok(Box::new(GrowingGradient::new(context.create_dictionary()?, weighting, self.step, self.capacity)))
    }
}
