//! The stream that the Python class `kaf.Stream` creates once it knows the columns.

mod pass;
mod recording;

use kaf_core::stream::{self, Framing, Intervals, read_run_domain, read_run_metadata};
use kaf_core::{FilterSpec, Scalar};
use pyo3::prelude::*;
use serde_json::Value as Json;

use crate::domain::{AnyFilter, AnyStream, dispatch, in_domain};
use crate::error::{convert_error, create_value_error};
use crate::execution::{PREDICTION_CHUNK_LENGTH, run_cancellable, run_detached};
use crate::filter::Filter;
use pass::{Mode, Pass};
use recording::convert_table;
pub use recording::{Lags, Recording, create_outputs};

/// A stream of the library, in any domain.
#[pyclass(module = "kaf._native")]
#[derive(Clone)]
pub struct Stream {
    stream: AnyStream,
    /// The `data` of a loaded stream, in which the `kaf` command keeps the names of the columns.
    metadata: Json,
    /// The adaptive intervals of the last pass, which the next one continues.
    intervals: Option<Intervals>,
}

impl From<AnyStream> for Stream {
    fn from(stream: AnyStream) -> Self {
        Self { stream, metadata: Json::Null, intervals: None }
    }
}

#[pymethods]
impl Stream {
    /// Creates an untrained stream with the settings of `filter` and the columns of `recording`.
    #[new]
    fn new(filter: &Filter, lags: Lags, recording: Recording<'_>) -> PyResult<Self> {
        let domain = filter.select_domain(&recording.list_arguments())?;
        in_domain!(domain, wrap => create_stream(&filter.spec, lags, &recording).map(wrap).map(Self::from))
    }

    /// Creates a stream whose rows are the inputs of a copy of the trained `filter`.
    #[staticmethod]
    fn from_filter(filter: &Filter) -> PyResult<Self> {
        dispatch!(&filter.filter, filter, wrap => {
            let dimension = filter.dimension().ok_or_else(|| create_value_error("`filter` must be trained"))?;
            let stream = stream::Stream::new(Framing::new(dimension, 1, 1, 0), vec![filter.clone()]);
            stream.map(wrap).map(Self::from).map_err(convert_error)
        })
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        let load = || {
            let metadata = read_run_metadata(text)?;
            let stream = in_domain!(read_run_domain(text)?, wrap => wrap(stream::Stream::from_json(text)?));
            Ok(Self { stream, metadata, intervals: None })
        };
        run_detached(py, || load().map_err(convert_error))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        run_detached(py, || {
            let mut bytes = Vec::new();
            dispatch!(&self.stream, stream => stream.write_json(&mut bytes, self.metadata.clone()))?;
            String::from_utf8(bytes).map_err(create_value_error)
        })
    }

    /// Predicts the targets of `recording`, and learns them if `learns` is set.
    fn process_rows<'py>(
        &mut self,
        py: Python<'py>,
        recording: Recording<'py>,
        learns: bool,
        restart: bool,
        interval: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&mut self.stream, stream => {
            let rows = recording.convert_rows(stream.get_framing(), ["inputs", "targets"])?;
            let (mode, targets) = if learns { (Mode::Learn, Some(rows.require_targets()?)) } else { (Mode::Predict, rows.get_targets()) };
            if targets.is_none() && stream.get_framing().target_taps > 0 {
                return Err(create_value_error("`targets` is required with `target_taps`; `simulate` runs without them"));
            }
            Pass { mode, inputs: rows.get_inputs(), targets, restarts: restart, interval }.run_pass(py, stream, &mut self.intervals)
        })
    }

    /// Runs free. With `initial_targets`, the rows are a new recording whose targets begin with those.
    fn simulate<'py>(
        &mut self,
        inputs: &Bound<'py, PyAny>,
        initial_targets: Option<&Bound<'py, PyAny>>,
        interval: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&mut self.stream, stream => simulate_rows(stream, inputs, initial_targets, interval))
    }

    fn forecast<'py>(&self, py: Python<'py>, row_count: usize) -> PyResult<Bound<'py, PyAny>> {
        dispatch!(&self.stream, stream => {
            let outputs = if row_count <= PREDICTION_CHUNK_LENGTH {
                run_detached(py, || stream.forecast_rows(row_count).map_err(convert_error))
            } else {
                let copy = stream.clone();
                run_cancellable(py, move |_| copy.forecast_rows(row_count).map_err(convert_error))
            };
            create_outputs(py, &outputs?, stream.get_filters().len(), None)
        })
    }

    /// Returns a copy of the filter of each target column.
    fn copy_filters(&self) -> Vec<Filter> {
        dispatch!(&self.stream, stream, wrap => {
            stream.get_filters().iter().cloned().map(wrap).map(<Filter as From<AnyFilter>>::from).collect()
        })
    }

    /// Returns the taps, the target taps and the horizon.
    fn get_lags(&self) -> (usize, usize, i64) {
        let framing = dispatch!(&self.stream, stream => stream.get_framing());
        (framing.taps, framing.target_taps, framing.horizon)
    }

    fn get_row_count(&self) -> u64 {
        dispatch!(&self.stream, stream => stream.get_row_count())
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(py)?,)))
    }
}

fn create_stream<T: Scalar>(spec: &FilterSpec, lags: Lags, recording: &Recording<'_>) -> PyResult<stream::Stream<T>> {
    stream::Stream::from_spec(recording.create_framing::<T>(lags)?, spec).map_err(convert_error)
}

fn simulate_rows<'py, T: Scalar>(
    stream: &mut stream::Stream<T>,
    inputs: &Bound<'py, PyAny>,
    initial_targets: Option<&Bound<'py, PyAny>>,
    interval: Option<f64>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, target_count) = (inputs.py(), stream.get_filters().len());
    let (inputs, row_count) = convert_table::<T>(inputs, "inputs", stream.get_framing().input_count)?;
    let initial =
        initial_targets.map(|targets| convert_table::<T>(targets, "initial_targets", target_count)).transpose()?;
    let (mut targets, initial_count) = initial.map_or_default(|(array, count)| (array.as_slice().to_vec(), count));
    if initial_count > row_count {
        let message = format!("`initial_targets` has {initial_count} rows, but `inputs` has only {row_count}");
        return Err(create_value_error(message));
    }
    targets.resize(row_count * target_count, T::from(f64::NAN));
    let (mode, restarts) = (Mode::FreeRun(initial_count), initial_targets.is_some());
    Pass { mode, inputs: inputs.as_slice(), targets: Some(&targets), restarts, interval }
        .run_pass(py, stream, &mut None)
}
