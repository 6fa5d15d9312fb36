//! [`Filter`] for a recursion: validation, rollback, and the dimension that the first sample fixes.

use std::cell::Cell;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::algorithms::BoxedRecursion;
use crate::features::Dictionary;
use crate::filter::{compute_learning_curve, run_with_checkpoint};
use crate::numerics::{Vector, for_each_chunk};
use crate::recursion::Recursion;
use crate::scalar::flat;
use crate::validation::{require_bounded, require_finite, validate_dimension, validate_input, validate_target};
use crate::{Checkpoint, Filter, Forecast, Inputs, Result, Scalar, Step};

/// The number of test samples whose kernel rows are held at once.
const TEST_GROUP_SIZE: usize = 192;

#[derive(Clone)]
pub(crate) struct Model<T: Scalar> {
    create_recursion: Arc<dyn Fn(usize) -> Result<BoxedRecursion<T>> + Send + Sync>,
    /// The input's dimension and the recursion, from the first sample on.
    trained: Option<(usize, BoxedRecursion<T>)>,
}

enum ModelCheckpoint<T: Scalar> {
    /// The number of samples of a growing recursion.
    SampleCount(usize),
    Copy(Option<(usize, BoxedRecursion<T>)>),
}

/// Calls `operation` with scratch space, which a prediction cannot borrow from its filter.
#[inline]
fn with_scratch<R>(operation: impl FnOnce(&mut [Vector; 2]) -> R) -> R {
    thread_local!(static SCRATCH: Cell<Option<Box<[Vector; 2]>>> = const { Cell::new(None) });
    // Taken and not borrowed, because a user's kernel may itself call a filter.
    let mut scratch = SCRATCH.take().unwrap_or_else(|| Box::new([Vector::new(1), Vector::new(1)]));
    let result = operation(&mut scratch);
    SCRATCH.set(Some(scratch));
    result
}

impl<T: Scalar> Model<T> {
    pub fn new(create_recursion: impl Fn(usize) -> Result<BoxedRecursion<T>> + Send + Sync + 'static) -> Result<Self> {
        // Report now any setting that would fail at the first sample.
        create_recursion(1)?;
        Ok(Self { create_recursion: Arc::new(create_recursion), trained: None })
    }

    #[inline]
    pub fn get_dimension(&self) -> Option<usize> {
        self.trained.as_ref().map(|(dimension, _)| *dimension)
    }

    pub fn get_recursion(&self) -> Option<&dyn Recursion<T>> {
        self.trained.as_ref().map(|(_, recursion)| &**recursion)
    }

    pub fn compute_forecast(&self, input: &[T]) -> Result<Option<Forecast<T>>> {
        validate_input(input)?;
        self.with_recursion(input.len(), |recursion| {
            Ok(with_scratch(|scratch| recursion.compute_forecast(input, scratch)))
        })
    }

    /// Returns a copy that is only to predict. A growing filter leaves its factor behind.
    pub fn clone_for_prediction(&self) -> Self {
        let trained = self.trained.as_ref().map(|(dimension, recursion)| {
            (
                *dimension,
                recursion.as_growing().map_or_else(|| recursion.clone(), |growing| Box::new(growing.to_expansion())),
            )
        });
        Self { create_recursion: self.create_recursion.clone(), trained }
    }

    pub fn load_json(&mut self, dimension: usize, state: Json) -> Result<()> {
        self.with_recursion_mut(dimension, |recursion| recursion.load_json(state))
    }

    /// Calls `operation` with the recursion for this dimension: an untrained one, before the first sample.
    #[inline]
    fn with_recursion<R>(&self, dimension: usize, operation: impl FnOnce(&dyn Recursion<T>) -> Result<R>) -> Result<R> {
        validate_dimension(self.get_dimension(), dimension)?;
        match &self.trained {
            Some((_, recursion)) => operation(&**recursion),
            None => operation(&*(self.create_recursion)(dimension)?),
        }
    }

    /// The same for learning. An untrained recursion is kept only if `operation` succeeds.
    #[inline]
    fn with_recursion_mut<R>(
        &mut self,
        dimension: usize,
        operation: impl FnOnce(&mut dyn Recursion<T>) -> Result<R>,
    ) -> Result<R> {
        validate_dimension(self.get_dimension(), dimension)?;
        let is_first = self.trained.is_none();
        let (_, recursion) = match &mut self.trained {
            Some(trained) => trained,
            None => self.trained.insert((dimension, (self.create_recursion)(dimension)?)),
        };
        operation(&mut **recursion).inspect_err(|_| {
            if is_first {
                self.trained = None;
            }
        })
    }

    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<Step<T>>> {
        let mut predictions = Vec::with_capacity(targets.len());
        self.with_recursion_mut(inputs.dimension(), |recursion| {
            recursion.learn_block(inputs, targets, &mut predictions).map_err(|error| error.at_sample(predictions.len()))
        })?;
        Ok(predictions.into_iter().zip(targets).map(|(prediction, &target)| Step::new(prediction, target)).collect())
    }

