//! Multikernel NLMS with projections in L², of Ohnishi and Yukawa.

use serde::{Deserialize, Serialize};

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::features::{Dictionary, GaussianAtoms};
use crate::numerics::Vector;
use crate::parameter::common::{STEP, UPDATE_COUNT, WIDTH_FACTOR, WIDTHS, WINDOW};
use crate::parameter::{Parameter, Range};
use crate::recursion::{AtomProjection, GradientStep, Recursion};
use crate::state::{Persistent, load_rows, load_vector, validate_field, validate_length};
use crate::validation::require_bounded;
use crate::{Error, Result, Scalar, Value};

algorithm! {
    /// Multikernel NLMS in L². An atom is a centre with one of the widths, and N(x, s) is the Gaussian density of
    /// variance s on the real parts of x.
    ///
    /// ```text
    /// kⱼ = N(u − uⱼ, σⱼ²)    Gᵢⱼ = N(uᵢ − uⱼ, σᵢ² + σⱼ²)
    /// z  = (cG + (1 − c)I)⁻¹k               on the s atoms of largest kⱼ/√Gⱼⱼ
    /// α  ← α + μ S(e, ρ) z/(ε + kᵀz)        S(e, ρ) reduces the magnitude of e by ρ, or to 0
    /// ```
    ///
    /// The input becomes an atom at the first width for which no Gᵢⱼ/√(GᵢᵢGⱼⱼ) exceeds that width's coherence.
    /// A sample costs O(sm + s³) for m atoms. Source: Ohnishi and Yukawa, EUSIPCO 2017.
    pub struct L2MkNlms {
        /// The common factor of the `widths`.
        width: f64 = WIDTH_FACTOR,
        /// The widths in the order in which they are tried, as multiples of `width`.
        widths: Vec<f64> = WIDTHS.with_default("1,0.5"),
        /// The maximum coherence of a new atom: one value for each width, or one for all.
        coherences: Vec<f64> = Parameter::new("coherences", Range::Numbers).with_default("0.95"),
        /// Widths after the first are tried only if |e|² exceeds this multiple of |y|².
        novelty: f64 = Parameter::new("novelty", Range::NonNegative).with_default("0.3"),
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// The number s of coefficients that each sample changes.
        update_count: usize = UPDATE_COUNT,
        /// The share c of the Gram matrix in the metric.
        gram_weight: f64 = Parameter::new("gram-weight", Range::Share).with_default("0.999"),
        /// The error ρ below which nothing is learned.
        tolerance: f64 = Parameter::new("tolerance", Range::NonNegative).with_default("0").with_units(),
        /// The ε added to the normalising term.
        regularization: f64 = Parameter::new("regularization", Range::NonNegative).with_default("0").with_units(),
        /// The number of latest atoms that are kept.
        window: usize = WINDOW.with_default("1000"),
    }
    name: "l2-mk-nlms",
    summary: "normalised LMS on Gaussians of several widths, with projections in L2",
    takes: [criterion],
}

impl Algorithm for L2MkNlms {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let Self { coherences, gram_weight, .. } = self;
        if ![1, self.widths.len()].contains(&coherences.len()) || coherences.iter().any(|c| !(0.0..=1.0).contains(c)) {
            let (value, expected) =
                (Value::from(coherences.clone()).to_string(), "from 0 to 1: one value, or one for each width");
            return Err(Error::Parameter { name: "coherences", value, expected: expected.into() });
        }
        let widths = self.widths.iter().map(|factor| WIDTH_FACTOR.validate_number(factor * self.width));
        let atoms = GaussianAtoms::new(context.create_dictionary()?, widths.collect::<Result<_>>()?);
        Ok(Box::new(AtomGradient {
            settings: self.clone(),
            projection: AtomProjection::new(&atoms, *gram_weight, self.update_count, self.regularization),
            log_coherences: coherences.iter().cycle().take(self.widths.len()).map(|coherence| coherence.ln()).collect(),
            atoms,
            coefficients: Vector::new(T::PARTS),
            gradient: GradientStep { step: self.step, weighting: context.weighting },
            scratch: [const { Vector::new(1) }; 3],
        }))
    }
}

