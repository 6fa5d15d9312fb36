//! `kaf fit`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use kaf_core::Scalar;
use kaf_core::fit::{FitOptions, Rows, fit_model};
use kaf_core::stream;

use super::saved_model::SavedModel;
use crate::data::{Consumer, Feed, Framing, Selection, Shape, in_domain};
use crate::output::{self, FitReport, OutputFile, PlotPath, StageProgress};

pub const EXAMPLES: &str = "Examples:
  kaf fit plant.csv --input u --target y --taps auto --target-taps auto --save model.json
  kaf fit train.csv --input tx --target rx --taps 20 --horizon -4 --test test.csv
  kaf predict test.csv --load model.json --restart --free-run 50";

#[derive(clap::Args)]
pub struct Fit {
    /// The training recording, or - for standard input
    file: PathBuf,
    /// Validate on this recording, which has the same columns [default: on the last fifth of FILE, held out]
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The target of the test recording, if it is in a second file
    #[arg(long, value_name = "FILE", requires = "test")]
    test_target_file: Option<PathBuf>,
    /// The kernel [default: the one with the greatest marginal likelihood]
    #[arg(long, value_parser = ["gaussian", "matern52", "matern32"])]
    kernel: Option<String>,
    /// The maximum number of centres
    #[arg(long, value_name = "M", default_value_t = FitOptions::default().budget)]
    budget: usize,
    /// The forgetting factor with which `kaf run --load` later adapts the model
    #[arg(long, value_name = "FACTOR", default_value_t = FitOptions::default().forgetting)]
    forgetting: f64,
    /// Save the model
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// Draw the predictions and the errors on the validation rows
    #[arg(long, value_name = "OUT.svg|png")]
    plot: Option<PlotPath>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    selection: Selection,
}

/// All the rows of a recording.
struct CollectedRows<T> {
    inputs: Vec<T>,
    targets: Vec<T>,
}

impl<T: Scalar> CollectedRows<T> {
    fn read_feed(feed: &mut Feed) -> Result<Self> {
        let mut rows = Self { inputs: Vec::new(), targets: Vec::new() };
        feed.send_rows(&mut rows).map(|()| rows)
    }

    fn as_rows(&self) -> Rows<'_, T> {
        Rows { inputs: &self.inputs, targets: &self.targets }
    }
}

impl<T: Scalar> Consumer<T> for CollectedRows<T> {
    fn consume_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<ControlFlow<()>> {
        self.inputs.extend_from_slice(inputs);
        self.targets.extend_from_slice(targets.unwrap_or_default());
        Ok(ControlFlow::Continue(()))
    }
}

impl Fit {
    pub fn execute(&self) -> Result<()> {
        output::check_paths(
            &[
                ("the recording", Some(&self.file)),
                ("--target-file", self.selection.target_file.as_deref()),
                ("--test", self.test.as_deref()),
                ("--test-target-file", self.test_target_file.as_deref()),
            ],
            &[("--save", self.save.as_deref()), ("--plot", self.plot.as_ref().map(PlotPath::path))],
        )?;
        ensure!(
            self.test.is_none() || self.test_target_file.is_some() == self.selection.target_file.is_some(),
            "with --test, give both --target-file and --test-target-file, or neither"
        );
        let mut options = FitOptions::default();
        (options.kernel, options.budget, options.forgetting) = (self.kernel.clone(), self.budget, self.forgetting);
        let (shape, recording) = self.selection.open(&self.file, &self.framing.extract_auto(&mut options))?;
        let test_selection = self.selection.with_target_file(self.test_target_file.clone());
        let test = self.test.as_ref().map(|path| test_selection.reopen(path, &shape, true)).transpose()?;
        let (domain, test) = (shape.domain, test.map(|(shape, recording)| Feed { shape, recording }));
        in_domain!(domain, self.fit_recording(Feed { shape, recording }, test, &options))
    }

    fn fit_recording<T: Scalar>(&self, mut feed: Feed, mut test: Option<Feed>, options: &FitOptions) -> Result<()> {
        let training_rows = CollectedRows::<T>::read_feed(&mut feed)?;
        let test_rows = test.as_mut().map(CollectedRows::read_feed).transpose()?;
        let progress = StageProgress::new();
        let fit = fit_model(
            &feed.shape.create_framing(),
            training_rows.as_rows(),
            test_rows.as_ref().map(CollectedRows::as_rows),
            options,
            &|stage, share| progress.show_stage(stage, share),
        )?;
        drop(progress);
        let &stream::Framing { taps, target_taps, horizon, .. } = fit.stream.get_framing();
        feed.shape = Shape { taps, target_taps, horizon, ..feed.shape };

        let model = self.save.as_ref().map(|path| SavedModel::write_file(path, &feed.shape, &fit.stream));
        let recording = &test.as_ref().unwrap_or(&feed).recording;
        let plot = self.plot.as_ref().map(|plot| plot.draw(&output::chart_of_fit(recording, &feed.shape, &fit)));
        // All files are written before any is renamed.
        [model.transpose()?, plot.transpose()?].into_iter().flatten().try_for_each(OutputFile::commit)?;

        let report = FitReport::new(&feed, test.as_ref(), &fit);
        let text = if self.json { serde_json::to_string(&report)? } else { output::aligned(&report.format_lines()) };
        if self.save.as_deref().is_some_and(output::is_standard) {
            output::print_aside(&text);
            return Ok(());
        }
        output::print(&text)
    }
}
