//! Choosing a filter's settings from a grid, on data that it will not be scored on.

use kaf_core::{FilterSpec, Scalar};
use rayon::prelude::*;

use super::run::Progress;
use super::{Contender, Experiment};
use crate::Result;
use crate::error::check_cancellation;
use crate::monte_carlo::pilot_runs;

impl Contender {
    /// How many combinations the search has.
    pub(super) fn grid_size(&self) -> usize {
        self.search.values().map(Vec::len).fold(1, usize::saturating_mul)
    }

    /// The filter with each combination of the searched values.
    pub(super) fn candidates(&self) -> Result<Vec<FilterSpec>> {
        let mut candidates = vec![self.spec.clone()];
        for (name, values) in &self.search {
            let with_each = |spec: FilterSpec| values.iter().map(move |value| spec.clone().with(name, value.clone()));
            let extended: kaf_core::Result<_> = candidates.into_iter().flat_map(with_each).collect();
            candidates = extended.map_err(|cause| self.add_filter_context(cause))?;
        }
        Ok(candidates)
    }

    /// How many times the search trains a filter.
    pub(super) fn search_trials(&self, experiment: &Experiment) -> usize {
        match self.grid_size() {
            1 => 0,
            size => size * experiment.search_runs,
        }
    }

    /// The candidate with the least total steady score. One that diverges in any run loses.
    pub(super) fn best<T: Scalar>(&self, experiment: &Experiment, progress: &Progress) -> Result<FilterSpec> {
        let mut candidates = self.candidates()?;
        if candidates.len() == 1 {
            return Ok(candidates.swap_remove(0));
        }
        let pilot = Experiment { points: 1, ..experiment.clone() };
        let runs = pilot_runs(pilot.seed, pilot.search_runs, |random| {
            check_cancellation(progress.is_cancelled)?;
            let data = pilot.scenario.draw::<T>(random)?;
            let score = |spec| {
                check_cancellation(progress.is_cancelled)?;
                let attempt = pilot.attempt(self, spec, &data).map_err(|cause| self.add_filter_context(cause))?;
                progress.advance();
                Ok(attempt.map_or(f64::INFINITY, |trial| trial.steady))
            };
            candidates.par_iter().map(score).collect::<Vec<_>>().into_iter().collect()
        });
        let runs: Vec<Vec<f64>> = runs.into_iter().collect::<Result<_>>()?;
        let total = |candidate: usize| runs.iter().map(|scores| scores[candidate]).sum::<f64>();
        let best = (0..candidates.len()).min_by(|&a, &b| total(a).total_cmp(&total(b)));
        Ok(candidates.swap_remove(best.unwrap_or(0)))
    }
}
