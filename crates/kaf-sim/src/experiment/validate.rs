//! An experiment's limits, and the settings that do not go together.

use std::collections::HashSet;

use kaf_core::{AdaptiveFilter, FilterSpec, Scalar};

use super::{Contender, Curve, Experiment, Measure};
use crate::error::{refuse_if, within};
use crate::signal::BayesEqualizer;
use crate::{Error, Result, Source, Task};

const MAX_RUNS: usize = 100_000;
const MAX_FILTERS: usize = 64;
const MAX_POINTS: usize = 10_000;
const MAX_SWEEP_VALUES: usize = 64;
const MAX_GRID_SIZE: usize = 256;
/// The most scores that an outcome holds.
const MAX_SCORES: usize = 20_000_000;

pub(super) fn experiment<T: Scalar>(experiment: &Experiment) -> Result<()> {
    sizes(experiment)?;
    measure(experiment)?;
    let mut labels = HashSet::from([Curve::BAYES_FLOOR.to_owned()]);
    for label in experiment.filters.iter().map(Contender::legend) {
        let reason = format!("two curves are called \"{label}\": give each its own `label`");
        refuse_if(!labels.insert(label), reason)?;
    }
    // The settings of a factory are only defaults.
    for filter in experiment.filters.iter().filter(|filter| !filter.has_factory()) {
        if let Some(name) = filter.search.keys().find(|name| filter.spec.get(name).is_some()) {
            return Err(Error::Conflict(format!("filter \"{}\": `{name}` is both set and searched", filter.legend())));
        }
    }
    for setting in experiment.settings()? {
        setting.scenario.validate::<T>()?;
        for filter in &setting.filters {
            for spec in filter.candidates()? {
                fits::<T>(filter, &spec, setting.scenario.samples).map_err(|cause| filter.add_filter_context(cause))?;
            }
        }
        if setting.bayes_floor {
            BayesEqualizer::<T>::new(&setting.scenario)?;
        }
    }
    Ok(())
}

fn sizes(experiment: &Experiment) -> Result<()> {
    within("runs", experiment.runs, 1..=MAX_RUNS)?;
    within("search-runs", experiment.search_runs, 1..=MAX_RUNS)?;
    within("points", experiment.points, 1..=MAX_POINTS)?;
    within("number of filters", experiment.filters.len(), 1..=MAX_FILTERS)?;
    let mut points = experiment.points;
    if let Some(sweep) = &experiment.sweep {
        points = sweep.values().len();
        within("number of values of the sweep", points, 1..=MAX_SWEEP_VALUES)?;
    }
    for filter in &experiment.filters {
        within("number of combinations of a search", filter.grid_size(), 1..=MAX_GRID_SIZE)?;
    }
    let scores = (experiment.runs * experiment.filters.len()).saturating_mul(points);
    within("runs × filters × points", scores, 1..=MAX_SCORES)
}

fn measure(experiment: &Experiment) -> Result<()> {
    let scenario = &experiment.scenario;
    let measure = experiment.scored_by();
    refuse_if(
        measure != Measure::APrioriMse && scenario.switch.is_some(),
        "a test set belongs to one channel: with a `switch`, use the measure `a-priori-mse`",
    )?;
    refuse_if(
        measure == Measure::APrioriMse && matches!(scenario.task, Task::Predict { horizon: 2.., .. }),
        "with a horizon above 1 the a-priori error would use the future: use the measure `test-mse`",
    )?;
    if measure == Measure::BitErrorRate {
        refuse_if(
            scenario.source != Source::Binary || !matches!(scenario.task, Task::Equalize { .. }),
            "a bit error rate needs the `binary` source and the `equalize` task",
        )?;
        refuse_if(experiment.normalize, "a bit error rate cannot be normalized")?;
    }
    Ok(())
}

/// Checks that the filter can be built, and has room for all the samples.
fn fits<T: Scalar>(filter: &Contender, spec: &FilterSpec, samples: usize) -> kaf_core::Result<()> {
    match filter.create_filter::<T>(spec)?.as_adaptive().and_then(AdaptiveFilter::get_capacity) {
        Some(capacity) if capacity < samples => Err(kaf_core::Error::Capacity { capacity }),
        _ => Ok(()),
    }
}
