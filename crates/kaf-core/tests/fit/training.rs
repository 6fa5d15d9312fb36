//! The fit with given lags.

use kaf_core::fit::{Rows, fit_model};
use kaf_core::nalgebra::{DMatrix, DVector};
use kaf_core::stream::{Framing, Stream};
use kaf_core::{Complex, Filter, Scalar, Value};
use kaf_quat::Quaternion;

use crate::support::*;

fn assert_learns_a_nonlinearity<T: Scalar>(max_nmse_db: f64) {
    let inputs = draw_noise::<T>(1, 900);
    let gain = T::from_fn(|part| 0.5 + 0.2 * part as f64);
    let compute_output = |t: usize| {
        gain * inputs[t] * (1.0 + inputs[t].norm_sqr()).recip() + inputs[t.saturating_sub(1)] * 0.2 + T::from(40.0)
    };
    let targets = add_noise(&Vec::from_fn(900, compute_output), 2, 0.002);
    let fit = fit_rows(&Framing::new(1, 1, 2, 0), &inputs, &targets, &create_options(|options| options.budget = 300));
    let [kernel, linear] = [&fit.validation, &fit.linear_validation]
        .map(|validation| validation.one_step.compute_accuracy().compute_nmse_db().unwrap());
    assert!(kernel < max_nmse_db && linear > -17.0, "{}: {kernel} and {linear} dB", T::DOMAIN);
}

#[test]
fn every_domain_learns_a_nonlinearity() {
    assert_learns_a_nonlinearity::<f64>(-42.0);
    assert_learns_a_nonlinearity::<Complex<f64>>(-38.0);
    assert_learns_a_nonlinearity::<Quaternion>(-28.0);
}

#[test]
fn irrelevant_entries_get_wide_widths() {
    let inputs = draw_noise::<f64>(1, 6 * 500);
    let targets = add_noise(&Vec::from_iter(inputs.chunks(6).map(|row| (2.0 * row[3]).sin())), 2, 0.05);
    let fit = fit_rows(&Framing::new(6, 1, 1, 0), &inputs, &targets, &create_options(|_| {}));
    let Some(Value::List(widths)) = fit.stream.get_filters()[0].spec().get("input-scale") else { panic!("no widths") };
    assert!((0..6).all(|entry| entry == 3 || widths[entry] > 10.0 * widths[3]), "{widths:?}");
    assert!(fit.validation.one_step.compute_accuracy().compute_rmse() < 0.06);
}

#[test]
fn the_kernel_follows_the_smoothness() {
    let inputs = draw_noise::<f64>(1, 400);
    for (function, expected) in [(f64::sin as fn(f64) -> f64, "gaussian"), (f64::abs, "matern32")] {
        let targets = add_noise(&Vec::from_iter(inputs.iter().map(|&x| function(3.0 * x))), 2, 0.001);
        let fit = fit_rows(&Framing::new(1, 1, 1, 0), &inputs, &targets, &create_options(|_| {}));
        assert_eq!(fit.stream.get_filters()[0].spec().get("kernel"), Some(&expected.into()));
    }
}

#[test]
fn held_out_rows_are_not_learned_before_they_are_scored() {
    let inputs = draw_noise::<f64>(1, 500);
    let targets = Vec::from_fn(500, |t| if t < 400 { inputs[t] } else { inputs[t] + 0.5 });
    let fit = fit_rows(&Framing::new(1, 1, 1, 0), &inputs, &add_noise(&targets, 2, 0.2), &create_options(|_| {}));
    let outputs = &fit.validation.one_step.outputs;
    assert_eq!((outputs.first_row, fit.stream.get_filters()[0].samples()), (401, 500));
    let bias = outputs.predictions.iter().zip(&inputs[400..]).map(|(y, x)| y - x).sum::<f64>() / 100.0;
    assert!(bias.abs() < 0.04, "{bias}");
}

