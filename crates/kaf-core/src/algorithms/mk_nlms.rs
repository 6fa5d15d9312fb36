//! Multikernel NLMS with coherence-based sparsification, of Yukawa.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, COHERENCE, OPTIONAL_REGULARIZATION, STEP, WIDTH_FACTOR, WIDTHS};
use crate::recursion::{GradientStep, MultiKernelExpansion, MultiKernelState, Recursion};
use crate::sparsification::CoherenceTest;
use crate::state::Persistent;
use crate::validation::require_bounded;
use crate::{Result, Scalar};

algorithm! {
    /// Multikernel NLMS: [`Knlms`](crate::Knlms) with an entry of k and of a for each centre and each width,
    /// a ← a + μ k e*/(ε + ‖k‖²).
    ///
    /// An input becomes a centre if it passes the coherence test at every width. A sample costs O(m) for each width.
    /// Source: <https://doi.org/10.1109/TSP.2012.2200889>.
    pub struct MkNlms {
        /// The kernel widths, as multiples of `width`.
        widths: Vec<f64> = WIDTHS,
        /// The step size μ.
        step: f64 = STEP.with_default("0.5"),
        /// An input becomes a centre if no normalised kernel value exceeds this.
        coherence: f64 = COHERENCE.with_default("0.95"),
        /// The ε added to the normalising term.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("0.01"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "mk-nlms",
    summary: "normalised kernel LMS with several widths at each centre",
    takes: [kernel, criterion],
    overrides: [WIDTH_FACTOR],
}

impl Algorithm for MkNlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(MultiKernelGradient {
            model: MultiKernelExpansion::new(&context.create_dictionary()?, &self.widths, self.budget)?,
            coherence_tests: vec![CoherenceTest::new(self.coherence); self.widths.len()],
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            regularization: self.regularization,
        }))
    }
}

#[derive(Clone)]
struct MultiKernelGradient<T> {
    model: MultiKernelExpansion<T>,
    coherence_tests: Vec<CoherenceTest>,
    gradient: GradientStep,
    regularization: f64,
}

impl<T: Scalar> Recursion<T> for MultiKernelGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let (mut prediction, mut is_novel, mut energy) = (T::ZERO, !self.model.get_first().is_full(), 0.0);
        for (expansion, test) in self.model.expansions.iter_mut().zip(&mut self.coherence_tests) {
            prediction += expansion.predict_sample(input)?;
            is_novel = is_novel && expansion.is_novel(input, test);
        }
        for expansion in &mut self.model.expansions {
            energy += expansion.complete_kernel_row(input, is_novel)?;
        }
        let update = self.gradient.compute_normalized_update(target - prediction, self.regularization + energy)?;
        require_bounded("update `step` × error", update * energy.sqrt())?;
        self.model.require_memory()?;
        self.model.expansions.iter_mut().for_each(|expansion| expansion.add_kernel_row(input, update));
        Ok(prediction)
    }

    fn compute_prediction(&self, input: &[T], k: &mut Vector) -> T {
        self.model.expansions.iter().fold(T::ZERO, |sum, expansion| sum + expansion.compute_prediction(input, k))
    }

    fn get_coefficients(&self) -> &Vector {
        &self.model.get_first().coefficients
    }

    fn list_coefficients(&self) -> Vec<T> {
        self.model.expansions.iter().flat_map(|expansion| expansion.coefficients.iter()).collect()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.model.get_first().dictionary)
    }
}

impl<T: Scalar> Persistent for MultiKernelGradient<T> {
    type State = MultiKernelState;

    fn save_state(&self) -> MultiKernelState {
        self.model.save_state()
    }

    fn load_state(&mut self, state: MultiKernelState) -> Result<()> {
        self.model.load_state(state)
    }
}
