//! `volterra` and `memory-polynomial`, as `rls` on their terms.

use kaf_core::Scalar;

use super::definitions::regressor;
use super::predictions;
use crate::support::{Data, Settings};

/// Lists the product of each multiset of `degree` of the `factors`.
fn list_products(factors: &[f64], degree: usize) -> Vec<f64> {
    if degree == 0 {
        return vec![1.0];
    }
    let list_from =
        |first: usize| list_products(&factors[first..], degree - 1).into_iter().map(move |rest| rest * factors[first]);
    (0..factors.len()).flat_map(list_from).collect()
}

fn compute_terms<T: Scalar>(s: &Settings, u: &[T]) -> Vec<T> {
    let (degree, linear) = (s.count("degree"), regressor(s, u));
    if s.name() == "volterra" {
        let factors = Vec::from_iter([1.0].into_iter().chain(u.iter().flat_map(|value| value.parts())));
        return list_products(&factors, degree).into_iter().map(T::from).collect();
    }
    let max_lag = if s.text("cross-terms") == Some("true") { s.count("cross-lags") } else { 0 };
    let mut terms = linear.clone();
    for (index, &value) in linear.iter().enumerate() {
        for other in (0..u.len()).filter(|other| other.abs_diff(index % u.len()) <= max_lag) {
            terms.extend((1..degree).map(|power| value * u[other].norm_sqr().powf(power as f64 / 2.0)));
        }
    }
    terms
}

pub fn predict_on_polynomial_terms<T: Scalar>(settings: &Settings, data: &Data<T>) -> Vec<T> {
    let linear = Settings::new(&settings.to_string().replace(settings.name(), "rls")).with("widely-linear=false");
    predictions(&linear, &Data::new(data.iter().map(|(u, d)| (compute_terms(settings, u), d))))
}
