//! What the file of an algorithm defines: a typed configuration, and the recursion that it creates.

use crate::criterion::Weighting;
use crate::features::{Dictionary, LinearFeatures};
use crate::kernel::Evaluator;
use crate::recursion::Recursion;
use crate::{Result, Scalar};

pub(crate) type BoxedRecursion<T> = Box<dyn Recursion<T>>;

/// The typed configuration of a filter.
pub(crate) trait Algorithm: Send + Sync + 'static {
    /// Creates the untrained filter, or reports settings that are invalid together.
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>>;

    /// Creates the filter on which self-tuning scores these settings.
    fn create_tuning_proxy<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        self.create_recursion(context)
    }
}

/// [`Algorithm`] for trait objects of one domain.
pub(crate) trait ErasedAlgorithm<T>: Send + Sync {
    fn instantiate(&self, context: Context<T>, is_tuning_proxy: bool) -> Result<BoxedRecursion<T>>;
}

impl<T: Scalar, A: Algorithm> ErasedAlgorithm<T> for A {
    fn instantiate(&self, context: Context<T>, is_tuning_proxy: bool) -> Result<BoxedRecursion<T>> {
        if is_tuning_proxy { self.create_tuning_proxy(context) } else { self.create_recursion(context) }
    }
}

/// The input's dimension, and the components that the settings name.
#[derive(Clone)]
pub(crate) struct Context<T> {
    pub dimension: usize,
    /// The linear kernel, for a filter that takes none.
    pub kernel: Evaluator<T>,
    /// The squared error, for a filter that takes no criterion.
    pub weighting: Weighting,
    pub is_widely_linear: bool,
}

impl<T: Scalar> Context<T> {
    /// Creates the empty dictionary of a gradient filter, which accepts an indefinite kernel.
    pub fn create_dictionary(&self) -> Result<Dictionary<T>> {
        self.kernel.validate_domain(false).map(|()| Dictionary::new(self.kernel.clone(), self.dimension))
    }

    /// Creates the empty dictionary of a least-squares filter.
    pub fn create_definite_dictionary(&self) -> Result<Dictionary<T>> {
        self.kernel.validate_domain(true).and_then(|()| self.create_dictionary())
    }

    pub fn create_linear_features(&self, has_intercept: bool) -> LinearFeatures {
        LinearFeatures { dimension: self.dimension, is_widely_linear: self.is_widely_linear, has_intercept }
    }
}

/// Declares a filter's [`configuration!`](crate::parameter::configuration), its `builder` and a setter for each field.
///
/// `takes` lists `kernel` and `criterion`, if the user chooses them. `overrides` gives this filter its own defaults
/// for parameters that every filter has.
macro_rules! algorithm {
    (
        $(#[$attribute:meta])*
        pub struct $type:ident {
            $(#[doc = $meaning:literal] $field:ident: $field_type:ty = $parameter:expr,)*
        }
        name: $name:literal,
        summary: $summary:literal,
        takes: [$($component:ident),*],
        $(overrides: [$($override:expr),*],)?
    ) => {
        $crate::parameter::configuration! {
            $(#[$attribute])*
            ///
            #[doc = concat!("Its name in the [`catalogue`](crate::catalogue), which has its defaults, is `", $name, "`.")]
            #[doc = concat!("Its [`Builder`](crate::Builder) takes", $(" `", stringify!($field), "`,",)* " and `widely_linear`.")]
            pub struct $type {
                $(#[doc = $meaning] $field: $field_type = $parameter,)*
            }
            name: $name,
            summary: $summary,
            extra: [$($crate::algorithms::algorithm!(@parameter $component)),*]
                [$($($override,)*)? $crate::parameter::common::WIDELY_LINEAR],
        }

        impl<T: $crate::Scalar> $crate::Builder<$type, T> {
            $(#[doc = $meaning] pub fn $field(self, $field: $field_type) -> Self {
                self.with($parameter.name, $field)
            })*
            $($crate::algorithms::algorithm!(@setter $component);)*
        }

        impl $type {
            $crate::algorithms::algorithm!(@constructor $($component)*);
        }
    };
    (@parameter kernel) => { $crate::kernel::KERNEL };
    (@parameter criterion) => { $crate::criterion::CRITERION };
    (@setter kernel) => {};
    (@setter criterion) => {
        /// Weighs each sample by this criterion, in place of the squared error.
        pub fn criterion(mut self, criterion: impl $crate::Criterion) -> Self {
            self.criterion = Some(std::sync::Arc::new(criterion));
            self
        }
    };
    (@constructor kernel $($rest:ident)*) => {
        /// Starts to describe this filter, with every parameter at its default.
        pub fn builder<T: $crate::Scalar>(kernel: impl $crate::Kernel<T>) -> $crate::Builder<Self, T> {
            $crate::Builder::new(&<Self as $crate::parameter::Configuration>::ENTRY, Some(std::sync::Arc::new(kernel)))
        }
    };
    (@constructor $($rest:ident)*) => {
        /// Starts to describe this filter, with every parameter at its default.
        pub fn builder<T: $crate::Scalar>() -> $crate::Builder<Self, T> {
            $crate::Builder::new(&<Self as $crate::parameter::Configuration>::ENTRY, None)
        }
    };
}
pub(crate) use algorithm;
