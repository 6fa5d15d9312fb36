//! A filter that learns from scaled data, and predicts in the original units.

use std::borrow::Cow;
use std::cell::Cell;

use super::Scaling;
use super::scaling::{INPUT_OFFSET, INPUT_SCALE, TARGET_OFFSET};
use crate::parameter::Parameter;
use crate::scalar::flat;
use crate::validation::{require_bounded, validate_input, validate_target};
use crate::{Checkpoint, Error, Filter, Inputs, Result, Scalar, Step};

/// Applies a fixed [`Scaling`] around any filter.
///
/// ```
/// use kaf_core::compose::{Scaling, Standardized};
/// use kaf_core::{Filter, Gaussian, Krls};
///
/// let scaling = Scaling { input_scale: vec![1e3], target_offset: vec![101325.0], ..Scaling::default() };
/// let mut filter = Standardized::new(Krls::builder(Gaussian::new(1.0)?).build()?, scaling)?;
/// assert_eq!(filter.update(&[500.0], 101326.0)?.error, 1.0);
/// # Ok::<(), kaf_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Standardized<F, T = f64> {
    pub(crate) filter: F,
    pub(crate) map: AffineMap<T>,
}

/// A validated [`Scaling`].
#[derive(Clone, Debug)]
pub(crate) struct AffineMap<T> {
    pub scaling: Scaling,
    /// The reciprocals of the input scales.
    input_factors: Vec<f64>,
    pub target_offset: T,
    pub target_scale: f64,
    is_identity: bool,
}

/// Requires a list that is unset, or that repeats to fill `length` values.
#[inline]
fn validate_repetition(parameter: &Parameter, list: &[f64], length: usize) -> Result<()> {
    if list.is_empty() || list.len() == length || length.is_multiple_of(list.len()) {
        return Ok(());
    }
    let (value, expected) = (format!("a list of {}", list.len()), format!("a list whose length divides {length}"));
    Err(Error::Parameter { name: parameter.name, value, expected })
}

impl<T: Scalar> AffineMap<T> {
    pub fn new(scaling: Scaling) -> Result<Self> {
        scaling.validate_ranges()?;
        validate_repetition(&TARGET_OFFSET, &scaling.target_offset, T::PARTS)?;
        let mut offset_parts = scaling.target_offset.iter().copied().cycle();
        Ok(Self {
            input_factors: scaling.input_scale.iter().map(|scale| scale.recip()).collect(),
            target_offset: T::from_fn(|_| offset_parts.next().unwrap_or(0.0)),
            target_scale: scaling.target_scale.first().copied().unwrap_or(1.0),
            is_identity: scaling == Scaling::default(),
            scaling,
        })
    }

    /// Scales inputs of `dimension` entries, given as their real parts.
    #[inline]
    fn scale_in_place(&self, parts: &mut [f64], dimension: usize) -> Result<()> {
        validate_repetition(&INPUT_OFFSET, &self.scaling.input_offset, dimension * T::PARTS)?;
        validate_repetition(&INPUT_SCALE, &self.input_factors, dimension)?;
        for chunk in parts.chunks_mut(self.scaling.input_offset.len().max(1)) {
            chunk.iter_mut().zip(&self.scaling.input_offset).for_each(|(part, offset)| *part -= offset);
        }
        for chunk in bytemuck::cast_slice_mut::<_, T>(parts).chunks_mut(self.input_factors.len().max(1)) {
            chunk.iter_mut().zip(&self.input_factors).for_each(|(value, &factor)| *value = *value * factor);
        }
        Ok(())
    }

