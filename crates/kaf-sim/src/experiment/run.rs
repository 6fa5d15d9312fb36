//! Running an experiment and gathering its runs into curves.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use kaf_core::{FilterSpec, Scalar};

use super::measure::{Attempt, Trial};
use super::{Contender, Curve, Divergence, Experiment, Outcome, Point, Sweep};
use crate::error::check_cancellation;
use crate::signal::BayesEqualizer;
use crate::{Random, Result, Scores, monte_carlo};

/// Counts finished trials for the caller.
pub(super) struct Progress<'a> {
    done: Mutex<u64>,
    total: u64,
    report: &'a (dyn Fn(u64, u64) + Sync),
    pub is_cancelled: &'a AtomicBool,
}

impl Progress<'_> {
    pub fn advance(&self) {
        // Reporting under the lock keeps the counts in order.
        if let Ok(mut done) = self.done.lock() {
            *done += 1;
            (self.report)(*done, self.total);
        }
    }
}

pub(super) fn experiment<T: Scalar>(
    experiment: &Experiment,
    report: &(dyn Fn(u64, u64) + Sync),
    is_cancelled: &AtomicBool,
) -> Result<Outcome> {
    let settings = experiment.settings()?;
    let trials = |filter: &Contender| experiment.runs + filter.search_trials(experiment);
    let total = (settings.len() * experiment.filters.iter().map(trials).sum::<usize>()) as u64;
    let done = Mutex::new(0);
    let progress = Progress { done, total, report, is_cancelled };

    let create_curve = |filter: &Contender| Curve {
        colour: filter.colour,
        line_style: filter.line_style,
        ..Curve::new(filter.legend(), Vec::new())
    };
    let floor =
        experiment.bayes_floor.then(|| Curve { is_reference: true, ..Curve::new(Curve::BAYES_FLOOR, Vec::new()) });
    let mut curves: Vec<Curve> = experiment.filters.iter().map(create_curve).chain(floor).collect();
    let swept = experiment.sweep.as_ref().map_or(Vec::new(), Sweep::values);
    for (index, setting) in settings.iter().enumerate() {
        let best = |filter: &Contender| filter.best::<T>(setting, &progress);
        let specs: Vec<FilterSpec> = setting.filters.iter().map(best).collect::<Result<_>>()?;
        let runs = all_runs::<T>(setting, &specs, &progress)?;
        for (place, curve) in curves.iter_mut().enumerate() {
            let attempts: Vec<&Attempt> = runs.iter().map(|run| &run[place]).collect();
            curve.specs.extend(specs.get(place).cloned());
            record(curve, setting, swept.get(index).copied(), &attempts);
        }
    }
    let mut experiment = experiment.clone();
    experiment.measure = Some(experiment.scored_by());
    Ok(Outcome { experiment, curves })
}

/// For each run, the attempt of each filter and then that of the Bayes equalizer.
fn all_runs<T: Scalar>(setting: &Experiment, specs: &[FilterSpec], progress: &Progress) -> Result<Vec<Vec<Attempt>>> {
    let bayes = setting.bayes_floor.then(|| BayesEqualizer::<T>::new(&setting.scenario));
    let bayes = bayes.transpose()?;
    let run = |random: &mut Random| {
        check_cancellation(progress.is_cancelled)?;
        let data = setting.scenario.draw::<T>(random)?;
        let filters = setting.filters.iter().zip(specs).map(|(filter, spec)| {
            let attempt = setting.attempt(filter, spec, &data).map_err(|cause| filter.add_filter_context(cause));
            progress.advance();
            attempt
        });
        let floor = bayes.iter().map(|bayes| setting.floor(bayes, &data).map(Ok));
        filters.chain(floor).collect()
    };
    monte_carlo(setting.seed, setting.runs, run).into_iter().collect()
}

/// Adds to `curve` the runs at one value of a sweep, or those of a whole learning curve.
fn record(curve: &mut Curve, setting: &Experiment, swept: Option<f64>, attempts: &[&Attempt]) {
    let scores = |score: &dyn Fn(&Trial) -> f64| -> Scores {
        attempts.iter().map(|attempt| attempt.as_ref().ok().map(score)).collect()
    };
    curve.steady = scores(&|trial| trial.steady);
    if let Some(mut x) = swept {
        if let Some(Sweep::DictionarySize(_)) = setting.sweep {
            let sizes = scores(&|trial| trial.dictionary_size as f64);
            x = sizes.estimate().map(|size| size.value).filter(|&size| size > 0.0).unwrap_or(x);
        }
        let scores = curve.steady.clone();
        curve.points.push(Point { x, scores });
    } else {
        curve.points.extend(
            setting
                .stretches()
                .enumerate()
                .map(|(point, stretch)| Point { x: stretch.end as f64, scores: scores(&|trial| trial.curve[point]) }),
        );
    }
    for (run, attempt) in attempts.iter().enumerate() {
        if let Err(reason) = attempt {
            let reason = reason.clone();
            curve.diverged.push(Divergence { run, swept, reason });
        }
    }
}
