//! Copies a source from start to end with changes, and keeps every line where it was.

use super::tokens::Span;

/// Changes come in the order of the source, at the edges of tokens, and add no line breaks.
pub(crate) struct Splice<'s> {
    source: &'s str,
    copied: usize,
    text: String,
}

impl<'s> Splice<'s> {
    pub(crate) fn new(source: &'s str) -> Self {
        Splice { source, copied: 0, text: String::new() }
    }

    pub(crate) fn insert(&mut self, at: usize, text: &str) {
        self.replace(at..at, text);
    }

    pub(crate) fn replace(&mut self, span: Span, text: &str) {
        self.text.extend([&self.source[self.copied..span.start], " ", text, " "]);
        self.copied = span.end;
        self.text.extend(self.source[span].matches('\n'));
    }

    /// Takes back all that was written since `mark` was [`Splice::mark`].
    pub(crate) fn take_since(&mut self, mark: usize) -> String {
        self.text.split_off(mark)
    }

    pub(crate) fn mark(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn finish(self) -> String {
        self.text + &self.source[self.copied..]
    }
}
