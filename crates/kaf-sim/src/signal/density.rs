//! The density of a noise, as a mixture of Gaussians.
//!
//! Sums of such mixtures are such mixtures again, so one form serves every combination of laws.
//! It is exact for Gaussian and Bernoulli terms, and a fine quadrature for Laplace and uniform ones.

use kaf_core::Scalar;

use super::Noise;
use crate::error::refuse_if;
use crate::{Error, Result};

const MAX_COMPONENTS: usize = 10_000;

#[derive(Clone, Copy)]
struct Component {
    weight: f64,
    mean: f64,
    variance: f64,
}

/// One way in which impulses can hit a sample. Given that, the sample's parts are independent.
struct Case {
    probability: f64,
    part: Vec<Component>,
}

pub(crate) struct Density(Vec<Case>);

impl Density {
    pub fn of<T: Scalar>(noise: &Noise) -> Result<Self> {
        let mut density = Self::of_part(noise, T::PARTS as f64)?;
        // Widening by a hair gives a density to discrete laws too.
        let least_variance = (1e-12 * noise.power::<T>()).max(1e-24);
        for component in density.0.iter_mut().flat_map(|case| &mut case.part) {
            component.variance = component.variance.max(least_variance);
            component.weight /= component.variance.sqrt();
        }
        Ok(density)
    }

    /// The density at `value`, up to a constant factor.
    pub fn at<T: Scalar>(&self, value: T) -> f64 {
        let bell = |c: &Component, x: f64| c.weight * (-0.5 * (x - c.mean).powi(2) / c.variance).exp();
        let of_case = |case: &Case| {
            let of_part = |x| case.part.iter().map(|c| bell(c, x)).sum::<f64>();
            case.probability * value.parts().map(of_part).product::<f64>()
        };
        self.0.iter().map(of_case).sum()
    }

    /// How many Gaussians one evaluation adds up, for each part.
    pub fn components(&self) -> usize {
        self.0.iter().map(|case| case.part.len()).sum()
    }

    fn of_part(noise: &Noise, parts: f64) -> Result<Self> {
        Ok(match *noise {
            Noise::Gaussian { power } => Self::mixture([(1.0, 0.0, power / parts)]),
            Noise::Bernoulli { power } => {
                Self::mixture([-1.0, 1.0].map(|sign| (0.5, sign * (power / parts).sqrt(), 0.0)))
            }
            // A Gaussian whose variance is exponential, integrated over the variance's logarithm.
            Noise::Laplace { power } => Self::mixture((-24..=7).map(|node| {
                let ratio = (0.5 * f64::from(node)).exp();
                (0.5 * ratio * (-ratio).exp(), 0.0, ratio * power / parts)
            })),
            Noise::Uniform { power } => Self::mixture((-32..32).map(|cell| {
                let width = (3.0 * power / parts).sqrt() / 32.0;
                (1.0 / 64.0, (f64::from(cell) + 0.5) * width, width * width / 4.0)
            })),
            Noise::AlphaStable { .. } => {
                let reason = "the Bayes floor and the known-channel receiver are not available for alpha-stable noise";
                return Err(Error::Conflict(reason.into()));
            }
            Noise::Impulsive { probability, ref impulse } => {
                let hit = Self::of_part(impulse, parts)?.with_chance(probability);
                Self(hit.chain(Self::silence().with_chance(1.0 - probability)).collect())
            }
            Noise::Sum(ref terms) => {
                terms.iter().try_fold(Self::silence(), |sum, term| sum.plus(&Self::of_part(term, parts)?))?
            }
        })
    }

    /// From the (weight, mean, variance) of each component.
    fn mixture(components: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let component = |(weight, mean, variance)| Component { weight, mean, variance };
        Self(vec![Case { probability: 1.0, part: components.into_iter().map(component).collect() }])
    }

    fn silence() -> Self {
        Self::mixture([(1.0, 0.0, 0.0)])
    }

    fn with_chance(self, chance: f64) -> impl Iterator<Item = Case> {
        self.0.into_iter().map(move |case| Case { probability: chance * case.probability, ..case })
    }

    /// The density of the sum of two independent noises.
    fn plus(&self, other: &Self) -> Result<Self> {
        refuse_if(
            self.components() * other.components() > MAX_COMPONENTS,
            "the noise is a sum of too many non-Gaussian terms for the Bayes floor",
        )?;
        Ok(Self(all_pairs(&self.0, &other.0, |a, b| Case {
            probability: a.probability * b.probability,
            part: all_pairs(&a.part, &b.part, |a, b| Component {
                weight: a.weight * b.weight,
                mean: a.mean + b.mean,
                variance: a.variance + b.variance,
            }),
        })))
    }
}

fn all_pairs<A>(left: &[A], right: &[A], join: impl Fn(&A, &A) -> A) -> Vec<A> {
    let join = &join;
    left.iter().flat_map(|a| right.iter().map(move |b| join(a, b))).collect()
}
