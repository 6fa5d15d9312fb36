//! The `kaf-run` format: the filters of a stream, and all that it remembers of past rows.

use std::io::Write;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{ErrorLog, Framing, Stream};
use crate::scalar::flat;
use crate::state::{deserialize_json, load_scalars, validate_field, validate_length};
use crate::{AdaptiveFilter, DelayLine, Domain, Error, Result, Scalar};

const FORMAT: &str = "kaf-run";
const VERSION: u32 = 2;

/// Values are written as their real parts, one after another.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct RunFile<Filters> {
    format: String,
    version: u32,
    /// The caller's own description of the recording.
    data: Json,
    /// Version 1 lacks it.
    framing: Option<Framing>,
    rows: u64,
    delay_line: Vec<f64>,
    /// A missing target is null.
    pending_targets: Vec<Option<f64>>,
    pending_forecasts: Vec<f64>,
    /// Version 1 lacks it.
    held_rows: Option<Vec<u64>>,
    /// The target taps, newest first.
    #[serde(default)]
    past_targets: Vec<f64>,
    /// Version 1 lacks these two.
    errors: Option<ErrorLog>,
    free_run_errors: Option<ErrorLog>,
    filters: Filters,
}

/// The fields that are read before the domain is known.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Header {
    format: Option<String>,
    version: Option<u32>,
    #[serde(default)]
    data: Json,
}

fn parse_json<'a, V: Deserialize<'a>>(json: &'a str) -> serde_json::Result<V> {
    // Some editors add a byte-order mark.
    serde_json::from_str(json.trim_start_matches('\u{feff}'))
}

/// Checks the format and the version of a saved stream, and returns the metadata that was saved with it.
pub fn read_run_metadata(json: &str) -> Result<Json> {
    let header: Header =
        parse_json(json).map_err(|error| Error::Model(format!("it is not a whole model file: {error}")))?;
    Err(Error::Model(match (header.format.as_deref(), header.version) {
        (Some(FORMAT), Some(1..=VERSION)) => return Ok(header.data),
        (Some(FORMAT), Some(version)) => {
            format!("its format has version {version}, and this kaf reads versions 1 to {VERSION}")
        }
        (Some(FORMAT), None) => "it has no `version`".into(),
        (Some("kaf-model"), _) => "it is a bare filter of the library, with no columns or delay line".into(),
        _ => "it was not written by `kaf run --save` or `kaf fit --save`".into(),
    }))
}

/// Reads the domain of a saved stream, which is the type to load it as.
pub fn read_run_domain(json: &str) -> Result<Domain> {
    #[derive(Deserialize)]
    struct FilterHeader {
        domain: Domain,
    }
    let file: RunFile<Vec<FilterHeader>> = parse_json(json).map_err(|error| Error::Model(error.to_string()))?;
    file.filters.first().map(|filter| filter.domain).ok_or_else(|| Error::Model("`filters` is empty".into()))
}

/// Reads and validates the framing of a saved stream of version 2 or later.
pub fn read_run_framing(json: &str) -> Result<Framing> {
    let file: RunFile<IgnoredAny> = parse_json(json).map_err(|error| Error::Model(error.to_string()))?;
    let framing = file.framing.ok_or_else(|| Error::Model("it has no `framing`".into()))?;
    framing.validate().map(|()| framing).map_err(|error| Error::Model(error.to_string()))
}

/// Derives the framing from the `data` of version 1, which lists the columns of the `kaf` command.
fn migrate_version_1(data: Json) -> Result<Framing> {
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct Columns {
        domain: Domain,
        taps: usize,
        horizon: i64,
        input: Vec<Json>,
        target: Vec<Json>,
        target_source: String,
    }
    let Columns { domain, taps, horizon, input, target, target_source } = deserialize_json(data)?;
    Ok(Framing::from_columns(domain, &input, &target, target_source != "file", taps, horizon))
}

