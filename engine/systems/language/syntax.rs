//! Parses a Fluent file, and leaves out what would overflow the parser's stack or panic the formatter.

use std::collections::{BTreeMap, BTreeSet};

use fluent_bundle::FluentResource;
use fluent_syntax::ast::{self, Expression, InlineExpression, Pattern, PatternElement};

use crate::core::data::{Diagnostic, Location};
use crate::core::pack::Found;

const MAX_FILE: usize = 8 << 20;
const MAX_ENTRY: usize = 16 << 10;
const MAX_BRACKETS: usize = 200;
const MAX_DIGITS: usize = 15;
const MAX_ERRORS: usize = 20;

/// What `tallow check` needs to know of a message, a term or an attribute.
pub(crate) struct Entry {
    pub location: Location,
    /// The words of all of its variants.
    pub words: String,
    pub variables: BTreeSet<String>,
    /// The keys of the messages and terms that it names.
    pub references: BTreeSet<String>,
}

pub(super) fn parse(
    found: Found,
    report: impl Fn(Diagnostic),
) -> Result<(FluentResource, BTreeMap<String, Entry>), Diagnostic> {
    if found.file.size() > MAX_FILE as u64 {
        let message = format!("a language's file may have {MAX_FILE} bytes; this has {}", found.file.size());
        return Err(Diagnostic::error(message).at(found.location(0)));
    }
    // Fluent indents only with spaces, and a tab shows as four of them anyway.
    let text = found.text()?.replace("\r\n", "\n").replace('\t', "    ");
    let (mut kept, mut entries, mut line, mut room) = (String::new(), BTreeMap::new(), 1, MAX_ERRORS);
    for part in parts(&text) {
        let at = |offset: usize| {
            found.location(line + part[..part.floor_char_boundary(offset)].matches('\n').count() as u32)
        };
        let (own, errors) = read(part, at);
        if !own.is_empty() {
            kept.extend([part, "\n"]);
        }
        let twice = own.iter().find(|(key, _)| entries.contains_key(key));
        let twice =
            twice.map(|(key, _)| Diagnostic::warning(format!("\"{key}\" is given twice; the last holds")).at(at(0)));
        errors.into_iter().chain(twice).take(room).for_each(|error| {
            room -= 1;
            report(error);
        });
        entries.extend(own);
        line += part.matches('\n').count() as u32;
    }
    Ok((FluentResource::try_new(kept).unwrap_or_else(|(resource, _)| resource), entries))
}

/// The text, cut before each line that starts as `key =` does. No expression goes on past such a line.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let starts_entry = |line: &str| {
        let key = line.split_once('=').map_or("", |(key, _)| key.trim_end_matches(' '));
        !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
    };
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut lines = rest.split_inclusive('\n');
        let length = lines.next()?.len() + lines.take_while(|line| !starts_entry(line)).map(str::len).sum::<usize>();
        let part;
        (part, rest) = rest.split_at(length);
        Some(part)
    })
}

/// The entries of one part, and its errors. `at` gives the place of a byte in it.
fn read(part: &str, at: impl Fn(usize) -> Location) -> (Vec<(String, Entry)>, Vec<Diagnostic>) {
    let refuse = |message: String| (Vec::new(), vec![Diagnostic::error(message).at(at(0))]);
    let code = || part.lines().filter(|line| !line.starts_with('#'));
    if code().map(str::len).sum::<usize>() > MAX_ENTRY
        || code().flat_map(|line| line.matches(['{', '('])).count() > MAX_BRACKETS
    {
        return refuse(format!("a message may have {MAX_ENTRY} bytes and {MAX_BRACKETS} opening brackets"));
    }
    let (resource, errors) = fluent_syntax::parser::parse_runtime(part).map_or_else(|it| it, |it| (it, Vec::new()));
    let hint = "a message is `key = text`, with letters, digits, - and _ in its key; its further lines are indented \
                and start with none of [ * . and a value is `{ $name }`";
    let errors = errors.iter().take(MAX_ERRORS).map(|error| {
        let last = error.pos.start.min(part.trim_end().len());
        Diagnostic::error(format!("{error}; {hint}")).at(at(last))
    });
    let mut entries = Vec::new();
    for entry in &resource.body {
        let (key, value, attributes) = match entry {
            ast::Entry::Message(it) => (it.id.name.to_owned(), it.value.as_ref(), &it.attributes),
            ast::Entry::Term(it) => (format!("-{}", it.id.name), Some(&it.value), &it.attributes),
            _ => continue,
        };
        let attributes = attributes.iter().map(|it| (format!("{key}.{}", it.id.name), &it.value));
        for (key, pattern) in value.map(|it| (key.clone(), it)).into_iter().chain(attributes) {
            let mut entry = Entry {
                location: at(0),
                words: String::new(),
                variables: BTreeSet::new(),
                references: BTreeSet::new(),
            };
            match entry.take_pattern(pattern) {
                Ok(()) => entries.push((key, entry)),
                Err(message) => return refuse(format!("{key}: {message}")),
            }
        }
    }
    (entries, errors.collect())
}

impl Entry {
    fn take_pattern(&mut self, pattern: &Pattern<&str>) -> Result<(), String> {
        pattern.elements.iter().try_for_each(|element| match element {
            PatternElement::TextElement { value } => {
                self.words.push_str(value);
                Ok(())
            }
            PatternElement::Placeable { expression: Expression::Inline(inline) } => self.take(inline),
            PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
                if matches!(selector, InlineExpression::StringLiteral { .. } | InlineExpression::NumberLiteral { .. }) {
                    return Err("a choice must go by a value, as in `{ $count ->`".to_owned());
                }
                self.take(selector)?;
                variants.iter().try_for_each(|variant| self.take_pattern(&variant.value))
            }
        })
    }

    fn take(&mut self, expression: &InlineExpression<&str>) -> Result<(), String> {
        let key = |sign: &str, id: &ast::Identifier<&str>, attribute: &Option<ast::Identifier<&str>>| match attribute {
            Some(attribute) => format!("{sign}{}.{}", id.name, attribute.name),
            None => format!("{sign}{}", id.name),
        };
        let mut arguments = None;
        match expression {
            InlineExpression::NumberLiteral { value } if value.len() > MAX_DIGITS => {
                return Err(format!("a number may have {MAX_DIGITS} digits"));
            }
            InlineExpression::StringLiteral { .. } | InlineExpression::NumberLiteral { .. } => {}
            InlineExpression::VariableReference { id } => _ = self.variables.insert(id.name.to_owned()),
            InlineExpression::MessageReference { id, attribute } => _ = self.references.insert(key("", id, attribute)),
            InlineExpression::TermReference { id, attribute, arguments: given } => {
                self.references.insert(key("-", id, attribute));
                arguments = given.as_ref();
            }
            InlineExpression::FunctionReference { id, arguments: given } if id.name == "NUMBER" => {
                arguments = Some(given);
            }
            InlineExpression::FunctionReference { id, .. } => {
                return Err(format!("there is no function {}; the only one is NUMBER", id.name));
            }
            InlineExpression::Placeable { .. } => return Err("write one pair of braces, as in `{ $name }`".to_owned()),
        }
        let arguments =
            arguments.into_iter().flat_map(|it| it.positional.iter().chain(it.named.iter().map(|it| &it.value)));
        { arguments }.try_for_each(|argument| self.take(argument))
    }
}
