//! The ranges and search grids of the parameters that several filters, kernels or criteria share.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::Range::*;
use super::{Grid, GridUnit, NONE, Parameter};
use crate::validation::MAX_BUDGET;

pub(crate) const WIDTH: Parameter = Parameter::new("width", Positive).with_default("auto").with_units().with_grid(
    Grid::geometric(FRAC_1_SQRT_2, SQRT_2, 10, 8).with_unit(GridUnit::InputDistance).with_coarse_indices(&[0, -3, 3]),
);

/// In a filter with several widths, `width` is their common factor, so that self-tuning moves them together.
pub(crate) const WIDTH_FACTOR: Parameter = WIDTH.with_default("1").with_meaning("The common factor of the `widths`.");
pub(crate) const WIDTHS: Parameter = Parameter::new("widths", PositiveNumbers).with_default("0.5,1,2").with_units();

pub(crate) const REGULARIZATION: Parameter = Parameter::new("regularization", Positive)
    .with_units()
    .with_grid(Grid::geometric(0.01, 2.5, 10, 10).with_coarse_indices(&[0, -5, 4]));

/// For the filters that are well defined without regularization.
pub(crate) const OPTIONAL_REGULARIZATION: Parameter = Parameter { range: NonNegative, ..REGULARIZATION };

pub(crate) const STEP_GRID: Grid = Grid::geometric(0.25, 2.0, 30, 4).with_coarse_indices(&[0, -4, -8]);
pub(crate) const STEP: Parameter = Parameter::new("step", Positive).with_units().with_grid(STEP_GRID);

/// For an update whose gain grows with the error or with the dictionary. The best step for past samples is near their
/// stability limit and diverges on later ones, so the grid ends at 1/64.
pub(crate) const SMALL_STEP: Parameter =
    STEP.with_grid(Grid::geometric(1.0 / 128.0, 2.0, 25, 1).with_coarse_indices(&[0, -4]));

pub(crate) const FORGETTING: Parameter = Parameter::new("forgetting", Factor).with_grid(
    Grid::listed(&[1.0, 0.99999, 0.99997, 0.9999, 0.9997, 0.999, 0.998, 0.995, 0.99]).with_coarse_indices(&[0, 5]),
);

pub(crate) const BUDGET: Parameter = Parameter::new("budget", Count(MAX_BUDGET));
pub(crate) const WINDOW: Parameter = Parameter::new("window", Count(MAX_BUDGET));
pub(crate) const OPTIONAL_WINDOW: Parameter = WINDOW.with_default(NONE);
pub(crate) const RADIUS: Parameter = Parameter::new("radius", NonNegative).with_default("0.1").with_units();
pub(crate) const COHERENCE: Parameter = Parameter::new("coherence", Share).with_default("0.9");

pub(crate) const ORDER: Parameter = Parameter::new("order", Count(256));
pub(crate) const UPDATE_COUNT: Parameter = Parameter::new("update-count", Count(256)).with_default("3");

pub(crate) const FEATURES: Parameter = Parameter::new("features", Count(MAX_BUDGET));
pub(crate) const SEED: Parameter = Parameter::new("seed", Index(u32::MAX as usize)).with_default("0");

pub(crate) const TRANSITION: Parameter = Parameter::new("transition", Factor).with_default("1");
pub(crate) const PROCESS_NOISE: Parameter = Parameter::new("process-noise", NonNegative)
    .with_default("0.000001")
    .with_units()
    .with_grid(Grid::geometric(1e-7, 10.0, 5, 5).with_coarse_indices(&[0, 3]));

pub(crate) const GRADIENT_CAPACITY: Parameter = Parameter::new("capacity", Count(100_000_000)).with_default("1000000");
pub(crate) const MATRIX_CAPACITY: Parameter = Parameter::new("capacity", Count(100_000)).with_default("20000");

/// In a growing filter γ only fades the regulariser, which no finite tuning window can judge.
pub(crate) const REGULARIZER_FORGETTING: Parameter = FORGETTING.with_default("1").with_explicit_tuning();

pub(crate) const OMEGA: Parameter = Parameter::new("omega", Share).with_default("0.25");
pub(crate) const P: Parameter = Parameter::new("p", Positive).with_default("2");
pub(crate) const Q: Parameter = Parameter::new("q", Positive).with_default("4");
pub(crate) const TAU: Parameter = Parameter::new("tau", Positive).with_default("0.01").with_units();
pub(crate) const XI: Parameter = Parameter::new("xi", Positive).with_default("0.01").with_units();
pub(crate) const BANDWIDTH: Parameter = Parameter::new("bandwidth", Positive).with_default("1").with_units();

/// With `scaling=auto` its default is `true`.
pub(crate) const INTERCEPT: Parameter = Parameter::new("intercept", Flag).with_default("false");

pub(crate) const WIDELY_LINEAR: Parameter = Parameter::new("widely-linear", Flag)
    .with_default("false")
    .with_meaning("Whether to also model the input's conjugate or involutions.");

pub(crate) const MONITOR: Parameter = Parameter::new("monitor", Flag).with_default("false").with_meaning(
    "Whether to reject gross outliers, and to restart after an abrupt change even if no setting is `auto`.",
);
