//! The sine and cosine of eight angles at once.

use std::f64::consts::FRAC_1_PI;

use fearless_simd::{f64x8, prelude::*};

/// π in two pieces, the first short enough that its product with a whole number is exact.
const PI: [f64; 2] = [f64::from_bits(0x4009_21FB_5440_0000), 1.215_420_101_301_238_5e-10];

/// Adding this rounds to a whole number, and leaves that number in the low bits.
const ROUND: f64 = (3u64 << 51) as f64;

/// Larger angles have no digits left after the point.
const LARGEST: f64 = 1e15;

/// (sin x, cos x) for x ≥ 0, to within the rounding of x itself: ±(sin r, cos r) with |r| ≤ π/2.
#[inline(always)]
pub(crate) fn sin_cos<S: Simd>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    let x = x.min(LARGEST);
    let shifted = x.mul_add(FRAC_1_PI, ROUND);
    let turns = shifted - ROUND;
    let r = turns.mul_add(-PI[1], turns.mul_add(-PI[0], x));
    let r2 = r * r;

    // Both Taylor series, from the inside out: 1 − r²/(1·2) (1 − r²/(3·4) (…)), and likewise for sin r/r.
    let (mut sine, mut cosine) = (f64x8::splat(x.simd, 1.0), f64x8::splat(x.simd, 1.0));
    for term in (1..=10).rev() {
        let n = f64::from(2 * term);
        sine = sine.mul_add(r2 * -(n * (n + 1.0)).recip(), 1.0);
        cosine = cosine.mul_add(r2 * -(n * (n - 1.0)).recip(), 1.0);
    }
    let sign = shifted.to_bits() << 63;
    (f64x8::from_bits((sine * r).to_bits() ^ sign), f64x8::from_bits(cosine.to_bits() ^ sign))
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        for level in [Level::new(), Level::baseline()] {
            for step in 0..100_000 {
                let x = 1e5 * (f64::from(step) / 1e5).powi(4);
                let (sine, cosine) =
                    dispatch!(level, simd => { let (s, c) = sin_cos(f64x8::splat(simd, x)); (s[3], c[3]) });
                assert!((sine - x.sin()).abs() < 1e-15 && (cosine - x.cos()).abs() < 1e-15, "at {x}");
            }
        }
    }
}
