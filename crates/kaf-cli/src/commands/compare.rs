//! `kaf compare`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use kaf_core::stream::Evaluation;
use kaf_core::{FilterSpec, Scalar};
use serde::Serialize;

use super::settings::{Setting, Tuning};
use crate::data::{Consumer, Feed, Framing, Selection, Shape, in_domain};
use crate::output::{self, DataReport, FilterReport, PlotPath};

/// The labels and the filters that are compared, unless the user names filters.
const DEFAULT_FILTERS: [(&str, &str); 7] = [
    ("tracker (default)", "default"),
    ("rls", "rls scaling=auto forgetting=1"),
    ("rls with forgetting", "rls scaling=auto forgetting=auto"),
    ("quantized-klms", "quantized-klms scaling=auto step=auto"),
    ("knlms", "knlms scaling=auto step=auto"),
    ("sw-krls", "sw-krls scaling=auto regularization=auto"),
    ("fb-krls", "fb-krls scaling=auto regularization=auto"),
];

#[derive(clap::Args)]
pub struct Compare {
    /// The recording, or - for standard input
    file: PathBuf,
    /// Filters: names, comma-separated, or one with settings, as in "krls width=2". May be repeated.
    /// `default` is that of `kaf run` [default: that, linear RLS and four bounded filters, all self-tuned]
    #[arg(long, value_name = "FILTER", alias = "filters")]
    filter: Vec<String>,
    #[command(flatten)]
    tuning: Tuning,
    /// Draw the learning curves
    #[arg(long, value_name = "OUT.svg|png")]
    plot: Option<PlotPath>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    selection: Selection,
}

/// One of the filters compared. If it fails, the others continue.
struct Contender<T: Scalar> {
    label: String,
    evaluation: Result<Evaluation<T>>,
    duration: Duration,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    data: DataReport,
    filters: Vec<ContenderReport>,
}

