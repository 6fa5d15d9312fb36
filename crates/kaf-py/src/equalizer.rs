//! The compiled part of `kaf.equalize`.

use std::sync::atomic::Ordering;

use kaf_core::equalizer::{
    CONSTELLATIONS, Constellation, DEFAULT_FILTER, Decision, Equalizer, EqualizerConfig, EqualizerError, Score,
};
use kaf_core::{Complex, Domain, FilterSpec, Scalar};
use kaf_quat::Quaternion;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};

use crate::array::{Array, create_table, infer_domain};
use crate::domain::parse_domain;
use crate::error::{convert_error, create_value_error};
use crate::execution::run_cancellable;
use crate::filter::Filter;

/// The number of received samples that are processed between checks for cancellation.
const CHUNK_LENGTH: usize = 1024;

/// The arguments of `kaf.equalize` that describe the signals.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Signals<'py> {
    received: Bound<'py, PyAny>,
    training: Bound<'py, PyAny>,
    constellation: Bound<'py, PyAny>,
    training_length: Option<usize>,
}

/// Decides the symbols of a received signal. Returns the fields of a `kaf.Equalization`, and any warning.
#[pyfunction]
pub fn equalize<'py>(
    signals: Signals<'py>,
    config: &Bound<'py, PyAny>,
    filter: Option<&Filter>,
    domain: Option<&str>,
) -> PyResult<(Bound<'py, PyDict>, Option<String>)> {
    let config = depythonize(config).map_err(|error| create_value_error(format!("invalid `method`: {error}")))?;
    let spec = filter
        .map_or_else(|| FilterSpec::new(DEFAULT_FILTER), |filter| Ok(filter.spec.clone()))
        .map_err(convert_error)?;
    let Signals { received, training, constellation, .. } = &signals;
    let arguments = [("received", received), ("training", training), ("constellation", constellation)];
    let domain = match (domain, constellation.extract::<&str>()) {
        (Some(domain), _) => parse_domain(domain)?,
        (None, Ok(name)) if CONSTELLATIONS.contains(&(name, Domain::Complex)) => Domain::Complex,
        (None, Ok(_)) => infer_domain(&arguments[..2])?,
        (None, Err(_)) => infer_domain(&arguments)?,
    };
    match domain {
        Domain::Real => equalize_signal::<f64>(&signals, config, spec),
        Domain::Complex => equalize_signal::<Complex<f64>>(&signals, config, spec),
        Domain::Quaternion => equalize_signal::<Quaternion>(&signals, config, spec),
    }
}

/// Creates the equalizer, and finds the label of every training symbol.
fn create_equalizer<T: Scalar>(
    signals: &Signals<'_>,
    config: EqualizerConfig,
    spec: FilterSpec,
) -> PyResult<(Equalizer<T>, Vec<usize>)> {
    let constellation = match signals.constellation.extract::<&str>() {
        Ok(name) => Constellation::from_name(name),
        Err(_) => Constellation::new(
            Array::new_vector(&signals.constellation, "constellation", "points")?.as_slice().to_vec(),
        ),
    };
    let training = Array::<T>::new_vector(&signals.training, "training", "symbols")?;
    let symbols = training.as_slice();
    let length = signals.training_length.unwrap_or(symbols.len());
    let preamble = symbols.get(..length).ok_or_else(|| {
        create_value_error(format!("`training_length` is {length}, but `training` has {} symbols", symbols.len()))
    })?;
    let constellation = constellation.map_err(create_value_error)?;
    let equalizer = Equalizer::with_filter(config, spec, &constellation, preamble).map_err(create_value_error)?;
    let labels = equalizer.constellation().find_labels(symbols).map_err(create_value_error)?;
    Ok((equalizer, labels))
}

fn equalize_signal<'py, T: Scalar>(
    signals: &Signals<'py>,
    config: EqualizerConfig,
    spec: FilterSpec,
) -> PyResult<(Bound<'py, PyDict>, Option<String>)> {
    let py = signals.received.py();
    let (mut equalizer, labels) = create_equalizer::<T>(signals, config, spec)?;
    let received = Array::<T>::new_vector(&signals.received, "received", "samples")?.as_slice().to_vec();
    let (equalizer, decisions) = run_cancellable(py, move |is_cancelled| {
        let mut decisions = Vec::new();
        for chunk in received.chunks(CHUNK_LENGTH).take_while(|_| !is_cancelled.load(Ordering::Relaxed)) {
            decisions.extend(equalizer.process(chunk).map_err(create_value_error)?);
        }
        decisions.extend(equalizer.finish().map_err(create_value_error)?);
        Ok((equalizer, decisions))
    })?;
    let mut score = Score::new(equalizer.constellation());
    for (decision, &label) in decisions.iter().zip(&labels).skip(equalizer.preamble_labels().len()) {
        score.add(decision, label);
    }
    let (lost_lock_index, warning) = match equalizer.check_lock() {
        Err(error @ EqualizerError::LostLock { index, .. }) => (Some(index), Some(error.to_string())),
        _ => (None, None),
    };

    let fields = PyDict::new(py);
    let create_column =
        |select: fn(&Decision<T>) -> T| create_table(py, &Vec::from_iter(decisions.iter().map(select)), 1);
    fields.set_item("symbols", create_column(|decision| decision.symbol)?)?;
    fields.set_item("estimates", create_column(|decision| decision.estimate)?)?;
    fields.set_item("labels", PyArray1::from_iter(py, decisions.iter().map(|decision| decision.label as i64)))?;
    fields.set_item("link", pythonize(py, &equalizer.get_link())?)?;
    fields.set_item("structure", pythonize(py, &equalizer.get_structure())?)?;
    fields.set_item("ser", score.compute_ser())?;
    fields.set_item("ber", score.compute_ber())?;
    fields.set_item("evm", score.compute_evm())?;
    fields.set_item("lost_lock_index", lost_lock_index)?;
    Ok((fields, warning))
}
