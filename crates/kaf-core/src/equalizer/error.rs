//! The equalizer's error type.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// The result of the equalizer's fallible operations.
pub type Result<T, E = EqualizerError> = std::result::Result<T, E>;

/// Why an equalizer could not be built, trained, run or loaded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EqualizerError {
    /// A setting is out of its range.
    #[error("`{name}` is {value}, but must be {expected}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// The value given.
        value: String,
        /// The values allowed.
        expected: String,
    },

    /// A constellation is unknown or invalid, or its scale is ambiguous.
    #[error("invalid constellation: {0}")]
    Constellation(String),

    /// A known symbol is not a point of the constellation.
    #[error(
        "symbol {index} (counted from 0) is {value}, which is not on the constellation; the nearest point is {nearest}"
    )]
    OffConstellation {
        /// The symbol's index.
        index: usize,
        /// The symbol.
        value: String,
        /// The nearest point.
        nearest: String,
    },

    /// The preamble has too few symbols.
    #[error("the preamble is too short: it has {length} symbols, and this constellation requires at least {required}")]
    ShortPreamble {
        /// The number of symbols given.
        length: usize,
        /// The minimum number.
        required: usize,
    },

    /// All symbols of the preamble are equal.
    #[error("all symbols of the preamble are equal, so it cannot identify a channel")]
    ConstantPreamble,

    /// The received signal is shorter than the preamble.
    #[error("the received signal is too short: it has {length} symbol periods, and the preamble has {required}")]
    ShortSignal {
        /// The number of symbol periods received.
        length: usize,
        /// The length of the preamble.
        required: usize,
    },

    /// A received sample is not finite, or is too large.
    #[error(
        "received sample {index} (counted from 0) is {value}; samples must be finite and at most 1e100 in magnitude"
    )]
    Sample {
        /// The sample's index.
        index: u64,
        /// The sample.
        value: String,
    },

    /// The received signal has no significant correlation with the preamble.
    #[error(
        "cannot find the preamble in the received signal at any delay from 0 to {max_delay} symbols; \
         check the training symbols and `samples-per-symbol`, raise `max-delay`, or use a longer preamble"
    )]
    PreambleNotFound {
        /// The largest delay that was searched, in symbols.
        max_delay: usize,
    },

    /// The received signal stopped matching the trained model.
    #[error("lost lock near symbol {index}: {cause}; decisions from there on are unreliable")]
    LostLock {
        /// The estimated index of the first affected symbol.
        index: u64,
        /// The test that failed.
        cause: super::LockLossCause,
    },

    /// The equalizer was given samples after [`finish`](super::Equalizer::finish).
    #[error("the equalizer has finished its signal, and accepts no more samples")]
    Finished,

    /// A saved equalizer is damaged, or is for another version or domain.
    #[error("cannot load the equalizer: {0}")]
    Model(String),

    /// A filter rejected its settings, or diverged.
    #[error(transparent)]
    Filter(#[from] crate::Error),
}

/// Returns an error unless `value` is in `range`.
pub(super) fn validate_range<V: PartialOrd + Display>(
    name: &'static str,
    value: V,
    range: RangeInclusive<V>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let expected = format!("from {} to {}", range.start(), range.end());
    Err(EqualizerError::Parameter { name, value: value.to_string(), expected })
}

/// Returns an error that names the saved `field` unless it `is_consistent`.
pub(super) fn validate_field(field: &str, is_consistent: bool) -> Result<()> {
    is_consistent.ok_or_else(|| EqualizerError::Model(format!("`{field}` is inconsistent with the other fields")))
}
