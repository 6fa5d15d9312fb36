//! The equalizer against independent truth, through its public API.

mod bad_input;
mod constellations;
mod error_rates;
mod streaming;
mod support;
mod viterbi;
