//! KLMS on random Fourier features, of Singh, Ahuja and Moulin.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::RandomFourierFeatures;
use crate::parameter::common::{FEATURES, SEED, STEP, WIDTH};
use crate::recursion::{GradientStep, LinearGradient, RandomFeatureRegression};
use crate::{Result, Scalar};

algorithm! {
    /// [`Lms`](crate::Lms) on the D random features z = √(2/D) cos(Wu + b), which approximates [`Klms`](crate::Klms)
    /// with a Gaussian kernel.
    ///
    /// A sample costs O(DL) for an input of L entries. Source: <https://doi.org/10.1109/MLSP.2012.6349811>.
    pub struct RffKlms {
        /// The width σ of the Gaussian kernel, in the units of the input.
        width: f64 = WIDTH,
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// The number D of features.
        features: usize = FEATURES.with_default("500"),
        /// The seed from which the features are drawn.
        seed: usize = SEED,
    }
    name: "rff-klms",
    summary: "kernel LMS on random Fourier features",
    takes: [criterion],
}

impl Algorithm for RffKlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let features = RandomFourierFeatures::new::<T>(context.dimension, self.features, self.width, self.seed)?;
        let gradient = GradientStep { step: self.step, weighting: context.weighting };
        Ok(Box::new(RandomFeatureRegression(LinearGradient::new::<T>(features, gradient, None))))
    }
}
