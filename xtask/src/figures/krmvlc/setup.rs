//! The paper's set-ups, as variations on its first experiment.

use anyhow::Result;
use kaf_core::Value;
use kaf_sim::{Channel, Contender, Curve, Experiment, FilterSpec, Noise, Stage, Switch};

use crate::figures::bounded::OURS;

pub const KRMVLC: &str = "KRMVLC";
const LEAST_SQUARES: [&str; 3] = ["KRLS", "KRGMN", KRMVLC];
const GRADIENT: [&str; 4] = ["KLMS", "KLMF", "KLMMN", "KMVC"];

/// Each half of the mixed noise.
const POWER: f64 = 0.05;
pub const LAPLACE: Noise = Noise::Laplace { power: POWER };
pub const UNIFORM: Noise = Noise::Uniform { power: POWER };

pub const SWITCH_AFTER: usize = 500;

pub fn is_gradient(curve: &Curve) -> bool {
    GRADIENT.contains(&curve.label.as_str())
}

/// The paper's first experiment, with Gaussian and Bernoulli noise.
pub fn first() -> Result<Experiment> {
    Ok(Experiment::benchmark("nce-bernoulli")?)
}

pub fn titled(title: &str) -> Result<Experiment> {
    let mut experiment = first()?;
    experiment.title = title.to_owned();
    Ok(experiment)
}

/// With `law` in place of the Bernoulli half of the noise.
pub fn mixed(title: &str, law: Noise) -> Result<Experiment> {
    let mut experiment = titled(title)?;
    experiment.scenario.noise = Some(Noise::Sum(vec![Noise::Gaussian { power: POWER }, law]));
    Ok(experiment)
}

/// With only the least-squares filters, and these `settings` in each.
pub fn least_squares(settings: &[(&str, Value)]) -> Result<Experiment> {
    let mut experiment = first()?;
    experiment.filters.retain(|filter| LEAST_SQUARES.iter().any(|label| is_called(filter, label)));
    for filter in &mut experiment.filters {
        for (name, value) in settings {
            filter.spec.set(name, value.clone())?;
        }
    }
    Ok(experiment)
}

pub fn is_called(filter: &Contender, label: &str) -> bool {
    filter.label.as_deref() == Some(label)
}

/// KRMVLC alone, once for each of the `values` of `setting`.
pub fn varied(title: &str, symbol: &str, setting: &str, values: &[f64]) -> Result<Experiment> {
    let mut experiment = titled(title)?;
    experiment.filters.retain(|filter| is_called(filter, KRMVLC));
    let krmvlc = experiment.filters.remove(0).spec;
    for &value in values {
        let spec = krmvlc.clone().with(setting, value)?;
        experiment.filters.push(Contender::new(format!("{symbol} = {value}"), spec));
    }
    Ok(experiment)
}

/// With a channel whose nonlinear stage becomes `distortion`, and our robust filter added. That has
/// the kernel and the λ of the paper's least-squares filters, and otherwise its defaults.
pub fn switching(title: &str, law: Noise, distortion: Stage) -> Result<Experiment> {
    let mut experiment = mixed(title, law)?;
    let linear = experiment.scenario.channel.stages()[0].clone();
    let channel = Channel::new([linear, distortion]);
    experiment.scenario.switch = Some(Switch { after: SWITCH_AFTER, channel });
    experiment.scenario.samples = 1500;
    experiment.points = 30;
    let ours = FilterSpec::new("robust-krls-t")?.with("width", std::f64::consts::FRAC_1_SQRT_2)?;
    let ours = ours.with("regularization", 0.45)?;
    experiment.filters.push(Contender::new(OURS, ours));
    Ok(experiment)
}
