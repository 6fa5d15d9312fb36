//! The one type of every built-in filter: a recursion inside the wrappers that its settings ask for.

mod factory;
mod migration;
mod model;
mod model_file;

use std::fmt;

use factory::FilterFactory;
use model::Model;

use crate::compose::{SelfTuning, Standardized};
use crate::features::Dictionary;
use crate::recursion::Recursion;
use crate::validation::{require_bounded, require_finite};
use crate::{Checkpoint, Error, Filter, FilterSpec, Forecast, Inputs, OutlierGate, Result, Scalar, Step};

/// Any of this crate's filters, for real, complex or quaternion data.
///
/// Make one from a name, as in [`Krmvlc::builder`](crate::Krmvlc::builder), or from a [`FilterSpec`].
/// Use it through the [`Filter`] trait. The first sample fixes the input's dimension.
#[derive(Clone)]
pub struct AdaptiveFilter<T: Scalar = f64> {
    factory: FilterFactory<T>,
    wrapper: Wrapper<T>,
    sample_count: u64,
}

#[derive(Clone)]
enum Wrapper<T: Scalar> {
    Fixed(Standardized<Model<T>, T>),
    SelfTuning(Box<SelfTuning<Model<T>, T>>),
}

/// Calls the same method of whichever wrapper it is.
macro_rules! delegate {
    ($wrapper:expr, $($call:tt)*) => {
        match $wrapper {
            Wrapper::Fixed(filter) => filter.$($call)*,
            Wrapper::SelfTuning(filter) => filter.$($call)*,
        }
    };
}

impl<T: Scalar> AdaptiveFilter<T> {
    /// The filter's name and settings, with the defaults filled in. A self-tuned setting is `auto`.
    pub fn spec(&self) -> &FilterSpec {
        &self.factory.spec
    }

    /// Returns the same as [`spec`](Self::spec), with the values that self-tuning has chosen so far.
    pub fn get_current_spec(&self) -> FilterSpec {
        let Wrapper::SelfTuning(tuning) = &self.wrapper else { return self.spec().clone() };
        let spec = self.factory.pin_settings(tuning.get_values(), tuning.get_filter().get_scaling());
        spec.expect("the current filter was created from these values")
    }

    /// The number of samples that it has been updated with.
    pub fn samples(&self) -> u64 {
        self.sample_count
    }

    /// The number of entries in an input, once a sample has fixed it.
    pub fn dimension(&self) -> Option<usize> {
        self.get_standardized().filter.get_dimension()
    }

    /// The number of centres. A linear filter has none.
    pub fn dictionary_size(&self) -> usize {
        self.get_dictionary().map_or(0, Dictionary::len)
    }

    /// Returns the number of samples beyond which an update fails, if the filter keeps every sample.
    pub fn get_capacity(&self) -> Option<usize> {
        let get_count = |name| self.spec().get(name)?.as_number().map(|count| count as usize);
        get_count("capacity").filter(|_| get_count("window").is_none())
    }

    /// The centres uⱼ, after any scaling.
    pub fn centres(&self) -> Inputs<T> {
        let centres =
            self.get_dictionary().and_then(|all| Inputs::from_flat(all.points().to_vec(), all.dimension()).ok());
        centres.unwrap_or(Inputs::new(self.dimension().unwrap_or(0)))
    }

    /// The coefficient cⱼ of each centre in y = Σ cⱼ κ(uⱼ, u), after any scaling.
    /// For `tracker`, this y is the prediction of its kernel filter before extrapolation. `mk-nlms` and `mix-klms` have a coefficient
    /// for each centre at the first width, then at the second, and so on.
    pub fn coefficients(&self) -> Vec<T> {
        let recursion = self.get_recursion().filter(|recursion| recursion.get_dictionary().is_some());
        recursion.map_or(Vec::new(), |recursion| recursion.list_coefficients().into_iter().map(T::conj).collect())
    }

    /// The w of a trained linear filter's y = wᴴu, after any scaling. An `intercept` is its last entry.
    pub fn weights(&self) -> Option<Vec<T>> {
        let recursion = self.get_recursion().filter(|recursion| recursion.get_dictionary().is_none());
        recursion.map(Recursion::list_coefficients)
    }

