//! RLS, and the QRLS of the GHR-calculus paper.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{FORGETTING, INTERCEPT, REGULARIZATION};
use crate::recursion::LinearLeastSquares;
use crate::{Result, Scalar};

algorithm! {
    /// Linear recursive least squares: w = R⁻¹r, with R ← γR + u uᴴ from λI and r ← γr + u d*.
    ///
    /// On quaternions this is the QRLS of <https://doi.org/10.1016/j.sigpro.2020.107810>.
    pub struct Rls {
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.001").with_explicit_tuning(),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("1"),
        /// Whether to learn a constant term; `true` by default with `scaling=auto`.
        intercept: bool = INTERCEPT,
    }
    name: "rls",
    summary: "linear recursive least squares",
    takes: [criterion],
}

impl Algorithm for Rls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let features = context.create_linear_features(self.intercept);
        Ok(Box::new(LinearLeastSquares::new::<T>(features, context.weighting, self.regularization, self.forgetting)))
    }
}
