//! A trained equalizer: normalization, the phase loop, the detector and the lock monitor.

use serde::{Deserialize, Serialize};

use super::carrier::PhaseLoop;
use super::config::{EqualizerConfig, Method};
use super::detector::{Detector, TrainingSet};
use super::error::{EqualizerError, Result, validate_field};
use super::family::FilterFamily;
use super::lock::LockMonitor;
use super::preamble::Preamble;
use super::statistics::{compute_mean, compute_power, compute_robust_moments, limit_power};
use super::synchronization::{MAX_CORRELATION_LENGTH, find_preamble};
use super::{Decision, Link};
use crate::{Filter, Scalar};

/// The most preamble symbols that are fitted as a block. The rest are learned one at a time.
pub const MAX_FIT_LENGTH: usize = 2000;
/// Normalized samples are limited to this power, so that no impulse can dominate a fit.
const MAX_SAMPLE_POWER: f64 = 64.0;

/// Maps received samples to a power near 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Normalization<T> {
    offset: T,
    deviation: f64,
}

impl<T: Scalar> Normalization<T> {
    fn new(samples: &[T]) -> Self {
        let (mean, variance) = compute_robust_moments(samples);
        // A small mean is mostly sampling error, which would rotate with the carrier if it were subtracted.
        let offset = if mean.norm_sqr() > variance / 4.0 { mean } else { T::ZERO };
        Self { offset, deviation: variance.max(f64::MIN_POSITIVE).sqrt() }
    }

    fn apply(self, sample: T) -> T {
        let limited = limit_power(sample - self.offset, MAX_SAMPLE_POWER * self.deviation.powi(2));
        limited * self.deviation.recip()
    }

