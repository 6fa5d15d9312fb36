//! A file as a plain signal, with one value in each row.

use std::path::Path;

use anyhow::{Result, bail};
use kaf_core::Domain;

use super::source::Source;
use super::{Recording, Shape, TargetSource};
use crate::table::{Format, Selector, listed};

/// One real, complex or quaternion value per row.
pub struct Signal {
    /// Rows of `part_count` numbers. [`values`](super::values) converts one row to a scalar.
    pub recording: Recording,
    /// The numbers in a row: 1 (real), 2 (complex), 3 (pure quaternion) or 4 (quaternion).
    pub part_count: usize,
    /// The domain that `part_count` implies.
    pub domain: Domain,
}

impl Signal {
    /// Opens `path`, or standard input for `-`. Flatten [`Format`] into the command's arguments to obtain `format`.
    ///
    /// With no `selectors`, all numeric columns are read. `option` is the command-line option that supplies
    /// `selectors`, for error messages. If `format` allows gaps, a missing value is NaN.
    pub fn open(path: &Path, format: &Format, selectors: &[Selector], option: &str) -> Result<Self> {
        let source = Source::open(path, format, selectors)?;
        let columns = match selectors {
            [] => source.find_single_value(Domain::Quaternion.parts(), option)?,
            _ => source.find_columns(selectors)?,
        };
        let part_count = columns.len();
        let is_real = columns.iter().all(|column| column.part.is_none());
        let domain = match part_count {
            1 => Domain::Real,
            2 => Domain::Complex,
            3 | 4 if is_real => Domain::Quaternion,
            _ => bail!("{option} must select one value of 1 to 4 parts, but selects {}", listed(&columns)),
        };
        let target_source = TargetSource::Input;
        let shape = Shape {
            domain,
            taps: 1,
            target_taps: 0,
            horizon: 0,
            known_target_rows: None,
            target: columns.clone(),
            input: columns,
            target_source,
        };
        Ok(Self { recording: Recording::new(source, None, &shape, format)?, part_count, domain })
    }
}
