//! Running a figure's experiments under a progress bar.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use kaf_sim::{Experiment, Outcome, ReceiverExperiment, ReceiverOutcome};

const QUICK_RUNS: usize = 4;

pub struct Lab {
    bar: ProgressBar,
    quick: bool,
}

impl Lab {
    pub fn new(heading: String, quick: bool) -> Result<Self> {
        let style = ProgressStyle::with_template("{prefix:30} {wide_bar} {percent:>3}%")?;
        let bar = ProgressBar::new(1).with_style(style).with_prefix(heading);
        Ok(Self { bar, quick })
    }

    pub fn run(&self, mut experiment: Experiment) -> Result<Outcome> {
        if self.quick {
            experiment.runs = QUICK_RUNS;
            experiment.search_runs = 1;
        }
        Ok(experiment.run_with_progress(|done, total| self.show_progress(done, total))?)
    }

    pub fn run_receivers(&self, mut experiment: ReceiverExperiment) -> Result<ReceiverOutcome> {
        if self.quick {
            experiment.runs = QUICK_RUNS;
            experiment.search_runs = 1;
        }
        Ok(experiment.run_with_progress(|done, total| self.show_progress(done, total))?)
    }

    fn show_progress(&self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
    }

    pub fn finish(self) {
        self.bar.finish_and_clear();
        let seconds = self.bar.elapsed().as_secs_f64();
        eprintln!("{:30} {seconds:5.1} s", self.bar.prefix());
    }
}
