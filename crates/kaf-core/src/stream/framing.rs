//! How the rows of a recording become samples.

use serde::{Deserialize, Serialize};

use crate::validation::{MAX_DIMENSION, MAX_MAGNITUDE};
use crate::{Domain, Error, Result, Scalar};

/// The maximum distance, in rows, between an input and its target.
pub const MAX_HORIZON: u64 = 10_000;

/// The maximum number of values in a row of the target.
pub const MAX_TARGETS: usize = 64;

/// The maximum number of rows in one [forecast](super::Stream::forecast_rows).
pub const MAX_FORECAST_ROWS: usize = 1_000_000;

/// The default number of taps of a series that predicts itself.
pub const DEFAULT_SERIES_TAPS: usize = 10;

/// The input at row t is rows t, …, t − `taps` + 1, with zeros before the first row. Its target is row t + `horizon`.
/// The `target_taps` rows of the target before that one follow in the input, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Framing {
    /// The number of values in a row of the input.
    pub input_count: usize,
    /// For each value in a row of the target, the index in a row of the input of the same signal, if it has one.
    pub target_channels: Vec<Option<usize>>,
    /// The number of rows in an input.
    pub taps: usize,
    /// The number of past rows of the target in an input. With any, the model is a NARX model, and the horizon is the
    /// dead time of a system and not the range of a forecast.
    #[serde(default)]
    pub target_taps: usize,
    /// How many rows later the target is; negative for an equalizer's delay.
    pub horizon: i64,
    /// Whether the first inputs, which hold zero padding, are learned.
    pub learns_padding: bool,
    /// Whether the input is a pure quaternion, so that a prediction loses its real part when it is fed back.
    pub is_pure_quaternion: bool,
}

impl Framing {
    /// Creates the framing of a system whose `target_count` outputs are not among its `input_count` inputs.
    pub fn new(input_count: usize, target_count: usize, taps: usize, horizon: i64) -> Self {
        Self {
            input_count,
            target_channels: vec![None; target_count],
            taps,
            target_taps: 0,
            horizon,
            learns_padding: true,
            is_pure_quaternion: false,
        }
    }

    /// Creates the framing of a series of `channel_count` values that predicts itself.
    pub fn for_series(channel_count: usize, taps: usize, horizon: i64) -> Self {
        Self { target_channels: Vec::from_fn(channel_count, Some), ..Self::new(channel_count, 0, taps, horizon) }
    }

    /// Creates the framing from the real columns of a table, of which each 1, 2 or 4 form a value of the `domain`, and
    /// exactly 3 a pure quaternion. In the same table, equal columns are the same signal.
    pub fn from_columns<C: PartialEq>(
        domain: Domain,
        input: &[C],
        target: &[C],
        is_same_table: bool,
        taps: usize,
        horizon: i64,
    ) -> Self {
        let find_channel =
            |value: &[C]| input.chunks(domain.parts()).position(|channel| is_same_table && channel == value);
        Self {
            target_channels: target.chunks(domain.parts()).map(find_channel).collect(),
            is_pure_quaternion: domain == Domain::Quaternion && input.len() == 3,
            ..Self::new(input.len().div_ceil(domain.parts()), 0, taps, horizon)
        }
    }

    /// Returns the same with `target_taps` past rows of the target in each input.
    pub fn with_target_taps(self, target_taps: usize) -> Self {
        Self { target_taps, ..self }
    }

    /// Returns the number of values in a row of the target.
    pub fn get_target_count(&self) -> usize {
        self.target_channels.len()
    }

    /// Returns the number of entries in a filter's input.
    pub fn get_dimension(&self) -> usize {
        let past_target_count = self.target_taps.saturating_mul(self.get_target_count());
        self.taps.saturating_mul(self.input_count).saturating_add(past_target_count)
    }

