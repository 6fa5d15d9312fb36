//! The Bayes floor against a plain sum over symbol patterns, and against closed forms.

use kaf_sim::{Complex, Curve, Scalar, mean_squared_error, monte_carlo};
use serde_json::{Value, json};

use crate::{assert_near, study};

fn floor(changes: &[(&str, Value)]) -> Curve {
    let common = [("/bayes-floor", json!(true)), ("/points", json!(2)), ("/filters", json!([{"filter": "nlms"}]))];
    study(&[&common, changes].concat()).run().unwrap().curves.pop().unwrap()
}

/// Checks the floor's first run against the sum over every pattern of symbols.
fn assert_matches_the_sum<T: Scalar>(changes: &[(&str, Value)], density: impl Fn(T) -> f64, tolerance: f64) {
    let scenario = study(changes).scenario;
    let kaf_sim::Task::Equalize { taps, delay } = scenario.task else { unreachable!() };
    let data = monte_carlo(1, 1, |random| scenario.draw::<T>(random).unwrap()).remove(0);
    let length = taps + 2;
    let estimate = |window: &[T]| {
        let (mut mass, mut moment) = (0.0, T::ZERO);
        for bits in 0..1 << (length * T::PARTS) {
            let sign = |at: usize| f64::from((bits >> at & 1) * 2 - 1) / (T::PARTS as f64).sqrt();
            let sent: Vec<T> = (0..length).map(|t| T::from_fn(|part| sign(t * T::PARTS + part))).collect();
            let clean = data.channel.apply(&sent).unwrap();
            let weight: f64 = window.iter().zip(clean.iter().rev()).map(|(&r, &x)| density(r - x)).product();
            mass += weight;
            moment += sent[length - 1 - delay] * weight;
        }
        moment * (1.0 / mass)
    };
    let estimates: Vec<T> = data.test_inputs.iter().map(estimate).collect();
    let expected = mean_squared_error(&estimates, &data.test_targets);
    assert_near(floor(changes).steady.by_run()[0].unwrap(), expected, tolerance);
}

fn bell(x: f64, variance: f64) -> f64 {
    (-x * x / (2.0 * variance)).exp() / variance.sqrt()
}

#[test]
fn the_floor_is_the_sum_over_patterns_at_every_delay() {
    let shift = 0.05_f64.sqrt();
    for delay in 0..=5 {
        let task = ("/scenario/task", json!({"equalize": {"taps": 4, "delay": delay}}));
        assert_matches_the_sum(&[task], |n: f64| bell(n - shift, 0.05) + bell(n + shift, 0.05), 1e-12);
    }
}

#[test]
fn the_quadratures_stand_in_for_laplace_and_uniform_noise() {
    let laplace = ("/scenario/noise", json!({"laplace": {"power": 0.5}}));
    assert_matches_the_sum(&[laplace], |n: f64| (-2.0 * n.abs()).exp(), 1e-4);
    let mixed = json!({"sum": [{"gaussian": {"power": 0.05}}, {"uniform": {"power": 0.12}}]});
    let convolved = |n: f64| (0..200).map(|i| bell(n + 0.6 - 0.006 * (f64::from(i) + 0.5), 0.05)).sum();
    assert_matches_the_sum(&[("/scenario/noise", mixed)], convolved, 1e-4);
}

#[test]
fn an_impulse_hits_both_parts_of_a_complex_sample() {
    let impulse = json!({"impulsive": {"probability": 0.2, "impulse": {"gaussian": {"power": 4}}}});
    let changes = [
        ("/scenario/domain", json!("complex")),
        ("/scenario/channel", json!([{"fir": [[1, 0.2], [0.3, -0.6], [0, 0.2]]}])),
        ("/scenario/noise", json!({"sum": [{"gaussian": {"power": 0.2}}, impulse]})),
        ("/scenario/task", json!({"equalize": {"taps": 2, "delay": 1}})),
    ];
    let density = |n: Complex<f64>| 0.8 * bell(n.re, 0.1) * bell(n.im, 0.1) + 0.2 * bell(n.re, 2.1) * bell(n.im, 2.1);
    assert_matches_the_sum(&changes, density, 1e-12);
}

#[test]
fn with_no_channel_the_bit_error_rate_is_the_gaussian_tail() {
    let curve = floor(&[
        ("/scenario/channel", json!([])),
        ("/scenario/noise", Value::Null),
        ("/scenario/test-samples", json!(20_000)),
        ("/measure", json!("bit-error-rate")),
        ("/sweep", json!({"snr-db": [0, 6.0206]})),
    ]);
    for (point, tail) in curve.points.iter().zip([0.158655, 0.02275]) {
        assert_near(point.scores.estimate().unwrap().value, tail, 0.06 * tail);
    }
}

#[test]
fn the_floor_follows_a_switch_sample_by_sample() {
    let curve = floor(&[
        ("/scenario/channel", json!([{"fir": [1, 0.5]}])),
        ("/scenario/noise", json!({"gaussian": {"power": 1e-4}})),
        ("/scenario/switch", json!({"after": 50, "channel": [{"fir": [0, 0, 0, 0, 0, -0.8]}]})),
    ]);
    // Before, each symbol is certain. After, only the two whose samples came before the switch are.
    assert_near(curve.points[0].scores.estimate().unwrap().value, 0.0, 1e-12);
    assert_near(curve.points[1].scores.estimate().unwrap().value, 48.0 / 50.0, 1e-12);
}

/// The values are those of an independent implementation.
#[test]
fn the_floor_of_the_papers_channel_is_the_known_one() {
    let of = |measure| {
        let long = [("/scenario/test-samples", json!(50_000)), ("/points", json!(1)), ("/measure", json!(measure))];
        floor(&long).steady.estimate().unwrap()
    };
    assert_near(of("test-mse").db(), -11.41, 0.15);
    assert_near(of("bit-error-rate").value, 0.025, 0.0015);
}
