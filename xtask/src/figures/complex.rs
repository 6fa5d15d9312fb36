//! KRMVLC on complex data, which its paper leaves as future work.

use anyhow::Result;
use kaf_sim::chart::Chart;
use kaf_sim::{Experiment, Outcome};

use super::claims::{Judge, Table};
use super::{Figure, Lab};

pub fn equalization(lab: &Lab) -> Result<Figure> {
    let with_outliers = Experiment::benchmark("complex-equalization")?;
    let mut without = with_outliers.clone();
    without.scenario.outliers = None;
    let (clean, spoilt) = (lab.run(without)?, lab.run(with_outliers)?);

    let mut chart = Chart::new(&clean.experiment.title);
    let mut claims = Vec::new();
    let panels: [(&str, &Outcome); 2] = [("Clean targets", &clean), ("5% outliers", &spoilt)];
    for (setup, outcome) in panels {
        chart = chart.panel(outcome.panel(|_| true).y_range(-10.5, 1.0).title(setup));
        let judge = Judge::new(Table::Complex, setup, outcome, "KRMVLC")?;
        claims.push(judge.lower("KRMVLC has the lowest MSE", |_| true)?);
    }
    Ok(Figure::new(&clean, chart)?.and_panel("outliers", &spoilt)?.and_claims(claims))
}
