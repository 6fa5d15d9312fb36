//! Predictions against reference vectors: dense solutions of the defining equations, and the output
//! of KAFBOX (github.com/steven2358/kafbox, commit 694cf94). Each case names its source.

use std::collections::BTreeMap;

use kaf_core::{Complex, Filter, FilterSpec, Inputs, Scalar, Value};
use kaf_quat::Quaternion;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    inputs: Vec<Vec<Vec<f64>>>,
    targets: Vec<Vec<f64>>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    filter: String,
    parameters: BTreeMap<String, Value>,
    predictions: Vec<Vec<f64>>,
}

fn values<T: Scalar>(parts: &[Vec<f64>]) -> Vec<T> {
    parts.iter().map(|parts| T::from_fn(|index| parts[index])).collect()
}

fn check<T: Scalar>(json: &str) {
    let reference: Reference = serde_json::from_str(json).unwrap();
    let inputs = Inputs::from_rows(reference.inputs.iter().map(|input| values::<T>(input))).unwrap();
    let targets = values::<T>(&reference.targets);
    assert!(!reference.cases.is_empty());

    for case in reference.cases {
        let mut spec = FilterSpec::new(&case.filter).unwrap();
        case.parameters.into_iter().for_each(|(name, value)| spec.set(&name, value).unwrap());
        let expected = values::<T>(&case.predictions);

        let mut filter = spec.build::<T>().unwrap();
        let (mut predicted, mut by_sample) = (Vec::new(), Vec::new());
        for (input, &target) in inputs.iter().zip(&targets) {
            predicted.push(filter.predict(input).unwrap());
            by_sample.push(filter.update(input, target).unwrap().prediction);
        }
        filter.reset();
        let by_block = filter.update_block(&inputs, &targets).unwrap().iter().map(|step| step.prediction).collect();

        for (how, ours) in [("predict", predicted), ("update", by_sample), ("update_block", by_block)] {
            assert_eq!(ours.len(), expected.len());
            for (index, (&ours, &theirs)) in ours.iter().zip(&expected).enumerate() {
                assert!(
                    (ours - theirs).norm_sqr().sqrt() < 1e-8,
                    "{spec}, {how}, sample {index}: {ours} is not {theirs}"
                );
            }
        }
    }
}

#[test]
fn real() {
    check::<f64>(include_str!("../reference/real.json"));
}

#[test]
fn more_real() {
    check::<f64>(include_str!("../reference/more.json"));
}

#[test]
fn complex() {
    check::<Complex<f64>>(include_str!("../reference/complex.json"));
}

#[test]
fn quaternion() {
    check::<Quaternion>(include_str!("../reference/quaternion.json"));
}
