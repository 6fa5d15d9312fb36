//! Tobar and Mandic's cubic quaternion kernel.

use fearless_simd::{f64x8, prelude::*};

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::pack::{Pack, load_line, scale};
use crate::numerics::{Line, PairFormula, Pairs, compute_inner_products};
use crate::parameter::{Configuration, configuration};
use crate::scalar::compute_inner_product;
use crate::{Scalar, Value};

configuration! {
    /// (1 + aᴴa)(1 + aᴴb)(1 + bᴴb), Tobar and Mandic's quaternion kernel. Its rank is the dimension plus one.
    #[derive(Copy)]
    pub struct Cubic;
    name: "cubic",
    summary: "(1 + aᴴa)(1 + aᴴb)(1 + bᴴb)",
}

impl<T: Scalar> Kernel<T> for Cubic {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        let compute_affine = |a, b| T::from(1.0) + compute_inner_product(a, b);
        compute_affine(a, b) * (compute_affine(a, a).part(0) * compute_affine(b, b).part(0))
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Cubic {
    fn write_values(&self, pairs: Pairs, parts: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_values(*self, parts, real_factor, out);
    }
}

impl PairFormula for Cubic {
    #[inline(always)]
    fn evaluate_lanes<S: Simd, const P: usize>(self, simd: S, a: &[Line], b: &[f64]) -> Pack<S, P> {
        let mut affine = compute_inner_products(simd, a, b);
        affine[0] += 1.0;
        let [mut a_norm, mut b_norm] = [f64x8::splat(simd, 1.0); 2];
        for (a, &b) in a.iter().zip(b) {
            a_norm = load_line(simd, a).mul_add(load_line(simd, a), a_norm);
            b_norm += b * b;
        }
        scale(affine, a_norm * b_norm)
    }
}
