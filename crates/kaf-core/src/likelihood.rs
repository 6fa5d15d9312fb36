//! The marginal likelihood of a Gaussian process with a length scale for each input entry, and its maximization.
//!
//! With Kᵢⱼ = κ(r ∘ uᵢ, r ∘ uⱼ), the linear term Bᵢⱼ = 1 + Re uᵢᴴuⱼ, A = K + βB + λI and the signal's power profiled
//! out, the negative log likelihood of targets d is (n/2) log dᴴA⁻¹d + ½ log det A. With a = A⁻¹d and
//! W = n aaᴴ/dᴴa − A⁻¹, its derivative with respect to any parameter θ is −½ tr(W ∂A/∂θ). Several target signals
//! share A, and their likelihoods are averaged.

use std::sync::Arc;

use crate::features::Dictionary;
use crate::kernel::{Evaluator, VectorKernel};
use crate::numerics::{Cholesky, Matrix, Vector};
use crate::parameter::Configuration;
use crate::{Gaussian, Kernel, Laplacian, Linear, Matern32, Matern52, Result};

/// The kernels whose likelihood has a gradient here, each with a width of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum KernelFamily {
    Gaussian,
    Matern52,
    Matern32,
}

fn create_evaluator(kernel: impl Kernel + VectorKernel) -> Evaluator<f64> {
    Evaluator::from_builtin(Arc::new(kernel))
}

impl KernelFamily {
    pub const ALL: [Self; 3] = [Self::Gaussian, Self::Matern52, Self::Matern32];

    pub fn get_name(self) -> &'static str {
        match self {
            Self::Gaussian => Gaussian::ENTRY.name,
            Self::Matern52 => Matern52::ENTRY.name,
            Self::Matern32 => Matern32::ENTRY.name,
        }
    }

    pub fn create_kernel(self) -> Result<Evaluator<f64>> {
        Ok(match self {
            Self::Gaussian => create_evaluator(Gaussian::new(1.0)?),
            Self::Matern52 => create_evaluator(Matern52::new(1.0)?),
            Self::Matern32 => create_evaluator(Matern32::new(1.0)?),
        })
    }

    /// Returns −2 ∂κ/∂‖a − b‖² as a multiple of a kernel.
    fn create_derivative(self) -> Result<(f64, Evaluator<f64>)> {
        Ok(match self {
            Self::Gaussian => (1.0, self.create_kernel()?),
            Self::Matern52 => (5.0 / 3.0, create_evaluator(Matern32::new(0.6_f64.sqrt())?)),
            Self::Matern32 => (3.0, create_evaluator(Laplacian::new(3.0_f64.sqrt().recip())?)),
        })
    }
}

/// The samples of a likelihood. Their number must be a multiple of [`LANES`](crate::numerics::LANES).
pub(crate) struct Likelihood {
    /// The real coordinates of one input after another.
    points: Vec<f64>,
    /// The values of each target signal.
    targets: Vec<Vector>,
    /// B, if the process has a linear term.
    linear_term: Option<Matrix>,
    /// The memory of an evaluation. Allocating it each time would cost as much as the arithmetic.
    system: Cholesky,
    scratch: [Matrix; 3],
}

impl Likelihood {
    pub fn new(points: Vec<f64>, targets: Vec<Vector>) -> Self {
        Self {
            points,
            targets,
            linear_term: None,
            system: Cholesky::new(1, 1),
            scratch: std::array::from_fn(|_| Matrix::new(1)),
        }
    }

    pub fn with_linear_term(self) -> Self {
        let rows = self.points.chunks_exact(self.points.len() / self.targets[0].len());
        let affine_points: Vec<f64> = rows.flat_map(|row| row.iter().copied().chain([1.0])).collect();
        let mut linear_term = Matrix::new(1);
        write_kernel_matrix(create_evaluator(Linear), &affine_points, self.targets[0].len(), &mut linear_term);
        Self { linear_term: Some(linear_term), ..self }
    }

    /// Computes the negative log likelihood and its gradient. The `parameters` are log r for each input entry, log λ,
    /// and log β if there is a linear term.
    pub fn evaluate_parameters(&mut self, family: KernelFamily, parameters: &[f64]) -> Result<(f64, Vec<f64>)> {
        let (sample_count, parts) = (self.targets[0].len(), self.targets[0].parts());
        let values: Vec<f64> = parameters.iter().map(|parameter| parameter.exp()).collect();
        let (relevances, variances) = values.split_at(self.points.len() / sample_count / parts);
        let factors = relevances.iter().flat_map(|relevance| std::iter::repeat_n(relevance, parts)).cycle();
        let points: Vec<f64> = self.points.iter().zip(factors).map(|(value, factor)| value * factor).collect();
        let Self { system, scratch: [kernel, upper, w], .. } = self;
        write_kernel_matrix(family.create_kernel()?, &points, sample_count, kernel);
        self.linear_term.iter().for_each(|linear_term| kernel.add_scaled(linear_term, variances[1]));
        system.factor_matrix(kernel, &vec![variances[0]; sample_count]);
        system.write_negated_inverse(upper, w);

        let mut likelihood = -system.reciprocals().iter().map(|value| value.ln()).sum::<f64>();
        let share = (self.targets.len() as f64).recip();
        for mut a in self.targets.iter().cloned() {
            system.solve_each_part(&mut a);
            let power = (a.norm_sqr() / sample_count as f64).max(1e-200);
            likelihood += 0.5 * share * sample_count as f64 * power.ln();
            system.solve_adjoint(&mut a, None);
            a.scale((share / power).sqrt());
            w.add_outer_product(&a);
        }

        let (factor, derivative) = family.create_derivative()?;
        // The Gaussian kernel is its own derivative.
        if family != KernelFamily::Gaussian || self.linear_term.is_some() {
            write_kernel_matrix(derivative, &points, sample_count, kernel);
        }
        let coordinate_sums = w.sum_weighted_differences(kernel, &points);
        let mut gradient = Vec::from_iter(coordinate_sums.chunks(parts).map(|sums| factor * sums.iter().sum::<f64>()));
        gradient.push(-0.5 * variances[0] * (0..sample_count).map(|row| w.real(row, row)).sum::<f64>());
        gradient.extend(self.linear_term.iter().map(|term| -0.5 * variances[1] * w.compute_product_trace(term)));
        Ok((likelihood, gradient))
    }
}

