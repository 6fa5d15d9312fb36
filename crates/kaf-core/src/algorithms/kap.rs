//! KAP, of Richard, Bermudez and Honeine.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{BUDGET, COHERENCE, ORDER, REGULARIZATION, STEP};
use crate::recursion::{AffineProjection, ProjectionSettings};
use crate::{Result, Scalar};

algorithm! {
    /// Kernel affine projection: a ← a + μ H (εI + HᴴH)⁻¹e*, where H holds the kernel rows of the latest p samples,
    /// on a dictionary of low coherence.
    ///
    /// A sample costs O(p²m) for m centres. Source: <https://doi.org/10.1109/TSP.2008.2009895>.
    pub struct Kap {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// An input becomes a centre if no normalised kernel value exceeds this.
        coherence: f64 = COHERENCE,
        /// The ε added to the normalising term.
        regularization: f64 = REGULARIZATION.with_default("0.01"),
        /// The number p of latest samples in each update.
        order: usize = ORDER.with_default("5"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "kap",
    summary: "kernel affine projection on a dictionary of low coherence",
    takes: [kernel, criterion],
}

impl Algorithm for Kap {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { step, coherence, regularization, order, budget } = *self;
        let settings = ProjectionSettings { step, coherence, regularization, order, budget };
        Ok(Box::new(AffineProjection::new(context.create_dictionary()?, context.weighting, settings)))
    }
}
