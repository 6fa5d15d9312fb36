//! The results as Markdown, which reads as well in a terminal as in the manual.

use std::process::Command;

use super::Outcome;
use super::latency::Stream;
use super::peers::Peers;
use super::rows::{Goal, Row};

/// A column's title and its width in a terminal.
type Column = (&'static str, usize);

pub const COMPARISON_COLUMNS: &[Column] = &[
    ("Row", 34),
    ("Centres", 7),
    ("Ours", 8),
    ("Against", 28),
    ("Theirs", 8),
    ("Ratio", 11),
    ("Required", 8),
    ("Aim", 4),
    ("Result", 10),
    ("Differ by", 9),
];
pub const LATENCY_COLUMNS: &[Column] = &[("Filter", 16), ("Centres", 7), ("Median", 8), ("99th percentile", 15)];

/// The columns that are printed, and left out of the manual.
const GOAL_COLUMNS: [&str; 3] = ["Required", "Aim", "Result"];

/// A table that is printed as it grows.
pub struct Table {
    columns: &'static [Column],
    markdown: String,
}

impl Table {
    pub fn start(columns: &'static [Column]) -> Self {
        Self { columns, markdown: String::new() }
    }

    pub fn push(&mut self, cells: &[String]) {
        if self.markdown.is_empty() {
            println!();
            self.line(self.columns.iter().map(|&(title, _)| title.into()));
            self.line(self.columns.iter().map(|&(_, width)| "-".repeat(width)));
        }
        self.line(cells.iter().cloned());
    }

    pub fn markdown(&self) -> &str {
        &self.markdown
    }

    fn line(&mut self, cells: impl Iterator<Item = String>) {
        for (cell, &(title, width)) in cells.zip(self.columns) {
            let padded = format!("| {cell:width$} ");
            print!("{padded}");
            if !GOAL_COLUMNS.contains(&title) {
                self.markdown += &padded;
            }
        }
        println!("|");
        self.markdown += "|\n";
    }
}

/// The cells under [`COMPARISON_COLUMNS`].
pub fn comparison(row: &Row, outcome: &Outcome) -> Vec<String> {
    let time = |seconds: f64| duration(seconds / row.divisor as f64);
    let centres = if outcome.centres == 0 { String::new() } else { outcome.centres.to_string() };
    let [required, aim] = match row.goal {
        Goal::SpeedUp(required, aim) => [format!("{required}×"), format!("{aim}×")],
        Goal::Cost(limit) => [format!("≤\u{a0}{limit}×"), String::new()],
    };
    let mut against = row.against.to_owned();
    let [mut theirs, mut ratio, mut difference] = Default::default();
    let mut result = "no peer";
    if let Some(rival) = &outcome.rival {
        against.extend(rival.kernel.as_ref().map(|kernel| format!(" ({kernel})")));
        theirs = time(rival.seconds);
        let speed_up = rival.seconds / outcome.ours;
        ratio = match row.goal {
            Goal::Cost(_) => format!("cost\u{a0}{:.2}×", 1.0 / speed_up),
            _ => format!("{speed_up:.2}×"),
        };
        result = verdict(row.goal, speed_up);
        difference = rival.difference.map_or(String::new(), |largest| format!("{largest:.0e}"));
    }
    let name = format!("`{}`", row.name);
    vec![name, centres, time(outcome.ours), against, theirs, ratio, required, aim, result.into(), difference]
}

fn verdict(goal: Goal, speed_up: f64) -> &'static str {
    match goal {
        Goal::SpeedUp(_, aim) if speed_up >= aim => "aim met",
        Goal::SpeedUp(required, _) if speed_up >= required => "met",
        Goal::Cost(limit) if 1.0 / speed_up <= limit => "met",
        _ => "**missed**",
    }
}

/// The cells under [`LATENCY_COLUMNS`], from times in ascending order.
pub fn latency(stream: &Stream, times: &[f64]) -> Vec<String> {
    let percentile = |percent| duration(times[times.len() * percent / 100]);
    vec![format!("`{}`", stream.filter), stream.centres.to_string(), percentile(50), percentile(99)]
}

/// Three significant digits and a unit that does not break from them.
fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}\u{a0}{unit}")
}

/// The hardware and the versions that the times belong to.
pub fn machine(peers: &Peers) -> String {
    let description = output_of(Command::new("lscpu").env("LC_ALL", "C")).unwrap_or_default();
    let field = |name| {
        let value = description.lines().find_map(|line| line.trim().strip_prefix(name));
        value.map_or("unknown", str::trim)
    };
    let mut software = Vec::from_iter(output_of(Command::new("rustc").arg("--version")));
    software.extend(peers.versions());
    format!(
        "- Processor: {} (family {}), {} cores, instruction set {}, L2 cache {}, L3 cache {}\n- Software: {}; {}\n",
        field("Model name:"),
        field("CPU family:"),
        field("CPU(s):"),
        kaf_core::simd_level(),
        field("L2 cache:"),
        field("L3 cache:"),
        std::env::consts::OS,
        software.join("; "),
    )
}

/// What `command` prints, if it can be run.
pub fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_up_must_be_high_and_a_cost_low() {
        let speed_ups = [1.9, 2.0, 3.0].map(|ratio| verdict(Goal::SpeedUp(2.0, 3.0), ratio));
        assert_eq!(speed_ups, ["**missed**", "met", "aim met"]);
        let costs = [0.4, 0.6].map(|ratio| verdict(Goal::Cost(2.0), ratio));
        assert_eq!(costs, ["**missed**", "met"]);
    }
}
