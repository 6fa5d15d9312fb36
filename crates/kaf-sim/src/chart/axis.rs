//! Axes: their range, their ticks and the ticks' text.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// What the user said about an axis.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    pub label: String,
    pub logarithmic: bool,
    pub range: Option<(f64, f64)>,
}

/// An axis fitted to its data. Positions along it are logarithms if it is logarithmic.
#[derive(Clone)]
pub(super) struct Axis {
    logarithmic: bool,
    low: f64,
    high: f64,
}

impl Scale {
    pub fn labelled(label: String) -> Self {
        Self { label, logarithmic: false, range: None }
    }

    /// The axis that shows the set range, or else all `values` and a `margin` of their span.
    pub fn fit(&self, values: impl Iterator<Item = f64>, margin: f64) -> Axis {
        let logarithmic = self.logarithmic;
        let span = |values: &mut dyn Iterator<Item = f64>| {
            let positions = values.filter_map(|value| position(logarithmic, value));
            positions.map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        };
        let set = self.range.and_then(|(low, high)| span(&mut [low, high].into_iter()));
        let (low, high) = set.or_else(|| span(&mut { values })).unwrap_or((0.0, 1.0));
        let padding = if high - low <= 1e-12 * high.abs() + 1e-290 {
            (0.05 * high.abs()).max(0.5)
        } else if set.is_some() {
            0.0
        } else {
            margin * (high - low)
        };
        let limit = 1.02 * farthest(logarithmic);
        Axis { logarithmic, low: (low - padding).max(-limit), high: (high + padding).min(limit) }
    }
}

/// The largest position. It leaves room for margins and differences.
fn farthest(logarithmic: bool) -> f64 {
    if logarithmic { 300.0 } else { 1e300 }
}

/// Where `value` lies on an axis, if it can be shown.
fn position(logarithmic: bool, value: f64) -> Option<f64> {
    let position = if logarithmic { value.log10() } else { value };
    position.is_finite().then(|| position.clamp(-farthest(logarithmic), farthest(logarithmic)))
}

impl Axis {
    /// How far along the axis `value` lies: 0 at its start and 1 at its end.
    pub fn fraction(&self, value: f64) -> Option<f64> {
        Some(self.fraction_at(position(self.logarithmic, value)?).clamp(-1e9, 1e9))
    }

    pub fn shows(&self, value: f64) -> bool {
        self.fraction(value).is_some_and(|fraction| (0.0..=1.0).contains(&fraction))
    }

    fn fraction_at(&self, position: f64) -> f64 {
        (position - self.low) / (self.high - self.low)
    }

    /// At most `most` round values, as positions.
    pub fn ticks(&self, most: usize) -> Vec<f64> {
        if !self.logarithmic {
            return round_numbers(self.low, self.high, most);
        }
        let decades = self.low.floor() as i32..=self.high.ceil() as i32;
        let at_multiples = |multiples: &[f64]| -> Vec<f64> {
            let of_decade = |decade| multiples.iter().map(move |m| f64::from(decade) + m.log10());
            let all = decades.clone().flat_map(of_decade);
            all.filter(|position| (self.low..=self.high).contains(position)).collect()
        };
        let fine = at_multiples(&[1.0, 2.0, 5.0]);
        if fine.len() < 3 {
            let values = round_numbers(10f64.powf(self.low), 10f64.powf(self.high), most);
            values.into_iter().map(f64::log10).collect()
        } else if fine.len() <= most {
            fine
        } else {
            let whole = at_multiples(&[1.0]);
            whole.iter().copied().step_by(whole.len().div_ceil(most)).collect()
        }
    }

    /// The text of the tick at `position`.
    pub fn text(&self, position: f64) -> String {
        let value = if self.logarithmic { 10f64.powf(position) } else { position };
        // Thirteen digits drop the rounding error of computing the tick.
        let value: f64 = format!("{value:.12e}").parse().unwrap_or(value);
        let (plain, scientific) = (format!("{}", value + 0.0), format!("{value:e}"));
        let is_shorter = plain.len() > 7 && scientific.len() < plain.len();
        if is_shorter { scientific } else { plain }.replace('-', "−")
    }
}

/// At most `most` multiples of 1, 2 or 5 times a power of ten between `low` and `high`.
fn round_numbers(low: f64, high: f64, most: usize) -> Vec<f64> {
    let least_step = (high - low) / (most - 1) as f64;
    let decade = 10f64.powf(least_step.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|multiple| multiple * decade);
    let step = steps.find(|&step| step >= least_step).unwrap_or(10.0 * decade);
    let (first, last) = ((low / step - 1e-9).ceil(), (high / step + 1e-9).floor());
    (first as i64..=last as i64).take(most).map(|n| n as f64 * step).collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (start, end): (i32, i32)) -> i32 {
        start + (self.fraction_at(*position) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.ticks(hint.max_num_points())
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, position: &f64) -> String {
        self.text(*position)
    }
}
