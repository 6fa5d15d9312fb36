//! Blocks of input vectors.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use nalgebra::{Dim, Matrix, RawStorage};

use crate::validation::{find_invalid, validate_dimension};
use crate::{DelayLine, Error, Result, Scalar};

/// Input vectors of one dimension, stored one after another.
///
/// ```
/// use kaf_core::{Inputs, nalgebra::dmatrix};
///
/// let inputs = Inputs::from_rows([[1.0, 0.0], [2.0, 1.0], [3.0, 2.0]])?;
/// assert_eq!(inputs, Inputs::embed(&[1.0, 2.0, 3.0], 2)?);
/// assert_eq!(inputs, Inputs::from_matrix_rows(&dmatrix![1.0, 0.0; 2.0, 1.0; 3.0, 2.0]));
/// # Ok::<(), kaf_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs<T = f64> {
    values: Vec<T>,
    dimension: usize,
    len: usize,
}

impl<T: Scalar> Inputs<T> {
    /// No inputs yet; each will have `dimension` entries.
    pub fn new(dimension: usize) -> Self {
        Self { values: Vec::new(), dimension, len: 0 }
    }

    /// Cuts `values` into inputs of `dimension` entries, which must leave none over.
    pub fn from_flat(values: Vec<T>, dimension: usize) -> Result<Self> {
        validate_dimension(None, dimension)?;
        let len = values.len() / dimension;
        match values.len() % dimension {
            0 => Ok(Self { values, dimension, len }),
            found => Err(Error::Dimension { expected: dimension, found }.at_sample(len)),
        }
    }

    /// Copies rows, which must be equally long.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<[T]>>) -> Result<Self> {
        let mut rows = rows.into_iter().peekable();
        let mut inputs = Self::new(rows.peek().map_or(0, |row| row.as_ref().len()));
        for (index, row) in rows.enumerate() {
            inputs.push(row.as_ref()).map_err(|error| error.at_sample(index))?;
        }
        Ok(inputs)
    }

    /// Copies a matrix that has one input in each row.
    pub fn from_matrix_rows<R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Self {
        let (len, dimension) = matrix.shape();
        let values = (0..len * dimension).map(|at| matrix[(at / dimension, at % dimension)]).collect();
        Self { values, dimension, len }
    }

    /// The delay embedding of a signal: input t is [x(t), x(t−1), …], with zeros before the start.
    pub fn embed(signal: &[T], taps: usize) -> Result<Self> {
        let mut line = DelayLine::new(1, taps)?;
        let mut inputs = Self::new(taps);
        inputs.values.reserve_exact(signal.len() * taps);
        for (index, &value) in signal.iter().enumerate() {
            line.push(&[value]).map_err(|error| error.at_sample(index))?;
            inputs.push(line.input())?;
        }
        Ok(inputs)
    }

    /// Appends an input of this block's dimension.
    #[inline]
    pub fn push(&mut self, input: &[T]) -> Result<()> {
        validate_dimension(Some(self.dimension), input.len())?;
        self.values.extend_from_slice(input);
        self.len += 1;
        Ok(())
    }

    /// Removes every input, and keeps the dimension.
    pub fn clear(&mut self) {
        self.values.clear();
        self.len = 0;
    }

    /// The number of inputs.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no inputs.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of entries in each input.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The input at `index`. Like indexing a slice, this panics past the end.
    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.dimension..][..self.dimension]
    }

    /// Each input in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        (0..self.len).map(|index| self.row(index))
    }

    /// All entries, one input after another.
    pub fn as_flat(&self) -> &[T] {
        &self.values
    }

    /// A copy of some of the inputs. Like indexing a slice, this panics past the end.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Included(&start) => start,
            Excluded(&before) => before + 1,
            Unbounded => 0,
        };
        let end = match range.end_bound() {
            Included(&last) => last + 1,
            Excluded(&end) => end,
            Unbounded => self.len,
        };
        let values = self.values[start * self.dimension..end * self.dimension].to_vec();
        Self { values, dimension: self.dimension, len: end - start }
    }

    /// Requires every value to be finite and in range.
    pub(crate) fn validate(&self) -> Result<()> {
        find_invalid(&self.values).map_or(Ok(()), |(index, value)| {
            Err(Error::Input { index: index % self.dimension, value }.at_sample(index / self.dimension))
        })
    }

    /// Requires one target for each input, and reports the first invalid sample.
    pub(crate) fn validate_block(&self, targets: &[T]) -> Result<()> {
        if self.len != targets.len() {
            return Err(Error::Length { inputs: self.len, targets: targets.len() });
        }
        match (self.validate(), find_invalid(targets)) {
            (Err(error @ Error::Sample { index, .. }), Some((target_index, _))) if index <= target_index => Err(error),
            (_, Some((index, value))) => Err(Error::Target { value }.at_sample(index)),
            (result, None) => result,
        }
    }

    /// Requires a valid block that is not empty.
    pub(crate) fn validate_test_set(&self, targets: &[T]) -> Result<()> {
        if self.is_empty() {
            return Err(Error::Unsupported("a learning curve needs at least one test sample".into()));
        }
        self.validate_block(targets)
    }

    pub(crate) fn as_flat_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}
