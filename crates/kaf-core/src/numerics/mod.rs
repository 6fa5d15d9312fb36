//! The hot loops: vectors, matrices and factors of real, complex or quaternion numbers.
//!
//! Everything is stored in [`Line`]s of eight values, with one line for each part of a number, so a
//! quaternion product is sixteen real vector products and needs no shuffles. The number of parts is
//! known only at run time: a real kernel keeps its factor real whatever the targets are. No loop
//! here is generic over the scalar, so all of them are compiled once, in this crate.

#![allow(clippy::needless_range_loop, clippy::manual_memcpy, reason = "fixed-size index loops unroll into registers")]

mod cholesky;
mod cosines;
mod covariance;
mod elementwise;
mod exp;
mod factorization;
mod inverse;
mod matrix;
pub(crate) mod pack;
mod pairs;
mod parallel;
mod product;
mod removal;
mod rotation;
mod segment;
mod simd;
mod solve;
mod tile;
mod trigonometry;
mod vector;

pub(crate) use cholesky::Cholesky;
pub(crate) use cosines::Cosines;
pub(crate) use covariance::Covariance;
pub(crate) use exp::exp;
pub(crate) use matrix::Matrix;
pub(crate) use pack::{LANES, Line};
pub(crate) use pairs::{PairFormula, Pairs, RadialFormula, compute_inner_products, compute_squared_distances};
pub(crate) use parallel::for_each_chunk;
pub use simd::simd_level;
pub(crate) use trigonometry::sin_cos;
pub(crate) use vector::{Vector, remove_lane};
