//! The exponential of eight values at once.

use std::f64::consts::LOG2_E;

use fearless_simd::{f64x8, prelude::*};

/// Below this argument the result, under 1e-100, is zero. Smaller kernel values change no result,
/// and their products would be subnormal and slow.
const CUTOFF: f64 = -230.0;

/// ln 2 in two pieces, the first short enough that its product with the exponent is exact.
const LN_2: [f64; 2] = [f64::from_bits(0x3FE6_2E42_FEE0_0000), 1.908_214_929_270_587_7e-10];

/// Adding this rounds to a whole number, and leaves a biased exponent in the low bits.
const ROUND: f64 = (3u64 << 51) as f64 + 1023.0;

/// The coefficients of (eʳ − 1 − r)/r², by Chebyshev interpolation on |r| ≤ ½ ln 2. The error in eʳ is below 2e-17.
const COEFFICIENTS: [f64; 10] = [
    5.000_000_000_000_001e-1,
    1.666_666_666_666_666_9e-1,
    4.166_666_666_662_416_4e-2,
    8.333_333_333_330_065e-3,
    1.388_888_891_719_671_9e-3,
    1.984_126_986_304_054_5e-4,
    2.480_152_132_236_869_2e-5,
    2.755_726_848_031_002_4e-6,
    2.762_007_587_998_336_7e-7,
    2.510_037_583_256_123_4e-8,
];

/// eˣ for x ≤ 709, within 2 ulp: 2ⁿ eʳ with |r| ≤ ½ ln 2.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let simd = x.simd;
    let shifted = x.mul_add(LOG2_E, ROUND);
    let n = shifted - ROUND;
    let r = n.mul_add(-LN_2[1], n.mul_add(-LN_2[0], x));
    let r2 = r * r;

    // Estrin's scheme: a shallow tree of multiply-adds in place of a long chain.
    let mut pairs = [r; 5];
    for pair in 0..5 {
        pairs[pair] = r.mul_add(COEFFICIENTS[2 * pair + 1], COEFFICIENTS[2 * pair]);
    }
    let (r4, [a, b, c, d, e]) = (r2 * r2, pairs);
    let tail = e.mul_add(r4, d.mul_add(r2, c)).mul_add(r4, b.mul_add(r2, a));
    let two_to_n = f64x8::from_bits(shifted.to_bits() << 52);
    x.simd_ge(CUTOFF).select(tail.mul_add(r2, r).mul_add(two_to_n, two_to_n), f64x8::splat(simd, 0.0))
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn is_within_two_ulp_with_and_without_fused_multiply_add() {
        for level in [Level::new(), Level::baseline()] {
            for step in 0..1_000_000 {
                let x = CUTOFF * (f64::from(step) / 1e6).powi(3);
                let ours = dispatch!(level, simd => exp(f64x8::splat(simd, x))[3]);
                assert!(ours.to_bits().abs_diff(x.exp().to_bits()) <= 2, "exp({x}) = {ours}");
            }
        }
    }

    #[test]
    fn is_zero_below_the_cutoff() {
        for x in [-231.0, -1e300, f64::NEG_INFINITY] {
            assert_eq!(dispatch!(Level::new(), simd => exp(f64x8::splat(simd, x))[0]), 0.0);
        }
    }
}
