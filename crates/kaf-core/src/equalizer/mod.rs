//! A receiver that finds a known preamble in a signal, learns the channel from it, and decides the symbols that follow.
//!
//! ```
//! use kaf_core::equalizer::{Constellation, Equalizer, EqualizerConfig};
//! use rand::{RngExt, SeedableRng};
//!
//! let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
//! let symbols: Vec<f64> = (0..1000).map(|_| if random.random() { 1.0 } else { -1.0 }).collect();
//! // An echo and a quadratic distortion, which no linear equalizer can invert.
//! let mut received = vec![0.0; 7];
//! for k in 0..symbols.len() {
//!     let x = symbols[k] + 0.5 * if k > 0 { symbols[k - 1] } else { 0.0 };
//!     received.push(x - 0.9 * x * x + random.random_range(-0.05..0.05));
//! }
//!
//! let mut equalizer = Equalizer::new(EqualizerConfig::default(), &Constellation::from_name("bpsk")?, &symbols[..100])?;
//! let decisions = equalizer.equalize(&received)?;
//! assert_eq!(equalizer.get_link().unwrap().delay, 7);
//! assert!(decisions.iter().map(|decision| decision.symbol).eq(symbols));
//! # Ok::<(), kaf_core::equalizer::EqualizerError>(())
//! ```

mod carrier;
mod config;
mod constellation;
mod decimator;
mod detector;
mod error;
mod family;
mod feedback;
mod kernel_stage;
mod linear_stage;
mod lock;
mod noise;
mod patterns;
mod preamble;
mod receiver;
mod saved;
mod score;
mod search;
mod statistics;
mod synchronization;
mod trellis;
mod viterbi;

use std::fmt;

pub use config::{EqualizerConfig, Method};
pub use constellation::{CONSTELLATIONS, Constellation};
pub use detector::Structure;
pub use error::{EqualizerError, Result};
pub use family::{DEFAULT_FILTER, FilterFamily, Hyperparameters};
pub use lock::LockLossCause;
pub use saved::read_saved_domain;
pub use score::Score;
use serde::{Deserialize, Serialize};
pub use viterbi::{MAX_STATE_COUNT, Viterbi};

use crate::catalogue::MAX_MAGNITUDE;
use crate::{FilterSpec, Scalar};
use decimator::Decimator;
use preamble::Preamble;
use receiver::{MAX_FIT_LENGTH, Receiver};

/// The decision on one symbol, in the units of the preamble.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision<T = f64> {
    /// The symbol's index. The preamble starts at 0, and its symbols are decided as given.
    pub index: u64,
    /// The index of `symbol` in the constellation.
    pub label: usize,
    /// The decided point.
    pub symbol: T,
    /// The soft output of the feedback and linear methods. The trellis has none, so there it is `symbol` plus the
    /// channel model's residual, scaled from the received signal's power to the constellation's.
    pub estimate: T,
}

/// What the equalizer measured of the link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The delay of the strongest path, in received samples.
    pub delay: usize,
    /// The magnitude of the strongest path's gain.
    pub gain: f64,
    /// The current carrier offset, in radians per symbol. It is 0 unless the signal is complex.
    pub carrier_offset: f64,
}

