//! One side of a comparison, and the ways to run our filters as one.

use std::time::Instant;

use anyhow::Result;
use kaf_core::{AdaptiveFilter, Filter, Scalar};
use kaf_sim::Experiment;
use rayon::ThreadPoolBuilder;

use super::samples::Samples;

/// Shorter work is repeated until it has taken this many seconds.
const TURN_SECONDS: f64 = 0.03;

/// The work done once.
#[derive(Default)]
pub struct Run {
    pub seconds: f64,
    /// The real parts of every prediction, in order.
    pub predictions: Vec<f64>,
    /// The size of our dictionary afterwards.
    pub centres: usize,
}

/// Something that can do a row's work again and again, and time it.
pub trait Contender {
    fn run(&mut self) -> Result<Run>;

    /// A run with the median time of enough of them to be measurable.
    fn turn(&mut self) -> Result<Run> {
        let mut times = Vec::new();
        loop {
            let run = self.run()?;
            times.push(run.seconds);
            if times.iter().sum::<f64>() >= TURN_SECONDS {
                return Ok(Run { seconds: median(times), ..run });
            }
        }
    }
}

impl<F: FnMut() -> Result<Run>> Contender for F {
    fn run(&mut self) -> Result<Run> {
        self()
    }
}

/// What a filter is asked to do with the samples.
#[derive(Clone, Copy)]
pub enum Call {
    Update,
    UpdateBlock,
    Predict,
    PredictBlock,
}

/// Makes `call` on a copy of `filter`. Copying is not timed.
pub fn ours<T: Scalar>(
    filter: &AdaptiveFilter<T>,
    call: Call,
    samples: &Samples<T>,
    threads: usize,
) -> Result<Box<dyn Contender>> {
    let (original, Samples { inputs, targets }) = (filter.clone(), samples.clone());
    on_threads(threads, move || {
        let mut filter = original.clone();
        let mut predictions = Vec::with_capacity(targets.len());
        let start = Instant::now();
        match call {
            Call::Update => {
                for (input, &target) in inputs.iter().zip(&targets) {
                    predictions.push(filter.update(input, target)?.prediction);
                }
            }
            Call::UpdateBlock => {
                let steps = filter.update_block(&inputs, &targets)?;
                predictions.extend(steps.iter().map(|step| step.prediction));
            }
            Call::Predict => {
                for input in inputs.iter() {
                    predictions.push(filter.predict(input)?);
                }
            }
            Call::PredictBlock => predictions = filter.predict_block(&inputs)?,
        }
        Ok(Run {
            seconds: start.elapsed().as_secs_f64(),
            predictions: super::samples::parts(&predictions),
            centres: filter.dictionary_size(),
        })
    })
}

/// Runs an equalization study. Its "predictions" are the filters' steady errors.
pub fn monte_carlo(threads: usize) -> Result<Box<dyn Contender>> {
    let experiment = Experiment::from_json(include_str!("monte-carlo.json"))?;
    on_threads(threads, move || {
        let start = Instant::now();
        let outcome = experiment.run()?;
        let errors = outcome.curves.iter().filter_map(|curve| curve.steady.estimate());
        Ok(Run {
            seconds: start.elapsed().as_secs_f64(),
            predictions: errors.map(|error| error.db()).collect(),
            ..Run::default()
        })
    })
}

/// Confines `work`, and whatever it starts in parallel, to so many threads.
fn on_threads(threads: usize, work: impl Fn() -> Result<Run> + Sync + 'static) -> Result<Box<dyn Contender>> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
    Ok(Box::new(move || pool.install(&work)))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
