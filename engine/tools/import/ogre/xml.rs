//! An XML file as a tree that remembers what was asked of it, so that the rest can be listed as left out.

use std::borrow::Cow;
use std::cell::Cell;

use glam::Vec3;
use quick_xml::events::Event;
use quick_xml::events::attributes::{Attribute, Attributes};
use quick_xml::{Reader, XmlVersion};

use super::notes::ImportError;

const MAX_DEPTH: usize = 128;
const MAX_ELEMENTS: usize = 4_000_000;
/// One bit of [`Element::asked`] each.
const MAX_ATTRIBUTES: usize = 64;

pub(crate) struct Element<'a> {
    pub name: &'a str,
    pub line: u32,
    /// The name and the attributes, as written.
    tag: &'a str,
    children: Vec<Element<'a>>,
    visited: Cell<bool>,
    asked: Cell<u64>,
}

/// The root element, which must have this name.
pub(crate) fn parse<'a>(text: &'a str, root: &str) -> Result<Element<'a>, ImportError> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let (mut open, mut count, mut line, mut start) = (Vec::<Element>::new(), 0, 1, 0);
    loop {
        let event = reader.read_event().map_err(|error| ImportError::at(line, format!("this is not XML: {error}")))?;
        let end = (reader.buffer_position() as usize).clamp(start, text.len());
        let (opens, closes) = match &event {
            Event::Start(tag) => (Some((tag.len(), ">")), false),
            Event::Empty(tag) => (Some((tag.len(), "/>")), true),
            Event::Eof => {
                let awaited = open.last().map_or(format!("<{root}>"), |element| format!("</{}>", element.name));
                return Err(ImportError::at(line, format!("the file ends where {awaited} is expected")));
            }
            Event::End(_) => (None, true),
            _ => (None, false),
        };
        if let Some((length, ending)) = opens {
            count += 1;
            if open.len() >= MAX_DEPTH || count > MAX_ELEMENTS {
                let limits = format!("a file has at most {MAX_ELEMENTS} elements, nested at most {MAX_DEPTH} deep");
                return Err(ImportError::at(line, limits));
            }
            let tag = text.get(end.saturating_sub(length + ending.len())..end.saturating_sub(ending.len()));
            open.push(Element::new(tag.unwrap_or_default(), line)?);
        }
        if closes && let Some(mut element) = open.pop() {
            element.children.shrink_to_fit();
            match open.last_mut() {
                Some(parent) => parent.children.push(element),
                None if element.is(root) => return Ok(element),
                None => return Err(element.error(format!("expected <{root}> as the outermost element"))),
            }
        }
        line += text.as_bytes()[start..end].iter().filter(|&&byte| byte == b'\n').count() as u32;
        start = end;
    }
}

