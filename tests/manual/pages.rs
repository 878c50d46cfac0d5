//! The manual's Markdown, taken apart.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::in_repository;

pub struct Page {
    /// From the repository's root.
    pub name: String,
    /// Each with its line.
    pub parts: Vec<(usize, Part)>,
}

pub enum Part {
    Heading(String),
    Block {
        language: String,
        text: String,
    },
    /// A line of Lua in a `<!-- then: ... -->`, which readers do not see.
    Then(String),
    Prose(String),
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

impl Page {
    pub fn all() -> Vec<Page> {
        let mut paths = files_under(&in_repository("docs"));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.iter().chain([&in_repository("README.md")]).map(|path| Page::read(path)).collect()
    }

    pub fn read(path: &Path) -> Page {
        let name = path.strip_prefix(in_repository("")).unwrap_or(path).display().to_string();
        Page::parse(&name, &fs::read_to_string(path).unwrap())
    }

    pub fn parse(name: &str, text: &str) -> Page {
        let (mut lines, mut parts) = (text.lines().zip(1..), Vec::new());
        while let Some((line, number)) = lines.next() {
            let part = if let Some(language) = line.trim_start().strip_prefix("```") {
                let inside = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
                Part::Block { language: language.to_owned(), text: inside.flat_map(|line| [line, "\n"]).collect() }
            } else if let Some(lua) = line.strip_prefix("<!-- then: ") {
                Part::Then(lua.trim_end_matches(" -->").to_owned())
            } else if line.starts_with('#') {
                Part::Heading(line.trim_start_matches(['#', ' ']).to_owned())
            } else {
                Part::Prose(line.to_owned())
            };
            parts.push((number, part));
        }
        Page { name: name.to_owned(), parts }
    }

    /// Each block's line, language and text.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &str, &str)> {
        self.parts.iter().filter_map(|(line, part)| match part {
            Part::Block { language, text } => Some((*line, language.as_str(), text.as_str())),
            _ => None,
        })
    }
}
