//! What is sent.

use kaf_core::Scalar;
use kaf_core::equalizer::Constellation;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Noise, chaos};
use crate::error::{positive, within};
use crate::{Random, Result};

/// A signal to send through a [`Channel`](crate::Channel), or to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Source {
    /// Symbols of power 1 with a random sign in each part: ±1 on real data, QPSK on complex data,
    /// and 16 points on quaternions.
    Binary,
    /// Equally likely points of the PAM, PSK or QAM [constellation](kaf_core::equalizer::CONSTELLATIONS) with this
    /// name, scaled to a power of 1.
    Constellation(String),
    /// Independent samples of any noise law.
    White(Noise),
    /// The Lorenz system (10, 28, 8/3) from a random start, with mean 0 and power 1: x on real
    /// data, x + iy on complex data, and ix + jy + kz on quaternions.
    Lorenz {
        /// The time between samples, at most 1.
        interval: f64,
    },
    /// The Mackey-Glass series from a random start, with mean 0 and power 1. Each part of a
    /// complex or quaternion signal is an independent series.
    MackeyGlass {
        /// The delay of the equation, from 5, where the series starts to oscillate, to 100. It is
        /// chaotic from 17.
        delay: usize,
        /// The time between samples, from 1 to 100.
        interval: usize,
    },
}

impl Source {
    /// Draws `length` samples.
    ///
    /// # Errors
    /// If a parameter is out of range.
    pub fn generate<T: Scalar>(&self, length: usize, random: &mut Random) -> Result<Vec<T>> {
        self.validate::<T>()?;
        match *self {
            Self::Binary => Noise::Bernoulli { power: 1.0 }.generate(length, random),
            Self::Constellation(ref name) => {
                let constellation = Constellation::<T>::from_name(name)?.normalize();
                let points = constellation.points();
                Ok((0..length).map(|_| points[random.random_range(0..points.len())]).collect())
            }
            Self::White(ref law) => law.generate(length, random),
            Self::Lorenz { interval } => {
                let embed = |[x, y, z]: [f64; 3]| match T::PARTS {
                    4 => T::from_fn(|part| [0.0, x, y, z][part]),
                    _ => T::from_fn(|part| [x, y][part]),
                };
                let states = chaos::lorenz(interval, random).take(length);
                Ok(standardized(states.map(embed).collect()))
            }
            Self::MackeyGlass { delay, interval } => {
                let parts: Vec<_> =
                    (0..T::PARTS).map(|_| chaos::mackey_glass(delay, interval, length, random)).collect();
                let series = (0..length).map(|time| T::from_fn(|part| parts[part][time]));
                Ok(standardized(series.collect()))
            }
        }
    }

    pub(crate) fn validate<T: Scalar>(&self) -> Result<()> {
        match *self {
            Self::Binary => Ok(()),
            Self::Constellation(ref name) => Ok(Constellation::<T>::from_name(name).map(drop)?),
            Self::White(ref law) => law.validate(),
            Self::Lorenz { interval } => {
                positive("interval", interval)?;
                within("interval", interval, 0.0..=1.0)
            }
            Self::MackeyGlass { delay, interval } => {
                within("delay", delay, 5..=100)?;
                within("interval", interval, 1..=100)
            }
        }
    }
}

/// The 2, 4 or 16 symbols of [`Source::Binary`].
pub(super) fn alphabet<T: Scalar>() -> Vec<T> {
    let size = (1.0 / T::PARTS as f64).sqrt();
    let symbol = |bits: usize| T::from_fn(|part| if bits >> part & 1 == 1 { size } else { -size });
    (0..1 << T::PARTS).map(symbol).collect()
}

fn standardized<T: Scalar>(series: Vec<T>) -> Vec<T> {
    let sum = series.iter().fold(T::ZERO, |sum, &value| sum + value);
    let centre = sum * (1.0 / series.len() as f64);
    let centred: Vec<T> = series.into_iter().map(|value| value - centre).collect();
    let size = crate::mean_power(&centred).sqrt().max(f64::MIN_POSITIVE);
    centred.into_iter().map(|x| x * (1.0 / size)).collect()
}
