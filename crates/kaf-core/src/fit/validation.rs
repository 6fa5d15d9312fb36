//! The error of a frozen model on rows that it has not learned.

use std::ops::Range;

use super::Rows;
use crate::stream::{Accuracy, Outputs, Score, Stream};
use crate::{Result, Scalar};

/// The predictions of a frozen model on rows that it has not learned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation<T = f64> {
    /// From measured inputs and measured past targets.
    pub one_step: ScoredOutputs<T>,
    /// From measured inputs and the model's own past predictions, if it has target taps and does not diverge.
    pub free_run: Option<ScoredOutputs<T>>,
}

/// Predictions with their accuracy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScoredOutputs<T = f64> {
    /// The targets and the predictions.
    pub outputs: Outputs<T>,
    /// The accuracy on all of them.
    pub score: Score<T>,
}

impl<T: Scalar> ScoredOutputs<T> {
    /// Predicts the targets in `range`, after as many earlier rows as fill the taps.
    pub(super) fn new(stream: &mut Stream<T>, rows: Rows<T>, range: Range<usize>, is_free_run: bool) -> Result<Self> {
        let framing = stream.get_framing().clone();
        let (initial_count, target_count) = (framing.count_initial_rows(), framing.get_target_count());
        let (start, end) = (range.start.saturating_sub(initial_count), range.end + framing.get_lag());
        let rows = rows.slice_rows(&framing, start..end.min(rows.count_rows(&framing)));
        stream.restart_recording();
        if is_free_run {
            stream.start_free_run(initial_count as u64);
        }
        let all = stream.predict_rows(rows.inputs, Some(rows.targets))?;
        let skipped_count = ((initial_count - framing.get_lead()) * target_count).min(all.targets.len());
        let outputs = Outputs {
            first_row: (start + initial_count + 1) as i64,
            targets: all.targets[skipped_count..].to_vec(),
            predictions: all.predictions[skipped_count..].to_vec(),
        };
        let mut score = Score::new(target_count, Some(0));
        score.add_rows(&outputs.targets, &outputs.predictions);
        Ok(Self { outputs, score })
    }

    /// Computes the accuracy on the target as one vector.
    pub fn compute_accuracy(&self) -> Accuracy {
        self.score.compute_accuracy()
    }
}

impl<T: Scalar> Validation<T> {
    pub(super) fn new(mut stream: Stream<T>, rows: Rows<T>, range: Range<usize>) -> Result<Self> {
        let has_target_taps = stream.get_framing().target_taps > 0;
        let free_run = has_target_taps.then(|| ScoredOutputs::new(&mut stream, rows, range.clone(), true).ok());
        Ok(Self { one_step: ScoredOutputs::new(&mut stream, rows, range, false)?, free_run: free_run.flatten() })
    }
}
