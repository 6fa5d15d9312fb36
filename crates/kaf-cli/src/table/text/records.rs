//! Splits lines into records of fields.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use csv_core::ReadRecordResult;

use super::number::{Decimal, is_spreadsheet_error};
use crate::table::quote_excerpt;

/// The most line ends in the quoted fields of one record.
const MAX_QUOTED_LINES: u64 = 100;

/// The separator of the fields in a row.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[repr(u8)]
pub enum Delimiter {
    #[value(alias = ",")]
    Comma = b',',
    #[value(alias = ";")]
    Semicolon = b';',
    #[value(alias = "\t")]
    Tab = b'\t',
    #[value(alias = "|")]
    Pipe = b'|',
    #[value(alias = " ")]
    Space = b' ',
}

/// The fields of a line, or of several lines if a quoted field contains a line end.
#[derive(Clone, Default)]
pub struct Record {
    /// The number of the first line, from 1.
    pub line_number: u64,
    text: String,
    ends: Vec<usize>,
}

impl Record {
    /// A blank line or a comment has no fields.
    pub fn count_fields(&self) -> usize {
        self.ends.len()
    }

    /// The field at `index` without padding, or an empty string if there is none.
    #[inline]
    pub fn get_field(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let field = &self.text[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..end];
        if let [b'-' | b'0'..=b'9', .., b'0'..=b'9'] = field.as_bytes() {
            return field;
        }
        let field = field.trim();
        // The parser keeps the quotation marks of a field that has padding before them.
        field.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(field)
    }

    /// The first character in any field, or `None` if all are empty.
    #[inline]
    pub fn find_first_character(&self) -> Option<char> {
        self.text.chars().find(|c| !c.is_whitespace())
    }

    pub fn iter_fields(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|index| self.get_field(index))
    }
}

pub struct RecordParser {
    delimiter: Delimiter,
    csv: csv_core::Reader,
    output: Vec<u8>,
    ends: Vec<usize>,
    /// A quoted field cannot continue past the end of one of the first `header_lines` lines.
    header_lines: u64,
    pub line_count: u64,
    /// The name of the variable in a file from Octave's `save`.
    octave_variable: Option<String>,
    /// The name in the previous comment, if that may start a variable.
    name_comment: Option<String>,
}

impl RecordParser {
    pub fn new(delimiter: Delimiter, header_lines: u64) -> Self {
        let csv = csv_core::ReaderBuilder::new().delimiter(delimiter as u8).build();
        Self {
            delimiter,
            csv,
            output: Vec::new(),
            ends: vec![0],
            header_lines,
            line_count: 0,
            octave_variable: None,
            name_comment: None,
        }
    }

    /// Parses the first record in `lines`, and returns its length, or `None` if it is incomplete.
    pub fn parse_record(&mut self, lines: &str, record: &mut Record) -> Result<Option<usize>> {
        let line_number = self.line_count + 1;
        record.line_number = line_number;
        for (line_count, index) in (1..).zip(memchr::memchr_iter(b'\n', lines.as_bytes())) {
            let text = &lines[..=index];
            let is_row_of_tabs = || self.delimiter == Delimiter::Tab && text.contains('\t') && text.trim().is_empty();
            if !(is_content(text) || is_row_of_tabs()) {
                self.check_octave_comment(text)?;
                record.ends.clear();
            } else if !self.split_fields(text, record) && line_number > self.header_lines {
                ensure!(line_count <= MAX_QUOTED_LINES, describe_open_quote(line_number));
                continue;
            }
            // Two stray quotation marks would otherwise join the rows between them into one field.
            let is_row = |line: &&str| {
                let fields = || line.split(self.delimiter as u8 as char).map(str::trim);
                fields().count() >= record.count_fields()
                    && fields().any(|field| Decimal::parse_either(field).is_some())
            };
            ensure!(line_count == 1 || text.lines().filter(is_row).count() < 2, describe_open_quote(line_number));
            self.line_count += line_count;
            return Ok(Some(text.len()));
        }
        Ok(None)
    }