    /// The prediction of `krls-t`, `robust-krls-t` or `tracker`, with its variance.
    ///
    /// ```
    /// use kaf_core::{Filter, Gaussian, KrlsT};
    ///
    /// let mut filter = KrlsT::builder(Gaussian::new(1.0)?).build()?;
    /// for step in 0..50 {
    ///     let x = f64::from(step) / 25.0;
    ///     filter.update(&[x], x.sin())?;
    /// }
    /// assert!(filter.forecast(&[9.0])?.variance > 10.0 * filter.forecast(&[1.0])?.variance);
    /// # Ok::<(), kaf_core::Error>(())
    /// ```
    pub fn forecast(&self, input: &[T]) -> Result<Forecast<T>> {
        let Standardized { filter, map } = self.get_standardized();
        let forecast = map.with_scaled_input(input, |input| filter.compute_forecast(input))?.ok_or_else(|| {
            Error::Unsupported(format!(
                "{} has no predictive variance; krls-t, robust-krls-t and tracker have",
                self.spec().name()
            ))
        })?;
        Ok(Forecast {
            mean: map.unscale_prediction(require_bounded("prediction", forecast.mean)?),
            variance: require_finite("variance", forecast.variance * map.target_scale.powi(2))?,
            signal_power: forecast.signal_power * map.target_scale.powi(2),
        })
    }

    /// Returns a copy that is only to predict, without the state that only learning needs.
    pub(crate) fn clone_for_prediction(&self) -> Self {
        let Standardized { filter, map } = self.get_standardized();
        let wrapper = Wrapper::Fixed(Standardized { filter: filter.clone_for_prediction(), map: map.clone() });
        Self { factory: self.factory.clone(), wrapper, sample_count: self.sample_count }
    }

    fn get_standardized(&self) -> &Standardized<Model<T>, T> {
        match &self.wrapper {
            Wrapper::Fixed(filter) => filter,
            Wrapper::SelfTuning(tuning) => tuning.get_filter(),
        }
    }

    fn get_recursion(&self) -> Option<&dyn Recursion<T>> {
        self.get_standardized().filter.get_recursion()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        self.get_recursion()?.get_dictionary()
    }

    #[inline]
    fn count_samples(&mut self, count: usize) {
        self.sample_count = self.sample_count.saturating_add(count as u64);
    }
}

impl<T: Scalar> Filter<T> for AdaptiveFilter<T> {
    #[inline]
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>> {
        delegate!(&mut self.wrapper, update(input, target)).inspect(|_| self.count_samples(1))
    }

    #[inline]
    fn predict(&self, input: &[T]) -> Result<T> {
        self.get_standardized().predict(input)
    }

    fn reset(&mut self) {
        delegate!(&mut self.wrapper, reset());
        self.sample_count = 0;
    }

    fn update_block(&mut self, inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<Step<T>>> {
        delegate!(&mut self.wrapper, update_block(inputs, targets)).inspect(|_| self.count_samples(targets.len()))
    }

    fn predict_block(&self, inputs: &Inputs<T>) -> Result<Vec<T>> {
        self.get_standardized().predict_block(inputs)
    }

    fn learning_curve(
        &mut self,
        inputs: &Inputs<T>,
        targets: &[T],
        test_inputs: &Inputs<T>,
        test_targets: &[T],
    ) -> Result<Vec<f64>> {
        let curve = delegate!(&mut self.wrapper, learning_curve(inputs, targets, test_inputs, test_targets));
        curve.inspect(|_| self.count_samples(targets.len()))
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        Some(Box::new((self.sample_count, delegate!(&self.wrapper, checkpoint())?)))
    }

    fn rollback(&mut self, checkpoint: Checkpoint) {
        if let Ok(checkpoint) = checkpoint.downcast::<(u64, Checkpoint)>() {
            self.sample_count = checkpoint.0;
            delegate!(&mut self.wrapper, rollback(checkpoint.1));
        }
    }

    #[inline]
    fn get_outlier_gate(&self) -> Option<OutlierGate<T>> {
        delegate!(&self.wrapper, get_outlier_gate())
    }
}

impl<T: Scalar> fmt::Debug for AdaptiveFilter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AdaptiveFilter")
            .field("domain", &T::DOMAIN)
            .field("spec", self.spec())
            .field("samples", &self.samples())
            .field("dictionary_size", &self.dictionary_size())
            .finish()
    }
}
