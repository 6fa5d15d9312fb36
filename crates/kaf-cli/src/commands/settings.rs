//! The options that set a filter's parameters.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use kaf_core::catalogue::{SCALING, TUNING};
use kaf_core::stream::Stream;
use kaf_core::{AdaptiveFilter, Error, FilterSpec, Scalar, Value};

use crate::data::{Feed, same_as_saved};

/// The maximum `--warm-up`, in samples.
const MAX_WARM_UP: u64 = 100_000;

/// `KEY=VALUE`.
#[derive(Clone)]
pub struct Setting {
    pub key: String,
    value: Value,
}

impl FromStr for Setting {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').context("write it as KEY=VALUE")?;
        Ok(Self {
            key: key.trim().into(),
            // A list may be copied from JSON, brackets and all.
            value: value.trim().trim_matches(['[', ']']).parse()?,
        })
    }
}

impl Setting {
    pub fn apply(&self, spec: &mut FilterSpec) -> Result<()> {
        spec.set(&self.key, self.value.clone())?;
        Ok(())
    }

    /// Whether `spec`, with its kernel and criterion, has such a parameter.
    pub fn is_known_to(&self, spec: &FilterSpec) -> bool {
        let built = spec.clone().with(&self.key, self.value.clone()).and_then(|spec| spec.build::<f64>());
        !matches!(built, Err(Error::UnknownName { name, .. }) if name == self.key)
    }

    /// Refuses a setting that contradicts a saved filter. A self-tuned setting agrees with `auto` and with its
    /// current value.
    fn validate_against<T: Scalar>(&self, filter: &AdaptiveFilter<T>) -> Result<()> {
        let (Self { key, value }, current) = (self, filter.get_current_spec());
        self.apply(&mut current.clone())?;
        match filter.spec().get(key) {
            _ if *value == "auto".into() || current.get(key) == Some(value) => Ok(()),
            Some(saved) => same_as_saved(&format!("--set {key}"), Some(value), saved),
            None if SCALING.iter().chain(TUNING).any(|p| p.name == key && p.default == value.to_string()) => Ok(()),
            None => bail!("--set {key} is {value}, but the model was saved without it"),
        }
    }
}

/// The options that `run` and `compare` share.
#[derive(clap::Args)]
pub struct Tuning {
    /// Set a parameter; `auto` has it chosen from past samples. `kaf list` names them all
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Setting>,
    /// The number of latest samples from which `auto` settings are chosen [default: 2000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_WARM_UP))]
    warm_up: Option<u64>,
}

impl Tuning {
    /// Creates an untrained stream of `spec` for the samples of `feed`.
    pub fn create_stream<T: Scalar>(&self, mut spec: FilterSpec, feed: &Feed) -> Result<Stream<T>> {
        if let Some(window) = self.warm_up.filter(|_| spec.needs_tuning()) {
            spec.set("tuning-window", window as usize)?;
        }
        let stream = Stream::from_spec(feed.shape.create_framing(), &spec)?;
        validate_capacity(&stream, feed).map(|()| stream)
    }

    /// Refuses options that contradict a saved filter.
    pub fn validate_against<T: Scalar>(&self, filter: &AdaptiveFilter<T>) -> Result<()> {
        if let Some(saved) = filter.spec().get("tuning-window").filter(|_| filter.spec().needs_tuning()) {
            same_as_saved("--warm-up", self.warm_up.map(|window| Value::Number(window as f64)).as_ref(), saved)?;
        }
        self.set.iter().try_for_each(|setting| setting.validate_against(filter))
    }
}

/// Refuses at once a file with more samples than a growing filter can hold.
pub fn validate_capacity<T: Scalar>(stream: &Stream<T>, feed: &Feed) -> Result<()> {
    let filter = &stream.get_filters()[0];
    let capacity = filter.get_capacity();
    let (Some(capacity), Some(row_count)) = (capacity, feed.recording.length()) else { return Ok(()) };
    let required_count = stream.count_samples(row_count) + filter.dictionary_size() as u64;
    ensure!(
        required_count <= capacity as u64,
        "{} keeps every sample, and would stop before the last of these {required_count} with: {}",
        filter.spec().name(),
        Error::Capacity { capacity }
    );
    Ok(())
}
