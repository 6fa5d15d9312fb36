//! The `kaf-model` format: saving and loading a filter.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::{Map, Value as Json};

use super::migration::migrate_version_1;
use super::{AdaptiveFilter, FilterFactory, Wrapper};
use crate::compose::TuningState;
use crate::state::{deserialize_json, serialize_json, validate_field};
use crate::validation::validate_dimension;
use crate::{Domain, Error, FilterSpec, Result, Scalar};

const FORMAT: &str = "kaf-model";
const VERSION: u64 = 2;

/// A saved model, as the manual's page on models describes it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a kaf model")]
struct ModelFile {
    #[serde(deserialize_with = "deserialize_format")]
    format: String,
    #[serde(deserialize_with = "deserialize_version")]
    version: u64,
    domain: Domain,
    spec: FilterSpec,
    samples: u64,
    dimension: Option<usize>,
    state: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    tuning: Option<Json>,
}

fn deserialize_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match String::deserialize(deserializer)? {
        format if format == FORMAT => Ok(format),
        format => Err(de::Error::custom(format!("the format is `{format}`, not `{FORMAT}`"))),
    }
}

/// Checked as it is read, so that a newer file is refused for its version and not for what follows.
fn deserialize_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match u64::deserialize(deserializer)? {
        version @ 1..=VERSION => Ok(version),
        version => Err(de::Error::custom(format!(
            "it has format version {version}, and this kaf reads versions 1 to {VERSION}; a newer file needs a newer kaf"
        ))),
    }
}

fn convert_to_model_error(error: Error) -> Error {
    if let Error::Model(_) = error { error } else { Error::Model(error.to_string()) }
}

impl ModelFile {
    fn parse_json(json: &str) -> Result<Self> {
        // Some editors add a byte-order mark.
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| Error::Model(error.to_string()))
    }

    /// Creates the filter, with any user-defined kernel and criterion from `components`.
    fn load_filter<T: Scalar>(mut self, components: Option<&FilterFactory<T>>) -> Result<AdaptiveFilter<T>> {
        if self.domain != T::DOMAIN {
            return Err(Error::Model(format!("it is for {} data, not {}", self.domain, T::DOMAIN)));
        }
        validate_field(
            self.dimension.is_some() == (self.samples > 0),
            "dimension",
            "must be null exactly when `samples` is 0",
        )?;
        let restart_scaling =
            if self.version == 1 { migrate_version_1::<T>(&mut self.spec, &mut self.state)? } else { None };
        let spec = self.spec.complete_settings()?;
        let factory = components
            .cloned()
            .map_or(FilterFactory::new(spec.clone()), |components| FilterFactory { spec, ..components });
        let mut filter = AdaptiveFilter { sample_count: self.samples, ..factory.create_filter()? };
        let Some(dimension) = self.dimension else {
            let is_empty = self.state == Json::Object(Map::new()) && self.tuning.is_none();
            return validate_field(is_empty, "state", "must be empty when `samples` is 0").map(|()| filter);
        };
        validate_dimension(None, dimension)?;
        let standardized = match (&mut filter.wrapper, self.tuning) {
            (Wrapper::Fixed(standardized), None) => standardized,
            (Wrapper::SelfTuning(tuning), Some(state)) => {
                tuning.load_tuning_state(deserialize_json::<TuningState>(state)?, dimension)?;
                &mut tuning.filter
            }
            (Wrapper::SelfTuning(tuning), None) if self.version == 1 => {
                restart_scaling.map(|scaling| tuning.replace_scaling(scaling)).transpose()?;
                &mut tuning.filter
            }
            _ => {
                return Err(Error::Model(
                    "`tuning` must be present exactly when the filter is self-tuned or monitored".into(),
                ));
            }
        };
        standardized.map.with_scaled_input(&vec![T::ZERO; dimension], |_| Ok(()))?;
        standardized.filter.load_json(dimension, self.state)?;
        Ok(filter)
    }
}

impl<T: Scalar> AdaptiveFilter<T> {
    /// The settings and all that has been learned, as versioned JSON.
    ///
    /// The filter also implements [`Serialize`] and [`Deserialize`], with the same contents.
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|error| Error::Unsupported(error.to_string()))
    }

    /// Loads a filter, which continues bit for bit as the saved one would on the same machine.
    /// A damaged or newer file, or one for another domain, is an [`Error::Model`].
    pub fn from_json(json: &str) -> Result<Self> {
        ModelFile::parse_json(json)?.load_filter(None).map_err(convert_to_model_error)
    }

    /// Replaces what this filter has learned with a saved model that has the same settings.
    ///
    /// This is how to load a model that uses your own kernel or criterion, which a file cannot hold.
    pub fn restore(&mut self, json: &str) -> Result<()> {
        let file = ModelFile::parse_json(json)?;
        let (saved_spec, version) = (file.spec.clone(), file.version);
        let loaded = file.load_filter(Some(&self.factory)).map_err(convert_to_model_error)?;
        // A setting that version 1 lacked takes its migrated value.
        let is_migrated =
            |name: &str| version == 1 && saved_spec.get(name).is_none() && loaded.spec().get(name).is_some();
        let [ours, theirs] = [self.spec(), loaded.spec()]
            .map(|spec| (spec.name(), Vec::from_iter(spec.settings().filter(|(name, _)| !is_migrated(name)))));
        if ours != theirs {
            return Err(Error::Model(format!("it is `{saved_spec}`, but this filter is `{}`", self.spec())));
        }
        *self = loaded;
        Ok(())
    }

    /// Creates a filter with fixed settings in the saved `state`.
    pub(crate) fn from_state(spec: FilterSpec, dimension: usize, sample_count: usize, state: Json) -> Result<Self> {
        let (format, samples, dimension) = (FORMAT.into(), sample_count as u64, Some(dimension));
        ModelFile { format, version: VERSION, domain: T::DOMAIN, spec, samples, dimension, state, tuning: None }
            .load_filter(None)
    }

    fn create_model_file(&self) -> Result<ModelFile> {
        let state = self.get_recursion().map(|recursion| recursion.save_json()).transpose()?;
        let tuning = match (&self.wrapper, &state) {
            (Wrapper::SelfTuning(tuning), Some(_)) => Some(serialize_json(tuning.save_tuning_state())?),
            _ => None,
        };
        Ok(ModelFile {
            format: FORMAT.into(),
            version: VERSION,
            domain: T::DOMAIN,
            spec: self.spec().clone(),
            samples: self.samples(),
            dimension: self.dimension(),
            state: state.unwrap_or(Map::new().into()),
            tuning,
        })
    }
}

impl<T: Scalar> Serialize for AdaptiveFilter<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.create_model_file().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de, T: Scalar> Deserialize<'de> for AdaptiveFilter<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let filter = ModelFile::deserialize(deserializer)?.load_filter(None);
        // Only the cause, since a caller that parses a whole file wraps it in its own `Error::Model`.
        filter.map_err(|error| match error {
            Error::Model(cause) => de::Error::custom(cause),
            other => de::Error::custom(other),
        })
    }
}
