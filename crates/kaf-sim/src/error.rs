//! What can go wrong, and the range checks that say so.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a signal, an experiment or a chart could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not an experiment: bad JSON, an unknown key or a missing one.
    #[error("not a valid experiment: {0}")]
    Format(String),
    /// A value is outside its range.
    #[error("`{name}` is {value}, but must be {expected}")]
    OutOfRange {
        /// The value's name.
        name: &'static str,
        /// The value given.
        value: String,
        /// What is allowed.
        expected: String,
    },
    /// Settings that are each valid do not work together.
    #[error("{0}")]
    Conflict(String),
    /// A filter refused its settings or its data.
    #[error("filter \"{label}\": {cause}")]
    Filter {
        /// The filter's name in the legend.
        label: String,
        /// The filter's own error.
        cause: kaf_core::Error,
    },
    /// A signal cannot be turned into filter inputs.
    #[error(transparent)]
    Signal(#[from] kaf_core::Error),
    /// An equalizer or a constellation rejected its settings or its signal.
    #[error(transparent)]
    Equalizer(#[from] kaf_core::equalizer::EqualizerError),
    /// The caller cancelled the experiment.
    #[error("the experiment was cancelled")]
    Cancelled,
    /// A chart could not be drawn.
    #[error("cannot draw the chart: {0}")]
    Chart(String),
}

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses `value` unless it is `valid`.
pub(crate) fn require(valid: bool, name: &'static str, value: impl Display, expected: impl Display) -> Result<()> {
    if valid {
        return Ok(());
    }
    Err(Error::OutOfRange { name, value: value.to_string(), expected: expected.to_string() })
}

/// Refuses a `value` outside `range`, NaN included.
pub(crate) fn within<V: PartialOrd + Display>(name: &'static str, value: V, range: RangeInclusive<V>) -> Result<()> {
    let expected = format_args!("from {} to {}", range.start(), range.end());
    require(range.contains(&value), name, &value, expected)
}

/// Refuses a `value` that is not a finite number above zero.
pub(crate) fn positive(name: &'static str, value: f64) -> Result<()> {
    let valid = value > 0.0 && value.is_finite();
    require(valid, name, value, "a finite number above 0")
}

/// Fails if the flag `is_cancelled` is set.
pub(crate) fn check_cancellation(is_cancelled: &AtomicBool) -> Result<()> {
    if is_cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
}

/// Fails with `reason` if there `is_conflict`.
pub(crate) fn refuse_if(is_conflict: bool, reason: impl Display) -> Result<()> {
    if is_conflict {
        return Err(Error::Conflict(reason.to_string()));
    }
    Ok(())
}
