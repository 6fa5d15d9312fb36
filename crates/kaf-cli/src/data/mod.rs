//! From the user's files and options to rows of numbers.

mod choice;
mod feed;
mod live;
mod recording;
mod shape;
mod signal;
mod source;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kaf_core::Domain;
use kaf_core::fit::FitOptions;
use kaf_core::stream::DEFAULT_SERIES_TAPS;

use crate::output;
use crate::table::{Column, Format, Selector};
use choice::{Choice, require_value};
pub(crate) use feed::in_domain;
pub use feed::{Consumer, Feed};
pub use recording::Recording;
pub use shape::{Shape, TargetSource, values};
pub use signal::Signal;
use source::{Source, promote_to_complex};

/// Which columns are read.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Data")]
pub struct Selection {
    /// Input columns: names of columns or variables, or numbers from 1, comma-separated [default: those that hold numbers]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    input: Vec<Selector>,
    /// Target columns [default: the input predicts itself]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    target: Vec<Selector>,
    /// A second file, which holds the target row for row
    #[arg(long, value_name = "FILE")]
    pub target_file: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

/// How rows become samples.
#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct Framing {
    /// The kind of number: 1, 2 or 4 columns form a value, and exactly 3 a pure quaternion [default: complex if a column is, else real]
    #[arg(long, value_parser = PossibleValuesParser::new(["real", "complex", "quaternion"])
        .try_map(|name| serde_json::from_value::<Domain>(name.into())))]
    domain: Option<Domain>,
    /// How many rows form an input, the current one included; `kaf fit` takes auto [default: 1 with a target, else 10]
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    taps: Option<Choice<usize>>,
    /// How many past targets join the input, for a NARX model; `kaf fit` takes auto [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    target_taps: Option<Choice<usize>>,
    /// How many rows ahead the target is; negative for an equalizer's delay; `kaf fit` takes auto [default: 0 with a target, else 1]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    horizon: Option<Choice<i64>>,
}

impl Framing {
    /// Refuses options that contradict a saved model.
    pub fn check_against(&self, saved: &Shape) -> Result<()> {
        same_as_saved("--domain", self.domain, saved.domain)?;
        same_as_saved("--taps", require_value("--taps", self.taps)?, saved.taps)?;
        same_as_saved("--target-taps", require_value("--target-taps", self.target_taps)?, saved.target_taps)?;
        same_as_saved("--horizon", require_value("--horizon", self.horizon)?, saved.horizon)
    }

    /// Marks each `auto` in `options`, and returns the framing without them.
    pub fn extract_auto(&self, options: &mut FitOptions) -> Self {
        let mut rest = Self { ..*self };
        options.selects_taps = rest.taps.take_if(|taps| *taps == Choice::Auto).is_some();
        options.selects_target_taps = rest.target_taps.take_if(|taps| *taps == Choice::Auto).is_some();
        options.selects_horizon = rest.horizon.take_if(|horizon| *horizon == Choice::Auto).is_some();
        rest
    }
}

impl Selection {
    /// Opens `file` for a new model.
    pub fn open(&self, file: &Path, framing: &Framing) -> Result<(Shape, Recording)> {
        let target_source = self.get_target_source();
        let (taps, horizon) = match target_source {
            TargetSource::Input => (DEFAULT_SERIES_TAPS, 1),
            _ => (1, 0),
        };
        let taps = require_value("--taps", framing.taps)?.unwrap_or(taps);
        let target_taps = require_value("--target-taps", framing.target_taps)?.unwrap_or(0);
        let horizon = require_value("--horizon", framing.horizon)?.unwrap_or(horizon);
        kaf_core::stream::Framing::new(1, 1, taps, horizon).validate()?;

        let (main, second) = self.open_sources(file, None)?;
        let count_parts = |columns: &[Column]| infer_domain(framing.domain, columns).parts();
        let mut target = second.as_ref().unwrap_or(&main).find_columns(&self.target)?;
        let mut input = match target_source {
            _ if !self.input.is_empty() => main.find_columns(&self.input)?,
            TargetSource::Input => main.find_single_value(count_parts(&[]), "--input")?,
            TargetSource::Columns => main.find_numeric_columns(&target, "--input")?,
            TargetSource::File | TargetSource::Absent => main.find_numeric_columns(&[], "--input")?,
        };
        if let Some(second) = second.as_ref().filter(|_| target.is_empty()) {
            target = second.find_single_value(count_parts(&input), "--target")?;
        }
        let all_columns = [&input[..], &target].concat();
        let domain = infer_domain(framing.domain, &all_columns);
        if domain == Domain::Complex && has_complex_column(&all_columns) {
            // Real columns are complex values of their own, unless they all form pairs.
            for columns in [&mut input, &mut target] {
                if has_complex_column(columns) || columns.len() % 2 == 1 {
                    *columns = promote_to_complex(std::mem::take(columns));
                }
            }
        }
        let shape = Shape {
            domain,
            taps,
            target_taps,
            horizon,
            target: if target.is_empty() { input.clone() } else { target },
            input,
            target_source,
            known_target_rows: None,
        };
        shape.validate()?;
        if shape.target_is_in_input() {
            output::note("the target is one of the inputs; a --horizon of 1 or more makes a forecast");
        }
        let recording = Recording::new(main, second, &shape, &self.format)?;
        Ok((shape, recording))
    }

