//! Everything that `kaf` writes.

mod file;
mod fit_report;
mod plot;
mod predictions;
mod report;
mod table_writer;

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub use file::{OutputFile, check_paths};
pub use fit_report::FitReport;
pub use plot::{PlotPath, Trace, chart_of, chart_of_fit, learning_panel};
pub use predictions::Predictions;
pub use report::{BaselineReport, DataReport, FilterReport, IntervalReport, aligned, format_nmse};
pub use table_writer::TableWriter;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    ["-", "/dev/stdin", "/dev/stdout"].iter().any(|name| path == Path::new(name))
}

/// Prints a line of results. A reader that has left is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints a line on standard error, if anyone is there to read it.
pub fn print_aside(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Tells the user something that does not stop the run.
pub fn note(text: &str) {
    print_aside(&format!("note: {text}"));
}

/// A bar over `length` of `unit`, or a count if there is no length. Only a terminal gets one.
pub fn progress(length: Option<u64>, unit: &'static str) -> Option<ProgressBar> {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} {msg}"),
    };
    io::stderr().is_terminal().then(|| {
        bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_message(unit)
            .with_finish(ProgressFinish::AndClear)
    })
}

/// A bar over each stage of a long computation in turn, until it is dropped. Only a terminal gets one.
pub struct StageProgress(ProgressBar);

impl StageProgress {
    const STEP_COUNT: u64 = 1000;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg:32}").expect("the template is valid");
        Self(ProgressBar::new(Self::STEP_COUNT).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// Shows that this `share` of the `stage` is done.
    pub fn show_stage(&self, stage: &'static str, share: f64) {
        self.0.set_position((share * Self::STEP_COUNT as f64) as u64);
        self.0.set_message(stage);
    }
}
