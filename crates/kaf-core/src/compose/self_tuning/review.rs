//! One review: choose the best settings for some samples, and compare them with the current filter.

use serde::{Deserialize, Serialize};

use super::constants::*;
use super::outliers::estimate_gate;
use super::relevance::estimate_relevances;
use super::scoring::{Losses, ValidationSet};
use super::search::{Point, Search};
use super::statistics::estimate_scaling;
use super::window::Samples;
use super::{SearchSpace, TuningOptions};
use crate::compose::standardized::AffineMap;
use crate::compose::{Scaling, Standardized};
use crate::parameter::GridUnit;
use crate::{Filter, Inputs, OutlierGate, Result, Scalar};

/// A choice of every tuned setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Selection {
    pub grid_indices: Point,
    /// The value of each grid at its index.
    pub values: Vec<f64>,
    /// The factors by which the standardized input entries are multiplied; empty if they are all 1.
    pub relevances: Vec<f64>,
    pub scaling: Scaling,
}

impl Selection {
    pub fn create_filter<F, T: Scalar>(&self, space: &SearchSpace<F>) -> Result<Standardized<F, T>> {
        Standardized::new((space.create_filter)(&self.values)?, self.scaling.clone())
    }

    fn from_search<F, T>(search: Search<F, T>, relevances: Vec<f64>) -> Self {
        let ValidationSet { map, input_distance, .. } = search.validation_set;
        let values = search.space.get_values(&search.best_point, input_distance);
        Self { grid_indices: search.best_point, values, relevances, scaling: map.scaling }
    }
}

/// A filter that has learned the samples of a review.
pub(super) struct Challenger<F, T> {
    pub selection: Selection,
    pub filter: Standardized<F, T>,
    /// Its a-priori prediction of each sample.
    pub predictions: Vec<T>,
}

pub(super) struct Review<'a, F, T> {
    space: &'a SearchSpace<F>,
    options: &'a TuningOptions,
    pub samples: Samples<T>,
    pub gate: OutlierGate<T>,
    is_inlier: Vec<bool>,
    inlier_inputs: Inputs<T>,
    inlier_targets: Vec<T>,
    /// The scaling with equal relevances.
    pub scaling: Scaling,
    /// Whether no later review can revise the selection, which must then also withstand outliers yet to come.
    pub is_final: bool,
}

impl<'a, T: Scalar, F: Filter<T>> Review<'a, F, T> {
    pub fn new(space: &'a SearchSpace<F>, options: &'a TuningOptions, samples: Samples<T>) -> Result<Self> {
        let mut gate = estimate_gate(&samples.inputs, &samples.targets)?;
        let is_inlier: Vec<bool> =
            samples.predictions.iter().zip(&samples.targets).map(|(&y, &d)| !gate.reject_target(y, d)).collect();
        let inlier_indices = (0..is_inlier.len()).filter(|&index| is_inlier[index]);
        let inlier_inputs = Inputs::from_rows(inlier_indices.clone().map(|index| samples.inputs.row(index)))?;
        let inlier_targets: Vec<T> = inlier_indices.map(|index| samples.targets[index]).collect();
        let scaling = match options.is_scaling_tuned {
            true => options.scaling.with_defaults(estimate_scaling(&inlier_inputs, &inlier_targets)),
            false => options.scaling.clone(),
        };
        Ok(Self { space, options, samples, gate, is_inlier, inlier_inputs, inlier_targets, scaling, is_final: false })
    }

    /// Sets the target's offset to the mean of these samples, even if the scaling is fixed.
    pub fn recentre_target(&mut self) {
        self.scaling.target_offset = estimate_scaling(&self.inlier_inputs, &self.inlier_targets).target_offset;
    }

