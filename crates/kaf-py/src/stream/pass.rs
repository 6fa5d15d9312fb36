//! One pass of a stream over rows, in chunks.

use kaf_core::Scalar;
use kaf_core::stream::{Intervals, Outputs, Stream};
use pyo3::prelude::*;

use super::recording::create_outputs;
use crate::error::convert_error;
use crate::execution::{Chunks, PREDICTION_CHUNK_LENGTH, compute_learning_chunk_length, run_detached};

/// What a pass does with the targets.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Learn,
    Predict,
    /// Reads only this many rows of the targets, and then feeds back the predictions.
    FreeRun(usize),
}

pub struct Pass<'a, T> {
    pub mode: Mode,
    pub inputs: &'a [T],
    pub targets: Option<&'a [T]>,
    /// Whether the rows begin a new recording.
    pub restarts: bool,
    /// The level of the intervals.
    pub interval: Option<f64>,
}

impl<T: Scalar> Pass<'_, T> {
    /// Runs the pass, and returns a `kaf.Outputs`. `adaptive_intervals` are those of the previous pass, if it had any.
    /// An error or a free run changes neither them nor `stream`.
    pub fn run_pass<'py>(
        &self,
        py: Python<'py>,
        stream: &mut Stream<T>,
        adaptive_intervals: &mut Option<Intervals>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let is_free_run = matches!(self.mode, Mode::FreeRun(_));
        let (mut outputs, radii) = run_detached(py, || {
            // The library undoes a single chunk by itself.
            let needs_copy =
                self.restarts || is_free_run || self.count_rows(stream) > self.compute_chunk_length(stream);
            let mut copy = needs_copy.then(|| stream.clone());
            let working_stream = copy.as_mut().unwrap_or(stream);
            if self.restarts {
                working_stream.restart_recording();
            }
            if let Mode::FreeRun(initial_row_count) = self.mode {
                working_stream.start_free_run(initial_row_count as u64);
            }
            let is_adaptive = !is_free_run && self.targets.is_some();
            let create_intervals = |level| match adaptive_intervals.as_ref() {
                _ if !is_adaptive => Intervals::new_fixed(working_stream, level),
                Some(previous) if !self.restarts && previous.get_level() == level => Ok(previous.clone()),
                _ => Intervals::new_adaptive(working_stream, level),
            };
            let mut intervals = self.interval.map(create_intervals).transpose().map_err(convert_error)?;
            let result = self.process_chunks(working_stream, &mut intervals)?;
            if !is_free_run {
                *adaptive_intervals = intervals.filter(|_| is_adaptive);
                copy.into_iter().for_each(|copy| *stream = copy);
            }
            Ok(result)
        })?;
        if is_free_run {
            outputs.targets.clear();
        }
        create_outputs(py, &outputs, stream.get_filters().len(), self.interval.map(|_| &radii[..]))
    }

    fn count_rows(&self, stream: &Stream<T>) -> usize {
        self.inputs.len() / stream.get_framing().input_count
    }

    fn compute_chunk_length(&self, stream: &Stream<T>) -> usize {
        match self.mode {
            Mode::Learn => compute_learning_chunk_length(stream.get_filters(), self.count_rows(stream)),
            _ => PREDICTION_CHUNK_LENGTH / stream.get_filters().len(),
        }
    }

    fn process_chunks(
        &self,
        stream: &mut Stream<T>,
        intervals: &mut Option<Intervals>,
    ) -> PyResult<(Outputs<T>, Vec<f64>)> {
        let (input_count, target_count) = (stream.get_framing().input_count, stream.get_filters().len());
        let (mut chunks, mut all, mut radii) = (Chunks::new(self.count_rows(stream)), Outputs::default(), Vec::new());
        all.first_row = stream.get_row_count() as i64 + 1;
        while let Some(rows) = chunks.take_chunk(self.compute_chunk_length(stream))? {
            let inputs = &self.inputs[rows.start * input_count..rows.end * input_count];
            let outputs = match self.targets.map(|all| &all[rows.start * target_count..rows.end * target_count]) {
                Some(targets) if self.mode == Mode::Learn => stream.learn_rows(inputs, targets),
                targets => stream.predict_rows(inputs, targets),
            };
            let outputs = outputs.map_err(convert_error)?;
            if all.predictions.is_empty() {
                all.first_row = outputs.first_row;
            }
            all.predictions.extend_from_slice(&outputs.predictions);
            all.targets.extend_from_slice(&outputs.targets);
            intervals.iter_mut().for_each(|intervals| radii.extend_from_slice(intervals.add_outputs(outputs)));
        }
        Ok((all, radii))
    }
}
