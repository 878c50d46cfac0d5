//! A file as the edited pack sees it: its own keys, over those of the packs below and of prefabs.

use std::rc::Rc;

use super::excerpt::{Excerpt, Focus};
use super::outline::{Path, join};
use super::text::Text;
use super::{EditError, Files, rows};
use crate::core::data::{Table, Value};
use crate::core::pack::{Document, File, Found, REMOVE, SceneText, behaviours_as_table, merge_value, path_key};

/// Prefabs that name prefabs are followed so far; the engine reports a loop.
const MAX_CHAIN: usize = 32;

/// One table of a file: an entity, or the whole of it.
#[derive(Clone, Default)]
pub(crate) struct Layered {
    /// What it would be if the edited pack did not mention it.
    pub inherited: Value,
    /// With the edited pack's keys.
    pub shown: Value,
}

pub(crate) fn at<'a>(value: &'a Value, path: &[String]) -> &'a Value {
    path.iter().fold(value, |value, key| value.get(key))
}

/// Sets a key, making the tables on the way to it. `Nil` removes it.
pub(crate) fn put(value: &mut Value, path: &[String], new: Value) {
    let Some((key, rest)) = path.split_first() else { return *value = new };
    match value {
        Value::Table(table) if new.is_nil() && rest.is_empty() => _ = table.remove(key),
        Value::Table(table) if !new.is_nil() || table.contains_key(key) => {
            put(table.entry(key.clone()).or_default(), rest, new);
        }
        _ if new.is_nil() => {}
        _ => {
            *value = Value::Table(Table::new());
            put(value, path, new);
        }
    }
}

fn over(mut below: Value, above: &Value) -> Value {
    if !above.is_nil() {
        merge_value(&mut below, above.clone());
    }
    below
}

/// Makes `own` say that what was `old` is `new`, in as few keys as do so over `inherited`.
fn record(own: &mut Value, inherited: &Value, old: &Value, new: &Value) {
    match new {
        _ if old == new => {}
        _ if new == inherited => *own = Value::Nil,
        Value::Nil => *own = REMOVE.into(),
        Value::Table(after) => {
            let old = if old.as_table().is_some() { old } else { inherited };
            let listed = behaviours_as_table(own);
            let mut table = listed.as_ref().unwrap_or(own).as_table().cloned().unwrap_or_default();
            for key in after.keys().chain(old.as_table().into_iter().flat_map(Table::keys)) {
                record(table.entry(key.clone()).or_default(), inherited.get(key), old.get(key), new.get(key));
            }
            table.retain(|_, value| !value.is_nil());
            *own = if table.is_empty() && inherited.as_table().is_some() { Value::Nil } else { Value::Table(table) };
        }
        _ => *own = new.clone(),
    }
}

impl Files {
    /// `None` for a file that is no scene, or whose entities cannot be read apart.
    fn scene(&self, place: &str, path: &str) -> Result<Option<Rc<SceneText>>, EditError> {
        let key = (place.to_owned(), path_key(path));
        let Some(file) = self.file(place, path).filter(|_| key.1.starts_with("scenes/")) else { return Ok(None) };
        let known = self.scenes.borrow().get(&key).cloned();
        let scene = match known {
            Some((hash, scene)) if hash == file.hash() => scene,
            _ => {
                let scene = SceneText::read(Found { pack: place, file }, known.as_ref().map(|(_, scene)| &**scene));
                Rc::new(scene.map_err(|it| fix_first(&it))?)
            }
        };
        self.scenes.borrow_mut().insert(key, (file.hash(), scene.clone()));
        Ok(Some(scene).filter(|scene| scene.is_split))
    }

