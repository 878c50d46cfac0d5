//! Where each token of a script lies, without comments and white space.

use std::collections::HashSet;
use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, TokenKind};
use xxhash_rust::xxh3::Xxh3;

use super::LineDiagnostic;
use super::nesting::Nesting;

/// Bytes of the source.
pub(crate) type Span = Range<usize>;

const MAX_BYTES: usize = 1 << 20;

/// Starts every name that the rewritten text adds.
const RESERVED: &str = "__tallow";

pub(crate) struct Tokens<'s> {
    pub source: &'s str,
    tokens: Vec<(Span, TokenKind)>,
    line_feeds: Vec<usize>,
}

impl<'s> Tokens<'s> {
    /// Also refuses whatever would be unsafe to parse.
    pub(crate) fn read(source: &'s str) -> Result<Self, LineDiagnostic> {
        if source.len() > MAX_BYTES {
            let message = format!("the script is {} bytes long, and the limit is {MAX_BYTES}: split it", source.len());
            return Err(LineDiagnostic { line: 1, message });
        }
        let line_feeds = source.match_indices('\n').map(|(at, _)| at).collect();
        let mut all = Tokens { source, tokens: Vec::new(), line_feeds };
        let mut lexer = Lexer::new_lazy(source, LuaVersion::luau());
        let mut nesting = Nesting::default();
        while let Some(result) = lexer.process_next() {
            let token = match result {
                LexerResult::Ok(token) => token,
                LexerResult::Fatal(errors) | LexerResult::Recovered(_, errors) => {
                    return Err(all.note(errors[0].position().bytes(), errors[0].error().to_string()));
                }
            };
            if token.token_type().is_trivia() || token.token_kind() == TokenKind::Eof {
                continue;
            }
            let span = token.start_position().bytes()..token.end_position().bytes();
            let text = &source[span.clone()];
            if text.starts_with(RESERVED) {
                let message = format!("names that start with `{RESERVED}` are the engine's: rename `{text}`");
                return Err(all.note(span.start, message));
            }
            if !nesting.admits(token.token_type()) {
                let message = "this is nested too deeply, or chains too many operators: split it into statements";
                return Err(all.note(span.start, message));
            }
            all.tokens.push((span, token.token_kind()));
        }
        Ok(all)
    }

    pub(crate) fn line(&self, at: usize) -> u32 {
        self.line_feeds.partition_point(|&line_feed| line_feed < at) as u32 + 1
    }

    pub(crate) fn note(&self, at: usize, message: impl Into<String>) -> LineDiagnostic {
        LineDiagnostic { line: self.line(at), message: message.into() }
    }

    /// The end of the last token that starts before `at`.
    pub(crate) fn end_before(&self, at: usize) -> usize {
        self.within(0..at).last().map_or(0, |(span, _)| span.end)
    }

    /// The tokens of `span` with nothing between them.
    pub(crate) fn joined(&self, span: Span) -> String {
        self.texts(span).map(|(text, _)| text).take(16).collect()
    }

    /// A hash of the tokens of `span`, but for those that start at one of `skipped`.
    pub(crate) fn digest(&self, span: Span, skipped: &HashSet<usize>) -> u64 {
        let mut hasher = Xxh3::new();
        for (token, _) in self.within(span) {
            hasher.update(if skipped.contains(&token.start) { b"" } else { self.source[token.clone()].as_bytes() });
            hasher.update(b" ");
        }
        hasher.digest()
    }

    /// The names, keywords and numbers of `span`, and the words of its strings.
    pub(crate) fn words(&self, span: Span) -> impl DoubleEndedIterator<Item = &'s str> {
        let split = |(text, kind): (&'s str, TokenKind)| {
            text.split(move |letter: char| kind != TokenKind::Number && !letter.is_alphanumeric() && letter != '_')
        };
        self.texts(span).flat_map(split).filter(|word| !word.is_empty())
    }

    /// What is between the quotes of each string, with any escapes as they are written.
    pub(crate) fn strings(&self) -> impl Iterator<Item = &'s str> {
        let strings = self.texts(0..self.source.len()).filter(|(_, kind)| *kind == TokenKind::StringLiteral);
        strings.filter_map(|(text, _)| text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']))
    }

    fn texts(&self, span: Span) -> impl DoubleEndedIterator<Item = (&'s str, TokenKind)> {
        self.within(span).iter().map(|(span, kind)| (&self.source[span.clone()], *kind))
    }

    fn within(&self, span: Span) -> &[(Span, TokenKind)] {
        let index = |at: usize| self.tokens.partition_point(|(token, _)| token.start < at);
        &self.tokens[index(span.start)..index(span.end.max(span.start))]
    }
}
