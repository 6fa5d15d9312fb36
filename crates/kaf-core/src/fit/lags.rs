//! The choice of the taps, the target taps and the horizon by cross-validation.

use super::delay::list_delay_candidates;
use super::hyperparameters::{Hyperparameters, Residuals};
use super::outliers::remove_outliers;
use super::regression::{Gram, Regressors};
use super::samples::Samples;
use super::{FitOptions, Rows, ScoredOutputs, validate_size};
use crate::likelihood::KernelFamily;
use crate::stream::Framing;
use crate::{Result, Scalar};

const FOLD_COUNT: usize = 5;
const MAX_FOLD_ROWS: usize = 2048;

/// The first rows are in no fold, so that all but very long lags are scored on the same rows.
const MAX_SKIPPED_ROWS: usize = 64;

/// The size of a candidate's model: the samples of its likelihood, and its centres.
const LIKELIHOOD_SAMPLES: usize = 400;
const BUDGET: usize = 200;

/// The loss is log MSE plus this multiple of log dimension: twice the lags must lower the MSE by 3%.
const SIZE_PENALTY: f64 = 0.04;

/// An NMSE below this is as good as exact.
const MIN_NMSE: f64 = 1e-12;

/// The scan of the lag counts ends at the first of these from `MIN_SCANNED_TAPS` on that is over twice the best.
const SCANNED_TAPS: [usize; 16] = [1, 2, 3, 4, 6, 9, 13, 20, 30, 45, 64, 96, 128, 192, 256, 384];
const MIN_SCANNED_TAPS: usize = 30;
const MAX_SCANNED_TARGET_TAPS: usize = 13;

/// The lag count with which the outliers are screened and the delays are compared.
const PILOT_TAPS: usize = 6;

/// Up to this many taps, the search also moves them by one.
const MAX_FINE_TAPS: usize = 24;

const MAX_CANDIDATE_COUNT: usize = 64;

struct Search<'a, T> {
    rows: Rows<'a, T>,
    family: KernelFamily,
    tried: Vec<Framing>,
    best: Framing,
    best_loss: f64,
    report_progress: &'a dyn Fn(f64),
}

/// Returns `framing` with the values that `options` leave open chosen from the `rows`.
pub(super) fn select_lags<T: Scalar>(
    framing: &Framing,
    rows: Rows<T>,
    options: &FitOptions,
    report_progress: &dyn Fn(f64),
) -> Result<Framing> {
    // Returns the framing with `count` lags, a third of which precede the `delay`.
    let create_framing = |count: usize, delay: i64| {
        let taps = if options.selects_taps { count } else { framing.taps };
        let target_taps = count.min(MAX_SCANNED_TARGET_TAPS);
        Framing {
            taps,
            target_taps: if options.selects_target_taps { target_taps } else { framing.target_taps },
            horizon: if options.selects_horizon { delay - taps as i64 / 3 } else { framing.horizon },
            ..framing.clone()
        }
    };
    let smallest = create_framing(1, 0);
    validate_size(&smallest, rows)?;
    let delays =
        if options.selects_horizon { [list_delay_candidates(framing, rows), vec![0]].concat() } else { vec![0] };
    let pilot = Some(create_framing(PILOT_TAPS, delays[0])).filter(|pilot| validate_size(pilot, rows).is_ok());
    let screened = remove_outliers(pilot.as_ref().unwrap_or(&smallest), rows, &|_| {})?;
    let mut search = Search {
        rows: screened.as_rows(),
        family: options.parse_kernel()?.unwrap_or(KernelFamily::Matern52),
        tried: Vec::new(),
        best: smallest,
        best_loss: f64::INFINITY,
        report_progress,
    };

    let mut best_delay = 0;
    for delay in delays {
        if search.try_framing(create_framing(PILOT_TAPS, delay)) {
            best_delay = delay;
        }
    }
    for count in SCANNED_TAPS {
        search.try_framing(create_framing(count, best_delay));
        if count >= MIN_SCANNED_TAPS && count > 2 * search.best.taps {
            break;
        }
    }
    while list_neighbours(&search.best, options).into_iter().any(|neighbour| search.try_framing(neighbour)) {}
    Ok(search.best)
}

