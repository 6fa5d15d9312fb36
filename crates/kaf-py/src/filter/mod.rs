//! The class `kaf.Filter`. The doc comments of its methods are its docstrings.

mod operations;

use std::borrow::Cow;

use kaf_core::catalogue::FILTERS;
use kaf_core::{AdaptiveFilter, Domain, Filter as _, FilterSpec};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};
use serde::Deserialize;

use crate::array::{create_array, infer_domain};
use crate::domain::{AnyFilter, dispatch, in_domain, parse_domain};
use crate::error::convert_error;
use crate::execution::run_detached;
use crate::settings::{create_spec, list_settings};

/// An adaptive filter, which predicts each target from its input and then learns from the pair.
///
/// A call that raises an exception leaves the filter as it was.
///
/// Args:
///     name: A key of `kaf.list_filters()`. The default filter scales its data and tunes itself.
///     domain: "real", "complex" or "quaternion". By default the dtype of the first update selects
///         real or complex. Quaternion data has a last axis of 4.
///     **settings: The parameters of the filter, with "_" for each "-" in their names.
#[pyclass(module = "kaf")]
#[derive(Clone)]
pub struct Filter {
    pub filter: AnyFilter,
    /// The settings as they were given, without the defaults.
    pub spec: FilterSpec,
    /// Whether the domain is final. Otherwise `filter` is untrained, and the first update may replace it.
    has_domain: bool,
}

fn build_filter(spec: &FilterSpec, domain: Domain) -> PyResult<AnyFilter> {
    in_domain!(domain, wrap => spec.build().map(wrap)).map_err(convert_error)
}

impl From<AnyFilter> for Filter {
    fn from(filter: AnyFilter) -> Self {
        Self { spec: dispatch!(&filter, filter => filter.spec().clone()), filter, has_domain: true }
    }
}

impl Filter {
    /// Returns the final domain, or else the one that the named `arguments` select.
    pub fn select_domain(&self, arguments: &[(&str, &Bound<'_, PyAny>)]) -> PyResult<Domain> {
        match self.filter.get_domain() {
            Domain::Real if !self.has_domain => infer_domain(arguments),
            domain => Ok(domain),
        }
    }

    /// Returns the filter to apply to the named `arguments`: a new one if the domain is not final.
    #[inline]
    fn select_filter(&self, arguments: &[(&str, &Bound<'_, PyAny>)]) -> PyResult<Cow<'_, AnyFilter>> {
        if self.has_domain {
            return Ok(Cow::Borrowed(&self.filter));
        }
        build_filter(&self.spec, self.select_domain(arguments)?).map(Cow::Owned)
    }

    /// Applies `update`. The first one that learns a sample makes the domain final.
    #[inline]
    fn apply_update<R>(
        &mut self,
        arguments: &[(&str, &Bound<'_, PyAny>)],
        update: impl FnOnce(&mut AnyFilter) -> PyResult<R>,
    ) -> PyResult<R> {
        if self.has_domain {
            return update(&mut self.filter);
        }
        let mut filter = self.select_filter(arguments)?.into_owned();
        let result = update(&mut filter)?;
        if dispatch!(&filter, filter => filter.samples() > 0) {
            (self.filter, self.has_domain) = (filter, true);
        }
        Ok(result)
    }
}

#[pymethods]
impl Filter {
    #[new]
    #[pyo3(signature = (name=None, *, domain=None, **settings))]
    fn new(name: Option<&str>, domain: Option<&str>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let spec = create_spec(name, settings)?;
        let filter = match domain {
            Some(domain) => build_filter(&spec, parse_domain(domain)?),
            // Some settings are valid for complex data only.
            None => {
                build_filter(&spec, Domain::Real).or_else(|error| build_filter(&spec, Domain::Complex).or(Err(error)))
            }
        }?;
        Ok(Self { filter, spec, has_domain: domain.is_some() })
    }

    /// Learns one sample, and returns the a-priori prediction of `target`.
    ///
    /// `input` has shape (dimension,), which the first sample fixes. A scalar is an input of dimension 1.
    fn update<'py>(&mut self, input: &Bound<'py, PyAny>, target: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.apply_update(
            &[("input", input), ("target", target)],
            |filter| dispatch!(filter, filter => operations::update_sample(filter, input, target)),
        )
    }

    /// Learns the samples in order, and returns their a-priori predictions.
    ///
    /// `inputs` has shape (samples, dimension) and `targets` has shape (samples,). The result equals
    /// that of `update` on each row, up to rounding.
    fn update_block<'py>(
        &mut self,
        inputs: &Bound<'py, PyAny>,
        targets: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.apply_update(
            &[("inputs", inputs), ("targets", targets)],
            |filter| dispatch!(filter, filter => operations::update_block(filter, inputs, targets)),
        )
    }

    /// Predicts without learning: one value for shape (dimension,), or an array for (samples, dimension).
    fn predict<'py>(&self, inputs: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&*self.select_filter(&[("inputs", inputs)])?, filter => operations::predict_targets(filter, inputs))
    }

    /// Returns the expected squared error of `predict(inputs)`, noise included.
    ///
    /// A filter that has no predictive variance raises a ValueError, which names those that have.
    fn predict_variance<'py>(&self, inputs: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&*self.select_filter(&[("inputs", inputs)])?, filter => operations::predict_variances(filter, inputs))
    }

    /// Discards everything learned, and keeps the settings and the domain.
    fn reset(&mut self) {
        dispatch!(&mut self.filter, filter => filter.reset());
    }

    /// Returns the settings and the state in the `kaf-model` format.
    ///
    /// A filter that has no domain yet is saved as real, unless its settings require complex data.
    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        run_detached(py, || dispatch!(&self.filter, filter => filter.to_json()).map_err(convert_error))
    }

    /// Loads a filter in the `kaf-model` format, which continues as the saved one would.
    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        #[derive(Deserialize)]
        struct Header {
            domain: Domain,
        }
        run_detached(py, || {
            // The library reports why a text has no valid domain.
            let header = serde_json::from_str::<Header>(text.trim_start_matches('\u{feff}'));
            let domain = header.map_or(Domain::Real, |header| header.domain);
            let filter: kaf_core::Result<AnyFilter> =
                in_domain!(domain, wrap => AdaptiveFilter::from_json(text).map(wrap));
            filter.map(Self::from).map_err(convert_error)
        })
    }

    /// The name of the algorithm.
    #[getter]
    fn get_name(&self) -> &'static str {
        self.spec.name()
    }

