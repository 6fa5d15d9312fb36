//! The offsets and scales with which data is standardized.

use serde::{Deserialize, Serialize};

use crate::parameter::{Parameter, Range, Settings};
use crate::{Result, Value};

pub(crate) const SCALING_MODE: Parameter = Parameter::new("scaling", Range::Choice(&["none", "auto"]))
    .with_default("none")
    .with_meaning("`auto` chooses the four below from the data; it is the default until a kernel or a parameter with units is set.");
pub(super) const INPUT_OFFSET: Parameter = Parameter::new("input-offset", Range::Numbers)
    .with_default("0")
    .with_units()
    .with_meaning("Subtracted from each real part of the input.");
pub(super) const INPUT_SCALE: Parameter = Parameter::new("input-scale", Range::PositiveNumbers)
    .with_default("1")
    .with_units()
    .with_meaning("Divides each entry of the input.");
pub(super) const TARGET_OFFSET: Parameter = Parameter::new("target-offset", Range::Numbers)
    .with_default("0")
    .with_units()
    .with_meaning("Subtracted from each real part of the target.");
const TARGET_SCALE: Parameter =
    Parameter::new("target-scale", Range::Positive).with_default("1").with_units().with_meaning("Divides the target.");

/// The parameters with which any filter scales its data: it learns (d − offset)/scale from
/// (u − offset)/scale, and predicts in the original units. A short list is repeated, so a delay line
/// needs the numbers for only one row.
pub const SCALING: &[Parameter] = &[SCALING_MODE, INPUT_OFFSET, INPUT_SCALE, TARGET_OFFSET, TARGET_SCALE];

/// The affine maps x ↦ (x − offset)/scale of the input and the target.
///
/// A short list is repeated. An empty list is unset: [`Standardized`](super::Standardized) then uses 0 or 1, and
/// [`SelfTuning`](super::SelfTuning) chooses the values from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Scaling {
    /// One offset for each real part of the input.
    pub input_offset: Vec<f64>,
    /// One scale for each entry of the input.
    pub input_scale: Vec<f64>,
    /// One offset for each real part of the target.
    pub target_offset: Vec<f64>,
    /// The scale of the target: at most one number.
    pub target_scale: Vec<f64>,
}

impl Scaling {
    pub(crate) fn parse_settings(settings: &Settings) -> Self {
        let read_list = |parameter: Parameter| settings.get(parameter.name).map_or(&[][..], Value::as_numbers).to_vec();
        let [input_offset, input_scale, target_offset, target_scale] =
            [INPUT_OFFSET, INPUT_SCALE, TARGET_OFFSET, TARGET_SCALE].map(read_list);
        Self { input_offset, input_scale, target_offset, target_scale }
    }

    /// Returns each list that is set, with its parameter.
    pub(crate) fn list_settings(&self) -> impl Iterator<Item = (Parameter, Value)> {
        let lists = [&self.input_offset, &self.input_scale, &self.target_offset, &self.target_scale];
        let pairs = [INPUT_OFFSET, INPUT_SCALE, TARGET_OFFSET, TARGET_SCALE].into_iter().zip(lists);
        pairs.filter(|(_, list)| !list.is_empty()).map(|(parameter, list)| (parameter, list.clone().into()))
    }

    pub(super) fn validate_ranges(&self) -> Result<()> {
        self.list_settings().try_for_each(|(parameter, value)| parameter.validate_value(&value))
    }

    /// Returns the same with each unset list taken from `defaults`.
    pub(super) fn with_defaults(&self, defaults: Self) -> Self {
        let select = |list: &Vec<f64>, default| if list.is_empty() { default } else { list.clone() };
        Self {
            input_offset: select(&self.input_offset, defaults.input_offset),
            input_scale: select(&self.input_scale, defaults.input_scale),
            target_offset: select(&self.target_offset, defaults.target_offset),
            target_scale: select(&self.target_scale, defaults.target_scale),
        }
    }
}
