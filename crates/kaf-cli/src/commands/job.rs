//! One pass of a model over a recording, and the files and the summary that it writes.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use kaf_core::Scalar;
use kaf_core::stream::{Evaluation, Intervals, Stream};
use serde::Serialize;

use super::saved_model::SavedModel;
use crate::data::{Consumer, Feed, Shape, TargetSource};
use crate::output::{
    self, BaselineReport, DataReport, FilterReport, IntervalReport, OutputFile, PlotPath, Predictions, Trace,
};

/// The options of a pass.
#[derive(Default)]
pub struct Request<'a> {
    pub is_learning: bool,
    pub predictions: Option<&'a Path>,
    pub save: Option<&'a Path>,
    /// The number of rows after which the model is saved again.
    pub save_interval: Option<u64>,
    pub plot: Option<&'a PlotPath>,
    /// The level of the intervals.
    pub interval: Option<f64>,
    pub json: bool,
}

/// A pass in progress.
struct Job<'a, T: Scalar> {
    request: Request<'a>,
    shape: Shape,
    evaluation: Evaluation<T>,
    intervals: Option<Intervals>,
    table: Option<Predictions>,
    trace: Trace,
    /// Whether the pass continues after the reader of the table has closed it.
    continues_without_table: bool,
    unsaved_row_count: u64,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    data: DataReport,
    #[serde(flatten)]
    filter: FilterReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    baselines: Option<BaselineReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intervals: Option<IntervalReport>,
}

impl Request<'_> {
    /// Passes `stream` over `feed`. Then writes the files and the summary.
    pub fn execute_request<T: Scalar>(self, mut feed: Feed, stream: Stream<T>) -> Result<()> {
        let (is_live, has_target) = (feed.recording.is_live(), feed.shape.target_source != TargetSource::Absent);
        let (initial_row_count, sample_rate) = (stream.get_row_count(), feed.recording.sample_rate());
        let create_evaluation = if self.is_learning { Evaluation::with_baselines } else { Evaluation::new };
        let reads_targets = has_target && feed.shape.known_target_rows.is_none();
        let create_intervals = if reads_targets { Intervals::new_adaptive } else { Intervals::new_fixed };
        let create_table = |path| {
            Predictions::create(path, &feed.shape, self.interval.is_some())
                .map(|table| table.with_sample_rate(sample_rate))
        };
        let mut job = Job {
            shape: feed.shape.clone(),
            intervals: self.interval.map(|level| create_intervals(&stream, level)).transpose()?,
            evaluation: create_evaluation(stream, feed.recording.length()),
            table: self.predictions.map(create_table).transpose()?,
            trace: Trace::default(),
            continues_without_table: !is_live && (self.save.is_some() || self.plot.is_some()),
            unsaved_row_count: 0,
            request: self,
        };
        let result = feed.send_rows(&mut job);
        let table = job.table.take().map_or(Ok(None), Predictions::finish);
        let row_count = job.evaluation.get_stream().get_row_count();
        if result.is_err() && is_live && row_count > initial_row_count {
            // A live stream cannot be read again, so its results so far are kept under their temporary names.
            if let Ok(Some(model)) = job.write_model() {
                model.keep_aside(&format!("the model after row {row_count}"))?;
            }
            if let Ok(Some(table)) = table {
                table.keep_aside("the predictions so far")?;
            }
            return result;
        }
        result?;
        if has_target {
            feed.validate_sample_count(job.evaluation.get_score().get_sample_count())?;
        }
        let table = table?;
        let is_table_closed = job.request.predictions.is_some() && table.is_none();
        // All files are written before any is renamed.
        let files = [job.write_model()?, table, job.write_plot(&feed)?];
        files.into_iter().flatten().try_for_each(OutputFile::commit)?;
        if is_table_closed || !has_target { Ok(()) } else { job.print_report(&feed) }
    }
}

impl<T: Scalar> Job<'_, T> {
    fn write_model(&self) -> Result<Option<OutputFile>> {
        self.request
            .save
            .map(|path| SavedModel::write_file(path, &self.shape, self.evaluation.get_stream()))
            .transpose()
    }

    fn write_plot(&self, feed: &Feed) -> Result<Option<OutputFile>> {
        let Some(plot) = self.request.plot else { return Ok(None) };
        let name = self.evaluation.get_stream().get_filters()[0].spec().name();
        let mut runs = vec![(name.to_owned(), self.evaluation.get_score())];
        let linear_score = self.evaluation.get_baseline_scores().and_then(|scores| scores.linear);
        runs.extend(linear_score.map(|score| ("linear RLS".into(), score)));
        let chart = output::chart_of(&feed.recording)
            .panel(output::learning_panel(&runs))
            .panel(self.trace.panel(&feed.shape, name));
        plot.draw(&chart.stacked()).map(Some)
    }

    fn print_report(&self, feed: &Feed) -> Result<()> {
        let Request { is_learning, predictions, save, json, .. } = self.request;
        let report = Report {
            data: DataReport::new(
                feed,
                is_learning.then_some(&self.evaluation),
                self.evaluation.get_score().get_sample_count(),
            ),
            filter: FilterReport::new(&feed.shape, &self.evaluation),
            baselines: self.evaluation.get_baseline_scores().map(BaselineReport::new),
            intervals: self.intervals.as_ref().map(IntervalReport::new),
        };
        let scored_rows = if feed.shape.known_target_rows.is_some() { "the free run" } else { "the second half" };
        let mut lines = [report.data.format_lines(), report.filter.format_result_lines(scored_rows)].concat();
        lines.extend(report.intervals.as_ref().map(IntervalReport::format_line));
        lines.extend(report.baselines.iter().flat_map(BaselineReport::format_lines));
        if is_learning {
            lines.extend(report.filter.format_settings_lines());
        }
        let text = if json { serde_json::to_string(&report)? } else { output::aligned(&lines) };
        if [predictions, save].into_iter().flatten().any(output::is_standard) {
            output::print_aside(&text);
            return Ok(());
        }
        output::print(&text)
    }
}

impl<T: Scalar> Consumer<T> for Job<'_, T> {
    fn consume_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<ControlFlow<()>> {
        let outputs = match targets {
            Some(targets) if self.request.is_learning => self.evaluation.learn_rows(inputs, targets)?,
            _ => self.evaluation.predict_rows(inputs, targets)?,
        };
        if self.request.plot.is_some() {
            self.trace.add(&self.shape, outputs);
        }
        let radii = self.intervals.as_mut().map(|intervals| intervals.add_outputs(outputs));
        if let Some(table) = &mut self.table {
            table.write(outputs, radii.unwrap_or_default())?;
        }
        self.unsaved_row_count += (inputs.len() / self.shape.channels()) as u64;
        if self.request.save_interval == Some(self.unsaved_row_count) {
            self.write_model()?.map_or(Ok(()), OutputFile::commit)?;
            self.unsaved_row_count = 0;
        }
        let is_closed = self.table.as_ref().is_some_and(Predictions::is_closed);
        Ok(if is_closed && !self.continues_without_table { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn flush_output(&mut self) -> Result<()> {
        self.table.as_mut().map_or(Ok(()), Predictions::flush)
    }

    fn get_max_batch_rows(&self) -> usize {
        self.request.save_interval.map_or(usize::MAX, |interval| (interval - self.unsaved_row_count) as usize)
    }
}
