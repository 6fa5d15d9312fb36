//! A linear recursion on random Fourier features, which are saved with it and computed by block.

use serde::{Deserialize, Serialize};

use super::Recursion;
use crate::features::{Dictionary, RandomFourierFeatures, RandomFourierState};
use crate::numerics::{LANES, Matrix, Vector};
use crate::scalar::flat;
use crate::state::Persistent;
use crate::{Inputs, Result, Scalar};

/// A linear recursion that can learn features computed elsewhere.
pub(crate) trait FeatureRegression: Persistent + Clone {
    type Map;

    fn get_feature_map(&self) -> &Self::Map;

    /// Returns the feature map, and the features of the current sample.
    fn get_parts_mut(&mut self) -> (&mut Self::Map, &mut Vector);

    /// Learns the target of the current sample, and returns its a-priori prediction.
    fn learn_target<T: Scalar>(&mut self, target: T) -> Result<T>;
}

#[derive(Clone)]
pub(crate) struct RandomFeatureRegression<R>(pub R);

impl<T, R> Recursion<T> for RandomFeatureRegression<R>
where
    T: Scalar,
    R: FeatureRegression<Map = RandomFourierFeatures> + Recursion<T>,
{
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        self.0.learn_sample(input, target)
    }

    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        let (mut scratch, mut features) = (Matrix::new(1), [const { Vector::new(1) }; LANES]);
        for (inputs, targets) in inputs.as_flat().chunks(LANES * inputs.dimension()).zip(targets.chunks(LANES)) {
            self.0.get_feature_map().cosines.write_group_values(flat(inputs), &mut scratch, &mut features);
            for (features, &target) in features.iter_mut().zip(targets) {
                std::mem::swap(self.0.get_parts_mut().1, features);
                predictions.push(self.0.learn_target(target)?);
            }
        }
        Ok(())
    }

    fn compute_prediction(&self, input: &[T], features: &mut Vector) -> T {
        self.0.compute_prediction(input, features)
    }

    fn get_coefficients(&self) -> &Vector {
        self.0.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        None
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State<S> {
    features: RandomFourierState,
    linear: S,
}

impl<R: FeatureRegression<Map = RandomFourierFeatures>> Persistent for RandomFeatureRegression<R> {
    type State = State<R::State>;

    fn save_state(&self) -> Self::State {
        State { features: self.0.get_feature_map().save_state(), linear: self.0.save_state() }
    }

    fn load_state(&mut self, state: Self::State) -> Result<()> {
        self.0.get_parts_mut().0.load_state(state.features)?;
        self.0.load_state(state.linear)
    }
}
