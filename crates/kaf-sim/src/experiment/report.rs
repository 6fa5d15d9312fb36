//! An outcome as a table for people and as JSON for programs.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use kaf_core::{FilterSpec, Value};
use serde::{Serialize, Serializer};

use super::{Curve, Divergence, Experiment, Measure, Outcome};
use crate::{Estimate, Scores};

#[derive(Serialize)]
struct Summary<'a> {
    experiment: &'a Experiment,
    seed: u64,
    final_db: BTreeMap<&'a str, Option<f64>>,
    steady_db: BTreeMap<&'a str, Option<f64>>,
    curves: Vec<CurveSummary<'a>>,
}

#[derive(Serialize)]
struct CurveSummary<'a> {
    label: &'a str,
    filters: &'a [FilterSpec],
    diverged: &'a [Divergence],
    x: Vec<f64>,
    mean_db: Vec<Option<f64>>,
    margin_db: Vec<Option<f64>>,
}

/// A thousandth of a decibel is finer than any interval, and keeps the files short.
fn rounded(decibels: f64) -> Option<f64> {
    decibels.is_finite().then(|| (decibels * 1e3).round() / 1e3)
}

fn mean_db(scores: &Scores) -> Option<f64> {
    rounded(scores.estimate()?.db())
}

impl<'a> From<&'a Curve> for CurveSummary<'a> {
    fn from(curve: &'a Curve) -> Self {
        let scores = || curve.points.iter().map(|point| &point.scores);
        Self {
            label: &curve.label,
            filters: &curve.specs,
            diverged: &curve.diverged,
            x: curve.points.iter().map(|point| point.x).collect(),
            mean_db: scores().map(mean_db).collect(),
            margin_db: scores().map(|scores| rounded(scores.estimate()?.margin_db?)).collect(),
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let by_label = |value: fn(&Curve) -> Option<f64>| {
            self.curves.iter().map(|curve| (curve.label.as_str(), value(curve))).collect()
        };
        let summary = Summary {
            experiment: &self.experiment,
            seed: self.experiment.seed,
            final_db: by_label(|curve| mean_db(&curve.points.last()?.scores)),
            steady_db: by_label(|curve| mean_db(&curve.steady)),
            curves: self.curves.iter().map(Into::into).collect(),
        };
        summary.serialize(serializer)
    }
}

/// A Markdown table of the steady scores, whose columns also line up in a terminal.
impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let experiment = &self.experiment;
        let stretch = experiment.steady_stretch();
        let when = match experiment.scored_by() {
            Measure::APrioriMse => format!("over samples {} to {}", stretch.start + 1, stretch.end),
            _ => format!("after {} samples", stretch.end),
        };
        let runs = match experiment.runs {
            1 => "one run".to_owned(),
            runs if experiment.scored_by() == Measure::BitErrorRate => {
                format!("mean of {runs} runs, with its 95% interval as a share of the mean")
            }
            runs => format!("mean of {runs} runs, with its 95% interval"),
        };
        writeln!(f, "{} {when}: {runs}.\n", self.y_label())?;
        write_table(f, &self.rows())?;
        for curve in &self.curves {
            if let Some(Divergence { run, swept, reason }) = curve.diverged.first() {
                let label = as_cell(&curve.honest_label());
                let at = swept.map_or(String::new(), |value| format!(" at {} = {value}", self.x_label()));
                write!(f, "\n\n{label}: left out of the means. The first was run {run}{at}: {reason}.")?;
            }
        }
        Ok(())
    }
}

impl Outcome {
    fn rows(&self) -> Vec<Vec<String>> {
        let experiment = &self.experiment;
        let mut header = vec!["Filter".to_owned()];
        match &experiment.sweep {
            Some(sweep) => {
                header[0] = format!("Filter, by {}", sweep.axis_label());
                header.extend(sweep.values().iter().map(f64::to_string));
            }
            None => header.push(self.y_label().to_owned()),
        }
        let searched = experiment.filters.iter().any(|filter| !filter.search.is_empty());
        let show_choices = searched && experiment.sweep.is_none();
        header.extend(show_choices.then(|| "Chosen by search".to_owned()));

        let row = |(place, curve): (usize, &Curve)| {
            let mut row = vec![as_cell(&curve.honest_label())];
            match experiment.sweep {
                Some(_) => row.extend(curve.points.iter().map(|point| self.cell(&point.scores))),
                None => row.push(self.cell(&curve.steady)),
            }
            row.extend(show_choices.then(|| self.choices(place, curve).unwrap_or_default()));
            row
        };
        [header].into_iter().chain(self.curves.iter().enumerate().map(row)).collect()
    }

    fn cell(&self, scores: &Scores) -> String {
        let Some(estimate @ Estimate { value, margin_db }) = scores.estimate() else {
            return "diverged".to_owned();
        };
        match (self.experiment.scored_by(), margin_db) {
            (Measure::BitErrorRate, Some(margin)) => {
                format!("{value:.2e} ± {:.0}%", 10.0 * margin * std::f64::consts::LN_10)
            }
            (Measure::BitErrorRate, None) => format!("{value:.2e}"),
            (_, Some(margin)) => format!("{:.2} ± {margin:.2}", estimate.db()),
            (_, None) => format!("{:.2}", estimate.db()),
        }
    }

    fn choices(&self, place: usize, curve: &Curve) -> Option<String> {
        let (filter, spec) = (self.experiment.filters.get(place)?, curve.specs.first()?);
        let choice = |(name, grid): (&String, &Vec<Value>)| {
            let chosen = spec.get(name)?;
            Some(format!("{name}={chosen}{}", if is_at_edge(chosen, grid) { " (edge)" } else { "" }))
        };
        Some(filter.search.iter().filter_map(choice).collect::<Vec<_>>().join(" "))
    }
}

/// Whether `chosen` is the least or the greatest of three or more numbers, so that a wider search
/// might do better.
fn is_at_edge(chosen: &Value, grid: &[Value]) -> bool {
    let numbers = || grid.iter().filter_map(Value::as_number);
    let is_extreme = |chosen: f64| numbers().all(|x| x >= chosen) || numbers().all(|x| x <= chosen);
    numbers().count() > 2 && chosen.as_number().is_some_and(is_extreme)
}

/// A user's text, made unable to end a cell or a line.
pub(crate) fn as_cell(text: &str) -> String {
    text.replace(char::is_control, " ").replace('|', "\\|")
}

pub(crate) fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
    let line = |row: &Vec<String>| {
        let padded = |(cell, width): (&String, &usize)| {
            let padding = " ".repeat(width - cell.chars().count());
            format!("| {cell}{padding} ")
        };
        row.iter().zip(&widths).map(padded).collect::<String>() + "|"
    };
    let lines: Vec<String> = [&rows[0], &rule].into_iter().chain(&rows[1..]).map(line).collect();
    f.write_str(&lines.join("\n"))
}
