//! The description of a filter that experiments, the command line and saved models share.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::algorithms::{FILTERS, Tracker};
use crate::compose::{SCALING, SCALING_MODE, TUNING};
use crate::parameter::common::INTERCEPT;
use crate::parameter::{AUTO, CUSTOM, Configuration, Entry, Parameter, Range, Settings, find_entry};
use crate::{Error, Result, Value};

/// A filter's name and settings, as listed in the [`catalogue`](crate::catalogue).
///
/// In JSON it is one flat object. A name or value that the filter does not have is an error.
///
/// A filter that is chosen by name is scaled and self-tuned, until a kernel or a parameter with
/// [units](Parameter::has_units) is set, or `scaling` is `none`. Values are then used as given, on unscaled data.
///
/// ```
/// use kaf_core::{Filter, FilterSpec};
///
/// let spec = FilterSpec::new("sw-krls")?.with("width", 0.7)?.with("window", 50)?;
/// assert_eq!(spec, serde_json::from_str(r#"{"filter": "sw-krls", "width": 0.7, "window": 50}"#)?);
/// assert_eq!(spec, "sw-krls width=0.7 window=50".parse()?);
/// assert!(spec.clone().with("windwo", 50).is_err());
///
/// let mut filter = spec.build::<f64>()?;
/// filter.update(&[1.0, 2.0], 3.0)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub struct FilterSpec {
    pub(crate) entry: &'static Entry,
    pub(crate) settings: Settings,
}

/// The entry of a user's own filter, whose parameters are the names in its settings.
const CUSTOM_ENTRY: Entry = Entry { name: CUSTOM, summary: "a user's own filter", parameters: &[] };

impl FilterSpec {
    /// The filter with this name, with nothing set.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self { entry: find_entry(FILTERS, "filter", name)?, settings: Settings::new() })
    }

    /// The default filter: `tracker`, which scales its data and tunes itself as it runs.
    ///
    /// ```
    /// use kaf_core::{Filter, FilterSpec, Inputs};
    ///
    /// // The logistic map, in units of a millionth and with an offset.
    /// let map = std::iter::successors(Some(0.3), |x| Some(3.9 * x * (1.0 - x)));
    /// let signal: Vec<f64> = map.map(|x| 5e7 + 1e6 * x).take(601).collect();
    ///
    /// let steps = FilterSpec::recommended().build()?.update_block(&Inputs::embed(&signal[..600], 1)?, &signal[1..])?;
    /// assert!(steps[300..].iter().all(|step| step.error.abs() < 1e4));
    /// # Ok::<(), kaf_core::Error>(())
    /// ```
    pub fn recommended() -> Self {
        Self { entry: &Tracker::ENTRY, settings: Settings::from([(SCALING_MODE.name, AUTO.into())]) }
    }

    /// Describes a filter of your own by its settings, for tools that vary and report them, such as an experiment.
    ///
    /// Its name is `custom`. Only these settings can be [`set`](Self::set), and it cannot be built.
    pub fn describe_custom(settings: impl IntoIterator<Item = (&'static str, impl Into<Value>)>) -> Self {
        Self {
            entry: &CUSTOM_ENTRY,
            settings: settings.into_iter().map(|(name, value)| (name, value.into())).collect(),
        }
    }

    /// The same with one setting changed.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Result<Self> {
        self.set(name, value).map(|()| self)
    }

    /// Changes one setting. Settings may be given in any order, so whether one suits the chosen
    /// kernel and criterion is checked by [`build`](Self::build).
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        if self.name() == CUSTOM {
            let unknown = self.create_unset_error(name);
            return self.settings.get_mut(name).map(|setting| *setting = value.into()).ok_or(unknown);
        }
        let (parameter, value) = (find_parameter(&self.list_parameters(false), name, self.name())?, value.into());
        parameter.validate_value(&value)?;
        self.settings.insert(parameter.name, value);
        Ok(())
    }

    /// The filter's name.
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    /// The value of a setting, if it has been set.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.settings.get(name)
    }

    /// Returns the value of a setting that has been set to a number.
    pub fn get_number(&self, name: &str) -> Result<f64> {
        let (&name, value) = self.settings.get_key_value(name).ok_or_else(|| self.create_unset_error(name))?;
        value.as_number().ok_or_else(|| Error::Parameter {
            name,
            value: value.to_string(),
            expected: "a number".into(),
        })
    }

    fn create_unset_error(&self, name: &str) -> Error {
        let valid = self.settings.keys().copied().collect();
        Error::UnknownName { kind: "setting of this filter".into(), name: name.into(), valid }
    }

    /// All that has been set, in alphabetical order.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.settings.iter().map(|(&name, value)| (name, value))
    }

    /// Whether any setting is chosen from data, because it is `auto` by default or by choice.
    pub fn needs_tuning(&self) -> bool {
        self.complete_by_name().is_ok_and(|spec| spec.settings.keys().any(|name| spec.is_auto(name)))
    }

    /// Whether the data is scaled, by given or by chosen values other than the defaults.
    pub(crate) fn has_scaling(&self) -> bool {
        SCALING.iter().any(|parameter| self.get_value_or_default(parameter) != parameter.parse_default())
    }

    pub(crate) fn is_auto(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Value::Name(word)) if word == AUTO)
    }

    fn get_value_or_default(&self, parameter: &Parameter) -> Value {
        self.get(parameter.name).cloned().unwrap_or_else(|| parameter.parse_default())
    }

    /// Lists the parameters of the filter, of its kernels and criteria (all, or only those chosen), of scaling and of
    /// self-tuning.
    pub(crate) fn list_parameters(&self, only_chosen: bool) -> Vec<&'static Parameter> {
        let component_parameters = self.entry.parameters.iter().flat_map(|parameter| {
            let entries = if let Range::Component(entries) = parameter.range { entries } else { &[] };
            let is_included =
                move |entry: &&Entry| !only_chosen || self.get_value_or_default(parameter) == entry.name.into();
            entries.iter().filter(is_included).flat_map(|entry| entry.parameters)
        });
        let mut parameters = Vec::<&Parameter>::new();
        for parameter in self.entry.parameters.iter().chain(component_parameters).chain(SCALING).chain(TUNING) {
            if parameters.iter().all(|listed| listed.name != parameter.name) {
                parameters.push(parameter);
            }
        }
        parameters
    }

    /// Like [`complete_settings`](Self::complete_settings), but a filter with no setting in the data's units is scaled
    /// and self-tuned.
    pub(crate) fn complete_by_name(&self) -> Result<Self> {
        let (mut spec, parameters) = (self.clone(), self.list_parameters(true));
        let fixes_units = |parameter: &&Parameter| {
            parameter.has_units && self.get(parameter.name).is_some() && !self.is_auto(parameter.name)
        };
        let allows_scaling = self.get(SCALING_MODE.name).is_none() || self.is_auto(SCALING_MODE.name);
        let is_tunable = parameters.iter().any(|parameter| parameter.is_tuned_by_name);
        if allows_scaling && is_tunable && !parameters.iter().any(fixes_units) {
            for parameter in
                parameters.into_iter().filter(|parameter| parameter.is_tuned_by_name).chain([&SCALING_MODE])
            {
                spec.settings.entry(parameter.name).or_insert(AUTO.into());
            }
        }
        spec.complete_settings()
    }

    /// Checks that every setting applies, and fills in the defaults of the filter, its kernel and its criterion.
    pub(crate) fn complete_settings(mut self) -> Result<Self> {
        if self.name() == CUSTOM {
            return Err(Error::Unsupported("a custom filter is code, which settings do not hold".into()));
        }
        let parameters = self.list_parameters(true);
        let components = parameters.iter().filter(|parameter| matches!(parameter.range, Range::Component(_)));
        let components: Vec<_> = components
            .map(|parameter| format!("the {} {}", self.get_value_or_default(parameter), parameter.name))
            .collect();
        let owner = format!("{} with {}", self.name(), components.join(" and "));
        for name in self.settings.keys() {
            find_parameter(&parameters, name, &owner)?;
        }
        // Centring a linear filter's data leaves an offset that only a constant term can learn.
        let is_centred = self.is_auto(SCALING_MODE.name);
        for parameter in
            parameters.into_iter().filter(|parameter| !SCALING.contains(parameter) && !TUNING.contains(parameter))
        {
            let default = if parameter.name == INTERCEPT.name { is_centred.into() } else { parameter.parse_default() };
            self.settings.entry(parameter.name).or_insert(default);
        }
        Ok(self)
    }
}

