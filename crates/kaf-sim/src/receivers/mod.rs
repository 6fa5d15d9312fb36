//! Receivers compared by error rate on a simulated link.

mod direct;
mod known_channel;
mod link;
mod outcome;
mod receiver;
mod run;

use std::sync::atomic::AtomicBool;

use kaf_core::{Complex, Domain};
use serde::{Deserialize, Serialize};

pub use direct::DirectEqualizer;
pub use link::{Link, Transmission};
pub use outcome::{ReceiverCurve, ReceiverOutcome, ReceiverPoint};
pub use receiver::{Receiver, ReceiverEntry};

use crate::experiment::parse_json;
use crate::{Quaternion, Result};

/// Receivers compared on a [`Link`] over independent runs. All receive the same signal in a run.
///
/// ```
/// let experiment = kaf_sim::ReceiverExperiment::from_json(
///     r#"{
///         "runs": 2,
///         "link": {
///             "constellation": "bpsk", "channel": [{"fir": [1, 0.5]}, {"polynomial": [1, -0.9]}],
///             "snr-db": 15, "training-length": 100, "symbols": 2000
///         },
///         "receivers": [
///             {"label": "kaf", "receiver": {"equalizer": {}}},
///             {"label": "Known channel", "receiver": "known-channel"}
///         ]
///     }"#,
/// )?;
/// let outcome = experiment.run()?;
/// let ratio = outcome.curves[0].points[0].error_rates.ratio_to(&outcome.curves[1].points[0].error_rates);
/// assert!(ratio.unwrap().value < 1.2);
/// # Ok::<(), kaf_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct ReceiverExperiment {
    /// The heading of the chart.
    #[serde(default)]
    pub title: String,
    /// Determines every random number. The default is 1.
    #[serde(default = "get_default::<_, 1>")]
    pub seed: u64,
    /// The number of independent runs. The default is 20.
    #[serde(default = "get_default::<_, 20>")]
    pub runs: usize,
    /// The number of separate runs on which a [search](ReceiverEntry::search) scores each candidate. The default is 2.
    #[serde(default = "get_default::<_, 2>")]
    pub search_runs: usize,
    /// How the signal is generated.
    pub link: Link,
    /// The receivers to compare.
    pub receivers: Vec<ReceiverEntry>,
    /// Which errors are counted.
    #[serde(default)]
    pub measure: ErrorRate,
    /// The setting of the link that is varied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<LinkSweep>,
}

fn get_default<V: From<u8>, const VALUE: u8>() -> V {
    VALUE.into()
}

/// Which errors are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorRate {
    /// The fraction of wrong symbols.
    #[default]
    SymbolErrorRate,
    /// The fraction of wrong bits, with Gray labels.
    BitErrorRate,
}

/// The values that one setting of a [`Link`] takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LinkSweep {
    /// [`Link::snr_db`].
    SnrDb(Vec<f64>),
    /// [`Link::training_length`].
    TrainingLength(Vec<usize>),
}

impl ReceiverExperiment {
    /// Whether `text` is meant as this kind of experiment: a JSON object with the key `link` or `receivers`.
    pub fn is_described_by(text: &str) -> bool {
        parse_json(text).is_ok_and(|json: serde_json::Value| json.get("link").or(json.get("receivers")).is_some())
    }

    /// Reads an experiment. Its values are validated by [`run`](Self::run).
    ///
    /// # Errors
    /// If the text is not JSON, or a key is unknown, missing or repeated.
    pub fn from_json(text: &str) -> Result<Self> {
        parse_json(text)
    }

    /// Runs the experiment on all cores. The outcome does not depend on their number.
    ///
    /// # Errors
    /// If a setting is invalid. A receiver that does not find the preamble, or that diverges, has no score in that run.
    pub fn run(&self) -> Result<ReceiverOutcome> {
        self.run_with_progress(|_, _| {})
    }

    /// Like [`run`](Self::run), and calls `progress(done, total)` after each receiver at each value of the sweep.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_with_progress(&self, progress: impl Fn(u64, u64)) -> Result<ReceiverOutcome> {
        self.run_cancellable(&progress, &AtomicBool::new(false))
    }

    /// Like [`run_with_progress`](Self::run_with_progress), and starts no further run once `is_cancelled` is set.
    ///
    /// # Errors
    /// As [`run`](Self::run), or [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn run_cancellable(&self, progress: &dyn Fn(u64, u64), is_cancelled: &AtomicBool) -> Result<ReceiverOutcome> {
        match self.link.get_domain() {
            Domain::Real => run::run_experiment::<f64>(self, progress, is_cancelled),
            Domain::Complex => run::run_experiment::<Complex<f64>>(self, progress, is_cancelled),
            Domain::Quaternion => run::run_experiment::<Quaternion>(self, progress, is_cancelled),
        }
    }

    /// Each value of the sweep with its link. Without a sweep, the value is the training length.
    fn list_links(&self) -> Vec<(f64, Link)> {
        let link = || self.link.clone();
        match &self.sweep {
            None => vec![(self.link.training_length as f64, link())],
            Some(LinkSweep::SnrDb(values)) => values.iter().map(|&x| (x, Link { snr_db: Some(x), ..link() })).collect(),
            Some(LinkSweep::TrainingLength(values)) => {
                values.iter().map(|&x| (x as f64, Link { training_length: x, ..link() })).collect()
            }
        }
    }
}
