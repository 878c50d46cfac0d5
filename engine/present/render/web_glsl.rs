//! Fits a pack's GLSL 3.30 to WebGL's, which gives a uniform no first value, and never takes an integer for a float.
//!
//! Types are not worked out here. The driver says which lines it refuses, and in those the integers are converted.

use std::collections::BTreeSet;

use crate::systems::model::without_comments;

/// Brackets that nest deeper than this are left as they are.
const MAX_DEPTH: usize = 32;
const TAKE_INTEGERS: [&str; 4] = ["int", "float", "texelFetch", "textureSize"];

pub(super) struct Source {
    lines: Vec<String>,
    converted: BTreeSet<usize>,
    /// The names that are declared as integers anywhere.
    integers: BTreeSet<String>,
}

impl Source {
    /// `set` names the uniforms that a material gives a value. Every line keeps its number.
    pub(super) fn new(source: &str, set: &[String]) -> Source {
        let code = without_comments(source);
        let words: Vec<&str> = tokens(&code).filter(|token| !token.trim().is_empty()).collect();
        let integers =
            words.windows(2).filter(|pair| pair[0] == "int" && is_word(pair[1])).map(|pair| pair[1].to_owned());
        let text: String = code.split_inclusive(';').map(|statement| split_uniforms(statement, set)).collect();
        Source {
            lines: text.lines().map(str::to_owned).collect(),
            converted: BTreeSet::new(),
            integers: integers.collect(),
        }
    }

    pub(super) fn text(&self) -> String {
        self.lines.join("\n")
    }

    /// Converts the integers in these lines, which count from 1. Returns whether that changed any.
    pub(super) fn convert_integers(&mut self, lines: impl Iterator<Item = u32>) -> bool {
        let before = self.text();
        for index in lines.filter_map(|line| (line as usize).checked_sub(1)) {
            if index < self.lines.len() && self.converted.insert(index) {
                let line = self.lines[index].clone();
                let terms = self.terms(&mut tokens(&line), 0);
                self.lines[index] = with_floats(&terms);
            }
        }
        self.text() != before
    }

    /// Reads up to a closing bracket. Spaces go with the term before them.
    fn terms<'a>(&self, tokens: &mut impl Iterator<Item = &'a str>, depth: usize) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        while let Some(token) = tokens.next() {
            let term = |kind| Term { kind, text: token.to_owned(), converted: token.to_owned() };
            match token {
                "(" | "[" if depth < MAX_DEPTH => {
                    let inner = self.terms(tokens, depth + 1);
                    let callee = terms.pop_if(|last| last.kind != Kind::Sign && last.text.trim() != "return");
                    terms.push(Term::group(callee, token, &inner));
                }
                ")" | "]" if depth > 0 => return terms.into_iter().chain([term(Kind::Sign)]).collect(),
                _ if token.trim().is_empty() && !terms.is_empty() => terms
                    .last_mut()
                    .into_iter()
                    .flat_map(|it| [&mut it.text, &mut it.converted])
                    .for_each(|it| *it += token),
                _ if token.bytes().all(|byte| byte.is_ascii_digit()) || self.integers.contains(token) => {
                    terms.push(term(Kind::Integer));
                }
                _ => terms.push(term(if is_word(token) { Kind::Other } else { Kind::Sign })),
            }
        }
        terms
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Sign,
    Other,
}

/// A token, or a call, an index or a pair of brackets.
struct Term {
    kind: Kind,
    text: String,
    /// With the integers inside it converted.
    converted: String,
}

impl Term {
    fn group(callee: Option<Term>, bracket: &str, inner: &[Term]) -> Term {
        let (name, kind) = callee.map_or((String::new(), None), |it| (it.text, Some(it.kind)));
        let text = format!("{name}{bracket}{}", String::from_iter(inner.iter().map(|it| it.text.as_str())));
        let is_whole = |it: &Term| it.kind == Kind::Integer || ["+", "-", "*", "/", "%", ")"].contains(&it.text.trim());
        let is_integer = name.trim() == "int" || kind.map_or(inner.iter().all(is_whole), |kind| kind == Kind::Integer);
        let stays = is_integer || bracket == "[" || TAKE_INTEGERS.contains(&name.trim());
        let counts = name.trim() == "for" && inner.first().is_some_and(|first| first.text.trim() == "int");
        let converted = if stays || counts { text.clone() } else { format!("{name}{bracket}{}", with_floats(inner)) };
        Term { kind: if is_integer { Kind::Integer } else { Kind::Other }, text, converted }
    }
}

