//! What a run found, for people and as JSON.

use kaf_core::stream::{Accuracy, BaselineScores, Evaluation, Intervals, Score};
use kaf_core::{AdaptiveFilter, Domain, FilterSpec, Scalar};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::data::{Feed, Shape};
use crate::table::Column;

/// What was read.
#[derive(Serialize)]
pub struct DataReport {
    samples: u64,
    skipped_rows: u64,
    /// The number of latest samples from which settings were chosen.
    warm_up: u64,
    domain: Domain,
    taps: usize,
    target_taps: usize,
    horizon: i64,
    input: Vec<String>,
    target: Vec<String>,
    #[serde(skip)]
    origin: String,
}

fn list_labels(columns: &[Column]) -> Vec<String> {
    columns.iter().filter(|column| !column.is_second_part()).map(Column::label).collect()
}

impl DataReport {
    /// `learners` are the evaluations that have learned, and so may have tuned themselves.
    pub fn new<'a, T: Scalar>(
        feed: &Feed,
        learners: impl IntoIterator<Item = &'a Evaluation<T>>,
        samples: u64,
    ) -> Self {
        let Feed { shape, recording } = feed;
        let specs = learners.into_iter().map(|evaluation| evaluation.get_stream().get_filters()[0].spec());
        let windows =
            specs.filter(|spec| spec.needs_tuning()).filter_map(|spec| spec.get("tuning-window")?.as_number());
        let warm_up = (windows.fold(0.0, f64::max) as u64).min(samples);
        Self {
            samples,
            skipped_rows: recording.skipped(),
            warm_up,
            domain: shape.domain,
            taps: shape.taps,
            target_taps: shape.target_taps,
            horizon: shape.horizon,
            input: list_labels(&shape.input),
            target: list_labels(&shape.target),
            origin: recording.describe_origin(),
        }
    }

    /// Headings, each with its text.
    pub fn format_lines(&self) -> Vec<[String; 2]> {
        let mut samples = format!("{} ({}) in {}", self.samples, self.domain, self.origin);
        if self.skipped_rows > 0 {
            samples += &format!("; rows with missing values: {}", self.skipped_rows);
        }
        let columns = |labels: &[String]| {
            let plural = if labels.len() == 1 { "" } else { "s" };
            format!("column{plural} {}", labels.join(", "))
        };
        let target_taps =
            if self.target_taps > 0 { format!("; target taps {}", self.target_taps) } else { String::new() };
        vec![
            ["samples".into(), samples],
            ["input".into(), format!("{}; taps {}", columns(&self.input), self.taps)],
            ["target".into(), format!("{}; horizon {}{target_taps}", columns(&self.target), self.horizon)],
        ]
    }
}

/// An accuracy, in the forms that are reported.
#[derive(Serialize)]
pub struct ScoreReport {
    nmse_db: Option<f64>,
    mse: f64,
    rmse: f64,
    #[serde(skip)]
    pub accuracy: Accuracy,
}

impl ScoreReport {
    pub fn new(accuracy: Accuracy) -> Self {
        Self { nmse_db: accuracy.compute_nmse_db(), mse: accuracy.mse, rmse: accuracy.compute_rmse(), accuracy }
    }

    /// Formats the RMSE with four significant digits.
    pub fn format_rmse(&self) -> String {
        kaf_core::Value::Number(format!("{:.3e}", self.rmse).parse().unwrap_or(self.rmse)).to_string()
    }
}

/// How often the targets were outside their intervals.
#[derive(Serialize)]
pub struct IntervalReport {
    level: f64,
    /// The number of target values that had an interval.
    tested: u64,
    misses: u64,
}

impl IntervalReport {
    pub fn new(intervals: &Intervals) -> Self {
        Self { level: intervals.get_level(), tested: intervals.get_tested_count(), misses: intervals.get_miss_count() }
    }

    /// A heading with its text.
    pub fn format_line(&self) -> [String; 2] {
        let Self { level, tested, misses } = *self;
        let text = match tested {
            0 => format!("none, as level {level} needs about {:.0} earlier errors", (1.0 - level).recip()),
            _ => format!("{misses} misses in {tested}; level {level} expects {:.1}", (1.0 - level) * tested as f64),
        };
        ["intervals".into(), text]
    }
}

/// The scores of the baselines.
#[derive(Serialize)]
pub struct BaselineReport {
    linear_rls: Option<ScoreReport>,
    persistence: ScoreReport,
    frozen: Option<ScoreReport>,
    /// The number of samples at the end on which the frozen model is scored.
    frozen_samples: u64,
}

impl BaselineReport {
    pub fn new<T: Scalar>(scores: BaselineScores<T>) -> Self {
        let create_report = |score: &Score<T>| ScoreReport::new(score.compute_accuracy());
        Self {
            linear_rls: scores.linear.map(create_report),
            persistence: create_report(scores.persistence),
            frozen: scores.frozen.map(create_report),
            frozen_samples: scores.frozen.map_or(0, Score::get_sample_count),
        }
    }

    /// Headings, each with its text.
    pub fn format_lines(&self) -> Vec<[String; 2]> {
        let baselines = [
            (self.linear_rls.as_ref(), "with linear RLS".to_owned()),
            (Some(&self.persistence), "repeating the last target".to_owned()),
            (self.frozen.as_ref(), format!("with the model frozen for the last {} samples", self.frozen_samples)),
        ];
        let texts =
            baselines.into_iter().filter_map(|(report, label)| Some(format!("{:.2} dB {label}", report?.nmse_db?)));
        let headings = ["baselines"].into_iter().chain(std::iter::repeat(""));
        headings.zip(texts).map(|(heading, text)| [heading.into(), text]).collect()
    }
}

