use kaf_core::equalizer::{Constellation, Equalizer, EqualizerConfig, Hyperparameters, Method, Viterbi};
use kaf_core::nalgebra::{DMatrix, DVector};
use kaf_core::{Complex, FilterSpec, Gaussian, Scalar, SwKrls};
use kaf_quat::Quaternion;

use crate::support::{PAPER_TAPS, TestLink, build_paper_link, build_qam_link, configure, distort_quadratically};

/// The errors of the Viterbi algorithm on the paper's channel, with `metric` as a function of the squared residual.
fn count_known_channel_errors(link: &TestLink<f64>, metric: impl Fn(f64) -> f64) -> usize {
    let patterns = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
    let means = patterns.map(|[new, old]| distort_quadratically(PAPER_TAPS[0] * new + PAPER_TAPS[1] * old));
    let mut viterbi = Viterbi::new(2, 2, link.received.len()).unwrap();
    link.received.iter().for_each(|sample| viterbi.step(&means.map(|mean| metric((sample - mean).powi(2)))));
    viterbi.decode_labels().iter().zip(&link.symbols).filter(|&(&label, &symbol)| [-1.0, 1.0][label] != symbol).count()
}

#[test]
fn auto_approaches_the_known_channel() {
    for seed in 0..3 {
        let link = build_paper_link(10_000, seed).add_noise(0.1f64.sqrt(), 0.0);
        let (errors, reference) =
            (link.measure_errors(Method::Auto, 100), count_known_channel_errors(&link, |square| square));
        assert!(errors as f64 <= 1.15 * reference as f64, "{errors} against {reference}");
    }
}

#[test]
fn branch_metric_suits_impulsive_noise() {
    for seed in 0..3 {
        let link = build_paper_link(10_000, seed).add_noise(0.02f64.sqrt(), 0.03);
        let reference = count_known_channel_errors(&link, |square| (square / 0.08).ln_1p());
        let errors = link.measure_errors(Method::Auto, 100);
        assert!(errors as f64 <= 1.25 * reference as f64, "{errors} against {reference}");
        assert!(errors < count_known_channel_errors(&link, |square| square));
    }
}

/// The errors of a DFE with 8 precursors and 12 feedback taps, fitted by least squares to all the true symbols.
fn count_ideal_dfe_errors(link: &TestLink<f64>) -> usize {
    let times = 12..link.symbols.len() - 8;
    let get_entry =
        |symbols: &[f64], k: usize, tap: usize| if tap <= 8 { link.received[k + tap] } else { symbols[k + 8 - tap] };
    let regressors = DMatrix::from_fn(times.len(), 21, |row, tap| get_entry(&link.symbols, times.start + row, tap));
    let correlation = regressors.tr_mul(&DVector::from_column_slice(&link.symbols[times.clone()]));
    let weights = regressors.tr_mul(&regressors).cholesky().unwrap().solve(&correlation);
    let mut decisions = link.symbols.clone();
    for k in times {
        decisions[k] = link.constellation.slice((0..21).map(|tap| weights[tap] * get_entry(&decisions, k, tap)).sum());
    }
    decisions.iter().zip(&link.symbols).filter(|(decision, symbol)| decision != symbol).count()
}

#[test]
fn auto_matches_an_ideal_dfe_on_linear_channels() {
    let long_taps: Vec<f64> = (0..12).map(|lag| 0.7f64.powi(lag)).collect();
    for (taps, deviation, method, max_ratio) in
        [(&[0.407, 0.815, 0.407][..], 0.25, Method::Trellis, 1.0), (&long_taps, 0.38, Method::Feedback, 1.25)]
    {
        let link = TestLink::from_name("pam4", taps, 20_000, 1).add_noise(deviation, 0.0);
        let mut equalizer = link.build_equalizer(EqualizerConfig::default(), 500);
        let (errors, reference) =
            (link.count_errors(&equalizer.equalize(&link.received).unwrap()), count_ideal_dfe_errors(&link));
        assert!(errors as f64 <= max_ratio * reference as f64, "{errors} against {reference}");
        assert_eq!(equalizer.get_structure().unwrap().method, method);
    }
}

#[test]
fn kernel_stage_cancels_amplifier_distortion() {
    let link = TestLink::from_name("qam16", &[Complex::ONE], 4000, 1)
        .map(|_, x| x * Complex::cis(0.03 * x.norm_sqr()) / (1.0 + 0.03 * x.norm_sqr()))
        .add_noise(0.12, 0.0);
    let (feedback, linear) = (link.measure_errors(Method::Feedback, 400), link.measure_errors(Method::Linear, 400));
    assert!(linear > 100 && 10 * feedback < linear, "{feedback} against {linear}");
}

