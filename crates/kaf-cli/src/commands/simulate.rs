//! `kaf simulate`.

use std::fmt::Display;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use kaf_sim::chart::Chart;
use kaf_sim::{Experiment, Outcome, ReceiverExperiment, ReceiverOutcome};
use serde::Serialize;

use crate::output::{self, PlotPath};

#[derive(clap::Args)]
pub struct Simulate {
    /// The experiment, or - for standard input
    #[arg(value_name = "EXPERIMENT.json")]
    experiment: PathBuf,
    /// The number of Monte-Carlo runs, in place of the file's
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// The random seed, in place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Draw the curves
    #[arg(long, value_name = "OUT.svg|png")]
    plot: Option<PlotPath>,
    /// Print the experiment and its curves as one JSON object
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub fn execute(&self) -> Result<()> {
        output::check_paths(
            &[("the experiment", Some(&self.experiment))],
            &[("--plot", self.plot.as_ref().map(PlotPath::path))],
        )?;
        let name = self.experiment.display();
        let text = match output::is_standard(&self.experiment) {
            true => io::read_to_string(io::stdin()),
            false => fs::read_to_string(&self.experiment),
        };
        let text = text.with_context(|| format!("cannot read {name}"))?;
        let bar = output::progress(Some(0), "done");
        // The bar is cleared when this closure is dropped, before the results are printed.
        let progress = move |done, total| {
            if let Some(bar) = &bar {
                bar.set_length(total);
                bar.set_position(done);
            }
        };
        if ReceiverExperiment::is_described_by(&text) {
            let mut experiment = ReceiverExperiment::from_json(&text).with_context(|| name.to_string())?;
            experiment.runs = self.runs.unwrap_or(experiment.runs);
            experiment.seed = self.seed.unwrap_or(experiment.seed);
            return self.write_results(&experiment.run_with_progress(progress)?, ReceiverOutcome::build_chart);
        }
        let mut experiment = Experiment::from_json(&text).with_context(|| name.to_string())?;
        experiment.runs = self.runs.unwrap_or(experiment.runs);
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        self.write_results(&experiment.run_with_progress(progress)?, Outcome::chart)
    }

    fn write_results<O: Serialize + Display>(&self, outcome: &O, build_chart: fn(&O) -> Chart) -> Result<()> {
        if let Some(plot) = &self.plot {
            plot.draw(&build_chart(outcome))?.commit()?;
        }
        output::print(&match self.json {
            true => serde_json::to_string(outcome)?,
            false => outcome.to_string().trim_end().to_owned(),
        })
    }
}
