//! Error criteria, each expressed as the weight that it gives a sample.

use std::sync::Arc;

use crate::parameter::{CUSTOM, Configuration, Entry, Parameter, Range, Settings, create_missing_custom_error};
use crate::{Error, Result, Value};

macro_rules! register_criteria {
    ($($module:ident::$type:ident,)*) => {
        $(mod $module; pub(crate) use $module::$type;)*

        /// The types that the crate root exports.
        pub mod exports {
            $(pub use super::$module::$type;)*
        }

        /// Every criterion, with the weight that it gives an error e.
        pub const CRITERIA: &[Entry] = &[$($type::ENTRY),*];

        fn parse_builtin_criterion(name: &str, settings: &Settings) -> Result<Option<Arc<dyn Criterion>>> {
            $(if name == $type::ENTRY.name {
                return Ok(Some(Arc::new($type::parse_settings(settings)?)));
            })*
            Ok(None)
        }
    };
}

register_criteria! {
    squared::Squared,
    fourth_power::FourthPower,
    mixed_norm::MixedNorm,
    versoria::Versoria,
    versoria_like::VersoriaLike,
    correntropy::Correntropy,
}

pub(crate) const CRITERION: Parameter = Parameter::new("criterion", Range::Component(CRITERIA))
    .with_default("squared")
    .with_meaning("The error criterion.");

/// A loss J(|e|), given by its weight w = J′(|e|)/|e|.
///
/// The weight multiplies a gradient filter's step and divides a least-squares filter's regulariser,
/// so one short impl gives every filter in every domain.
///
/// ```
/// use kaf_core::{Criterion, Filter, Gaussian, SwKrls};
///
/// /// Huber's loss: squared for small errors, absolute for large ones.
/// struct Huber(f64);
///
/// impl Criterion for Huber {
///     fn weight(&self, squared_error: f64) -> f64 {
///         (self.0 / squared_error.sqrt()).min(1.0)
///     }
/// }
///
/// let mut filter = SwKrls::builder(Gaussian::new(1.0)?).criterion(Huber(0.1)).build()?;
/// filter.update(&[0.5], 1.0)?;
/// assert!(filter.predict(&[0.5])? > 0.9);
/// # Ok::<(), kaf_core::Error>(())
/// ```
pub trait Criterion: Send + Sync + 'static {
    /// The weight of a sample whose a-priori error has this squared magnitude.
    /// It may be zero or infinite, but not negative or NaN.
    fn weight(&self, squared_error: f64) -> f64;

    /// The settings that name a built-in criterion.
    #[doc(hidden)]
    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        vec![("criterion", CUSTOM.into())]
    }
}

/// A criterion whose weights are validated, and safe to divide by.
#[derive(Clone)]
pub(crate) struct Weighting(Arc<dyn Criterion>);

impl Weighting {
    /// Small enough to cancel the largest target, and with a finite reciprocal.
    const MIN_WEIGHT: f64 = 1e-250;

    pub fn new(criterion: impl Criterion) -> Self {
        Self(Arc::new(criterion))
    }

    /// Creates the criterion that `settings` name, which may be the `custom` one.
    pub fn parse_settings(settings: &Settings, custom: Option<&Arc<dyn Criterion>>) -> Result<Self> {
        let builtin = parse_builtin_criterion(&CRITERION.read_value::<String>(settings)?, settings)?;
        builtin.or_else(|| custom.cloned()).map(Self).ok_or_else(|| create_missing_custom_error(CRITERION.name))
    }

    #[inline]
    pub fn compute_weight(&self, squared_error: f64) -> Result<f64> {
        match self.0.weight(squared_error) {
            weight if weight >= 0.0 => Ok(weight.clamp(Self::MIN_WEIGHT, Self::MIN_WEIGHT.recip())),
            weight => Err(Error::Weight { weight, squared_error }),
        }
    }

    /// Computes the weight in a least-squares filter. It is 1 for the first sample, whose error is uninformative.
    #[inline]
    pub fn compute_least_squares_weight(&self, is_first: bool, squared_error: f64) -> Result<f64> {
        if is_first { Ok(1.0) } else { self.compute_weight(squared_error) }
    }
}
