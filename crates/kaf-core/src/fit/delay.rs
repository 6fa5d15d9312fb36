//! Estimates of the delay between input and target, by cross-correlation.

use nalgebra::DVector;

use super::Rows;
use super::outliers::ScreenedRows;
use crate::Scalar;
use crate::scalar::flat;
use crate::stream::{Framing, MAX_HORIZON};

/// The approximate number of multiply-adds in a cross-correlation. It limits the rows, from the middle, that are used.
const MAX_WORK: usize = 1 << 30;

/// At least this many rows are used, if there are as many.
const MIN_ROW_COUNT: usize = 4096;

/// Returns the columns of a table, each with zero mean, unit norm, and zeros for its missing values.
fn normalize_columns(values: &[f64], column_count: usize) -> Vec<DVector<f64>> {
    Vec::from_fn(column_count, |index| {
        let column = values.iter().skip(index).step_by(column_count);
        let present = Vec::from_iter(column.clone().filter(|value| !value.is_nan()));
        let mean = present.iter().copied().sum::<f64>() / present.len() as f64;
        let centred = column.map(|value| if value.is_nan() { 0.0 } else { value - mean });
        let centred = DVector::from_vec(centred.collect());
        centred.try_normalize(0.0).unwrap_or(centred)
    })
}

/// Finds the lag at which the sum of the squared correlations of all pairs of columns is greatest.
fn find_peak(inputs: &[DVector<f64>], targets: &[DVector<f64>], max_lag: i64) -> i64 {
    let compute_power = |lag: i64| -> f64 {
        let (count, input_start, target_start) =
            (inputs[0].len() - lag.unsigned_abs() as usize, (-lag).max(0) as usize, lag.max(0) as usize);
        let pairs = inputs.iter().flat_map(|input| targets.iter().map(move |target| (input, target)));
        pairs.map(|(input, target)| input.rows(input_start, count).dot(&target.rows(target_start, count)).powi(2)).sum()
    };
    let powers = (-max_lag..=max_lag).map(|lag| (lag, compute_power(lag)));
    powers.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Lists candidates for the lag at which the input acts most on the target. They are the peaks of the correlation of the
/// signals, of their differences, which is sharper for slow signals, and of the input's power, for even nonlinearities.
pub(super) fn list_delay_candidates<T: Scalar>(framing: &Framing, rows: Rows<T>) -> Vec<i64> {
    let (input_length, target_length) = (framing.input_count * T::PARTS, framing.get_target_count() * T::PARTS);
    let total_count = rows.count_rows(framing);
    // With lags of up to a quarter of the rows either way, the work for a pair of columns is half their square.
    let count = (2 * MAX_WORK / (input_length * target_length)).isqrt().max(MIN_ROW_COUNT).min(total_count);
    let middle = rows.slice_rows(framing, (total_count - count) / 2..(total_count + count) / 2);
    let moderate = ScreenedRows::without_extremes(framing, middle);
    let inputs = normalize_columns(flat(moderate.as_rows().inputs), input_length);
    let targets = normalize_columns(flat(moderate.as_rows().targets), target_length);

    let map_columns = |columns: &[DVector<f64>], map: fn(&DVector<f64>) -> DVector<f64>| {
        Vec::from_iter(columns.iter().flat_map(|column| normalize_columns(map(column).as_slice(), 1)))
    };
    let differentiate = |column: &DVector<f64>| column.rows(1, column.len() - 1) - column.rows(0, column.len() - 1);
    let max_lag = (count as i64 / 4).min(MAX_HORIZON as i64);
    vec![
        find_peak(&inputs, &targets, max_lag),
        find_peak(&map_columns(&inputs, differentiate), &map_columns(&targets, differentiate), max_lag),
        find_peak(&map_columns(&inputs, |column| column.component_mul(column)), &targets, max_lag),
    ]
}
