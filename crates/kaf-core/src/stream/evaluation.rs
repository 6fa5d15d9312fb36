//! A stream with its score, beside those of three baselines.

use std::collections::VecDeque;

use super::framing::is_missing;
use super::{Outputs, Score, Stream};
use crate::{AdaptiveFilter, FilterSpec, Result, Scalar};

/// The linear baseline is run on inputs of up to this many real numbers.
const MAX_LINEAR_COORDINATES: usize = 256;

/// Scores a [`Stream`] as it runs.
#[derive(Clone, Debug)]
pub struct Evaluation<T: Scalar = f64> {
    stream: Stream<T>,
    score: Score<T>,
    baselines: Option<Baselines<T>>,
    outputs: Outputs<T>,
}

/// The scores with which that of a filter is compared.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BaselineScores<'a, T> {
    /// Of `rls` as chosen by name, unless the input has more than 256 real numbers or that filter failed.
    pub linear: Option<&'a Score<T>>,
    /// Of repeating the last target that was known when the prediction was made.
    pub persistence: &'a Score<T>,
    /// Of a copy of the filter that stopped learning, on all the samples since: the last quarter of a known number of
    /// rows, and otherwise a quarter to a half.
    pub frozen: Option<&'a Score<T>>,
}

#[derive(Clone, Debug)]
struct Baselines<T: Scalar> {
    linear: Option<(Stream<T>, Score<T>)>,
    /// The targets of the last max(horizon, 1) samples, with missing ones held.
    recent_targets: VecDeque<T>,
    persistence: Score<T>,
    /// At most two frozen copies, oldest first.
    frozen: VecDeque<(Stream<T>, Score<T>)>,
    /// The number of rows until the next copy is made.
    rows_to_freeze: u64,
    is_length_known: bool,
}

impl<T: Scalar> Evaluation<T> {
    /// Starts to score `stream`, which has `expected_rows` to come if that is known. A free run is scored on all the
    /// rows after its initial ones.
    pub fn new(stream: Stream<T>, expected_rows: Option<u64>) -> Self {
        let mut score = Score::new(stream.filters.len(), expected_rows.map(|rows| stream.count_samples(rows)));
        if let Some(start) = stream.free_run_start {
            score.first_scored = Some(start.saturating_sub(stream.get_next_target_row()).max(0) as u64);
        }
        Self { stream, score, baselines: None, outputs: Outputs::default() }
    }

    /// The same as [`new`](Self::new), and also scores the baselines while it learns.
    pub fn with_baselines(stream: Stream<T>, expected_rows: Option<u64>) -> Self {
        let evaluation = Self::new(stream, expected_rows);
        let Self { stream, score, .. } = &evaluation;
        let create_linear = || {
            let linear = Stream::from_spec(stream.framing.clone(), &FilterSpec::new("rls").ok()?).ok()?;
            Some((Stream { framing: linear.framing, ..stream.fork_with_filters(linear.filters) }, score.clone()))
        };
        let baselines = Baselines {
            linear: (stream.framing.get_dimension() * T::PARTS <= MAX_LINEAR_COORDINATES).then(create_linear).flatten(),
            recent_targets: vec![T::from(f64::NAN); (stream.framing.get_forecast_delay() + 1) * stream.filters.len()]
                .into(),
            persistence: score.clone(),
            frozen: VecDeque::new(),
            rows_to_freeze: expected_rows.map_or(1, |rows| rows - stream.count_samples(rows) / 4).max(1),
            is_length_known: expected_rows.is_some(),
        };
        Self { baselines: Some(baselines), ..evaluation }
    }

    /// Returns the stream.
    pub fn get_stream(&self) -> &Stream<T> {
        &self.stream
    }

    /// Returns the stream's score.
    pub fn get_score(&self) -> &Score<T> {
        &self.score
    }

