//! The default filter: robust KRLS-T and robust affine RLS, mixed by their recent errors.
//!
//! The kernel filter is constant away from its centres, and the linear filter follows a trend. A convex
//! mixture of the two is about as accurate as the better one at any time.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::compose::{Mixer, MixerState};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, FORGETTING, MONITOR, REGULARIZATION};
use crate::parameter::{Grid, Parameter, Range};
use crate::recursion::{
    KernelTracker, KernelTrackerState, Recursion, RobustLeastSquares, RobustLeastSquaresState, TrackerSettings,
};
use crate::state::Persistent;
use crate::{Forecast, Result, Scalar};

const CUTOFF: Parameter = Parameter::new("cutoff", Range::NonNegative)
    .with_default("auto")
    .with_grid(Grid::listed(&[0.0, 3.0]).with_robust_index(1));

pub(crate) const EXTRAPOLATE: Parameter = Parameter::new("extrapolate", Range::Flag).with_default("true");

const AGILITY: Parameter = Parameter::new("agility", Range::Share)
    .with_default("0")
    .with_grid(Grid::listed(&[0.0, 2e-5, 2e-3]))
    .with_explicit_tuning();

algorithm! {
    /// The filter recommended for real streams: [`RobustKrlsT`](crate::RobustKrlsT) mixed with a robust linear filter.
    ///
    /// Its parameters tune themselves unless you set them. [`FilterSpec::recommended`](crate::FilterSpec::recommended)
    /// is the same filter with its width and scaling chosen too.
    pub struct Tracker {
        /// The noise variance λ, relative to the signal's power.
        regularization: f64 = REGULARIZATION.with_default("auto"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("auto"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("auto").with_grid(Grid::listed(&[100.0, 200.0, 400.0, 800.0]).with_model_size()),
        /// Errors beyond this many predicted standard deviations lose weight; 0 weights all samples equally.
        cutoff: f64 = CUTOFF,
        /// The maximum of 1 − γ while the errors are correlated; 0 keeps γ constant.
        agility: f64 = AGILITY,
        /// Whether the kernel filter tends to its value at the nearest centre, and not to zero, away from the centres; `false` by default at a horizon above 1.
        extrapolate: bool = EXTRAPOLATE,
        /// The forgetting factor of the linear filter.
        linear_forgetting: f64 = Parameter::new("linear-forgetting", Range::Factor).with_default("0.9999"),
        /// The forgetting factor of the mixing weight.
        mixer_forgetting: f64 = Parameter::new("mixer-forgetting", Range::Factor).with_default("0.999"),
    }
    name: "tracker",
    summary: "robust-krls-t and a robust linear filter, mixed by their recent errors",
    takes: [kernel],
    overrides: [MONITOR.with_default("true")],
}

impl Algorithm for Tracker {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(TrackerRecursion {
            kernel: self.create_kernel_filter(&context, self.extrapolate)?,
            linear: RobustLeastSquares::new::<T>(context.dimension, self.linear_forgetting),
            mixer: Mixer::new(self.mixer_forgetting),
        }))
    }

    /// The linear filter would mask poor kernel settings for as long as the data is nearly linear, and extrapolation
    /// would mask a width that is too small.
    fn create_tuning_proxy<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(self.create_kernel_filter(&context, false)?))
    }
}

impl Tracker {
    fn create_kernel_filter<T: Scalar>(&self, context: &Context<T>, extrapolates: bool) -> Result<KernelTracker<T>> {
        let Self { regularization: noise_variance, forgetting, budget, cutoff, agility, .. } = *self;
        let settings = TrackerSettings { noise_variance, forgetting, budget, cutoff, agility, extrapolates };
        Ok(KernelTracker::new(context.create_definite_dictionary()?, context.weighting.clone(), settings))
    }
}

#[derive(Clone)]
struct TrackerRecursion<T> {
    kernel: KernelTracker<T>,
    linear: RobustLeastSquares,
    mixer: Mixer,
}

impl<T: Scalar> Recursion<T> for TrackerRecursion<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let (linear_prediction, leverage) = self.linear.project_input(input)?;
        let (kernel_prediction, kernel_weight) = self.kernel.learn_weighted_sample(input, target)?;
        let prediction = self.mixer.mix_predictions(linear_prediction, kernel_prediction);

        let squared_error = (target - linear_prediction).norm_sqr();
        let weights = self.kernel.compute_weights(target, squared_error, 1.0 + leverage, &self.linear.errors);
        self.linear.learn_target(target, squared_error, leverage, weights);
        // An outlier has a low weight in both filters. A large error in only one is evidence against that one.
        let weight = (weights.noise_weight * kernel_weight).sqrt();
        self.mixer.learn_sample(linear_prediction, kernel_prediction, target, weight);
        Ok(prediction)
    }

    fn compute_prediction(&self, input: &[T], scratch: &mut Vector) -> T {
        let linear_prediction = self.linear.compute_prediction(input, scratch);
        self.mixer.mix_predictions(linear_prediction, self.kernel.compute_prediction(input, scratch))
    }

    fn compute_forecast(&self, input: &[T], scratch: &mut [Vector; 2]) -> Option<Forecast<T>> {
        let kernel = self.kernel.compute_forecast(input, scratch)?;
        let (mean, variance) = self.linear.compute_forecast(input, &mut scratch[0]);
        let (mean, variance) =
            (self.mixer.mix_predictions(mean, kernel.mean), self.mixer.mix_predictions(variance, kernel.variance));
        Some(Forecast { mean, variance, ..kernel })
    }

    fn get_coefficients(&self) -> &Vector {
        self.kernel.get_coefficients()
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        self.kernel.get_dictionary()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    kernel: KernelTrackerState,
    linear: RobustLeastSquaresState,
    mixer: MixerState,
}

impl<T: Scalar> Persistent for TrackerRecursion<T> {
    type State = State;

    fn save_state(&self) -> State {
        State { kernel: self.kernel.save_state(), linear: self.linear.save_state(), mixer: self.mixer.save_state() }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        self.kernel.load_state(state.kernel)?;
        self.linear.load_state(state.linear)?;
        self.mixer.load_state(state.mixer)
    }
}
