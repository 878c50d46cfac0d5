//! The three-way merge of a table: as its file made it, as play has left it, and as the new file makes it. What play
//! has changed stays, and all else is the new file's.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use super::{Item, Table};
use crate::script::vm::LayoutError;

/// The entries of `now` that are not as in `was`, with nil for those that have gone.
fn changes(was: &Table, now: &Table) -> IndexMap<Item, Item> {
    let mut before = IndexMap::<Item, Item, rustc_hash::FxBuildHasher>::from_iter(was.entries());
    let mut changes = IndexMap::from_iter(now.entries().filter(|(key, value)| before.swap_remove(key) != Some(*value)));
    changes.extend(before.into_keys().map(|key| (key, Item::Nil)));
    changes
}

pub(crate) fn differ(was: &Table, now: &Table) -> bool {
    was != now && ((was.metatable, was.is_frozen) != (now.metatable, now.is_frozen) || !changes(was, now).is_empty())
}

impl Import<'_> {
    /// Gives the changes to make to `new`. `was` and `now` may both lack entries that play has not changed, so `length`
    /// is how long `was` really was as a list.
    pub(crate) fn merge(&mut self, was: &Table, length: usize, now: &Table, new: &Table) -> Result<Table, LayoutError> {
        let changed = changes(was, now).into_iter().map(|(key, value)| Ok((self.item(key)?, self.item(value)?)));
        let mut changed = changed.collect::<Result<IndexMap<_, _>, _>>()?;
        self.merge_list(was, length, new.list(), &mut changed)?;
        Ok(Table {
            metatable: if now.metatable == was.metatable {
                self.copy_defined(new.metatable)
            } else {
                self.item(now.metatable)?
            },
            is_frozen: if now.is_frozen == was.is_frozen { new.is_frozen } else { now.is_frozen },
            array: Vec::new(),
            others: changed.into_iter().collect(),
        })
    }

    /// Where a list's items have come, gone or moved, its keys mean nothing: the file's items are replaced by its
    /// new ones, and those that play has added come after them.
    fn merge_list(
        &mut self,
        was: &Table,
        length: usize,
        new: &[Item],
        changed: &mut IndexMap<Item, Item>,
    ) -> Result<(), LayoutError> {
        let is_there = |index: &usize| changed.get(&Item::place(*index)).map_or(*index < length, |it| *it != Item::Nil);
        // No list is longer than its keys that are known, in a save that is whole.
        let played = (0..=length.min(1 << 26) + changed.len()).take_while(is_there).count();
        let mut places = changed.keys().filter_map(|key| key.index());
        let has_hole = (played..length).take(1 << 26).any(|index| is_there(&index));
        let is_whole = was.list().len() == length;
        let is_appended = places.all(|index| index >= length);
        let is_untouched = played == length && is_appended;
        if is_untouched || has_hole || (!is_whole && (new.len() == length || (!is_appended && played >= length))) {
            return Ok(());
        }
        let new = Vec::from_iter(new.iter().map(|item| self.copy_defined(*item)));
        let added =
            |changed: &IndexMap<Item, Item>| Vec::from_iter((length..played).map(|it| changed[&Item::place(it)]));
        let merged = if is_appended {
            [new.clone(), added(changed)].concat()
        } else if is_whole {
            let old = self.items(was.list())?;
            let live = (0..played).map(|index| changed.get(&Item::place(index)).copied().unwrap_or_else(|| old[index]));
            let live = Vec::from_iter(live);
            if played == length && !has_moved(&old, &live) && !has_moved(&old, &new) {
                return Ok(());
            }
            replace_items(&old, live, &new)
        } else {
            // Too long to have been kept whole, so the edit is taken to be at its end.
            let live = (0..played).filter_map(|index| changed.get(&Item::place(index)).or(new.get(index)));
            live.chain(new.iter().skip(length)).copied().collect()
        };
        changed.retain(|key, _| key.index().is_none_or(|index| index >= played.max(length)));
        for index in 0..merged.len().max(new.len()) {
            if merged.get(index) != new.get(index) {
                changed.insert(Item::place(index), merged.get(index).copied().unwrap_or_default());
            }
        }
        Ok(())
    }
}

/// Whether an object of `old` has another place in `later`.
fn has_moved(old: &[Item], later: &[Item]) -> bool {
    let objects = FxHashSet::from_iter(old.iter().filter(|item| item.node().is_some()));
    later.iter().enumerate().any(|(index, item)| old.get(index) != Some(item) && objects.contains(item))
}

/// `live` without the items that `new` has dropped from `old`, and with those that it has gained.
fn replace_items(old: &[Item], mut live: Vec<Item>, new: &[Item]) -> Vec<Item> {
    let mut dropped: FxHashMap<Item, usize> = FxHashMap::default();
    old.iter().for_each(|item| *dropped.entry(*item).or_default() += 1);
    let is_original = dropped.clone();
    let mut take = |item: &Item| dropped.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let gained = Vec::from_iter(new.iter().copied().filter(|item| !take(item)));
    live.retain(|item| !take(item));
    let end = live.iter().rposition(|item| is_original.contains_key(item)).map_or(0, |last| last + 1);
    live.splice(end..end, gained);
    live
}