    /// Splits `line`, which has no line end.
    pub fn split_line(&mut self, line: &str) -> Record {
        let mut record = Record::default();
        self.split_fields(&format!("{line}\n"), &mut record);
        record
    }

    /// Splits `text`, which ends in LF. Returns false if a quoted field is still open.
    fn split_fields(&mut self, text: &str, record: &mut Record) -> bool {
        let is_spaced = self.delimiter == Delimiter::Space;
        let text = if is_spaced { normalize_spaces(text) } else { text.into() };
        self.output.resize(self.output.len().max(text.len()), 0);
        let (result, byte_count, field_count) = loop {
            self.csv.reset();
            match self.csv.read_record(text.as_bytes(), &mut self.output, &mut self.ends) {
                (ReadRecordResult::OutputEndsFull, ..) => self.ends.resize(2 * self.ends.len(), 0),
                (result, _, byte_count, field_count) => break (result, byte_count, field_count),
            }
        };
        record.text.clear();
        record.text += str::from_utf8(&self.output[..byte_count]).expect("only ASCII characters were removed");
        record.ends.clear();
        record.ends.extend_from_slice(&self.ends[..field_count]);
        if is_spaced {
            // Between spaces, an open quotation mark extends to the end of its line.
            record.ends.push(byte_count);
            // A run of spaces is one delimiter.
            record.ends.dedup();
            if let [0, _, ..] = record.ends[..] {
                record.ends.remove(0);
            }
        }
        is_spaced || result == ReadRecordResult::Record
    }

    /// Octave separates variables only by comments, and writes the sizes of some types among their values.
    fn check_octave_comment(&mut self, comment: &str) -> Result<()> {
        const REMEDY: &str = "write the file with `save -v7`";
        let previous_name =
            std::mem::replace(&mut self.name_comment, comment.strip_prefix("# name: ").map(quote_excerpt));
        if let Some(name) = previous_name.filter(|_| comment.starts_with("# type: ")) {
            if let Some(first) = self.octave_variable.replace(name.clone()) {
                bail!("the file has the Octave variables {first} and {name}; {REMEDY}");
            }
        } else if let Some(name) = &self.octave_variable {
            let is_matrix = !["# ndims:", "# nnz:", "# base,", "# length:"].iter().any(|key| comment.starts_with(key));
            ensure!(is_matrix, "the Octave variable {name} is not a floating-point matrix; {REMEDY}");
        }
        Ok(())
    }
}

/// Prepares a space-delimited `line`: removes a trailing comment, replaces tabs, and joins the parts of `1 + 2i`.
fn normalize_spaces(line: &str) -> Cow<'_, str> {
    if memchr::memchr3(b'\t', b'#', b'i', line.as_bytes()).is_none() {
        return line.trim_start_matches(' ').into();
    }
    let line = line.replace('\t', " ");
    let fields = line.split_once(" # ").map(|(fields, _)| fields).filter(|fields| !fields.contains('"'));
    let fields = fields.unwrap_or(&line).trim_end();
    match fields.strip_suffix('i').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit())) {
        true => (fields.replace(" + ", "+").replace(" - ", "-") + "\n").into(),
        false => format!("{fields}\n").into(),
    }
}

pub fn describe_open_quote(line_number: u64) -> String {
    format!("line {line_number} opens a quotation mark that is not closed in the same row")
}

/// The text of `line` after its marker, if it is a comment.
pub fn strip_comment_marker(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let marker = ["#", "%", "//", "```"].into_iter().find(|marker| line.starts_with(marker))?;
    let first_field = line.split([',', ';', '|', '\t', ' ', '\n']).next()?;
    (!is_spreadsheet_error(first_field)).then(|| line.trim_start_matches(marker))
}

/// Whether `line` is neither blank nor a comment.
#[inline]
pub fn is_content(line: &str) -> bool {
    line.trim_ascii_start().starts_with(|c: char| c.is_ascii_digit() || c == '-')
        || (!line.chars().all(|c| c.is_whitespace() || c == '\x1a') && strip_comment_marker(line).is_none())
}