    /// "real", "complex" or "quaternion"; None until the first update if none was given.
    #[getter]
    fn get_domain(&self) -> Option<String> {
        self.has_domain.then(|| self.filter.get_domain().to_string())
    }

    /// The settings with their defaults filled in, as keyword arguments. A self-tuned one is "auto".
    #[getter]
    fn get_settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        list_settings(py, dispatch!(&self.filter, filter => filter.spec()))
    }

    /// The same as `settings`, with the values and the scaling that self-tuning has chosen so far.
    #[getter]
    fn get_current_settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        list_settings(py, &run_detached(py, || Ok(dispatch!(&self.filter, filter => filter.get_current_spec())))?)
    }

    /// The number of samples learned.
    #[getter]
    fn get_sample_count(&self) -> u64 {
        dispatch!(&self.filter, filter => filter.samples())
    }

    /// The number of entries in an input; None before the first sample.
    #[getter]
    fn get_dimension(&self) -> Option<usize> {
        dispatch!(&self.filter, filter => filter.dimension())
    }

    /// The number of centres. A linear filter has none.
    #[getter]
    fn get_dictionary_size(&self) -> usize {
        dispatch!(&self.filter, filter => filter.dictionary_size())
    }

    /// A copy of the centres u[j], after any scaling, with shape (dictionary_size, dimension).
    #[getter]
    fn get_centres<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&self.filter, filter => {
            let centres = filter.centres();
            create_array(py, centres.as_flat(), &[centres.len(), centres.dimension()])
        })
    }

    /// A copy of the coefficients c[j] in y = sum(c[j] * kernel(u[j], u)), after any scaling.
    #[getter]
    fn get_coefficients<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&self.filter, filter => {
            let coefficients = run_detached(py, || Ok(filter.coefficients()))?;
            create_array(py, &coefficients, &[coefficients.len()])
        })
    }

    /// A copy of w in y = conj(w) @ u, after any scaling; None unless this is a trained linear filter.
    ///
    /// An intercept is the last entry.
    #[getter]
    fn get_weights<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        dispatch!(&self.filter, filter => {
            let weights = run_detached(py, || Ok(filter.weights()))?;
            weights.map(|weights| create_array(py, &weights, &[weights.len()])).transpose()
        })
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut arguments = vec![format!("'{}'", self.spec.name())];
        arguments.extend(self.get_domain().map(|domain| format!("domain='{domain}'")));
        arguments.extend(list_settings(py, &self.spec)?.iter().map(|(keyword, value)| format!("{keyword}={value:?}")));
        Ok(format!("kaf.Filter({})", arguments.join(", ")))
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    /// Pickles an untrained filter as its arguments, and a trained one as JSON.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let class = py.get_type::<Self>();
        if self.get_sample_count() > 0 {
            return (class.getattr("from_json")?, (self.to_json(py)?,)).into_pyobject(py);
        }
        let keywords = list_settings(py, &self.spec)?;
        keywords.set_item("domain", self.get_domain())?;
        (py.import("copyreg")?.getattr("__newobj_ex__")?, (class, (self.spec.name(),), keywords)).into_pyobject(py)
    }
}

/// Returns the name of every filter with its one-line description.
#[pyfunction]
pub fn list_filters(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    FILTERS.iter().map(|entry| (entry.name, entry.summary)).into_py_dict(py)
}
