//! The choice of the scalar type at run time.

use kaf_core::{Complex, Domain};
use kaf_quat::Quaternion;
use pyo3::PyResult;
use pyo3::exceptions::PyValueError;

/// A filter or a stream of any domain.
#[derive(Clone)]
pub enum ByDomain<R, C, Q> {
    Real(R),
    Complex(C),
    Quaternion(Q),
}

pub type AnyFilter = ByDomain<
    kaf_core::AdaptiveFilter<f64>,
    kaf_core::AdaptiveFilter<Complex<f64>>,
    kaf_core::AdaptiveFilter<Quaternion>,
>;

pub type AnyStream = ByDomain<
    kaf_core::stream::Stream<f64>,
    kaf_core::stream::Stream<Complex<f64>>,
    kaf_core::stream::Stream<Quaternion>,
>;

impl<R, C, Q> ByDomain<R, C, Q> {
    pub fn get_domain(&self) -> Domain {
        match self {
            Self::Real(_) => Domain::Real,
            Self::Complex(_) => Domain::Complex,
            Self::Quaternion(_) => Domain::Quaternion,
        }
    }
}

/// Evaluates `$body` with `$inner` bound to the contents of a [`ByDomain`]. `$wrap` is the constructor of its variant.
macro_rules! dispatch {
    ($value:expr, $inner:ident $(, $wrap:ident)? => $body:expr) => {
        match $value {
            $crate::domain::ByDomain::Real($inner) => {
                $(let $wrap = $crate::domain::ByDomain::Real;)?
                $body
            }
            $crate::domain::ByDomain::Complex($inner) => {
                $(let $wrap = $crate::domain::ByDomain::Complex;)?
                $body
            }
            $crate::domain::ByDomain::Quaternion($inner) => {
                $(let $wrap = $crate::domain::ByDomain::Quaternion;)?
                $body
            }
        }
    };
}
pub(crate) use dispatch;

/// Evaluates `$body` in the scalar type of `$domain`, which is inferred from the use of the constructor `$wrap`.
macro_rules! in_domain {
    ($domain:expr, $wrap:ident => $body:expr) => {{
        let variant = match $domain {
            kaf_core::Domain::Real => $crate::domain::ByDomain::Real(()),
            kaf_core::Domain::Complex => $crate::domain::ByDomain::Complex(()),
            kaf_core::Domain::Quaternion => $crate::domain::ByDomain::Quaternion(()),
        };
        $crate::domain::dispatch!(variant, _unit, $wrap => $body)
    }};
}
pub(crate) use in_domain;

pub fn parse_domain(name: &str) -> PyResult<Domain> {
    serde_json::from_value(name.into()).map_err(|error| PyValueError::new_err(format!("invalid `domain`: {error}")))
}
