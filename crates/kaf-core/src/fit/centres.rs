//! The choice of centres by pivoted Cholesky factorization.

use crate::features::Dictionary;
use crate::numerics::Vector;

/// A candidate whose novelty is less than this is as good as in the span of the centres.
const MIN_NOVELTY: f64 = 1e-10;

/// Selects at most `budget` of the `candidates`, whose kernel has a unit diagonal. Each is the one that the earlier
/// ones explain least. Returns their coordinates.
pub(super) fn select_centres(candidates: &Dictionary<f64>, budget: usize) -> Vec<f64> {
    let (mut centres, mut columns) = (Vec::new(), Vec::<Vector>::new());
    // For each candidate, the part of κ(u, u) that lies in the span of the centres.
    let mut explained = Vector::zeros(1, candidates.len());
    while columns.len() < budget
        && let Some((index, least)) = explained.least().filter(|(_, least)| 1.0 - least > MIN_NOVELTY)
    {
        let (centre, mut column) =
            (&candidates.points()[index * candidates.dimension()..][..candidates.dimension()], Vector::new(1));
        candidates.write_kernel_row(centre, &mut column);
        for earlier in &columns {
            column.add_scaled(earlier, -earlier.reals()[index]);
        }
        column.scale((1.0 - least).sqrt().recip());
        explained.add_squares(&column, 1.0);
        centres.extend_from_slice(centre);
        columns.push(column);
    }
    centres
}
