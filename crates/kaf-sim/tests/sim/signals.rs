//! Sources, noises, channels and scenarios.

use kaf_sim::{Channel, Complex, Noise, Quaternion, Scalar, Source, Stage, mean_power};
use serde_json::json;

use crate::{assert_near, random, study};

fn average(values: &[f64], of: impl Fn(f64) -> f64) -> f64 {
    values.iter().map(|&x| of(x)).sum::<f64>() / values.len() as f64
}

#[test]
fn each_noise_has_its_power_and_kurtosis() {
    let power = 0.3;
    let impulse = Box::new(Noise::Gaussian { power: power / 0.25 });
    let halves = vec![Noise::Gaussian { power: 0.15 }, Noise::Bernoulli { power: 0.15 }];
    for (noise, kurtosis) in [
        (Noise::Gaussian { power }, 3.0),
        (Noise::Bernoulli { power }, 1.0),
        (Noise::Laplace { power }, 6.0),
        (Noise::Uniform { power }, 1.8),
        (Noise::Impulsive { probability: 0.25, impulse }, 12.0),
        (Noise::Sum(halves), 2.5),
    ] {
        let real = noise.generate::<f64>(200_000, &mut random()).unwrap();
        assert_near(noise.power::<f64>(), power, 1e-15);
        assert_near(average(&real, |x| x), 0.0, 0.005);
        assert_near(mean_power(&real), power, 0.007);
        assert_near(average(&real, |x| x.powi(4)) / power / power, kurtosis, 0.05 * kurtosis);
        let quaternions = noise.generate::<Quaternion>(50_000, &mut random()).unwrap();
        assert_near(mean_power(&quaternions), power, 0.01);
    }
}

#[test]
fn alpha_stable_noise_has_its_characteristic_function() {
    for alpha in [0.5, 1.0, 1.5, 2.0] {
        let samples = Noise::AlphaStable { alpha, scale: 0.7 }.generate(100_000, &mut random()).unwrap();
        for t in [0.5_f64, 2.0] {
            assert_near(average(&samples, |x| (t * x).cos()), (-(0.7 * t).powf(alpha)).exp(), 0.008);
        }
    }
}

#[test]
fn coefficients_multiply_from_the_left() {
    let [one, i, j, k] = Quaternion::BASIS;
    let apply = |stage, signal: &[Quaternion]| Channel::new([stage]).apply(signal).unwrap();
    assert_eq!(apply(Stage::fir([i, one]), &[j, k]), [k, -j + j]);
    assert_eq!(apply(Stage::polynomial([i, k]), &[one + j]), [i + k + k * j * 2.0]);
}

#[test]
fn a_widely_linear_stage_sums_conjugated_weights_times_involutions() {
    let draw = Noise::Gaussian { power: 1.0 }.generate::<Quaternion>(5, &mut random()).unwrap();
    let (x, weights) = (draw[0], &draw[1..]);
    let terms = Quaternion::BASIS.iter().zip(weights).map(|(&axis, w)| w.conj() * axis * x * axis.conj());
    let stage = Stage::WidelyLinear(vec![weights.iter().map(|&w| w.into()).collect()]);
    let output = Channel::new([stage]).apply(&[x]).unwrap()[0];
    assert_near((output - terms.sum::<Quaternion>()).norm(), 0.0, 1e-14);

    let stage = Stage::WidelyLinear(vec![vec![0.0.into(), Complex::new(0.0, 1.0).into()]]);
    let output = Channel::new([stage]).apply(&[Complex::new(2.0, 3.0)]).unwrap();
    assert_eq!(output, [Complex::new(-3.0, -2.0)]);
}

#[test]
fn a_memory_polynomial_has_a_polynomial_for_each_delay() {
    let stage = Stage::MemoryPolynomial(vec![vec![(-1.0).into()], vec![0.0.into(), 0.5.into()]]);
    assert_eq!(Channel::new([stage]).apply(&[2.0, 4.0, 1.0]).unwrap(), [-2.0, -2.0, 7.0]);
}

/// The relative residual and the coefficients of the least-squares fit of `y` by `columns`.
fn misfit(columns: &[Vec<f64>], y: Vec<f64>) -> (f64, Vec<f64>) {
    use kaf_sim::kaf_core::nalgebra::{DMatrix, DVector};
    let a = DMatrix::from_vec(y.len(), columns.len(), columns.concat());
    let y = DVector::from_vec(y);
    let fit = a.clone().svd(true, true).solve(&y, 1e-12).unwrap();
    ((a * &fit - &y).norm() / y.norm(), fit.as_slice().to_vec())
}

