//! Reading an experiment that a person typed, with errors that say where the mistake is.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use crate::{Error, Result};

/// What belongs under a key, for when something of another shape is there.
const EXAMPLES: [(&[&str], &str); 6] = [
    (&["noise", "outliers", "impulse"], r#"{"gaussian": {"power": 0.1}} or {"sum": [NOISE, NOISE]}"#),
    (&["channel"], r#"[{"fir": [1, 0.5]}, {"polynomial": [1, -0.9]}]"#),
    (&["source"], r#""binary" or {"white": {"gaussian": {"power": 1}}}"#),
    (&["task"], r#"{"equalize": {"taps": 4, "delay": 2}}"#),
    (&["filters"], r#"[{"filter": "krls", "width": 1}]"#),
    (&["sweep"], r#"{"snr-db": [0, 10, 20]}"#),
];

pub(crate) fn parse_json<E: de::DeserializeOwned>(text: &str) -> Result<E> {
    let text = text.trim_start_matches('\u{feff}');
    let Tidy(value) = serde_json::from_str(text).map_err(|cause| Error::Format(cause.to_string()))?;
    if !value.is_object() {
        return Err(Error::Format(
            "it must be one object, with the keys `scenario` and `filters`, or `link` and `receivers`".into(),
        ));
    }
    serde_path_to_error::deserialize(value).map_err(|error| Error::Format(explain(&error)))
}

fn explain(error: &serde_path_to_error::Error<serde_json::Error>) -> String {
    let whole = "expected a whole number, not negative";
    let cause = error.inner().to_string().replace("expected usize", whole).replace("expected u64", whole);
    let cause = cause.replace("expected f64", "expected a number").replace("a sequence", "a list");
    let key = error.path().iter().rev().find_map(|segment| match segment {
        Segment::Map { key } => Some(key.as_str()),
        _ => None,
    });
    let Some(key) = key else {
        return cause;
    };
    // For a wrong shape serde speaks of Rust's types, which the writer of the file has never seen.
    let is_misshapen = cause.starts_with("invalid") && !cause.ends_with(whole);
    let example = EXAMPLES.iter().find(|example| is_misshapen && example.0.contains(&key));
    match example {
        Some((_, example)) => format!("at `{}`: `{key}` must have a form like {example}", error.path()),
        None => format!("at `{}`: {cause}", error.path()),
    }
}

/// JSON in which no key is repeated, and a whole number such as `1e3` or `500.0` is an integer.
struct Tidy(Value);

impl<'de> Deserialize<'de> for Tidy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TidyVisitor).map(Self)
    }
}

struct TidyVisitor;

impl<'de> Visitor<'de> for TidyVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        let is_whole = number.fract() == 0.0 && number.abs() <= 1e18;
        Ok(if is_whole { (number as i64).into() } else { number.into() })
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).map(|item| item.map(|Tidy(item)| item)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((key, Tidy(value))) = entries.next_entry::<String, _>()? {
            if object.insert(key.clone(), value).is_some() {
                return Err(de::Error::custom(format_args!("`{key}` is given twice")));
            }
        }
        Ok(object.into())
    }
}
