//! The regressors of the Volterra series and of the memory polynomial.

use std::sync::Arc;

use super::{FeatureMap, LinearFeatures};
use crate::numerics::Vector;
use crate::scalar::flat;
use crate::{Error, Result, Scalar};

/// The maximum number of terms. RLS takes time and memory in proportion to its square.
const MAX_TERM_COUNT: usize = 4096;

fn validate_term_count(term_count: f64, degree: usize, dimension: usize) -> Result<()> {
    if term_count <= MAX_TERM_COUNT as f64 {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "a `degree` of {degree} on {dimension} input values makes {term_count:.0} terms, and the limit is \
         {MAX_TERM_COUNT}; use fewer taps, a lower degree or a kernel filter"
    )))
}

/// Every monomial in the real parts of the input, from the constant 1 up to a degree.
#[derive(Clone)]
pub(crate) struct VolterraFeatures {
    /// Each monomial after the constant is an earlier one times a coordinate. These are their two indices.
    factors: Arc<[(usize, usize)]>,
}

impl VolterraFeatures {
    pub fn new<T: Scalar>(dimension: usize, degree: usize) -> Result<Self> {
        let coordinate_count = dimension * T::PARTS;
        let term_count = (1..=degree).fold(1.0, |count, k| count * (coordinate_count + k) as f64 / k as f64);
        validate_term_count(term_count, degree, dimension)?;
        let (mut factors, mut parents) = (Vec::<(usize, usize)>::new(), 0..1);
        for _ in 0..degree {
            for parent in parents.clone() {
                // Coordinates are in increasing order, so each monomial occurs once.
                let first = if parent == 0 { 0 } else { factors[parent - 1].1 };
                factors.extend((first..coordinate_count).map(|coordinate| (parent, coordinate)));
            }
            parents = parents.end..factors.len() + 1;
        }
        Ok(Self { factors: factors.into() })
    }
}

impl<T: Scalar> FeatureMap<T> for VolterraFeatures {
    fn get_feature_count(&self) -> usize {
        self.factors.len() + 1
    }

    fn get_part_count(&self) -> usize {
        1
    }

    fn write_features(&self, input: &[T], features: &mut Vector) {
        features.set_zeros(1, self.factors.len() + 1);
        let (monomials, coordinates) = (features.reals_mut(), flat(input));
        monomials[0] = 1.0;
        for (index, &(parent, coordinate)) in (1..).zip(self.factors.iter()) {
            monomials[index] = monomials[parent] * coordinates[coordinate];
        }
    }
}

/// The linear features, and then each entry uₘ times |uₙ|ᵏ, for 0 < k < `degree` and |m − n| ≤ `cross_lags`.
#[derive(Clone, Copy)]
pub(crate) struct EnvelopeFeatures {
    linear: LinearFeatures,
    degree: usize,
    cross_lags: usize,
}

impl EnvelopeFeatures {
    pub fn new<T: Scalar>(linear: LinearFeatures, degree: usize, cross_lags: usize) -> Result<Self> {
        let features = Self { linear, degree, cross_lags };
        validate_term_count(FeatureMap::<T>::get_feature_count(&features) as f64, degree, linear.dimension)?;
        Ok(features)
    }

    /// Lists the index m of each linear feature but the intercept, with the indices n of its envelopes.
    fn list_envelopes<T: Scalar>(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
        let (dimension, lags) = (self.linear.dimension, self.cross_lags);
        let entries = (0..self.linear.get_copy_count::<T>() * dimension).map(move |index| (index, index % dimension));
        entries.map(move |(index, entry)| (index, entry.saturating_sub(lags)..dimension.min(entry + lags + 1)))
    }
}

impl<T: Scalar> FeatureMap<T> for EnvelopeFeatures {
    fn get_feature_count(&self) -> usize {
        let envelope_count: usize = self.list_envelopes::<T>().map(|(_, envelopes)| envelopes.len()).sum();
        FeatureMap::<T>::get_feature_count(&self.linear) + envelope_count * (self.degree - 1)
    }

    fn get_part_count(&self) -> usize {
        T::PARTS
    }

    fn write_features(&self, input: &[T], features: &mut Vector) {
        LinearFeatures { has_intercept: false, ..self.linear }.write_features(input, features);
        for (index, envelopes) in self.list_envelopes::<T>() {
            for envelope in input[envelopes].iter().map(|value| value.norm_sqr().sqrt()) {
                let mut term: T = features.get(index);
                for _ in 1..self.degree {
                    term = term * envelope;
                    features.push(term);
                }
            }
        }
        if self.linear.has_intercept {
            features.push(T::from(1.0));
        }
    }
}
