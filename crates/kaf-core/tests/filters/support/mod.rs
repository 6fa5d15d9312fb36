//! What the topics share: settings, data and comparisons.

mod data;
mod settings;

use kaf_core::{AdaptiveFilter, Error, Filter, Scalar};

pub use self::data::{Data, Random};
pub use self::settings::{CRITERIA, Settings, every_filter, kernels};

/// What `krls-t` adds to the diagonal of its kernel matrix.
pub const JITTER: f64 = 1e-6;

/// Makes a real, a complex and a quaternion test of each generic function.
macro_rules! in_every_domain {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            #[test]
            fn real() {
                super::$check::<f64>();
            }

            #[test]
            fn complex() {
                super::$check::<kaf_core::Complex<f64>>();
            }

            #[test]
            fn quaternion() {
                super::$check::<kaf_quat::Quaternion>();
            }
        }
    )*};
}
pub(crate) use in_every_domain;

/// Learns sample by sample, and returns the a-priori predictions.
#[track_caller]
pub fn by_sample<T: Scalar>(filter: &mut dyn Filter<T>, data: &Data<T>) -> Vec<T> {
    data.iter().map(|(u, d)| filter.update(u, d).unwrap().prediction).collect()
}

/// Learns as one block, and returns the a-priori predictions.
#[track_caller]
pub fn by_block<T: Scalar>(filter: &mut dyn Filter<T>, data: &Data<T>) -> Vec<T> {
    let steps = filter.update_block(&data.inputs, &data.targets).unwrap();
    steps.iter().map(|step| step.prediction).collect()
}

pub fn mean_square_error<T: Scalar>(actual: &[T], expected: &[T]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    crate::oracle::dense::squared_distance(actual, expected) / actual.len() as f64
}

/// The mean square error relative to the variance of `truth`, in decibels.
pub fn error_db<T: Scalar>(predictions: &[T], truth: &[T]) -> f64 {
    let mean = crate::oracle::dense::sum(truth.iter().copied()) * (truth.len() as f64).recip();
    let variance = mean_square_error(&vec![mean; truth.len()], truth);
    10.0 * (mean_square_error(predictions, truth) / variance).log10()
}

/// The tolerance is absolute for values below 1 and relative above. A NaN fails.
#[track_caller]
pub fn assert_close<T: Scalar>(actual: &[T], expected: &[T], tolerance: f64, case: impl std::fmt::Display) {
    assert_eq!(actual.len(), expected.len(), "{case}");
    for (index, (&a, &e)) in actual.iter().zip(expected).enumerate() {
        let gap = ((a - e).norm_sqr() / e.norm_sqr().max(1.0)).sqrt();
        assert!(gap <= tolerance, "{case}: value {index} is {a}, not {e} (off by {gap:.1e})");
    }
}

/// The error of a call that must fail and leave the filter exactly as it was.
#[track_caller]
pub fn refused<T: Scalar, R>(
    filter: &mut AdaptiveFilter<T>,
    call: impl FnOnce(&mut AdaptiveFilter<T>) -> kaf_core::Result<R>,
) -> Error {
    let before = filter.to_json().unwrap();
    let Err(error) = call(filter) else { panic!("{} accepted it", filter.spec()) };
    assert!(filter.to_json().unwrap() == before, "{} changed, although: {error}", filter.spec());
    error
}

/// Collects the verdicts of one case, so that a failure shows every filter it hits.
#[derive(Default)]
pub struct Report(Vec<String>);

impl Report {
    pub fn note<T: Scalar>(&mut self, holds: bool, line: String) {
        println!("{}: {line}", T::DOMAIN);
        if !holds {
            self.0.push(line);
        }
    }

    #[track_caller]
    pub fn finish(self) {
        assert!(self.0.is_empty(), "{:#?}", self.0);
    }
}
