//! Noise laws.

use std::f64::consts::FRAC_PI_2;

use kaf_core::Scalar;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::error::{positive, refuse_if, require, within};
use crate::{Random, Result};

/// The most simple laws that one noise may be made of.
const MAX_TERMS: usize = 16;

/// A law of white noise, symmetric about zero.
///
/// `power` is the mean of |n|². The parts of a complex or quaternion sample are independent, and
/// share that power equally.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Noise {
    /// The normal law.
    Gaussian {
        /// The mean of |n|².
        power: f64,
    },
    /// A fixed size with a random sign.
    Bernoulli {
        /// The mean of |n|².
        power: f64,
    },
    /// The two-sided exponential law.
    Laplace {
        /// The mean of |n|².
        power: f64,
    },
    /// Uniform on an interval.
    Uniform {
        /// The mean of |n|².
        power: f64,
    },
    /// Each part has the characteristic function exp(−|`scale`·t|^`alpha`).
    AlphaStable {
        /// From 0.2 to 2; the lower, the heavier the tails. 1 is Cauchy's law and 2 is Gaussian.
        /// Below 2 the power is infinite.
        alpha: f64,
        /// The size of the noise, above 0.
        scale: f64,
    },
    /// Zero, except in the samples that an impulse hits.
    Impulsive {
        /// The chance that a sample is hit.
        probability: f64,
        /// The law of an impulse.
        impulse: Box<Noise>,
    },
    /// Independent noises added together.
    Sum(Vec<Noise>),
}

impl Noise {
    /// Draws `length` samples.
    ///
    /// # Errors
    /// If a parameter is out of range.
    pub fn generate<T: Scalar>(&self, length: usize, random: &mut Random) -> Result<Vec<T>> {
        self.validate()?;
        Ok((0..length).map(|_| self.sample(random)).collect())
    }

    /// The mean of |n|² in the `T` domain, which may be infinite.
    pub fn power<T: Scalar>(&self) -> f64 {
        match *self {
            Self::Gaussian { power }
            | Self::Bernoulli { power }
            | Self::Laplace { power }
            | Self::Uniform { power } => power,
            Self::AlphaStable { alpha: 2.0, scale } => 2.0 * scale * scale * T::PARTS as f64,
            Self::AlphaStable { .. } => f64::INFINITY,
            Self::Impulsive { probability, ref impulse } => probability * impulse.power::<T>(),
            Self::Sum(ref terms) => terms.iter().map(Self::power::<T>).sum(),
        }
    }

    /// The factor by which to multiply samples so that they lie `snr_db` below `signal_power`.
    ///
    /// # Errors
    /// If either power is zero, the noise's is infinite, or `snr_db` is not within ±300.
    pub fn gain_for_snr<T: Scalar>(&self, signal_power: f64, snr_db: f64) -> Result<f64> {
        within("snr-db", snr_db, -300.0..=300.0)?;
        let power = self.power::<T>();
        refuse_if(
            !power.is_finite(),
            "an SNR needs noise with a finite power, and alpha-stable noise has none: \
             set the size of the noise directly",
        )?;
        refuse_if(power == 0.0, "an SNR needs noise with a power above 0")?;
        refuse_if(signal_power == 0.0, "an SNR needs a signal, but the power of the channel's output is 0")?;
        Ok((signal_power / power / 10f64.powf(snr_db / 10.0)).sqrt())
    }

    fn sample<T: Scalar>(&self, random: &mut Random) -> T {
        let deviation = |power: f64| (power / T::PARTS as f64).sqrt();
        let mut parts = |size: f64, draw: &dyn Fn(&mut Random) -> f64| T::from_fn(|_| size * draw(random));
        match *self {
            Self::Gaussian { power } => parts(deviation(power), &|r| r.sample(StandardNormal)),
            Self::Bernoulli { power } => parts(deviation(power), &sign),
            Self::Laplace { power } => parts(deviation(power / 2.0), &|r| sign(r) * r.sample::<f64, _>(Exp1)),
            Self::Uniform { power } => parts(deviation(3.0 * power), &|r| r.random_range(-1.0..1.0)),
            Self::AlphaStable { alpha, scale } => parts(scale, &|r| stable(alpha, r)),
            Self::Impulsive { probability, ref impulse } => {
                let hit = random.random_bool(probability);
                if hit { impulse.sample(random) } else { T::ZERO }
            }
            Self::Sum(ref terms) => terms.iter().fold(T::ZERO, |sum, n| sum + n.sample(random)),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        within("number of noise terms", self.checked_terms()?, 0..=MAX_TERMS)
    }

    /// Checks every parameter, and counts the simple laws.
    fn checked_terms(&self) -> Result<usize> {
        match *self {
            Self::Gaussian { power }
            | Self::Bernoulli { power }
            | Self::Laplace { power }
            | Self::Uniform { power } => {
                require(power >= 0.0 && power.is_finite(), "power", power, "a finite number, not negative").map(|()| 1)
            }
            Self::AlphaStable { alpha, scale } => {
                within("alpha", alpha, 0.2..=2.0)?;
                positive("scale", scale).map(|()| 1)
            }
            Self::Impulsive { probability, ref impulse } => {
                within("probability", probability, 0.0..=1.0)?;
                impulse.checked_terms()
            }
            Self::Sum(ref terms) => terms.iter().map(|n| Ok(n.checked_terms()?.max(1))).sum(),
        }
    }
}

fn sign(random: &mut Random) -> f64 {
    if random.random() { 1.0 } else { -1.0 }
}

/// A symmetric stable variate of scale 1, by the method of Chambers, Mallows and Stuck.
fn stable(alpha: f64, random: &mut Random) -> f64 {
    let angle = random.random_range(-FRAC_PI_2..FRAC_PI_2);
    let wait: f64 = random.sample(Exp1);
    let tail = (((1.0 - alpha) * angle).cos() / wait).powf((1.0 - alpha) / alpha);
    (alpha * angle).sin() / angle.cos().powf(1.0 / alpha) * tail
}
