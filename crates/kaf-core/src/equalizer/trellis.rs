//! The trellis detector: kernel filters learn the received frame of each symbol pattern, and the Viterbi algorithm
//! finds the likeliest symbols under that model and the measured noise.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::config::Method;
use super::detector::{Detection, ErrorEvent, Structure, TrainingSet, Validation};
use super::error::{Result, validate_field, validate_range};
use super::family::FilterFamily;
use super::kernel_stage::{KernelStage, NOISE_RATIOS, WIDTHS, get_hyperparameters};
use super::noise::{NoiseModel, compute_entropy_power};
use super::patterns::PatternWindow;
use super::search::minimize;
use super::statistics::{compute_mean, compute_power, find_minimum};
use super::viterbi::Viterbi;
use super::{Constellation, carrier};
use crate::{Filter, Scalar};

/// The metric of a branch that contradicts a known symbol. It is finite so that path metrics can be saved.
const EXCLUDED: f64 = 1e30;
const MAX_BUDGET: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrellisDetector<T: Scalar, F> {
    constellation: Constellation<T>,
    window: PatternWindow,
    /// The channel model: a filter for each position in a frame.
    pub stages: Vec<KernelStage<T, F>>,
    /// Each filter's prediction for every pattern.
    means: Vec<Vec<T>>,
    /// The number of symbols learned since `means` was computed.
    stale_count: usize,
    noise: NoiseModel,
    viterbi: Viterbi,
    /// The frames of the steps that `viterbi` stores, oldest first.
    frames: VecDeque<T>,
    /// The pattern of the latest decision.
    pattern: usize,
    #[serde(skip)]
    metrics: Vec<f64>,
}

/// The number of steps after which a decision is final.
fn get_depth(window: PatternWindow) -> usize {
    16 + 4 * window.get_length()
}

impl<T: Scalar, F: Filter<T>> TrellisDetector<T, F> {
    /// Chooses the window and the hyperparameters whose a-priori errors on the preamble have the least entropy.
    pub fn train(
        family: &impl FilterFamily<T, Filter = F>,
        set: &TrainingSet<T>,
        max_states: usize,
    ) -> Result<(Self, Validation)> {
        let (point_count, length) = (set.constellation.points().len(), set.symbols.len());
        let margin = (max_states.ilog(point_count) as usize).min(length / 6);
        let rankings = (1..=margin + 1).map(|length| PatternWindow::rank_placements(set, length, margin));
        let rankings = rankings.collect::<Result<Vec<_>>>()?;
        // Every window is scored on the same frames.
        let (validation_start, validation_end) = (length / 3, length - margin);

        // The search starts from the length that the Bayesian information criterion gives a linear model.
        // A nonlinearity can hide a tap from that model, so the length is at least 2.
        let get_criterion =
            |ranking: &Vec<(f64, _)>| ranking[0].0.ln() + ranking.len() as f64 * (length as f64).ln() / length as f64;
        let start = [0, 2, 5, find_minimum(rankings.iter().map(get_criterion)).0.max(margin.min(1))];
        let sizes = [rankings.len(), WIDTHS.len(), NOISE_RATIOS.len(), rankings.len()];
        let (window, stages, errors) = minimize(sizes, start, 2, |[rank, width_index, noise_index, length_index]| {
            let Some(&(_, window)) = rankings[length_index].get(rank) else { return Ok(None) };
            let budget = point_count.pow(window.get_length() as u32).min(MAX_BUDGET);
            let hyperparameters =
                get_hyperparameters([width_index, noise_index], window.get_length() as f64, 1.0, budget);
            let (inputs, targets) = window.build_dataset(set, window.postcursors, length - window.precursors)?;
            let trained = targets.iter().map(|targets| KernelStage::train(family, &hyperparameters, &inputs, targets));
            let (stages, errors): (Vec<_>, Vec<_>) = trained.collect::<crate::Result<_>>()?;
            let rows = validation_start - window.postcursors..validation_end - window.postcursors;
            let errors: Vec<T> = rows.flat_map(|row| errors.iter().map(move |errors| errors[row])).collect();
            // The negative log-likelihood, and a penalty of 2 for each symbol of the window.
            let cost = (errors.len() * T::PARTS) as f64 / 2.0 * compute_entropy_power(&errors).ln();
            Ok(Some((cost + 2.0 * window.get_length() as f64, (window, stages, errors))))
        })?;

        let mut detector = Self {
            constellation: set.constellation.clone(),
            window,
            stages,
            means: Vec::new(),
            stale_count: 0,
            noise: NoiseModel::fit(&errors),
            viterbi: Viterbi::new(point_count, window.get_length(), get_depth(window))?,
            frames: VecDeque::new(),
            pattern: 0,
            metrics: Vec::new(),
        };
        detector.update_means()?;
        let noise_variance = compute_entropy_power(&errors);
        let build_event = |index| detector.find_error_event(set.labels, index, &errors, noise_variance);
        let validation = Validation {
            residual_powers: errors
                .chunks(set.frame_length)
                .map(|frame| frame.len() as f64 * compute_power(frame))
                .collect(),
            error_events: (0..length.min(ErrorEvent::SAMPLE_COUNT)).map(build_event).collect::<Result<_>>()?,
            error_rate: 0.0,
        };
        Ok((detector, validation))
    }

