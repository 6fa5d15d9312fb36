//! QRLS against the closed-form solution, the equivalent real RLS, and the theory of its weights.

use anyhow::{Context, Result, bail};
use kaf_core::Value;
use kaf_quat::{ClosedForm, RealEquivalentRls, linear_output};
use kaf_sim::chart::{Chart, Panel};
use kaf_sim::{
    Curve, Dataset, Experiment, Filter, FilterSpec, Outcome, Point, Quaternion, Scores, Stage, mean_squared_error,
    monte_carlo,
};
use serde_json::json;

use super::claims::{Expect, Judge, Table, in_decibels, paired};
use super::{Figure, Lab};

const CLOSED_FORM: &str = "Closed-form solution";
/// The sample counts at which the weights are looked at.
const CHECKPOINTS: [usize; 13] = [10, 15, 25, 40, 65, 100, 150, 220, 320, 450, 600, 780, 1000];

/// What one run gives beyond the experiment's own scores.
struct Extras {
    closed_form_mse: f64,
    real_rls_mse: f64,
    /// ‖w − w₀‖² at each checkpoint: of QRLS, of QLMS, and of QRLS in theory.
    weight_errors: [Vec<f64>; 3],
}

fn create_reference(label: &str, points: Vec<Point>) -> Curve {
    let mut curve = Curve::new(label, points);
    curve.is_reference = true;
    curve
}

pub fn snr(lab: &Lab) -> Result<Figure> {
    let mut outcome = lab.run(Experiment::benchmark("qrls-snr")?)?;
    let snrs: Vec<f64> = outcome.curves[0].points.iter().map(|point| point.x).collect();
    let extras = (0..snrs.len()).map(|point| all_extras(&outcome, point));
    let extras: Vec<Vec<Extras>> = extras.collect::<Result<_>>()?;

    let against_snr = |label: &str, score: &dyn Fn(&Extras) -> f64| {
        let point = |(&x, runs): (&f64, &Vec<Extras>)| Point { x, scores: runs.iter().map(score).collect() };
        create_reference(label, snrs.iter().zip(&extras).map(point).collect())
    };
    let mut real_rls = against_snr("Equivalent real RLS", &|run| run.real_rls_mse);
    (real_rls.specs, real_rls.is_reference) = (outcome.curves[0].specs.clone(), false);
    let closed_form = against_snr(CLOSED_FORM, &|run| run.closed_form_mse);
    let labels = ["QRLS", "QLMS", "QRLS in theory"];
    let final_errors =
        [0, 1, 2].map(|which| against_snr(labels[which], &|run| run.weight_errors[which][CHECKPOINTS.len() - 1]));
    let (last_snr, last_runs) = (snrs[snrs.len() - 1], &extras[snrs.len() - 1]);
    let learning = [0, 1, 2].map(|which| {
        let point = |(at, &samples): (usize, &usize)| Point {
            x: samples as f64,
            scores: last_runs.iter().map(|run| run.weight_errors[which][at]).collect(),
        };
        create_reference(labels[which], CHECKPOINTS.iter().enumerate().map(point).collect())
    });
    outcome.curves.extend([real_rls, closed_form.clone()]);

    // A series takes its style from the first of its label, so these need no filter of their own.
    let panel = |x_label, y_label, curves: &[Curve]| {
        let add = |panel: Panel, curve| panel.series(outcome.series(curve));
        curves.iter().fold(Panel::new(x_label, y_label), add)
    };
    let weight_error = "‖w − w₀‖² (dB)";
    let chart = Chart::new(&outcome.experiment.title)
        .panel(outcome.panel(|_| true).title("Steady error"))
        .panel(outcome.panel_against(&closed_form, |_| true).title("Above the closed-form solution"))
        .panel(panel("SNR (dB)", weight_error, &final_errors).title("Final weight error"))
        .panel(
            panel("Samples learned", weight_error, &learning)
                .log_x()
                .title(format!("Weight error at {last_snr} dB SNR")),
        );

    let mut claims = Vec::new();
    for (qrls, batch) in outcome.curves[0].points.iter().zip(&closed_form.points) {
        let judge = Judge::new(Table::Quaternion, &format!("SNR {} dB", qrls.x), &outcome, "QRLS")?;
        claims.push(judge.compare(
            "QRLS has the closed form's steady error (within 0.1 dB)",
            ("QRLS".into(), &qrls.scores),
            ("closed form".into(), &batch.scores),
            Expect::Within(0.1),
        )?);
    }
    let data = json!({"against_snr": summary(&final_errors), "against_samples": summary(&learning)});
    Ok(Figure::new(&outcome, chart)?
        .and_claims(claims)
        .and_data("weight_error_db", data)
        .and_table(&against_theory(&final_errors[0], &final_errors[2])?))
}

