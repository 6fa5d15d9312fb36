//! KRGMN.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{MixedNorm, Weighting};
use crate::parameter::common::{MATRIX_CAPACITY, OMEGA, P, Q, REGULARIZATION, REGULARIZER_FORGETTING};
use crate::recursion::{GrowingLeastSquares, Ridge};
use crate::{Result, Scalar};

algorithm! {
    /// Kernel recursive generalised mixed norm: [`Krls`](crate::Krls) with Dᵢᵢ = γⁱλ/w(eᵢ), where
    /// w = ω|e|^(p−2) + (1−ω)|e|^(q−2) is the [`MixedNorm`] weight.
    pub struct Krgmn {
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.45"),
        /// The share ω of the criterion's first term.
        omega: f64 = OMEGA,
        /// The power of the first norm.
        p: f64 = P,
        /// The power of the second norm.
        q: f64 = Q,
        /// The factor γ that fades the regulariser; 1 keeps it constant.
        forgetting: f64 = REGULARIZER_FORGETTING,
        /// The maximum number of samples; one more is an error.
        capacity: usize = MATRIX_CAPACITY,
    }
    name: "krgmn",
    summary: "kernel recursive generalised mixed norm",
    takes: [kernel],
}

impl Algorithm for Krgmn {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(MixedNorm::new(self.omega, self.p, self.q)?);
        let ridge = Ridge::new(weighting, self.regularization, self.forgetting);
        Ok(Box::new(GrowingLeastSquares::new(context.create_definite_dictionary()?, ridge, self.capacity)))
    }
}
