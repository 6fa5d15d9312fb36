//! `kaf`: kernel adaptive filters on your own recordings.

mod commands;
mod data;
mod output;
mod table;

use std::process::ExitCode;

use clap::Parser;

use commands::{compare, equalize, fit, list, predict, run, simulate};

/// Kernel adaptive filters on your own recordings, with settings that choose themselves
#[derive(Parser)]
#[command(name = "kaf", version)]
enum Command {
    /// Filter a recording, learning from each sample after predicting it
    #[command(after_help = run::EXAMPLES)]
    Run(run::Run),
    /// Train a model on a whole recording, and validate it
    #[command(after_help = fit::EXAMPLES)]
    Fit(fit::Fit),
    /// Apply a saved model without learning, simulate a system, or forecast several steps
    Predict(predict::Predict),
    /// Run several filters on one recording
    Compare(compare::Compare),
    /// Decide the symbols in a received signal, given a short preamble
    #[command(after_help = equalize::EXAMPLES)]
    Equalize(equalize::Equalize),
    /// Run a Monte-Carlo experiment described in JSON
    Simulate(simulate::Simulate),
    /// List the filters, kernels and criteria with their parameters and defaults
    List(list::List),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(run) => run.execute(),
        Command::Fit(fit) => fit.execute(),
        Command::Predict(predict) => predict.execute(),
        Command::Compare(compare) => compare.execute(),
        Command::Equalize(equalize) => equalize.execute(),
        Command::Simulate(simulate) => simulate.execute(),
        Command::List(list) => list.execute(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::print_aside(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
