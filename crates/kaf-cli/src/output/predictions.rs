//! The table of predictions.

use std::path::Path;

use anyhow::Result;
use kaf_core::Scalar;
use kaf_core::stream::Outputs;

use super::{OutputFile, TableWriter};
use crate::data::{Shape, TargetSource};
use crate::table::Column;

/// Writes a row per sample: `row`, then `target`, `prediction` and `error`, or only `prediction`. With intervals,
/// `lower` and `upper` follow, or the `radius` of a value that is not real.
pub struct Predictions {
    writer: TableWriter,
    output_count: usize,
    row: Vec<f64>,
}

impl Predictions {
    /// Starts the table at `path`, in a format of [`TableWriter`].
    pub fn create(path: &Path, shape: &Shape, has_intervals: bool) -> Result<Self> {
        let part_suffixes: &[&str] = match shape.domain.parts() {
            1 => &[""],
            2 => &["_re", "_im"],
            _ => &["_r", "_i", "_j", "_k"],
        };
        let roles: &[&str] = match shape.target_source {
            TargetSource::Absent => &["prediction"],
            _ => &["target", "prediction", "error"],
        };
        let format_suffix = |columns: &[Column]| match shape.outputs() {
            1 => String::new(),
            _ => format!("_{}", columns[0].label()),
        };
        let mut names = vec!["row".to_owned()];
        for role in roles {
            for suffix in shape.target_values().map(format_suffix) {
                names.extend(part_suffixes.iter().map(|part| format!("{role}{suffix}{part}")));
            }
        }
        let interval_roles: &[&str] = match (has_intervals, shape.domain.parts()) {
            (false, _) => &[],
            (true, 1) => &["lower", "upper"],
            (true, _) => &["radius"],
        };
        for role in interval_roles {
            names.extend(shape.target_values().map(|columns| format!("{role}{}", format_suffix(columns))));
        }
        Ok(Self { writer: TableWriter::create(path, &names)?, output_count: shape.outputs(), row: Vec::new() })
    }

    /// See [`TableWriter::set_sample_rate`].
    pub fn with_sample_rate(mut self, sample_rate: Option<u32>) -> Self {
        self.writer.set_sample_rate(sample_rate);
        self
    }

    /// Whether the reader of a pipe has closed it.
    pub fn is_closed(&self) -> bool {
        self.writer.is_closed()
    }

    /// Writes the rows of `outputs`. `radii` is empty in a table without intervals.
    pub fn write<T: Scalar>(&mut self, outputs: &Outputs<T>, radii: &[f64]) -> Result<()> {
        let (mut target_rows, mut radius_rows) =
            (outputs.targets.chunks(self.output_count), radii.chunks(self.output_count));
        for (row_number, predictions) in (outputs.first_row..).zip(outputs.predictions.chunks(self.output_count)) {
            let (targets, radii) = (target_rows.next().unwrap_or_default(), radius_rows.next().unwrap_or_default());
            let errors = targets.iter().zip(predictions).map(|(&target, &prediction)| target - prediction);
            self.row.clear();
            self.row.push(row_number as f64);
            for value in targets.iter().chain(predictions).copied().chain(errors) {
                self.row.extend(value.parts());
            }
            if T::PARTS == 1 {
                for sign in [-1.0, 1.0] {
                    self.row.extend(predictions.iter().zip(radii).map(|(y, radius)| y.part(0) + sign * radius));
                }
            } else {
                self.row.extend(radii);
            }
            self.writer.write_row(&self.row)?;
        }
        Ok(())
    }

    /// See [`TableWriter::flush`].
    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush()
    }

    /// See [`TableWriter::finish`].
    pub fn finish(self) -> Result<Option<OutputFile>> {
        self.writer.finish()
    }
}
