//! A Hermitian matrix of which only the lower triangle is stored.

use fearless_simd::{f64x8, prelude::*};

use super::pack::*;
use super::product::subtract_tile;
use super::segment::*;
use super::simd::vectorized;
use super::tile::*;
use super::{Cholesky, Matrix, Vector};

/// The covariance P of a Gaussian posterior.
#[derive(Clone, Debug)]
pub(crate) struct Covariance {
    /// The diagonal and what is below it. Each panel has a spare column, for [`Self::remove`].
    lower: Matrix,
    len: usize,
    /// Eight whole rows.
    scratch: Vec<Line>,
}

impl Covariance {
    pub fn new(parts: usize) -> Self {
        Self { lower: Matrix::new(parts), len: 0, scratch: Vec::new() }
    }

    pub fn create_identity(parts: usize, len: usize) -> Self {
        let mut covariance = Self::new(parts);
        (0..len).for_each(|_| covariance.grow());
        covariance.update(0.0, 1.0, &Vector::zeros(parts, len), 0.0);
        covariance
    }

    /// The lower triangle with its diagonal, row by row.
    pub fn to_flat(&self) -> Vec<f64> {
        (0..self.len).flat_map(|row| self.lower.row(row, row + 1)).collect()
    }

    /// The reverse of [`to_flat`](Self::to_flat).
    pub fn from_flat(parts: usize, len: usize, flat: &[f64]) -> Self {
        let (mut covariance, mut entries) = (Self::new(parts), flat.iter());
        for row in 0..len {
            covariance.grow();
            covariance.lower.row_mut(row, row + 1).zip(&mut entries).for_each(|(entry, &value)| *entry = value);
        }
        covariance
    }

    fn grow(&mut self) {
        self.lower.reach(self.len);
        self.len += 1;
        let lines = (self.len.next_multiple_of(LANES) + 1) * self.lower.parts;
        self.scratch.resize(lines.max(self.scratch.len()), Line::default());
    }

    /// Adds a variable. `column` is the new last column, with the variance as its last entry.
    pub fn push(&mut self, column: &Vector) {
        self.grow();
        self.lower.set_row_adjoint(self.len - 1, column);
    }

    /// Writes P v to `out`.
    pub fn times(&self, v: &Vector, out: &mut Vector) {
        out.fill_with(v.parts, v.len, |out| {
            out.fill(Line::default());
            vectorized!(simd, P = self.lower.parts => {
                let (v, out) = (packs::<P>(&v.lines), packs_mut::<P>(out));
                for start in (0..v.len()).step_by(BAND) {
                    let end = v.len().min(start + BAND);
                    let (panels, v, out) = (&self.lower.panels[..end], &v[..end], &mut out[..end]);
                    let mut halved = [[Line::default(); P]; LANES];
                    // Each tile is read once, for itself and for its adjoint.
                    for tile in 0..end {
                        if tile >= start {
                            write_lower_half(simd, &tiles::<P>(&panels[tile])[tile], &mut halved);
                        }
                        for first in list_segment_starts(simd) {
                            let (mut sums, mut factors) = (create_zero_block(simd), create_zero_block(simd));
                            for column in 0..get_segment_len(simd) {
                                factors[column] = broadcast_segment(simd, &v[tile], first + column);
                            }
                            for row in start.max(tile)..end {
                                let entries = if row == tile { &halved } else { &tiles::<P>(&panels[row])[tile] };
                                add_both_products(simd, &entries[first..], (&factors, &mut out[row]), (&v[row], &mut sums));
                            }
                            let sum = add(load_segment(simd, &out[tile], first), sum_columns(simd, sums));
                            store_segment(simd, sum, &mut out[tile], first);
                        }
                    }
                }
            });
        });
    }

