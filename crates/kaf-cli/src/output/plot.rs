//! Plots of a run.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use kaf_core::Scalar;
use kaf_core::fit::{Fit, Validation};
use kaf_core::stream::{Outputs, Score};
use kaf_sim::chart::{Chart, Panel, Series};

use super::OutputFile;
use crate::data::{Recording, Shape};

/// Where a plot goes. The extension chooses its format.
#[derive(Clone)]
pub struct PlotPath {
    path: PathBuf,
    is_png: bool,
}

impl FromStr for PlotPath {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let path = PathBuf::from(text);
        let has = |extension| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(extension));
        let is_png = has("png");
        match is_png || has("svg") {
            true => Ok(Self { path, is_png }),
            false => Err("a plot's name must end in .svg or .png"),
        }
    }
}

impl PlotPath {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn draw(&self, chart: &Chart) -> Result<OutputFile> {
        let bytes = match self.is_png {
            true => chart.to_png()?,
            false => chart.to_svg()?.into_bytes(),
        };
        OutputFile::holding(&self.path, |out| out.write_all(&bytes))
    }
}

/// An empty chart under the name of `recording`, without its folders.
pub fn chart_of(recording: &Recording) -> Chart {
    Chart::new(Path::new(recording.name()).file_name().unwrap_or_default().to_string_lossy())
}

/// The learning curves of labelled runs on one recording.
pub fn learning_panel<T: Scalar>(runs: &[(String, &Score<T>)]) -> Panel {
    let variance = runs.first().map_or(0.0, |(_, score)| score.compute_accuracy().variance);
    let (power, label) = match variance > 0.0 {
        true => (variance, "NMSE (dB)"),
        false => (1.0, "MSE (dB)"),
    };
    runs.iter().fold(
        Panel::new("Sample", label).title("Moving average of the error, over a tenth of the run"),
        |panel, (name, score)| panel.series(Series::new(name.as_str(), score.compute_curve(power))),
    )
}

/// The last validation rows of a fit, and its error on all of them beside the linear model's. Both are of the free
/// run, if there is one.
pub fn chart_of_fit<T: Scalar>(recording: &Recording, shape: &Shape, fit: &Fit<T>) -> Chart {
    let is_free_run = fit.validation.free_run.is_some();
    let select_outputs = |validation: &'_ Validation<T>| match is_free_run {
        true => validation.free_run.clone(),
        false => Some(validation.one_step.clone()),
    };
    let suffix = if is_free_run { ", free run" } else { "" };
    let models = [("sparse-gp", &fit.validation), ("linear", &fit.linear_validation)];
    let runs = Vec::from_iter(
        models.iter().filter_map(|(name, validation)| Some((format!("{name}{suffix}"), select_outputs(validation)?))),
    );
    let mut trace = Trace::default();
    trace.add(shape, &runs[0].1.outputs);
    let scores = Vec::from_iter(runs.iter().map(|(name, scored)| (name.clone(), &scored.score)));
    chart_of(recording).panel(learning_panel(&scores)).panel(trace.panel(shape, &runs[0].0)).stacked()
}

/// The last rows of the target's first column, and what was predicted for them.
#[derive(Default)]
pub struct Trace(VecDeque<[f64; 3]>);

impl Trace {
    const ROWS: usize = 200;

    pub fn add<T: Scalar>(&mut self, shape: &Shape, outputs: &Outputs<T>) {
        let part = shape.absent_parts();
        let pairs = outputs.targets.iter().zip(&outputs.predictions).step_by(shape.outputs());
        for (row, (target, prediction)) in (outputs.first_row..).zip(pairs) {
            if self.0.len() == Self::ROWS {
                self.0.pop_front();
            }
            self.0.push_back([row as f64, target.part(part), prediction.part(part)]);
        }
    }

    /// A panel in which the predictions go by the name of their `filter`.
    pub fn panel(&self, shape: &Shape, filter: &str) -> Panel {
        let column = &shape.target[0];
        let label = column.name.clone().unwrap_or(format!("Column {column}"));
        let line = |index: usize| self.0.iter().map(move |point| (point[0], point[index]));
        Panel::new("Row", label)
            .title("The last predictions")
            .series(Series::new("target", line(1)).reference())
            .series(Series::new(filter, line(2)))
    }
}
