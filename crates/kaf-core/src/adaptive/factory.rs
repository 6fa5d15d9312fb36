//! The parsing boundary: from a [`FilterSpec`] or a [`Builder`] to typed configurations and wrappers.

use std::sync::Arc;

use super::model::Model;
use super::{AdaptiveFilter, Wrapper};
use crate::algorithms::{Context, EXTRAPOLATE};
use crate::compose::{
    MAX_TUNING_DELAY, SCALING_MODE, Scaling, SearchSpace, SelfTuning, Standardized, TUNING, TUNING_DELAY, TuningOptions,
};
use crate::criterion::Weighting;
use crate::kernel::{Evaluator, KERNEL};
use crate::parameter::common::WIDELY_LINEAR;
use crate::parameter::{Grid, GridUnit, Settings};
use crate::{Builder, Criterion, FilterSpec, Inputs, Kernel, Linear, Result, Scalar};

/// A complete specification, with the code of any user-defined kernel or criterion.
#[derive(Clone)]
pub(super) struct FilterFactory<T> {
    pub spec: FilterSpec,
    pub kernel: Option<Arc<dyn Kernel<T>>>,
    pub criterion: Option<Arc<dyn Criterion>>,
}

impl<T: Scalar> FilterFactory<T> {
    pub fn new(spec: FilterSpec) -> Self {
        Self { spec, kernel: None, criterion: None }
    }

    /// Lists the name and the grid of each `auto` parameter.
    fn list_grids(&self) -> impl Iterator<Item = (&'static str, Grid)> {
        let parameters =
            self.spec.list_parameters(true).into_iter().filter(|parameter| self.spec.is_auto(parameter.name));
        parameters.filter_map(|parameter| Some((parameter.name, parameter.grid?)))
    }

    /// Returns the specification with one of `values` for each grid, and with `scaling`.
    pub fn pin_settings(&self, values: &[f64], scaling: &Scaling) -> Result<FilterSpec> {
        let mut spec = self.spec.clone();
        self.list_grids().zip(values).try_for_each(|((name, _), &value)| spec.set(name, value))?;
        if spec.is_auto(SCALING_MODE.name) {
            spec.settings.remove(SCALING_MODE.name);
        }
        for parameter in self.spec.list_parameters(true).into_iter().filter(|parameter| TUNING.contains(parameter)) {
            spec.settings.retain(|&name, value| name != parameter.name || *value != parameter.parse_default());
        }
        spec.settings.extend(scaling.list_settings().map(|(parameter, value)| (parameter.name, value)));
        Ok(spec)
    }

    fn create_model(&self, values: &[f64], is_tuning_proxy: bool) -> Result<Model<T>> {
        let FilterSpec { entry, settings } = &self.pin_settings(values, &Scaling::default())?;
        let algorithm = (T::get_registry().parse_algorithm)(entry, settings)?;
        let kernel = match settings.contains_key(KERNEL.name) {
            true => Evaluator::parse_settings(settings, self.kernel.as_ref())?,
            false => Evaluator::from_builtin(Arc::new(Linear)),
        };
        let weighting = Weighting::parse_settings(settings, self.criterion.as_ref())?;
        let context =
            Context { dimension: 0, kernel, weighting, is_widely_linear: WIDELY_LINEAR.read_value(settings)? };
        Model::new(move |dimension| algorithm.instantiate(Context { dimension, ..context.clone() }, is_tuning_proxy))
    }

    fn parse_tuning_options(&self) -> Result<TuningOptions> {
        let has_width = self.list_grids().any(|(_, grid)| grid.unit == GridUnit::InputDistance);
        TuningOptions::parse_settings(&self.spec.settings, self.spec.is_auto(SCALING_MODE.name), has_width)
    }

    fn create_self_tuning(&self, options: TuningOptions) -> Result<SelfTuning<Model<T>, T>> {
        let [factory, proxy_factory] = [self.clone(), self.clone()];
        let space = SearchSpace::new(self.list_grids().map(|(_, grid)| grid).collect(), move |values| {
            factory.create_model(values, false)
        });
        SelfTuning::new(space.with_proxy(move |values| proxy_factory.create_model(values, true)), options)
    }

    pub fn create_filter(mut self) -> Result<AdaptiveFilter<T>> {
        let options = self.parse_tuning_options()?;
        let wrapper = if options.is_scaling_tuned || options.rejects_outliers || self.list_grids().next().is_some() {
            for parameter in TUNING {
                self.spec.settings.entry(parameter.name).or_insert(parameter.parse_default());
            }
            Wrapper::SelfTuning(Box::new(self.create_self_tuning(options)?))
        } else {
            Wrapper::Fixed(Standardized::new(self.create_model(&[], false)?, options.scaling)?)
        };
        Ok(AdaptiveFilter { factory: self, wrapper, sample_count: 0 })
    }

