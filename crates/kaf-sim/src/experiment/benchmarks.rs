//! The standard set-ups, from which the manual's figures are made.

use super::Experiment;
use crate::{Error, Result};

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../benchmarks/", $name, ".json")))),*]
    };
}

const BENCHMARKS: &[(&str, &str)] = files![
    "nce-bernoulli",
    "tracking",
    "cost-accuracy",
    "complex-equalization",
    "qrls-snr",
    "qkrls-identification",
    "qkrls-equalization",
    "qkrls-lorenz"
];

impl Experiment {
    /// The standard set-up called `name`, to run as it is or to take parts from.
    ///
    /// `nce-bernoulli` has the channel and the filters of the KRMVLC paper, and `tracking` has its
    /// switching channel.
    ///
    /// ```
    /// use kaf_sim::Experiment;
    ///
    /// let channel = Experiment::benchmark("nce-bernoulli")?.scenario.channel;
    /// assert_eq!(channel.apply(&[1.0])?, [1.0 - 0.9]);
    /// # Ok::<(), kaf_sim::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `name` is not among the [`benchmark_names`](Self::benchmark_names).
    pub fn benchmark(name: &str) -> Result<Self> {
        let unknown = || Error::OutOfRange {
            name: "benchmark",
            value: name.to_owned(),
            expected: format!("one of: {}", Self::benchmark_names().collect::<Vec<_>>().join(", ")),
        };
        Self::from_json(BENCHMARKS.iter().find(|benchmark| benchmark.0 == name).ok_or_else(unknown)?.1)
    }

    /// The name of every [`benchmark`](Self::benchmark).
    pub fn benchmark_names() -> impl Iterator<Item = &'static str> {
        BENCHMARKS.iter().map(|benchmark| benchmark.0)
    }
}
