//! Means over runs, with confidence intervals.

use crate::metrics::{decibels, mean};

/// One non-negative score, such as an MSE, from each run. A run that diverged has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores(Vec<Option<f64>>);

/// A mean over runs, or a ratio of two means, with its 95% confidence interval.
///
/// The interval is Student's, taken on the logarithm of the mean, so it is symmetric in decibels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate itself, not in decibels.
    pub value: f64,
    /// Half the width of the interval, in decibels. One run, or a mean of 0, gives no interval.
    pub margin_db: Option<f64>,
}

impl Scores {
    /// The score of each run, in order.
    pub fn by_run(&self) -> &[Option<f64>] {
        &self.0
    }

    /// The mean over the runs that have a score; `None` if there are none.
    pub fn estimate(&self) -> Option<Estimate> {
        let scores: Vec<f64> = self.0.iter().flatten().copied().collect();
        let value = mean(scores.iter().copied());
        Estimate::new(value, scores.iter().map(|score| score / value).collect())
    }

    /// The ratio of this mean to `other`'s, over the runs in which both have a score.
    ///
    /// The interval is paired: run r of both must have seen the same data, and what that data did
    /// to both alike cancels.
    pub fn ratio_to(&self, other: &Self) -> Option<Estimate> {
        let pairs = self.0.iter().zip(&other.0).filter_map(|(a, b)| a.zip(*b));
        let ours = mean(pairs.clone().map(|pair| pair.0));
        let theirs = mean(pairs.clone().map(|pair| pair.1));
        let influences = pairs.map(|(a, b)| a / ours - b / theirs);
        Estimate::new(ours / theirs, influences.collect())
    }
}

impl<S: Into<Option<f64>>> FromIterator<S> for Scores {
    fn from_iter<I: IntoIterator<Item = S>>(scores: I) -> Self {
        Self(scores.into_iter().map(Into::into).collect())
    }
}

impl Estimate {
    /// The delta method: ln(`value`) varies as the mean of the runs' `influences` does.
    fn new(value: f64, influences: Vec<f64>) -> Option<Self> {
        let runs = influences.len();
        let centre = mean(influences.iter().copied());
        let spread = mean(influences.iter().map(|x| (x - centre).powi(2)));
        let margin_db = (runs > 1 && spread.is_finite()).then(|| {
            let standard_error = (spread / (runs - 1) as f64).sqrt();
            decibels(std::f64::consts::E) * student_975(runs - 1) * standard_error
        });
        value.is_finite().then_some(Self { value, margin_db })
    }

    /// The estimate in decibels.
    pub fn db(&self) -> f64 {
        decibels(self.value)
    }

    /// The ends of the interval, in decibels.
    pub fn interval_db(&self) -> Option<(f64, f64)> {
        let margin = self.margin_db?;
        Some((self.db() - margin, self.db() + margin))
    }
}

/// The 97.5% point of Student's t: tabulated while `freedom` is small, then by its series in
/// 1/`freedom`, to three decimals.
fn student_975(freedom: usize) -> f64 {
    const FIRST: [f64; 8] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306];
    let x = 1.0 / freedom as f64;
    let series = 1.95996 + x * (2.37227 + x * (2.8225 + x * 2.5558));
    FIRST.get(freedom - 1).copied().unwrap_or(series)
}
