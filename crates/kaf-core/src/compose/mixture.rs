//! The convex combination of two filters.

use serde::{Deserialize, Serialize};

use crate::filter::Backup;
use crate::parameter::common::FORGETTING;
use crate::state::{Persistent, validate_field};
use crate::{Checkpoint, Filter, Result, Scalar, Step};

/// The memory in samples is at most this share of the samples so far, or `INITIAL_MEMORY` if that is more. A longer one
/// would keep the large errors that a filter makes before it converges.
const MAX_MEMORY_SHARE: f64 = 0.25;
const INITIAL_MEMORY: f64 = 100.0;

/// The exponentially weighted least-squares α in y = y₀ + α(y₁ − y₀), clamped between 0 and 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mixer {
    forgetting: f64,
    sums: MixerState,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct MixerState {
    /// Σ (y₁ − y₀)*(d − y₀).
    correlation: f64,
    /// Σ |y₁ − y₀|².
    energy: f64,
    #[serde(default)]
    sample_count: u64,
}

impl Mixer {
    pub fn new(forgetting: f64) -> Self {
        Self { forgetting, sums: MixerState::default() }
    }

    #[inline]
    fn compute_share(&self) -> f64 {
        if self.sums.energy > 0.0 { (self.sums.correlation / self.sums.energy).clamp(0.0, 1.0) } else { 0.5 }
    }

    #[inline]
    pub fn mix_predictions<T: Scalar>(&self, first: T, second: T) -> T {
        let share = self.compute_share();
        first * (1.0 - share) + second * share
    }

    #[inline]
    pub fn learn_sample<T: Scalar>(&mut self, first: T, second: T, target: T, weight: f64) {
        let (MixerState { correlation, energy, sample_count }, difference) = (&mut self.sums, second - first);
        *sample_count = sample_count.saturating_add(1);
        let max_memory = INITIAL_MEMORY.max(MAX_MEMORY_SHARE * *sample_count as f64);
        // The leverage of one sample is at most that of all earlier samples together.
        let weight = if *energy > 0.0 { weight.min(*energy / difference.norm_sqr()) } else { weight };
        let forgetting = if difference == T::ZERO { 1.0 } else { self.forgetting.min(1.0 - max_memory.recip()) };
        *correlation = forgetting * *correlation + weight * (difference.conj() * (target - first)).part(0);
        *energy = forgetting * *energy + weight * difference.norm_sqr();
    }
}

impl Persistent for Mixer {
    type State = MixerState;

    fn save_state(&self) -> MixerState {
        self.sums
    }

    fn load_state(&mut self, state: MixerState) -> Result<()> {
        validate_field(state.energy >= 0.0, "energy", "must not be negative").map(|()| self.sums = state)
    }
}

/// Runs two filters side by side, and predicts the convex combination with the least recent squared error.
///
/// ```
/// use kaf_core::compose::Mixture;
/// use kaf_core::{Filter, Gaussian, KrlsT, Rls};
///
/// let mut filter = Mixture::new(Rls::builder().build()?, KrlsT::builder(Gaussian::new(1.0)?).build()?, 0.99)?;
/// for step in 0..500 {
///     let x = 2.0 * f64::from(step).sin();
///     filter.update(&[x], x * x)?;
/// }
/// assert!(filter.get_share() > 0.95);
/// # Ok::<(), kaf_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mixture<A, B> {
    first: A,
    second: B,
    mixer: Mixer,
}

impl<A, B> Mixture<A, B> {
    /// Creates the mixture. The mixing weight has a memory of about 1/(1 − `forgetting`) samples.
    pub fn new(first: A, second: B, forgetting: f64) -> Result<Self> {
        Ok(Self { first, second, mixer: Mixer::new(FORGETTING.validate_number(forgetting)?) })
    }

    /// Returns the weight of the second filter, from 0 to 1.
    pub fn get_share(&self) -> f64 {
        self.mixer.compute_share()
    }

    /// Returns the two filters.
    pub fn get_filters(&self) -> (&A, &B) {
        (&self.first, &self.second)
    }
}

impl<T: Scalar, A, B> Filter<T> for Mixture<A, B>
where
    A: Filter<T> + Clone + Send + Sync + 'static,
    B: Filter<T> + Clone + Send + Sync + 'static,
{
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>> {
        let backup = Backup::new(&self.first);
        let first = self.first.update(input, target)?.prediction;
        let second = self.second.update(input, target).inspect_err(|_| backup.restore(&mut self.first))?.prediction;
        let prediction = self.mixer.mix_predictions(first, second);
        self.mixer.learn_sample(first, second, target, 1.0);
        Ok(Step::new(prediction, target))
    }

    fn predict(&self, input: &[T]) -> Result<T> {
        Ok(self.mixer.mix_predictions(self.first.predict(input)?, self.second.predict(input)?))
    }

    fn reset(&mut self) {
        self.first.reset();
        self.second.reset();
        self.mixer.sums = MixerState::default();
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        Some(Box::new((Backup::new(&self.first), Backup::new(&self.second), self.mixer)))
    }

    fn rollback(&mut self, checkpoint: Checkpoint) {
        if let Ok(checkpoint) = checkpoint.downcast::<(Backup<A>, Backup<B>, Mixer)>() {
            let (first, second, mixer) = *checkpoint;
            first.restore(&mut self.first);
            second.restore(&mut self.second);
            self.mixer = mixer;
        }
    }
}
