//! Links, and the commands that the pages show.

use std::collections::BTreeSet;

use crate::common::{Ran, in_repository, tallow};
use crate::manual::pages::{Page, Part};

fn links(page: &Page) -> Vec<(usize, &str)> {
    let prose = page.parts.iter().filter_map(|(line, part)| match part {
        Part::Prose(text) => Some((*line, text)),
        _ => None,
    });
    let all = prose.flat_map(|(line, text)| text.split("](").skip(1).map(move |rest| (line, rest)));
    all.filter_map(|(line, rest)| Some((line, rest.split_once(')')?.0))).filter(|(_, to)| !to.contains("://")).collect()
}

fn has_anchor(page: &Page, anchor: &str) -> bool {
    let kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
    page.parts.iter().any(|(_, part)| {
        matches!(part, Part::Heading(title) if title.to_lowercase().replace(' ', "-").chars().filter(kept).eq(anchor.chars()))
    })
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let own = in_repository(&page.name);
        for (line, link) in links(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { own.clone() } else { own.with_file_name(file) };
            if !path.exists() || !anchor.is_empty() && !has_anchor(&Page::read(&path), anchor) {
                broken.push(format!("{}:{line}: {link}", page.name));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = Page::read(&in_repository("README.md"));
    let linked = BTreeSet::from_iter(links(&readme).into_iter().map(|(_, link)| link).chain(["README.md"]));
    let missed = Vec::from_iter(Page::all().into_iter().map(|page| page.name).filter(|it| !linked.contains(&**it)));
    assert!(missed.is_empty(), "README.md has no link to {missed:?}");
}

#[test]
fn every_command_and_option_that_is_shown_exists() {
    let mut shown = BTreeSet::new();
    for page in Page::all() {
        for (_, part) in &page.parts {
            let commands = match part {
                Part::Block { language, text } if language == "sh" || language == "text" => text.lines().collect(),
                Part::Prose(text) => text.split('`').skip(1).step_by(2).collect(),
                _ => Vec::new(),
            };
            for words in commands.into_iter().filter_map(|command| command.strip_prefix("tallow ")) {
                let mut words = words.split([' ', '[', ']']).take_while(|word| *word != "#");
                let command = words.next().unwrap_or_default();
                let options = words.filter(|word| word.starts_with("--")).chain(["--help"]);
                shown.extend(options.map(|option| (command.to_owned(), option.to_owned())));
            }
        }
    }
    assert!(shown.len() > 10);
    for (command, option) in shown {
        let mut program = tallow();
        program.args([&command, "--help"]);
        assert!(Ran::of(program).stdout.contains(&option), "there is no `tallow {command} {option}`");
    }
}
