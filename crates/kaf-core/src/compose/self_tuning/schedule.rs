//! When samples are reviewed, and when a challenger replaces the current filter.

use super::SelfTuning;
use super::Supervisor;
use super::change_detector::ChangeDetector;
use super::constants::*;
use super::review::{Challenger, Review};
use crate::{Filter, OutlierGate, Scalar};

impl<T: Scalar, F: Filter<T>> SelfTuning<F, T> {
    /// Returns the age of the next scheduled review: a power of two, or a multiple of the longest interval.
    pub(super) fn get_next_review_age(&self) -> u64 {
        let max_interval = (MAX_REVIEW_INTERVAL * self.options.window).next_power_of_two() as u64;
        let next_age = self.supervisor.age + 1;
        next_age.next_power_of_two().min((next_age + max_interval - 1) & !(max_interval - 1))
    }

    /// Records a sample, and runs any review that is then due. A review that fails leaves the filter as it is.
    #[inline]
    pub(super) fn record_sample(&mut self, input: &[T], target: T, prediction: T) {
        let review_age = self.get_next_review_age();
        let Supervisor { window, age, detector, .. } = &mut self.supervisor;
        window.push_sample(input, target, prediction, self.options.window);
        detector.add_error((target - prediction).norm_sqr());
        *age += 1;
        let is_scheduled = *age == review_age;
        let outcome = if detector.is_review_due() { self.review_change() } else { None };
        if outcome == Some(ChangeOutcome::BetterSettings) || (is_scheduled && outcome.is_none()) {
            self.review_window();
        }
    }

    pub(super) fn start_review(&self, sample_count: usize) -> Option<Review<'_, F, T>> {
        Review::new(&self.space, &self.options, self.supervisor.window.copy_latest(sample_count)?).ok()
    }

    /// Reviews the whole window.
    fn review_window(&mut self) {
        let Some(review) = self.start_review(usize::MAX) else { return };
        let (current, sample_count) = (&self.supervisor.selection, review.samples.targets.len());
        let is_initial = sample_count < MIN_SEARCH_SAMPLES && sample_count as u64 == self.supervisor.age;
        let challenger = match (self.has_tuned_settings(), is_initial) {
            (false, _) => None,
            (true, true) => {
                review.search_selection(current, 1.0).and_then(|(selection, _)| review.replay_samples(selection)).ok()
            }
            (true, false) => review.find_challenger(current, REPLACEMENT_RATIO).ok().flatten(),
        };
        let predictions = challenger.as_ref().map_or(&review.samples.predictions, |challenger| &challenger.predictions);
        let (gate, variance) = (review.gate, review.compute_recent_loss(predictions));
        self.replace_gate(gate, sample_count);
        if !self.supervisor.detector.is_alarmed() || self.supervisor.age <= MIN_SEARCH_SAMPLES as u64 {
            self.supervisor.detector.reference_variance = variance;
        }
        if let Some(challenger) = challenger {
            self.replace_filter(challenger);
        }
    }

    /// Reviews the samples since the onset of a change, and restarts on them if the current filter has failed.
    fn review_change(&mut self) -> Option<ChangeOutcome> {
        let Supervisor { selection, gate: current_gate, detector, .. } = &self.supervisor;
        let (run_length, window_share) = (detector.run_length, detector.run_length as f64 / self.options.window as f64);
        let mut review = self.start_review(run_length - ONSET_MARGIN)?;
        review.recentre_target();
        // A restart discards all earlier samples, so the fewer it keeps, the more it must gain.
        let max_ratio = RESTART_RATIO * (4.0 * window_share).min(1.0);
        let challenger = review.find_challenger(selection, max_ratio).ok().flatten();
        let outcome = challenger.as_ref().map(|_| ChangeOutcome::BetterSettings);

        let (predictions, is_persistent) = (&review.samples.predictions, window_share >= 0.5);
        let scale =
            review.scaling.target_scale.iter().chain(&selection.scaling.target_scale).copied().fold(0.0, f64::max);
        let max_error = current_gate.threshold.max(review.gate.threshold);
        let has_failed =
            is_persistent || review.compute_truncated_loss(predictions, max_error) > MIN_RESTART_NMSE * scale * scale;
        let current_loss = review.compute_recent_loss(predictions);
        let loss =
            challenger.as_ref().map_or(f64::INFINITY, |challenger| review.compute_recent_loss(&challenger.predictions));
        let gate = review.gate;
        match challenger.filter(|_| has_failed && loss < max_ratio * current_loss) {
            Some(challenger) => {
                self.replace_gate(gate, challenger.predictions.len());
                self.replace_filter(challenger);
                (self.supervisor.age, self.supervisor.detector) = (run_length as u64, ChangeDetector::new(loss));
                return Some(ChangeOutcome::Restarted);
            }
            None if is_persistent => self.supervisor.detector = ChangeDetector::new(current_loss),
            None => {}
        }
        outcome
    }

    /// Takes the gate of the latest `sample_count` samples. If there were earlier ones, the threshold at most halves
    /// per window, so that a quiet period does not turn the signal's usual range into outliers.
    fn replace_gate(&mut self, gate: OutlierGate<T>, sample_count: usize) {
        let held_threshold =
            self.supervisor.gate.threshold * (-(sample_count as f64) / self.options.window as f64).exp2();
        let is_held =
            self.supervisor.age > sample_count as u64 && held_threshold.is_finite() && held_threshold > gate.threshold;
        self.supervisor.gate = if is_held { OutlierGate::new(gate.centre, held_threshold) } else { gate };
    }

    pub(super) fn replace_filter(&mut self, Challenger { selection, filter, predictions }: Challenger<F, T>) {
        std::mem::take(&mut self.replaced_filter).exchange_filter(Some(std::mem::replace(&mut self.filter, filter)));
        self.supervisor.selection = selection;
        self.supervisor.window.replace_predictions(predictions);
    }
}

#[derive(PartialEq)]
enum ChangeOutcome {
    Restarted,
    /// Other settings suit the new samples, but do not justify discarding the old ones.
    BetterSettings,
}
