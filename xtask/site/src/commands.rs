//! Runs the manual's `kaf` commands on the recordings in docs/data, and inserts what they print.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const DIRECTIVE: &str = "{{#summary}}";

/// Replaces each `{{#summary}}` line with the output of the command in the `sh` block before it.
pub fn expand_summaries(page: &str, docs: &Path) -> Result<String> {
    let mut expanded = String::new();
    for line in page.lines() {
        if line == DIRECTIVE {
            let command =
                find_last_command(&expanded).with_context(|| format!("`{DIRECTIVE}` must follow a `sh` block"))?;
            let output = run_command(&command, docs)?;
            // A Markdown table, as from `kaf simulate`, is left for mdBook to render.
            expanded += &if output.contains("\n|") { output } else { format!("```text\n{output}```") };
        } else {
            expanded += line;
        }
        expanded.push('\n');
    }
    Ok(expanded)
}

/// Returns the content of the `sh` block that ends `markdown`, with its continuation lines joined.
fn find_last_command(markdown: &str) -> Option<String> {
    let (_, block) = markdown.trim_end().strip_suffix("\n```")?.rsplit_once("```")?;
    Some(block.strip_prefix("sh\n")?.replace("\\\n", " "))
}

/// Runs `command` in a temporary copy of docs/data, and returns its standard output.
fn run_command(command: &str, docs: &Path) -> Result<String> {
    let arguments = command.strip_prefix("kaf ").with_context(|| format!("`{command}` is not a kaf command"))?;
    let working_directory = tempfile::tempdir()?;
    for entry in fs::read_dir(docs.join("data")).context("cannot read docs/data")? {
        let entry = entry?;
        fs::copy(entry.path(), working_directory.path().join(entry.file_name()))?;
    }
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--all-features", "--bin", "kaf", "--manifest-path"])
        .arg(docs.join("../Cargo.toml"))
        .arg("--")
        .args(arguments.split_whitespace())
        .current_dir(&working_directory)
        .output()
        .context("cannot start cargo")?;
    ensure!(output.status.success(), "`{command}` failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
