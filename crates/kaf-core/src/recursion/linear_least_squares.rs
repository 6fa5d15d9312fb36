//! The recursion of RLS, on any features u: R w = r, with R ← γR + u uᴴ from λI and r ← γr + u d*.
//!
//! Only the Cholesky factor of R is kept.

use serde::{Deserialize, Serialize};

use super::Recursion;
use super::lazy_solution::LazySolution;
use super::random_features::FeatureRegression;
use crate::criterion::Weighting;
use crate::features::{Dictionary, FeatureMap};
use crate::numerics::{Cholesky, Vector};
use crate::state::{Persistent, SystemState};
use crate::validation::{require_bounded, require_finite};
use crate::{Result, Scalar};

#[derive(Clone)]
pub(crate) struct LinearLeastSquares<M> {
    pub(super) feature_map: M,
    weighting: Weighting,
    /// √γ and √λ, as they act on the factor.
    root_forgetting: f64,
    root_regularization: f64,
    pub(super) system: Cholesky,
    solution: LazySolution,
    is_first: bool,
    /// The features u of the current sample, and p = L⁻¹u.
    pub(super) u: Vector,
    p: Vector,
    fading_factors: Vector,
}

impl<M> LinearLeastSquares<M> {
    pub fn new<T: Scalar>(feature_map: M, weighting: Weighting, regularization: f64, forgetting: f64) -> Self
    where
        M: FeatureMap<T>,
    {
        let (feature_count, parts) = (feature_map.get_feature_count(), feature_map.get_part_count());
        let mut system = Cholesky::new(parts, T::PARTS);
        system.restore(
            &[],
            &vec![regularization.sqrt().recip(); feature_count],
            Vector::zeros(T::PARTS, feature_count),
        );
        Self {
            feature_map,
            weighting,
            root_forgetting: forgetting.sqrt(),
            root_regularization: regularization.sqrt(),
            system,
            solution: LazySolution::new(),
            is_first: true,
            u: Vector::new(parts),
            p: Vector::new(parts),
            fading_factors: Vector::new(1),
        }
    }

    /// Makes `input` the current sample, and computes its prediction wᴴu and its leverage uᴴR⁻¹u.
    #[inline]
    pub(super) fn project_input<T: Scalar>(&mut self, input: &[T]) -> Result<(T, f64)>
    where
        M: FeatureMap<T>,
    {
        self.feature_map.write_features(input, &mut self.u);
        self.project_features()
    }

    #[inline]
    fn project_features<T: Scalar>(&mut self) -> Result<(T, f64)> {
        self.p.copy_from(&self.u);
        self.system.solve(&mut self.p);
        let leverage = self.p.norm_sqr();
        require_finite("gain", 1e4 * leverage / self.root_forgetting.powi(2))?;
        Ok((require_bounded("prediction", self.system.predict(&self.p))?, leverage))
    }

    /// Learns the current sample, with the weight 1/`noise_variance`.
    #[inline]
    pub(super) fn add_equation<T: Scalar>(&mut self, target: T, noise_variance: f64) {
        // A direction that the input no longer excites fades only until rounding errors would dominate.
        let fading_factors = (self.root_forgetting < 1.0).then(|| {
            self.system.fading(self.root_forgetting, &self.u, self.root_regularization, &mut self.fading_factors);
            &self.fading_factors
        });
        self.system.add_equation(
            &self.u,
            &mut self.p,
            target.conj(),
            noise_variance.clamp(1e-100, 1e280),
            fading_factors,
        );
        self.solution.invalidate_cache();
        self.is_first = false;
    }
}

impl<M: Clone> FeatureRegression for LinearLeastSquares<M> {
    type Map = M;

    fn get_feature_map(&self) -> &M {
        &self.feature_map
    }

    fn get_parts_mut(&mut self) -> (&mut M, &mut Vector) {
        (&mut self.feature_map, &mut self.u)
    }

    #[inline]
    fn learn_target<T: Scalar>(&mut self, target: T) -> Result<T> {
        let (prediction, _) = self.project_features()?;
        let weight = self.weighting.compute_least_squares_weight(self.is_first, (target - prediction).norm_sqr())?;
        self.add_equation(target, weight.recip());
        Ok(prediction)
    }
}

impl<T: Scalar, M: FeatureMap<T>> Recursion<T> for LinearLeastSquares<M> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        self.feature_map.write_features(input, &mut self.u);
        self.learn_target(target)
    }

    fn compute_prediction(&self, input: &[T], u: &mut Vector) -> T {
        self.feature_map.write_features(input, u);
        u.dot::<T>(self.solution.get(&self.system)).conj()
    }

    fn get_coefficients(&self) -> &Vector {
        self.solution.get(&self.system)
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        None
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State {
    pub(super) system: SystemState,
}

impl<M> Persistent for LinearLeastSquares<M> {
    type State = State;

    fn save_state(&self) -> State {
        State { system: SystemState::new(&self.system) }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.is_first = false;
        let feature_count = self.system.len();
        state.system.load_into(&mut self.system, feature_count)
    }
}