#[test]
fn the_linear_baseline_is_least_squares() {
    let (inputs, test_inputs) = (draw_noise::<f64>(1, 600), draw_noise::<f64>(3, 20));
    let targets = Vec::from_iter(inputs.chunks(2).map(|row| 5.0 + 3.0 * row[0] - row[1] + 0.1 * row[0] * row[1]));
    let (training, test) =
        (Rows { inputs: &inputs, targets: &targets }, Rows { inputs: &test_inputs, targets: &[0.0; 10] });
    let fit = fit_model(&Framing::new(2, 1, 1, 0), training, Some(test), &create_options(|_| {}), &|_, _| {}).unwrap();
    let create_design = |values: &[f64]| DMatrix::from_row_slice(values.len() / 2, 2, values).insert_column(0, 1.0);
    let weights = create_design(&inputs).svd(true, true).solve(&DVector::from_vec(targets), 0.0).unwrap();
    let expected = create_design(&test_inputs) * weights;
    assert_close(&fit.linear_validation.one_step.outputs.predictions, expected.as_slice(), 1e-3);
}

#[test]
fn several_targets_share_their_centres_and_keep_their_units() {
    let inputs = draw_noise::<f64>(1, 500);
    let targets = Vec::from_iter(inputs.iter().flat_map(|&x| [1e6 * x.sin(), 7.0 + 1e-6 * x * x, 3.0]));
    let fit = fit_rows(&Framing::new(1, 3, 1, 0), &inputs, &targets, &create_options(|_| {}));
    let filters = fit.stream.get_filters();
    assert!(filters.iter().all(|filter| filter.centres() == filters[0].centres()));
    let predictions = Vec::from_iter(filters.iter().map(|filter| filter.predict(&[0.5]).unwrap()));
    assert_close(
        &[predictions[0] / 1e6, (predictions[1] - 7.0) * 1e6, predictions[2]],
        &[0.5_f64.sin(), 0.25, 3.0],
        1e-3,
    );
}

#[test]
fn a_saved_fit_continues_the_recording_and_adapts() {
    let inputs = Vec::from_iter(draw_noise::<f64>(1, 3000).into_iter().map(|value| value.clamp(-2.0, 2.0)));
    let mut targets = add_noise(&simulate_plant(&inputs, 3), 2, 0.001);
    targets[600..].iter_mut().for_each(|target| *target *= 2.0);
    let framing = Framing::new(1, 1, 1, 3).with_target_taps(2);
    let fit =
        fit_rows(&framing, &inputs[..500], &targets[..500], &create_options(|options| options.forgetting = 0.995));
    let mut json = Vec::new();
    fit.stream.write_json(&mut json, serde_json::Value::Null).unwrap();
    let mut stream = Stream::<f64>::from_json(str::from_utf8(&json).unwrap()).unwrap();
    let outputs = stream.learn_rows(&inputs[500..], &targets[500..]).unwrap();
    assert_eq!(outputs.first_row, 501);
    // The gain doubles after row 600, which a frozen model would miss by up to 1.
    assert_close(&outputs.predictions[..100], &targets[500..600], 0.03);
    assert_close(&outputs.predictions[2400..], &targets[2900..], 0.1);
}

#[test]
fn invalid_requests_name_their_cause() {
    let (signal, framing) = (draw_noise::<f64>(1, 100), Framing::new(1, 1, 3, 0));
    let rows = Rows { inputs: &signal, targets: &signal };
    let cases = [
        (Framing::new(1, 1, 40, 0), None, create_options(|_| {}), "too few rows"),
        (Framing::new(1, 1, 3000, 0), None, create_options(|_| {}), "at most 2048"),
        (
            framing.clone(),
            Some(Rows { inputs: &signal[..2], targets: &signal[..2] }),
            create_options(|_| {}),
            "test rows",
        ),
        (framing.clone(), None, create_options(|options| options.budget = 0), "`budget`"),
        (framing, None, create_options(|options| options.kernel = Some("cubic".into())), "matern52"),
        (Framing::for_series(1, 2, 1), None, create_options(|options| options.selects_horizon = true), "`horizon`"),
        (Framing::for_series(1, 2, 1).with_target_taps(1), None, create_options(|_| {}), "`target-taps`"),
    ];
    for (framing, test, options, expected) in cases {
        let message = fit_model(&framing, rows, test, &options, &|_, _| {}).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
