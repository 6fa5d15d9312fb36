//! Products, transposes and shifts of the tiles, eight by eight, that make up a panel.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::pack::*;
use super::segment::*;

/// Σⱼ columnⱼ xⱼ over a run of tiles: eight rows of a matrix times each of some vectors.
#[inline(always)]
pub(super) fn rows_times<S: Simd, const P: usize, const Q: usize, const N: usize>(
    simd: S,
    tiles: &[Tile<P>],
    mut vectors: [&[Lines<Q>]; N],
) -> [Pack<S, Q>; N] {
    // Several sums, so that each multiply-add need not wait for the last.
    let way_count = (get_segment_len(simd) / (N * Q)).clamp(1, 4);
    let mut sums = [[zero(simd); N]; 4];
    for x in &mut vectors {
        *x = &x[..tiles.len()];
    }
    for index in 0..tiles.len() {
        for column in 0..LANES {
            let (entries, sums) = (load(simd, &tiles[index][column]), &mut sums[column % way_count]);
            for n in 0..N {
                sums[n] = add_product(sums[n], entries, broadcast(simd, &vectors[n][index], column));
            }
        }
    }
    for n in 0..N {
        if way_count == 4 {
            (sums[0][n], sums[1][n]) = (add(sums[0][n], sums[2][n]), add(sums[1][n], sums[3][n]));
        }
        if way_count > 1 {
            sums[0][n] = add(sums[0][n], sums[1][n]);
        }
    }
    sums[0]
}

/// Panels that a product with the adjoint reads side by side, to spread the cost of [`sum_columns`].
pub(super) const BAND: usize = 8;

/// Writes a tile's conjugate transpose.
#[inline(always)]
pub(super) fn write_tile_adjoint<S: Simd, const P: usize>(simd: S, tile: &Tile<P>, out: &mut Tile<P>) {
    for first_column in list_segment_starts(simd) {
        for first_row in list_segment_starts(simd) {
            let mut block = load_block(simd, &tile[first_column..], first_row);
            transpose_block(simd, &mut block);
            for row in 0..get_segment_len(simd) {
                store_segment(simd, conj(block[row]), &mut out[first_row + row], first_column);
            }
        }
    }
}

/// Writes the lower triangular H for which H + Hᴴ has the lower triangle of `tile`.
#[inline(always)]
pub(super) fn write_lower_half<S: Simd, const P: usize>(simd: S, tile: &Tile<P>, out: &mut Tile<P>) {
    unroll!(column => {
        let weights = Line(std::array::from_fn(|row| [0.0, 0.5, 1.0][(row.cmp(&column) as isize + 1) as usize]));
        store(scale(load(simd, &tile[column]), load_line(simd, &weights)), &mut out[column]);
    });
}

/// Writes the Hermitian tile whose lower triangle is that of `tile`.
#[inline(always)]
pub(super) fn write_hermitian_tile<S: Simd, const P: usize>(simd: S, tile: &Tile<P>, out: &mut Tile<P>) {
    let mut half = *tile;
    write_lower_half(simd, tile, &mut half);
    write_tile_adjoint(simd, &half, out);
    for (out, half) in out.iter_mut().zip(&half) {
        store(add(load(simd, out), load(simd, half)), out);
    }
}

/// The lanes from `lane` on.
#[inline(always)]
pub(super) fn lanes_from<S: Simd>(simd: S, lane: usize) -> mask64x8<S> {
    mask64x8::from_bitmask(simd, 0xFF << lane & 0xFF)
}

/// Closes the gap that a row leaves, one panel at a time from the bottom up.
pub(super) struct Lift<'a, S: Simd, const P: usize> {
    /// The rows that take the place of the next.
    pub moves: mask64x8<S>,
    /// The top row of the panel below, which becomes the last of this one, and is replaced by its own.
    pub carry: &'a mut [[f64; P]],
}

impl<S: Simd, const P: usize> Lift<'_, S, P> {
    /// The same for `len` columns from `start`.
    #[inline(always)]
    pub fn part(&mut self, start: usize, len: usize) -> Lift<'_, S, P> {
        Lift { moves: self.moves, carry: &mut self.carry[start..][..len] }
    }

    /// Moves the rows of the column at `index`, in `N` panels that lie one under another.
    #[inline(always)]
    pub fn apply<const N: usize>(&mut self, index: usize, column: &mut [Pack<S, P>; N]) {
        for (part, carry) in self.carry[index].iter_mut().enumerate() {
            let mut below = f64x8::splat(column[0][0].simd, *carry);
            for n in (0..N).rev() {
                let old = column[n][part];
                (column[n][part], below) = (self.moves.select(old.slide::<1>(below), old), old);
            }
            // Indexing the whole vector would make the compiler take it to pieces.
            *carry = below.split().0.split().0[0];
        }
    }
}
