//! Linear least squares in one batch, and the statistics of its error.

use kaf_core::{Error, Inputs, Result};
use nalgebra::{Cholesky, DMatrix, Dyn};
use num_complex::Complex;

use crate::adjoint::{self, Adjoint};
use crate::{Quaternion, check};

/// The closed-form solution (CFS) w = R⁻¹r of the problem that [`Qrls`](crate::Qrls) solves recursively.
///
/// After n samples, R = γⁿλI + Σ γⁿ⁻ˢ uₛuₛᴴ and r = Σ γⁿ⁻ˢ uₛdₛ*. They are formed and solved as complex
/// adjoint matrices, so the result shares no arithmetic with the recursion.
///
/// ```
/// use kaf_quat::{ClosedForm, Inputs, Quaternion, linear_output};
///
/// let system = [Quaternion::J, Quaternion::new(0.5, 0.0, 0.0, -1.0)];
/// let inputs = Inputs::embed(&Quaternion::BASIS, 2)?;
/// let targets: Vec<_> = inputs.iter().map(|u| linear_output(&system, u)).collect();
///
/// let weights = ClosedForm::new().solve(&inputs, &targets)?;
/// assert!((weights[1] - system[1]).norm() < 1e-12);
/// # Ok::<(), kaf_quat::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ClosedForm {
    regularization: f64,
    forgetting: f64,
    widely_linear: bool,
}

/// The distribution of w − w₀ over the noise, for fixed inputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeightError {
    /// The bias that the regulariser causes: −γⁿλ R⁻¹w₀.
    pub mean: Vec<Quaternion>,
    /// The covariance about that mean: σ² R⁻¹ (Σ γ²⁽ⁿ⁻ˢ⁾ uₛuₛᴴ) R⁻¹.
    pub covariance: DMatrix<Quaternion>,
}

impl WeightError {
    /// The expected ‖w − w₀‖².
    pub fn mean_square(&self) -> f64 {
        let of_weight = |(tap, mean): (usize, &Quaternion)| mean.norm_sqr() + self.covariance[(tap, tap)].re;
        self.mean.iter().enumerate().map(of_weight).sum()
    }
}

/// The output wᴴu of a linear model. With four weights for each entry of the input, the model is widely
/// linear and the weights apply to [u, uⁱ, uʲ, uᵏ].
///
/// # Panics
/// If there is any other number of weights.
pub fn linear_output(weights: &[Quaternion], input: &[Quaternion]) -> Quaternion {
    let (count, taps) = (weights.len(), input.len());
    assert!(count == taps || count == 4 * taps, "{count} weights do not fit an input of dimension {taps}");
    weights.iter().enumerate().map(|(index, weight)| weight.conj() * regressor(input, index)).sum()
}

/// One entry of [u, uⁱ, uʲ, uᵏ].
fn regressor(input: &[Quaternion], index: usize) -> Quaternion {
    let q = input[index % input.len()];
    [q, q.involution_i(), q.involution_j(), q.involution_k()][index / input.len()]
}

impl Default for ClosedForm {
    fn default() -> Self {
        Self::new()
    }
}

impl ClosedForm {
    /// Ordinary least squares: strictly linear, with no regulariser and no forgetting.
    pub const fn new() -> Self {
        Self { regularization: 0.0, forgetting: 1.0, widely_linear: false }
    }

    /// The regulariser λ, zero or more.
    pub const fn regularization(self, regularization: f64) -> Self {
        Self { regularization, ..self }
    }

    /// The forgetting factor γ, above 0 and at most 1.
    pub const fn forgetting(self, forgetting: f64) -> Self {
        Self { forgetting, ..self }
    }

    /// Regresses on [u, uⁱ, uʲ, uᵏ], which gives four times the weights.
    pub const fn widely_linear(self, widely_linear: bool) -> Self {
        Self { widely_linear, ..self }
    }

