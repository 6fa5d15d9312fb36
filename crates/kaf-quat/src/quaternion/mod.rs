//! The quaternion type and its algebra.

mod convert;
mod ops;

use bytemuck::{Pod, Zeroable};
use std::fmt::{self, Display};

use kaf_core::{Domain, Scalar};
use serde::{Deserialize, Serialize};

/// The quaternion `re + i·i + j·j + k·k`, with the Hamilton product: i² = j² = k² = ijk = −1.
///
/// It is serialised as the array `[re, i, j, k]`.
///
/// ```
/// use kaf_quat::Quaternion;
///
/// let (i, j, k) = (Quaternion::I, Quaternion::J, Quaternion::K);
/// assert_eq!(i * j, k);
/// assert_eq!(j * i, -k);
/// assert_eq!(format!("{:.1}", 0.5 + i - k * 2.0), "0.5+1.0i+0.0j-2.0k");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
#[repr(C)]
pub struct Quaternion {
    /// The real part.
    pub re: f64,
    /// The coefficient of i.
    pub i: f64,
    /// The coefficient of j.
    pub j: f64,
    /// The coefficient of k.
    pub k: f64,
}

impl Quaternion {
    /// Zero.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0, 0.0);
    /// One.
    pub const ONE: Self = Self::new(1.0, 0.0, 0.0, 0.0);
    /// The imaginary unit i.
    pub const I: Self = Self::new(0.0, 1.0, 0.0, 0.0);
    /// The imaginary unit j.
    pub const J: Self = Self::new(0.0, 0.0, 1.0, 0.0);
    /// The imaginary unit k.
    pub const K: Self = Self::new(0.0, 0.0, 0.0, 1.0);
    /// 1, i, j and k.
    pub const BASIS: [Self; 4] = [Self::ONE, Self::I, Self::J, Self::K];

    /// The quaternion with these parts.
    #[inline]
    pub const fn new(re: f64, i: f64, j: f64, k: f64) -> Self {
        Self { re, i, j, k }
    }

    /// A 3-D vector as a quaternion with no real part.
    #[inline]
    pub const fn pure([i, j, k]: [f64; 3]) -> Self {
        Self::new(0.0, i, j, k)
    }

    /// The imaginary parts, as a 3-D vector.
    #[inline]
    pub const fn vector(self) -> [f64; 3] {
        [self.i, self.j, self.k]
    }

    /// The conjugate q*.
    #[inline]
    pub fn conj(self) -> Self {
        quaternion_core::conj(self.tuple()).into()
    }

    /// The magnitude |q|.
    #[inline]
    pub fn norm(self) -> f64 {
        quaternion_core::norm(self.tuple())
    }

    /// The squared magnitude q q*.
    #[inline]
    pub fn norm_sqr(self) -> f64 {
        quaternion_core::dot(self.tuple(), self.tuple())
    }

    /// The inverse q*/|q|². As with `1.0 / 0.0`, the inverse of zero is not finite.
    #[inline]
    pub fn inv(self) -> Self {
        // Dividing twice by |q| survives magnitudes whose square overflows or underflows.
        let norm = self.norm();
        self.conj() / norm / norm
    }

    /// The exponential.
    #[inline]
    pub fn exp(self) -> Self {
        quaternion_core::exp(self.tuple()).into()
    }

    /// The involution qⁱ = −i q i, which negates the j and k parts.
    #[inline]
    pub const fn involution_i(self) -> Self {
        Self::new(self.re, self.i, -self.j, -self.k)
    }

    /// The involution qʲ = −j q j, which negates the i and k parts.
    #[inline]
    pub const fn involution_j(self) -> Self {
        Self::new(self.re, -self.i, self.j, -self.k)
    }

    /// The involution qᵏ = −k q k, which negates the i and j parts.
    #[inline]
    pub const fn involution_k(self) -> Self {
        Self::new(self.re, -self.i, -self.j, self.k)
    }

    /// The rotation q^μ = μ q μ⁻¹, for a non-zero `mu` of any magnitude.
    ///
    /// With μ = |μ|(cos θ + n sin θ), it turns the vector part by 2θ about the axis n.
    #[inline]
    pub fn rotate(self, mu: Self) -> Self {
        mu * self * mu.inv()
    }

    /// Whether every part is finite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.parts().all(f64::is_finite)
    }

    #[inline]
    fn tuple(self) -> quaternion_core::Quaternion<f64> {
        self.into()
    }
}

impl Scalar for Quaternion {
    const DOMAIN: Domain = Domain::Quaternion;
    const ZERO: Self = Self::ZERO;

    #[inline(never)]
    fn get_registry() -> kaf_core::Registry<Self> {
        kaf_core::Registry::new()
    }

    #[inline]
    fn from_fn(mut part: impl FnMut(usize) -> f64) -> Self {
        Self::new(part(0), part(1), part(2), part(3))
    }

    #[inline]
    fn part(self, index: usize) -> f64 {
        <[f64; 4]>::from(self)[index]
    }

    #[inline]
    fn exp(self) -> Self {
        Self::exp(self)
    }
}

/// Writes `1+2i-3j+4k`. A precision applies to each part, a width to the whole.
impl Display for Quaternion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { re, i, j, k } = *self;
        let sign = if re.is_sign_negative() { -1.0 } else { 1.0 };
        let re = re * sign;
        let text = match f.precision() {
            Some(digits) => format!("{re:.digits$}{i:+.digits$}i{j:+.digits$}j{k:+.digits$}k"),
            None => format!("{re}{i:+}i{j:+}j{k:+}k"),
        };
        f.pad_integral(sign > 0.0, "", &text)
    }
}
