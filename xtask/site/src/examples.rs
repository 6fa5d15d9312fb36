//! Runs the worked examples, so that the manual shows what they print today.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// `{{#output EXAMPLE}}`: what an example of the workspace around `docs` prints, as a block of text.
pub fn output(example: &str, docs: &Path) -> Result<String> {
    let run = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--all-features", "--example", example])
        .current_dir(docs)
        .output()
        .context("cannot start cargo")?;
    ensure!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    Ok(format!("```text\n{}```", String::from_utf8(run.stdout)?))
}
