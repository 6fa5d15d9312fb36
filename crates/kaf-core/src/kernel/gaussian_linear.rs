//! The product of the Gaussian kernel and an affine one.

use fearless_simd::prelude::*;

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::pack::{Pack, scale};
use crate::numerics::{Line, PairFormula, Pairs, compute_inner_products, compute_squared_distances, exp};
use crate::parameter::common::WIDTH;
use crate::parameter::{Configuration, configuration};
use crate::scalar::{compute_inner_product, compute_squared_distance};
use crate::{Result, Scalar, Value};

configuration! {
    /// exp(−‖a − b‖²/2σ²)(1 + aᴴb): complex- or quaternion-valued, and positive definite.
    #[derive(Copy)]
    pub struct GaussianLinear {
        /// The width σ, in the units of the input.
        width: f64 = WIDTH,
    }
    name: "gaussian-linear",
    summary: "exp(−‖a−b‖²/2σ²)(1 + aᴴb)",
}

impl GaussianLinear {
    /// Creates the kernel with a positive `width` σ, in the units of the input.
    pub fn new(width: f64) -> Result<Self> {
        Ok(Self { width: WIDTH.validate_number(width)? })
    }
}

impl<T: Scalar> Kernel<T> for GaussianLinear {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        let gaussian = (-compute_squared_distance(a, b) / (2.0 * self.width * self.width)).exp();
        (T::from(1.0) + compute_inner_product(a, b)) * gaussian
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for GaussianLinear {
    fn write_values(&self, pairs: Pairs, parts: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_values(*self, parts, real_factor, out);
    }
}

impl PairFormula for GaussianLinear {
    #[inline(always)]
    fn evaluate_lanes<S: Simd, const P: usize>(self, simd: S, a: &[Line], b: &[f64]) -> Pack<S, P> {
        let mut affine = compute_inner_products(simd, a, b);
        affine[0] += 1.0;
        scale(affine, exp(compute_squared_distances(simd, a, b) * (-0.5 / (self.width * self.width))))
    }
}
