//! The Matérn kernel of order 3/2.

use fearless_simd::{f64x8, prelude::*};

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::{Line, Pairs, RadialFormula, exp};
use crate::parameter::common::WIDTH;
use crate::parameter::{Configuration, configuration};
use crate::scalar::compute_squared_distance;
use crate::{Result, Scalar, Value};

configuration! {
    /// (1 + r) exp(−r) with r = √3 ‖a − b‖/σ, for functions that are once differentiable.
    #[derive(Copy)]
    pub struct Matern32 {
        /// The width σ, in the units of the input.
        width: f64 = WIDTH,
    }
    name: "matern32",
    summary: "(1 + r) exp(−r), r = √3‖a−b‖/σ",
}

impl Matern32 {
    /// Creates the kernel with a positive `width` σ, in the units of the input.
    pub fn new(width: f64) -> Result<Self> {
        Ok(Self { width: WIDTH.validate_number(width)? })
    }
}

impl<T: Scalar> Kernel<T> for Matern32 {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        let r = (3.0 * compute_squared_distance(a, b)).sqrt() / self.width;
        T::from((1.0 + r) * (-r).exp())
    }

    fn is_real(&self) -> bool {
        true
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Matern32 {
    fn write_values(&self, pairs: Pairs, _: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_radial_values(*self, real_factor, out);
    }

    fn has_unit_diagonal(&self) -> bool {
        true
    }
}

impl RadialFormula for Matern32 {
    #[inline(always)]
    fn evaluate_lanes<S: Simd>(self, squared_distance: f64x8<S>) -> f64x8<S> {
        let r = squared_distance.sqrt() * (3_f64.sqrt() / self.width);
        (r + 1.0) * exp(-r)
    }
}
