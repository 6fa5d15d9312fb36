//! The recursions that several algorithms share. Each is written once, for every domain, kernel and criterion.
//!
//! A recursion predicts y = aᴴk, where k is a kernel row or a feature vector. Products are in the order written,
//! because quaternions do not commute. An update validates all that can fail before it changes any state.

mod affine_projection;
mod atom_projection;
mod expansion;
mod extrapolation;
mod fixed_budget;
mod growing_gradient;
mod growing_least_squares;
mod kernel_group;
mod kernel_system;
mod kernel_tracker;
mod lazy_solution;
mod linear_gradient;
mod linear_kalman;
mod linear_least_squares;
mod multi_kernel;
mod multi_sample;
mod posterior;
mod random_features;
mod robust_least_squares;
mod robust_variance;
mod sample_weights;
mod sliding_window;
mod small_system;
mod variable_forgetting;

pub(crate) use affine_projection::{AffineProjection, ProjectionSettings};
pub(crate) use atom_projection::AtomProjection;
use dyn_clone::DynClone;
pub(crate) use expansion::{Expansion, ExpansionState, GradientStep};
pub(crate) use fixed_budget::FixedBudget;
pub(crate) use growing_gradient::GrowingGradient;
pub(crate) use growing_least_squares::GrowingLeastSquares;
pub(crate) use kernel_system::{KernelSystem, Ridge};
pub(crate) use kernel_tracker::{KernelTracker, KernelTrackerState, TrackerSettings};
pub(crate) use lazy_solution::LazySolution;
pub(crate) use linear_gradient::LinearGradient;
pub(crate) use linear_kalman::{LinearKalman, WeightCovariance};
pub(crate) use linear_least_squares::LinearLeastSquares;
pub(crate) use multi_kernel::{MultiKernelExpansion, MultiKernelState};
pub(crate) use multi_sample::{IncrementRule, MultiSampleGradient, MultiSampleSettings, RecentSamples};
pub(crate) use posterior::{Posterior, Projection};
pub(crate) use random_features::RandomFeatureRegression;
pub(crate) use robust_least_squares::{RobustLeastSquares, RobustLeastSquaresState};
pub(crate) use robust_variance::RobustVarianceEstimator;
pub(crate) use sliding_window::SlidingWindow;
pub(crate) use small_system::SmallSystem;

use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::state::ErasedPersistent;
use crate::validation::require_finite;
use crate::{Error, Forecast, Inputs, Result, Scalar};

/// The state and the update of a filter, for validated inputs of one dimension.
pub(crate) trait Recursion<T: Scalar>: DynClone + ErasedPersistent + Send + Sync {
    /// Learns a sample, and returns its a-priori prediction.
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T>;

    /// Learns a block, appending a prediction for each sample until one fails. The caller then rolls back.
    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        learn_each_sample(self, inputs.iter().zip(targets), predictions)
    }

    /// Returns the a of y = aᴴk.
    fn get_coefficients(&self) -> &Vector;

    /// Copies the coefficients. A recursion with several kernels lists those of each kernel in turn.
    fn list_coefficients(&self) -> Vec<T> {
        self.get_coefficients().iter().collect()
    }

    /// Returns the centres of a kernel filter.
    fn get_dictionary(&self) -> Option<&Dictionary<T>>;

    /// Computes the prediction, with `k` as scratch space. A recursion with no dictionary overrides this.
    fn compute_prediction(&self, input: &[T], k: &mut Vector) -> T {
        self.get_dictionary()
            .map_or(T::ZERO, |dictionary| dictionary.evaluate_expansion(self.get_coefficients(), input, k))
    }

    /// Computes the prediction and its variance, if the recursion models that.
    fn compute_forecast(&self, _input: &[T], _scratch: &mut [Vector; 2]) -> Option<Forecast<T>> {
        None
    }

    /// Returns the extra operations of a recursion that keeps every sample as a centre.
    fn as_growing(&self) -> Option<&dyn Growing<T>> {
        None
    }

    /// Undoes all but the first `sample_count` updates of a [`Growing`] recursion, which is too large to copy.
    fn truncate_samples(&mut self, _sample_count: usize) {}
}

dyn_clone::clone_trait_object!(<T> Recursion<T> where T: Scalar);

/// A recursion whose model after n samples is the first n terms of its current model.
pub(crate) trait Growing<T: Scalar> {
    /// Adds to `sums[n]` the squared error, on test samples, of the model with n + 1 centres.
    fn add_test_errors(&self, inputs: &[T], conjugate_targets: &Vector, sums: &mut [f64]);

    /// Copies the centres and the coefficients.
    fn to_expansion(&self) -> Expansion<T>;
}

pub(crate) fn learn_each_sample<'a, T: Scalar>(
    recursion: &mut (impl Recursion<T> + ?Sized),
    samples: impl Iterator<Item = (&'a [T], &'a T)>,
    predictions: &mut Vec<T>,
) -> Result<()> {
    for (input, &target) in samples {
        predictions.push(recursion.learn_sample(input, target)?);
    }
    Ok(())
}

/// Returns the magnitude of κ(u,u) − kᴴA⁻¹k, which only rounding can make negative if the kernel is definite.
#[inline]
pub(crate) fn validate_schur_complement(complement: f64, diagonal: f64) -> Result<f64> {
    if require_finite("kernel value", complement)? >= -1e-6 * diagonal.abs() {
        return Ok(complement.abs());
    }
    Err(Error::IndefiniteKernel {
        reason: format!(
            "this sample gives the kernel matrix a pivot of {complement:e}; \
             if the kernel is definite, the `regularization` is too small for double precision"
        ),
    })
}
