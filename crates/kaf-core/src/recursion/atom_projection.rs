//! The step z/(ε + kᵀz), with z = (cG + (1 − c)I)⁻¹k, on the Gaussian densities nearest to an input.
//!
//! The height h = (2πσ²)^(−L/2) of a density underflows for a long input. So the coefficients belong to Gaussians of
//! height 1, the system is scaled to a unit diagonal, and the remaining factors are kept as logarithms.

use std::f64::consts::PI;

use super::SmallSystem;
use crate::Scalar;
use crate::features::GaussianAtoms;
use crate::numerics::Vector;
use crate::scalar::compute_squared_distance;

/// Gaussian values below exp(−230) are zero, so a larger gain could not change the prediction at the input.
const MAX_LOG_GAIN: f64 = 230.0;

/// The constants of one width.
#[derive(Clone, Copy)]
struct WidthTerms {
    /// ln h/√Gⱼⱼ.
    log_priority: f64,
    /// ln h/√(cGⱼⱼ + 1 − c).
    log_scale: f64,
    /// ln cGⱼⱼ/(cGⱼⱼ + 1 − c).
    log_gram_share: f64,
}

#[derive(Clone)]
pub(crate) struct AtomProjection {
    terms: Vec<WidthTerms>,
    update_count: usize,
    regularization: f64,
    priorities: Vector,
    selected_indices: Vec<usize>,
    system: SmallSystem,
}

impl AtomProjection {
    pub fn new<T: Scalar>(
        atoms: &GaussianAtoms<T>,
        gram_weight: f64,
        update_count: usize,
        regularization: f64,
    ) -> Self {
        let compute_terms = |width: &f64| {
            let [log_height, log_norm] =
                [2.0, 4.0].map(|factor| -atoms.half_dimension * (factor * PI * width * width).ln());
            let [gram, identity] = [gram_weight.ln() + log_norm, (1.0 - gram_weight).ln()];
            let log_diagonal = gram.max(identity) + (-(gram - identity).abs()).exp().ln_1p();
            WidthTerms {
                log_priority: log_height - 0.5 * log_norm,
                log_scale: log_height - 0.5 * log_diagonal,
                log_gram_share: gram - log_diagonal,
            }
        };
        let (terms, system) = (atoms.widths.iter().map(compute_terms).collect(), SmallSystem::new(1, 1));
        Self { terms, update_count, regularization, priorities: Vector::new(1), selected_indices: Vec::new(), system }
    }

    /// Adds `update` times the step to the `coefficients`, for the input at which the atoms have these `exponents`.
    pub fn add_step<T: Scalar>(
        &mut self,
        atoms: &GaussianAtoms<T>,
        exponents: &Vector,
        update: T,
        coefficients: &mut Vector,
    ) {
        let Self { terms, update_count, regularization, priorities, selected_indices, system } = self;
        priorities.copy_from(exponents);
        for (priority, &width_index) in priorities.reals_mut().iter_mut().zip(&atoms.width_indices) {
            *priority += terms[width_index].log_priority;
        }
        priorities.select_largest(*update_count, selected_indices);

        // A common factor of k cancels but for ε, and is chosen so that the largest scaled entry of k is 1.
        let get_log_scale = |index: usize| terms[atoms.width_indices[index]].log_scale;
        let get_log_k = |index: usize| exponents.reals()[index] + get_log_scale(index);
        let log_factor = selected_indices.iter().map(|&index| get_log_k(index)).fold(f64::MIN, f64::max);
        system.clear_equations();
        for (position, &j) in selected_indices.iter().enumerate() {
            system.column.set_zeros(1, 0);
            for &i in &selected_indices[..position] {
                let [first, second] = [i, j].map(|index| atoms.width_indices[index]);
                let distance = compute_squared_distance(atoms.dictionary.get_point(i), atoms.dictionary.get_point(j));
                let log_share = 0.5 * (terms[first].log_gram_share + terms[second].log_gram_share);
                system.column.push((log_share + atoms.compute_log_coherence(first, second, distance)).exp());
            }
            system.column.push(1.0);
            system.append_equation((get_log_k(j) - log_factor).exp(), 0.0);
        }
        let solution = selected_indices.iter().zip(system.solve().reals());
        let energy: f64 = solution.clone().map(|(&index, z)| (get_log_k(index) - log_factor).exp() * z).sum();
        let denominator = (regularization.ln() - 2.0 * log_factor).exp() + energy;
        for (&index, z) in solution.filter(|_| denominator > 0.0) {
            let gain = (get_log_scale(index) - log_factor).min(MAX_LOG_GAIN).exp() * z / denominator;
            coefficients.add_to_entry(index, update * gain);
        }
    }
}
