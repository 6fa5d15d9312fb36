//! What a stream remembers of past rows.

use std::collections::VecDeque;

use super::{Framing, is_missing};
use crate::{DelayLine, Scalar};

/// A held value keeps a sample from being learned while it is among this many of its newest taps.
const MAX_GUARDED_TAPS: u64 = 16;

#[derive(Clone, Debug)]
pub(super) struct History<T> {
    pub row_count: u64,
    /// The last taps + lead rows of the input.
    pub delay_line: DelayLine<T>,
    /// With target taps, a filter's input: room for the taps, and then the last rows of the target, newest first.
    narx_input: Vec<T>,
    /// The rows of the target that wait for a later input, oldest first.
    pub pending_targets: VecDeque<T>,
    /// The rows of forecasts that wait for their targets, oldest first.
    pub pending_forecasts: VecDeque<T>,
    /// The numbers of the recent rows in which a missing input was filled with its last value, in order.
    pub held_rows: VecDeque<u64>,
}

impl<T: Scalar> History<T> {
    pub fn new(framing: &Framing) -> Self {
        let values = vec![T::ZERO; (framing.taps + framing.get_lead()) * framing.input_count];
        Self {
            row_count: 0,
            delay_line: DelayLine::from_values(framing.input_count, values),
            narx_input: vec![T::ZERO; if framing.target_taps > 0 { framing.get_dimension() } else { 0 }],
            pending_targets: VecDeque::new(),
            pending_forecasts: VecDeque::new(),
            held_rows: VecDeque::new(),
        }
    }

    #[inline]
    pub fn push_row(&mut self, input_row: &[T]) {
        self.delay_line.push_unchecked(input_row);
        self.row_count += 1;
    }

    /// Returns the last `target_taps` rows of the target, newest first.
    pub fn get_past_targets(&self, framing: &Framing) -> &[T] {
        self.narx_input.get(framing.taps * framing.input_count..).unwrap_or_default()
    }

    /// Adds rows, oldest first, to the past targets. A missing value repeats the one before it.
    #[inline]
    pub fn push_targets(&mut self, framing: &Framing, targets: &[T]) {
        let Some(past_targets) = self.narx_input.get_mut(framing.taps * framing.input_count..) else { return };
        for row in targets.chunks_exact(framing.get_target_count()) {
            past_targets.copy_within(..past_targets.len() - row.len(), row.len());
            past_targets.iter_mut().zip(row).filter(|(_, new)| !is_missing(**new)).for_each(|(old, &new)| *old = new);
        }
    }

    /// Returns the taps as they were `age` rows ago, followed by the past targets.
    #[inline]
    pub fn assemble_input(&mut self, framing: &Framing, age: usize) -> &[T] {
        let taps = &self.delay_line.input()[age * framing.input_count..][..framing.taps * framing.input_count];
        if framing.target_taps == 0 {
            return taps;
        }
        self.narx_input[..taps.len()].copy_from_slice(taps);
        &self.narx_input
    }

    /// Whether the input that ends at `row` holds only measured or predicted values. Rows must be asked for in order.
    #[inline]
    pub fn is_learnable(&mut self, framing: &Framing, row: u64) -> bool {
        let taps = framing.taps as u64;
        while self.held_rows.pop_front_if(|held_row| *held_row + taps.min(MAX_GUARDED_TAPS) <= row).is_some() {}
        let has_padding = row as i64 + framing.horizon <= framing.count_initial_rows() as i64;
        (framing.learns_padding || !has_padding) && self.held_rows.front().is_none_or(|&held_row| held_row > row)
    }
}
