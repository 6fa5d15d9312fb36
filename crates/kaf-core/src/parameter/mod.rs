//! Parameter descriptions, and the conversion between named values and typed configurations.

pub(crate) mod common;
mod configuration;
mod grid;
mod range;
mod value;

pub(crate) use configuration::{Configuration, FromValue, Settings, configuration};
pub use grid::{Grid, GridUnit};
pub use range::Range;
pub use value::Value;

use crate::{Error, Result};

/// The value of a setting that is chosen from data.
pub(crate) const AUTO: &str = "auto";

/// The value of an optional setting that is absent. A parameter is optional if this is its default.
pub(crate) const NONE: &str = "none";

/// The name of a user-defined kernel or criterion.
pub(crate) const CUSTOM: &str = "custom";

/// A filter, kernel or criterion.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Its name in a [`FilterSpec`](crate::FilterSpec) and on the command line.
    pub name: &'static str,
    /// A one-line description.
    pub summary: &'static str,
    /// Its own parameters. A filter also takes those of its kernel and criterion, of scaling and of self-tuning.
    pub parameters: &'static [Parameter],
}

/// A setting of a filter, kernel or criterion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in a [`FilterSpec`](crate::FilterSpec) and on the command line.
    pub name: &'static str,
    /// Its description.
    pub meaning: &'static str,
    /// The valid values.
    pub range: Range,
    /// Its value when it is not set, as text. `auto` is a value chosen from the data.
    pub default: &'static str,
    /// Whether it may be `auto`.
    pub tunable: bool,
    /// Whether its value depends on the units of the data. Setting such a parameter turns off the scaling and
    /// self-tuning that a filter chosen by name has.
    pub has_units: bool,
    /// The values that self-tuning searches.
    pub(crate) grid: Option<Grid>,
    /// Whether it is `auto` in a filter chosen by name.
    pub(crate) is_tuned_by_name: bool,
}

impl Parameter {
    pub(crate) const fn new(name: &'static str, range: Range) -> Self {
        Self {
            name,
            meaning: "",
            range,
            default: "",
            tunable: false,
            has_units: false,
            grid: None,
            is_tuned_by_name: false,
        }
    }

    pub(crate) const fn with_default(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    /// Sets the description from a sentence, without its full stop.
    pub(crate) const fn with_meaning(self, sentence: &'static str) -> Self {
        let sentence = sentence.trim_ascii();
        Self { meaning: sentence.split_at(sentence.len() - 1).0, ..self }
    }

    pub(crate) const fn with_units(self) -> Self {
        Self { has_units: true, ..self }
    }

    /// Allows `auto`, and makes it the value in a filter chosen by name.
    pub(crate) const fn with_grid(self, grid: Grid) -> Self {
        Self { tunable: true, grid: Some(grid), is_tuned_by_name: true, ..self }
    }

    /// Keeps the default in a filter chosen by name.
    pub(crate) const fn with_explicit_tuning(self) -> Self {
        Self { is_tuned_by_name: false, ..self }
    }
}

/// Finds the entry with this `name`. `kind` names the list in the error.
pub(crate) fn find_entry(entries: &'static [Entry], kind: &str, name: &str) -> Result<&'static Entry> {
    entries.iter().find(|entry| entry.name == name).ok_or_else(|| Error::UnknownName {
        kind: kind.into(),
        name: name.into(),
        valid: entries.iter().map(|entry| entry.name).collect(),
    })
}

/// Creates the error for settings that name a user-defined kernel or criterion without its code.
pub(crate) fn create_missing_custom_error(kind: &str) -> Error {
    Error::Unsupported(format!(
        "a custom {kind} is code, which settings do not hold: give it to a builder, and load a saved model with \
         `AdaptiveFilter::restore`"
    ))
}
