//! Filters with a bounded dictionary: how they track, and what accuracy a size buys.

use anyhow::Result;
use kaf_sim::chart::Chart;
use kaf_sim::{Curve, Experiment};

use super::claims::{Judge, Table};
use super::{Figure, Lab};

/// The legend's name for `robust-krls-t`, which no paper has.
pub const OURS: &str = "Robust KRLS-T (ours)";
const ROBUST: &str = " + correntropy";

pub fn tracking(lab: &Lab) -> Result<Figure> {
    let setup = "Switch, 5% outliers";
    let outcome = lab.run(Experiment::benchmark("tracking")?)?;
    let is_plain = |curve: &Curve| curve.label != OURS && !curve.label.ends_with(ROBUST);
    let is_robust = |curve: &Curve| !is_plain(curve) || curve.specs.is_empty();
    let panel = |title, wanted: &dyn Fn(&Curve) -> bool| outcome.panel(wanted).title(title).y_range(-12.0, 0.5);
    let chart = Chart::new(&outcome.experiment.title)
        .panel(panel("Squared error", &is_plain))
        .panel(panel("Robust criteria", &is_robust));

    let mut claims = Vec::new();
    for robust in &outcome.curves {
        if let Some(plain) = robust.label.strip_suffix(ROBUST) {
            let judge = Judge::new(Table::Bounded, setup, &outcome, &robust.label)?;
            let claim = format!("A robust criterion helps {plain}");
            claims.push(judge.lower(&claim, |curve| curve.label == plain)?);
        }
    }
    let judge = Judge::new(Table::Bounded, setup, &outcome, OURS)?;
    claims.push(judge.lower("Robust KRLS-T beats every plain filter", is_plain)?);
    claims.push(judge.lower("Robust KRLS-T beats those with a searched error scale", is_robust)?);
    Ok(Figure::new(&outcome, chart)?.and_claims(claims))
}

pub fn cost_accuracy(lab: &Lab) -> Result<Figure> {
    let outcome = lab.run(Experiment::benchmark("cost-accuracy")?)?;
    let panels: [(&str, &[&str]); 4] = [
        ("Plain gradient steps", &["quantized-klms", "norma", "fb-qklms", "l1-klms", "rff-klms"]),
        ("Normalised steps", &["knlms", "kap", "fb-klms", "hypass", "mk-nlms", "l2-mk-nlms"]),
        ("Least squares", &["rff-krls", "ald-krls", "sw-krls", "fb-krls", "krls-t", "robust-krls-t"]),
        ("One of each", &["fb-qklms", "hypass", "krls-t"]),
    ];
    let chart = panels.into_iter().fold(Chart::new(&outcome.experiment.title), |chart, (title, names)| {
        chart.panel(outcome.panel(|curve| names.contains(&curve.specs[0].name())).title(title).y_range(-34.0, -2.0))
    });
    Figure::new(&outcome, chart)
}
