//! The `kaf-equalizer` file format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{EqualizerError, Result, validate_field};
use super::{Equalizer, Phase, State};
use crate::{AdaptiveFilter, Domain, FilterSpec, Scalar};

const FORMAT: &str = "kaf-equalizer";
const VERSION: u64 = 1;

/// The fields that are read first, so that another kind of file is rejected for its format and not for its contents.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a saved equalizer")]
struct Header {
    format: String,
    version: u64,
    domain: Domain,
}

#[derive(Serialize, Deserialize)]
struct SavedEqualizer<Spec, State> {
    #[serde(flatten)]
    header: Header,
    filter: Spec,
    state: State,
}

fn parse_json<V: DeserializeOwned>(json: &str) -> Result<V> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| EqualizerError::Model(error.to_string()))
}

/// Reads the domain of a saved equalizer, which is the type to load it as.
pub fn read_saved_domain(json: &str) -> Result<Domain> {
    let Header { format, version, domain } = parse_json(json)?;
    match (format.as_str(), version) {
        (FORMAT, VERSION) => Ok(domain),
        (FORMAT, _) => Err(EqualizerError::Model(format!(
            "it has format version {version}, and this kaf reads version {VERSION}; a newer file needs a newer kaf"
        ))),
        _ => Err(EqualizerError::Model(format!("the format is `{format}`, not `{FORMAT}`"))),
    }
}

impl<T: Scalar + Serialize + DeserializeOwned> Equalizer<T> {
    /// The whole state as versioned JSON, including the samples whose symbols are not yet decided.
    pub fn to_json(&self) -> Result<String> {
        if let Phase::Finished(_) = self.state.phase {
            return Err(EqualizerError::Finished);
        }
        let header = Header { format: FORMAT.into(), version: VERSION, domain: T::DOMAIN };
        serde_json::to_string(&SavedEqualizer { header, filter: &self.family, state: &self.state })
            .map_err(|error| crate::Error::Unsupported(error.to_string()).into())
    }

    /// Loads an equalizer, which continues with the same decisions as the saved one would make on the same machine.
    pub fn from_json(json: &str) -> Result<Self> {
        let domain = read_saved_domain(json)?;
        if domain != T::DOMAIN {
            return Err(EqualizerError::Model(format!("it is for {domain} data, not {}", T::DOMAIN)));
        }
        let SavedEqualizer::<FilterSpec, State<T, AdaptiveFilter<T>>> { filter, state, .. } = parse_json(json)?;
        state.config.validate()?;
        state.preamble.validate()?;
        validate_field("sample_count", state.decimator.sample_count < 1 << 62)?;
        if let Some(receiver) = state.phase.get_receiver() {
            receiver.validate(state.preamble.constellation.points().len(), state.config.get_frame_length())?;
        }
        Ok(Self { family: filter, state })
    }
}
