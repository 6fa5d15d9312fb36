//! Prediction intervals by conformal calibration on past errors.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Outputs, Stream};
use crate::recursion::RobustVarianceEstimator;
use crate::state::{validate_field, validate_length};
use crate::{Error, Filter, Result, Scalar};

/// The number of errors that a stream keeps of each target value, and the least length of a calibration window.
const ERROR_COUNT: usize = 2048;

/// A calibration window is long enough to expect this many misses in it.
const MIN_WINDOW_MISSES: f64 = 5.0;

/// The step η and the bound of the correction θ.
const CORRECTION_STEP: f64 = 0.05;
const MAX_CORRECTION: f64 = 2.0;

/// The magnitudes of the latest errors on each target value, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ErrorLog(Vec<VecDeque<f64>>);

impl ErrorLog {
    pub fn new(target_count: usize) -> Self {
        Self(vec![VecDeque::new(); target_count])
    }

    pub fn add_rows<T: Scalar>(&mut self, targets: &[T], predictions: &[T]) {
        let target_count = self.0.len();
        for (index, errors) in self.0.iter_mut().enumerate() {
            let pairs = targets.iter().zip(predictions).skip(index).step_by(target_count);
            for error in pairs.map(|(&d, &y)| (d - y).norm_sqr().sqrt()).filter(|error| error.is_finite()) {
                errors.retain_back(ERROR_COUNT - 1);
                errors.push_back(error);
            }
        }
    }

    pub(super) fn validate_errors(self, key: &str, target_count: usize) -> Result<Self> {
        validate_length(key, self.0.len(), target_count)?;
        let is_valid = self.0.iter().flatten().all(|&error| error >= 0.0);
        validate_field(is_valid, key, "must not be negative").map(|()| self)
    }
}

/// Returns the value of rank ⌈(n + 1) `level`⌉ among n `sorted` ones, or NaN if there are too few.
fn get_conformal_quantile(sorted: &[f64], level: f64) -> f64 {
    let rank = ((sorted.len() + 1) as f64 * level - 1e-9).ceil() as usize;
    sorted.get(rank.max(1) - 1).copied().unwrap_or(f64::NAN)
}

/// An error with the scale and the radius that were current when its prediction was made.
#[derive(Clone, Copy)]
struct Observation {
    error: f64,
    scale: f64,
    radius: f64,
}

/// Gives the radius σ q eᶿ. Here σ is a running scale of the errors, q is the quantile of recent values of |e|/σ, and
/// θ ← θ + η(miss − α) steers the miss rate to α = 1 − level when the errors are not exchangeable.
#[derive(Clone)]
struct Calibrator {
    level: f64,
    variance: RobustVarianceEstimator,
    /// The recent values of |e|/σ, by age and by size.
    scores: VecDeque<f64>,
    sorted_scores: Vec<f64>,
    correction: f64,
    /// The last `delay` observations, whose targets had not arrived when the next forecast was made.
    pending: VecDeque<Observation>,
    delay: usize,
}

impl Calibrator {
    /// Returns the radius of the next prediction, and then records its `error`, which is NaN if the target is missing.
    fn observe_error(&mut self, error: f64) -> f64 {
        let scale = if self.variance.get_sample_count() > 0 { self.variance.variance.sqrt() } else { f64::NAN };
        let radius = scale * get_conformal_quantile(&self.sorted_scores, self.level) * self.correction.exp();
        self.pending.push_back(Observation { error, scale, radius });
        if self.pending.len() > self.delay
            && let Some(observation) = self.pending.pop_front().filter(|observation| !observation.error.is_nan())
        {
            self.learn_observation(observation);
        }
        radius
    }

    fn learn_observation(&mut self, Observation { error, scale, radius }: Observation) {
        let miss_rate = 1.0 - self.level;
        self.variance.add_square(error * error);
        if !radius.is_nan() {
            let step = CORRECTION_STEP * (f64::from(error > radius) - miss_rate);
            self.correction = (self.correction + step).clamp(-MAX_CORRECTION, MAX_CORRECTION);
        }
        if scale.is_nan() {
            return;
        }
        let find_rank = |sorted: &[f64], score: f64| sorted.partition_point(|&other| other < score);
        let score = (error / scale).min(1e100);
        self.scores.push_back(score);
        self.sorted_scores.insert(find_rank(&self.sorted_scores, score), score);
        if self.scores.len() > ERROR_COUNT.max((MIN_WINDOW_MISSES / miss_rate) as usize)
            && let Some(oldest) = self.scores.pop_front()
        {
            self.sorted_scores.remove(find_rank(&self.sorted_scores, oldest));
        }
    }
}

#[derive(Clone)]
enum Radius {
    Adaptive(Box<Calibrator>),
    Fixed(f64),
}

