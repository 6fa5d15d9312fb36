//! The typed way to describe a filter.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::parameter::Entry;
use crate::{Criterion, Kernel, Scalar, Value};

/// Collects the settings of the filter named `F`, for the domain `T`.
///
/// Start from a name, as in [`Krmvlc::builder`](crate::Krmvlc::builder). Only that filter's parameters have methods.
/// Values are used as given, on unscaled data. A value out of range is reported by [`build`](Self::build).
#[derive(Clone)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct Builder<F, T = f64> {
    pub(crate) entry: &'static Entry,
    pub(crate) settings: Vec<(String, Value)>,
    pub(crate) kernel: Option<Arc<dyn Kernel<T>>>,
    pub(crate) criterion: Option<Arc<dyn Criterion>>,
    filter: PhantomData<F>,
}

impl<F, T: Scalar> Builder<F, T> {
    pub(super) fn new(entry: &'static Entry, kernel: Option<Arc<dyn Kernel<T>>>) -> Self {
        Self { entry, settings: Vec::new(), kernel, criterion: None, filter: PhantomData }
    }

    /// Changes any setting by its name in the [`catalogue`](crate::catalogue), such as `input-scale`.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Also models the input's conjugate (complex) or its three involutions (quaternion).
    ///
    /// A linear filter's regressor becomes [u, u*] or [u, uⁱ, uʲ, uᵏ], and a kernel becomes 2 Re κ
    /// or 4 Re κ. On real data it changes nothing.
    pub fn widely_linear(self, widely_linear: bool) -> Self {
        self.with("widely-linear", widely_linear)
    }
}
