//! Coefficients that are solved for on demand.

use std::sync::{Mutex, OnceLock, PoisonError};

use crate::numerics::{Cholesky, Vector};

/// The solution of a [`Cholesky`] system, cached until the system changes. Learning never needs it.
pub(crate) struct LazySolution {
    solution: OnceLock<Vector>,
    /// The last solution's memory, so that predicting between updates allocates nothing.
    spare: Mutex<Option<Vector>>,
}

impl LazySolution {
    pub fn new() -> Self {
        Self { solution: OnceLock::new(), spare: Mutex::new(None) }
    }

    #[inline]
    pub fn get(&self, system: &Cholesky) -> &Vector {
        self.get_adjusted(system, |_| {})
    }

    /// Returns the solution after `adjust`, which must be the same for every call on this cache.
    #[inline]
    pub fn get_adjusted(&self, system: &Cholesky, adjust: impl FnOnce(&mut Vector)) -> &Vector {
        self.get_or_write(|solution| {
            system.solution(solution);
            adjust(solution);
        })
    }

    /// Returns the cached vector, which `write_solution` writes if there is none.
    #[inline]
    pub fn get_or_write(&self, write_solution: impl FnOnce(&mut Vector)) -> &Vector {
        self.solution.get_or_init(|| {
            let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut solution = spare.unwrap_or(Vector::new(1));
            write_solution(&mut solution);
            solution
        })
    }

    #[inline]
    pub fn invalidate_cache(&mut self) {
        if let Some(solution) = self.solution.take() {
            self.spare = Mutex::new(Some(solution));
        }
    }
}

impl Clone for LazySolution {
    fn clone(&self) -> Self {
        Self::new()
    }
}
