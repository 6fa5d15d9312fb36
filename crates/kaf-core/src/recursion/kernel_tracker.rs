//! The recursion of KRLS-T and of its robust form: a Kalman filter on a [`Posterior`].
//!
//! Each sample forgets towards the prior, becomes a centre, and conditions the posterior. Over
//! budget, the centre with the least pruning error is marginalised out.

use serde::{Deserialize, Serialize};

use super::extrapolation::Extrapolation;
use super::robust_variance::{RobustVarianceEstimator, VarianceState};
use super::sample_weights::{RobustWeighting, SampleWeights};
use super::variable_forgetting::{ForgettingState, VariableForgetting};
use super::{Posterior, Projection, Recursion, validate_schur_complement};
use crate::criterion::Weighting;
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::sparsification::Pruning;
use crate::state::{Persistent, SystemState, load_optional};
use crate::validation::{require_bounded, require_finite};
use crate::{Forecast, Result, Scalar};

#[derive(Clone, Copy)]
pub(crate) struct TrackerSettings {
    /// λ.
    pub noise_variance: f64,
    pub forgetting: f64,
    pub budget: usize,
    /// The threshold of the robust weights in standard deviations, or 0 for none.
    pub cutoff: f64,
    /// The maximum rate of [`VariableForgetting`], or 0 for none.
    pub agility: f64,
    /// Whether predictions use [`Extrapolation`], if the kernel allows it.
    pub extrapolates: bool,
}

#[derive(Clone)]
pub(crate) struct KernelTracker<T> {
    settings: TrackerSettings,
    posterior: Posterior<T>,
    pruning: Pruning,
    weighting: Weighting,
    /// The mean of |e|² over its predicted variance, which is the signal's power.
    errors: RobustVarianceEstimator,
    robust_weighting: Option<RobustWeighting>,
    variable_forgetting: Option<VariableForgetting>,
    extrapolation: Option<Extrapolation>,
    scratch: [Vector; 2],
    /// Scratch space for the extrapolation.
    distances: Vector,
}

impl<T: Scalar> KernelTracker<T> {
    pub fn new(dictionary: Dictionary<T>, weighting: Weighting, settings: TrackerSettings) -> Self {
        let TrackerSettings { noise_variance, cutoff, agility, extrapolates, .. } = settings;
        Self {
            settings,
            extrapolation: (extrapolates && dictionary.kernel.is_radial()).then(|| Extrapolation::new(0)),
            posterior: Posterior::new(dictionary),
            pruning: Pruning::new(),
            weighting,
            errors: RobustVarianceEstimator::new(T::DOMAIN),
            robust_weighting: (cutoff > 0.0).then(|| RobustWeighting::new(T::DOMAIN, cutoff)),
            variable_forgetting: (agility > 0.0).then(|| VariableForgetting::new::<T>(noise_variance, agility)),
            scratch: [Vector::new(1), Vector::new(1)],
            distances: Vector::new(1),
        }
    }

    /// Computes κ(u, u), with the jitter that keeps K well conditioned.
    fn compute_diagonal(&self, input: &[T]) -> f64 {
        let diagonal = self.posterior.dictionary.kernel.compute_diagonal(input);
        diagonal + (1e-12 * diagonal).max(1e-6)
    }

    /// Returns the γ of P ← γP + (1 − γ)I. Variable forgetting acts on P only: shrinking the mean would add lag.
    fn get_covariance_forgetting(&self) -> f64 {
        self.variable_forgetting.as_ref().map_or(1.0, |variable| 1.0 - variable.rate).min(self.settings.forgetting)
    }

    /// Computes vᴴPv after forgetting.
    fn compute_faded_variance(&self, projection: &Projection<T>) -> f64 {
        let gamma = self.get_covariance_forgetting();
        gamma * projection.variance + (1.0 - gamma) * projection.explained_variance
    }

    /// See [`RobustWeighting::compute_weights`].
    pub fn compute_weights(
        &self,
        target: T,
        squared_error: f64,
        variance: f64,
        errors: &RobustVarianceEstimator,
    ) -> SampleWeights {
        let compute =
            |robust: &RobustWeighting| robust.compute_weights(target.norm_sqr(), squared_error, variance, errors);
        self.robust_weighting.as_ref().map_or(SampleWeights::UNIT, compute)
    }

