//! Every filter written straight from its defining equations, with dense matrices and no regard for speed.
//!
//! Nothing here calls the library, apart from the arithmetic of its scalars and the draw of random features.

mod definitions;
pub mod dense;
mod expansions;
mod gradient;
mod least_squares;
mod multi_kernel;
mod polynomial;
mod process;
mod robust;
mod sparse_process;
mod state_space;
mod tracker;

use kaf_core::Scalar;

pub use self::definitions::{column, gram, kernel, weight};
pub use self::least_squares::ridge_predictor;
use crate::support::{Data, Settings, by_sample};

/// A filter by its definition. `update` receives the error of the prediction made before it.
trait Oracle<T> {
    fn predict(&self, u: &[T]) -> T;
    fn update(&mut self, u: &[T], d: T, e: T);
}

/// The a-priori predictions that the definition of a filter gives. Every parameter must be in `settings`.
pub fn predictions<T: Scalar>(settings: &Settings, data: &Data<T>) -> Vec<T> {
    let s = settings.clone();
    let mut oracle: Box<dyn Oracle<T>> = match settings.name() {
        "lms" | "nlms" => Box::new(gradient::Linear::new(s)),
        "rls" => Box::new(least_squares::Linear::new(s)),
        "klms" | "klmf" | "klmmn" | "kmvc" | "kmcc" | "quantized-klms" | "norma" | "knlms" | "kap" => {
            Box::new(gradient::Expansion::new(s))
        }
        "krls" | "krgmn" | "krmvlc" | "krmc" | "sw-krls" | "fb-krls" => Box::new(least_squares::Ridge::new(s)),
        "ald-krls" => Box::new(least_squares::Projected::new(s)),
        "krls-t" | "robust-krls-t" => Box::new(process::Posterior::new(s)),
        "sparse-gp" => Box::new(sparse_process::SparseProcess::new(s)),
        "volterra" | "memory-polynomial" => return polynomial::predict_on_polynomial_terms(settings, data),
        "tracker" => Box::new(tracker::Tracker::new(s, data.inputs.dimension())),
        "kalman" | "prob-lms" => Box::new(state_space::Kalman::new(s)),
        "ex-krls" => Box::new(state_space::ExtendedKrls::new(s)),
        "kapa" | "kapsm" | "kmee" | "fb-klms" | "fb-qklms" | "l1-klms" | "hypass" => {
            Box::new(expansions::Expansion::new(s))
        }
        "mix-klms" | "mk-nlms" => Box::new(multi_kernel::MultiKernel::new(s)),
        "l2-mk-nlms" => Box::new(multi_kernel::Atoms::new(s)),
        "rff-klms" | "rff-krls" => return predict_on_random_features(settings, data),
        "persistence" => return [&[T::ZERO], &data.targets[..data.len() - 1]].concat(),
        other => panic!("no oracle for {other}"),
    };
    let step = |(u, d): (&[T], T)| {
        let y = oracle.predict(u);
        oracle.update(u, d, d - y);
        y
    };
    data.iter().map(step).collect()
}

/// The index of the least score.
fn least(count: usize, score: impl Fn(usize) -> f64) -> usize {
    (0..count).min_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap()
}

/// Returns the indices of the `selected_count` largest of `count` scores.
fn select_largest(count: usize, selected_count: usize, score: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut indices: Vec<_> = (0..count).collect();
    indices.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
    indices.into_iter().take(selected_count).collect()
}

/// Soft thresholding.
fn reduce_magnitude<T: Scalar>(x: T, threshold: f64) -> T {
    let magnitude = x.norm_sqr().sqrt();
    if magnitude <= threshold { T::ZERO } else { x * ((magnitude - threshold) / magnitude) }
}

/// Runs `lms` or `rls` on √(2/D) cos(Wu + b), with the W and b of the filter's saved model.
fn predict_on_random_features<T: Scalar>(settings: &Settings, data: &Data<T>) -> Vec<T> {
    let mut filter = settings.build();
    by_sample(&mut filter, &data.slice(0..1));
    let features = &serde_json::to_value(&filter).unwrap()["state"]["features"];
    let [frequencies, phases]: [Vec<f64>; 2] =
        ["frequencies", "phases"].map(|key| serde_json::from_value(features[key].clone()).unwrap());
    let compute_features = |u: &[T]| {
        let (x, amplitude) =
            (Vec::from_iter(u.iter().flat_map(|value| value.parts())), (2.0 / phases.len() as f64).sqrt());
        frequencies
            .chunks(x.len())
            .zip(&phases)
            .map(|(w, b)| T::from(amplitude * (dense::dot(w, &x) + b).cos()))
            .collect()
    };
    let linear = settings.to_string().replace("rff-k", "");
    predictions(
        &Settings::new(&linear).with("widely-linear=false"),
        &Data::new(data.iter().map(|(u, d)| (compute_features(u), d))),
    )
}
