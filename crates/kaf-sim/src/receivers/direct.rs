//! Conventional equalizers: one filter from received samples and past decisions to the symbol.

use kaf_core::catalogue::MAX_DIMENSION;
use kaf_core::{Domain, Filter, FilterSpec, Inputs, Scalar};
use serde::{Deserialize, Serialize};

use super::{Link, Transmission};
use crate::Result;
use crate::error::within;

/// An equalizer that knows the link's timing. With `rls` it is a linear equalizer, a DFE or a Volterra equalizer, and
/// with a kernel filter it is the equalizer of the KRMVLC paper.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct DirectEqualizer {
    /// The filter. Its input is the samples, the decisions, their products, and a constant 1.
    pub filter: FilterSpec,
    /// The number of received samples in the input.
    pub taps: usize,
    /// The number of samples by which the newest of them follows the symbol's transmission.
    pub delay: usize,
    /// The number of past decisions in the input.
    #[serde(default)]
    pub feedback_taps: usize,
    /// If not 0, the input also has products of this many central samples and of the decisions: ab and abc on real
    /// data, and abc\* otherwise.
    #[serde(default)]
    pub volterra_taps: usize,
    /// Whether the filter goes on learning from its decisions after the preamble.
    #[serde(default)]
    pub adaptive: bool,
}

impl DirectEqualizer {
    /// The label of each symbol up to the last scored one.
    pub(super) fn detect<T: Scalar>(&self, link: &Link, transmission: &Transmission<T>) -> Result<Vec<usize>> {
        within("taps", self.taps, 1..=MAX_DIMENSION)?;
        within("delay", self.delay, 0..=MAX_DIMENSION)?;
        within("feedback-taps", self.feedback_taps, 0..=if self.volterra_taps > 0 { 8 } else { MAX_DIMENSION })?;
        within("volterra-taps", self.volterra_taps, 0..=self.taps.min(12))?;
        let Transmission { constellation, received, .. } = transmission;
        let mut symbols = transmission.symbols[..link.training_length].to_vec();
        let build_input = |past: &[T]| self.build_input(received, past.len() * link.get_samples_per_symbol(), past);

        let mut filter = self.filter.build::<T>()?;
        let inputs = Inputs::from_rows((0..symbols.len()).map(|index| build_input(&symbols[..index])))?;
        filter.update_block(&inputs, &symbols)?;
        // A least-squares estimate is biased towards zero, which would shift the thresholds between levels.
        let estimates = filter.predict_block(&inputs)?;
        let correlate = |values: &[T]| {
            values.iter().zip(&symbols).map(|(&value, symbol)| (value * symbol.conj()).part(0)).sum::<f64>()
        };
        let gain = (correlate(&estimates) / correlate(&symbols)).max(0.01).recip();

        for _ in 0..link.symbols {
            let input = build_input(&symbols);
            let decision = constellation.slice(filter.predict(&input)? * gain);
            if self.adaptive {
                filter.update(&input, decision)?;
            }
            symbols.push(decision);
        }
        Ok(constellation.find_labels(&symbols)?)
    }

    /// The input for the symbol that is sent at sample `time`, after the symbols `past`.
    fn build_input<T: Scalar>(&self, received: &[T], time: usize, past: &[T]) -> Vec<T> {
        let get_value = |values: &[T], newest: usize, age| {
            newest.checked_sub(age).and_then(|index| values.get(index).copied()).unwrap_or(T::ZERO)
        };
        let samples = (0..self.taps).map(|age| get_value(received, time + self.delay, age));
        let decisions = (1..=self.feedback_taps).map(|age| get_value(past, past.len(), age));
        let mut input: Vec<T> = samples.clone().chain(decisions.clone()).chain([T::from(1.0)]).collect();
        if self.volterra_taps > 0 {
            let central = samples.skip((self.taps - self.volterra_taps) / 2).take(self.volterra_taps);
            let factors: Vec<T> = central.chain(decisions).collect();
            for a in 0..factors.len() {
                for b in a..factors.len() {
                    let product = factors[a] * factors[b];
                    match T::DOMAIN {
                        Domain::Real => input.extend(factors[b..].iter().chain([&T::from(1.0)]).map(|&c| product * c)),
                        _ => input.extend(factors.iter().map(|c| product * c.conj())),
                    }
                }
            }
        }
        input
    }
}
