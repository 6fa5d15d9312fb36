//! Extended KRLS, of Liu, Park, Wang and Príncipe.
//!
//! The prior variance vᵢ overflows or underflows on a long stream. So sample i is scaled by 1/√vᵢ, which leaves the
//! system of KRLS with the kernel values ρᵢⱼκ(uᵢ,uⱼ), for correlations ρ ≤ 1, and the regulariser δᵢ = γⁱ/vᵢ.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::Grid;
use crate::parameter::common::{
    MATRIX_CAPACITY, OPTIONAL_WINDOW, PROCESS_NOISE, REGULARIZATION, REGULARIZER_FORGETTING, TRANSITION,
};
use crate::recursion::{KernelSystem, Recursion, Ridge};
use crate::sparsification::SizeLimit;
use crate::state::{Persistent, SystemState, load_vector, validate_positive};
use crate::{Result, Scalar};

algorithm! {
    /// Extended kernel RLS: a Kalman filter on φ(u), whose state follows w ← aw + noise.
    ///
    /// ```text
    /// v₁  = 1/λ        vᵢ₊₁ = a²vᵢ + γⁱq
    /// Cᵢⱼ = aⁱ⁻ʲ vⱼ κ(uᵢ,uⱼ)                for i ≥ j, and Hermitian
    /// y*  = Cₙ (C + diag γⁱ)⁻¹ d*           over the samples before n
    /// ```
    ///
    /// With a = 1 and q = 0 it is [`Krls`](crate::Krls). A sample costs O(n²).
    /// Source: <https://doi.org/10.1109/TSP.2009.2022007>.
    pub struct ExKrls {
        /// The regulariser λ.
        regularization: f64 = REGULARIZATION.with_default("0.1"),
        /// The state transition factor a; 1 is a random walk.
        transition: f64 = TRANSITION,
        /// The variance q of the process noise, relative to that of the measurement noise.
        process_noise: f64 = PROCESS_NOISE.with_default("0.001").with_grid(Grid::geometric(1e-3, 10.0, 3, 4)),
        /// The factor γ that fades both noise variances; 1 keeps them constant.
        forgetting: f64 = REGULARIZER_FORGETTING,
        /// The number of latest samples that are kept; `none` keeps all.
        window: Option<usize> = OPTIONAL_WINDOW,
        /// The maximum number of samples without a window; one more is an error.
        capacity: usize = MATRIX_CAPACITY,
    }
    name: "ex-krls",
    summary: "extended kernel RLS, a Kalman filter in the kernel's feature space",
    takes: [kernel, criterion],
}

impl Algorithm for ExKrls {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let mut ridge = Ridge::new(context.weighting.clone(), self.regularization, 1.0);
        ridge.faded_regularization *= self.forgetting;
        let model = KernelSystem::new(context.create_definite_dictionary()?, ridge);
        let limit = SizeLimit::new(self.window, self.capacity);
        Ok(Box::new(KernelKalman { settings: self.clone(), limit, model, correlations: Vector::new(1) }))
    }
}

#[derive(Clone)]
struct KernelKalman<T> {
    settings: ExKrls,
    limit: SizeLimit,
    /// Its regulariser is the δ of the next sample.
    model: KernelSystem<T>,
    /// ρ between the next sample and each centre.
    correlations: Vector,
}

impl<T: Scalar> Recursion<T> for KernelKalman<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { settings: ExKrls { transition, process_noise, forgetting, .. }, limit, model, correlations } = self;
        let is_full = limit.requires_removal(model.dictionary.len())?;
        model.dictionary.write_kernel_row(input, &mut model.v);
        model.v.multiply_entries(correlations);
        let prediction = model.learn_kernel_row(input, target, is_full)?;
        if is_full {
            correlations.remove(0);
        }
        correlations.push(1.0);

        let delta = &mut model.ridge.faded_regularization;
        let variance_ratio = *transition * *transition + *process_noise * *delta;
        *delta = (*forgetting * *delta / variance_ratio).clamp(1e-100, 1e100);
        correlations.scale(*transition / variance_ratio.sqrt());
        model.system.z.scale(variance_ratio.sqrt());
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        self.model.solution.get_adjusted(&self.model.system, |solution| solution.multiply_entries(&self.correlations))
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.model.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct State {
    centres: Vec<f64>,
    system: SystemState,
    correlations: Vec<f64>,
    faded_regularization: f64,
}

impl<T: Scalar> Persistent for KernelKalman<T> {
    type State = State;

    fn save_state(&self) -> State {
        State {
            centres: self.model.dictionary.save_centres(),
            system: SystemState::new(&self.model.system),
            correlations: self.correlations.to_flat(),
            faded_regularization: self.model.ridge.faded_regularization,
        }
    }

    fn load_state(&mut self, state: State) -> Result<()> {
        let centre_count = self.model.load_equations(&state.centres, state.system, self.limit.get_max_size())?;
        self.correlations = load_vector("correlations", &state.correlations, 1, centre_count)?;
        self.model.ridge.faded_regularization = state.faded_regularization;
        validate_positive("faded-regularization", &[state.faded_regularization], 1)
    }
}
