//! Eight real, complex or quaternion numbers at once: their layout and their arithmetic.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// Values in a line, and rows in a matrix panel.
pub(crate) const LANES: usize = 8;

/// One cache line of values.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub [f64; LANES]);

/// Eight numbers of `P` parts, in memory.
pub(crate) type Lines<const P: usize> = [Line; P];

/// Eight numbers of `P` parts, in registers.
pub(crate) type Pack<S, const P: usize> = [f64x8<S>; P];

/// Eight columns of a panel.
pub(crate) type Tile<const P: usize> = [Lines<P>; LANES];

#[inline(always)]
pub(crate) fn packs<const P: usize>(lines: &[Line]) -> &[Lines<P>] {
    lines.as_chunks().0
}

#[inline(always)]
pub(crate) fn packs_mut<const P: usize>(lines: &mut [Line]) -> &mut [Lines<P>] {
    lines.as_chunks_mut().0
}

#[inline(always)]
pub(crate) fn tiles<const P: usize>(panel: &[Line]) -> &[Tile<P>] {
    packs(panel).as_chunks().0
}

#[inline(always)]
pub(crate) fn tiles_mut<const P: usize>(panel: &mut [Line]) -> &mut [Tile<P>] {
    packs_mut(panel).as_chunks_mut().0
}

#[inline(always)]
pub(crate) fn zero<S: Simd, const P: usize>(simd: S) -> Pack<S, P> {
    [f64x8::splat(simd, 0.0); P]
}

#[inline(always)]
pub(crate) fn load_line<S: Simd>(simd: S, line: &Line) -> f64x8<S> {
    f64x8::load_array_ref(simd, &line.0)
}

/// Builds a pack from an expression for each part. A closure might not be inlined, and would then
/// be compiled without the instruction set.
macro_rules! pack {
    ($simd:expr, $P:expr, |$part:ident| $value:expr) => {{
        let mut pack = [fearless_simd::SimdBase::splat($simd, 0.0); $P];
        for $part in 0..$P {
            pack[$part] = $value;
        }
        pack
    }};
}
pub(crate) use pack;

/// Repeats `$body` for each lane. The compiler does not unroll a loop with a large body by itself.
macro_rules! unroll {
    ($lane:ident => $body:block) => {
        unroll!($lane in 0 1 2 3 4 5 6 7 => $body)
    };
    ($lane:ident in $($value:literal)* => $body:block) => {
        $({ let $lane: usize = $value; $body })*
    };
}
pub(crate) use unroll;

#[inline(always)]
pub(crate) fn load<S: Simd, const P: usize>(simd: S, lines: &Lines<P>) -> Pack<S, P> {
    pack!(simd, P, |part| load_line(simd, &lines[part]))
}

#[inline(always)]
pub(crate) fn store<S: Simd, const P: usize>(pack: Pack<S, P>, lines: &mut Lines<P>) {
    for part in 0..P {
        pack[part].store_array(&mut lines[part].0);
    }
}

/// Eight copies of one of the numbers in `lines`.
#[inline(always)]
pub(crate) fn broadcast<S: Simd, const P: usize>(simd: S, lines: &Lines<P>, lane: usize) -> Pack<S, P> {
    pack!(simd, P, |part| f64x8::splat(simd, lines[part].0[lane]))
}

/// Eight copies of the number with these parts.
#[inline(always)]
pub(crate) fn splat<S: Simd, const P: usize>(simd: S, parts: &[f64]) -> Pack<S, P> {
    pack!(simd, P, |part| f64x8::splat(simd, parts[part]))
}

/// A vector of any length, so that packs and [segments](super::segment) share their arithmetic.
pub(crate) trait Lanes<S: Simd>: SimdFloat<S, Element = f64> {}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Lanes<S> for V {}

#[inline(always)]
pub(crate) fn add<S: Simd, V: Lanes<S>, const P: usize>(a: [V; P], b: [V; P]) -> [V; P] {
    pack!(a[0].token(), P, |part| a[part] + b[part])
}

