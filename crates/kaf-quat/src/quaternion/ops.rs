//! Arithmetic operators, between quaternions and with real numbers on either side.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use quaternion_core as algebra;

use super::Quaternion;

macro_rules! operators {
    ($($(#[$doc:meta])* $Op:ident::$op:ident($a:ident: $Left:ty, $b:ident: $Right:ty) = $value:expr;)*) => {$(
        $(#[$doc])*
        impl $Op<$Right> for $Left {
            type Output = Quaternion;

            #[inline]
            fn $op(self, $b: $Right) -> Quaternion {
                let $a = self;
                $value
            }
        }
    )*};
}

operators! {
    Add::add(p: Quaternion, q: Quaternion) = algebra::add(p.tuple(), q.tuple()).into();
    Sub::sub(p: Quaternion, q: Quaternion) = algebra::sub(p.tuple(), q.tuple()).into();
    /// The Hamilton product.
    Mul::mul(p: Quaternion, q: Quaternion) = algebra::mul(p.tuple(), q.tuple()).into();
    /// Division on the right: `p / q` is p q⁻¹.
    Div::div(p: Quaternion, q: Quaternion) = p.mul(q.inv());

    Add::add(q: Quaternion, x: f64) = q + Quaternion::from(x);
    Sub::sub(q: Quaternion, x: f64) = q - Quaternion::from(x);
    Mul::mul(q: Quaternion, x: f64) = algebra::scale(x, q.tuple()).into();
    Div::div(q: Quaternion, x: f64) = <[f64; 4]>::from(q).map(|part| part / x).into();

    Add::add(x: f64, q: Quaternion) = q + x;
    Sub::sub(x: f64, q: Quaternion) = Quaternion::from(x) - q;
    Mul::mul(x: f64, q: Quaternion) = q * x;
    Div::div(x: f64, q: Quaternion) = q.inv().mul(x);
}

macro_rules! assigning_operators {
    ($($Assign:ident::$assign:ident = $Op:ident::$op:ident;)*) => {$(
        impl<Right> $Assign<Right> for Quaternion
        where
            Self: $Op<Right, Output = Self>,
        {
            #[inline]
            fn $assign(&mut self, right: Right) {
                *self = $Op::$op(*self, right);
            }
        }
    )*};
}

assigning_operators! {
    AddAssign::add_assign = Add::add;
    SubAssign::sub_assign = Sub::sub;
    MulAssign::mul_assign = Mul::mul;
    DivAssign::div_assign = Div::div;
}

impl Neg for Quaternion {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        algebra::negate(self.tuple()).into()
    }
}

impl Sum for Quaternion {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

/// Multiplies from left to right.
impl Product for Quaternion {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
