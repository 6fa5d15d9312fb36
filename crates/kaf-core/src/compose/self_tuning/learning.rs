//! [`Filter`] for [`SelfTuning`].

use super::{ReplacedFilter, SelfTuning, Supervisor};
use crate::compose::Standardized;
use crate::filter::{Backup, run_with_checkpoint};
use crate::validation::{validate_dimension, validate_input, validate_target};
use crate::{Checkpoint, Error, Filter, Inputs, OutlierGate, Result, Scalar, Step};

struct TuningCheckpoint<F, T> {
    backup: Backup<Standardized<F, T>>,
    replaced_filter: ReplacedFilter<Standardized<F, T>>,
    supervisor: Supervisor<T>,
}

impl<T: Scalar, F: Filter<T>> SelfTuning<F, T> {
    /// Learns a sample on which the filter failed with `error`, after choosing new settings on the window.
    fn recover_from_divergence(&mut self, input: &[T], target: T, error: Error) -> Result<Step<T>> {
        if !self.has_tuned_settings() || !matches!(error, Error::Diverged { .. }) {
            return Err(error);
        }
        let challenger = self.start_review(usize::MAX).and_then(|review| {
            review.replay_samples(review.search_selection(&self.supervisor.selection, 1.0).ok()?.0).ok()
        });
        let mut challenger = challenger.ok_or(error)?;
        let step = challenger.filter.update(input, target)?;
        self.replace_filter(challenger);
        Ok(step)
    }

    /// Counts the leading `targets` that can be learned as one block: they pass the gate, and no review falls inside.
    fn count_block_samples(&self, targets: &[T]) -> usize {
        let Supervisor { age, gate, detector, .. } = &self.supervisor;
        let max_count = (self.get_next_review_age() - age).min(detector.count_samples_to_review() as u64);
        targets
            .iter()
            .take(max_count as usize)
            .take_while(|&&target| !self.options.rejects_outliers || gate.contains(target))
            .count()
    }
}

impl<T: Scalar, F: Filter<T> + Clone + Send + Sync + 'static> Filter<T> for SelfTuning<F, T> {
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>> {
        validate_dimension(self.supervisor.window.get_dimension(), input.len())?;
        validate_input(input)?;
        validate_target(target)?;
        let mut gate = self.supervisor.gate;
        let is_suspect = self.options.rejects_outliers && !gate.contains(target);
        let prediction = if is_suspect { self.filter.predict(input).unwrap_or(target) } else { target };
        let step = match gate.reject_target(prediction, target) {
            true => Step::new(prediction, target),
            false => {
                self.filter.update(input, target).or_else(|error| self.recover_from_divergence(input, target, error))?
            }
        };
        self.supervisor.gate = gate;
        self.record_sample(input, target, step.prediction);
        Ok(step)
    }

    fn predict(&self, input: &[T]) -> Result<T> {
        self.filter.predict(input)
    }

    fn reset(&mut self) {
        self.supervisor = Supervisor::new(&self.space, self.options.scaling.clone());
        match self.supervisor.selection.create_filter(&self.space) {
            Ok(filter) => self.filter = filter,
            Err(_) => self.filter.reset(),
        }
    }

    fn update_block(&mut self, inputs: &Inputs<T>, targets: &[T]) -> Result<Vec<Step<T>>> {
        inputs.validate_block(targets)?;
        if !targets.is_empty() {
            validate_dimension(self.supervisor.window.get_dimension(), inputs.dimension())?;
        }
        run_with_checkpoint(self, |this| {
            let mut steps = Vec::with_capacity(targets.len());
            while steps.len() < targets.len() {
                let range = steps.len()..steps.len() + this.count_block_samples(&targets[steps.len()..]).max(1);
                let block = (range.len() > 1)
                    .then(|| this.filter.update_block(&inputs.slice(range.clone()), &targets[range.clone()]));
                match block {
                    Some(Ok(block_steps)) => {
                        this.supervisor.gate.run_length = 0;
                        for (index, step) in range.zip(&block_steps) {
                            this.record_sample(inputs.row(index), targets[index], step.prediction);
                        }
                        steps.extend(block_steps);
                    }
                    Some(Err(Error::PartialBlock { index, cause })) => return Err(cause.at_sample(range.start + index)),
                    // A failed block has learned nothing, and one sample at a time can recover from a divergence.
                    _ => {
                        for index in range {
                            steps.push(
                                this.update(inputs.row(index), targets[index])
                                    .map_err(|error| error.at_sample(index))?,
                            );
                        }
                    }
                }
            }
            Ok(steps)
        })
    }

    fn predict_block(&self, inputs: &Inputs<T>) -> Result<Vec<T>> {
        self.filter.predict_block(inputs)
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        let (backup, replaced_filter) = (Backup::new(&self.filter), ReplacedFilter(self.replaced_filter.0.clone()));
        Some(Box::new(TuningCheckpoint { backup, replaced_filter, supervisor: self.supervisor.clone() }))
    }

    fn rollback(&mut self, checkpoint: Checkpoint) {
        if let Ok(checkpoint) = checkpoint.downcast::<TuningCheckpoint<F, T>>() {
            let TuningCheckpoint { backup, replaced_filter, supervisor } = *checkpoint;
            if let Some(filter) = replaced_filter.exchange_filter(None) {
                self.filter = filter;
            }
            backup.restore(&mut self.filter);
            (self.replaced_filter, self.supervisor) = (replaced_filter, supervisor);
        }
    }

    fn get_outlier_gate(&self) -> Option<OutlierGate<T>> {
        self.options.rejects_outliers.then_some(self.supervisor.gate)
    }
}
