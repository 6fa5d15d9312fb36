use kaf_core::equalizer::{Equalizer, EqualizerConfig, EqualizerError, Method};
use kaf_core::{Complex, Scalar};
use serde_json::{Value, json};

use crate::support::{build_paper_link, build_qam_link, configure};

#[test]
fn saving_at_any_sample_gives_the_same_decisions() {
    let mut link = build_qam_link(600, 0.01, 1);
    link.received = link.received.iter().flat_map(|&sample| [sample, sample * 0.9, sample * 0.5]).collect();
    for method in [Method::Feedback, Method::Trellis] {
        let config = EqualizerConfig { samples_per_symbol: 3, max_delay: 20, ..configure(method) };
        let expected = link.build_equalizer(config, 100).equalize(&link.received).unwrap();
        let (mut equalizer, mut decisions) = (link.build_equalizer(config, 100), Vec::new());
        for chunk in link.received.chunks(257) {
            decisions.extend(equalizer.process(chunk).unwrap());
            equalizer = Equalizer::from_json(&equalizer.to_json().unwrap()).unwrap();
        }
        decisions.extend(equalizer.finish().unwrap());
        assert_eq!(decisions, expected, "{method}");
    }
}

#[test]
fn decisions_follow_the_samples_by_the_decision_delay() {
    let link = build_paper_link(400, 2).add_noise(0.1, 0.0);
    for method in [Method::Feedback, Method::Trellis, Method::Linear] {
        let mut equalizer = link.build_equalizer(EqualizerConfig { max_delay: 10, ..configure(method) }, 100);
        equalizer.process(&link.received[..111]).unwrap();
        let delay = equalizer.get_structure().unwrap().decision_delay;
        for (index, &sample) in link.received.iter().enumerate().skip(111) {
            let indices: Vec<u64> =
                equalizer.process(&[sample]).unwrap().iter().map(|decision| decision.index).collect();
            assert_eq!(indices, [(index - delay) as u64]);
        }
    }
}

/// The JSON pointer of every value of the equalizer's own fields, and of the first entry of each list.
fn list_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    match value {
        Value::Object(fields) if fields.get("format") != Some(&json!("kaf-model")) => {
            fields.iter().for_each(|(key, field)| list_pointers(field, format!("{pointer}/{key}"), pointers));
        }
        Value::Array(items) if !items.is_empty() => list_pointers(&items[0], format!("{pointer}/0"), pointers),
        _ => {}
    }
    pointers.push(pointer);
}

#[test]
fn damaged_file_never_causes_a_panic() {
    let link = build_paper_link(200, 3).add_noise(0.1, 0.0);
    for method in [Method::Feedback, Method::Trellis] {
        let mut equalizer = link.build_equalizer(EqualizerConfig { max_delay: 0, ..configure(method) }, 60);
        equalizer.process(&link.received[..100]).unwrap();
        let (saved, mut pointers): (Value, _) =
            (serde_json::from_str(&equalizer.to_json().unwrap()).unwrap(), Vec::new());
        list_pointers(&saved, String::new(), &mut pointers);
        let mut rejected_count = 0;
        for pointer in &pointers {
            for replacement in [json!(0), json!(5), json!(u64::MAX), json!(-1e300), json!([])] {
                let mut damaged = saved.clone();
                *damaged.pointer_mut(pointer).unwrap() = replacement;
                let result = Equalizer::from_json(&damaged.to_string())
                    .and_then(|mut loaded| loaded.equalize(&link.received[100..]));
                rejected_count += usize::from(result.is_err());
            }
        }
        assert!(rejected_count > pointers.len());
    }
}

#[test]
fn other_formats_versions_and_domains_are_rejected() {
    let json = build_paper_link(100, 4).build_equalizer(EqualizerConfig::default(), 100).to_json().unwrap();
    let get_message = |json: &str| Equalizer::<f64>::from_json(json).unwrap_err().to_string();
    assert!(get_message(&json.replace(r#""version":1"#, r#""version":2"#)).contains("version 2"));
    assert!(get_message(&json.replace("kaf-equalizer", "kaf-model")).contains("the format is `kaf-model`"));
    assert!(matches!(Equalizer::<Complex<f64>>::from_json(&json), Err(EqualizerError::Model(_))));
}

/// Loads a fixture that has processed the first 100 samples of a fixed link, and checks its decisions on 200 more.
fn assert_fixture_continues<T: Scalar>(mut equalizer: Equalizer<T>, method: Method) {
    // Each part of a symbol is the Legendre symbol, modulo 1009, of a multiple of the index plus an offset.
    let get_sign = |value: usize| if (0..1009).any(|root| root * root % 1009 == value % 1009) { 1.0 } else { -1.0 };
    let get_symbol = |index: usize| T::from_fn(|part| get_sign(37 * index + 500 * part));
    let receive = |k: usize| get_symbol(k) + get_symbol(k - 1) * 0.4 + T::from(0.05 * ((k * k) as f64).sin());
    let decisions = equalizer.equalize(&(100..300).map(receive).collect::<Vec<_>>()).unwrap();
    let structure = equalizer.get_structure().unwrap();
    assert_eq!((structure.method, decisions.len()), (method, 200 + structure.decision_delay));
    assert!(decisions.iter().all(|decision| decision.symbol == get_symbol(decision.index as usize)));
}

#[test]
fn version_1_files_still_load() {
    let real = Equalizer::<f64>::from_json(include_str!("fixtures/v1-trellis-real.json"));
    assert_fixture_continues(real.unwrap(), Method::Trellis);
    let complex = Equalizer::<Complex<f64>>::from_json(include_str!("fixtures/v1-feedback-complex.json"));
    assert_fixture_continues(complex.unwrap(), Method::Feedback);
}