    /// Returns the scores of the baselines, if they are run.
    pub fn get_baseline_scores(&self) -> Option<BaselineScores<'_, T>> {
        self.baselines.as_ref().map(|baselines| BaselineScores {
            linear: baselines.linear.as_ref().map(|(_, score)| score),
            persistence: &baselines.persistence,
            frozen: baselines.frozen.front().map(|(_, score)| score).filter(|score| score.get_sample_count() > 0),
        })
    }

    /// [`Stream::predict_rows`], with scoring.
    pub fn predict_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<&Outputs<T>> {
        self.stream
            .predict_rows(inputs, targets)
            .inspect(|outputs| self.score.add_rows(&outputs.targets, &outputs.predictions))
    }

    /// [`Stream::learn_rows`], with scoring. After an error, rows before the one that failed may have been learned.
    pub fn learn_rows(&mut self, mut inputs: &[T], mut targets: &[T]) -> Result<&Outputs<T>> {
        let Self { stream, score, baselines, outputs: all_outputs } = self;
        let Some(baselines) = baselines else {
            return stream
                .learn_rows(inputs, targets)
                .inspect(|outputs| score.add_rows(&outputs.targets, &outputs.predictions));
        };
        let mut remaining_rows = stream.framing.validate_rows(inputs, Some(targets), stream.get_row_count())?;
        all_outputs.targets.clear();
        all_outputs.predictions.clear();
        while remaining_rows > 0 {
            let row_count = baselines.rows_to_freeze.min(remaining_rows as u64) as usize;
            let (input_rows, later_inputs) = inputs.split_at(row_count * stream.framing.input_count);
            let (target_rows, later_targets) = targets.split_at(row_count * stream.filters.len());
            (inputs, targets, remaining_rows) = (later_inputs, later_targets, remaining_rows - row_count);

            let outputs = stream.learn_rows(input_rows, target_rows)?;
            score.add_rows(&outputs.targets, &outputs.predictions);
            if all_outputs.predictions.is_empty() {
                all_outputs.first_row = outputs.first_row;
            }
            all_outputs.targets.extend_from_slice(&outputs.targets);
            all_outputs.predictions.extend_from_slice(&outputs.predictions);
            baselines.add_rows(input_rows, target_rows, stream);
            baselines.rows_to_freeze -= row_count as u64;
            if baselines.rows_to_freeze == 0 {
                baselines.freeze_copy(stream, score.get_sample_count());
            }
        }
        Ok(all_outputs)
    }
}

impl<T: Scalar> Baselines<T> {
    /// Scores the rows that `stream` has just learned. A baseline that fails is dropped, and the run goes on.
    fn add_rows(&mut self, inputs: &[T], targets: &[T], stream: &Stream<T>) {
        let add_outputs = |score: &mut Score<T>, outputs: Result<&Outputs<T>>| {
            outputs.map(|outputs| score.add_rows(&outputs.targets, &outputs.predictions)).is_ok()
        };
        self.linear.take_if(|(linear, score)| !add_outputs(score, linear.learn_rows(inputs, targets)));
        self.frozen.retain_mut(|(frozen, score)| add_outputs(score, frozen.predict_rows(inputs, Some(targets))));

        let (sample_targets, target_count) = (&stream.outputs.targets, stream.filters.len());
        for &target in sample_targets {
            let previous = self.recent_targets[self.recent_targets.len() - target_count];
            self.recent_targets.push_back(if is_missing(target) { previous } else { target });
        }
        self.persistence.add_rows(sample_targets, &Vec::from_iter(self.recent_targets.drain(..sample_targets.len())));
    }

    fn freeze_copy(&mut self, stream: &Stream<T>, sample_count: u64) {
        let mut copy =
            stream.fork_with_filters(stream.filters.iter().map(AdaptiveFilter::clone_for_prediction).collect());
        copy.frozen_gates = Some(stream.list_gates());
        self.frozen.retain_back(1);
        self.frozen.push_back((copy, Score::new(stream.filters.len(), Some(0))));
        // With a copy at each factor of √2, the older of the last two has seen a quarter to a half of the samples.
        self.rows_to_freeze = if self.is_length_known { u64::MAX } else { 1 + (sample_count as f64 * 0.414) as u64 };
    }
}
