//! The rules of GHR calculus, and the filters as consequences of them.

use kaf_quat::ghr::{Partials, gradient};
use kaf_quat::{Filter, GaussianLinear, Kernel, Qlms, Qrls, Quaternion, QuaternionKrls};

use crate::support::{Random, assert_all_close, assert_close, inner};

const ONE: Quaternion = Quaternion::ONE;
const BOTH_DERIVATIVES: [fn(Partials, Quaternion) -> Quaternion; 2] =
    [Partials::derivative, Partials::conjugate_derivative];

fn f(q: Quaternion) -> Quaternion {
    q * Quaternion::new(0.2, -0.7, 0.4, 0.1) * q + q.conj()
}

fn g(q: Quaternion) -> Quaternion {
    (q * Quaternion::J).exp() * q.involution_k()
}

/// Random pairs of a point q and a direction μ.
fn points() -> impl Iterator<Item = (Quaternion, Quaternion)> {
    let mut random = Random::new(2);
    (0..50).map(move |_| (0.7 * random.quaternion(), random.quaternion()))
}

#[test]
fn exact_partials_give_the_known_derivatives_of_q() {
    let identity = Partials(Quaternion::BASIS);
    assert_eq!(identity.derivative(ONE), ONE);
    assert_eq!(identity.derivative(Quaternion::J), Quaternion::ZERO);
    assert_eq!(identity.conjugate_derivative(ONE), -0.5 * ONE);
}

#[test]
fn linear_terms() {
    for (q, alpha) in points() {
        let beta = f(alpha);
        let plain = Partials::numerical(|q| alpha * q * beta, q);
        let conjugated = Partials::numerical(|q| alpha * q.conj() * beta, q);
        assert_close(plain.conjugate_derivative(ONE), -0.5 * alpha * beta.conj(), 1e-10);
        assert_close(conjugated.conjugate_derivative(ONE), alpha * beta.re, 1e-10);
    }
}

#[test]
fn product_rule_needs_the_rotated_direction() {
    for derivative in BOTH_DERIVATIVES {
        for (q, mu) in points() {
            let (df, dg) = (Partials::numerical(f, q), Partials::numerical(g, q));
            let whole = derivative(Partials::numerical(|q| f(q) * g(q), q), mu);
            let rule = |direction| f(q) * derivative(dg, mu) + derivative(df, direction) * g(q);
            assert_close(whole, rule(g(q) * mu), 1e-8);
            assert!((whole - rule(mu)).norm() > 1e-3);
        }
    }
}

#[test]
fn chain_rule() {
    for derivative in BOTH_DERIVATIVES {
        for (q, mu) in points() {
            let outer = Partials::numerical(f, g(q));
            let term = |nu| outer.derivative(nu) * derivative(Partials::numerical(|q| g(q).rotate(nu), q), mu);
            let whole = derivative(Partials::numerical(|q| f(g(q)), q), mu);
            assert_close(whole, Quaternion::BASIS.into_iter().map(term).sum(), 1e-8);
        }
    }
}

#[test]
fn qlms_steps_against_the_gradient() {
    let step = 0.1;
    let (inputs, targets) = Random::new(3).samples(20, 3);
    let mut filter = Qlms::builder().step(step).build().unwrap();
    let mut weights = vec![Quaternion::ZERO; 3];
    for (u, &d) in inputs.iter().zip(&targets) {
        let uphill = gradient(|w| (d - inner(w, u)).norm_sqr(), &weights);
        for (weight, uphill) in weights.iter_mut().zip(uphill) {
            *weight -= 2.0 * step * uphill;
        }
        filter.update(u, d).unwrap();
        assert_all_close(&filter.weights().unwrap(), &weights, 1e-10);
    }
}

#[test]
fn rls_gradient_is_the_normal_equations_and_vanishes_at_qrls() {
    let (lambda, gamma, count) = (0.3, 0.95_f64, 30);
    let mut random = Random::new(4);
    let (inputs, targets) = random.samples(count, 3);
    let ridge = lambda * gamma.powi(count as i32);
    let samples = || (0..count).map(|s| (gamma.powi((count - 1 - s) as i32), inputs.row(s), targets[s]));
    let cost = |w: &[Quaternion]| {
        let errors = samples().map(|(fade, u, d)| fade * (d - inner(w, u)).norm_sqr());
        errors.sum::<f64>() + ridge * inner(w, w).re
    };

    let w = random.vector(3);
    let half_residual = |tap: usize| {
        let terms = samples().map(|(fade, u, d)| fade * u[tap] * (inner(u, &w) - d.conj()));
        (terms.sum::<Quaternion>() + ridge * w[tap]) / 2.0
    };
    assert_all_close(&gradient(cost, &w), &[0, 1, 2].map(half_residual), 1e-9);

    let mut filter = Qrls::builder().regularization(lambda).forgetting(gamma).build().unwrap();
    filter.update_block(&inputs, &targets).unwrap();
    assert_all_close(&gradient(cost, &filter.weights().unwrap()), &[Quaternion::ZERO; 3], 1e-9);
}

#[test]
fn kernel_rls_gradient_vanishes_at_quaternion_krls() {
    let (lambda, count) = (0.2, 12);
    let kernel = GaussianLinear::new(1.5).unwrap();
    let (inputs, targets) = Random::new(5).samples(count, 2);
    // With w = Φa, the outputs are aᴴK and ‖w‖² = aᴴKa.
    let cost = |a: &[Quaternion]| {
        let term = |s: usize| {
            let k: Vec<Quaternion> = inputs.iter().map(|centre| kernel.evaluate(centre, inputs.row(s))).collect();
            let y = inner(a, &k);
            (targets[s] - y).norm_sqr() + lambda * (y * a[s]).re
        };
        (0..count).map(term).sum()
    };
    let mut filter = QuaternionKrls::builder(kernel).regularization(lambda).build().unwrap();
    filter.update_block(&inputs, &targets).unwrap();
    let a: Vec<_> = filter.coefficients().into_iter().map(Quaternion::conj).collect();
    assert_all_close(&gradient(cost, &a), &vec![Quaternion::ZERO; count], 1e-9);
}
