//! The conversion between keyword arguments and a [`FilterSpec`].

use kaf_core::{FilterSpec, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Array;
use crate::error::convert_error;

/// Creates the spec of the filter called `name`, or of the default filter. A keyword has `_` for each `-` of its name.
pub fn create_spec(name: Option<&str>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<FilterSpec> {
    let mut spec = name.map_or_else(|| Ok(FilterSpec::recommended()), FilterSpec::new).map_err(convert_error)?;
    for (keyword, value) in settings.into_iter().flatten() {
        let keyword: String = keyword.extract()?;
        spec.set(&keyword.replace('_', "-"), extract_value(&keyword, &value)?).map_err(convert_error)?;
    }
    Ok(spec)
}

fn extract_value(keyword: &str, object: &Bound<'_, PyAny>) -> PyResult<Value> {
    if object.is_none() {
        return Ok(None::<f64>.into());
    }
    let extract_numbers = || {
        let array = Array::<f64>::new(object, "value").ok().filter(|array| array.get_shape().len() <= 1)?;
        Some(array.as_slice().to_vec().into())
    };
    let value = object.extract().map(Value::Flag).or_else(|_| object.extract().map(Value::Name));
    value.ok().or_else(extract_numbers).ok_or_else(|| {
        PyTypeError::new_err(format!(
            "`{keyword}` is {object:?}, but must be a real number, a list of real numbers, a str, a bool or None"
        ))
    })
}

/// Lists the settings of `spec` as the keyword arguments that [`create_spec`] takes.
pub fn list_settings<'py>(py: Python<'py>, spec: &FilterSpec) -> PyResult<Bound<'py, PyDict>> {
    let settings = PyDict::new(py);
    for (name, value) in spec.settings() {
        settings.set_item(name.replace('-', "_"), pythonize::pythonize(py, value)?)?;
    }
    Ok(settings)
}
