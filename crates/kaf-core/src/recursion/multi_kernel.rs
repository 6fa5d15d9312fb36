//! One expansion for each of several kernel widths, on the same centres.

use serde::{Deserialize, Serialize};

use super::Expansion;
use crate::features::Dictionary;
use crate::state::{Persistent, load_vector, validate_length};
use crate::{Result, Scalar};

#[derive(Clone)]
pub(crate) struct MultiKernelExpansion<T> {
    /// There is at least one.
    pub expansions: Vec<Expansion<T>>,
}

impl<T: Scalar> MultiKernelExpansion<T> {
    /// Multiplies the width of the empty `dictionary`'s kernel by each of the `widths`.
    pub fn new(dictionary: &Dictionary<T>, widths: &[f64], max_size: usize) -> Result<Self> {
        let create_expansion = |&factor: &f64| {
            Ok(Expansion::new(
                Dictionary::new(dictionary.kernel.scale_width(factor)?, dictionary.dimension()),
                max_size,
            ))
        };
        Ok(Self { expansions: widths.iter().map(create_expansion).collect::<Result<_>>()? })
    }

    pub fn get_first(&self) -> &Expansion<T> {
        &self.expansions[0]
    }

    /// Fails unless every expansion has the memory for one more centre.
    pub fn require_memory(&self) -> Result<()> {
        self.get_first().dictionary.require_memory_for_copies(self.expansions.len())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MultiKernelState {
    pub centres: Vec<f64>,
    /// One list for each width.
    pub coefficients: Vec<Vec<f64>>,
}

impl<T: Scalar> Persistent for MultiKernelExpansion<T> {
    type State = MultiKernelState;

    fn save_state(&self) -> MultiKernelState {
        let coefficients = self.expansions.iter().map(|expansion| expansion.coefficients.to_flat()).collect();
        MultiKernelState { centres: self.get_first().dictionary.save_centres(), coefficients }
    }

    fn load_state(&mut self, state: MultiKernelState) -> Result<()> {
        validate_length("coefficients", state.coefficients.len(), self.expansions.len())?;
        for (expansion, coefficients) in self.expansions.iter_mut().zip(state.coefficients) {
            let centre_count = expansion.dictionary.load_centres(&state.centres, expansion.max_size)?;
            expansion.coefficients = load_vector("coefficients", &coefficients, T::PARTS, centre_count)?;
        }
        Ok(())
    }
}
