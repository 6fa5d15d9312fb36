//! The vector A·cos(Wu + b) for a real matrix W, for one input u or for a block of them.

use fearless_simd::{f64x8, prelude::*};

use super::pack::*;
use super::product::subtract_tile;
use super::simd::vectorized;
use super::{Matrix, Vector, sin_cos};

/// The frequencies W, the phases b and the amplitude A.
pub(crate) struct Cosines {
    frequencies: Matrix,
    coordinate_count: usize,
    pub phases: Vector,
    amplitude: f64,
}

impl Cosines {
    /// `frequencies` holds a row of W for each of the `phases`.
    pub fn new(frequencies: &[f64], phases: &[f64], amplitude: f64) -> Self {
        let coordinate_count = frequencies.len() / phases.len();
        let frequencies = Matrix::from_real_rows(frequencies, coordinate_count);
        Self { frequencies, coordinate_count, phases: Vector::from_flat(1, phases), amplitude }
    }

    /// Returns W, row by row.
    pub fn get_frequencies(&self) -> impl Iterator<Item = f64> {
        (0..self.phases.len).flat_map(|row| self.frequencies.row(row, self.coordinate_count))
    }

    pub fn write_values(&self, input: &[f64], out: &mut Vector) {
        out.fill_with(1, self.phases.len, |lines| {
            vectorized!(simd => {
                for ((out, panel), phase) in lines.iter_mut().zip(&self.frequencies.panels).zip(&self.phases.lines) {
                    let mut angle = load_line(simd, phase);
                    for (column, &coordinate) in panel.iter().zip(input) {
                        angle = load_line(simd, column).mul_add(coordinate, angle);
                    }
                    angle.store_array(&mut out.0);
                }
                for line in lines {
                    self.compute_cosine(load_line(simd, line)).store_array(&mut line.0);
                }
            });
        });
    }

    /// Writes the values of up to [`LANES`] consecutive `inputs`, by one matrix product into `scratch`.
    pub fn write_group_values(&self, inputs: &[f64], scratch: &mut Matrix, outs: &mut [Vector; LANES]) {
        scratch.panels.resize(self.frequencies.panels.len(), Vec::new());
        for (panel, phase) in scratch.panels.iter_mut().zip(&self.phases.lines) {
            panel.clear();
            panel.resize(LANES, Line(phase.0.map(|phase| -phase)));
        }
        // This gives −b − Wu, whose cosine is the same.
        let inputs = Matrix::from_real_rows(inputs, self.coordinate_count);
        let frequencies = Some(&self.frequencies.panels[..]);
        subtract_tile(1, &mut scratch.panels, 0, frequencies, &inputs.panels[0], 0..self.coordinate_count);
        for (column, out) in outs.iter_mut().enumerate() {
            out.fill_with(1, self.phases.len, |lines| {
                vectorized!(simd => for (line, panel) in lines.iter_mut().zip(&scratch.panels) {
                    self.compute_cosine(load_line(simd, &panel[column])).store_array(&mut line.0);
                });
            });
        }
    }

    #[inline(always)]
    fn compute_cosine<S: Simd>(&self, angle: f64x8<S>) -> f64x8<S> {
        sin_cos(angle.abs()).1 * self.amplitude
    }
}

impl Matrix {
    fn from_real_rows(values: &[f64], column_count: usize) -> Self {
        let mut matrix = Self::zeros(1, values.len() / column_count, column_count);
        for (row, values) in values.chunks_exact(column_count).enumerate() {
            matrix.row_mut(row, column_count).zip(values).for_each(|(entry, &value)| *entry = value);
        }
        matrix
    }
}
