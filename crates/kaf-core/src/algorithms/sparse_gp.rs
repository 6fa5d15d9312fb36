//! The sparse Gaussian process with a linear term, which `kaf fit` trains.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::criterion::Weighting;
use crate::features::{Dictionary, NystromBasis};
use crate::numerics::{Cholesky, LANES, Vector};
use crate::parameter::common::{BUDGET, FORGETTING, REGULARIZATION};
use crate::parameter::{Parameter, Range};
use crate::recursion::{LazySolution, Recursion, validate_schur_complement};
use crate::scalar::flat;
use crate::state::{Persistent, SystemState, load_rows};
use crate::validation::{require_bounded, require_finite};
use crate::{Result, Scalar};

algorithm! {
    /// RLS on a constant, the real parts x of the input, and the Nyström features v = L⁻¹k of a dictionary whose kernel
    /// matrix is LLᴴ. It is the model that [`fit`](crate::fit) trains.
    ///
    /// ```text
    /// φ = [1, x, v],     y = wᴴφ,           w = R⁻¹r
    /// R ← γR + φφᴴ,      r ← γr + φ d*      from R = λI, below which no pivot fades
    /// ```
    ///
    /// Until the budget is reached, an input becomes a centre if κ(u, u) − vᴴv exceeds the threshold. Its feature counts
    /// as zero in earlier samples. This is the subset of regressors of <https://jmlr.org/papers/v6/quinonero-candela05a.html>.
    pub struct SparseGp {
        /// The noise variance λ, relative to the signal's power.
        regularization: f64 = REGULARIZATION.with_default("0.01"),
        /// The forgetting factor γ; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("1"),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("100"),
        /// The share of κ(u, u) outside the span of the centres above which an input joins them.
        threshold: f64 = Parameter::new("threshold", Range::Factor).with_default("0.01"),
    }
    name: "sparse-gp",
    summary: "sparse Gaussian process with a linear term; the model of `kaf fit`",
    takes: [kernel, criterion],
}

impl Algorithm for SparseGp {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let (basis, affine_count) =
            (NystromBasis::new(context.create_definite_dictionary()?), 1 + context.dimension * T::PARTS);
        let mut system = Cholesky::new(basis.factor.parts(), T::PARTS);
        let reciprocals = vec![self.regularization.sqrt().recip(); affine_count];
        system.restore(&[], &reciprocals, Vector::zeros(T::PARTS, affine_count));
        Ok(Box::new(SparseGpRecursion {
            settings: self.clone(),
            weighting: context.weighting,
            affine_count,
            basis,
            is_first: true,
            system,
            weights: LazySolution::new(),
            coefficients: LazySolution::new(),
            scratch: std::array::from_fn(|_| Vector::new(1)),
        }))
    }
}

#[derive(Clone)]
struct SparseGpRecursion<T> {
    settings: SparseGp,
    weighting: Weighting,
    /// The number of features before v.
    affine_count: usize,
    basis: NystromBasis<T>,
    is_first: bool,
    /// R w = r.
    system: Cholesky,
    weights: LazySolution,
    /// The a of the kernel term aᴴk.
    coefficients: LazySolution,
    scratch: [Vector; 4],
}

impl<T: Scalar> Recursion<T> for SparseGpRecursion<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { settings, affine_count, basis, system, scratch: [v, features, p, fading_factors], .. } = self;
        let (novelty, diagonal) = basis.project_input(input, v);
        let is_novel = validate_schur_complement(novelty, diagonal)? > settings.threshold * diagonal;
        features.set_zeros(system.parts(), system.len());
        [1.0].iter().chain(flat(input)).enumerate().for_each(|(index, &value)| features.set(index, value));
        (0..v.len()).for_each(|index| features.set_entry(*affine_count + index, v.entry(index)));
        p.copy_from(features);
        system.solve(p);
        require_finite("gain", 1e4 * (p.norm_sqr() + diagonal / settings.regularization) / settings.forgetting)?;
        let prediction = require_bounded("prediction", system.predict(p))?;
        let weight = self.weighting.compute_least_squares_weight(self.is_first, (target - prediction).norm_sqr())?;

        let prior_pivot = settings.regularization.sqrt();
        if is_novel && v.len() < settings.budget {
            system.require_memory(1, 2)?;
            basis.push_centre(input, v);
            let feature: f64 = v.get(v.len() - 1);
            fading_factors.set_zeros(system.parts(), system.len());
            system.push(fading_factors, prior_pivot, T::ZERO);
            features.push(feature);
            p.push(feature / prior_pivot);
        }
        // Without the floor, the gain would grow without bound where the input no longer goes.
        fading_factors.assign(1, system.reciprocals());
        // The update divides by whole lines of factors.
        fading_factors.resize(system.len().next_multiple_of(LANES));
        for factor in fading_factors.reals_mut() {
            *factor = (*factor * prior_pivot).clamp(settings.forgetting.sqrt(), 1.0);
        }
        let fading_factors = (settings.forgetting < 1.0).then_some(&*fading_factors);
        system.add_equation(features, p, target.conj(), weight.recip().clamp(1e-100, 1e280), fading_factors);
        self.is_first = false;
        self.weights.invalidate_cache();
        self.coefficients.invalidate_cache();
        Ok(prediction)
    }

    fn compute_prediction(&self, input: &[T], k: &mut Vector) -> T {
        let terms = self.weights.get(&self.system).iter::<T>().zip([1.0].iter().chain(flat(input)));
        let affine_term = terms.fold(T::ZERO, |sum, (weight, &value)| sum + weight * value).conj();
        affine_term + self.basis.dictionary.evaluate_expansion(self.get_coefficients(), input, k)
    }

    fn get_coefficients(&self) -> &Vector {
        self.coefficients.get_or_write(|a| {
            let weights = self.weights.get(&self.system);
            a.set_zeros(T::PARTS, self.basis.dictionary.len());
            (0..a.len()).for_each(|index| a.set_entry(index, weights.entry(self.affine_count + index)));
            self.basis.factor.solve_adjoint(a, None);
        })
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.basis.dictionary)
    }
}

/// L is not saved, because the centres determine it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SparseGpState {
    pub centres: Vec<f64>,
    pub system: SystemState,
}

impl<T: Scalar> Persistent for SparseGpRecursion<T> {
    type State = SparseGpState;

    fn save_state(&self) -> SparseGpState {
        SparseGpState { centres: self.basis.dictionary.save_centres(), system: SystemState::new(&self.system) }
    }

    fn load_state(&mut self, state: SparseGpState) -> Result<()> {
        let dimension = self.basis.dictionary.dimension();
        let centres: Vec<T> = load_rows("centres", &state.centres, dimension, self.settings.budget)?;
        state.system.load_into(&mut self.system, self.affine_count + centres.len() / dimension)?;
        self.basis.extend_centres(&centres);
        self.is_first = false;
        Ok(())
    }
}
