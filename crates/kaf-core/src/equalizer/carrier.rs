//! Carrier recovery. Only a complex signal has a carrier phase; in the other domains every rotation is the identity.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::error::Result;
use super::statistics::{LinearFit, build_windows};
use super::synchronization::MAX_CORRELATION_LENGTH;
use crate::{Domain, Filter, Scalar};

/// The loop's proportional gain α. The integral gain α²/4 makes it critically damped.
const LOOP_GAIN: f64 = 0.015;
/// The limit on one symbol's phase error, in radians, which bounds the effect of an impulse.
const MAX_PHASE_ERROR: f64 = 0.5;

/// exp(i·`angle`) in the complex domain, and 1 in the others.
pub fn build_rotation<T: Scalar>(angle: f64) -> T {
    if T::DOMAIN != Domain::Complex {
        return T::from(1.0);
    }
    let (sine, cosine) = angle.sin_cos();
    T::from_fn(|part| [cosine, sine][part])
}

/// The phase by which `expected + residual` leads `expected`, for a signal of power 1.
pub fn measure_phase_error<T: Scalar>(expected: T, residual: T) -> f64 {
    if T::DOMAIN != Domain::Complex {
        return 0.0;
    }
    (residual * expected.conj()).part(1).clamp(-MAX_PHASE_ERROR, MAX_PHASE_ERROR)
}

/// A second-order phase-locked loop that is updated once per symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PhaseLoop {
    phase: f64,
    /// The carrier offset, in radians per symbol.
    pub frequency: f64,
}

impl PhaseLoop {
    /// Refines `frequency`, and locks to the `frames` of the known `symbols`, which it derotates.
    /// The reference is a linear model of the channel.
    pub fn acquire<T: Scalar>(frames: &mut [T], symbols: &[T], mut frequency: f64) -> Result<Self> {
        if T::DOMAIN != Domain::Complex {
            return Ok(Self { phase: 0.0, frequency });
        }
        let (frame_length, length) = (frames.len() / symbols.len(), symbols.len().min(MAX_CORRELATION_LENGTH));
        let lookahead = (length / 16).min(8);
        let inputs = build_windows(symbols, 0..symbols.len(), lookahead, 2 * lookahead)?;
        let mut expected = Vec::new();
        // Gauss-Newton iterations: the slope of the phase error against time corrects the frequency.
        for _ in 0..4 {
            let derotate = |time: usize| frames[time * frame_length] * build_rotation::<T>(-frequency * time as f64);
            let fit = LinearFit::new(&inputs.slice(..length), &(0..length).map(derotate).collect::<Vec<_>>(), 1.0)?;
            expected = fit.filter.predict_block(&inputs)?;
            let (mut gradient, mut curvature) = (0.0, f64::MIN_POSITIVE);
            for (time, (&expected, &residual)) in expected.iter().zip(&fit.residuals).enumerate() {
                let centred_time = time as f64 - (length - 1) as f64 / 2.0;
                gradient += centred_time * measure_phase_error(expected, residual);
                curvature += centred_time.powi(2) * expected.norm_sqr();
            }
            frequency += gradient / curvature;
        }
        let mut phase_loop = Self { phase: 0.0, frequency };
        for (frame, &expected) in frames.chunks_exact_mut(frame_length).zip(&expected) {
            phase_loop.derotate(frame);
            phase_loop.correct(measure_phase_error(expected, frame[0] - expected));
        }
        Ok(phase_loop)
    }

    /// Removes the carrier phase from one `frame`, and advances by one symbol.
    pub fn derotate<T: Scalar>(&mut self, frame: &mut [T]) {
        let rotation: T = build_rotation(-self.phase);
        frame.iter_mut().for_each(|value| *value = *value * rotation);
        self.phase = (self.phase + self.frequency) % TAU;
    }

    /// Applies one symbol's `phase_error`.
    pub fn correct(&mut self, phase_error: f64) {
        self.phase += LOOP_GAIN * phase_error;
        self.frequency += LOOP_GAIN.powi(2) / 4.0 * phase_error;
    }
}
