//! KRMC.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{Correntropy, Weighting};
use crate::parameter::common::{BANDWIDTH, MATRIX_CAPACITY, REGULARIZATION, REGULARIZER_FORGETTING};
use crate::recursion::{GrowingLeastSquares, Ridge};
use crate::{Result, Scalar};

algorithm! {
    /// Kernel recursive maximum correntropy: [`Krls`](crate::Krls) with Dᵢᵢ = γⁱλ/w(eᵢ), where
    /// w = exp(−|e|²/2h²) is the [`Correntropy`] weight.
    pub struct Krmc {
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.1"),
        /// The scale h beyond which errors are ignored.
        bandwidth: f64 = BANDWIDTH,
        /// The factor γ that fades the regulariser; 1 keeps it constant.
        forgetting: f64 = REGULARIZER_FORGETTING,
        /// The maximum number of samples; one more is an error.
        capacity: usize = MATRIX_CAPACITY,
    }
    name: "krmc",
    summary: "kernel recursive maximum correntropy",
    takes: [kernel],
}

impl Algorithm for Krmc {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(Correntropy::new(self.bandwidth)?);
        let ridge = Ridge::new(weighting, self.regularization, self.forgetting);
        Ok(Box::new(GrowingLeastSquares::new(context.create_definite_dictionary()?, ridge, self.capacity)))
    }
}