/// An adaptive equalizer for real, complex or quaternion symbols, whose kernel filters come from the family `F`.
///
/// Give it a whole signal with [`equalize`](Self::equalize), or a stream with [`process`](Self::process).
#[derive(Clone)]
pub struct Equalizer<T: Scalar = f64, F: FilterFamily<T> = FilterSpec> {
    family: F,
    state: State<T, F::Filter>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State<T: Scalar, F> {
    config: EqualizerConfig,
    preamble: Preamble<T>,
    decimator: Decimator<T>,
    phase: Phase<T, F>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Phase<T: Scalar, F> {
    /// Holds the decimated signal until it covers the preamble at every delay.
    Acquiring(Vec<T>),
    Tracking(Box<Receiver<T, F>>),
    /// The signal has ended, or processing has failed.
    Finished(Option<Box<Receiver<T, F>>>),
}

impl<T: Scalar, F> Phase<T, F> {
    fn get_receiver(&self) -> Option<&Receiver<T, F>> {
        match self {
            Self::Acquiring(_) => None,
            Self::Tracking(receiver) => Some(receiver),
            Self::Finished(receiver) => receiver.as_deref(),
        }
    }

    fn finish(&mut self) {
        *self = match std::mem::replace(self, Self::Finished(None)) {
            Self::Acquiring(_) => Self::Finished(None),
            Self::Tracking(receiver) => Self::Finished(Some(receiver)),
            finished => finished,
        };
    }
}

impl<T: Scalar> Equalizer<T> {
    /// An equalizer on the [default filter](DEFAULT_FILTER), for a signal whose first symbols are `preamble`.
    /// The `constellation` is [scaled](Constellation::scale_to) to those symbols.
    pub fn new(config: EqualizerConfig, constellation: &Constellation<T>, preamble: &[T]) -> Result<Self> {
        Self::with_filter(config, FilterSpec::new(DEFAULT_FILTER)?, constellation, preamble)
    }
}

impl<T: Scalar, F: FilterFamily<T>> Equalizer<T, F> {
    /// Like [`new`](Equalizer::new), on the filters of `family`: a [`FilterSpec`], or a closure that builds a filter.
    pub fn with_filter(
        config: EqualizerConfig,
        family: F,
        constellation: &Constellation<T>,
        preamble: &[T],
    ) -> Result<Self> {
        config.validate()?;
        // Invalid filter settings are reported before any sample is read.
        family.build_filter(&kernel_stage::get_hyperparameters([0, 0], 1.0, 1.0, 2))?;
        let preamble = Preamble::new(constellation, preamble)?;
        Ok(Self {
            family,
            state: State { config, preamble, decimator: Decimator::new(), phase: Phase::Acquiring(Vec::new()) },
        })
    }

    /// Decides every symbol of a whole signal. A loss of lock is an error.
    pub fn equalize(&mut self, received: &[T]) -> Result<Vec<Decision<T>>> {
        let mut decisions = self.process(received)?;
        decisions.extend(self.finish()?);
        self.check_lock().map(|()| decisions)
    }

    /// Takes the next samples of a stream, and returns the decisions that they complete. The decisions do not depend
    /// on how the stream is divided. They continue after a loss of lock, which [`check_lock`](Self::check_lock) reports.
    ///
    /// After [`EqualizerError::Sample`] the equalizer is unchanged. After any other error it is finished.
    pub fn process(&mut self, samples: &[T]) -> Result<Vec<Decision<T>>> {
        let is_invalid = |sample: &T| !sample.parts().all(|part| part.abs() <= MAX_MAGNITUDE);
        if let Some(offset) = samples.iter().position(is_invalid) {
            let index = self.state.decimator.sample_count + offset as u64;
            return Err(EqualizerError::Sample { index, value: samples[offset].to_string() });
        }
        let mut decisions = Vec::new();
        let result = samples.iter().try_for_each(|&sample| self.push_sample(sample, &mut decisions));
        result.inspect_err(|_| self.state.phase.finish()).map(|()| decisions)
    }

    /// Ends the signal, and returns the remaining decisions.
    pub fn finish(&mut self) -> Result<Vec<Decision<T>>> {
        let mut decisions = Vec::new();
        let result = self.acquire(&mut decisions).and_then(|()| match &mut self.state.phase {
            Phase::Tracking(receiver) => receiver.flush(&self.state.config, &self.state.preamble, &mut decisions),
            _ => Err(EqualizerError::Finished),
        });
        self.state.phase.finish();
        result.map(|()| decisions)
    }

    /// Returns [`EqualizerError::LostLock`] if lock was ever lost.
    pub fn check_lock(&self) -> Result<()> {
        self.state.phase.get_receiver().map_or(Ok(()), |receiver| receiver.lock.check())
    }

    fn push_sample(&mut self, sample: T, decisions: &mut Vec<Decision<T>>) -> Result<()> {
        let State { config, preamble, decimator, phase } = &mut self.state;
        let (Some(value), frame_length) = (decimator.push(sample, config), config.get_frame_length()) else {
            return Ok(());
        };
        match phase {
            Phase::Acquiring(signal) => {
                signal.push(value);
                let frame_count = config.max_delay + preamble.labels.len().min(MAX_FIT_LENGTH) + 1;
                if signal.len() < frame_count * frame_length { Ok(()) } else { self.acquire(decisions) }
            }
            Phase::Tracking(receiver) => receiver.push(value, frame_length, preamble, decisions),
            Phase::Finished(_) => Err(EqualizerError::Finished),
        }
    }

    fn acquire(&mut self, decisions: &mut Vec<Decision<T>>) -> Result<()> {
        let State { config, preamble, phase, .. } = &mut self.state;
        if let Phase::Acquiring(signal) = phase {
            *phase = Phase::Tracking(Receiver::acquire(config, &self.family, preamble, signal, decisions)?.into());
        }
        Ok(())
    }

    /// The settings.
    pub fn config(&self) -> &EqualizerConfig {
        &self.state.config
    }

    /// The family of the kernel filters.
    pub fn family(&self) -> &F {
        &self.family
    }

    /// The constellation, in the units of the preamble.
    pub fn constellation(&self) -> &Constellation<T> {
        &self.state.preamble.constellation
    }

    /// The label of each symbol of the preamble.
    pub fn preamble_labels(&self) -> &[usize] {
        &self.state.preamble.labels
    }

    /// The number of samples processed.
    pub fn sample_count(&self) -> u64 {
        self.state.decimator.sample_count
    }

    /// The link's delay, gain and carrier offset, once the preamble has been found.
    pub fn get_link(&self) -> Option<Link> {
        self.state.phase.get_receiver().map(Receiver::get_link)
    }

    /// The method and the lengths, once they have been chosen.
    pub fn get_structure(&self) -> Option<Structure> {
        self.state.phase.get_receiver().map(|receiver| receiver.detector.get_structure())
    }

    /// The filter of the feedback method, or the trellis's filter for the strongest path, once it has been trained.
    pub fn get_filter(&self) -> Option<&F::Filter> {
        self.state.phase.get_receiver()?.detector.get_filter()
    }
}

impl<T: Scalar, F: FilterFamily<T>> fmt::Debug for Equalizer<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Equalizer")
            .field("config", self.config())
            .field("link", &self.get_link())
            .field("structure", &self.get_structure())
            .finish_non_exhaustive()
    }
}
