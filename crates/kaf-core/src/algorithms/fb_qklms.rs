//! Fixed-budget quantized KLMS, of Zhao, Chen, Zhu and Príncipe.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::Dictionary;
use crate::numerics::Vector;
use crate::parameter::common::{BUDGET, FORGETTING, RADIUS, STEP};
use crate::recursion::{Expansion, ExpansionState, GradientStep, Recursion};
use crate::state::{Persistent, load_vector};
use crate::{Result, Scalar};

algorithm! {
    /// [`QuantizedKlms`](crate::QuantizedKlms) that, to add a centre at the budget, first drops the centre of least
    /// significance |aᵢ| Σⱼ |Kᵢⱼ| nⱼ and recomputes the error.
    ///
    /// After each update the counts fade, n ← γn, and that of the updated centre gains 1. A sample costs O(m) for m
    /// centres. Source: <https://doi.org/10.1016/j.sigpro.2013.02.012>.
    pub struct FbQklms {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// An input within this distance of a centre updates that centre.
        radius: f64 = RADIUS,
        /// The forgetting factor γ of the counts; 1 forgets nothing.
        forgetting: f64 = FORGETTING.with_default("0.999").with_explicit_tuning(),
        /// The maximum number of centres.
        budget: usize = BUDGET.with_default("500"),
    }
    name: "fb-qklms",
    summary: "quantized kernel LMS that drops its least significant centre",
    takes: [kernel, criterion],
}

impl Algorithm for FbQklms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        Ok(Box::new(PrunedQuantizer {
            expansion: Expansion::new(context.create_dictionary()?, self.budget),
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            radius: self.radius,
            forgetting: self.forgetting,
            counts: Vector::new(1),
            densities: Vector::new(1),
            scratch: Vector::new(1),
        }))
    }
}

#[derive(Clone)]
struct PrunedQuantizer<T> {
    expansion: Expansion<T>,
    gradient: GradientStep,
    radius: f64,
    forgetting: f64,
    /// n.
    counts: Vector,
    /// Σⱼ |Kᵢⱼ| nⱼ.
    densities: Vector,
    scratch: Vector,
}

impl<T: Scalar> PrunedQuantizer<T> {
    /// Adds `change` to the count of a centre, and leaves the magnitudes of its kernel row in `scratch`.
    fn add_count(&mut self, index: usize, change: f64) {
        self.expansion.dictionary.write_centre_row(index, &mut self.expansion.kernel_row);
        self.scratch.set_magnitudes(&self.expansion.kernel_row);
        self.densities.add_scaled(&self.scratch, change);
        self.counts.reals_mut()[index] += change;
    }

    fn find_least_significant(&mut self) -> usize {
        self.scratch.set_magnitudes(&self.expansion.coefficients);
        self.scratch.multiply_entries(&self.densities);
        self.scratch.find_minimum_index().unwrap_or(0)
    }
}

impl<T: Scalar> Recursion<T> for PrunedQuantizer<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let prediction = self.expansion.predict_sample(input)?;
        self.expansion.complete_kernel_row(input, true)?;
        let nearest = self.expansion.dictionary.find_nearest(input, &mut self.scratch);
        let nearest = nearest.filter(|&(_, squared_distance)| squared_distance <= self.radius * self.radius);
        let removed_index = (nearest.is_none() && self.expansion.is_full()).then(|| self.find_least_significant());
        let Expansion { coefficients, kernel_row, .. } = &mut self.expansion;
        let removed_term = removed_index.map_or(T::ZERO, |i| coefficients.get::<T>(i).conj() * kernel_row.get::<T>(i));
        let update = self.gradient.compute_update(target - prediction + removed_term)?;

        if let Some(index) = removed_index {
            self.add_count(index, -self.counts.reals()[index]);
            self.expansion.remove_term(index);
            self.counts.remove(index);
            self.densities.remove(index);
        }
        self.counts.scale(self.forgetting);
        self.densities.scale(self.forgetting);
        if let Some((index, _)) = nearest {
            self.expansion.coefficients.add_to_entry(index, update);
            self.add_count(index, 1.0);
        } else {
            let index = self.counts.len();
            self.expansion.append_term(input, update);
            self.counts.push(0.0);
            self.densities.push(0.0);
            self.add_count(index, 1.0);
            self.densities.set(index, self.scratch.real_dot(&self.counts));
        }
        Ok(prediction)
    }

    fn get_coefficients(&self) -> &Vector {
        &self.expansion.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.expansion.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    centres: Vec<f64>,
    coefficients: Vec<f64>,
    counts: Vec<f64>,
    densities: Vec<f64>,
}

impl<T: Scalar> Persistent for PrunedQuantizer<T> {
    type State = State;

    fn save_state(&self) -> State {
        let ExpansionState { centres, coefficients } = self.expansion.save_state();
        State { centres, coefficients, counts: self.counts.to_flat(), densities: self.densities.to_flat() }
    }

    fn load_state(&mut self, State { centres, coefficients, counts, densities }: State) -> Result<()> {
        self.expansion.load_state(ExpansionState { centres, coefficients })?;
        self.counts = load_vector("counts", &counts, 1, self.expansion.dictionary.len())?;
        self.densities = load_vector("densities", &densities, 1, self.counts.len())?;
        Ok(())
    }
}
