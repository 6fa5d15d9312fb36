//! Kernels: the inner products κ(a, b) = φ(a)ᴴφ(b) that make a filter nonlinear.

mod evaluator;

use std::sync::Arc;

pub(crate) use evaluator::Evaluator;

use crate::numerics::{Line, Pairs};
use crate::parameter::{CUSTOM, Configuration, Entry, Parameter, Range, Settings};
use crate::{Domain, Result, Scalar, Value};

macro_rules! register_kernels {
    ($($module:ident::$type:ident,)*) => {
        $(mod $module; pub(crate) use $module::$type;)*

        /// The types that the crate root exports.
        pub mod exports {
            $(pub use super::$module::$type;)*
        }

        /// Every kernel, with its κ(a, b).
        pub const KERNELS: &[Entry] = &[$($type::ENTRY),*];

        fn parse_builtin_kernel<T: Scalar>(name: &str, settings: &Settings) -> Result<Option<Evaluator<T>>> {
            $(if name == $type::ENTRY.name {
                return Ok(Some(Evaluator::from_builtin(Arc::new($type::parse_settings(settings)?))));
            })*
            Ok(None)
        }
    };
}

register_kernels! {
    gaussian::Gaussian,
    laplacian::Laplacian,
    matern32::Matern32,
    matern52::Matern52,
    linear::Linear,
    polynomial::Polynomial,
    gaussian_linear::GaussianLinear,
    cubic::Cubic,
    analytic_gaussian::AnalyticGaussian,
}

pub(crate) const KERNEL: Parameter = Parameter::new("kernel", Range::Component(KERNELS))
    .with_default("gaussian")
    .with_units()
    .with_meaning("The kernel.");

/// A Hermitian kernel: κ(b, a) is the conjugate of κ(a, b).
///
/// Least-squares filters also need it to be positive semidefinite, and give
/// [`Error::IndefiniteKernel`](crate::Error::IndefiniteKernel) when they find that it is not.
///
/// ```
/// use kaf_core::{Filter, Kernel, Krls};
///
/// struct Cauchy;
///
/// impl Kernel<f64> for Cauchy {
///     fn evaluate(&self, a: &[f64], b: &[f64]) -> f64 {
///         1.0 / (1.0 + a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>())
///     }
/// }
///
/// let mut filter = Krls::builder(Cauchy).regularization(1.0).build()?;
/// filter.update(&[0.0], 4.0)?;
/// assert!((filter.predict(&[1.0])? - 1.0).abs() < 1e-12);
/// # Ok::<(), kaf_core::Error>(())
/// ```
pub trait Kernel<T: Scalar = f64>: Send + Sync + 'static {
    /// κ(a, b), for two inputs of the same length.
    fn evaluate(&self, a: &[T], b: &[T]) -> T;

    /// Whether every value is real. Saying so makes a complex filter up to four times faster, and a
    /// quaternion filter sixteen.
    fn is_real(&self) -> bool {
        false
    }

    /// The settings that name a built-in kernel.
    #[doc(hidden)]
    fn get_settings(&self) -> Vec<(&'static str, Value)> {
        vec![("kernel", CUSTOM.into())]
    }
}

/// The vector form of a built-in kernel. It is not generic over the scalar, so it is compiled once.
pub(crate) trait VectorKernel: Send + Sync {
    /// Writes κ(a, b) for numbers of `parts` parts; or, with `real_factor`, that multiple of its real part.
    fn write_values(&self, pairs: Pairs, parts: usize, real_factor: Option<f64>, out: &mut [Line]);

    /// Whether κ(u, u) is always 1.
    fn has_unit_diagonal(&self) -> bool {
        false
    }

    /// Fails if the kernel is not valid in `domain`, or is indefinite there and the filter `needs_definite`.
    fn validate_domain(&self, _domain: Domain, _needs_definite: bool) -> Result<()> {
        Ok(())
    }
}
