//! NLMS.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{INTERCEPT, OPTIONAL_REGULARIZATION, STEP};
use crate::recursion::{GradientStep, LinearGradient};
use crate::{Result, Scalar};

algorithm! {
    /// Linear normalised least mean squares: w ← w + μ u e*/(ε + ‖u‖²).
    pub struct Nlms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.5"),
        /// The ε added to the normalising term.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("0.001"),
        /// Whether to learn a constant term; `true` by default with `scaling=auto`.
        intercept: bool = INTERCEPT,
    }
    name: "nlms",
    summary: "linear normalised least mean squares",
    takes: [criterion],
}

impl Algorithm for Nlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let features = context.create_linear_features(self.intercept);
        let gradient = GradientStep { step: self.step, weighting: context.weighting };
        Ok(Box::new(LinearGradient::new::<T>(features, gradient, Some(self.regularization))))
    }
}
