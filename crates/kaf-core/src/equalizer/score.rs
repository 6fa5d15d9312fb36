//! Error rates of decisions against the transmitted symbols.

use super::{Constellation, Decision};
use crate::Scalar;

/// Accumulates the symbol error rate, the bit error rate and the error vector magnitude.
#[derive(Clone, Debug)]
pub struct Score<T: Scalar = f64> {
    constellation: Constellation<T>,
    symbol_count: u64,
    symbol_error_count: u64,
    bit_error_count: u64,
    error_energy: f64,
}

impl<T: Scalar> Score<T> {
    /// An empty score for decisions on `constellation`.
    pub fn new(constellation: &Constellation<T>) -> Self {
        let constellation = constellation.clone();
        Self { constellation, symbol_count: 0, symbol_error_count: 0, bit_error_count: 0, error_energy: 0.0 }
    }

    /// Scores one `decision` on the symbol whose true label is `label`.
    ///
    /// # Panics
    /// If the constellation has no such label.
    pub fn add(&mut self, decision: &Decision<T>, label: usize) {
        self.symbol_count += 1;
        self.symbol_error_count += u64::from(decision.label != label);
        self.bit_error_count += u64::from((decision.label ^ label).count_ones());
        self.error_energy += (decision.estimate - self.constellation.points()[label]).norm_sqr();
    }

    /// The number of symbols scored.
    pub fn symbol_count(&self) -> u64 {
        self.symbol_count
    }

    /// The number of wrong decisions.
    pub fn symbol_error_count(&self) -> u64 {
        self.symbol_error_count
    }

    /// The fraction of decisions that are wrong, unless none was scored.
    pub fn compute_ser(&self) -> Option<f64> {
        self.compute_average(self.symbol_error_count as f64)
    }

    /// The fraction of the labels' bits that are wrong. The number of points must be a power of 2.
    pub fn compute_ber(&self) -> Option<f64> {
        let point_count = Some(self.constellation.points().len()).filter(|count| count.is_power_of_two())?;
        self.compute_average(self.bit_error_count as f64 / f64::from(point_count.ilog2()))
    }

    /// The root-mean-square error of [`Decision::estimate`], relative to the constellation's root-mean-square magnitude.
    pub fn compute_evm(&self) -> Option<f64> {
        self.compute_average(self.error_energy / self.constellation.compute_power()).map(f64::sqrt)
    }

    fn compute_average(&self, total: f64) -> Option<f64> {
        (self.symbol_count > 0).then(|| total / self.symbol_count as f64)
    }
}
