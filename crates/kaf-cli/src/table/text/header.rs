//! Finds the column names among the lines above the rows.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::layout::Layout;
use super::number::FieldKind;
use super::records::{Delimiter, RecordParser, strip_comment_marker};
use crate::table::Selector;

/// The number of `requested` names that match one of `fields`.
pub fn count_matches<'a>(fields: impl Iterator<Item = &'a str> + Clone, requested: &[Selector]) -> usize {
    // A few names suffice to identify the header.
    let names = requested.iter().filter(|selector| matches!(selector, Selector::Name(_))).take(8);
    names.filter(|selector| fields.clone().any(|field| selector.matches_name(field))).count()
}

/// The names in the best candidate among the lines of `head` above the rows, or none.
pub fn find_names(head: &str, layout: &Layout, requested: &[Selector]) -> Vec<String> {
    let mut preamble: Vec<&str> = head.lines().take(layout.rows[0].line_number as usize).collect();
    let has_row_names = has_row_names(layout, preamble.pop().unwrap_or_default());
    let column_count = layout.kinds.iter().rposition(|&kind| kind != FieldKind::Empty).map_or(0, |last| last + 1);
    // NumPy writes any header that it is given, so a comment's delimiter may differ from that of the rows.
    let delimiters = [layout.delimiter, Delimiter::Comma, Delimiter::Space, Delimiter::Tab];
    let mut parsers = delimiters.map(|delimiter| RecordParser::new(delimiter, 0));
    let last_text_index = preamble.iter().rposition(|line| line.contains(char::is_alphabetic));
    let candidates = preamble.iter().enumerate().filter_map(|(index, line)| {
        let comment = strip_comment_marker(line);
        let is_strict = comment.is_some() || layout.delimiter == Delimiter::Space;
        let names = parsers[..if is_strict { 4 } else { 1 }].iter_mut().find_map(|parser| {
            let mut names = split_names(parser, comment.unwrap_or(line), is_strict, column_count);
            if has_row_names && comment.is_none() && names.len() + 1 == column_count && index + 1 == preamble.len() {
                names.insert(0, String::new());
            }
            (names.len() == column_count || (!is_strict && names.len() > column_count)).then_some(names)
        })?;
        let match_count = count_matches(names.iter().map(String::as_str), requested);
        // An oscilloscope numbers its channels after `x-axis`.
        let number_count =
            names.iter().filter(|name| FieldKind::classify(name).is_data() && names[0] != "x-axis").count();
        // A comment is prose, unless it directly precedes the rows and consists of names.
        let is_adjacent = Some(index) == last_text_index && index + 2 >= preamble.len();
        let is_prose =
            comment.is_some() && match_count == 0 && (!is_adjacent || number_count > 0 || line.contains([':', '=']));
        let distinct_count = names.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len();
        let rank = (Reverse(match_count), names.len() - distinct_count, number_count, comment.is_some());
        (!is_prose && distinct_count > 0).then_some((rank, names))
    });
    // Of equal candidates the first is chosen, because units follow their names.
    candidates.min_by_key(|(rank, _)| *rank).map(|(_, names)| names).unwrap_or_default()
}

fn split_names(parser: &mut RecordParser, line: &str, joins_units: bool, column_count: usize) -> Vec<String> {
    let record = parser.split_line(line);
    let mut names: Vec<String> = record.iter_fields().map(|name| name.trim_end_matches(',').into()).collect();
    if joins_units && names.len() > column_count {
        // Between spaces, a unit in brackets belongs to the name before it.
        names = names.chunk_by(|_, next| next.starts_with(['(', '['])).map(|words| words.join(" ")).collect();
    }
    while names.len() > column_count && names.pop_if(|name| name.is_empty()).is_some() {}
    names
}

/// Whether the first column has row names, for which R's `write.table` writes no column name.
fn has_row_names(layout: &Layout, first_line: &str) -> bool {
    let is_numbered = (1..).zip(&layout.rows).all(|(number, row): (usize, _)| row.get_field(0) == number.to_string());
    let is_quoted = first_line.starts_with('"') && !first_line.ends_with('"');
    layout.kinds.last().is_some_and(|kind| kind.is_value()) && (is_numbered || is_quoted)
}
