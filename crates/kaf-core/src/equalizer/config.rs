//! The equalizer's settings.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::error::{EqualizerError, Result, validate_range};
use super::viterbi::MAX_STATE_COUNT;

/// How symbols are detected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// [`Feedback`](Self::Feedback) or [`Trellis`](Self::Trellis), by their predicted error rates.
    #[default]
    Auto,
    /// A fractionally spaced decision-feedback equalizer, and a kernel filter that cancels its residual distortion.
    Feedback,
    /// The Viterbi algorithm on a kernel model of the channel.
    Trellis,
    /// A linear equalizer without feedback, as a baseline.
    Linear,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 4] = [Self::Auto, Self::Feedback, Self::Trellis, Self::Linear];

    /// The method's name in JSON and on the command line.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Feedback => "feedback",
            Self::Trellis => "trellis",
            Self::Linear => "linear",
        }
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Method {
    type Err = EqualizerError;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|method| method.as_str() == name).ok_or_else(|| EqualizerError::Parameter {
            name: "method",
            value: name.into(),
            expected: format!("one of {}", Self::ALL.map(Self::as_str).join(", ")),
        })
    }
}

/// The settings of an [`Equalizer`](super::Equalizer).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct EqualizerConfig {
    /// How symbols are detected.
    pub method: Method,
    /// The number of received samples per symbol, from 1 to 64. The default is 1.
    pub samples_per_symbol: usize,
    /// The largest delay at which the preamble is searched for, in symbols, up to 10⁶. The default is 1000.
    pub max_delay: usize,
    /// The most states that the trellis may have, up to 4096. The default is 256.
    pub max_states: usize,
}

impl Default for EqualizerConfig {
    fn default() -> Self {
        Self { method: Method::Auto, samples_per_symbol: 1, max_delay: 1000, max_states: 256 }
    }
}

impl EqualizerConfig {
    /// Checks that every setting is in its range.
    pub fn validate(&self) -> Result<()> {
        validate_range("samples-per-symbol", self.samples_per_symbol, 1..=64)?;
        validate_range("max-delay", self.max_delay, 0..=1_000_000)?;
        validate_range("max-states", self.max_states, 1..=MAX_STATE_COUNT)
    }

    /// The number of values in a frame, which is one symbol period after decimation.
    pub(super) fn get_frame_length(&self) -> usize {
        self.samples_per_symbol.min(2)
    }
}
