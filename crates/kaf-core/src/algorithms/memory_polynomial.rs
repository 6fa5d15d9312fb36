//! The memory polynomial, and its generalized form (GMP).

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::EnvelopeFeatures;
use crate::parameter::common::{FORGETTING, INTERCEPT, REGULARIZATION};
use crate::parameter::{Parameter, Range};
use crate::recursion::LinearLeastSquares;
use crate::{Result, Scalar};

algorithm! {
    /// [`Rls`](crate::Rls) on the terms uₘ|uₘ|ᵏ for 0 ≤ k < p: the usual model of a power amplifier in complex baseband.
    ///
    /// With cross terms it also has uₘ|uₙ|ᵏ for the entries n near m, and is the generalized memory polynomial of
    /// <https://doi.org/10.1109/TSP.2006.879264>. It has at most 4096 terms.
    pub struct MemoryPolynomial {
        /// The highest degree p of a term.
        degree: usize = Parameter::new("degree", Range::Count(15)).with_default("5"),
        /// Whether to multiply each entry by the envelopes of its neighbours too.
        cross_terms: bool = Parameter::new("cross-terms", Range::Flag).with_default("false"),
        /// The maximum distance, in entries, between an entry and the envelope of a cross term.
        cross_lags: usize = Parameter::new("cross-lags", Range::Count(64)).with_default("1"),
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.001"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("1"),
        /// Whether to learn a constant term; `true` by default with `scaling=auto`.
        intercept: bool = INTERCEPT,
    }
    name: "memory-polynomial",
    summary: "RLS on a memory polynomial, with optional cross terms (GMP)",
    takes: [criterion],
}

impl Algorithm for MemoryPolynomial {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let (linear, cross_lags) =
            (context.create_linear_features(self.intercept), if self.cross_terms { self.cross_lags } else { 0 });
        let features = EnvelopeFeatures::new::<T>(linear, self.degree, cross_lags)?;
        Ok(Box::new(LinearLeastSquares::new::<T>(features, context.weighting, self.regularization, self.forgetting)))
    }
}
