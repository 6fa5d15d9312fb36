//! Running experiments.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use kaf_sim::{Experiment, Filter, FilterSpec, Outcome, Scores, mean_squared_error, monte_carlo};
use serde_json::{Value, json};

use crate::{assert_near, study, study_json};

fn run(changes: &[(&str, Value)]) -> Outcome {
    study(changes).run().unwrap()
}

fn db(scores: &Scores) -> f64 {
    scores.estimate().unwrap().db()
}

#[test]
fn cancellation_skips_the_remaining_runs() {
    let (is_cancelled, done_count) = (AtomicBool::new(false), AtomicU64::new(0));
    let cancel = |done, _| {
        done_count.store(done, Ordering::Relaxed);
        is_cancelled.store(true, Ordering::Relaxed);
    };
    let result = study(&[("/runs", json!(5000))]).run_cancellable(&cancel, &is_cancelled);
    assert!(matches!(result, Err(kaf_sim::Error::Cancelled)));
    assert!(done_count.into_inner() < 1000);
}

#[test]
fn the_outcome_depends_on_the_seed_but_not_on_the_threads() {
    let filters = json!([{"filter": "klms", "width": 1, "search": {"step": [0.1, 0.3]}}]);
    let experiment = study(&[("/filters", filters), ("/runs", json!(9))]);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| experiment.run().unwrap())
    };
    assert_eq!(on(1), on(3));
    let scores = |key, value: u64| run(&[(key, json!(value))]).curves[0].steady.by_run().to_vec();
    assert_eq!(scores("/runs", 2), scores("/runs", 5)[..2]);
    assert_ne!(scores("/seed", 1), scores("/seed", 2));
}

#[test]
fn curves_are_those_of_a_filter_stepped_by_hand() {
    let filters = json!([{"filter": "krmvlc", "width": 1}, {"filter": "sw-krls", "width": 1, "window": 20}]);
    let outliers = ("/scenario/outliers", json!({"laplace": {"power": 0.1}}));
    let common = [("/filters", filters), ("/points", json!(7)), outliers];
    let test = run(&common);
    let a_priori = run(&[&common[..], &[("/measure", json!("a-priori-mse"))]].concat());
    let data = &monte_carlo(1, 3, |random| test.experiment.scenario.draw::<f64>(random).unwrap())[2];
    for (place, contender) in test.experiment.filters.iter().enumerate() {
        let mut filter = contender.spec.build::<f64>().unwrap();
        let (mut predictions, mut test_mse) = (Vec::new(), Vec::new());
        for (input, &target) in data.inputs.iter().zip(&data.targets) {
            predictions.push(filter.update(input, target).unwrap().prediction);
            let guesses = filter.predict_block(&data.test_inputs).unwrap();
            test_mse.push(mean_squared_error(&guesses, &data.test_targets));
        }
        let mse = |from, to| mean_squared_error(&predictions[from..to], &data.clean_targets[from..to]);
        let third = |scores: &Scores| scores.by_run()[2].unwrap();
        let mut from = 0;
        for (at, to) in [14, 28, 42, 57, 71, 85, 100].into_iter().enumerate() {
            assert_eq!(test.curves[place].points[at].x, to as f64);
            assert_near(third(&test.curves[place].points[at].scores), test_mse[to - 1], 1e-9);
            assert_near(third(&a_priori.curves[place].points[at].scores), mse(from, to), 1e-9);
            from = to;
        }
        assert_near(third(&a_priori.curves[place].steady), mse(80, 100), 1e-9);
    }
}

#[test]
fn least_squares_reaches_the_noise_at_each_snr_in_each_domain() {
    for domain in ["real", "complex", "quaternion"] {
        let outcome = run(&[
            ("/scenario/domain", json!(domain)),
            ("/scenario/channel", json!([{"random-fir": {"taps": 3}}])),
            ("/scenario/task", json!({"identify": {"taps": 3}})),
            ("/scenario/samples", json!(300)),
            ("/scenario/test-samples", json!(1000)),
            ("/filters", json!([{"filter": "rls", "regularization": 1e-3, "forgetting": 1}])),
            ("/sweep", json!({"snr-db": [20, 40]})),
            ("/normalize", json!(true)),
        ]);
        for point in &outcome.curves[0].points {
            assert_near(db(&point.scores), -point.x, 0.3);
        }
    }
}

#[test]
fn diverged_runs_are_listed_and_left_out() {
    let filters = json!([
        {"label": "steady", "filter": "lms", "step": 0.01},
        {"label": "wild", "filter": "lms", "step": 0.5},
        {"label": "overflowing", "filter": "klmf", "width": 100, "step": 10},
        {"label": "borderline", "filter": "lms", "step": 0.15}
    ]);
    let outcome = run(&[("/filters", filters), ("/runs", json!(20))]);
    let lost: Vec<usize> = outcome.curves.iter().map(|curve| curve.diverged.len()).collect();
    assert_eq!(lost[..3], [0, 20, 20]);
    assert!((1..20).contains(&lost[3]), "{lost:?}");
    let borderline = &outcome.curves[3];
    let unscored = (0..20).filter(|&run| borderline.points[0].scores.by_run()[run].is_none());
    assert!(unscored.eq(borderline.diverged.iter().map(|divergence| divergence.run)));
    assert!(outcome.to_string().contains("wild (20 runs diverged)"));
    let summary = serde_json::to_value(&outcome).unwrap();
    assert_eq!(summary["final_db"]["wild"], Value::Null);
    assert_eq!(summary["curves"][1]["diverged"][19]["run"], 19);
    assert_near(summary["final_db"]["steady"].as_f64().unwrap(), db(&outcome.curves[0].steady), 1e-3);
}

