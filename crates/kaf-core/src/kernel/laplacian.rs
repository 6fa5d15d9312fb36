//! The Laplacian kernel.

use fearless_simd::{f64x8, prelude::*};

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::{Line, Pairs, RadialFormula, exp};
use crate::parameter::common::WIDTH;
use crate::parameter::{Configuration, configuration};
use crate::scalar::compute_squared_distance;
use crate::{Result, Scalar, Value};

configuration! {
    /// exp(−‖a − b‖/σ), for functions that are not differentiable.
    #[derive(Copy)]
    pub struct Laplacian {
        /// The width σ, in the units of the input.
        width: f64 = WIDTH,
    }
    name: "laplacian",
    summary: "exp(−‖a−b‖/σ)",
}

impl Laplacian {
    /// Creates the kernel with a positive `width` σ, in the units of the input.
    pub fn new(width: f64) -> Result<Self> {
        Ok(Self { width: WIDTH.validate_number(width)? })
    }
}

impl<T: Scalar> Kernel<T> for Laplacian {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        T::from((-compute_squared_distance(a, b).sqrt() / self.width).exp())
    }

    fn is_real(&self) -> bool {
        true
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Laplacian {
    fn write_values(&self, pairs: Pairs, _: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_radial_values(*self, real_factor, out);
    }

    fn has_unit_diagonal(&self) -> bool {
        true
    }
}

impl RadialFormula for Laplacian {
    #[inline(always)]
    fn evaluate_lanes<S: Simd>(self, squared_distance: f64x8<S>) -> f64x8<S> {
        exp(squared_distance.sqrt() * -self.width.recip())
    }
}