    fn select_settings(&self, inputs: &Inputs<T>, targets: &[T]) -> Result<FilterSpec> {
        let options = self.parse_tuning_options()?;
        let (values, scaling) = self.create_self_tuning(options)?.select_settings(inputs, targets)?;
        self.pin_settings(&values, &scaling)
    }
}

impl FilterSpec {
    /// Makes an untrained filter for the domain `T`. It chooses any `auto` settings as it runs, from past samples only.
    pub fn build<T: Scalar>(&self) -> Result<AdaptiveFilter<T>> {
        FilterFactory::new(self.complete_by_name()?).create_filter()
    }

    /// The same filter with every `auto` setting chosen once, from all these samples. The others stay as they are.
    ///
    /// The result can be printed, saved and built, and does not retune. Each candidate is run on all the samples, so
    /// give it a few thousand, such as the first [`DEFAULT_WARM_UP`](crate::DEFAULT_WARM_UP).
    ///
    /// ```
    /// use kaf_core::{FilterSpec, Inputs};
    ///
    /// let signal: Vec<f64> = (0..301).map(|t| (0.3 * f64::from(t)).sin().powi(3)).collect();
    /// let spec = FilterSpec::recommended().tuned(&Inputs::embed(&signal[..300], 2)?, &signal[1..])?;
    /// assert!(!spec.needs_tuning());
    /// # Ok::<(), kaf_core::Error>(())
    /// ```
    pub fn tuned<T: Scalar>(&self, inputs: &Inputs<T>, targets: &[T]) -> Result<Self> {
        self.tuned_with_delay(inputs, targets, 0)
    }

    /// As [`tuned`](Self::tuned), for a filter that will learn each sample only after it has predicted
    /// `delay` more. A forecast H steps ahead has a delay of H − 1.
    pub fn tuned_with_delay<T: Scalar>(&self, inputs: &Inputs<T>, targets: &[T], delay: usize) -> Result<Self> {
        FilterFactory::new(self.with_forecast_delay(delay)?.complete_by_name()?).select_settings(inputs, targets)
    }

    /// Returns the same with the defaults for a filter that learns each sample `delay` samples after predicting it.
    pub(crate) fn with_forecast_delay(&self, delay: usize) -> Result<Self> {
        let mut spec = self.clone();
        let is_long = delay > TUNING_DELAY.read_value::<usize>(&Settings::new())?;
        if is_long && self.needs_tuning() && self.get(TUNING_DELAY.name).is_none() {
            spec.set(TUNING_DELAY.name, delay.min(MAX_TUNING_DELAY))?;
        }
        // On a drifting signal the nearest centre is the latest sample. It gains mixing weight in the update, where it
        // is one sample old, and is too old for that weight in the forecast.
        let can_extrapolate = self.entry.parameters.iter().any(|parameter| parameter.name == EXTRAPOLATE.name);
        if delay > 0 && can_extrapolate && self.get(EXTRAPOLATE.name).is_none() {
            spec.set(EXTRAPOLATE.name, false)?;
        }
        Ok(spec)
    }
}

impl<F, T: Scalar> Builder<F, T> {
    /// Makes the untrained filter. It chooses any `auto` settings as it runs.
    pub fn build(self) -> Result<AdaptiveFilter<T>> {
        self.create_factory()?.create_filter()
    }

    /// Makes the untrained filter, with its `auto` settings chosen as by [`FilterSpec::tuned`].
    pub fn build_tuned(self, inputs: &Inputs<T>, targets: &[T]) -> Result<AdaptiveFilter<T>> {
        let factory = self.create_factory()?;
        FilterFactory { spec: factory.select_settings(inputs, targets)?, ..factory }.create_filter()
    }

    fn create_factory(self) -> Result<FilterFactory<T>> {
        let mut spec = FilterSpec { entry: self.entry, settings: Settings::new() };
        self.kernel
            .iter()
            .flat_map(|kernel| kernel.get_settings())
            .try_for_each(|(name, value)| spec.set(name, value))?;
        self.settings.into_iter().try_for_each(|(name, value)| spec.set(&name, value))?;
        self.criterion
            .iter()
            .flat_map(|criterion| criterion.get_settings())
            .try_for_each(|(name, value)| spec.set(name, value))?;
        Ok(FilterFactory { spec: spec.complete_settings()?, kernel: self.kernel, criterion: self.criterion })
    }
}
