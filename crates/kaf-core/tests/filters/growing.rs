//! The blocked and vectorised paths, at sizes on both sides of their boundaries.

use kaf_core::{Filter, Scalar};

use crate::oracle::dense::{Matrix, apply, inner, matrix};
use crate::oracle::{self, column, kernel, ridge_predictor, weight};
use crate::support::{Data, Settings, assert_close, by_block, by_sample, in_every_domain};

in_every_domain!(
    krmvlc_is_algorithm_1_of_its_paper,
    least_squares_equals_a_dense_solve_at_awkward_sizes,
    windows_equal_a_dense_solve_at_awkward_sizes,
    gradient_sums_hold_for_any_number_of_taps,
);

const KERNELS: [&str; 2] = ["kernel=gaussian width=0.8", "kernel=gaussian-linear width=0.8"];
/// The parameters of the paper's Table 1.
const KRMVLC: &str = "krmvlc regularization=0.45 omega=0.25 tau=0.01 xi=0.01";

fn awkward_sizes() -> impl Iterator<Item = usize> {
    [8, 24, 96, 192, 256].into_iter().flat_map(|size| size - 1..=size + 1)
}

/// The paper's recursion on the inverse Q, with conjugates where the other domains need them.
fn algorithm_1<T: Scalar>(s: &Settings, data: &Data<T>) -> Vec<T> {
    let (gamma, lambda, u) = (s.forgetting(), s.number("regularization"), data.rows());
    let mut q: Matrix<T> = vec![vec![(gamma * lambda + kernel(s, &u[0], &u[0]).part(0)).recip().into()]];
    let mut a = vec![q[0][0] * data.targets[0].conj()];
    let mut predictions = vec![T::ZERO];
    for i in 1..data.len() {
        let b = column(s, &u[..i], &u[i]);
        let mut f = apply(&q, &b);
        predictions.push(inner(&a, &b));
        let e = data.targets[i] - predictions[i];
        let c = weight(s, e).recip();
        let epsilon = gamma.powi(i as i32 + 1) * lambda * c + (kernel(s, &u[i], &u[i]) - inner(&f, &b)).part(0);
        // With −1 appended to f, the four blocks of Q and the two of a take one formula each.
        f.push((-1.0).into());
        let old = |r: usize, c: usize| if r < i && c < i { q[r][c] } else { T::ZERO };
        q = matrix(i + 1, |r, c| old(r, c) + f[r] * f[c].conj() * epsilon.recip());
        a.push(T::ZERO);
        a.iter_mut().zip(&f).for_each(|(a, &f)| *a += -f * e.conj() * epsilon.recip());
    }
    predictions
}

fn krmvlc_is_algorithm_1_of_its_paper<T: Scalar>() {
    let data = Data::<T>::noisy(5, 300);
    for kernel in KERNELS {
        for forgetting in ["forgetting=1", "forgetting=0.998"] {
            let settings = Settings::new(KRMVLC).with(kernel).with(forgetting);
            let expected = algorithm_1(&settings, &data);
            assert_close(&by_sample(&mut settings.build(), &data), &expected, 1e-8, &settings);
            assert_close(&by_block(&mut settings.build(), &data), &expected, 1e-8, &settings);
        }
    }
}

fn least_squares_equals_a_dense_solve_at_awkward_sizes<T: Scalar>() {
    let (data, probes) = (Data::<T>::noisy(6, 257), Data::<T>::noisy(7, 9));
    for kernel in KERNELS {
        let settings = Settings::new(KRMVLC).with(kernel);
        let online = algorithm_1(&settings, &data);
        let diagonal = |i: usize| 0.45 / if i == 0 { 1.0 } else { weight(&settings, data.targets[i] - online[i]) };
        for size in awkward_sizes() {
            let head = data.slice(0..size);
            let expected: Vec<_> = probes.inputs.iter().map(ridge_predictor(&settings, &head, diagonal)).collect();
            for offset in [0, 1, 5, 23, 97].into_iter().filter(|&offset| offset < size) {
                let case = format!("{settings}, block {offset}..{size}");
                let mut filter = settings.build();
                by_sample(&mut filter, &data.slice(0..offset));
                assert_close(&by_block(&mut filter, &data.slice(offset..size)), &online[offset..size], 1e-8, &case);
                assert_close(&filter.predict_block(&probes.inputs).unwrap(), &expected, 1e-8, &case);
            }
        }
    }
}

fn windows_equal_a_dense_solve_at_awkward_sizes<T: Scalar>() {
    let (data, probes) = (Data::<T>::noisy(8, 300), Data::<T>::noisy(9, 9));
    for kernel in KERNELS {
        for size in awkward_sizes() {
            let settings = Settings::new(&format!("sw-krls regularization=0.1 window={size} {kernel}"));
            let mut filter = settings.build();
            by_block(&mut filter, &data);
            let window = data.slice(data.len() - size..data.len());
            let expected: Vec<_> = probes.inputs.iter().map(ridge_predictor(&settings, &window, |_| 0.1)).collect();
            assert_close(&filter.predict_block(&probes.inputs).unwrap(), &expected, 1e-9, &settings);
        }
    }
}

fn gradient_sums_hold_for_any_number_of_taps<T: Scalar>() {
    for (taps, count) in [(1, 300), (3, 257), (4, 97), (5, 97), (8, 40), (17, 40), (65, 40)] {
        let data = Data::<T>::clean(10, count, taps);
        for filter in
            ["klms kernel=gaussian width=3", "klms kernel=gaussian-linear width=3", "lms", "lms widely-linear=true"]
        {
            let settings = Settings::new(filter).with("step=0.005");
            let (expected, case) = (oracle::predictions(&settings, &data), format!("{settings}, {taps} taps"));
            assert_close(&by_sample(&mut settings.build(), &data), &expected, 1e-11, &case);
            assert_close(&by_block(&mut settings.build(), &data), &expected, 1e-11, &case);
        }
    }
}
