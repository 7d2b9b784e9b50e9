//! The README and the pages that it leads to.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

#[test]
fn every_link_leads_somewhere_and_every_page_has_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap();
    let mut pending = vec![root.join("README.md"), root.join("examples/README.md")];
    let mut reached = BTreeSet::new();
    while let Some(page) = pending.pop() {
        for link in links(&prose_of(&page)).filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let target = target.canonicalize().ok().filter(|target| {
                anchor.is_empty() || anchors(&prose_of(target)).any(|it| it == anchor)
            });
            let target = target.unwrap_or_else(|| panic!("{page:?} has the dead link {link}"));
            if reached.insert(target.clone()) && path.ends_with(".md") {
                pending.push(target);
            }
        }
    }
    for entry in ["docs", "docs/images"].iter().flat_map(|it| root.join(it).read_dir().unwrap()) {
        let path = entry.unwrap().path();
        assert!(path.is_dir() || reached.contains(&path), "nothing links to {path:?}");
    }
}

/// A page less its fenced blocks.
fn prose_of(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("\n```").step_by(2).collect()
}

fn links(prose: &str) -> impl Iterator<Item = &str> {
    prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
}

/// As GitHub makes them from the headings.
fn anchors(prose: &str) -> impl Iterator<Item = String> {
    let headings = prose.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    headings.map(|(_, title)| {
        let is_dropped = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
        title.to_lowercase().replace(' ', "-").replace(is_dropped, "")
    })
}
