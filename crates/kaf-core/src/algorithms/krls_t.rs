//! KRLS-T, of Van Vaerenbergh, Lázaro-Gredilla and Santamaría.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{BUDGET, FORGETTING, OPTIONAL_REGULARIZATION};
use crate::recursion::{KernelTracker, TrackerSettings};
use crate::{Result, Scalar};

algorithm! {
    /// The kernel RLS tracker: a Gaussian process that forgets towards its prior, and has a
    /// [`forecast`](crate::AdaptiveFilter::forecast) variance.
    ///
    /// With the mean z and the covariance P in the orthonormal coordinates v of the dictionary:
    ///
    /// ```text
    /// z ← √γ z,          P ← γP + (1 − γ)I       forget
    /// h = Pv,            s = vᴴh + λ             with the input as a new coordinate
    /// z ← z + h e*/s,    P ← P − h hᴴ/s          condition; then prune to the budget
    /// ```
    ///
    /// A sample costs O(m²) for a budget of m. Source: <https://doi.org/10.1109/TNNLS.2012.2200500>.
    pub struct KrlsT {
        /// The noise variance λ, relative to the signal's power.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("0.01"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("0.999"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("100"),
    }
    name: "krls-t",
    summary: "Bayesian kernel RLS tracker, with a budget and a predictive variance",
    takes: [kernel, criterion],
}

impl Algorithm for KrlsT {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { regularization: noise_variance, forgetting, budget } = *self;
        let settings =
            TrackerSettings { noise_variance, forgetting, budget, cutoff: 0.0, agility: 0.0, extrapolates: false };
        Ok(Box::new(KernelTracker::new(context.create_definite_dictionary()?, context.weighting, settings)))
    }
}
