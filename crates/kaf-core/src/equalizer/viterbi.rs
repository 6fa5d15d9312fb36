//! The Viterbi algorithm on the trellis of a channel with finite memory.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::error::{Result, validate_field, validate_range};
use super::statistics::find_minimum;

/// The most states that a trellis may have.
pub const MAX_STATE_COUNT: usize = 4096;

/// Finds the symbol sequence with the least sum of branch metrics.
///
/// A branch is a *pattern*: the labels of L consecutive symbols as the digits of a number in base M, the newest being
/// the most significant. There are Mᴸ patterns and Mᴸ⁻¹ states.
///
/// ```
/// use kaf_core::equalizer::Viterbi;
///
/// // The channel s(k) + 0.5 s(k−1), with the symbols −1 and 1.
/// let means = [-1.5, -0.5, 0.5, 1.5];
/// let mut viterbi = Viterbi::new(2, 2, 10)?;
/// for sample in [1.4, -0.6, -1.3, 0.4_f64] {
///     viterbi.step(&means.map(|mean| (sample - mean).powi(2)));
/// }
/// assert_eq!(viterbi.decode_labels(), [1, 0, 0, 1]);
/// # Ok::<(), kaf_core::equalizer::EqualizerError>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Viterbi {
    point_count: usize,
    depth: usize,
    /// The path metric of each state, less the minimum.
    costs: Vec<f64>,
    /// For each stored step, oldest first, the pattern of the best branch into each state.
    survivors: VecDeque<Vec<u32>>,
    #[serde(skip)]
    totals: Vec<f64>,
}

impl Viterbi {
    /// A trellis for M = `point_count` and L = `pattern_length` that stores its latest `depth` steps.
    /// All initial states are equally likely.
    pub fn new(point_count: usize, pattern_length: usize, depth: usize) -> Result<Self> {
        validate_range("point count", point_count, 2..=256)?;
        validate_range("pattern length", pattern_length, 1..=1 + MAX_STATE_COUNT.ilog(point_count) as usize)?;
        validate_range("depth", depth, 1..=usize::MAX)?;
        let costs = vec![0.0; point_count.pow(pattern_length as u32 - 1)];
        Ok(Self { point_count, depth, costs, survivors: VecDeque::new(), totals: Vec::new() })
    }

    /// Extends every path by one symbol.
    ///
    /// # Panics
    /// Unless `metrics` has one entry for each pattern.
    pub fn step(&mut self, metrics: &[f64]) {
        assert_eq!(metrics.len(), self.point_count * self.costs.len(), "expected one metric for each pattern");
        self.totals.clear();
        for row in metrics.chunks_exact(self.costs.len()) {
            self.totals.extend(row.iter().zip(&self.costs).map(|(metric, cost)| metric + cost));
        }
        let recycled = if self.survivors.len() < self.depth { None } else { self.survivors.pop_front() };
        let mut survivors = recycled.unwrap_or_else(|| vec![0; self.costs.len()]);
        for (state, totals) in self.totals.chunks_exact(self.point_count).enumerate() {
            let (oldest_label, cost) = find_minimum(totals.iter().copied());
            survivors[state] = (state * self.point_count + oldest_label) as u32;
            self.costs[state] = cost;
        }
        self.survivors.push_back(survivors);
        let minimum = find_minimum(self.costs.iter().copied()).1;
        self.costs.iter_mut().for_each(|cost| *cost -= minimum);
    }

    /// The patterns of the best path over the stored steps, newest first.
    pub fn trace_back(&self) -> impl Iterator<Item = usize> {
        let best_state = find_minimum(self.costs.iter().copied()).0 as u32;
        self.survivors.iter().rev().scan(best_state, |state, survivors| {
            let pattern = survivors[*state as usize];
            *state = pattern % self.costs.len() as u32;
            Some(pattern as usize)
        })
    }

    /// The labels of the best path over the stored steps, oldest first.
    pub fn decode_labels(&self) -> Vec<usize> {
        let mut labels: Vec<usize> = self.trace_back().map(|pattern| pattern / self.costs.len()).collect();
        labels.reverse();
        labels
    }

    /// Checks that a loaded trellis has the given shape.
    pub(super) fn validate(&self, point_count: usize, pattern_length: usize, depth: usize) -> Result<()> {
        let state_count = Self::new(point_count, pattern_length, depth)?.costs.len();
        let is_valid_step = |patterns: &Vec<u32>| {
            patterns.len() == state_count
                && patterns.iter().all(|&pattern| (pattern as usize) < state_count * point_count)
        };
        let has_shape = (self.point_count, self.depth, self.costs.len()) == (point_count, depth, state_count);
        validate_field(
            "viterbi",
            has_shape && self.survivors.len() <= depth && self.survivors.iter().all(is_valid_step),
        )
    }
}
