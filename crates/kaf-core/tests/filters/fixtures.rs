//! Saved models of every released format version must load, and continue as if they had never stopped.
//!
//! A fixture is never regenerated. Each line of tests/models/v1-DOMAIN.jsonl is one saved model, and each line of
//! v2-DOMAIN.jsonl is a [`Fixture`]. After adding a filter, append its fixtures with
//! `cargo test -p kaf-core --test filters fixtures -- --ignored`.

use std::fs;

use kaf_core::catalogue::FILTERS;
use kaf_core::{AdaptiveFilter, Scalar};
use serde::{Deserialize, Serialize};

use crate::support::{Data, Settings, assert_close, by_sample, error_db, in_every_domain};

in_every_domain!(
    version_1_models_load_and_continue,
    version_2_models_load_and_continue,
    a_version_1_tracker_keeps_its_restart_level
);

/// Enough to overflow a budget of four.
const LEARNED_COUNT: usize = 9;

/// A saved model, and the real parts of its predictions on the samples that follow.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Fixture<T: Scalar> {
    model: AdaptiveFilter<T>,
    predictions: Vec<f64>,
}

/// Free of random numbers, whose sequence a new release of their crate may change.
fn create_samples<T: Scalar>(count: i32) -> Data<T> {
    Data::new((0..count).map(|t| {
        let wave = |rate: f64| T::from_fn(|part| 0.6 * (rate * f64::from(t + 1) * (1.0 + 0.3 * part as f64)).sin());
        let u = vec![wave(0.77), wave(1.83)];
        let d = u[0] * u[1] + u[0] + wave(2.9) * 0.1;
        (u, d)
    }))
}

fn get_path<T: Scalar>(prefix: &str) -> String {
    format!("{}/tests/models/{prefix}-{}.jsonl", env!("CARGO_MANIFEST_DIR"), T::DOMAIN)
}

fn read_fixtures<T: Scalar, F: serde::de::DeserializeOwned>(prefix: &str) -> Vec<F> {
    let text = fs::read_to_string(get_path::<T>(prefix)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}

/// Continues on `data`, and compares the predictions with the saved ones.
fn assert_continues<T: Scalar>(Fixture { model, predictions }: &mut Fixture<T>, data: &Data<T>) {
    let start = model.samples() as usize;
    let actual = by_sample(model, &data.slice(start..start + predictions.len() / T::PARTS));
    assert_close(&Vec::from_iter(actual.into_iter().flat_map(T::parts)), predictions, 1e-9, model.spec());
}

fn version_1_models_load_and_continue<T: Scalar>() {
    let (data, models) = (create_samples::<T>(40), read_fixtures::<T, AdaptiveFilter<T>>("v1"));
    assert_eq!(models.len(), 22);
    for mut model in models {
        assert_eq!(model.samples(), LEARNED_COUNT as u64);
        let mut converted = AdaptiveFilter::from_json(&model.to_json().unwrap()).unwrap();
        let uninterrupted = by_sample(&mut model.spec().build().unwrap(), &data);
        let continued = by_sample(&mut model, &data.slice(LEARNED_COUNT..data.len()));
        assert_close(&continued, &uninterrupted[LEARNED_COUNT..], 1e-9, model.spec());
        assert_eq!(by_sample(&mut converted, &data.slice(LEARNED_COUNT..data.len())), continued);
    }
}

/// Version 0.1.0 wrote this model and its predictions. It had restarted after the step in the targets.
fn a_version_1_tracker_keeps_its_restart_level<T: Scalar>() {
    let data = create_samples::<T>(700).map_targets(|t, d| if t < 40 { d } else { d + T::from_fn(|_| 500.0) });
    let mut fixture = read_fixtures::<T, Fixture<T>>("v1-restarted").remove(0);
    let model = AdaptiveFilter::from_json(&fixture.model.to_json().unwrap()).unwrap();
    assert_continues(&mut Fixture { model, predictions: fixture.predictions.clone() }, &data);
    assert_continues(&mut fixture, &data);
    let remaining = data.slice(fixture.model.samples() as usize..data.len());
    let error = error_db(&by_sample(&mut fixture.model, &remaining), &remaining.targets);
    assert!(error < -3.0, "{error:.1} dB");
}

fn version_2_models_load_and_continue<T: Scalar>() {
    let (data, fixtures) = (create_samples::<T>(200), read_fixtures::<T, Fixture<T>>("v2"));
    for entry in FILTERS {
        assert!(
            fixtures.iter().any(|fixture| fixture.model.spec().name() == entry.name),
            "{} has no fixture",
            entry.name
        );
    }
    fixtures.into_iter().for_each(|mut fixture| assert_continues(&mut fixture, &data));
}

fn append_missing<T: Scalar>() {
    let (data, fixtures) = (create_samples::<T>(200), read_fixtures::<T, Fixture<T>>("v2"));
    let mut text = fs::read_to_string(get_path::<T>("v2")).unwrap();
    let fixed_settings = Settings::all().map(|settings| {
        let structure = if settings.takes_kernel() { "kernel=gaussian-linear width=0.8" } else { "widely-linear=true" };
        let scaling = "input-offset=0.1 input-scale=1,2 target-offset=-0.2 target-scale=1.5";
        (settings.changing("budget=4 window=4 features=5").with(structure).with(scaling), LEARNED_COUNT)
    });
    // No scheduled review falls among the samples that are predicted, so the predictions depend on the state alone.
    let tuned_settings =
        ["tracker budget=4 tuning-window=40", "rls tuning-window=40"].map(|text| (Settings::new(text), 70));
    for (settings, learned_count) in fixed_settings.chain(tuned_settings) {
        let mut model = settings.build::<T>();
        if fixtures.iter().all(|fixture| fixture.model.spec() != model.spec()) {
            by_sample(&mut model, &data.slice(0..learned_count));
            let predictions = by_sample(&mut model.clone(), &data.slice(learned_count..learned_count + 8));
            let predictions = predictions.into_iter().flat_map(T::parts).collect();
            text += &(serde_json::to_string(&Fixture { model, predictions }).unwrap() + "\n");
        }
    }
    fs::write(get_path::<T>("v2"), text).unwrap();
}

#[test]
#[ignore = "writes the fixtures of new filters"]
fn append_missing_fixtures() {
    append_missing::<f64>();
    append_missing::<kaf_core::Complex<f64>>();
    append_missing::<kaf_quat::Quaternion>();
}
