//! Minimum-error pruning, which keeps a system within a budget.

use crate::numerics::{Cholesky, Vector};
use crate::state::validate_positive;
use crate::{Result, Scalar};

/// Scores centre i of A a = b by wᵢ|aᵢ|/[A⁻¹]ᵢᵢ: the error at that centre, were it left out.
#[derive(Clone)]
pub(crate) struct Pruning {
    /// The diagonal of A⁻¹, updated as centres are added and removed.
    inverse_diagonal: Vector,
    /// The same with the newest centre, which may be removed again.
    trial: Vector,
    /// The last column of L⁻ᴴ, with the newest centre.
    pub column: Vector,
    /// The solution, with the newest centre.
    pub a: Vector,
    /// A multiple of the column of A⁻¹ of the centre that was last removed.
    inverse_column: Vector,
    unit: Vector,
    scores: Vector,
}

impl Pruning {
    pub fn new() -> Self {
        let create_empty = || Vector::new(1);
        Self {
            inverse_diagonal: create_empty(),
            trial: create_empty(),
            column: create_empty(),
            a: create_empty(),
            inverse_column: create_empty(),
            unit: create_empty(),
            scores: create_empty(),
        }
    }

    /// Records the centre that `system` has just gained. If the system then exceeds `budget`,
    /// removes the centre with the least score, the newest included, and returns its index.
    pub fn admit_centre(&mut self, system: &mut Cholesky, budget: usize, weights: Option<&Vector>) -> Option<usize> {
        self.column.set_zeros(system.parts(), system.len());
        self.column.set(system.len() - 1, 1.0);
        // Within the budget nothing is scored, so the solution is not needed.
        if system.len() > budget {
            self.a.copy_from(&system.z);
            system.solve_adjoint(&mut self.a, Some(&mut self.column));
        } else {
            system.solve_adjoint(&mut self.column, None);
        }
        self.admit_solved_centre(system, budget, weights)
    }

    /// The same, for a caller that has written [`column`](Self::column) and [`a`](Self::a).
    pub fn admit_solved_centre(
        &mut self,
        system: &mut Cholesky,
        budget: usize,
        weights: Option<&Vector>,
    ) -> Option<usize> {
        let (len, newest) = (system.len(), system.len() - 1);
        // A⁻¹ = L⁻ᴴL⁻¹ gains the outer product of the last column of L⁻ᴴ.
        self.trial.copy_from(&self.inverse_diagonal);
        self.trial.resize(len);
        self.trial.add_squares(&self.column, 1.0);
        if len <= budget {
            std::mem::swap(&mut self.inverse_diagonal, &mut self.trial);
            self.inverse_diagonal.reserve(len + 1);
            return None;
        }

        self.scores.set_squared_ratios(&self.a, weights, &self.trial);
        let min_index = self.scores.least().map_or(newest, |(index, _)| index);
        if min_index == newest {
            system.truncate(newest);
        } else {
            self.remove_centre(system, min_index);
        }
        Some(min_index)
    }

    fn remove_centre(&mut self, system: &mut Cholesky, index: usize) {
        // A⁻¹ loses the outer product of its own column, divided by its diagonal entry.
        system.solve_unit(index, &mut self.unit);
        self.inverse_column.copy_from(&self.unit);
        system.solve_adjoint(&mut self.inverse_column, None);
        self.inverse_diagonal.copy_from(&self.trial);
        self.inverse_diagonal.add_squares(&self.inverse_column, -self.unit.norm_sqr().recip());
        self.inverse_diagonal.remove(index);
        self.trial.remove(index);
        system.remove(index, &mut self.unit);

        // Where that subtraction cancelled most digits, take the entry from the factor again.
        for (i, (entry, previous)) in self.inverse_diagonal.reals_mut().iter_mut().zip(self.trial.reals()).enumerate() {
            if *entry < 1e-4 * previous {
                system.solve_unit(i, &mut self.unit);
                *entry = self.unit.norm_sqr() * system.reciprocals()[i].powi(2);
            }
        }
    }

    /// Turns A⁻¹b, for any b, into the solution of the system from which `index` has just been removed.
    pub fn remove_from_solution<T: Scalar>(&self, index: usize, solution: &mut Vector) {
        let factor = solution.get::<T>(index) * -self.inverse_column.get::<f64>(index).recip();
        solution.add_scaled(&self.inverse_column, factor);
        solution.remove(index);
    }

    pub fn save_inverse_diagonal(&self) -> Vec<f64> {
        self.inverse_diagonal.to_flat()
    }

    pub fn load_inverse_diagonal(&mut self, values: &[f64], centre_count: usize) -> Result<()> {
        validate_positive("inverse-diagonal", values, centre_count).map(|()| self.inverse_diagonal.assign(1, values))
    }
}
