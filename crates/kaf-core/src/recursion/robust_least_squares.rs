//! Affine RLS that resists gross outliers in the target and in the input.

use serde::{Deserialize, Serialize};

use super::robust_variance::{RobustVarianceEstimator, VarianceState};
use super::sample_weights::SampleWeights;
use super::{LinearLeastSquares, Recursion, linear_least_squares};
use crate::criterion::{Squared, Weighting};
use crate::features::{FeatureMap, RealAffineFeatures};
use crate::numerics::Vector;
use crate::state::{Persistent, SystemState, validate_positive};
use crate::{Result, Scalar};

/// The regulariser, for inputs of about unit size.
const REGULARIZATION: f64 = 1e-3;

/// An input with more than this multiple of the mean energy is down-weighted, to bound its leverage.
const MAX_ENERGY_RATIO: f64 = 10.0;

/// The smoothing factor of the mean energy.
const ENERGY_SMOOTHING: f64 = 0.02;

#[derive(Clone)]
pub(crate) struct RobustLeastSquares {
    equations: LinearLeastSquares<RealAffineFeatures>,
    /// The mean of |e|² over its predicted variance.
    pub errors: RobustVarianceEstimator,
    mean_energy: f64,
}

impl RobustLeastSquares {
    pub fn new<T: Scalar>(dimension: usize, forgetting: f64) -> Self {
        let features = RealAffineFeatures { dimension };
        Self {
            equations: LinearLeastSquares::new::<T>(features, Weighting::new(Squared), REGULARIZATION, forgetting),
            errors: RobustVarianceEstimator::new(T::DOMAIN),
            mean_energy: FeatureMap::<T>::get_feature_count(&features) as f64,
        }
    }

    /// Makes `input` the current sample, and computes its prediction and its leverage. Nothing is learned.
    #[inline]
    pub fn project_input<T: Scalar>(&mut self, input: &[T]) -> Result<(T, f64)> {
        self.equations.project_input(input)
    }

    /// Learns the current sample. Only the innovation weight applies: the long memory averages moderate errors
    /// away, so on clean data the filter equals plain RLS, rare events included.
    #[inline]
    pub fn learn_target<T: Scalar>(&mut self, target: T, squared_error: f64, leverage: f64, weights: SampleWeights) {
        let energy = self.equations.u.norm_sqr();
        let clipped_energy = energy.min(MAX_ENERGY_RATIO * self.mean_energy);
        self.mean_energy += ENERGY_SMOOTHING * (clipped_energy - self.mean_energy);
        self.errors.add_square(squared_error / (1.0 + leverage));
        let noise_variance = ((1.0 + leverage) / weights.innovation_weight - leverage).max(1.0);
        self.equations.add_equation(target, noise_variance * (energy / clipped_energy).powi(2));
    }

    pub fn compute_prediction<T: Scalar>(&self, input: &[T], scratch: &mut Vector) -> T {
        self.equations.compute_prediction(input, scratch)
    }

    /// Computes the prediction and its variance.
    pub fn compute_forecast<T: Scalar>(&self, input: &[T], p: &mut Vector) -> (T, f64) {
        self.equations.feature_map.write_features(input, p);
        self.equations.system.solve(p);
        (self.equations.system.predict(p), self.errors.variance * (1.0 + p.norm_sqr()))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct RobustLeastSquaresState {
    system: SystemState,
    errors: VarianceState,
    mean_energy: f64,
}

impl Persistent for RobustLeastSquares {
    type State = RobustLeastSquaresState;

    fn save_state(&self) -> Self::State {
        let (system, errors) = (self.equations.save_state().system, self.errors.save_state());
        RobustLeastSquaresState { system, errors, mean_energy: self.mean_energy }
    }

    fn load_state(&mut self, state: Self::State) -> Result<()> {
        validate_positive("mean-energy", &[state.mean_energy], 1)?;
        self.mean_energy = state.mean_energy;
        self.errors.load_state(state.errors)?;
        self.equations.load_state(linear_least_squares::State { system: state.system })
    }
}
