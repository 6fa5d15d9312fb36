//! The polynomial kernel.

use fearless_simd::prelude::*;

use super::{KERNEL, Kernel, VectorKernel};
use crate::numerics::pack::{Pack, add_product, zero};
use crate::numerics::{Line, PairFormula, Pairs, compute_inner_products};
use crate::parameter::{Configuration, Parameter, Range, configuration};
use crate::scalar::compute_inner_product;
use crate::{Domain, Error, Result, Scalar, Value};

const OFFSET: Parameter = Parameter::new("offset", Range::NonNegative).with_default("1").with_units();
const DEGREE: Parameter = Parameter::new("degree", Range::Count(64)).with_default("2");

configuration! {
    /// (offset + aᴴb)^degree. On quaternions it is indefinite beyond degree 1, and is refused.
    #[derive(Copy)]
    pub struct Polynomial {
        /// The constant added to the inner product.
        offset: f64 = OFFSET,
        /// The power.
        degree: usize = DEGREE,
    }
    name: "polynomial",
    summary: "(offset + aᴴb)^degree; on quaternions, degree 1 only",
}

impl Polynomial {
    /// Creates the kernel with an `offset` of zero or more and a `degree` of one or more.
    pub fn new(offset: f64, degree: u32) -> Result<Self> {
        Ok(Self { degree: DEGREE.validate_number(degree.into())? as usize, offset: OFFSET.validate_number(offset)? })
    }
}

impl<T: Scalar> Kernel<T> for Polynomial {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        let base = T::from(self.offset) + compute_inner_product(a, b);
        (1..self.degree).fold(base, |power, _| power * base)
    }

    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        self.list_settings(KERNEL.name)
    }
}

impl VectorKernel for Polynomial {
    fn write_values(&self, pairs: Pairs, parts: usize, real_factor: Option<f64>, out: &mut [Line]) {
        pairs.write_values(*self, parts, real_factor, out);
    }

    fn validate_domain(&self, domain: Domain, needs_definite: bool) -> Result<()> {
        if domain != Domain::Quaternion || self.degree == 1 {
            return Ok(());
        }
        let reason =
            "`polynomial` is indefinite on quaternions beyond degree 1; use `cubic` or `gaussian-linear`".into();
        Err(if needs_definite { Error::IndefiniteKernel { reason } } else { Error::Unsupported(reason) })
    }
}

impl PairFormula for Polynomial {
    #[inline(always)]
    fn evaluate_lanes<S: Simd, const P: usize>(self, simd: S, a: &[Line], b: &[f64]) -> Pack<S, P> {
        let mut base = compute_inner_products::<S, P>(simd, a, b);
        base[0] += self.offset;
        let mut power = base;
        for _ in 1..self.degree {
            power = add_product(zero(simd), power, base);
        }
        power
    }
}