#[test]
fn the_lorenz_source_obeys_its_equations() {
    let h = 0.002;
    let series = Source::Lorenz { interval: h }.generate::<Quaternion>(5000, &mut random()).unwrap();
    assert_near(mean_power(&series), 1.0, 1e-12);
    assert!(series.iter().all(|q| q.re == 0.0));
    let column = |of: &dyn Fn(Quaternion) -> f64| series[1..4999].iter().map(|&q| of(q)).collect();
    let slope = |part| series.windows(3).map(|w| (w[2] - w[0]).part(part) / (2.0 * h)).collect();
    let [one, x, y, z, xy]: [Vec<f64>; 5] =
        [column(&|_| 1.0), column(&|q| q.i), column(&|q| q.j), column(&|q| q.k), column(&|q| q.i * q.j)];
    // Standardizing changes the offsets and the quadratic terms, but not these rates.
    let (residual, fit) = misfit(&[x.clone(), y.clone(), one.clone()], slope(1));
    assert!(residual < 1e-3);
    assert_near(fit[0], -10.0, 0.01);
    let (residual, fit) = misfit(&[z, xy, x, y, one], slope(3));
    assert!(residual < 1e-3);
    assert_near(fit[0], -8.0 / 3.0, 0.01);
}

#[test]
fn the_mackey_glass_slope_is_a_function_of_the_delayed_value() {
    let source = Source::MackeyGlass { delay: 30, interval: 1 };
    let x = source.generate::<f64>(2000, &mut random()).unwrap();
    let misfit_at = |delay: usize| {
        let power = |p| (40..1999).map(|t| (x[t - delay] / 2.0).powi(p)).collect();
        let production = (40..1999).map(|t| (x[t + 1] - x[t - 1]) / 2.0 + 0.1 * x[t]).collect();
        misfit(&(0..12).map(power).collect::<Vec<_>>(), production).0
    };
    assert!(misfit_at(30) < 0.03, "{}", misfit_at(30));
    assert!(misfit_at(29).min(misfit_at(31)) > 0.1);
}

#[test]
fn each_task_lines_its_targets_up_with_its_inputs() {
    let draw = |task| {
        let mut scenario = study(&[("/scenario/task", task)]).scenario;
        (scenario.source, scenario.noise) = (Source::White(Noise::Gaussian { power: 1.0 }), None);
        scenario.channel = Channel::new([Stage::fir([2.0])]);
        scenario.draw::<f64>(&mut random()).unwrap()
    };
    let equalize = draw(json!({"equalize": {"taps": 3, "delay": 2}}));
    let identify = draw(json!({"identify": {"taps": 3}}));
    let predict = draw(json!({"predict": {"taps": 3, "horizon": 4}}));
    for t in 0..40 {
        assert_eq!(equalize.inputs.row(t)[2], 2.0 * equalize.targets[t]);
        assert_eq!(equalize.test_inputs.row(t)[2], 2.0 * equalize.test_targets[t]);
        assert_eq!(2.0 * identify.inputs.row(t)[0], identify.targets[t]);
        assert_eq!(predict.inputs.row(t + 4)[0], predict.targets[t]);
        assert_eq!(predict.inputs.row(t + 1)[1], predict.inputs.row(t)[0]);
    }
    assert!(predict.test_inputs.as_flat().iter().all(|x| !predict.targets.contains(x)));
}

#[test]
fn the_switch_the_snr_and_the_outliers_fall_where_they_should() {
    let experiment = study(&[
        ("/scenario/task", json!({"identify": {"taps": 1}})),
        ("/scenario/channel", json!([{"fir": [3]}])),
        ("/scenario/switch", json!({"after": 700, "channel": [{"fir": [-3]}]})),
        ("/scenario/snr-db", json!(20)),
        ("/scenario/outliers", json!({"impulsive": {"probability": 0.1, "impulse": {"bernoulli": {"power": 4}}}})),
        ("/scenario/samples", json!(20_000)),
        ("/filters", json!([{"filter": "lms"}])),
    ]);
    let data = experiment.scenario.draw::<f64>(&mut random()).unwrap();
    let gain = |t| if t < 700 { 3.0 } else { -3.0 };
    let noise: Vec<f64> = (0..20_000).map(|t| data.clean_targets[t] - gain(t) * data.inputs.row(t)[0]).collect();
    assert_near(mean_power(&noise), 0.09, 0.003);
    assert!(noise.iter().all(|n| n.abs() < 2.0));
    let outliers: Vec<f64> = data.targets.iter().zip(&data.clean_targets).map(|(a, b)| a - b).collect();
    assert_near(mean_power(&outliers), 0.4, 0.03);
}

#[test]
fn a_soft_limit_bends_the_size_and_keeps_the_direction() {
    let channel = Channel::new([Stage::Tanh { level: 2.0 }]);
    let output = channel.apply(&[Complex::new(0.0, 0.0), Complex::new(-3.0, 4.0), Complex::new(1e200, 0.0)]).unwrap();
    let expected = [Complex::new(0.0, 0.0), Complex::new(-0.6, 0.8) * 2.0 * 2.5f64.tanh(), Complex::new(2.0, 0.0)];
    for (actual, expected) in output.iter().zip(expected) {
        assert_near((actual - expected).norm(), 0.0, 1e-12);
    }
    assert!(Channel::new([Stage::Tanh { level: 0.0 }]).apply(&[1.0]).is_err());
}
