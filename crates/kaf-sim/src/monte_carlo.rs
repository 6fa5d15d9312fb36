//! Independent runs on all cores, each with a random stream of its own.

use rand::SeedableRng;
use rayon::prelude::*;

/// The random-number generator of every simulation.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Calls `run` `runs` times on all cores and returns the results in order.
///
/// Run r draws from the stream that starts r jumps of 2¹²⁸ after `seed`'s, so its result depends on
/// neither the number of threads nor the number of runs.
///
/// ```
/// use kaf_sim::{Noise, Scores, mean_power, monte_carlo};
///
/// let noise = Noise::Laplace { power: 0.1 };
/// let powers = monte_carlo(1, 50, |random| Ok(mean_power(&noise.generate::<f64>(1000, random)?)));
/// let powers: Scores = powers.into_iter().collect::<kaf_sim::Result<_>>()?;
/// assert!((powers.estimate().unwrap().db() + 10.0).abs() < 0.2);
/// # Ok::<(), kaf_sim::Error>(())
/// ```
pub fn monte_carlo<R: Send>(seed: u64, runs: usize, run: impl Fn(&mut Random) -> R + Sync) -> Vec<R> {
    run_streams(Random::seed_from_u64(seed), runs, run)
}

/// Like [`monte_carlo`], on streams that it never uses: what is chosen on these runs has not seen
/// the data that it will be scored on.
pub(crate) fn pilot_runs<R: Send>(seed: u64, runs: usize, run: impl Fn(&mut Random) -> R + Sync) -> Vec<R> {
    let mut first = Random::seed_from_u64(seed);
    first.long_jump();
    run_streams(first, runs, run)
}

fn run_streams<R: Send>(mut next: Random, runs: usize, run: impl Fn(&mut Random) -> R + Sync) -> Vec<R> {
    let streams = (0..runs).map(|_| {
        let stream = next.clone();
        next.jump();
        stream
    });
    let streams: Vec<Random> = streams.collect();
    streams.into_par_iter().with_max_len(1).map(|mut stream| run(&mut stream)).collect()
}
