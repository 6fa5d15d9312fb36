//! The conversion of a single sample, with fast paths for the usual types. [`Array`] takes all others.

use kaf_core::{Domain, Scalar};
use numpy::{
    Complex64, Element, PyArray1, PyArrayDescr, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray,
    PyUntypedArrayMethods, dtype,
};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyComplex, PyFloat, PyInt, PyList, PyTuple};

use crate::array::Array;

/// Copies one real or complex input vector from a list, a tuple or an array with one axis.
#[inline]
pub fn copy_vector<T: Scalar>(object: &Bound<'_, PyAny>) -> Option<Vec<T>> {
    let values = match T::DOMAIN {
        Domain::Real => copy_array::<f64, T>(object),
        Domain::Complex => copy_array::<Complex64, T>(object),
        Domain::Quaternion => return None,
    };
    values
        .or_else(|| copy_numbers(object.cast_exact::<PyList>().ok()?.iter()))
        .or_else(|| copy_numbers(object.cast_exact::<PyTuple>().ok()?.iter()))
}

fn copy_numbers<'py, T: Scalar>(items: impl ExactSizeIterator<Item = Bound<'py, PyAny>>) -> Option<Vec<T>> {
    let mut values = Vec::with_capacity(items.len());
    for item in items {
        values.push(extract_number(&item)?);
    }
    Some(values)
}

/// Copies an array with one axis. `E` must be NumPy's type for `T`.
#[inline]
fn copy_array<E: Element + bytemuck::Pod, T: Scalar>(object: &Bound<'_, PyAny>) -> Option<Vec<T>> {
    let values = match object.cast_exact::<PyArray1<E>>() {
        Ok(array) if array.is_c_contiguous() => array.to_vec().ok()?,
        _ => {
            let array = object.cast_exact::<PyUntypedArray>().ok().filter(|array| array.ndim() == 1)?;
            is_convertible::<T>(array.dtype().kind()).then_some(())?;
            let copy = array.call_method1(intern!(object.py(), "astype"), (dtype::<E>(object.py()),)).ok()?;
            copy.cast_exact::<PyArray1<E>>().ok()?.to_vec().ok()?
        }
    };
    Some(values.into_iter().map(bytemuck::cast).collect())
}

/// Whether `T` can hold a number of NumPy's dtype `kind`.
fn is_convertible<T: Scalar>(kind: u8) -> bool {
    matches!((kind, T::DOMAIN), (b'i' | b'u' | b'f', Domain::Real | Domain::Complex) | (b'c', Domain::Complex))
}

/// Extracts an `int`, a `float` or a `complex`. NumPy's `float64` and `complex128` are subclasses of the last two.
#[inline]
fn extract_number<T: Scalar>(object: &Bound<'_, PyAny>) -> Option<T> {
    match T::DOMAIN {
        Domain::Quaternion => None,
        _ if let Ok(number) = object.cast::<PyFloat>() => Some(T::from(number.value())),
        _ if object.is_instance_of::<PyInt>() => object.extract::<f64>().ok().map(T::from),
        Domain::Real => None,
        Domain::Complex => {
            object.cast::<PyComplex>().ok().map(|number| T::from_fn(|part| [number.real(), number.imag()][part]))
        }
    }
}

/// Extracts a NumPy scalar of any precision.
fn extract_numpy_scalar<T: Scalar>(object: &Bound<'_, PyAny>) -> Option<T> {
    static SCALAR_CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = object.py();
    object.is_instance(SCALAR_CLASS.import(py, "numpy", "number").ok()?).ok()?.then_some(())?;
    is_convertible::<T>(object.getattr(intern!(py, "dtype")).ok()?.cast::<PyArrayDescr>().ok()?.kind()).then_some(())?;
    match T::DOMAIN {
        Domain::Complex => object.extract::<Complex64>().ok().map(bytemuck::cast),
        _ => object.extract::<f64>().ok().map(T::from),
    }
}

/// Converts the argument called `name` into one scalar.
#[inline]
pub fn extract_scalar<T: Scalar>(object: &Bound<'_, PyAny>, name: &'static str) -> PyResult<T> {
    if let Some(value) = extract_number(object).or_else(|| extract_numpy_scalar(object)) {
        return Ok(value);
    }
    let array = Array::<T>::new(object, name)?;
    if array.get_shape().is_empty() { Ok(array.as_slice()[0]) } else { Err(array.create_shape_error(&[&[]])) }
}

/// Creates a `float`, a `complex`, or an array of the four parts of a quaternion.
#[inline]
pub fn create_scalar<T: Scalar>(py: Python<'_>, value: T) -> Bound<'_, PyAny> {
    match T::DOMAIN {
        Domain::Real => PyFloat::new(py, value.part(0)).into_any(),
        Domain::Complex => PyComplex::from_doubles(py, value.part(0), value.part(1)).into_any(),
        Domain::Quaternion => PyArray1::<f64>::from_slice(py, bytemuck::cast_slice(&[value])).into_any(),
    }
}
