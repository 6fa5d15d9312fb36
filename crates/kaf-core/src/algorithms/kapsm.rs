//! The kernel adaptive projected subgradient method, of Slavakis, Theodoridis and Yamada.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::numerics::Vector;
use crate::parameter::common::{GRADIENT_CAPACITY, OPTIONAL_WINDOW, ORDER, STEP};
use crate::parameter::{FromValue, NONE, Parameter, Range};
use crate::recursion::{GradientStep, IncrementRule, MultiSampleGradient, MultiSampleSettings, RecentSamples};
use crate::sparsification::SizeLimit;
use crate::{Result, Scalar, Value};

algorithm! {
    /// The kernel adaptive projected subgradient method: each input becomes a centre, and the function moves by the
    /// mean of its subgradient projections for the latest p samples.
    ///
    /// ```text
    /// aᵢ ← aᵢ + μ r(eᵢ)*/(p κ(uᵢ,uᵢ))       r is given by the loss
    /// a  ← a · min(1, max-norm/√(aᴴKa))
    /// ```
    ///
    /// A sample costs O(n + p²). Source: <https://doi.org/10.1109/TSP.2008.917376>.
    pub struct Kapsm {
        /// The step size μ.
        step: f64 = STEP.with_default("0.5"),
        /// The number p of latest samples in each update.
        order: usize = ORDER.with_default("10"),
        /// The loss whose subgradient is followed.
        loss: KapsmLoss = Parameter::new("loss", Range::Choice(&LOSS_NAMES)).with_default("l2"),
        /// The error t at which the `huber` loss becomes linear.
        huber_threshold: f64 = Parameter::new("huber-threshold", Range::Positive).with_default("1").with_units(),
        /// The maximum norm of the function; `none` for no limit.
        max_norm: Option<f64> = Parameter::new("max-norm", Range::Positive).with_default(NONE).with_units(),
        /// The number of latest samples that are kept; `none` keeps all.
        window: Option<usize> = OPTIONAL_WINDOW,
        /// The maximum number of samples without a window; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "kapsm",
    summary: "kernel adaptive projected subgradient method",
    takes: [kernel, criterion],
}

/// The loss of [`Kapsm`], with its projection step r(e).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KapsmLoss {
    /// The squared error: r = e/2.
    L2,
    /// The absolute error: r = e.
    L1,
    /// Huber's loss: r = e − c/2, where c is e clipped to the magnitude t.
    Huber,
}

const LOSS_NAMES: [&str; 3] = ["l2", "l1", "huber"];

impl FromValue for KapsmLoss {
    fn from_value(value: &Value) -> Option<Self> {
        [Self::L2, Self::L1, Self::Huber].into_iter().find(|&loss| *value == loss.into())
    }
}

impl From<KapsmLoss> for Value {
    fn from(loss: KapsmLoss) -> Self {
        LOSS_NAMES[loss as usize].into()
    }
}

impl Algorithm for Kapsm {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let dictionary = context.create_definite_dictionary()?;
        let threshold = match self.loss {
            KapsmLoss::L2 => f64::INFINITY,
            KapsmLoss::L1 => 0.0,
            KapsmLoss::Huber => self.huber_threshold,
        };
        let rule =
            SubgradientRule { gradient: GradientStep { step: self.step, weighting: context.weighting }, threshold };
        let limit = SizeLimit::new(self.window, self.capacity);
        let settings = MultiSampleSettings { order: self.order, limit, decay: 1.0, max_norm: self.max_norm };
        Ok(Box::new(MultiSampleGradient::new(dictionary, rule, settings)?))
    }
}

#[derive(Clone)]
struct SubgradientRule {
    gradient: GradientStep,
    /// Huber's t. The other two losses are its limits.
    threshold: f64,
}

impl<T: Scalar> IncrementRule<T> for SubgradientRule {
    fn write_increments(&mut self, samples: RecentSamples<T>, increments: &mut Vector) -> Result<()> {
        for (index, (&error, column)) in samples.errors.iter().zip(samples.gram).enumerate() {
            let clipped_share = (self.threshold / error.norm_sqr().sqrt()).min(1.0);
            let energy = samples.errors.len() as f64 * column.get::<f64>(index);
            increments.push(self.gradient.compute_normalized_update(error, energy)? * (1.0 - 0.5 * clipped_share));
        }
        Ok(())
    }
}