/// The radius around each prediction of a [`Stream`] within which its target lies with a given probability.
///
/// ```
/// use kaf_core::FilterSpec;
/// use kaf_core::stream::{Framing, Intervals, Stream};
///
/// let series: Vec<f64> = (0..3000).map(|t| (0.3 * f64::from(t)).sin() + 0.1 * f64::from(t * t).sin()).collect();
/// let mut stream = Stream::from_spec(Framing::for_series(1, 4, 1), &FilterSpec::new("rls")?)?;
/// let mut intervals = Intervals::new_adaptive(&stream, 0.9)?;
/// intervals.add_outputs(stream.learn_rows(&series, &series)?);
/// assert!((250..350).contains(&intervals.get_miss_count()));
/// # Ok::<(), kaf_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Intervals {
    level: f64,
    /// One for each target value.
    rules: Vec<Radius>,
    radii: Vec<f64>,
    tested_count: u64,
    miss_count: u64,
}

impl Intervals {
    /// Creates intervals that start from the errors that `stream` remembers, and adapt to each later one. The `level`
    /// is the probability, from 0.5 to 0.9999.
    pub fn new_adaptive<T: Scalar, F: Filter<T>>(stream: &Stream<T, F>, level: f64) -> Result<Self> {
        Self::new(level, &stream.errors, |errors| {
            let mut calibrator = Calibrator {
                level,
                variance: RobustVarianceEstimator::new(T::DOMAIN),
                scores: VecDeque::new(),
                sorted_scores: Vec::new(),
                correction: 0.0,
                pending: VecDeque::new(),
                delay: stream.framing.get_forecast_delay(),
            };
            for &error in errors {
                calibrator.observe_error(error);
            }
            Ok(Radius::Adaptive(Box::new(calibrator)))
        })
    }

    /// Creates intervals of constant radius, for predictions whose targets are not read. The radius is a quantile of the
    /// errors that `stream` remembers: those of a free run, if one has [started](Stream::start_free_run).
    pub fn new_fixed<T: Scalar, F: Filter<T>>(stream: &Stream<T, F>, level: f64) -> Result<Self> {
        let is_free_run = stream.free_run_start.is_some() && stream.framing.has_feedback();
        Self::new(level, if is_free_run { &stream.free_run_errors } else { &stream.errors }, |errors| {
            let mut sorted = Vec::from(errors.clone());
            sorted.sort_by(f64::total_cmp);
            let radius = get_conformal_quantile(&sorted, level);
            (!radius.is_nan()).then_some(Radius::Fixed(radius)).ok_or_else(|| {
                Error::Unsupported(format!(
                    "without targets, an interval of level {level} needs {} past {}, and the model has {}",
                    (level / (1.0 - level) - 1e-6).ceil(),
                    if is_free_run { "free-run errors, which fitting with target taps records" } else { "errors" },
                    errors.len()
                ))
            })
        })
    }

    fn new(level: f64, log: &ErrorLog, create_rule: impl Fn(&VecDeque<f64>) -> Result<Radius>) -> Result<Self> {
        if !(0.5..=0.9999).contains(&level) {
            let (value, expected) = (level.to_string(), "a probability from 0.5 to 0.9999".into());
            return Err(Error::Parameter { name: "interval", value, expected });
        }
        let rules = log.0.iter().map(create_rule).collect::<Result<_>>()?;
        Ok(Self { level, rules, radii: Vec::new(), tested_count: 0, miss_count: 0 })
    }

    /// Takes the stream's next `outputs`, and returns the radius of each prediction. It depends only on earlier errors,
    /// and is NaN until there are about 1/(1 − level) of them.
    pub fn add_outputs<T: Scalar>(&mut self, outputs: &Outputs<T>) -> &[f64] {
        self.radii.clear();
        let target_count = self.rules.len();
        for (index, &prediction) in outputs.predictions.iter().enumerate() {
            let error = outputs.targets.get(index).map_or(f64::NAN, |&target| (target - prediction).norm_sqr().sqrt());
            let radius = match &mut self.rules[index % target_count] {
                Radius::Adaptive(calibrator) => calibrator.observe_error(error),
                Radius::Fixed(radius) => *radius,
            };
            self.tested_count += u64::from(!error.is_nan() && !radius.is_nan());
            self.miss_count += u64::from(error > radius);
            self.radii.push(radius);
        }
        &self.radii
    }

    /// Returns the nominal probability that a target is in its interval.
    pub fn get_level(&self) -> f64 {
        self.level
    }

    /// Returns the number of target values so far that had an interval.
    pub fn get_tested_count(&self) -> u64 {
        self.tested_count
    }

    /// Returns how many of those were outside it.
    pub fn get_miss_count(&self) -> u64 {
        self.miss_count
    }
}
