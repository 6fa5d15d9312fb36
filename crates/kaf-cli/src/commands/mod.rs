//! One module for each command.

pub mod compare;
pub mod equalize;
pub mod fit;
mod job;
pub mod list;
pub mod predict;
pub mod run;
mod saved_model;
mod settings;
pub mod simulate;
