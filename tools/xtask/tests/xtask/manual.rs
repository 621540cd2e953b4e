//! The manual's links, and the tour's excerpts, against the files that they name.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

/// A block in one of these languages, in the tour, quotes the file of the link before it.
const QUOTED: [&str; 3] = ["rust", "asm", "toml"];

#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: Vec<String>,
    /// Each with the link before it.
    excerpts: Vec<(String, String)>,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    let spaced = heading.to_lowercase().replace(' ', "-");
    spaced.chars().filter(is_kept).collect()
}

fn read(path: &Path) -> Page {
    let source = fs::read_to_string(path).unwrap();
    let (mut page, mut text, mut is_quoted) = (Page::default(), String::new(), false);
    for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.to_string());
            }
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                is_quoted = QUOTED.contains(&&*language);
                text.clear();
            }
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor_of(&text)),
            Event::End(TagEnd::CodeBlock) if is_quoted => {
                let link = page.links.last().cloned().unwrap_or_default();
                page.excerpts.push((link, text.clone()));
            }
            _ => {}
        }
    }
    page
}

fn pages_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(root().join(folder)).into_iter();
    let paths = paths.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

/// Whether the excerpt's lines are in the source, in order, with gaps only where it has `...`.
fn is_excerpt_of(excerpt: &str, source: &str) -> bool {
    let [excerpt, source] =
        [excerpt, source].map(|text| Vec::from_iter(text.lines().map(str::trim)));
    let mut rest = &source[..];
    for run in excerpt.split(|&line| line == "...") {
        match rest.windows(run.len()).position(|lines| lines == run) {
            Some(start) => rest = &rest[start + run.len()..],
            None => return false,
        }
    }
    true
}

#[test]
fn an_excerpt_may_skip_only_where_it_says_so() {
    let source = "one\n    two\nthree\n";
    assert!(is_excerpt_of("two\nthree", source) && is_excerpt_of("one\n...\nthree", source));
    for stale in ["one\nthree", "three\n...\none", "tw"] {
        assert!(!is_excerpt_of(stale, source), "{stale}");
    }
}

#[test]
fn the_tour_quotes_the_source_as_it_is() {
    let (mut count, mut stale) = (0, String::new());
    for path in pages_in("docs/tour") {
        for (link, excerpt) in read(&path).excerpts {
            let source = fs::read_to_string(path.with_file_name(&link)).unwrap_or_default();
            count += 1;
            if !is_excerpt_of(&excerpt, &source) {
                stale += &format!("{}: {link} does not have\n{excerpt}\n", path.display());
            }
        }
    }
    assert!(count > 0 && stale.is_empty(), "{stale}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut count, mut broken) = (0, String::new());
    for path in ["README.md", "docs", "examples"]
        .into_iter()
        .flat_map(pages_in)
    {
        for link in read(&path)
            .links
            .iter()
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.clone(),
                _ => path.with_file_name(file),
            };
            let has_anchor = || read(&target).anchors.iter().any(|known| known == anchor);
            count += 1;
            if !target.exists() || !anchor.is_empty() && !has_anchor() {
                broken += &format!("{}: {link}\n", path.display());
            }
        }
    }
    assert!(count > 0 && broken.is_empty(), "{broken}");
}
