//! An option whose value `kaf fit` can choose.

use std::str::FromStr;

use anyhow::{Result, bail};

/// A number, or `auto`.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice<V> {
    Auto,
    Value(V),
}

impl<V: FromStr> FromStr for Choice<V> {
    type Err = V::Err;

    fn from_str(text: &str) -> Result<Self, V::Err> {
        if text == "auto" { Ok(Self::Auto) } else { text.parse().map(Self::Value) }
    }
}

/// Returns the number given for `option`, if any, and refuses `auto`.
pub fn require_value<V>(option: &str, choice: Option<Choice<V>>) -> Result<Option<V>> {
    match choice {
        Some(Choice::Auto) => bail!("{option} auto is only for `kaf fit`; give a number, or load the fitted model"),
        Some(Choice::Value(value)) => Ok(Some(value)),
        None => Ok(None),
    }
}