/// The extras of each run at one point of the sweep. The same seed gives the same data again.
fn all_extras(outcome: &Outcome, point: usize) -> Result<Vec<Extras>> {
    let Experiment { seed, runs, .. } = outcome.experiment;
    let mut scenario = outcome.experiment.scenario.clone();
    scenario.snr_db = Some(outcome.curves[0].points[point].x);
    let [qrls, qlms] = [0, 1].map(|place| &outcome.curves[place].specs[point]);
    let run = |random: &mut _| extras(&scenario.draw(random)?, qrls, qlms);
    monte_carlo(seed, runs, run).into_iter().collect()
}

fn extras(data: &Dataset<Quaternion>, qrls: &FilterSpec, qlms: &FilterSpec) -> Result<Extras> {
    let regularization = qrls.get("regularization").and_then(Value::as_number).context("QRLS has no regularization")?;
    let closed_form = ClosedForm::new().regularization(regularization);
    let weights = closed_form.solve(&data.inputs, &data.targets)?;
    let batch: Vec<_> = data.test_inputs.iter().map(|u| linear_output(&weights, u)).collect();
    let mut real_rls = RealEquivalentRls::new(regularization, 1.0)?;
    real_rls.update_block(&data.inputs, &data.targets)?;

    let [Stage::Fir(taps)] = data.channel.stages() else {
        bail!("the system must be one linear stage");
    };
    let truth = taps.iter().map(|tap| Ok(tap.value::<Quaternion>()?.conj()));
    let truth: Vec<Quaternion> = truth.collect::<Result<_>>()?;
    let measured = |spec: &FilterSpec| {
        let error_after = |samples: usize| {
            let mut filter = spec.build::<Quaternion>()?;
            filter.update_block(&data.inputs.slice(0..samples), &data.targets[..samples])?;
            let weights = filter.weights().context("a linear filter has weights")?;
            Ok(mean_squared_error(&weights, &truth) * truth.len() as f64)
        };
        CHECKPOINTS.into_iter().map(error_after).collect::<Result<_>>()
    };
    // The noise is Gaussian of power 1 before it is scaled to the SNR.
    let noise_power = data.noise_gain.powi(2);
    let expected = CHECKPOINTS.into_iter().map(|samples| {
        Ok(closed_form.weight_error(&data.inputs.slice(0..samples), &truth, noise_power)?.mean_square())
    });
    let real_predictions = real_rls.predict_block(&data.test_inputs)?;
    Ok(Extras {
        closed_form_mse: mean_squared_error(&batch, &data.test_targets),
        real_rls_mse: mean_squared_error(&real_predictions, &data.test_targets),
        weight_errors: [measured(qrls)?, measured(qlms)?, expected.collect::<Result<_>>()?],
    })
}

fn db(scores: &Scores) -> f64 {
    scores.estimate().map_or(f64::NAN, |mean| (mean.db() * 100.0).round() / 100.0)
}

fn summary(curves: &[Curve]) -> serde_json::Value {
    let points = |curve: &Curve| json!(curve.points.iter().map(|p| [p.x, db(&p.scores)]).collect::<Vec<_>>());
    curves.iter().map(|curve| (curve.label.clone(), points(curve))).collect()
}

fn against_theory(measured: &Curve, theory: &Curve) -> Result<String> {
    let mut table = String::from(
        "| SNR (dB) | QRLS's final weight error (dB) | In theory (dB) | Difference (95% interval) |\n|---|---|---|---|",
    );
    for (ours, expected) in measured.points.iter().zip(&theory.points) {
        let (difference, interval) = paired(&ours.scores, &expected.scores)?;
        let (snr, difference) = (ours.x, in_decibels(difference, interval));
        let (ours, expected) = (db(&ours.scores), db(&expected.scores));
        table += &format!("\n| {snr} | {ours:.2} | {expected:.2} | {difference} |");
    }
    Ok(table)
}
