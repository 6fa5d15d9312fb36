//! The project's own tasks, run as `cargo xtask TASK`.

mod bench;
mod figures;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// The project's own tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the studies and draw their figures into docs/figures.
    Figures(figures::Options),
    /// Time our filters beside dlib and OpenBLAS.
    Bench(bench::Options),
    /// Build the manual and the API reference into target/site.
    Docs,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Figures(options) => figures::run(options),
        Task::Bench(options) => bench::run(options),
        Task::Docs => build_site(),
    }
}

/// The site builder is a package of its own, so that only this task pays for compiling mdBook.
fn build_site() -> Result<()> {
    let status = Command::new(env!("CARGO"))
        .args(["run", "--package", "xtask-site"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "the site was not built");
    Ok(())
}
