//! How far predictions are from their targets.

use kaf_core::Scalar;

/// The mean of |x|² over `signal`; NaN if it is empty.
pub fn mean_power<T: Scalar>(signal: &[T]) -> f64 {
    mean(signal.iter().map(|value| value.norm_sqr()))
}

/// The mean of |target − prediction|²; NaN if there are none.
///
/// # Panics
/// If the lengths differ.
pub fn mean_squared_error<T: Scalar>(predictions: &[T], targets: &[T]) -> f64 {
    mean(pairs(predictions, targets).map(|(prediction, target)| (target - prediction).norm_sqr()))
}

/// The share of bits decided wrongly, where the sign of each real part carries one bit.
/// A prediction of exactly 0 is a coin toss, and counts as half an error. NaN if there are none.
///
/// # Panics
/// If the lengths differ.
pub fn bit_error_rate<T: Scalar>(predictions: &[T], targets: &[T]) -> f64 {
    let bits = pairs(predictions, targets).flat_map(|(guess, sent)| guess.parts().zip(sent.parts()));
    mean(bits.map(|(guess, sent)| match guess * sent {
        agreement if agreement > 0.0 => 0.0,
        0.0 => 0.5,
        _ => 1.0,
    }))
}

/// A ratio of powers in decibels: 10 log₁₀.
pub fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    sum / count
}

fn pairs<'a, T: Copy>(predictions: &'a [T], targets: &'a [T]) -> impl Iterator<Item = (T, T)> {
    assert_eq!(predictions.len(), targets.len(), "one prediction per target");
    predictions.iter().copied().zip(targets.iter().copied())
}
