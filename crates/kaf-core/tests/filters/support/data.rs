//! Seeded samples.

use std::ops::Range;

use kaf_core::{Inputs, Scalar};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A circular Gaussian value of power `deviation`².
    pub fn normal<T: Scalar>(&mut self, deviation: f64) -> T {
        T::from_fn(|_| StandardNormal.sample(&mut self.0)) * (deviation / (T::PARTS as f64).sqrt())
    }
}

#[derive(Clone)]
pub struct Data<T: Scalar> {
    pub inputs: Inputs<T>,
    pub targets: Vec<T>,
}

impl<T: Scalar> Data<T> {
    pub fn new(samples: impl IntoIterator<Item = (Vec<T>, T)>) -> Self {
        let (rows, targets): (Vec<_>, _) = samples.into_iter().unzip();
        Self { inputs: Inputs::from_rows(&rows).unwrap(), targets }
    }

    /// Gaussian inputs through a fixed nonlinear system whose factors do not commute, with no noise.
    pub fn clean(seed: u64, count: usize, taps: usize) -> Self {
        let mut random = Random::new(seed);
        let a = T::from_fn(|part| [0.8, -0.5, 0.3, 0.4][part]);
        let b = T::from_fn(|part| [0.4, 0.2, -0.3, 0.1][part]);
        Self::new((0..count).map(|_| {
            let u: Vec<T> = (0..taps).map(|_| random.normal(0.7)).collect();
            let d = a * u[0] + u[taps - 1] * b * u[0] + b * (2.0 * u[0].part(0)).sin();
            (u, d)
        }))
    }

    /// The same without the far tails, where a few lone inputs would decide a filter's mean error.
    pub fn compact(seed: u64, count: usize, taps: usize) -> Self {
        let data = Self::clean(seed, 2 * count, taps);
        let central = data.iter().filter(|(u, _)| u.iter().all(|x| x.norm_sqr() < 1.4));
        Self::new(central.take(count).map(|(u, d)| (u.to_vec(), d)))
    }

    /// Two taps, and noise about 17 dB below the signal.
    pub fn noisy(seed: u64, count: usize) -> Self {
        Self::clean(seed, count, 2).with_noise(0.1)
    }

    pub fn with_noise(self, deviation: f64) -> Self {
        let mut random = Random::new(1000);
        self.map_targets(|_, d| d + random.normal(deviation))
    }

    /// Adds Gaussian noise to every 20th target.
    pub fn with_outliers(self, deviation: f64) -> Self {
        let mut random = Random::new(2000);
        self.map_targets(|t, d| if t % 20 == 19 { d + random.normal(deviation) } else { d })
    }

    pub fn map_targets(mut self, mut change: impl FnMut(usize, T) -> T) -> Self {
        for (t, d) in self.targets.iter_mut().enumerate() {
            *d = change(t, *d);
        }
        self
    }

    pub fn map_inputs(&self, change: impl Fn(T) -> T) -> Self {
        Self::new(self.iter().map(|(u, d)| (u.iter().map(|&x| change(x)).collect(), d)))
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[T], T)> {
        self.inputs.iter().zip(self.targets.iter().copied())
    }

    pub fn rows(&self) -> Vec<Vec<T>> {
        self.inputs.iter().map(<[T]>::to_vec).collect()
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { inputs: self.inputs.slice(range.clone()), targets: self.targets[range].to_vec() }
    }
}
