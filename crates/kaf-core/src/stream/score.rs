//! The error of a run, kept in constant memory.

use super::framing::is_missing;
use crate::Scalar;

/// The maximum number of segments in which a run is recorded.
const MAX_SEGMENT_COUNT: usize = 1 << 15;

/// The approximate number of points in a learning curve.
const CURVE_POINT_COUNT: usize = 300;

/// The error and the target's moments over consecutive samples.
#[derive(Clone, Copy, Debug)]
struct SegmentStatistics<T> {
    /// The number of samples that have a target and a prediction.
    count: u64,
    squared_error: f64,
    mean: T,
    squared_deviation: f64,
}

impl<T: Scalar> SegmentStatistics<T> {
    const EMPTY: Self = Self { count: 0, squared_error: 0.0, mean: T::ZERO, squared_deviation: 0.0 };

    #[inline]
    fn from_sample(target: T, prediction: T) -> Self {
        let error = target - prediction;
        if is_missing(error) {
            Self::EMPTY
        } else {
            Self { count: 1, squared_error: error.norm_sqr(), mean: target, ..Self::EMPTY }
        }
    }

    /// Chan's update, which an offset in the target does not disturb.
    #[inline]
    fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let (difference, share) = (other.mean - self.mean, other.count as f64 / count.max(1) as f64);
        Self {
            count,
            squared_error: self.squared_error + other.squared_error,
            mean: self.mean + difference * share,
            squared_deviation: self.squared_deviation
                + other.squared_deviation
                + difference.norm_sqr() * share * self.count as f64,
        }
    }

    fn merge_all(segments: &[Self]) -> Self {
        segments.iter().copied().fold(Self::EMPTY, Self::merge)
    }
}

/// A mean squared error, and the variance of the target over the same samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The mean of |d − y|², summed over the target's values.
    pub mse: f64,
    /// The mean of |d − mean d|², likewise.
    pub variance: f64,
}

impl Accuracy {
    /// Computes the NMSE, the MSE relative to the variance, in decibels; unless either is zero.
    pub fn compute_nmse_db(self) -> Option<f64> {
        Some(convert_to_decibels(self.mse / self.variance)).filter(|decibels| decibels.is_finite())
    }

    /// Computes the root mean squared error, in the target's units.
    pub fn compute_rmse(self) -> f64 {
        self.mse.sqrt()
    }
}

fn convert_to_decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

/// The errors of a run on each value of its target. Its accuracy is that of the second half of the samples.
#[derive(Clone, Debug)]
pub struct Score<T = f64> {
    /// For each target value, segments of `segment_length` samples; the last may be shorter.
    segments: Vec<Vec<SegmentStatistics<T>>>,
    segment_length: u64,
    /// The index of the first scored sample, if it is known in advance, and the statistics from there on.
    pub(super) first_scored: Option<u64>,
    scored: Vec<SegmentStatistics<T>>,
    sample_count: u64,
}

impl<T: Scalar> Score<T> {
    /// Creates a score for `target_count` values. Without `expected_samples`, the start of the second half is rounded
    /// down by at most 1/16,384 of the run.
    pub fn new(target_count: usize, expected_samples: Option<u64>) -> Self {
        let (segments, scored) =
            (vec![Vec::new(); target_count.max(1)], vec![SegmentStatistics::EMPTY; target_count.max(1)]);
        Self {
            segments,
            segment_length: 1,
            first_scored: expected_samples.map(|count| count / 2),
            scored,
            sample_count: 0,
        }
    }

    /// Adds rows of `targets` and their `predictions`. A NaN in either is not scored.
    pub fn add_rows(&mut self, targets: &[T], predictions: &[T]) {
        for (targets, predictions) in
            targets.chunks_exact(self.scored.len()).zip(predictions.chunks_exact(self.scored.len()))
        {
            let is_scored = self.first_scored.is_some_and(|first| self.sample_count >= first);
            let starts_segment = self.sample_count & (self.segment_length - 1) == 0;
            for (index, segments) in self.segments.iter_mut().enumerate() {
                let sample = SegmentStatistics::from_sample(targets[index], predictions[index]);
                if is_scored {
                    self.scored[index] = self.scored[index].merge(sample);
                }
                match segments.last_mut() {
                    Some(last) if !starts_segment => *last = last.merge(sample),
                    _ => segments.push(sample),
                }
            }
            self.sample_count += 1;
            if self.segments[0].len() > MAX_SEGMENT_COUNT {
                self.segments
                    .iter_mut()
                    .for_each(|segments| *segments = segments.chunks(2).map(SegmentStatistics::merge_all).collect());
                self.segment_length *= 2;
            }
        }
    }

    /// Returns the number of samples so far.
    pub fn get_sample_count(&self) -> u64 {
        self.sample_count
    }

    /// Computes the accuracy on each value of the target.
    pub fn compute_accuracies(&self) -> impl Iterator<Item = Accuracy> {
        self.segments.iter().zip(&self.scored).map(|(segments, &scored)| {
            let middle = (self.sample_count / 2 / self.segment_length) as usize;
            let half = if scored.count > 0 { scored } else { SegmentStatistics::merge_all(&segments[middle..]) };
            Accuracy {
                mse: half.squared_error / half.count as f64,
                variance: half.squared_deviation / half.count as f64,
            }
        })
    }

    /// Computes the accuracy on the target as one vector. It is NaN if a value has no scored sample.
    pub fn compute_accuracy(&self) -> Accuracy {
        self.compute_accuracies().fold(Accuracy::default(), |sum, each| Accuracy {
            mse: sum.mse + each.mse,
            variance: sum.variance + each.variance,
        })
    }

    /// Computes the learning curve: at a few hundred sample counts, the MSE over the preceding tenth of the run, in
    /// decibels relative to `power`.
    pub fn compute_curve(&self, power: f64) -> Vec<(f64, f64)> {
        let segment_count = self.segments[0].len();
        let (window, step) = (((segment_count + 1) / 10).max(1), (segment_count + 1).div_ceil(CURVE_POINT_COUNT));
        let compute_point = |end: usize| {
            let windows = self
                .segments
                .iter()
                .map(|segments| SegmentStatistics::merge_all(&segments[end.saturating_sub(window)..end]));
            let mse: f64 = windows.map(|window| window.squared_error / window.count as f64).sum();
            ((end as u64 * self.segment_length).min(self.sample_count) as f64, convert_to_decibels(mse / power))
        };
        (step..=segment_count).step_by(step).map(compute_point).collect()
    }
}
