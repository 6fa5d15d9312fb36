//! Metrics and confidence intervals.

use kaf_sim::{Complex, Curve, Noise, Point, Scores, bit_error_rate, mean_power, mean_squared_error, monte_carlo};

use crate::assert_near;

#[test]
fn errors_are_counted_by_part() {
    let sent = [Complex::new(1.0, -1.0), Complex::new(-1.0, -1.0)];
    let guessed = [Complex::new(0.0, 1.0), Complex::new(-3.0, -1.0)];
    assert_eq!(bit_error_rate(&guessed, &sent), 1.5 / 4.0);
    assert_eq!(mean_squared_error(&guessed, &sent), 4.5);
}

#[test]
fn a_margin_is_students() {
    for (runs, quantile) in [(2, 12.7062), (4, 3.18245), (10, 2.26216), (50, 2.00958)] {
        let scores: Scores = [9.0, 11.0].into_iter().cycle().take(runs).collect();
        let relative_error = 0.1 / (runs as f64 - 1.0).sqrt();
        let margin = scores.estimate().unwrap().margin_db.unwrap();
        assert_near(margin / 4.342945 / relative_error, quantile, 1e-3);
    }
    assert_eq!(Scores::from_iter([2.0]).estimate().unwrap().margin_db, None);
    assert_eq!(Scores::from_iter([None]).estimate(), None);
}

#[test]
fn paired_intervals_cover_the_truth_and_cancel_what_is_shared() {
    let trials = monte_carlo(3, 2000, |random| {
        let mut power = |n| mean_power(&Noise::Gaussian { power: 1.0 }.generate::<f64>(n, random).unwrap());
        let runs: Vec<[f64; 3]> = (0..30).map(|_| [power(4), power(50), power(50)]).collect();
        let ours: Scores = runs.iter().map(|[shared, a, _]| 2.0 * shared * a).collect();
        let theirs: Scores = runs.iter().map(|[shared, _, b]| shared * b).collect();
        let ratio = ours.ratio_to(&theirs).unwrap();
        let (low, high) = ratio.interval_db().unwrap();
        let narrowing = ratio.margin_db.unwrap() / ours.estimate().unwrap().margin_db.unwrap();
        ((low..high).contains(&3.0103), narrowing)
    });
    assert_near(trials.iter().filter(|trial| trial.0).count() as f64 / 2000.0, 0.95, 0.02);
    assert!(trials.iter().map(|trial| trial.1).sum::<f64>() / 2000.0 < 0.6);
}

#[test]
fn a_ratio_leaves_out_a_run_that_either_side_lost() {
    let ours = Scores::from_iter([Some(2.0), None, Some(4.0), Some(100.0)]);
    let theirs = Scores::from_iter([Some(1.0), Some(50.0), Some(2.0), None]);
    assert_eq!(ours.ratio_to(&theirs).unwrap().value, 2.0);
}

#[test]
fn the_time_to_a_level_is_interpolated() {
    let point = |x, scores: [f64; 3]| Point { x, scores: scores.into_iter().collect() };
    let curve = Curve::new("", vec![point(10.0, [5.0, 1.0, 5.0]), point(20.0, [1.0, 9.0, 3.0])]);
    assert_eq!(curve.samples_to_reach(2.0).by_run(), [Some(17.5), Some(10.0), None]);
}
