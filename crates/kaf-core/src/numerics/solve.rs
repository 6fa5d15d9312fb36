//! Triangular solves with a Cholesky factor L.

use fearless_simd::{f64x8, prelude::*};

use super::pack::*;
use super::product::{DEPTH, STRIP, subtract_tile};
use super::segment::*;
use super::simd::vectorized;
use super::tile::*;
use super::{Cholesky, Matrix, Vector, for_each_chunk};

impl Cholesky {
    /// x ← L⁻¹x.
    pub fn solve(&self, x: &mut Vector) {
        self.solve_from(0, [x]);
    }

    /// x ← L⁻¹x for each of the vectors, which are zero before `start`, in one pass over L.
    pub(super) fn solve_from<const N: usize>(&self, start: usize, vectors: [&mut Vector; N]) {
        let (first, mut vectors) = (start / LANES, vectors.map(|x| x.lines.as_mut_slice()));
        vectorized!(simd, P = self.lower.parts => {
            for (index, (panel, reciprocal)) in self.lower.panels.iter().zip(&self.reciprocal.lines).enumerate().skip(first) {
                let tiles = tiles::<P>(panel);
                let mut known: [&[Lines<P>]; N] = [&[]; N];
                for (known, x) in known.iter_mut().zip(&vectors) {
                    *known = &packs(x)[first..];
                }
                let sums = rows_times::<_, P, P, N>(simd, &tiles[first..index], known);
                let mut unknowns = [[Line::default(); P]; N];
                for n in 0..N {
                    store(sub(load(simd, &packs::<P>(vectors[n])[index]), sums[n]), &mut unknowns[n]);
                }
                substitute::<_, P, P, false>(simd, &tiles[index], reciprocal, &mut unknowns);
                for n in 0..N {
                    packs_mut::<P>(vectors[n])[index] = unknowns[n];
                }
            }
        });
    }

    /// x ← L⁻ᴴx, and in the same pass over L the same for `other`, which has as many parts as L.
    pub fn solve_adjoint(&self, x: &mut Vector, other: Option<&mut Vector>) {
        vectorized!(simd, P = self.lower.parts, Q = x.parts => {
            let x = packs_mut::<Q>(&mut x.lines);
            // Two calls, so that the loops do not test for `other`.
            match other {
                Some(other) => self.substitute_backward::<_, P, Q>(simd, x, Some(packs_mut(&mut other.lines))),
                None => self.substitute_backward::<_, P, Q>(simd, x, None),
            }
        });
    }

    #[inline(always)]
    fn substitute_backward<S: Simd, const P: usize, const Q: usize>(
        &self,
        simd: S,
        x: &mut [Lines<Q>],
        mut other: Option<&mut [Lines<P>]>,
    ) {
        for end in (1..=x.len()).rev().step_by(BAND) {
            let start = end.saturating_sub(BAND);
            // The band is solved from the bottom up, and then subtracted from all that is above it.
            for step in 0..end {
                let tile = if step < end - start { end - 1 - step } else { step - (end - start) };
                let rows = start.max(tile + 1)..end;
                for first in list_segment_starts(simd) {
                    let (mut sums, mut other_sums) = (create_zero_block::<S, Q>(simd), create_zero_block::<S, P>(simd));
                    for (row, panel) in rows.clone().zip(&self.lower.panels[rows.clone()]).rev() {
                        let columns = &tiles::<P>(panel)[tile][first..];
                        for lane in list_segment_starts(simd) {
                            for column in 0..get_segment_len(simd) {
                                let entries = load_segment(simd, &columns[column], lane);
                                sums[column] =
                                    add_conj_product(sums[column], entries, load_segment(simd, &x[row], lane));
                                if let Some(other) = &other {
                                    let known = load_segment(simd, &other[row], lane);
                                    other_sums[column] = add_conj_product(other_sums[column], entries, known);
                                }
                            }
                        }
                    }
                    subtract_sums(simd, sums, &mut x[tile], first);
                    if let Some(other) = &mut other {
                        subtract_sums(simd, other_sums, &mut other[tile], first);
                    }
                }
                if tile >= start {
                    let (diagonal, reciprocal) =
                        (&tiles::<P>(&self.lower.panels[tile])[tile], &self.reciprocal.lines[tile]);
                    let mut unknowns = [x[tile], [Line::default(); Q]];
                    if let Some(other) = &other {
                        unknowns[1][..P].copy_from_slice(&other[tile]);
                    }
                    substitute::<S, P, Q, true>(simd, diagonal, reciprocal, &mut unknowns);
                    x[tile] = unknowns[0];
                    if let Some(other) = &mut other {
                        other[tile].copy_from_slice(&unknowns[1][..P]);
                    }
                }
            }
        }
    }

