//! `kaf run`.

use std::path::PathBuf;

use anyhow::Result;
use kaf_core::{FilterSpec, Scalar};

use super::job::Request;
use super::saved_model::SavedModel;
use super::settings::{Tuning, validate_capacity};
use crate::data::{Feed, Framing, Selection, in_domain, same_as_saved};
use crate::output::{self, PlotPath};

pub const EXAMPLES: &str = "Examples:
  kaf run series.dat                                 forecast a series one step ahead
  kaf run link.csv --input tx --target rx --taps 4   identify a system
  kaf run in.csv --target-file out.csv --domain complex --taps 3
  kaf run series.dat --filter krls --set width=2 --predictions out.csv
  sensor | kaf run - --predictions - --save model.json";

#[derive(clap::Args)]
pub struct Run {
    /// The recording, or - for a live stream on standard input
    file: PathBuf,
    /// The filter; `kaf list` names them all [default: the self-tuned robust tracker]
    #[arg(long, value_name = "NAME")]
    filter: Option<String>,
    #[command(flatten)]
    tuning: Tuning,
    /// Go on from a saved model, with its filter, columns, taps and horizon
    #[arg(long, value_name = "MODEL")]
    load: Option<PathBuf>,
    /// Take the file as a new recording, not as the rows that follow those the model has seen
    #[arg(long, requires = "load")]
    restart: bool,
    /// Save the model after the last row
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// Also save the model after every N rows, so that a killed stream loses at most that many
    #[arg(long, value_name = "N", requires = "save", value_parser = clap::value_parser!(u64).range(1..))]
    save_every: Option<u64>,
    /// Write each sample's target, prediction and error as CSV; - is standard output
    #[arg(long, value_name = "OUT.csv")]
    predictions: Option<PathBuf>,
    /// Add an interval that holds the target with this probability, such as 0.95, and count the misses
    #[arg(long, value_name = "LEVEL")]
    interval: Option<f64>,
    /// Draw the learning curve and the last predictions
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

/// What a run starts from.
enum Start {
    Fresh(FilterSpec),
    Saved(SavedModel),
}

impl Run {
    pub fn execute(&self) -> Result<()> {
        output::check_paths(
            &[
                ("the recording", Some(&self.file)),
                ("--target-file", self.selection.target_file.as_deref()),
                ("--load", self.load.as_deref()),
            ],
            &[
                ("--save", self.save.as_deref()),
                ("--predictions", self.predictions.as_deref()),
                ("--plot", self.plot.as_ref().map(PlotPath::path)),
            ],
        )?;
        let start = match &self.load {
            Some(path) => Start::Saved(SavedModel::read_file(path)?),
            None => Start::Fresh(self.create_spec()?),
        };
        let (shape, recording) = match &start {
            Start::Fresh(_) => self.selection.open(&self.file, &self.framing)?,
            Start::Saved(model) => {
                self.framing.check_against(&model.shape)?;
                self.selection.reopen(&self.file, &model.shape, true)?
            }
        };
        let domain = shape.domain;
        in_domain!(domain, self.filter_recording(start, Feed { shape, recording }))
    }

    fn create_spec(&self) -> Result<FilterSpec> {
        let mut spec = match &self.filter {
            Some(name) => FilterSpec::new(name)?,
            None => FilterSpec::recommended(),
        };
        for setting in &self.tuning.set {
            setting.apply(&mut spec)?;
        }
        Ok(spec)
    }

    fn filter_recording<T: Scalar>(&self, start: Start, feed: Feed) -> Result<()> {
        let stream = match start {
            Start::Fresh(spec) => self.tuning.create_stream::<T>(spec, &feed)?,
            Start::Saved(model) => {
                let stream = model.load_stream(self.restart)?;
                for filter in stream.get_filters() {
                    same_as_saved("--filter", self.filter.as_deref(), filter.spec().name())?;
                    self.tuning.validate_against(filter)?;
                }
                validate_capacity(&stream, &feed).map(|()| stream)?
            }
        };
        let request = Request {
            is_learning: true,
            predictions: self.predictions.as_deref(),
            save: self.save.as_deref(),
            save_interval: self.save_every,
            plot: self.plot.as_ref(),
            interval: self.interval,
            json: self.json,
        };
        request.execute_request(feed, stream)
    }
}
