//! A receiver experiment's outcome as a chart.

use super::{Chart, Panel, Series};
use crate::{LinkSweep, Receiver, ReceiverOutcome, ReceiverPoint};

impl ReceiverOutcome {
    /// Every curve with its 95% band, under the experiment's title.
    pub fn build_chart(&self) -> Chart {
        Chart::new(&self.experiment.title).panel(self.build_panel())
    }

    /// The same curves as a panel for a chart of your own. A point with no errors leaves a gap.
    pub fn build_panel(&self) -> Panel {
        let (x_label, y_label) = self.get_axis_labels();
        let mut panel = Panel::new(x_label, y_label).log_y();
        panel.x.logarithmic = matches!(self.experiment.sweep, Some(LinkSweep::TrainingLength(_)));
        for (curve, entry) in self.curves.iter().zip(&self.experiment.receivers) {
            let mut points: Vec<&ReceiverPoint> = curve.points.iter().collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            let estimates = points.iter().map(|point| (point.x, point.error_rates.estimate()));
            let means =
                estimates.clone().map(|(x, estimate)| (x, estimate.map_or(f64::NAN, |estimate| estimate.value)));
            let band = estimates.map(|(x, estimate)| {
                let (low, high) = estimate.and_then(|estimate| estimate.interval_db()).unwrap_or((f64::NAN, f64::NAN));
                (x, 10f64.powf(low / 10.0), 10f64.powf(high / 10.0))
            });
            let series = Series::new(&curve.label, means).band(band).markers();
            panel = panel.series(if entry.receiver == Receiver::KnownChannel { series.reference() } else { series });
        }
        panel
    }
}
