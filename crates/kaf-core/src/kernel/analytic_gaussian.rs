//! The analytic continuation of the Gaussian kernel.

use fearless_simd::{f64x8, prelude::*};

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::pack::*;
use crate::numerics::{PairFormula, Pairs, exp, sin_cos};
use crate::parameter::common::WIDTH;
use crate::parameter::{Configuration, configuration};
use crate::{Domain, Error, Result, Scalar, Value};

configuration! {
    /// exp(−Σₜ(aₜ* − bₜ)²/2σ²), the complex and quaternion Gaussian of the literature.
    ///
    /// It is indefinite on quaternions, where only gradient filters accept it.
    #[derive(Copy)]
    pub struct AnalyticGaussian {
        /// The width σ, in the units of the input.
        width: f64 = WIDTH,
    }
    name: "analytic-gaussian",
    summary: "exp(−Σ(a*−b)²/2σ²); on quaternions, gradient filters only",
}

impl AnalyticGaussian {
    /// Creates the kernel with a positive `width` σ, in the units of the input.
    pub fn new(width: f64) -> Result<Self> {
        Ok(Self { width: WIDTH.validate_number(width)? })
    }
}

impl<T: Scalar> Kernel<T> for AnalyticGaussian {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        let squares = a.iter().zip(b).fold(T::ZERO, |sum, (&a, &b)| sum + (a.conj() - b) * (a.conj() - b));
        (squares * (-0.5 / (self.width * self.width))).exp()
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for AnalyticGaussian {
    fn write_values(&self, pairs: Pairs, parts: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_values(*self, parts, real_factor, out);
    }

    fn validate_domain(&self, domain: Domain, needs_definite: bool) -> Result<()> {
        if domain == Domain::Quaternion && needs_definite {
            let reason =
                "`analytic-gaussian` is indefinite on quaternions; use `gaussian-linear`, or a gradient filter";
            return Err(Error::IndefiniteKernel { reason: reason.into() });
        }
        Ok(())
    }
}

impl PairFormula for AnalyticGaussian {
    #[inline(always)]
    fn evaluate_lanes<S: Simd, const P: usize>(self, simd: S, a: &[Line], b: &[f64]) -> Pack<S, P> {
        let mut squares = zero::<S, P>(simd);
        for (a, b) in packs::<P>(a).iter().zip(b.as_chunks::<P>().0) {
            let difference = sub(conj(load(simd, a)), splat(simd, b));
            squares = add_product(squares, difference, difference);
        }
        let mut v = scale(squares, f64x8::splat(simd, -0.5 / (self.width * self.width)));
        if P == 1 {
            return [exp(v[0]); P];
        }
        // exp(s + v) = eˢ(cos |v| + v sin |v|/|v|), for a real s and an imaginary v.
        let s = std::mem::replace(&mut v[0], f64x8::splat(simd, 0.0));
        let magnitude = s.simd_gt(709.0).select(f64x8::splat(simd, f64::INFINITY), exp(s));
        let angle = norm_sqr(v).sqrt().max(NEGLIGIBLE);
        let (sine, cosine) = sin_cos(angle);
        let mut value = scale(v, magnitude * sine / angle);
        value[0] = magnitude * cosine;
        value
    }
}
