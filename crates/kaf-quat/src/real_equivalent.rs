//! QRLS as a real filter.

use kaf_core::{AdaptiveFilter, Error, Filter, Inputs, Result, Rls, Scalar, Step};

use crate::{Quaternion, check};

/// Real RLS on the parts of the weights of y = wᴴu. It predicts what [`Qrls`](crate::Qrls) does.
///
/// Each part of y is linear in the 4L parts of w, so one sample is four real ones. That is about four times the
/// arithmetic and the memory of QRLS: use this as a baseline, not for speed.
///
/// ```
/// use kaf_quat::{Filter, Quaternion, RealEquivalentRls};
///
/// let mut filter = RealEquivalentRls::new(1e-9, 1.0)?;
/// filter.update(&[Quaternion::J], Quaternion::K)?; // The system multiplies by i on the left.
/// assert!((filter.predict(&[Quaternion::K])? + Quaternion::J).norm() < 1e-6);
/// # Ok::<(), kaf_quat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RealEquivalentRls {
    real: AdaptiveFilter<f64>,
    /// The real filter forgets after every row. These undo that among the rows of one sample.
    row_gains: [f64; 4],
}

impl RealEquivalentRls {
    /// An untrained filter with the regulariser λ and the forgetting factor γ of the QRLS that it equals.
    pub fn new(regularization: f64, forgetting: f64) -> Result<Self> {
        check::forgetting(forgetting)?;
        let per_row = forgetting.powf(0.25);
        Ok(Self {
            real: Rls::builder().regularization(regularization).forgetting(per_row).build()?,
            row_gains: [3, 2, 1, 0].map(|later_rows| per_row.sqrt().powi(-later_rows)),
        })
    }

    /// The w of y = wᴴu. It is empty until the first sample.
    pub fn weights(&self) -> Vec<Quaternion> {
        let parts = self.real.weights().unwrap_or_default();
        parts.as_chunks().0.iter().map(|&weight: &[f64; 4]| weight.into()).collect()
    }

    /// The real system: row p, times `gains[p]`, gives part p of the output.
    fn rows(&self, input: &[Quaternion], gains: [f64; 4]) -> Result<Inputs<f64>> {
        if let Some(parts) = self.real.dimension().filter(|&parts| parts != 4 * input.len()) {
            return Err(Error::Dimension { expected: parts / 4, found: input.len() });
        }
        check::input(input)?;
        let terms = input.iter().flat_map(|&u| Quaternion::BASIS.map(|unit| unit.conj() * u));
        let row = |part: usize| terms.clone().map(move |term| gains[part] * term.part(part));
        Inputs::from_flat((0..4).flat_map(row).collect(), 4 * input.len())
    }
}

impl Filter<Quaternion> for RealEquivalentRls {
    fn update(&mut self, input: &[Quaternion], target: Quaternion) -> Result<Step<Quaternion>> {
        let prediction = self.predict(input)?;
        check::target(target)?;
        let targets: [f64; 4] = std::array::from_fn(|part| self.row_gains[part] * target.part(part));
        self.real.update_block(&self.rows(input, self.row_gains)?, &targets).map_err(without_row)?;
        Ok(Step { prediction, error: target - prediction })
    }

    fn predict(&self, input: &[Quaternion]) -> Result<Quaternion> {
        let parts = self.real.predict_block(&self.rows(input, [1.0; 4])?).map_err(without_row)?;
        Ok(Quaternion::from_fn(|part| parts[part]))
    }

    fn reset(&mut self) {
        self.real.reset();
    }
}

/// To the caller the four rows are one sample, not a block.
fn without_row(error: Error) -> Error {
    if let Error::Sample { cause, .. } = error { *cause } else { error }
}
