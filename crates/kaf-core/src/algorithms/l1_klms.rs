//! KLMS with forward-backward splitting, of Gao, Chen, Richard, Huang and Flamary.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, COHERENCE, SMALL_STEP};
use crate::parameter::{Parameter, Range};
use crate::recursion::{Expansion, ExpansionState, GradientStep, Recursion};
use crate::sparsification::CoherenceTest;
use crate::state::Persistent;
use crate::validation::require_bounded;
use crate::{Result, Scalar};

algorithm! {
    /// KLMS with an ℓ₁ penalty, on a dictionary of low coherence from which centres with zero coefficients are dropped.
    ///
    /// ```text
    /// aⱼ ← S(aⱼ + μ kⱼ e*, λtⱼ)             S(x, t) reduces the magnitude of x by t, or to 0
    /// tⱼ = 1, or if adaptive 1/(|aⱼ| + ε)   from before the step; 1 for a new centre
    /// ```
    ///
    /// If adaptive, the first centre starts with the coefficient that fits its target. A sample costs O(m) for m
    /// centres. Source: <https://doi.org/10.1109/ICASSP.2013.6638763>.
    pub struct L1Klms {
        /// The step size μ.
        step: f64 = SMALL_STEP.with_default("0.01"),
        /// An input becomes a centre if no normalised kernel value exceeds this.
        coherence: f64 = COHERENCE,
        /// The threshold λ by which coefficients shrink at each sample.
        shrinkage: f64 = Parameter::new("shrinkage", Range::NonNegative).with_default("0.00001").with_units(),
        /// Whether small coefficients shrink more than large ones.
        adaptive: bool = Parameter::new("adaptive", Range::Flag).with_default("false"),
        /// The ε of the adaptive threshold.
        epsilon: f64 = Parameter::new("epsilon", Range::NonNegative).with_default("0.01").with_units(),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "l1-klms",
    summary: "kernel LMS with an l1 penalty that drops unused centres",
    takes: [kernel, criterion],
}

impl Algorithm for L1Klms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(ProximalGradient {
            expansion: Expansion::new(context.create_dictionary()?, self.budget),
            coherence_test: CoherenceTest::new(self.coherence),
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            shrinkage: self.shrinkage,
            epsilon: self.adaptive.then_some(self.epsilon),
            previous_magnitudes: Vector::new(1),
            factors: Vector::new(1),
        }))
    }
}

#[derive(Clone)]
struct ProximalGradient<T> {
    expansion: Expansion<T>,
    coherence_test: CoherenceTest,
    gradient: GradientStep,
    shrinkage: f64,
    /// The ε of the adaptive form.
    epsilon: Option<f64>,
    previous_magnitudes: Vector,
    factors: Vector,
}

impl<T: Scalar> Recursion<T> for ProximalGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { expansion, coherence_test, gradient, shrinkage, epsilon, previous_magnitudes, factors } = self;
        let prediction = expansion.predict_sample(input)?;
        let is_novel = !expansion.is_full() && expansion.is_novel(input, coherence_test);
        let energy = expansion.complete_kernel_row(input, is_novel)?;
        let mut update = gradient.compute_update(target - prediction)?;
        if is_novel && epsilon.is_some() && expansion.dictionary.is_empty() {
            let coefficient = target.conj() * expansion.kernel_row.get::<f64>(0).recip();
            expansion.append_term(input, require_bounded("coefficient", coefficient)?);
            update = T::ZERO;
        }
        require_bounded("update `step` × error", update * energy.sqrt())?;
        previous_magnitudes.set_magnitudes(&expansion.coefficients);
        expansion.add_kernel_row(input, update);

        factors.set_magnitudes(&expansion.coefficients);
        previous_magnitudes.resize(factors.len());
        for (factor, &previous) in factors.reals_mut().iter_mut().zip(previous_magnitudes.reals()) {
            let divisor = epsilon.filter(|_| previous > 0.0).map_or(1.0, |epsilon| previous + epsilon);
            *factor = (1.0 - *shrinkage / (divisor * *factor)).max(0.0);
        }
        expansion.coefficients.multiply_entries(factors);
        for (index, _) in factors.reals().iter().enumerate().rev().filter(|&(_, &factor)| factor == 0.0) {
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

impl<T: Scalar> Persistent for ProximalGradient<T> {
    type State = ExpansionState;

    fn save_state(&self) -> ExpansionState {
        self.expansion.save_state()
    }

    fn load_state(&mut self, state: ExpansionState) -> Result<()> {
        self.expansion.load_state(state)
    }
}
