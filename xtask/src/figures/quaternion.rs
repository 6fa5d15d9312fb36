//! Quaternion KRLS (doi:10.1016/j.sigpro.2020.107810) against its baselines, on set-ups of our own.

use anyhow::Result;
use kaf_sim::chart::Chart;
use kaf_sim::{Curve, Experiment, Outcome};

use super::claims::{Judge, Table};
use super::figure::close_up;
use super::{Figure, Lab};

pub fn identification(lab: &Lab) -> Result<Figure> {
    let outcome = lab.run(Experiment::benchmark("qkrls-identification")?)?;
    judged(&outcome, outcome.chart(), "Identification", -10.0)
}

pub fn equalization(lab: &Lab) -> Result<Figure> {
    let outcome = lab.run(Experiment::benchmark("qkrls-equalization")?)?;
    // WL-QRLS starts far above the rest, while it has fewer samples than weights.
    let chart = Chart::new(&outcome.experiment.title)
        .panel(outcome.panel(|_| true).y_range(-4.2, 0.5).title("The whole run"))
        .panel(close_up(&outcome, |curve| curve.specs[0].name() != "rls"));
    judged(&outcome, chart, "Equalization", -2.0)
}

pub fn lorenz(lab: &Lab) -> Result<Figure> {
    let outcome = lab.run(Experiment::benchmark("qkrls-lorenz")?)?;
    judged(&outcome, outcome.chart(), "Lorenz", -10.0)
}

/// `level_db`, by which speed is judged, is one that the baselines reach too.
fn judged(outcome: &Outcome, chart: Chart, setup: &str, level_db: f64) -> Result<Figure> {
    let judge = Judge::new(Table::Quaternion, setup, outcome, "Quaternion KRLS")?;
    let faster_than = |rival: &str| {
        let claim = format!("Quaternion KRLS converges faster than {rival}");
        judge.faster(&claim, level_db, |curve: &Curve| curve.label == rival)
    };
    Ok(Figure::new(outcome, chart)?.and_claims([faster_than("Quat-KLMS")?, faster_than("WL-Quat-KLMS")?]))
}
