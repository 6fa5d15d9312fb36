//! Finds the preamble in the received signal, by correlation over delay and carrier offset.

use std::f64::consts::PI;

use super::carrier::build_rotation;
use super::error::Result;
use super::statistics::{
    LinearFit, build_windows, compute_mean, compute_power, compute_quantile, find_minimum, subtract_median,
};
use crate::{Domain, Scalar};

/// The most preamble symbols that are correlated.
pub const MAX_CORRELATION_LENGTH: usize = 512;
/// The largest carrier offset that is searched, in radians per symbol.
const MAX_CARRIER_OFFSET: f64 = 0.1;
/// The carrier phase is treated as constant over this number of symbols.
const BLOCK_LENGTH: usize = 8;
/// An upper bound on the probability of finding a preamble in a signal that does not contain it.
const FALSE_ALARM_PROBABILITY: f64 = 0.01;

/// The location of the preamble.
#[derive(Clone, Copy)]
pub struct Peak {
    /// The index of the value that correlates most with the first symbol.
    pub start: usize,
    /// The carrier offset in radians per symbol, to within the search's resolution.
    pub carrier_offset: f64,
    /// The negative logarithm of the prior probability of this delay and carrier offset.
    prior_cost: f64,
}

/// The negative logarithm of the prior 1/((rank + 1)(rank + 2)), which sums to 1 however many ranks are searched.
fn compute_prior_cost(rank: usize) -> f64 {
    ((rank + 1) as f64 * (rank + 2) as f64).ln()
}

/// Scales `values` to a mean of 0 and a power of 1, unless they are constant.
fn standardize<T: Scalar>(mut values: Vec<T>) -> Vec<T> {
    let mean = compute_mean(values.iter().copied());
    values.iter_mut().for_each(|value| *value = *value - mean);
    let scale = compute_power(&values).max(f64::MIN_POSITIVE).sqrt().recip();
    values.into_iter().map(|value| value * scale).collect()
}

/// The first value of each of `length` frames, standardized after a soft limit that suppresses impulses.
fn extract_window<T: Scalar>(frames: &[T], frame_length: usize, length: usize) -> Vec<T> {
    let mut values: Vec<T> = frames.iter().copied().step_by(frame_length).take(length).collect();
    subtract_median(&mut values);
    let knee = (4.0 * compute_quantile(values.iter().map(|value| value.norm_sqr()), 0.5)).max(f64::MIN_POSITIVE);
    standardize(values.into_iter().map(|value| value * (knee + value.norm_sqr()).sqrt().recip()).collect())
}

/// Searches the first `start_count` values of `signal`, which has `frame_length` values per symbol, for the start of
/// `symbols`. Returns the most probable location, unless it is not statistically significant.
pub fn find_preamble<T: Scalar>(
    signal: &[T],
    frame_length: usize,
    start_count: usize,
    symbols: &[T],
) -> Result<Option<Peak>> {
    let symbols = standardize(symbols[..symbols.len().min(MAX_CORRELATION_LENGTH)].to_vec());
    let (length, resolution) = (symbols.len() as f64, PI / symbols.len() as f64);
    // Carrier offsets in the order 0, −1, 1, −2, 2, … times the resolution.
    let side_count = if T::DOMAIN == Domain::Complex { (MAX_CARRIER_OFFSET / resolution).round() as usize } else { 0 };
    let get_offset = |rank: usize| resolution * rank.div_ceil(2) as f64 * if rank % 2 == 1 { -1.0 } else { 1.0 };
    let build_phasors = |rank| -> Vec<T> {
        (0..symbols.len()).step_by(BLOCK_LENGTH).map(|time| build_rotation(-get_offset(rank) * time as f64)).collect()
    };
    let phasors: Vec<Vec<T>> = (0..=2 * side_count).map(build_phasors).collect();
    let offset_costs: Vec<f64> =
        (0..phasors.len()).map(|rank| if side_count > 0 { compute_prior_cost(rank) } else { 0.0 }).collect();

    let sum_products = |a: &[T], b: &[T]| a.iter().zip(b).fold(T::ZERO, |sum, (&a, &b)| sum + a * b);
    let conjugates: Vec<T> = symbols.iter().map(|symbol| symbol.conj()).collect();
    let evaluate_start = |start: usize| {
        let window = extract_window(&signal[start..], frame_length, symbols.len());
        let blocks = window.chunks(BLOCK_LENGTH).zip(conjugates.chunks(BLOCK_LENGTH));
        let block_sums: Vec<T> = blocks.map(|(window, conjugates)| sum_products(window, conjugates)).collect();
        let get_cost = |(phasors, offset_cost): (&Vec<T>, &f64)| {
            offset_cost - T::PARTS as f64 / 2.0 * sum_products(&block_sums, phasors).norm_sqr() / length
        };
        let (rank, cost) = find_minimum(phasors.iter().zip(&offset_costs).map(get_cost));
        let delay_cost = compute_prior_cost(start);
        (
            cost + delay_cost,
            Peak { start, carrier_offset: get_offset(rank), prior_cost: delay_cost + offset_costs[rank] },
        )
    };
    let Some((_, peak)) = (0..start_count).map(evaluate_start).min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Ok(None);
    };
    Ok(is_significant(signal, frame_length, &symbols, peak)?.then_some(peak))
}

/// Tests whether a linear equalizer at `peak` explains more of `symbols` than chance would.
/// A dispersive channel has a weak peak, so equalizers of several lengths are tested.
fn is_significant<T: Scalar>(signal: &[T], frame_length: usize, symbols: &[T], peak: Peak) -> Result<bool> {
    const RADII: [usize; 3] = [0, 1, 4];
    let values = extract_window(&signal[peak.start..], frame_length, symbols.len());
    let derotate = |(time, &value): (usize, &T)| value * build_rotation::<T>(-peak.carrier_offset * time as f64);
    let values: Vec<T> = values.iter().enumerate().map(derotate).collect();
    let threshold = peak.prior_cost + (RADII.len() as f64 / FALSE_ALARM_PROBABILITY).ln();
    for radius in RADII {
        let fit = LinearFit::new(&build_windows(&values, 0..symbols.len(), radius, radius)?, symbols, 1.0)?;
        // Bartlett's statistic is χ² without a preamble, and Chernoff's inequality bounds its tail.
        let degrees = (T::PARTS * (2 * radius + 1)) as f64;
        let statistic = -((T::PARTS * (symbols.len() - radius - 2)) as f64) * compute_power(&fit.residuals).ln();
        let ratio = statistic / degrees;
        if compute_power(symbols) > 0.0 && ratio > 1.0 && degrees / 2.0 * (ratio - 1.0 - ratio.ln()) > threshold {
            return Ok(true);
        }
    }
    Ok(false)
}
