//! Fixed-budget KLMS, of Rzepka.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, COHERENCE, OPTIONAL_REGULARIZATION, STEP};
use crate::recursion::{Expansion, ExpansionState, GradientStep, Recursion};
use crate::sparsification::CoherenceTest;
use crate::state::Persistent;
use crate::validation::require_bounded;
use crate::{Result, Scalar};

algorithm! {
    /// Fixed-budget KLMS: a ← a + μ k e*/s on a dictionary of low coherence, which over budget drops the least |aⱼ|.
    ///
    /// Here s = ε + ‖k‖² over the dictionary before it admits the input, or κ(u, u)² if that is empty. A sample costs
    /// O(m) for m centres. Source: <https://doi.org/10.1109/ETFA.2012.6489767>.
    pub struct FbKlms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.5"),
        /// An input becomes a centre if no normalised kernel value exceeds this.
        coherence: f64 = COHERENCE,
        /// The ε added to the normalising term; a small one diverges on inputs far from every centre.
        regularization: f64 = OPTIONAL_REGULARIZATION.with_default("1").with_explicit_tuning(),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("500"),
    }
    name: "fb-klms",
    summary: "normalised kernel LMS that drops its smallest coefficient",
    takes: [kernel, criterion],
}

impl Algorithm for FbKlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(PrunedGradient {
            expansion: Expansion::new(context.create_dictionary()?, self.budget),
            coherence_test: CoherenceTest::new(self.coherence),
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            regularization: self.regularization,
            magnitudes: Vector::new(1),
        }))
    }
}

#[derive(Clone)]
struct PrunedGradient<T> {
    expansion: Expansion<T>,
    coherence_test: CoherenceTest,
    gradient: GradientStep,
    regularization: f64,
    magnitudes: Vector,
}

impl<T: Scalar> Recursion<T> for PrunedGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { expansion, coherence_test, gradient, regularization, magnitudes } = self;
        let prediction = expansion.predict_sample(input)?;
        let (previous_energy, is_novel) = (expansion.kernel_row.norm_sqr(), expansion.is_novel(input, coherence_test));
        let energy = expansion.complete_kernel_row(input, is_novel)?;
        let s = if expansion.dictionary.is_empty() { energy } else { *regularization + previous_energy };
        let update = gradient.compute_normalized_update(target - prediction, s)?;
        require_bounded("update `step` × error", update * energy.sqrt())?;
        expansion.add_kernel_row(input, update);

        if expansion.dictionary.len() > expansion.max_size {
            magnitudes.set_magnitudes(&expansion.coefficients);
            let index = magnitudes.find_minimum_index().unwrap_or(0);
            expansion.remove_term(index);
            coherence_test.remove_centre(index);
        }
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.expansion.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.expansion.dictionary)
    }
}

impl<T: Scalar> Persistent for PrunedGradient<T> {
    type State = ExpansionState;

    fn save_state(&self) -> ExpansionState {
        self.expansion.save_state()
    }

    fn load_state(&mut self, state: ExpansionState) -> Result<()> {
        self.expansion.load_state(state)
    }
}
