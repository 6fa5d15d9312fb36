//! The recursion of KLMS and its relatives: each sample adds μ w(e) e κ(u, ·) to the function.

use super::{Expansion, ExpansionState, GradientStep, Growing, Recursion};
use crate::criterion::Weighting;
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::state::Persistent;
use crate::{Error, Result, Scalar};

#[derive(Clone)]
pub(crate) struct GrowingGradient<T> {
    expansion: Expansion<T>,
    gradient: GradientStep,
}

impl<T: Scalar> GrowingGradient<T> {
    pub fn new(dictionary: Dictionary<T>, weighting: Weighting, step: f64, capacity: usize) -> Self {
        Self { expansion: Expansion::new(dictionary, capacity), gradient: GradientStep { step, weighting } }
    }
}

impl<T: Scalar> Recursion<T> for GrowingGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        if self.expansion.is_full() {
            return Err(Error::Capacity { capacity: self.expansion.max_size });
        }
        let prediction = self.expansion.predict_sample(input)?;
        self.expansion.push_term(input, self.gradient.compute_update(target - prediction)?)?;
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.expansion.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.expansion.dictionary)
    }

    fn as_growing(&self) -> Option<&dyn Growing<T>> {
        Some(self)
    }

    fn truncate_samples(&mut self, sample_count: usize) {
        self.expansion.truncate_terms(sample_count);
    }
}

impl<T: Scalar> Growing<T> for GrowingGradient<T> {
    fn add_test_errors(&self, inputs: &[T], conjugate_targets: &Vector, sums: &mut [f64]) {
        let Expansion { dictionary, coefficients, .. } = &self.expansion;
        let rows = dictionary.with_points(inputs).compute_kernel_matrix(dictionary);
        rows.add_partial_errors(coefficients, conjugate_targets, sums);
    }

    fn to_expansion(&self) -> Expansion<T> {
        self.expansion.clone()
    }
}

impl<T: Scalar> Persistent for GrowingGradient<T> {
    type State = ExpansionState;

    fn save_state(&self) -> ExpansionState {
        self.expansion.save_state()
    }

    fn load_state(&mut self, state: ExpansionState) -> Result<()> {
        self.expansion.load_state(state)
    }
}
