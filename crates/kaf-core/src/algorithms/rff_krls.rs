//! KRLS on random Fourier features.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::RandomFourierFeatures;
use crate::parameter::common::{FEATURES, FORGETTING, REGULARIZATION, SEED, WIDTH};
use crate::recursion::{LinearLeastSquares, RandomFeatureRegression};
use crate::validation::require_memory;
use crate::{Result, Scalar};

algorithm! {
    /// [`Rls`](crate::Rls) on the D random features z = √(2/D) cos(Wu + b), which approximates [`Krls`](crate::Krls)
    /// with a Gaussian kernel.
    ///
    /// A sample costs O(D² + DL) for an input of L entries. The features are from Rahimi and Recht, "Random features
    /// for large-scale kernel machines", NIPS 2007.
    pub struct RffKrls {
        /// The width σ of the Gaussian kernel, in the units of the input.
        width: f64 = WIDTH,
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.01"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("1"),
        /// The number D of features.
        features: usize = FEATURES.with_default("200"),
        /// The seed from which the features are drawn.
        seed: usize = SEED,
    }
    name: "rff-krls",
    summary: "kernel RLS on random Fourier features",
    takes: [criterion],
}

impl Algorithm for RffKrls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        require_memory(0, self.features * self.features / 2 * size_of::<f64>())?;
        let features = RandomFourierFeatures::new::<T>(context.dimension, self.features, self.width, self.seed)?;
        let regression =
            LinearLeastSquares::new::<T>(features, context.weighting, self.regularization, self.forgetting);
        Ok(Box::new(RandomFeatureRegression(regression)))
    }
}
