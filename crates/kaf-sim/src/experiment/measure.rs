//! Scoring one filter on one run's data.

use std::ops::Range;

use kaf_core::{AdaptiveFilter, FilterSpec, Scalar};
use serde::{Deserialize, Serialize};

use super::contender::AnyFilter;
use super::{Contender, Experiment};
use crate::signal::BayesEqualizer;
use crate::{Dataset, Result, bit_error_rate, mean_power, mean_squared_error};

/// A filter whose MSE is this many times the power of its data has diverged, even if it is finite.
const DIVERGED_RATIO: f64 = 1e6;

/// What an [`Experiment`] scores. Scores are always against targets without outliers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// The MSE on the test samples. The steady score is that of the final filter.
    TestMse,
    /// The MSE of the predictions made just before each sample is learned. A point is the mean
    /// since the previous point, and the steady score is the mean over the last fifth of the samples.
    APrioriMse,
    /// The [bit error rate](crate::bit_error_rate) on the test samples. The steady score is that of
    /// the final filter.
    BitErrorRate,
}

/// One filter's scores in one run.
pub(super) struct Trial {
    pub curve: Vec<f64>,
    pub steady: f64,
    pub dictionary_size: usize,
    /// The highest MSE that was seen, whatever is scored: the signs of a filter that has blown up
    /// still give a bit error rate.
    worst_mse: f64,
}

/// A trial, or how the filter diverged.
pub(super) type Attempt = Result<Trial, String>;

