//! Seeded data and comparisons.

use kaf_quat::{Inputs, Quaternion, Scalar};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn real(&mut self) -> f64 {
        StandardNormal.sample(&mut self.0)
    }

    /// A circular Gaussian quaternion of unit power.
    pub fn quaternion(&mut self) -> Quaternion {
        Quaternion::from_fn(|_| 0.5 * self.real())
    }

    pub fn vector(&mut self, len: usize) -> Vec<Quaternion> {
        (0..len).map(|_| self.quaternion()).collect()
    }

    /// Inputs with targets that are unrelated to them, so that no error is small by luck.
    pub fn samples(&mut self, count: usize, taps: usize) -> (Inputs<Quaternion>, Vec<Quaternion>) {
        let inputs = Inputs::from_flat(self.vector(count * taps), taps).unwrap();
        (inputs, self.vector(count))
    }
}

/// aᴴb.
pub fn inner(a: &[Quaternion], b: &[Quaternion]) -> Quaternion {
    a.iter().zip(b).map(|(a, &b)| a.conj() * b).sum()
}

#[track_caller]
pub fn assert_close(actual: Quaternion, expected: Quaternion, tolerance: f64) {
    assert!((actual - expected).norm() <= tolerance, "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_all_close(actual: &[Quaternion], expected: &[Quaternion], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (&actual, &expected) in actual.iter().zip(expected) {
        assert_close(actual, expected, tolerance);
    }
}
