//! Bad samples and bad settings give an error that names them, and change nothing.

use kaf_core::catalogue::{FILTERS, MAX_DIMENSION};
use kaf_core::{AdaptiveFilter, Error, Filter, Gaussian, Inputs, Krmvlc, Scalar, VersoriaLike};

use crate::support::{Data, Settings, by_block, by_sample, every_filter, in_every_domain, refused};

in_every_domain!(
    a_bad_sample_is_as_if_it_had_never_come,
    a_block_with_a_bad_sample_learns_nothing,
    a_growing_filter_stops_at_its_capacity,
    divergence_is_an_error,
    extreme_but_valid_samples_never_give_nan,
);

const BAD: [f64; 4] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e200];

/// A number with `value` in its last part only.
fn spoilt<T: Scalar>(value: f64) -> T {
    T::from_fn(|part| if part + 1 == T::PARTS { value } else { 0.5 })
}

fn a_bad_sample_is_as_if_it_had_never_come<T: Scalar>() {
    let (data, good) = (Data::<T>::noisy(30, 40), T::from(0.5));
    for settings in every_filter() {
        let mut filter = settings.build();
        let mut predictions = vec![];
        for range in [0..1, 1..20, 20..40] {
            for value in BAD {
                let is_named = |found: f64| found.to_bits() == value.to_bits();
                let error = refused(&mut filter, |f| f.update(&[good, spoilt(value)], good));
                assert!(matches!(error, Error::Input { index: 1, value } if is_named(value)), "{settings}: {error}");
                let error = refused(&mut filter, |f| f.update(&[good; 2], spoilt(value)));
                assert!(matches!(error, Error::Target { value } if is_named(value)), "{settings}: {error}");
                assert!(matches!(filter.predict(&[spoilt(value), good]), Err(Error::Input { index: 0, .. })));
            }
            refused(&mut filter, |f| f.update(&[], good));
            refused(&mut filter, |f| f.update(&[good; MAX_DIMENSION + 1], good));
            predictions.extend(by_sample(&mut filter, &data.slice(range)));
            let wrong = Error::Dimension { expected: 2, found: 3 };
            assert_eq!(refused(&mut filter, |f| f.update(&[good; 3], good)), wrong);
            assert_eq!(filter.predict(&[good; 3]), Err(wrong));
        }
        assert_eq!(predictions, by_sample(&mut settings.build(), &data), "{settings}");
    }
}

fn a_block_with_a_bad_sample_learns_nothing<T: Scalar>() {
    let (good, wide) = (Data::<T>::noisy(31, 130), Data::<T>::clean(32, 5, 3));
    let bad_target = good.clone().map_targets(|t, d| if t == 129 { spoilt(f64::NAN) } else { d });
    let mut rows = good.rows();
    rows[101][1] = spoilt(f64::INFINITY);
    let bad_input = Data::new(rows.into_iter().zip(good.targets.clone()));
    let curve = |f: &mut AdaptiveFilter<T>, a: &Data<T>, b: &Data<T>| {
        f.learning_curve(&a.inputs, &a.targets, &b.inputs, &b.targets)
    };

    for settings in every_filter() {
        let mut filter = settings.build();
        for _untrained_then_trained in 0..2 {
            for (bad, at) in [(&bad_input, 101), (&bad_target, 129)] {
                let errors = [
                    refused(&mut filter, |f| f.update_block(&bad.inputs, &bad.targets)),
                    refused(&mut filter, |f| curve(f, bad, &good)),
                    refused(&mut filter, |f| curve(f, &good, bad)),
                ];
                assert!(errors.iter().all(|e| matches!(e, Error::Sample { index, .. } if *index == at)), "{errors:?}");
            }
            assert!(matches!(filter.predict_block(&bad_input.inputs), Err(Error::Sample { index: 101, .. })));
            let error = refused(&mut filter, |f| f.update_block(&good.inputs, &good.targets[1..]));
            assert_eq!(error, Error::Length { inputs: 130, targets: 129 });
            refused(&mut filter, |f| curve(f, &good, &wide));
            refused(&mut filter, |f| f.learning_curve(&good.inputs, &good.targets, &Inputs::new(2), &[]));
            by_block(&mut filter, &good.slice(0..15));
        }
        refused(&mut filter, |f| f.update_block(&wide.inputs, &wide.targets));
        assert!(filter.predict_block(&wide.inputs).is_err(), "{settings}");
    }
}

