//! The regressors of linear filters.

use super::FeatureMap;
use crate::numerics::Vector;
use crate::scalar::flat;
use crate::{Domain, Scalar};

/// The input u; or, if widely linear, [u, u*] or [u, uⁱ, uʲ, uᵏ]. An intercept appends a constant 1.
#[derive(Clone, Copy)]
pub(crate) struct LinearFeatures {
    pub dimension: usize,
    pub is_widely_linear: bool,
    pub has_intercept: bool,
}

impl LinearFeatures {
    pub(super) fn get_copy_count<T: Scalar>(&self) -> usize {
        if self.is_widely_linear { T::PARTS } else { 1 }
    }
}

impl<T: Scalar> FeatureMap<T> for LinearFeatures {
    fn get_feature_count(&self) -> usize {
        self.get_copy_count::<T>() * self.dimension + usize::from(self.has_intercept)
    }

    fn get_part_count(&self) -> usize {
        T::PARTS
    }

    #[inline]
    fn write_features(&self, input: &[T], features: &mut Vector) {
        features.assign(T::PARTS, flat(input));
        for axis in 1..self.get_copy_count::<T>() {
            let keeps_sign = |part| part == 0 || (part == axis && T::DOMAIN == Domain::Quaternion);
            for &value in input {
                features.push(T::from_fn(|part| if keeps_sign(part) { value.part(part) } else { -value.part(part) }));
            }
        }
        if self.has_intercept {
            features.push(T::from(1.0));
        }
    }
}

/// Every real part of the input and a constant 1: a widely linear, affine model with a real factor.
#[derive(Clone, Copy)]
pub(crate) struct RealAffineFeatures {
    pub dimension: usize,
}

impl<T: Scalar> FeatureMap<T> for RealAffineFeatures {
    fn get_feature_count(&self) -> usize {
        self.dimension * T::PARTS + 1
    }

    fn get_part_count(&self) -> usize {
        1
    }

    #[inline]
    fn write_features(&self, input: &[T], features: &mut Vector) {
        features.assign(1, flat(input));
        features.push(1.0);
    }
}
