//! `kaf list`.

use anyhow::{Result, ensure};
use kaf_core::FilterSpec;
use kaf_core::catalogue::{CRITERIA, Entry, FILTERS, KERNELS, Parameter, Range, SCALING, TUNING};
use serde_json::{Map, Value, json};

use crate::output;

/// Each section's key in JSON, its heading, and its entries.
const SECTIONS: [(&str, &str, &[Entry]); 3] = [
    ("filters", "Filters (--filter NAME)", FILTERS),
    ("kernels", "Kernels (--set kernel=NAME)", KERNELS),
    ("criteria", "Criteria (--set criterion=NAME)", CRITERIA),
];

#[derive(clap::Args)]
pub struct List {
    /// Show only this filter, kernel or criterion
    name: Option<String>,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn execute(&self) -> Result<()> {
        let is_selected = |entry: &&Entry| self.name.as_ref().is_none_or(|name| name == entry.name);
        let all = || SECTIONS.iter().flat_map(|(.., entries)| entries.iter());
        ensure!(
            all().any(|entry| is_selected(&entry)),
            "there is no {:?}; the names are {}",
            self.name.as_deref().unwrap_or_default(),
            all().map(|entry| entry.name).collect::<Vec<_>>().join(", ")
        );
        if self.json {
            let mut object = Map::from_iter([
                ("default".into(), json!(FilterSpec::recommended())),
                ("scaling".into(), parameters_as_json(SCALING)),
                ("tuning".into(), parameters_as_json(TUNING)),
            ]);
            for (key, _, entries) in SECTIONS {
                object.insert(key.into(), entries.iter().filter(is_selected).map(as_json).collect());
            }
            return output::print(&Value::Object(object).to_string());
        }
        let mut paragraphs = Vec::new();
        for (_, heading, entries) in SECTIONS {
            if entries.iter().any(|entry| is_selected(&entry)) {
                paragraphs.push(format!("{heading}:"));
                paragraphs.extend(entries.iter().filter(is_selected).map(as_text));
            }
        }
        if self.name.is_none() {
            paragraphs.push(format!("Scaling, which every filter takes:\n\n{}", parameters_as_text(SCALING)));
            paragraphs.push(format!("Self-tuning, which every filter takes:\n\n{}", parameters_as_text(TUNING)));
            paragraphs.push(
                "A filter is scaled and self-tuned until a kernel, a parameter with units, or scaling=none is set."
                    .into(),
            );
            paragraphs.push(format!("With no --filter: {}", FilterSpec::recommended()));
        }
        output::print(&paragraphs.join("\n\n"))
    }
}

fn as_text(entry: &Entry) -> String {
    format!("  {}: {}\n{}", entry.name, entry.summary, parameters_as_text(entry.parameters)).trim_end().to_owned()
}

fn parameters_as_text(parameters: &[Parameter]) -> String {
    let row = |parameter: &Parameter| {
        let auto = if parameter.tunable { ", or auto" } else { "" };
        let units =
            if parameter.has_units && !matches!(parameter.range, Range::Component(_)) { " (has units)" } else { "" };
        [
            format!("    {}={}", parameter.name, parameter.default),
            format!("{}: {}{auto}{units}", parameter.meaning, parameter.range),
        ]
    };
    output::aligned(&parameters.iter().map(row).collect::<Vec<_>>())
}

fn as_json(entry: &Entry) -> Value {
    json!({"name": entry.name, "summary": entry.summary, "parameters": parameters_as_json(entry.parameters)})
}

fn parameters_as_json(parameters: &[Parameter]) -> Value {
    let object = |parameter: &Parameter| {
        json!({
            "name": parameter.name,
            "meaning": parameter.meaning,
            "range": parameter.range.to_string(),
            "default": parameter.default,
            "tunable": parameter.tunable,
            "has_units": parameter.has_units,
        })
    };
    parameters.iter().map(object).collect()
}
