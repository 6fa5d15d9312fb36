//! A Monte-Carlo study as one value: its description, its run and its results.

mod benchmarks;
mod contender;
mod measure;
mod outcome;
mod parse;
mod report;
mod run;
mod search;
mod sweep;
mod validate;

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

pub use contender::Contender;
pub use measure::Measure;
pub use outcome::{Curve, Divergence, Outcome, Point};
pub(crate) use parse::parse_json;
pub(crate) use report::{as_cell, write_table};
pub use sweep::Sweep;

use crate::{Result, Scenario};

/// Evaluates `$body` with `$T` as the scalar type of `$domain`.
macro_rules! in_domain {
    ($domain:expr, $T:ident => $body:expr) => {
        match $domain {
            kaf_core::Domain::Real => {
                type $T = f64;
                $body
            }
            kaf_core::Domain::Complex => {
                type $T = kaf_core::Complex<f64>;
                $body
            }
            kaf_core::Domain::Quaternion => {
                type $T = kaf_quat::Quaternion;
                $body
            }
        }
    };
}

/// Filters compared on a [`Scenario`] over independent runs. All see the same data in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct Experiment {
    /// The heading of the chart and the table.
    #[serde(default)]
    pub title: String,
    /// Fixes every random number. 1 unless stated.
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// How many independent runs to average. 50 unless stated.
    #[serde(default = "default_runs")]
    pub runs: usize,
    /// How the data is made.
    pub scenario: Scenario,
    /// The filters to compare.
    pub filters: Vec<Contender>,
    /// What is scored. Unless stated, the test MSE, or the a-priori MSE if the channel switches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    /// Whether to divide an MSE by the power of the targets.
    #[serde(default)]
    pub normalize: bool,
    /// Whether to add the score of the best possible equalizer with the same window.
    #[serde(default)]
    pub bayes_floor: bool,
    /// What to vary. With a sweep, curves show the steady score against it; without one they are
    /// learning curves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    /// How many points a learning curve has. 100 unless stated.
    #[serde(default = "default_points")]
    pub points: usize,
    /// How many separate runs a [search](Contender::search) scores each candidate on. 5 unless stated.
    #[serde(default = "default_search_runs")]
    pub search_runs: usize,
}

fn default_seed() -> u64 {
    1
}

fn default_runs() -> usize {
    50
}

fn default_points() -> usize {
    100
}

fn default_search_runs() -> usize {
    5
}

impl Experiment {
    /// An experiment with the default of every other field.
    pub fn new(scenario: Scenario, filters: impl IntoIterator<Item = Contender>) -> Self {
        Self {
            title: String::new(),
            seed: default_seed(),
            runs: default_runs(),
            scenario,
            filters: filters.into_iter().collect(),
            measure: None,
            normalize: false,
            bayes_floor: false,
            sweep: None,
            points: default_points(),
            search_runs: default_search_runs(),
        }
    }

    /// Reads an experiment and [validates](Self::validate) it.
    ///
    /// # Errors
    /// If the text is not JSON, a key is unknown, missing or repeated, or the experiment is not valid.
    pub fn from_json(text: &str) -> Result<Self> {
        let experiment: Self = parse_json(text)?;
        experiment.validate()?;
        Ok(experiment)
    }

    /// Checks every setting and limit, without running anything.
    ///
    /// # Errors
    /// Names the first setting that is out of range or conflicts with another.
    pub fn validate(&self) -> Result<()> {
        in_domain!(self.scenario.domain, T => validate::experiment::<T>(self))
    }

    /// Runs the experiment on all cores. The outcome does not depend on their number.
    ///
    /// # Errors
    /// If the experiment is not [valid](Self::validate), or a filter cannot work on its data.
    /// Divergence is not an error: it is listed in [`Curve::diverged`].
    pub fn run(&self) -> Result<Outcome> {
        self.run_with_progress(|_, _| {})
    }

    /// Like [`run`](Self::run), and calls `progress(done, total)` as each filter ends a run.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_with_progress(&self, progress: impl Fn(u64, u64) + Sync) -> Result<Outcome> {
        self.run_cancellable(&progress, &AtomicBool::new(false))
    }

    /// Like [`run_with_progress`](Self::run_with_progress), and starts no further run once `is_cancelled` is set.
    ///
    /// # Errors
    /// As [`run`](Self::run), or [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn run_cancellable(&self, progress: &(dyn Fn(u64, u64) + Sync), is_cancelled: &AtomicBool) -> Result<Outcome> {
        self.validate()?;
        in_domain!(self.scenario.domain, T => run::experiment::<T>(self, progress, is_cancelled))
    }

    /// The measure, with its default filled in.
    pub(crate) fn scored_by(&self) -> Measure {
        self.measure.unwrap_or(match self.scenario.switch {
            Some(_) => Measure::APrioriMse,
            None => Measure::TestMse,
        })
    }
}
