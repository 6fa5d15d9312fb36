//! Error types.

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a filter could not be built, updated, saved or loaded.
///
/// A filter that returns any error but [`PartialBlock`](Self::PartialBlock) is exactly as it was before the call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of its range, or of the wrong kind.
    #[error("`{name}` is {value}, but must be {expected}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// The value it was given.
        value: String,
        /// The valid range.
        expected: String,
    },

    /// A filter, kernel, criterion or parameter has no such name.
    #[error("`{name}` is not a {kind}; the valid names are: {}", valid.join(", "))]
    UnknownName {
        /// What was being named.
        kind: String,
        /// The name that was given.
        name: String,
        /// The valid names.
        valid: Vec<&'static str>,
    },

    /// An input holds a NaN, an infinity or a value above [`MAX_MAGNITUDE`](crate::catalogue::MAX_MAGNITUDE).
    #[error("entry {index} of the input holds {value:e}; values must be finite and at most 1e100 in magnitude")]
    Input {
        /// The index in the input, from 0.
        index: usize,
        /// The invalid real number.
        value: f64,
    },

    /// A target holds a NaN, an infinity or a value above [`MAX_MAGNITUDE`](crate::catalogue::MAX_MAGNITUDE).
    #[error("the target holds {value:e}; values must be finite and at most 1e100 in magnitude")]
    Target {
        /// The invalid real number.
        value: f64,
    },

    /// An input is not as long as the earlier ones.
    #[error("the input has dimension {found}, but dimension {expected} is expected")]
    Dimension {
        /// The length of the earlier inputs.
        expected: usize,
        /// The length of this one.
        found: usize,
    },

    /// A block does not have one target for each input.
    #[error("there are {inputs} inputs but {targets} targets")]
    Length {
        /// The number of inputs.
        inputs: usize,
        /// The number of targets.
        targets: usize,
    },

    /// One sample of a block failed, and nothing in the block was learned.
    #[error("sample {index} of the block: {cause}")]
    Sample {
        /// The index in the block, from 0.
        index: usize,
        /// The error of that sample.
        cause: Box<Error>,
    },

    /// One sample of a block failed in a filter that has no [`checkpoint`](crate::Filter::checkpoint), so the
    /// samples before it stay learned.
    #[error("sample {index} of the block failed, after the filter had learned the samples before it: {cause}")]
    PartialBlock {
        /// The index in the block, from 0, which is also the number of samples learned.
        index: usize,
        /// The error of that sample.
        cause: Box<Error>,
    },

    /// A row of a [`Stream`](crate::stream::Stream) failed.
    #[error("at row {row}: {cause}")]
    Row {
        /// The row number, from 1.
        row: i64,
        /// The error of that row.
        cause: Box<Error>,
    },

    /// The memory for a larger model could not be allocated.
    #[error(
        "out of memory: the model would grow to {} MB; use a bounded filter, or a smaller `budget` or `window`",
        bytes / 1_000_000
    )]
    OutOfMemory {
        /// The size that the model would have had.
        bytes: usize,
    },

    /// A growing filter is full.
    #[error(
        "the filter has reached its `capacity` of {capacity} samples; raise it, or use a bounded filter, \
         such as tracker, sw-krls or quantized-klms"
    )]
    Capacity {
        /// The number of samples it may hold.
        capacity: usize,
    },

    /// A least-squares filter was given a kernel that is not positive semidefinite.
    #[error("a least-squares filter needs a positive semidefinite kernel, but {reason}")]
    IndefiniteKernel {
        /// How that is known.
        reason: String,
    },

    /// A criterion gave a weight that is negative or NaN.
    #[error("the criterion gave the weight {weight} to a squared error of {squared_error}")]
    Weight {
        /// The weight.
        weight: f64,
        /// The criterion's argument.
        squared_error: f64,
    },

    /// The arithmetic would overflow.
    #[error(
        "the filter diverged, or its kernel is not finite here: the {quantity} would be {value:e}; \
         the settings do not suit the scale of the data"
    )]
    Diverged {
        /// What was being computed.
        quantity: &'static str,
        /// Its magnitude.
        value: f64,
    },

    /// A saved model is damaged, or is not for this version or domain.
    #[error("cannot load the model: {0}")]
    Model(String),

    /// This filter, or this data, does not allow the operation.
    #[error("{0}")]
    Unsupported(String),
}

impl Error {
    /// Wraps the error with the index of its sample in a block.
    pub(crate) fn at_sample(self, index: usize) -> Self {
        Self::Sample { index, cause: Box::new(self) }
    }

    /// Wraps the error with the number of its row in a stream.
    pub(crate) fn at_row(self, row: i64) -> Self {
        Self::Row { row, cause: Box::new(self) }
    }

    /// Splits the error of a block into the sample index, 0 if there is none, and the cause.
    pub(crate) fn split_sample_index(self) -> (usize, Self) {
        match self {
            Self::Sample { index, cause } | Self::PartialBlock { index, cause } => (index, *cause),
            error => (0, error),
        }
    }
}