    /// Learns a sample, and returns its a-priori prediction and its noise weight.
    pub fn learn_weighted_sample(&mut self, input: &[T], target: T) -> Result<(T, f64)> {
        let TrackerSettings { noise_variance, forgetting, budget, .. } = self.settings;
        let (centre_count, gamma) = (self.posterior.dictionary.len(), self.get_covariance_forgetting());
        self.posterior.require_memory()?;
        let (diagonal, projection) =
            (self.compute_diagonal(input), self.posterior.project_input(input, &mut self.scratch));
        let offset = self.extrapolation.as_ref().map_or(T::ZERO, |extrapolation| {
            extrapolation.compute_projection_offset(&self.posterior, input, &self.scratch[0], &mut self.distances)
        });
        let novelty =
            validate_schur_complement(diagonal - projection.explained_variance, diagonal)?.max(1e-14 * diagonal);
        let variance = require_finite("variance", self.compute_faded_variance(&projection) + novelty)?;
        let prediction = require_bounded("prediction", projection.mean)?;
        let weight =
            self.weighting.compute_least_squares_weight(centre_count == 0, (target - prediction).norm_sqr())?;

        let error = target - prediction * forgetting.sqrt();
        let SampleWeights { noise_weight, innovation_weight } =
            self.compute_weights(target, error.norm_sqr(), variance + noise_variance, &self.errors);
        self.robust_weighting.iter_mut().for_each(|robust| robust.targets.add_square(target.norm_sqr()));
        self.errors.add_square(error.norm_sqr() / (variance + noise_variance));
        let innovation_variance = ((variance + noise_variance / weight / noise_weight) / innovation_weight).min(1e280);

        let Posterior { dictionary, system, covariance, solution } = &mut self.posterior;
        let [v, h] = &mut self.scratch;
        if gamma < 1.0 {
            system.z.scale(forgetting.sqrt());
            h.scale(gamma);
            h.add_scaled(v, 1.0 - gamma);
        }
        // A down-weighted sample at most doubles the posterior variance at its input, and never past the prior.
        // One outlier is then harmless, and a region where the model is wrong is not rejected permanently.
        let covariance_inflation = match noise_weight {
            ..1.0 => (1.0 - noise_weight) * (1.0 - (h.norm_sqr() + novelty) / variance).max(0.0),
            _ => 0.0,
        };
        let gain =
            innovation_variance.recip() - covariance_inflation * (variance.recip() - innovation_variance.recip());
        covariance.update(gamma, 1.0 - gamma, h, gain);

        // The new centre is a new coordinate with the prior N(0, 1), observed through √δ.
        system.push(v, novelty.sqrt(), T::ZERO);
        h.push(novelty.sqrt());
        system.z.add_scaled(h, error.conj() * innovation_variance.recip());
        solution.invalidate_cache();
        if let Some(variable) = &mut self.variable_forgetting {
            variable.add_error(v, h, innovation_variance, error, &self.errors);
        }

        let removed_index = self.pruning.admit_centre(system, budget, None);
        if removed_index == Some(centre_count) {
            self.variable_forgetting.iter_mut().for_each(|variable| variable.trend.resize(centre_count));
            return Ok((prediction + offset, noise_weight));
        }
        h.scale(-gain * novelty.sqrt());
        h.set(centre_count, 1.0 - gain * novelty);
        covariance.push(h);
        if let Some(index) = removed_index {
            covariance.remove(index, system);
            dictionary.remove(index);
            self.variable_forgetting.iter_mut().for_each(|variable| system.remove_from(index, &mut variable.trend));
        }
        if let Some(extrapolation) = &mut self.extrapolation {
            extrapolation.update_centres(system, v, novelty.sqrt(), removed_index);
        }
        dictionary.push(input);
        Ok((prediction + offset, noise_weight))
    }
}

impl<T: Scalar> Recursion<T> for KernelTracker<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        self.learn_weighted_sample(input, target).map(|(prediction, _)| prediction)
    }

    fn compute_prediction(&self, input: &[T], k: &mut Vector) -> T {
        let mean = self.posterior.dictionary.evaluate_expansion(self.get_coefficients(), input, k);
        let extrapolation = self.extrapolation.as_ref();
        extrapolation.map_or(mean, |extrapolation| mean + extrapolation.compute_row_offset(&self.posterior, input, k))
    }

    fn compute_forecast(&self, input: &[T], scratch: &mut [Vector; 2]) -> Option<Forecast<T>> {
        let projection = self.posterior.project_input(input, scratch);
        let novelty = (self.compute_diagonal(input) - projection.explained_variance).abs();
        let variance = self.compute_faded_variance(&projection) + novelty + self.settings.noise_variance;
        let signal_power = self.errors.variance;
        let [v, distances] = scratch;
        let offset = self.extrapolation.as_ref().map_or(T::ZERO, |extrapolation| {
            extrapolation.compute_projection_offset(&self.posterior, input, v, distances)
        });
        Some(Forecast { mean: projection.mean + offset, variance: variance * signal_power, signal_power })
    }

    fn get_coefficients(&self) -> &Vector {
        self.posterior.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.posterior.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct KernelTrackerState {
    centres: Vec<f64>,
    system: SystemState,
    covariance: Vec<f64>,
    inverse_diagonal: Vec<f64>,
    errors: VarianceState,
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<VarianceState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    variable_forgetting: Option<ForgettingState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extrapolation: Option<Vec<f64>>,
}

impl<T: Scalar> Persistent for KernelTracker<T> {
    type State = KernelTrackerState;

    fn save_state(&self) -> KernelTrackerState {
        KernelTrackerState {
            centres: self.posterior.dictionary.save_centres(),
            system: SystemState::new(&self.posterior.system),
            covariance: self.posterior.covariance.to_flat(),
            inverse_diagonal: self.pruning.save_inverse_diagonal(),
            errors: self.errors.save_state(),
            targets: self.robust_weighting.as_ref().map(|robust| robust.targets.save_state()),
            variable_forgetting: self.variable_forgetting.as_ref().map(Persistent::save_state),
            extrapolation: self.extrapolation.as_ref().map(Persistent::save_state),
        }
    }

    fn load_state(&mut self, state: KernelTrackerState) -> Result<()> {
        let centre_count =
            self.posterior.load_parts(&state.centres, state.system, &state.covariance, self.settings.budget)?;
        self.pruning.load_inverse_diagonal(&state.inverse_diagonal, centre_count)?;
        self.errors.load_state(state.errors)?;
        load_optional("targets", self.robust_weighting.as_mut().map(|robust| &mut robust.targets), state.targets)?;
        self.variable_forgetting.iter_mut().for_each(|variable| variable.trend.resize(centre_count));
        self.extrapolation = self.extrapolation.take().map(|_| Extrapolation::new(centre_count));
        load_optional("extrapolation", self.extrapolation.as_mut(), state.extrapolation)?;
        load_optional("variable-forgetting", self.variable_forgetting.as_mut(), state.variable_forgetting)
    }
}
