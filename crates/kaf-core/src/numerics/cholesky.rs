//! A Cholesky factor that grows, shrinks and takes rank-one updates.

use std::array::from_mut;

use fearless_simd::prelude::*;

use super::pack::*;
use super::rotation::{Border, Rotation};
use super::simd::vectorized;
use super::vector::{Number, number};
use super::{Matrix, Vector};
use crate::validation::require_memory;
use crate::{Result, Scalar};

/// A linear system A a = b, held as the factor L of A = LLᴴ and the vector z = L⁻¹b.
///
/// For any k, with v = L⁻¹k, the product aᴴk is zᴴv. So a filter can predict and learn without
/// ever forming a or A⁻¹.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    /// The entries below the diagonal. Those on and above it are never used.
    pub(super) lower: Matrix,
    /// The diagonal is only ever divided by, so it is kept as its reciprocals.
    pub(super) reciprocal: Vector,
    pub z: Vector,
    pub(super) rotation: Rotation,
    /// Working space for a [`Lift`].
    carry: Vec<f64>,
}

impl Cholesky {
    /// An empty system whose matrix has `parts` parts and whose right-hand side has `z_parts`.
    pub fn new(parts: usize, z_parts: usize) -> Self {
        Self {
            lower: Matrix::new(parts),
            reciprocal: Vector::new(1),
            z: Vector::new(z_parts),
            rotation: Rotation::new(parts),
            carry: Vec::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.reciprocal.len
    }

    #[inline]
    pub fn parts(&self) -> usize {
        self.lower.parts
    }

    /// The reciprocals of L's diagonal.
    #[inline]
    pub fn reciprocals(&self) -> &[f64] {
        self.reciprocal.reals()
    }

    /// The entries below the diagonal, row by row.
    pub fn below_diagonal(&self) -> Vec<f64> {
        (0..self.len()).flat_map(|row| self.lower.row(row, row)).collect()
    }

    /// Replaces the system with one given by [`below_diagonal`](Self::below_diagonal), the reciprocals and z.
    pub fn restore(&mut self, below_diagonal: &[f64], reciprocals: &[f64], z: Vector) {
        self.truncate(0);
        let mut entries = below_diagonal.iter();
        for (row, &reciprocal) in reciprocals.iter().enumerate() {
            self.push_reciprocal(reciprocal);
            self.lower.row_mut(row, row).zip(&mut entries).for_each(|(entry, &value)| *entry = value);
        }
        self.z = z;
    }

    /// zᴴv, the prediction for v = L⁻¹k.
    #[inline]
    pub fn predict<T: Scalar>(&self, v: &Vector) -> T {
        v.dot::<T>(&self.z).conj()
    }

    /// Writes the solution a = L⁻ᴴz to `out`.
    pub fn solution(&self, out: &mut Vector) {
        out.copy_from(&self.z);
        self.solve_adjoint(out, None);
    }

    /// Computes one entry of b.
    pub fn compute_right_side_entry<T: Scalar>(&self, index: usize, scratch: &mut Vector) -> T {
        self.lower.row_adjoint(index, index, scratch);
        scratch.dot::<T>(&self.z) + self.z.get::<T>(index) * self.reciprocals()[index].recip()
    }

    /// Computes the diagonal of A, and b.
    pub fn compute_diagonal_and_right_side(&self) -> (Vector, Vector) {
        let (mut diagonal, mut b) = (Vector::zeros(1, self.len()), Vector::zeros(self.z.parts, self.len()));
        vectorized!(simd, P = self.lower.parts, Q = self.z.parts => {
            let z = packs::<Q>(&self.z.lines);
            for (index, (panel, reciprocal)) in self.lower.panels.iter().zip(&self.reciprocal.lines).enumerate() {
                let pivots = load_line(simd, reciprocal).recip();
                let (mut squares, mut sums) = (pivots * pivots, scale(load(simd, &z[index]), pivots));
                for (column, lines) in packs::<P>(panel)[..(index + 1) * LANES].iter().enumerate() {
                    let entries = keep(load(simd, lines), column.checked_sub(index * LANES).map_or(0xFF, after));
                    squares += norm_sqr(entries);
                    sums = add_product(sums, entries, broadcast(simd, &z[column / LANES], column % LANES));
                }
                squares.store_array(&mut diagonal.lines[index].0);
                store(sums, &mut packs_mut::<Q>(&mut b.lines)[index]);
            }
        });
        diagonal.clear_padding();
        b.clear_padding();
        (diagonal, b)
    }

    /// Fails unless `matrix_count` triangles of this order have the memory for `row_count` more rows.
    #[inline]
    pub fn require_memory(&self, row_count: usize, matrix_count: usize) -> Result<()> {
        let compute_bytes =
            |order: usize| order.next_multiple_of(LANES).pow(2) / 2 * self.parts() * matrix_count * size_of::<f64>();
        match compute_bytes(self.len() + row_count) - compute_bytes(self.len()) {
            0 => Ok(()),
            additional_bytes => require_memory(compute_bytes(self.len()), additional_bytes),
        }
    }

    /// Appends the row [vᴴ, `diagonal`] to L, and `z` to z.
    #[inline]
    pub fn push<T: Scalar>(&mut self, v: &Vector, diagonal: f64, z: T) {
        self.push_reciprocal(diagonal.recip());
        self.lower.set_row_adjoint(v.len, v);
        self.z.push(z);
    }

    pub(super) fn push_reciprocal(&mut self, reciprocal: f64) {
        if self.len().is_multiple_of(LANES) {
            self.lower.reach(self.len());
            self.reserve_scratch(self.len() + 1);
        }
        self.reciprocal.push(reciprocal);
    }

    /// Allocates what a removal from a system of `len` equations needs.
    fn reserve_scratch(&mut self, len: usize) {
        self.rotation.reserve(len);
        self.carry.resize(self.carry.len().max(len.next_multiple_of(LANES) * self.parts()), 0.0);
    }

    /// Appends many rows: `rows` to the left of the diagonal block `corner`.
    /// The length must be a multiple of [`LANES`].
    pub fn append(&mut self, rows: Matrix, corner: &Self) {
        self.lower.panels.truncate(self.len() / LANES);
        for (mut panel, corner) in rows.panels.into_iter().zip(&corner.lower.panels) {
            panel.extend_from_slice(corner);
            self.lower.panels.push(panel);
        }
        for (ours, theirs) in [(&mut self.reciprocal, &corner.reciprocal), (&mut self.z, &corner.z)] {
            ours.lines.extend_from_slice(&theirs.lines);
            ours.len += theirs.len;
        }
        self.reserve_scratch(self.len());
    }

    /// Keeps the leading `len` equations, and the memory of the others.
    pub fn truncate(&mut self, len: usize) {
        for vector in [&mut self.reciprocal, &mut self.z] {
            vector.resize(len);
        }
    }

    /// Frees the memory that [`truncate`](Self::truncate) kept, with whatever is left in it.
    pub fn release(&mut self) {
        let len = self.len();
        self.lower.panels.truncate(len.div_ceil(LANES));
        for row in len..len.next_multiple_of(LANES) {
            self.lower.row_mut(row, row).for_each(|entry| *entry = 0.0);
        }
    }

    /// Writes `factor` for each column of L, or as much more, up to 1, as keeps its pivot above a
    /// floor: 1e-7 |uⱼ|, held between 1e-50 and `highest_floor`.
    pub fn fading(&self, factor: f64, u: &Vector, highest_floor: f64, out: &mut Vector) {
        out.reshape(1, self.len());
        vectorized!(simd, P = u.parts => {
            for ((out, u), reciprocal) in out.lines.iter_mut().zip(packs::<P>(&u.lines)).zip(&self.reciprocal.lines) {
                let mut size = load_line(simd, &u[0]).abs();
                for part in &u[1..] {
                    size = size.max(load_line(simd, part).abs());
                }
                let floor = (size * 1e-7).min(highest_floor).max(1e-50);
                (floor * load_line(simd, reciprocal)).max(factor).min(1.0).store_array(&mut out.0);
            }
        });
    }

    /// With F = diag(`fade`): A ← L F² Lᴴ + u uᴴ/`variance` and b ← L F² z + u `target`/`variance`.
    /// `p` is L⁻¹u, and is left with unspecified contents.
    #[inline]
    pub fn add_equation<T: Scalar>(
        &mut self,
        u: &Vector,
        p: &mut Vector,
        target: T,
        variance: f64,
        fade: Option<&Vector>,
    ) {
        std::mem::swap(&mut self.rotation.p, p);
        self.plan(0, number(target), variance, fade);
        self.turn_all(u);
    }

    fn plan(&mut self, first_tile: usize, target: Number, variance: f64, fade: Option<&Vector>) {
        let border = Border { reciprocal: &mut self.reciprocal, z: &mut self.z, target };
        self.rotation.plan(first_tile, variance, fade, border);
    }

    fn turn_all(&mut self, w: &Vector) {
        vectorized!(simd, P = self.lower.parts => {
            for (index, (panel, w)) in self.lower.panels.iter_mut().zip(packs::<P>(&w.lines)).enumerate() {
                self.rotation.turn::<_, P, 1, 0>(from_mut(panel), [load(simd, w)], (0, index + 1), None);
            }
        });
    }

    /// Writes −Lᵢᵢ L⁻¹eᵢ to `out`. Past i, that is column i of L solved with the columns after it.
    pub fn solve_unit(&self, index: usize, out: &mut Vector) {
        self.write_unit(index, out);
        self.solve_from(index, [out]);
    }

    /// [`solve`](Self::solve) for `x` and [`solve_unit`](Self::solve_unit) for the first unknown, in one pass over L.
    pub fn solve_with_first_unit(&self, x: &mut Vector, unit: &mut Vector) {
        self.write_unit(0, unit);
        self.solve_from(0, [x, unit]);
    }

    fn write_unit(&self, index: usize, out: &mut Vector) {
        out.set_zeros(self.parts(), self.len());
        out.set(index, -self.reciprocals()[index].recip());
    }

    /// Deletes an equation and its unknown, given `p` from [`solve_unit`](Self::solve_unit), which
    /// is left with unspecified contents.
    pub fn remove(&mut self, index: usize, p: &mut Vector) {
        let target = self.z.remove(index);
        std::mem::swap(&mut self.rotation.p, p);
        for vector in [&mut self.rotation.p, &mut self.reciprocal] {
            vector.remove(index);
        }
        self.plan(index / LANES, target, 1.0, None);
        self.rotation.remove_row_and_column(&mut self.lower, index, &mut self.carry);
    }

    /// Changes a vector in the coordinates of z as [`remove`](Self::remove) has just changed z.
    pub fn remove_from(&self, index: usize, vector: &mut Vector) {
        self.rotation.fold_vector(vector, index);
    }
}
