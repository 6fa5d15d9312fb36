//! LMS, of Widrow and Hoff.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::GridUnit;
use crate::parameter::common::{INTERCEPT, STEP, STEP_GRID};
use crate::recursion::{GradientStep, LinearGradient};
use crate::{Result, Scalar};

algorithm! {
    /// Linear least mean squares: w ← w + μ u e*. On quaternions this is QLMS.
    pub struct Lms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.01").with_grid(STEP_GRID.with_unit(GridUnit::InverseSquaredDistance)),
        /// Whether to learn a constant term; `true` by default with `scaling=auto`.
        intercept: bool = INTERCEPT,
    }
    name: "lms",
    summary: "linear least mean squares",
    takes: [criterion],
}

impl Algorithm for Lms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let features = context.create_linear_features(self.intercept);
        let gradient = GradientStep { step: self.step, weighting: context.weighting };
        Ok(Box::new(LinearGradient::new::<T>(features, gradient, None)))
    }
}
