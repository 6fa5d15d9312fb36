//! KMVC.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{Versoria, Weighting};
use crate::parameter::common::{GRADIENT_CAPACITY, STEP, TAU};
use crate::recursion::GrowingGradient;
use crate::{Result, Scalar};

algorithm! {
    /// Kernel maximum Versoria criterion: f ← f + μ e κ(u, ·)/(1 + τ|e|²)², which is [`Klms`](crate::Klms) with the
    /// [`Versoria`] criterion.
    pub struct Kmvc {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// The Versoria shape τ; errors beyond 1/√τ count less.
        tau: f64 = TAU,
        /// The maximum number of samples; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "kmvc",
    summary: "kernel maximum Versoria criterion",
    takes: [kernel],
}

impl Algorithm for Kmvc {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(Versoria::new(self.tau)?);
        Ok(Box::new(GrowingGradient::new(context.create_dictionary()?, weighting, self.step, self.capacity)))
    }
}
