//! `kaf predict`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use kaf_core::stream::{MAX_FORECAST_ROWS, Stream};
use kaf_core::{Error, Scalar};

use super::job::Request;
use super::saved_model::SavedModel;
use crate::data::{Consumer, Feed, Framing, Selection, Shape, TargetSource, in_domain};
use crate::output::{self, OutputFile, Predictions};

#[derive(clap::Args)]
pub struct Predict {
    /// The recording, or - for a live stream on standard input
    #[arg(required_unless_present = "steps")]
    file: Option<PathBuf>,
    /// The model, from `kaf fit --save` or `kaf run --save`
    #[arg(long, value_name = "MODEL")]
    load: PathBuf,
    /// Forecast the N rows after the last one, feeding each forecast back as input
    #[arg(long, value_name = "N", conflicts_with = "json",
        value_parser = clap::value_parser!(u64).range(1..=MAX_FORECAST_ROWS as u64))]
    steps: Option<u64>,
    /// Take the file as a new recording, not as the rows that follow those the model has seen
    #[arg(long, requires = "file")]
    restart: bool,
    /// Simulate: take targets from this many first rows only, and then feed the predictions back in their place
    #[arg(long, value_name = "INITIAL_ROWS", requires = "file", conflicts_with = "steps")]
    free_run: Option<u64>,
    /// Add an interval that holds the target with this probability, such as 0.95, and count the misses
    #[arg(long, value_name = "LEVEL", conflicts_with = "steps")]
    interval: Option<f64>,
    /// Write the predictions as CSV [default: standard output, unless --json]
    #[arg(long, value_name = "OUT.csv")]
    predictions: Option<PathBuf>,
    /// Print the error on the target as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    selection: Selection,
}

impl Predict {
    pub fn execute(&self) -> Result<()> {
        output::check_paths(
            &[
                ("the recording", self.file.as_deref()),
                ("--target-file", self.selection.target_file.as_deref()),
                ("--load", Some(&self.load)),
            ],
            &[("--predictions", self.predictions.as_deref())],
        )?;
        let model = SavedModel::read_file(&self.load)?;
        self.framing.check_against(&model.shape)?;
        in_domain!(model.shape.domain, self.apply_model(model))
    }

    fn apply_model<T: Scalar>(&self, model: SavedModel) -> Result<()> {
        let saved_shape = Shape { known_target_rows: self.free_run, ..model.shape.clone() };
        let mut stream = model.load_stream::<T>(self.restart)?;
        let destination = self.predictions.as_deref().or((!self.json).then_some(Path::new("-")));
        if let Some(file) = &self.file {
            let needs_targets = self
                .free_run
                .map_or(saved_shape.target_taps > 0, |row_count| row_count > 0 && stream.get_framing().has_feedback());
            let (shape, recording) = self.selection.reopen(file, &saved_shape, self.json || needs_targets)?;
            if let Some(initial_row_count) = self.free_run {
                ensure!(
                    recording.length().is_none_or(|row_count| row_count > initial_row_count),
                    "--free-run is {initial_row_count}, but {} has no rows after that many",
                    recording.name()
                );
                stream.start_free_run(initial_row_count);
            }
            let mut feed = Feed { shape, recording };
            if self.steps.is_none() {
                return Request {
                    predictions: destination,
                    interval: self.interval,
                    json: self.json,
                    ..Request::default()
                }
                .execute_request(feed, stream);
            }
            feed.send_rows(&mut stream)?;
        }
        let forecasts = stream.forecast_rows(self.steps.unwrap_or(0) as usize).map_err(|error| match error {
            Error::Unsupported(reason) => anyhow!("{reason}; give a file of inputs in place of --steps"),
            error => error.into(),
        })?;
        let shape = Shape { target_source: TargetSource::Absent, ..saved_shape };
        let mut table = Predictions::create(destination.unwrap_or(Path::new("-")), &shape, false)?;
        table.write(&forecasts, &[])?;
        table.finish()?.map_or(Ok(()), OutputFile::commit)
    }
}

/// Moves rows into the delay line, and discards their predictions.
impl<T: Scalar> Consumer<T> for Stream<T> {
    fn consume_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<ControlFlow<()>> {
        self.predict_rows(inputs, targets)?;
        Ok(ControlFlow::Continue(()))
    }
}