fn find_parameter(parameters: &[&'static Parameter], name: &str, owner: &str) -> Result<&'static Parameter> {
    parameters.iter().copied().find(|parameter| parameter.name == name).ok_or_else(|| Error::UnknownName {
        kind: format!("parameter of {owner}"),
        name: name.into(),
        valid: parameters.iter().map(|parameter| parameter.name).collect(),
    })
}

impl Display for FilterSpec {
    /// The name, then `key=value` for each setting.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.settings().try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

impl FromStr for FilterSpec {
    type Err = Error;

    /// The reverse of [`Display`].
    fn from_str(text: &str) -> Result<Self> {
        let mut words = text.split_whitespace();
        let spec = Self::new(words.next().unwrap_or_default())?;
        words.try_fold(spec, |spec, word| {
            let (name, value) =
                word.split_once('=').ok_or_else(|| Error::Unsupported(format!("`{word}` is not `key=value`")))?;
            let Ok(value) = value.parse::<Value>();
            spec.with(name, value)
        })
    }
}

impl fmt::Debug for FilterSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FilterSpec({self})")
    }
}

impl Serialize for FilterSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("filter", &self.name().into())].into_iter().chain(self.settings()))
    }
}

impl TryFrom<BTreeMap<String, Value>> for FilterSpec {
    type Error = Error;

    /// From the settings, with the filter's name under `filter`.
    fn try_from(mut map: BTreeMap<String, Value>) -> Result<Self> {
        let name = map.remove("filter").ok_or(Error::Unsupported("the key `filter` must name the filter".into()))?;
        map.into_iter().try_fold(Self::new(&name.to_string())?, |spec, (name, value)| spec.with(&name, value))
    }
}
