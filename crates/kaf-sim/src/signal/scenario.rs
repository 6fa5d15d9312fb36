//! From a source, through a channel and noise, to a filter's inputs and targets.

use std::ops::Range;

use kaf_core::catalogue::MAX_DIMENSION;
use kaf_core::{Domain, Inputs, Scalar};
use serde::{Deserialize, Serialize};

use super::{Channel, Noise, Source};
use crate::error::{refuse_if, require, within};
use crate::{Random, Result, mean_power};

const MAX_SAMPLES: usize = 1_000_000;
const MAX_TEST_SAMPLES: usize = 100_000;
/// The longest delay or horizon.
const MAX_SHIFT: usize = 10_000;
/// The most real numbers in the inputs of one run.
const MAX_INPUT_NUMBERS: usize = 20_000_000;

/// How the data of one run is made. The source s passes through the channel, noise is added to give
/// the received signal r, and the task takes inputs and targets from s and r.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// The kind of number in every signal. Real unless stated.
    #[serde(default = "real")]
    pub domain: Domain,
    /// What is sent.
    pub source: Source,
    /// What happens to it.
    #[serde(default)]
    pub channel: Channel,
    /// An abrupt change of the channel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub switch: Option<Switch>,
    /// What is added to the channel's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
    /// If set, the noise keeps its shape but is scaled to lie this far below the power of the
    /// channel's output in each run. With no `noise` it is Gaussian.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snr_db: Option<f64>,
    /// What the filter is asked to do.
    pub task: Task,
    /// What is added to the targets that a filter learns from, but not to those it is scored on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outliers: Option<Noise>,
    /// How many samples a filter learns from.
    pub samples: usize,
    /// How many further samples it is tested on. 500 unless stated.
    #[serde(default = "default_test_samples")]
    pub test_samples: usize,
}

fn real() -> Domain {
    Domain::Real
}

fn default_test_samples() -> usize {
    500
}

/// An abrupt change of the channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    /// How many samples are learned before the change.
    pub after: usize,
    /// The channel from then on.
    pub channel: Channel,
}

/// Which signal is the input and which the target. An input is the last `taps` samples of its
/// signal, newest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Task {
    /// From r(i), r(i−1), …, recover s(i − `delay`).
    Equalize {
        /// The length of an input.
        taps: usize,
        /// How long ago the wanted symbol was sent.
        delay: usize,
    },
    /// From s(i), s(i−1), …, reproduce r(i).
    Identify {
        /// The length of an input.
        taps: usize,
    },
    /// From r(i), r(i−1), …, forecast r(i + `horizon`).
    Predict {
        /// The length of an input.
        taps: usize,
        /// How far ahead to look, at least 1.
        horizon: usize,
    },
}

/// The data of one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset<T> {
    /// The inputs to learn from.
    pub inputs: Inputs<T>,
    /// The targets to learn from, outliers included.
    pub targets: Vec<T>,
    /// The same targets without outliers.
    pub clean_targets: Vec<T>,
    /// Inputs that follow the training ones and share no sample with them.
    pub test_inputs: Inputs<T>,
    /// Their targets, without outliers.
    pub test_targets: Vec<T>,
    /// The channel that this run drew.
    pub channel: Channel,
    /// The channel that it drew for after the switch.
    pub switched_channel: Option<Channel>,
    /// The factor by which the noise was scaled to meet the SNR.
    pub noise_gain: f64,
}

impl Task {
    /// The length of an input, and how far the target lies behind and ahead of its newest sample.
    pub(crate) fn window(self) -> (usize, usize, usize) {
        match self {
            Self::Equalize { taps, delay } => (taps, delay, 0),
            Self::Identify { taps } => (taps, 0, 0),
            Self::Predict { taps, horizon } => (taps, 0, horizon),
        }
    }
}

impl Scenario {
    /// A real scenario with no channel, no noise and 500 test samples. Set its fields for the rest.
    pub fn new(source: Source, task: Task, samples: usize) -> Self {
        Self {
            domain: real(),
            source,
            channel: Channel::default(),
            switch: None,
            noise: None,
            snr_db: None,
            task,
            outliers: None,
            samples,
            test_samples: default_test_samples(),
        }
    }

