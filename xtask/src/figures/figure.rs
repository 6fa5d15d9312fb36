//! A finished figure and its files: the picture, the data and a table of results.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use kaf_sim::chart::{Chart, Panel};
use kaf_sim::{Contender, Curve, Outcome};
use serde_json::{Map, Value, json};

use super::claims::Claim;

pub struct Figure {
    chart: Chart,
    data: Map<String, Value>,
    /// Markdown, for the manual to include.
    results: String,
    settings: String,
    claims: Vec<Claim>,
    /// The name and the CSV text of each simulated recording.
    recordings: Vec<(&'static str, String)>,
}

impl Figure {
    pub fn new(outcome: &Outcome, chart: Chart) -> Result<Self> {
        Ok(Self {
            data: serde_json::from_value(serde_json::to_value(outcome)?)?,
            results: outcome.to_string(),
            settings: settings(outcome),
            ..Self::from_chart(chart)
        })
    }

    /// A figure with no data or tables yet.
    pub fn from_chart(chart: Chart) -> Self {
        Self {
            chart,
            data: Map::new(),
            results: String::new(),
            settings: String::new(),
            claims: Vec::new(),
            recordings: Vec::new(),
        }
    }

    /// Every curve, and beside them a close view of the second half of those that `crowd`.
    pub fn with_close_up(outcome: &Outcome, crowd: impl Fn(&Curve) -> bool) -> Result<Self> {
        let chart = Chart::new(&outcome.experiment.title)
            .panel(outcome.panel(|_| true).title("The whole run"))
            .panel(close_up(outcome, crowd));
        Self::new(outcome, chart)
    }

    /// Adds the data of a further panel. In `final_db` its curves are "LABEL (`name`)".
    pub fn and_panel(mut self, name: &str, outcome: &Outcome) -> Result<Self> {
        let data = serde_json::to_value(outcome)?;
        for (label, value) in data["final_db"].as_object().into_iter().flatten() {
            self.data["final_db"][format!("{label} ({name})")] = value.clone();
        }
        self.data.insert(format!("panel: {name}"), data);
        Ok(self.and_table(&format!("With {name}. {outcome}")))
    }

    pub fn and_data(mut self, key: &str, value: Value) -> Self {
        self.data.insert(key.to_owned(), value);
        self
    }

    pub fn and_table(mut self, markdown: &str) -> Self {
        self.results = format!("{}\n\n{markdown}", self.results).trim_start().into();
        self
    }

    pub fn and_claims(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        self.claims.extend(claims);
        self
    }

    /// Adds a recording from which a reader can reproduce the figure.
    pub fn and_recording(mut self, file_name: &'static str, csv: String) -> Self {
        self.recordings.push((file_name, csv));
        self
    }

    /// Writes the figure's files, at `path` with each one's extension, and its recordings to `data_directory`.
    pub fn save(mut self, path: &Path, data_directory: &Path, png: bool) -> Result<()> {
        for (file_name, csv) in &self.recordings {
            write(&data_directory.join(file_name), csv)?;
        }
        write(&path.with_extension("svg"), self.chart.to_svg()?)?;
        if png {
            write(&path.with_extension("png"), self.chart.to_png()?)?;
        }
        self.data.insert("claims".into(), json!(self.claims));
        write(&path.with_extension("json"), compact(&self.data))?;
        if self.results.is_empty() {
            return Ok(());
        }
        let parts = [section("results", &with_minus_signs(&self.results)), section("settings", &self.settings)];
        write(&path.with_extension("md"), parts.join("\n"))
    }
}

/// The second half of the curves that are `wanted`.
pub fn close_up(outcome: &Outcome, wanted: impl Fn(&Curve) -> bool) -> Panel {
    let samples = outcome.experiment.scenario.samples as f64;
    outcome.panel(wanted).x_range(samples / 2.0, samples).title("Close view")
}

/// A table of each filter's fixed settings and of the values that its search tried.
fn settings(outcome: &Outcome) -> String {
    let searches = outcome.experiment.filters.iter().any(|filter| !filter.search.is_empty());
    let row = |(filter, curve): (&Contender, &Curve)| {
        let grid = |(name, values): (&String, &Vec<_>)| {
            let values: Vec<String> = values.iter().map(ToString::to_string).collect();
            format!("`{name}` {}", values.join(", "))
        };
        let grids: Vec<String> = filter.search.iter().map(grid).collect();
        let searched = if searches { format!(" {} |", grids.join("; ")) } else { String::new() };
        format!("| {} | `{}` |{searched}", curve.label, filter.spec)
    };
    let rows: Vec<String> = outcome.experiment.filters.iter().zip(&outcome.curves).map(row).collect();
    let header = if searches { "Fixed settings | Searched |\n|---" } else { "Settings |\n" };
    format!("| Filter | {header}|---|---|\n{}", rows.join("\n"))
}

/// Sets negative numbers with a true minus sign. A table's rule has no digit after its hyphens.
pub fn with_minus_signs(text: &str) -> String {
    (0..10).fold(text.to_owned(), |text, digit| text.replace(&format!(" -{digit}"), &format!(" −{digit}")))
}

/// JSON with a line for each key and each item of a list, so that a curve takes one line.
fn compact(data: &Map<String, Value>) -> String {
    let entry = |(key, value): (&String, &Value)| match value {
        Value::Array(items) if !items.is_empty() => {
            let items: Vec<String> = items.iter().map(Value::to_string).collect();
            format!("  {}: [\n    {}\n  ]", json!(key), items.join(",\n    "))
        }
        other => format!("  {}: {other}", json!(key)),
    };
    format!("{{\n{}\n}}\n", data.iter().map(entry).collect::<Vec<_>>().join(",\n"))
}

/// Markdown that a page of the manual can include by `name`.
pub fn section(name: &str, markdown: &str) -> String {
    format!("<!-- ANCHOR: {name} -->\n{markdown}\n<!-- ANCHOR_END: {name} -->\n")
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}
