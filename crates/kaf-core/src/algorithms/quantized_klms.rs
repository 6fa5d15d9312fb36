//! Quantized KLMS, of Chen, Zhao, Zhu and Príncipe.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, RADIUS, STEP};
use crate::recursion::{Expansion, ExpansionState, GradientStep, Recursion};
use crate::state::Persistent;
use crate::{Result, Scalar};

algorithm! {
    /// Quantized KLMS: an input near a centre, or past the budget, adds μe to the coefficient of the nearest centre.
    ///
    /// A sample costs O(m) for m centres. Source: <https://doi.org/10.1109/TNNLS.2011.2178446>.
    pub struct QuantizedKlms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// An input within this distance of a centre updates that centre.
        radius: f64 = RADIUS,
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "quantized-klms",
    summary: "kernel LMS that merges nearby centres",
    takes: [kernel, criterion],
}

impl Algorithm for QuantizedKlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let expansion = Expansion::new(context.create_dictionary()?, self.budget);
        let gradient = GradientStep { step: self.step, weighting: context.weighting };
        Ok(Box::new(QuantizedGradient { expansion, gradient, radius: self.radius }))
    }
}

#[derive(Clone)]
struct QuantizedGradient<T> {
    expansion: Expansion<T>,
    gradient: GradientStep,
    radius: f64,
}

impl<T: Scalar> Recursion<T> for QuantizedGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { expansion, gradient, radius } = self;
        let prediction = expansion.predict_sample(input)?;
        let update = gradient.compute_update(target - prediction)?;
        match expansion.dictionary.find_nearest(input, &mut expansion.kernel_row) {
            Some((index, squared_distance)) if expansion.is_full() || squared_distance <= *radius * *radius => {
                expansion.coefficients.add_to_entry(index, update);
            }
            _ => expansion.push_term(input, update)?,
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

impl<T: Scalar> Persistent for QuantizedGradient<T> {
    type State = ExpansionState;

    fn save_state(&self) -> ExpansionState {
        self.expansion.save_state()
    }

    fn load_state(&mut self, state: ExpansionState) -> Result<()> {
        self.expansion.load_state(state)
    }
}