    /// Counts the rows before the first target whose input holds no padding.
    pub fn count_initial_rows(&self) -> usize {
        (self.taps as i64 - 1 + self.horizon).max(self.target_taps as i64) as usize
    }

    /// Whether an input holds past targets, so that a free run differs from a one-step prediction.
    pub fn has_feedback(&self) -> bool {
        self.target_taps > 0 || self.target_channels.iter().any(Option::is_some)
    }

    /// Returns the number of rows that an input waits for its target.
    pub(crate) fn get_lead(&self) -> usize {
        self.horizon.max(0) as usize
    }

    /// Returns the number of rows that a target waits for its input.
    pub(crate) fn get_lag(&self) -> usize {
        (-self.horizon).max(0) as usize
    }

    /// Returns the number of later forecasts that are made before a forecast's own target arrives.
    pub(super) fn get_forecast_delay(&self) -> usize {
        if self.target_taps > 0 { 0 } else { self.get_lead().saturating_sub(1) }
    }

    pub(super) fn convert_to_input<T: Scalar>(&self, prediction: T) -> T {
        T::from_fn(|part| if part == 0 && self.is_pure_quaternion { 0.0 } else { prediction.part(part) })
    }

    /// Checks the limits on the taps, the horizon and the numbers of values.
    pub fn validate(&self) -> Result<()> {
        let require_range = |name, value: i64, min: i64, max: i64| match (min..=max).contains(&value) {
            true => Ok(()),
            false => Err(Error::Parameter { name, value: value.to_string(), expected: format!("from {min} to {max}") }),
        };
        let require_count =
            |name, count: usize, max: usize| require_range(name, count.try_into().unwrap_or(i64::MAX), 1, max as i64);
        require_count("taps", self.taps, MAX_DIMENSION)?;
        require_range("horizon", self.horizon, -(MAX_HORIZON as i64), MAX_HORIZON as i64)?;
        require_count("taps × input values", self.get_dimension(), MAX_DIMENSION)?;
        require_count("number of target values", self.get_target_count(), MAX_TARGETS)?;
        if self.target_taps > 0 && self.target_channels.iter().any(Option::is_some) {
            let expected = "0 when a target is also an input, whose taps already hold its past".into();
            return Err(Error::Parameter { name: "target-taps", value: self.target_taps.to_string(), expected });
        }
        self.target_channels
            .iter()
            .flatten()
            .try_for_each(|&channel| require_range("target channel", channel as i64, 0, self.input_count as i64 - 1))
    }

    /// Requires whole rows of values that are in range or NaN, and returns their number.
    pub(crate) fn validate_rows<T: Scalar>(
        &self,
        inputs: &[T],
        targets: Option<&[T]>,
        previous_row_count: u64,
    ) -> Result<usize> {
        let row_count = inputs.len() / self.input_count;
        if row_count * self.input_count != inputs.len() {
            return Err(Error::Dimension { expected: self.input_count, found: inputs.len() % self.input_count });
        }
        if let Some(targets) = targets.filter(|targets| targets.len() != row_count * self.get_target_count()) {
            return Err(Error::Length { inputs: row_count, targets: targets.len() / self.get_target_count() });
        }
        let find_excess = |values: &[T]| {
            values
                .iter()
                .enumerate()
                .find_map(|(index, value)| Some((index, value.parts().find(|part| part.abs() > MAX_MAGNITUDE)?)))
        };
        let (row_index, error) = match (find_excess(inputs), targets.and_then(find_excess)) {
            (Some((index, value)), _) => {
                (index / self.input_count, Error::Input { index: index % self.input_count, value })
            }
            (_, Some((index, value))) => (index / self.get_target_count(), Error::Target { value }),
            (None, None) => return Ok(row_count),
        };
        Err(error.at_row((previous_row_count + 1) as i64 + row_index as i64))
    }
}

#[inline]
pub(crate) fn is_missing<T: Scalar>(value: T) -> bool {
    value.parts().any(f64::is_nan)
}
