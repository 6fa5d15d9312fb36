//! The Gaussian kernel.

use fearless_simd::{f64x8, prelude::*};

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::{Line, Pairs, RadialFormula, exp};
use crate::parameter::common::WIDTH;
use crate::parameter::{Configuration, configuration};
use crate::scalar::compute_squared_distance;
use crate::{Result, Scalar, Value};

configuration! {
    /// exp(−‖a − b‖²/2σ²). The usual choice in every domain.
    #[derive(Copy)]
    pub struct Gaussian {
        /// The width σ, in the units of the input.
        width: f64 = WIDTH,
    }
    name: "gaussian",
    summary: "exp(−‖a−b‖²/2σ²)",
}

impl Gaussian {
    /// Creates the kernel with a positive `width` σ, in the units of the input.
    pub fn new(width: f64) -> Result<Self> {
        Ok(Self { width: WIDTH.validate_number(width)? })
    }
}

impl<T: Scalar> Kernel<T> for Gaussian {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        T::from((-compute_squared_distance(a, b) / (2.0 * self.width * self.width)).exp())
    }

    fn is_real(&self) -> bool {
        true
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Gaussian {
    fn write_values(&self, pairs: Pairs, _: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_radial_values(*self, real_factor, out);
    }

    fn has_unit_diagonal(&self) -> bool {
        true
    }
}

impl RadialFormula for Gaussian {
    #[inline(always)]
    fn evaluate_lanes<S: Simd>(self, squared_distance: f64x8<S>) -> f64x8<S> {
        exp(squared_distance * (-0.5 / (self.width * self.width)))
    }
}
