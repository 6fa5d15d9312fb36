//! Runs a receiver experiment.

use std::sync::atomic::AtomicBool;

use kaf_core::Scalar;
use kaf_core::equalizer::EqualizerError;
use rand::SeedableRng;

use super::{ErrorRate, Link, Receiver, ReceiverCurve, ReceiverExperiment, ReceiverOutcome, ReceiverPoint};
use crate::error::{check_cancellation, within};
use crate::monte_carlo::pilot_runs;
use crate::{Error, Random, Result, monte_carlo};

pub(super) fn run_experiment<T: Scalar>(
    experiment: &ReceiverExperiment,
    progress: &dyn Fn(u64, u64),
    is_cancelled: &AtomicBool,
) -> Result<ReceiverOutcome> {
    let links = experiment.list_links();
    within("runs", experiment.runs, 1..=100_000)?;
    within("search-runs", experiment.search_runs, 1..=100_000)?;
    within("number of receivers", experiment.receivers.len(), 1..=32)?;
    within("number of values of the sweep", links.len(), 1..=64)?;
    for (_, link) in &links {
        link.draw::<T>(&mut Random::seed_from_u64(experiment.seed))?;
    }
    let candidates = experiment.receivers.iter().map(|entry| entry.list_candidates()).collect::<Result<Vec<_>>>()?;

    let create_curve = |entry: &super::ReceiverEntry| ReceiverCurve { label: entry.label.clone(), points: Vec::new() };
    let mut curves: Vec<ReceiverCurve> = experiment.receivers.iter().map(create_curve).collect();
    let (mut done, total) = (0, (links.len() * curves.len()) as u64);
    for (x, link) in &links {
        for (curve, candidates) in curves.iter_mut().zip(&candidates) {
            let add_label = |cause| Error::Conflict(format!("receiver \"{}\": {cause}", curve.label));
            let point = measure_point::<T>(experiment, *x, link, candidates, is_cancelled).map_err(add_label);
            check_cancellation(is_cancelled)?;
            curve.points.push(point?);
            done += 1;
            progress(done, total);
        }
    }
    Ok(ReceiverOutcome { experiment: experiment.clone(), curves })
}

/// Chooses among `candidates` on pilot runs, and scores the choice.
fn measure_point<T: Scalar>(
    experiment: &ReceiverExperiment,
    x: f64,
    link: &Link,
    candidates: &[(Receiver, String)],
    is_cancelled: &AtomicBool,
) -> Result<ReceiverPoint> {
    let measure = |receiver, random: &mut Random| {
        check_cancellation(is_cancelled)?;
        measure_error_rate::<T>(receiver, link, experiment.measure, random)
    };
    let mut best = (f64::INFINITY, &candidates[0]);
    for candidate in candidates.iter().filter(|_| candidates.len() > 1) {
        let rates = pilot_runs(experiment.seed, experiment.search_runs, |random| measure(&candidate.0, random));
        let total = rates.into_iter().map(|rate| Ok(rate?.unwrap_or(1.0))).sum::<Result<f64>>()?;
        if total < best.0 {
            best = (total, candidate);
        }
    }
    let (receiver, chosen) = best.1;
    let rates = monte_carlo(experiment.seed, experiment.runs, |random| measure(receiver, random));
    Ok(ReceiverPoint { x, error_rates: rates.into_iter().collect::<Result<_>>()?, chosen: chosen.clone() })
}

/// The error rate of one run, or `None` if the receiver did not find the preamble or diverged.
fn measure_error_rate<T: Scalar>(
    receiver: &Receiver,
    link: &Link,
    measure: ErrorRate,
    random: &mut Random,
) -> Result<Option<f64>> {
    let transmission = link.draw::<T>(random)?;
    let decided = match receiver.detect(link, &transmission) {
        Err(
            Error::Equalizer(
                EqualizerError::PreambleNotFound { .. } | EqualizerError::Filter(kaf_core::Error::Diverged { .. }),
            )
            | Error::Signal(kaf_core::Error::Diverged { .. }),
        ) => return Ok(None),
        decided => decided?,
    };
    let sent = transmission.constellation.find_labels(&transmission.symbols)?;
    let differences = sent.iter().zip(&decided).skip(link.training_length).take(link.symbols).map(|(a, b)| a ^ b);
    let bit_count = f64::from(transmission.constellation.points().len().ilog2());
    Ok(Some(crate::metrics::mean(differences.map(|difference| match measure {
        ErrorRate::SymbolErrorRate => f64::from(difference != 0),
        ErrorRate::BitErrorRate => f64::from(difference.count_ones()) / bit_count,
    }))))
}
