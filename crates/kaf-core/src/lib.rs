#![doc = include_str!("../README.md")]

mod adaptive;
pub mod catalogue;
mod check;
mod criterion;
mod delay_line;
mod dictionary;
pub mod equalizer;
mod error;
mod filter;
mod inputs;
mod kernel;
mod numerics;
mod rules;
mod scalar;
mod spec;
mod tuning;

pub use adaptive::{AdaptiveFilter, Forecast};
pub use criterion::{Correntropy, Criterion, FourthPower, MixedNorm, Squared, Versoria, VersoriaLike};
pub use delay_line::DelayLine;
pub use error::{Error, Result};
pub use filter::{Filter, Step};
pub use inputs::Inputs;
pub use kernel::{AnalyticGaussian, Cubic, Gaussian, GaussianLinear, Kernel, Laplacian, Linear, Polynomial};
pub use nalgebra;
pub use num_complex::Complex;
pub use numerics::simd_level;
pub use scalar::{Domain, Scalar};
pub use spec::{
    AldKrls, Builder, FbKrls, FilterSpec, Kap, Klmf, Klmmn, Klms, Kmcc, Kmvc, Knlms, Krgmn, Krls, KrlsT, Krmc, Krmvlc,
    Lms, Nlms, Norma, QuantizedKlms, Rls, RobustKrlsT, SwKrls, Tracker, Value,
};
pub use tuning::DEFAULT_WARM_UP;
