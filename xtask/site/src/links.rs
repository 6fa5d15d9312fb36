//! Checks that every internal link, anchor and image of the built pages leads somewhere.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;

/// Checks the pages at the top of `site`. rustdoc checks the links within the API reference.
pub fn check(site: &Path) -> Result<()> {
    let reference = Regex::new(r#"<\w[^<>]*\s(?:href|src)="([^"]*)""#)?;
    let external = Regex::new("^[a-z]+:")?;
    let mut broken = Vec::new();
    for entry in fs::read_dir(site)? {
        let page = entry?.file_name().to_string_lossy().into_owned();
        if !page.ends_with(".html") {
            continue;
        }
        let html = fs::read_to_string(site.join(&page))?;
        for (_, [link]) in reference.captures_iter(&html).map(|found| found.extract()) {
            if !external.is_match(link) && !resolves(site, &page, link) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    broken.sort();
    ensure!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
    Ok(())
}

fn resolves(site: &Path, page: &str, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    // A file outside the site may exist here, but will not where the site is served.
    if file.starts_with('/') || file.contains("..") {
        return false;
    }
    let target = site.join(if file.is_empty() { page } else { file });
    if anchor.is_empty() {
        return target.is_file();
    }
    fs::read_to_string(target).is_ok_and(|html| html.contains(&format!(r#" id="{anchor}""#)))
}
