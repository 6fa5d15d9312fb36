//! Small numerical helpers.

use crate::{AdaptiveFilter, Filter, Inputs, Result, Rls, Scalar};

/// The mean of `values`, or zero if there are none.
pub fn compute_mean<T: Scalar>(values: impl IntoIterator<Item = T>) -> T {
    let (sum, count) = values.into_iter().fold((T::ZERO, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum * f64::max(count, 1.0).recip()
}

/// The mean of |value|².
pub fn compute_power<T: Scalar>(values: &[T]) -> f64 {
    compute_mean(values.iter().map(|value| value.norm_sqr()))
}

/// The value below which `fraction` of `values` lie. `values` must not be empty.
pub fn compute_quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let index = (values.len() as f64 * fraction) as usize;
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}

/// Subtracts the median of each part from `values`, and returns it.
pub fn subtract_median<T: Scalar>(values: &mut [T]) -> T {
    let median = T::from_fn(|part| compute_quantile(values.iter().map(|value| value.part(part)), 0.5));
    values.iter_mut().for_each(|value| *value = *value - median);
    median
}

/// The mean and the variance of `values`, after limiting the largest deviations, which may be impulses.
pub fn compute_robust_moments<T: Scalar>(values: &[T]) -> (T, f64) {
    let mut deviations = values.to_vec();
    let median = subtract_median(&mut deviations);
    let max_power = 2.0 * compute_quantile(deviations.iter().map(|value| value.norm_sqr()), 0.9);
    deviations.iter_mut().for_each(|value| *value = limit_power(*value, max_power));
    let mean = compute_mean(deviations.iter().copied());
    (median + mean, compute_power(&deviations) - mean.norm_sqr())
}

/// The index and the value of the first minimum.
#[inline]
pub fn find_minimum(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    values.into_iter().enumerate().fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

/// `value`, scaled down if |value|² exceeds `max_power`.
#[inline]
pub fn limit_power<T: Scalar>(value: T, max_power: f64) -> T {
    if value.norm_sqr() > max_power { value * (max_power / value.norm_sqr()).sqrt() } else { value }
}

/// A linear least-squares fit.
pub struct LinearFit<T: Scalar> {
    /// The RLS filter that has learned the data.
    pub filter: AdaptiveFilter<T>,
    /// Each target minus its fitted value.
    pub residuals: Vec<T>,
}

impl<T: Scalar> LinearFit<T> {
    /// Fits data whose power is near 1.
    pub fn new(inputs: &Inputs<T>, targets: &[T], forgetting: f64) -> Result<Self> {
        let mut filter = Rls::builder().regularization(1e-3).forgetting(forgetting).build()?;
        filter.update_block(inputs, targets)?;
        let predictions = filter.predict_block(inputs)?;
        Ok(Self {
            filter,
            residuals: targets.iter().zip(predictions).map(|(&target, fitted)| target - fitted).collect(),
        })
    }

    /// The ratio of the error power on new data to that of the residuals, by Akaike's final prediction error.
    pub fn compute_optimism(&self) -> f64 {
        let (row_count, weight_count) = (self.residuals.len() as f64, self.filter.dimension().unwrap_or(0) as f64);
        (row_count + weight_count) / (row_count - weight_count).max(1.0)
    }

    /// The expected error power on new data.
    pub fn predict_error_power(&self) -> f64 {
        compute_power(&self.residuals) * self.compute_optimism()
    }
}

/// The regressors [x(t + lookahead), …, x(t − history), 1] for each t in `times`, with zeros outside `signal`.
pub fn build_windows<T: Scalar>(
    signal: &[T],
    times: impl Iterator<Item = usize>,
    lookahead: usize,
    history: usize,
) -> Result<Inputs<T>> {
    let build_row = |time: usize| {
        let get_value = move |age| (time + lookahead).checked_sub(age).and_then(|index| signal.get(index).copied());
        (0..=lookahead + history).map(move |age| get_value(age).unwrap_or(T::ZERO)).chain([T::from(1.0)])
    };
    Inputs::from_flat(times.flat_map(build_row).collect(), lookahead + history + 2)
}
