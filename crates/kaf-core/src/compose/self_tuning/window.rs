//! The replay window: the latest samples, with the predictions that were made for them.

use std::collections::VecDeque;

use crate::{Inputs, Scalar};

#[derive(Clone, Debug)]
pub(super) struct ReplayWindow<T> {
    /// One input after another, oldest first.
    pub inputs: VecDeque<T>,
    pub targets: VecDeque<T>,
    /// The a-priori predictions of the current filter.
    pub predictions: VecDeque<T>,
}

/// Consecutive samples of a [`ReplayWindow`].
pub(super) struct Samples<T> {
    pub inputs: Inputs<T>,
    pub targets: Vec<T>,
    pub predictions: Vec<T>,
}

impl<T: Scalar> ReplayWindow<T> {
    pub fn new() -> Self {
        Self { inputs: VecDeque::new(), targets: VecDeque::new(), predictions: VecDeque::new() }
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Returns the number of entries in an input, unless the window is empty.
    #[inline]
    pub fn get_dimension(&self) -> Option<usize> {
        self.inputs.len().checked_div(self.len())
    }

    #[inline]
    pub fn push_sample(&mut self, input: &[T], target: T, prediction: T, capacity: usize) {
        if self.len() >= capacity {
            self.inputs.drain(..input.len());
            self.targets.pop_front();
            self.predictions.pop_front();
        }
        self.inputs.extend(input);
        self.targets.push_back(target);
        self.predictions.push_back(prediction);
    }

    /// Keeps the latest samples, one for each of the `predictions` of a new filter.
    pub fn replace_predictions(&mut self, predictions: Vec<T>) {
        let (dropped_count, dimension) = (self.len() - predictions.len(), self.get_dimension().unwrap_or(0));
        self.inputs.drain(..dropped_count * dimension);
        self.targets.drain(..dropped_count);
        self.predictions = predictions.into();
    }

    /// Copies at most the latest `count` samples, unless there are none.
    pub fn copy_latest(&self, count: usize) -> Option<Samples<T>> {
        let (start, dimension) = (self.len().saturating_sub(count), self.get_dimension()?);
        Some(Samples {
            inputs: Inputs::from_flat(self.inputs.range(start * dimension..).copied().collect(), dimension).ok()?,
            targets: self.targets.range(start..).copied().collect(),
            predictions: self.predictions.range(start..).copied().collect(),
        })
    }
}
