//! The tapped delay line that turns a signal into input vectors.

use crate::validation::{validate_dimension, validate_input};
use crate::{Result, Scalar};

/// The latest rows of a signal with one or more channels, newest first. It starts as zeros.
///
/// ```
/// let mut line = kaf_core::DelayLine::new(2, 3)?;
/// line.push(&[1.0, 10.0])?;
/// line.push(&[2.0, 20.0])?;
/// assert_eq!(line.input(), [2.0, 20.0, 1.0, 10.0, 0.0, 0.0]);
/// # Ok::<(), kaf_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DelayLine<T = f64> {
    values: Vec<T>,
    channels: usize,
}

impl<T: Scalar> DelayLine<T> {
    /// A line that holds `taps` rows of `channels` values.
    pub fn new(channels: usize, taps: usize) -> Result<Self> {
        validate_dimension(None, channels.saturating_mul(taps))?;
        Ok(Self { values: vec![T::ZERO; channels * taps], channels })
    }

    /// Adds a row with one value for each channel, and drops the oldest row.
    #[inline]
    pub fn push(&mut self, row: &[T]) -> Result<()> {
        validate_dimension(Some(self.channels), row.len())?;
        validate_input(row)?;
        self.push_unchecked(row);
        Ok(())
    }

    /// Creates a line of any length from its rows, newest first.
    pub(crate) fn from_values(channels: usize, values: Vec<T>) -> Self {
        Self { values, channels }
    }

    /// [`push`](Self::push) for a row that has already been validated.
    #[inline]
    pub(crate) fn push_unchecked(&mut self, row: &[T]) {
        let kept = self.values.len() - self.channels;
        self.values.copy_within(..kept, self.channels);
        self.values[..self.channels].copy_from_slice(row);
    }

    /// The input vector: the newest row, then the one before, and so on.
    #[inline]
    pub fn input(&self) -> &[T] {
        &self.values
    }
}
