//! The study of the KRMVLC paper (doi:10.3390/sym11091067): nonlinear channel equalization.

mod setup;

use anyhow::{Context, Result};
use kaf_sim::chart::Chart;
use kaf_sim::{Contender, Curve, Experiment, FilterSpec, Measure, Noise, Outcome, Stage, Sweep, Task};

use super::bounded::OURS;
use super::claims::{Claim, Expect, Judge, Table};
use super::{Figure, Lab};
use setup::{KRMVLC, LAPLACE, SWITCH_AFTER, UNIFORM, is_gradient};

const LOWEST: &str = "KRMVLC has the lowest MSE";
/// The MSE by which the speed of convergence is judged: about two thirds of the way down.
const LEVEL_DB: f64 = -7.0;
const STRONG_NOISE_LEVEL_DB: f64 = -3.0;

pub fn bernoulli(lab: &Lab) -> Result<Figure> {
    convergence(&lab.run(setup::first()?)?, Table::Krmvlc, "Bernoulli", LEVEL_DB)
}

pub fn laplace(lab: &Lab) -> Result<Figure> {
    let experiment = setup::mixed("Equalization in Gaussian and Laplace noise", LAPLACE)?;
    convergence(&lab.run(experiment)?, Table::Krmvlc, "Laplace", LEVEL_DB)
}

pub fn uniform(lab: &Lab) -> Result<Figure> {
    let experiment = setup::mixed("Equalization in Gaussian and uniform noise", UNIFORM)?;
    convergence(&lab.run(experiment)?, Table::Krmvlc, "Uniform", LEVEL_DB)
}

pub fn laplace_only(lab: &Lab) -> Result<Figure> {
    let mut experiment = setup::titled("Equalization in Laplace noise of power 0.5")?;
    experiment.scenario.noise = Some(Noise::Laplace { power: 0.5 });
    convergence(&lab.run(experiment)?, Table::Krmvlc, "Laplace only", STRONG_NOISE_LEVEL_DB)
}

pub fn outliers(lab: &Lab) -> Result<Figure> {
    let mut experiment = setup::titled("Equalization with outliers in 5% of the training targets")?;
    experiment.scenario.outliers =
        Some(Noise::Impulsive { probability: 0.05, impulse: Box::new(Noise::Gaussian { power: 25.0 }) });
    let outcome = lab.run(experiment)?;
    let judge = Judge::new(Table::Readings, "Outliers in the targets", &outcome, KRMVLC)?;
    let panel = |title, wanted: fn(&Curve) -> bool| outcome.panel(wanted).y_range(-12.0, 10.0).title(title);
    let chart = Chart::new(&outcome.experiment.title)
        .panel(panel("Least-squares filters", |curve| !is_gradient(curve)))
        .panel(panel("Gradient filters", |curve| is_gradient(curve) || curve.specs.is_empty()));
    Ok(Figure::new(&outcome, chart)?.and_claims([judge.lower(LOWEST, |_| true)?]))
}

fn convergence(outcome: &Outcome, table: Table, setup: &str, level_db: f64) -> Result<Figure> {
    let judge = Judge::new(table, setup, outcome, KRMVLC)?;
    Ok(Figure::with_close_up(outcome, |curve| !is_gradient(curve))?.and_claims([
        judge.lower("KRMVLC beats the gradient filters", is_gradient)?,
        judge.lower(LOWEST, |_| true)?,
        judge.faster("KRMVLC converges fastest", level_db, |_| true)?,
    ]))
}

/// The first experiment again, wherever the paper can be read in another way.
pub fn readings(lab: &Lab) -> Result<Figure> {
    let narrow = setup::least_squares(&[("width", 0.5.into())])?;
    let laplacian = setup::least_squares(&[("kernel", "laplacian".into()), ("width", 1.0.into())])?;
    let mut low_norms = setup::least_squares(&[])?;
    for filter in low_norms.filters.iter_mut().filter(|filter| setup::is_called(filter, "KRGMN")) {
        filter.spec = filter.spec.clone().with("p", 1.0)?.with("q", 2.0)?;
    }
    // r(i) … r(i+3) against s(i−2) is r(i) … r(i−3) against s(i−5).
    let mut printed_window = setup::first()?;
    printed_window.scenario.task = Task::Equalize { taps: 4, delay: 5 };

    let mut chart = Chart::new("Other readings of the paper, in Gaussian and Bernoulli noise");
    let (mut outcomes, mut claims) = (Vec::new(), Vec::new());
    for (reading, mut experiment) in [
        ("kernel exp(−2‖a−b‖²)", narrow),
        ("kernel exp(−‖a−b‖)", laplacian),
        ("p = 1, q = 2 in KRGMN", low_norms),
        ("the window as printed", printed_window),
    ] {
        experiment.title = format!("With {reading}");
        experiment.points = 50;
        let outcome = lab.run(experiment)?;
        let title = &outcome.experiment.title;
        chart = chart.panel(outcome.panel(|_| true).title(title));
        claims.push(Judge::new(Table::Readings, title, &outcome, KRMVLC)?.lower(LOWEST, |_| true)?);
        outcomes.push((reading, outcome));
    }
    let figure = Figure::new(&outcomes[0].1, chart)?.and_claims(claims);
    outcomes[1..].iter().try_fold(figure, |figure, (name, outcome)| figure.and_panel(name, outcome))
}

