//! What happens to a signal on its way.

use std::f64::consts::PI;

use kaf_core::{Domain, Scalar};
use serde::{Deserialize, Serialize};

use super::Noise;
use crate::error::{positive, refuse_if, require, within};
use crate::{Random, Result};

const MAX_STAGES: usize = 16;
/// The most coefficients in one list of a stage.
const MAX_COEFFICIENTS: usize = 1024;

/// A noiseless system: stages that are applied in order. With no stage it changes nothing.
///
/// ```
/// use kaf_sim::{Channel, Stage};
///
/// let channel = Channel::new([Stage::fir([1.0, 0.5]), Stage::polynomial([1.0, -1.0])]);
/// assert_eq!(channel.apply(&[2.0, 4.0])?, [2.0 - 4.0, 5.0 - 25.0]);
/// # Ok::<(), kaf_sim::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Channel {
    stages: Vec<Stage>,
}

/// One stage of a [`Channel`], from input x to output y. Coefficients multiply from the left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Stage {
    /// y(n) = c₀x(n) + c₁x(n−1) + …
    Fir(Vec<Coefficient>),
    /// y(n) = c₀x(n) + c₁x(n)² + …
    Polynomial(Vec<Coefficient>),
    /// The sum of a polynomial in x(n), one in x(n−1), and so on.
    MemoryPolynomial(Vec<Vec<Coefficient>>),
    /// The sum of w\*·xᵛ(n−k) over the weights w of each delay k, as in a widely linear filter.
    /// xᵛ runs through x and x\* on complex data, and x, xⁱ, xʲ and xᵏ on quaternions.
    WidelyLinear(Vec<Vec<Coefficient>>),
    /// A soft limit, as in an amplifier: y has the direction of x and the size
    /// `level`·tanh(|x|/`level`).
    Tanh {
        /// The size that y approaches, above 0.
        level: f64,
    },
    /// Rapp's model of a solid-state amplifier: y = x/(1 + (|x|/`level`)²ᵖ)^(1/2p), with p the `smoothness`.
    Rapp {
        /// The magnitude that y approaches, above 0.
        level: f64,
        /// Above 0. The larger it is, the closer the amplifier is to a hard limiter.
        smoothness: f64,
    },
    /// Saleh's AM/AM model of a travelling-wave tube: y = `alpha`·x/(1 + `beta`·|x|²).
    Saleh {
        /// The small-signal gain, above 0.
        alpha: f64,
        /// The compression, above 0.
        beta: f64,
    },
    /// Saleh's AM/PM model, for complex data: x is rotated by `alpha`·|x|²/(1 + `beta`·|x|²) radians.
    /// It precedes the stage that compresses the magnitude.
    AmPm {
        /// The rotation of a small signal, per unit of power.
        alpha: f64,
        /// The saturation of the rotation, not negative.
        beta: f64,
    },
    /// A carrier offset, for complex data: y(n) = x(n)·exp(i·`frequency`·n).
    CarrierOffset {
        /// In radians per sample, from −π to π.
        frequency: f64,
    },
    /// A [`Fir`](Self::Fir) whose taps are drawn anew for each run: Gaussian, with a total expected
    /// power of 1.
    RandomFir {
        /// How many taps.
        taps: usize,
    },
}

/// A number of any domain. In JSON it is a plain number, or the list of its parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Coefficient(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a coefficient is a number or a list of 2 or 4 numbers")]
enum Parts {
    Real(f64),
    Listed(Vec<f64>),
}

impl<T: Scalar> From<T> for Coefficient {
    fn from(value: T) -> Self {
        Self(match T::PARTS {
            1 => Parts::Real(value.part(0)),
            _ => Parts::Listed(value.parts().collect()),
        })
    }
}

impl Coefficient {
    /// The number in the `T` domain.
    ///
    /// # Errors
    /// If it is not finite, or is a list whose length is not the domain's number of parts.
    pub fn value<T: Scalar>(&self) -> Result<T> {
        let value = match &self.0 {
            Parts::Real(value) => T::from(*value),
            Parts::Listed(parts) => {
                let expected = format_args!("{} in the {} domain", T::PARTS, T::DOMAIN);
                let name = "number of parts of a coefficient";
                require(parts.len() == T::PARTS, name, parts.len(), expected)?;
                T::from_fn(|index| parts[index])
            }
        };
        require(value.parts().all(f64::is_finite), "coefficient", value, "finite")?;
        Ok(value)
    }
}

impl Stage {
    /// A [`Fir`](Self::Fir) stage from numbers of any domain.
    pub fn fir<T: Scalar>(taps: impl IntoIterator<Item = T>) -> Self {
        Self::Fir(taps.into_iter().map(Into::into).collect())
    }

    /// A [`Polynomial`](Self::Polynomial) stage from the coefficients of x, x², ….
    pub fn polynomial<T: Scalar>(coefficients: impl IntoIterator<Item = T>) -> Self {
        Self::Polynomial(coefficients.into_iter().map(Into::into).collect())
    }

