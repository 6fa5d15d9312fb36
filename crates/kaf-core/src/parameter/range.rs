//! The values that a parameter may take.

use std::fmt::{self, Display};

use super::{AUTO, CUSTOM, Entry, NONE, Parameter, Value, find_entry};
use crate::validation::MAX_MAGNITUDE;
use crate::{Error, Result};

/// The values that a parameter may take. It displays as a phrase, such as "a positive number".
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Range {
    /// A number above zero.
    Positive,
    /// Zero, or a number above it.
    NonNegative,
    /// A number from 0 to 1.
    Share,
    /// A number above 0 and at most 1.
    Factor,
    /// A whole number from 1 to this.
    Count(usize),
    /// A whole number from 0 to this.
    Index(usize),
    /// `true` or `false`.
    Flag,
    /// One or more numbers.
    Numbers,
    /// One or more numbers above zero.
    PositiveNumbers,
    /// One of these names.
    Choice(&'static [&'static str]),
    /// The name of one of these kernels or criteria.
    Component(&'static [Entry]),
}

impl Range {
    /// Written so that NaN is in no range.
    fn contains(self, number: f64) -> bool {
        let min_positive = MAX_MAGNITUDE.recip();
        match self {
            Self::Positive | Self::PositiveNumbers => (min_positive..=MAX_MAGNITUDE).contains(&number),
            Self::NonNegative => (0.0..=MAX_MAGNITUDE).contains(&number),
            Self::Share => (0.0..=1.0).contains(&number),
            Self::Factor => (min_positive..=1.0).contains(&number),
            Self::Count(max_count) => (1.0..=max_count as f64).contains(&number) && number.fract() == 0.0,
            Self::Index(max_index) => number == 0.0 || Self::Count(max_index).contains(number),
            Self::Numbers => number.abs() <= MAX_MAGNITUDE,
            Self::Flag | Self::Choice(_) | Self::Component(_) => false,
        }
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Positive => "a positive number".into(),
            Self::NonNegative => "zero or more".into(),
            Self::Share => "from 0 to 1".into(),
            Self::Factor => "above 0 and at most 1".into(),
            Self::Count(max_count) => format!("a whole number from 1 to {max_count}"),
            Self::Index(max_index) => format!("a whole number from 0 to {max_index}"),
            Self::Flag => "true or false".into(),
            Self::Numbers => "one or more numbers".into(),
            Self::PositiveNumbers => "one or more positive numbers".into(),
            Self::Choice(names) => names.join(" or "),
            Self::Component(entries) => {
                format!("one of {}", entries.iter().map(|entry| entry.name).collect::<Vec<_>>().join(", "))
            }
        })
    }
}

impl Parameter {
    pub(crate) fn validate_value(&self, value: &Value) -> Result<()> {
        let is_valid = match (self.range, value) {
            (Range::Component(_), Value::Name(name)) if name == CUSTOM => true,
            (Range::Component(entries), Value::Name(name)) => return find_entry(entries, self.name, name).map(drop),
            (Range::Choice(names), Value::Name(name)) => names.contains(&name.as_str()),
            (_, Value::Name(name)) => self.tunable && name == AUTO || self.default == NONE && name == NONE,
            (range, Value::Flag(_)) => range == Range::Flag,
            (range, Value::Number(number)) => range.contains(*number),
            (range @ (Range::Numbers | Range::PositiveNumbers), Value::List(numbers)) => {
                !numbers.is_empty() && numbers.iter().all(|&number| range.contains(number))
            }
            (_, Value::List(_)) => false,
        };
        if is_valid {
            return Ok(());
        }
        let is_extreme = |number: &f64| number.is_finite() && *number != 0.0 && number.abs().log10().abs() > 100.0;
        let limit =
            if value.as_numbers().iter().any(is_extreme) { ", between 1e-100 and 1e100 in magnitude" } else { "" };
        let value = if let Value::Name(name) = value { format!("the word `{name}`") } else { value.to_string() };
        Err(Error::Parameter { name: self.name, value, expected: format!("{}{limit}", self.range) })
    }

    /// Returns `number` if it is in range.
    pub(crate) fn validate_number(&self, number: f64) -> Result<f64> {
        self.validate_value(&number.into()).map(|()| number)
    }
}
