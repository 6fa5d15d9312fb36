#![doc = include_str!("../README.md")]

mod adjoint;
mod check;
mod closed_form;
pub mod ghr;
mod named;
mod quaternion;
mod real_equivalent;

pub use closed_form::{ClosedForm, WeightError, linear_output};
// Inlining would copy the documentation of kaf-core and of all nalgebra into this crate's.
#[doc(no_inline)]
pub use kaf_core::*;
pub use named::{Qlms, Qrls, QuatKlms, QuaternionKrls, QuaternionKrmvlc, WlQlms, WlQrls, WlQuatKlms};
pub use quaternion::Quaternion;
pub use quaternion_core;
pub use real_equivalent::RealEquivalentRls;
