//! Dense linear algebra that keeps the order of factors. A matrix is a vector of rows.

use kaf_core::Scalar;

pub type Matrix<T> = Vec<Vec<T>>;

pub fn matrix<T>(size: usize, entry: impl Fn(usize, usize) -> T) -> Matrix<T> {
    (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect()
}

pub fn sum<T: Scalar>(terms: impl Iterator<Item = T>) -> T {
    terms.fold(T::ZERO, |total, term| total + term)
}

/// Σ aᵢbᵢ.
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    sum(a.iter().zip(b).map(|(&a, &b)| a * b))
}

/// aᴴb.
pub fn inner<T: Scalar>(a: &[T], b: &[T]) -> T {
    sum(a.iter().zip(b).map(|(&a, &b)| a.conj() * b))
}

pub fn conj<T: Scalar>(x: &[T]) -> Vec<T> {
    x.iter().map(|x| x.conj()).collect()
}

pub fn squared_distance<T: Scalar>(a: &[T], b: &[T]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| (a - b).norm_sqr()).sum()
}

pub fn apply<T: Scalar>(a: &Matrix<T>, x: &[T]) -> Vec<T> {
    a.iter().map(|row| dot(row, x)).collect()
}

pub fn plus_diagonal<T: Scalar>(mut a: Matrix<T>, entry: impl Fn(usize) -> f64) -> Matrix<T> {
    for (i, row) in a.iter_mut().enumerate() {
        row[i] += entry(i).into();
    }
    a
}

/// Gaussian elimination without pivoting, which is stable on positive definite matrices.
/// Leaves the pivots on the diagonal.
pub fn eliminate<T: Scalar>(a: &mut Matrix<T>, b: &mut [T]) {
    for i in 0..a.len() {
        let (done, rest) = a.split_at_mut(i + 1);
        for (offset, row) in rest.iter_mut().enumerate() {
            let factor = -row[i] * reciprocal(done[i][i]);
            for (entry, &above) in row[i..].iter_mut().zip(&done[i][i..]) {
                *entry += factor * above;
            }
            b[i + 1 + offset] += factor * b[i];
        }
    }
}

/// A⁻¹b.
pub fn solve<T: Scalar>(a: &Matrix<T>, b: &[T]) -> Vec<T> {
    let (mut a, mut x) = (a.clone(), b.to_vec());
    eliminate(&mut a, &mut x);
    for i in (0..x.len()).rev() {
        x[i] = reciprocal(a[i][i]) * (x[i] - dot(&a[i][i + 1..], &x[i + 1..]));
    }
    x
}

/// [A⁻¹]ᵢᵢ of a Hermitian matrix.
pub fn inverse_diagonal<T: Scalar>(a: &Matrix<T>, i: usize) -> f64 {
    let mut unit = vec![T::ZERO; a.len()];
    unit[i] = 1.0.into();
    solve(a, &unit)[i].part(0)
}

fn reciprocal<T: Scalar>(x: T) -> T {
    x.conj() * x.norm_sqr().recip()
}