    fn start_search(&self, relevances: &[f64], start: Point, rival: Losses) -> Result<Search<'a, F, T>> {
        let mut scaling = self.scaling.clone();
        scaling.input_scale.iter_mut().zip(relevances).for_each(|(scale, relevance)| *scale /= relevance);
        let set = ValidationSet::new(
            &self.inlier_inputs,
            &self.inlier_targets,
            scaling,
            self.options.delay,
            if self.is_final { FINAL_SCORED_SHARE } else { SCORED_SHARE },
            self.gate.threshold,
        )?;
        Ok(Search::new(self.space, set, start, rival))
    }

    /// Returns the grid indices and relevances of `current`, with the scaling of these samples.
    fn rescale_selection(&self, current: &Selection) -> Result<Selection> {
        let search = self.start_search(&current.relevances, current.grid_indices.clone(), Losses::default())?;
        Ok(Selection::from_search(search, current.relevances.clone()))
    }

    /// Searches from `current`. Returns the best selection, with its delayed loss relative to that of `current`.
    /// A selection whose ratio cannot be below `max_ratio` is not pursued.
    pub fn search_selection(&self, current: &Selection, max_ratio: f64) -> Result<(Selection, f64)> {
        if self.samples.targets.len() < MIN_SEARCH_SAMPLES {
            return Ok((self.rescale_selection(current)?, 1.0));
        }
        // Everything else is chosen at the smallest model size, where candidates are cheapest.
        let indices = self.space.grids.iter().zip(&current.grid_indices);
        let start: Point = indices.map(|(grid, &index)| if grid.is_model_size { 0 } else { index }).collect();
        let mut relevances = current.relevances.clone();
        let mut search = self.start_search(&relevances, start.clone(), Losses::default())?;
        search.try_point(start.clone(), 0.0);
        let start_losses = search.best_losses.clone();
        search.scan_coarse_grid();
        for proposal in self.propose_relevances(current)? {
            let mut other = self.start_search(&proposal, search.best_point.clone(), search.best_losses.clone())?;
            let starts =
                self.list_starts(&search.best_point, other.validation_set.input_distance, !proposal.is_empty());
            let margin = if proposal.is_empty() { 0.0 } else { RELEVANCE_MARGIN };
            if starts.into_iter().filter(|point| other.try_point(point.clone(), margin)).count() > 0 {
                (search, relevances) = (other, proposal);
            }
        }
        search.reset_settings();
        search.descend();
        if MIN_MODEL_SIZE_RATIO * search.best_losses.estimate_ratio(&start_losses) >= max_ratio {
            return Ok((self.rescale_selection(current)?, 1.0));
        }
        search.grow_model();
        if self.is_final {
            search.prefer_robust_values();
            return Ok((Selection::from_search(search, relevances), 1.0));
        }
        let current_losses = if start == current.grid_indices {
            start_losses
        } else if (&search.best_point, &relevances) == (&current.grid_indices, &current.relevances) {
            search.best_losses.clone()
        } else {
            let current_search = self.start_search(&current.relevances, start, Losses::default())?;
            current_search.score_point(&current.grid_indices, &Losses::default())
        };
        match search.best_losses.estimate_ratio(&current_losses) {
            ratio @ ..1.0 => Ok((Selection::from_search(search, relevances), ratio)),
            _ => Ok((self.rescale_selection(current)?, 1.0)),
        }
    }

    /// Lists the relevances to try: equal ones, and those with the highest marginal likelihood, shrunk and as they are.
    fn propose_relevances(&self, current: &Selection) -> Result<Vec<Vec<f64>>> {
        let (options, dimension) = (self.options, self.inlier_inputs.dimension());
        let mut proposals = Vec::from_iter((!current.relevances.is_empty()).then(Vec::new));
        let is_tuned = options.is_relevance_tuned && options.is_scaling_tuned && options.scaling.input_scale.is_empty();
        if is_tuned
            && dimension > 1
            && dimension * T::PARTS <= MAX_RELEVANCE_COORDINATES
            && self.inlier_targets.len() >= MIN_RELEVANCE_SAMPLES
        {
            let map = AffineMap::new(self.scaling.clone())?;
            let relevances = estimate_relevances(
                &*map.scale_inputs(&self.inlier_inputs)?,
                &map.scale_targets(&self.inlier_targets)?,
            )?;
            let floor = RELEVANCE_SHRINKAGE * relevances.iter().map(|relevance| relevance * relevance).sum::<f64>()
                / dimension as f64;
            let shrink = |relevance: &f64| ((relevance * relevance + floor) / (1.0 + RELEVANCE_SHRINKAGE)).sqrt();
            proposals.extend([relevances.iter().map(shrink).collect(), relevances]);
        }
        Ok(proposals)
    }

    /// Lists the points at which to try new relevances. Those from the likelihood imply a kernel width of 1.
    fn list_starts(&self, best_point: &Point, input_distance: f64, has_unit_width: bool) -> Vec<Point> {
        let set_unit_width = |point: &Point| -> Point {
            let pairs = self.space.grids.iter().zip(point);
            pairs
                .map(|(grid, &index)| {
                    if grid.unit == GridUnit::InputDistance {
                        grid.find_nearest_index(1.0, input_distance)
                    } else {
                        index
                    }
                })
                .collect()
        };
        let mut starts = vec![best_point.clone()];
        if has_unit_width {
            starts.extend([best_point, &vec![0; best_point.len()]].map(set_unit_width));
        }
        starts
    }

    /// Trains a new filter on the inliers.
    pub fn replay_samples(&self, selection: Selection) -> Result<Challenger<F, T>> {
        let mut filter = selection.create_filter(self.space)?;
        let mut steps = filter.update_block(&self.inlier_inputs, &self.inlier_targets)?.into_iter();
        let predictions = self.is_inlier.iter().map(|&is_inlier| is_inlier.then(|| steps.next()).flatten());
        let predictions = predictions.map(|step| step.map_or(self.gate.centre, |step| step.prediction)).collect();
        Ok(Challenger { selection, filter, predictions })
    }

    /// Computes the mean squared error of `predictions` on the inliers of the last half of the samples.
    pub fn compute_recent_loss(&self, predictions: &[T]) -> f64 {
        self.compute_truncated_loss(predictions, self.gate.threshold)
    }

    /// The same, with each error counted as at most `max_error`.
    pub fn compute_truncated_loss(&self, predictions: &[T], max_error: f64) -> f64 {
        let indices = (predictions.len() / 2..predictions.len()).filter(|&index| self.is_inlier[index]);
        let squares = indices.clone().map(|index| (self.samples.targets[index] - predictions[index]).norm_sqr());
        squares.map(|square| square.min(max_error * max_error)).sum::<f64>() / indices.count().max(1) as f64
    }

    /// Returns a new filter if its estimated error is below `max_ratio` times that of the current filter.
    ///
    /// The estimate is a product. The gain from better settings is measured on delayed errors. The gain or loss from
    /// restarting on these samples is measured on a-priori errors, with the current settings on both sides.
    pub fn find_challenger(&self, current: &Selection, max_ratio: f64) -> Result<Option<Challenger<F, T>>> {
        let Ok(restarted) = self.replay_samples(self.rescale_selection(current)?) else {
            return self.replay_samples(self.search_selection(current, 1.0)?.0).map(Some);
        };
        let max_loss = max_ratio * self.compute_recent_loss(&self.samples.predictions);
        let restarted_loss = self.compute_recent_loss(&restarted.predictions);
        let (selection, settings_ratio) = self.search_selection(current, max_loss / restarted_loss)?;
        if settings_ratio * restarted_loss >= max_loss {
            return Ok(None);
        }
        if selection == restarted.selection { Ok(Some(restarted)) } else { self.replay_samples(selection).map(Some) }
    }
}
