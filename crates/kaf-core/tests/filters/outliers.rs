//! Robust criteria, and the trackers that need no error scale.

use kaf_core::Scalar;

use crate::support::{Data, Report, Settings, by_block, error_db, every_filter, in_every_domain};

in_every_domain!(
    each_robust_variant_beats_its_plain_one,
    a_robust_tracker_ignores_outliers_of_any_size_in_any_units,
    a_robust_tracker_follows_an_abrupt_change,
    a_robust_tracker_follows_a_local_change,
    a_robust_tracker_survives_an_outlier_among_its_first_samples,
);

const TRACKER: &str = "width=1 regularization=0.01 forgetting=0.999 budget=50";

/// The error against the clean targets, from sample `start` on.
fn score<T: Scalar>(settings: &Settings, seen: &Data<T>, clean: &Data<T>, start: usize) -> f64 {
    error_db(&by_block(&mut settings.build(), seen)[start..], &clean.targets[start..])
}

fn plain() -> Settings {
    Settings::new("krls-t").with(TRACKER)
}

/// Each robust tracker with each case.
fn robust_with<C: Copy, const N: usize>(cases: [C; N]) -> impl Iterator<Item = (Settings, C)> {
    let trackers = ["robust-krls-t", "tracker agility=0.01 cutoff=3"].map(|text| Settings::new(text).with(TRACKER));
    trackers.into_iter().flat_map(move |settings| cases.map(|case| (settings.clone(), case)))
}

fn each_robust_variant_beats_its_plain_one<T: Scalar>() {
    let clean = Data::<T>::clean(23, 500, 1);
    // Large enough to matter even to the filters that model this system poorly.
    let seen = clean.clone().with_noise(0.05).with_outliers(30.0);
    for plain in every_filter().filter(Settings::takes_criterion) {
        let plain = plain.changing("budget=30 window=60");
        let plain_db = score(&plain, &seen, &clean, 250);
        for criterion in ["versoria tau=0.5", "versoria-like omega=0.25 tau=0.5 xi=0.3", "correntropy bandwidth=1.5"] {
            let robust = plain.with(&format!("criterion={criterion}"));
            let robust_db = score(&robust, &seen, &clean, 250);
            assert!(robust_db < plain_db - 0.5, "{robust}: {robust_db:.1} dB, plain {plain_db:.1} dB");
        }
    }
}

fn a_robust_tracker_ignores_outliers_of_any_size_in_any_units<T: Scalar>() {
    let mut report = Report::default();
    let clean = Data::<T>::clean(24, 1000, 1);
    let noisy = clean.clone().with_noise(0.05);
    let undisturbed = score(&plain(), &noisy, &clean, 500);
    for (robust, size) in robust_with([0.0, 3.0, 100.0, 1e8]) {
        let scores = [1e-9, 1.0, 1e9].map(|unit| {
            let rescale = |data: Data<T>| data.map_targets(|_, d| d * unit);
            score(&robust, &rescale(noisy.clone().with_outliers(size)), &rescale(clean.clone()), 500)
        });
        let is_unitless = scores.iter().all(|db| (db - scores[1]).abs() < 0.01);
        let line =
            format!("{}, outliers of {size:e}: {scores:.2?} dB, krls-t without {undisturbed:.2} dB", robust.name());
        report.note::<T>(is_unitless && scores[1] < undisturbed + 1.5, line);
    }
    report.finish();
}

fn a_robust_tracker_follows_an_abrupt_change<T: Scalar>() {
    let mut report = Report::default();
    for (robust, (gain, offset)) in robust_with([(-1.0, 0.0), (1.0, 5.0), (100.0, 0.0), (-1e6, 0.0)]) {
        let change = |t, d| if t < 700 { d } else { d * gain + T::from(offset) };
        let clean = Data::<T>::clean(25, 1700, 1);
        let (noisy, dirty) = (clean.clone().with_noise(0.05), clean.clone().with_noise(0.05).with_outliers(10.0));
        let [clean, noisy, dirty] = [clean, noisy, dirty].map(|data| data.map_targets(change));
        let (undisturbed, db) = (score(&plain(), &noisy, &clean, 1200), score(&robust, &dirty, &clean, 1200));
        let line = format!("{}, gain {gain}, offset {offset}: {db:.1} dB, krls-t {undisturbed:.1} dB", robust.name());
        report.note::<T>(db < undisturbed + 3.0, line);
    }
    report.finish();
}

/// Most errors stay small, so the new regime looks like outliers that keep coming at the same inputs.
fn a_robust_tracker_follows_a_local_change<T: Scalar>() {
    let mut report = Report::default();
    for (robust, height) in robust_with([1.0, 5.0, 30.0]) {
        let data = Data::<T>::compact(27, 2200, 1);
        // About a seventh of the inputs lie beyond the step.
        let x = |t: usize| data.inputs.row(t)[0].part(0) * (T::PARTS as f64).sqrt();
        let step = |t: usize| height / (1.0 + (4.0 - 6.0 * x(t)).exp());
        let clean = data.clone().map_targets(|t, d| if t < 700 { d } else { d + T::from(step(t)) });
        let noisy = clean.clone().with_noise(0.05);
        let (plain_db, db) = (score(&plain(), &noisy, &clean, 1200), score(&robust, &noisy, &clean, 1200));
        let line = format!("{}, local change of {height}: {db:.1} dB, krls-t {plain_db:.1} dB", robust.name());
        report.note::<T>(db < plain_db + 3.0, line);
    }
    report.finish();
}

fn a_robust_tracker_survives_an_outlier_among_its_first_samples<T: Scalar>() {
    let mut report = Report::default();
    let clean = Data::<T>::clean(26, 1000, 1);
    let noisy = clean.clone().with_noise(0.05);
    for (robust, at) in robust_with([0, 1, 2, 5]) {
        let seen = noisy.clone().map_targets(|t, d| if t == at { d + T::from(30.0) } else { d });
        let [db, undisturbed] = [&seen, &noisy].map(|data| score(&robust, data, &clean, 500));
        let line = format!("{}, outlier at {at}: {db:.1} dB, {undisturbed:.1} dB without it", robust.name());
        report.note::<T>(db < undisturbed + 3.0, line);
    }
    report.finish();
}
