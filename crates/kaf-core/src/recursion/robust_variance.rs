//! A robust running estimate of a variance.

use serde::{Deserialize, Serialize};

use crate::state::{Persistent, validate_field, validate_positive};
use crate::{Domain, Result};

/// The number of squares over which the median is taken.
pub(super) const MEDIAN_WINDOW: usize = 64;

/// The time constant of the running mean, in samples.
const TIME_CONSTANT: usize = 192;

/// In the running mean, a square is clipped at this multiple of the current estimate.
const MAX_SQUARE_RATIO: f64 = 4.0;

/// A clipped running mean of squares, which is precise but slow. It is clamped near the median of the latest
/// squares, which is coarse, but follows a change of any size within half its window.
#[derive(Clone)]
pub(crate) struct RobustVarianceEstimator {
    /// The median and the clipped mean of |e|² for Gaussian errors of unit variance.
    gaussian_median: f64,
    gaussian_clipped_mean: f64,
    /// The estimate.
    pub variance: f64,
    /// The coarse estimate from the median.
    pub median_variance: f64,
    /// The latest squares, as a ring buffer.
    recent_squares: Vec<f64>,
    /// The number of samples, less whole turns of the ring buffer once past [`TIME_CONSTANT`].
    counter: usize,
}

impl RobustVarianceEstimator {
    pub fn new(domain: Domain) -> Self {
        let (gaussian_median, gaussian_clipped_mean) = match domain {
            Domain::Real => (0.4549, 0.9205),
            Domain::Complex => (std::f64::consts::LN_2, 0.9817),
            Domain::Quaternion => (0.8392, 0.9983),
        };
        Self {
            gaussian_median,
            gaussian_clipped_mean,
            variance: 1.0,
            median_variance: 1.0,
            recent_squares: Vec::new(),
            counter: 0,
        }
    }

    /// Returns the number of samples, saturated at [`TIME_CONSTANT`].
    pub fn get_sample_count(&self) -> usize {
        self.counter.min(TIME_CONSTANT)
    }

    /// Computes 1 for a square within `cutoff` standard deviations, and a weight that falls as 1/`square` beyond.
    pub fn compute_weight(&self, square: f64, cutoff: f64) -> f64 {
        if self.counter == 0 { 1.0 } else { (cutoff * cutoff * self.variance / square).clamp(1e-140, 1.0) }
    }

    pub fn add_square(&mut self, square: f64) {
        let square = square.clamp(1e-280, 1e280);
        if self.counter == 0 {
            self.recent_squares.reserve(MEDIAN_WINDOW);
            self.variance = square;
        }
        match self.recent_squares.get_mut(self.counter % MEDIAN_WINDOW) {
            Some(oldest) => *oldest = square,
            None => self.recent_squares.push(square),
        }
        self.counter = if self.counter + 1 == TIME_CONSTANT + MEDIAN_WINDOW { TIME_CONSTANT } else { self.counter + 1 };
        let clipped = square.min(MAX_SQUARE_RATIO * self.variance) / self.gaussian_clipped_mean;
        self.variance += (clipped - self.variance) / self.get_sample_count() as f64;
        if self.counter < MEDIAN_WINDOW || self.counter.is_multiple_of(16) {
            // Positive numbers are in the order of their bits, which compare faster.
            let mut bits = [0; MEDIAN_WINDOW];
            let bits = &mut bits[..self.recent_squares.len()];
            bits.copy_from_slice(bytemuck::cast_slice::<_, u64>(&self.recent_squares));
            self.median_variance = f64::from_bits(*bits.select_nth_unstable(bits.len() / 2).1) / self.gaussian_median;
            self.variance = self.variance.clamp(self.median_variance / 2.5, self.median_variance * 4.0);
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct VarianceState {
    variance: f64,
    median_variance: f64,
    recent_squares: Vec<f64>,
    counter: usize,
}

impl Persistent for RobustVarianceEstimator {
    type State = VarianceState;

    fn save_state(&self) -> VarianceState {
        let Self { variance, median_variance, counter, .. } = *self;
        VarianceState { variance, median_variance, recent_squares: self.recent_squares.clone(), counter }
    }

    fn load_state(
        &mut self,
        VarianceState { variance, median_variance, recent_squares, counter }: VarianceState,
    ) -> Result<()> {
        validate_positive("variance", &[variance, median_variance], 2)?;
        validate_field(counter < TIME_CONSTANT + MEDIAN_WINDOW, "counter", "must be below 256")?;
        validate_positive("recent-squares", &recent_squares, counter.min(MEDIAN_WINDOW))?;
        *self = Self { variance, median_variance, recent_squares, counter, ..*self };
        Ok(())
    }
}
