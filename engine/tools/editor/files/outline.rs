//! Where each key of a TOML text is written, so that a change can be spliced in and every other byte left alone.

use std::ops::Range;

use toml_edit::{Document, Item, Table, TableLike};

/// Keys from a file's root. An item of a list is named by [`item`].
pub(crate) type Path = Vec<String>;

pub(crate) fn item(index: usize) -> String {
    format!("\0{index}")
}

pub(crate) fn is_item(key: &str) -> bool {
    key.starts_with('\0')
}

pub(crate) fn join(path: &[String], key: &str) -> Path {
    [path, &[key.to_owned()]].concat()
}

/// How many keys two paths begin with in common.
pub(crate) fn common(a: &[String], b: &[String]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// `key = value`, or an item of a list.
pub(crate) struct Pair {
    pub path: Path,
    /// Where its key begins.
    pub start: usize,
    pub value: Range<usize>,
}

/// The top of the file, a `[header]` with the lines below it, or what is between braces or brackets.
pub(crate) struct Block {
    pub path: Path,
    /// The header or, if inline, all of it.
    pub span: Range<usize>,
    pub inline: bool,
    /// In the order written.
    pub pairs: Vec<Pair>,
}

impl Block {
    /// The end of the last value, or else of the header.
    pub(crate) fn end(&self) -> usize {
        self.pairs.last().map_or(self.span.end, |pair| pair.value.end)
    }
}

/// Every block of a text, the top of the file first. `None` if it is not TOML.
pub(crate) fn outline(text: &str) -> Option<Vec<Block>> {
    let mut outliner = Outliner { text, blocks: Vec::new() };
    outliner.block(Document::parse(text).ok()?.as_table(), Vec::new(), 0..0, false);
    Some(outliner.blocks)
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Just past the line's ending.
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1)
}

struct Outliner<'a> {
    text: &'a str,
    blocks: Vec<Block>,
}

impl Outliner<'_> {
    fn block(&mut self, table: &dyn TableLike, path: Path, span: Range<usize>, inline: bool) {
        let index = self.blocks.len();
        self.blocks.push(Block { path: path.clone(), span, inline, pairs: Vec::new() });
        self.entries(table, &path, index);
        self.find_keys(index);
    }

    fn header(&mut self, table: &Table, path: Path) {
        self.block(table, path, table.span().unwrap_or_default(), false);
    }

    fn entries(&mut self, table: &dyn TableLike, path: &[String], block: usize) {
        for (key, entry) in table.iter() {
            let path = join(path, key);
            match entry {
                Item::Table(inner) if inner.is_dotted() || inner.is_implicit() => self.entries(inner, &path, block),
                Item::Table(inner) => self.header(inner, path),
                Item::ArrayOfTables(tables) => {
                    tables.iter().enumerate().for_each(|(index, inner)| self.header(inner, join(&path, &item(index))));
                }
                Item::Value(value) => self.value(value, path, block),
                Item::None => {}
            }
        }
    }

    fn value(&mut self, value: &toml_edit::Value, path: Path, block: usize) {
        let span = value.span().unwrap_or_default();
        match value {
            toml_edit::Value::InlineTable(inner) if inner.is_dotted() => return self.entries(inner, &path, block),
            toml_edit::Value::InlineTable(inner) => self.block(inner, path.clone(), span.clone(), true),
            toml_edit::Value::Array(items) => {
                let list = self.blocks.len();
                self.blocks.push(Block { path: path.clone(), span: span.clone(), inline: true, pairs: Vec::new() });
                items.iter().enumerate().for_each(|(index, inner)| self.value(inner, join(&path, &item(index)), list));
                self.find_keys(list);
            }
            _ => {}
        }
        self.blocks[block].pairs.push(Pair { path, start: span.start, value: span });
    }

    /// A key begins at the first thing after the value before it that is not space, a comma or a comment.
    fn find_keys(&mut self, block: usize) {
        let (text, block) = (self.text, &mut self.blocks[block]);
        block.pairs.sort_by_key(|pair| pair.value.start);
        let mut at = if block.inline { block.span.start + 1 } else { block.span.end };
        for pair in &mut block.pairs {
            loop {
                match text.as_bytes()[at] {
                    b'#' => at = line_end(text, at),
                    b' ' | b'\t' | b'\r' | b'\n' | b',' => at += 1,
                    _ => break,
                }
            }
            pair.start = std::mem::replace(&mut at, pair.value.end);
        }
    }
}
