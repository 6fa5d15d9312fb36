//! The conversion between NumPy arrays and slices of scalars.

use std::marker::PhantomData;

use kaf_core::{Domain, Scalar};
use numpy::{Complex64, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::error::create_value_error;

/// A C-contiguous and aligned array of `float64` or `complex128`.
enum Buffer<'py> {
    Real(PyReadonlyArrayDyn<'py, f64>),
    Complex(PyReadonlyArrayDyn<'py, Complex64>),
}

impl<'py> Buffer<'py> {
    /// Borrows `object` if it already has the layout.
    fn borrow_array(object: &Bound<'py, PyAny>) -> Option<Self> {
        if let Ok(array) = object.cast_exact::<PyArrayDyn<f64>>() {
            return array
                .try_readonly()
                .ok()
                .filter(|array| array.is_c_contiguous() && array.as_slice().is_ok())
                .map(Self::Real);
        }
        let array = object.cast_exact::<PyArrayDyn<Complex64>>().ok()?.try_readonly().ok();
        array.filter(|array| array.is_c_contiguous() && array.as_slice().is_ok()).map(Self::Complex)
    }

    fn convert_object(object: &Bound<'py, PyAny>, name: &str, is_complex: bool) -> PyResult<Self> {
        static CONVERT_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if let Some(buffer) =
            Self::borrow_array(object).filter(|buffer| !is_complex || matches!(buffer, Self::Complex(_)))
        {
            return Ok(buffer);
        }
        let convert_array = CONVERT_ARRAY.import(object.py(), "kaf._conversion", "convert_array")?;
        Self::borrow_array(&convert_array.call1((object, name, is_complex))?)
            .ok_or_else(|| create_value_error(format!("`{name}` is being modified by another thread")))
    }
}

/// Returns the complex domain if any of the named `objects` is complex, and otherwise the real one.
pub fn infer_domain(objects: &[(&str, &Bound<'_, PyAny>)]) -> PyResult<Domain> {
    for (name, object) in objects {
        if let Buffer::Complex(_) = Buffer::convert_object(object, name, false)? {
            return Ok(Domain::Complex);
        }
    }
    Ok(Domain::Real)
}

/// An argument as an array of `T`. The last axis of quaternion data is not one of its axes.
pub struct Array<'py, T> {
    name: &'static str,
    buffer: Buffer<'py>,
    scalar: PhantomData<T>,
}

impl<'py, T: Scalar> Array<'py, T> {
    /// Converts the argument called `name`. An array that has the dtype and the layout is not copied.
    pub fn new(object: &Bound<'py, PyAny>, name: &'static str) -> PyResult<Self> {
        let buffer = Buffer::convert_object(object, name, T::DOMAIN == Domain::Complex)?;
        match (&buffer, T::DOMAIN) {
            (Buffer::Complex(_), Domain::Real | Domain::Quaternion) => Err(PyTypeError::new_err(format!(
                "`{name}` is complex, but the domain is {}; create the model with domain=\"complex\"",
                T::DOMAIN
            ))),
            (Buffer::Real(array), Domain::Quaternion) if array.shape().last() != Some(&4) => {
                let shape = PyTuple::new(object.py(), array.shape())?;
                Err(create_value_error(format!("`{name}` has shape {shape}, but quaternions need a last axis of 4")))
            }
            _ => Ok(Self { name, buffer, scalar: PhantomData }),
        }
    }

    /// Converts an argument that must have one axis. `axis_name` is for the error message.
    pub fn new_vector(object: &Bound<'py, PyAny>, name: &'static str, axis_name: &str) -> PyResult<Self> {
        let array = Self::new(object, name)?;
        if array.get_shape().len() == 1 { Ok(array) } else { Err(array.create_shape_error(&[&[axis_name]])) }
    }

    pub fn get_shape(&self) -> &[usize] {
        match &self.buffer {
            Buffer::Real(array) => &array.shape()[..array.ndim() - usize::from(T::DOMAIN == Domain::Quaternion)],
            Buffer::Complex(array) => array.shape(),
        }
    }

    pub fn as_slice(&self) -> &[T] {
        match &self.buffer {
            Buffer::Real(array) => bytemuck::cast_slice(array.as_slice().unwrap_or_default()),
            Buffer::Complex(array) => bytemuck::cast_slice(array.as_slice().unwrap_or_default()),
        }
    }

    /// Returns the numbers of rows and columns of a signal. One axis is one column, and a scalar is one row.
    pub fn get_table_shape(&self) -> PyResult<(usize, usize)> {
        match *self.get_shape() {
            [] => Ok((1, 1)),
            [row_count] => Ok((row_count, 1)),
            [row_count, column_count] => Ok((row_count, column_count)),
            _ => Err(self.create_shape_error(&[&["rows"], &["rows", "columns"]])),
        }
    }

    /// Creates the error for an array that has none of the `expected` lists of axes.
    pub fn create_shape_error(&self, expected: &[&[&str]]) -> PyErr {
        let format_shape = |axes: &[&str]| match [axes, &["4"][..T::PARTS / 4]].concat()[..] {
            [axis] => format!("({axis},)"),
            ref axes => format!("({})", axes.join(", ")),
        };
        let lengths = Vec::from_iter(self.get_shape().iter().map(usize::to_string));
        let found = format_shape(&Vec::from_iter(lengths.iter().map(String::as_str)));
        let expected = Vec::from_iter(expected.iter().map(|axes| format_shape(axes))).join(" or ");
        create_value_error(format!("`{}` has shape {found}, but must have shape {expected}", self.name))
    }
}

/// Creates an array of `shape`. Quaternions get a further axis of 4.
pub fn create_array<'py, T: Scalar>(py: Python<'py>, values: &[T], shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    let shape = [shape, &[4][..T::PARTS / 4]].concat();
    Ok(match T::DOMAIN {
        Domain::Complex => {
            PyArray1::<Complex64>::from_slice(py, bytemuck::cast_slice(values)).reshape(shape)?.into_any()
        }
        _ => PyArray1::<f64>::from_slice(py, bytemuck::cast_slice(values)).reshape(shape)?.into_any(),
    })
}

/// Creates an array with a row for each `column_count` values. One column is an array with one axis.
pub fn create_table<'py, T: Scalar>(py: Python<'py>, values: &[T], column_count: usize) -> PyResult<Bound<'py, PyAny>> {
    create_array(py, values, &[values.len() / column_count, column_count][..column_count.min(2)])
}
