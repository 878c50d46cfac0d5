//! Copies a source from start to end with changes, and keeps every line where it was.

use super::tokens::Span;

/// Changes come in the order of the source, at the edges of tokens, and have no line breaks.
pub struct Splice<'s> {
    source: &'s str,
    copied: usize,
    text: String,
}

impl<'s> Splice<'s> {
    pub fn new(source: &'s str, from: usize) -> Self {
        Splice { source, copied: from, text: String::new() }
    }

    pub fn insert(&mut self, at: usize, text: &str) {
        self.replace(at..at, text);
    }

    pub fn replace(&mut self, span: Span, text: &str) {
        self.text.extend([&self.source[self.copied..span.start], " ", text, " "]);
        self.copied = span.end;
        self.text.extend(self.source[span].matches('\n'));
    }

    pub fn finish(self) -> String {
        self.text + &self.source[self.copied..]
    }
}
