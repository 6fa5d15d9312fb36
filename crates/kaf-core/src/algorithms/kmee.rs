//! Kernel minimum error entropy, after Chen, Yuan, Zheng and Príncipe.

use super::{Algorithm, BoxedRecursion, Context, algorithm};
use crate::numerics::Vector;
use crate::parameter::common::{BANDWIDTH, GRADIENT_CAPACITY, OMEGA, OPTIONAL_WINDOW, ORDER, STEP};
use crate::recursion::{IncrementRule, MultiSampleGradient, MultiSampleSettings, RecentSamples};
use crate::sparsification::SizeLimit;
use crate::{Result, Scalar};

algorithm! {
    /// Kernel minimum error entropy: gradient ascent on h²(ωG(e) + (1 − ω) Σ G(e − eᵢ)/p) over the latest p samples,
    /// with G(x) = exp(−|x|²/2h²).
    ///
    /// ```text
    /// bᵢ = (1 − ω) G(e − eᵢ)(e − eᵢ)/p
    /// aᵢ ← aᵢ − μ bᵢ*                       for each earlier sample
    /// a  = μ (ω G(e) e + Σ bᵢ)*             for the new centre
    /// ```
    ///
    /// With ω = 1 it is [`Kmcc`](crate::Kmcc), and ω = 0 leaves the mean of the error free. A sample costs O(n + p²).
    /// Source: Chen, Yuan, Zheng and Príncipe, "Kernel minimum error entropy algorithm", Neurocomputing, 2013.
    pub struct Kmee {
        /// The step size μ.
        step: f64 = STEP.with_default("0.2"),
        /// The number p of latest samples in each update.
        order: usize = ORDER.with_default("10"),
        /// The share ω of the correntropy term, which fixes the mean of the error.
        omega: f64 = OMEGA.with_default("0.5"),
        /// The scale h beyond which differences between errors are ignored.
        bandwidth: f64 = BANDWIDTH,
        /// The number of latest samples that are kept; `none` keeps all.
        window: Option<usize> = OPTIONAL_WINDOW,
        /// The maximum number of samples without a window; one more is an error.
        capacity: usize = GRADIENT_CAPACITY,
    }
    name: "kmee",
    summary: "kernel minimum error entropy",
    takes: [kernel],
}

impl Algorithm for Kmee {
    fn create_recursion<T: Scalar>(&self, context: Context<T>) -> Result<BoxedRecursion<T>> {
        let limit = SizeLimit::new(self.window, self.capacity);
        let settings = MultiSampleSettings { order: self.order, limit, decay: 1.0, max_norm: None };
        Ok(Box::new(MultiSampleGradient::new(context.create_dictionary()?, self.clone(), settings)?))
    }
}

impl<T: Scalar> IncrementRule<T> for Kmee {
    fn write_increments(&mut self, samples: RecentSamples<T>, increments: &mut Vector) -> Result<()> {
        let Self { step, omega, bandwidth, .. } = *self;
        let compute_influence = |x: T| x.conj() * (-x.norm_sqr() / (2.0 * bandwidth * bandwidth)).exp();
        let (&error, earlier_errors) = samples.errors.split_last().expect("the current sample is among them");
        let mut newest_increment = compute_influence(error) * (step * omega);
        for &earlier_error in earlier_errors {
            let b = compute_influence(error - earlier_error) * (step * (1.0 - omega) / samples.errors.len() as f64);
            increments.push(-b);
            newest_increment += b;
        }
        increments.push(newest_increment);
        Ok(())
    }
}
