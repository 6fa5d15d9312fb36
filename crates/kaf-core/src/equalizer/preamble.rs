//! The known symbols at the start of a signal.

use serde::{Deserialize, Serialize};

use super::constellation::Constellation;
use super::error::{EqualizerError, Result, validate_field};
use crate::Scalar;

/// The known symbols, as labels of a constellation in the user's units.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preamble<T: Scalar> {
    pub constellation: Constellation<T>,
    pub labels: Vec<usize>,
}

impl<T: Scalar> Preamble<T> {
    /// Scales `constellation` to `symbols`, and labels them.
    pub fn new(constellation: &Constellation<T>, symbols: &[T]) -> Result<Self> {
        validate_length(constellation, symbols.len())?;
        if symbols.iter().all(|&symbol| symbol == symbols[0]) {
            return Err(EqualizerError::ConstantPreamble);
        }
        let constellation = constellation.scale_to(symbols)?;
        Ok(Self { labels: constellation.find_labels(symbols)?, constellation })
    }

    /// Checks a loaded preamble.
    pub fn validate(&self) -> Result<()> {
        validate_length(&self.constellation, self.labels.len())?;
        validate_field("labels", self.labels.iter().all(|&label| label < self.constellation.points().len()))
    }
}

fn validate_length<T: Scalar>(constellation: &Constellation<T>, length: usize) -> Result<()> {
    let required = (2 * constellation.points().len()).max(24);
    (length >= required).ok_or(EqualizerError::ShortPreamble { length, required })
}