/// Lists the framings that differ from `centre` by one move.
fn list_neighbours(centre: &Framing, options: &FitOptions) -> Vec<Framing> {
    let list_steps = |count: usize| [-(count as isize / 3).max(2), (count as isize / 3).max(2), -1, 1];
    let mut neighbours = Vec::new();
    for step in list_steps(centre.taps) {
        let (taps, shift) = (centre.taps.saturating_add_signed(step).max(1), step as i64);
        // One lag more or less among many changes too little to be measured.
        let moves_taps = options.selects_taps && MAX_FINE_TAPS * step.unsigned_abs() >= centre.taps;
        if moves_taps {
            neighbours.push(Framing { taps, ..centre.clone() });
        }
        if moves_taps && options.selects_horizon {
            // The oldest input stays the same.
            let horizon = centre.horizon + centre.taps as i64 - taps as i64;
            neighbours.push(Framing { taps, horizon, ..centre.clone() });
        }
        if options.selects_horizon {
            neighbours.push(Framing { horizon: centre.horizon + shift, ..centre.clone() });
        }
    }
    for step in list_steps(centre.target_taps).into_iter().filter(|_| options.selects_target_taps) {
        neighbours.push(Framing { target_taps: centre.target_taps.saturating_add_signed(step), ..centre.clone() });
    }
    neighbours
}

impl<T: Scalar> Search<'_, T> {
    /// Scores a new candidate, and returns whether it is the best so far. One that cannot be fitted, or whose free run
    /// diverges, is not.
    fn try_framing(&mut self, framing: Framing) -> bool {
        if self.tried.contains(&framing) || self.tried.len() == MAX_CANDIDATE_COUNT {
            return false;
        }
        (self.report_progress)(self.tried.len() as f64 / MAX_CANDIDATE_COUNT as f64);
        self.tried.push(framing.clone());
        let loss = self.compute_loss(&framing).unwrap_or(f64::INFINITY);
        let is_best = loss < self.best_loss;
        if is_best {
            (self.best, self.best_loss) = (framing, loss);
        }
        is_best
    }

    /// Predicts each fold of consecutive rows with the weights of the other folds: in a free run, if there are target
    /// taps.
    fn compute_loss(&self, framing: &Framing) -> Result<f64> {
        validate_size(framing, self.rows)?;
        let row_count = self.rows.count_rows(framing);
        let first_row = MAX_SKIPPED_ROWS.min(row_count / 16);
        let stride = (row_count - first_row) / FOLD_COUNT;
        let folds = Vec::from_fn(FOLD_COUNT, |fold| {
            let start = first_row + fold * stride + stride.saturating_sub(MAX_FOLD_ROWS) / 2;
            start..start + stride.min(MAX_FOLD_ROWS)
        });
        let all = Samples::new(framing, self.rows);
        let select_fold =
            |fold: usize| all.with_rows(all.rows.iter().copied().filter(|row| folds[fold].contains(row)).collect());
        let fold_samples = Vec::from_fn(FOLD_COUNT, select_fold);

        let samples = all.select_subset(FOLD_COUNT * MAX_FOLD_ROWS);
        let mut residuals = Residuals::new(&samples, LIKELIHOOD_SAMPLES)?;
        let hyperparameters =
            residuals.optimize(Hyperparameters::new(self.family, framing.get_dimension()), &|_| {})?;
        let regressors = Regressors::new(&samples, &residuals.standardization, &hyperparameters, BUDGET)?;
        let grams = Vec::from_iter(fold_samples.iter().map(|samples| regressors.compute_gram(samples, &|_| {})));
        let ridge = regressors.select_ridge(&Gram::sum_all(grams.iter()));

        let scales = &regressors.standardization.target.scales;
        let mut errors = vec![MIN_NMSE; scales.len()];
        let scored_folds = Vec::from_iter((0..FOLD_COUNT).filter(|&fold| fold_samples[fold].len() > 0));
        for &fold in &scored_folds {
            let others = grams.iter().enumerate().filter(|&(other, _)| other != fold).map(|(_, gram)| gram);
            let solution = regressors.solve_gram(&Gram::sum_all(others), ridge);
            let mut stream = regressors.create_stream(framing, solution, &[])?;
            let scored = ScoredOutputs::new(&mut stream, self.rows, folds[fold].clone(), framing.target_taps > 0)?;
            for ((error, accuracy), scale) in errors.iter_mut().zip(scored.score.compute_accuracies()).zip(scales) {
                *error += accuracy.mse / (scale * scale) / scored_folds.len() as f64;
            }
        }
        let mean_logarithm = errors.iter().map(|error| error.ln()).sum::<f64>() / errors.len() as f64;
        let loss = mean_logarithm + SIZE_PENALTY * (framing.get_dimension() as f64).ln();
        Ok(if scored_folds.is_empty() { f64::INFINITY } else { loss })
    }
}