impl Experiment {
    /// The samples that lead up to each point of a learning curve.
    pub(super) fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let samples = self.scenario.samples;
        let points = self.points.min(samples);
        (0..points).map(move |point| point * samples / points..(point + 1) * samples / points)
    }

    /// The samples that the steady a-priori score is taken over.
    pub(super) fn steady_stretch(&self) -> Range<usize> {
        self.scenario.samples * 4 / 5..self.scenario.samples
    }

    /// Trains and scores a new filter. An error is one that no other run would escape.
    pub(super) fn attempt<T: Scalar>(
        &self,
        filter: &Contender,
        spec: &FilterSpec,
        data: &Dataset<T>,
    ) -> kaf_core::Result<Attempt> {
        let trial = match self.trial(&mut *filter.create_filter(spec)?, data) {
            Ok(trial) => trial,
            Err(error) => return divergence(&error).map(Err).ok_or(error),
        };
        let signals = [&data.targets, &data.test_targets, data.inputs.as_flat()];
        let power = signals.map(mean_power).into_iter().fold(0.0, f64::max);
        if trial.worst_mse > DIVERGED_RATIO * power {
            return Ok(Err("the error rose 60 dB above the power of the data".into()));
        }
        Ok(Ok(self.normalized(trial, data)))
    }

    fn trial<T: Scalar>(&self, filter: &mut dyn AnyFilter<T>, data: &Dataset<T>) -> kaf_core::Result<Trial> {
        let Dataset { inputs, targets, test_inputs, test_targets, .. } = data;
        let (mut steady, mut worst_mse) = (None, 0.0);
        let curve: Vec<f64> = match self.scored_by() {
            Measure::APrioriMse => {
                let steps = filter.update_block(inputs, targets)?;
                let predictions: Vec<T> = steps.iter().map(|step| step.prediction).collect();
                let mse = |stretch| mse_over(stretch, &predictions, data);
                steady = Some(mse(self.steady_stretch()));
                self.stretches().map(mse).collect()
            }
            Measure::TestMse
                if filter.as_adaptive().is_some_and(|filter| self.whole_curve_is_cheaper(filter.spec())) =>
            {
                let after_each = filter.learning_curve(inputs, targets, test_inputs, test_targets)?;
                self.stretches().map(|stretch| after_each[stretch.end - 1]).collect()
            }
            Measure::TestMse | Measure::BitErrorRate => {
                let test_after = |stretch: Range<usize>| {
                    filter.update_block(&inputs.slice(stretch.clone()), &targets[stretch])?;
                    let predictions = filter.predict_block(test_inputs)?;
                    worst_mse = select_worse(worst_mse, mean_squared_error(&predictions, test_targets));
                    Ok(self.test_score(&predictions, data))
                };
                self.stretches().map(test_after).collect::<kaf_core::Result<_>>()?
            }
        };
        if self.scored_by() != Measure::BitErrorRate {
            worst_mse = curve.iter().copied().fold(0.0, select_worse);
        }
        let steady = steady.unwrap_or(curve[curve.len() - 1]);
        let dictionary_size = filter.as_adaptive().map_or(0, AdaptiveFilter::dictionary_size);
        Ok(Trial { curve, steady, dictionary_size, worst_mse })
    }

    /// A growing filter with no `window` parameter never changes its earlier terms, and finds its test MSE after
    /// every sample for the price of a few tests. Any other pays for each, so it is tested only where the curve has a point.
    fn whole_curve_is_cheaper(&self, spec: &FilterSpec) -> bool {
        spec.get("capacity").is_some() && spec.get("window").is_none() && !spec.needs_tuning() && self.points > 1
    }

    fn test_score<T: Scalar>(&self, predictions: &[T], data: &Dataset<T>) -> f64 {
        match self.scored_by() {
            Measure::BitErrorRate => bit_error_rate(predictions, &data.test_targets),
            _ => mean_squared_error(predictions, &data.test_targets),
        }
    }

    /// The scores of the Bayes equalizer. It does not learn, so its curve is level on each side of
    /// a switch.
    pub(super) fn floor<T: Scalar>(&self, bayes: &BayesEqualizer<T>, data: &Dataset<T>) -> Result<Trial> {
        let samples = self.scenario.samples;
        let switch = self.scenario.switch.as_ref().map_or(0, |switch| switch.after);
        let (before, after) = if self.scored_by() == Measure::APrioriMse {
            let estimates = bayes.estimates(data, &data.inputs, switch)?;
            let mse = |stretch| mse_over(stretch, &estimates, data);
            (mse(0..switch), mse(switch..samples))
        } else {
            let score = self.test_score(&bayes.estimates(data, &data.test_inputs, 0)?, data);
            (score, score)
        };
        let level = |stretch: Range<usize>| if stretch.end <= switch { before } else { after };
        let curve = self.stretches().map(level).collect();
        let trial = Trial { curve, steady: after, dictionary_size: 0, worst_mse: 0.0 };
        Ok(self.normalized(trial, data))
    }

    fn normalized<T: Scalar>(&self, mut trial: Trial, data: &Dataset<T>) -> Trial {
        if self.normalize {
            let power = mean_power(match self.scored_by() {
                Measure::APrioriMse => &data.clean_targets,
                _ => &data.test_targets,
            });
            for score in trial.curve.iter_mut().chain([&mut trial.steady]) {
                *score /= power.max(f64::MIN_POSITIVE);
            }
        }
        trial
    }
}

/// Returns the larger MSE. A user's filter may predict NaN, which counts as an infinite error.
fn select_worse(worst_mse: f64, mse: f64) -> f64 {
    if mse.is_nan() { f64::INFINITY } else { worst_mse.max(mse) }
}

fn mse_over<T: Scalar>(stretch: Range<usize>, predictions: &[T], data: &Dataset<T>) -> f64 {
    mean_squared_error(&predictions[stretch.clone()], &data.clean_targets[stretch])
}

/// How the filter diverged, if that is what `error` says.
fn divergence(error: &kaf_core::Error) -> Option<String> {
    match error {
        kaf_core::Error::Sample { cause, .. } | kaf_core::Error::PartialBlock { cause, .. } => divergence(cause),
        kaf_core::Error::Diverged { quantity, .. } => Some(format!("the {quantity} overflowed")),
        _ => None,
    }
}
