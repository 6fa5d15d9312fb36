//! `kaf equalize`.

mod decisions;
mod job;
mod plot;
mod report;
mod setup;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kaf_core::Scalar;
use kaf_core::equalizer::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::settings::Setting;
use crate::data::in_domain;
use crate::output::{self, PlotPath};
use crate::table::{Format, Selector};
use job::Job;
use setup::Setup;

pub const EXAMPLES: &str = "Examples:
  kaf equalize rx.csv --training preamble.csv --constellation pam4 --decisions out.csv
  kaf equalize rx.csv --training tx.csv --training-length 1000 --constellation qam16 \\
      --samples-per-symbol 2 --plot link.png
  receiver | kaf equalize - --training preamble.csv --constellation qpsk --decisions -";

/// A scalar type that an equalizer can be saved in.
trait Sample: Scalar + Serialize + DeserializeOwned {}
impl<T: Scalar + Serialize + DeserializeOwned> Sample for T {}

#[derive(clap::Args)]
pub struct Equalize {
    /// The received signal, or - for a live stream on standard input
    received: PathBuf,
    /// The transmitted symbols from the first on, one in each row
    #[arg(long, value_name = "SYMBOLS", required_unless_present = "load")]
    training: Option<PathBuf>,
    /// bpsk, qpsk, psk8, pam4, pam8, qam16, qam64, or a file with one point in each row
    #[arg(long, value_name = "NAME|FILE", required_unless_present = "load")]
    constellation: Option<PathBuf>,
    /// The number of symbols that form the preamble; the rest are only scored [default: all]
    #[arg(long, value_name = "N", requires = "training")]
    training_length: Option<usize>,
    /// The number of received samples per symbol [default: 1]
    #[arg(long, value_name = "N")]
    samples_per_symbol: Option<usize>,
    /// The largest delay at which the preamble is searched for [default: 1000]
    #[arg(long, value_name = "SYMBOLS")]
    max_delay: Option<usize>,
    /// How symbols are detected [default: auto]
    #[arg(long, value_parser = PossibleValuesParser::new(Method::ALL.map(Method::as_str)).try_map(|name| name.parse::<Method>()))]
    method: Option<Method>,
    /// The most states that the trellis may have, up to 4096 [default: 256]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// The kernel filter; `kaf list` names them all [default: robust-krls-t]
    #[arg(long, value_name = "NAME")]
    filter: Option<String>,
    /// Fix a parameter of the filter, for signals of power 1; the others are chosen on the preamble
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Setting>,
    /// Write the decision on each symbol; - is standard output
    #[arg(long, value_name = "OUT.csv")]
    decisions: Option<PathBuf>,
    /// Draw the constellation before and after equalization, and the error over time
    #[arg(long, value_name = "OUT.svg|png")]
    plot: Option<PlotPath>,
    /// Save the equalizer; the symbols within its decision delay are left to the run that loads it
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// Continue from a saved equalizer, with the samples that follow those it has processed
    #[arg(long, value_name = "MODEL")]
    load: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// The columns of RECEIVED, by name or by number from 1 [default: all numeric columns]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = "Data")]
    input: Vec<Selector>,
    /// The columns of SYMBOLS [default: all numeric columns]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = "Data", requires = "training")]
    training_columns: Vec<Selector>,
    #[command(flatten)]
    format: Format,
}

impl Equalize {
    pub fn execute(&self) -> Result<()> {
        output::check_paths(
            &[
                ("the received signal", Some(&self.received)),
                ("--training", self.training.as_deref()),
                ("--constellation", self.constellation.as_deref().filter(|path| path.is_file())),
                ("--load", self.load.as_deref()),
            ],
            &[
                ("--save", self.save.as_deref()),
                ("--decisions", self.decisions.as_deref()),
                ("--plot", self.plot.as_ref().map(PlotPath::path)),
            ],
        )?;
        let setup = Setup::read(self)?;
        in_domain!(setup.domain, self.equalize_signal(&setup))
    }

    fn equalize_signal<T: Sample>(&self, setup: &Setup) -> Result<()> {
        let (equalizers, labels) = setup.build_equalizers::<T>(self)?;
        let signal = setup.open_signal(&self.received, &self.format, &self.input, "--input")?;
        Job::new(self, equalizers, labels).run(signal)
    }
}
