//! One filter of an experiment: a built-in one, or a user's own.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use kaf_core::{AdaptiveFilter, Domain, Filter, FilterSpec, Scalar, Value};
use serde::{Deserialize, Serialize};

use crate::{Colour, Error, LineStyle};

/// One filter of an [`Experiment`](super::Experiment). In JSON, the filter's settings stand beside the other keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Contender {
    /// The name in the legend. Unless stated, the filter's name and settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The filter. What it leaves to self-tuning is chosen in each run, from past samples.
    #[serde(flatten)]
    pub spec: FilterSpec,
    /// Values to try for some settings. The combination with the best mean steady score is used,
    /// judged on runs whose data the experiment itself never sees.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub search: BTreeMap<String, Vec<Value>>,
    /// The colour of its curve. Unless stated, the chart chooses one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colour: Option<Colour>,
    /// The dash pattern of its curve. Unless stated, the chart chooses one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line_style: Option<LineStyle>,
    #[serde(skip)]
    factory: Option<ErasedFactory>,
}

/// A filter that can be tested for being an [`AdaptiveFilter`].
pub(super) trait AnyFilter<T: Scalar>: Filter<T> + Any {}

impl<T: Scalar, F: Filter<T> + Any> AnyFilter<T> for F {}

impl<T: Scalar> dyn AnyFilter<T> {
    pub(super) fn as_adaptive(&self) -> Option<&AdaptiveFilter<T>> {
        (self as &dyn Any).downcast_ref()
    }
}

type Factory<T> = Box<dyn Fn(&FilterSpec) -> kaf_core::Result<Box<dyn AnyFilter<T>>> + Send + Sync>;

/// A [`Factory`] for the scalar type of `domain`.
#[derive(Clone)]
struct ErasedFactory {
    domain: Domain,
    factory: Arc<dyn Any + Send + Sync>,
}

impl PartialEq for ErasedFactory {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.factory, &other.factory)
    }
}

impl fmt::Debug for ErasedFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a factory of {} filters", self.domain)
    }
}

impl Contender {
    /// The filter `spec`, called `label` in the legend.
    pub fn new(label: impl Into<String>, spec: FilterSpec) -> Self {
        Self { label: Some(label.into()), spec, search: BTreeMap::new(), colour: None, line_style: None, factory: None }
    }

    /// Creates a contender from any [`Filter`]: your own, or a built-in one with your own kernel or criterion.
    ///
    /// `settings` names each setting with its default. Searches and sweeps change them as they do those of a
    /// built-in filter, and `create_filter` is called with the result for each run.
    ///
    /// ```
    /// use kaf_sim::kaf_core::{Criterion, Gaussian, Klms};
    /// use kaf_sim::{Contender, Experiment, Scenario, Source, Task};
    ///
    /// struct Absolute;
    ///
    /// impl Criterion for Absolute {
    ///     fn weight(&self, squared_error: f64) -> f64 {
    ///         squared_error.sqrt().recip()
    ///     }
    /// }
    ///
    /// let sign_klms = Contender::from_factory("Sign KLMS", [("step", 0.1)], |settings| {
    ///     Klms::builder::<f64>(Gaussian::new(1.0)?).criterion(Absolute).step(settings.get_number("step")?).build()
    /// });
    /// let scenario = Scenario::new(Source::Binary, Task::Identify { taps: 2 }, 100);
    /// let outcome = Experiment::new(scenario, [sign_klms.with_search("step", [0.001, 0.1])]).run()?;
    /// assert_eq!(outcome.curves[0].specs[0].get_number("step")?, 0.1);
    /// # Ok::<(), kaf_sim::Error>(())
    /// ```
    pub fn from_factory<T: Scalar, F: Filter<T> + 'static>(
        label: impl Into<String>,
        settings: impl IntoIterator<Item = (&'static str, f64)>,
        create_filter: impl Fn(&FilterSpec) -> kaf_core::Result<F> + Send + Sync + 'static,
    ) -> Self {
        let factory: Factory<T> = Box::new(move |spec| Ok(Box::new(create_filter(spec)?)));
        let factory = Some(ErasedFactory { domain: T::DOMAIN, factory: Arc::new(factory) });
        Self { factory, ..Self::new(label, FilterSpec::describe_custom(settings)) }
    }

    /// Adds to the [`search`](Self::search) these values of the setting `name`.
    #[must_use]
    pub fn with_search(mut self, name: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.search.insert(name.into(), values.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the colour of its curve.
    #[must_use]
    pub fn with_colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Sets the dash pattern of its curve.
    #[must_use]
    pub fn with_line_style(self, line_style: LineStyle) -> Self {
        Self { line_style: Some(line_style), ..self }
    }

    pub(super) fn has_factory(&self) -> bool {
        self.factory.is_some()
    }

    /// Creates an untrained filter with the settings in `spec`.
    pub(super) fn create_filter<T: Scalar>(&self, spec: &FilterSpec) -> kaf_core::Result<Box<dyn AnyFilter<T>>> {
        let Some(ErasedFactory { domain, factory }) = &self.factory else { return Ok(Box::new(spec.build::<T>()?)) };
        let mismatch = || {
            kaf_core::Error::Unsupported(format!(
                "it is for {domain} data, but the scenario's `domain` is {}",
                T::DOMAIN
            ))
        };
        factory.downcast_ref::<Factory<T>>().ok_or_else(mismatch)?(spec)
    }

    pub(super) fn legend(&self) -> String {
        self.label.clone().unwrap_or_else(|| self.spec.to_string())
    }

    pub(super) fn add_filter_context(&self, cause: kaf_core::Error) -> Error {
        Error::Filter { label: self.legend(), cause }
    }
}
