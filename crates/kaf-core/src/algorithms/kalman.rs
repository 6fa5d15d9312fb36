//! The Kalman filter for the weights of a linear model.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::FeatureMap;
use crate::numerics::{Covariance, Vector};
use crate::parameter::common::{INTERCEPT, PROCESS_NOISE, REGULARIZATION, TRANSITION};
use crate::recursion::{LinearKalman, WeightCovariance};
use crate::state::{Persistent, validate_length};
use crate::validation::require_memory;
use crate::{Result, Scalar};

algorithm! {
    /// The Kalman filter for linear weights that drift, from w = 0 and P = I.
    ///
    /// ```text
    /// w ← aw                P ← a²P + qI
    /// g = Pu/(λ + uᴴPu)
    /// w ← w + g(d − wᴴu)*   P ← P − g uᴴP
    /// ```
    ///
    /// With a = 1 and q = 0 it is [`Rls`](crate::Rls). Source: <https://doi.org/10.1115/1.3662552>.
    pub struct Kalman {
        /// The variance λ of the measurement noise.
        regularization: f64 = REGULARIZATION.with_default("0.01"),
        /// The state transition factor a; 1 is a random walk.
        transition: f64 = TRANSITION,
        /// The variance q of the process noise in each weight.
        process_noise: f64 = PROCESS_NOISE,
        /// Whether to learn a constant term; `true` by default with `scaling=auto`.
        intercept: bool = INTERCEPT,
    }
    name: "kalman",
    summary: "the Kalman filter for linear weights that drift",
    takes: [criterion],
}

impl Algorithm for Kalman {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { regularization, transition, process_noise, intercept } = *self;
        let features = context.create_linear_features(intercept);
        let (order, parts) = (FeatureMap::<T>::get_feature_count(&features), T::PARTS);
        require_memory(0, order * order / 2 * size_of::<T>())?;
        let matrix = Covariance::create_identity(parts, order);
        let covariance = FullCovariance { matrix, order, parts, decay: transition * transition, process_noise };
        Ok(Box::new(LinearKalman::new::<T>(features, context.weighting, transition, regularization, covariance)))
    }
}

#[derive(Clone)]
struct FullCovariance {
    matrix: Covariance,
    order: usize,
    parts: usize,
    /// a².
    decay: f64,
    process_noise: f64,
}

impl WeightCovariance for FullCovariance {
    fn write_gain(&self, u: &Vector, h: &mut Vector) {
        self.matrix.times(u, h);
        h.scale(self.decay);
        h.add_scaled(u, self.process_noise);
    }

    fn condition_on_sample(&mut self, h: &Vector, innovation_variance: f64) {
        self.matrix.update(self.decay, self.process_noise, h, innovation_variance.recip());
    }
}

impl Persistent for FullCovariance {
    type State = Vec<f64>;

    fn save_state(&self) -> Vec<f64> {
        self.matrix.to_flat()
    }

    fn load_state(&mut self, values: Vec<f64>) -> Result<()> {
        validate_length("covariance", values.len(), self.order * (self.order + 1) / 2 * self.parts)?;
        self.matrix = Covariance::from_flat(self.parts, self.order, &values);
        Ok(())
    }
}
