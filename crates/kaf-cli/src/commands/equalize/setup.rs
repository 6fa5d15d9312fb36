//! Builds or loads the equalizer that the options describe.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kaf_core::equalizer::{
    CONSTELLATIONS, Constellation, DEFAULT_FILTER, Equalizer, EqualizerConfig, Method, read_saved_domain,
};
use kaf_core::{Domain, FilterSpec, Scalar};

use super::{Equalize, Sample};
use crate::data::{Signal, same_as_saved, values};
use crate::output;
use crate::table::{Format, Selector};

/// The inputs that determine the domain.
pub struct Setup {
    pub domain: Domain,
    /// The contents of `--load`.
    saved: Option<String>,
    /// The parts of each point of a constellation file.
    points: Option<Vec<Vec<f64>>>,
}

pub struct Equalizers<T: Scalar> {
    pub main: Equalizer<T>,
    /// The linear baseline, if the summary or the plot shows one.
    pub linear: Option<Equalizer<T>>,
}

fn read_rows(mut signal: Signal) -> Result<Vec<Vec<f64>>> {
    Ok(signal.recording.take(usize::MAX)?.chunks(signal.part_count).map(Vec::from).collect())
}

fn convert_rows<T: Scalar>(rows: &[Vec<f64>]) -> Vec<T> {
    rows.iter().flat_map(|row| values::<T>(row)).collect()
}

impl Setup {
    pub fn read(options: &Equalize) -> Result<Self> {
        let paths = [Some(&options.received), options.training.as_ref(), options.constellation.as_ref()];
        let stream_count = paths.into_iter().flatten().filter(|path| output::is_standard(path)).count();
        ensure!(stream_count <= 1, "standard input can hold only one of RECEIVED, --training and --constellation");

        let (mut domain, mut points, mut saved) = (Domain::Real, None, None);
        if let Some(path) = &options.constellation {
            if let Some(entry) = CONSTELLATIONS.iter().find(|entry| path == entry.0) {
                domain = entry.1;
            } else {
                let names = CONSTELLATIONS.map(|entry| entry.0).join(", ");
                let is_readable = path.exists() || output::is_standard(path);
                ensure!(is_readable, "--constellation {} is neither a file nor one of {names}", path.display());
                let signal = Signal::open(path, &Format::default(), &[], "--constellation")?;
                domain = signal.domain;
                points = Some(read_rows(signal)?);
            }
        }
        if let Some(path) = &options.load {
            let json = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            let saved_domain = read_saved_domain(&json).with_context(|| path.display().to_string())?;
            same_as_saved(
                "the domain of --constellation",
                options.constellation.as_ref().map(|_| domain),
                saved_domain,
            )?;
            (domain, saved) = (saved_domain, Some(json));
        }
        Ok(Self { domain, saved, points })
    }

    /// Opens a signal, which must be in the constellation's domain.
    pub fn open_signal(&self, path: &Path, format: &Format, columns: &[Selector], option: &str) -> Result<Signal> {
        let signal = Signal::open(path, format, columns, option)?;
        ensure!(
            signal.domain == self.domain,
            "{} is {}, but the constellation is {}; select {} of its columns with {option}, \
             or give --constellation as a file with {} columns",
            signal.recording.name(),
            signal.domain,
            self.domain,
            self.domain.parts(),
            signal.part_count,
        );
        Ok(signal)
    }

    /// Returns the equalizers, and the label of every symbol of `--training`.
    pub fn build_equalizers<T: Sample>(&self, options: &Equalize) -> Result<(Equalizers<T>, Vec<usize>)> {
        let read_symbols = |path| {
            read_rows(self.open_signal(path, &Format::default(), &options.training_columns, "--training-columns")?)
        };
        let symbols: Vec<T> =
            convert_rows(&options.training.as_deref().map(read_symbols).transpose()?.unwrap_or_default());
        let constellation = match (&self.points, &options.constellation) {
            (Some(points), _) => Some(Constellation::new(convert_rows(points))?),
            (None, name) => name.as_ref().map(|name| Constellation::from_name(&name.to_string_lossy())).transpose()?,
        };
        let training_name = || options.training.as_deref().unwrap_or(Path::new("--training")).display().to_string();

        let equalizers = if let Some((json, path)) = self.saved.as_ref().zip(options.load.as_ref()) {
            let main = Equalizer::from_json(json).with_context(|| path.display().to_string())?;
            validate_options(options, constellation.as_ref(), &main)?;
            Equalizers { main, linear: None }
        } else {
            let length = options.training_length.unwrap_or(symbols.len());
            let preamble = symbols.get(..length).with_context(|| {
                format!("--training-length is {length}, but {} has {} symbols", training_name(), symbols.len())
            })?;
            let (config, spec) = (build_config(options)?, build_spec(options)?);
            let constellation = constellation.context("--constellation is required without --load")?;
            let build = |config| Equalizer::with_filter(config, spec.clone(), &constellation, preamble);
            let has_baseline = (length < symbols.len() || options.plot.is_some()) && config.method != Method::Linear;
            let linear = has_baseline.then(|| build(EqualizerConfig { method: Method::Linear, ..config }));
            Equalizers { main: build(config)?, linear: linear.transpose()? }
        };
        let labels = equalizers.main.constellation().find_labels(&symbols).with_context(training_name)?;
        let is_consistent = labels.iter().zip(equalizers.main.preamble_labels()).all(|(given, saved)| given == saved);
        ensure!(is_consistent, "{} does not start with the saved equalizer's preamble", training_name());
        Ok((equalizers, labels))
    }
}

fn build_config(options: &Equalize) -> Result<EqualizerConfig> {
    let defaults = EqualizerConfig::default();
    let config = EqualizerConfig {
        method: options.method.unwrap_or(defaults.method),
        samples_per_symbol: options.samples_per_symbol.unwrap_or(defaults.samples_per_symbol),
        max_delay: options.max_delay.unwrap_or(defaults.max_delay),
        max_states: options.max_states.unwrap_or(defaults.max_states),
    };
    config.validate()?;
    Ok(config)
}

fn build_spec(options: &Equalize) -> Result<FilterSpec> {
    apply_settings(options, FilterSpec::new(options.filter.as_deref().unwrap_or(DEFAULT_FILTER))?)
}

fn apply_settings(options: &Equalize, mut spec: FilterSpec) -> Result<FilterSpec> {
    options.set.iter().try_for_each(|setting| setting.apply(&mut spec))?;
    Ok(spec)
}

/// Rejects options that contradict a `saved` equalizer.
fn validate_options<T: Scalar>(
    options: &Equalize,
    constellation: Option<&Constellation<T>>,
    saved: &Equalizer<T>,
) -> Result<()> {
    let config = saved.config();
    same_as_saved("--method", options.method, config.method)?;
    same_as_saved("--samples-per-symbol", options.samples_per_symbol, config.samples_per_symbol)?;
    same_as_saved("--max-delay", options.max_delay, config.max_delay)?;
    same_as_saved("--max-states", options.max_states, config.max_states)?;
    same_as_saved("--training-length", options.training_length, saved.preamble_labels().len())?;
    same_as_saved("--filter", options.filter.as_deref(), saved.family().name())?;
    same_as_saved("the filter of --set", Some(&apply_settings(options, saved.family().clone())?), saved.family())?;
    let points = saved.constellation().points();
    let is_same = |given: &Constellation<T>| given.points().len() == points.len() && given.scale_to(points).is_ok();
    ensure!(constellation.is_none_or(is_same), "--constellation differs from that of the saved equalizer");
    Ok(())
}
