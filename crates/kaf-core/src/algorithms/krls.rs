//! KRLS, and the quaternion KRLS of the GHR-calculus paper.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{MATRIX_CAPACITY, REGULARIZATION, REGULARIZER_FORGETTING};
use crate::recursion::{GrowingLeastSquares, Ridge};
use crate::{Result, Scalar};

algorithm! {
    /// Kernel recursive least squares: y = aᴴk with a = (K + D)⁻¹d* and Dᵢᵢ = γⁱλ.
    ///
    /// A sample costs O(n²), memory is n²/2 numbers, and n grows with every sample. On quaternions
    /// this is the quaternion KRLS of <https://doi.org/10.1016/j.sigpro.2020.107810>.
    pub struct Krls {
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.1"),
        /// The factor γ that fades the regulariser; 1 keeps it constant.
        forgetting: f64 = REGULARIZER_FORGETTING,
        /// The maximum number of samples; one more is an error.
        capacity: usize = MATRIX_CAPACITY,
    }
    name: "krls",
    summary: "kernel recursive least squares",
    takes: [kernel, criterion],
}

impl Algorithm for Krls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let ridge = Ridge::new(context.weighting.clone(), self.regularization, self.forgetting);
        Ok(Box::new(GrowingLeastSquares::new(context.create_definite_dictionary()?, ridge, self.capacity)))
    }
}
