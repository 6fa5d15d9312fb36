//! The rows of a recording, given as arrays, and the outputs of a stream for them.

use kaf_core::stream::{DEFAULT_SERIES_TAPS, Framing, Outputs};
use kaf_core::{Error, Scalar};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::array::{Array, create_table};
use crate::error::{convert_error, create_value_error};

/// The lags of a new stream. The default of an absent one depends on whether the recording has targets.
#[derive(Clone, Copy, FromPyObject)]
pub struct Lags {
    taps: Option<usize>,
    target_taps: Option<usize>,
    horizon: Option<i64>,
}

/// The inputs, and the targets unless the inputs predict themselves or the targets are unknown.
#[derive(FromPyObject)]
pub struct Recording<'py>(Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

impl<'py> Recording<'py> {
    /// Lists the arrays with their argument names.
    pub fn list_arguments(&self) -> Vec<(&'static str, &Bound<'py, PyAny>)> {
        [("inputs", &self.0)].into_iter().chain(self.1.iter().map(|targets| ("targets", targets))).collect()
    }

    /// Creates the framing that has the columns of this recording.
    pub fn create_framing<T: Scalar>(&self, lags: Lags) -> PyResult<Framing> {
        let count_columns = |object, name| PyResult::Ok(Array::<T>::new(object, name)?.get_table_shape()?.1);
        let input_count = count_columns(&self.0, "inputs")?;
        let target_count = self.1.as_ref().map(|targets| count_columns(targets, "targets")).transpose()?;
        let framing = match target_count {
            Some(target_count) => {
                Framing::new(input_count, target_count, lags.taps.unwrap_or(1), lags.horizon.unwrap_or(0))
            }
            None => {
                Framing::for_series(input_count, lags.taps.unwrap_or(DEFAULT_SERIES_TAPS), lags.horizon.unwrap_or(1))
            }
        };
        let framing = framing.with_target_taps(lags.target_taps.unwrap_or(0));
        framing.validate().map(|()| framing).map_err(convert_error)
    }

    /// Converts the arrays, which have the argument `names` and must have the columns of `framing`. The targets of a
    /// series default to its inputs.
    pub fn convert_rows<T: Scalar>(&self, framing: &Framing, names: [&'static str; 2]) -> PyResult<Rows<'py, T>> {
        let (inputs, row_count) = convert_table(&self.0, names[0], framing.input_count)?;
        let convert_targets = |targets| match convert_table(targets, names[1], framing.get_target_count())? {
            (array, count) if count == row_count => Ok(array),
            (_, count) => Err(convert_error(Error::Length { inputs: row_count, targets: count })),
        };
        let is_series = framing.target_channels.iter().copied().eq((0..framing.input_count).map(Some));
        Ok(Rows { inputs, targets: self.1.as_ref().map(convert_targets).transpose()?, is_series })
    }
}

/// Converts an array that must have `column_count` columns, and counts its rows.
pub fn convert_table<'py, T: Scalar>(
    object: &Bound<'py, PyAny>,
    name: &'static str,
    column_count: usize,
) -> PyResult<(Array<'py, T>, usize)> {
    let array = Array::new(object, name)?;
    match array.get_table_shape()? {
        (row_count, found_count) if found_count == column_count || row_count == 0 => Ok((array, row_count)),
        _ => Err(array.create_shape_error(&[&["rows", &column_count.to_string()]])),
    }
}

/// A [`Recording`] that has been checked against a framing.
pub struct Rows<'py, T> {
    inputs: Array<'py, T>,
    targets: Option<Array<'py, T>>,
    is_series: bool,
}

impl<T: Scalar> Rows<'_, T> {
    pub fn get_inputs(&self) -> &[T] {
        self.inputs.as_slice()
    }

    pub fn get_targets(&self) -> Option<&[T]> {
        self.targets.as_ref().or(self.is_series.then_some(&self.inputs)).map(Array::as_slice)
    }

    pub fn require_targets(&self) -> PyResult<&[T]> {
        self.get_targets()
            .ok_or_else(|| create_value_error("`targets` is required, because they are not the model's inputs"))
    }
}

/// Creates a `kaf.Outputs`. An interval that has too few past errors, and so a NaN radius, is unbounded.
pub fn create_outputs<'py, T: Scalar>(
    py: Python<'py>,
    outputs: &Outputs<T>,
    target_count: usize,
    radii: Option<&[f64]>,
) -> PyResult<Bound<'py, PyAny>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let has_targets = outputs.targets.len() == outputs.predictions.len();
    let radii = radii.map(|radii| Vec::from_iter(radii.iter().map(|radius| radius.min(f64::INFINITY))));
    CLASS.import(py, "kaf._stream", "Outputs")?.call1((
        outputs.first_row - 1,
        create_table(py, &outputs.predictions, target_count)?,
        has_targets.then(|| create_table(py, &outputs.targets, target_count)).transpose()?,
        radii.map(|radii| create_table(py, &radii, target_count)).transpose()?,
    ))
}