    /// The weights w of y = wᴴu. It is an error if the data and the regulariser do not determine them.
    pub fn solve(&self, inputs: &Inputs<Quaternion>, targets: &[Quaternion]) -> Result<Vec<Quaternion>> {
        if inputs.len() != targets.len() {
            return Err(Error::Length { inputs: inputs.len(), targets: targets.len() });
        }
        check::each(targets.iter().map(|&target| check::target(target)))?;
        let (faded, correlation) = self.normal_equations(inputs)?;
        let cross = faded * adjoint::from_fn(targets.len(), 1, |sample, _| targets[sample].conj());
        Ok(adjoint::to_quaternions(&correlation.solve(&cross)).data.into())
    }

    /// The exact mean and covariance of the weight error, of this solution and so of QRLS, when the targets are
    /// w₀ᴴu + v for these `inputs` and `true_weights` w₀.
    ///
    /// The noise v has zero mean and the power E|v|² = `noise_power`, and is white and independent of the inputs.
    /// It need not be Gaussian or circular.
    pub fn weight_error(
        &self,
        inputs: &Inputs<Quaternion>,
        true_weights: &[Quaternion],
        noise_power: f64,
    ) -> Result<WeightError> {
        let size = self.weight_count(inputs);
        let is_valid = true_weights.len() == size && check::input(true_weights).is_ok();
        check::parameter("true_weights", format!("{true_weights:?}"), is_valid, &format!("{size} finite values"))?;
        check::non_negative("noise_power", noise_power)?;

        let (faded, correlation) = self.normal_equations(inputs)?;
        let pull = adjoint::from_fn(size, 1, |tap, _| -self.ridge(inputs) * true_weights[tap]);
        let noise_gain = correlation.solve(&faded);
        Ok(WeightError {
            mean: adjoint::to_quaternions(&correlation.solve(&pull)).data.into(),
            covariance: adjoint::to_quaternions(&(&noise_gain * noise_gain.adjoint()).scale(noise_power)),
        })
    }

    fn weight_count(&self, inputs: &Inputs<Quaternion>) -> usize {
        inputs.dimension() * if self.widely_linear { 4 } else { 1 }
    }

    /// γⁿλ.
    fn ridge(&self, inputs: &Inputs<Quaternion>) -> f64 {
        self.forgetting.powf(inputs.len() as f64) * self.regularization
    }

    /// The matrix whose columns are γⁿ⁻ˢuₛ, and the factor of R.
    fn normal_equations(&self, inputs: &Inputs<Quaternion>) -> Result<(Adjoint, Cholesky<Complex<f64>, Dyn>)> {
        check::non_negative("regularization", self.regularization)?;
        check::forgetting(self.forgetting)?;
        check::each(inputs.iter().map(check::input))?;

        let (size, count) = (self.weight_count(inputs), inputs.len());
        let plain = adjoint::from_fn(size, count, |index, sample| regressor(inputs.row(sample), index));
        let mut faded = plain.clone();
        for (column, mut regressor) in faded.column_iter_mut().enumerate() {
            regressor.scale_mut(self.forgetting.powf((count - 1 - column / 2) as f64));
        }
        let correlation = &faded * plain.adjoint() + Adjoint::identity(2 * size, 2 * size).scale(self.ridge(inputs));

        // Every complex number has a square root, so the factorisation itself passes a pivot that is only rounding.
        let noise = correlation.diagonal().map(|entry| entry.re * f64::EPSILON * (8 * size + count.isqrt()) as f64);
        let is_sound = |factor: &Cholesky<Complex<f64>, Dyn>| {
            factor.l_dirty().diagonal().iter().zip(&noise).all(|(root, &noise)| (root * root).re > noise)
        };
        let factor = correlation.cholesky().filter(is_sound).ok_or_else(|| {
            let remedy = "give more varied inputs, or a larger `regularization`";
            Error::Unsupported(format!("these {count} inputs do not determine {size} weights; {remedy}"))
        })?;
        Ok((faded, factor))
    }
}
