//! A filter of a given size, its data, and the call to be timed.

use std::fmt::{self, Display};

use divan::{Bencher, black_box};
use kaf_core::{AdaptiveFilter, Filter, FilterSpec, Inputs, Result, Scalar, catalogue};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// How many samples each call is timed on.
pub const STREAM: usize = 100;

pub struct Samples<T> {
    pub inputs: Inputs<T>,
    pub targets: Vec<T>,
}

impl<T: Scalar> Samples<T> {
    /// Inputs whose length does not depend on their dimension or domain, so one width suits all.
    pub fn random(count: usize, dimension: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let reach = ((dimension * T::PARTS) as f64).sqrt().recip();
        let values = (0..count * dimension).map(|_| T::from_fn(|_| rng.random_range(-reach..reach)));
        let inputs = Inputs::from_flat(values.collect(), dimension).unwrap();
        let targets = inputs.iter().map(|input| input[0] * input[0] + input[dimension - 1]).collect();
        Self { inputs, targets }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Update,
    UpdateBlock,
    Predict,
    PredictBlock,
    PredictThenUpdate,
    UpdateThroughTraitObject,
    BlocksOfFour,
}

impl Call {
    pub fn make<T: Scalar>(self, filter: &mut AdaptiveFilter<T>, Samples { inputs, targets }: &Samples<T>) {
        let samples = inputs.iter().zip(targets.iter().copied());
        match self {
            Self::Update => samples.for_each(|(u, d)| keep(filter.update(u, d))),
            Self::UpdateBlock => keep(filter.update_block(inputs, targets)),
            Self::Predict => samples.for_each(|(u, _)| keep(filter.predict(u))),
            Self::PredictBlock => keep(filter.predict_block(inputs)),
            Self::PredictThenUpdate => samples.for_each(|(u, d)| {
                keep(filter.predict(u));
                keep(filter.update(u, d));
            }),
            Self::UpdateThroughTraitObject => {
                let object: &mut dyn Filter<T> = black_box(filter);
                samples.for_each(|(u, d)| keep(object.update(u, d)));
            }
            Self::BlocksOfFour => {
                for four in (0..targets.len() / 4).map(|block| 4 * block..4 * block + 4) {
                    keep(filter.update_block(&inputs.slice(four.clone()), &targets[four]));
                }
            }
        }
    }
}

fn keep<V>(result: Result<V>) {
    black_box(result.unwrap());
}

pub struct Case {
    pub filter: &'static str,
    pub call: Call,
    pub kernel: &'static str,
    pub inputs: usize,
    pub centres: usize,
    pub width: f64,
}

impl Case {
    pub fn new(filter: &'static str, call: Call) -> Self {
        Self { filter, call, kernel: "gaussian", inputs: 4, centres: 200, width: 0.3 }
    }

    /// The filter, set to admit nearly every sample until it has `centres`.
    pub fn spec(&self) -> FilterSpec {
        let parameters =
            |entries: &[catalogue::Entry], name| entries.iter().find(|entry| entry.name == name).unwrap().parameters;
        let mut spec = FilterSpec::new(self.filter).unwrap().with("scaling", "none").unwrap();
        let mut names: Vec<_> = parameters(catalogue::FILTERS, self.filter).iter().map(|p| p.name).collect();
        if names.contains(&"kernel") {
            spec.set("kernel", self.kernel).unwrap();
            names.extend(parameters(catalogue::KERNELS, self.kernel).iter().map(|p| p.name));
        }
        spec.set("monitor", false).unwrap();
        for name in names {
            let value = match name {
                "budget" | "window" | "features" => self.centres as f64,
                "width" => self.width,
                "step" => 0.01,
                "radius" | "threshold" => 1e-9,
                "coherence" | "coherences" => 0.9999,
                "cutoff" => 3.0,
                // The defaults of `tracker` would time its self-tuning, which has its own benchmark.
                "regularization" if self.filter == "tracker" => 0.01,
                "forgetting" if self.filter == "tracker" => 0.999,
                _ => continue,
            };
            spec.set(name, value).unwrap();
        }
        spec
    }

    pub fn trained<T: Scalar>(&self) -> Result<AdaptiveFilter<T>> {
        let mut filter = self.spec().build()?;
        let Samples { inputs, targets } = Samples::random(self.centres, self.inputs, 0);
        filter.update_block(&inputs, &targets)?;
        Ok(filter)
    }

    /// Times the call on a full filter. A kernel that the domain does not allow has no time.
    pub fn bench<T: Scalar>(&self, bencher: Bencher) {
        if self.spec().build::<T>().is_err() {
            return;
        }
        let filter = self.trained::<T>().unwrap();
        let samples = Samples::random(STREAM, self.inputs, 1);
        let copy = || {
            // The first prediction solves for the coefficients, which `PredictThenUpdate` measures.
            let copy = filter.clone();
            keep(copy.predict(samples.inputs.row(0)));
            copy
        };
        bencher.counter(STREAM).with_inputs(copy).bench_local_refs(|filter| self.call.make(filter, &samples));
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { filter, call, kernel, inputs, centres, width } = self;
        write!(f, "{filter} {call:?} {kernel} width={width} inputs={inputs} centres={centres}")
    }
}
