//! The results of an experiment.

use kaf_core::FilterSpec;
use serde::Serialize;

use super::{Experiment, Measure, Sweep};
use crate::{Colour, LineStyle, Scores};

/// The results of an [`Experiment`]. It prints as a table, and serializes as a summary in decibels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The experiment that was run.
    pub experiment: Experiment,
    /// A curve for each filter in order, then the Bayes floor if it was asked for.
    pub curves: Vec<Curve>,
}

/// One filter's results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// The name in the legend.
    pub label: String,
    /// The filter, with what its search chose; in a sweep, one for each point. Empty for a curve
    /// that is not a filter's.
    pub specs: Vec<FilterSpec>,
    /// The learning curve, or the steady score at each value of the sweep.
    pub points: Vec<Point>,
    /// The steady score, as the [`Measure`] defines it; in a sweep, that at the last value.
    pub steady: Scores,
    /// The runs that diverged. They have no score anywhere on a learning curve, and none at that
    /// value of a sweep.
    pub diverged: Vec<Divergence>,
    /// The colour in a chart. Unless stated, the chart chooses one.
    pub colour: Option<Colour>,
    /// The dash pattern in a chart. Unless stated, the chart chooses one.
    pub line_style: Option<LineStyle>,
    /// Whether it is drawn thin and black, as a bound such as the Bayes floor is.
    pub is_reference: bool,
}

/// One point of a [`Curve`].
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// The number of samples learned, or the value of the sweep.
    pub x: f64,
    /// Each run's score there.
    pub scores: Scores,
}

/// A run in which a filter diverged.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The run, counted from 0.
    pub run: usize,
    /// The value of the sweep, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swept: Option<f64>,
    /// What happened.
    pub reason: String,
}

impl Outcome {
    /// The curve called `label`.
    pub fn curve(&self, label: &str) -> Option<&Curve> {
        self.curves.iter().find(|curve| curve.label == label)
    }

    pub(crate) fn x_label(&self) -> &str {
        self.experiment.sweep.as_ref().map_or("Samples learned", Sweep::axis_label)
    }

    pub(crate) fn y_label(&self) -> &'static str {
        match (self.experiment.scored_by(), self.experiment.normalize) {
            (Measure::TestMse, false) => "Test MSE (dB)",
            (Measure::TestMse, true) => "Test MSE / target power (dB)",
            (Measure::APrioriMse, false) => "A-priori MSE (dB)",
            (Measure::APrioriMse, true) => "A-priori MSE / target power (dB)",
            (Measure::BitErrorRate, _) => "Bit error rate",
        }
    }
}

impl Curve {
    /// The label of the Bayes floor.
    pub const BAYES_FLOOR: &str = "Bayes floor";

    /// A curve of your own, such as a theoretical value, to add to an [`Outcome`]. Its steady score
    /// is that of its last point.
    pub fn new(label: impl Into<String>, points: Vec<Point>) -> Self {
        Self {
            label: label.into(),
            specs: Vec::new(),
            steady: points.last().map(|last| last.scores.clone()).unwrap_or_default(),
            points,
            diverged: Vec::new(),
            colour: None,
            line_style: None,
            is_reference: false,
        }
    }

    /// For each run, how many samples a learning curve took to fall to `level`, interpolated between
    /// its points. A run that never got there, or diverged, has no score.
    pub fn samples_to_reach(&self, level: f64) -> Scores {
        let of_run = |run: usize| {
            let mut previous: Option<(f64, f64)> = None;
            for point in &self.points {
                let (x, score) = (point.x, (*point.scores.by_run().get(run)?)?);
                if score <= level {
                    let between = |(x0, s0): (f64, f64)| x0 + (x - x0) * (s0 - level) / (s0 - score);
                    return Some(previous.map_or(x, between));
                }
                previous = Some((x, score));
            }
            None
        };
        (0..self.steady.by_run().len()).map(of_run).collect()
    }

    /// The label, and a warning if the curve leaves out runs that diverged.
    pub(crate) fn honest_label(&self) -> String {
        match self.diverged.len() {
            0 => self.label.clone(),
            1 => format!("{} (1 run diverged)", self.label),
            runs => format!("{} ({runs} runs diverged)", self.label),
        }
    }
}
