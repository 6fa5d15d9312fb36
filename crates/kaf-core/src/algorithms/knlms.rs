//! KNLMS, of Richard, Bermudez and Honeine.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{BUDGET, COHERENCE, OPTIONAL_REGULARIZATION, STEP};
use crate::recursion::{AffineProjection, ProjectionSettings};
use crate::{Result, Scalar};

algorithm! {
    /// Normalised KLMS: a ← a + μ k e*/(ε + ‖k‖²), on the kernel row k of a dictionary of low coherence.
    ///
    /// A sample costs O(m) for m centres. Source: <https://doi.org/10.1109/TSP.2008.2009895>.
    pub struct Knlms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.5"),
        /// An input becomes a centre if no normalised kernel value exceeds this.
        coherence: f64 = COHERENCE,
        /// The ε added to the normalising term.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("0.01"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "knlms",
    summary: "normalised kernel LMS on a dictionary of low coherence",
    takes: [kernel, criterion],
}

impl Algorithm for Knlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { step, coherence, regularization, budget } = *self;
        let settings = ProjectionSettings { step, coherence, regularization, order: 1, budget };
        Ok(Box::new(AffineProjection::new(context.create_dictionary()?, context.weighting, settings)))
    }
}
