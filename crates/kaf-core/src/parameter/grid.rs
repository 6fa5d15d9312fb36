//! The candidate values of a self-tuned parameter.

/// What the values of a [`Grid`] are multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum GridUnit {
    /// Nothing.
    One,
    /// The median distance between two scaled inputs, as for a kernel width.
    InputDistance,
    /// The reciprocal of the square of that distance, as for the step of LMS.
    InverseSquaredDistance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spacing {
    Geometric { initial: f64, ratio: f64 },
    Listed(&'static [f64]),
}

/// The candidate values of a self-tuned parameter, numbered by an index that is 0 where the search starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    spacing: Spacing,
    pub(crate) min_index: i32,
    pub(crate) max_index: i32,
    pub(crate) unit: GridUnit,
    /// The indices that a search tries in every combination before it descends.
    pub(crate) coarse_indices: &'static [i32],
    /// Whether the value is a model size, which is raised last and only for a clear gain.
    pub(crate) is_model_size: bool,
    /// The index of a value that protects against later outliers, which a one-off selection prefers if it costs little.
    pub(crate) robust_index: Option<i32>,
}

impl Grid {
    /// Creates the values `initial` × `ratio`ⁱ, for i from −`steps_down` to `steps_up`.
    pub const fn geometric(initial: f64, ratio: f64, steps_down: u8, steps_up: u8) -> Self {
        Self::new(Spacing::Geometric { initial, ratio }, -(steps_down as i32), steps_up as i32)
    }

    /// Creates a grid that starts at the first of `values`, and moves along them only for a lower error.
    ///
    /// # Panics
    /// If `values` is empty.
    pub const fn listed(values: &'static [f64]) -> Self {
        assert!(!values.is_empty(), "a grid needs at least one value");
        Self::new(Spacing::Listed(values), 0, values.len() as i32 - 1)
    }

    const fn new(spacing: Spacing, min_index: i32, max_index: i32) -> Self {
        Self {
            spacing,
            min_index,
            max_index,
            unit: GridUnit::One,
            coarse_indices: &[0],
            is_model_size: false,
            robust_index: None,
        }
    }

    /// Makes the values relative to `unit`.
    pub const fn with_unit(self, unit: GridUnit) -> Self {
        Self { unit, ..self }
    }

    /// Has a search try each of these indices before it descends.
    pub const fn with_coarse_indices(self, coarse_indices: &'static [i32]) -> Self {
        Self { coarse_indices, ..self }
    }

    /// Marks the values as model sizes, in increasing order of cost.
    pub const fn with_model_size(self) -> Self {
        Self { is_model_size: true, ..self }
    }

    pub(crate) const fn with_robust_index(self, index: i32) -> Self {
        Self { robust_index: Some(index), ..self }
    }

    pub(crate) fn contains(&self, index: i32) -> bool {
        (self.min_index..=self.max_index).contains(&index)
    }

    pub(crate) fn is_geometric(&self) -> bool {
        matches!(self.spacing, Spacing::Geometric { .. })
    }

    /// Finds the index whose value has the ratio to `value` that is nearest to 1.
    pub(crate) fn find_nearest_index(&self, value: f64, input_distance: f64) -> i32 {
        let compute_distance = |index: &i32| (self.get_value(*index, input_distance) / value).ln().abs();
        (self.min_index..=self.max_index)
            .min_by(|a, b| compute_distance(a).total_cmp(&compute_distance(b)))
            .unwrap_or(0)
    }

    /// Returns the value at `index`, for scaled inputs whose median distance is `input_distance`.
    pub(crate) fn get_value(&self, index: i32, input_distance: f64) -> f64 {
        let value = match self.spacing {
            Spacing::Geometric { initial, ratio } => initial * ratio.powi(index),
            Spacing::Listed(values) => values[index as usize],
        };
        match self.unit {
            GridUnit::One => value,
            GridUnit::InputDistance => (value * input_distance).clamp(1e-99, 1e99),
            GridUnit::InverseSquaredDistance => (value / (input_distance * input_distance)).clamp(1e-99, 1e99),
        }
    }
}
