//! The matrix product C ← C − A Bᴴ, on which every block update is built.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::pack::*;
use super::segment::*;
use super::simd::vectorized;
use super::{Matrix, for_each_chunk};

/// Panels of A that are processed together: a multiple of the 3 or 2 that share each load of B.
pub(super) const STRIP: usize = 6;

/// Real columns multiplied at a time, so that a panel of B stays in the first cache and A in the second.
pub(super) const DEPTH: usize = 128;

impl Matrix {
    /// Subtracts A Bᴴ from the first `rows` rows of the lower triangle, in whole tiles.
    pub fn subtract_lower_product(&mut self, a: &Matrix, b: &Matrix, rows: usize) {
        let (parts, panels) = (self.parts, rows.div_ceil(LANES));
        let depth = a.panels.first().map_or(0, |panel| panel.len() / parts);
        // Short strips alternate with long ones, so that threads get equal work.
        let mut strips: Vec<_> = self.panels[..panels].chunks_mut(STRIP).enumerate().collect();
        let last = strips.len().saturating_sub(1);
        strips.sort_by_key(|&(index, _)| index.min(last - index));
        for_each_chunk(&mut strips, 2, rows * rows * depth * parts * parts / 2, |_, strips| {
            for start in (0..depth).step_by(DEPTH / parts) {
                let columns = start..depth.min(start + DEPTH / parts);
                for (tile, b) in b.panels[..panels].iter().enumerate() {
                    for (index, strip) in strips.iter_mut() {
                        let above = tile.saturating_sub(*index * STRIP).min(strip.len());
                        let a = &a.panels[*index * STRIP + above..];
                        subtract_tile(parts, &mut strip[above..], tile, Some(a), b, columns.clone());
                    }
                }
            }
        });
    }
}

/// Subtracts A[:, columns] B[:, columns]ᴴ from one tile of each panel of C. Without `a`, A is C.
pub(super) fn subtract_tile(
    parts: usize,
    c: &mut [Vec<Line>],
    tile: usize,
    a: Option<&[Vec<Line>]>,
    b: &[Line],
    columns: Range<usize>,
) {
    if columns.is_empty() {
        return;
    }
    let b = &b[columns.start * parts..columns.end * parts];
    vectorized!(simd, P = parts => {
        let mut done = 0;
        while done < c.len() {
            let (c, a, start) = (&mut c[done..], a.map(|a| &a[done..]), columns.start);
            // The largest shape whose sums stay in registers.
            done += match (has_wide_registers(simd), P) {
                (true, 1) if c.len() >= 3 && c.len() != 4 => multiply::<_, P, 3, 8>(simd, c, tile, a, b, start),
                (true, 1) if c.len() >= 2 => multiply::<_, P, 2, 8>(simd, c, tile, a, b, start),
                (true, 1 | 2) => multiply::<_, P, 1, 8>(simd, c, tile, a, b, start),
                (false, 1) if c.len() >= 2 => multiply::<_, P, 2, 3>(simd, c, tile, a, b, start),
                (true, _) | (false, 1) => multiply::<_, P, 1, 4>(simd, c, tile, a, b, start),
                (false, 2) => multiply::<_, P, 1, 2>(simd, c, tile, a, b, start),
                (false, _) => multiply::<_, P, 1, 1>(simd, c, tile, a, b, start),
            };
        }
    });
}

#[inline(always)]
fn has_wide_registers<S: Simd>(_: S) -> bool {
    S::f64s::LEN == LANES
}

/// Updates `ROWS` panels, `COLUMNS` columns at a time, and returns `ROWS`.
#[inline(always)]
fn multiply<S: Simd, const P: usize, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    c: &mut [Vec<Line>],
    tile: usize,
    a: Option<&[Vec<Line>]>,
    b: &[Line],
    start: usize,
) -> usize {
    let b = packs::<P>(b);
    for first in (0..LANES / COLUMNS).map(|group| group * COLUMNS) {
        multiply_columns::<S, P, ROWS, COLUMNS>(simd, c, (tile, first), a, b, start);
    }
    if LANES % COLUMNS == 2 {
        multiply_columns::<S, P, ROWS, 2>(simd, c, (tile, LANES - 2), a, b, start);
    }
    ROWS
}

#[inline(always)]
fn multiply_columns<S: Simd, const P: usize, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    c: &mut [Vec<Line>],
    (tile, first): (usize, usize),
    a: Option<&[Vec<Line>]>,
    b: &[Lines<P>],
    start: usize,
) {
    let mut left: [&[Lines<P>]; ROWS] = [&[]; ROWS];
    let mut sums = [[create_zero_block::<S, P>(simd); COLUMNS]; ROWS];
    for row in 0..ROWS {
        left[row] = &packs(&a.unwrap_or(c)[row])[start..][..b.len()];
    }
    // The inner loop is over the shorter side, whose operands then stay in the registers that the sums leave free.
    let (segment_len, first) = (get_segment_len(simd), first.min(LANES - COLUMNS));
    let segment_count = ROWS * LANES / segment_len;
    for k in 0..b.len() {
        for outer in 0..segment_count.max(COLUMNS) {
            for inner in 0..segment_count.min(COLUMNS) {
                let (segment, column) = if segment_count > COLUMNS { (outer, inner) } else { (inner, outer) };
                let (row, lane) = (segment * segment_len / LANES, segment * segment_len % LANES);
                let (entries, right) =
                    (load_segment(simd, &left[row][k], lane), broadcast_segment(simd, &b[k], first + column));
                sums[row][column][lane] = add_product_conj(sums[row][column][lane], entries, right);
            }
        }
    }
    for row in 0..ROWS {
        let out = &mut tiles_mut::<P>(&mut c[row])[tile][first..][..COLUMNS];
        for column in 0..COLUMNS {
            for lane in list_segment_starts(simd) {
                let difference = sub(load_segment(simd, &out[column], lane), sums[row][column][lane]);
                store_segment(simd, difference, &mut out[column], lane);
            }
        }
    }
}
