//! KRLS-T with robust sample weights.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{BUDGET, FORGETTING, REGULARIZATION};
use crate::parameter::{Parameter, Range};
use crate::recursion::{KernelTracker, TrackerSettings};
use crate::{Result, Scalar};

algorithm! {
    /// [`KrlsT`](crate::KrlsT) that weights each sample by its error relative to the predicted standard deviation.
    ///
    /// It ignores outliers of any size, and still follows an abrupt change.
    pub struct RobustKrlsT {
        /// The noise variance λ, relative to the signal's power.
        regularization: f64 = REGULARIZATION.with_default("0.01"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("0.999"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("100"),
        /// Errors beyond this many predicted standard deviations lose weight.
        cutoff: f64 = Parameter::new("cutoff", Range::Positive).with_default("3"),
    }
    name: "robust-krls-t",
    summary: "krls-t that ignores outliers, with no error scale to set",
    takes: [kernel],
}

impl Algorithm for RobustKrlsT {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { regularization: noise_variance, forgetting, budget, cutoff } = *self;
        let settings =
            TrackerSettings { noise_variance, forgetting, budget, cutoff, agility: 0.0, extrapolates: false };
        Ok(Box::new(KernelTracker::new(context.create_definite_dictionary()?, context.weighting, settings)))
    }
}
