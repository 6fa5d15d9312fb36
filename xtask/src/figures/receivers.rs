//! The equalizer against conventional receivers and the known channel.

use anyhow::{Context, Result};
use kaf_sim::chart::Chart;
use kaf_sim::{Noise, ReceiverExperiment, ReceiverOutcome};
use serde_json::json;

use super::{Figure, Lab};

const PAPER: &str = include_str!("../../../crates/kaf-sim/benchmarks/receivers-paper.json");
const PAM4: &str = include_str!("../../../crates/kaf-sim/benchmarks/receivers-pam4.json");
pub const QAM16: &str = include_str!("../../../crates/kaf-sim/benchmarks/receivers-qam16.json");

/// Gaussian noise of `power` in which 3% of the samples are 20 times larger.
fn build_impulsive_noise(power: f64) -> Noise {
    let impulse = Box::new(Noise::Gaussian { power: 399.0 * power });
    Noise::Sum(vec![Noise::Gaussian { power }, Noise::Impulsive { probability: 0.03, impulse }])
}

pub fn sweep_preamble_length(lab: &Lab) -> Result<Figure> {
    let gaussian = ReceiverExperiment::from_json(PAPER)?;
    let mut impulsive = gaussian.clone();
    impulsive.link.noise = Some(build_impulsive_noise(0.02));
    // The same trellis receivers on a channel with 64 patterns instead of 4.
    let mut pam4 = gaussian.clone();
    (pam4.link, pam4.sweep, pam4.runs) = (ReceiverExperiment::from_json(PAM4)?.link, None, 8);
    pam4.link.noise = Some(build_impulsive_noise(0.003));
    pam4.receivers.retain(|entry| entry.label.starts_with("Trellis"));
    for entry in &mut pam4.receivers {
        if let kaf_sim::Receiver::Equalizer { filter: Some(spec), max_states, .. } = &mut entry.receiver {
            spec.set("capacity", 600)?;
            *max_states = Some(16);
        }
    }

    let panels = [("Gaussian noise", lab.run_receivers(gaussian)?), ("Impulsive noise", lab.run_receivers(impulsive)?)];
    let pam4 = ("PAM4, impulsive noise", lab.run_receivers(pam4)?);
    let mut table = "The trellis's errors on KRMVLC, divided by those on KRLS in the same runs.\n\n\
                     | Link | Preamble | Ratio | 95% interval |\n|---|---|---|---|"
        .to_owned();
    for (name, outcome) in panels.iter().chain([&pam4]) {
        let get_points = |label| outcome.get_curve(label).map(|curve| &curve.points).context(label);
        for (robust, plain) in get_points("Trellis on KRMVLC")?.iter().zip(get_points("Trellis on KRLS")?) {
            let ratio = robust.error_rates.ratio_to(&plain.error_rates).context("no run has a score")?;
            let factor = 10f64.powf(ratio.margin_db.context("too few runs for an interval")? / 10.0);
            let (value, length) = (ratio.value, robust.x);
            table += &format!("\n| {name} | {length} | {value:.2} | {:.2} to {:.2} |", value / factor, value * factor);
        }
    }
    Ok(build_figure(&panels[0].1.experiment.title, &panels).and_data(pam4.0, json!(pam4.1)).and_table(&table))
}

pub fn sweep_snr(lab: &Lab) -> Result<Figure> {
    let run = |json| lab.run_receivers(ReceiverExperiment::from_json(json)?);
    let panels = [("PAM4, severe ISI and saturation", run(PAM4)?), ("16-QAM, saturating amplifier", run(QAM16)?)];
    Ok(build_figure("Error rate against SNR on nonlinear links", &panels))
}

fn build_figure(title: &str, panels: &[(&str, ReceiverOutcome)]) -> Figure {
    let chart =
        panels.iter().fold(Chart::new(title), |chart, (name, outcome)| chart.panel(outcome.build_panel().title(name)));
    panels.iter().fold(Figure::from_chart(chart), |figure, (name, outcome)| {
        figure.and_data(name, json!(outcome)).and_table(&format!("**{name}.** {outcome}"))
    })
}