    /// Validates `input`, and calls `operation` with its scaled form.
    #[inline]
    pub fn with_scaled_input<R>(&self, input: &[T], operation: impl FnOnce(&[T]) -> Result<R>) -> Result<R> {
        thread_local!(static BUFFER: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });
        validate_input(input)?;
        // Taken and not borrowed, because wrappers nest.
        let mut buffer = BUFFER.take();
        flat(input).clone_into(&mut buffer);
        let result =
            self.scale_in_place(&mut buffer, input.len()).and_then(|()| operation(bytemuck::cast_slice(&buffer)));
        BUFFER.set(buffer);
        result
    }

    pub fn scale_inputs<'a>(&self, inputs: &'a Inputs<T>) -> Result<Cow<'a, Inputs<T>>> {
        let mut scaled = Cow::Borrowed(inputs);
        if !self.is_identity && !inputs.is_empty() {
            self.scale_in_place(bytemuck::cast_slice_mut(scaled.to_mut().as_flat_mut()), inputs.dimension())?;
        }
        Ok(scaled)
    }

    #[inline]
    fn scale_target(&self, target: T) -> Result<T> {
        let scaled = require_bounded("scaled target", (target - self.target_offset) * self.target_scale.recip())?;
        validate_target(scaled).map(|()| scaled)
    }

    pub fn scale_targets(&self, targets: &[T]) -> Result<Vec<T>> {
        let scale = |(index, &target)| self.scale_target(target).map_err(|error| error.at_sample(index));
        targets.iter().enumerate().map(scale).collect()
    }

    #[inline]
    pub fn unscale_prediction(&self, prediction: T) -> T {
        prediction * self.target_scale + self.target_offset
    }
}

impl<F, T: Scalar> Standardized<F, T> {
    /// Wraps `filter`. Scales must be positive.
    pub fn new(filter: F, scaling: Scaling) -> Result<Self> {
        Ok(Self { filter, map: AffineMap::new(scaling)? })
    }

    /// Returns the wrapped filter, which works in scaled units.
    pub fn get_filter(&self) -> &F {
        &self.filter
    }

    /// Returns the scaling.
    pub fn get_scaling(&self) -> &Scaling {
        &self.map.scaling
    }
}

impl<T: Scalar, F: Filter<T>> Filter<T> for Standardized<F, T> {
    #[inline]
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>> {
        let Self { filter, map } = self;
        if map.is_identity {
            return filter.update(input, target);
        }
        let step = map.with_scaled_input(input, |input| {
            validate_target(target)?;
            filter.update(input, map.scale_target(target)?)
        })?;
        Ok(Step::new(map.unscale_prediction(step.prediction), target))
    }

    #[inline]
    fn predict(&self, input: &[T]) -> Result<T> {
        if self.map.is_identity {
            return self.filter.predict(input);
        }
        Ok(self.map.unscale_prediction(self.map.with_scaled_input(input, |input| self.filter.predict(input))?))
    }

    fn reset(&mut self) {
        self.filter.reset();
    }

    fn update_block(&mut self, inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<Step<T>>> {
        let Self { filter, map } = self;
        if map.is_identity {
            return filter.update_block(inputs, targets);
        }
        inputs.validate_block(targets)?;
        let mut steps = filter.update_block(&*map.scale_inputs(inputs)?, &map.scale_targets(targets)?)?;
        for (step, &target) in steps.iter_mut().zip(targets) {
            *step = Step::new(map.unscale_prediction(step.prediction), target);
        }
        Ok(steps)
    }

    fn predict_block(&self, inputs: &Inputs<T>) -> Result<Vec<T>> {
        if self.map.is_identity {
            return self.filter.predict_block(inputs);
        }
        inputs.validate()?;
        let predictions = self.filter.predict_block(&*self.map.scale_inputs(inputs)?)?;
        Ok(predictions.into_iter().map(|prediction| self.map.unscale_prediction(prediction)).collect())
    }

    fn learning_curve(
        &mut self,
        inputs: &Inputs<T>,
        targets: &[T],
        test_inputs: &Inputs<T>,
        test_targets: &[T],
    ) -> Result<Vec<f64>> {
        let Self { filter, map } = self;
        inputs.validate_block(targets)?;
        test_inputs.validate_test_set(test_targets)?;
        let (inputs, test_inputs) = (map.scale_inputs(inputs)?, map.scale_inputs(test_inputs)?);
        let curve = filter.learning_curve(
            &inputs,
            &map.scale_targets(targets)?,
            &test_inputs,
            &map.scale_targets(test_targets)?,
        )?;
        Ok(curve.into_iter().map(|error| error * map.target_scale.powi(2)).collect())
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        self.filter.checkpoint()
    }

    fn rollback(&mut self, checkpoint: Checkpoint) {
        self.filter.rollback(checkpoint);
    }
}