#[test]
fn a_search_picks_the_best_stable_setting_and_progress_counts_it() {
    let search = json!({"step": [50, 0.001, 0.4], "width": [0.01, 1]});
    let experiment = study(&[("/filters", json!([{"filter": "klms", "search": search}]))]);
    let reports = Mutex::new(Vec::new());
    let outcome = experiment.run_with_progress(|done, total| reports.lock().unwrap().push((done, total)));
    assert!(outcome.unwrap().to_string().contains("step=0.4 width=1"));
    assert!(reports.into_inner().unwrap().into_iter().eq((1..=34).map(|done| (done, 34))));
}

#[test]
fn a_sweep_sets_what_each_filter_has() {
    let filters = json!([{"filter": "sw-krls", "width": 1}, {"filter": "fb-krls", "width": 1}]);
    let outcome = run(&[("/filters", filters), ("/sweep", json!({"dictionary-size": [5, 300]}))]);
    for curve in &outcome.curves {
        assert_eq!([curve.points[0].x, curve.points[1].x], [5.0, 100.0]);
    }
    let filters = |step| json!([{"filter": "klms", "width": 1, "step": step}, {"filter": "rls"}]);
    let sweep = json!({"setting": {"name": "step", "values": [0.01, 0.2]}});
    let swept = run(&[("/filters", filters(0.5)), ("/sweep", sweep)]);
    let fixed = run(&[("/filters", filters(0.2))]);
    assert_near(db(&swept.curves[0].points[1].scores), db(&fixed.curves[0].steady), 1e-9);
    assert_eq!(swept.curves[1].points[0].scores, swept.curves[1].points[1].scores);
}

#[test]
fn a_filter_with_nothing_set_tunes_itself() {
    let outcome = run(&[("/filters", json!([{"filter": "krls"}])), ("/scenario/samples", json!(300))]);
    assert!(db(&outcome.curves[0].steady) < -5.0, "{outcome}");
}

#[test]
fn an_experiment_survives_saving_and_a_byte_order_mark() {
    let filters =
        json!([{"label": "a", "filter": "klms", "width": 1, "search": {"kernel": ["gaussian", "laplacian"]}}]);
    let text = study_json(&[("/filters", filters)]);
    let experiment = Experiment::from_json(&format!("\u{feff}{text}")).unwrap();
    let saved = serde_json::to_string(&experiment).unwrap();
    assert_eq!(Experiment::from_json(&saved).unwrap(), experiment);
}

#[test]
fn a_filter_that_blows_up_has_no_bit_error_rate() {
    let filters = json!([{"filter": "lms", "step": 0.5}, {"filter": "rls"}]);
    let outcome = run(&[("/filters", filters), ("/measure", json!("bit-error-rate"))]);
    assert_eq!([outcome.curves[0].diverged.len(), outcome.curves[1].diverged.len()], [4, 0]);
}

#[test]
fn a_whole_number_may_be_written_with_a_point_or_an_exponent() {
    let text = study_json(&[]).replace(r#""samples":100"#, r#""samples":1e2"#).replace(r#""taps":4"#, r#""taps":4.0"#);
    assert!(text.contains("1e2") && text.contains("4.0"));
    assert_eq!(Experiment::from_json(&text).unwrap(), study(&[]));
}

#[test]
fn the_table_keeps_a_label_in_its_cell_and_marks_the_edge_of_a_search() {
    let filters = json!([{"label": "a|b\nc", "filter": "klms", "width": 1, "search": {"step": [0.001, 0.002, 0.004]}}]);
    let table = run(&[("/filters", filters)]).to_string();
    assert!(table.contains(r"| a\|b c ") && table.contains("step=0.004 (edge)"), "{table}");
}

#[test]
fn every_filter_and_the_recommended_one_can_be_simulated_with_nothing_set() {
    let named = kaf_sim::kaf_core::catalogue::FILTERS.iter().map(|entry| json!({"filter": entry.name}));
    let mut recommended = json!(FilterSpec::recommended());
    recommended["label"] = json!("recommended");
    let outcome = run(&[("/filters", named.chain([recommended]).collect()), ("/runs", json!(1))]);
    for curve in &outcome.curves {
        assert!(db(&curve.steady) < 3.0, "{outcome}");
    }
}

#[test]
fn every_benchmark_is_valid() {
    for name in Experiment::benchmark_names() {
        Experiment::benchmark(name).unwrap();
    }
}

/// The values are those of an independent implementation, with other random numbers.
#[test]
fn the_papers_first_experiment_ends_at_the_known_errors() {
    let mut experiment = Experiment::benchmark("nce-bernoulli").unwrap();
    experiment.points = 1;
    let expected =
        [(-4.27, 0.15), (-1.87, 0.15), (-3.53, 0.15), (-4.23, 0.15), (-10.13, 0.6), (-9.34, 0.6), (-9.81, 0.6)];
    for (curve, (known, tolerance)) in experiment.run().unwrap().curves.iter().zip(expected) {
        assert_near(db(&curve.steady), known, tolerance);
    }
}