impl<'a> Element<'a> {
    fn new(tag: &'a str, line: u32) -> Result<Element<'a>, ImportError> {
        let name = tag.split(|c: char| c.is_ascii_whitespace()).next().unwrap_or(tag);
        let element = Element { name, line, tag, children: Vec::new(), visited: Cell::new(false), asked: Cell::new(0) };
        for (index, attribute) in Attributes::new(tag, name.len()).enumerate() {
            attribute.map_err(|error| element.error(format!("this is not XML: {error}")))?;
            if index >= MAX_ATTRIBUTES {
                return Err(element.error(format!("an element has at most {MAX_ATTRIBUTES} attributes")));
            }
        }
        Ok(element)
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(crate) fn error(&self, message: impl AsRef<str>) -> ImportError {
        ImportError::at(self.line, format!("<{}>: {}", self.name, message.as_ref()))
    }

    pub(crate) fn all<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Element<'a>> {
        self.children.iter().filter(move |child| child.is(name)).inspect(|child| child.visited.set(true))
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Element<'a>> {
        self.children.iter().find(|child| child.is(name)).inspect(|child| child.visited.set(true))
    }

    fn attributes(&self) -> impl Iterator<Item = (usize, Attribute<'a>)> {
        let mut attributes = Attributes::new(self.tag, self.name.len());
        attributes.with_checks(false);
        attributes.flatten().enumerate()
    }

    /// The first of these attributes that it has; `|` separates their names. Exporters leave a bare `&` in names.
    pub(crate) fn text(&self, names: &str) -> Option<Cow<'a, str>> {
        let named = |name: &str| self.attributes().find(|(_, it)| it.key.0.eq_ignore_ascii_case(name));
        let (index, attribute) = names.split('|').find_map(named)?;
        self.asked.set(self.asked.get() | 1 << index);
        Some(attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value))
    }

    /// Reads an attribute, or says that it should be `expected`.
    pub(crate) fn value<T>(
        &self,
        names: &str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, ImportError> {
        let refuse = |text: &str| self.error(format!("{names} is \"{text}\"; expected {expected}"));
        self.text(names).map(|text| read(text.trim()).ok_or_else(|| refuse(&text))).transpose()
    }

    pub(crate) fn number(&self, names: &str) -> Result<Option<f32>, ImportError> {
        self.value(names, "a number such as -1.5", finite)
    }

    pub(crate) fn index(&self, names: &str) -> Result<Option<u32>, ImportError> {
        self.value(names, "a whole number from 0 up", whole)
    }

    pub(crate) fn flag(&self, names: &str) -> Result<Option<bool>, ImportError> {
        self.value(names, "true or false", flag)
    }

    pub(crate) fn choice<T: Copy>(&self, names: &str, choices: &[(&str, T)]) -> Result<Option<T>, ImportError> {
        let expected = Vec::from_iter(choices.iter().map(|(word, _)| *word)).join(", ");
        let chosen = |text: &str| choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|it| it.1);
        self.value(names, &format!("one of {expected}"), chosen)
    }

    pub(crate) fn required<T>(&self, name: &str, value: Result<Option<T>, ImportError>) -> Result<T, ImportError> {
        value?.ok_or_else(|| self.error(format!("it has no {name}")))
    }

    pub(crate) fn numbers<const N: usize>(&self, names: [&str; N]) -> Result<[f32; N], ImportError> {
        let mut numbers = [0.0; N];
        for (number, name) in numbers.iter_mut().zip(names) {
            *number = self.required(name, self.number(name))?;
        }
        Ok(numbers)
    }

    /// The `x`, `y` and `z` of a child.
    pub(crate) fn vector(&self, child: &str) -> Result<Option<Vec3>, ImportError> {
        self.child(child).map(|child| child.numbers(["x", "y", "z"]).map(Vec3::from)).transpose()
    }

    /// Marks children and attributes that say nothing about the result, so that they are not listed.
    pub(crate) fn ignore(&self, names: &[&str]) {
        for name in names {
            self.all(name).for_each(|child| child.ignore_all());
            self.text(name);
        }
    }

    pub(crate) fn ignore_all(&self) {
        self.asked.set(u64::MAX);
        for child in &self.children {
            child.visited.set(true);
            child.ignore_all();
        }
    }

    /// Tells of each element below this one that was never asked for, and perhaps of each such attribute.
    pub(crate) fn unused(&self, with_attributes: bool, flush_log: &mut impl FnMut(u32, String)) {
        if with_attributes {
            for (_, attribute) in self.attributes().filter(|(index, _)| self.asked.get() & 1 << index == 0) {
                flush_log(self.line, format!("{} of <{}>", attribute.key.0, self.name));
            }
        }
        for child in &self.children {
            match child.visited.get() {
                true => child.unused(with_attributes, flush_log),
                false => flush_log(child.line, format!("<{}>", child.name)),
            }
        }
    }
}

pub(crate) fn finite(text: &str) -> Option<f32> {
    text.parse().ok().filter(|number: &f32| number.is_finite())
}

pub(crate) fn whole(text: &str) -> Option<u32> {
    text.parse::<f64>().ok().filter(|number| f64::from(*number as u32) == *number).map(|number| number as u32)
}

pub(crate) fn flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    }
}
