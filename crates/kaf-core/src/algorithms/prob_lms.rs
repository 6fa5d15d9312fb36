//! Probabilistic LMS, of Fernandez-Bes, Elvira and Van Vaerenbergh.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::numerics::Vector;
use crate::parameter::common::{INTERCEPT, PROCESS_NOISE, REGULARIZATION, TRANSITION};
use crate::parameter::{Parameter, Range};
use crate::recursion::{LinearKalman, WeightCovariance};
use crate::state::{Persistent, validate_field};
use crate::{Result, Scalar};

algorithm! {
    /// Probabilistic LMS: [`Kalman`](crate::Kalman) with the covariance sI, which gives LMS with an adaptive step g.
    ///
    /// ```text
    /// w ← aw                  s ← s + q
    /// g = s/(λ + s‖u‖²)
    /// w ← w + g u(d − wᴴu)*   s ← s(1 − g‖u‖²/L)
    /// ```
    ///
    /// A sample costs O(L) for L weights. Source: <https://doi.org/10.1109/ICASSP.2015.7178361>.
    pub struct ProbLms {
        /// The variance λ of the measurement noise.
        regularization: f64 = REGULARIZATION.with_default("0.01"),
        /// The state transition factor a; 1 is a random walk.
        transition: f64 = TRANSITION,
        /// The variance q of the process noise in each weight.
        process_noise: f64 = PROCESS_NOISE,
        /// The initial variance s of each weight.
        prior_variance: f64 = Parameter::new("prior-variance", Range::NonNegative).with_default("1").with_units(),
        /// Whether to learn a constant term; `true` by default with `scaling=auto`.
        intercept: bool = INTERCEPT,
    }
    name: "prob-lms",
    summary: "linear LMS whose step follows from a Bayesian model",
    takes: [criterion],
}

impl Algorithm for ProbLms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { regularization, transition, process_noise, prior_variance: variance, intercept } = *self;
        let (features, covariance) =
            (context.create_linear_features(intercept), IsotropicCovariance { variance, process_noise });
        Ok(Box::new(LinearKalman::new::<T>(features, context.weighting, transition, regularization, covariance)))
    }
}

#[derive(Clone)]
struct IsotropicCovariance {
    /// s.
    variance: f64,
    process_noise: f64,
}

impl WeightCovariance for IsotropicCovariance {
    fn write_gain(&self, u: &Vector, h: &mut Vector) {
        h.copy_from(u);
        h.scale(self.variance + self.process_noise);
    }

    /// The new s is the mean of the diagonal of the exact covariance.
    fn condition_on_sample(&mut self, h: &Vector, innovation_variance: f64) {
        let reduction = h.norm_sqr() / innovation_variance / h.len() as f64;
        self.variance = (self.variance + self.process_noise - reduction).max(0.0);
    }
}

impl Persistent for IsotropicCovariance {
    type State = f64;

    fn save_state(&self) -> f64 {
        self.variance
    }

    fn load_state(&mut self, variance: f64) -> Result<()> {
        validate_field(variance >= 0.0, "covariance", "must not be negative").map(|()| self.variance = variance)
    }
}