    /// P ← `decay` P + `diagonal` I − `gain` h hᴴ.
    pub fn update(&mut self, decay: f64, diagonal: f64, h: &Vector, gain: f64) {
        vectorized!(simd, P = self.lower.parts => {
            let (h, factor) = (packs::<P>(&h.lines), f64x8::splat(simd, decay));
            // Upwards, because `times` has just left the last panels in the cache.
            for (index, panel) in self.lower.panels[..h.len()].iter_mut().enumerate().rev() {
                let own = scale(load(simd, &h[index]), f64x8::splat(simd, gain));
                let tiles = tiles_mut::<P>(panel);
                for (tile, h) in tiles.iter_mut().zip(h) {
                    for column in 0..LANES {
                        let old = scale(load(simd, &tile[column]), factor);
                        store(sub_product_conj(old, own, broadcast(simd, h, column)), &mut tile[column]);
                    }
                }
                for column in 0..LANES {
                    let line = &mut tiles[index][column][0];
                    let prior = keep([f64x8::splat(simd, diagonal)], 1 << column)[0];
                    (load_line(simd, line) + prior).store_array(&mut line.0);
                }
            }
        });
    }

    /// −A P.
    pub fn negated_product(&mut self, a: &Matrix) -> Matrix {
        let (parts, panels) = (self.lower.parts, self.len.div_ceil(LANES));
        let mut product = Matrix::zeros(parts, a.panels.len() * LANES, self.len);
        for tile in 0..panels {
            self.expand(tile);
            subtract_tile(parts, &mut product.panels, tile, Some(&a.panels), &self.scratch, 0..self.len);
        }
        product
    }

    /// With G = Tᴴ C⁻ᴴ, subtracts G Gᴴ from P and returns G.
    pub fn subtract_gain(&mut self, t: &Matrix, c: &Cholesky) -> Matrix {
        let mut gain = t.adjoint();
        c.solve_rows(&mut gain);
        self.lower.subtract_lower_product(&gain, &gain, self.len);
        gain
    }

    /// Copies eight whole rows of P to the scratch panel.
    fn expand(&mut self, index: usize) {
        let panels = &self.lower.panels[..self.len.div_ceil(LANES)];
        vectorized!(simd, P = self.lower.parts => {
            let own = tiles::<P>(&panels[index]);
            for (tile, out) in tiles_mut::<P>(&mut self.scratch)[..panels.len()].iter_mut().enumerate() {
                match tile.cmp(&index) {
                    std::cmp::Ordering::Less => *out = own[tile],
                    std::cmp::Ordering::Equal => write_hermitian_tile(simd, &own[tile], out),
                    std::cmp::Ordering::Greater => write_tile_adjoint(simd, &tiles::<P>(&panels[tile])[index], out),
                }
            }
        });
    }

    /// P ← Uᴴ P U, where U is the rotation with which `factor` has just removed `index`.
    pub fn remove(&mut self, index: usize, factor: &Cholesky) {
        factor.rotation.turn_rows(&mut self.lower, index, &mut self.scratch);
        factor.rotation.remove_row_and_column(&mut self.lower, index, bytemuck::cast_slice_mut(&mut self.scratch));
        self.len -= 1;
    }
}

/// With A the first columns of `columns`, as many as a segment has lanes, adds A `factors` to `out`, and to `sums` the
/// terms of Aᴴ`v`.
#[inline(always)]
fn add_both_products<S: Simd, const P: usize>(
    simd: S,
    columns: &[Lines<P>],
    (factors, out): (&Block<S, P>, &mut Lines<P>),
    (v, sums): (&Lines<P>, &mut Block<S, P>),
) {
    for start in list_segment_starts(simd) {
        let (mut sum, v) = (load_segment(simd, out, start), load_segment(simd, v, start));
        for column in 0..get_segment_len(simd) {
            let entries = load_segment(simd, &columns[column], start);
            sum = add_product(sum, entries, factors[column]);
            sums[column] = add_conj_product(sums[column], entries, v);
        }
        store_segment(simd, sum, out, start);
    }
}
