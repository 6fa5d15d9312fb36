//! The feedback detector: a linear decision-feedback equalizer, and a kernel filter on its estimates z.
//!
//! The kernel filter f takes a symbol's two neighbours, z(k+1) and s(k−1), in one of two [`Form`]s.

use serde::{Deserialize, Serialize};

use super::carrier::measure_phase_error;
use super::config::Method;
use super::constellation::Constellation;
use super::detector::{Detection, ErrorEvent, Structure, TrainingSet, Validation};
use super::error::{Result, validate_field};
use super::family::FilterFamily;
use super::kernel_stage::{KernelStage, NOISE_RATIOS, WIDTHS, get_hyperparameters};
use super::linear_stage::LinearStage;
use super::noise::compute_entropy_power;
use super::search::minimize;
use super::statistics::{compute_power, find_minimum, limit_power};
use crate::{Filter, Inputs, Scalar};

/// The scale of the neighbours in the kernel's input. They affect the distortion less than the symbol itself.
const NEIGHBOUR_SCALE: f64 = 0.5;
/// The number of points nearest to the linear estimate that are candidates for the decision.
const CANDIDATE_COUNT: usize = 9;
const BUDGET: usize = 100;
/// Above this error rate, a linear filter that learns from its own decisions diverges.
const MAX_DECISION_ERROR_RATE: f64 = 0.04;

/// How the kernel filter models the distortion z(k) − s(k).
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    /// As f(s(k), neighbours). The decision is the point s that minimizes |z(k) − f(s, neighbours) − s|.
    /// This function is smooth, so it is learned from few symbols and suits dense constellations.
    Forward,
    /// As f(z(k), neighbours). The decision is the point nearest to z(k) − f. Here z(k) depends on frame k alone, so f
    /// does the equalization. This suits a short channel whose nonlinearity defeats any linear filter.
    Inverse,
}

/// The linear estimate of one symbol, with its scaled neighbours.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Observation<T> {
    estimate: T,
    neighbours: [T; 2],
}

