//! NORMA, of Kivinen, Smola and Williamson.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{STEP, WINDOW};
use crate::parameter::{Parameter, Range};
use crate::recursion::{Expansion, ExpansionState, GradientStep, Recursion};
use crate::state::{Persistent, validate_field};
use crate::{Result, Scalar};

algorithm! {
    /// NORMA: f ← (1 − μλ) f + μ e κ(u, ·), on a sliding window.
    ///
    /// A sample costs O(m) for a window of m. Source: <https://doi.org/10.1109/TSP.2004.830991>.
    pub struct Norma {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// Coefficients shrink by 1 − μλ at each sample.
        regularization: f64 = Parameter::new("regularization", Range::NonNegative).with_default("0.01").with_units(),
        /// The number of latest samples that are kept.
        window: usize = WINDOW.with_default("500"),
    }
    name: "norma",
    summary: "regularised kernel LMS on a sliding window",
    takes: [kernel, criterion],
}

impl Algorithm for Norma {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let expansion = Expansion::new(context.create_dictionary()?, self.window);
        let gradient = GradientStep { step: self.step, weighting: context.weighting };
        let shrinkage = gradient.compute_decay(self.regularization)?;
        Ok(Box::new(LeakyGradient { expansion, gradient, shrinkage, oldest_index: 0 }))
    }
}

#[derive(Clone)]
struct LeakyGradient<T> {
    expansion: Expansion<T>,
    gradient: GradientStep,
    /// 1 − μλ.
    shrinkage: f64,
    /// The centres are a ring buffer once the window is full.
    oldest_index: usize,
}

impl<T: Scalar> Recursion<T> for LeakyGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { expansion, gradient, shrinkage, oldest_index } = self;
        let prediction = expansion.predict_sample(input)?;
        let update = gradient.compute_update(target - prediction * *shrinkage)?;
        let mut index = *oldest_index;
        if expansion.is_full() {
            expansion.dictionary.replace(index, input);
            *oldest_index = (index + 1) % expansion.max_size;
        } else {
            index = expansion.dictionary.len();
            expansion.push_term(input, T::ZERO)?;
        }
        expansion.coefficients.scale(*shrinkage);
        expansion.coefficients.set(index, update);
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.expansion.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.expansion.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct State {
    centres: Vec<f64>,
    coefficients: Vec<f64>,
    oldest_index: usize,
}

impl<T: Scalar> Persistent for LeakyGradient<T> {
    type State = State;

    fn save_state(&self) -> State {
        let ExpansionState { centres, coefficients } = self.expansion.save_state();
        State { centres, coefficients, oldest_index: self.oldest_index }
    }

    fn load_state(&mut self, State { centres, coefficients, oldest_index }: State) -> Result<()> {
        self.expansion.load_state(ExpansionState { centres, coefficients })?;
        self.oldest_index = oldest_index;
        let index_count = if self.expansion.is_full() { self.expansion.max_size } else { 1 };
        validate_field(oldest_index < index_count, "oldest-index", format_args!("must be below {index_count}"))
    }
}
