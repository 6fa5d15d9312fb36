//! A pattern search over the grid indices of a [`SearchSpace`].

use std::collections::BTreeSet;

use super::SearchSpace;
use super::constants::*;
use super::scoring::{Losses, ValidationSet};
use crate::parameter::GridUnit;
use crate::{Filter, Scalar};

/// An index into each grid.
pub(super) type Point = Vec<i32>;

pub(super) struct Search<'a, F, T> {
    pub space: &'a SearchSpace<F>,
    pub validation_set: ValidationSet<T>,
    visited: BTreeSet<Point>,
    pub best_point: Point,
    pub best_losses: Losses,
}

impl<'a, T: Scalar, F: Filter<T>> Search<'a, F, T> {
    /// Starts a search in which a point must beat the `rival` to become the best.
    pub fn new(space: &'a SearchSpace<F>, validation_set: ValidationSet<T>, start: Point, rival: Losses) -> Self {
        Self { space, validation_set, visited: BTreeSet::new(), best_point: start, best_losses: rival }
    }

    /// Scores a point. A filter that cannot be created, or that fails, has an infinite loss.
    pub fn score_point(&self, point: &[i32], rival: &Losses) -> Losses {
        let filter = (self.space.create_proxy)(&self.space.get_values(point, self.validation_set.input_distance));
        filter.and_then(|filter| self.validation_set.score_filter(filter, rival)).unwrap_or_default()
    }

    /// Scores a point that is on the grid and has not been tried, racing it against the best.
    fn race_point(&mut self, point: &Point) -> Losses {
        let is_on_grid = self.space.grids.iter().zip(point).all(|(grid, &index)| grid.contains(index));
        if is_on_grid && self.visited.insert(point.clone()) {
            self.score_point(point, &self.best_losses)
        } else {
            Losses::default()
        }
    }

    /// Moves to a new point if it significantly saves more than the share `margin`, and returns whether it did.
    pub fn try_point(&mut self, point: Point, margin: f64) -> bool {
        let losses = self.race_point(&point);
        let is_better = self.saves_margin(&losses, margin) && losses.is_significantly_below(&self.best_losses);
        if is_better {
            (self.best_point, self.best_losses) = (point, losses);
        }
        is_better
    }

    fn saves_margin(&self, losses: &Losses, margin: f64) -> bool {
        losses.compute_robust_loss() < (1.0 - margin) * self.best_losses.compute_robust_loss()
    }

    fn shift_point(&self, steps: impl IntoIterator<Item = (usize, i32)>) -> Point {
        let mut point = self.best_point.clone();
        steps.into_iter().for_each(|(grid_index, step)| point[grid_index] += step);
        point
    }

    /// Returns each setting to its initial value unless it is better on both losses. That crosses plateaus, such as
    /// those of a forgetting factor, and undoes choices that were made on fewer samples.
    pub fn reset_settings(&mut self) {
        for (index, grid) in self.space.grids.iter().enumerate() {
            let point = self.shift_point([(index, -self.best_point[index])]);
            if grid.is_geometric() {
                self.try_point(point, MOVE_MARGIN);
            } else if point != self.best_point {
                let losses = self.score_point(&point, &Losses::default());
                if losses.estimate_ratio(&self.best_losses) < 1.0 {
                    self.visited.insert(std::mem::replace(&mut self.best_point, point));
                    self.best_losses = losses;
                }
            }
        }
    }

    /// Tries every combination of the grids' coarse indices.
    pub fn scan_coarse_grid(&mut self) {
        let mut points = vec![Point::new()];
        for grid in &self.space.grids {
            points = points
                .iter()
                .flat_map(|point| grid.coarse_indices.iter().map(move |&index| [&point[..], &[index]].concat()))
                .collect();
        }
        for point in points {
            self.try_point(point, MOVE_MARGIN);
        }
    }

    /// Repeats each move while it lowers the loss, until none does. Model sizes stay as they are.
    pub fn descend(&mut self) {
        let grids = || self.space.grids.iter().enumerate().filter(|(_, grid)| !grid.is_model_size);
        let mut moves = Vec::new();
        for (index, grid) in grids() {
            moves.push(vec![(index, 1)]);
            if !grid.is_geometric() {
                // Neighbours in a list, such as forgetting factors near 1, may differ by less than the margin.
                moves.extend([vec![(index, 2)], vec![(index, 4)]]);
            } else if grid.unit == GridUnit::InputDistance {
                // A wider kernel needs a smaller regulariser or step, so the minimum lies along a diagonal.
                let others = grids().filter(|&(other, grid)| other != index && grid.is_geometric());
                moves.extend(others.map(|(other, _)| vec![(index, 1), (other, -2)]));
            }
        }
        let mut start = None;
        while start.replace(self.best_point.clone()).as_ref() != Some(&self.best_point) {
            for steps in &moves {
                for sign in [1, -1] {
                    while self.try_point(
                        self.shift_point(steps.iter().map(|&(index, step)| (index, sign * step))),
                        MOVE_MARGIN,
                    ) {}
                }
            }
        }
    }

    /// Takes each robust value that costs little, as protection against outliers that the samples do not show.
    pub fn prefer_robust_values(&mut self) {
        for (index, grid) in self.space.grids.iter().enumerate() {
            let Some(robust_index) = grid.robust_index.filter(|&robust| robust != self.best_point[index]) else {
                continue;
            };
            let point = self.shift_point([(index, robust_index - self.best_point[index])]);
            let (losses, best_loss) =
                (self.score_point(&point, &Losses::default()), self.best_losses.compute_squared_loss());
            let max_cost =
                (MAX_ROBUSTNESS_COST * best_loss).min(MAX_ROBUSTNESS_NMSE * self.validation_set.variance_loss);
            if losses.compute_squared_loss() <= best_loss + max_cost {
                (self.best_point, self.best_losses) = (point, losses);
            }
        }
    }

    /// Raises each model size while that lowers the loss by a margin. Steps gain less and cost more as the size grows,
    /// so a small gain ends the search before the next is scored.
    pub fn grow_model(&mut self) {
        for (index, _) in self.space.grids.iter().enumerate().filter(|(_, grid)| grid.is_model_size) {
            let (mut min_gain, mut is_promising) = (MODEL_SIZE_MARGIN, true);
            while is_promising {
                let point = self.shift_point([(index, 1)]);
                let losses = self.race_point(&point);
                if !self.saves_margin(&losses, MODEL_SIZE_MARGIN) {
                    break;
                }
                min_gain *= MODEL_SIZE_GAIN_FACTOR;
                is_promising = self.saves_margin(&losses, min_gain);
                (self.best_point, self.best_losses) = (point, losses);
            }
        }
    }
}
