//! The linear kernel.

use fearless_simd::prelude::*;

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::pack::Pack;
use crate::numerics::{Line, PairFormula, Pairs, compute_inner_products};
use crate::parameter::{Configuration, configuration};
use crate::scalar::compute_inner_product;
use crate::{Scalar, Value};

configuration! {
    /// aᴴb. With it, a kernel filter is the linear filter of the same name.
    #[derive(Copy)]
    pub struct Linear;
    name: "linear",
    summary: "aᴴb",
}

impl<T: Scalar> Kernel<T> for Linear {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        compute_inner_product(a, b)
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Linear {
    fn write_values(&self, pairs: Pairs, parts: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_values(*self, parts, real_factor, out);
    }
}

impl PairFormula for Linear {
    #[inline(always)]
    fn evaluate_lanes<S: Simd, const P: usize>(self, simd: S, a: &[Line], b: &[f64]) -> Pack<S, P> {
        compute_inner_products(simd, a, b)
    }
}
