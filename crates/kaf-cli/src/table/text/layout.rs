//! Infers where the rows of a text file start, and what its columns contain.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::number::{Decimal, FieldKind};
use super::records::{Delimiter, Record, RecordParser, describe_open_quote, is_content};
use super::{dialect, header};
use crate::table::schema::{ColumnInfo, ValueType};
use crate::table::time_order::Trend;
use crate::table::{Format, MAX_COLUMNS, Selector, quote_excerpt};

/// The structure of a file, according to its first lines.
pub struct Layout {
    pub delimiter: Delimiter,
    /// The kind of each field of a typical row.
    pub kinds: Vec<FieldKind>,
    /// Empty if there is no header. It may be longer than `kinds`.
    pub names: Vec<String>,
    /// The rows among the first lines. There is at least one.
    pub rows: Vec<Record>,
}

/// A record with the kinds of its fields.
struct Line {
    record: Record,
    kinds: Vec<FieldKind>,
}

impl Layout {
    /// Infers the layout from `head`, the first lines of a file.
    pub fn infer(head: &str, format: &Format, requested: &[Selector]) -> Result<Self> {
        let header_lines = format.header_lines.unwrap_or(0);
        let text_lines: Vec<_> =
            (1..).zip(head.lines()).filter(|&(number, line)| number > header_lines && is_content(line)).collect();
        let delimiter = match format.delimiter {
            Some(delimiter) => delimiter,
            None => dialect::infer_delimiter(&text_lines, format.decimal, requested)?,
        };
        let (mut parser, mut record, mut unparsed) =
            (RecordParser::new(delimiter, header_lines), Record::default(), head);
        let mut lines = Vec::new();
        while let Some(length) = parser.parse_record(unparsed, &mut record)? {
            unparsed = &unparsed[length..];
            if record.count_fields() > 0 && record.line_number > header_lines {
                lines.push(Line {
                    kinds: record.iter_fields().map(FieldKind::classify).collect(),
                    record: record.clone(),
                });
            }
        }
        let kinds = infer_kinds(&lines).with_context(|| match text_lines.last() {
            _ if !unparsed.is_empty() => describe_open_quote(parser.line_count + 1),
            Some((number, line)) => format!("found no rows of numbers; line {number} is {}", quote_excerpt(line)),
            None => "there are no rows".into(),
        })?;
        let first_index = if format.header_lines.is_some() { 0 } else { find_first_row(&lines, &kinds, requested)? };
        let rows: Vec<Record> = lines.drain(first_index..).map(|line| line.record).collect();
        let mut layout = Self { delimiter, kinds, names: Vec::new(), rows };
        layout.names = header::find_names(head, &layout, requested);
        Ok(layout)
    }

    pub fn count_columns(&self) -> usize {
        self.kinds.len().max(self.names.len())
    }

    pub fn describe_columns(&self) -> Result<Vec<ColumnInfo>> {
        ensure!(
            self.count_columns() <= MAX_COLUMNS,
            "there are {} columns, and the limit is {MAX_COLUMNS}",
            self.count_columns()
        );
        let describe = |index: usize| {
            let fields = self.rows.iter().map(|row| row.get_field(index));
            let mut column =
                describe_column(fields.clone(), self.kinds.get(index).copied().unwrap_or(FieldKind::Empty));
            column.name = self.names.get(index).filter(|name| !name.is_empty()).cloned();
            // R and pandas write row labels in an unnamed first column.
            let is_integer = |field: &str| field.parse::<u64>().is_ok();
            if index == 0 && column.name.is_none() && self.names.len() > 1 && fields.clone().all(is_integer) {
                (column.value_type, column.trend) = (ValueType::Other, Trend::None);
            }
            column
        };
        Ok((0..self.count_columns()).map(describe).collect())
    }
}

/// Describes an unnamed column from its first `fields`, most of which are of `kind`.
pub fn describe_column<'a>(fields: impl Iterator<Item = &'a str> + Clone, kind: FieldKind) -> ColumnInfo {
    let values = || fields.clone().filter_map(Decimal::parse_either).filter(|value| !value.re.is_nan());
    let is_complex = |field: &str| field.ends_with(['i', 'j', ')']) && Decimal::parse_either(field).is_some();
    let (value_type, trend) = match kind {
        FieldKind::Number if fields.clone().any(is_complex) => (ValueType::Complex, Trend::None),
        FieldKind::Number => {
            (ValueType::Real, Trend::from_numbers(&values().map(|value| value.re).collect::<Vec<_>>()))
        }
        FieldKind::Boolean => (ValueType::Boolean, Trend::None),
        _ => (ValueType::Other, Trend::from_dates(fields)),
    };
    ColumnInfo { value_type, trend, ..ColumnInfo::default() }
}

/// The most common number of fields in a line that has a value, and the most common kind of each field.
fn infer_kinds(lines: &[Line]) -> Option<Vec<FieldKind>> {
    let mut rows: Vec<&Line> = lines.iter().filter(|line| line.kinds.iter().any(|kind| kind.is_value())).collect();
    let field_count = find_mode(rows.iter().map(|row| row.kinds.len()))?;
    rows.retain(|row| row.kinds.len() == field_count);
    (0..field_count).map(|index| find_mode(rows.iter().map(|row| row.kinds[index]))).collect()
}

