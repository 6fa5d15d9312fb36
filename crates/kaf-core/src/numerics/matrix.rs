//! Matrices stored as panels of eight rows.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Vector;
use super::pack::*;
use super::simd::vectorized;
use super::tile::*;

/// Panels of eight rows, each stored column by column: the layout that a matrix product reads, so
/// nothing is ever repacked. A panel is as wide as it needs to be, which makes a triangle cost n²/2
/// numbers and grow without being copied. Rows past the last hold finite leftovers.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    pub(super) panels: Vec<Vec<Line>>,
    pub(super) parts: usize,
}

impl Matrix {
    pub fn new(parts: usize) -> Self {
        Self { panels: Vec::new(), parts }
    }

    pub fn zeros(parts: usize, rows: usize, columns: usize) -> Self {
        let panel = vec![Line::default(); columns.next_multiple_of(LANES) * parts];
        Self { panels: vec![panel; rows.div_ceil(LANES)], parts }
    }

    /// Makes this a matrix of zeros, in the memory that it has.
    pub fn set_zeros(&mut self, parts: usize, rows: usize, columns: usize) {
        self.parts = parts;
        self.panels.resize(rows.div_ceil(LANES), Vec::new());
        for panel in &mut self.panels {
            panel.clear();
            panel.resize(columns.next_multiple_of(LANES) * parts, Line::default());
        }
    }

    /// Makes this the matrix whose panels `fill(index, panel)` writes, at a cost of `work` multiply-adds an entry.
    /// Each has room to become a panel of a triangle, below one of order `columns`.
    pub fn write_panels(
        &mut self,
        parts: usize,
        (rows, columns): (usize, usize),
        work: usize,
        fill: impl Fn(usize, &mut [Line]) + Sync,
    ) {
        self.parts = parts;
        self.panels.resize(rows.div_ceil(LANES), Vec::new());
        let width = columns.next_multiple_of(LANES);
        super::for_each_chunk(&mut self.panels, 1, rows * columns * work, |first, panels| {
            for (index, panel) in (first..).zip(panels) {
                panel.clear();
                panel.reserve_exact((width + LANES * (index + 1) + 1) * parts);
                panel.resize(width * parts, Line::default());
                fill(index, &mut panel[..columns * parts]);
            }
        });
    }

    /// Makes sure that a triangle has the panel for `row`, with a spare column past the diagonal tile.
    pub(super) fn reach(&mut self, row: usize) {
        while self.panels.len() <= row / LANES {
            let width = LANES * (self.panels.len() + 1) + 1;
            self.panels.push(vec![Line::default(); width * self.parts]);
        }
    }

    /// The parts of a row's first `columns` entries, in turn.
    pub(super) fn row(&self, row: usize, columns: usize) -> impl Iterator<Item = f64> {
        self.panels[row / LANES][..columns * self.parts].iter().map(move |line| line.0[row % LANES])
    }

    pub(super) fn row_mut(&mut self, row: usize, columns: usize) -> impl Iterator<Item = &mut f64> {
        self.panels[row / LANES][..columns * self.parts].iter_mut().map(move |line| &mut line.0[row % LANES])
    }

