//! Delimited text files.

mod decoder;
mod dialect;
mod header;
mod layout;
mod number;
mod records;
mod series;
#[cfg(test)]
mod tests;

use std::ops::Range;

use anyhow::{Result, ensure};

use super::{Format, HEAD_ROWS, INVALID, Input, Next, RowReader, Schema, Selector, Value, quote_excerpt};
use decoder::LineBuffer;
use layout::Layout;
pub use number::Decimal;
use number::FieldKind;
pub use records::Delimiter;
use records::{Record, RecordParser};

/// The layout is inferred from the lines that start within this many bytes.
const HEAD_BYTES: usize = 4 << 20;

struct TextReader {
    layout: Layout,
    buffer: LineBuffer,
    consumed_bytes: usize,
    parser: RecordParser,
    record: Record,
    /// The lines of the rows before `record` that have only empty fields. At the end of a file, such rows are ignored.
    empty_lines: Range<u64>,
    /// Whether `record` is waiting for `empty_lines` to be read first.
    is_record_deferred: bool,
    /// The decimal mark of each column. A column of integers takes the first mark that it contains.
    marks: Vec<Option<Decimal>>,
}

pub(super) fn open(input: Input, format: &Format, requested: &[Selector]) -> Result<(Schema, Box<dyn RowReader>)> {
    let mut buffer = LineBuffer::new(input.bytes);
    let header_lines = format.header_lines.unwrap_or(0);
    let mut layout = loop {
        buffer.read_more(0)?;
        let (head, is_full) = limit_head(buffer.get_lines(), header_lines);
        if is_full || buffer.is_exhausted {
            break Layout::infer(head, format, requested)?;
        }
        if input.byte_count.is_none()
            && let Ok(layout) = Layout::infer(head, format, requested)
            && is_conclusive(&layout)
        {
            break layout;
        }
    };
    if series::is_possible(&layout, requested) {
        // A live stream whose first column is requested is answered without waiting for a second row.
        let can_wait = input.byte_count.is_some() || requested.is_empty();
        let has_one_row = |lines: &str| {
            lines.lines().skip(layout.rows[0].line_number as usize).all(|line| !records::is_content(line))
        };
        while can_wait
            && !buffer.is_exhausted
            && has_one_row(buffer.get_lines())
            && buffer.get_lines().len() < 8 * HEAD_BYTES
        {
            buffer.read_more(0)?;
        }
        if buffer.is_exhausted && has_one_row(buffer.get_lines()) {
            return Ok(series::open(layout.rows.remove(0), format));
        }
    }
    let first_line = Some(layout.rows[0].line_number);
    let schema = Schema { columns: layout.describe_columns()?, first_line, ..Schema::default() };
    let reader = TextReader {
        parser: RecordParser::new(layout.delimiter, header_lines),
        marks: vec![format.decimal; layout.count_columns()],
        layout,
        buffer,
        consumed_bytes: 0,
        record: Record::default(),
        empty_lines: 0..0,
        is_record_deferred: false,
    };
    Ok((schema, Box::new(reader)))
}

/// The part of `lines` from which the layout is inferred, and whether it has reached its limit.
fn limit_head(lines: &str, header_lines: u64) -> (&str, bool) {
    let (mut length, mut row_count) = (0, 0);
    for (line_number, line) in (1..).zip(lines.split_inclusive('\n')) {
        length += line.len();
        row_count += usize::from(line_number > header_lines && records::is_content(line));
        if row_count == HEAD_ROWS || length >= HEAD_BYTES {
            return (&lines[..length], true);
        }
    }
    (lines, false)
}

/// Whether the lines that a live stream has sent so far determine its layout.
fn is_conclusive(layout: &Layout) -> bool {
    // Rows that start with text may be settings, such as `rate,1000`.
    layout.kinds[0] != FieldKind::Text || !layout.names.is_empty() || layout.rows.len() >= 32
}

