//! The receivers that an experiment can compare.

use std::collections::BTreeMap;

use kaf_core::equalizer::{DEFAULT_FILTER, Equalizer, EqualizerConfig, Method};
use kaf_core::{FilterSpec, Scalar, Value};
use serde::{Deserialize, Serialize};

use super::{DirectEqualizer, Link, Transmission, known_channel};
use crate::error::within;
use crate::{Error, Result};

const MAX_CANDIDATE_COUNT: usize = 256;

/// A way to decide the symbols of a [`Link`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Receiver {
    /// kaf's [`Equalizer`], which finds the timing and chooses its settings in each run.
    Equalizer {
        /// How symbols are detected.
        #[serde(default)]
        method: Method,
        /// The kernel filter, with any settings that are fixed.
        #[serde(skip_serializing_if = "Option::is_none")]
        filter: Option<FilterSpec>,
        /// The most states that the trellis may have.
        #[serde(skip_serializing_if = "Option::is_none")]
        max_states: Option<usize>,
    },
    /// A conventional equalizer.
    Direct(DirectEqualizer),
    /// The Viterbi algorithm with the true channel and the true noise density.
    KnownChannel,
}

/// One receiver of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReceiverEntry {
    /// The name in the legend.
    pub label: String,
    /// The receiver.
    pub receiver: Receiver,
    /// Values to try for settings of the receiver or of its filter. At each value of the sweep, the combination with
    /// the fewest errors on separate runs is used.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub search: BTreeMap<String, Vec<Value>>,
}

impl Receiver {
    /// The decided labels, from the first symbol to at least the last scored one.
    pub(super) fn detect<T: Scalar>(&self, link: &Link, transmission: &Transmission<T>) -> Result<Vec<usize>> {
        match self {
            Self::Equalizer { method, filter, max_states } => {
                let samples_per_symbol = link.get_samples_per_symbol();
                let config = EqualizerConfig {
                    method: *method,
                    samples_per_symbol,
                    max_delay: transmission.channel.memory::<T>()?.div_ceil(samples_per_symbol),
                    max_states: max_states.unwrap_or(EqualizerConfig::default().max_states),
                };
                let spec = filter.clone().map_or_else(|| FilterSpec::new(DEFAULT_FILTER), Ok)?;
                let preamble = &transmission.symbols[..link.training_length];
                let mut equalizer = Equalizer::with_filter(config, spec, &transmission.constellation, preamble)?;
                // Decisions after a loss of lock are scored like any others.
                let decisions = [equalizer.process(&transmission.received)?, equalizer.finish()?].concat();
                Ok(decisions.iter().map(|decision| decision.label).collect())
            }
            Self::Direct(equalizer) => equalizer.detect(link, transmission),
            Self::KnownChannel => known_channel::detect(link, transmission),
        }
    }

    /// This receiver with the setting `name`, of its own or else of its filter, changed to `value`.
    fn with_setting(&self, name: &str, value: &Value) -> serde_json::Result<Self> {
        let mut json = serde_json::to_value(self)?;
        let Some(fields) = json.as_object_mut().and_then(|variant| variant.values_mut().next()) else {
            return Err(serde::de::Error::custom("the receiver has no settings"));
        };
        let is_own = name == "max-states" || fields.get(name).is_some() || fields.get("filter").is_none();
        (if is_own { fields } else { &mut fields["filter"] })[name] = serde_json::to_value(value)?;
        serde_json::from_value(json)
    }
}

impl ReceiverEntry {
    /// Every combination of the search, each with its settings as text.
    pub(super) fn list_candidates(&self) -> Result<Vec<(Receiver, String)>> {
        let mut candidates = vec![(self.receiver.clone(), String::new())];
        for (name, values) in &self.search {
            within("number of combinations of a search", candidates.len() * values.len(), 1..=MAX_CANDIDATE_COUNT)?;
            let pairs = candidates.iter().flat_map(|candidate| values.iter().map(move |value| (candidate, value)));
            let extend = |((receiver, text), value): (&(Receiver, String), &Value)| {
                let describe =
                    |cause| Error::Format(format!("the search of \"{}\" over `{name}`: {cause}", self.label));
                Ok((
                    receiver.with_setting(name, value).map_err(describe)?,
                    format!("{text} {name}={value}").trim().into(),
                ))
            };
            candidates = pairs.map(extend).collect::<Result<_>>()?;
        }
        Ok(candidates)
    }
}