impl<T: Scalar> Stream<T> {
    /// Writes the stream as versioned JSON, with any `metadata`, which [`read_run_metadata`] returns.
    pub fn write_json(&self, writer: impl Write, metadata: Json) -> std::io::Result<()> {
        let history = &self.history;
        let file = RunFile {
            format: FORMAT.into(),
            version: VERSION,
            data: metadata,
            framing: Some(self.framing.clone()),
            rows: history.row_count,
            delay_line: flat(history.delay_line.input()).to_vec(),
            pending_targets: history.pending_targets.iter().flat_map(|value| value.parts()).map(Some).collect(),
            pending_forecasts: history.pending_forecasts.iter().flat_map(|value| value.parts()).collect(),
            held_rows: Some(history.held_rows.clone().into()),
            past_targets: flat(history.get_past_targets(&self.framing)).to_vec(),
            errors: Some(self.errors.clone()),
            free_run_errors: Some(self.free_run_errors.clone()),
            filters: &self.filters,
        };
        Ok(serde_json::to_writer(writer, &file)?)
    }

    /// Loads a stream, which continues as the saved one would. A damaged or newer file is an [`Error::Model`].
    pub fn from_json(json: &str) -> Result<Self> {
        read_run_metadata(json)?;
        let mut file: RunFile<Vec<AdaptiveFilter<T>>> =
            parse_json(json).map_err(|error| Error::Model(error.to_string()))?;
        let (framing, held_rows) = match (file.version, file.framing, file.held_rows) {
            (1, None, None) => (migrate_version_1(file.data)?, Vec::new()),
            (VERSION, Some(framing), Some(held_rows)) => (framing, held_rows),
            _ => {
                return Err(Error::Model("`framing` and `held-rows` must be present exactly from version 2 on".into()));
            }
        };
        framing.validate().map_err(|error| Error::Model(error.to_string()))?;
        let (target_count, dimension, row_length) =
            (framing.get_target_count(), framing.get_dimension(), framing.input_count * T::PARTS);
        validate_length("filters", file.filters.len(), target_count)?;
        let has_dimension = file.filters.iter().filter_map(AdaptiveFilter::dimension).all(|own| own == dimension);
        validate_field(
            has_dimension,
            "filters",
            format_args!("do not take the {dimension} values that the taps and columns make"),
        )?;
        validate_field(file.rows < 1 << 62, "rows", "is too large")?;
        validate_field(
            held_rows.is_sorted() && held_rows.iter().all(|&row| row <= file.rows),
            "held-rows",
            "must be past rows, in order",
        )?;
        if file.version == 1 {
            // Version 1 left out the oldest row, which no input reads again.
            file.delay_line.resize(file.delay_line.len() + row_length, 0.0);
        }

        let pending_target_count = framing.get_lag().min(file.rows as usize) * target_count;
        let forecast_rows = (file.pending_forecasts.len() / T::PARTS / target_count).min(framing.get_lead());
        let pending_targets = Vec::from_iter(file.pending_targets.iter().map(|part| part.unwrap_or(f64::NAN)));
        let mut stream = Self::new(framing, file.filters)?;
        let Self { framing, history, .. } = &mut stream;
        let values = load_scalars("delay-line", &file.delay_line, history.delay_line.input().len())?;
        history.delay_line = DelayLine::from_values(framing.input_count, values);
        history.pending_targets = load_scalars("pending-targets", &pending_targets, pending_target_count)?.into();
        history.pending_forecasts =
            load_scalars("pending-forecasts", &file.pending_forecasts, forecast_rows * target_count)?.into();
        (history.row_count, history.held_rows) = (file.rows, held_rows.into());
        let past_targets = load_scalars("past-targets", &file.past_targets, framing.target_taps * target_count)?;
        past_targets.rchunks(target_count).for_each(|row| history.push_targets(framing, row));
        if let Some(errors) = file.errors {
            stream.errors = errors.validate_errors("errors", target_count)?;
        }
        if let Some(errors) = file.free_run_errors {
            stream.free_run_errors = errors.validate_errors("free-run-errors", target_count)?;
        }
        Ok(stream)
    }
}
