//! KRLS with the approximate-linear-dependence test, of Engel, Mannor and Meir.
//!
//! In the coordinates of [`Posterior`] it is plain RLS, and a new centre is a new coordinate with a flat prior.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::Weighting;
use crate::features::Dictionary;
use crate::numerics::{Cholesky, LANES, Matrix, Vector};
use crate::parameter::common::BUDGET;
use crate::parameter::{Parameter, Range};
use crate::recursion::{Posterior, Projection, Recursion, validate_schur_complement};
use crate::state::{Persistent, SystemState};
use crate::validation::{require_bounded, require_finite};
use crate::{Inputs, Result, Scalar};

algorithm! {
    /// Kernel RLS on the inputs that are not almost a combination of earlier ones. The other samples enter the fit
    /// through their projections.
    ///
    /// A sample costs O(m²) for m centres. It does not track a changing system.
    /// Source: <https://doi.org/10.1109/TSP.2004.830985>.
    pub struct AldKrls {
        /// An input becomes a centre if κ(u,u) − kᴴK⁻¹k exceeds this absolute value.
        threshold: f64 = Parameter::new("threshold", Range::NonNegative).with_default("0.01"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("1000"),
    }
    name: "ald-krls",
    summary: "kernel RLS whose centres pass the approximate-linear-dependence test",
    takes: [kernel, criterion],
}

impl Algorithm for AldKrls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { threshold, budget } = *self;
        let (posterior, scratch) =
            (Posterior::new(context.create_definite_dictionary()?), [Vector::new(1), Vector::new(1)]);
        Ok(Box::new(AldRecursion { posterior, weighting: context.weighting, threshold, budget, scratch }))
    }
}

/// The maximum number of samples in one step of a block update.
const MAX_GROUP_SIZE: usize = 48;

/// Below this many centres, matrix products gain nothing.
const MIN_BLOCK_CENTRES: usize = 48;

/// A new centre's noise variance 1/w is at most this, and every sample's at least its reciprocal.
/// A wider range would cancel all the digits of P.
const MAX_NOISE_VARIANCE: f64 = 1e6;

#[derive(Clone)]
struct AldRecursion<T> {
    posterior: Posterior<T>,
    weighting: Weighting,
    threshold: f64,
    budget: usize,
    scratch: [Vector; 2],
}

impl<T: Scalar> AldRecursion<T> {
    /// Returns δ = κ(u,u) − kᴴK⁻¹k if the input is to become a centre.
    fn test_novelty(&self, input: &[T], explained: f64) -> Result<Option<f64>> {
        let diagonal = self.posterior.dictionary.kernel.compute_diagonal(input);
        let novelty = diagonal - explained;
        validate_schur_complement(novelty, diagonal)?;
        let is_novel = novelty > self.threshold.max(1e-10 * diagonal);
        Ok((is_novel && self.posterior.dictionary.len() < self.budget).then_some(novelty))
    }

    /// Computes the noise variance 1/w of a sample with this error.
    fn compute_noise_variance(&self, error: T) -> Result<f64> {
        let weight =
            self.weighting.compute_least_squares_weight(self.posterior.dictionary.is_empty(), error.norm_sqr())?;
        Ok(weight.min(MAX_NOISE_VARIANCE).recip())
    }

