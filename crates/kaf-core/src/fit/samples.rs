//! The rows of a recording, and the complete samples among them.

use std::ops::Range;

use crate::Scalar;
use crate::scalar::flat;
use crate::stream::Framing;

/// The rows of a recording, one after another. A NaN marks a missing value.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, T = f64> {
    /// [`Framing::input_count`] values for each row.
    pub inputs: &'a [T],
    /// [`Framing::get_target_count`] values for each row.
    pub targets: &'a [T],
}

impl<T> Rows<'_, T> {
    pub(super) fn count_rows(&self, framing: &Framing) -> usize {
        self.inputs.len() / framing.input_count
    }

    pub(super) fn slice_rows(&self, framing: &Framing, Range { start, end }: Range<usize>) -> Self {
        let (input_count, target_count) = (framing.input_count, framing.get_target_count());
        Self {
            inputs: &self.inputs[start * input_count..end * input_count],
            targets: &self.targets[start * target_count..end * target_count],
        }
    }
}

/// Samples that hold no padding and no missing value, as real coordinates. They are assembled on demand.
#[derive(Clone)]
pub(super) struct Samples<'a> {
    pub framing: &'a Framing,
    /// The number of coordinates in a value.
    pub parts: usize,
    coordinates: Rows<'a, f64>,
    /// The index of the row that holds each sample's target.
    pub rows: Vec<usize>,
}

impl<'a> Samples<'a> {
    pub fn new<T: Scalar>(framing: &'a Framing, rows: Rows<'a, T>) -> Self {
        let empty = Self::new_empty(framing, rows);
        let is_complete =
            |&row: &usize| !empty.has_missing_input(row) && !empty.get_targets(row).iter().any(|value| value.is_nan());
        let end = rows.count_rows(framing).saturating_sub(framing.get_lag());
        empty.with_rows((framing.count_initial_rows()..end).filter(is_complete).collect())
    }

    /// Creates a view of the `rows` with no sample selected.
    pub fn new_empty<T: Scalar>(framing: &'a Framing, rows: Rows<'a, T>) -> Self {
        let coordinates = Rows { inputs: flat(rows.inputs), targets: flat(rows.targets) };
        Self { framing, parts: T::PARTS, coordinates, rows: Vec::new() }
    }

    pub fn has_missing_input(&self, row: usize) -> bool {
        self.list_input_rows(row).flatten().any(|value| value.is_nan())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Returns the number of coordinates in an input.
    pub fn get_coordinate_count(&self) -> usize {
        self.framing.get_dimension() * self.parts
    }

    /// Returns the coordinates of the targets in `row`.
    pub fn get_targets(&self, row: usize) -> &'a [f64] {
        let length = self.framing.get_target_count() * self.parts;
        &self.coordinates.targets[row * length..][..length]
    }

    /// Lists the rows of the input, and then those of the target, that form the input for the target in `row`.
    pub fn list_input_rows(&self, row: usize) -> impl Iterator<Item = &'a [f64]> {
        let (newest, length) = ((row as i64 - self.framing.horizon) as usize, self.framing.input_count * self.parts);
        let inputs = self.coordinates.inputs[..(newest + 1) * length].rchunks_exact(length).take(self.framing.taps);
        inputs.chain((1..=self.framing.target_taps).map(move |lag| self.get_targets(row - lag)))
    }

    pub fn with_rows(&self, rows: Vec<usize>) -> Self {
        Self { rows, ..*self }
    }

    /// Selects one sample from each of `count` equal strata, or all if there are fewer. The position in a stratum
    /// follows the golden-ratio sequence, so that it cannot lock to a period of the signal.
    pub fn select_subset(&self, count: usize) -> Self {
        let count = count.min(self.len());
        let select_row = |index: usize| {
            let stratum = &self.rows[index * self.len() / count..(index + 1) * self.len() / count];
            stratum[((index as f64 * std::f64::consts::GOLDEN_RATIO).fract() * stratum.len() as f64) as usize]
        };
        self.with_rows(Vec::from_fn(count, select_row))
    }
}