    /// Draws the data of one run. The channel and the window are full from the first sample.
    ///
    /// # Errors
    /// If a setting is out of range, `T` is not the scenario's domain, or the signal overflows.
    pub fn draw<T: Scalar>(&self, random: &mut Random) -> Result<Dataset<T>> {
        self.validate::<T>()?;
        let (taps, behind, ahead) = self.task.window();
        let lead_in = self.memory::<T>()? + taps + behind;
        let training = lead_in..lead_in + self.samples;
        let test_start = training.end + ahead + lead_in;
        let test = test_start..test_start + self.test_samples;

        let sent = self.source.generate::<T>(test.end + ahead, random)?;
        let channel = self.channel.draw::<T>(random)?;
        let mut received = channel.apply(&sent)?;
        let mut switched_channel = None;
        if let Some(switch) = &self.switch {
            let switched = switched_channel.insert(switch.channel.draw::<T>(random)?);
            let start = training.start + switch.after;
            received[start..].copy_from_slice(&switched.apply(&sent)?[start..]);
        }
        let noise_gain = self.noise_gain::<T>(mean_power(&received[lead_in..]))?;
        add(&mut received, &self.noise_law(), noise_gain, random)?;

        let (input, target) = match self.task {
            Task::Equalize { .. } => (&received, &sent),
            Task::Identify { .. } => (&sent, &received),
            Task::Predict { .. } => (&received, &received),
        };
        let inputs_at = |times: &Range<usize>| {
            Inputs::embed(&input[times.start + 1 - taps..times.end], taps).map(|inputs| inputs.slice(taps - 1..))
        };
        let targets_at = |times: &Range<usize>| target[times.start + ahead - behind..][..times.len()].to_vec();
        let mut targets = targets_at(&training);
        if let Some(outliers) = &self.outliers {
            add(&mut targets, outliers, 1.0, random)?;
        }
        Ok(Dataset {
            inputs: inputs_at(&training)?,
            targets,
            clean_targets: targets_at(&training),
            test_inputs: inputs_at(&test)?,
            test_targets: targets_at(&test),
            channel,
            switched_channel,
            noise_gain,
        })
    }

    /// The noise before it is scaled to the SNR.
    pub(super) fn noise_law(&self) -> Noise {
        match (&self.noise, self.snr_db) {
            (Some(noise), _) => noise.clone(),
            (None, Some(_)) => Noise::Gaussian { power: 1.0 },
            (None, None) => Noise::Sum(Vec::new()),
        }
    }

    fn noise_gain<T: Scalar>(&self, signal_power: f64) -> Result<f64> {
        let gain = |snr_db| self.noise_law().gain_for_snr::<T>(signal_power, snr_db);
        self.snr_db.map_or(Ok(1.0), gain)
    }

    /// The longer memory of the two channels.
    pub(super) fn memory<T: Scalar>(&self) -> Result<usize> {
        let switched = self.switch.as_ref().map_or(Ok(0), |switch| switch.channel.memory::<T>());
        Ok(self.channel.memory::<T>()?.max(switched?))
    }

    pub(crate) fn validate<T: Scalar>(&self) -> Result<()> {
        let asked = format_args!("{}, the type asked for", T::DOMAIN);
        require(self.domain == T::DOMAIN, "domain", self.domain, asked)?;
        within("samples", self.samples, 1..=MAX_SAMPLES)?;
        within("test-samples", self.test_samples, 1..=MAX_TEST_SAMPLES)?;
        let (taps, delay, horizon) = self.task.window();
        within("taps", taps, 1..=MAX_DIMENSION)?;
        within("delay", delay, 0..=MAX_SHIFT)?;
        if let Task::Predict { .. } = self.task {
            within("horizon", horizon, 1..=MAX_SHIFT)?;
        }
        let numbers = (self.samples + self.test_samples).saturating_mul(taps * T::PARTS);
        within("(samples + test-samples) × taps × parts", numbers, 1..=MAX_INPUT_NUMBERS)?;
        if let Some(switch) = &self.switch {
            within("after", switch.after, 1..=self.samples - 1)?;
        }
        self.source.validate::<T>()?;
        self.noise.iter().chain(&self.outliers).try_for_each(Noise::validate)?;
        self.noise_gain::<T>(1.0)?;
        self.memory::<T>().map(drop)
    }
}

fn add<T: Scalar>(signal: &mut [T], noise: &Noise, gain: f64, random: &mut Random) -> Result<()> {
    let samples = noise.generate::<T>(signal.len(), random)?;
    for (value, sample) in signal.iter_mut().zip(samples) {
        *value += sample * gain;
    }
    refuse_if(
        !mean_power(signal).is_finite(),
        "the signal overflows: a coefficient of the channel, or the noise, is too large",
    )
}
