//! The coverage and the causality of intervals.

use kaf_core::stream::{Framing, Intervals, Stream};
use kaf_core::{Complex, Scalar};

use crate::support::*;

fn create_stream<T: Scalar>(horizon: i64) -> Stream<T> {
    Stream::from_spec(Framing::new(1, 1, 1, horizon), &"rls scaling=none".parse().unwrap()).unwrap()
}

fn assert_coverage<T: Scalar>() {
    // Heavy tails, with a scale that drifts by a factor of 20.
    let noise = draw_noise::<T>(2, 40_000);
    let targets = Vec::from_fn(40_000, |t| noise[t] * noise[t].norm_sqr() * (1.5 * (t as f64 / 900.0).sin()).exp());
    for level in [0.8, 0.95, 0.997] {
        let mut stream = create_stream::<T>(0);
        let mut intervals = Intervals::new_adaptive(&stream, level).unwrap();
        intervals.add_outputs(stream.learn_rows(&draw_noise(1, 40_000), &targets).unwrap());
        let ratio = intervals.get_miss_count() as f64 / intervals.get_tested_count() as f64 / (1.0 - level);
        assert!((0.85..1.15).contains(&ratio) && intervals.get_tested_count() > 39_600, "{level}: {ratio}");
    }
}

#[test]
fn the_miss_rate_is_nominal_for_errors_that_are_not_gaussian() {
    assert_coverage::<f64>();
    assert_coverage::<Complex<f64>>();
}

#[test]
fn gaussian_errors_get_the_gaussian_radius() {
    let (mut stream, targets) = (create_stream::<f64>(0), draw_noise(2, 6000));
    let mut intervals = Intervals::new_adaptive(&stream, 0.95).unwrap();
    let radii = intervals.add_outputs(stream.learn_rows(&draw_noise(1, 6000), &targets).unwrap());
    assert_close(&[radii[1000..].iter().sum::<f64>() / 5000.0], &[1.96], 0.1);
    let mut fixed = Intervals::new_fixed(&stream, 0.95).unwrap();
    assert_close(fixed.add_outputs(stream.predict_rows(&[0.0], None).unwrap()), &[1.96], 0.1);
}

#[test]
fn a_radius_uses_only_the_errors_known_at_the_time_of_its_forecast() {
    let compute_radii = |targets: &[f64]| {
        let mut stream = create_stream::<f64>(5);
        let mut intervals = Intervals::new_adaptive(&stream, 0.9).unwrap();
        intervals.add_outputs(stream.learn_rows(&draw_noise(1, 200), targets).unwrap()).to_vec()
    };
    let mut targets = draw_noise(2, 200);
    let original = compute_radii(&targets);
    targets[105] = 50.0;
    let changed = compute_radii(&targets);
    assert_eq!((50..195).find(|&index| original[index] != changed[index]), Some(105));
}

#[test]
fn a_free_run_gets_the_interval_of_free_run_errors() {
    let (inputs, disturbances) = (draw_noise::<f64>(1, 4000), draw_noise::<f64>(2, 4000));
    let mut targets = vec![0.0; 4000];
    (1..4000).for_each(|t| targets[t] = 0.9 * targets[t - 1] + inputs[t] + 0.1 * disturbances[t]);
    let framing = Framing::new(1, 1, 1, 0).with_target_taps(1);
    let mut stream = fit_rows(&framing, &inputs, &targets, &create_options(|_| {})).stream;
    for deviation in [0.1, 0.1 / 0.19_f64.sqrt()] {
        let mut intervals = Intervals::new_fixed(&stream, 0.9).unwrap();
        let radii = intervals.add_outputs(stream.predict_rows(&[0.0], None).unwrap());
        assert_close(radii, &[1.645 * deviation], 0.35 * deviation);
        stream.start_free_run(0);
    }
    let message = Intervals::new_fixed(&stream, 0.9999).err().unwrap().to_string();
    assert!(message.contains("9999 past free-run errors"), "{message}");
}
