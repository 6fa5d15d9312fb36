//! The vectors on which a recursion regresses: kernel rows of a dictionary, or explicit features.

mod dictionary;
mod gaussian_atoms;
mod linear;
mod nystrom;
mod polynomial;
mod random_fourier;

pub(crate) use dictionary::Dictionary;
pub(crate) use gaussian_atoms::GaussianAtoms;
pub(crate) use linear::{LinearFeatures, RealAffineFeatures};
pub(crate) use nystrom::NystromBasis;
pub(crate) use polynomial::{EnvelopeFeatures, VolterraFeatures};
pub(crate) use random_fourier::{RandomFourierFeatures, RandomFourierState};

use crate::Scalar;
use crate::numerics::Vector;

/// A fixed map from an input to the regressor u of a model y = wᴴu.
pub(crate) trait FeatureMap<T: Scalar>: Clone + Send + Sync + 'static {
    fn get_feature_count(&self) -> usize;

    /// Returns 1 if every feature is real, and otherwise the number of parts of `T`.
    fn get_part_count(&self) -> usize;

    fn write_features(&self, input: &[T], features: &mut Vector);
}