    /// Learns the leading samples that add no centre, by matrix products, and returns their number.
    fn learn_run(&mut self, inputs: &[T], targets: &[T], predictions: &mut Vec<T>) -> Result<usize> {
        let Posterior { dictionary, system, .. } = &self.posterior;
        let mut rows = dictionary.with_points(inputs).compute_kernel_matrix(dictionary);
        system.solve_rows(&mut rows);
        let explained = rows.row_norms();
        let samples = inputs.chunks_exact(dictionary.dimension()).zip(explained.reals());
        let run_length =
            samples.take_while(|&(input, &explained)| self.test_novelty(input, explained) == Ok(None)).count();
        if run_length < 3 || !explained.norm_sqr().is_finite() {
            return Ok(0);
        }
        rows.truncate(run_length);

        // The run's predictions have means Vᴴz and covariance VᴴPV: a small least-squares problem.
        let (means, parts) = (rows.times(&system.z, run_length), system.parts());
        let products = self.posterior.covariance.negated_product(&rows);
        let mut covariance = Matrix::zeros(parts, run_length, run_length);
        covariance.subtract_lower_product(&products, &rows, run_length);
        let mut run_system = Cholesky::new(parts, T::PARTS);
        for (i, &target) in targets[..run_length].iter().enumerate() {
            let v = &mut self.scratch[0];
            covariance.row_adjoint(i, i, v);
            run_system.solve(v);
            let prediction = require_bounded("prediction", means.get::<T>(i).conj() + run_system.predict(v))?;
            let variance = require_finite("variance", covariance.real(i, i) - v.norm_sqr())?.abs();
            let pivot = (variance + self.compute_noise_variance(target - prediction)?).sqrt();
            run_system.push(&self.scratch[0], pivot, (target - prediction).conj() * pivot.recip());
            predictions.push(prediction);
        }

        let Posterior { system, covariance, solution, .. } = &mut self.posterior;
        let negated_gain = covariance.subtract_gain(&products, &run_system);
        system.z.add_scaled(&negated_gain.times(&run_system.z, system.len()), -1.0);
        solution.invalidate_cache();
        Ok(run_length)
    }
}

impl<T: Scalar> Recursion<T> for AldRecursion<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Projection { mean, variance, explained_variance } = self.posterior.project_input(input, &mut self.scratch);
        let novelty = self.test_novelty(input, explained_variance)?;
        if novelty.is_some() {
            self.posterior.require_memory()?;
        }
        let error = target - require_bounded("prediction", mean)?;
        let (variance, noise) = (require_finite("variance", variance)?, self.compute_noise_variance(error)?);

        let Posterior { dictionary, system, covariance, solution } = &mut self.posterior;
        let [v, h] = &mut self.scratch;
        if let Some(novelty) = novelty {
            // The new coordinate takes up the whole error, less any that a capped noise would let in.
            let (root, capped) = (novelty.sqrt(), noise.min(MAX_NOISE_VARIANCE));
            system.push(v, root, error.conj() * (capped / noise / root));
            h.scale(-root.recip());
            h.push((variance + capped) / novelty);
            covariance.push(h);
            dictionary.push(input);
        } else {
            system.z.add_scaled(h, error.conj() * (variance + noise).recip());
            covariance.update(1.0, 0.0, h, (variance + noise).recip());
        }
        solution.invalidate_cache();
        Ok(mean)
    }

    fn learn_block(&mut self, inputs: &Inputs<T>, targets: &[T], predictions: &mut Vec<T>) -> Result<()> {
        // The number of samples since the last new centre estimates the number before the next.
        let mut run_length = LANES;
        while predictions.len() < targets.len() {
            let start = predictions.len();
            let (centre_count, end) = (
                self.posterior.dictionary.len(),
                targets.len().min(start + (2 * run_length).next_multiple_of(LANES).min(MAX_GROUP_SIZE)),
            );
            if centre_count >= MIN_BLOCK_CENTRES && run_length >= 3 && end - start >= 3 {
                let group = &inputs.as_flat()[start * inputs.dimension()..end * inputs.dimension()];
                run_length += self.learn_run(group, &targets[start..end], predictions)?;
                if predictions.len() == end {
                    continue;
                }
            }
            let next = predictions.len();
            predictions.push(self.learn_sample(inputs.row(next), targets[next])?);
            run_length = if self.posterior.dictionary.len() > centre_count { run_length / 2 } else { run_length + 1 };
        }
        Ok(())
    }

    fn get_coefficients(&self) -> &Vector {
        self.posterior.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.posterior.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    centres: Vec<f64>,
    system: SystemState,
    covariance: Vec<f64>,
}

impl<T: Scalar> Persistent for AldRecursion<T> {
    type State = State;

    fn save_state(&self) -> State {
        let Posterior { dictionary, system, covariance, .. } = &self.posterior;
        State { centres: dictionary.save_centres(), system: SystemState::new(system), covariance: covariance.to_flat() }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.posterior.load_parts(&state.centres, state.system, &state.covariance, self.budget).map(drop)
    }
}
