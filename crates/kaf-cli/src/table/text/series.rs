//! A series that is saved as a single row.

use anyhow::Result;

use super::layout::{Layout, describe_column};
use super::number::{Decimal, FieldKind};
use super::records::Record;
use crate::table::{Format, INVALID, Next, RowReader, Schema, Selector, Value};

struct SeriesReader {
    record: Record,
    mark: Decimal,
    field_number: usize,
}

/// Whether the only row so far may be a series rather than one time step.
pub fn is_possible(layout: &Layout, requested: &[Selector]) -> bool {
    layout.rows.len() == 1
        && layout.names.is_empty()
        && layout.kinds.len() > 2
        && layout.kinds[0].is_value()
        && requested.iter().all(|selector| *selector == Selector::Number(1) || *selector == Selector::Position(1))
}

/// Presents the fields of `record` as the rows of one column.
pub fn open(record: Record, format: &Format) -> (Schema, Box<dyn RowReader>) {
    let columns = vec![describe_column(record.iter_fields(), FieldKind::Number)];
    let schema = Schema { columns, first_line: Some(record.line_number), ..Schema::default() };
    let mark = format.decimal.or_else(|| record.iter_fields().find_map(Decimal::infer)).unwrap_or(Decimal::Point);
    (schema, Box::new(SeriesReader { record, mark, field_number: 0 }))
}

impl RowReader for SeriesReader {
    fn advance(&mut self, _wait: bool) -> Result<Next> {
        self.field_number += 1;
        // An empty last field comes from a trailing delimiter.
        let has_value =
            self.field_number < self.record.count_fields() || !self.record.get_field(self.field_number - 1).is_empty();
        Ok(if has_value { Next::Ready } else { Next::End })
    }

    fn read_value(&mut self, _index: usize) -> Value {
        self.mark.parse(self.record.get_field(self.field_number - 1)).unwrap_or(INVALID)
    }

    fn describe_parse_error(&self, _index: usize) -> Option<String> {
        self.mark.describe_error(self.record.get_field(self.field_number - 1))
    }

    fn describe_position(&self) -> String {
        format!("line {}, field {}", self.record.line_number, self.field_number)
    }
}
