//! Saving and loading.

use kaf_core::{AdaptiveFilter, Complex, Error, Filter, Scalar};
use serde_json::{Value, json};

use crate::support::{Data, Settings, by_block, by_sample, every_filter, in_every_domain, refused};

in_every_domain!(a_loaded_filter_continues_bit_for_bit, a_damaged_file_is_an_error_or_a_filter_that_never_gives_nan);

fn saved<T: Scalar>(settings: &Settings, samples: usize) -> String {
    let mut filter = settings.build::<T>();
    by_sample(&mut filter, &Data::noisy(60, samples));
    filter.to_json().unwrap()
}

fn a_loaded_filter_continues_bit_for_bit<T: Scalar>() {
    let data = Data::<T>::noisy(61, 190).with_outliers(5.0);
    let variants = every_filter().flat_map(|s| {
        let robust = if s.takes_criterion() { "criterion=versoria tau=0.5" } else { "" };
        [s.with(robust).with("input-offset=0.1 input-scale=2,3 target-offset=-1 target-scale=4"), s]
    });
    for settings in variants {
        let mut filter = settings.build();
        for edge in [0, 1, 2, 9, 12, 20, 45, 150, 190].windows(2) {
            let (json, part) = (filter.to_json().unwrap(), data.slice(edge[0]..edge[1]));
            let mut loaded = AdaptiveFilter::<T>::from_json(&json).unwrap();
            assert!(loaded.to_json().unwrap() == json, "{settings}, after {} samples", edge[0]);
            let [ours, theirs] = [&mut filter, &mut loaded].map(|filter| {
                let learn = if edge[0] % 2 == 0 { by_sample } else { by_block };
                (filter.predict_block(&part.inputs).unwrap(), learn(filter, &part), filter.to_json().unwrap())
            });
            assert!(ours == theirs, "{settings}, after {} samples", edge[0]);
        }
    }
}

/// The JSON pointers of a value and its descendants, with only the first and last item of each array.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) if !items.is_empty() => [0, items.len() - 1].map(|i| (i.to_string(), &items[i])).into(),
        _ => vec![],
    };
    children.into_iter().flat_map(|(key, child)| pointers(child, format!("{at}/{key}"))).chain([at.clone()]).collect()
}

fn a_damaged_file_is_an_error_or_a_filter_that_never_gives_nan<T: Scalar>() {
    let data = Data::<T>::noisy(62, 6);
    for settings in every_filter() {
        let model: Value = serde_json::from_str(&saved::<T>(&settings.changing("budget=4 window=4"), 7)).unwrap();
        for pointer in pointers(&model, String::new()) {
            let load = |damage: &Value| {
                let mut model = model.clone();
                *model.pointer_mut(&pointer).unwrap() = damage.clone();
                AdaptiveFilter::<T>::from_json(&model.to_string())
            };
            let mut malformed = vec![json!(null), json!("text"), json!({})];
            if let Some(Value::Array(items)) = model.pointer(&pointer).filter(|value| **value != json!([])) {
                malformed.extend([json!(items[1..]), json!([&items[..], &items[..1]].concat())]);
            }
            for damage in &malformed {
                assert!(matches!(load(damage), Err(Error::Model(_))), "{settings}: {pointer} = {damage} loads");
            }
            // Another number may well describe a valid filter.
            for damage in [json!(0), json!(-1), json!(3), json!(1e-300), json!(1e300), json!(u64::MAX)] {
                let Ok(mut filter) = load(&damage) else { continue };
                let outputs =
                    data.iter().flat_map(|(u, d)| [filter.predict(u), filter.update(u, d).map(|step| step.prediction)]);
                assert!(outputs.flatten().flat_map(T::parts).all(f64::is_finite), "{settings}: {pointer} = {damage}");
            }
        }
    }
}

#[test]
fn a_cut_or_incomplete_file_is_an_error() {
    for settings in every_filter() {
        let json = saved::<f64>(&settings, 15);
        let mut filter = settings.build::<f64>();
        by_sample(&mut filter, &Data::noisy(63, 3));
        for length in (0..json.len()).step_by(97) {
            assert!(matches!(refused(&mut filter, |f| f.restore(&json[..length])), Error::Model(_)));
        }
        let model: Value = serde_json::from_str(&json).unwrap();
        for parent in ["", "/state"] {
            for key in model.pointer(parent).unwrap().as_object().unwrap().keys() {
                let mut model = model.clone();
                model.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
                let error = refused(&mut filter, |f| f.restore(&model.to_string()));
                assert!(error.to_string().contains(key), "{settings} without {key}: {error}");
            }
        }
    }
}

#[test]
fn a_newer_file_is_refused_for_its_version() {
    let json = saved::<f64>(&Settings::new("krls width=1"), 3);
    let newer = json.replace(r#""version":2"#, r#""version":3,"added-later":true"#);
    let error = AdaptiveFilter::<f64>::from_json(&newer).unwrap_err().to_string();
    assert!(error.contains("version 3") && error.contains("newer"), "{error}");
}

#[test]
fn a_file_for_another_domain_or_filter_is_refused() {
    let json = saved::<f64>(&Settings::new("krls width=1"), 4);
    let error = AdaptiveFilter::<Complex<f64>>::from_json(&json).unwrap_err().to_string();
    assert!(error.contains("real") && error.contains("complex"), "{error}");
    refused(&mut Settings::new("krls width=2").build::<f64>(), |f| f.restore(&json));
}

#[test]
fn serde_reads_and_checks_the_same_format() {
    let json = saved::<f64>(&Settings::new("krls-t width=1"), 9);
    let filter: AdaptiveFilter = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&filter).unwrap(), json);
    assert!(serde_json::from_str::<AdaptiveFilter>(&json.replace(r#""dimension":2"#, r#""dimension":3"#)).is_err());
}
