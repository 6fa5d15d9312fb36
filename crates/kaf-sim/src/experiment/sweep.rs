//! One quantity varied over a list of values.

use kaf_core::FilterSpec;
use serde::{Deserialize, Serialize};

use super::{Contender, Experiment};
use crate::Result;
use crate::error::refuse_if;

/// What an [`Experiment`] varies. Run r draws the same random numbers at every value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Sweep {
    /// The scenario's signal-to-noise ratio.
    SnrDb(Vec<f64>),
    /// The `budget`, `window` or `features` of every filter. A point is drawn at the mean size that the
    /// filter's dictionary really reached.
    DictionarySize(Vec<usize>),
    /// One setting, in every filter that has it.
    Setting {
        /// The setting's name, such as `regularization`.
        name: String,
        /// Its values.
        values: Vec<f64>,
    },
}

impl Sweep {
    pub(crate) fn values(&self) -> Vec<f64> {
        match self {
            Self::SnrDb(values) | Self::Setting { values, .. } => values.clone(),
            Self::DictionarySize(sizes) => sizes.iter().map(|&size| size as f64).collect(),
        }
    }

    pub(super) fn axis_label(&self) -> &str {
        match self {
            Self::SnrDb(_) => "SNR (dB)",
            Self::DictionarySize(_) => "Dictionary size",
            Self::Setting { name, .. } => name,
        }
    }

    /// Puts `value` in place in `experiment`.
    fn apply(&self, value: f64, experiment: &mut Experiment) -> Result<()> {
        let names = match self {
            Self::SnrDb(_) => {
                experiment.scenario.snr_db = Some(value);
                return Ok(());
            }
            Self::DictionarySize(_) => vec!["budget", "window", "features"],
            Self::Setting { name, .. } => vec![name.as_str()],
        };
        let mut applied = false;
        for filter in &mut experiment.filters {
            filter.label = Some(filter.legend());
            let all = filter.list_all_settings()?;
            let name = names.iter().find(|name| all.get(name).is_some());
            refuse_if(
                name.is_none() && matches!(self, Self::DictionarySize(_)),
                format_args!("filter \"{}\" has no budget or window to sweep", filter.legend()),
            )?;
            if let Some(&name) = name {
                refuse_if(
                    filter.search.contains_key(name),
                    format_args!("`{name}` cannot be both swept and searched"),
                )?;
                filter.spec.set(name, value).map_err(|cause| filter.add_filter_context(cause))?;
                applied = true;
            }
        }
        refuse_if(!applied, format_args!("no filter has a setting `{}` to sweep", names[0]))
    }
}

impl Contender {
    /// Returns every setting that the filter would be built with.
    fn list_all_settings(&self) -> Result<FilterSpec> {
        let spec = self.candidates()?.swap_remove(0);
        if self.has_factory() {
            return Ok(spec);
        }
        Ok(spec.build::<f64>().map_err(|cause| self.add_filter_context(cause))?.spec().clone())
    }
}

impl Experiment {
    /// The experiment at each value of its sweep; itself if it has none.
    pub(super) fn settings(&self) -> Result<Vec<Self>> {
        let Some(sweep) = &self.sweep else {
            return Ok(vec![self.clone()]);
        };
        let at = |value| {
            let mut experiment = self.clone();
            // Only the steady score is wanted.
            experiment.points = 1;
            sweep.apply(value, &mut experiment)?;
            Ok(experiment)
        };
        sweep.values().into_iter().map(at).collect()
    }
}
