//! The data that every side sees.

use anyhow::Result;
use kaf_core::{Inputs, Scalar};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Inputs and their targets.
#[derive(Clone)]
pub struct Samples<T = f64> {
    pub inputs: Inputs<T>,
    pub targets: Vec<T>,
}

impl<T: Scalar> Samples<T> {
    /// Inputs with parts uniform in ±1, and a smooth function of them plus a little noise.
    pub fn random(count: usize, dimension: usize) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut uniform = || T::from_fn(|_| rng.random_range(-1.0..1.0));
        let mut samples = Self { inputs: Inputs::new(dimension), targets: Vec::new() };
        for _ in 0..count {
            let input: Vec<T> = (0..dimension).map(|_| uniform()).collect();
            let (first, last) = (input[0], input[dimension - 1]);
            let bent = T::from_fn(|part| (2.0 * first.part(part)).sin());
            samples.targets.push(bent + first * last * 0.5 + uniform() * 0.05);
            samples.inputs.push(&input)?;
        }
        Ok(samples)
    }

    /// The first `count` samples, and the rest.
    pub fn split_at(&self, count: usize) -> [Self; 2] {
        [0..count, count..self.targets.len()]
            .map(|range| Self { inputs: self.inputs.slice(range.clone()), targets: self.targets[range].to_vec() })
    }

    /// The inputs and the targets as real numbers.
    pub fn arrays(&self) -> [Vec<f64>; 2] {
        [parts(self.inputs.as_flat()), parts(&self.targets)]
    }
}

/// The real parts of every value, in order.
pub fn parts<T: Scalar>(values: &[T]) -> Vec<f64> {
    values.iter().flat_map(|value| value.parts()).collect()
}
