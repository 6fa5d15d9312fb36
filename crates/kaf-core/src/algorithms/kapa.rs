//! KAPA, of Liu and Príncipe.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::numerics::Vector;
use crate::parameter::common::{GRADIENT_CAPACITY, OPTIONAL_WINDOW, ORDER, STEP};
use crate::parameter::{Parameter, Range};
use crate::recursion::{
    GradientStep, IncrementRule, MultiSampleGradient, MultiSampleSettings, RecentSamples, SmallSystem,
};
use crate::sparsification::SizeLimit;
use crate::{Result, Scalar};

algorithm! {
    /// The kernel affine projection algorithm: each input becomes a centre, and the errors e of the latest p samples
    /// change their coefficients.
    ///
    /// ```text
    /// a ← (1 − μλ) a + μ e*                 or, if normalized, with the kernel matrix G of those samples,
    /// a ← (1 − μλ) a + μ (G + εI)⁻¹ e*
    /// ```
    ///
    /// A sample costs O(n + p²), or O(n + p³) if normalized. Source: <https://doi.org/10.1155/2008/784292>.
    pub struct Kapa {
        /// The step size μ.
        step: f64 = STEP.with_default("0.05"),
        /// Coefficients shrink by 1 − μλ at each sample.
        regularization: f64 = Parameter::new("regularization", Range::NonNegative).with_default("0").with_units(),
        /// The number p of latest samples in each update.
        order: usize = ORDER.with_default("10"),
        /// Whether the errors are multiplied by (G + εI)⁻¹.
        normalized: bool = Parameter::new("normalized", Range::Flag).with_default("false"),
        /// The ε of the normalized form.
        epsilon: f64 = Parameter::new("epsilon", Range::Positive).with_default("0.1"),
        /// The number of latest samples that are kept; `none` keeps all.
        window: Option<usize> = OPTIONAL_WINDOW,
        /// The maximum number of samples without a window; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "kapa",
    summary: "kernel affine projection with a centre for every sample",
    takes: [kernel, criterion],
}

impl Algorithm for Kapa {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let dictionary =
            if self.normalized { context.create_definite_dictionary() } else { context.create_dictionary() }?;
        let gradient = GradientStep { step: self.step, weighting: context.weighting };
        let (decay, limit) = (gradient.compute_decay(self.regularization)?, SizeLimit::new(self.window, self.capacity));
        let rule = AffineRule {
            gradient,
            epsilon: self.normalized.then_some(self.epsilon),
            system: SmallSystem::new(dictionary.kernel.get_part_count(), T::PARTS),
        };
        let settings = MultiSampleSettings { order: self.order, limit, decay, max_norm: None };
        Ok(Box::new(MultiSampleGradient::new(dictionary, rule, settings)?))
    }
}

#[derive(Clone)]
struct AffineRule {
    gradient: GradientStep,
    epsilon: Option<f64>,
    system: SmallSystem,
}

impl<T: Scalar> IncrementRule<T> for AffineRule {
    fn write_increments(&mut self, samples: RecentSamples<T>, increments: &mut Vector) -> Result<()> {
        for &error in samples.errors {
            increments.push(self.gradient.compute_update(error)?);
        }
        if let Some(epsilon) = self.epsilon.filter(|_| !samples.is_first) {
            self.system.clear_equations();
            for (column, update) in samples.gram.iter().zip(increments.iter::<T>()) {
                self.system.column.copy_from(column);
                self.system.append_equation(update, epsilon);
            }
            increments.copy_from(self.system.solve());
        }
        Ok(())
    }
}
