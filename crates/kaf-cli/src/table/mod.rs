//! Reads columns of numbers from text and binary files.

mod binary;
mod format;
mod schema;
mod text;
mod time_order;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Result, bail};
use kaf_core::catalogue::MAX_MAGNITUDE;

pub use format::{FileType, Format};
pub use schema::{Column, Part, Schema, Selector, listed};

/// The most columns that a table may have.
const MAX_COLUMNS: usize = 100_000;
/// The most rows that are inspected to infer a layout or a time order.
const HEAD_ROWS: usize = 1000;

/// The contents of a field. A real field has an imaginary part of zero.
type Value = num_complex::Complex64;
const INVALID: Value = Value::new(f64::NAN, f64::NAN);

/// The result of a request for the next row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Ready,
    /// The row has not arrived, and the caller did not ask to wait.
    Pending,
    End,
}

/// An opened file or stream.
pub struct Input {
    pub bytes: Box<dyn Read>,
    /// The size of a regular file, or `None` for a live stream.
    pub byte_count: Option<u64>,
}

/// A cursor over the rows of one file format. Columns are identified by their index from 0.
trait RowReader {
    /// Prepares to read the columns `indices`.
    fn select_columns(&mut self, _indices: &[usize], _schema: &Schema) -> Result<()> {
        Ok(())
    }

    /// Moves to the next row. Without `wait`, it does not block.
    fn advance(&mut self, wait: bool) -> Result<Next>;

    /// Fails if no field of the current row is reliable.
    fn validate_row(&self) -> Result<(), String> {
        Ok(())
    }

    /// The value in the current row, or [`INVALID`] if it cannot be parsed.
    fn read_value(&mut self, index: usize) -> Value;

    fn describe_parse_error(&self, _index: usize) -> Option<String> {
        None
    }

    /// The position of the current row in the file, such as `line 7`.
    fn describe_position(&self) -> String;
}

/// A table that is read row by row.
pub struct Table {
    pub schema: Schema,
    reader: Box<dyn RowReader>,
    selected: Vec<Column>,
    missing_codes: Vec<f64>,
}

impl Table {
    /// Reads enough of `input` to determine its schema. `requested` helps to locate the header of a text file.
    pub fn open(mut input: Input, path: &Path, format: &Format, requested: &[Selector]) -> Result<Self> {
        let (schema, reader) = match format.resolve_file_type(path) {
            FileType::Text => text::open(input, format, requested)?,
            FileType::Npy => binary::numpy::open_npy(input.read_all()?)?,
            FileType::Npz => binary::numpy::open_npz(input.read_all()?)?,
            FileType::Mat => match input.read_all()? {
                bytes if binary::matlab::is_binary(&bytes) => binary::matlab::open(bytes)?,
                // MATLAB's `save -ascii` and Octave's default `save` write text under this extension.
                bytes => text::open(Input::from(bytes), format, requested)?,
            },
            FileType::Wav => binary::wav::open(input)?,
            FileType::Sigmf => binary::iq::open_sigmf(path)?,
            FileType::SigmfArchive => bail!("extract the SigMF archive with `tar xf`, and pass its .sigmf-meta file"),
            FileType::Raw(sample_type) => binary::iq::open_raw(input, sample_type)?,
        };
        if format.reverse.is_none() {
            schema.check_time_order()?;
        }
        Ok(Self { schema, reader, selected: Vec::new(), missing_codes: format.parse_missing_codes() })
    }

    /// Sets the columns that [`read_row`](Self::read_row) reads.
    pub fn select_columns(&mut self, columns: &[Column]) -> Result<()> {
        self.selected = columns.to_vec();
        let indices: Vec<usize> = columns.iter().map(|column| column.number - 1).collect();
        self.reader.select_columns(&indices, &self.schema)
    }

    /// Moves to the next row. Without `wait`, it does not block.
    pub fn advance(&mut self, wait: bool) -> Result<Next> {
        self.reader.advance(wait)
    }

    /// The position of the current row in the file, such as `line 7`.
    pub fn describe_position(&self) -> String {
        self.reader.describe_position()
    }

    /// Appends a number for each selected column to `numbers`. An invalid or missing value is appended as NaN, and
    /// the first is described in the error.
    pub fn read_row(&mut self, numbers: &mut Vec<f64>) -> Result<(), String> {
        if let Err(cause) = self.reader.validate_row() {
            numbers.resize(numbers.len() + self.selected.len(), f64::NAN);
            return Err(format!("{}: {cause}", self.describe_position()));
        }
        let mut result = Ok(());
        let mut value = INVALID;
        for column in &self.selected {
            if !column.is_second_part() {
                value = self.reader.read_value(column.number - 1);
                if let Some(defect) = find_defect(value, column, &self.missing_codes) {
                    result = result.and_then(|()| Err(self.describe_defect(defect, value, column)));
                    value = INVALID;
                }
            }
            numbers.push(if column.is_second_part() { value.im } else { value.re });
        }
        result
    }

    #[cold]
    fn describe_defect(&self, defect: Defect, value: Value, column: &Column) -> String {
        let cause = match defect {
            Defect::MissingCode => format!("{} is a --missing code", value.re),
            Defect::Complex => "found a complex value in a real column".into(),
            Defect::OutOfRange if value.is_finite() => format!("the value is beyond the limit of ±{MAX_MAGNITUDE:e}"),
            Defect::OutOfRange => self.reader.describe_parse_error(column.number - 1).unwrap_or_else(|| {
                format!("\"{}\" is not a finite number", if value.re.is_finite() { value.im } else { value.re })
            }),
        };
        format!("{}, column {column}: {cause}", self.describe_position())
    }
}

/// The reason why a value cannot be used.
enum Defect {
    MissingCode,
    OutOfRange,
    Complex,
}

fn find_defect(value: Value, column: &Column, missing_codes: &[f64]) -> Option<Defect> {
    if missing_codes.iter().any(|&code| code == value.re && (value.im == 0.0 || value.im == code)) {
        Some(Defect::MissingCode)
    } else if value.re.abs() <= MAX_MAGNITUDE && value.im.abs() <= MAX_MAGNITUDE {
        (value.im != 0.0 && column.part.is_none()).then_some(Defect::Complex)
    } else {
        Some(Defect::OutOfRange)
    }
}

impl Input {
    fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.byte_count.unwrap_or(0).try_into()?)?;
        self.bytes.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl From<Vec<u8>> for Input {
    fn from(bytes: Vec<u8>) -> Self {
        Self { byte_count: Some(bytes.len() as u64), bytes: Box::new(Cursor::new(bytes)) }
    }
}

/// The start of `text`, quoted and escaped for a message.
fn quote_excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    match text.trim().char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{:?}…", &text.trim()[..end]),
        None => format!("{:?}", text.trim()),
    }
}
