//! Streams that break naive implementations, put to every filter they apply to.
//!
//! `cargo test -p kaf-core --test filters stress -- --nocapture` prints the errors.

use std::ops::Range;

use kaf_core::catalogue::FILTERS;
use kaf_core::{AdaptiveFilter, Filter, FilterSpec, Scalar};

use crate::oracle::{self, ridge_predictor};
use crate::support::{Data, Report, Settings, assert_close, by_block, by_sample, error_db, in_every_domain};

in_every_domain!(
    a_long_silence_is_survived,
    a_repeated_input_with_a_tiny_regulariser_blows_nothing_up,
    a_window_with_a_tiny_regulariser_equals_a_batch_solve,
    a_large_model_with_a_tiny_regulariser_is_as_accurate_by_block,
    a_large_offset_changes_nothing,
    trackers_follow_a_flipped_sign,
    strong_forgetting_stays_finite,
    every_filter_chosen_by_name_learns_in_any_units,
    the_self_tuned_default_survives_what_its_warm_up_never_saw,
);

const BUDGET: usize = 50;

/// A smooth function of two sinusoids, with no noise. Other domains see it turned out of the real line.
fn truth<T: Scalar>(times: Range<usize>) -> Data<T> {
    Data::new(times.map(|t| {
        let x = [(0.37 * t as f64).sin(), (1.13 * t as f64 + 1.0).sin()];
        (vec![turn::<T>(0) * x[0], turn::<T>(1) * x[1]], turn::<T>(2) * ((2.0 * x[0]).sin() + x[1] * x[1]))
    }))
}

/// The truth plus deterministic noise.
fn stream<T: Scalar>(times: Range<usize>) -> Data<T> {
    truth(times.clone()).map_targets(|i, f| f + turn::<T>(2) * (0.05 * ((times.start + i) as f64).powi(2).sin()))
}

/// One of three unit numbers: all 1 on the real line, and not commuting as quaternions.
fn turn<T: Scalar>(index: usize) -> T {
    let value = T::from_fn(|part| [[1.0, 2.0, -1.0, 0.5], [1.0, -1.0, 0.5, 2.0], [1.0, 0.5, 2.0, -1.0]][index][part]);
    value * value.norm_sqr().sqrt().recip()
}

/// Every filter, set for this stream: width 1 and a budget of 50.
fn filters() -> impl Iterator<Item = Settings> {
    let shared = format!("budget={BUDGET} window={BUDGET} radius=0.2 coherence=0.95 threshold=1e-4");
    Settings::all().map(move |s| {
        let s = s.changing(&shared);
        let s = if s.is_gradient() { s } else { s.changing("regularization=0.01 forgetting=0.999") };
        if s.takes_kernel() { s.with("kernel=gaussian width=1") } else { s.changing("width=1") }
    })
}

fn named(name: &str) -> Settings {
    filters().find(|settings| settings.name() == name).unwrap()
}

/// Learns the stream over `times`, and gives the error from `start` on.
fn run<T: Scalar>(filter: &mut AdaptiveFilter<T>, times: Range<usize>, start: usize) -> f64 {
    let predictions = by_sample(filter, &stream(times.clone()));
    error_db(&predictions[start - times.start..], &truth(start..times.end).targets)
}

/// What a fresh solve on the window before each sample predicts.
fn batch_predictions<T: Scalar>(settings: &Settings, data: &Data<T>, times: Range<usize>) -> Vec<T> {
    let lambda = settings.number("regularization");
    times.map(|t| ridge_predictor(settings, &data.slice(t - BUDGET..t), |_| lambda)(data.inputs.row(t))).collect()
}

fn is_finite<T: Scalar>(value: T) -> bool {
    value.parts().all(f64::is_finite)
}

