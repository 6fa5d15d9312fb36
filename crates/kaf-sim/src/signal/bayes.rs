//! The best equalizer there can be: the posterior mean of the symbol, given the same window.

use kaf_core::Scalar;

use super::density::Density;
use super::source::alphabet;
use super::{Channel, Dataset, Scenario, Source, Task};
use crate::Result;
use crate::error::refuse_if;

/// A channel's output may depend on this many bits at most.
const MAX_PATTERN_BITS: usize = 12;
/// The most Gaussians that are evaluated for one sample: about a millisecond of work.
const MAX_TERMS: usize = 1 << 18;

/// Knows the channel and the law of the noise. The sum over all symbol patterns that could have
/// produced a window is taken one sample at a time, so its cost is linear in the taps.
pub(crate) struct BayesEqualizer<T> {
    symbols: Vec<T>,
    memory: usize,
    delay: usize,
    noise: Density,
}

impl<T: Scalar> BayesEqualizer<T> {
    pub fn new(scenario: &Scenario) -> Result<Self> {
        refuse_if(
            scenario.source != Source::Binary || !matches!(scenario.task, Task::Equalize { .. }),
            "the Bayes floor needs the `binary` source and the `equalize` task",
        )?;
        let mut channels = scenario.switch.iter().map(|switch| &switch.channel).chain([&scenario.channel]);
        refuse_if(channels.any(Channel::is_time_varying), "the Bayes floor needs a channel without a carrier offset")?;
        let (memory, longest) = (scenario.memory::<T>()?, MAX_PATTERN_BITS / T::PARTS);
        refuse_if(
            memory >= longest,
            format_args!("the Bayes floor needs a channel of at most {longest} taps in this domain"),
        )?;
        let noise = Density::of::<T>(&scenario.noise_law())?;
        refuse_if(
            noise.components() << ((memory + 1) * T::PARTS) > MAX_TERMS,
            "the Bayes floor would take too long: it needs a shorter channel or fewer non-Gaussian terms of noise",
        )?;
        Ok(Self { symbols: alphabet(), memory, delay: scenario.task.window().1, noise })
    }

    /// The estimate for each of `windows`, which are consecutive. From the window at `switch` on,
    /// the newest sample came through the switched channel.
    pub fn estimates(&self, data: &Dataset<T>, windows: &kaf_core::Inputs<T>, switch: usize) -> Result<Vec<T>> {
        let before = self.outputs(&data.channel)?;
        let after = self.outputs(data.switched_channel.as_ref().unwrap_or(&data.channel))?;
        let taps = windows.dimension();
        let earlier = windows.row(0)[1..].iter().rev().copied();
        let received = earlier.chain(windows.iter().map(|window| window[0]));
        let mut likelihoods = std::collections::VecDeque::new();
        let mut estimates = Vec::new();
        for (time, sample) in received.enumerate() {
            let outputs = if time + 1 < switch + taps { &before } else { &after };
            let likelihood = |&output| self.noise.at((sample - output) * (1.0 / data.noise_gain));
            likelihoods.push_back(outputs.iter().map(likelihood).collect());
            if likelihoods.len() == taps {
                estimates.push(self.posterior_mean(likelihoods.make_contiguous()));
                likelihoods.pop_front();
            }
        }
        refuse_if(
            estimates.iter().any(|estimate| !estimate.norm_sqr().is_finite()),
            "the Bayes floor cannot be found: the noise is as weak as the signal's rounding",
        )?;
        Ok(estimates)
    }

    /// A pattern is a number whose digits are symbols; the lowest digit is the newest.
    fn symbol(&self, pattern: usize, age: usize) -> T {
        self.symbols[(pattern >> (age * T::PARTS)) % self.symbols.len()]
    }

    fn states(&self) -> usize {
        1 << (self.memory * T::PARTS)
    }

    /// The noiseless output for each pattern of `memory` + 1 symbols.
    fn outputs(&self, channel: &Channel) -> Result<Vec<T>> {
        let output = |pattern| {
            let sent: Vec<T> = (0..=self.memory).rev().map(|age| self.symbol(pattern, age)).collect();
            Ok(channel.apply(&sent)?[self.memory])
        };
        (0..self.states() * self.symbols.len()).map(output).collect()
    }

    /// `likelihoods` has, for each sample of a window from the oldest, that of each pattern.
    fn posterior_mean(&self, likelihoods: &[Vec<f64>]) -> T {
        // For each state of the channel's memory: its probability, and that times the mean of the
        // wanted symbol given the state.
        let wanted_in = |state| match self.delay.checked_sub(likelihoods.len()) {
            Some(age) if age < self.memory => self.symbol(state, age),
            _ => T::ZERO,
        };
        let mut belief: Vec<(f64, T)> = (0..self.states()).map(|s| (1.0, wanted_in(s))).collect();
        for (age, of_pattern) in likelihoods.iter().rev().enumerate().rev() {
            let mut next = vec![(0.0, T::ZERO); belief.len()];
            for (pattern, &likelihood) in of_pattern.iter().enumerate() {
                let (mass, mut moment) = belief[pattern >> T::PARTS];
                if age == self.delay {
                    moment = self.symbol(pattern, 0) * mass;
                }
                let state = &mut next[pattern % belief.len()];
                state.0 += mass * likelihood;
                state.1 += moment * likelihood;
            }
            let scale = 1.0 / next.iter().map(|state| state.0).sum::<f64>();
            belief = next.iter().map(|&(mass, moment)| (mass * scale, moment * scale)).collect();
        }
        belief.iter().fold(T::ZERO, |sum, state| sum + state.1)
    }
}