#[test]
fn feedback_opens_an_eye_that_no_linear_filter_can() {
    let link = build_paper_link(4000, 1).add_noise(0.1f64.sqrt(), 0.0);
    let (feedback, linear) = (link.measure_errors(Method::Feedback, 300), link.measure_errors(Method::Linear, 300));
    assert!(2 * feedback < linear, "{feedback} against {linear}");
}

#[test]
fn delay_gain_and_carrier_offset_are_measured() {
    for (method, delay, gain, offset) in [(Method::Feedback, 0, 1e-6, 0.004), (Method::Trellis, 777, 3e4, -0.08)] {
        let link = build_qam_link(3000, offset, 2).map(|_, x| x * gain).delay(delay);
        let mut equalizer = link.build_equalizer(configure(method), 300);
        assert_eq!(link.count_errors(&equalizer.equalize(&link.received).unwrap()), 0);
        let measured = equalizer.get_link().unwrap();
        assert_eq!(measured.delay, delay);
        assert!((measured.gain / gain - 1.0).abs() < 0.1, "{measured:?}");
        assert!((measured.carrier_offset - offset).abs() < 2e-4, "{measured:?}");
    }
}

#[test]
fn both_methods_track_a_drifting_gain_and_frequency() {
    let drift = |k: usize| Complex::from_polar(1.0 + 1e-4 * k as f64, 2e-7 * (k * k) as f64);
    let link = build_qam_link(6000, 0.0, 3).map(|k, x| x * drift(k));
    for method in [Method::Feedback, Method::Trellis] {
        assert_eq!(link.measure_errors(method, 300), 0, "{method}");
    }
}

#[test]
fn oversampled_signal_with_an_offset_is_equalized() {
    for samples_per_symbol in [2, 3, 8] {
        let mut link = TestLink::from_name("pam4", &[1.0, 0.4], 1500, 4);
        link.received = link.received.iter().flat_map(|&sample| vec![sample; samples_per_symbol]).collect();
        let link = link.delay(13).map(|_, x| 2048.0 + 100.0 * x).add_noise(10.0, 0.0);
        for method in [Method::Feedback, Method::Trellis] {
            let config = EqualizerConfig { samples_per_symbol, ..configure(method) };
            assert_eq!(link.count_errors(&link.build_equalizer(config, 200).equalize(&link.received).unwrap()), 0);
        }
    }
}

#[test]
fn quaternion_symbols_are_equalized() {
    let points = (0..16).map(|label| Quaternion::from_fn(|part| [-1.0, 1.0][label >> part & 1])).collect();
    let taps = [[0.5, -0.5, 0.5, 0.5], [0.3, 0.4, 0.0, -0.4]].map(Quaternion::from);
    let link = TestLink::new(Constellation::new(points).unwrap(), &taps, 1500, 5).delay(9).add_noise(0.1, 0.0);
    for method in [Method::Auto, Method::Feedback, Method::Trellis] {
        assert_eq!(link.measure_errors(method, 200), 0, "{method}");
    }
}

#[test]
fn other_filters_learn_the_channel() {
    let link = build_paper_link(1200, 6).add_noise(0.05, 0.0);
    // The growing filters pass their capacity several times.
    for spec in [
        "krls capacity=200",
        "krmvlc capacity=200",
        "krls-t",
        "ald-krls",
        "sw-krls window=64",
        "knlms",
        "klms",
        "krls-t kernel=polynomial",
    ] {
        let spec: FilterSpec = spec.parse().unwrap();
        let mut equalizer =
            Equalizer::with_filter(configure(Method::Trellis), spec.clone(), &link.constellation, &link.symbols[..150])
                .unwrap();
        assert!(link.count_errors(&equalizer.equalize(&link.received).unwrap()) <= 2, "{spec}");
    }
    let family = |candidate: &Hyperparameters| {
        SwKrls::builder(Gaussian::new(candidate.width)?).regularization(candidate.regularization).build()
    };
    let mut equalizer =
        Equalizer::with_filter(EqualizerConfig::default(), family, &link.constellation, &link.symbols[..150]).unwrap();
    assert_eq!(link.count_errors(&equalizer.equalize(&link.received).unwrap()), 0);
}

#[test]
fn trellis_respects_the_state_limit() {
    let link = TestLink::from_name("bpsk", &[0.5, 0.6, 1.0, 0.5, 0.4], 600, 7).add_noise(0.05, 0.0);
    for (max_states, expected) in [(256, 16..=256), (15, 8..=8)] {
        let mut equalizer = link.build_equalizer(EqualizerConfig { max_states, ..configure(Method::Trellis) }, 200);
        equalizer.equalize(&link.received).unwrap();
        assert!(expected.contains(&equalizer.get_structure().unwrap().states), "{equalizer:?}");
    }
}