    /// Computes the test error of a growing model after each sample that it has learned.
    fn compute_growing_curve(&self, inputs: &Inputs<T>, targets: &[T]) -> Vec<f64> {
        let recursion = self.get_recursion();
        let mut sums = vec![0.0; recursion.and_then(Recursion::get_dictionary).map_or(0, Dictionary::len)];
        if let Some(growing) = recursion.and_then(Recursion::as_growing) {
            let conjugates: Vec<T> = targets.iter().map(|target| target.conj()).collect();
            for (inputs, targets) in
                inputs.as_flat().chunks(TEST_GROUP_SIZE * inputs.dimension()).zip(conjugates.chunks(TEST_GROUP_SIZE))
            {
                growing.add_test_errors(inputs, &Vector::from_flat(T::PARTS, flat(targets)), &mut sums);
            }
        }
        sums.into_iter().map(|sum| sum * (targets.len() as f64).recip()).collect()
    }
}

impl<T: Scalar> Filter<T> for Model<T> {
    #[inline]
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>> {
        self.with_recursion_mut(input.len(), |recursion| {
            validate_input(input)?;
            validate_target(target)?;
            Ok(Step::new(recursion.learn_sample(input, target)?, target))
        })
    }

    #[inline]
    fn predict(&self, input: &[T]) -> Result<T> {
        self.with_recursion(input.len(), |recursion| {
            validate_input(input)?;
            require_bounded("prediction", with_scratch(|[k, _]| recursion.compute_prediction(input, k)))
        })
    }

    fn reset(&mut self) {
        self.trained = None;
    }

    fn update_block(&mut self, inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<Step<T>>> {
        inputs.validate_block(targets)?;
        match targets.len() {
            0 => Ok(Vec::new()),
            // One sample is all or nothing without a checkpoint.
            1 => self.learn_block(inputs, targets),
            _ => run_with_checkpoint(self, |model| model.learn_block(inputs, targets)),
        }
    }

    fn predict_block(&self, inputs: &Inputs<T>) -> Result<Vec<T>> {
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        self.with_recursion(inputs.dimension(), |recursion| {
            inputs.validate()?;
            let mut predictions = vec![T::ZERO; inputs.len()];
            let cost = recursion.get_coefficients().len()
                * recursion.get_dictionary().map_or(T::PARTS, Dictionary::estimate_cost);
            for_each_chunk(&mut predictions, 1, inputs.len().saturating_mul(cost), |first, predictions| {
                with_scratch(|[k, _]| {
                    for (index, prediction) in (first..).zip(predictions) {
                        *prediction = recursion.compute_prediction(inputs.row(index), k);
                    }
                });
            });
            for (index, &prediction) in predictions.iter().enumerate() {
                require_bounded("prediction", prediction).map_err(|error| error.at_sample(index))?;
            }
            Ok(predictions)
        })
    }

    fn learning_curve(
        &mut self,
        inputs: &Inputs<T>,
        targets: &[T],
        test_inputs: &Inputs<T>,
        test_targets: &[T],
    ) -> Result<Vec<f64>> {
        inputs.validate_block(targets)?;
        test_inputs.validate_test_set(test_targets)?;
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        validate_dimension(Some(inputs.dimension()), test_inputs.dimension())?;
        let is_growing = self.with_recursion(inputs.dimension(), |recursion| Ok(recursion.as_growing().is_some()))?;
        run_with_checkpoint(self, |model| {
            let mut curve = match is_growing {
                true => model
                    .learn_block(inputs, targets)
                    .map(|_| model.compute_growing_curve(test_inputs, test_targets))?,
                false => compute_learning_curve(model, (inputs, targets), (test_inputs, test_targets))?,
            };
            curve.drain(..curve.len() - targets.len());
            curve.into_iter().map(|error| require_finite("test error", error)).collect()
        })
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        let growing = self.get_recursion().filter(|recursion| recursion.as_growing().is_some());
        Some(Box::new(match growing.and_then(Recursion::get_dictionary) {
            Some(dictionary) => ModelCheckpoint::SampleCount(dictionary.len()),
            None => ModelCheckpoint::Copy(self.trained.clone()),
        }))
    }

    fn rollback(&mut self, checkpoint: Checkpoint) {
        match (checkpoint.downcast::<ModelCheckpoint<T>>().map(|boxed| *boxed), &mut self.trained) {
            (Ok(ModelCheckpoint::Copy(copy)), trained) => *trained = copy,
            (Ok(ModelCheckpoint::SampleCount(count)), Some((_, recursion)))
                if recursion.get_dictionary().is_some_and(|dictionary| count <= dictionary.len()) =>
            {
                recursion.truncate_samples(count);
            }
            _ => {}
        }
    }
}
