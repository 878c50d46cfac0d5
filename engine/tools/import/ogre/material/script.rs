//! The syntax of a material script: nested blocks of lines of words.

use std::path::Path;
use std::rc::Rc;

use crate::tools::import::ogre::notes::ImportError;

const MAX_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 16;
/// Of a line, so that copying one for each derived block stays cheap.
const MAX_LINE_BYTES: usize = 2048;

/// An attribute with its values.
#[derive(Clone)]
pub(crate) struct Line {
    pub file: Rc<Path>,
    pub number: u32,
    /// In lower case.
    pub key: Rc<str>,
    pub values: Rc<[String]>,
}

#[derive(Clone)]
pub(crate) struct Block {
    /// Its key is the block's kind.
    pub header: Line,
    pub name: Rc<str>,
    pub parent: Option<Rc<str>>,
    pub is_abstract: bool,
    pub lines: Vec<Line>,
    pub children: Vec<Block>,
}

impl Block {
    pub(crate) fn is(&self, kind: &str) -> bool {
        *self.header.key == *kind
    }
}

enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Open,
    Close,
    EndOfLine,
}

/// The whole file as a block.
pub(crate) fn parse(text: &str, path: &Path) -> Result<Block, ImportError> {
    if text.len() > MAX_BYTES {
        return Err(format!("a material script has at most {} MB", MAX_BYTES >> 20).into());
    }
    if text.trim().is_empty() {
        return Err("the script is empty".to_owned().into());
    }
    let file: Rc<Path> = path.into();
    let mut block = header(&[], &file, 0);
    let mut outer: Vec<Block> = Vec::new();
    // A line is held back until it is known whether a `{` follows it.
    let (mut words, mut start, mut has_ended) = (Vec::new(), 0, false);
    let (mut rest, mut number) = (text, 1);
    while let Some(token) = next(&mut rest, &mut number)? {
        let is_word = matches!(token, Token::Word(_) | Token::Quoted(_));
        if !words.is_empty() && (is_word && has_ended || matches!(token, Token::Close)) {
            block.lines.push(line(std::mem::take(&mut words).iter().filter_map(text_of), &file, start));
        }
        match token {
            Token::EndOfLine => has_ended = true,
            Token::Open if outer.len() >= MAX_DEPTH => {
                return Err(ImportError::at(number, format!("blocks nest at most {MAX_DEPTH} deep")));
            }
            Token::Open if words.is_empty() => {
                return Err(ImportError::at(number, "this { has no kind of block before it"));
            }
            Token::Open => outer.push(std::mem::replace(&mut block, header(&std::mem::take(&mut words), &file, start))),
            Token::Close => {
                let parent = outer.pop().ok_or_else(|| ImportError::at(number, "this } closes nothing"))?;
                let child = std::mem::replace(&mut block, parent);
                block.children.push(child);
            }
            word => {
                if words.is_empty() {
                    (start, has_ended) = (number, false);
                }
                words.push(word);
                if words.iter().filter_map(text_of).map(|word| word.len() + 1).sum::<usize>() > MAX_LINE_BYTES {
                    return Err(ImportError::at(number, format!("a line has at most {MAX_LINE_BYTES} bytes")));
                }
            }
        }
    }
    if !outer.is_empty() {
        return Err(ImportError::at(
            block.header.number,
            format!("the file ends before the }} of this {}", block.header.key),
        ));
    }
    if !words.is_empty() {
        block.lines.push(line(words.iter().filter_map(text_of), &file, start));
    }
    match block.lines.iter().find(|line| !["import", "set"].contains(&&*line.key)) {
        Some(line) => Err(ImportError::at(line.number, format!("expected a {{ after \"{}\", or an import", line.key))),
        None => Ok(block),
    }
}

fn next<'a>(rest: &mut &'a str, number: &mut u32) -> Result<Option<Token<'a>>, ImportError> {
    let is_blank = |c: char| c != '\n' && c.is_whitespace() || ['\u{feff}', '\u{1a}'].contains(&c);
    loop {
        let text = rest.trim_start_matches(is_blank);
        let unclosed = |what: &str| ImportError::at(*number, format!("this {what} is never closed"));
        let (token, length) = match text.as_bytes() {
            [] => return Ok(None),
            [b'\n', ..] => (Some(Token::EndOfLine), 1),
            [b'{', ..] => (Some(Token::Open), 1),
            [b'}', ..] => (Some(Token::Close), 1),
            [b'/', b'/', ..] => (None, text.find('\n').unwrap_or(text.len())),
            [b'/', b'*', ..] => {
                let length = text[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4;
                (text[..length].contains('\n').then_some(Token::EndOfLine), length)
            }
            [b'"', ..] => {
                let length = text[1..].find('"').ok_or_else(|| unclosed("quote"))?;
                (Some(Token::Quoted(&text[1..=length])), length + 2)
            }
            _ => {
                let ends = |&(at, c): &(usize, char)| {
                    is_blank(c) || "\n{}".contains(c) || text[at..].starts_with("//") || text[at..].starts_with("/*")
                };
                let length = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
                (Some(Token::Word(&text[..length])), length)
            }
        };
        *number += text[..length].matches('\n').count() as u32;
        *rest = &text[length..];
        if token.is_some() {
            return Ok(token);
        }
    }
}

fn text_of<'a>(token: &Token<'a>) -> Option<&'a str> {
    if let Token::Word(text) | Token::Quoted(text) = token { Some(text) } else { None }
}

fn line<'a>(mut words: impl Iterator<Item = &'a str>, file: &Rc<Path>, number: u32) -> Line {
    let key = words.next().unwrap_or_default().to_lowercase().into();
    Line { file: file.clone(), number, key, values: words.map(str::to_owned).collect() }
}

/// `[abstract] kind [name] [: parent]`. Old exporters left names with spaces unquoted.
fn header(tokens: &[Token], file: &Rc<Path>, number: u32) -> Block {
    let is_abstract = tokens.first().and_then(text_of).is_some_and(|word| word.eq_ignore_ascii_case("abstract"));
    let (mut own, mut parent) = (Vec::new(), None::<Vec<&str>>);
    for token in &tokens[usize::from(is_abstract)..] {
        match (token, &mut parent) {
            (Token::Word(word), None) if let Some((before, after)) = word.split_once(':') => {
                own.push(before);
                parent = Some(vec![after.trim_matches('"')]);
            }
            (_, Some(parent)) => parent.extend(text_of(token)),
            (_, None) => own.extend(text_of(token)),
        }
    }
    let header = line(own.into_iter(), file, number);
    let (name, parent) = (header.values.join(" ").trim().into(), parent.map(|words| words.join(" ").trim().into()));
    Block { header, name, parent, is_abstract, lines: Vec::new(), children: Vec::new() }
}
