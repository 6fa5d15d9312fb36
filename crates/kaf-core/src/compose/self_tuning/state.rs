//! The saved state of self-tuning.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::change_detector::ChangeDetector;
use super::review::Selection;
use super::window::ReplayWindow;
use super::{SelfTuning, Supervisor};
use crate::compose::Scaling;
use crate::outlier_gate::GateState;
use crate::state::{load_rows, load_scalars, validate_field, validate_length, validate_positive};
use crate::{Filter, OutlierGate, Result, Scalar};

/// Everything but the wrapped filter's own state.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct TuningState {
    selection: Selection,
    age: u64,
    gate: GateState,
    detector: ChangeDetector,
    inputs: Vec<f64>,
    targets: Vec<f64>,
    predictions: Vec<f64>,
}

impl<T: Scalar, F: Filter<T>> SelfTuning<F, T> {
    pub(crate) fn save_tuning_state(&self) -> TuningState {
        let Supervisor { selection, window, age, gate, detector } = &self.supervisor;
        let list_parts = |values: &VecDeque<T>| values.iter().flat_map(|value| value.parts()).collect();
        let [inputs, targets, predictions] = [&window.inputs, &window.targets, &window.predictions].map(list_parts);
        TuningState {
            selection: selection.clone(),
            age: *age,
            gate: gate.save_state(),
            detector: *detector,
            inputs,
            targets,
            predictions,
        }
    }

    /// Replaces the filter with an untrained one that has this scaling.
    pub(crate) fn replace_scaling(&mut self, scaling: Scaling) -> Result<()> {
        self.supervisor.selection.scaling = scaling;
        self.supervisor.selection.create_filter(&self.space).map(|filter| self.filter = filter)
    }

    /// Validates `state` for inputs of `dimension` entries, and replaces the filter with an untrained one that has the
    /// saved settings.
    pub(crate) fn load_tuning_state(&mut self, state: TuningState, dimension: usize) -> Result<()> {
        let TuningState { selection, age, detector, .. } = state;
        validate_length("grid-indices", selection.grid_indices.len(), self.space.grids.len())?;
        let is_on_grid =
            self.space.grids.iter().zip(&selection.grid_indices).all(|(grid, &index)| grid.contains(index));
        validate_field(is_on_grid, "grid-indices", "is out of range")?;
        validate_length("values", selection.values.len(), self.space.grids.len())?;
        validate_positive(
            "relevances",
            &selection.relevances,
            if selection.relevances.is_empty() { 0 } else { dimension },
        )?;
        validate_field(age < 1 << 62 && detector.run_length < 1 << 30, "age", "or `run-length` is too large")?;
        validate_field(
            detector.reference_variance >= 0.0 && detector.statistic >= 0.0,
            "detector",
            "must not be negative",
        )?;

        let inputs = load_rows::<T>("inputs", &state.inputs, dimension, self.options.window)?;
        let sample_count = inputs.len() / dimension;
        validate_length("targets", state.targets.len(), sample_count * T::PARTS)?;
        let window = ReplayWindow {
            inputs: inputs.into(),
            targets: load_rows("targets", &state.targets, 1, sample_count)?.into(),
            predictions: load_scalars("predictions", &state.predictions, sample_count)?.into(),
        };
        self.filter = selection.create_filter(&self.space)?;
        self.supervisor = Supervisor { selection, window, age, gate: OutlierGate::from_state(state.gate)?, detector };
        Ok(())
    }
}
