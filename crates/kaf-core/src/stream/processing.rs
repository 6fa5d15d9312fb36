//! The order in which a stream's filters predict and learn.

use super::Stream;
use super::framing::is_missing;
use crate::{Filter, OutlierGate, Result, Scalar};

impl<T: Scalar, F: Filter<T> + Clone> Stream<T, F> {
    /// Fills `outputs` from validated rows, learning unless the filters are frozen. An error restores the history.
    pub(super) fn process_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<()> {
        let history = self.history.clone();
        self.outputs.first_row = match targets {
            Some(_) => self.get_next_target_row(),
            None => history.row_count as i64 + 1 + self.framing.horizon,
        };
        self.outputs.targets.clear();
        self.outputs.predictions.clear();
        self.queued_inputs.clear();

        let mut target_rows = targets.map(|targets| targets.chunks_exact(self.filters.len()));
        let mut input_row = Vec::with_capacity(self.framing.input_count);
        let result = inputs.chunks_exact(self.framing.input_count).try_for_each(|values| {
            values.clone_into(&mut input_row);
            self.process_row(&mut input_row, target_rows.as_mut().and_then(Iterator::next))
        });
        result.and_then(|()| self.process_queue()).inspect_err(|_| self.history = history)
    }

    /// Returns the number of the row whose targets complete the next sample.
    pub(super) fn get_next_target_row(&self) -> i64 {
        let horizon = self.framing.horizon;
        (self.history.row_count as i64 + 1 + horizon.min(0)).max(1 + horizon.max(0))
    }

    fn process_row(&mut self, input_row: &mut [T], target_row: Option<&[T]>) -> Result<()> {
        let (lead, lag, target_count) = (self.framing.get_lead(), self.framing.get_lag(), self.filters.len());
        let row = self.history.row_count + 1;
        // A row's target completes an earlier input before the row itself becomes input.
        if self.is_running_free(row as i64) {
            self.framing.target_channels.iter().flatten().for_each(|&channel| input_row[channel] = T::from(f64::NAN));
        }
        match target_row {
            Some(target_row) if lead > 0 && row > lead as u64 => {
                self.outputs.targets.extend_from_slice(target_row);
                self.process_sample(lead - 1, Some(input_row))?;
            }
            Some(target_row) if lead > 0 && !self.is_running_free(row as i64) => {
                self.history.push_targets(&self.framing, target_row);
            }
            _ => {}
        }
        if input_row.iter().copied().any(is_missing) {
            for (value, &previous) in input_row.iter_mut().zip(self.history.delay_line.input()) {
                *value = if is_missing(*value) { previous } else { *value };
            }
            self.history.held_rows.push_back(row);
        }
        self.history.push_row(input_row);

        if lead == 0 {
            let pending_targets = &mut self.history.pending_targets;
            match target_row {
                Some(target_row) => pending_targets.extend(target_row),
                None => pending_targets.resize(pending_targets.len() + target_count, T::from(f64::NAN)),
            }
            let due_targets = pending_targets.drain(..if row > lag as u64 { target_count } else { 0 });
            self.outputs.targets.extend(due_targets.filter(|_| target_row.is_some()));
        }
        if target_row.is_none() || (lead == 0 && row > lag as u64) {
            self.process_sample(0, None)?;
        }
        if self.frozen_gates.is_some() {
            self.history.pending_forecasts.clear();
        } else if self.framing.get_forecast_delay() > 0 {
            for filter in &self.filters {
                let forecast = filter.predict(self.history.assemble_input(&self.framing, 0));
                self.history.pending_forecasts.push_back(forecast.map_err(|error| error.at_row(row as i64))?);
            }
        }
        Ok(())
    }

    /// Whether the targets in `row` are hidden from the filters.
    fn is_running_free(&self, row: i64) -> bool {
        self.free_run_start.is_some_and(|start| row >= start)
    }

    fn get_next_output_row(&self) -> i64 {
        self.outputs.first_row + (self.outputs.predictions.len() / self.filters.len()) as i64
    }