fn a_long_silence_is_survived<T: Scalar>() {
    let mut report = Report::default();
    for settings in filters().filter(|s| !s.is_growing()) {
        // The regulariser of `ex-krls` drifts on any stream, unless γ = 1 and it starts at its limit (1 − a²)/q.
        let settings = settings.changing(if settings.name() == "ex-krls" {
            "forgetting=1 regularization=0.2"
        } else {
            "forgetting=0.99"
        });
        let mut trained = settings.build::<T>();
        let before = run(&mut trained, 0..1500, 1000);
        for (level, noise) in [(0.0_f64, 0.0), (0.5, 0.0), (0.5, 0.05)] {
            let mut filter = trained.clone();
            let (u, f) = ([turn::<T>(0) * level, turn::<T>(1) * level], (2.0 * level).sin() + level * level);
            let d = |t: i32| turn::<T>(2) * (f + noise * f64::from(t).powi(2).sin());
            assert!((0..100_000).all(|t| is_finite(filter.update(&u, d(t)).unwrap().prediction)), "{settings}");
            let after = run(&mut filter, 500..1500, 1000);
            let line = format!("silence at {level}±{noise}, {}: {before:.1} dB, then {after:.1} dB", settings.name());
            report.note::<T>(after < before + 1.0, line);
        }
    }
    report.finish();
}

/// A stuck sensor fills the dictionary with copies, which then replace one another for ever.
#[test]
fn pruning_survives_a_stuck_sensor_at_any_level() {
    for settings in filters().filter(|s| s.text("budget").is_some() && !s.is_gradient()) {
        for kernel in ["kernel=gaussian", "kernel=gaussian-linear"] {
            let settings = settings.with(kernel).changing("forgetting=0.99");
            for (level, target) in [(0.0, 1.0), (0.3, 0.7), (3.0, -1.0)] {
                let mut filter = settings.build::<f64>();
                run(&mut filter, 0..1500, 1000);
                let failure = (0..50_000).find_map(|_| filter.update(&[level; 2], target).err());
                assert_eq!(failure, None, "{settings}, stuck at {level}");
                assert!(is_finite(run(&mut filter, 500..1500, 1000)), "{settings}, stuck at {level}");
            }
        }
    }
}

#[test]
fn the_guard_against_silence_leaves_rls_exact_on_ordinary_data() {
    for scale in [1e-6, 1.0, 1e6] {
        let data = stream::<f64>(0..3000).map_inputs(|x| x * scale);
        let settings = named("rls").with("forgetting=0.99");
        // The first samples meet a regulariser so small beside them that the oracle's normal equations lose digits.
        let expected = oracle::predictions(&settings, &data);
        assert_close(&by_sample(&mut settings.build(), &data)[3..], &expected[3..], 1e-9, scale);
    }
}

fn a_repeated_input_with_a_tiny_regulariser_blows_nothing_up<T: Scalar>() {
    let time = |t: usize| if (300..800).contains(&t) { 300 } else { t };
    let (clean, noisy) = (truth::<T>(0..1300), stream::<T>(0..1300));
    let repeat = |t: usize| (clean.inputs.row(time(t)).to_vec(), clean.targets[time(t)]);
    let repeated = Data::new((0..1300).map(repeat));
    let data = repeated.clone().map_targets(|t, f| f + noisy.targets[t] - clean.targets[t]);

    let mut report = Report::default();
    for settings in filters() {
        let settings = settings.changing("regularization=1e-8");
        let predictions = by_sample(&mut settings.build(), &data);
        let score = |predictions: &[T], times: Range<usize>| error_db(predictions, &repeated.targets[times]);
        let after = score(&predictions[900..], 900..1300);
        let undisturbed = run(&mut settings.build::<T>(), 0..1300, 900);
        let line = format!("repeats, {}: {after:.1} dB, {undisturbed:.1} dB without them", settings.name());
        report.note::<T>(predictions.iter().all(|&y| is_finite(y)) && after < undisturbed.max(-10.0) + 3.0, line);
        if settings.name() == "sw-krls" {
            let ours = score(&predictions[100..], 100..1300);
            let batch = score(&batch_predictions(&settings, &data, 100..1300), 100..1300);
            report.note::<T>(
                (ours - batch).abs() < 1.0,
                format!("repeats, window throughout: {ours:.2} dB, batch {batch:.2} dB"),
            );
        }
    }
    report.finish();
}

