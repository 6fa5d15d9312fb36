//! Root-raised-cosine pulse shaping.

use std::f64::consts::PI;

use kaf_core::Scalar;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::within;

/// A root-raised-cosine pulse. Followed by its matched filter, it has no intersymbol interference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Pulse {
    /// The number of samples per symbol, from 2 to 64.
    pub samples_per_symbol: usize,
    /// The excess bandwidth β, from 0 to 1.
    pub roll_off: f64,
    /// The number of symbol periods on each side of the peak, from 1 to 64.
    pub span: usize,
}

impl Pulse {
    /// The signal that carries `symbols`, with their power. Symbol k peaks at sample k × `samples_per_symbol`.
    ///
    /// # Errors
    /// If a parameter is out of range.
    pub fn modulate<T: Scalar>(&self, symbols: &[T]) -> Result<Vec<T>> {
        let (taps, period) = (self.compute_taps()?, self.samples_per_symbol);
        let mut impulses = vec![T::ZERO; symbols.len() * period];
        for (impulse, &symbol) in impulses.iter_mut().step_by(period).zip(symbols) {
            *impulse = symbol * (period as f64).sqrt();
        }
        Ok(convolve_centred(&impulses, &taps, 1.0))
    }

    /// Filters `signal` with the pulse, without delay, and with the gain that restores modulated symbols.
    ///
    /// # Errors
    /// If a parameter is out of range.
    pub fn apply_matched_filter<T: Scalar>(&self, signal: &[T]) -> Result<Vec<T>> {
        Ok(convolve_centred(signal, &self.compute_taps()?, (self.samples_per_symbol as f64).sqrt().recip()))
    }

    /// The samples of the pulse, with an energy of 1.
    fn compute_taps(&self) -> Result<Vec<f64>> {
        within("samples-per-symbol", self.samples_per_symbol, 2..=64)?;
        within("roll-off", self.roll_off, 0.0..=1.0)?;
        within("span", self.span, 1..=64)?;
        let beta = self.roll_off;
        let evaluate = |index: usize| {
            // The offset avoids the removable singularities at t = 0 and |t| = 1/4β.
            let t = (index as f64 / self.samples_per_symbol as f64 - self.span as f64).abs() + 1e-8;
            ((PI * t * (1.0 - beta)).sin() + 4.0 * beta * t * (PI * t * (1.0 + beta)).cos())
                / (t * (1.0 - (4.0 * beta * t).powi(2)))
        };
        let taps: Vec<f64> = (0..=2 * self.span * self.samples_per_symbol).map(evaluate).collect();
        let norm = taps.iter().map(|tap| tap * tap).sum::<f64>().sqrt();
        Ok(taps.iter().map(|tap| tap / norm).collect())
    }
}

/// Filters `signal` with the symmetric `taps`, centred on each sample.
fn convolve_centred<T: Scalar>(signal: &[T], taps: &[f64], gain: f64) -> Vec<T> {
    let padding = vec![T::ZERO; taps.len() / 2];
    let filter = |window: &[T]| window.iter().zip(taps).fold(T::ZERO, |sum, (&sample, &tap)| sum + sample * tap) * gain;
    [&padding, signal, &padding].concat().windows(taps.len()).map(filter).collect()
}
