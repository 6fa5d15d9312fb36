//! The numbers that filters work on.

use std::fmt::{self, Debug, Display};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use bytemuck::Pod;
use num_complex::Complex;
use serde::{Deserialize, Serialize};

use crate::Registry;

/// The kind of number in a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    /// `f64`.
    Real,
    /// `Complex<f64>`.
    Complex,
    /// `kaf_quat::Quaternion`.
    Quaternion,
}

impl Domain {
    /// How many real numbers make one value: 1, 2 or 4.
    pub const fn parts(self) -> usize {
        match self {
            Self::Real => 1,
            Self::Complex => 2,
            Self::Quaternion => 4,
        }
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Real => "real",
            Self::Complex => "complex",
            Self::Quaternion => "quaternion",
        })
    }
}

/// A real, complex or quaternion number. Multiplication need not commute.
///
/// The parts are the coefficients of 1, i, j and k. They lie in memory in that order, and multiply
/// by Hamilton's rules.
pub trait Scalar:
    Pod
    + Debug
    + Display
    + PartialEq
    + From<f64>
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Mul<f64, Output = Self>
    + Neg<Output = Self>
    + Send
    + Sync
    + 'static
{
    /// The kind of number this is.
    const DOMAIN: Domain;
    /// The number of real parts: 1, 2 or 4.
    const PARTS: usize = Self::DOMAIN.parts();
    /// Zero.
    const ZERO: Self;

    /// The number whose parts are `part(0)`, `part(1)`, …, asked for in that order.
    fn from_fn(part: impl FnMut(usize) -> f64) -> Self;

    /// The part at `index`, which is below [`PARTS`](Self::PARTS). Part 0 is the real part.
    fn part(self, index: usize) -> f64;

    /// The exponential.
    fn exp(self) -> Self;

    /// Returns the built-in filters for this type. An implementation that repeats this body, with `#[inline(never)]`,
    /// compiles them once in its own crate, and not in every crate that uses them.
    #[doc(hidden)]
    fn get_registry() -> Registry<Self> {
        Registry::new()
    }

    /// All the parts, in order.
    #[inline]
    fn parts(self) -> impl Iterator<Item = f64> {
        (0..Self::PARTS).map(move |index| self.part(index))
    }

    /// The conjugate.
    #[inline]
    fn conj(self) -> Self {
        Self::from_fn(|index| if index == 0 { self.part(0) } else { -self.part(index) })
    }

    /// The squared magnitude.
    #[inline]
    fn norm_sqr(self) -> f64 {
        self.parts().map(|part| part * part).sum()
    }
}

impl Scalar for f64 {
    const DOMAIN: Domain = Domain::Real;
    const ZERO: Self = 0.0;

    #[inline]
    fn from_fn(mut part: impl FnMut(usize) -> f64) -> Self {
        part(0)
    }

    #[inline]
    fn part(self, _: usize) -> f64 {
        self
    }

    #[inline(never)]
    fn get_registry() -> Registry<Self> {
        Registry::new()
    }

    #[inline]
    fn exp(self) -> Self {
        f64::exp(self)
    }
}

impl Scalar for Complex<f64> {
    const DOMAIN: Domain = Domain::Complex;
    const ZERO: Self = Complex::new(0.0, 0.0);

    #[inline]
    fn from_fn(mut part: impl FnMut(usize) -> f64) -> Self {
        Complex::new(part(0), part(1))
    }

    #[inline]
    fn part(self, index: usize) -> f64 {
        [self.re, self.im][index]
    }

    #[inline(never)]
    fn get_registry() -> Registry<Self> {
        Registry::new()
    }

    #[inline]
    fn exp(self) -> Self {
        Complex::exp(self)
    }
}

/// Computes ‖a − b‖².
pub(crate) fn compute_squared_distance<T: Scalar>(a: &[T], b: &[T]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| (a - b).norm_sqr()).sum()
}

/// Computes aᴴb.
pub(crate) fn compute_inner_product<T: Scalar>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (&a, &b)| sum + a.conj() * b)
}

/// The parts of each value in turn.
#[inline]
pub(crate) fn flat<T: Scalar>(values: &[T]) -> &[f64] {
    bytemuck::cast_slice(values)
}
