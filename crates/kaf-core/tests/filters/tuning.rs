//! Settings chosen from data.

use std::convert::identity;

use kaf_core::catalogue::{FILTERS, SCALING};
use kaf_core::{AdaptiveFilter, Error, Filter, FilterSpec, Gaussian, Inputs, Scalar, Tracker};

use crate::support::{Data, Settings, by_block, error_db, in_every_domain};

in_every_domain!(
    the_default_is_as_good_as_settings_made_for_the_data,
    units_and_offsets_do_not_matter,
    outliers_do_not_matter,
    rare_large_targets_are_learned_if_they_are_real,
    a_run_of_error_codes_is_forgotten,
    a_step_in_the_level_is_followed,
    a_constant_column_does_not_matter,
    scant_or_constant_data_still_gives_a_filter,
);

const WARM_UP: usize = 400;
const SAMPLES: usize = 1000;

fn tune<T: Scalar>(spec: &FilterSpec, data: &Data<T>) -> FilterSpec {
    let head = data.slice(0..WARM_UP.min(data.len()));
    spec.tuned(&head.inputs, &head.targets).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

/// The samples with noise, and without.
type Pair<T> = [Data<T>; 2];

/// The error against the clean targets over the second half, after `change` is made to the samples.
/// It is the mean of two draws.
fn score<T: Scalar>(spec: &FilterSpec, change: impl Fn(Pair<T>) -> Pair<T>) -> f64 {
    let of_draw = |seed| {
        let clean = Data::compact(seed, SAMPLES, 2);
        let [seen, clean] = change([clean.clone().with_noise(0.1), clean]);
        let predictions = by_block(&mut tune(spec, &seen).build().unwrap(), &seen);
        error_db(&predictions[SAMPLES / 2..], &clean.targets[SAMPLES / 2..])
    };
    (of_draw(70) + of_draw(71)) / 2.0
}

/// How many decibels the default filter loses by `change`.
fn loss<T: Scalar>(change: impl Fn(Pair<T>) -> Pair<T>) -> f64 {
    let spec = FilterSpec::recommended();
    let (before, after) = (score::<T>(&spec, identity), score(&spec, change));
    println!("{}: {before:.2} dB, then {after:.2} dB", T::DOMAIN);
    after - before
}

fn the_default_is_as_good_as_settings_made_for_the_data<T: Scalar>() {
    let ours = score::<T>(&FilterSpec::recommended(), identity);
    for width in [0.5, 1.0, 2.0, 4.0] {
        for noise in [1e-3, 1e-2] {
            let settings = Settings::new(&format!("krls-t forgetting=1 width={width} regularization={noise}"));
            let theirs = score::<T>(&settings.spec().unwrap(), identity);
            assert!(ours < theirs + 2.0, "{ours:.1} dB, but {theirs:.1} dB with {settings}");
        }
    }
}

fn units_and_offsets_do_not_matter<T: Scalar>() {
    let convert = |x: T, unit: f64, offset: f64| (x + T::from_fn(|part| offset * (1.0 + part as f64))) * unit;
    let loss = loss::<T>(|both| {
        both.map(|data| {
            let row = |u: &[T]| vec![convert(u[0], 1e-7, 300.0), convert(u[1], 1e5, -1e4)];
            Data::new(data.iter().map(|(u, d)| (row(u), convert(d, 1e-9, 1e3))))
        })
    });
    assert!(loss.abs() < 0.1, "{loss} dB");
}

fn outliers_do_not_matter<T: Scalar>() {
    let in_targets = loss::<T>(|[seen, clean]| [seen.with_outliers(1e3), clean]);
    let in_inputs = loss::<T>(|[seen, clean]| {
        let gain = |t: usize| if t < WARM_UP && t % 100 == 50 { 1e4 } else { 1.0 };
        [Data::new(seen.iter().enumerate().map(|(t, (u, d))| (vec![u[0] * gain(t), u[1]], d))), clean]
    });
    assert!(in_targets < 2.0 && in_inputs < 2.0, "{in_targets} dB in the targets, {in_inputs} dB in the inputs");
}

fn rare_large_targets_are_learned_if_they_are_real<T: Scalar>() {
    // A dead zone, which a sixth of the inputs leave.
    let clean = Data::<T>::new((0..SAMPLES).map(|t| {
        let x = (0.7 * (t * t) as f64).sin();
        (vec![T::from(x)], T::from_fn(|_| if x.abs() < 0.25 { 1.0 - 16.0 * x * x } else { 0.0 }))
    }));
    let spec = FilterSpec::recommended();
    let db = score::<T>(&spec, |_| [clean.clone().with_noise(1e-3), clean.clone()]);
    assert!(db < -20.0, "{db} dB");
    let spoiled = Data::<T>::compact(78, WARM_UP, 2).with_noise(0.1).with_outliers(10.0);
    assert_eq!(tune(&spec, &spoiled).get("cutoff"), Some(&3.0.into()));
}

#[test]
fn the_rarer_of_two_symbols_is_no_outlier() {
    for threshold in [0.3, 0.6, 0.9] {
        let inputs = (0..SAMPLES).map(|t| (0.7 * (t * t) as f64).sin());
        let data = Data::new(inputs.map(|x| (vec![x], f64::from(x > threshold))));
        let db = score::<f64>(&FilterSpec::recommended(), |_| [data.clone(), data.clone()]);
        assert!(db < -12.0, "{db} dB with the threshold {threshold}");
    }
}

fn a_step_in_the_level_is_followed<T: Scalar>() {
    let score = |step: f64, during: std::ops::Range<usize>| {
        let shift = |t: usize, d: T| if during.contains(&t) { d + T::from(step) } else { d };
        let clean = Data::<T>::compact(80, 2 * SAMPLES, 2).map_targets(shift);
        let seen = clean.clone().with_noise(0.1);
        let mut filter = tune(&FilterSpec::recommended(), &seen).build().unwrap();
        by_block(&mut filter, &seen.slice(0..3 * SAMPLES / 2));
        let filter = AdaptiveFilter::<T>::from_json(&filter.to_json().unwrap()).unwrap();
        let late = clean.slice(3 * SAMPLES / 2..2 * SAMPLES);
        late.iter().map(|(u, d)| (d - filter.predict(u).unwrap()).norm_sqr()).sum::<f64>()
    };
    let steady = score(0.0, 0..0);
    for (step, during) in [(30.0, 450..usize::MAX), (1e4, 450..usize::MAX), (30.0, 450..490)] {
        let error = score(step, during.clone());
        assert!(error < 2.5 * steady, "{error} after a step of {step} over {during:?}, but {steady} without");
    }
}

fn a_run_of_error_codes_is_forgotten<T: Scalar>() {
    let clean = Data::<T>::compact(79, 2 * SAMPLES, 2);
    let score = |codes: std::ops::Range<usize>| {
        let seen =
            clean.clone().with_noise(0.1).map_targets(|t, d| if codes.contains(&t) { T::from(-9999.0) } else { d });
        let mut filter = tune(&FilterSpec::recommended(), &seen).build().unwrap();
        let mut predictions = Vec::new();
        // Saving and loading more often than a restart takes shows that its evidence is saved.
        for start in (0..seen.len()).step_by(25) {
            predictions.extend(by_block(&mut filter, &seen.slice(start..start + 25)));
            filter = AdaptiveFilter::from_json(&filter.to_json().unwrap()).unwrap();
        }
        error_db(&predictions[3 * SAMPLES / 2..], &clean.targets[3 * SAMPLES / 2..])
    };
    let without = score(0..0);
    for codes in [185..225, 150..250, 450..550] {
        let with = score(codes.clone());
        assert!(with < without + 4.0, "{without} dB, but {with} dB with codes at {codes:?}");
    }
}

#[test]
fn a_linear_warm_up_leaves_a_filter_that_follows_a_change() {
    let source = Data::<f64>::compact(80, 4 * SAMPLES, 2);
    let clean = Data::new(
        source
            .iter()
            .enumerate()
            .map(|(t, (u, _))| (u.to_vec(), if t < SAMPLES { u[0] + 0.5 * u[1] } else { 0.9 * u[1] - 0.2 * u[0] })),
    );
    let seen = clean.clone().with_noise(0.01);
    let predictions = by_block(&mut tune(&FilterSpec::recommended(), &seen).build().unwrap(), &seen);
    let db = error_db(&predictions[2 * SAMPLES..], &clean.targets[2 * SAMPLES..]);
    assert!(db < -35.0, "{db} dB");
}

fn a_constant_column_does_not_matter<T: Scalar>() {
    let widen = |data: Data<T>| Data::new(data.iter().map(|(u, d)| (vec![u[0], T::from(1013.3), u[1]], d)));
    let loss = loss(|both| both.map(widen));
    assert!(loss < 0.5, "{loss} dB");
}

fn scant_or_constant_data_still_gives_a_filter<T: Scalar>() {
    let data = Data::<T>::noisy(71, 200);
    let create_constant = |value: f64| data.map_inputs(|_| value.into()).map_targets(|_, _| value.into());
    let warm_ups = [0, 1, 2, 3].map(|count| data.slice(0..count)).into_iter().chain([0.0, 0.7].map(create_constant));
    for (index, warm_up) in warm_ups.enumerate() {
        // With nothing to choose from, every filter gets valid settings, and the default still beats the mean.
        for entry in FILTERS {
            let tuned = tune(&FilterSpec::new(entry.name).unwrap(), &warm_up);
            assert!(!tuned.needs_tuning() && tuned.build::<T>().is_ok(), "warm-up {index}: {tuned}");
        }
        let tuned = tune(&FilterSpec::recommended(), &warm_up);
        let db = error_db(&by_block(&mut tuned.build().unwrap(), &data)[100..], &data.targets[100..]);
        assert!(db < -3.0, "warm-up {index}: {db} dB with {tuned}");
    }
}

#[test]
fn what_the_user_sets_is_kept() {
    let data = Data::<f64>::noisy(72, 100).map_inputs(|x| 50.0 * x + 7.0);
    let specs = Settings::all().map(|settings| settings.spec().unwrap());
    let partly_set = [("width", 0.123), ("regularization", 0.456), ("forgetting", 0.9), ("target-scale", 3.0)];
    for spec in specs.chain(partly_set.map(|(name, value)| FilterSpec::recommended().with(name, value).unwrap())) {
        let tuned = tune(&spec, &data);
        for (name, value) in spec.settings().filter(|(_, value)| **value != "auto".into()) {
            assert_eq!(tuned.get(name), Some(value), "{name} of {spec}");
        }
    }
}

#[test]
fn an_unscaled_filter_takes_its_width_from_the_data() {
    let data = Data::<f64>::noisy(73, 200);
    for name in ["klms", "knlms", "krmvlc", "ald-krls", "sw-krls", "krls-t"] {
        let spec = FilterSpec::new(name).unwrap().with("scaling", "none").unwrap();
        let [plain, converted] = [data.clone(), data.map_inputs(|x| 1e3 * (x + 50.0))].map(|data| {
            let tuned = tune(&spec, &data);
            let mut maps = SCALING.iter().filter(|parameter| parameter.name != "scaling");
            assert!(maps.all(|parameter| tuned.get(parameter.name).is_none()), "{tuned}");
            tuned.get("width").unwrap().as_number().unwrap()
        });
        assert!((converted / plain / 1e3 - 1.0).abs() < 0.1, "{name}: widths {plain} and {converted}");
    }
}

#[test]
fn a_filter_is_scaled_and_tuned_until_a_setting_has_units() {
    for (text, is_scaled) in [
        ("tracker", true),
        ("krls capacity=99", true),
        ("klms step=auto", true),
        ("krls kernel=laplacian", false),
        ("krmvlc tau=0.1", false),
        ("rls regularization=1", false),
        ("rls target-scale=1", false),
        ("lms scaling=none", false),
    ] {
        let filter = text.parse::<FilterSpec>().unwrap().build::<f64>().unwrap();
        assert_eq!(filter.spec().get("scaling") == Some(&"auto".into()), is_scaled, "{text}");
    }
}

#[test]
fn the_choice_can_be_pinned_as_text_or_json() {
    let data = Data::<f64>::noisy(74, 100);
    let tuned = tune(&FilterSpec::recommended(), &data);
    assert_eq!(tuned.to_string().parse::<FilterSpec>().unwrap(), tuned);
    assert_eq!(serde_json::from_str::<FilterSpec>(&serde_json::to_string(&tuned).unwrap()).unwrap(), tuned);
    assert_eq!(tune(&tuned, &Data::<f64>::noisy(75, 50)), tuned);
}

#[test]
fn a_builder_tunes_as_a_spec_does() {
    let data = Data::<f64>::noisy(76, 100);
    let filter = Tracker::builder(Gaussian::new(1.5).unwrap()).build_tuned(&data.inputs, &data.targets).unwrap();
    let expected = tune(&"tracker width=1.5".parse().unwrap(), &data).build::<f64>().unwrap();
    assert_eq!(filter.spec(), expected.spec());
}

#[test]
fn a_delay_longer_than_the_warm_up_still_gives_a_filter() {
    let data = Data::<f64>::noisy(77, 40);
    for delay in [1, 24, 39, 40, usize::MAX] {
        let tuned = FilterSpec::recommended().tuned_with_delay(&data.inputs, &data.targets, delay).unwrap();
        assert!(tuned.build::<f64>().is_ok(), "delay {delay}: {tuned}");
    }
}

#[test]
fn a_bad_sample_is_named() {
    let inputs = Inputs::embed(&[1.0, 2.0, 3.0], 2).unwrap();
    let spec = FilterSpec::recommended();
    assert!(matches!(spec.tuned(&inputs, &[0.0, f64::NAN, 0.0]), Err(Error::Sample { index: 1, .. })));
    assert_eq!(spec.tuned(&inputs, &[0.0]), Err(Error::Length { inputs: 3, targets: 1 }));
}