/// The most common item. Later items have more weight, because titles come first.
fn find_mode<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut weights = BTreeMap::new();
    for (index, item) in items.enumerate() {
        *weights.entry(item).or_insert(0) += index + 2;
    }
    weights.into_iter().max_by_key(|&(_, weight)| weight).map(|(item, _)| item)
}

/// The index of the first row. An invalid row counts, so that it is reported instead of skipped.
fn find_first_row(lines: &[Line], kinds: &[FieldKind], requested: &[Selector]) -> Result<usize> {
    use FieldKind::{Boolean, Empty, Number, Text};
    // The numbers of data fields and of text fields, in the columns that contain data.
    let count_fields = |line: &Line| {
        let pairs = line.kinds.iter().zip(kinds).filter(|(field, column)| column.is_data() && **field != Empty);
        let text_count = pairs.clone().filter(|pair| matches!(pair, (Text, _) | (Boolean, Number))).count();
        (pairs.count() - text_count, text_count)
    };
    let is_full = |line: &Line| line.kinds.len() == kinds.len();
    let is_typical = |line: &Line| {
        is_full(line) && line.kinds.iter().zip(kinds).all(|(field, column)| field == column || !column.is_data())
    };
    let data_column_count = kinds.iter().filter(|kind| kind.is_data()).count();
    let is_header = |line: &Line| is_full(line) && 2 * count_fields(line).1 > data_column_count;
    let has_requested_name =
        |line: &Line| count_fields(line).1 > 0 && header::count_matches(line.record.iter_fields(), requested) > 0;

    // A header below a typical line is a repeated header, unless that line may be a setting such as `rate,1000`.
    let named_index = lines
        .iter()
        .position(has_requested_name)
        .filter(|&index| kinds[0] == Text || !lines[..index].iter().any(is_typical));
    let start = named_index.map_or(0, |index| index + 1);
    let find_line = |predicate: &dyn Fn(&Line) -> bool| (start..lines.len()).find(|&index| predicate(&lines[index]));
    let anchor = find_line(&is_typical).or_else(|| find_line(&|line| matches!(count_fields(line), (1.., 0))));
    let anchor = anchor.context("there are no rows below the header")?;
    let header_index = named_index.or(lines[..anchor].iter().position(is_header)).unwrap_or(anchor);
    let is_row = |index: usize| match (&lines[index], count_fields(&lines[index])) {
        (line, _) if line.record.get_field(0).ends_with([':', '=']) => false,
        (line, (0, 0)) => is_full(line) && index > header_index,
        (line, (data_count, 0)) => data_count == data_column_count || !line.kinds.contains(&Text),
        // In a single column, `about 12` under the header is an invalid value rather than a unit.
        (line, (0, _)) => kinds.len() == 1 && index > 0 && is_header(&lines[index - 1]) && line.kinds == [Text, Number],
        (line, (data_count, text_count)) => is_full(line) && (data_count >= text_count || line.kinds[0].is_data()),
    };
    let first = (start..anchor).rev().take_while(|&index| is_row(index)).last().unwrap_or(anchor);

    // With no header above them, lines that mix text and data are rows only if there are several that start with data.
    let has_text =
        |line: &&Line| count_fields(line).1 > 0 || line.kinds.iter().skip(kinds.len()).any(|&kind| kind == Text);
    let mixed: Vec<&Line> = lines[first..anchor].iter().filter(has_text).collect();
    if let Some(last) = mixed.last().filter(|_| header_index >= first) {
        let are_rows = mixed.len() > 1 && mixed.iter().all(|line| line.kinds[0].is_data());
        ensure!(are_rows, describe_ambiguity(&lines[first].record, &last.record));
    }

    // A data frame without column names is written under the header `0,1,2` or `,0,1`.
    if let (0, [top, next, ..], 2..) = (first, lines, kinds.len()) {
        let counts_from =
            |skip| top.record.iter_fields().skip(skip).enumerate().all(|(index, field)| field == index.to_string());
        if top.kinds[0] == Empty && kinds[0] != Empty && counts_from(1) {
            return Ok(1);
        }
        let has_fractions = next.record.iter_fields().all(|field| field.contains(['.', ',']));
        ensure!(!(kinds.len() > 2 && counts_from(0) && has_fractions), describe_ambiguity(&top.record, &top.record));
    }
    Ok(first)
}

/// The error for the lines from `first` to `last`, which may be a header or rows.
fn describe_ambiguity(first: &Record, last: &Record) -> String {
    format!(
        "line {number}: {} may be a header or a row; pass --header-lines {number} for a header, \
         or --header-lines {} for a row",
        quote_excerpt(&last.iter_fields().collect::<Vec<_>>().join(", ")),
        first.line_number - 1,
        number = last.line_number,
    )
}
