//! Elementwise operations on vectors, and selection of their entries.

use fearless_simd::prelude::*;

use super::pack::*;
use super::simd::vectorized;
use super::{Vector, exp};
use crate::Scalar;

impl Vector {
    #[inline]
    pub fn add_to_entry<T: Scalar>(&mut self, index: usize, increment: T) {
        self.set(index, self.get::<T>(index) + increment);
    }

    /// Replaces the contents with |xᵢ|.
    pub fn set_magnitudes(&mut self, x: &Self) {
        self.reshape(1, x.len);
        vectorized!(simd, P = x.parts => for (out, x) in self.lines.iter_mut().zip(packs::<P>(&x.lines)) {
            let x = load(simd, x);
            (if P == 1 { x[0].abs() } else { norm_sqr(x).sqrt() }).store_array(&mut out.0);
        });
    }

    /// selfᵢ ← selfᵢ · factorᵢ, for real `factors`.
    pub fn multiply_entries(&mut self, factors: &Self) {
        vectorized!(simd, P = self.parts => for (x, factor) in packs_mut::<P>(&mut self.lines).iter_mut().zip(&factors.lines) {
            store(scale(load(simd, x), load_line(simd, factor)), x);
        });
    }

    /// selfᵢ ← exp(selfᵢ), for a real vector with no positive entry.
    pub fn exponentiate_entries(&mut self) {
        vectorized!(simd => for line in &mut self.lines {
            exp(load_line(simd, line)).store_array(&mut line.0);
        });
        self.clear_padding();
    }

    /// Finds the first index of the minimum of a real vector.
    pub fn find_minimum_index(&self) -> Option<usize> {
        let (_, minimum) = self.least()?;
        self.reals().iter().position(|&value| value == minimum)
    }

    /// Writes the indices of the `count` largest entries of a real vector, and leaves its contents unspecified.
    pub fn select_largest(&mut self, count: usize, indices: &mut Vec<usize>) {
        self.reals_mut().iter_mut().for_each(|value| *value = -*value);
        indices.clear();
        while indices.len() < count.min(self.len)
            && let Some(index) = self.find_minimum_index()
        {
            indices.push(index);
            self.reals_mut()[index] = f64::INFINITY;
        }
    }
}
