//! The robust variance estimate, the sample weights and the variable forgetting rate, as the manual defines them.

use kaf_core::Scalar;

/// A variance estimate that keeps every square.
#[derive(Default)]
pub struct VarianceEstimate {
    squares: Vec<f64>,
    variance: f64,
    median_variance: f64,
}

impl VarianceEstimate {
    pub fn add_square<T: Scalar>(&mut self, square: f64) {
        // The median of |e|², and its mean when clipped at 4, for Gaussian errors of unit variance.
        let (gaussian_median, gaussian_mean) = match T::PARTS {
            1 => (0.4549, 0.9205),
            2 => (2.0_f64.ln(), 0.9817),
            _ => (0.8392, 0.9983),
        };
        self.squares.push(square);
        let count = self.squares.len();
        let previous = if count == 1 { square } else { self.variance };
        self.variance = previous + (square.min(4.0 * previous) / gaussian_mean - previous) / count.min(192) as f64;
        if count < 64 || count.is_multiple_of(16) {
            let mut window = self.squares[count.saturating_sub(64)..].to_vec();
            window.sort_by(f64::total_cmp);
            self.median_variance = window[window.len() / 2] / gaussian_median;
            self.variance = self.variance.clamp(self.median_variance / 2.5, self.median_variance * 4.0);
        }
    }

    fn compute_weight(&self, square: f64, cutoff: f64) -> f64 {
        if self.squares.is_empty() { 1.0 } else { (cutoff * cutoff * self.variance / square).min(1.0) }
    }
}

/// Computes the noise weight and the innovation weight of an `error` with the predicted `variance`.
pub fn compute_weights<T: Scalar>(
    cutoff: f64,
    (target, targets): (T, &VarianceEstimate),
    (error, errors): (T, &VarianceEstimate),
    variance: f64,
) -> (f64, f64) {
    if cutoff == 0.0 {
        return (1.0, 1.0);
    }
    let noise_weight = errors.compute_weight(error.norm_sqr() / variance, cutoff);
    let signal_weight = targets.compute_weight(target.norm_sqr().min(error.norm_sqr()), cutoff);
    let initial_factor = if errors.squares.len() < 4 { 0.5 } else { 1.0 };
    (noise_weight, initial_factor * noise_weight.max(signal_weight).powi(2))
}

/// The rate r = 1 − γ of variable forgetting.
pub struct ForgettingRate {
    pub rate: f64,
    min_rate: f64,
    max_rate: f64,
    mean_cosine: f64,
    mean_log_variance: f64,
}

impl ForgettingRate {
    pub fn new(regularization: f64, agility: f64) -> Self {
        let min_rate = agility.min(1e-5 * regularization);
        Self { rate: min_rate, min_rate, max_rate: agility, mean_cosine: 0.0, mean_log_variance: 0.0 }
    }

    /// Adds an `error` for which the trend predicted `expected`.
    pub fn add_error<T: Scalar>(&mut self, error: T, expected: T, errors: &VarianceEstimate) {
        let magnitude = (error.norm_sqr() * expected.norm_sqr()).sqrt();
        let cosine = if magnitude == 0.0 { 0.0 } else { (expected.conj() * error).part(0) / magnitude };
        self.mean_cosine = 0.97 * self.mean_cosine + 0.03 * cosine;
        self.rate = (self.rate.min(self.max_rate) * (0.3 * (cosine - 0.25)).exp()).clamp(self.min_rate, self.max_rate);

        let log_variance = errors.median_variance.ln();
        let time_constant = (errors.squares.len() as f64 - 64.0).clamp(1.0, 128.0);
        self.mean_log_variance += (log_variance - self.mean_log_variance) / time_constant;
        if self.max_rate > 0.0 && (log_variance - self.mean_log_variance).exp() > 6.0 && self.mean_cosine > 0.4 {
            (self.rate, self.mean_cosine, self.mean_log_variance) = (0.5, 0.0, log_variance);
        }
    }
}
