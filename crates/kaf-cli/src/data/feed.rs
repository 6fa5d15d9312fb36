//! Reads a recording in batches of rows, as the values of a domain.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use kaf_core::Scalar;

use super::{Recording, Shape, TargetSource, values};
use crate::output;

/// Calls a method that is generic over the scalar with the scalar of a domain.
macro_rules! in_domain {
    ($domain:expr, $receiver:ident.$method:ident($($argument:expr),*)) => {
        match $domain {
            kaf_core::Domain::Real => $receiver.$method::<f64>($($argument),*),
            kaf_core::Domain::Complex => $receiver.$method::<kaf_core::Complex<f64>>($($argument),*),
            kaf_core::Domain::Quaternion => $receiver.$method::<kaf_quat::Quaternion>($($argument),*),
        }
    };
}
pub(crate) use in_domain;

/// The receiver of a recording's rows.
pub trait Consumer<T> {
    /// Takes the next rows of the input, and of the target if it is read. Returns whether to continue.
    fn consume_rows(&mut self, inputs: &[T], targets: Option<&[T]>) -> Result<ControlFlow<()>>;

    /// Writes any buffered output, because the next row has not arrived yet.
    fn flush_output(&mut self) -> Result<()> {
        Ok(())
    }

    /// Returns the maximum number of rows in the next batch.
    fn get_max_batch_rows(&self) -> usize {
        usize::MAX
    }
}

/// A recording, with the columns that form its samples.
pub struct Feed {
    pub shape: Shape,
    pub recording: Recording,
}

impl Feed {
    /// Passes every row to `consumer`.
    pub fn send_rows<T: Scalar>(&mut self, consumer: &mut impl Consumer<T>) -> Result<()> {
        let Self { shape, recording } = self;
        // A live stream goes row by row, so that the results do not depend on how its bytes arrive.
        let batch_rows = if recording.is_live() { 1 } else { ((1 << 18) / shape.dimension()).clamp(64, 2048) };
        let progress = output::progress(recording.length(), "rows");
        let (row_length, has_target) = (shape.row_length(), shape.target_source != TargetSource::Absent);
        let (mut inputs, mut targets) = (Vec::new(), Vec::new());
        loop {
            if recording.would_wait()? {
                consumer.flush_output()?;
            }
            let numbers = recording.take(batch_rows.min(consumer.get_max_batch_rows()))?;
            if numbers.is_empty() {
                return Ok(());
            }
            inputs.clear();
            targets.clear();
            for row in numbers.chunks_exact(row_length) {
                inputs.extend(values::<T>(&row[..shape.input.len()]));
                if has_target {
                    targets.extend(values::<T>(&row[row_length - shape.target.len()..]));
                }
            }
            progress.iter().for_each(|progress| progress.inc((numbers.len() / row_length) as u64));
            if consumer.consume_rows(&inputs, has_target.then_some(&targets))?.is_break() {
                return Ok(());
            }
        }
    }

    /// Refuses a recording that was too short to make a sample.
    pub fn validate_sample_count(&self, sample_count: u64) -> Result<()> {
        let horizon = self.shape.horizon;
        ensure!(
            sample_count > 0,
            "there are too few rows: with a horizon of {horizon}, one sample takes {}",
            horizon.unsigned_abs() + 1
        );
        Ok(())
    }
}
