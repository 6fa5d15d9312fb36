//! Coordinate descent on a grid.

use std::collections::HashSet;

use super::error::Result;

/// Returns the candidate of least cost that coordinate descent finds from `start`.
///
/// Coordinate i is an index below `sizes[i]`, and moves by up to `radius` at a time. `evaluate` returns a cost and a
/// candidate, or `None` if the point is infeasible, which `start` must not be. A point whose evaluation fails is
/// skipped, and if all fail, the error at `start` is returned.
pub fn minimize<Candidate, const N: usize>(
    sizes: [usize; N],
    start: [usize; N],
    radius: usize,
    mut evaluate: impl FnMut([usize; N]) -> Result<Option<(f64, Candidate)>>,
) -> Result<Candidate> {
    let mut best = evaluate(start).map(|candidate| candidate.expect("the start of a search is feasible"));
    let (mut best_point, mut visited) = (start, HashSet::from([start]));
    loop {
        let sweep_start = best_point;
        for axis in 0..N {
            let mut point = best_point;
            for index in point[axis].saturating_sub(radius)..sizes[axis].min(point[axis] + radius + 1) {
                point[axis] = index;
                if visited.insert(point)
                    && let Ok(Some(candidate)) = evaluate(point)
                    && !best.as_ref().is_ok_and(|best| best.0 <= candidate.0)
                {
                    (best, best_point) = (Ok(candidate), point);
                }
            }
        }
        if best_point == sweep_start {
            return best.map(|(_, candidate)| candidate);
        }
    }
}
