//! The removal of a row and a column from a Cholesky factor, and from a covariance in the factor's coordinates.

use std::array::from_mut;

use fearless_simd::prelude::*;

use super::Matrix;
use super::pack::*;
use super::rotation::Rotation;
use super::segment::*;
use super::simd::vectorized;
use super::tile::*;

impl Rotation {
    /// Deletes row `index` of a lower triangle, and folds that column into the later ones. `carry` is scratch space
    /// for one row.
    pub(super) fn remove_row_and_column(&self, matrix: &mut Matrix, index: usize, carry: &mut [f64]) {
        let (first, tile_count, mut end) = (index / LANES, self.keep.lines.len(), self.p.len / LANES + 1);
        carry[..end * LANES * matrix.parts].fill(0.0);
        // Upwards, because the previous pass has left the last panels in the cache, and the next starts at the top.
        vectorized!(simd, P = matrix.parts => {
            let carry = carry.as_chunks_mut::<P>().0;
            // Two real panels share their loads. Then the lower has one tile more to turn.
            while P == 1 && end > first + 2 && let Some(pair) = matrix.panels[..end].last_chunk_mut::<2>() {
                let mut lift = Lift { moves: lanes_from(simd, 0), carry };
                let [_, w] = self.fold(simd, pair, (index, end - 1), lift.part(0, end * LANES));
                self.turn::<_, P, 1, 1>(from_mut(&mut pair[1]), [w], ((end - 1) * LANES, tile_count.min(end)), Some(lift));
                end -= 2;
            }
            for (tile, panel) in matrix.panels[..end].iter_mut().enumerate().skip(first).rev() {
                let lift = Lift { moves: lanes_from(simd, if tile == first { index % LANES } else { 0 }), carry };
                self.fold(simd, from_mut(panel), (index, tile_count.min(tile + 1)), lift);
            }
        });
    }

    /// Applies the adjoint of the rotation that removes `index` to the rows of a Hermitian matrix, of which only the
    /// lower triangle is stored. No row moves. `scratch` holds two rows.
    ///
    /// Each block is transposed in registers, so that its rows turn as the columns do in [`turn`](Self::turn).
    pub(super) fn turn_rows(&self, matrix: &mut Matrix, index: usize, scratch: &mut [Line]) {
        let (first, end) = (index / LANES, self.p.len / LANES + 1);
        vectorized!(simd, P = matrix.parts => {
            let (p, w) = packs_mut::<P>(scratch)[..2 * end].split_at_mut(end);
            w.fill([Line::default(); P]);
            for (last, panel) in matrix.panels[..end].iter_mut().enumerate().skip(first) {
                let (tiles, (keep, mix, own_p)) = (&mut tiles_mut::<P>(panel)[..=last], self.gather_angles::<P>(last, index));
                p[last] = own_p;
                // The rows above the diagonal tile are the adjoint of the tiles to its left.
                let [above] = rows_times::<_, P, P, 1>(simd, &tiles[first..last], [&p[first..]]);
                store(sub(zero(simd), conj(above)), &mut w[last]);
                let diagonal = tiles[last];
                write_hermitian_tile(simd, &diagonal, &mut tiles[last]);
                for (tile, w) in tiles.iter_mut().zip(&mut *w) {
                    for first_column in list_segment_starts(simd) {
                        let mut rest = load_segment(simd, w, first_column);
                        for first_row in list_segment_starts(simd) {
                            let mut block = load_block(simd, &tile[first_column..], first_row);
                            transpose_block::<_, P>(simd, &mut block);
                            for row in 0..get_segment_len(simd) {
                                let (old, lane) = (block[row], first_row + row);
                                let kept = scale(old, broadcast_segment(simd, &[keep], lane)[0]);
                                block[row] = add_conj_product(kept, broadcast_segment(simd, &mix, lane), rest);
                                rest = sub_conj_product(rest, broadcast_segment(simd, &own_p, lane), old);
                            }
                            transpose_block::<_, P>(simd, &mut block);
                            store_block(simd, block, &mut tile[first_column..], first_row);
                        }
                        store_segment(simd, rest, w, first_column);
                    }
                }
            }
        });
    }

    /// Returns keep, mix and p for the rows of one panel, as they are numbered before `index` is removed.
    #[inline(always)]
    fn gather_angles<const P: usize>(&self, panel: usize, index: usize) -> (Line, Lines<P>, Lines<P>) {
        let (mut keep, mut mix, mut p) = (Line([1.0; LANES]), [Line::default(); P], [Line::default(); P]);
        for (lane, row) in (panel * LANES..).take(LANES).enumerate() {
            if row == index {
                p[0].0[lane] = -1.0;
            } else if row > index && row <= self.p.len {
                let (tile, source) = ((row - 1) / LANES, (row - 1) % LANES);
                keep.0[lane] = self.keep.lines[tile].0[source];
                for part in 0..P {
                    mix[part].0[lane] = self.mix.lines[tile * P + part].0[source];
                    p[part].0[lane] = self.p.lines[tile * P + part].0[source];
                }
            }
        }
        (keep, mix, p)
    }

    /// Takes `column` out of panels that have one to spare, closes the gap, and folds it into the
    /// columns after it, up to `tiles`. The rows move up in the same pass.
    #[inline(always)]
    fn fold<S: Simd, const P: usize, const N: usize>(
        &self,
        simd: S,
        panels: &mut [Vec<Line>; N],
        (column, tiles): (usize, usize),
        mut lift: Lift<S, P>,
    ) -> [Pack<S, P>; N] {
        let mut w = [zero(simd); N];
        let mut columns: [&mut [Lines<P>]; N] = [(); N].map(|()| &mut [][..]);
        for ((columns, panel), w) in columns.iter_mut().zip(&mut *panels).zip(&mut w) {
            *w = load(simd, &packs::<P>(panel)[column]);
            *columns = &mut packs_mut::<P>(panel)[..column];
        }
        let mut left = lift.part(0, column);
        for index in 0..column {
            let mut moved = w;
            for n in 0..N {
                moved[n] = load(simd, &columns[n][index]);
            }
            left.apply(index, &mut moved);
            for n in 0..N {
                store(moved[n], &mut columns[n][index]);
            }
        }
        self.turn::<S, P, N, 1>(panels, w, (column, tiles), Some(lift))
    }
}
