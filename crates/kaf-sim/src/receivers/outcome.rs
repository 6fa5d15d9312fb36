//! The results of a receiver experiment, as a table and as JSON.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{ErrorRate, LinkSweep, ReceiverExperiment};
use crate::Scores;
use crate::experiment::{as_cell, write_table};

/// The results of a [`ReceiverExperiment`]. It prints as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReceiverOutcome {
    /// The experiment that was run.
    pub experiment: ReceiverExperiment,
    /// A curve for each receiver, in order.
    pub curves: Vec<ReceiverCurve>,
}

/// One receiver's results.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReceiverCurve {
    /// The name in the legend.
    pub label: String,
    /// A point for each value of the sweep.
    pub points: Vec<ReceiverPoint>,
}

/// One receiver's results at one value of the sweep.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReceiverPoint {
    /// The value of the sweep, or the training length if there is none.
    pub x: f64,
    /// The error rate of each run. A run in which the receiver did not find the preamble, or diverged, has none.
    pub error_rates: Scores,
    /// The settings that the search chose.
    pub chosen: String,
}

impl ReceiverPoint {
    /// The number of runs that have no score.
    pub fn count_failures(&self) -> usize {
        self.error_rates.by_run().iter().filter(|rate| rate.is_none()).count()
    }
}

impl Serialize for ReceiverPoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let estimate = self.error_rates.estimate();
        let point = json!({
            "x": self.x,
            "error_rate": estimate.map(|estimate| estimate.value),
            "margin_db": estimate.and_then(|estimate| estimate.margin_db).map(|margin| (1e3 * margin).round() / 1e3),
            "failed_runs": self.count_failures(),
            "chosen": self.chosen,
        });
        point.serialize(serializer)
    }
}

impl ReceiverOutcome {
    /// The curve called `label`.
    pub fn get_curve(&self, label: &str) -> Option<&ReceiverCurve> {
        self.curves.iter().find(|curve| curve.label == label)
    }

    /// The names of the swept quantity and of the measure.
    pub(crate) fn get_axis_labels(&self) -> (&'static str, &'static str) {
        let x_label = match self.experiment.sweep {
            Some(LinkSweep::SnrDb(_)) => "SNR (dB)",
            _ => "Preamble length",
        };
        match self.experiment.measure {
            ErrorRate::SymbolErrorRate => (x_label, "Symbol error rate"),
            ErrorRate::BitErrorRate => (x_label, "Bit error rate"),
        }
    }
}

impl Display for ReceiverOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((x_label, y_label), ReceiverExperiment { runs, link, .. }) = (self.get_axis_labels(), &self.experiment);
        writeln!(f, "{y_label}: mean of {runs} runs of {} symbols, with its 95% interval.\n", link.symbols)?;
        let format_cell = |point: &ReceiverPoint| {
            let estimate = point.error_rates.estimate();
            let mean = estimate
                .map(|estimate| if estimate.value > 0.0 { format!("{:.2e}", estimate.value) } else { "0".into() });
            let margin = estimate
                .and_then(|estimate| estimate.margin_db)
                .map(|margin| format!("± {:.0}%", 10.0 * margin * std::f64::consts::LN_10));
            let failures =
                Some(point.count_failures()).filter(|&count| count > 0).map(|count| format!("({count} failed)"));
            [mean, margin, failures].into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let values = self.experiment.list_links().into_iter().map(|(x, _)| x.to_string());
        let mut rows = vec![[x_label.into()].into_iter().chain(values).collect::<Vec<String>>()];
        for curve in &self.curves {
            rows.push([as_cell(&curve.label)].into_iter().chain(curve.points.iter().map(format_cell)).collect());
        }
        write_table(f, &rows)
    }
}
