//! The generalised Hamilton-real (GHR) calculus: derivatives of quaternion functions that are not analytic.
//!
//! For q = a + bi + cj + dk and any non-zero μ, the (left) GHR derivatives of f are
//!
//! ```text
//! ∂f/∂q^μ  = ¼ (∂f/∂a − ∂f/∂b i^μ − ∂f/∂c j^μ − ∂f/∂d k^μ)
//! ∂f/∂q^μ* = ¼ (∂f/∂a + ∂f/∂b i^μ + ∂f/∂c j^μ + ∂f/∂d k^μ)
//! ```
//!
//! where x^μ = μ x μ⁻¹. The freedom in μ is what gives the calculus a product rule:
//! ∂(fg)/∂q^μ = f ∂g/∂q^μ + ∂f/∂q^(gμ) g.
//!
//! ```
//! use kaf_quat::{Quaternion, ghr::Partials};
//!
//! // ∂|q|²/∂q* = q/2
//! let q = Quaternion::new(1.0, -2.0, 0.5, 3.0);
//! let partials = Partials::numerical(|q| q * q.conj(), q);
//! assert!((partials.conjugate_derivative(Quaternion::ONE) - q / 2.0).norm() < 1e-9);
//! ```

use crate::Quaternion;

/// Near the fifth root of the machine epsilon, where a five-point difference is most accurate.
const RELATIVE_STEP: f64 = 1.0 / 2048.0;

/// The derivatives of a function along 1, i, j and k at one point. They determine all its GHR derivatives there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Partials(pub [Quaternion; 4]);

impl Partials {
    /// Estimates the partials of `f` at `q` by five-point central differences.
    ///
    /// The step is about 5·10⁻⁴ of the larger of |q| and 1. That gives about ten digits if `f` varies on the
    /// scale of that number; rescale the argument of a function that varies much faster.
    pub fn numerical(mut f: impl FnMut(Quaternion) -> Quaternion, q: Quaternion) -> Self {
        let step = RELATIVE_STEP * q.norm().max(1.0);
        Self(Quaternion::BASIS.map(|unit| {
            let mut difference = |h: f64| f(q + unit * h) - f(q - unit * h);
            (8.0 * difference(step) - difference(2.0 * step)) / (12.0 * step)
        }))
    }

    /// The derivative ∂f/∂q^μ. With μ = 1 it is ∂f/∂q.
    pub fn derivative(self, mu: Quaternion) -> Quaternion {
        self.combine(Quaternion::BASIS.map(|unit| unit.rotate(mu).conj()))
    }

    /// The derivative ∂f/∂q^μ*. With μ = 1 it is ∂f/∂q*.
    pub fn conjugate_derivative(self, mu: Quaternion) -> Quaternion {
        self.combine(Quaternion::BASIS.map(|unit| unit.rotate(mu)))
    }

    fn combine(self, units: [Quaternion; 4]) -> Quaternion {
        let terms = self.0.into_iter().zip(units);
        terms.map(|(partial, unit)| partial * unit).sum::<Quaternion>() / 4.0
    }
}

/// The gradient ∂J/∂w* of a real `cost` J at `weights`: the direction in which J rises fastest.
///
/// It is numerical, with the accuracy of [`Partials::numerical`], and meant for checking a derivation.
pub fn gradient(mut cost: impl FnMut(&[Quaternion]) -> f64, weights: &[Quaternion]) -> Vec<Quaternion> {
    let along = |(index, &weight): (usize, &Quaternion)| {
        let mut moved = weights.to_vec();
        let cost_of_weight = |value| {
            moved[index] = value;
            cost(&moved).into()
        };
        Partials::numerical(cost_of_weight, weight).conjugate_derivative(Quaternion::ONE)
    };
    weights.iter().enumerate().map(along).collect()
}