    /// Predicts and learns the sample whose input is `age` rows old and whose targets are the last in `outputs`.
    /// In `input_row`, which has the same time as those targets, it replaces their missing and rejected values.
    fn process_sample(&mut self, age: usize, mut input_row: Option<&mut [T]>) -> Result<()> {
        let (framing, target_count, is_frozen) = (&self.framing, self.filters.len(), self.frozen_gates.is_some());
        let input_row_number = self.history.row_count - age as u64;
        let is_learnable = self.history.is_learnable(framing, input_row_number);
        let target_start = self.outputs.targets.len().saturating_sub(target_count);
        let is_free = framing.has_feedback() && self.is_running_free(input_row_number as i64 + framing.horizon);
        let is_complete = !is_free && !self.outputs.targets[target_start..].iter().copied().any(is_missing);
        let is_gated = |(index, filter): (usize, &F)| {
            (framing.target_taps > 0 || input_row.is_some() && framing.target_channels[index].is_some())
                && self.frozen_gates.as_ref().map_or_else(|| filter.get_outlier_gate(), |gates| gates[index]).is_some()
        };
        let may_feed_back = self.filters.iter().enumerate().any(is_gated);
        if is_complete && !may_feed_back && (is_frozen || is_learnable && framing.get_forecast_delay() == 0) {
            self.queued_inputs.push(self.history.assemble_input(framing, age))?;
            self.history.push_targets(framing, &self.outputs.targets[target_start..]);
            return Ok(());
        }

        self.process_queue()?;
        let row = self.get_next_output_row();
        let Self { framing, filters, history, frozen_gates, outputs, fed_back_targets, .. } = self;
        fed_back_targets.clear();
        let has_forecasts = !is_frozen
            && framing.get_forecast_delay() > 0
            && history.pending_forecasts.len() == framing.get_lead() * target_count;
        for (index, filter) in filters.iter_mut().enumerate() {
            let input = history.assemble_input(framing, age);
            let target = if is_free { T::from(f64::NAN) } else { outputs.targets[target_start + index] };
            let mut learning_gate = filter.get_outlier_gate();
            let gate = frozen_gates.as_mut().map_or(&mut learning_gate, |gates| &mut gates[index]);
            let prediction = match is_learnable && !is_frozen && !is_missing(target) {
                true => filter.update(input, target).map(|step| step.prediction),
                false => filter.predict(input),
            };
            let prediction = prediction.map_err(|error| error.at_row(row))?;
            let forecast = has_forecasts.then(|| history.pending_forecasts.pop_front()).flatten();
            outputs.predictions.push(forecast.unwrap_or(prediction));

            let is_usable =
                !is_missing(target) && !gate.as_mut().is_some_and(|gate| gate.reject_target(prediction, target));
            fed_back_targets.push(if is_usable { target } else { prediction });
            if let (false, Some(channel), Some(input_row)) =
                (is_usable, framing.target_channels[index], input_row.as_deref_mut())
            {
                let previous = history.delay_line.input()[channel];
                let is_plausible =
                    |gate: OutlierGate<T>| gate.contains(prediction) || gate.is_near(prediction, previous);
                if is_free || input_row_number > framing.taps as u64 && gate.is_none_or(is_plausible) {
                    input_row[channel] = framing.convert_to_input(prediction);
                } else if !is_missing(target) {
                    // This does not suspend learning as a held missing value does: only learning can reopen the gate.
                    input_row[channel] = previous;
                }
            }
        }
        history.push_targets(framing, fed_back_targets);
        Ok(())
    }

    /// Processes the queued samples as one block for each filter.
    fn process_queue(&mut self) -> Result<()> {
        if self.queued_inputs.is_empty() {
            return Ok(());
        }
        let (first_row, target_count) = (self.get_next_output_row(), self.filters.len());
        let Self { filters, frozen_gates, queued_inputs, outputs, .. } = self;
        let start = outputs.predictions.len();
        outputs.predictions.resize(start + queued_inputs.len() * target_count, T::ZERO);
        for (index, filter) in filters.iter_mut().enumerate() {
            let slots = outputs.predictions[start + index..].iter_mut().step_by(target_count);
            let mut targets =
                outputs.targets.iter().skip(start + index).step_by(target_count).take(queued_inputs.len()).copied();
            let result = match (&frozen_gates, queued_inputs.len()) {
                (Some(_), _) => filter
                    .predict_block(queued_inputs)
                    .map(|predictions| slots.zip(predictions).for_each(|(slot, y)| *slot = y)),
                (None, 1) => slots.zip(&mut targets).try_for_each(|(slot, d)| {
                    filter.update(queued_inputs.row(0), d).map(|step| *slot = step.prediction)
                }),
                (None, _) => {
                    let steps = filter.update_block(queued_inputs, &Vec::from_iter(targets));
                    steps.map(|steps| slots.zip(steps).for_each(|(slot, step)| *slot = step.prediction))
                }
            };
            result.map_err(|error| {
                let (sample_index, cause) = error.split_sample_index();
                cause.at_row(first_row + sample_index as i64)
            })?;
        }
        queued_inputs.clear();
        Ok(())
    }
}
