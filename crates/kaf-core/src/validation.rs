//! Limits, and validation of samples and of computed values.

use crate::error::{Error, Result};
use crate::scalar::{Scalar, flat};

/// The maximum number of entries in an input.
pub const MAX_DIMENSION: usize = 4096;

/// The maximum `budget` or `window`.
pub const MAX_BUDGET: usize = 20_000;

/// The maximum magnitude of an input, a target or a parameter. Its square is still far from overflow.
pub const MAX_MAGNITUDE: f64 = 1e100;

/// Returns the first real part that is NaN or out of range, with the index of the value that holds it.
#[inline]
pub(crate) fn find_invalid<T: Scalar>(values: &[T]) -> Option<(usize, f64)> {
    let (parts, is_valid) = (flat(values), |part: &f64| part.abs() <= MAX_MAGNITUDE);
    // No early exit, so that the loop vectorises.
    if parts.iter().fold(true, |all, part| all & is_valid(part)) {
        return None;
    }
    parts.iter().position(|part| !is_valid(part)).map(|index| (index / T::PARTS, parts[index]))
}

#[inline]
pub(crate) fn validate_input<T: Scalar>(input: &[T]) -> Result<()> {
    find_invalid(input).map_or(Ok(()), |(index, value)| Err(Error::Input { index, value }))
}

#[inline]
pub(crate) fn validate_target<T: Scalar>(target: T) -> Result<()> {
    find_invalid(&[target]).map_or(Ok(()), |(_, value)| Err(Error::Target { value }))
}

/// Requires `found` to equal `expected`, or to be within the limit if no dimension is expected yet.
#[inline]
pub(crate) fn validate_dimension(expected: Option<usize>, found: usize) -> Result<()> {
    match expected {
        Some(expected) if expected == found => Ok(()),
        Some(expected) => Err(Error::Dimension { expected, found }),
        None if (1..=MAX_DIMENSION).contains(&found) => Ok(()),
        None => Err(Error::Parameter {
            name: "input dimension",
            value: found.to_string(),
            expected: format!("from 1 to {MAX_DIMENSION}"),
        }),
    }
}

/// Returns a computed value if its magnitude is at most 1e120, so that later products cannot overflow.
#[inline]
pub(crate) fn require_bounded<T: Scalar>(quantity: &'static str, value: T) -> Result<T> {
    if value.norm_sqr() <= 1e240 {
        Ok(value)
    } else {
        Err(Error::Diverged { quantity, value: value.parts().map(f64::abs).sum() })
    }
}

/// Returns a computed square, such as a variance, if it is finite.
#[inline]
pub(crate) fn require_finite(quantity: &'static str, value: f64) -> Result<f64> {
    if value.is_finite() { Ok(value) } else { Err(Error::Diverged { quantity, value }) }
}

/// Fails unless a model of `current_bytes` can grow by `additional_bytes`.
///
/// An allocation that fails aborts the process. A trial allocation before any state changes turns that into
/// an error, and its margin covers the scratch buffers of the update.
#[inline]
pub(crate) fn require_memory(current_bytes: usize, additional_bytes: usize) -> Result<()> {
    const MARGIN_BYTES: usize = 8 << 20;
    if current_bytes + additional_bytes < MARGIN_BYTES {
        return Ok(());
    }
    let mut trial_allocation = Vec::<u8>::new();
    let result = trial_allocation.try_reserve_exact(additional_bytes + MARGIN_BYTES);
    std::hint::black_box(&trial_allocation);
    result.map_err(|_| Error::OutOfMemory { bytes: current_bytes + additional_bytes })
}
