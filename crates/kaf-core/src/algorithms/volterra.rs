//! The Volterra filter.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::VolterraFeatures;
use crate::parameter::common::{FORGETTING, REGULARIZATION};
use crate::parameter::{Parameter, Range};
use crate::recursion::LinearLeastSquares;
use crate::{Result, Scalar};

algorithm! {
    /// [`Rls`](crate::Rls) on every monomial in the real parts of the input, up to a degree: a truncated Volterra series.
    ///
    /// With n real parts and the degree p it has (n + p)!/(n! p!) terms, the constant included, and at most 4096.
    /// Source: <https://doi.org/10.1109/79.127998>.
    pub struct Volterra {
        /// The highest degree p of a monomial.
        degree: usize = Parameter::new("degree", Range::Count(15)).with_default("3"),
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.001"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("1"),
    }
    name: "volterra",
    summary: "RLS on a truncated Volterra series",
    takes: [criterion],
}

impl Algorithm for Volterra {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let features = VolterraFeatures::new::<T>(context.dimension, self.degree)?;
        Ok(Box::new(LinearLeastSquares::new::<T>(features, context.weighting, self.regularization, self.forgetting)))
    }
}
