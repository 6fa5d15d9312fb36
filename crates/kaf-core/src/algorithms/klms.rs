//! KLMS, of Liu, Pokharel and Príncipe.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{GRADIENT_CAPACITY, STEP};
use crate::recursion::GrowingGradient;
use crate::{Result, Scalar};

algorithm! {
    /// Kernel least mean squares: each input u becomes a centre, f ← f + μ e κ(u, ·).
    ///
    /// A sample costs O(n), and n grows with every sample. On quaternions this is Quat-KLMS.
    /// Source: <https://doi.org/10.1109/TSP.2007.907881>.
    pub struct Klms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// The maximum number of samples; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "klms",
    summary: "kernel least mean squares",
    takes: [kernel, criterion],
}

impl Algorithm for Klms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(GrowingGradient::new(context.create_dictionary()?, context.weighting, self.step, self.capacity)))
    }
}
