//! The filters against their definitions and their promises, through the public API, in all three domains.

mod bad_input;
mod blocks;
mod composition;
mod default_filter;
mod definitions;
mod extension;
mod fixtures;
mod gaussian_process;
mod growing;
mod identities;
mod lifecycle;
mod oracle;
mod outliers;
mod random_features;
mod reference;
mod saved_models;
mod simd;
mod stress;
mod support;
mod tuning;