#[inline(always)]
pub(crate) fn sub<S: Simd, V: Lanes<S>, const P: usize>(a: [V; P], b: [V; P]) -> [V; P] {
    pack!(a[0].token(), P, |part| a[part] - b[part])
}

#[inline(always)]
pub(crate) fn scale<S: Simd, V: Lanes<S>, const P: usize>(a: [V; P], factor: V) -> [V; P] {
    pack!(factor.token(), P, |part| a[part] * factor)
}

#[inline(always)]
pub(crate) fn conj<S: Simd, V: Lanes<S>, const P: usize>(a: [V; P]) -> [V; P] {
    pack!(a[0].token(), P, |part| if part == 0 { a[0] } else { -a[part] })
}

#[inline(always)]
pub(crate) fn norm_sqr<S: Simd, const P: usize>(a: Pack<S, P>) -> f64x8<S> {
    let mut sum = a[0] * a[0];
    for part in 1..P {
        sum = a[part].mul_add(a[part], sum);
    }
    sum
}

/// The zero that fills vacated lanes. With +0 the compiler uses `vexpandpd`, which on AMD processors
/// waits for the old contents of its destination, and so chains together work that is independent.
pub(crate) const BLANK: f64 = -0.0;

/// Keeps the lanes whose bit is set, and makes the others zero.
#[inline(always)]
pub(crate) fn keep<S: Simd, const P: usize>(a: Pack<S, P>, lanes: u64) -> Pack<S, P> {
    let simd = a[0].simd;
    let mask = mask64x8::from_bitmask(simd, lanes);
    pack!(simd, P, |part| mask.select(a[part], f64x8::splat(simd, BLANK)))
}

/// The bits of the lanes after `lane`.
#[inline(always)]
pub(crate) const fn after(lane: usize) -> u64 {
    0xFE << lane & 0xFF
}

/// Values below this are stored as zero, so that no product of two is subnormal, and slow.
pub(crate) const NEGLIGIBLE: f64 = 1e-150;

#[inline(always)]
pub(crate) fn flush<S: Simd, const P: usize>(a: Pack<S, P>) -> Pack<S, P> {
    let simd = a[0].simd;
    let zero = f64x8::splat(simd, 0.0);
    pack!(simd, P, |part| a[part].abs().simd_lt(NEGLIGIBLE).select(zero, a[part]))
}

/// With units 1, i, j, k numbered 0 to 3, unit a times unit b is unit a ^ b, negated where this says.
const NEGATIVE: [[bool; 4]; 4] =
    [[false, false, false, false], [false, true, false, true], [false, true, true, false], [false, false, true, true]];

#[inline(always)]
fn accumulate<S: Simd, V: Lanes<S>, const A: usize, const B: usize, const R: usize>(
    mut sum: [V; R],
    a: [V; A],
    b: [V; B],
    [negate, conj_a, conj_b]: [bool; 3],
) -> [V; R] {
    for j in 0..B {
        for i in 0..A {
            let negative = NEGATIVE[i][j] ^ negate ^ (conj_a && i > 0) ^ (conj_b && j > 0);
            sum[i ^ j] = if negative { -a[i] } else { a[i] }.mul_add(b[j], sum[i ^ j]);
        }
    }
    sum
}

macro_rules! products {
    ($(#[$doc:meta] $name:ident: $signs:expr;)*) => {$(
        #[$doc]
        #[inline(always)]
        pub(crate) fn $name<S: Simd, V: Lanes<S>, const A: usize, const B: usize, const R: usize>(
            sum: [V; R],
            a: [V; A],
            b: [V; B],
        ) -> [V; R] {
            accumulate(sum, a, b, $signs)
        }
    )*};
}

products! {
    /// sum + a b
    add_product: [false, false, false];
    /// sum − a b
    sub_product: [true, false, false];
    /// sum + a* b
    add_conj_product: [false, true, false];
    /// sum − a* b
    sub_conj_product: [true, true, false];
    /// sum + a b*
    add_product_conj: [false, false, true];
    /// sum − a b*
    sub_product_conj: [true, false, true];
}