#[derive(Serialize)]
struct ContenderReport {
    label: String,
    #[serde(flatten)]
    report: Option<FilterReport>,
    /// The time spent predicting, learning and tuning.
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Compare {
    pub fn execute(&self) -> Result<()> {
        output::check_paths(
            &[("the recording", Some(&self.file)), ("--target-file", self.selection.target_file.as_deref())],
            &[("--plot", self.plot.as_ref().map(PlotPath::path))],
        )?;
        let specs = self.list_specs()?;
        let (shape, recording) = self.selection.open(&self.file, &self.framing)?;
        let domain = shape.domain;
        in_domain!(domain, self.compare_filters(specs, Feed { shape, recording }))
    }

    /// The filters, each with its label.
    fn list_specs(&self) -> Result<Vec<(String, FilterSpec)>> {
        let mut specs = Vec::new();
        if self.filter.is_empty() {
            for (label, text) in DEFAULT_FILTERS {
                specs.push((label.to_owned(), parse_spec(text)?.0, Vec::new()));
            }
        }
        for text in &self.filter {
            // A value may have commas in it, but a list of names has no `=`.
            for text in text.split(|c| c == ',' && !text.contains('=')) {
                let (spec, own) = parse_spec(text).with_context(|| format!("--filter {text:?}"))?;
                specs.push((text.trim().to_owned(), spec, own));
            }
        }
        // A common setting goes to every filter that has the parameter and no value of its own.
        // The kernel and the criterion go first, as they bring parameters with them.
        let mut common: Vec<&Setting> = self.tuning.set.iter().collect();
        common.sort_by_key(|setting| !matches!(&*setting.key, "kernel" | "criterion"));
        for setting in common {
            if !specs.iter().any(|(_, spec, _)| setting.is_known_to(spec)) {
                let refusal = format!("none of the filters takes --set {}", setting.key);
                setting.apply(&mut specs[0].1).context(refusal.clone())?;
                bail!(refusal);
            }
            for (_, spec, own) in &mut specs {
                if setting.is_known_to(spec) && own.iter().all(|own| own.key != setting.key) {
                    setting.apply(spec)?;
                }
            }
        }
        Ok(specs.into_iter().map(|(label, spec, _)| (label, spec)).collect())
    }

    fn compare_filters<T: Scalar>(&self, specs: Vec<(String, FilterSpec)>, mut feed: Feed) -> Result<()> {
        let create_contender = |(label, spec)| {
            let stream = self.tuning.create_stream::<T>(spec, &feed);
            Contender {
                label,
                evaluation: stream.map(|stream| Evaluation::new(stream, feed.recording.length())),
                duration: Duration::ZERO,
            }
        };
        let mut contenders: Vec<_> = specs.into_iter().map(create_contender).collect();
        feed.send_rows(&mut contenders)?;

        let finished =
            contenders.iter().filter_map(|contender| Some((&contender.label, contender.evaluation.as_ref().ok()?)));
        let curves: Vec<_> =
            finished.clone().map(|(label, evaluation)| (label.clone(), evaluation.get_score())).collect();
        let mut filters: Vec<_> = contenders.iter().map(|contender| contender.create_report(&feed.shape)).collect();
        let Some((_, score)) = curves.first() else {
            let failure =
                |row: &ContenderReport| format!("\n{}: {}", row.label, row.error.as_deref().unwrap_or_default());
            bail!("every filter failed{}", filters.iter().map(failure).collect::<String>());
        };
        let sample_count = score.get_sample_count();
        feed.validate_sample_count(sample_count)?;
        if let Some(plot) = &self.plot {
            let chart = output::chart_of(&feed.recording).panel(output::learning_panel(&curves));
            plot.draw(&chart)?.commit()?;
        }
        let data = DataReport::new(&feed, finished.map(|(_, evaluation)| evaluation), sample_count);
        if self.json {
            return output::print(&serde_json::to_string(&Report { data, filters })?);
        }
        filters.sort_by(|a, b| a.get_mse().total_cmp(&b.get_mse()));
        let heading = ["filter", "NMSE", "dictionary", "µs/sample"].map(String::from);
        let rows = filters.iter().map(|report| report.format_row(sample_count));
        let table = output::aligned(&[heading].into_iter().chain(rows).collect::<Vec<_>>());
        output::print(&format!("{}\n\n{table}", output::aligned(&data.format_lines())))
    }
}

/// The filter that `NAME KEY=VALUE…` describes, and those settings.
fn parse_spec(text: &str) -> Result<(FilterSpec, Vec<Setting>)> {
    let mut words = text.split_whitespace();
    let mut spec = match words.next().unwrap_or_default() {
        "default" => FilterSpec::recommended(),
        name => FilterSpec::new(name)?,
    };
    let settings: Vec<Setting> = words.map(str::parse).collect::<Result<_>>()?;
    settings.iter().try_for_each(|setting| setting.apply(&mut spec))?;
    Ok((spec, settings))
}

impl<T: Scalar> Contender<T> {
    fn create_report(&self, shape: &Shape) -> ContenderReport {
        ContenderReport {
            label: self.label.clone(),
            report: self.evaluation.as_ref().ok().map(|evaluation| FilterReport::new(shape, evaluation)),
            seconds: self.duration.as_secs_f64(),
            error: self.evaluation.as_ref().err().map(|error| format!("{error:#}")),
        }
    }
}

impl ContenderReport {
    fn get_mse(&self) -> f64 {
        self.report.as_ref().map_or(f64::INFINITY, |report| report.score.accuracy.mse)
    }

    fn format_row(&self, samples: u64) -> [String; 4] {
        let label = self.label.clone();
        match &self.report {
            Some(report) => [
                label,
                output::format_nmse(report.score.accuracy),
                report.dictionary_size.to_string(),
                format!("{:.2}", 1e6 * self.seconds / samples as f64),
            ],
            None => [label, "failed".into(), String::new(), self.error.clone().unwrap_or_default()],
        }
    }
}

impl<T: Scalar> Consumer<T> for Vec<Contender<T>> {
    fn consume_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<ControlFlow<()>> {
        for contender in self.iter_mut() {
            let Ok(evaluation) = &mut contender.evaluation else { continue };
            let start = Instant::now();
            if let Err(error) = evaluation.learn_rows(inputs, targets.unwrap_or_default()) {
                contender.evaluation = Err(error.into());
            }
            contender.duration += start.elapsed();
        }
        let is_any_running = self.iter().any(|contender| contender.evaluation.is_ok());
        Ok(if is_any_running { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }
}