#[derive(Clone)]
struct AtomGradient<T> {
    settings: L2MkNlms,
    projection: AtomProjection,
    log_coherences: Vec<f64>,
    atoms: GaussianAtoms<T>,
    /// Those of Gaussians of height 1.
    coefficients: Vector,
    gradient: GradientStep,
    scratch: [Vector; 3],
}

impl<T: Scalar> Recursion<T> for AtomGradient<T> {
    fn learn_sample(&mut self, input: &[T], target: T) -> Result<T> {
        let Self { settings, projection, log_coherences, atoms, coefficients, gradient, scratch } = self;
        let [squared_distances, exponents, values] = scratch;
        atoms.dictionary.write_squared_distances(input, squared_distances);
        exponents.copy_from(squared_distances);
        atoms.convert_to_exponents(exponents);
        values.copy_from(exponents);
        values.exponentiate_entries();
        let prediction = require_bounded("prediction", values.dot::<T>(coefficients).conj())?;

        let mut error = target - prediction;
        let width_count =
            if error.norm_sqr() > settings.novelty * prediction.norm_sqr() { log_coherences.len() } else { 1 };
        let novel_width =
            (0..width_count).find(|&index| atoms.is_novel(index, squared_distances, log_coherences[index]));
        let removes_oldest = novel_width.is_some() && coefficients.len() == settings.window;
        if removes_oldest {
            error += coefficients.get::<T>(0).conj() * values.reals()[0];
        }
        let update = gradient.compute_update(error)? * (1.0 - settings.tolerance / error.norm_sqr().sqrt()).max(0.0);

        if let Some(width_index) = novel_width {
            atoms.dictionary.require_memory()?;
            atoms.push_atom(input, width_index);
            coefficients.push(T::ZERO);
            exponents.push(0.0);
        }
        if removes_oldest {
            atoms.remove_oldest_atom();
            coefficients.remove(0);
            exponents.remove(0);
        }
        projection.add_step(atoms, exponents, update, coefficients);
        Ok(prediction)
    }

    fn compute_prediction(&self, input: &[T], values: &mut Vector) -> T {
        self.atoms.dictionary.write_squared_distances(input, values);
        self.atoms.convert_to_exponents(values);
        values.exponentiate_entries();
        values.dot::<T>(&self.coefficients).conj()
    }

    fn get_coefficients(&self) -> &Vector {
        &self.coefficients
    }

    fn get_dictionary(&self) -> Option<&Dictionary<T>> {
        Some(&self.atoms.dictionary)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct State {
    centres: Vec<f64>,
    width_indices: Vec<usize>,
    coefficients: Vec<f64>,
}

impl<T: Scalar> Persistent for AtomGradient<T> {
    type State = State;

    fn save_state(&self) -> State {
        let (centres, width_indices) = (self.atoms.dictionary.save_centres(), self.atoms.width_indices.clone());
        State { centres, width_indices, coefficients: self.coefficients.to_flat() }
    }

    fn load_state(&mut self, State { centres, width_indices, coefficients }: State) -> Result<()> {
        let dimension = self.atoms.dictionary.dimension();
        let centres = load_rows::<T>("centres", &centres, dimension, self.settings.window)?;
        validate_length("width-indices", width_indices.len(), centres.len() / dimension)?;
        self.coefficients = load_vector("coefficients", &coefficients, T::PARTS, width_indices.len())?;
        for (centre, index) in centres.chunks_exact(dimension).zip(width_indices) {
            validate_field(index < self.atoms.widths.len(), "width-indices", "must be below the number of `widths`")?;
            self.atoms.push_atom(centre, index);
        }
        Ok(())
    }
}
