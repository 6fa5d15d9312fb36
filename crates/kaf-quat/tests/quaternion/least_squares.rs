//! QRLS, the closed form and the real-valued RLS are one solution.

use kaf_quat::{
    ClosedForm, Error, Filter, Inputs, Linear, Qrls, Quaternion, QuaternionKrls, RealEquivalentRls, WlQrls,
    linear_output,
};

use crate::support::{Random, assert_all_close, assert_close};

/// Taps, regulariser and forgetting factor.
const CASES: [(usize, f64, f64); 5] = [(1, 0.5, 1.0), (2, 1e-3, 0.9), (3, 2.0, 0.97), (5, 0.01, 1.0), (9, 0.1, 0.99)];

#[test]
fn qrls_equals_the_closed_form_after_every_sample() {
    for (taps, lambda, gamma) in CASES {
        let (inputs, targets) = Random::new(taps as u64).samples(40, taps);
        for (builder, widely_linear) in [(Qrls::builder(), false), (WlQrls::builder(), true)] {
            let mut filter = builder.regularization(lambda).forgetting(gamma).build().unwrap();
            let batch = ClosedForm::new().regularization(lambda).forgetting(gamma).widely_linear(widely_linear);
            for (n, (u, &d)) in inputs.iter().zip(&targets).enumerate() {
                filter.update(u, d).unwrap();
                let weights = batch.solve(&inputs.slice(0..n + 1), &targets[..=n]).unwrap();
                assert_all_close(&filter.weights().unwrap(), &weights, 1e-9);
                assert_close(filter.predict(u).unwrap(), linear_output(&weights, u), 1e-9);
            }
        }
    }
}

#[test]
fn qrls_equals_the_real_valued_rls_and_kernel_rls_with_the_linear_kernel() {
    for (taps, lambda, gamma) in CASES {
        let (inputs, targets) = Random::new(10 + taps as u64).samples(40, taps);
        let mut qrls = Qrls::builder().regularization(lambda).forgetting(gamma).build().unwrap();
        let mut kernel = QuaternionKrls::builder(Linear).regularization(lambda).forgetting(gamma).build().unwrap();
        let mut real = RealEquivalentRls::new(lambda, gamma).unwrap();
        for (u, &d) in inputs.iter().zip(&targets) {
            let error = qrls.update(u, d).unwrap().error;
            assert_close(real.update(u, d).unwrap().error, error, 1e-9);
            assert_close(kernel.update(u, d).unwrap().error, error, 1e-8);
            assert_all_close(&real.weights(), &qrls.weights().unwrap(), 1e-9);
        }
        real.reset();
        assert_eq!(real.weights(), []);
    }
}

#[test]
fn only_the_widely_linear_solution_can_conjugate() {
    let inputs = Random::new(20).samples(200, 1).0;
    let targets: Vec<_> = inputs.iter().map(|u| u[0].conj()).collect();
    // q* = (−q + qⁱ + qʲ + qᵏ)/2
    let expected = [-0.5, 0.5, 0.5, 0.5].map(Quaternion::from);
    assert_all_close(&ClosedForm::new().widely_linear(true).solve(&inputs, &targets).unwrap(), &expected, 1e-12);
    assert_all_close(&ClosedForm::new().solve(&inputs, &targets).unwrap(), &expected[..1], 0.2);
}

#[test]
fn weights_that_the_data_does_not_determine_are_an_error() {
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let (signal, factor) = (random.vector(30), random.quaternion());
        let dependent = Inputs::from_rows(signal.iter().map(|&x| [x, factor * x])).unwrap();
        for inputs in [random.samples(2, 3).0, dependent, Inputs::new(2)] {
            let targets = random.vector(inputs.len());
            let error = ClosedForm::new().solve(&inputs, &targets).unwrap_err();
            assert!(error.to_string().contains("regularization"), "{error}");
            assert!(ClosedForm::new().regularization(1e-6).solve(&inputs, &targets).is_ok());
        }
    }
}

#[test]
fn the_closed_form_names_what_is_wrong() {
    let (inputs, mut targets) = Random::new(21).samples(5, 2);
    let batch = ClosedForm::new();
    let parameters = [
        ("regularization", batch.regularization(-1.0).solve(&inputs, &targets).map(drop)),
        ("forgetting", batch.forgetting(f64::NAN).solve(&inputs, &targets).map(drop)),
        ("true_weights", batch.weight_error(&inputs, &targets, 1.0).map(drop)),
        ("noise_power", batch.weight_error(&inputs, &targets[..2], f64::INFINITY).map(drop)),
    ];
    for (expected, result) in parameters {
        assert!(matches!(result, Err(Error::Parameter { name, .. }) if name == expected), "{result:?}");
    }
    assert_eq!(batch.solve(&inputs, &targets[1..]), Err(Error::Length { inputs: 5, targets: 4 }));
    targets[3].k = f64::NAN;
    assert!(matches!(batch.solve(&inputs, &targets), Err(Error::Sample { index: 3, .. })));
    let spoilt = Inputs::from_flat(targets, 1).unwrap();
    assert!(matches!(batch.solve(&spoilt, &[Quaternion::ONE; 5]), Err(Error::Sample { index: 3, .. })));
}

#[test]
fn the_real_valued_rls_refuses_what_qrls_refuses() {
    let (one, bad) = (Quaternion::ONE, Quaternion::new(0.0, 0.0, f64::INFINITY, 0.0));
    let mut real = RealEquivalentRls::new(0.1, 0.9).unwrap();
    let mut qrls = Qrls::builder().build().unwrap();
    real.update(&[one, one], one).unwrap();
    qrls.update(&[one, one], one).unwrap();
    let before = real.weights();
    for (u, d) in [(&[one, bad][..], one), (&[one, one], bad), (&[one], one), (&[], one)] {
        assert_eq!(real.update(u, d).unwrap_err(), qrls.update(u, d).unwrap_err());
    }
    assert_eq!(real.weights(), before);
    assert!(RealEquivalentRls::new(0.1, 1.5).unwrap_err().to_string().contains("1.5"));
    assert!(RealEquivalentRls::new(f64::NAN, 1.0).is_err());
}
