//! Changes a TOML text by splicing, so that comments, order, spelling and line endings stay as they were.

use std::collections::BTreeMap;
use std::ops::Range;

use super::outline::{Block, Pair, Path, common, is_item, item, join, line_end, line_start, outline};
use super::spelling::{self, inline, keys};
use crate::core::data::Value;

type Splice = (Range<usize>, String);

pub(crate) struct Text(pub String);

impl Text {
    /// Takes what is written at `path` from `old` to `new`. `None` if a step gave something that is not TOML.
    pub(crate) fn change(&mut self, path: &[String], old: &Value, new: &Value) -> Option<()> {
        let mut values = BTreeMap::new();
        self.reshape(path, old, new, &mut values)?;
        if !values.is_empty() {
            let pairs = outline(&self.0)?.into_iter().flat_map(|block| block.pairs);
            let splice = |Pair { path, value, .. }| {
                values.get(&path).map(|new| (value.clone(), spelling::like(&self.0[value], new)))
            };
            self.apply(pairs.filter_map(splice).collect());
        }
        Some(())
    }

    /// Each step reads the whole text, so plain values that only take another's place are left in `values` for one.
    fn reshape<'a>(
        &mut self,
        path: &[String],
        old: &Value,
        new: &'a Value,
        values: &mut BTreeMap<Path, &'a Value>,
    ) -> Option<()> {
        match (old, new) {
            _ if old == new => Some(()),
            (Value::Table(before), Value::Table(_)) => {
                for (key, value) in spelling::entries(new).into_iter().filter(|(key, value)| old.get(key) != *value) {
                    self.reshape(&join(path, key), old.get(key), value, values)?;
                }
                before.keys().filter(|key| new.get(key).is_nil()).try_for_each(|key| self.remove(&join(path, key)))?;
                // A table that only dotted keys or deeper headers made has gone with the last of them.
                let is_gone = spelling::entries(new).is_empty() && !self.has(path)?;
                if is_gone { self.insert(path, new) } else { Some(()) }
            }
            (Value::List(before), Value::List(after)) if before.len() == after.len() => (before.iter().zip(after))
                .enumerate()
                .try_for_each(|(index, (old, new))| self.reshape(&join(path, &item(index)), old, new, values)),
            // A map's rows keep their lines and comments as the map grows.
            (Value::List(before), Value::List(after))
                if before.len() < after.len() && path.last()? == "rows" && self.pair(path)?.is_some() =>
            {
                after.iter().enumerate().try_for_each(|(index, new)| {
                    self.reshape(&join(path, &item(index)), before.get(index).unwrap_or(&Value::Nil), new, values)
                })
            }
            (Value::List(before), Value::List(after)) if self.pair(path)?.is_some() => {
                let same = before.iter().zip(after).take_while(|(old, new)| old == new).count();
                match after.len().checked_sub(before.len()) {
                    Some(1) if same == before.len() => self.insert(&join(path, &item(same)), &after[same]),
                    None if before[same + 1..] == after[same..] => self.remove(&join(path, &item(same))),
                    _ => self.replace(path, new),
                }
            }
            (Value::Nil, _) => self.insert(path, new),
            (Value::Table(_) | Value::List(_), _) => self.replace(path, new),
            _ => {
                values.insert(path.to_vec(), new);
                Some(())
            }
        }
    }

    /// Gives the table at `from` another path, with its comments. `None` if it is not written so that it can be.
    pub(crate) fn relocate(&mut self, from: &[String], to: &[String]) -> Option<()> {
        let mut splices = Vec::new();
        for block in outline(&self.0)? {
            if block.path.starts_with(from) {
                splices.extend((!block.inline).then(|| (block.span.clone(), header_under(&block, from, to))));
                continue;
            }
            for pair in block.pairs.iter().filter(|pair| pair.path.starts_with(from)) {
                let key = [to.strip_prefix(&block.path[..])?, &pair.path[from.len()..]].concat();
                splices.push((pair.start..pair.value.start, format!("{} = ", keys(&key))));
            }
        }
        self.apply(splices);
        Some(())
    }

    /// Writes the sections at and below each first path again as the second. One with no header is left out.
    pub(crate) fn copy(&mut self, copies: &[(Path, Path)]) -> Option<()> {
        let mut blocks = outline(&self.0)?;
        blocks.retain(|block| !block.inline && copies.iter().any(|(from, _)| block.path.starts_with(from)));
        blocks.sort_by_key(|block| block.span.start);
        let copy = |(from, to): &(Path, Path)| {
            let mut own = blocks.iter().filter(|block| block.path.starts_with(from));
            let lines: String = own.clone().map(|block| self.section(block, from, to)).collect();
            Some((line_end(&self.0, own.next_back()?.end()), lines))
        };
        let additions: BTreeMap<usize, String> = copies.iter().filter_map(copy).collect();
        additions.iter().rev().for_each(|(at, lines)| self.add_lines(*at, lines));
        Some(())
    }

    /// After an empty line, and with plain line endings.
    fn section(&self, block: &Block, from: &[String], to: &[String]) -> String {
        let body = self.0[block.span.end..line_end(&self.0, block.end())].replace("\r\n", "\n");
        match block.path.len() + to.len() == from.len() {
            true => format!("\n{}\n", body.trim()),
            false => format!("\n{}{}\n", header_under(block, from, to), body.trim_end()),
        }
    }

    /// The sections at and below each first path as a text of their own, under the second. What has no header is
    /// left out.
    pub(crate) fn sections(&self, moves: &[(Path, Path)]) -> Option<Text> {
        let blocks = outline(&self.0)?;
        let mut found = Vec::from_iter(blocks.iter().filter(|block| !block.inline).filter_map(|block| {
            let (from, to) = moves.iter().find(|(from, _)| block.path.starts_with(from))?;
            // What becomes the top of the file has no header to end the section before it.
            Some((block.path.len() + to.len() != from.len(), block.span.start, self.section(block, from, to)))
        }));
        found.sort();
        Some(Text(String::from_iter(found.into_iter().map(|(.., lines)| lines)).trim_start().to_owned()))
    }

    /// Adds sections at the end.
    pub(crate) fn append(&mut self, sections: &str) {
        if self.0.trim().is_empty() {
            self.0.clear();
        }
        let is_set_off = self.0.is_empty() || self.0.ends_with("\n\n") || self.0.ends_with("\n\r\n");
        let gap = if is_set_off || sections.is_empty() { "" } else { "\n" };
        self.add_lines(self.0.len(), &format!("{gap}{sections}"));
    }

    fn pair(&self, path: &[String]) -> Option<Option<Pair>> {
        Some(outline(&self.0)?.into_iter().flat_map(|block| block.pairs).find(|pair| pair.path == path))
    }

    fn has(&self, path: &[String]) -> Option<bool> {
        let has =
            |block: &Block| block.path.starts_with(path) || block.pairs.iter().any(|it| it.path.starts_with(path));
        Some(outline(&self.0)?.iter().any(has))
    }

    fn replace(&mut self, path: &[String], new: &Value) -> Option<()> {
        let Some(Pair { value, .. }) = self.pair(path)? else {
            return self.remove(path).and_then(|()| self.insert(path, new));
        };
        self.apply(vec![(value.clone(), spelling::like(&self.0[value], new))]);
        Some(())
    }

    fn remove(&mut self, path: &[String]) -> Option<()> {
        let (text, mut splices) = (&self.0, Vec::new());
        for block in outline(text)? {
            if block.path.starts_with(path) {
                let start = line_start(text, block.span.start);
                let above = line_start(text, start.saturating_sub(1));
                let start = if text[above..start].trim().is_empty() { above } else { start };
                splices.extend((!block.inline).then(|| start..line_end(text, block.end())));
                continue;
            }
            let to_remove = block.pairs.iter().enumerate().filter(|(_, pair)| pair.path.starts_with(path));
            for (index, pair) in to_remove {
                if block.inline {
                    // One at a time, since each takes a comma from beside it.
                    self.apply(vec![(inline_extent(text, &block, index), String::new())]);
                    return if is_item(path.last()?) { Some(()) } else { self.remove(path) };
                }
                splices.push(line_start(text, pair.start)..line_end(text, pair.value.end));
            }
        }
        self.apply(splices.into_iter().map(|range| (range, String::new())).collect());
        Some(())
    }

    fn insert(&mut self, path: &[String], value: &Value) -> Option<()> {
        let blocks = outline(&self.0)?;
        let block = blocks.iter().filter(|block| path.starts_with(&block.path)).max_by_key(|block| block.path.len())?;
        let depth = block.path.len();
        let dotted = block.pairs.iter().map(|pair| common(&pair.path, path)).max().unwrap_or(0);
        // An entity and a scene's setting have a header of their own, and a table that has headers within it must.
        let entity = path.chunks_exact(2).take_while(|pair| pair[0] == "entities").count() * 2;
        let setting = usize::from(path.len() > 1 || value.as_table().is_some());
        let implied = blocks.iter().filter(|it| !it.inline).map(|it| common(&it.path, path)).max().unwrap_or(0);
        let home =
            if value.as_table().is_some() { entity } else { entity.min(path.len() - 1) }.max(setting).max(implied);
        // So has a map's layer, whose rows are not legible between braces.
        let home = if is_layer(value) { path.len() } else { home };
        let items = spelling::entries(value);
        let is_of_sections = path.last()? == "entities" || items.iter().all(|(_, item)| is_layer(item));
        if block.inline {
            self.insert_inline(block, path, value);
        } else if is_of_sections && dotted <= depth && !items.is_empty() {
            for (name, entity) in items {
                self.insert(&join(path, name), entity)?;
            }
        } else if home > depth.max(dotted) {
            let family = &path[..home.saturating_sub(if home == entity { 2 } else { 1 })];
            let last = blocks.iter().filter(|it| !it.inline && it.path.starts_with(family)).map(Block::end).max();
            let at = last.filter(|_| !family.is_empty()).map_or(self.0.len(), |end| line_end(&self.0, end));
            self.add_lines(at, &format!("{}[{}]\n", if at == 0 { "" } else { "\n" }, header_keys(&path[..home])));
            if home < path.len() {
                return self.insert(path, value);
            }
            for (key, item) in spelling::entries(value) {
                self.insert(&join(path, key), item)?;
            }
        } else {
            let last = block.pairs.iter().rfind(|pair| common(&pair.path, path) == dotted);
            let indent = last.map_or("", |pair| &self.0[line_start(&self.0, pair.start)..pair.start]);
            let line = format!("{indent}{} = {}\n", keys(&path[depth..]), spelling::on_own_line(value));
            let at = match last {
                Some(pair) => line_end(&self.0, pair.value.end),
                None if depth == 0 => self.after_title(),
                None => line_end(&self.0, block.span.end),
            };
            self.add_lines(at, &line);
        }
        Some(())
    }

    /// Past the comments that the file opens with.
    fn after_title(&self) -> usize {
        self.0.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum()
    }

    fn insert_inline(&mut self, block: &Block, path: &[String], value: &Value) {
        let (text, key) = (&self.0, &path[block.path.len()..]);
        let entry = if is_item(&key[0]) { inline(value) } else { format!("{} = {}", keys(key), inline(value)) };
        let Some(last) = block.pairs.last() else {
            let padded = if is_item(&key[0]) { entry } else { format!(" {entry} ") };
            return self.apply(vec![(block.span.start + 1..block.span.end - 1, padded)]);
        };
        let (end, indent) = (last.value.end, text[line_start(text, last.start)..last.start].to_owned());
        if indent.trim().is_empty() && text[end..].starts_with(',') && line_end(text, end) < block.span.end {
            self.add_lines(line_end(text, end), &format!("{indent}{entry},\n"));
        } else {
            self.apply(vec![(end..end, format!(", {entry}"))]);
        }
    }

    /// `at` is the start of a line, or the end of the text.
    fn add_lines(&mut self, at: usize, lines: &str) {
        let opening = if at == 0 || self.0[..at].ends_with('\n') { "" } else { "\n" };
        let ending = if self.0.contains("\r\n") { "\r\n" } else { "\n" };
        self.0.insert_str(at, &format!("{opening}{lines}").replace('\n', ending));
    }

    fn apply(&mut self, mut splices: Vec<Splice>) {
        splices.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        splices.into_iter().for_each(|(range, text)| self.0.replace_range(range, &text));
    }
}

