//! Generated systems, and shorthands for fitting them.

use kaf_core::Scalar;
use kaf_core::fit::{Fit, FitOptions, Rows, fit_model};
use kaf_core::stream::Framing;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Draws white Gaussian noise of unit power.
pub fn draw_noise<T: Scalar>(seed: u64, count: usize) -> Vec<T> {
    let (mut rng, scale) = (Xoshiro256PlusPlus::seed_from_u64(seed), (T::PARTS as f64).sqrt().recip());
    Vec::from_fn(count, |_| T::from_fn(|_| scale * rng.sample::<f64, _>(StandardNormal)))
}

pub fn add_noise<T: Scalar>(signal: &[T], seed: u64, deviation: f64) -> Vec<T> {
    signal.iter().zip(draw_noise::<T>(seed, signal.len())).map(|(&value, noise)| value + noise * deviation).collect()
}

/// Simulates a resonant plant with a saturating input and a dead time.
pub fn simulate_plant(inputs: &[f64], delay: usize) -> Vec<f64> {
    let mut outputs = vec![0.0_f64; inputs.len()];
    for t in delay.max(2)..inputs.len() {
        outputs[t] = 1.2 * outputs[t - 1] - 0.6 * outputs[t - 2] + inputs[t - delay].tanh();
    }
    outputs
}

pub fn create_options(configure: impl FnOnce(&mut FitOptions)) -> FitOptions {
    let mut options = FitOptions::default();
    options.budget = 100;
    configure(&mut options);
    options
}

pub fn fit_rows<T: Scalar>(framing: &Framing, inputs: &[T], targets: &[T], options: &FitOptions) -> Fit<T> {
    fit_model(framing, Rows { inputs, targets }, None, options, &|_, _| {}).unwrap()
}

/// Computes the RMSE of a free run from zero initial conditions.
pub fn compute_simulation_rmse<T: Scalar>(fit: &Fit<T>, inputs: &[T], expected: &[T]) -> f64 {
    let mut stream = fit.stream.clone();
    stream.restart_recording();
    stream.start_free_run(0);
    let outputs = stream.predict_rows(inputs, Some(expected)).unwrap();
    let squares = outputs.targets.iter().zip(&outputs.predictions).map(|(&d, &y)| (d - y).norm_sqr());
    (squares.sum::<f64>() / outputs.targets.len() as f64).sqrt()
}

#[track_caller]
pub fn assert_close<T: Scalar>(found: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).norm_sqr().sqrt() <= tolerance, "at {index}: {found} is not {expected}");
    }
}
