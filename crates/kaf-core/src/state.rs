//! Saving and validating learned state.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::numerics::{Cholesky, Vector};
use crate::validation::validate_input;
use crate::{Error, Result, Scalar};

/// A component with a typed state. Numbers are saved as their real parts, one after another.
pub(crate) trait Persistent {
    type State: Serialize + DeserializeOwned;

    fn save_state(&self) -> Self::State;

    /// Validates `state`, and gives it to an untrained component with the same settings.
    fn load_state(&mut self, state: Self::State) -> Result<()>;
}

/// [`Persistent`] for trait objects.
pub(crate) trait ErasedPersistent {
    fn save_json(&self) -> Result<Json>;
    fn load_json(&mut self, json: Json) -> Result<()>;
}

impl<C: Persistent> ErasedPersistent for C {
    fn save_json(&self) -> Result<Json> {
        serialize_json(self.save_state())
    }

    fn load_json(&mut self, json: Json) -> Result<()> {
        self.load_state(deserialize_json(json)?)
    }
}

/// Serializes a `state` whose numbers must be finite.
pub(crate) fn serialize_json(state: impl Serialize) -> Result<Json> {
    // serde_json writes NaN and infinity as null, which no state contains otherwise.
    let json = serde_json::to_value(state).ok().filter(|json| !contains_null(json));
    json.ok_or_else(|| Error::Unsupported("cannot save a filter whose state has overflowed".into()))
}

/// Deserializes `json`, with the path of any invalid value in the error.
pub(crate) fn deserialize_json<S: DeserializeOwned>(json: Json) -> Result<S> {
    serde_path_to_error::deserialize(json).map_err(|error| Error::Model(error.to_string()))
}

fn contains_null(json: &Json) -> bool {
    match json {
        Json::Array(items) => items.iter().any(contains_null),
        Json::Object(fields) => fields.values().any(contains_null),
        value => value.is_null(),
    }
}

/// Fails with the `key` and its `problem` unless `is_valid`.
pub(crate) fn validate_field(is_valid: bool, key: &str, problem: impl Display) -> Result<()> {
    if is_valid { Ok(()) } else { Err(Error::Model(format!("`{key}` {problem}"))) }
}

pub(crate) fn validate_length(key: &str, length: usize, expected: usize) -> Result<()> {
    validate_field(length == expected, key, format_args!("has {length} entries, but should have {expected}"))
}

/// Requires `expected` positive numbers.
pub(crate) fn validate_positive(key: &str, values: &[f64], expected: usize) -> Result<()> {
    validate_length(key, values.len(), expected)?;
    validate_field(values.iter().all(|&value| value >= f64::MIN_POSITIVE), key, "must be positive")
}

/// Reads `length` numbers of `parts` parts.
pub(crate) fn load_vector(key: &str, values: &[f64], parts: usize, length: usize) -> Result<Vector> {
    validate_length(key, values.len(), length * parts).map(|()| Vector::from_flat(parts, values))
}

/// Reads `length` numbers.
pub(crate) fn load_scalars<T: Scalar>(key: &str, values: &[f64], length: usize) -> Result<Vec<T>> {
    validate_length(key, values.len(), length * T::PARTS).map(|()| bytemuck::cast_slice(values).to_vec())
}

/// Reads at most `max_count` valid inputs.
pub(crate) fn load_rows<T: Scalar>(key: &str, values: &[f64], dimension: usize, max_count: usize) -> Result<Vec<T>> {
    let (length, row_length) = (values.len(), dimension * T::PARTS);
    validate_field(
        length.is_multiple_of(row_length) && length / row_length <= max_count,
        key,
        format_args!("has {length} entries, but should have up to {max_count} rows of {row_length}"),
    )?;
    let rows = bytemuck::cast_slice(values);
    validate_input(rows).map_err(|error| Error::Model(format!("`{key}` is out of range: {error}")))?;
    Ok(rows.to_vec())
}

/// Loads a component that exists only with some settings.
pub(crate) fn load_optional<C: Persistent>(
    key: &str,
    component: Option<&mut C>,
    state: Option<C::State>,
) -> Result<()> {
    match (component, state) {
        (Some(component), Some(state)) => component.load_state(state),
        (Some(_), None) => validate_field(false, key, "is missing"),
        (None, state) => validate_field(state.is_none(), key, "does not apply to these settings"),
    }
}

/// The state of a [`Cholesky`] system.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SystemState {
    factor: Vec<f64>,
    reciprocals: Vec<f64>,
    whitened: Vec<f64>,
}

impl SystemState {
    pub fn new(system: &Cholesky) -> Self {
        Self {
            factor: system.below_diagonal(),
            reciprocals: system.reciprocals().to_vec(),
            whitened: system.z.to_flat(),
        }
    }

    /// Replaces `system` with these `length` equations.
    pub fn load_into(self, system: &mut Cholesky, length: usize) -> Result<()> {
        validate_length("factor", self.factor.len(), length * length.saturating_sub(1) / 2 * system.parts())?;
        validate_positive("reciprocals", &self.reciprocals, length)?;
        system.restore(
            &self.factor,
            &self.reciprocals,
            load_vector("whitened", &self.whitened, system.z.parts(), length)?,
        );
        Ok(())
    }
}
