//! How long single updates take once a bounded filter is full.

use std::time::Instant;

use anyhow::{Result, ensure};
use kaf_core::Filter;
use rayon::ThreadPoolBuilder;

use super::rows::{INPUTS, spec};
use super::samples::Samples;

const WARM_UP: usize = 3000;
const TIMED: usize = 5000;

/// A bounded filter at one size.
pub struct Stream {
    pub filter: &'static str,
    pub centres: usize,
    size_parameter: &'static str,
    settings: &'static [(&'static str, f64)],
}

/// Every bounded filter, set up so that its dictionary fills.
pub fn all() -> Vec<Stream> {
    let filters: [(_, _, &[_]); _] = [
        ("quantized-klms", "budget", &[("radius", 0.05)]),
        ("norma", "window", &[]),
        ("knlms", "budget", &[("coherence", 0.95)]),
        ("kap", "budget", &[("coherence", 0.95)]),
        ("ald-krls", "budget", &[("threshold", 1e-4)]),
        ("sw-krls", "window", &[]),
        ("fb-krls", "budget", &[]),
        ("krls-t", "budget", &[("forgetting", 0.999)]),
        ("robust-krls-t", "budget", &[("forgetting", 0.999)]),
    ];
    let sizes = |(filter, size_parameter, settings)| {
        [50, 500].map(|centres| Stream { filter, centres, size_parameter, settings })
    };
    filters.into_iter().flat_map(sizes).collect()
}

impl Stream {
    pub fn name(&self) -> String {
        format!("latency/{}/{}", self.filter, self.centres)
    }

    /// The seconds that each update took on one thread, in ascending order.
    pub fn update_times(&self) -> Result<Vec<f64>> {
        let spec = spec(self.filter, self.settings)?.with("width", 0.5)?;
        let mut filter = spec.with(self.size_parameter, self.centres)?.build::<f64>()?;
        let [warm_up, timed] = Samples::random(WARM_UP + TIMED, INPUTS)?.split_at(WARM_UP);
        filter.update_block(&warm_up.inputs, &warm_up.targets)?;
        ensure!(filter.dictionary_size() == self.centres, "{} is not full", self.name());

        ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
            let mut times = Vec::with_capacity(TIMED);
            for (input, &target) in timed.inputs.iter().zip(&timed.targets) {
                let start = Instant::now();
                filter.update(input, target)?;
                times.push(start.elapsed().as_secs_f64());
            }
            times.sort_by(f64::total_cmp);
            Ok(times)
        })
    }
}
