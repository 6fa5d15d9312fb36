//! The Matérn kernel of order 5/2.

use fearless_simd::{f64x8, prelude::*};

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::{Line, Pairs, RadialFormula, exp};
use crate::parameter::common::WIDTH;
use crate::parameter::{Configuration, configuration};
use crate::scalar::compute_squared_distance;
use crate::{Result, Scalar, Value};

/// The r beyond which exp(−r) is zero. The limit keeps r² finite.
const MAX_DISTANCE: f64 = 1e3;

configuration! {
    /// (1 + r + r²/3) exp(−r) with r = √5 ‖a − b‖/σ, for functions that are twice differentiable.
    #[derive(Copy)]
    pub struct Matern52 {
        /// The width σ, in the units of the input.
        width: f64 = WIDTH,
    }
    name: "matern52",
    summary: "(1 + r + r²/3) exp(−r), r = √5‖a−b‖/σ",
}

impl Matern52 {
    /// Creates the kernel with a positive `width` σ, in the units of the input.
    pub fn new(width: f64) -> Result<Self> {
        Ok(Self { width: WIDTH.validate_number(width)? })
    }
}

impl<T: Scalar> Kernel<T> for Matern52 {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        let r = ((5.0 * compute_squared_distance(a, b)).sqrt() / self.width).min(MAX_DISTANCE);
        T::from((1.0 + r + r * r / 3.0) * (-r).exp())
    }

    fn is_real(&self) -> bool {
        true
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Matern52 {
    fn write_values(&self, pairs: Pairs, _: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_radial_values(*self, real_factor, out);
    }

    fn has_unit_diagonal(&self) -> bool {
        true
    }
}

impl RadialFormula for Matern52 {
    #[inline(always)]
    fn evaluate_lanes<S: Simd>(self, squared_distance: f64x8<S>) -> f64x8<S> {
        let r = (squared_distance.sqrt() * (5_f64.sqrt() / self.width)).min(MAX_DISTANCE);
        r.mul_add(1.0 / 3.0, 1.0).mul_add(r, 1.0) * exp(-r)
    }
}