fn a_growing_filter_stops_at_its_capacity<T: Scalar>() {
    let data = Data::<T>::noisy(33, 11);
    for settings in every_filter().filter(Settings::is_growing) {
        let mut filter = settings.with("capacity=10").build();
        by_sample(&mut filter, &data.slice(0..4));
        let rest = data.slice(4..11);
        let full = Error::Capacity { capacity: 10 };
        let error = refused(&mut filter, |f| f.update_block(&rest.inputs, &rest.targets));
        assert!(error.to_string().contains(&full.to_string()), "{settings}: {error}");
        refused(&mut filter, |f| f.learning_curve(&rest.inputs, &rest.targets, &rest.inputs, &rest.targets));
        by_block(&mut filter, &data.slice(4..10));
        assert_eq!(refused(&mut filter, |f| f.update(data.inputs.row(10), data.targets[10])), full);
        let is_bounded = |name| Settings::all().any(|s| s.name() == name && s.budget().is_some());
        let advice = full.to_string().split_once("such as ").unwrap().1.replace(" or ", ", ");
        assert!(advice.split(", ").all(is_bounded), "{advice}");
        filter.predict(data.inputs.row(10)).unwrap();
    }
}

fn divergence_is_an_error<T: Scalar>() {
    let data = Data::<T>::noisy(34, 2000).map_inputs(|x| x * 0.1);
    // The weight of a redescending criterion vanishes as the error grows, so those filters do not diverge.
    for settings in every_filter().filter(|s| s.is_gradient() && !matches!(s.name(), "kmvc" | "kmcc" | "kmee")) {
        let settings = settings.changing("step=1e4 regularization=1e-5");
        let mut filter = settings.build();
        let error = refused(&mut filter, |f| f.update_block(&data.inputs, &data.targets));
        let Error::Sample { index, cause } = error else { panic!("{settings}: {error}") };
        assert!(matches!(*cause, Error::Diverged { .. }), "{settings}: {cause}");
        by_sample(&mut filter, &data.slice(0..index));
        refused(&mut filter, |f| f.update(data.inputs.row(index), data.targets[index]));
    }
}

/// Weights underflow to 0, or are infinite at a zero error; kernels underflow and overflow.
fn extreme_but_valid_samples_never_give_nan<T: Scalar>() {
    let data = Data::<T>::noisy(35, 40);
    for settings in every_filter() {
        for (input_scale, target_scale) in [
            (0.0, 0.0),
            (1.0, 0.0),
            (0.0, 1.0),
            (1.0, 1e99),
            (1e99, 1.0),
            (1e99, 1e99),
            (1e-160, 1e-160),
            (1e-160, 1e99),
        ] {
            let case = format!("{settings}, inputs of {input_scale:e}, targets of {target_scale:e}");
            let extreme = data.map_inputs(|x| x * input_scale).map_targets(|_, d| d * target_scale);
            let mut filter = settings.build();
            for (u, d) in
                extreme.slice(0..3).iter().chain(data.slice(0..20).iter()).chain(extreme.iter()).chain(data.iter())
            {
                let before = filter.clone();
                match filter.update(u, d) {
                    Ok(step) => assert!(step.prediction.parts().all(f64::is_finite), "{case}"),
                    Err(error) => {
                        assert!(
                            matches!(error, Error::Diverged { .. }) && target_scale + input_scale > 2.0,
                            "{case}: {error}"
                        );
                        assert_eq!(filter.to_json(), before.to_json(), "{case}");
                    }
                }
            }
            let json = filter.to_json().unwrap_or_else(|error| panic!("{case}: {error}"));
            AdaptiveFilter::<T>::from_json(&json).unwrap_or_else(|error| panic!("{case}: {error}"));
        }
    }
}

