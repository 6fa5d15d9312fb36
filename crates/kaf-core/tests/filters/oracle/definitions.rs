//! The kernels, the criteria and the widely linear regressor.

use kaf_core::Scalar;

use super::dense::{Matrix, inner, matrix, squared_distance, sum};
use crate::support::Settings;

pub fn kernel<T: Scalar>(s: &Settings, a: &[T], b: &[T]) -> T {
    let spread = || 2.0 * s.number("width").powi(2);
    let gaussian = || (-squared_distance(a, b) / spread()).exp();
    let affine = |a, b| T::from(1.0) + inner(a, b);
    let value = match s.text("kernel").unwrap_or("gaussian") {
        "gaussian" => gaussian().into(),
        "laplacian" => (-squared_distance(a, b).sqrt() / s.number("width")).exp().into(),
        name @ ("matern32" | "matern52") => {
            let (order, curvature) = if name == "matern32" { (3.0, 0.0) } else { (5.0, 1.0 / 3.0) };
            let r = (order * squared_distance(a, b)).sqrt() / s.number("width");
            ((1.0 + r + curvature * r * r) * (-r).exp()).into()
        }
        "linear" => inner(a, b),
        "polynomial" => {
            let base = T::from(s.number("offset")) + inner(a, b);
            (1..s.count("degree")).fold(base, |power, _| power * base)
        }
        "gaussian-linear" => affine(a, b) * gaussian(),
        "cubic" => affine(a, a) * affine(a, b) * affine(b, b),
        "analytic-gaussian" => {
            let squares = a.iter().zip(b).map(|(&a, &b)| (a.conj() - b) * (a.conj() - b));
            (sum(squares) * -spread().recip()).exp()
        }
        other => panic!("no kernel {other}"),
    };
    if s.widely_linear() { (T::PARTS as f64 * value.part(0)).into() } else { value }
}

/// kⱼ = κ(uⱼ, u).
pub fn column<T: Scalar>(s: &Settings, centres: &[Vec<T>], u: &[T]) -> Vec<T> {
    centres.iter().map(|centre| kernel(s, centre, u)).collect()
}

pub fn gram<T: Scalar>(s: &Settings, centres: &[Vec<T>]) -> Matrix<T> {
    matrix(centres.len(), |i, j| kernel(s, &centres[i], &centres[j]))
}

/// Whether `u` passes the coherence test.
pub fn is_incoherent<T: Scalar>(s: &Settings, centres: &[Vec<T>], u: &[T]) -> bool {
    let magnitude = |a: &[T], b: &[T]| kernel(s, a, b).norm_sqr().sqrt();
    centres.iter().all(|c| magnitude(c, u) / (magnitude(c, c) * magnitude(u, u)).sqrt() <= s.number("coherence"))
}

pub fn weight<T: Scalar>(s: &Settings, error: T) -> f64 {
    let e2 = error.norm_sqr();
    let versoria = || (1.0 + s.number("tau") * e2).powi(-2);
    let mix = |a: f64, b: f64| s.number("omega") * a + (1.0 - s.number("omega")) * b;
    let power = |key| e2.sqrt().powf(s.number(key) - 2.0);
    match s.text("criterion").unwrap_or(s.name()) {
        "fourth-power" | "klmf" => e2,
        "klmmn" => mix(1.0, e2),
        "mixed-norm" | "krgmn" => mix(power("p"), power("q")),
        "versoria" | "kmvc" => versoria(),
        "versoria-like" | "krmvlc" => mix(1.0 / (e2 + 2.0 * s.number("xi").powi(2)), s.number("tau") * versoria()),
        "correntropy" | "kmcc" | "krmc" => (-e2 / (2.0 * s.number("bandwidth").powi(2))).exp(),
        _ => 1.0,
    }
}

/// The weight in a least-squares filter, whose first sample has no model to be judged by.
pub fn later_weight<T: Scalar>(s: &Settings, error: T, is_first: bool) -> f64 {
    if is_first { 1.0 } else { weight(s, error) }
}

/// u, or [u, u*], or [u, uⁱ, uʲ, uᵏ].
pub fn regressor<T: Scalar>(s: &Settings, u: &[T]) -> Vec<T> {
    let copies = if s.widely_linear() { T::PARTS } else { 1 };
    let involution = |x: T, axis: usize| {
        let unit = T::from_fn(|part| f64::from(part == axis));
        if T::PARTS == 2 && axis == 1 { x.conj() } else { unit.conj() * x * unit }
    };
    (0..copies).flat_map(|axis| u.iter().map(move |&x| involution(x, axis))).collect()
}