    /// The edited pack's scene has stand-ins for the entities that are out of focus, and any other lacks them.
    fn parsed(&self, place: &str, path: &str, focus: &Focus) -> Result<Rc<Value>, EditError> {
        let Some(file) = self.file(place, path) else { return Ok(Rc::default()) };
        let (key, scene, is_own) = ((place.to_owned(), path_key(path)), self.scene(place, path)?, place == self.place);
        let hash = scene.as_ref().map_or(file.hash(), |_| file.hash() ^ focus.hash() ^ u64::from(is_own));
        if let Some((_, value)) = self.values.borrow().get(&key).filter(|(known, _)| *known == hash) {
            return Ok(value.clone());
        }
        let found = Found { pack: place, file };
        let document = match scene {
            Some(scene) if is_own => found.with_text(|whole| {
                let file = File::new(path, Excerpt::of(whole, Some(&scene), focus).text.into_bytes());
                Document::parse(Found { file: &file, ..found })
            }),
            Some(scene) => scene.document_of(&focus.owners()),
            None => Document::parse(found),
        };
        let value = Rc::new(document.map_err(|it| fix_first(&it))?.value);
        self.values.borrow_mut().insert(key, (hash, value.clone()));
        Ok(value)
    }

    fn places_below(&self) -> impl Iterator<Item = &String> {
        self.order.iter().take_while(|place| **place != self.place)
    }

    fn below(&self, file: &str, focus: &Focus) -> Value {
        // Each pack's manifest is its own, as is a particle type that says so.
        let says_so = |own: Rc<Value>| *own.get("standalone") == Value::Bool(true);
        let is_standalone = || self.parsed(&self.place, file, focus).is_ok_and(says_so);
        if file == "pack.toml" || file.starts_with("particles/") && is_standalone() {
            return Value::Nil;
        }
        let lower = self.places_below().filter_map(|place| self.parsed(place, file, focus).ok());
        lower.fold(Value::Nil, |below, above| over(below, &above))
    }

    /// A file, merged as far as the edited pack, with no prefab filled in.
    pub(crate) fn merged(&self, file: &str, focus: &Focus) -> Result<Value, EditError> {
        Ok(over(self.below(file, focus), &*self.parsed(&self.place, file, focus)?))
    }

    /// A focus on the entities at these paths, and on all that may name them.
    pub(crate) fn with_mentions(&self, file: &str, paths: &[Path]) -> Focus {
        let (mut focus, names) =
            (Focus::on_all(paths), Vec::from_iter(paths.iter().filter_map(|it| Some(&**it.get(1)?))));
        let scenes = self.places_below().chain([&self.place]).filter_map(|place| self.scene(place, file).ok()?);
        scenes.for_each(|scene| focus.add_mentions(&scene, &names));
        focus
    }

    /// `lower` over the prefab that it or `own` names.
    fn with_prefab(&self, mut lower: Value, own: &Value) -> Value {
        let mut name = [own, &lower].into_iter().find_map(|it| it.get("prefab").as_text()).map(str::to_owned);
        let named = lower.get("prefab").clone();
        for _ in 0..MAX_CHAIN {
            let Some(stem) = name.map(|name| name.to_lowercase().replace('\\', "/")) else { break };
            let file = format!("prefabs/{}.toml", stem.trim_end_matches(".toml"));
            let prefab = self.merged(&file, &Focus::on([])).unwrap_or_default();
            name = prefab.get("prefab").as_text().map(str::to_owned);
            lower = over(prefab, &lower);
        }
        put(&mut lower, &["prefab".to_owned()], named);
        lower
    }

    /// What is inherited at each entity on the way to `path`, from the root on.
    fn inheritance(&self, file: &str, path: &[String], focus: &Focus) -> Result<Vec<Value>, EditError> {
        let own = self.parsed(&self.place, file, focus)?;
        let mut chain = vec![self.with_prefab(self.below(file, focus), &own)];
        for end in (2..=path.len()).step_by(2) {
            let lower = at(&chain[chain.len() - 1], &path[end - 2..end]).clone();
            chain.push(self.with_prefab(lower, at(&own, &path[..end])));
        }
        Ok(chain)
    }

    /// `path` is empty, or leads to an entity.
    pub(crate) fn layered(&self, file: &str, path: &[String]) -> Result<Layered, EditError> {
        self.layered_in(file, path, &Focus::on([path]))
    }

