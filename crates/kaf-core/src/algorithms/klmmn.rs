//! KLMMN.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{MixedNorm, Weighting};
use crate::parameter::common::{GRADIENT_CAPACITY, OMEGA, P, Q, SMALL_STEP};
use crate::recursion::GrowingGradient;
use crate::{Result, Scalar};

algorithm! {
    /// Kernel least mean mixed norm: f ← f + μ (ω|e|^(p−2) + (1−ω)|e|^(q−2)) e κ(u, ·), which is
    /// [`Klms`](crate::Klms) with the [`MixedNorm`] criterion.
    pub struct Klmmn {
        /// The step size μ.
        step: f64 = SMALL_STEP.with_default("0.0225"),
        /// The share ω of the criterion's first term.
        omega: f64 = OMEGA,
        /// The power of the first norm.
        p: f64 = P,
        /// The power of the second norm.
        q: f64 = Q,
        /// The maximum number of samples; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "klmmn",
    summary: "kernel least mean mixed norm",
    takes: [kernel],
}

impl Algorithm for Klmmn {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(MixedNorm::new(self.omega, self.p, self.q)?);
        Ok(Box::new(GrowingGradient::new(context.create_dictionary()?, weighting, self.step, self.capacity)))
    }
}