/// Whether it is a map's layer, with its `rows` as one text.
fn is_layer(table: &Value) -> bool {
    table.get("rows").as_text().is_some_and(|rows| rows.contains('\n'))
}

fn header_keys(path: &[String]) -> String {
    keys(&Vec::from_iter(path.iter().filter(|key| !is_item(key)).cloned()))
}

/// The header that a block at or below `from` has once that is `to`.
fn header_under(block: &Block, from: &[String], to: &[String]) -> String {
    let keys = header_keys(&[to, &block.path[from.len()..]].concat());
    if block.path.last().is_some_and(|key| is_item(key)) { format!("[[{keys}]]") } else { format!("[{keys}]") }
}

/// What goes with an entry between braces or brackets: its lines if it has them to itself, or else a comma.
fn inline_extent(text: &str, block: &Block, index: usize) -> Range<usize> {
    let pair = &block.pairs[index];
    let lines = line_start(text, pair.start)..line_end(text, pair.value.end);
    let rest = text[pair.value.end..lines.end].trim_start_matches([' ', '\t', ',']).trim();
    if text[lines.start..pair.start].trim().is_empty() && (rest.is_empty() || rest.starts_with('#')) {
        return lines;
    }
    match (block.pairs[..index].last(), block.pairs.get(index + 1)) {
        (_, Some(next)) if next.start < lines.end => pair.start..next.start,
        (Some(before), _) => before.value.end..pair.value.end,
        (None, Some(next)) => pair.start..next.start,
        (None, None) => block.span.start + 1..block.span.end - 1,
    }
}