    /// As [`Files::layered`] for several tables, with one reading of the file.
    pub(crate) fn layered_each(&self, file: &str, paths: &[Path]) -> Result<Vec<Layered>, EditError> {
        let focus = Focus::on_all(paths);
        paths.iter().map(|path| self.layered_in(file, path, &focus)).collect()
    }

    fn layered_in(&self, file: &str, path: &[String], focus: &Focus) -> Result<Layered, EditError> {
        let mut inherited = self.inheritance(file, path, focus)?.pop().unwrap_or_default();
        let mut shown = over(inherited.clone(), at(&*self.parsed(&self.place, file, focus)?, path));
        for value in [&mut inherited, &mut shown] {
            value.drop_removed();
            if let Some(table) = behaviours_as_table(value.get("behaviours")) {
                put(value, &["behaviours".to_owned()], table);
            }
            if value.as_table().is_none() {
                *value = Value::Nil;
            }
        }
        Ok(Layered { inherited, shown })
    }

    /// Changes the table at `path`, and writes to the edited pack what differs from what it inherits.
    pub(crate) fn edit(
        &mut self,
        file: &str,
        path: &[String],
        change: impl FnOnce(&mut Value),
    ) -> Result<(), EditError> {
        self.edit_each(file, [(path.to_vec(), change)])
    }

    /// As [`Files::edit`] for several tables, with one rewriting of the file.
    pub(crate) fn edit_each(
        &mut self,
        file: &str,
        changes: impl IntoIterator<Item = (Path, impl FnOnce(&mut Value))>,
    ) -> Result<(), EditError> {
        let changes = Vec::from_iter(changes);
        let focus = &Focus::on_all(changes.iter().map(|(path, _)| path));
        let before = self.parsed(&self.place, file, focus)?;
        let mut root = Value::clone(&before);
        for (path, change) in changes {
            let Layered { inherited, shown } = self.layered_in(file, &path, focus)?;
            let mut wanted = shown.clone();
            change(&mut wanted);
            if wanted != shown {
                let mut own = at(&root, &path).clone();
                record(&mut own, &inherited, &shown, &wanted);
                put(&mut root, &path, own);
                self.drop_empty(file, &mut root, &path, focus)?;
            }
        }
        if root == *before { Ok(()) } else { self.rewrite(file, focus, root, |_| None) }
    }

    /// Drops the tables on the way to `path` that no longer say anything.
    fn drop_empty(&self, file: &str, root: &mut Value, path: &[String], focus: &Focus) -> Result<(), EditError> {
        let chain = self.inheritance(file, path, focus)?;
        for end in (1..path.len()).rev() {
            let is_implied = end % 2 == 1 || chain[end / 2].as_table().is_some();
            if is_implied && at(root, &path[..end]).as_table().is_some_and(Table::is_empty) {
                put(root, &path[..end], Value::Nil);
            }
        }
        Ok(())
    }

    /// What lower packs, and the prefabs of the entities round it, say of an entity.
    fn lower(&self, file: &str, path: &[String], focus: &Focus) -> Result<Value, EditError> {
        let (outer, last) = path.split_at(path.len().saturating_sub(2));
        Ok(self
            .inheritance(file, outer, focus)?
            .last()
            .map(|inherited| at(inherited, last).clone())
            .unwrap_or_default())
    }

    /// Whether only the edited pack's own file speaks of an entity.
    pub(crate) fn is_own(&self, file: &str, path: &[String]) -> Result<bool, EditError> {
        Ok(self.lower(file, path, &Focus::on([path]))?.is_nil())
    }

    /// An entity as it would be written to stand by itself: with what it inherits, but for its own prefab.
    pub(crate) fn as_written(&self, file: &str, path: &[String]) -> Result<Value, EditError> {
        self.as_written_in(file, path, &Focus::on([path]))
    }

    /// As [`Files::as_written`] for several entities, with one reading of the file.
    pub(crate) fn as_written_each(&self, file: &str, paths: &[Path]) -> Result<Vec<Value>, EditError> {
        let focus = Focus::on_all(paths);
        paths.iter().map(|path| self.as_written_in(file, path, &focus)).collect()
    }

