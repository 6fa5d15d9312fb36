//! Filters that must equal one another, and kernels that must be inner products.

use kaf_core::{
    AnalyticGaussian, Complex, Cubic, Domain, Gaussian, GaussianLinear, Kernel, Laplacian, Linear, Polynomial, Scalar,
};
use kaf_quat::Quaternion;

use crate::oracle::{self, dense};
use crate::support::{CRITERIA, Data, Settings, assert_close, by_sample, every_filter, in_every_domain, kernels};

in_every_domain!(
    the_linear_kernel_gives_the_linear_filters,
    bounded_filters_with_room_equal_growing_ones,
    the_default_scaling_changes_nothing,
    kernels_are_hermitian_and_positive_semidefinite,
);

fn assert_same<T: Scalar>(a: &str, b: &str, shared: &str, tolerance: f64) {
    let data = Data::<T>::noisy(17, 60);
    let [a, b] = [a, b].map(|text| Settings::new(text).with(shared));
    let [ours, theirs] = [&a, &b].map(|settings| by_sample(&mut settings.build(), &data));
    assert_close(&ours, &theirs, tolerance, format!("{a} against {b}"));
}

fn the_linear_kernel_gives_the_linear_filters<T: Scalar>() {
    for criterion in CRITERIA {
        for widely_linear in [false, true] {
            let shared = format!("{criterion} widely-linear={widely_linear}");
            assert_same::<T>("klms kernel=linear", "lms", &format!("{shared} step=0.01"), 1e-11);
            assert_same::<T>("kalman process-noise=0", "rls", &format!("{shared} regularization=0.3"), 1e-9);
            for forgetting in [1.0, 0.97] {
                let shared = format!("{shared} regularization=0.3 forgetting={forgetting}");
                assert_same::<T>("krls kernel=linear", "rls", &shared, 1e-9);
            }
        }
    }
}

fn bounded_filters_with_room_equal_growing_ones<T: Scalar>() {
    let pairs = [
        ("quantized-klms step=0.02 radius=0 budget=60", "klms step=0.02"),
        ("norma step=0.02 regularization=0 window=60", "klms step=0.02"),
        ("kap step=0.05 regularization=0.1 coherence=0.8 order=1", "knlms step=0.05 regularization=0.1 coherence=0.8"),
        ("kapa step=0.02 order=1", "klms step=0.02"),
        ("fb-qklms step=0.02 radius=0.5 budget=60", "quantized-klms step=0.02 radius=0.5"),
        ("mix-klms step=0.02 widths=1", "klms step=0.02"),
        ("mk-nlms step=0.05 widths=1 coherence=0.8", "knlms step=0.05 coherence=0.8"),
        ("ex-krls regularization=0.1 process-noise=0 forgetting=0.99", "krls regularization=0.1 forgetting=0.99"),
        ("sw-krls regularization=0.1 window=60", "krls regularization=0.1"),
        ("fb-krls regularization=0.1 budget=60", "krls regularization=0.1"),
    ];
    for (bounded, growing) in pairs {
        for criterion in CRITERIA {
            assert_same::<T>(bounded, growing, &format!("kernel=gaussian-linear width=0.8 {criterion}"), 1e-9);
        }
    }
    assert_same::<T>("kmee omega=1", "kmcc", "width=0.8 step=0.1 bandwidth=1.2", 1e-9);
    // A narrow kernel keeps K well conditioned, so every sample joins and the fit interpolates.
    let shared = "kernel=gaussian-linear width=0.2";
    assert_same::<T>("ald-krls threshold=1e-9 budget=60", "krls regularization=1e-12", shared, 1e-7);
}

/// The step in the targets is large enough to restart a monitored `tracker`.
fn the_default_scaling_changes_nothing<T: Scalar>() {
    let data = Data::<T>::noisy(20, 300).map_targets(|t, d| if t < 150 { d } else { d + T::from(50.0) });
    let monitored = every_filter().filter(|s| s.name() == "tracker").map(|s| s.with("monitor=true"));
    for settings in every_filter().filter(|s| !s.is_growing()).chain(monitored) {
        let expected = by_sample(&mut settings.build(), &data);
        for scaling in ["target-scale=1", "input-offset=0 input-scale=1"] {
            assert_eq!(by_sample(&mut settings.with(scaling).build(), &data), expected, "{settings} {scaling}");
        }
    }
}

fn kernels_are_hermitian_and_positive_semidefinite<T: Scalar>() {
    let typed: [&dyn Kernel<T>; 10] = [
        &Gaussian::new(0.8).unwrap(),
        &GaussianLinear::new(0.8).unwrap(),
        &Laplacian::new(1.3).unwrap(),
        &kaf_core::Matern32::new(1.1).unwrap(),
        &kaf_core::Matern52::new(0.9).unwrap(),
        &Linear,
        &Cubic,
        &Polynomial::new(0.5, 1).unwrap(),
        &Polynomial::new(0.5, 3).unwrap(),
        &AnalyticGaussian::new(2.0).unwrap(),
    ];
    let points = Data::<T>::noisy(18, 60).rows();
    let offered = kernels::<T>();
    for (index, kernel) in typed.into_iter().enumerate() {
        let gram = dense::matrix(points.len(), |i, j| kernel.evaluate(&points[i], &points[j]));
        let mut shifted = dense::plus_diagonal(gram.clone(), |_| 1e-9);
        dense::eliminate(&mut shifted, &mut vec![T::ZERO; points.len()]);
        let is_semidefinite = (0..points.len()).all(|i| shifted[i][i].part(0) > 0.0);
        let Some(name) = offered.get(index) else {
            assert!(T::DOMAIN == Domain::Quaternion && !is_semidefinite, "kernel {index} could be offered");
            continue;
        };
        assert!(is_semidefinite, "{name}");
        let adjoint = dense::matrix(points.len(), |i, j| gram[j][i].conj());
        assert_close(&gram.concat(), &adjoint.concat(), 1e-13, name);
        assert_close(&gram.concat(), &oracle::gram(&Settings::new("krls").with(name), &points).concat(), 1e-13, name);
    }
}

fn placed_in_quaternions<T: Scalar + Into<Quaternion>>() {
    let lift = |values: &[T]| values.iter().map(|&x| x.into()).collect::<Vec<Quaternion>>();
    let data = Data::<T>::noisy(19, 60);
    let lifted = Data::new(data.iter().map(|(u, d)| (lift(u), d.into())));
    // The widely linear regressor, robust variance estimates, random features and Gaussian densities all depend on
    // the number of parts.
    for settings in
        every_filter().filter(|s| !s.widely_linear() && !s.judges_outliers() && (s.is_linear() || s.takes_kernel()))
    {
        let expected = lift(&by_sample(&mut settings.build(), &data));
        assert_close(&by_sample(&mut settings.build(), &lifted), &expected, 1e-9, &settings);
    }
}

#[test]
fn real_data_in_quaternions_gives_the_real_results() {
    placed_in_quaternions::<f64>();
}

#[test]
fn complex_data_in_quaternions_gives_the_complex_results() {
    placed_in_quaternions::<Complex<f64>>();
}

/// Guards the other tests: they prove the order of factors only on data that does not commute.
#[test]
fn the_quaternion_data_and_kernel_do_not_commute() {
    let data = Data::<Quaternion>::noisy(1, 2);
    let settings = Settings::new("krls kernel=gaussian-linear width=2");
    let (k, d) = (oracle::kernel(&settings, data.inputs.row(0), data.inputs.row(1)), data.targets[0]);
    assert!((k * d - d * k).norm() > 0.01);
}
