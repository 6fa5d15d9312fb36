//! Fixed-budget KRLS, of Van Vaerenbergh, Santamaría, Liu and Príncipe.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{BUDGET, OPTIONAL_REGULARIZATION};
use crate::recursion::{FixedBudget, KernelSystem, Ridge};
use crate::{Result, Scalar};

algorithm! {
    /// Fixed-budget kernel RLS: [`Krls`](crate::Krls) that drops the sample with the least wᵢ|aᵢ|/[(K + D)⁻¹]ᵢᵢ.
    ///
    /// A sample costs O(m²) for a budget of m. It does not track a changing system.
    /// Source: <https://doi.org/10.1109/ICASSP.2010.5495350>.
    pub struct FbKrls {
        /// The regulariser λ.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("0.01"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("100"),
    }
    name: "fb-krls",
    summary: "kernel RLS on the samples that matter most",
    takes: [kernel, criterion],
}

impl Algorithm for FbKrls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let ridge = Ridge::new(context.weighting.clone(), self.regularization, 1.0);
        let model = KernelSystem::new(context.create_definite_dictionary()?, ridge);
        Ok(Box::new(FixedBudget::new(model, self.budget)))
    }
}
