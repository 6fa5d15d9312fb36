//! The quaternion algebra, its calculus, and the filters derived from it.

mod algebra;
mod calculus;
mod convergence;
mod least_squares;
mod names;
mod support;
