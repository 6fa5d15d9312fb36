//! From the rows of a recording to predictions: lags, horizon, several targets, gaps, free run, intervals, scores and
//! the saved run.
//!
//! ```
//! use kaf_core::FilterSpec;
//! use kaf_core::stream::{Framing, Stream};
//!
//! let series: Vec<f64> = (0..500).map(|t| 300.0 + (0.3 * f64::from(t)).sin()).collect();
//! let mut stream = Stream::from_spec(Framing::for_series(1, 4, 1), &FilterSpec::recommended())?;
//! stream.learn_rows(&series, &series)?;
//! let forecasts = stream.forecast_rows(20)?;
//! assert!((forecasts.predictions[19] - 300.0 - (0.3 * 519.0_f64).sin()).abs() < 0.01);
//! # Ok::<(), kaf_core::Error>(())
//! ```

mod evaluation;
mod framing;
mod history;
mod interval;
mod processing;
mod run_file;
mod score;

pub use evaluation::{BaselineScores, Evaluation};
pub(crate) use framing::is_missing;
pub use framing::{DEFAULT_SERIES_TAPS, Framing, MAX_FORECAST_ROWS, MAX_HORIZON, MAX_TARGETS};
use history::History;
use interval::ErrorLog;
pub use interval::Intervals;
pub use run_file::{read_run_domain, read_run_framing, read_run_metadata};
pub use score::{Accuracy, Score};

use crate::filter::Backup;
use crate::{AdaptiveFilter, Error, Filter, FilterSpec, Inputs, OutlierGate, Result, Scalar};

/// The predictions for consecutive rows of the target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outputs<T = f64> {
    /// The number, from 1, of the row that holds or would hold the first target.
    pub first_row: i64,
    /// One row of targets after another, with NaN for a missing value; empty if no targets were given.
    pub targets: Vec<T>,
    /// The a-priori prediction of each target.
    pub predictions: Vec<T>,
}

impl<T> Default for Outputs<T> {
    fn default() -> Self {
        Self { first_row: 0, targets: Vec::new(), predictions: Vec::new() }
    }
}

/// One filter for each value of the target, fed from a delay line in the order that time allows.
///
/// A NaN marks a missing value. A missing target is predicted and not learned. A missing input is filled: by its own
/// prediction if it is also a target, and otherwise by its last value. So is an input that the filter has
/// [rejected](Filter::get_outlier_gate) as a target. Among the target taps, a prediction replaces a missing or
/// rejected target.
#[derive(Clone, Debug)]
pub struct Stream<T: Scalar = f64, F = AdaptiveFilter<T>> {
    framing: Framing,
    filters: Vec<F>,
    history: History<T>,
    /// The outlier gate of each filter while it is frozen, when only the stream advances it.
    frozen_gates: Option<Vec<Option<OutlierGate<T>>>>,
    /// The inputs of the last samples in `outputs`, which are still to be processed as one block.
    queued_inputs: Inputs<T>,
    outputs: Outputs<T>,
    /// The number of the first row whose targets are hidden from the filters.
    free_run_start: Option<i64>,
    /// Scratch space for the next row of the target taps.
    fed_back_targets: Vec<T>,
    /// The errors from which [`Intervals`] start: those of learning or of a fit's validation, and those of its free run.
    errors: ErrorLog,
    free_run_errors: ErrorLog,
}

impl<T: Scalar> Stream<T> {
    /// Creates a stream with a new filter of `spec` for each target value.
    ///
    /// A self-tuned filter is tuned for the horizon. A filter that scales its data does not learn from zero padding.
    pub fn from_spec(mut framing: Framing, spec: &FilterSpec) -> Result<Self> {
        framing.validate()?;
        let filter = spec.with_forecast_delay(framing.get_forecast_delay())?.build()?;
        framing.learns_padding &= !filter.spec().has_scaling();
        let filters = vec![filter; framing.get_target_count()];
        Self::new(framing, filters)
    }
}

impl<T: Scalar, F: Filter<T> + Clone> Stream<T, F> {
    /// Creates a stream over any `filters`, one for each target value.
    pub fn new(framing: Framing, filters: Vec<F>) -> Result<Self> {
        framing.validate()?;
        if filters.len() != framing.get_target_count() {
            let expected = format!("{}, one for each target value", framing.get_target_count());
            return Err(Error::Parameter { name: "number of filters", value: filters.len().to_string(), expected });
        }
        Ok(Self::from_parts(History::new(&framing), framing, filters))
    }

    fn from_parts(history: History<T>, framing: Framing, filters: Vec<F>) -> Self {
        Self {
            history,
            frozen_gates: None,
            queued_inputs: Inputs::new(framing.get_dimension()),
            outputs: Outputs::default(),
            free_run_start: None,
            fed_back_targets: Vec::new(),
            errors: ErrorLog::new(filters.len()),
            free_run_errors: ErrorLog::new(filters.len()),
            framing,
            filters,
        }
    }

    /// Returns how rows become samples.
    pub fn get_framing(&self) -> &Framing {
        &self.framing
    }

    /// Returns the filter of each target value.
    pub fn get_filters(&self) -> &[F] {
        &self.filters
    }

    /// Returns the number of rows so far.
    pub fn get_row_count(&self) -> u64 {
        self.history.row_count
    }

    /// Counts the samples that `row_count` more rows will complete.
    pub fn count_samples(&self, row_count: u64) -> u64 {
        row_count.saturating_sub(self.framing.horizon.unsigned_abs().saturating_sub(self.history.row_count))
    }

    /// Starts a new recording: keeps the filters, and forgets the rows.
    pub fn restart_recording(&mut self) {
        (self.history, self.frozen_gates, self.free_run_start) = (History::new(&self.framing), None, None);
    }

