//! Detects time columns, and rows that run newest first.

use std::cmp::Ordering;

use anyhow::{Result, bail};

use super::schema::{Column, Schema, ValueType, strip_unit};

/// The direction of a column's values in the first rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trend {
    #[default]
    None,
    Increasing,
    Decreasing,
    /// Decreasing by a constant step, as a reversed counter does.
    DecreasingUniformly,
    /// Dates or Unix timestamps, newest first.
    DecreasingTime,
}

impl Trend {
    /// The trend of a numeric column.
    pub fn from_numbers(values: &[f64]) -> Self {
        const MIN_VALUES: usize = 8;
        if values.len() < MIN_VALUES || values[0] == values[values.len() / 2] {
            return Self::None;
        }
        let (first, last) = (values[0], values[values.len() - 1]);
        let mean_step = (last - first) / (values.len() - 1) as f64;
        // The years 1998 to 2065 in seconds, milliseconds, microseconds or nanoseconds, or a date as YYYYMMDD.
        let is_timestamp = |value: f64| {
            [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (0.9e9..3e9).contains(&(value / unit)))
                || ((1.9e7..2.1e7).contains(&value) && value.fract() == 0.0 && value % 1e4 <= 1231.0)
        };
        if values.is_sorted() {
            Self::Increasing
        } else if !values.iter().rev().is_sorted() {
            Self::None
        } else if values.iter().copied().all(is_timestamp) {
            Self::DecreasingTime
        } else if values.windows(2).all(|pair| ((pair[1] - pair[0]) / mean_step - 1.0).abs() < 0.01) {
            Self::DecreasingUniformly
        } else {
            Self::Decreasing
        }
    }

    /// The trend of a column of dates or times of day, under the field order that makes it the most monotonic.
    pub fn from_dates<'a>(fields: impl Iterator<Item = &'a str>) -> Self {
        /// The indices of the year, month and day.
        const FIELD_ORDERS: [[usize; 3]; 3] = [[0, 1, 2], [2, 1, 0], [2, 0, 1]];
        let dates: Vec<_> = fields.filter_map(parse_date_fields).collect();
        let count_steps = |direction: Ordering| {
            let counts = FIELD_ORDERS.map(|order| {
                let to_key = |date: &[u64; 7]| (order.map(|index| date[index]), *date);
                dates.windows(2).filter(|pair| to_key(&pair[0]).cmp(&to_key(&pair[1])) == direction).count()
            });
            counts.into_iter().max().unwrap_or(0)
        };
        let (increases, decreases) = (count_steps(Ordering::Less), count_steps(Ordering::Greater));
        let change_count = dates.windows(2).filter(|pair| pair[0] != pair[1]).count();
        // A time of day wraps around, so a tenth of the steps may go the other way.
        let is_dominant = |count: usize| count >= 2 && 10 * count >= 9 * change_count;
        match increases >= decreases {
            true if is_dominant(increases) => Self::Increasing,
            false if is_dominant(decreases) => Self::DecreasingTime,
            _ => Self::None,
        }
    }
}

/// The numbers and English month names in `text`, as numbers, if there are at least two.
fn parse_date_fields(text: &str) -> Option<[u64; 7]> {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let parse_token = |token: &[u8]| match token[0].is_ascii_digit() {
        true => str::from_utf8(token).ok()?.parse().ok(),
        false => {
            (1..).zip(MONTHS).find(|(_, month)| token.to_ascii_lowercase().starts_with(month.as_bytes())).map(|m| m.0)
        }
    };
    let classify = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let mut numbers = text.as_bytes().chunk_by(|a, b| classify(a) == classify(b)).filter_map(parse_token);
    let fields: [Option<u64>; 7] = std::array::from_fn(|_| numbers.next());
    fields[1].map(|_| fields.map(Option::unwrap_or_default))
}

impl Schema {
    /// Whether `column` is monotonic in the first rows, as times and counters are.
    pub fn is_counter(&self, column: &Column) -> bool {
        !matches!(self.columns[column.number - 1].trend, Trend::None | Trend::Decreasing)
    }

    /// Fails if a time column decreases, and no time column before it increases.
    pub(super) fn check_time_order(&self) -> Result<()> {
        const TIME_NAMES: [&str; 8] = ["t", "time", "timestamp", "date", "datetime", "epoch", "year", "x-axis"];
        for (index, column) in self.columns.iter().enumerate().filter(|_| self.columns.len() > 1) {
            let name = strip_unit(column.name.as_deref().unwrap_or_default());
            // `T` is usually a temperature.
            let has_time_name = name != "T" && TIME_NAMES.contains(&name.to_lowercase().as_str());
            match column.trend {
                Trend::Increasing if has_time_name || column.value_type == ValueType::Other => break,
                Trend::None | Trend::Increasing => {}
                Trend::Decreasing | Trend::DecreasingUniformly if !has_time_name => {}
                _ => bail!(
                    "the times in column {} run newest first; pass --reverse to read the rows from last to first, \
                     or --reverse=false to keep their order",
                    self.get_column(index)
                ),
            }
        }
        Ok(())
    }
}