pub fn lambda(lab: &Lab) -> Result<Figure> {
    let values = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9];
    let experiment = setup::varied("KRMVLC's regularization λ", "λ", "regularization", &values)?;
    first_is_best(&lab.run(experiment)?, "λ varied", "λ = 0.45")
}

pub fn tau(lab: &Lab) -> Result<Figure> {
    let values = [1.0, 0.25, 0.0625, 0.01, 0.0025];
    let experiment = setup::varied("KRMVLC's shape parameter τ", "τ", "tau", &values)?;
    first_is_best(&lab.run(experiment)?, "τ varied", "τ = 0.01")
}

/// The second panel sets each curve against `usual`, the paper's value in its other experiments.
fn first_is_best(outcome: &Outcome, setup: &str, usual: &str) -> Result<Figure> {
    let first = &outcome.curves[0].label;
    let judge = Judge::new(Table::Krmvlc, setup, outcome, first)?;
    let claim = judge.lower(&format!("{first} is best"), |_| true)?;
    let usual = outcome.curve(usual).context("the usual value is not among those varied")?;
    let chart = Chart::new(&outcome.experiment.title)
        .panel(outcome.panel(|_| true).title("Learning curves"))
        .panel(outcome.panel_against(usual, |curve| !curve.specs.is_empty()));
    Ok(Figure::new(outcome, chart)?.and_claims([claim]))
}

pub fn tracking_laplace(lab: &Lab) -> Result<Figure> {
    let title = "A channel switch in Gaussian and Laplace noise";
    let experiment = setup::switching(title, LAPLACE, Stage::polynomial([-1.0, 0.9]))?;
    tracking(lab, experiment, Table::Krmvlc, "Switch, Laplace")
}

pub fn tracking_uniform(lab: &Lab) -> Result<Figure> {
    let title = "A channel switch in Gaussian and uniform noise";
    let experiment = setup::switching(title, UNIFORM, Stage::polynomial([-1.0, 0.9]))?;
    tracking(lab, experiment, Table::Krmvlc, "Switch, uniform")
}

pub fn tracking_printed(lab: &Lab) -> Result<Figure> {
    let title = "A switch to −x(i) + 0.9x(i−1)², in Gaussian and Laplace noise";
    let printed = Stage::MemoryPolynomial(vec![vec![(-1.0).into()], vec![0.0.into(), 0.9.into()]]);
    let experiment = setup::switching(title, LAPLACE, printed)?;
    tracking(lab, experiment, Table::Readings, "With the switch as printed")
}

fn tracking(lab: &Lab, experiment: Experiment, table: Table, setup: &str) -> Result<Figure> {
    let outcome = lab.run(experiment)?;
    let judge = Judge::new(table, setup, &outcome, KRMVLC)?;
    let in_paper = |curve: &Curve| curve.label != OURS;
    let ours = Judge::new(Table::Bounded, setup, &outcome, OURS)?;
    Ok(Figure::with_close_up(&outcome, |curve| !is_gradient(curve) && !curve.specs.is_empty())?.and_claims([
        judge.lower("KRMVLC has the lowest MSE after the switch", in_paper)?,
        small_rise(&judge)?,
        ours.lower("Robust KRLS-T ends below KRMVLC", |curve| curve.label == KRMVLC)?,
        ours.lower("Robust KRLS-T ends below all the paper's filters", in_paper)?,
    ]))
}

/// The paper calls the change at the switch small. We take that to mean less than a doubling.
fn small_rise(judge: &Judge) -> Result<Claim> {
    let points = &judge.subject.points;
    let next = points.iter().position(|point| point.x > SWITCH_AFTER as f64);
    let next = next.context("no point after the switch")?;
    judge.compare(
        "KRMVLC's MSE changes little (under 3 dB) at the switch",
        ("just after".into(), &points[next].scores),
        ("just before".into(), &points[next - 1].scores),
        Expect::Below(3.0),
    )
}

pub fn bit_error_rate(lab: &Lab) -> Result<Figure> {
    let mut experiment = setup::titled("Bit error rate in Gaussian and Bernoulli noise")?;
    experiment.measure = Some(Measure::BitErrorRate);
    experiment.sweep = Some(Sweep::SnrDb(vec![3.0, 6.0, 9.0, 12.0, 15.0, 18.0, 21.0]));
    experiment.scenario.test_samples = 1000;
    let mut lms = Contender::new("LMS", FilterSpec::new("lms")?);
    lms.search.insert("step".into(), [0.0003, 0.001, 0.003, 0.01, 0.03].map(Into::into).into());
    experiment.filters.extend([lms, Contender::new("RLS", FilterSpec::new("rls")?.with("scaling", "none")?)]);
    let outcome = lab.run(experiment)?;
    let floor = outcome.curve(Curve::BAYES_FLOOR).context("no floor")?;
    let chart = Chart::new(&outcome.experiment.title).panel(outcome.panel(|_| true).title("Every filter")).panel(
        outcome
            .panel_against(floor, |curve| !["LMS", "RLS"].contains(&curve.label.as_str()))
            .title("Kernel filters against the floor"),
    );
    Figure::new(&outcome, chart)
}
