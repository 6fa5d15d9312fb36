//! Turns every Rust snippet of the README and the manual into a doctest.

#[path = "src/directives.rs"]
mod directives;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

fn main() -> Result<()> {
    let root = Path::new("../..");
    // Snippets include files from the crates.
    for watched in ["README.md", "docs", "crates"] {
        println!("cargo::rerun-if-changed={}", root.join(watched).display());
    }

    let mut doctests = String::new();
    for page in [directives::pages(root)?, directives::pages(&root.join("docs"))?].concat() {
        let folder = page.parent().context("a page lies in a folder")?;
        let name = page.file_stem().context("a page has a name")?;
        let name = name.to_string_lossy().to_lowercase().replace('-', "_");
        let text = fs::read_to_string(&page).with_context(|| page.display().to_string())?;
        for (line, snippet) in rust_snippets(&text) {
            // A broken include fails its own doctest and leaves the site builder compiling.
            let code = directives::include_files(&snippet, folder)
                .unwrap_or_else(|error| format!("compile_error!({:?});\n", format!("{error:#}")));
            let block = format!("````\n{code}````");
            writeln!(doctests, "#[doc = {block:?}] mod {name}_line_{line} {{}}")?;
        }
    }
    let output = PathBuf::from(env::var("OUT_DIR")?).join("snippets.rs");
    Ok(fs::write(output, doctests)?)
}

/// The code of each `rust` block, with the line it starts on.
fn rust_snippets(markdown: &str) -> Vec<(usize, String)> {
    let mut snippets = Vec::new();
    let mut open = None;
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if language.starts_with("rust") => {
                let line = markdown[..span.start].matches('\n').count() + 1;
                open = Some((line, String::new()));
            }
            Event::Text(text) => open.iter_mut().for_each(|(_, code)| code.push_str(&text)),
            Event::End(TagEnd::CodeBlock) => snippets.extend(open.take()),
            _ => {}
        }
    }
    snippets
}