fn write_kernel_matrix(kernel: Evaluator<f64>, points: &[f64], point_count: usize, matrix: &mut Matrix) {
    let mut dictionary = Dictionary::new(kernel, points.len() / point_count);
    dictionary.extend(points);
    dictionary.write_kernel_matrix(&dictionary, matrix);
}

/// Minimizes a function by Rprop, with each parameter in its range, and returns the least value with its parameters.
/// `evaluate` returns the value and the gradient.
pub(crate) fn minimize_by_rprop(
    mut parameters: Vec<f64>,
    ranges: &[(f64, f64)],
    iteration_count: usize,
    mut evaluate: impl FnMut(&[f64]) -> Result<(f64, Vec<f64>)>,
) -> Result<(f64, Vec<f64>)> {
    let (mut steps, mut previous_gradient) = (vec![0.3; ranges.len()], vec![0.0; ranges.len()]);
    let mut best = (f64::INFINITY, parameters.clone());
    for _ in 0..iteration_count {
        let (value, mut gradient) = evaluate(&parameters)?;
        if value < best.0 {
            best = (value, parameters.clone());
        }
        for (index, &(min, max)) in ranges.iter().enumerate() {
            match gradient[index] * previous_gradient[index] {
                ..0.0 => (steps[index], gradient[index]) = (0.5 * steps[index], 0.0),
                0.0 => {}
                _ => steps[index] = f64::min(1.2 * steps[index], 1.0),
            }
            if gradient[index].is_normal() {
                parameters[index] = (parameters[index] - steps[index].copysign(gradient[index])).clamp(min, max);
            }
        }
        previous_gradient = gradient;
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    const SAMPLE_COUNT: usize = 56;

    /// Creates a likelihood of random inputs with three entries.
    fn create_likelihood(parts: usize, target_count: usize) -> Likelihood {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut draw_values = |count| Vec::from_fn(count * parts * SAMPLE_COUNT, |_| rng.random::<f64>());
        Likelihood::new(draw_values(3), Vec::from_fn(target_count, |_| Vector::from_flat(parts, &draw_values(1))))
    }

    #[test]
    fn value_matches_the_dense_formula() {
        let mut likelihood = create_likelihood(1, 1).with_linear_term();
        let x = DMatrix::from_row_slice(SAMPLE_COUNT, 3, &likelihood.points);
        let matrix = DMatrix::from_fn(SAMPLE_COUNT, SAMPLE_COUNT, |i, j| {
            let r = 3.0_f64.sqrt() * 2.0 * (x.row(i) - x.row(j)).norm();
            (1.0 + r) * (-r).exp() + 0.3 * (1.0 + x.row(i).dot(&x.row(j))) + if i == j { 0.1 } else { 0.0 }
        });
        let (factor, d) = (matrix.cholesky().unwrap(), DVector::from_vec(likelihood.targets[0].to_flat()));
        let count = SAMPLE_COUNT as f64;
        let expected = 0.5 * count * (d.dot(&factor.solve(&d)) / count).ln() + 0.5 * factor.determinant().ln();
        let parameters = [2.0, 2.0, 2.0, 0.1, 0.3].map(f64::ln);
        let (value, _) = likelihood.evaluate_parameters(KernelFamily::Matern32, &parameters).unwrap();
        assert!((value - expected).abs() < 1e-9, "{value} and {expected}");
    }

    #[test]
    fn gradient_matches_finite_differences() {
        for family in KernelFamily::ALL {
            for (parts, target_count, has_linear_term) in [(1, 3, true), (2, 1, false), (4, 2, true)] {
                let likelihood = create_likelihood(parts, target_count);
                let mut likelihood = if has_linear_term { likelihood.with_linear_term() } else { likelihood };
                let parameters = &[0.5, -0.3, 1.0, -2.0, -1.0][..4 + usize::from(has_linear_term)];
                let (_, gradient) = likelihood.evaluate_parameters(family, parameters).unwrap();
                assert_eq!(gradient.len(), parameters.len());
                for (index, derivative) in gradient.into_iter().enumerate() {
                    let [above, below] = [1e-5, -1e-5].map(|step| {
                        let mut shifted = parameters.to_vec();
                        shifted[index] += step;
                        likelihood.evaluate_parameters(family, &shifted).unwrap().0
                    });
                    let expected = (above - below) / 2e-5;
                    let tolerance = 1e-6 * expected.abs().max(1.0);
                    assert!((derivative - expected).abs() < tolerance, "{family:?}: {derivative} and {expected}");
                }
            }
        }
    }
}
