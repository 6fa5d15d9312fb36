//! The value of one setting.

use std::convert::Infallible;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

/// The value of one setting of a [`FilterSpec`](crate::FilterSpec).
///
/// It displays as text that parses back to the same value, to the last bit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, a list of numbers, a name, true or false")]
pub enum Value {
    /// `true` or `false`.
    Flag(bool),
    /// A number.
    Number(#[serde(serialize_with = "serialize_number")] f64),
    /// Several numbers; as text they are separated by commas.
    List(Vec<f64>),
    /// A name, such as `gaussian` or `auto`.
    Name(String),
}

fn serialize_number<S: Serializer>(&number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        serializer.serialize_i64(number as i64)
    } else {
        serializer.serialize_f64(number)
    }
}

impl Value {
    /// The number, if this is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    pub(crate) fn as_numbers(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::List(numbers) => numbers,
            Self::Flag(_) | Self::Name(_) => &[],
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_number = |&number: &f64| match number.abs() {
            0.0 | 1e-4..1e15 => format!("{number}"),
            _ => format!("{number:e}"),
        };
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Name(name) => name.fmt(f),
            Self::Number(_) | Self::List(_) => {
                f.pad(&self.as_numbers().iter().map(format_number).collect::<Vec<_>>().join(","))
            }
        }
    }
}

impl FromStr for Value {
    type Err = Infallible;

    /// Text that is neither a flag nor numbers is a name.
    fn from_str(text: &str) -> Result<Self, Infallible> {
        let text = text.trim();
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        Ok(text.parse().map(Self::Flag).or(numbers.map(Self::from)).unwrap_or_else(|_| text.into()))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<i32> for Value {
    fn from(count: i32) -> Self {
        Self::Number(count.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Value {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<Vec<f64>> for Value {
    fn from(numbers: Vec<f64>) -> Self {
        if let [number] = numbers[..] { Self::Number(number) } else { Self::List(numbers) }
    }
}

impl<const N: usize> From<[f64; N]> for Value {
    fn from(numbers: [f64; N]) -> Self {
        numbers.to_vec().into()
    }
}

impl From<String> for Value {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl<V: Into<Value>> From<Option<V>> for Value {
    /// `None` is the name `none`.
    fn from(value: Option<V>) -> Self {
        value.map_or_else(|| super::NONE.into(), Into::into)
    }
}
