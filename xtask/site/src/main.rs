//! Builds the manual and the API reference into target/site. Run it as `cargo xtask docs`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const LIBRARIES: [&str; 3] = ["kaf-core", "kaf-quat", "kaf-sim"];

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let root = root.context("this package lies two folders below the workspace")?;
    let site = root.join("target/site");
    xtask_site::build_book(&root.join("docs"), &site)?;
    build_api(root, &site.join("api"))?;
    xtask_site::check_links(&site)?;
    println!("Open {}", site.join("index.html").display());
    Ok(())
}

fn build_api(root: &Path, destination: &Path) -> Result<()> {
    // A folder of its own keeps whatever else is in target/doc out of the site.
    let build = root.join("target/api");
    let status = Command::new(env!("CARGO"))
        .args(["doc", "--no-deps", "--all-features", "--target-dir"])
        .arg(&build)
        .args(LIBRARIES.map(|library| format!("--package={library}")))
        .env("RUSTDOCFLAGS", "--deny warnings")
        .current_dir(root)
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "rustdoc failed");
    fs::rename(build.join("doc"), destination).context("cannot move the API reference into the site")
}
