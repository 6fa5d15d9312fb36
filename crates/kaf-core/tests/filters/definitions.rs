//! Every filter, kernel and criterion against the oracle.

use kaf_core::{Error, Scalar};

use crate::oracle;
use crate::support::{
    CRITERIA, Data, Settings, assert_close, by_block, by_sample, every_filter, in_every_domain, kernels,
};

in_every_domain!(
    every_filter_follows_its_definition,
    with_every_criterion,
    with_every_kernel,
    with_a_budget_of_one_or_two,
    with_other_options,
    robust_filters_follow_their_definitions_through_outliers_and_a_change,
);

fn check<T: Scalar>(settings: &Settings, data: &Data<T>) {
    let expected = oracle::predictions(settings, data);
    assert_close(&by_sample(&mut settings.build(), data), &expected, 1e-8, settings);
    assert_close(&by_block(&mut settings.build(), data), &expected, 1e-8, format!("{settings}, by block"));
}

fn every_filter_follows_its_definition<T: Scalar>() {
    let data = Data::<T>::noisy(1, 60);
    for settings in every_filter() {
        check(&settings, &data);
        check(&settings.with("widely-linear=true").changing("step=0.01"), &data);
    }
}

fn with_every_criterion<T: Scalar>() {
    let data = Data::<T>::noisy(2, 40);
    for settings in every_filter().filter(Settings::takes_criterion) {
        for criterion in CRITERIA {
            check(&settings.with(criterion).changing("step=0.02"), &data);
        }
    }
}

fn with_every_kernel<T: Scalar>() {
    let data = Data::<T>::noisy(3, 30);
    for settings in Settings::all().filter(Settings::takes_kernel) {
        // The linear kernel has rank 2 on this data, which limits the centres in a system of `hypass`.
        let settings = settings.changing("step=0.002 update-count=2");
        for kernel in kernels::<T>() {
            let settings = settings.with(kernel);
            if settings.text("widths").is_some() && settings.text("width").is_none() {
                let error = settings.try_build::<T>().unwrap_err();
                assert!(matches!(error, Error::Parameter { name: "kernel", .. }), "{settings}: {error}");
            } else {
                check(&settings, &data);
            }
        }
        if !settings.needs_definite_kernel() {
            check(&settings.with("kernel=analytic-gaussian width=2"), &data);
        }
    }
}

fn with_a_budget_of_one_or_two<T: Scalar>() {
    let data = Data::<T>::noisy(4, 30);
    for settings in every_filter().filter(|s| s.budget().is_some()) {
        // A window holds at least `order` samples.
        let settings = if settings.text("window").is_some() { settings.changing("order=1") } else { settings };
        check(&settings.changing("budget=1 window=1"), &data);
        check(
            &settings.changing("budget=2 window=2").changing(if settings.text("window").is_some() {
                "order=2"
            } else {
                ""
            }),
            &data,
        );
    }
}

fn with_other_options<T: Scalar>() {
    let data = Data::<T>::noisy(7, 60);
    for (name, options) in [
        ("ex-krls", "window=60"),
        ("ex-krls", "transition=0.9 process-noise=0 forgetting=0.8"),
        ("kalman", "transition=0.9 process-noise=0.1"),
        ("prob-lms", "transition=0.9 process-noise=0.1"),
        ("kapsm", "loss=l1 max-norm=0.8"),
        ("kapsm", "loss=l2 max-norm=0.8 window=3"),
        ("kmee", "omega=0"),
        ("l1-klms", "adaptive=false shrinkage=0.005"),
        ("l1-klms", "shrinkage=0.01"),
        ("hypass", "order=3"),
        ("hypass", "order=2 update-count=1"),
        ("l2-mk-nlms", "gram-weight=1 regularization=0 update-count=1"),
        ("l2-mk-nlms", "gram-weight=0 regularization=0.001 tolerance=0.3"),
        ("nlms", "regularization=0"),
        ("knlms", "regularization=0"),
        ("mk-nlms", "regularization=0"),
        ("sw-krls", "regularization=0 window=4"),
        ("fb-krls", "regularization=0 budget=4"),
        ("krls-t", "regularization=0"),
    ] {
        every_filter().filter(|s| s.name() == name).for_each(|settings| check(&settings.with(options), &data));
    }
}

/// The stream outlasts the time constants of the variance estimate, and has an input of high leverage.
fn robust_filters_follow_their_definitions_through_outliers_and_a_change<T: Scalar>() {
    let data = Data::<T>::clean(5, 600, 1).map_targets(|t, d| if t < 400 { d } else { d * -8.0 });
    let data = data.with_noise(0.05).with_outliers(30.0);
    let scale_input = |t: usize, u: &[T]| vec![u[0] * if t == 150 { 40.0 } else { 1.0 }];
    let data = Data::new(data.iter().enumerate().map(|(t, (u, d))| (scale_input(t, u), d)));
    for settings in Settings::all().filter(Settings::judges_outliers) {
        let unweighted = (settings.name() == "tracker").then_some("cutoff=0");
        for variant in ["cutoff=3", "cutoff=1.5 agility=0"].into_iter().chain(unweighted) {
            check(&settings.with("width=0.5 forgetting=0.9999").changing(variant), &data);
        }
    }
}

#[test]
fn the_mean_log_variance_has_a_constant_time_constant() {
    let mut filter = Settings::all().find(|s| s.name() == "tracker").unwrap().with("width=1").build::<f64>();
    let (data, mut previous_mean) = (Data::noisy(6, 400), 0.0);
    for index in 0..data.len() {
        by_sample(&mut filter, &data.slice(index..index + 1));
        let state = &serde_json::to_value(&filter).unwrap()["state"]["kernel"];
        let mean = state["variable-forgetting"]["mean-log-variance"].as_f64().unwrap();
        let log_variance = state["errors"]["median-variance"].as_f64().unwrap().ln();
        if index >= 192 {
            assert_close(&[mean], &[previous_mean + (log_variance - previous_mean) / 128.0], 1e-12, index);
        }
        previous_mean = mean;
    }
}
