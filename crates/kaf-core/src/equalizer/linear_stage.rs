//! The fractionally spaced linear equalizer with decision feedback, and the choice of its lengths.

use serde::{Deserialize, Serialize};

use super::detector::TrainingSet;
use super::error::{Result, validate_field};
use super::search::minimize;
use super::statistics::{LinearFit, compute_power};
use crate::{AdaptiveFilter, Filter, Inputs, Scalar};

/// The lengths that are searched, in symbols.
const LENGTHS: [usize; 11] = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
/// The excess error power that forgetting causes, relative to the minimum.
const MISADJUSTMENT: f64 = 0.01;

/// The input of the linear filter for one symbol: the frames around it, the previous symbols, and a constant 1.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Regressor<T> {
    pub precursors: usize,
    pub postcursors: usize,
    pub feedback_taps: usize,
    frame_length: usize,
    values: Vec<T>,
}

impl<T: Scalar> Regressor<T> {
    fn new([feedback_taps, precursors, postcursors]: [usize; 3], frame_length: usize) -> Self {
        let mut values = vec![T::ZERO; (precursors + 1 + postcursors) * frame_length + feedback_taps];
        values.push(T::from(1.0));
        Self { precursors, postcursors, feedback_taps, frame_length, values }
    }

    fn split_values(&mut self) -> (&mut [T], &mut [T]) {
        let (samples, rest) = self.values.split_at_mut((self.precursors + 1 + self.postcursors) * self.frame_length);
        (samples, &mut rest[..self.feedback_taps])
    }

    /// Advances to the next symbol, given the newest `frame` and the `previous` symbol.
    fn advance(&mut self, frame: &[T], previous: T) {
        let (samples, symbols) = self.split_values();
        samples.rotate_right(frame.len());
        samples[..frame.len()].copy_from_slice(frame);
        symbols.rotate_right(symbols.len().min(1));
        self.set_previous(previous);
    }

    fn set_previous(&mut self, previous: T) {
        if let Some(newest) = self.split_values().1.first_mut() {
            *newest = previous;
        }
    }

    /// The index of the first symbol whose regressor lies within the preamble.
    pub fn get_first_complete_index(&self) -> usize {
        self.postcursors.max(self.feedback_taps)
    }

    /// Fits a filter to the symbols whose regressors lie within the preamble.
    fn fit(mut self, set: &TrainingSet<T>, forgetting: f64) -> Result<LinearFit<T>> {
        let (first, mut inputs) = (self.get_first_complete_index(), Inputs::new(self.values.len()));
        for (frame_index, frame) in set.frames.chunks_exact(set.frame_length).enumerate() {
            let previous = frame_index.checked_sub(self.precursors + 1).map_or(T::ZERO, |index| set.symbols[index]);
            self.advance(frame, previous);
            if frame_index >= first + self.precursors {
                inputs.push(&self.values)?;
            }
        }
        Ok(LinearFit::new(&inputs, &set.symbols[first..][..inputs.len()], forgetting)?)
    }
}

/// An RLS filter that runs one symbol ahead of the final decisions.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearStage<T: Scalar> {
    filter: AdaptiveFilter<T>,
    /// The factor that makes the least-squares estimate unbiased.
    gain: f64,
    /// The ratio of the error power on new symbols to that on the preamble.
    pub optimism: f64,
    /// The regressor of the symbol after the current one.
    pub regressor: Regressor<T>,
    current_input: Vec<T>,
}

impl<T: Scalar> LinearStage<T> {
    /// Chooses the lengths with the least final prediction error, and fits the filter.
    pub fn train(set: &TrainingSet<T>, has_feedback: bool) -> Result<Self> {
        let sizes = [if has_feedback { LENGTHS.len() } else { 1 }, LENGTHS.len(), LENGTHS.len()];
        let build_regressor = |indices: [usize; 3]| {
            let regressor = Regressor::new(indices.map(|index| LENGTHS[index]), set.frame_length);
            (4 * regressor.values.len() <= set.symbols.len()).then_some(regressor)
        };
        let ([feedback, precursors, postcursors], shortest) = minimize(sizes, [0; 3], LENGTHS.len(), |indices| {
            let Some(regressor) = build_regressor(indices) else { return Ok(None) };
            Ok(Some((regressor.clone().fit(set, 1.0)?.predict_error_power(), (indices, regressor))))
        })?;
        // Taps that are too weak to detect on the preamble are learned from decisions later, so the feedback is
        // lengthened, and the feedforward filter spans the channel's memory.
        let extended = [(feedback + 2).min(sizes[0] - 1), precursors.max(feedback), postcursors];
        Self::fit(set, build_regressor(extended).unwrap_or(shortest))
    }

    /// Fits a filter that estimates each symbol from its own frame.
    pub fn fit_single_frame(set: &TrainingSet<T>) -> Result<Self> {
        Self::fit(set, Regressor::new([0; 3], set.frame_length))
    }

    fn fit(set: &TrainingSet<T>, regressor: Regressor<T>) -> Result<Self> {
        let fit = regressor.clone().fit(set, 1.0 - 2.0 * MISADJUSTMENT / regressor.values.len() as f64)?;
        let gain = (1.0 - compute_power(&fit.residuals)).max(0.1).recip();
        let (optimism, current_input) = (fit.compute_optimism(), regressor.values.clone());
        Ok(Self { filter: fit.filter, gain, optimism, regressor, current_input })
    }

    /// Advances by one `frame`. Returns the estimates of the current symbol and of the next one, for which the current
    /// estimate is fed back through `slice`.
    pub fn advance(&mut self, frame: &[T], slice: impl Fn(T) -> T) -> Result<[T; 2]> {
        self.current_input.clone_from(&self.regressor.values);
        let current = self.filter.predict(&self.current_input)? * self.gain;
        self.regressor.advance(frame, slice(current));
        Ok([current, self.filter.predict(&self.regressor.values)? * self.gain])
    }

    /// Feeds back the final decision on the current symbol.
    pub fn commit(&mut self, symbol: T) {
        self.regressor.set_previous(symbol);
    }

    /// Learns that the current symbol is `symbol`.
    pub fn learn(&mut self, symbol: T) -> Result<()> {
        self.filter.update(&self.current_input, symbol)?;
        Ok(())
    }

    /// Checks the sizes of a loaded stage.
    pub fn validate(&self, frame_length: usize) -> Result<()> {
        let Regressor { precursors, postcursors, feedback_taps, .. } = self.regressor;
        let lengths = [feedback_taps, precursors, postcursors];
        let is_consistent = lengths.iter().all(|length| LENGTHS.contains(length))
            && self.regressor.frame_length == frame_length
            && self.regressor.values.len() == Regressor::<T>::new(lengths, frame_length).values.len();
        validate_field("regressor", is_consistent)
    }
}