    fn as_written_in(&self, file: &str, path: &[String], focus: &Focus) -> Result<Value, EditError> {
        Ok(over(self.lower(file, path, focus)?, at(&*self.parsed(&self.place, file, focus)?, path)))
    }

    /// Writes the entity at each first path again at the second, as its author wrote it, and with `keep` false takes
    /// it from there. None may be written inside another.
    pub(crate) fn repeat(&mut self, file: &str, moves: &[(Path, Path)], keep: bool) -> Result<(), EditError> {
        let focus = &Focus::on_all(moves.iter().flat_map(|(from, to)| [from, to]));
        let mut root = Value::clone(&*self.parsed(&self.place, file, focus)?);
        for (from, to) in moves {
            put(&mut root, to, self.as_written_in(file, from, focus)?);
            if !keep {
                put(&mut root, from, if self.lower(file, from, focus)?.is_nil() { Value::Nil } else { REMOVE.into() });
                self.drop_empty(file, &mut root, from, focus)?;
            }
        }
        self.rewrite(file, focus, root, |text| match keep {
            true => text.copy(moves),
            false => moves.iter().try_for_each(|(from, to)| text.relocate(from, to)),
        })
    }

    /// The text of a new file that holds `new`, with the comments and layout of the sections at each first path, which
    /// `new` has at the second.
    pub(crate) fn extract(&self, file: &str, moves: &[(Path, Path)], new: &Value) -> Result<File, EditError> {
        let (place, focus) = (&self.place, Focus::on_all(moves.iter().map(|(from, _)| from)));
        let scene = self.scene(place, file)?;
        let excerpt = self.file(place, file).and_then(|file| {
            Found { pack: place, file }.with_text(|whole| Ok(Excerpt::of(whole, scene.as_deref(), &focus).text)).ok()
        });
        let sections = excerpt.and_then(|text| Text(text).sections(moves));
        let whole =
            rewritten(&File::new(file, []), &Value::Nil, new, |text| sections.map(|sections| *text = sections))?;
        Ok(File::new(file, whole.read().unwrap_or_default().trim_ascii_start()))
    }

    /// Writes each table at its path, in place of all that the edited pack has there. `source` is a text that has
    /// them, or nearly, at the first path of each pair; its sections go at the end of the file.
    pub(crate) fn write(
        &mut self,
        file: &str,
        tables: Vec<((Path, Path), Value)>,
        source: Option<&str>,
    ) -> Result<(), EditError> {
        let moves = Vec::from_iter(tables.iter().map(|(paths, _)| paths.clone()));
        let focus = &Focus::on_all(moves.iter().map(|(_, to)| to));
        let mut root = Value::clone(&*self.parsed(&self.place, file, focus)?);
        tables.into_iter().for_each(|((_, to), table)| put(&mut root, &to, table));
        let sections = source.and_then(|source| Text(source.to_owned()).sections(&moves));
        self.rewrite(file, focus, root, |text| sections.map(|sections| text.append(&sections.0)))
    }

    /// Makes the edited pack's file hold `new`. `shortcut` may get there, or part of the way, and keep more of
    /// the text.
    fn rewrite(
        &mut self,
        path: &str,
        focus: &Focus,
        new: Value,
        shortcut: impl FnOnce(&mut Text) -> Option<()>,
    ) -> Result<(), EditError> {
        let place = self.place.clone();
        let new = if new.is_nil() { Value::Table(Table::new()) } else { new };
        let old = self.file(&place, path).cloned().unwrap_or_else(|| File::new(path, []));
        let (scene, before) = (self.scene(&place, path)?, self.parsed(&place, path, focus)?);
        let rewrite = |whole: &str| {
            let excerpt = Excerpt::of(whole, scene.as_deref(), focus);
            let part = rewritten(&File::new(&old.path, excerpt.text.as_bytes()), &before, &new, shortcut)?;
            let part = Found { pack: &place, file: &part }.text().map_err(|it| fix_first(&it))?;
            excerpt.put_back(whole, &part).ok_or_else(|| does_not_fit(&old))
        };
        let text = Found { pack: &place, file: &old }.with_text(|whole| Ok(rewrite(whole)));
        let written = encoded_as(&old, text.map_err(|it| fix_first(&it))??);
        let is_needless = written.size() == 0 && !self.below(path, focus).is_nil() && !self.is_on_disk(path);
        self.put(path, Some(written).filter(|_| !is_needless));
        Ok(())
    }
}

