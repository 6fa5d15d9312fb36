//! KRMVLC: Algorithm 1 of <https://doi.org/10.3390/sym11091067>.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::{VersoriaLike, Weighting};
use crate::parameter::common::{MATRIX_CAPACITY, OMEGA, REGULARIZATION, REGULARIZER_FORGETTING, TAU, XI};
use crate::recursion::{GrowingLeastSquares, Ridge};
use crate::{Result, Scalar};

algorithm! {
    /// Kernel recursive maximum Versoria-like criterion: kernel least squares in which each sample has a weight.
    ///
    /// For sample i, with the kernel row k and the a-priori error e = d − aᴴk:
    ///
    /// ```text
    /// w(e) = ω/(|e|² + 2ξ²) + (1 − ω)τ/(1 + τ|e|²)²      the weight of VersoriaLike; 1 for the first sample
    /// Dᵢᵢ  = γⁱλ/w(e)                                    a large error raises the sample's own regulariser
    /// a    = (K + D)⁻¹d*
    /// ```
    ///
    /// This is Algorithm 1 of <https://doi.org/10.3390/sym11091067>, and the defaults are that paper's. The paper
    /// updates (K + D)⁻¹; here its Cholesky factor gains a row, which gives the same predictions.
    pub struct Krmvlc {
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.45"),
        /// The share ω of the criterion's first term.
        omega: f64 = OMEGA,
        /// The Versoria shape τ; errors beyond 1/√τ count less.
        tau: f64 = TAU,
        /// The scale ξ of the logarithmic term.
        xi: f64 = XI,
        /// The factor γ that fades the regulariser; 1 keeps it constant.
        forgetting: f64 = REGULARIZER_FORGETTING,
        /// The maximum number of samples; one more is an error.
        capacity: usize = MATRIX_CAPACITY,
    }
    name: "krmvlc",
    summary: "kernel recursive maximum Versoria-like criterion",
    takes: [kernel],
}

impl Algorithm for Krmvlc {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let weighting = Weighting::new(VersoriaLike::new(self.omega, self.tau, self.xi)?);
        let ridge = Ridge::new(weighting, self.regularization, self.forgetting);
        Ok(Box::new(GrowingLeastSquares::new(context.create_definite_dictionary()?, ridge, self.capacity)))
    }
}