/// A product or quotient of integers is converted whole, so that `1 / 2` stays 0.
fn with_floats(terms: &[Term]) -> String {
    let is_product = |at: usize| terms.get(at).is_some_and(|term| ["*", "/", "%"].contains(&term.text.trim()));
    let text_at = |at: usize| terms.get(at).map_or("", |term| term.text.trim());
    let (mut text, mut at, mut is_integer_statement) = (String::new(), 0, false);
    while let Some(term) = terms.get(at) {
        let is_assigned = ["=", "+=", "-=", "*=", "/=", "++", "--"].contains(&text_at(at + 1));
        is_integer_statement |= term.text.trim() == "int" || (term.kind == Kind::Integer && is_assigned);
        is_integer_statement &= term.text.trim() != ";";
        let mut end = at + 1;
        if is_integer_statement {
            text += &term.text;
        } else if term.kind == Kind::Integer {
            let continues =
                |end: usize| is_product(end) && terms.get(end + 1).is_some_and(|it| it.kind == Kind::Integer);
            while continues(end) && !at.checked_sub(1).is_some_and(is_product) {
                end += 2;
            }
            text += &format!("float({})", String::from_iter(terms[at..end].iter().map(|it| it.text.as_str())));
        } else {
            text += &term.converted;
        }
        at = end;
    }
    text
}

/// Of a statement such as `uniform vec2 wind = vec2(1, 0), drift;`, each name that keeps its value becomes a constant.
fn split_uniforms(statement: &str, set: &[String]) -> String {
    let start = statement.match_indices("uniform").map(|(at, _)| at).find(|at| {
        !statement[..*at].ends_with(is_letter) && statement[at + "uniform".len()..].starts_with(char::is_whitespace)
    });
    let Some(start) = start.filter(|start| statement[*start..].contains('=')) else { return statement.to_owned() };
    let (mut text, rest) = (statement[..start].to_owned(), statement[start + "uniform".len()..].trim_end_matches(';'));
    let (mut kind, mut depth) = ("", 0);
    for piece in rest.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    }) {
        let (declared, value) =
            piece.split_once('=').map_or((piece, None), |(declared, value)| (declared, Some(value)));
        let mut words = declared.split_whitespace().rev();
        let name = words.next().unwrap_or_default();
        kind = words.next().unwrap_or(kind);
        text += &match value.filter(|_| !set.iter().any(|it| it == name)).map(|value| value.replace('\n', " ")) {
            Some(value) if declared.contains('[') => format!("const {kind} {name} = {value};"),
            Some(value) => format!("const {kind} {name} = {kind}({value});"),
            None => format!("uniform {kind} {name};"),
        };
    }
    text + &"\n".repeat(rest.matches('\n').count())
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c| is_letter(c) || c == '.')
}

/// Names with their fields, numbers, pairs of signs such as `+=`, and single characters.
fn tokens(mut code: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = code.chars().next()?;
        let is_number = code.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let ends = |(at, c): &(usize, char)| {
            !(is_letter(*c) || *c == '.' || (is_number && "+-".contains(*c) && code[..*at].ends_with(['e', 'E'])))
        };
        let length = match code.as_bytes() {
            _ if is_word(code) => code.char_indices().find(ends).map_or(code.len(), |(at, _)| at),
            [b'+' | b'-' | b'*' | b'/' | b'=' | b'<' | b'>' | b'!', b'=', ..] | [b'+', b'+', ..] | [b'-', b'-', ..] => {
                2
            }
            _ => first.len_utf8(),
        };
        let token;
        (token, code) = code.split_at(length);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn integers_become_floats_and_keep_their_own_arithmetic() {
        for (line, expected) in [
            ("x = pow(y, 2) * 3;", "x=pow(y,float(2))*float(3);"),
            ("x = 1 / 2 + y * 1 / 2 + 1e-3;", "x=float(1/2)+y*float(1)/float(2)+1e-3;"),
            ("for (int i = 0; i < 3; i++) x += (i + 1) / 2 * a[i];", "for(inti=0;i<3;i++)x+=float((i+1)/2)*a[i];"),
            ("int n = 2; n += 1; x = v.x - n;", "intn=2;n+=1;x=v.x-float(n);"),
        ] {
            let mut source = Source::new(line, &[]);
            assert!(source.convert_integers([1].into_iter()) && !source.convert_integers([1].into_iter()));
            assert_eq!(source.text().replace(' ', ""), expected);
        }
    }

    #[test]
    fn a_uniform_keeps_its_value_unless_it_is_set_and_lines_keep_their_numbers() {
        let source =
            Source::new("/* a\nb */ uniform vec2 wind = vec2(1, 0),\n drift = vec2(2);\nx;", &["drift".to_owned()]);
        assert_eq!(source.text().replace(' ', ""), "\nconstvec2wind=vec2(vec2(1,0));uniformvec2drift;\n\nx;");
    }
}