fn fix_first(diagnostic: &crate::core::data::Diagnostic) -> EditError {
    let place = diagnostic.location.as_ref().map(ToString::to_string).unwrap_or_default();
    format!("{place}: {}; fix that in a text editor first", diagnostic.message)
}

pub(crate) fn value_of(file: &File) -> Result<Value, EditError> {
    Document::parse(Found { pack: "", file }).map(|document| document.value).map_err(|it| fix_first(&it))
}

/// The file that holds `new` and differs least from one that holds `old`. It is read back before it is trusted.
fn rewritten(
    file: &File,
    old: &Value,
    new: &Value,
    shortcut: impl FnOnce(&mut Text) -> Option<()>,
) -> Result<File, EditError> {
    let text = Found { pack: "", file }.text().map_err(|it| fix_first(&it))?;
    let holds_new =
        |text: &Text| Some(encoded_as(file, text.0.clone())).filter(|it| value_of(it).is_ok_and(|it| it == *new));
    let splice = |mut text: Text, old: &Value| text.change(&[], old, new).and_then(|()| holds_new(&text));
    let by_shortcut = |mut text: Text| {
        let written = shortcut(&mut text).map(|()| encoded_as(file, text.0.clone()))?;
        let value = value_of(&written).ok()?;
        if value == *new { Some(written) } else { splice(text, &value) }
    };
    let empty = Value::Table(Table::new());
    by_shortcut(Text(text.clone()))
        .or_else(|| splice(Text(text), if old.is_nil() { &empty } else { old }))
        .ok_or_else(|| does_not_fit(file))
}

fn does_not_fit(file: &File) -> EditError {
    format!("this change does not fit the way {} is written; make it in a text editor", file.path)
}

/// With the encoding and byte order mark that `file` has.
fn encoded_as(file: &File, text: String) -> File {
    let units = || [0xfeff].into_iter().chain(text.encode_utf16());
    let bytes: Vec<u8> = match file.read().unwrap_or_default()[..] {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into(),
    };
    File::new(&file.path, bytes)
}

/// `theirs`, with the keys that changed from `base` to `mine` as they are in `mine`.
pub(crate) fn merge_edits(base: Option<&File>, mine: &File, theirs: &File) -> Result<File, EditError> {
    fn carry(path: Path, base: &Value, mine: &Value, merged: &mut Value) {
        match (base, mine) {
            _ if base == mine => {}
            (Value::Nil | Value::Table(_), Value::Table(after)) if at(merged, &path).as_table().is_some() => {
                for key in after.keys().chain(base.as_table().into_iter().flat_map(Table::keys)) {
                    carry(join(&path, key), base.get(key), mine.get(key), merged);
                }
            }
            _ if path.len() == 3 && path[0] == "layers" && path[2] == "rows" => {
                let both = rows::merge(base, mine, at(merged, &path));
                put(merged, &path, both);
            }
            _ => put(merged, &path, mine.clone()),
        }
    }
    let old = value_of(theirs)?;
    let mut merged = old.clone();
    carry(Vec::new(), &base.map(value_of).transpose()?.unwrap_or_default(), &value_of(mine)?, &mut merged);
    rewritten(theirs, &old, &merged, |_| None)
}

/// A value as a new file.
pub(crate) fn new_file(path: &str, value: &Value) -> Result<File, EditError> {
    rewritten(&File::new(path, []), &Value::Nil, value, |_| None)
}

/// A TOML file with its values changed and the rest of its text kept.
pub(crate) fn changed_file(file: &File, change: impl FnOnce(&mut Value)) -> Result<File, EditError> {
    let old = value_of(file)?;
    let mut new = old.clone();
    change(&mut new);
    rewritten(file, &old, &new, |_| None)
}
