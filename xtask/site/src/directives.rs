//! The `{{#name argument}}` directives of the manual's pages.
//!
//! mdBook's own `include` only logs a missing file and is silent about a missing anchor.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Deeper than this, files can only be including each other.
const MAX_NESTING: usize = 8;

/// The Markdown files directly in `folder`, by name.
pub fn pages(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages.sort();
    Ok(pages)
}

/// Replaces each `{{#name argument}}` with what `replacement` makes of its argument.
///
/// A directive that opens a code span is being quoted, and stays.
pub fn expand(text: &str, name: &str, replacement: impl Fn(&str) -> Result<String>) -> Result<String> {
    let opening = format!("{{{{#{name} ");
    let mut pieces = text.split(&opening);
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if expanded.ends_with('`') {
            expanded += &opening;
            expanded += piece;
            continue;
        }
        let (argument, rest) = piece.split_once("}}").with_context(|| format!("`{opening}` is never closed"))?;
        expanded +=
            &replacement(argument.trim()).with_context(|| format!("cannot expand `{opening}{argument}}}}}`"))?;
        expanded += rest;
    }
    Ok(expanded)
}

/// Expands `{{#include FILE}}` and `{{#include FILE:ANCHOR}}`, with paths relative to `folder`.
pub fn include_files(text: &str, folder: &Path) -> Result<String> {
    include_nested(text, folder, 0)
}

fn include_nested(text: &str, folder: &Path, nesting: usize) -> Result<String> {
    expand(text, "include", |argument| {
        ensure!(nesting < MAX_NESTING, "the files include each other");
        let (file, anchor) = match argument.split_once(':') {
            Some((file, anchor)) => (file, Some(anchor)),
            None => (argument, None),
        };
        let path = folder.join(file);
        let content = excerpt(&fs::read_to_string(&path)?, anchor)?;
        include_nested(&content, path.parent().unwrap_or(folder), nesting + 1)
    })
}

/// The lines between `ANCHOR: name` and `ANCHOR_END: name`, or all lines, without any such marks.
fn excerpt(content: &str, anchor: Option<&str>) -> Result<String> {
    const MARKS: [&str; 2] = ["ANCHOR:", "ANCHOR_END:"];
    let mut lines: Vec<&str> = content.lines().collect();
    if let Some(anchor) = anchor {
        let [start, end] = MARKS.map(|mark| {
            let name = |line: &str| line.split_once(mark)?.1.split_whitespace().next().map(|name| name == anchor);
            lines
                .iter()
                .position(|line| name(line) == Some(true))
                .with_context(|| format!("the file has no `{mark} {anchor}`"))
        });
        let section = lines.get(start?..end?);
        lines = section.context("the anchor ends before it starts")?.to_vec();
    }
    lines.retain(|line| !MARKS.iter().any(|mark| line.contains(mark)));
    Ok(lines.join("\n"))
}
