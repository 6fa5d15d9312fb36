//! The `kaf` binary, driven as a user drives it.

mod commands;
mod equalize;
mod files;
mod fit;
mod formats;
mod models;
mod samples;
mod streams;
mod support;
