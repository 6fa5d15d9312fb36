//! A file or a live stream, opened as a table.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use kaf_core::Domain;

use super::live::LiveStream;
use crate::output;
use crate::table::{Column, Format, Input, Part, Selector, Table, listed};

/// A table, with its name for messages.
pub struct Source {
    pub name: String,
    /// Whether rows are processed as they arrive.
    pub is_live: bool,
    pub table: Table,
}

impl Source {
    /// Opens `path`, or standard input for `-`. `requested` are the columns that will be looked up.
    pub fn open(path: &Path, format: &Format, requested: &[Selector]) -> Result<Self> {
        let name = if output::is_standard(path) { "standard input".into() } else { path.display().to_string() };
        let can_stream = format.resolve_file_type(path).is_streamable() && !format.is_reversed();
        let input = open_input(path, can_stream).with_context(|| format!("cannot read {name}"))?;
        let is_live = input.byte_count.is_none();
        let table = Table::open(input, path, format, requested).context(name.clone())?;
        Ok(Self { name, is_live, table })
    }

    pub fn find_columns(&self, selectors: &[Selector]) -> Result<Vec<Column>> {
        let columns: Result<Vec<_>> =
            selectors.iter().map(|selector| self.table.schema.find_columns(selector)).collect();
        Ok(columns.context(self.name.clone())?.concat())
    }

    /// The columns that `selectors` refer to, or else those that correspond to the `saved` ones.
    pub fn find_saved_columns(
        &self,
        selectors: &[Selector],
        saved: &[Column],
        domain: Domain,
        option: &str,
    ) -> Result<Vec<Column>> {
        let schema = &self.table.schema;
        let advice = || format!("{}: the model's columns are not all here; pass {option}", self.name);
        let mut columns = Vec::new();
        for selector in selectors {
            // A saved name identifies its column even in a file without a header.
            let found =
                match saved.iter().find(|column| column.name.clone().map(Selector::Name).as_ref() == Some(selector)) {
                    Some(column) => schema.find_saved_column(column),
                    None => schema.find_columns(selector),
                };
            columns.extend(found.context(self.name.clone())?);
        }
        for column in saved.iter().filter(|column| selectors.is_empty() && !column.is_second_part()) {
            columns.extend(schema.find_saved_column(column).with_context(advice)?);
        }
        let has_real_values = saved.iter().any(|column| column.part == Some(Part::Zero));
        if domain == Domain::Complex
            && (super::has_complex_column(&columns) || (has_real_values && columns.len() < saved.len()))
        {
            columns = promote_to_complex(columns);
        }
        ensure!(
            columns.len() == saved.len(),
            "{}: {option} has {} columns, but the model was saved with {}{}",
            self.name,
            columns.len(),
            saved.len(),
            if domain == Domain::Complex { "; a complex column counts as 2" } else { "" }
        );
        Ok(columns)
    }

    /// The default input: all numeric columns except `excluded`. `option` overrides that choice.
    pub fn find_numeric_columns(&self, excluded: &[Column], option: &str) -> Result<Vec<Column>> {
        let mut columns = self.table.schema.list_numeric_columns(true);
        let excluded: HashSet<usize> = excluded.iter().map(|column| column.number).collect();
        columns.retain(|column| !excluded.contains(&column.number));
        self.reject_counters(columns, option)
    }

    /// The default series: all numeric columns, if they are one complex column or at most `part_count` real ones.
    pub fn find_single_value(&self, part_count: usize, option: &str) -> Result<Vec<Column>> {
        let mut columns = self.table.schema.list_numeric_columns(false);
        if columns.is_empty() {
            columns = self.table.schema.list_numeric_columns(true);
        }
        ensure!(
            columns.len() <= part_count || matches!(&columns[..], [_, second] if second.is_second_part()),
            "{}: there are numbers in the columns {}; choose with {option}",
            self.name,
            listed(&columns)
        );
        self.reject_counters(columns, option)
    }

    fn reject_counters(&self, columns: Vec<Column>, option: &str) -> Result<Vec<Column>> {
        ensure!(!columns.is_empty(), "{}: no column of numbers is left; choose with {option}", self.name);
        match columns.iter().find(|column| self.table.schema.is_counter(column)) {
            Some(counter) if columns.len() > 1 => bail!(
                "{}: column {counter} looks like a time or a counter; choose with {option} among {}, \
                 and add --reverse if the rows run newest first",
                self.name,
                listed(&columns)
            ),
            _ => Ok(columns),
        }
    }
}

/// Gives each real column in `columns` an imaginary part of zero.
pub fn promote_to_complex(columns: Vec<Column>) -> Vec<Column> {
    let add_zero_part = |column: Column| {
        let zero = column.part.is_none().then(|| Column { part: Some(Part::Zero), ..column.clone() });
        std::iter::once(column).chain(zero)
    };
    columns.into_iter().flat_map(add_zero_part).collect()
}

/// A pipe is a live stream if `can_stream` is set, and is otherwise read to its end.
fn open_input(path: &Path, can_stream: bool) -> io::Result<Input> {
    let mut pipe: Box<dyn Read + Send> = Box::new(io::stdin());
    if !output::is_standard(path) {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            return Ok(Input { bytes: Box::new(file), byte_count: Some(metadata.len()) });
        }
        pipe = Box::new(file);
    }
    if can_stream {
        return Ok(Input { bytes: Box::new(LiveStream::new(pipe)), byte_count: None });
    }
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
