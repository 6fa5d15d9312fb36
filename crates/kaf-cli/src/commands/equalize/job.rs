//! One pass of an equalizer over a received signal.

use std::io::Write;

use anyhow::Result;
use kaf_core::Scalar;
use kaf_core::equalizer::{self, Decision, Equalizer, Method, Score};

use super::decisions::DecisionTable;
use super::plot::{DecisionTrace, SampleTrace, build_chart};
use super::report::Report;
use super::setup::Equalizers;
use super::{Equalize, Sample};
use crate::data::{Signal, values};
use crate::output::{self, OutputFile};

/// The number of rows of a file that are processed at a time.
const BATCH_LENGTH: usize = 4096;

/// An equalizer with the statistics of its decisions.
pub struct ScoredEqualizer<T: Scalar> {
    pub equalizer: Equalizer<T>,
    pub decision_count: u64,
    pub score: Score<T>,
    pub trace: DecisionTrace<T>,
}

impl<T: Scalar> ScoredEqualizer<T> {
    fn new(equalizer: Equalizer<T>) -> Self {
        let (score, trace) = (Score::new(equalizer.constellation()), DecisionTrace::new());
        Self { equalizer, decision_count: 0, score, trace }
    }

    /// Processes `samples`, or ends the signal if there are none, and scores the decisions against `labels`.
    fn advance(&mut self, samples: &[T], labels: &[usize]) -> equalizer::Result<Vec<Decision<T>>> {
        let decisions = if samples.is_empty() { self.equalizer.finish() } else { self.equalizer.process(samples) }?;
        self.decision_count += decisions.len() as u64;
        let preamble_length = self.equalizer.preamble_labels().len() as u64;
        for decision in &decisions {
            let label = labels.get(decision.index as usize).copied();
            self.trace.add(decision, self.equalizer.constellation().points()[label.unwrap_or(decision.label)]);
            if let Some(label) = label.filter(|_| decision.index >= preamble_length) {
                self.score.add(decision, label);
            }
        }
        Ok(decisions)
    }
}

pub struct Job<'a, T: Scalar> {
    options: &'a Equalize,
    /// The labels of the transmitted symbols.
    labels: Vec<usize>,
    main: ScoredEqualizer<T>,
    linear: Option<ScoredEqualizer<T>>,
    samples: SampleTrace<T>,
    /// Created once the method is known, which determines its columns.
    table: Option<DecisionTable>,
}

impl<'a, T: Sample> Job<'a, T> {
    pub fn new(options: &'a Equalize, Equalizers { main, linear }: Equalizers<T>, labels: Vec<usize>) -> Self {
        let (samples, linear) = (SampleTrace::new(&main), linear.map(ScoredEqualizer::new));
        Self { options, labels, main: ScoredEqualizer::new(main), linear, samples, table: None }
    }

    /// Processes `signal`, and writes the files and the summary. A loss of lock is an error after that.
    pub fn run(mut self, mut signal: Signal) -> Result<()> {
        let result = self.process_signal(&mut signal);
        let table = self.table.take().map_or(Ok(None), |table| table.writer.finish());
        if result.is_err() && signal.recording.is_live() {
            // A stream cannot be read again, so the partial results are kept under other names.
            if let Ok(Some(model)) = self.write_model() {
                model.keep_aside(&format!("the equalizer after {} samples", self.main.equalizer.sample_count()))?;
            }
            if let Ok(Some(table)) = table {
                table.keep_aside("the decisions so far")?;
            }
            return result;
        }
        result?;
        let table = table?;
        let is_pipe_closed = self.options.decisions.is_some() && table.is_none();
        let draw = |path: &output::PlotPath| {
            path.draw(&build_chart(
                output::chart_of(&signal.recording),
                &self.samples,
                &self.main,
                self.linear.as_ref(),
            ))
        };
        let files = [self.write_model()?, table, self.options.plot.as_ref().map(draw).transpose()?];
        files.into_iter().flatten().try_for_each(OutputFile::commit)?;
        if !is_pipe_closed {
            self.print_report()?;
        }
        Ok(self.main.equalizer.check_lock()?)
    }

    fn process_signal(&mut self, signal: &mut Signal) -> Result<()> {
        let (is_live, has_files) =
            (signal.recording.is_live(), self.options.save.is_some() || self.options.plot.is_some());
        let progress = output::progress(signal.recording.length(), "samples");
        loop {
            if signal.recording.would_wait()? {
                self.table.as_mut().map_or(Ok(()), |table| table.writer.flush())?;
            }
            let rows = signal.recording.take(if is_live { 1 } else { BATCH_LENGTH })?.chunks(signal.part_count);
            // A missing sample becomes zero, which preserves the timing and is then treated as an impulse.
            let fill_gap = |sample: T| if sample.norm_sqr().is_nan() { T::ZERO } else { sample };
            let samples: Vec<T> = rows.flat_map(values).map(fill_gap).collect();
            if samples.is_empty() {
                return if self.options.save.is_some() { self.create_table() } else { self.advance(&[]) };
            }
            let was_locked = self.main.equalizer.check_lock().is_ok();
            self.advance(&samples)?;
            if is_live
                && was_locked
                && let Err(error) = self.main.equalizer.check_lock()
            {
                output::note(&error.to_string());
            }
            progress.iter().for_each(|progress| progress.inc(samples.len() as u64));
            if self.table.as_ref().is_some_and(|table| table.writer.is_closed()) && (is_live || !has_files) {
                return Ok(());
            }
        }
    }

    /// Processes `samples`, or ends the signal if there are none.
    fn advance(&mut self, samples: &[T]) -> Result<()> {
        let decisions = self.main.advance(samples, &self.labels)?;
        if let Some(linear) = &mut self.linear {
            linear.advance(samples, &self.labels)?;
        }
        self.samples.add(samples);
        if !decisions.is_empty() {
            self.create_table()?;
        }
        self.table
            .iter_mut()
            .try_for_each(|table| decisions.iter().try_for_each(|decision| table.write_decision(decision)))
    }

    fn create_table(&mut self) -> Result<()> {
        if let (Some(path), None) = (&self.options.decisions, &self.table) {
            let has_soft_output =
                self.main.equalizer.get_structure().is_some_and(|structure| structure.method != Method::Trellis);
            self.table = Some(DecisionTable::create::<T>(path, has_soft_output)?);
        }
        Ok(())
    }

    fn write_model(&self) -> Result<Option<OutputFile>> {
        let Some(path) = &self.options.save else { return Ok(None) };
        let json = self.main.equalizer.to_json()?;
        OutputFile::holding(path, |output| writeln!(output, "{json}")).map(Some)
    }

    fn print_report(&self) -> Result<()> {
        let report = Report::new(&self.main, self.linear.as_ref());
        let text = if self.options.json {
            serde_json::to_string(&report)?
        } else {
            report.format_text(self.options.save.is_some())
        };
        if [&self.options.decisions, &self.options.save].into_iter().flatten().any(|path| output::is_standard(path)) {
            output::print_aside(&text);
            return Ok(());
        }
        output::print(&text)
    }
}