    /// A ← A L⁻ᴴ, which turns each row kᴴ into (L⁻¹k)ᴴ.
    pub fn solve_rows(&self, rows: &mut Matrix) {
        let (parts, panels) = (self.lower.parts, self.len().div_ceil(LANES));
        let work = rows.panels.len() * LANES * self.len().pow(2) * parts * parts / 2;
        for_each_chunk(&mut rows.panels, STRIP, work, |_, rows| {
            let depth = DEPTH / parts / LANES;
            for first in (0..panels).step_by(depth) {
                for (tile, panel) in self.lower.panels[..panels].iter().enumerate().skip(first) {
                    let solved = first * LANES..tile.min(first + depth) * LANES;
                    subtract_tile(parts, rows, tile, None, panel, solved);
                    if tile < first + depth {
                        self.solve_tile(rows, tile);
                    }
                }
            }
        });
    }

    /// A ← A L⁻¹, which turns each row vᴴ into (L⁻ᴴv)ᴴ.
    pub fn solve_rows_adjoint(&self, rows: &mut Matrix) {
        let (parts, tile_count) = (self.lower.parts, self.len().div_ceil(LANES));
        let mut upper_panel = vec![Line::default(); tile_count * LANES * parts];
        for tile in (0..tile_count).rev() {
            vectorized!(simd, P = parts => {
                for (out, panel) in tiles_mut::<P>(&mut upper_panel).iter_mut().zip(&self.lower.panels).skip(tile) {
                    write_tile_adjoint(simd, &tiles::<P>(panel)[tile], out);
                }
            });
            subtract_tile(parts, &mut rows.panels, tile, None, &upper_panel, (tile + 1) * LANES..self.len());
            self.divide_tile::<true>(&mut rows.panels, tile, &upper_panel);
        }
    }

    /// Divides one tile of each panel by the adjoint of L's diagonal tile.
    pub(super) fn solve_tile(&self, rows: &mut [Vec<Line>], tile: usize) {
        self.divide_tile::<false>(rows, tile, &self.lower.panels[tile]);
    }

    /// The same with the diagonal tile of `divisor`, which is a panel of L or, if `IS_UPPER`, of Lᴴ.
    fn divide_tile<const IS_UPPER: bool>(&self, rows: &mut [Vec<Line>], tile: usize, divisor: &[Line]) {
        let get_column = |step: usize| if IS_UPPER { LANES - 1 - step } else { step };
        vectorized!(simd, P = self.lower.parts => {
            let (diagonal, reciprocal) = (&tiles::<P>(divisor)[tile], &self.reciprocal.lines[tile]);
            for panel in rows {
                let x = &mut tiles_mut::<P>(panel)[tile];
                for step in 0..LANES {
                    let column = get_column(step);
                    let mut rest = load(simd, &x[column]);
                    for known in (0..step).map(get_column) {
                        rest = sub_product_conj(rest, load(simd, &x[known]), broadcast(simd, &diagonal[known], column));
                    }
                    store(flush(scale(rest, f64x8::splat(simd, reciprocal.0[column]))), &mut x[column]);
                }
            }
        });
    }
}

#[inline(always)]
fn subtract_sums<S: Simd, const P: usize>(simd: S, sums: Block<S, P>, x: &mut Lines<P>, start: usize) {
    store_segment(simd, sub(load_segment(simd, x, start), sum_columns(simd, sums)), x, start);
}

/// Solves with a lower triangular tile or with its adjoint, given the reciprocals of its diagonal.
///
/// The chain of dependence takes the time. So each unknown has its own register, with a lane for each of the one or
/// two `vectors`, and the latest unknown enters the next one by a single product.
#[inline(always)]
fn substitute<S: Simd, const P: usize, const Q: usize, const IS_ADJOINT: bool>(
    simd: S,
    tile: &Tile<P>,
    reciprocal: &Line,
    vectors: &mut [Lines<Q>],
) {
    let get_index = |step: usize| if IS_ADJOINT { LANES - 1 - step } else { step };
    let mut unknowns = create_zero_block::<S, Q>(simd);
    for start in list_segment_starts(simd) {
        let mut block = create_zero_block(simd);
        for (column, x) in vectors.iter().enumerate() {
            block[column] = load_segment(simd, x, start);
        }
        transpose_block(simd, &mut block);
        for lane in 0..get_segment_len(simd) {
            unknowns[start + lane] = block[lane];
        }
    }
    unroll!(step => {
        let (row, factor) = (get_index(step), S::f64s::splat(simd, reciprocal.0[get_index(step)]));
        let mut rest = unknowns[row];
        for known_step in 0..step {
            let column = get_index(known_step);
            let mut entry = match IS_ADJOINT {
                true => conj(broadcast_segment(simd, &tile[row], column)),
                false => broadcast_segment(simd, &tile[column], row),
            };
            if known_step + 1 == step {
                (rest, entry) = (scale(rest, factor), scale(entry, factor));
            }
            rest = sub_product(rest, entry, unknowns[column]);
        }
        unknowns[row] = if step == 0 { scale(rest, factor) } else { rest };
    });
    for start in list_segment_starts(simd) {
        let mut block = unknowns;
        for lane in 0..get_segment_len(simd) {
            block[lane] = unknowns[start + lane];
        }
        transpose_block(simd, &mut block);
        for (column, x) in vectors.iter_mut().enumerate() {
            store_segment(simd, block[column], x, start);
        }
    }
}
