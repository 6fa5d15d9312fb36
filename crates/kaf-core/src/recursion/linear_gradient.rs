//! The recursion of LMS and NLMS, on any features u: w ← w + μ w(e) u e*, with μ divided by ε + ‖u‖² for NLMS.

use serde::{Deserialize, Serialize};

use super::random_features::FeatureRegression;
use super::{GradientStep, Recursion};
use crate::features::{Dictionary, FeatureMap};
use crate::numerics::Vector;
use crate::state::{Persistent, load_vector};
use crate::validation::require_bounded;
use crate::{Result, Scalar};

#[derive(Clone)]
pub(crate) struct LinearGradient<M> {
    feature_map: M,
    gradient: GradientStep,
    /// The ε of NLMS.
    normalization: Option<f64>,
    w: Vector,
    u: Vector,
}

impl<M> LinearGradient<M> {
    pub fn new<T: Scalar>(feature_map: M, gradient: GradientStep, normalization: Option<f64>) -> Self
    where
        M: FeatureMap<T>,
    {
        let w = Vector::zeros(T::PARTS, feature_map.get_feature_count());
        Self { feature_map, gradient, normalization, w, u: Vector::new(1) }
    }
}

impl<M: Clone> FeatureRegression for LinearGradient<M> {
    type Map = M;

    fn get_feature_map(&self) -> &M {
        &self.feature_map
    }

    fn get_parts_mut(&mut self) -> (&mut M, &mut Vector) {
        (&mut self.feature_map, &mut self.u)
    }

    #[inline]
    fn learn_target<T: Scalar>(&mut self, target: T) -> Result<T> {
        let prediction = require_bounded("prediction", self.u.dot::<T>(&self.w).conj())?;
        let energy = self.normalization.map_or(1.0, |epsilon| epsilon + self.u.norm_sqr());
        self.w.add_scaled(&self.u, self.gradient.compute_normalized_update(target - prediction, energy)?);
        Ok(prediction)
    }
}

impl<T: Scalar, M: FeatureMap<T>> Recursion<T> for LinearGradient<M> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        self.feature_map.write_features(input, &mut self.u);
        self.learn_target(target)
    }

    fn compute_prediction(&self, input: &[T], u: &mut Vector) -> T {
        self.feature_map.write_features(input, u);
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
pub(crate) struct State {
    coefficients: Vec<f64>,
}

impl<M> Persistent for LinearGradient<M> {
    type State = State;

    fn save_state(&self) -> State {
        State { coefficients: self.w.to_flat() }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.w = load_vector("coefficients", &state.coefficients, self.w.parts(), self.w.len())?;
        Ok(())
    }
}
