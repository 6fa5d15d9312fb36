//! How the equalizer builds the filters that it tunes.

use crate::{AdaptiveFilter, Criterion, Filter, FilterSpec, Result, Scalar, Value, VersoriaLike};

/// The name of the equalizer's default filter.
pub const DEFAULT_FILTER: &str = "robust-krls-t";

/// One candidate of the equalizer's search. Symbols and received samples are normalized to a power of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hyperparameters {
    /// The kernel's width.
    pub width: f64,
    /// The noise variance relative to the prior variance of the function.
    pub regularization: f64,
    /// The variance of the noise in the targets.
    pub noise_variance: f64,
    /// The noise variance relative to the targets' power.
    pub noise_ratio: f64,
    /// A sufficient number of centres.
    pub budget: usize,
}

/// Builds an untrained filter for each candidate that the equalizer tries on the preamble.
///
/// It is implemented by [`FilterSpec`] for the built-in filters, and by closures for any other [`Filter`].
pub trait FilterFamily<T: Scalar> {
    /// The type of the filters.
    type Filter: Filter<T>;

    /// Builds the filter for `hyperparameters`, any of which it may ignore.
    fn build_filter(&self, hyperparameters: &Hyperparameters) -> Result<Self::Filter>;
}

impl<T: Scalar, F: Filter<T>, Build: Fn(&Hyperparameters) -> Result<F>> FilterFamily<T> for Build {
    type Filter = F;

    fn build_filter(&self, hyperparameters: &Hyperparameters) -> Result<F> {
        self(hyperparameters)
    }
}

/// The settings in the spec are kept, and the others are derived from the hyperparameters.
impl<T: Scalar> FilterFamily<T> for FilterSpec {
    type Filter = AdaptiveFilter<T>;

    fn build_filter(&self, hyperparameters: &Hyperparameters) -> Result<AdaptiveFilter<T>> {
        let Hyperparameters { width, regularization, noise_variance, noise_ratio, budget } = *hyperparameters;
        let (mut spec, parameters) = (self.clone(), self.list_parameters(true));
        // Sets a parameter that the filter has and the user left open, and returns whether it did.
        let mut set = |name: &str, value: Value| {
            let is_open = self.get(name).is_none() || self.is_auto(name);
            is_open && parameters.iter().any(|parameter| parameter.name == name) && spec.set(name, value).is_ok()
        };
        set("scaling", "none".into());
        set("width", width.into());
        set("step", (0.01 / noise_ratio.sqrt()).min(0.8).into());
        set("capacity", 1024.into());
        set("window", 512.into());
        if self.name().ends_with("krls-t") {
            // The memory of a Kalman filter is √(noise variance / process variance): here 100 symbols for the mean level.
            set("forgetting", (1.0 - 1e-4 * noise_ratio.min(1.0)).into());
            set("budget", budget.into());
        } else if self.name() == "rls" {
            set("forgetting", 0.999.into());
        }

        // Robust criteria discount errors beyond 2 to 3 standard deviations of the noise.
        let (xi, tau) = ((2.0 * noise_variance).sqrt(), (9.0 * noise_variance).recip());
        set("bandwidth", (3.0 * noise_variance.sqrt()).into());
        set("tau", tau.into());
        // The Versoria-like weight divides the regularization, and is not 1 at zero error.
        let weight = if set("xi", xi.into()) { VersoriaLike::new(0.25, tau, xi)?.weight(0.0) } else { 1.0 };
        set("regularization", (regularization * weight).into());
        spec.build()
    }
}
