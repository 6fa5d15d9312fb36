//! `volterra`, `memory-polynomial` and `sparse-gp` against direct solutions.

use kaf_core::nalgebra::{DMatrix, DVector};
use kaf_core::{Complex, Filter, FilterSpec, Inputs, Scalar};

use crate::support::*;

type C = Complex<f64>;

/// Asserts that the filter, with a regularization of 0.1, is ridge regression on the features of three taps.
fn assert_is_ridge_regression(settings: &str, compute_features: impl Fn(&[C]) -> Vec<C>) {
    let (inputs, targets) = (Inputs::embed(&draw_noise::<C>(1, 61), 3).unwrap(), draw_noise::<C>(2, 61));
    let spec: FilterSpec = format!("{settings} regularization=0.1").parse().unwrap();
    let steps = spec.build().unwrap().update_block(&inputs, &targets).unwrap();
    let features =
        DMatrix::from_rows(&Vec::from_iter(inputs.iter().map(|u| DVector::from_vec(compute_features(u)).transpose())));
    let (past, count) = (features.rows(0, 60), features.ncols());
    let matrix = past.adjoint() * past + DMatrix::identity(count, count) * C::from(0.1);
    let weights = matrix.lu().solve(&(past.adjoint() * DVector::from_column_slice(&targets[..60]))).unwrap();
    assert_close(&[steps[60].prediction], (features.row(60) * weights).as_slice(), 1e-8);
}

#[test]
fn volterra_has_each_monomial_once() {
    assert_is_ridge_regression("volterra degree=3", |input| {
        let x = Vec::from_iter([1.0].into_iter().chain(input.iter().flat_map(|value| value.parts())));
        let triples = (0..7).flat_map(|i| (i..7).flat_map(move |j| (j..7).map(move |k| (i, j, k))));
        triples.map(|(i, j, k)| C::from(x[i] * x[j] * x[k])).collect()
    });
}

#[test]
fn the_memory_polynomial_has_its_published_terms() {
    let list_terms = |u: &[C], pairs: &[(usize, usize)]| {
        let nonlinear = pairs.iter().flat_map(|&(m, n)| [1, 2].map(|k| u[m] * u[n].norm().powi(k)));
        Vec::from_iter(u.iter().copied().chain(nonlinear))
    };
    let aligned = [(0, 0), (1, 1), (2, 2)];
    assert_is_ridge_regression("memory-polynomial degree=3", |u| list_terms(u, &aligned));
    assert_is_ridge_regression("memory-polynomial degree=3 cross-terms=true", |u| {
        list_terms(u, &[&aligned[..], &[(0, 1), (1, 0), (1, 2), (2, 1)]].concat())
    });
    assert_is_ridge_regression("memory-polynomial degree=3 widely-linear=true intercept=true", |u| {
        let terms = list_terms(u, &aligned);
        terms.iter().flat_map(|&term| [term, Scalar::conj(term)]).chain([C::from(1.0)]).collect()
    });
}

#[test]
fn too_many_terms_are_refused() {
    let mut filter = FilterSpec::new("volterra").unwrap().with("scaling", "none").unwrap().build().unwrap();
    let message = filter.update(&[0.0; 40], 0.0).unwrap_err().to_string();
    assert!(message.contains("12341 terms"), "{message}");
}

#[test]
fn sparse_gp_with_every_centre_is_a_gaussian_process() {
    let (inputs, targets) = (Inputs::from_flat(draw_noise::<f64>(1, 3 * 31), 3).unwrap(), draw_noise::<f64>(2, 31));
    for (kernel, order) in [("matern32", 3.0_f64), ("matern52", 5.0)] {
        let covariance = DMatrix::from_fn(31, 31, |i, j| {
            let (a, b) = (DVector::from_column_slice(inputs.row(i)), DVector::from_column_slice(inputs.row(j)));
            let r = order.sqrt() * (&a - &b).norm() / 0.7;
            1.0 + a.dot(&b) + (1.0 + r + if order > 3.0 { r * r / 3.0 } else { 0.0 }) * (-r).exp()
        });
        let matrix = covariance.view((0, 0), (30, 30)) + DMatrix::identity(30, 30) * 0.1;
        let weights = matrix.lu().solve(&DVector::from_column_slice(&targets[..30])).unwrap();
        let expected = covariance.view((30, 0), (1, 30)) * weights;

        let spec: FilterSpec =
            format!("sparse-gp kernel={kernel} width=0.7 regularization=0.1 threshold=1e-9").parse().unwrap();
        let mut filter = spec.build().unwrap();
        filter.update_block(&inputs.slice(..30), &targets[..30]).unwrap();
        let predictions =
            [filter.predict(inputs.row(30)).unwrap(), filter.update(inputs.row(30), 0.0).unwrap().prediction];
        assert_close(&predictions, &[expected[0]; 2], 1e-9);
    }
}