    /// The coefficients that act on x(n), on x(n−1), and so on.
    fn by_delay<T: Scalar>(&self) -> Result<Vec<Vec<T>>> {
        let rows: Vec<&[Coefficient]> = match self {
            Self::Fir(taps) => taps.chunks(1).collect(),
            Self::Polynomial(coefficients) => vec![coefficients],
            Self::MemoryPolynomial(rows) | Self::WidelyLinear(rows) => rows.iter().map(Vec::as_slice).collect(),
            Self::Tanh { level } => {
                positive("level", *level)?;
                vec![&[]]
            }
            Self::Rapp { level, smoothness } => {
                positive("level", *level)?;
                positive("smoothness", *smoothness)?;
                vec![&[]]
            }
            Self::Saleh { alpha, beta } => {
                positive("alpha", *alpha)?;
                positive("beta", *beta)?;
                vec![&[]]
            }
            Self::AmPm { alpha, beta } => {
                require(alpha.is_finite(), "alpha", alpha, "finite")?;
                require(beta.is_finite() && *beta >= 0.0, "beta", beta, "a finite number, not negative")?;
                vec![&[]]
            }
            Self::CarrierOffset { frequency } => {
                within("frequency", *frequency, -PI..=PI)?;
                vec![&[]]
            }
            Self::RandomFir { taps } => {
                within("taps", *taps, 1..=MAX_COEFFICIENTS)?;
                vec![&[]; *taps]
            }
        };
        refuse_if(
            matches!(self, Self::AmPm { .. } | Self::CarrierOffset { .. }) && T::DOMAIN != Domain::Complex,
            "the stages `am-pm` and `carrier-offset` need the complex domain",
        )?;
        let count: usize = rows.iter().map(|row| row.len().max(1)).sum();
        within("number of coefficients of a stage", count, 1..=MAX_COEFFICIENTS)?;
        if let Self::WidelyLinear(_) = self {
            let name = "number of widely linear weights of a delay";
            rows.iter().try_for_each(|row| within(name, row.len(), 0..=T::PARTS))?;
        }
        let values = |row: &[Coefficient]| row.iter().map(Coefficient::value).collect();
        rows.into_iter().map(values).collect()
    }

    fn apply<T: Scalar>(&self, signal: &[T]) -> Result<Vec<T>> {
        refuse_if(
            matches!(self, Self::RandomFir { .. }),
            "a random channel has no taps until it is drawn: call `Channel::draw` first",
        )?;
        let term = |coefficients: &[T], time: usize, x: T| match *self {
            Self::WidelyLinear(_) => widely_linear(coefficients, x),
            Self::Tanh { level } => soft_limit(level, x),
            Self::Rapp { level, smoothness } => {
                // Dividing by the larger term keeps the power from overflowing.
                let ratio = x.norm_sqr().sqrt() / level;
                x * ((1.0 + ratio.min(ratio.recip()).powf(2.0 * smoothness)).powf(-0.5 / smoothness) / ratio.max(1.0))
            }
            Self::Saleh { alpha, beta } => x * (alpha / (1.0 + beta * x.norm_sqr())),
            Self::AmPm { alpha, beta } => rotate(x, alpha * x.norm_sqr() / (1.0 + beta * x.norm_sqr())),
            Self::CarrierOffset { frequency } => rotate(x, frequency * time as f64),
            _ => polynomial(coefficients, x),
        };
        let mut output = vec![T::ZERO; signal.len()];
        for (delay, coefficients) in self.by_delay()?.iter().enumerate() {
            for (y, (time, &x)) in output.iter_mut().skip(delay).zip(signal.iter().enumerate()) {
                *y += term(coefficients, time, x);
            }
        }
        Ok(output)
    }
}

fn polynomial<T: Scalar>(coefficients: &[T], x: T) -> T {
    coefficients.iter().rfold(T::ZERO, |sum, &c| (sum + c) * x)
}

fn rotate<T: Scalar>(x: T, angle: f64) -> T {
    x * T::from_fn(|part| if part == 1 { angle } else { 0.0 }).exp()
}

fn soft_limit<T: Scalar>(level: f64, x: T) -> T {
    match x.parts().fold(0.0, f64::hypot) / level {
        0.0 => x,
        size => x * (size.tanh() / size),
    }
}

fn widely_linear<T: Scalar>(weights: &[T], x: T) -> T {
    let involution = |axis: usize| match (axis, T::PARTS) {
        (0, _) => x,
        (_, 2) => x.conj(),
        _ => T::from_fn(|i| if i == 0 || i == axis { x.part(i) } else { -x.part(i) }),
    };
    let terms = weights.iter().enumerate();
    terms.fold(T::ZERO, |sum, (axis, w)| sum + w.conj() * involution(axis))
}

impl Channel {
    /// The channel that applies `stages` in order.
    pub fn new(stages: impl IntoIterator<Item = Stage>) -> Self {
        Self { stages: stages.into_iter().collect() }
    }

    /// The stages, in order.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The output for `signal`, which is taken to be zero before its start.
    ///
    /// # Errors
    /// If a coefficient does not fit the domain, or a random stage has not been [drawn](Self::draw).
    pub fn apply<T: Scalar>(&self, signal: &[T]) -> Result<Vec<T>> {
        let mut stages = self.stages.iter();
        stages.try_fold(signal.to_vec(), |signal, stage| stage.apply(&signal))
    }

    /// This channel with each random stage replaced by one draw of it.
    ///
    /// # Errors
    /// If a stage is too long, or a coefficient does not fit the domain.
    pub fn draw<T: Scalar>(&self, random: &mut Random) -> Result<Self> {
        self.memory::<T>()?;
        let stages = self.stages.iter().map(|stage| match *stage {
            Stage::RandomFir { taps } => {
                let power = 1.0 / taps as f64;
                Noise::Gaussian { power }.generate::<T>(taps, random).map(Stage::fir)
            }
            ref fixed => Ok(fixed.clone()),
        });
        stages.collect::<Result<Vec<_>>>().map(Self::new)
    }

    pub(crate) fn is_time_varying(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage, Stage::CarrierOffset { .. }))
    }

    /// How many earlier inputs an output depends on. Checks every stage.
    pub(crate) fn memory<T: Scalar>(&self) -> Result<usize> {
        within("number of stages", self.stages.len(), 0..=MAX_STAGES)?;
        let memory = |stage: &Stage| Ok(stage.by_delay::<T>()?.len() - 1);
        self.stages.iter().map(memory).sum()
    }
}
