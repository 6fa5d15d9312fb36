//! Conversions to and from other representations.

use num_complex::Complex;

use super::Quaternion;

impl From<f64> for Quaternion {
    #[inline]
    fn from(re: f64) -> Self {
        Self::new(re, 0.0, 0.0, 0.0)
    }
}

/// Places a complex number in the plane of 1 and i.
impl From<Complex<f64>> for Quaternion {
    #[inline]
    fn from(z: Complex<f64>) -> Self {
        Self::new(z.re, z.im, 0.0, 0.0)
    }
}

/// Reads `[re, i, j, k]`.
impl From<[f64; 4]> for Quaternion {
    #[inline]
    fn from([re, i, j, k]: [f64; 4]) -> Self {
        Self::new(re, i, j, k)
    }
}

/// Gives `[re, i, j, k]`.
impl From<Quaternion> for [f64; 4] {
    #[inline]
    fn from(q: Quaternion) -> Self {
        [q.re, q.i, q.j, q.k]
    }
}

impl From<quaternion_core::Quaternion<f64>> for Quaternion {
    #[inline]
    fn from((re, [i, j, k]): quaternion_core::Quaternion<f64>) -> Self {
        Self::new(re, i, j, k)
    }
}

impl From<Quaternion> for quaternion_core::Quaternion<f64> {
    #[inline]
    fn from(q: Quaternion) -> Self {
        (q.re, q.vector())
    }
}

/// Keeps the value. nalgebra stores the real part last, so the order in memory changes.
impl From<nalgebra::Quaternion<f64>> for Quaternion {
    #[inline]
    fn from(q: nalgebra::Quaternion<f64>) -> Self {
        Self::new(q.w, q.i, q.j, q.k)
    }
}

impl From<Quaternion> for nalgebra::Quaternion<f64> {
    #[inline]
    fn from(q: Quaternion) -> Self {
        Self::new(q.re, q.i, q.j, q.k)
    }
}
