//! The quaternion type.

use std::f64::consts::FRAC_PI_4;

use kaf_quat::{Complex, Quaternion, Scalar, nalgebra};

use crate::support::{Random, assert_close};

const Q: Quaternion = Quaternion::new(1.0, 2.0, -3.0, 4.0);

#[test]
fn units_follow_hamiltons_rules() {
    let [one, i, j, k] = Quaternion::BASIS;
    assert_eq!([i * i, j * j, k * k, i * j * k], [-one; 4]);
    assert_eq!([i * j, j * k, k * i], [k, i, j]);
    assert_eq!([j * i, k * j, i * k], [-k, -i, -j]);
    assert_eq!([j, i].into_iter().product::<Quaternion>(), -k);
}

#[test]
fn arithmetic_agrees_with_nalgebra() {
    let mut random = Random::new(1);
    for _ in 0..100 {
        let (p, q) = (random.quaternion(), random.quaternion());
        let [a, b] = [p, q].map(nalgebra::Quaternion::from);
        let pairs = [
            (p + q, a + b),
            (p - q, a - b),
            (p * q, a * b),
            (p / q, a * b.try_inverse().unwrap()),
            (p.conj(), a.conjugate()),
            (p.exp(), a.exp()),
        ];
        for (ours, theirs) in pairs {
            assert_close(ours, theirs.into(), 1e-13);
        }
        assert!((p.norm() - a.norm()).abs() < 1e-14);
        assert!((p.norm_sqr() - a.norm_squared()).abs() < 1e-14);
    }
}

#[test]
fn reals_act_as_real_quaternions() {
    let two = Quaternion::from(2.0);
    assert_eq!([Q + 2.0, Q - 2.0, Q * 2.0, Q / 2.0], [Q + two, Q - two, Q * two, Q / two]);
    assert_eq!([2.0 + Q, 2.0 - Q, 2.0 * Q, 2.0 / Q], [two + Q, two - Q, two * Q, two / Q]);
}

#[test]
fn assigning_operators_act_on_the_right() {
    let mut q = Q;
    q *= Quaternion::J;
    q += 1.0;
    q /= Quaternion::K;
    q -= Quaternion::I;
    assert_eq!(q, (Q * Quaternion::J + 1.0) * -Quaternion::K - Quaternion::I);
}

#[test]
fn inverse_holds_at_extreme_magnitudes() {
    for scale in [1e-200, 1.0, 1e200] {
        assert_close((Q * scale).inv() * (Q * scale), Quaternion::ONE, 1e-15);
    }
    assert!(!Quaternion::ZERO.inv().is_finite());
}

#[test]
fn exponential_of_a_real_is_real() {
    assert_close(Quaternion::from(2.0).exp(), 2.0_f64.exp().into(), 1e-15);
}

#[test]
fn involutions_are_rotations_by_the_units() {
    let [_, i, j, k] = Quaternion::BASIS;
    let involutions = [Q.involution_i(), Q.involution_j(), Q.involution_k()];
    assert_eq!(involutions, [i, j, k].map(|unit| -unit * Q * unit));
    assert_eq!(involutions, [i, j, k].map(|unit| Q.rotate(unit)));
}

#[test]
fn rotation_turns_the_vector_part_by_twice_the_angle() {
    let mu = 7.0 * (Quaternion::K * FRAC_PI_4).exp();
    assert_close(Q.rotate(mu), Quaternion::new(1.0, 3.0, 2.0, 4.0), 1e-14);
}

#[test]
fn conversions_keep_the_order_of_parts() {
    assert_eq!(<[f64; 4]>::from(Q), [1.0, 2.0, -3.0, 4.0]);
    assert_eq!(Q.parts().collect::<Vec<_>>(), [1.0, 2.0, -3.0, 4.0]);
    assert_eq!(Quaternion::from([1.0, 2.0, -3.0, 4.0]), Q);
    assert_eq!(quaternion_core::Quaternion::from(Q), (1.0, [2.0, -3.0, 4.0]));
    assert_eq!(Quaternion::from((1.0, [2.0, -3.0, 4.0])), Q);
    assert_eq!(Quaternion::pure(Q.vector()), Q - 1.0);
    assert_eq!(Quaternion::from(Complex::new(1.0, 2.0)), 1.0 + 2.0 * Quaternion::I);
}

#[test]
fn nalgebra_stores_the_real_part_last() {
    let theirs = nalgebra::Quaternion::from(Q);
    assert_eq!(theirs.coords.as_slice(), [2.0, -3.0, 4.0, 1.0]);
    assert_eq!(Quaternion::from(theirs), Q);
}

#[test]
fn json_is_an_array_of_four() {
    assert_eq!(serde_json::to_string(&Q).unwrap(), "[1.0,2.0,-3.0,4.0]");
    assert_eq!(serde_json::from_str::<Quaternion>("[1,2,-3,4]").unwrap(), Q);
    assert!(serde_json::from_str::<Quaternion>("[1,2,-3]").is_err());
}

#[test]
fn display_honours_precision_width_and_sign() {
    assert_eq!(Q.to_string(), "1+2i-3j+4k");
    assert_eq!(format!("{:.1}", -Q), "-1.0-2.0i+3.0j-4.0k");
    assert_eq!(format!("{Q:>12}|{Q:+}"), "  1+2i-3j+4k|+1+2i-3j+4k");
}
