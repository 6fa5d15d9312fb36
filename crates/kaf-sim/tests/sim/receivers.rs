use kaf_sim::{Channel, Complex, Pulse, ReceiverExperiment, ReceiverOutcome, Source, Stage, mean_power};
use serde_json::{Value, json};

use crate::{assert_near, random};

fn run_experiment(experiment: Value) -> kaf_sim::Result<ReceiverOutcome> {
    ReceiverExperiment::from_json(&experiment.to_string())?.run()
}

fn get_error_rate(outcome: &ReceiverOutcome, curve: usize, point: usize) -> f64 {
    outcome.curves[curve].points[point].error_rates.estimate().unwrap().value
}

fn build_direct(label: &str, settings: Value) -> Value {
    let mut direct = json!({"taps": 1, "delay": 0, "filter": {"filter": "rls", "regularization": 0.01}});
    direct.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    json!({"label": label, "receiver": {"direct": direct}})
}

#[test]
fn constellation_sources_have_unit_power() {
    for name in ["pam4", "psk8", "qam64"] {
        let symbols = Source::Constellation(name.into()).generate::<Complex<f64>>(20_000, &mut random()).unwrap();
        assert_near(mean_power(&symbols), 1.0, 0.02);
    }
    assert!(Source::Constellation("qpsk".into()).generate::<f64>(1, &mut random()).is_err());
}

#[test]
fn matched_filter_restores_the_symbols() {
    let symbols = Source::Binary.generate::<f64>(400, &mut random()).unwrap();
    // With a roll-off of 0.25, a sample falls on each singularity of the pulse's formula.
    let pulse = Pulse { samples_per_symbol: 4, roll_off: 0.25, span: 16 };
    let signal = pulse.modulate(&symbols).unwrap();
    assert_near(mean_power(&signal), 1.0, 0.01);
    for (sample, symbol) in
        pulse.apply_matched_filter(&signal).unwrap().iter().step_by(4).zip(&symbols).skip(16).take(350)
    {
        assert_near(*sample, *symbol, 0.005);
    }
}

#[test]
fn amplifiers_and_carrier_offset_follow_their_formulas() {
    let (x, apply) = (Complex::new(0.0, 2.0), |stage, x| Channel::new([stage]).apply(&[Complex::ZERO, x]).unwrap());
    for (stage, gain) in [
        (Stage::Rapp { level: 1.0, smoothness: 2.0 }, Complex::from(17f64.powf(-0.25))),
        (Stage::Rapp { level: 4.0, smoothness: 1.0 }, Complex::from(1.25f64.powf(-0.5))),
        (Stage::Rapp { level: 1.0, smoothness: 1e4 }, Complex::from(0.5)),
        (Stage::Saleh { alpha: 2.0, beta: 1.0 }, Complex::from(0.4)),
        (Stage::AmPm { alpha: 0.3, beta: 0.25 }, Complex::cis(0.6)),
        (Stage::CarrierOffset { frequency: -0.1 }, Complex::cis(-0.1)),
    ] {
        let output = apply(stage, x);
        assert_near(output[0].norm() + (output[1] - gain * x).norm(), 0.0, 1e-12);
    }
    assert!(Channel::new([Stage::CarrierOffset { frequency: 0.1 }]).apply(&[1.0]).is_err());
}

#[test]
fn every_receiver_matches_theory_on_a_memoryless_link() {
    let mut experiment = json!({
        "runs": 4,
        "link": {"constellation": "pam4", "training-length": 500, "symbols": 5000},
        "sweep": {"snr-db": [10.0 * 5f64.log10(), 10.0 * 20f64.log10()]},
        "receivers": [
            {"label": "known", "receiver": "known-channel"},
            {"label": "kaf", "receiver": {"equalizer": {}}},
            build_direct("linear", json!({}))
        ]
    });
    let outcome = run_experiment(experiment.clone()).unwrap();
    // The SER is 1.5 Q(√(SNR/5)).
    for curve in 0..3 {
        assert_near(get_error_rate(&outcome, curve, 0), 0.238, 0.03);
        assert_near(get_error_rate(&outcome, curve, 1), 0.0341, 0.005);
    }
    experiment["measure"] = json!("bit-error-rate");
    assert_near(get_error_rate(&run_experiment(experiment).unwrap(), 0, 1), get_error_rate(&outcome, 0, 1) / 2.0, 1e-4);
}

#[test]
fn search_finds_the_delay_and_volterra_terms_invert_an_amplifier() {
    let mut volterra = build_direct("Volterra", json!({"volterra-taps": 1}));
    volterra["search"] = json!({"delay": [0, 1, 2], "regularization": [1000, 0.01]});
    let outcome = run_experiment(json!({
        "runs": 2,
        "link": {
            "constellation": "qam16", "channel": [{"fir": [0, 1]}, {"am-pm": {"alpha": 0.6, "beta": 0}}],
            "snr-db": 28, "training-length": 300, "symbols": 2000
        },
        "receivers": [build_direct("linear", json!({"delay": 1})), volterra]
    }))
    .unwrap();
    assert_eq!(outcome.curves[1].points[0].chosen, "delay=1 regularization=0.01");
    assert!(10.0 * get_error_rate(&outcome, 1, 0) < get_error_rate(&outcome, 0, 0));
}

#[test]
fn runs_without_a_detected_preamble_are_reported() {
    let outcome = run_experiment(json!({
        "runs": 3,
        "link": {"constellation": "bpsk", "snr-db": -40, "training-length": 50, "symbols": 50},
        "receivers": [{"label": "kaf", "receiver": {"equalizer": {}}}]
    }))
    .unwrap();
    assert!(outcome.to_string().contains("(3 failed)"), "{outcome}");
}

#[test]
fn invalid_experiments_are_rejected() {
    for (pointer, value, message) in [
        ("/link/constellation", json!("qam32"), "`qam32` is not one of"),
        ("/link/symbols", json!(1e12), "`symbols` is 1000000000000"),
        ("/link/channel", json!([{"carrier-offset": {"frequency": 0.1}}]), "without a pulse or a carrier offset"),
        ("/link/channel", json!([{"fir": vec![1; 8]}]), "must be from 1 to 7"),
        ("/receivers/0/search", json!({"taps": [1]}), "has no settings"),
        ("/receivers/0/receiver", json!({"equalizer": {"metod": "auto"}}), "unknown field `metod`"),
    ] {
        let mut experiment = json!({
            "link": {"constellation": "qpsk", "channel": [], "snr-db": 10, "training-length": 50, "symbols": 50},
            "receivers": [{"label": "known", "receiver": "known-channel", "search": {}}]
        });
        *experiment.pointer_mut(pointer).unwrap() = value;
        let error = run_experiment(experiment).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
