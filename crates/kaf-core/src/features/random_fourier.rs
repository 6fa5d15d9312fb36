//! The random Fourier features of Rahimi and Recht.

use std::f64::consts::TAU;
use std::sync::Arc;

use rand::distr::StandardUniform;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::FeatureMap;
use crate::numerics::{Cosines, Vector};
use crate::scalar::flat;
use crate::state::{Persistent, validate_field, validate_length};
use crate::validation::require_memory;
use crate::{Result, Scalar};

/// z = √(2/D) cos(Wu + b) on the real parts of u. Then zᵀz′ is an unbiased estimate of the Gaussian kernel.
#[derive(Clone)]
pub(crate) struct RandomFourierFeatures {
    pub cosines: Arc<Cosines>,
}

impl RandomFourierFeatures {
    /// Draws W with normal entries of variance 1/`width`², and b uniformly from [0, 2π).
    pub fn new<T: Scalar>(dimension: usize, feature_count: usize, width: f64, seed: usize) -> Result<Self> {
        let frequency_count = feature_count * dimension * T::PARTS;
        require_memory(0, 2 * frequency_count * size_of::<f64>())?;
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed as u64);
        let phases = Vec::from_fn(feature_count, |_| TAU * generator.sample::<f64, _>(StandardUniform));
        let frequencies = Vec::from_fn(frequency_count, |_| generator.sample::<f64, _>(StandardNormal) / width);
        Ok(Self::from_parts(&frequencies, &phases))
    }

    fn from_parts(frequencies: &[f64], phases: &[f64]) -> Self {
        Self { cosines: Arc::new(Cosines::new(frequencies, phases, (2.0 / phases.len() as f64).sqrt())) }
    }
}

impl<T: Scalar> FeatureMap<T> for RandomFourierFeatures {
    fn get_feature_count(&self) -> usize {
        self.cosines.phases.len()
    }

    fn get_part_count(&self) -> usize {
        1
    }

    #[inline]
    fn write_features(&self, input: &[T], features: &mut Vector) {
        self.cosines.write_values(flat(input), features);
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RandomFourierState {
    frequencies: Vec<f64>,
    phases: Vec<f64>,
}

impl Persistent for RandomFourierFeatures {
    type State = RandomFourierState;

    fn save_state(&self) -> RandomFourierState {
        let frequencies = self.cosines.get_frequencies().collect();
        RandomFourierState { frequencies, phases: self.cosines.phases.to_flat() }
    }

    fn load_state(&mut self, RandomFourierState { frequencies, phases }: RandomFourierState) -> Result<()> {
        validate_length("frequencies", frequencies.len(), self.cosines.get_frequencies().count())?;
        validate_length("phases", phases.len(), self.cosines.phases.len())?;
        let is_bounded = frequencies.iter().all(|frequency| frequency.abs() <= 1e120);
        validate_field(is_bounded, "frequencies", "must be at most 1e120 in magnitude")?;
        *self = Self::from_parts(&frequencies, &phases);
        Ok(())
    }
}