impl TextReader {
    /// Reads the next record that has fields and is not above the first row.
    fn read_record(&mut self, wait: bool) -> Result<Next> {
        loop {
            let lines = &self.buffer.get_lines()[self.consumed_bytes..];
            if let Some(length) = self.parser.parse_record(lines, &mut self.record)? {
                self.consumed_bytes += length;
                if self.record.count_fields() > 0 && self.record.line_number >= self.layout.rows[0].line_number {
                    return Ok(Next::Ready);
                }
            } else if self.buffer.is_exhausted {
                ensure!(lines.is_empty(), records::describe_open_quote(self.parser.line_count + 1));
                return Ok(Next::End);
            } else if wait {
                self.buffer.read_more(std::mem::take(&mut self.consumed_bytes))?;
            } else {
                return Ok(Next::Pending);
            }
        }
    }

    /// Whether the table ends in text columns, and only those differ in the current row.
    fn differs_only_in_text(&self) -> bool {
        let data_count = self.layout.kinds.iter().rposition(|kind| kind.is_data()).map_or(0, |last| last + 1);
        let mut kinds = self.record.iter_fields().map(FieldKind::classify);
        self.layout.count_columns() > data_count
            && kinds.by_ref().take(data_count).eq(self.layout.kinds[..data_count].iter().copied())
            && kinds.next().is_none_or(|kind| kind == FieldKind::Text)
    }
}

impl RowReader for TextReader {
    fn select_columns(&mut self, indices: &[usize], _schema: &Schema) -> Result<()> {
        let Layout { rows, delimiter, .. } = &self.layout;
        let table_mark = rows.iter().flat_map(Record::iter_fields).find_map(Decimal::infer);
        for &index in indices {
            if self.marks[index].is_none() {
                self.marks[index] = dialect::infer_decimal(rows, index, *delimiter, table_mark)?;
            }
        }
        Ok(())
    }

    fn advance(&mut self, wait: bool) -> Result<Next> {
        if self.is_record_deferred {
            self.empty_lines.start += 1;
            self.is_record_deferred = !self.empty_lines.is_empty();
            return Ok(Next::Ready);
        }
        loop {
            let next = self.read_record(wait)?;
            if next != Next::Ready || self.record.count_fields() == 1 || self.record.find_first_character().is_some() {
                self.is_record_deferred = next == Next::Ready && !self.empty_lines.is_empty();
                return Ok(next);
            }
            if self.empty_lines.is_empty() {
                self.empty_lines = self.record.line_number..self.record.line_number;
            }
            self.empty_lines.end += 1;
        }
    }

    fn validate_row(&self) -> Result<(), String> {
        if self.is_record_deferred {
            return Err("every value is missing".into());
        }
        if self.record.find_first_character().is_some_and(char::is_alphabetic)
            && let Some(label) = self.record.iter_fields().find(|field| !field.is_empty())
            && is_summary_label(label)
            && !self.layout.rows[0].iter_fields().any(is_summary_label)
        {
            return Err(format!("{} labels a summary of the rows", quote_excerpt(label)));
        }
        // With an extra field, or a missing one between spaces, the other fields may have moved.
        let (expected, found) = (self.layout.count_columns(), self.record.count_fields());
        let has_extra = (expected..found).any(|index| !self.record.get_field(index).is_empty());
        match has_extra || (found < expected && self.layout.delimiter == Delimiter::Space) {
            true if !self.differs_only_in_text() => Err(format!("expected {expected} fields, found {found}")),
            _ => Ok(()),
        }
    }

    fn read_value(&mut self, index: usize) -> Value {
        let (field, mark) = (self.record.get_field(index), &mut self.marks[index]);
        if mark.is_none() {
            *mark = Decimal::infer(field);
        }
        mark.unwrap_or(Decimal::Point).parse(field).unwrap_or(INVALID)
    }

    fn describe_parse_error(&self, index: usize) -> Option<String> {
        self.marks[index].unwrap_or(Decimal::Point).describe_error(self.record.get_field(index))
    }

    fn describe_position(&self) -> String {
        format!("line {}", if self.is_record_deferred { self.empty_lines.start } else { self.record.line_number })
    }
}

fn is_summary_label(field: &str) -> bool {
    const LABELS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    LABELS.iter().any(|label| field.trim_end_matches(':').eq_ignore_ascii_case(label))
}
