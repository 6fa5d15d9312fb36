//! A small positive semidefinite system that is solved anew for each sample.

use crate::Scalar;
use crate::numerics::{Cholesky, Vector};

/// The system A x = b, built one equation at a time.
#[derive(Clone)]
pub(crate) struct SmallSystem {
    factor: Cholesky,
    /// The next column of A, down to its diagonal entry at least; and after [`solve`](Self::solve), x.
    pub column: Vector,
}

impl SmallSystem {
    /// Creates the workspace for an A of `matrix_parts` parts and a b of `solution_parts`.
    pub fn new(matrix_parts: usize, solution_parts: usize) -> Self {
        Self { factor: Cholesky::new(matrix_parts, solution_parts), column: Vector::new(matrix_parts) }
    }

    pub fn clear_equations(&mut self) {
        self.factor.truncate(0);
    }

    /// Appends the equation in `column`, with `regularization` added to its diagonal entry.
    pub fn append_equation<T: Scalar>(&mut self, right_side: T, regularization: f64) {
        let (index, Self { factor, column }) = (self.factor.len(), self);
        let diagonal = column.get::<f64>(index);
        column.resize(index);
        factor.solve(column);
        let pivot = ((diagonal - column.norm_sqr()).abs() + regularization).max(1e-13 * diagonal).sqrt();
        factor.push(column, pivot, (right_side - column.dot::<T>(&factor.z)) * pivot.recip());
    }

    pub fn solve(&mut self) -> &Vector {
        self.factor.solution(&mut self.column);
        &self.column
    }
}
