//! Which columns and rows make a sample.

use anyhow::{Result, ensure};
use kaf_core::stream::Framing;
use kaf_core::{Domain, Scalar};
use serde::{Deserialize, Serialize};

use crate::table::{Column, listed};

/// Where the target is read from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetSource {
    /// The input predicts itself.
    Input,
    /// Columns of the input's file.
    Columns,
    /// A second file.
    File,
    /// Nowhere: a saved model is applied to inputs alone.
    #[serde(skip)]
    Absent,
}

/// Which columns and rows make a sample.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Shape {
    pub domain: Domain,
    pub taps: usize,
    #[serde(default)]
    pub target_taps: usize,
    pub horizon: i64,
    pub input: Vec<Column>,
    pub target: Vec<Column>,
    pub target_source: TargetSource,
    /// In a free run, the number of rows after which the target may be missing.
    #[serde(skip)]
    pub known_target_rows: Option<u64>,
}

impl Shape {
    /// Creates the shape of a stream that was saved without columns. The inputs are the first columns of a table, and
    /// the targets that are not among them follow.
    pub fn from_framing(domain: Domain, framing: &Framing) -> Self {
        let part_count = if framing.is_pure_quaternion { 3 } else { domain.parts() };
        let list_columns = |channel: usize| {
            (1..=part_count).map(move |part| Column { number: channel * part_count + part, name: None, part: None })
        };
        let mut later_channels = framing.input_count..;
        let target_channels =
            framing.target_channels.iter().filter_map(|channel| channel.or_else(|| later_channels.next()));
        let input = Vec::from_iter((0..framing.input_count).flat_map(list_columns));
        let target = Vec::from_iter(target_channels.flat_map(list_columns));
        let target_source = if input == target { TargetSource::Input } else { TargetSource::Columns };
        let &Framing { taps, target_taps, horizon, .. } = framing;
        Self { domain, taps, target_taps, horizon, input, target, target_source, known_target_rows: None }
    }

    pub fn validate(&self) -> Result<()> {
        let parts = self.domain.parts();
        for (role, columns) in [("input", &self.input), ("target", &self.target)] {
            ensure!(
                !columns.is_empty() && columns.iter().all(|column| column.number > 0),
                "the {role} needs columns, numbered from 1"
            );
            ensure!(
                columns.len() % parts == 0 || (parts, columns.len()) == (4, 3),
                "a {} value takes {parts} columns{}, but the {role} has {}: {}",
                self.domain,
                if parts == 4 { " (or exactly 3 for one pure quaternion)" } else { "" },
                columns.len(),
                listed(columns)
            );
        }
        self.create_framing().validate()?;
        ensure!(
            self.target_source != TargetSource::Input || self.input == self.target,
            "an input that predicts itself must have the same columns as its target"
        );
        Ok(())
    }

    /// Creates the library's description of these samples.
    pub fn create_framing(&self) -> Framing {
        let is_same_table = self.target_source != TargetSource::File;
        Framing::from_columns(self.domain, &self.input, &self.target, is_same_table, self.taps, self.horizon)
            .with_target_taps(self.target_taps)
    }

    /// The values in one row of the input.
    pub fn channels(&self) -> usize {
        self.input.len().div_ceil(self.domain.parts())
    }

    /// The values in an input vector.
    pub fn dimension(&self) -> usize {
        self.create_framing().get_dimension()
    }

    /// The values in one row of the target.
    pub fn outputs(&self) -> usize {
        self.target.len().div_ceil(self.domain.parts())
    }

    /// The columns of each of the target's values.
    pub fn target_values(&self) -> impl Iterator<Item = &[Column]> {
        self.target.chunks(self.domain.parts())
    }

    /// How many numbers are read from each row: the input's, then any that only the target has.
    pub fn row_length(&self) -> usize {
        match self.target_source {
            TargetSource::Columns | TargetSource::File => self.input.len() + self.target.len(),
            TargetSource::Input | TargetSource::Absent => self.input.len(),
        }
    }

    /// How many of the target's parts have no column: the real part of a pure quaternion.
    pub fn absent_parts(&self) -> usize {
        self.outputs() * self.domain.parts() - self.target.len()
    }

    /// Whether the target's columns are the input's.
    pub fn predicts_its_input(&self) -> bool {
        self.target_source != TargetSource::File && self.input == self.target
    }

    /// Whether the input's column at `index` is also one of the target's.
    pub fn is_target(&self, index: usize) -> bool {
        self.target_source != TargetSource::File && self.target.contains(&self.input[index])
    }

    /// Whether a filter could simply copy the target.
    pub fn target_is_in_input(&self) -> bool {
        self.target_source != TargetSource::File
            && (1 - self.taps as i64..=0).contains(&self.horizon)
            && self.target.iter().any(|column| self.input.contains(column))
    }
}

/// The values that `numbers` form. Three of them are one pure quaternion.
pub fn values<T: Scalar>(numbers: &[f64]) -> impl Iterator<Item = T> {
    numbers.chunks(T::PARTS).map(|parts| {
        let absent = T::PARTS - parts.len();
        T::from_fn(|part| part.checked_sub(absent).map_or(0.0, |part| parts[part]))
    })
}
