//! kaf-sim against independent truth, through its public API.

mod bayes;
#[cfg(feature = "charts")]
mod charts;
mod experiments;
mod own_filters;
mod receivers;
mod refusals;
mod signals;
mod statistics;

use kaf_sim::rand::SeedableRng;
use kaf_sim::{Experiment, Random};
use serde_json::{Value, json};

fn random() -> Random {
    Random::seed_from_u64(7)
}

/// A small equalization study with `changes`, each a JSON pointer and its new value.
fn study_json(changes: &[(&str, Value)]) -> String {
    let mut study = json!({
        "runs": 4,
        "scenario": {
            "source": "binary",
            "channel": [{"fir": [1, 0.5]}, {"polynomial": [1, -0.9]}],
            "noise": {"sum": [{"gaussian": {"power": 0.05}}, {"bernoulli": {"power": 0.05}}]},
            "task": {"equalize": {"taps": 4, "delay": 2}},
            "samples": 100,
            "test-samples": 50
        },
        "filters": [{"label": "KRLS", "filter": "krls", "width": 0.7, "regularization": 0.45}]
    });
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        study.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    study.to_string()
}

fn study(changes: &[(&str, Value)]) -> Experiment {
    Experiment::from_json(&study_json(changes)).unwrap()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