    /// Opens `file` for a model of the `saved` shape. What the options leave out is as it was then.
    ///
    /// Unless the target is `required`, one in columns of its own is read only if the options ask.
    pub fn reopen(&self, file: &Path, saved: &Shape, required: bool) -> Result<(Shape, Recording)> {
        let target_source = match (self.get_target_source(), saved.target_source) {
            (TargetSource::Input, _) if saved.predicts_its_input() => TargetSource::Input,
            (TargetSource::Input, _) if !required => TargetSource::Absent,
            (TargetSource::Input, TargetSource::File) => {
                bail!("the model's target came from a second file; pass --target-file or --target")
            }
            (TargetSource::Input, earlier) => earlier,
            (given, _) => given,
        };

        let (main, second) = self.open_sources(file, Some(saved))?;
        let input = main.find_saved_columns(&self.input, &saved.input, saved.domain, "--input")?;
        let target = match target_source {
            TargetSource::Input => input.clone(),
            TargetSource::Absent => saved.target.clone(),
            _ => {
                let source = second.as_ref().unwrap_or(&main);
                source.find_saved_columns(&self.target, &saved.target, saved.domain, "--target")?
            }
        };
        let shape = Shape { input, target, target_source, ..*saved };
        let recording = Recording::new(main, second, &shape, &self.format)?;
        Ok((shape, recording))
    }

    /// Returns the same columns and format, for a recording with another target file.
    pub fn with_target_file(&self, target_file: Option<PathBuf>) -> Self {
        Self { target_file, ..self.clone() }
    }

    fn get_target_source(&self) -> TargetSource {
        match (&self.target_file, self.target.is_empty()) {
            (Some(_), _) => TargetSource::File,
            (None, false) => TargetSource::Columns,
            (None, true) => TargetSource::Input,
        }
    }

    fn open_sources(&self, file: &Path, saved: Option<&Shape>) -> Result<(Source, Option<Source>)> {
        let input = list_requested_columns(&self.input, saved.map_or(&[], |shape| &shape.input));
        let is_target_here = |shape: &&Shape| self.target_file.is_some() || shape.target_source != TargetSource::File;
        let target =
            list_requested_columns(&self.target, saved.filter(is_target_here).map_or(&[], |shape| &shape.target));
        let Some(target_file) = &self.target_file else {
            return Ok((Source::open(file, &self.format, &[input, target].concat())?, None));
        };
        ensure!(
            !(output::is_standard(file) && output::is_standard(target_file)),
            "standard input can hold only one file; use --target for columns in the same stream"
        );
        let main = Source::open(file, &self.format, &input)?;
        let second = Source::open(target_file, &self.format, &target)?;
        Ok((main, Some(second)))
    }
}

/// Refuses an option that contradicts a saved model.
pub fn same_as_saved<V>(option: &str, given: Option<V>, saved: V) -> Result<()>
where
    V: PartialEq + std::fmt::Display,
{
    match given {
        Some(given) if given != saved => bail!(
            "{option} is {given}, but the model was saved with {saved}; \
             leave the option out, or start afresh without --load"
        ),
        _ => Ok(()),
    }
}

/// The `selectors`, or if there are none, the positions and names of the `saved` columns.
fn list_requested_columns(selectors: &[Selector], saved: &[Column]) -> Vec<Selector> {
    if !selectors.is_empty() {
        return selectors.to_vec();
    }
    let names = saved.iter().filter_map(|column| column.name.clone()).map(Selector::Name);
    saved.iter().map(|column| Selector::Position(column.number)).chain(names).collect()
}

fn has_complex_column(columns: &[Column]) -> bool {
    columns.iter().any(|column| column.part.is_some())
}

fn infer_domain(requested: Option<Domain>, columns: &[Column]) -> Domain {
    requested.unwrap_or(if has_complex_column(columns) { Domain::Complex } else { Domain::Real })
}
