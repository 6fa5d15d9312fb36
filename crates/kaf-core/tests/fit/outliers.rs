//! Outliers are left out of a fit, and rare events are not.

use kaf_core::Filter;
use kaf_core::stream::Framing;

use crate::support::*;

#[test]
fn outliers_in_targets_and_in_target_taps_do_no_harm() {
    let inputs = draw_noise::<f64>(1, 1500);
    // From rest, and within the range of the training inputs.
    let test_inputs = Vec::from_fn(300, |t| 2.0 * ((t * t) as f64).sin());
    let framing = Framing::new(1, 1, 1, 1).with_target_taps(2);
    for size in [0.5, 5.0, 1e6] {
        let mut targets = add_noise(&simulate_plant(&inputs, 1), 2, 0.005);
        targets.iter_mut().skip(20).step_by(37).for_each(|target| *target += size);
        let fit = fit_rows(&framing, &inputs, &targets, &create_options(|_| {}));
        let rmse = compute_simulation_rmse(&fit, &test_inputs, &simulate_plant(&test_inputs, 1));
        assert!(rmse < 0.02 && (40..=44).contains(&fit.outlier_count), "{size}: {rmse}, {}", fit.outlier_count);
    }
}

#[test]
fn error_codes_in_the_input_do_no_harm() {
    let mut inputs = draw_noise::<f64>(1, 1000);
    let targets = add_noise(&Vec::from_iter(inputs.iter().map(|x| 2.0 * x + x.sin())), 2, 0.01);
    inputs.iter_mut().step_by(41).for_each(|input| *input = -9999.0);
    let fit = fit_rows(&Framing::new(1, 1, 1, 0), &inputs, &targets, &create_options(|_| {}));
    assert_close(&[fit.stream.get_filters()[0].predict(&[1.5]).unwrap()], &[3.0 + 1.5_f64.sin()], 0.01);
}

#[test]
fn rare_large_events_are_learned() {
    let noise = draw_noise::<f64>(1, 3000);
    let inputs = Vec::from_fn(3000, |t| if t % 300 < 15 { 2.0 * noise[t] } else { 0.01 * noise[t] });
    let targets = add_noise(&Vec::from_iter(inputs.iter().map(|x| x * x + x.sin())), 2, 0.001);
    let fit = fit_rows(&Framing::new(1, 1, 1, 0), &inputs, &targets, &create_options(|_| {}));
    assert_close(&[fit.stream.get_filters()[0].predict(&[2.0]).unwrap()], &[4.0 + 2.0_f64.sin()], 0.01);
}
