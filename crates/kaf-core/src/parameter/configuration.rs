//! Typed configurations. Named values become struct fields here, and nowhere else.

use std::collections::BTreeMap;

use super::{Entry, NONE, Parameter, Value};
use crate::{Error, Result};

/// Validated values by parameter name.
pub(crate) type Settings = BTreeMap<&'static str, Value>;

/// The typed parameters of a filter, kernel or criterion. [`configuration!`] implements it.
pub(crate) trait Configuration: Sized {
    const ENTRY: Entry;

    /// Reads each field from `settings`, or takes its default.
    fn parse_settings(settings: &Settings) -> Result<Self>;

    /// Returns the name under `key`, and then each field.
    fn list_settings(&self, key: &'static str) -> Vec<(&'static str, Value)>;
}

/// The type of a field of a [`Configuration`].
pub(crate) trait FromValue: Sized {
    fn from_value(value: &Value) -> Option<Self>;
}

impl FromValue for f64 {
    fn from_value(value: &Value) -> Option<Self> {
        value.as_number()
    }
}

impl FromValue for usize {
    fn from_value(value: &Value) -> Option<Self> {
        value.as_number().map(|count| count as usize)
    }
}

impl FromValue for bool {
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Flag(flag) = *value { Some(flag) } else { None }
    }
}

impl FromValue for Vec<f64> {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.as_numbers().to_vec())
    }
}

impl FromValue for String {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.to_string())
    }
}

impl<V: FromValue> FromValue for Option<V> {
    fn from_value(value: &Value) -> Option<Self> {
        if *value == NONE.into() { Some(None) } else { V::from_value(value).map(Some) }
    }
}

impl Parameter {
    pub(crate) fn parse_default(&self) -> Value {
        let Ok(default) = self.default.parse();
        default
    }

    /// Returns this parameter's value in `settings`, or its default.
    pub(crate) fn read_value<V: FromValue>(&self, settings: &Settings) -> Result<V> {
        let value = settings.get(self.name).cloned().unwrap_or_else(|| self.parse_default());
        V::from_value(&value).ok_or_else(|| Error::Parameter {
            name: self.name,
            value: value.to_string(),
            expected: self.range.to_string(),
        })
    }
}

/// Declares a struct of typed parameters with its catalogue [`Entry`].
///
/// A field's one-line doc comment is its description in `kaf list` and in the manual. The optional `extra` lists
/// are parameters that the entry shows before and after the fields, and that other code reads.
macro_rules! configuration {
    (
        $(#[$attribute:meta])*
        pub struct $type:ident {
            $(#[doc = $meaning:literal] $field:ident: $field_type:ty = $parameter:expr,)*
        }
        name: $name:literal,
        summary: $summary:literal,
        $(extra: [$($before:expr),*] [$($after:expr),*],)?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type {
            $($field: $field_type,)*
        }

        impl $crate::parameter::Configuration for $type {
            const ENTRY: $crate::parameter::Entry = $crate::parameter::Entry {
                name: $name,
                summary: $summary,
                parameters: &[$($($before,)*)? $($parameter.with_meaning($meaning),)* $($($after,)*)?],
            };

            fn parse_settings(_settings: &$crate::parameter::Settings) -> $crate::Result<Self> {
                Ok(Self { $($field: $parameter.read_value(_settings)?,)* })
            }

            fn list_settings(&self, key: &'static str) -> Vec<(&'static str, $crate::Value)> {
                vec![(key, $name.into()), $(($parameter.name, self.$field.clone().into()),)*]
            }
        }
    };
    // A configuration with no parameters is a unit struct.
    ($(#[$attribute:meta])* pub struct $type:ident; name: $name:literal, summary: $summary:literal,) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type;

        impl $crate::parameter::Configuration for $type {
            const ENTRY: $crate::parameter::Entry =
                $crate::parameter::Entry { name: $name, summary: $summary, parameters: &[] };

            fn parse_settings(_: &$crate::parameter::Settings) -> $crate::Result<Self> {
                Ok(Self)
            }

            fn list_settings(&self, key: &'static str) -> Vec<(&'static str, $crate::Value)> {
                vec![(key, $name.into())]
            }
        }
    };
}
pub(crate) use configuration;
