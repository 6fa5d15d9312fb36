//! The recursion of KAPA, KAPSM and KMEE: each sample becomes a centre, and the errors on the latest m samples change
//! the latest m coefficients.
//!
//! The predictions for those samples are updated along with the model, so a sample costs O(n + m²) and not O(nm).

use serde::{Deserialize, Serialize};

use super::{Expansion, ExpansionState, Recursion};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::scalar::flat;
use crate::sparsification::SizeLimit;
use crate::state::{Persistent, load_scalars, validate_field};
use crate::validation::{require_bounded, require_finite};
use crate::{Error, Result, Scalar};

/// The latest m samples, oldest first.
pub(crate) struct RecentSamples<'a, T> {
    /// Their errors under the current model.
    pub errors: &'a [T],
    /// The columns of their kernel matrix G.
    pub gram: &'a [Vector],
    pub is_first: bool,
}

pub(crate) trait IncrementRule<T>: Clone + Send + Sync + 'static {
    /// Appends to `increments` the change in the coefficient of each of the `samples`.
    fn write_increments(&mut self, samples: RecentSamples<T>, increments: &mut Vector) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(crate) struct MultiSampleSettings {
    /// The maximum of m.
    pub order: usize,
    pub limit: SizeLimit,
    /// The factor on every coefficient before the increments.
    pub decay: f64,
    /// The radius of the ball onto which the function is projected after the increments.
    pub max_norm: Option<f64>,
}

#[derive(Clone)]
pub(crate) struct MultiSampleGradient<T, R> {
    settings: MultiSampleSettings,
    rule: R,
    expansion: Expansion<T>,
    /// The targets and the current predictions of the latest `order` − 1 samples.
    targets: Vec<T>,
    predictions: Vec<T>,
    /// aᴴKa, or 0 without a `max_norm`.
    squared_norm: f64,
    scratch: Scratch<T>,
}

#[derive(Clone)]
struct Scratch<T> {
    inputs: Dictionary<T>,
    gram: Vec<Vector>,
    errors: Vec<T>,
    increments: Vector,
    predictions: Vec<T>,
}

impl<T: Scalar, R: IncrementRule<T>> MultiSampleGradient<T, R> {
    pub fn new(dictionary: Dictionary<T>, rule: R, settings: MultiSampleSettings) -> Result<Self> {
        let MultiSampleSettings { order, limit, .. } = settings;
        if let SizeLimit::Window(window) = limit
            && window < order
        {
            let (value, expected) = (window.to_string(), format!("at least the `order`, {order}"));
            return Err(Error::Parameter { name: "window", value, expected });
        }
        let (inputs, gram, increments) = (dictionary.clone(), vec![Vector::new(1); order], Vector::new(1));
        let scratch = Scratch { inputs, gram, errors: Vec::new(), increments, predictions: Vec::new() };
        let expansion = Expansion::new(dictionary, limit.get_max_size());
        Ok(Self { settings, rule, expansion, targets: Vec::new(), predictions: Vec::new(), squared_norm: 0.0, scratch })
    }

    /// Writes the increments and the resulting predictions to the scratch space, and returns the resulting aᴴKa.
    fn plan_update(&mut self, input: &[T], target: T, prediction: T) -> Result<f64> {
        let Scratch { inputs, gram, errors, increments, predictions } = &mut self.scratch;
        let (centres, decay) = (self.expansion.dictionary.points(), self.settings.decay);
        inputs.truncate(0);
        inputs.extend(&centres[centres.len() - self.targets.len() * input.len()..]);
        inputs.push(input);
        let gram = &mut gram[..inputs.len()];
        for (index, column) in gram.iter_mut().enumerate() {
            inputs.write_centre_row(index, column);
        }
        self.predictions.clone_into(predictions);
        predictions.push(prediction);
        errors.clear();
        errors.extend(self.targets.iter().chain([&target]).zip(&*predictions).map(|(&d, &y)| d - y));

        increments.set_zeros(T::PARTS, 0);
        self.rule.write_increments(RecentSamples { errors, gram, is_first: centres.is_empty() }, increments)?;
        let mut squared_norm = decay * decay * self.squared_norm;
        for (index, (prediction, column)) in predictions.iter_mut().zip(&*gram).enumerate() {
            let (previous, increment) = (*prediction * decay, increments.get::<T>(index));
            require_bounded("update `step` × error", increment)?;
            *prediction = require_bounded("prediction", previous + column.dot::<T>(increments).conj())?;
            squared_norm += ((previous + *prediction) * increment).part(0);
        }
        if self.settings.max_norm.is_some() { require_finite("norm", squared_norm.max(0.0)) } else { Ok(0.0) }
    }

