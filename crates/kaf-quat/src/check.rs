//! The checks of the solvers in this crate, with the errors that kaf-core's filters give.

use kaf_core::catalogue::MAX_MAGNITUDE;
use kaf_core::{Error, Result, Scalar};

use crate::Quaternion;

fn bad_part(q: Quaternion) -> Option<f64> {
    q.parts().find(|part| part.is_nan() || part.abs() > MAX_MAGNITUDE)
}

pub(crate) fn input(input: &[Quaternion]) -> Result<()> {
    let error = |(index, &q)| bad_part(q).map(|value| Error::Input { index, value });
    input.iter().enumerate().find_map(error).map_or(Ok(()), Err)
}

pub(crate) fn target(target: Quaternion) -> Result<()> {
    bad_part(target).map_or(Ok(()), |value| Err(Error::Target { value }))
}

/// The first error among those of a block's samples, with its position.
pub(crate) fn each(checks: impl Iterator<Item = Result<()>>) -> Result<()> {
    let locate =
        |(index, check): (usize, Result<()>)| check.map_err(|cause| Error::Sample { index, cause: cause.into() });
    checks.enumerate().try_for_each(locate)
}

pub(crate) fn parameter(name: &'static str, value: impl ToString, is_valid: bool, expected: &str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(Error::Parameter { name, value: value.to_string(), expected: expected.into() }) }
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<()> {
    parameter(name, value, (0.0..=MAX_MAGNITUDE).contains(&value), "from 0 to 1e100")
}

pub(crate) fn forgetting(value: f64) -> Result<()> {
    parameter("forgetting", value, value > 0.0 && value <= 1.0, "above 0 and at most 1")
}