#[test]
fn divergence_names_step_only_if_the_filter_has_one() {
    let data = Data::<f64>::noisy(36, 2000);
    let find_error = |settings: &Settings, data: &Data<f64>| {
        let mut filter = settings.build();
        let error = data.iter().find_map(|(u, d)| filter.update(u, d).err()).expect("the filter must diverge");
        assert!(matches!(error, Error::Diverged { .. }), "{settings}: {error}");
        error.to_string()
    };
    for text in ["lms step=1e4", "klms width=1 step=1e4", "kap width=1 step=1e4"] {
        let message = find_error(&Settings::new(text), &data);
        assert!(message.contains("`step`"), "{text}: {message}");
    }
    // The cubic kernel overflows on these inputs.
    for settings in Settings::all().filter(|s| s.takes_kernel() && !s.is_gradient()) {
        let message = find_error(&settings.with("kernel=cubic"), &data.map_inputs(|x| x * 1e90));
        assert!(!message.contains("step"), "{settings}: {message}");
    }
}

#[test]
fn every_number_is_checked_and_named() {
    for settings in every_filter() {
        let filter = settings.build::<f64>();
        for (key, _) in filter.spec().settings().filter(|(_, value)| value.as_number().is_some()) {
            for value in ["NaN", "inf", "-1", "true", "wide"] {
                let error = settings.with(&format!("{key}={value}")).try_build::<f64>().unwrap_err();
                let is_named =
                    matches!(&error, Error::Parameter { name, value: v, .. } if *name == key && v.contains(value));
                assert!(is_named, "{settings}, {key}={value}: {error}");
            }
        }
    }
}

#[test]
fn the_ends_of_each_range_are_checked() {
    let cases = [
        "krls width=0",
        "krls width=1 regularization=0",
        "krls width=1 forgetting=0",
        "rls forgetting=1.01",
        "lms step=0",
        "sw-krls width=1 window=0",
        "fb-krls width=1 budget=2.5",
        "krls-t width=1 budget=1e12",
        "kap width=1 order=0",
        "knlms width=1 coherence=1.5",
        "krmvlc width=1 omega=1.5",
        "klms kernel=polynomial degree=1.5",
        "norma width=1 step=1 regularization=3",
        "kapa width=1 step=1 regularization=3",
        "kapa width=1 order=5 window=4",
        "kapsm width=1 loss=l3",
        "kapsm width=1 max-norm=0",
        "sw-krls width=1 window=none",
        "hypass width=1 coherence=1",
        "kalman transition=1.01",
        "rff-klms seed=0.5",
        "mk-nlms widths=1,0",
        "l2-mk-nlms widths=1,2,3 coherences=0.5,0.5",
    ];
    for case in cases {
        let (key, _) = case.rsplit(' ').next().unwrap().split_once('=').unwrap();
        let error = Settings::new(case).try_build::<f64>().expect_err(case);
        assert!(matches!(error, Error::Parameter { .. }) && error.to_string().contains(key), "{case}: {error}");
    }
    assert!(Gaussian::new(f64::NAN).is_err() && VersoriaLike::new(0.25, f64::NAN, 0.01).is_err());
    let error = Krmvlc::builder::<f64>(Gaussian::new(1.0).unwrap()).tau(-2.0).xi(0.1).build().unwrap_err();
    assert!(matches!(error, Error::Parameter { name: "tau", .. }), "{error}");
}

#[test]
fn a_misspelt_name_lists_the_valid_ones() {
    let message = |text: &str| Settings::new(text).try_build::<f64>().expect_err(text).to_string();
    for entry in FILTERS {
        let error = message(&format!("{} regularisation=1", entry.name));
        assert!(error.contains("regularisation") && entry.parameters.iter().all(|p| error.contains(p.name)), "{error}");
        assert!(message("kmrvlc").contains(entry.name));
    }
    assert!(message("krls kernel=gausian").contains("laplacian"));
    assert!(message("krls width=1 criterion=huber").contains("versoria-like"));
    // Settings that exist, but would have no effect here.
    assert!(message("krls kernel=linear width=1").contains("width"));
    assert!(message("krls width=1 tau=1").contains("tau"));
}

#[test]
fn embedding_says_where_a_signal_is_bad() {
    let error = Inputs::embed(&[0.0, 1.0, 2.0, f64::NAN], 2).unwrap_err();
    assert!(matches!(error, Error::Sample { index: 3, .. }), "{error}");
}