fn a_window_with_a_tiny_regulariser_equals_a_batch_solve<T: Scalar>() {
    let mut report = Report::default();
    for lambda in [1e-8, 1e-10, 1e-12] {
        let settings = named("sw-krls").with(&format!("width=3 regularization={lambda:e}"));
        let ours = run(&mut settings.build::<T>(), 0..3000, 2500);
        let batch =
            error_db(&batch_predictions::<T>(&settings, &stream(0..3000), 2500..3000), &truth(2500..3000).targets);
        let line = format!("width 3, regulariser {lambda:e}: {ours:.2} dB, batch {batch:.2} dB");
        report.note::<T>((ours - batch).abs() < 1.0 && ours < -20.0, line);
    }
    report.finish();
}

fn a_large_model_with_a_tiny_regulariser_is_as_accurate_by_block<T: Scalar>() {
    let (data, truth) = (stream::<T>(0..900), truth::<T>(600..900));
    let mut report = Report::default();
    for filter in ["sw-krls window=140", "fb-krls budget=260"] {
        let settings = Settings::new(&format!("{filter} kernel=gaussian width=3 regularization=1e-12"));
        let mut filter = settings.build();
        let blocks = [0..400, 400..650, 650..900].map(|range| by_block(&mut filter, &data.slice(range))).concat();
        let [block, sample] = [blocks, by_sample(&mut settings.build(), &data)]
            .map(|predictions| error_db(&predictions[600..], &truth.targets));
        report.note::<T>(block < sample + 1.0, format!("{settings}: {block:.2} dB by block, {sample:.2} dB by sample"));
    }
    report.finish();
}

fn a_large_offset_changes_nothing<T: Scalar>() {
    let (data, truth) = (stream::<T>(0..500), truth::<T>(200..500));
    let shifted = data.map_inputs(|x| x + T::from_fn(|_| 1e9));
    let mut report = Report::default();
    // The prior of the linear term of `sparse-gp` depends on the origin.
    for settings in filters().filter(|s| s.takes_kernel() && s.name() != "sparse-gp") {
        for kernel in ["kernel=gaussian", "kernel=laplacian"] {
            let settings = settings.with(kernel);
            let [plain, sample, block] = [
                by_block(&mut settings.build(), &data),
                by_sample(&mut settings.build(), &shifted),
                by_block(&mut settings.build(), &shifted),
            ]
            .map(|predictions| error_db(&predictions[200..], &truth.targets));
            let line =
                format!("offset, {} {kernel}: {sample:.3} and {block:.3} dB, {plain:.3} dB without", settings.name());
            report.note::<T>((sample - plain).abs() < 0.05 && (block - plain).abs() < 0.05, line);
        }
    }
    report.finish();
}

fn trackers_follow_a_flipped_sign<T: Scalar>() {
    let flip = |data: Data<T>| data.map_targets(|t, d| if t < 1000 { d } else { -d });
    let (data, truth) = (flip(stream(0..2500)), flip(truth(0..2500)));
    let mut report = Report::default();
    for name in ["sw-krls", "krls-t", "robust-krls-t", "tracker"] {
        let predictions = by_sample(&mut named(name).build(), &data);
        let [soon, later] =
            [1500..1700, 1500..2500].map(|times| error_db(&predictions[times.clone()], &truth.targets[times]));
        report.note::<T>(
            soon < -25.0 && later < -25.0,
            format!("flip, {name}: {soon:.1} dB at first, {later:.1} dB in all"),
        );
    }
    report.finish();
}

