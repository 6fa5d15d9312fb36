//! The Cholesky factorization of a whole real matrix, and the sums that build such a matrix.

use fearless_simd::prelude::*;

use super::pack::*;
use super::product::subtract_tile;
use super::simd::vectorized;
use super::{Cholesky, Matrix, Vector};

impl Cholesky {
    /// Replaces this real system with that of A + diag(`ridge`) and a zero right-hand side. A is the leading block of a
    /// real, positive semidefinite `matrix`, of which only the lower triangle is read.
    pub fn factor_matrix(&mut self, matrix: &Matrix, ridge: &[f64]) {
        self.truncate(0);
        let mut panels = std::mem::take(&mut self.lower.panels);
        panels.resize(ridge.len().div_ceil(LANES), Vec::new());
        for (index, (panel, source)) in panels.iter_mut().zip(&matrix.panels).enumerate() {
            panel.clear();
            panel.extend(source[..(index + 1) * LANES].iter().chain(&[Line::default()]));
        }
        for (tile, ridge) in ridge.chunks(LANES).enumerate() {
            let (start, solved) = (tile * LANES, panels[tile].clone());
            subtract_tile(1, &mut panels[tile..], tile, None, &solved, 0..start);
            self.lower.panels.push(std::mem::take(&mut panels[tile]));
            for (column, ridge) in ridge.iter().enumerate() {
                let (pivots, later) = self.lower.panels[tile][start..start + LANES].split_at_mut(column + 1);
                // Only rounding can take the Schur complement of A + diag(ridge) below the ridge.
                let reciprocal = (pivots[column].0[column] + ridge).max(*ridge).sqrt().recip();
                pivots[column].0 = std::array::from_fn(|row| match row > column {
                    true => pivots[column].0[row] * reciprocal,
                    false => 0.0,
                });
                let pivot = pivots[column].0;
                for (line, multiplier) in later.iter_mut().zip(&pivot[column + 1..]) {
                    line.0.iter_mut().zip(pivot).for_each(|(entry, pivot)| *entry -= pivot * multiplier);
                }
                self.push_reciprocal(reciprocal);
            }
            self.solve_tile(&mut panels[tile + 1..], tile);
        }
        self.z.resize(ridge.len());
    }

    /// x ← L⁻¹x, for a real L and an x with any number of parts.
    pub fn solve_each_part(&self, x: &mut Vector) {
        let (parts, mut reals) = (x.parts, Vector::zeros(1, x.len));
        for part in 0..parts {
            reals.lines.iter_mut().zip(x.lines.chunks(parts)).for_each(|(real, lines)| *real = lines[part]);
            self.solve(&mut reals);
            reals.lines.iter().zip(x.lines.chunks_mut(parts)).for_each(|(real, lines)| lines[part] = *real);
        }
    }
}

impl Matrix {
    /// Adds `factor` times `other`, which has the same shape.
    pub fn add_scaled(&mut self, other: &Self, factor: f64) {
        vectorized!(simd => for (panel, other) in self.panels.iter_mut().zip(&other.panels) {
            for (line, other) in panel.iter_mut().zip(other) {
                load_line(simd, other).mul_add(factor, load_line(simd, line)).store_array(&mut line.0);
            }
        });
    }

    /// Adds Re(a aᴴ) to the tiles of a real matrix on and below the diagonal.
    pub fn add_outer_product(&mut self, a: &Vector) {
        vectorized!(simd => for part in 0..a.parts {
            for (index, panel) in self.panels.iter_mut().enumerate() {
                let rows = load_line(simd, &a.lines[index * a.parts + part]);
                for (tile, lines) in panel[..(index + 1) * LANES].as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    for (line, column) in lines.iter_mut().zip(a.lines[tile * a.parts + part].0) {
                        rows.mul_add(column, load_line(simd, line)).store_array(&mut line.0);
                    }
                }
            }
        });
    }
}
