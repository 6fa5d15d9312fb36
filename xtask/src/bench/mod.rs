//! `cargo xtask bench`: our filters and their peers, in turn on the same data.

mod contender;
mod latency;
mod peers;
mod report;
mod rows;
mod samples;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;

use contender::{Contender, median};
use peers::{Peers, Program};
use rows::{Rival, Row};

/// The largest difference allowed between the two sides' predictions, of targets of size about 1.
const TOLERANCE: f64 = 1e-6;
/// A row that has run this long stops early, once it has `MIN_ROUNDS`.
const ROW_TIMEOUT: Duration = Duration::from_secs(10);
const MIN_ROUNDS: usize = 3;

/// What to measure.
#[derive(Args)]
pub struct Options {
    /// Run only the rows whose names contain one of these.
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Print the names of the rows and run nothing.
    #[arg(long)]
    list: bool,
    /// How many turns each side takes.
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Leave out the C++ peers, for instance to profile our side.
    #[arg(long)]
    no_peers: bool,
    /// Run every row and write the tables of docs/performance.md.
    #[arg(long, conflicts_with_all = ["filters", "list", "no_peers"])]
    write: bool,
}

impl Options {
    fn selects(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}

/// The median times of one row, in seconds for the whole work.
struct Outcome {
    ours: f64,
    rival: Option<RivalOutcome>,
    centres: usize,
}

struct RivalOutcome {
    seconds: f64,
    /// The OpenBLAS kernel that a peer was fastest with.
    kernel: Option<String>,
    /// The largest difference from our predictions, where both sides compute the same thing.
    difference: Option<f64>,
}

/// Runs the selected rows and prints their tables.
pub fn run(options: Options) -> Result<()> {
    let (mut rows, mut streams) = (rows::all(), latency::all());
    rows.retain(|row| options.selects(&row.name));
    streams.retain(|stream| options.selects(&stream.name()));
    let names = rows.iter().map(|row| row.name.clone());
    let names: Vec<_> = names.chain(streams.iter().map(latency::Stream::name)).collect();
    for filter in &options.filters {
        let matched = names.iter().any(|name| name.contains(filter));
        ensure!(matched, "no row's name contains `{filter}`; see --list");
    }
    if options.list {
        println!("{}", names.join("\n"));
        return Ok(());
    }

    let mut peers = Peers::new(!options.no_peers);
    let mut comparisons = report::Table::start(report::COMPARISON_COLUMNS);
    for row in &rows {
        let outcome = compare(row, &mut peers, options.rounds.into());
        let outcome = outcome.with_context(|| format!("row {}", row.name))?;
        ensure!(!options.write || outcome.rival.is_some(), "--write needs the peers");
        comparisons.push(&report::comparison(row, &outcome));
    }
    let mut latencies = report::Table::start(report::LATENCY_COLUMNS);
    for stream in &streams {
        latencies.push(&report::latency(stream, &stream.update_times()?));
    }
    let machine = report::machine(&peers);
    println!("\n{machine}");

    if options.write {
        let output_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/benchmarks");
        fs::create_dir_all(&output_directory)?;
        fs::write(output_directory.join("machine.md"), machine)?;
        fs::write(output_directory.join("comparisons.md"), comparisons.markdown())?;
        fs::write(output_directory.join("latencies.md"), latencies.markdown())?;
    }
    Ok(())
}

fn compare(row: &Row, peers: &mut Peers, rounds: usize) -> Result<Outcome> {
    let (mut ours, rival) = (row.prepare)()?;
    let first = ours.run()?;
    let difference = |predictions: &[f64]| largest_difference(&first.predictions, predictions);
    let tolerance = if let Rival::Peer(job) = &rival { job.program.get_tolerance() } else { TOLERANCE };
    let agree = |difference| validate_agreement(difference, tolerance);
    let (mut rival, kernel, comparable): (Option<Box<dyn Contender>>, _, _) = match rival {
        Rival::SameResult(rival) => (Some(rival), None, true),
        Rival::OtherResult(rival) => (Some(rival), None, false),
        Rival::Peer(job) => match peers.fastest(&job, |found| agree(difference(found)))? {
            Some(peer) => {
                let kernel = (job.program == Program::OpenBlas).then(|| peer.kernel.clone());
                (Some(Box::new(peer)), kernel, true)
            }
            None => (None, None, false),
        },
    };

    let start = Instant::now();
    let (mut our_times, mut rival_times, mut largest) = (Vec::new(), Vec::new(), None);
    while our_times.len() < rounds && (our_times.len() < MIN_ROUNDS || start.elapsed() < ROW_TIMEOUT) {
        our_times.push(ours.turn()?.seconds);
        if let Some(rival) = &mut rival {
            let turn = rival.turn()?;
            rival_times.push(turn.seconds);
            largest = comparable.then(|| difference(&turn.predictions));
            largest.map_or(Ok(()), agree)?;
        }
    }
    Ok(Outcome {
        ours: median(our_times),
        rival: rival.map(|_| RivalOutcome { seconds: median(rival_times), kernel, difference: largest }),
        centres: first.centres,
    })
}

/// NaN if either side has one, or if their lengths differ.
fn largest_difference(ours: &[f64], theirs: &[f64]) -> f64 {
    let differences = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs());
    let largest = differences.max_by(f64::total_cmp);
    largest.filter(|_| ours.len() == theirs.len()).unwrap_or(f64::NAN)
}

fn validate_agreement(difference: f64, tolerance: f64) -> Result<()> {
    ensure!(difference <= tolerance, "the predictions differ by {difference:.1e}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_equal_predictions_agree() {
        let agrees = |theirs: &[f64]| validate_agreement(largest_difference(&[1.0, 2.0], theirs), TOLERANCE).is_ok();
        assert!(agrees(&[1.0, 2.0 + 1e-9]));
        for wrong in [&[1.0, 2.001][..], &[f64::NAN, 2.0], &[1.0], &[]] {
            assert!(!agrees(wrong), "{wrong:?}");
        }
    }
}