impl<T: Scalar> Observation<T> {
    fn build_input(&self, form: Form, symbol: T) -> [T; 3] {
        let cursor = match form {
            Form::Forward => symbol,
            Form::Inverse => self.estimate,
        };
        [cursor, self.neighbours[0], self.neighbours[1]]
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FeedbackDetector<T: Scalar, F> {
    constellation: Constellation<T>,
    linear: LinearStage<T>,
    is_adaptive: bool,
    /// `None` for the linear method.
    pub kernel: Option<KernelStage<T, F>>,
    form: Form,
    observation: Observation<T>,
    /// The latest decision.
    symbol: T,
}

impl<T: Scalar, F: Filter<T>> FeedbackDetector<T, F> {
    /// Trains both stages. Without a `family`, there is neither feedback nor a kernel filter.
    pub fn train(
        family: Option<&impl FilterFamily<T, Filter = F>>,
        set: &TrainingSet<T>,
    ) -> Result<(Self, Validation)> {
        let train_form = |linear: LinearStage<T>, form| {
            let samples = Self::new(set, linear.clone(), form).collect_samples(set)?;
            Self::new(set, linear, form).train_kernel(family, &samples)
        };
        let forward = train_form(LinearStage::train(set, family.is_some())?, Form::Forward)?;
        // The inverse form must make fewer errors by more than one standard deviation of the difference.
        let is_significant = |inverse_rate: f64| {
            let validation_count = forward.1.residual_powers.len() as f64;
            forward.1.error_rate - inverse_rate > ((forward.1.error_rate + inverse_rate) / validation_count).sqrt()
        };
        if family.is_some() && forward.1.error_rate > MAX_DECISION_ERROR_RATE {
            let inverse = train_form(LinearStage::fit_single_frame(set)?, Form::Inverse)?;
            if is_significant(inverse.1.error_rate) {
                return Ok((inverse.0, Validation { error_events: forward.1.error_events, ..inverse.1 }));
            }
        }
        Ok(forward)
    }

    fn new(set: &TrainingSet<T>, linear: LinearStage<T>, form: Form) -> Self {
        Self {
            constellation: set.constellation.clone(),
            linear,
            is_adaptive: true,
            kernel: None,
            form,
            observation: Observation { estimate: T::ZERO, neighbours: [T::ZERO; 2] },
            symbol: T::ZERO,
        }
    }

    /// Runs the linear stage over the preamble, and returns each observation with its symbol.
    fn collect_samples(mut self, set: &TrainingSet<T>) -> Result<Vec<(Observation<T>, T)>> {
        let mut samples = Vec::new();
        for (frame_index, frame) in set.frames.chunks_exact(set.frame_length).enumerate() {
            self.push_frame(frame)?;
            if let Some(index) = frame_index.checked_sub(self.get_structure().decision_delay) {
                self.decide(Some(set.labels[index]))?;
                samples.push((self.observation, self.symbol));
            }
        }
        Ok(samples.split_off(self.linear.regressor.get_first_complete_index() + 1))
    }

    /// Tunes and trains the kernel filter, and validates on the last two thirds of `samples` before learning each.
    fn train_kernel(
        mut self,
        family: Option<&impl FilterFamily<T, Filter = F>>,
        samples: &[(Observation<T>, T)],
    ) -> Result<(Self, Validation)> {
        let (validation_start, all_labels) = (samples.len() / 3, 0..self.constellation.points().len());
        let inputs =
            Inputs::from_rows(samples.iter().map(|(observation, symbol)| observation.build_input(self.form, *symbol)))?;
        let distortions: Vec<T> = samples.iter().map(|&(observation, symbol)| observation.estimate - symbol).collect();
        let mut residuals = distortions.clone();
        if let Some(family) = family {
            let (input_power, target_power) = (1.0 + 2.0 * NEIGHBOUR_SCALE.powi(2), compute_power(&distortions));
            let (hyperparameters, errors) = minimize([WIDTHS.len(), NOISE_RATIOS.len()], [0, 2], 2, |indices| {
                let hyperparameters = get_hyperparameters(indices, input_power, target_power, BUDGET);
                let (_, errors) = KernelStage::train(family, &hyperparameters, &inputs, &distortions)?;
                // The inverse form's large errors are wrong decisions, which must not be discounted as impulses.
                let cost = match self.form {
                    Form::Forward => compute_entropy_power(&errors[validation_start..]),
                    Form::Inverse => compute_power(&errors[validation_start..]),
                };
                Ok(Some((cost, (hyperparameters, errors))))
            })?;
            self.kernel = Some(KernelStage::new(family.build_filter(&hyperparameters)?));
            if let Form::Forward = self.form {
                residuals = errors;
            }
        }

        let mut error_count = 0.0;
        for (index, (observation, symbol)) in samples.iter().enumerate() {
            let decision = self.constellation.points()[self.find_best(observation, all_labels.clone())?.0];
            error_count += f64::from(index >= validation_start && decision != *symbol);
            self.kernel.as_mut().map(|stage| stage.learn(inputs.row(index), distortions[index])).transpose()?;
        }
        let (residuals, optimism) = (&residuals[validation_start..], self.linear.optimism);
        let (error_rate, noise_variance) =
            (error_count / residuals.len() as f64, optimism * compute_entropy_power(residuals));
        // The inverse form's decision is its own prediction, so learning from it only reinforces its errors.
        self.is_adaptive = error_rate <= MAX_DECISION_ERROR_RATE && matches!(self.form, Form::Forward);

        let find_error_event = |&(observation, symbol): &(Observation<T>, T)| {
            let noiseless =
                Observation { estimate: symbol + self.predict_distortion(&observation, symbol)?, ..observation };
            let rivals = all_labels.clone().filter(|&label| self.constellation.points()[label] != symbol);
            Ok(ErrorEvent { squared_distance: self.find_best(&noiseless, rivals)?.1.norm_sqr(), noise_variance })
        };
        let error_events =
            samples.iter().take(ErrorEvent::SAMPLE_COUNT).map(find_error_event).collect::<Result<_>>()?;
        let residual_powers = residuals.iter().map(|residual| optimism * residual.norm_sqr()).collect();
        Ok((self, Validation { residual_powers, error_events, error_rate }))
    }

    fn predict_distortion(&self, observation: &Observation<T>, symbol: T) -> Result<T> {
        let Some(stage) = &self.kernel else { return Ok(T::ZERO) };
        Ok(stage.filter.predict(&observation.build_input(self.form, symbol))?)
    }

    /// The one of `labels` with the least residual, and that residual.
    fn find_best(&self, observation: &Observation<T>, labels: impl Iterator<Item = usize>) -> Result<(usize, T)> {
        let points = self.constellation.points();
        let mut candidates: Vec<(usize, T)> =
            labels.map(|label| (label, observation.estimate - points[label])).collect();
        if candidates.len() > CANDIDATE_COUNT {
            candidates.select_nth_unstable_by(CANDIDATE_COUNT, |a, b| a.1.norm_sqr().total_cmp(&b.1.norm_sqr()));
            candidates.truncate(CANDIDATE_COUNT);
        }
        for (label, residual) in &mut candidates {
            *residual = *residual - self.predict_distortion(observation, points[*label])?;
        }
        Ok(candidates[find_minimum(candidates.iter().map(|(_, residual)| residual.norm_sqr())).0])
    }

    pub fn push_frame(&mut self, frame: &[T]) -> Result<()> {
        let [estimate, next] = self.linear.advance(frame, |estimate| self.constellation.slice(estimate))?;
        let neighbours = [limit_power(next, 4.0), self.symbol].map(|neighbour| neighbour * NEIGHBOUR_SCALE);
        self.observation = Observation { estimate, neighbours };
        Ok(())
    }

    /// Decides the current symbol, unless its `known_label` is given.
    pub fn decide(&mut self, known_label: Option<usize>) -> Result<Detection<T>> {
        let labels = known_label.map_or(0..self.constellation.points().len(), |label| label..label + 1);
        let (label, residual) = self.find_best(&self.observation, labels)?;
        self.symbol = self.constellation.points()[label];
        self.linear.commit(self.symbol);
        // The inverse form pulls any estimate towards a point, so its residual does not show a mismatch.
        let mismatch = match self.form {
            Form::Forward => residual,
            Form::Inverse => self.observation.estimate - self.symbol,
        };
        Ok(Detection {
            label,
            residual,
            residual_power: mismatch.norm_sqr(),
            phase_error: measure_phase_error(self.symbol, mismatch),
        })
    }

    pub fn learn(&mut self) -> Result<()> {
        if !self.is_adaptive {
            return Ok(());
        }
        let distortion = self.observation.estimate - self.symbol;
        // An error above the symbols' power is an impulse, which least squares must not fit.
        if distortion.norm_sqr() < 1.0 {
            self.linear.learn(self.symbol)?;
        }
        if let Some(stage) = &mut self.kernel {
            stage.learn(&self.observation.build_input(self.form, self.symbol), distortion)?;
        }
        Ok(())
    }

    pub fn get_structure(&self) -> Structure {
        let regressor = &self.linear.regressor;
        Structure {
            method: if self.kernel.is_some() { Method::Feedback } else { Method::Linear },
            precursors: regressor.precursors,
            postcursors: regressor.postcursors,
            feedback_taps: regressor.feedback_taps,
            states: 0,
            decision_delay: regressor.precursors + 1,
            is_adaptive: self.is_adaptive,
        }
    }

    pub fn validate(&self, point_count: usize, frame_length: usize) -> Result<()> {
        validate_field("constellation", self.constellation.points().len() == point_count)?;
        self.linear.validate(frame_length)
    }
}
