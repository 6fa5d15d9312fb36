//! The part of a line that fits one register: eight lanes with AVX-512, four with AVX2, and two otherwise.
//!
//! A loop that keeps a sum for each column works on square blocks of segments, since whole tiles would not fit the
//! sixteen registers of AVX2.

use fearless_simd::prelude::*;

use super::pack::*;

/// Consecutive numbers of `P` parts, in one register for each part.
pub(super) type Segment<S, const P: usize> = [<S as Simd>::f64s; P];

/// One segment for each column of a square block. Only the first [`get_segment_len`] are used.
pub(super) type Block<S, const P: usize> = [Segment<S, P>; LANES];

#[inline(always)]
pub(super) fn get_segment_len<S: Simd>(_: S) -> usize {
    S::f64s::LEN
}

/// Returns the first lane of each segment of a line.
#[inline(always)]
pub(super) fn list_segment_starts<S: Simd>(_: S) -> impl Iterator<Item = usize> {
    (0..LANES / S::f64s::LEN).map(|index| index * S::f64s::LEN)
}

#[inline(always)]
pub(super) fn create_zero_block<S: Simd, const P: usize>(simd: S) -> Block<S, P> {
    [[S::f64s::splat(simd, 0.0); P]; LANES]
}

#[inline(always)]
pub(super) fn load_segment<S: Simd, const P: usize>(simd: S, lines: &Lines<P>, start: usize) -> Segment<S, P> {
    pack!(simd, P, |part| S::f64s::from_slice(simd, &lines[part].0[start..][..S::f64s::LEN]))
}

#[inline(always)]
pub(super) fn store_segment<S: Simd, const P: usize>(_: S, segment: Segment<S, P>, lines: &mut Lines<P>, start: usize) {
    for part in 0..P {
        segment[part].store_slice(&mut lines[part].0[start..][..S::f64s::LEN]);
    }
}

/// Loads the block that starts at lane `start` of the first of `columns`.
#[inline(always)]
pub(super) fn load_block<S: Simd, const P: usize>(simd: S, columns: &[Lines<P>], start: usize) -> Block<S, P> {
    let mut block = create_zero_block(simd);
    for column in 0..S::f64s::LEN {
        block[column] = load_segment(simd, &columns[column], start);
    }
    block
}

#[inline(always)]
pub(super) fn store_block<S: Simd, const P: usize>(
    simd: S,
    block: Block<S, P>,
    columns: &mut [Lines<P>],
    start: usize,
) {
    for column in 0..S::f64s::LEN {
        store_segment(simd, block[column], &mut columns[column], start);
    }
}

/// Fills a segment with copies of one of the numbers in `lines`.
#[inline(always)]
pub(super) fn broadcast_segment<S: Simd, const P: usize>(simd: S, lines: &Lines<P>, lane: usize) -> Segment<S, P> {
    pack!(simd, P, |part| S::f64s::splat(simd, lines[part].0[lane]))
}

/// Exchanges the odd runs of `STRIDE` lanes of `a` with the even runs of `b`. Each result is one shuffle instruction.
#[inline(always)]
fn exchange_lanes<S: Simd, const STRIDE: usize>(a: S::f64s, b: S::f64s) -> [S::f64s; 2] {
    let (mut low, mut high) = (a, b);
    for lane in 0..S::f64s::LEN {
        if lane & STRIDE == 0 {
            (low[lane + STRIDE], high[lane]) = (b[lane], a[lane + STRIDE]);
        }
    }
    [low, high]
}

/// One butterfly stage of a transposition.
#[inline(always)]
fn exchange_columns<S: Simd, const P: usize, const STRIDE: usize>(block: &mut Block<S, P>) {
    for column in 0..if STRIDE < S::f64s::LEN { S::f64s::LEN } else { 0 } {
        for part in 0..if column & STRIDE == 0 { P } else { 0 } {
            [block[column][part], block[column + STRIDE][part]] =
                exchange_lanes::<S, STRIDE>(block[column][part], block[column + STRIDE][part]);
        }
    }
}

#[inline(always)]
pub(super) fn transpose_block<S: Simd, const P: usize>(_: S, block: &mut Block<S, P>) {
    exchange_columns::<S, P, 1>(block);
    exchange_columns::<S, P, 2>(block);
    exchange_columns::<S, P, 4>(block);
}

/// One butterfly stage of [`sum_columns`], which halves the number of columns.
#[inline(always)]
fn merge_columns<S: Simd, const P: usize, const STRIDE: usize>(block: &mut Block<S, P>) {
    for column in 0..S::f64s::LEN / (2 * STRIDE) {
        for part in 0..P {
            let [low, high] = exchange_lanes::<S, STRIDE>(block[2 * column][part], block[2 * column + 1][part]);
            block[column][part] = low + high;
        }
    }
}

/// Returns the segment whose lane c is the sum of column c.
#[inline(always)]
pub(super) fn sum_columns<S: Simd, const P: usize>(_: S, mut block: Block<S, P>) -> Segment<S, P> {
    merge_columns::<S, P, 1>(&mut block);
    merge_columns::<S, P, 2>(&mut block);
    merge_columns::<S, P, 4>(&mut block);
    block[0]
}
