//! Reduces an oversampled signal to two values per symbol.

use serde::{Deserialize, Serialize};

use super::config::EqualizerConfig;
use crate::Scalar;

/// Averages the samples of each half of a symbol period. With one or two samples per symbol, it changes nothing.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decimator<T> {
    pub sample_count: u64,
    /// The sum of the samples of the incomplete value.
    sum: T,
}

impl<T: Scalar> Decimator<T> {
    pub fn new() -> Self {
        Self { sample_count: 0, sum: T::ZERO }
    }

    /// Takes one sample, and returns the value that it completes, if any.
    pub fn push(&mut self, sample: T, config: &EqualizerConfig) -> Option<T> {
        let (period, first_half) = (config.samples_per_symbol, config.samples_per_symbol.div_ceil(2));
        let position = (self.sample_count % period as u64) as usize + 1;
        self.sample_count += 1;
        self.sum += sample;
        let count = match position {
            _ if position == first_half => first_half,
            _ if position == period => period - first_half,
            _ => return None,
        };
        Some(std::mem::replace(&mut self.sum, T::ZERO) * (count as f64).recip())
    }
}
