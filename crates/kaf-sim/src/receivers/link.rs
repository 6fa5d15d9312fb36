//! From random symbols to a received signal.

use kaf_core::equalizer::{CONSTELLATIONS, Constellation};
use kaf_core::{Domain, Scalar};
use serde::{Deserialize, Serialize};

use crate::error::{refuse_if, within};
use crate::{Channel, Noise, Pulse, Random, Result, Source, mean_power};

/// Symbols after the scored ones, so that no receiver is scored on a truncated signal.
const TRAILER_LENGTH: usize = 64;
const MAX_SAMPLE_COUNT: usize = 10_000_000;

/// A transmitter, a channel with noise, and the receiver's matched filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct Link {
    /// The name of one of the [`CONSTELLATIONS`], which is scaled to a power of 1.
    pub constellation: String,
    /// The kind of number in the signal. The default is the constellation's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<Domain>,
    /// The pulse of the transmitter and of the matched filter. Without one, there is one sample per symbol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pulse: Option<Pulse>,
    /// The system between the two pulse filters, at the sample rate.
    #[serde(default)]
    pub channel: Channel,
    /// The noise at the channel's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
    /// If set, the noise is scaled to this ratio below the power of the channel's output. With no `noise` it is Gaussian.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snr_db: Option<f64>,
    /// The number of symbols that the receivers know.
    pub training_length: usize,
    /// The number of further symbols that are scored.
    pub symbols: usize,
}

/// The signals of one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transmission<T: Scalar> {
    /// The constellation, with a power of 1.
    pub constellation: Constellation<T>,
    /// The preamble, the scored symbols, and 64 more.
    pub symbols: Vec<T>,
    /// The matched filter's output. The pulses add no delay.
    pub received: Vec<T>,
    /// The channel that this run drew.
    pub channel: Channel,
    /// The factor by which the noise was scaled to meet the SNR.
    pub noise_gain: f64,
}

impl Link {
    /// The domain, with its default filled in.
    pub fn get_domain(&self) -> Domain {
        let entry = CONSTELLATIONS.iter().find(|entry| entry.0 == self.constellation);
        self.domain.or(entry.map(|entry| entry.1)).unwrap_or(Domain::Real)
    }

    /// The number of received samples per symbol.
    pub fn get_samples_per_symbol(&self) -> usize {
        self.pulse.map_or(1, |pulse| pulse.samples_per_symbol)
    }

    /// The noise before it is scaled to the SNR.
    pub(super) fn get_noise(&self) -> Noise {
        self.noise.clone().unwrap_or(Noise::Gaussian { power: if self.snr_db.is_some() { 1.0 } else { 0.0 } })
    }

    /// Draws the signals of one run.
    ///
    /// # Errors
    /// If a setting is out of range or does not fit the domain `T`, or the signal overflows.
    pub fn draw<T: Scalar>(&self, random: &mut Random) -> Result<Transmission<T>> {
        within("training-length", self.training_length, 1..=MAX_SAMPLE_COUNT)?;
        within("symbols", self.symbols, 1..=MAX_SAMPLE_COUNT)?;
        let length = self.training_length + self.symbols;
        let sample_count = length.saturating_mul(self.get_samples_per_symbol());
        within("(training-length + symbols) × samples-per-symbol", sample_count, 0..=MAX_SAMPLE_COUNT)?;

        let symbols = Source::Constellation(self.constellation.clone()).generate(length + TRAILER_LENGTH, random)?;
        let sent = self.pulse.map_or_else(|| Ok(symbols.clone()), |pulse| pulse.modulate(&symbols))?;
        let (channel, noise) = (self.channel.draw::<T>(random)?, self.get_noise());
        let mut received = channel.apply(&sent)?;
        let noise_gain =
            self.snr_db.map_or(Ok(1.0), |snr_db| noise.gain_for_snr::<T>(mean_power(&received), snr_db))?;
        for (sample, noise) in received.iter_mut().zip(noise.generate::<T>(sent.len(), random)?) {
            *sample += noise * noise_gain;
        }
        refuse_if(
            !mean_power(&received).is_finite(),
            "the signal overflows: the channel's gain or the noise is too large",
        )?;
        if let Some(pulse) = self.pulse {
            received = pulse.apply_matched_filter(&received)?;
        }
        let constellation = Constellation::from_name(&self.constellation)?.normalize();
        Ok(Transmission { constellation, symbols, received, channel, noise_gain })
    }
}
