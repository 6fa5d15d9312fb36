//! Builds the manual. This crate's doctests are the Rust snippets of the README and the manual.

mod catalogue;
mod commands;
mod directives;
mod equations;
mod examples;
mod links;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mdbook_driver::MDBook;

pub use links::check as check_links;

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/snippets.rs"));

/// Renders the book in `docs` into `site`, replacing what was there.
pub fn build_book(docs: &Path, site: &Path) -> Result<()> {
    let mut book = MDBook::load(docs)?;
    book.config.build.build_dir = site.into();

    for page in directives::pages(docs)? {
        let name = page.strip_prefix(docs)?;
        let listed = book.book.chapters().any(|chapter| chapter.path.as_deref() == Some(name));
        ensure!(listed || name == "SUMMARY.md", "{} is missing from SUMMARY.md", name.display());
    }

    let mut faults = Vec::new();
    book.book.for_each_chapter_mut(|chapter| match prepare(&chapter.content, docs) {
        Ok(content) => chapter.content = content,
        Err(fault) => faults.push(format!("{}: {fault:#}", chapter.name)),
    });
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    book.build().context("mdBook failed")
}

/// Expands a page's directives and typesets its equations.
fn prepare(page: &str, docs: &Path) -> Result<String> {
    let page = directives::include_files(page, docs)?;
    let page = directives::expand(&page, "parameters", catalogue::parameters)?;
    let page = directives::expand(&page, "catalogue", catalogue::listing)?;
    let page = directives::expand(&page, "output", |example| examples::output(example, docs))?;
    let page = commands::expand_summaries(&page, docs)?;
    if let Some(line) = page.lines().find(|line| line.contains("{{#") && !line.contains("`{{#")) {
        bail!("unknown directive in `{line}`");
    }
    equations::typeset(&page)
}
