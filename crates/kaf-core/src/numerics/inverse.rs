//! The inverse of a factored matrix, and the trace from which a marginal likelihood's gradient follows.

use fearless_simd::{f64x8, prelude::*};

use super::pack::*;
use super::product::{STRIP, subtract_tile};
use super::simd::vectorized;
use super::{Cholesky, Matrix};

impl Cholesky {
    /// Writes the tiles of −A⁻¹ on and below the diagonal to `inverse`, with `upper` as scratch space. The order of A
    /// must be a multiple of [`LANES`].
    pub fn write_negated_inverse(&self, upper: &mut Matrix, inverse: &mut Matrix) {
        let (parts, order) = (self.parts(), self.len());
        // U = L⁻ᴴ is upper triangular, so a strip of its rows is zero before its first row.
        upper.set_zeros(parts, order, order);
        (0..order).for_each(|row| upper.panels[row / LANES][row * parts].0[row % LANES] = 1.0);
        inverse.set_zeros(parts, order, order);
        for first in (0..order / LANES).step_by(STRIP) {
            let end = (first + STRIP).min(order / LANES);
            for tile in first..order / LANES {
                let strip = &mut upper.panels[first..end];
                subtract_tile(parts, strip, tile, None, &self.lower.panels[tile], first * LANES..tile * LANES);
                self.solve_tile(strip, tile);
            }
            for tile in 0..end {
                let (strip, rows) = (&mut inverse.panels[first..end], &upper.panels[first..end]);
                subtract_tile(parts, strip, tile, Some(rows), &upper.panels[tile], first * LANES..order);
            }
        }
    }
}

impl Matrix {
    /// Computes tr(M G) for real symmetric M = `self` and G, from the tiles on and below the diagonal.
    pub fn compute_product_trace(&self, g: &Matrix) -> f64 {
        let sum_products = |(index, (m, g)): (usize, (&Vec<Line>, &Vec<Line>))| {
            let sum_column = |column: usize| m[column].0.iter().zip(g[column].0).map(|(m, g)| m * g).sum::<f64>();
            let diagonal_tile = index * LANES..(index + 1) * LANES;
            2.0 * (0..diagonal_tile.start).map(sum_column).sum::<f64>() + diagonal_tile.map(sum_column).sum::<f64>()
        };
        self.panels.iter().zip(&g.panels).enumerate().map(sum_products).sum()
    }

    /// For real symmetric M = `self` and G, computes Σ Mᵢⱼ Gᵢⱼ (xᵢ − xⱼ)² over i > j, for each coordinate x of the
    /// `points`. Their number must be a multiple of [`LANES`].
    pub fn sum_weighted_differences(&self, g: &Matrix, points: &[f64]) -> Vec<f64> {
        let order = self.panels.len() * LANES;
        let coordinate_count = points.len() / order;
        let (mut sums, mut weights) = (vec![0.0; coordinate_count], vec![Line::default(); order]);
        let coordinates: Vec<Vec<f64>> = (0..coordinate_count)
            .map(|first| points[first..].iter().step_by(coordinate_count).copied().collect())
            .collect();
        vectorized!(simd => for (index, (m, g)) in self.panels.iter().zip(&g.panels).enumerate() {
            let weights = &mut weights[..(index + 1) * LANES];
            for (column, weight) in weights.iter_mut().enumerate() {
                // The diagonal tile holds each pair twice.
                let factor = if column / LANES == index { 0.5 } else { 1.0 };
                (load_line(simd, &m[column]) * load_line(simd, &g[column]) * factor).store_array(&mut weight.0);
            }
            for (sum, x) in sums.iter_mut().zip(&coordinates) {
                let rows = f64x8::from_slice(simd, &x[index * LANES..][..LANES]);
                let mut lanes = zero::<_, 4>(simd);
                for (weights, x) in weights.as_chunks::<4>().0.iter().zip(x.as_chunks::<4>().0) {
                    for way in 0..4 {
                        let difference = rows - x[way];
                        lanes[way] = (difference * difference).mul_add(load_line(simd, &weights[way]), lanes[way]);
                    }
                }
                *sum += ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])).as_slice().iter().sum::<f64>();
            }
        });
        sums
    }
}