    /// Finds the sequence nearest to the noiseless signal of `labels`, repeated, that first differs from it in the
    /// symbol that follows the window at `index`. `errors` gives the colour of the noise.
    fn find_error_event(
        &self,
        labels: &[usize],
        index: usize,
        errors: &[T],
        noise_variance: f64,
    ) -> Result<ErrorEvent> {
        let (point_count, length) = (self.constellation.points().len(), self.window.get_length());
        let get_pattern = |step: usize| {
            (0..length)
                .rev()
                .fold(0, |pattern, age| pattern * point_count + labels[(index + step + age) % labels.len()])
        };
        let (step_count, state_count) = (3 * length, self.means[0].len() / point_count);
        let mut viterbi = Viterbi::new(point_count, length, step_count)?;
        for (step, truth) in (0..step_count).map(get_pattern).enumerate() {
            let get_metric = |pattern: usize| match step == 0
                && (pattern == truth || pattern % state_count != truth % state_count)
            {
                true => EXCLUDED,
                false => self.means.iter().map(|means| (means[pattern] - means[truth]).norm_sqr()).sum(),
            };
            viterbi.step(&(0..self.means[0].len()).map(get_metric).collect::<Vec<_>>());
        }
        let rivals: Vec<usize> = viterbi.trace_back().collect();
        let pairs = rivals.into_iter().rev().zip((0..step_count).map(get_pattern));
        let difference: Vec<T> =
            pairs.flat_map(|(rival, truth)| self.means.iter().map(move |means| means[rival] - means[truth])).collect();
        let squared_distance = difference.iter().map(|value| value.norm_sqr()).sum();

        // The projection of white noise on `difference` has the power `squared_distance` times that of the noise.
        let project = |shift: usize| {
            let shifted = errors.iter().cycle().skip(shift);
            difference.iter().zip(shifted).fold(T::ZERO, |sum, (value, &error)| sum + value.conj() * error).norm_sqr()
        };
        let projected_power = compute_mean((0..errors.len()).step_by(self.stages.len()).map(project));
        let colour = projected_power / (squared_distance * compute_power(errors));
        Ok(ErrorEvent {
            squared_distance,
            noise_variance: noise_variance * if colour.is_normal() { colour } else { 1.0 },
        })
    }

    fn update_means(&mut self) -> Result<()> {
        let inputs = self.window.build_all_inputs(self.constellation.points())?;
        self.means =
            self.stages.iter().map(|stage| stage.filter.predict_block(&inputs)).collect::<crate::Result<_>>()?;
        self.stale_count = 0;
        Ok(())
    }

    /// Extends the trellis by one `frame`, which has no weight unless it `is_received`.
    /// If the frame's symbol has a `known_label`, other labels are excluded.
    pub fn push_frame(&mut self, frame: &[T], is_received: bool, known_label: Option<usize>) {
        let (metric, point_count) = (self.noise.build_metric::<T>(), self.constellation.points().len());
        self.metrics.clear();
        self.metrics.resize(self.means[0].len(), 0.0);
        for (&value, means) in frame.iter().zip(&self.means).filter(|_| is_received) {
            for (sum, &mean) in self.metrics.iter_mut().zip(means) {
                *sum += metric.evaluate((value - mean).norm_sqr());
            }
        }
        if let Some(label) = known_label {
            let is_excluded = |pattern: &usize| self.window.get_cursor_label(*pattern, point_count) != label;
            (0..self.metrics.len()).filter(is_excluded).for_each(|pattern| self.metrics[pattern] = EXCLUDED);
        }
        self.viterbi.step(&self.metrics);
        self.frames.extend(frame);
        self.frames.drain(..self.frames.len().saturating_sub(get_depth(self.window) * frame.len()));
    }

    /// Decides the symbol of the oldest stored frame.
    pub fn decide(&mut self) -> Detection<T> {
        self.pattern = self.viterbi.trace_back().last().unwrap_or_default();
        let expected = self.means.iter().map(|means| means[self.pattern]);
        let pairs = expected.zip(&self.frames).map(|(expected, &value)| (expected, value - expected));
        Detection {
            label: self.window.get_cursor_label(self.pattern, self.constellation.points().len()),
            residual: self.frames[0] - self.means[0][self.pattern],
            residual_power: pairs.clone().map(|(_, residual)| residual.norm_sqr()).sum(),
            phase_error: compute_mean(
                pairs.map(|(expected, residual)| carrier::measure_phase_error(expected, residual)),
            ),
        }
    }

    pub fn learn(&mut self) -> Result<()> {
        let input: Vec<T> = self.window.build_input(self.pattern, self.constellation.points()).collect();
        for ((stage, means), &value) in self.stages.iter_mut().zip(&self.means).zip(&self.frames) {
            stage.learn(&input, value)?;
            self.noise.update(value - means[self.pattern]);
        }
        // On average, the table costs at most 8 predictions per symbol and filter.
        self.stale_count += 1;
        if self.stale_count >= (self.means[0].len() / 8).max(16) {
            self.update_means()?;
        }
        Ok(())
    }

    pub fn get_structure(&self) -> Structure {
        Structure {
            method: Method::Trellis,
            precursors: self.window.precursors,
            postcursors: self.window.postcursors,
            feedback_taps: 0,
            states: self.means[0].len() / self.constellation.points().len(),
            decision_delay: get_depth(self.window) - 1,
            is_adaptive: true,
        }
    }

    pub fn validate(&self, point_count: usize, frame_length: usize) -> Result<()> {
        validate_range("precursors", self.window.precursors, 0..=64)?;
        validate_range("postcursors", self.window.postcursors, 0..=64)?;
        self.viterbi.validate(point_count, self.window.get_length(), get_depth(self.window))?;
        let pattern_count = point_count.pow(self.window.get_length() as u32);
        validate_field("constellation", self.constellation.points().len() == point_count)?;
        validate_field("stages", self.stages.len() == frame_length)?;
        validate_field("stale_count", self.stale_count <= pattern_count.max(16))?;
        validate_field(
            "means",
            self.means.len() == frame_length && self.means.iter().all(|means| means.len() == pattern_count),
        )
    }
}
