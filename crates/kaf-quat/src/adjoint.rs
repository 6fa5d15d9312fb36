//! The complex adjoint: quaternion matrices as complex ones of twice the size.
//!
//! The entry z₁ + z₂j becomes the block [z₁ z₂; −z₂* z₁*]. The map keeps sums, products, conjugate
//! transposes and inverses, so a complex solver does quaternion linear algebra.

use nalgebra::DMatrix;
use num_complex::Complex;

use crate::Quaternion;

pub(crate) type Adjoint = DMatrix<Complex<f64>>;

/// The adjoint of the matrix with these entries.
pub(crate) fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Quaternion) -> Adjoint {
    DMatrix::from_fn(2 * rows, 2 * columns, |row, column| {
        let q = entry(row / 2, column / 2);
        let (z1, z2) = (Complex::new(q.re, q.i), Complex::new(q.j, q.k));
        [[z1, z2], [-z2.conj(), z1.conj()]][row % 2][column % 2]
    })
}

/// The quaternion matrix that has this adjoint.
pub(crate) fn to_quaternions(adjoint: &Adjoint) -> DMatrix<Quaternion> {
    DMatrix::from_fn(adjoint.nrows() / 2, adjoint.ncols() / 2, |row, column| {
        let (z1, z2) = (adjoint[(2 * row, 2 * column)], adjoint[(2 * row, 2 * column + 1)]);
        Quaternion::new(z1.re, z1.im, z2.re, z2.im)
    })
}