    /// Simulates the system: after `initial_row_count` more rows, [`predict_rows`](Self::predict_rows) feeds back its
    /// predictions in place of the targets, which it only copies to its outputs. Learning or a restart ends the free run.
    pub fn start_free_run(&mut self, initial_row_count: u64) {
        self.free_run_start = Some((self.history.row_count as i64 + 1).saturating_add_unsigned(initial_row_count));
    }

    /// Takes the rows of a whole recording without learning, and predicts only as many as the history needs.
    pub(crate) fn continue_after(&mut self, inputs: &[T], targets: &[T]) -> Result<()> {
        let Framing { input_count, taps, target_taps, horizon, .. } = self.framing;
        let kept_count = 2 * (taps + target_taps + horizon.unsigned_abs() as usize);
        let skipped_count = (inputs.len() / input_count).saturating_sub(kept_count);
        self.restart_recording();
        self.predict_rows(
            &inputs[skipped_count * input_count..],
            Some(&targets[skipped_count * self.filters.len()..]),
        )?;
        self.history.row_count += skipped_count as u64;
        self.history.held_rows.iter_mut().for_each(|row| *row += skipped_count as u64);
        Ok(())
    }

    /// Remembers the errors of a validation, for [`Intervals`].
    pub(crate) fn record_errors(&mut self, one_step: &Outputs<T>, free_run: Option<&Outputs<T>>) {
        self.errors.add_rows(&one_step.targets, &one_step.predictions);
        free_run.inspect(|outputs| self.free_run_errors.add_rows(&outputs.targets, &outputs.predictions));
    }

    /// Takes the next rows of the input and of the target. Predicts, and then learns, each sample that they complete.
    ///
    /// After an error the stream and all its filters are as they were.
    pub fn learn_rows(&mut self, inputs: &[T], targets: &[T]) -> Result<&Outputs<T>> {
        let row_count = self.framing.validate_rows(inputs, Some(targets), self.history.row_count)?;
        (self.frozen_gates, self.free_run_start) = (None, None);
        let is_one_update = row_count == 1 && self.filters.len() == 1 && self.framing.get_forecast_delay() == 0;
        let backups = Vec::from_iter(self.filters.iter().filter(|_| !is_one_update).map(Backup::new));
        self.process_rows(inputs, Some(targets)).inspect_err(|_| {
            backups.into_iter().zip(&mut self.filters).for_each(|(backup, filter)| backup.restore(filter));
        })?;
        self.errors.add_rows(&self.outputs.targets, &self.outputs.predictions);
        Ok(&self.outputs)
    }

    /// The same without learning. With no `targets`, each row gives at once the prediction for the row that is
    /// one horizon later; but with target taps or in a free run, the targets count as missing.
    pub fn predict_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<&Outputs<T>> {
        let row_count = self.framing.validate_rows(inputs, targets, self.history.row_count)?;
        let is_fed_back = self.framing.target_taps > 0 || self.free_run_start.is_some();
        let missing =
            (targets.is_none() && is_fed_back).then(|| vec![T::from(f64::NAN); row_count * self.filters.len()]);
        let gates = self.list_gates();
        self.frozen_gates = Some(gates.clone());
        self.process_rows(inputs, targets.or(missing.as_deref())).inspect_err(|_| self.frozen_gates = Some(gates))?;
        if targets.is_none() {
            self.outputs.targets.clear();
        }
        Ok(&self.outputs)
    }

    /// Forecasts the next `row_count` rows of the target, and leaves the stream as it is. Beyond the horizon each
    /// forecast is fed back as input, so every input channel must then be a target.
    pub fn forecast_rows(&self, row_count: usize) -> Result<Outputs<T>> {
        if row_count > MAX_FORECAST_ROWS {
            let (value, expected) = (row_count.to_string(), format!("at most {MAX_FORECAST_ROWS}"));
            return Err(Error::Parameter { name: "number of forecast rows", value, expected });
        }
        let (framing, mut history) = (&self.framing, self.history.clone());
        let is_closed_loop = framing.horizon > 0
            && (0..framing.input_count).all(|channel| framing.target_channels.contains(&Some(channel)));
        if !is_closed_loop && row_count > framing.get_lead() {
            return Err(Error::Unsupported(format!(
                "the model's horizon is {}, and only one that predicts its own input ahead can forecast beyond that",
                framing.horizon
            )));
        }
        let mut outputs = Outputs { first_row: history.row_count as i64 + 1, ..Outputs::default() };
        let mut input_row = vec![T::ZERO; framing.input_count];
        for row in (outputs.first_row..).take(row_count) {
            for (filter, channel) in self.filters.iter().zip(&framing.target_channels) {
                let forecast = filter
                    .predict(history.assemble_input(framing, framing.get_lead() - 1))
                    .map_err(|error| error.at_row(row))?;
                outputs.predictions.push(forecast);
                channel.inspect(|&channel| input_row[channel] = framing.convert_to_input(forecast));
            }
            history.push_row(&input_row);
            history.push_targets(framing, &outputs.predictions[outputs.predictions.len() - self.filters.len()..]);
        }
        Ok(outputs)
    }

    fn list_gates(&self) -> Vec<Option<OutlierGate<T>>> {
        self.frozen_gates.clone().unwrap_or_else(|| self.filters.iter().map(Filter::get_outlier_gate).collect())
    }

    /// Creates a stream at the same row, with other filters.
    fn fork_with_filters(&self, filters: Vec<F>) -> Self {
        let mut history = self.history.clone();
        history.pending_forecasts.clear();
        Self::from_parts(history, self.framing.clone(), filters)
    }
}
