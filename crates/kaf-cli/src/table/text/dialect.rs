//! Infers the delimiter and the decimal mark.

use anyhow::{Result, bail, ensure};

use super::number::{Decimal, FieldKind};
use super::records::{Delimiter, Record, RecordParser};
use crate::table::{Selector, quote_excerpt};

/// The delimiter of `lines`, which are numbered and exclude blank lines and comments.
pub fn infer_delimiter(lines: &[(u64, &str)], decimal: Option<Decimal>, requested: &[Selector]) -> Result<Delimiter> {
    let rows: Vec<_> = lines.iter().filter(|(_, line)| line.contains(|c: char| c.is_ascii_digit())).collect();
    // Titles come first, so the second half is representative.
    let rows = &rows[rows.len() / 2..];
    let splits_most_rows = |delimiter: &Delimiter| {
        let mut parser = RecordParser::new(*delimiter, 0);
        let records = rows.iter().map(|(_, line)| parser.split_line(line)).filter(|record| {
            record.count_fields() > 1
                && !record.get_field(0).ends_with([',', ';'])
                && record.iter_fields().any(|field| FieldKind::classify(field).is_value())
        });
        2 * records.count() >= rows.len().max(1)
    };
    Ok(
        match [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Pipe, Delimiter::Comma]
            .into_iter()
            .find(splits_most_rows)
        {
            Some(Delimiter::Comma) if has_decimal_commas(lines, decimal, requested)? => Delimiter::Space,
            delimiter => delimiter.unwrap_or(Delimiter::Space),
        },
    )
}

/// Whether the commas in lines such as `12,5` are decimal marks rather than delimiters.
fn has_decimal_commas(lines: &[(u64, &str)], decimal: Option<Decimal>, requested: &[Selector]) -> Result<bool> {
    fn find_comma_words<'a>(rows: &[(u64, &'a str)]) -> impl Iterator<Item = &'a str> {
        rows.iter().flat_map(|(_, line)| line.split_whitespace()).filter(|word| word.contains(','))
    }
    let is_decimal = |word: &str| !word.ends_with(',') && !word.contains('.') && Decimal::Comma.parse(word).is_some();
    let has_number = |line: &str| {
        line.split([',', ' ', '\t']).any(|word| Decimal::Point.parse_real(word.trim_matches('"')).is_some())
    };
    let rows: Vec<_> = lines.iter().copied().filter(|(_, line)| has_number(line)).collect();
    let example = rows.iter().find(|&&row| find_comma_words(&[row]).any(is_decimal));
    let Some(&(line_number, example)) = example.filter(|_| find_comma_words(&rows[rows.len() / 2..]).all(is_decimal))
    else {
        return Ok(false);
    };
    if let Some(decimal) = decimal {
        return Ok(decimal == Decimal::Comma);
    }
    let header =
        lines.iter().rfind(|(number, line)| *number < line_number && !has_number(line)).map_or("", |line| line.1);
    let words: Vec<&str> = example.split_whitespace().collect();
    // An integer is not written as `-0` or `05`.
    let is_fraction = |word: &str| {
        word.split_once(',')
            .is_some_and(|(whole, fraction)| whole == "-0" || (fraction.len() > 1 && fraction.starts_with('0')))
    };
    Ok(match words.len() {
        2.. if words.iter().copied().all(|word| Decimal::parse_either(word).is_some())
            || example.matches(',').count() > 1 =>
        {
            true
        }
        // `Voltage, V` may be one name, but `time,count` is two.
        _ if header.contains(',') && !header.contains(", ") => false,
        _ if find_comma_words(&rows).any(is_fraction) => true,
        _ if header.contains(',') => false,
        1 if requested.iter().any(|selector| matches!(selector, Selector::Number(2) | Selector::Position(2))) => false,
        word_count if header.split_whitespace().count() == word_count => true,
        _ => bail!(
            "line {line_number}: {} may be two integers or one number with a decimal comma; \
             pass --decimal point for two, or --decimal comma for one",
            quote_excerpt(example)
        ),
    })
}

/// The decimal mark of the column `index`, or else `table_mark`. It is `None` if `rows` contain only integers.
pub fn infer_decimal(
    rows: &[Record],
    index: usize,
    delimiter: Delimiter,
    table_mark: Option<Decimal>,
) -> Result<Option<Decimal>> {
    let fields = rows.iter().map(|row| (row.line_number, row.get_field(index)));
    if let Some(mark) = fields.clone().find_map(|(_, field)| Decimal::infer(field)).or(table_mark) {
        return Ok(Some(mark));
    }
    let mut numbers = fields.filter(|(_, field)| !field.starts_with('(') && Decimal::parse_either(field).is_some());
    let Some((line_number, field)) = numbers.clone().find(|(_, field)| field.contains(['.', ','])) else {
        return Ok(None);
    };
    // Every mark is followed by three digits. Semicolons imply a decimal comma, unless there are also integers.
    let (mark, name) = if field.contains(',') { (Decimal::Comma, "comma") } else { (Decimal::Point, "point") };
    let is_ambiguous = match delimiter {
        Delimiter::Semicolon => mark == Decimal::Point || numbers.any(|(_, field)| !field.contains(['.', ','])),
        _ => mark == Decimal::Comma,
    };
    ensure!(
        !is_ambiguous,
        "line {line_number}, column {}: the {name} in {} may mark decimals or thousands; \
         pass --decimal {name}, or remove the thousands separators",
        index + 1,
        quote_excerpt(field)
    );
    Ok(Some(mark))
}
