//! Rules, shared by several algorithms, that decide which centres a dictionary holds.

mod coherence;
mod pruning;
mod size_limit;

pub(crate) use coherence::CoherenceTest;
pub(crate) use pruning::Pruning;
pub(crate) use size_limit::SizeLimit;
