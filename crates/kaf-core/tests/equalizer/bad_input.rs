use kaf_core::equalizer::{Equalizer, EqualizerConfig, EqualizerError, LockLossCause, Method};
use kaf_core::{Complex, FilterSpec};

use crate::support::{TestLink, build_paper_link, build_qam_link, configure};

#[test]
fn short_preamble_and_short_signal_are_rejected() {
    let link = build_qam_link(200, 0.0, 1);
    let error = Equalizer::new(EqualizerConfig::default(), &link.constellation, &link.symbols[..31]).unwrap_err();
    assert_eq!(error, EqualizerError::ShortPreamble { length: 31, required: 32 });
    let error = link.build_equalizer(EqualizerConfig::default(), 100).equalize(&link.received[..99]).unwrap_err();
    assert_eq!(error, EqualizerError::ShortSignal { length: 99, required: 100 });
}

#[test]
fn shortest_preamble_is_sufficient_on_an_easy_channel() {
    for seed in 0..10 {
        let link = TestLink::from_name("bpsk", &[1.0, 0.3], 300, seed).add_noise(0.05, 0.0);
        for method in Method::ALL {
            assert!(link.measure_errors(method, 24) < 15, "{method}, seed {seed}");
        }
    }
}

#[test]
fn absent_preamble_is_not_found() {
    let (config, expected) = (
        EqualizerConfig { max_delay: 50, ..EqualizerConfig::default() },
        EqualizerError::PreambleNotFound { max_delay: 50 },
    );
    let link = build_paper_link(400, 0).add_noise(0.1, 0.0);
    let unrelated = (1..20).map(|seed| build_paper_link(400, seed).received);
    let late = build_paper_link(400, 0).delay(60).received;
    for received in unrelated.chain([late, vec![0.0; 400], vec![3.0; 400]]) {
        assert_eq!(link.build_equalizer(config, 100).equalize(&received).unwrap_err(), expected);
    }
    let error =
        build_qam_link(400, 0.0, 1).build_equalizer(config, 100).equalize(&build_qam_link(400, 0.0, 2).received);
    assert_eq!(error.unwrap_err(), expected);
}

#[test]
fn constant_preamble_is_rejected() {
    let link = build_paper_link(100, 1);
    let error = Equalizer::new(EqualizerConfig::default(), &link.constellation, &[1.0; 100]).unwrap_err();
    assert_eq!(error, EqualizerError::ConstantPreamble);
}

#[test]
fn lost_lock_is_reported_with_its_index() {
    type Fault = fn(usize, Complex<f64>) -> Complex<f64>;
    let faults: [(Fault, _); 3] = [
        (|_, _| Complex::ZERO, None),
        (|k, x| x * Complex::cis(0.3 * k as f64), Some(LockLossCause::LargeResiduals)),
        (
            |k, _| Complex::new(4.0 * ((k * k) as f64).sin(), 4.0 * ((3 * k * k) as f64).cos()),
            Some(LockLossCause::LargeResiduals),
        ),
    ];
    for (fault, expected_cause) in faults {
        let link = build_qam_link(2500, 0.0, 3).map(|k, x| if k < 1500 { x } else { fault(k, x) });
        for method in [Method::Feedback, Method::Trellis] {
            let error = link.build_equalizer(configure(method), 300).equalize(&link.received).unwrap_err();
            let EqualizerError::LostLock { index, cause } = error else { panic!("{error}") };
            assert!(
                index.abs_diff(1500) < 50 && expected_cause.is_none_or(|expected| expected == cause),
                "{method}: {error}"
            );
        }
    }
}

#[test]
fn equalizer_recovers_from_a_dropout() {
    let link = TestLink::from_name("pam4", &[0.407, 0.815, 0.407], 4000, 4)
        .map(|k, x| if (1500..2500).contains(&k) { 0.0 } else { x })
        .add_noise(0.05, 0.0);
    let mut equalizer = link.build_equalizer(EqualizerConfig::default(), 300);
    let decisions = equalizer.process(&link.received).unwrap();
    assert!(matches!(equalizer.check_lock(), Err(EqualizerError::LostLock { index: 1480..1520, .. })));
    assert!(decisions[2550..].iter().all(|decision| decision.symbol == link.symbols[decision.index as usize]));
}

#[test]
fn huge_impulses_cause_only_local_errors() {
    let link = TestLink::from_name("pam4", &[1.0, 0.4], 2000, 5)
        .add_noise(0.05, 0.0)
        .map(|k, x| if k % 500 == 150 { 1e90 } else { x });
    for method in [Method::Feedback, Method::Trellis] {
        let errors = link.measure_errors(method, 300);
        assert!(errors <= 12, "{method}: {errors}");
    }
}

#[test]
fn invalid_sample_leaves_the_equalizer_unchanged() {
    let link = build_paper_link(300, 6).add_noise(0.05, 0.0);
    let mut equalizer = link.build_equalizer(EqualizerConfig::default(), 100);
    assert!(matches!(equalizer.process(&[1.0, f64::NAN]), Err(EqualizerError::Sample { index: 1, .. })));
    assert_eq!(link.count_errors(&equalizer.equalize(&link.received).unwrap()), 0);
    assert_eq!(equalizer.process(&[1.0]), Err(EqualizerError::Finished));
}

#[test]
fn invalid_settings_are_rejected_before_any_sample() {
    let (link, defaults) = (build_paper_link(100, 7), EqualizerConfig::default());
    for config in
        [EqualizerConfig { samples_per_symbol: 0, ..defaults }, EqualizerConfig { max_states: 4097, ..defaults }]
    {
        assert!(matches!(
            Equalizer::new(config, &link.constellation, &link.symbols),
            Err(EqualizerError::Parameter { .. })
        ));
    }
    let spec: FilterSpec = "krls kernel=linear width=2".parse().unwrap();
    assert!(matches!(
        Equalizer::with_filter(defaults, spec, &link.constellation, &link.symbols),
        Err(EqualizerError::Filter(_))
    ));
}
