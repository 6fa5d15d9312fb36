//! The interface of every adaptive filter.

use std::any::Any;

use crate::outlier_gate::OutlierGate;
use crate::{Error, Inputs, Result, Scalar};

/// The prediction and the error of a sample, both from before the filter learned it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<T = f64> {
    /// The a-priori prediction y.
    pub prediction: T,
    /// The a-priori error d − y.
    pub error: T,
}

impl<T: Scalar> Step<T> {
    /// Creates the step of `prediction` for `target`.
    #[inline]
    pub fn new(prediction: T, target: T) -> Self {
        Self { prediction, error: target - prediction }
    }
}

/// A prediction with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast<T = f64> {
    /// The prediction.
    pub mean: T,
    /// The expected |d − mean|² of the next target at this input, noise included.
    pub variance: f64,
    /// The robust running estimate of the signal's power, which scales the variance of a Gaussian
    /// process with the filter's kernel to give `variance`; `tracker` mixes in that of its linear filter.
    pub signal_power: f64,
}

/// The data with which a filter returns to an earlier state. A copy of the filter will do.
pub type Checkpoint = Box<dyn Any + Send + Sync>;

/// A filter that learns one sample at a time.
///
/// [`AdaptiveFilter`](crate::AdaptiveFilter) implements it for every algorithm in this crate.
/// A filter of your own needs `update`, `predict` and `reset`.
pub trait Filter<T: Scalar = f64> {
    /// Predicts `target` from `input`, and then learns from the pair. On an error nothing is learned.
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>>;

    /// Predicts without learning. An untrained filter predicts zero, or its `target-offset`.
    fn predict(&self, input: &[T]) -> Result<T>;

    /// Discards everything learned, and keeps the settings.
    fn reset(&mut self);

    /// The same as [`update`](Self::update) on each sample in turn, to rounding, but often much faster.
    ///
    /// If a sample fails, the error is an [`Error::Sample`] with its index, and nothing is learned. The exception is
    /// a filter with no [`checkpoint`](Self::checkpoint) whose own `update` fails after the first sample: it
    /// cannot undo the earlier ones, and the error is an [`Error::PartialBlock`].
    fn update_block(&mut self, inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<Step<T>>> {
        inputs.validate_block(targets)?;
        run_with_checkpoint(self, |filter| {
            let samples = inputs.iter().zip(targets).enumerate();
            samples
                .map(|(index, (input, &d))| filter.update(input, d).map_err(|error| error.at_sample(index)))
                .collect()
        })
    }

    /// The same as [`predict`](Self::predict) on each input.
    fn predict_block(&self, inputs: &Inputs<T>) -> Result<Vec<T>> {
        let samples = inputs.iter().enumerate();
        samples.map(|(index, input)| self.predict(input).map_err(|error| error.at_sample(index))).collect()
    }

    /// Learns a block, and returns the mean squared error on a test set after each of its samples.
    ///
    /// The growing filters get the whole curve for about the cost of predicting the test set once.
    fn learning_curve(
        &mut self,
        inputs: &Inputs<T>,
        targets: &[T],
        test_inputs: &Inputs<T>,
        test_targets: &[T],
    ) -> Result<Vec<f64>> {
        inputs.validate_block(targets)?;
        test_inputs.validate_test_set(test_targets)?;
        run_with_checkpoint(self, |filter| {
            compute_learning_curve(filter, (inputs, targets), (test_inputs, test_targets))
        })
    }

    /// Records the current state for [`rollback`](Self::rollback), if the filter supports that.
    fn checkpoint(&self) -> Option<Checkpoint> {
        None
    }

    /// Returns to the state of this filter's `checkpoint`, undoing the updates since.
    fn rollback(&mut self, checkpoint: Checkpoint) {
        drop(checkpoint);
    }

    /// Returns the test with which the filter will reject gross outliers among its next targets, if it has one.
    /// A [`Stream`](crate::stream::Stream) applies it to keep those values out of later inputs.
    fn get_outlier_gate(&self) -> Option<OutlierGate<T>> {
        None
    }
}

/// Runs `operation`, and after an error rolls the filter back if it has a checkpoint.
pub(crate) fn run_with_checkpoint<T: Scalar, F: Filter<T> + ?Sized, R>(
    filter: &mut F,
    operation: impl FnOnce(&mut F) -> Result<R>,
) -> Result<R> {
    let checkpoint = filter.checkpoint();
    operation(filter).map_err(|error| match (checkpoint, error) {
        (Some(checkpoint), error) => {
            filter.rollback(checkpoint);
            error
        }
        (None, Error::Sample { index: index @ 1.., cause }) => Error::PartialBlock { index, cause },
        (None, error) => error,
    })
}

/// Computes a learning curve by its definition.
pub(crate) fn compute_learning_curve<T: Scalar>(
    filter: &mut (impl Filter<T> + ?Sized),
    (inputs, targets): (&Inputs<T>, &[T]),
    (test_inputs, test_targets): (&Inputs<T>, &[T]),
) -> Result<Vec<f64>> {
    let mut curve = Vec::with_capacity(targets.len());
    for (index, (input, &target)) in inputs.iter().zip(targets).enumerate() {
        filter.update(input, target).map_err(|error| error.at_sample(index))?;
        let predictions = filter.predict_block(test_inputs)?;
        let squares = predictions.iter().zip(test_targets).map(|(&y, &d)| (d - y).norm_sqr());
        curve.push(squares.sum::<f64>() / test_targets.len() as f64);
    }
    Ok(curve)
}

/// The earlier state of any filter that can be cloned: its checkpoint, or else a copy.
pub(crate) enum Backup<F> {
    Checkpoint(Checkpoint),
    Copy(F),
}

impl<F: Clone> Backup<F> {
    pub fn new<T: Scalar>(filter: &F) -> Self
    where
        F: Filter<T>,
    {
        filter.checkpoint().map_or_else(|| Self::Copy(filter.clone()), Self::Checkpoint)
    }

    pub fn restore<T: Scalar>(self, filter: &mut F)
    where
        F: Filter<T>,
    {
        match self {
            Self::Checkpoint(checkpoint) => filter.rollback(checkpoint),
            Self::Copy(copy) => *filter = copy,
        }
    }
}
