//! Learning and prediction on arrays, for a filter of a known domain.

use std::ops::Range;
use std::slice;

use kaf_core::{AdaptiveFilter, Error, Filter, Inputs, Scalar};
use pyo3::prelude::*;

use crate::array::{Array, create_array};
use crate::error::convert_error;
use crate::execution::{Chunks, PREDICTION_CHUNK_LENGTH, compute_learning_chunk_length, run_detached, run_inline};
use crate::sample::{copy_vector, create_scalar, extract_scalar};

pub fn update_sample<'py, T: Scalar>(
    filter: &mut AdaptiveFilter<T>,
    input: &Bound<'py, PyAny>,
    target: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let convert_input = || match Array::<T>::new(input, "input")? {
        array if array.get_shape().len() <= 1 => Ok(array.as_slice().to_vec()),
        array => Err(array.create_shape_error(&[&["dimension"]])),
    };
    let (values, target) = (copy_vector(input).map_or_else(convert_input, Ok)?, extract_scalar(target, "target")?);
    let step = run_inline(|| filter.update(&values, target).map_err(convert_error))?;
    Ok(create_scalar(input.py(), step.prediction))
}

pub fn update_block<'py, T: Scalar>(
    filter: &mut AdaptiveFilter<T>,
    inputs: &Bound<'py, PyAny>,
    targets: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, inputs) = (inputs.py(), Array::<T>::new(inputs, "inputs")?);
    let &[row_count, dimension] = inputs.get_shape() else {
        return Err(inputs.create_shape_error(&[&["samples", "dimension"]]));
    };
    let targets = Array::<T>::new_vector(targets, "targets", "samples")?;
    let (inputs, targets) = (inputs.as_slice(), targets.as_slice());
    if targets.len() != row_count {
        return Err(convert_error(Error::Length { inputs: row_count, targets: targets.len() }));
    }
    let get_chunk_length = |filter: &_| compute_learning_chunk_length(slice::from_ref(filter), row_count);
    let predictions = run_detached(py, || {
        // The library undoes a single chunk by itself.
        let checkpoint = (row_count > get_chunk_length(filter)).then(|| filter.checkpoint()).flatten();
        let mut learn_chunks = || {
            let (mut chunks, mut predictions) = (Chunks::new(row_count), Vec::with_capacity(row_count));
            while let Some(rows) = chunks.take_chunk(get_chunk_length(filter))? {
                let steps = filter.update_block(&copy_rows(inputs, dimension, &rows)?, &targets[rows.clone()]);
                let steps = steps.map_err(|error| convert_chunk_error(error, rows.start))?;
                predictions.extend(steps.iter().map(|step| step.prediction));
            }
            Ok(predictions)
        };
        learn_chunks().inspect_err(|_| checkpoint.into_iter().for_each(|checkpoint| filter.rollback(checkpoint)))
    })?;
    create_array(py, &predictions, &[row_count])
}

pub fn predict_targets<'py, T: Scalar>(
    filter: &AdaptiveFilter<T>,
    inputs: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    map_inputs(inputs, &|input| filter.predict(input), &|block| filter.predict_block(block))
}

pub fn predict_variances<'py, T: Scalar>(
    filter: &AdaptiveFilter<T>,
    inputs: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let predict = |input: &[T]| filter.forecast(input).map(|forecast| forecast.variance);
    map_inputs(inputs, &predict, &|block| {
        let locate_error = |index, cause| Error::Sample { index, cause: Box::new(cause) };
        (0..block.len()).map(|index| predict(block.row(index)).map_err(|cause| locate_error(index, cause))).collect()
    })
}

type BlockFunction<'a, T, R> = &'a (dyn Fn(&Inputs<T>) -> kaf_core::Result<Vec<R>> + Sync);

/// Applies `map_sample` to one input, or `map_block` to the chunks of an array with one input in each row.
#[inline]
fn map_inputs<'py, T: Scalar, R: Scalar>(
    inputs: &Bound<'py, PyAny>,
    map_sample: &dyn Fn(&[T]) -> kaf_core::Result<R>,
    map_block: BlockFunction<T, R>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = inputs.py();
    let map_one = |input: &[T]| run_inline(|| map_sample(input).map_err(convert_error)).map(|y| create_scalar(py, y));
    if let Some(input) = copy_vector(inputs) {
        return map_one(&input);
    }
    let array = Array::<T>::new(inputs, "inputs")?;
    let values = array.as_slice();
    match *array.get_shape() {
        [] | [_] => map_one(values),
        [row_count, dimension] => {
            let results = run_detached(py, || {
                let (mut chunks, mut results) = (Chunks::new(row_count), Vec::with_capacity(row_count));
                while let Some(rows) = chunks.take_chunk(PREDICTION_CHUNK_LENGTH)? {
                    let chunk = map_block(&copy_rows(values, dimension, &rows)?);
                    results.extend(chunk.map_err(|error| convert_chunk_error(error, rows.start))?);
                }
                Ok(results)
            })?;
            create_array(py, &results, &[row_count])
        }
        _ => Err(array.create_shape_error(&[&["dimension"], &["samples", "dimension"]])),
    }
}

fn copy_rows<T: Scalar>(values: &[T], dimension: usize, rows: &Range<usize>) -> PyResult<Inputs<T>> {
    Inputs::from_flat(values[rows.start * dimension..rows.end * dimension].to_vec(), dimension).map_err(convert_error)
}

/// Converts the error of the chunk that begins at `first_index`, with its sample's index in the whole block.
fn convert_chunk_error(error: Error, first_index: usize) -> PyErr {
    convert_error(match error {
        Error::Sample { index, cause } => Error::Sample { index: first_index + index, cause },
        error => error,
    })
}