    fn invert(self, value: T) -> T {
        value * self.deviation + self.offset
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receiver<T: Scalar, F> {
    /// The number of received samples before the first frame.
    delay: usize,
    gain: f64,
    /// The root-mean-square magnitude of the constellation.
    symbol_scale: f64,
    normalization: Normalization<T>,
    phase_loop: PhaseLoop,
    pub detector: Detector<T, F>,
    pub lock: LockMonitor,
    /// The values of the incomplete frame.
    frame: Vec<T>,
    pub frame_count: u64,
}

impl<T: Scalar, F: Filter<T>> Receiver<T, F> {
    /// Finds the preamble in the decimated `signal`, trains on it, and processes the whole signal.
    pub fn acquire(
        config: &EqualizerConfig,
        family: &impl FilterFamily<T, Filter = F>,
        preamble: &Preamble<T>,
        signal: &[T],
        decisions: &mut Vec<Decision<T>>,
    ) -> Result<Self> {
        let (constellation, frame_length) = (preamble.constellation.normalize(), config.get_frame_length());
        let labels = &preamble.labels[..preamble.labels.len().min(MAX_FIT_LENGTH)];
        let symbols: Vec<T> = labels.iter().map(|&label| constellation.points()[label]).collect();
        let Some(last_start) = signal.len().checked_sub(labels.len().min(MAX_CORRELATION_LENGTH) * frame_length) else {
            return Err(EqualizerError::ShortSignal {
                length: signal.len() / frame_length,
                required: preamble.labels.len(),
            });
        };
        let start_count = (last_start + 1).min((config.max_delay + 1) * frame_length);
        let peak = find_preamble(signal, frame_length, start_count, &symbols)?
            .ok_or(EqualizerError::PreambleNotFound { max_delay: (start_count - 1) / frame_length })?;
        // The delay may push the last symbols of a long preamble past the end of the signal.
        let length = labels.len().min((signal.len() - peak.start) / frame_length);
        let (labels, symbols) = (&labels[..length], &symbols[..length]);
        let (fitted, rest) = signal[peak.start..].split_at(length * frame_length);

        let normalization = Normalization::new(fitted);
        let mut frames: Vec<T> = fitted.iter().map(|&sample| normalization.apply(sample)).collect();
        let signal_power = compute_mean(frames.iter().map(|&value| normalization.invert(value).norm_sqr()));
        let phase_loop = PhaseLoop::acquire(&mut frames, symbols, peak.carrier_offset)?;
        let set = TrainingSet { constellation: &constellation, labels, symbols, frames: &frames, frame_length };
        let (detector, validation) = Detector::train(config, family, &set)?;

        let symbol_scale = preamble.constellation.compute_power().sqrt();
        let mut receiver = Self {
            delay: (peak.start * config.samples_per_symbol).div_ceil(frame_length),
            gain: set.estimate_gain() * normalization.deviation / symbol_scale,
            symbol_scale,
            normalization,
            phase_loop,
            detector,
            lock: LockMonitor::new::<T>(&validation, signal_power),
            frame: Vec::new(),
            frame_count: 0,
        };
        for frame in frames.chunks_exact(frame_length) {
            receiver.detect(frame, true, preamble, decisions)?;
        }
        rest.iter().try_for_each(|&value| receiver.push(value, frame_length, preamble, decisions))?;
        Ok(receiver)
    }

    /// Takes one value of the decimated signal.
    pub fn push(
        &mut self,
        value: T,
        frame_length: usize,
        preamble: &Preamble<T>,
        decisions: &mut Vec<Decision<T>>,
    ) -> Result<()> {
        self.frame.push(value);
        if self.frame.len() < frame_length {
            return Ok(());
        }
        let mut frame = std::mem::take(&mut self.frame);
        self.lock.observe_signal(self.frame_count, compute_power(&frame));
        frame.iter_mut().for_each(|value| *value = self.normalization.apply(*value));
        self.phase_loop.derotate(&mut frame);
        self.detect(&frame, true, preamble, decisions)?;
        frame.clear();
        self.frame = frame;
        Ok(())
    }

    /// Decides the symbols that are still within the decision delay.
    pub fn flush(
        &mut self,
        config: &EqualizerConfig,
        preamble: &Preamble<T>,
        decisions: &mut Vec<Decision<T>>,
    ) -> Result<()> {
        let (structure, frame_length) = (self.detector.get_structure(), config.get_frame_length());
        if let Some(&value) = self.frame.first() {
            self.push(value, frame_length, preamble, decisions)?;
        }
        // The trellis also decides the symbols of which only precursors were received.
        let precursors = if structure.method == Method::Trellis { structure.precursors } else { 0 };
        let frame_count = structure.decision_delay + precursors.min(self.delay / config.samples_per_symbol);
        let frame = vec![T::ZERO; frame_length];
        (0..frame_count).try_for_each(|_| self.detect(&frame, false, preamble, decisions))
    }

    fn detect(
        &mut self,
        frame: &[T],
        is_received: bool,
        preamble: &Preamble<T>,
        decisions: &mut Vec<Decision<T>>,
    ) -> Result<()> {
        let detection = self.detector.detect(self.frame_count, frame, is_received, &preamble.labels)?;
        self.frame_count += 1;
        let Some((index, detection)) = detection else { return Ok(()) };
        if is_received && index >= preamble.labels.len().min(MAX_FIT_LENGTH) as u64 {
            self.lock.observe_residual(index, detection.residual_power);
            if self.lock.has_signal() {
                self.phase_loop.correct(detection.phase_error);
                self.detector.learn()?;
            }
        }
        let symbol = preamble.constellation.points()[detection.label];
        let estimate = symbol + detection.residual * self.symbol_scale;
        decisions.push(Decision { index, label: detection.label, symbol, estimate });
        Ok(())
    }

    pub fn get_link(&self) -> Link {
        Link { delay: self.delay, gain: self.gain, carrier_offset: self.phase_loop.frequency }
    }

    /// Checks the sizes and indices of a loaded receiver.
    pub fn validate(&self, point_count: usize, frame_length: usize) -> Result<()> {
        validate_field("frame", self.frame.len() < frame_length)?;
        validate_field("frame_count", self.frame_count < 1 << 62)?;
        validate_field("normalization", self.normalization.deviation > 0.0)?;
        self.detector.validate(point_count, frame_length)
    }
}