    /// Drops the panels that hold none of the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.panels.truncate(rows.div_ceil(LANES));
    }

    /// The squared norm of each row, with whole panels counted.
    pub fn row_norms(&self) -> Vector {
        let mut norms = Vector::zeros(1, self.panels.len() * LANES);
        vectorized!(simd => for (panel, out) in self.panels.iter().zip(&mut norms.lines) {
            let mut sum = zero::<_, 1>(simd)[0];
            for tile in tiles::<1>(panel) {
                sum += norm_sqr(pack!(simd, LANES, |column| load_line(simd, &tile[column][0])));
            }
            sum.store_array(&mut out.0);
        });
        norms
    }

    /// Returns eight rows, column by column.
    pub fn get_panel(&self, index: usize) -> &[Line] {
        &self.panels[index]
    }

    /// The real part of an entry.
    pub fn real(&self, row: usize, column: usize) -> f64 {
        self.panels[row / LANES][column * self.parts].0[row % LANES]
    }

    /// Writes the adjoint of a row's first `columns` entries to `out`.
    pub fn row_adjoint(&self, row: usize, columns: usize, out: &mut Vector) {
        out.fill_with(self.parts, columns, |lines| {
            vectorized!(simd, P = self.parts => {
                for (tile, out) in tiles::<P>(&self.panels[row / LANES]).iter().zip(packs_mut::<P>(lines)) {
                    let mut entries = [Line::default(); P];
                    for part in 0..P {
                        for column in 0..LANES {
                            entries[part].0[column] = tile[column][part].0[row % LANES];
                        }
                    }
                    store(conj(load(simd, &entries)), out);
                }
            });
        });
    }

    /// Returns the adjoints of the first `columns` entries of the first `rows` rows, each with room for one entry more.
    pub fn list_row_adjoints(&self, rows: usize, columns: usize) -> Vec<Vector> {
        Vec::from_fn(rows, |row| {
            let mut vector = Vector::new(self.parts);
            vector.reserve(columns + 1);
            self.row_adjoint(row, columns, &mut vector);
            vector
        })
    }

    /// Writes the adjoint of some of a row's entries to `out`.
    pub fn write_row_range_adjoint(&self, row: usize, columns: Range<usize>, out: &mut Vector) {
        out.set_zeros(self.parts, columns.len());
        for (index, lines) in
            self.panels[row / LANES].chunks_exact(self.parts).skip(columns.start).take(out.len).enumerate()
        {
            let get_part = |(part, line): (usize, &Line)| if part == 0 { 1.0 } else { -1.0 } * line.0[row % LANES];
            out.set_entry(index, lines.iter().enumerate().map(get_part));
        }
    }

    /// Makes a row start with xᴴ, and zeros to the end of that tile.
    pub(super) fn set_row_adjoint(&mut self, row: usize, x: &Vector) {
        let panel = &mut self.panels[row / LANES];
        vectorized!(simd, P = self.parts => for (tile, x) in tiles_mut::<P>(panel).iter_mut().zip(packs::<P>(&x.lines)) {
            let mut entries = [Line::default(); P];
            store(flush(conj(load(simd, x))), &mut entries);
            for column in 0..LANES {
                for part in 0..P {
                    tile[column][part].0[row % LANES] = entries[part].0[column];
                }
            }
        });
    }

    /// The conjugate transpose.
    pub(super) fn adjoint(&self) -> Self {
        let mut result = Self::new(self.parts);
        self.write_adjoint(&mut result);
        result
    }

    /// Writes the conjugate transpose to `result`.
    pub fn write_adjoint(&self, result: &mut Self) {
        let columns = self.panels.first().map_or(0, |panel| panel.len() / self.parts);
        result.set_zeros(self.parts, columns, self.panels.len() * LANES);
        vectorized!(simd, P = self.parts => for (index, panel) in self.panels.iter().enumerate() {
            for (tile, out) in tiles::<P>(panel).iter().zip(&mut result.panels) {
                write_tile_adjoint(simd, tile, &mut tiles_mut::<P>(out)[index]);
            }
        });
    }

    /// The first `rows` entries of self · x.
    pub fn times(&self, x: &Vector, rows: usize) -> Vector {
        let mut product = Vector::new(x.parts);
        product.fill_with(x.parts, rows, |lines| {
            vectorized!(simd, P = self.parts, Q = x.parts => {
                for (out, panel) in packs_mut::<Q>(lines).iter_mut().zip(&self.panels) {
                    store(rows_times(simd, &tiles::<P>(panel)[..x.len.div_ceil(LANES)], [packs(&x.lines)])[0], out);
                }
            });
        });
        product
    }

    /// For each n, ‖d − A[:, ..=n] x[..=n]‖², added to `sums[n]`: the test error as a model grows.
    pub fn add_partial_errors(&self, x: &Vector, d: &Vector, sums: &mut [f64]) {
        let mut lanes = vec![Line::default(); x.len];
        vectorized!(simd, P = self.parts, Q = x.parts => {
            for (index, (panel, d_lines)) in self.panels.iter().zip(packs::<Q>(&d.lines)).enumerate() {
                let rows = !after((d.len - index * LANES).min(LANES) - 1);
                let mut error = load(simd, d_lines);
                for (n, (column, sum)) in packs::<P>(panel).iter().zip(&mut lanes).enumerate() {
                    let x = broadcast(simd, &packs::<Q>(&x.lines)[n / LANES], n % LANES);
                    error = sub_product(error, load(simd, column), x);
                    (keep([norm_sqr(error)], rows)[0] + load_line(simd, sum)).store_array(&mut sum.0);
                }
            }
        });
        for (sum, lanes) in sums.iter_mut().zip(&lanes) {
            *sum += lanes.0.iter().sum::<f64>();
        }
    }
}
