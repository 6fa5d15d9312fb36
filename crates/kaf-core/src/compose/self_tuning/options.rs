//! The search space and the options of self-tuning.

use std::sync::Arc;

use crate::Result;
use crate::compose::Scaling;
use crate::parameter::common::MONITOR;
use crate::parameter::{Grid, Parameter, Range, Settings};

/// The default number of latest samples from which settings are chosen.
pub const DEFAULT_WARM_UP: usize = 2000;

const TUNING_WINDOW: Parameter = Parameter::new("tuning-window", Range::Count(1_000_000))
    .with_default("2000")
    .with_meaning("The number of latest samples from which `auto` settings are chosen.");
pub(crate) const MAX_TUNING_DELAY: usize = 1_000_000;

pub(crate) const TUNING_DELAY: Parameter = Parameter::new("tuning-delay", Range::Count(MAX_TUNING_DELAY))
    .with_default("64")
    .with_meaning("The minimum age, in samples, of the weights with which a candidate is scored.");

/// The parameters of self-tuning, which any filter takes.
pub const TUNING: &[Parameter] = &[TUNING_WINDOW, TUNING_DELAY, MONITOR];

type FilterFactory<F> = Arc<dyn Fn(&[f64]) -> Result<F> + Send + Sync>;

/// A family of filters: a [`Grid`] for each parameter, and the function that creates a filter from one value of each.
#[derive(Clone)]
pub struct SearchSpace<F> {
    pub(super) grids: Vec<Grid>,
    pub(super) create_filter: FilterFactory<F>,
    pub(super) create_proxy: FilterFactory<F>,
}

impl<F> SearchSpace<F> {
    /// Creates the space. `create_filter` receives one value for each of the `grids`, in order.
    pub fn new(grids: Vec<Grid>, create_filter: impl Fn(&[f64]) -> Result<F> + Send + Sync + 'static) -> Self {
        let create_filter: FilterFactory<F> = Arc::new(create_filter);
        Self { grids, create_proxy: create_filter.clone(), create_filter }
    }

    /// Scores parameter values on another filter, such as the one part of a mixture that they affect.
    pub fn with_proxy(self, create_proxy: impl Fn(&[f64]) -> Result<F> + Send + Sync + 'static) -> Self {
        Self { create_proxy: Arc::new(create_proxy), ..self }
    }

    pub(super) fn get_values(&self, indices: &[i32], input_distance: f64) -> Vec<f64> {
        self.grids.iter().zip(indices).map(|(grid, &index)| grid.get_value(index, input_distance)).collect()
    }
}

/// The options of [`SelfTuning`](super::SelfTuning).
#[derive(Clone, Debug, PartialEq)]
pub struct TuningOptions {
    /// The number of latest samples from which settings are chosen.
    pub window: usize,
    /// The minimum age, in samples, of the weights with which a candidate is scored.
    pub delay: usize,
    /// The scaling, as far as it is fixed.
    pub scaling: Scaling,
    /// Whether the unset lists of `scaling` are chosen from the data.
    pub is_scaling_tuned: bool,
    /// Whether a tuned input scale also reflects the relevance of each entry, as suits a kernel with a width.
    pub is_relevance_tuned: bool,
    /// Whether gross outliers among the targets are predicted but not learned.
    pub rejects_outliers: bool,
}

impl Default for TuningOptions {
    /// Tunes the scaling and the relevances on [`DEFAULT_WARM_UP`] samples, and rejects gross outliers.
    fn default() -> Self {
        let scaling = Scaling::default();
        Self {
            window: DEFAULT_WARM_UP,
            delay: 64,
            scaling,
            is_scaling_tuned: true,
            is_relevance_tuned: true,
            rejects_outliers: true,
        }
    }
}

impl TuningOptions {
    pub(crate) fn parse_settings(
        settings: &Settings,
        is_scaling_tuned: bool,
        is_relevance_tuned: bool,
    ) -> Result<Self> {
        Ok(Self {
            window: TUNING_WINDOW.read_value(settings)?,
            delay: TUNING_DELAY.read_value(settings)?,
            scaling: Scaling::parse_settings(settings),
            is_scaling_tuned,
            is_relevance_tuned,
            rejects_outliers: MONITOR.read_value(settings)?,
        })
    }

    pub(super) fn validate_ranges(&self) -> Result<()> {
        TUNING_WINDOW.validate_value(&self.window.into())?;
        TUNING_DELAY.validate_value(&self.delay.into())
    }
}
