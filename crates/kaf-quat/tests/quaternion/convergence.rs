//! The theoretical errors against simulation.

use kaf_quat::{ClosedForm, Filter, GaussianLinear, Inputs, Kernel, Qrls, Quaternion, QuaternionKrls};

use crate::support::{Random, assert_close, inner};

const NOISE_POWER: f64 = 0.25;

/// The targets plus noise that is far from circular, which the theory allows.
fn noisy(clean: &[Quaternion], random: &mut Random) -> Vec<Quaternion> {
    let axis = Quaternion::new(0.6, 0.0, 0.8, 0.0) * NOISE_POWER.sqrt();
    clean.iter().map(|&d| d + axis * random.real()).collect()
}

/// Delay-line inputs whose taps have a quaternion-valued correlation.
fn correlated_inputs(count: usize, taps: usize, random: &mut Random) -> Inputs<Quaternion> {
    let white = random.vector(count + 1);
    let echo = Quaternion::new(0.3, 0.5, -0.4, 0.4);
    let signal: Vec<_> = white.windows(2).map(|x| x[1] + echo * x[0]).collect();
    Inputs::embed(&signal, taps).unwrap()
}

#[test]
fn mean_and_covariance_of_the_weight_error_match_simulation() {
    let (runs, taps, lambda) = (4000, 3, 4.0);
    let mut random = Random::new(6);
    let (inputs, truth) = (correlated_inputs(25, taps, &mut random), random.vector(taps));
    let clean: Vec<_> = inputs.iter().map(|u| inner(&truth, u)).collect();

    for gamma in [1.0, 0.9] {
        let theory = ClosedForm::new().regularization(lambda).forgetting(gamma);
        let theory = theory.weight_error(&inputs, &truth, NOISE_POWER).unwrap();
        let untrained = Qrls::builder().regularization(lambda).forgetting(gamma).build().unwrap();
        let run = |_| {
            let mut filter = untrained.clone();
            filter.update_block(&inputs, &noisy(&clean, &mut random)).unwrap();
            filter.weights().unwrap().iter().zip(&truth).map(|(&w, &w0)| w - w0).collect()
        };
        let errors: Vec<Vec<Quaternion>> = (0..runs).map(run).collect();
        let average =
            |f: &dyn Fn(&[Quaternion]) -> Quaternion| errors.iter().map(|e| f(e)).sum::<Quaternion>() / f64::from(runs);

        // Every tolerance is about four standard errors.
        let tolerance = 4.0 / f64::from(runs).sqrt();
        let spread = |tap: usize| theory.covariance[(tap, tap)].re.sqrt();
        for a in 0..taps {
            assert_close(average(&|e| e[a]), theory.mean[a], tolerance * spread(a));
            for b in 0..taps {
                let covariance = average(&|e| (e[a] - theory.mean[a]) * (e[b] - theory.mean[b]).conj());
                assert_close(covariance, theory.covariance[(a, b)], tolerance * spread(a) * spread(b));
            }
        }
        assert_close(average(&|e| inner(e, e)), theory.mean_square().into(), tolerance * theory.mean_square());
    }
}

#[test]
fn weight_error_approaches_its_limits() {
    let (count, taps) = (4000, 4);
    let mut random = Random::new(7);
    let (inputs, truth) = (random.samples(count, taps).0, random.vector(taps));
    for (gamma, factor) in [(1.0, 1.0 / count as f64), (0.998, 0.002 / 1.998)] {
        let theory = ClosedForm::new().regularization(0.1).forgetting(gamma);
        let error = theory.weight_error(&inputs, &truth, NOISE_POWER).unwrap();
        let ratio = error.mean_square() / (NOISE_POWER * taps as f64 * factor);
        assert!((ratio - 1.0).abs() < 0.05, "forgetting {gamma}: {ratio} of the limit");
    }
}

#[test]
fn kernel_rls_error_stays_under_a_bound_that_shrinks() {
    let (runs, lambda) = (100, 0.25);
    let kernel = GaussianLinear::new(1.0).unwrap();
    let mut random = Random::new(8);
    let (inputs, probe) = (random.samples(200, 1).0, [0.3 * random.quaternion()]);
    let section = |centre: &[Quaternion], inputs: &Inputs<Quaternion>| -> Vec<Quaternion> {
        inputs.iter().map(|u| kernel.evaluate(centre, u)).collect()
    };
    // The system is w₀ = φ(c), so its output is κ(c, u) and ‖w₀‖² = κ(c, c).
    let c = [0.5 * random.quaternion()];
    let factor = kernel.evaluate(&c, &c).re.max(NOISE_POWER / lambda);
    let predict = |inputs: &Inputs<Quaternion>, targets: &[Quaternion]| {
        let mut filter = QuaternionKrls::builder(kernel).regularization(lambda).build().unwrap();
        filter.update_block(inputs, targets).unwrap();
        filter.predict(&probe).unwrap()
    };

    let bounds = [5, 30, 200].map(|count| {
        let inputs = inputs.slice(0..count);
        // Fitting the targets kᴴ predicts kᴴ(K + λI)⁻¹k.
        let bound = factor * (kernel.evaluate(&probe, &probe) - predict(&inputs, &section(&probe, &inputs))).re;
        let clean = section(&c, &inputs);
        let run = |_| (predict(&inputs, &noisy(&clean, &mut random)) - kernel.evaluate(&c, &probe)).norm_sqr();
        let error = (0..runs).map(run).sum::<f64>() / f64::from(runs);
        assert!(error < bound, "{count} samples: error {error}, bound {bound}");
        bound
    });
    assert!(bounds[1] < bounds[0] / 2.0 && bounds[2] < bounds[1] / 2.0, "{bounds:?}");
}
