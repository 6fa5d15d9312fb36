//! Tables made from [`kaf_core::catalogue`], so that the manual cannot drift from the code.

use anyhow::{Context, Result, bail};
use kaf_core::catalogue::{CRITERIA, FILTERS, KERNELS, Parameter, Range, SCALING, TUNING};

/// `{{#parameters NAME}}`: the parameters of a filter, a kernel, a criterion, of `scaling` or of `tuning`.
pub fn parameters(name: &str) -> Result<String> {
    let entries = [FILTERS, KERNELS, CRITERIA].into_iter().flatten();
    let lists: Vec<_> =
        entries.map(|entry| (entry.name, entry.parameters)).chain([("scaling", SCALING), ("tuning", TUNING)]).collect();
    let (_, parameters) = lists.iter().find(|&&(known, _)| known == name).with_context(|| {
        let names: Vec<_> = lists.iter().map(|&(known, _)| known).collect();
        format!("the names are {}", names.join(", "))
    })?;
    let (shared, specific): (Vec<Parameter>, Vec<Parameter>) = parameters.iter().partition(|p| is_shared(p));
    let mut markdown = if specific.is_empty() { String::new() } else { parameter_table(&specific) };
    if !shared.is_empty() {
        let defaults =
            Vec::from_iter(shared.iter().map(|Parameter { name, default, .. }| format!("`{name}={default}`")));
        markdown += &format!("\nShared parameters, with their defaults: {}.\n", defaults.join(", "));
    }
    Ok(markdown)
}

/// Whether the manual describes `parameter` once, instead of in the table of every filter.
fn is_shared(parameter: &Parameter) -> bool {
    matches!(parameter.range, Range::Component(_)) || parameter.name == "widely-linear"
}

/// `{{#catalogue LIST}}`: all the `kernels` or `criteria`, and then the parameters that they share.
pub fn listing(list: &str) -> Result<String> {
    let (entries, kind, summary) = match list {
        "kernels" => (KERNELS, "Kernel", "κ(a, b)"),
        "criteria" => (CRITERIA, "Criterion", "Weight of an error e"),
        _ => bail!("the lists are kernels and criteria"),
    };
    let rows = entries.iter().map(|entry| {
        let names: Vec<_> = entry.parameters.iter().map(|parameter| format!("`{}`", parameter.name)).collect();
        [format!("`{}`", entry.name), plain(entry.summary), names.join(", ")]
    });
    let mut distinct = Vec::<Parameter>::new();
    for &parameter in entries.iter().flat_map(|entry| entry.parameters) {
        if distinct.iter().all(|listed| listed.name != parameter.name) {
            distinct.push(parameter);
        }
    }
    Ok(format!("{}\n{}", table([kind, summary, "Parameters"], rows), parameter_table(&distinct)))
}

fn parameter_table(parameters: &[Parameter]) -> String {
    let rows = parameters.iter().map(|parameter| {
        let Parameter { name, meaning, default, .. } = parameter;
        [format!("`{name}`"), plain(meaning), format!("`{default}`"), range(parameter)]
    });
    table(["Parameter", "Meaning", "Default", "Range"], rows)
}

fn range(parameter: &Parameter) -> String {
    if parameter.tunable { format!("{}, or `auto`", parameter.range) } else { parameter.range.to_string() }
}

/// In the catalogue's formulas a bar is a magnitude and a star a conjugate, not Markdown.
fn plain(text: &str) -> String {
    text.replace('|', r"\|").replace('*', r"\*")
}

fn table<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let heading = [titles.map(String::from), ["---"; N].map(String::from)];
    heading.into_iter().chain(rows).map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}
