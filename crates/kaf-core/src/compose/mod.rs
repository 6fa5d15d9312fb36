//! Wrappers around any [`Filter`](crate::Filter), a user's own included: scaling, mixing and self-tuning.
//!
//! Each wrapper is itself a filter, so they nest.

mod mixture;
mod scaling;
mod self_tuning;
mod standardized;

pub use mixture::Mixture;
pub(crate) use mixture::{Mixer, MixerState};
pub(crate) use scaling::SCALING_MODE;
pub use scaling::{SCALING, Scaling};
pub use self_tuning::{DEFAULT_WARM_UP, SearchSpace, SelfTuning, TUNING, TuningOptions};
pub(crate) use self_tuning::{MAX_TUNING_DELAY, TUNING_DELAY, TuningState, compute_quantile, estimate_inlier_region};
pub use standardized::Standardized;

pub use crate::parameter::{Grid, GridUnit};
