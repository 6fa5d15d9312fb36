//! System identification: the fit, NARX streams, intervals, and the filters on explicit features.

mod feature_filters;
mod intervals;
mod lags;
mod narx;
mod outliers;
mod support;
mod training;