    fn remove_oldest_centre(&mut self) {
        let Expansion { dictionary, coefficients, kernel_row, .. } = &mut self.expansion;
        let (centre, coefficient) = (&dictionary.points()[..dictionary.dimension()], coefficients.get::<T>(0));
        if self.settings.max_norm.is_some() {
            let value = dictionary.evaluate_expansion(coefficients, centre, kernel_row);
            let change = coefficient.norm_sqr() * kernel_row.get::<f64>(0) - 2.0 * (value * coefficient).part(0);
            self.squared_norm = (self.squared_norm + change).max(0.0);
        }
        self.scratch.inputs.write_kernel_row(centre, kernel_row);
        for (prediction, k) in self.predictions.iter_mut().zip(kernel_row.iter::<T>()) {
            *prediction += -(k * coefficient).conj();
        }
        self.expansion.remove_term(0);
    }
}

impl<T: Scalar, R: IncrementRule<T>> Recursion<T> for MultiSampleGradient<T, R> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let MultiSampleSettings { order, limit, decay, max_norm } = self.settings;
        let is_full = limit.requires_removal(self.expansion.dictionary.len())?;
        let prediction = self.expansion.predict_sample(input)?;
        let squared_norm = self.plan_update(input, target, prediction)?;
        self.expansion.push_term(input, T::ZERO)?;

        let (coefficients, increments) = (&mut self.expansion.coefficients, &self.scratch.increments);
        if decay < 1.0 {
            coefficients.scale(decay);
        }
        for (index, increment) in (coefficients.len() - increments.len()..).zip(increments.iter::<T>()) {
            coefficients.add_to_entry(index, increment);
        }
        let projection = max_norm.map_or(1.0, |max_norm| (max_norm / squared_norm.sqrt()).min(1.0));
        if projection < 1.0 {
            coefficients.scale(projection);
        }
        self.squared_norm = squared_norm * projection * projection;
        self.targets.push(target);
        self.predictions.clear();
        self.predictions.extend(self.scratch.predictions.iter().map(|&prediction| prediction * projection));

        if is_full {
            self.remove_oldest_centre();
        }
        if self.targets.len() == order {
            self.targets.remove(0);
            self.predictions.remove(0);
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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct State {
    centres: Vec<f64>,
    coefficients: Vec<f64>,
    recent_targets: Vec<f64>,
    recent_predictions: Vec<f64>,
    squared_norm: f64,
}

impl<T: Scalar, R> Persistent for MultiSampleGradient<T, R> {
    type State = State;

    fn save_state(&self) -> State {
        let ExpansionState { centres, coefficients } = self.expansion.save_state();
        let [recent_targets, recent_predictions] = [&self.targets, &self.predictions].map(|list| flat(list).to_vec());
        State { centres, coefficients, recent_targets, recent_predictions, squared_norm: self.squared_norm }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.expansion.load_state(ExpansionState { centres: state.centres, coefficients: state.coefficients })?;
        let recent_count = self.expansion.dictionary.len().min(self.settings.order - 1);
        self.targets = load_scalars("recent-targets", &state.recent_targets, recent_count)?;
        self.predictions = load_scalars("recent-predictions", &state.recent_predictions, recent_count)?;
        self.squared_norm = state.squared_norm;
        validate_field(state.squared_norm >= 0.0, "squared-norm", "must not be negative")
    }
}
