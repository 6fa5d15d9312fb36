//! Causal self-tuning of any filter.
//!
//! The wrapper keeps the latest samples in a replay window. At doubling sample counts, and after a rise in the
//! error, it reviews them: it searches for the best settings, trains a challenger, and keeps the better filter.

mod change_detector;
mod constants;
mod learning;
mod options;
mod outliers;
mod relevance;
mod review;
mod schedule;
mod scoring;
mod search;
mod state;
mod statistics;
mod window;

use std::sync::{Arc, Mutex, PoisonError};

use change_detector::ChangeDetector;
pub use options::{DEFAULT_WARM_UP, SearchSpace, TUNING, TuningOptions};
pub(crate) use options::{MAX_TUNING_DELAY, TUNING_DELAY};
use review::{Review, Selection};
pub(crate) use state::TuningState;
pub(crate) use statistics::{compute_quantile, estimate_inlier_region};
use window::{ReplayWindow, Samples};

use super::{Scaling, Standardized};
use crate::validation::validate_dimension;
use crate::{Filter, Inputs, OutlierGate, Result, Scalar};

/// Chooses the scaling and the parameters of a filter from past samples, and revises them while it runs.
///
/// Memory is bounded by the replay window, and the amortized time per sample is constant.
///
/// ```
/// use kaf_core::compose::{Grid, GridUnit, SearchSpace, SelfTuning, TuningOptions};
/// use kaf_core::{Filter, Gaussian, SwKrls};
///
/// let widths = Grid::geometric(0.5, 2.0, 4, 4).with_unit(GridUnit::InputDistance);
/// let space = SearchSpace::new(vec![widths], |values| SwKrls::builder(Gaussian::new(values[0])?).build());
/// let mut filter = SelfTuning::new(space, TuningOptions::default())?;
/// for step in 0..300 {
///     let x = 1e4 * f64::from(step).sin();
///     filter.update(&[x], 500.0 + (x / 2e3).cos())?;
/// }
/// assert!((filter.predict(&[0.0])? - 501.0).abs() < 0.02);
/// # Ok::<(), kaf_core::Error>(())
/// ```
#[derive(Clone)]
pub struct SelfTuning<F, T = f64> {
    space: SearchSpace<F>,
    options: TuningOptions,
    pub(crate) filter: Standardized<F, T>,
    supervisor: Supervisor<T>,
    replaced_filter: ReplacedFilter<Standardized<F, T>>,
}

/// All the state besides the filter.
#[derive(Clone)]
struct Supervisor<T> {
    selection: Selection,
    window: ReplayWindow<T>,
    /// The number of samples since the start or the latest restart.
    age: u64,
    gate: OutlierGate<T>,
    detector: ChangeDetector,
}

impl<T: Scalar> Supervisor<T> {
    fn new<F>(space: &SearchSpace<F>, scaling: Scaling) -> Self {
        let grid_indices = vec![0; space.grids.len()];
        let selection =
            Selection { values: space.get_values(&grid_indices, 1.0), grid_indices, relevances: Vec::new(), scaling };
        let gate = OutlierGate::new(T::ZERO, f64::INFINITY);
        Self { selection, window: ReplayWindow::new(), age: 0, gate, detector: ChangeDetector::default() }
    }
}

/// A slot that receives the filter when a challenger replaces it. Only checkpoints keep the slot alive after that,
/// so they can roll back across a replacement without copying a large filter.
struct ReplacedFilter<F>(Arc<Mutex<Option<F>>>);

impl<F> Default for ReplacedFilter<F> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<F> Clone for ReplacedFilter<F> {
    /// A copy of the wrapper has its own checkpoints.
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<F> ReplacedFilter<F> {
    fn exchange_filter(&self, filter: Option<F>) -> Option<F> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), filter)
    }
}

impl<T: Scalar, F: Filter<T>> SelfTuning<F, T> {
    /// Creates the wrapper, with the filter at index 0 of every grid.
    pub fn new(space: SearchSpace<F>, options: TuningOptions) -> Result<Self> {
        options.validate_ranges()?;
        let supervisor = Supervisor::new(&space, options.scaling.clone());
        let filter = supervisor.selection.create_filter(&space)?;
        Ok(Self { space, options, filter, supervisor, replaced_filter: ReplacedFilter::default() })
    }

    /// Returns the current filter, with its scaling.
    pub fn get_filter(&self) -> &Standardized<F, T> {
        &self.filter
    }

    /// Returns the current value of each grid.
    pub fn get_values(&self) -> &[f64] {
        &self.supervisor.selection.values
    }

    /// Chooses the value of each grid and the scaling from all these samples, without learning them.
    pub fn select_settings(&self, inputs: &Inputs<T>, targets: &[T]) -> Result<(Vec<f64>, Scaling)> {
        inputs.validate_block(targets)?;
        validate_dimension(None, inputs.dimension())?;
        let mut selection = self.supervisor.selection.clone();
        if !targets.is_empty() {
            let predictions = vec![statistics::estimate_inlier_region(targets).0; targets.len()];
            let samples = Samples { inputs: inputs.clone(), targets: targets.to_vec(), predictions };
            let mut review = Review::new(&self.space, &self.options, samples)?;
            review.is_final = true;
            selection = review.search_selection(&selection, 1.0)?.0;
        }
        Ok((selection.values, selection.scaling))
    }

    fn has_tuned_settings(&self) -> bool {
        !self.space.grids.is_empty() || self.options.is_scaling_tuned
    }
}
