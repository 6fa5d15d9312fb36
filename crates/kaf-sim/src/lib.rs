#![doc = include_str!("../README.md")]

#[cfg(feature = "charts")]
pub mod chart;
mod curve_style;
mod error;
mod experiment;
mod metrics;
mod monte_carlo;
mod receivers;
mod signal;
mod statistics;

pub use curve_style::{Colour, LineStyle};
pub use error::{Error, Result};
pub use experiment::{Contender, Curve, Divergence, Experiment, Measure, Outcome, Point, Sweep};
pub use kaf_core::{self, Complex, Domain, Filter, FilterSpec, Inputs, Scalar};
pub use kaf_quat::{self, Quaternion};
pub use metrics::{bit_error_rate, decibels, mean_power, mean_squared_error};
pub use monte_carlo::{Random, monte_carlo};
pub use rand;
pub use receivers::{
    DirectEqualizer, ErrorRate, Link, LinkSweep, Receiver, ReceiverCurve, ReceiverEntry, ReceiverExperiment,
    ReceiverOutcome, ReceiverPoint, Transmission,
};
pub use signal::{Channel, Coefficient, Dataset, Noise, Pulse, Scenario, Source, Stage, Switch, Task};
pub use statistics::{Estimate, Scores};