fn strong_forgetting_stays_finite<T: Scalar>() {
    let (data, truth) = (stream::<T>(0..3000), truth::<T>(2500..3000));
    let mut report = Report::default();
    for settings in filters().filter(|s| s.is_growing() && !s.is_gradient()) {
        let mut filter = settings.with("forgetting=0.9").build();
        let mut predictions = by_block(&mut filter, &data.slice(0..2900));
        predictions.extend(by_sample(&mut filter, &data.slice(2900..3000)));
        let db = error_db(&predictions[2500..], &truth.targets);
        let holds = predictions.into_iter().chain(filter.coefficients()).all(is_finite) && db < -10.0;
        report.note::<T>(holds, format!("forgetting 0.9, {}: {db:.1} dB", settings.name()));
    }
    report.finish();
}

fn every_filter_chosen_by_name_learns_in_any_units<T: Scalar>() {
    let data = Data::<T>::compact(28, 400, 1).with_noise(0.05);
    let data = data.map_inputs(|x| x * 1e4 + T::from(1e6)).map_targets(|_, d| d * 1e-3 + T::from(5.0));
    let mut report = Report::default();
    for entry in FILTERS.iter().filter(|entry| entry.name != "persistence") {
        let db = error_db(&by_block(&mut Settings::new(entry.name).build(), &data)[300..], &data.targets[300..]);
        // The best linear model reaches about −6 dB, and a fourth-power criterion slows down as the error falls.
        let limit = if matches!(entry.name, "klmf" | "klmmn") { -2.0 } else { -5.0 };
        report.note::<T>(db < limit, format!("by name, {}: {db:.1} dB", entry.name));
    }
    report.finish();
}

/// The Gaussian densities of 400 coordinates are below the range of `f64`.
#[test]
fn l2_mk_nlms_learns_from_a_long_input() {
    let data = Data::new(stream::<f64>(0..1000).iter().map(|(u, d)| (u.repeat(200), d)));
    let predictions = by_block(&mut Settings::new("l2-mk-nlms widths=10 gram-weight=1").build(), &data);
    let db = error_db(&predictions[500..], &data.targets[500..]);
    assert!(db < -10.0, "{db:.1} dB");
}

fn the_self_tuned_default_survives_what_its_warm_up_never_saw<T: Scalar>() {
    let warm_up = stream::<T>(0..1000);
    let spec = FilterSpec::recommended().tuned(&warm_up.inputs, &warm_up.targets).unwrap();
    let mut trained = spec.build().unwrap();
    by_block(&mut trained, &warm_up);

    let mut report = Report::default();
    // The length of a silence; then the gain and offset of the system, and the size of its outliers.
    for case in [
        (0, 1.0, 0.0, 0.0),
        (0, 1.0, 0.0, 10.0),
        (0, -1.0, 0.0, 0.0),
        (0, -1.0, 0.0, 10.0),
        (0, 1.0, 10.0, 10.0),
        (0, 100.0, 0.0, 10.0),
        (0, 0.01, 0.0, 10.0),
        (20_000, 1.0, 0.0, 10.0),
        (20_000, -1.0, 0.0, 10.0),
    ] {
        let (silence, gain, offset, outliers) = case;
        let mut filter = trained.clone();
        for _ in 0..silence {
            filter.update(&[T::ZERO; 2], T::ZERO).unwrap();
        }
        let [seen, truth] = [stream(1000..2500).with_outliers(outliers), truth(1000..2500)]
            .map(|data| data.map_targets(|_, d| d * gain + T::from(offset)));
        let db = error_db(&by_block(&mut filter, &seen)[500..], &truth.targets[500..]);
        // What is left of an old regime that is large beside the new signal takes longer to vanish.
        let allowance = 20.0 * gain.abs().recip().max(offset / 3.0).clamp(1.0, 10.0).log10();
        report.note::<T>(db < allowance - 25.0, format!("default, {case:?}: {db:.1} dB"));
    }
    report.finish();
}
