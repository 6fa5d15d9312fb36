//! LaTeX between dollar signs becomes MathML, which browsers typeset without any script.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail, ensure};
use math_core::{LatexToMathML, MathDisplay};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

static STARRED_SYMBOL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\[a-zA-Z]+)\*").expect("a valid pattern"));

/// Replaces each `$…$` and `$$…$$` outside code.
pub fn typeset(markdown: &str) -> Result<String> {
    let options = Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    let mut typeset = String::new();
    let mut copied = 0;
    let mut in_code = false;
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        let html = match event {
            Event::InlineMath(latex) => mathml(&latex, MathDisplay::Inline)?,
            Event::DisplayMath(latex) => {
                let equation = mathml(&latex, MathDisplay::Block)?;
                format!(r#"<span class="equation">{equation}</span>"#)
            }
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                in_code = !in_code;
                continue;
            }
            Event::Text(text) if !in_code && text.contains('$') => {
                let before = &markdown[..span.start];
                if before.ends_with('\\') {
                    continue;
                }
                let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
                let line = markdown[line_start..].lines().next().unwrap_or_default();
                bail!(
                    "an unpaired `$` in `{line}`: look for unbalanced braces, a space just inside \
                     `$…$`, a bare `|` in a table, or a line that starts like a list item"
                );
            }
            _ => continue,
        };
        typeset += &markdown[copied..span.start];
        typeset += &html;
        copied = span.end;
    }
    Ok(typeset + &markdown[copied..])
}

fn mathml(latex: &str, display: MathDisplay) -> Result<String> {
    // math-core would read the conjugate's star in `\mu*` as part of the command's name.
    let spaced = STARRED_SYMBOL.replace_all(latex, "$1 *").replace(r"\operatorname *", r"\operatorname*");
    let converted = LatexToMathML::default()
        .convert_with_local_state(&spaced, display)
        .map_err(|error| anyhow!("bad equation `{latex}`: {}", error.error_message()))?;
    ensure!(!converted.warnings.has_any(), "bad equation `{latex}`: it refers to an unknown label");
    let mathml = ["′", "″"].iter().fold(converted.mathml, |mathml, prime| {
        mathml.replace(&format!(">{prime}"), &format!(r#" class="prime">{prime}"#))
    });
    Ok(hide_from_markdown(&mathml))
}

/// mdBook reads the result as Markdown again, where two conjugates' stars would make italics.
fn hide_from_markdown(html: &str) -> String {
    let mut hidden = String::new();
    for character in html.chars() {
        if r"*_|[]\`~'".contains(character) {
            hidden += &format!("&#{};", u32::from(character));
        } else {
            hidden.push(character);
        }
    }
    hidden
}
