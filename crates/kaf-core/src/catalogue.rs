//! Every filter, kernel and criterion by name, with its parameters, ranges and defaults.
//!
//! Each entry is declared in the file that implements it. Checking a [`FilterSpec`](crate::FilterSpec), the command
//! line's help and the manual's tables all read these lists.

pub use crate::algorithms::FILTERS;
pub use crate::compose::{SCALING, TUNING};
pub use crate::criterion::CRITERIA;
pub use crate::kernel::KERNELS;
pub use crate::parameter::{Entry, Parameter, Range};
pub use crate::validation::{MAX_BUDGET, MAX_DIMENSION, MAX_MAGNITUDE};
