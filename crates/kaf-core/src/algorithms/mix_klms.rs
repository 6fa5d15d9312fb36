//! Mixture KLMS, of Pokharel, Seth and Príncipe.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{GRADIENT_CAPACITY, OPTIONAL_WINDOW, STEP, WIDTH_FACTOR, WIDTHS};
use crate::parameter::{Grid, Parameter, Range};
use crate::recursion::{GradientStep, MultiKernelExpansion, MultiKernelState, Recursion};
use crate::sparsification::SizeLimit;
use crate::state::{Persistent, validate_length};
use crate::validation::require_bounded;
use crate::{Result, Scalar};

/// The grid ends at 1, which stays stable when the gate later gives one width all the weight.
const STEP_GRID: Grid = Grid::geometric(0.5, 2.0, 30, 1).with_coarse_indices(&[0, -4, -8]);

algorithm! {
    /// Mixture KLMS: a KLMS filter for each width, with the outputs yₚ, mixed by a softmax gate.
    ///
    /// ```text
    /// y  = Σ ψₚ yₚ                          ψ = softmax(v), from v = 0
    /// vₚ ← vₚ + 2ν ψₚ Re e*(yₚ − y)
    /// fₚ ← fₚ + μ ψₚ e κₚ(u, ·)             with the new ψ
    /// ```
    ///
    /// A sample costs O(n) for each width. Source: <https://doi.org/10.1109/IJCNN.2013.6706867>.
    pub struct MixKlms {
        /// The kernel widths, as multiples of `width`.
        widths: Vec<f64> = WIDTHS,
        /// The step size μ.
        step: f64 = STEP.with_default("0.5").with_grid(STEP_GRID),
        /// The step size ν of the gate; 0 keeps equal weights.
        gate_step: f64 = Parameter::new("gate-step", Range::NonNegative).with_default("0.1").with_units(),
        /// The number of latest samples that are kept; `none` keeps all.
        window: Option<usize> = OPTIONAL_WINDOW,
        /// The maximum number of samples without a window; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "mix-klms",
    summary: "kernel LMS filters of several widths, mixed by a learned gate",
    takes: [kernel, criterion],
    overrides: [WIDTH_FACTOR],
}

impl Algorithm for MixKlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let limit = SizeLimit::new(self.window, self.capacity);
        Ok(Box::new(GatedMixture {
            model: MultiKernelExpansion::new(&context.create_dictionary()?, &self.widths, limit.get_max_size())?,
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            relative_gate_step: self.gate_step / self.step,
            limit,
            logits: vec![0.0; self.widths.len()],
            outputs: Vec::new(),
            next_logits: Vec::new(),
        }))
    }
}

#[derive(Clone)]
struct GatedMixture<T> {
    model: MultiKernelExpansion<T>,
    gradient: GradientStep,
    /// ν/μ.
    relative_gate_step: f64,
    limit: SizeLimit,
    /// v.
    logits: Vec<f64>,
    /// Scratch space: each ψₚ with its yₚ, and the next v.
    outputs: Vec<(f64, T)>,
    next_logits: Vec<f64>,
}

fn compute_softmax(logits: &[f64]) -> impl Iterator<Item = f64> {
    let maximum = logits.iter().copied().fold(f64::MIN, f64::max);
    let exponentials = logits.iter().map(move |logit| (logit - maximum).exp());
    let sum: f64 = exponentials.clone().sum();
    exponentials.map(move |exponential| exponential / sum)
}

impl<T: Scalar> Recursion<T> for GatedMixture<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { model, gradient, relative_gate_step, limit, logits, outputs, next_logits } = self;
        let is_full = limit.requires_removal(model.get_first().dictionary.len())?;
        model.require_memory()?;
        outputs.clear();
        for (share, expansion) in compute_softmax(logits).zip(&mut model.expansions) {
            outputs.push((share, expansion.predict_sample(input)?));
        }
        let prediction = outputs.iter().fold(T::ZERO, |sum, &(share, output)| sum + output * share);
        let update = gradient.compute_update(target - prediction)?;
        next_logits.clear();
        for (logit, &(share, output)) in logits.iter().zip(&*outputs) {
            let change = 2.0 * *relative_gate_step * share * (update * (output - prediction)).part(0);
            next_logits.push(require_bounded("gate", logit + change)?);
        }

        std::mem::swap(logits, next_logits);
        for (share, expansion) in compute_softmax(logits).zip(&mut model.expansions) {
            expansion.append_term(input, update * share);
            if is_full {
                expansion.remove_term(0);
            }
        }
        Ok(prediction)
    }

    fn compute_prediction(&self, input: &[T], k: &mut Vector) -> T {
        let terms = compute_softmax(&self.logits).zip(&self.model.expansions);
        terms.fold(T::ZERO, |sum, (share, expansion)| sum + expansion.compute_prediction(input, k) * share)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.model.get_first().coefficients
    }

    fn list_coefficients(&self) -> Vec<T> {
        let terms = compute_softmax(&self.logits).zip(&self.model.expansions);
        terms.flat_map(|(share, expansion)| expansion.coefficients.iter::<T>().map(move |a| a * share)).collect()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.model.get_first().dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct State {
    centres: Vec<f64>,
    coefficients: Vec<Vec<f64>>,
    gate_logits: Vec<f64>,
}

impl<T: Scalar> Persistent for GatedMixture<T> {
    type State = State;

    fn save_state(&self) -> State {
        let MultiKernelState { centres, coefficients } = self.model.save_state();
        State { centres, coefficients, gate_logits: self.logits.clone() }
    }

    fn load_state(&mut self, State { centres, coefficients, gate_logits }: State) -> Result<()> {
        validate_length("gate-logits", gate_logits.len(), self.logits.len())?;
        self.logits = gate_logits;
        self.model.load_state(MultiKernelState { centres, coefficients })
    }
}
