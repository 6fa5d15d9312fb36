//! The windows of symbols that the trellis's channel model depends on.

use serde::{Deserialize, Serialize};

use super::detector::TrainingSet;
use super::error::Result;
use super::statistics::{LinearFit, build_windows};
use crate::{Inputs, Scalar};

/// Frame k depends on the symbols k + `precursors` down to k − `postcursors`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PatternWindow {
    pub precursors: usize,
    pub postcursors: usize,
}

impl PatternWindow {
    pub fn get_length(self) -> usize {
        self.precursors + 1 + self.postcursors
    }

    /// The filter input of `pattern`: its symbols, newest first, and a constant 1 for the offset of a linear filter.
    pub fn build_input<T: Scalar>(self, pattern: usize, points: &[T]) -> impl Iterator<Item = T> {
        let get_symbol = move |digit| points[pattern / points.len().pow(digit) % points.len()];
        (0..self.get_length() as u32).rev().map(get_symbol).chain([T::from(1.0)])
    }

    /// The label of symbol k in the `pattern` of frame k.
    pub fn get_cursor_label(self, pattern: usize, point_count: usize) -> usize {
        pattern / point_count.pow(self.postcursors as u32) % point_count
    }

    /// The filter input of every pattern.
    pub fn build_all_inputs<T: Scalar>(self, points: &[T]) -> Result<Inputs<T>> {
        let build_input = |pattern| self.build_input(pattern, points);
        let values = (0..points.len().pow(self.get_length() as u32)).flat_map(build_input).collect();
        Ok(Inputs::from_flat(values, self.get_length() + 1)?)
    }

    /// The inputs of the frames `start..end` of the preamble, and the targets at each position in a frame.
    pub fn build_dataset<T: Scalar>(
        self,
        set: &TrainingSet<T>,
        start: usize,
        end: usize,
    ) -> Result<(Inputs<T>, Vec<Vec<T>>)> {
        let get_targets = |phase| (start..end).map(|index| set.frames[index * set.frame_length + phase]).collect();
        let inputs = build_windows(set.symbols, start..end, self.precursors, self.postcursors)?;
        Ok((inputs, (0..set.frame_length).map(get_targets).collect()))
    }

    /// Every window of `length` symbols with the error power of a linear channel model on it, best first.
    /// The first and last `margin` frames are left out.
    pub fn rank_placements<T: Scalar>(set: &TrainingSet<T>, length: usize, margin: usize) -> Result<Vec<(f64, Self)>> {
        let mut placements = Vec::new();
        for precursors in 0..length {
            let window = Self { precursors, postcursors: length - 1 - precursors };
            let (inputs, targets) = window.build_dataset(set, margin, set.symbols.len() - margin)?;
            let errors = targets.iter().map(|targets| Ok(LinearFit::new(&inputs, targets, 1.0)?.predict_error_power()));
            placements.push((errors.sum::<Result<f64>>()?, window));
        }
        placements.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(placements)
    }
}
