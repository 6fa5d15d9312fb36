//! The parts of a simulated signal, and the scenario that joins them.

mod bayes;
mod channel;
mod chaos;
mod density;
mod noise;
mod pulse;
mod scenario;
mod source;

pub(crate) use bayes::BayesEqualizer;
pub use channel::{Channel, Coefficient, Stage};
pub(crate) use density::Density;
pub use noise::Noise;
pub use pulse::Pulse;
pub use scenario::{Dataset, Scenario, Switch, Task};
pub use source::Source;
