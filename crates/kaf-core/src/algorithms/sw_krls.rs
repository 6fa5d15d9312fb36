//! Sliding-window KRLS, of Van Vaerenbergh, Vía and Santamaría.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::parameter::common::{OPTIONAL_REGULARIZATION, WINDOW};
use crate::recursion::{KernelSystem, Ridge, SlidingWindow};
use crate::{Result, Scalar};

algorithm! {
    /// Sliding-window kernel RLS: exactly [`Krls`](crate::Krls) on the latest samples.
    ///
    /// A sample costs O(m²) for a window of m. Source: <https://doi.org/10.1109/ICASSP.2006.1661394>.
    pub struct SwKrls {
        /// The regulariser λ.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("0.01"),
        /// The number of latest samples that are kept.
        window: usize = WINDOW.with_default("100"),
    }
    name: "sw-krls",
    summary: "kernel RLS on a sliding window",
    takes: [kernel, criterion],
}

impl Algorithm for SwKrls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let ridge = Ridge::new(context.weighting.clone(), self.regularization, 1.0);
        let model = KernelSystem::new(context.create_definite_dictionary()?, ridge);
        Ok(Box::new(SlidingWindow::new(model, self.window)))
    }
}
