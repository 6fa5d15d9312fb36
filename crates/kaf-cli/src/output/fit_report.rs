//! What a fit found, for people and as JSON.

use kaf_core::Scalar;
use kaf_core::fit::{Fit, ScoredOutputs};
use serde::Serialize;

use super::report::{DataReport, FilterReport, ScoreReport, format_nmse};
use crate::data::Feed;

#[derive(Serialize)]
pub struct FitReport {
    #[serde(flatten)]
    data: DataReport,
    outliers: usize,
    /// The test recording, unless rows were held out.
    test: Option<String>,
    /// The numbers of the first and the last row that were validated on.
    validation_rows: [i64; 2],
    /// The model, with its one-step error.
    #[serde(flatten)]
    filter: FilterReport,
    without_outliers: Option<ScoreReport>,
    linear: ScoreReport,
    /// Null without target taps, and if the free run diverges.
    free_run: Option<ScoreReport>,
    linear_free_run: Option<ScoreReport>,
    #[serde(skip)]
    kernel: String,
    #[serde(skip)]
    has_target_taps: bool,
}

impl FitReport {
    pub fn new<T: Scalar>(feed: &Feed, test: Option<&Feed>, fit: &Fit<T>) -> Self {
        let (filters, ScoredOutputs { outputs, score, .. }) = (fit.stream.get_filters(), &fit.validation.one_step);
        let create_report = |scored: &ScoredOutputs<T>| ScoreReport::new(scored.compute_accuracy());
        let mut filter = FilterReport::from_filters(&feed.shape, filters, score).without_options();
        // The filters have the same centres.
        filter.dictionary_size = filters[0].dictionary_size();
        Self {
            data: DataReport::new::<T>(feed, [], filters[0].samples()),
            outliers: fit.outlier_count,
            test: test.map(|test| test.recording.name().to_owned()),
            validation_rows: [outputs.first_row, outputs.first_row + score.get_sample_count() as i64 - 1],
            filter,
            without_outliers: fit.inlier_accuracy.map(ScoreReport::new),
            linear: create_report(&fit.linear_validation.one_step),
            free_run: fit.validation.free_run.as_ref().map(create_report),
            linear_free_run: fit.linear_validation.free_run.as_ref().map(create_report),
            kernel: filters[0].spec().get("kernel").map(ToString::to_string).unwrap_or_default(),
            has_target_taps: feed.shape.target_taps > 0,
        }
    }

    /// Headings, each with its text.
    pub fn format_lines(&self) -> Vec<[String; 2]> {
        let Self { filter, kernel, validation_rows: [first_row, last_row], .. } = self;
        let mut lines = self.data.format_lines();
        if self.outliers > 0 {
            lines.push(["outliers".into(), format!("{} target values, treated as missing", self.outliers)]);
        }
        let size = filter.dictionary_size;
        lines.push(["model".into(), format!("{}, {kernel} kernel, dictionary size {size}", filter.filter)]);
        let origin = self.test.as_ref().map_or(", held out".into(), |name| format!(" of {name}"));
        lines.push(["validation".into(), format!("rows {first_row} to {last_row}{origin}")]);

        let format_errors = |report: Option<&ScoreReport>| match report {
            Some(report) => format!("NMSE {}, RMSE {}", format_nmse(report.accuracy), report.format_rmse()),
            None => "diverges".into(),
        };
        let heading = if self.has_target_taps { "one step" } else { "error" };
        lines.push([heading.into(), format_errors(Some(&filter.score))]);
        lines.extend(filter.format_target_lines());
        lines.push(["  linear".into(), format_errors(Some(&self.linear))]);
        lines.extend(self.without_outliers.iter().map(|report| ["  no outliers".into(), format_errors(Some(report))]));
        if self.has_target_taps {
            lines.push(["free run".into(), format_errors(self.free_run.as_ref())]);
            lines.push(["  linear".into(), format_errors(self.linear_free_run.as_ref())]);
        }
        lines
    }
}
