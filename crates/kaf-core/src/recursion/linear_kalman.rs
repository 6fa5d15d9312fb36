//! The Kalman filter for weights that follow w ← aw + noise, with an exact or an approximate covariance P.

use serde::{Deserialize, Serialize};

use super::Recursion;
use crate::criterion::Weighting;
use crate::features::{Dictionary, FeatureMap, LinearFeatures};
use crate::numerics::Vector;
use crate::state::{Persistent, load_vector};
use crate::validation::{require_bounded, require_finite};
use crate::{Result, Scalar};

/// The covariance P of the weights, which becomes P⁻ before each sample.
pub(crate) trait WeightCovariance: Persistent + Clone + Send + Sync + 'static {
    /// Writes h = P⁻u.
    fn write_gain(&self, u: &Vector, h: &mut Vector);

    /// P ← P⁻ − h hᴴ/`innovation_variance`.
    fn condition_on_sample(&mut self, h: &Vector, innovation_variance: f64);
}

#[derive(Clone)]
pub(crate) struct LinearKalman<C> {
    features: LinearFeatures,
    weighting: Weighting,
    transition: f64,
    noise_variance: f64,
    covariance: C,
    w: Vector,
    is_first: bool,
    scratch: [Vector; 2],
}

impl<C> LinearKalman<C> {
    pub fn new<T: Scalar>(
        features: LinearFeatures,
        weighting: Weighting,
        transition: f64,
        noise_variance: f64,
        covariance: C,
    ) -> Self {
        let (w, scratch) =
            (Vector::zeros(T::PARTS, FeatureMap::<T>::get_feature_count(&features)), [const { Vector::new(1) }; 2]);
        Self { features, weighting, transition, noise_variance, covariance, w, is_first: true, scratch }
    }
}

impl<T: Scalar, C: WeightCovariance> Recursion<T> for LinearKalman<C> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let [u, h] = &mut self.scratch;
        self.features.write_features(input, u);
        let prediction = require_bounded("prediction", u.dot::<T>(&self.w).conj())?;
        let weight = self.weighting.compute_least_squares_weight(self.is_first, (target - prediction).norm_sqr())?;
        self.covariance.write_gain(u, h);
        let innovation_variance =
            require_finite("variance", u.real_dot(h))?.abs() + (self.noise_variance / weight).clamp(1e-100, 1e280);
        let update = (target - prediction * self.transition).conj() * innovation_variance.recip();
        let gain_energy = h.norm_sqr();
        require_bounded("covariance", gain_energy / innovation_variance)?;
        require_bounded("update", update * gain_energy.sqrt())?;

        self.w.scale(self.transition);
        self.w.add_scaled(h, update);
        self.covariance.condition_on_sample(h, innovation_variance);
        self.is_first = false;
        Ok(prediction)
    }

    fn compute_prediction(&self, input: &[T], u: &mut Vector) -> T {
        self.features.write_features(input, u);
        u.dot::<T>(&self.w).conj()
    }

    fn get_coefficients(&self) -> &Vector {
        &self.w
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        None
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State<S> {
    coefficients: Vec<f64>,
    covariance: S,
}

impl<C: WeightCovariance> Persistent for LinearKalman<C> {
    type State = State<C::State>;

    fn save_state(&self) -> Self::State {
        State { coefficients: self.w.to_flat(), covariance: self.covariance.save_state() }
    }

    fn load_state(&mut self, state: Self::State) -> Result<()> {
        self.is_first = false;
        self.w = load_vector("coefficients", &state.coefficients, self.w.parts(), self.w.len())?;
        self.covariance.load_state(state.covariance)
    }
}
