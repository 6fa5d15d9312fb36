//! What the two detectors share, and the choice between them.

use serde::{Deserialize, Serialize};

use super::config::{EqualizerConfig, Method};
use super::constellation::Constellation;
use super::error::Result;
use super::family::FilterFamily;
use super::feedback::FeedbackDetector;
use super::statistics::{compute_mean, compute_power, find_minimum};
use super::trellis::TrellisDetector;
use crate::{Filter, Scalar};

/// The feedback detector is chosen if its error exponent exceeds the trellis's by the factor 1 + this / n, for n
/// validation symbols. Its linear stage is fitted to those same symbols, which favours it on a short preamble.
const FEEDBACK_PENALTY: f64 = 25.0;

/// The known symbols and their received frames, both normalized to a power of 1.
pub struct TrainingSet<'a, T: Scalar> {
    pub constellation: &'a Constellation<T>,
    pub labels: &'a [usize],
    pub symbols: &'a [T],
    /// `frame_length` values for each symbol.
    pub frames: &'a [T],
    pub frame_length: usize,
}

impl<T: Scalar> TrainingSet<'_, T> {
    /// The magnitude of the regression coefficient of each frame's first value on its symbol.
    pub fn estimate_gain(&self) -> f64 {
        let mean = compute_mean(self.symbols.iter().copied());
        let centred: Vec<T> = self.symbols.iter().map(|&symbol| symbol - mean).collect();
        let products =
            self.frames.iter().step_by(self.frame_length).zip(&centred).map(|(&value, symbol)| value * symbol.conj());
        compute_mean(products).norm_sqr().sqrt() / compute_power(&centred)
    }
}

/// The likeliest wrong decision at one symbol of the preamble.
pub struct ErrorEvent {
    /// The squared distance between the noiseless signals of the right and the wrong decision.
    pub squared_distance: f64,
    /// The noise variance in that direction.
    pub noise_variance: f64,
}

impl ErrorEvent {
    /// The most symbols at which a detector finds one.
    pub const SAMPLE_COUNT: usize = 64;
}

/// A detector's performance on preamble symbols that it had not yet learned.
pub struct Validation {
    /// The residual power of each symbol.
    pub residual_powers: Vec<f64>,
    pub error_events: Vec<ErrorEvent>,
    /// The measured fraction of wrong decisions, or 0 if it is not measured.
    pub error_rate: f64,
}

impl Validation {
    /// The negative logarithm of the mean Bhattacharyya bound exp(−d²/8σ²) on the probability of an error event.
    /// Impulses cause errors beyond that bound, so the measured error rate limits it.
    fn compute_error_exponent<T: Scalar>(&self) -> f64 {
        let get_exponent = |event: &ErrorEvent| T::PARTS as f64 * event.squared_distance / (8.0 * event.noise_variance);
        let exponents = self.error_events.iter().map(get_exponent);
        let minimum = find_minimum(exponents.clone()).1;
        let bound = minimum - compute_mean(exponents.map(|exponent| (minimum - exponent).exp())).ln();
        bound.min(-self.error_rate.ln())
    }
}

/// A detector's output for one symbol.
pub struct Detection<T> {
    pub label: usize,
    /// The detector's input minus the value that it expects for this decision.
    pub residual: T,
    /// The residual's squared magnitude, summed over the frame.
    pub residual_power: f64,
    pub phase_error: f64,
}

/// The method and the lengths that were chosen on the preamble. Lengths are in symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Structure {
    /// The method, which is never [`Method::Auto`].
    pub method: Method,
    /// How far the feedforward filter, or the channel model, extends to later symbols.
    pub precursors: usize,
    /// How far it extends to earlier symbols.
    pub postcursors: usize,
    /// The number of decisions that are fed back.
    pub feedback_taps: usize,
    /// The number of states of the trellis, or 0 for another method.
    pub states: usize,
    /// The number of later symbol periods that are received before a symbol is decided.
    pub decision_delay: usize,
    /// Whether the filters learn from decisions. A linear stage with more than 4% of errors on the preamble would
    /// diverge, so the feedback and linear methods then keep what they learned there.
    pub is_adaptive: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Detector<T: Scalar, F> {
    Feedback(Box<FeedbackDetector<T, F>>),
    Trellis(Box<TrellisDetector<T, F>>),
}

impl<T: Scalar, F: Filter<T>> Detector<T, F> {
    /// Trains the detector that `config` selects.
    pub fn train(
        config: &EqualizerConfig,
        family: &impl FilterFamily<T, Filter = F>,
        set: &TrainingSet<T>,
    ) -> Result<(Self, Validation)> {
        let train_feedback = |family| {
            FeedbackDetector::train(family, set)
                .map(|(detector, validation)| (Self::Feedback(detector.into()), validation))
        };
        let train_trellis = || {
            TrellisDetector::train(family, set, config.max_states)
                .map(|(detector, validation)| (Self::Trellis(detector.into()), validation))
        };
        match config.method {
            Method::Linear => train_feedback(None),
            Method::Feedback => train_feedback(Some(family)),
            Method::Trellis => train_trellis(),
            Method::Auto => {
                let (feedback, trellis) = (train_feedback(Some(family))?, train_trellis()?);
                let exponent_ratio = feedback.1.compute_error_exponent::<T>() / trellis.1.compute_error_exponent::<T>();
                let margin = 1.0 + FEEDBACK_PENALTY / feedback.1.residual_powers.len() as f64;
                Ok(if exponent_ratio > margin { feedback } else { trellis })
            }
        }
    }

    /// Takes frame `frame_index`, and decides the symbol that is one decision delay earlier, if there is one.
    /// A frame past the end of the signal is zero. A symbol of the `preamble` gets its known label.
    pub fn detect(
        &mut self,
        frame_index: u64,
        frame: &[T],
        is_received: bool,
        preamble: &[usize],
    ) -> Result<Option<(u64, Detection<T>)>> {
        let get_label = |index: u64| usize::try_from(index).ok().and_then(|index| preamble.get(index).copied());
        let symbol_index = frame_index.checked_sub(self.get_structure().decision_delay as u64);
        match self {
            Self::Feedback(detector) => {
                detector.push_frame(frame)?;
                symbol_index.map(|index| Ok((index, detector.decide(get_label(index))?))).transpose()
            }
            Self::Trellis(detector) => {
                detector.push_frame(frame, is_received, get_label(frame_index));
                Ok(symbol_index.map(|index| (index, detector.decide())))
            }
        }
    }

    /// Learns from the latest decision.
    pub fn learn(&mut self) -> Result<()> {
        match self {
            Self::Feedback(detector) => detector.learn(),
            Self::Trellis(detector) => detector.learn(),
        }
    }

    pub fn get_structure(&self) -> Structure {
        match self {
            Self::Feedback(detector) => detector.get_structure(),
            Self::Trellis(detector) => detector.get_structure(),
        }
    }

    /// The first of the filters that the family built.
    pub fn get_filter(&self) -> Option<&F> {
        match self {
            Self::Feedback(detector) => detector.kernel.as_ref().map(|stage| &stage.filter),
            Self::Trellis(detector) => detector.stages.first().map(|stage| &stage.filter),
        }
    }

    /// Checks the sizes and indices of a loaded detector.
    pub fn validate(&self, point_count: usize, frame_length: usize) -> Result<()> {
        match self {
            Self::Feedback(detector) => detector.validate(point_count, frame_length),
            Self::Trellis(detector) => detector.validate(point_count, frame_length),
        }
    }
}