/// How a filter did, and what it was.
#[derive(Serialize)]
pub struct FilterReport {
    #[serde(flatten)]
    pub score: ScoreReport,
    is_worse_than_mean: bool,
    pub filter: String,
    pub dictionary_size: usize,
    /// With several filters, the settings that they share.
    parameters: Map<String, Value>,
    /// The options that give this filter again without tuning.
    options: Option<String>,
    /// A report for each value of a target that has several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<TargetReport>,
}

#[derive(Serialize)]
struct TargetReport {
    target: Vec<String>,
    #[serde(flatten)]
    report: FilterReport,
}

impl FilterReport {
    pub fn new<T: Scalar>(shape: &Shape, evaluation: &Evaluation<T>) -> Self {
        Self::from_filters(shape, evaluation.get_stream().get_filters(), evaluation.get_score())
    }

    /// Returns the same without the options, which do not give a fitted filter again.
    pub fn without_options(self) -> Self {
        let strip = |TargetReport { target, report }| TargetReport { target, report: report.without_options() };
        Self { options: None, targets: self.targets.into_iter().map(strip).collect(), ..self }
    }

    pub fn from_filters<T: Scalar>(shape: &Shape, filters: &[AdaptiveFilter<T>], score: &Score<T>) -> Self {
        let mut whole = Self::from_filter(&filters[0], score.compute_accuracy());
        if filters.len() > 1 {
            let each = filters.iter().zip(score.compute_accuracies());
            for (columns, (filter, accuracy)) in shape.target_values().zip(each) {
                let report = Self::from_filter(filter, accuracy);
                whole.parameters.retain(|key, value| report.parameters.get(key) == Some(value));
                whole.options.take_if(|options| report.options.as_ref() != Some(options));
                let target = list_labels(columns);
                whole.targets.push(TargetReport { target, report });
            }
            whole.dictionary_size = filters.iter().map(AdaptiveFilter::dictionary_size).sum();
        }
        whole
    }

    fn from_filter<T: Scalar>(filter: &AdaptiveFilter<T>, accuracy: Accuracy) -> Self {
        let spec = &filter.get_current_spec();
        let parameters = spec.settings().map(|(key, value)| (key.to_owned(), serde_json::json!(value)));
        Self {
            score: ScoreReport::new(accuracy),
            is_worse_than_mean: accuracy.variance > 0.0 && accuracy.mse > accuracy.variance,
            filter: spec.name().to_owned(),
            dictionary_size: filter.dictionary_size(),
            parameters: parameters.collect(),
            options: Some(format_options(spec)),
            targets: Vec::new(),
        }
    }

    /// Headings, each with its text: the filter and its error over the `scored_rows`.
    pub fn format_result_lines(&self, scored_rows: &str) -> Vec<[String; 2]> {
        let filter = match self.dictionary_size {
            0 => self.filter.clone(),
            size => format!("{}, dictionary size {size}", self.filter),
        };
        let nmse = format!("{} over {scored_rows}{}", format_nmse(self.score.accuracy), self.format_verdict());
        let mut lines = vec![["filter".into(), filter], ["NMSE".into(), nmse]];
        lines.extend(self.format_target_lines());
        if self.score.rmse.is_finite() {
            lines.push(["RMSE".into(), self.score.format_rmse()]);
        }
        lines
    }

    /// The error on each value of a target that has several, without headings.
    pub fn format_target_lines(&self) -> impl Iterator<Item = [String; 2]> {
        self.targets.iter().map(|TargetReport { target, report }| {
            let nmse = format_nmse(report.score.accuracy);
            [String::new(), format!("{nmse} on {}{}", target.join(", "), report.format_verdict())]
        })
    }

    fn format_verdict(&self) -> &'static str {
        if self.is_worse_than_mean { ", which is worse than predicting the mean" } else { "" }
    }

    /// Headings, each with its text: the options that pin the filter.
    pub fn format_settings_lines(&self) -> Vec<[String; 2]> {
        if let Some(options) = &self.options {
            return vec![["settings".into(), options.clone()]];
        }
        let line = |TargetReport { target, report }: &TargetReport| {
            Some([format!("for {}", target.join(", ")), report.options.clone()?])
        };
        self.targets.iter().filter_map(line).collect()
    }
}

fn format_options(spec: &FilterSpec) -> String {
    let settings = spec.settings().map(|(key, value)| format!(" --set {key}={value}"));
    format!("--filter {}{}", spec.name(), settings.collect::<String>())
}

/// The normalised error, or why there is none.
pub fn format_nmse(accuracy: Accuracy) -> String {
    match accuracy.compute_nmse_db() {
        Some(db) => format!("{db:.2} dB"),
        None if accuracy.mse.is_nan() => "undefined, as every target is missing".into(),
        None if accuracy.variance == 0.0 => {
            format!("undefined (MSE {:.3e}), as the target is constant", accuracy.mse)
        }
        None if accuracy.mse == 0.0 => "no error at all".into(),
        None => "too large to represent".into(),
    }
}

/// `rows` as lines of text, with their columns lined up.
pub fn aligned<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        let lengths = rows.iter().map(|row| row[column].chars().count());
        lengths.max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).take(N - 1);
        let padded: String = cells.map(|(cell, width)| format!("{cell:width$}  ")).collect();
        // Names come from files, and must not steer the terminal.
        (padded + &row[N - 1]).trim_end().replace(char::is_control, " ")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
