//! Builds small books with the manual's own settings.

use std::fs;
use std::path::Path;

use anyhow::Result;

const OTHER_PAGE: &str = "# Other\n\n## Width σ\n";
const SOURCE: &str = "outside\n// ANCHOR: part\ninside\n// ANCHOR_END: part\n";

/// The HTML of a book whose first page is `page`, with `extra` files beside it.
fn build_with(page: &str, extra: &[(&str, &str)]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (docs, site) = (folder.path().join("docs"), folder.path().join("site"));
    fs::create_dir_all(docs.join("theme"))?;
    for setting in ["book.toml", "theme/kaf.css"] {
        fs::copy(Path::new("../../docs").join(setting), docs.join(setting))?;
    }
    let files = [
        ("SUMMARY.md", "- [Page](index.md)\n- [Other](other.md)\n"),
        ("index.md", page),
        ("other.md", OTHER_PAGE),
        ("source.txt", SOURCE),
    ];
    for (name, content) in files.iter().chain(extra) {
        fs::write(docs.join(name), content)?;
    }
    xtask_site::build_book(&docs, &site)?;
    xtask_site::check_links(&site)?;
    Ok(fs::read_to_string(site.join("index.html"))?)
}

fn build(page: &str) -> String {
    build_with(page, &[]).unwrap()
}

#[test]
fn each_fault_fails_the_build_and_is_named() {
    for (page, named) in [
        ("[a](absent.md)", "absent.html"),
        ("[a](other.md#absent)", "other.html#absent"),
        ("[a](#absent)", "#absent"),
        ("[a](../docs/source.txt)", "../docs/source.txt"),
        ("![a](absent.svg)", "absent.svg"),
        ("{{#include absent.txt}}", "absent.txt"),
        ("{{#include source.txt:absent}}", "ANCHOR: absent"),
        ("{{#include index.md}}", "include each other"),
        ("{{#include source.txt", "never closed"),
        ("{{#inclde source.txt}}", "unknown directive"),
        ("{{#summary}}", "must follow a `sh` block"),
        ("```sh\nls\n```\n\n{{#summary}}", "`ls` is not a kaf command"),
        ("{{#parameters absent}}", "krmvlc"),
        ("{{#catalogue absent}}", "kernels"),
        (r"$\absent x$", r"\absent"),
        (r"$$\frac{1}$$", "bad equation"),
        (r"$\frac{1}{2$", "unpaired"),
        ("| a |\n|---|\n| $|e|$ |", "unpaired"),
    ] {
        let error = format!("{:#}", build_with(page, &[]).expect_err(page));
        assert!(error.contains(named), "{page}: {error}");
    }
}

#[test]
fn a_page_outside_the_summary_fails_the_build() {
    let error = build_with("", &[("orphan.md", "")]).unwrap_err();
    assert!(error.to_string().contains("orphan.md"), "{error}");
}

#[test]
fn good_links_pass() {
    let html = build("# Top\n[a](other.md#width-σ) [b](#top) [c](source.txt) [d](https://example.org)");
    assert!(html.contains(r#"href="other.html#width-σ""#));
}

#[test]
fn equations_become_mathml_that_markdown_leaves_alone() {
    let html = build(r"$\text{a*b*c}$ and $$x_{\mu*}$$ but `$code$` and \$5");
    assert_eq!(html.matches("<math").count(), 2);
    for kept in ["a*b*c", "<msub>", "<code>$code$</code>", "$5"] {
        assert!(html.contains(kept), "{kept}");
    }
}

#[test]
fn an_anchor_includes_its_lines_only() {
    let html = build("{{#include source.txt:part}}\n\n`{{#include quoted}}`");
    assert!(html.contains("<p>inside</p>"));
    assert!(html.contains("<code>{{#include quoted}}</code>"));
}

#[test]
fn tables_come_from_the_catalogue() {
    let html = build("{{#parameters sw-krls}}\n\n{{#catalogue kernels}}\n\n{{#catalogue criteria}}");
    assert_eq!(html.matches("<table>").count(), 5);
    for name in ["window", "kernel=gaussian", "laplacian", "bandwidth"] {
        assert!(html.contains(&format!("<code>{name}</code>")), "{name}");
    }
}
