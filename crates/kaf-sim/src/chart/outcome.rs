//! An experiment's outcome as a chart.

use super::{Chart, Panel, Role, Series};
use crate::{Curve, Estimate, Measure, Outcome, Sweep};

impl Outcome {
    /// Every curve with its 95% band, under the experiment's title.
    pub fn chart(&self) -> Chart {
        Chart::new(&self.experiment.title).panel(self.panel(|_| true))
    }

    /// The curves that are `wanted`, as a panel for a chart of your own.
    pub fn panel(&self, wanted: impl Fn(&Curve) -> bool) -> Panel {
        let curves = self.curves.iter().filter(|curve| wanted(curve));
        curves.fold(self.axes(self.y_label()), |panel, curve| panel.series(self.series(curve)))
    }

    /// The curves that are `wanted`, each divided by `reference` point by point. The bands are
    /// [paired](crate::Scores::ratio_to), so they tell apart curves whose own bands overlap.
    pub fn panel_against(&self, reference: &Curve, wanted: impl Fn(&Curve) -> bool) -> Panel {
        let y_label = match self.experiment.scored_by() {
            Measure::BitErrorRate => "Ratio of bit error rates",
            _ => "Difference in MSE (dB)",
        };
        let series = |curve: &Curve| {
            let pairs = curve.points.iter().zip(&reference.points);
            self.series_through(curve, pairs.map(|(ours, theirs)| (ours.x, ours.scores.ratio_to(&theirs.scores))))
        };
        let panel = self.axes(y_label).title(format!("Relative to {}", reference.label));
        self.curves.iter().filter(|curve| wanted(curve)).map(series).fold(panel, Panel::series)
    }

    /// One curve with its 95% band, as this outcome draws it.
    pub fn series(&self, curve: &Curve) -> Series {
        self.series_through(curve, curve.points.iter().map(|point| (point.x, point.scores.estimate())))
    }

    fn axes(&self, y_label: &str) -> Panel {
        let mut panel = Panel::new(self.x_label(), y_label);
        panel.y.logarithmic = self.experiment.scored_by() == Measure::BitErrorRate;
        match &self.experiment.sweep {
            None => panel.x_range(0.0, self.experiment.scenario.samples as f64),
            Some(Sweep::DictionarySize(_)) => panel.log_x(),
            Some(Sweep::Setting { values, .. }) if spans_a_decade(values) => panel.log_x(),
            Some(_) => panel,
        }
    }

    /// A line through `estimates`, with the label and the style of `curve`.
    fn series_through(&self, curve: &Curve, estimates: impl Iterator<Item = (f64, Option<Estimate>)>) -> Series {
        let shown = |db: f64| match self.experiment.scored_by() {
            Measure::BitErrorRate => 10f64.powf(db / 10.0),
            _ => db,
        };
        let mut estimates: Vec<_> = estimates.collect();
        estimates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let means = estimates.iter().map(|&(x, mean)| (x, mean.map_or(f64::NAN, |m| shown(m.db()))));
        let band = estimates.iter().map(|&(x, mean)| {
            let (low, high) = mean.and_then(|m| m.interval_db()).unwrap_or((f64::NAN, f64::NAN));
            (x, shown(low), shown(high))
        });
        let mut series = Series::new(curve.honest_label(), means).band(band);
        (series.colour, series.line_style) = (curve.colour, curve.line_style);
        if curve.is_reference {
            return series.reference();
        }
        series.markers = self.experiment.sweep.is_some();
        let Some(spec) = curve.specs.first() else { return series };
        // When one filter is compared with itself, colour is free to tell its settings apart.
        let filters = &self.experiment.filters;
        if filters.len() > 1 && filters.iter().all(|other| other.spec.name() == spec.name()) {
            return Series { role: Role::Setting, ..series };
        }
        series.filter(spec.name())
    }
}

fn spans_a_decade(values: &[f64]) -> bool {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    least > 0.0 && values.iter().any(|&value| value > 10.0 * least)
}
