//! A group is an entity with all below it. It leaves a game as a pack, with a prefab and the files that this needs,
//! and enters another under whatever names are free there.

mod export;
mod import;
mod prefab;

use std::collections::BTreeSet;
use std::ops::Range;

pub(crate) use export::{export, prefab_of};
pub(crate) use import::import;
pub(crate) use prefab::make_prefab;

use super::files::changed_file;
use super::names::{self, COMPONENT, SCRIPT};
use crate::core::asset::Assets;
use crate::core::content::Library;
use crate::core::data::{Kind, Value};
use crate::core::pack::Sources;

fn is_script(path: &str) -> bool {
    path.ends_with(".lua") || path.ends_with(".luau")
}

/// The lower-case path of the file that a name of some kind stands for.
pub(crate) fn locate(assets: &Assets, kind: &str, name: &str) -> Option<String> {
    if kind == SCRIPT {
        let name = name.to_lowercase().replace('\\', "/");
        let paths = ["lua", "luau"].map(|extension| format!("scripts/{name}.{extension}"));
        return paths.into_iter().find(|path| assets.stack().versions(path).next().is_some());
    }
    assets.find(&assets.asset_type(kind).ok()?, name).ok()
}

/// Where the quoted strings are in a line of Lua, without their quotes.
fn strings(line: &str) -> Vec<Range<usize>> {
    let (mut found, mut open, mut characters) = (Vec::new(), None, line.char_indices());
    while let Some((at, character)) = characters.next() {
        match (open, character) {
            (None, '-') if line[at..].starts_with("--") => break,
            (None, '"' | '\'' | '`') => open = Some((character, at + 1)),
            (Some(_), '\\') => _ = characters.next(),
            (Some((quote, start)), _) if character == quote => (open, _) = (None, found.push(start..at)),
            _ => {}
        }
    }
    found
}

/// Calls `visit` on each text in a value.
fn each_text(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::Text(text) => visit(text),
        Value::List(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Value::Table(table) => table.values_mut().for_each(|item| each_text(item, visit)),
        _ => {}
    }
}

/// Finds the files that entities need. Nothing declares what a script uses, so any string in it, or in a field that
/// an entity gives it, counts if it is the name of a file.
struct DependencyFinder<'a> {
    assets: &'a Assets,
    library: &'a Library,
    found: BTreeSet<String>,
}

impl DependencyFinder<'_> {
    fn of_entities(&mut self, entities: &Value) {
        let mut named = Vec::new();
        names::of_tree(self.library, "", &mut entities.clone(), &mut |_, kind, name| {
            if let Kind::Asset(kind) = kind {
                named.extend(locate(self.assets, kind, name));
            }
        });
        named.into_iter().for_each(|path| self.add(path));
        self.of_fields(entities);
    }

    fn of_fields(&mut self, entity: &Value) {
        if entity.get("behaviours").as_table().is_some() {
            each_text(&mut entity.get("behaviours").clone(), &mut |text| self.guess(text));
        }
        entity.get("entities").as_table().into_iter().flatten().for_each(|(_, child)| self.of_fields(child));
    }

    fn guess(&mut self, name: &str) {
        let kinds = self.assets.types().iter().map(|of| of.kind).filter(|it| !["scene", "input map"].contains(it));
        for kind in kinds.chain([SCRIPT]).filter(|_| name != "main") {
            locate(self.assets, kind, name).into_iter().for_each(|path| self.add(path));
        }
    }

    /// Every game has the standard pack, so what only that has is left out.
    fn add(&mut self, path: String) {
        let stack = self.assets.stack();
        let is_own = |pack: &str| stack.pack(pack).is_some_and(|pack| pack.place != Sources::STANDARD);
        let versions: Vec<_> = stack.versions(&path).filter(|found| is_own(found.pack)).collect();
        if versions.is_empty() || !self.found.insert(path.clone()) {
            return;
        }
        for found in versions {
            if is_script(&path) {
                for line in found.text().unwrap_or_default().lines() {
                    strings(line).into_iter().for_each(|string| self.guess(&line[string]));
                }
            } else if path.starts_with("prefabs/") {
                _ = changed_file(found.file, |prefab| self.of_entities(prefab));
            }
        }
        for of in self.assets.types().iter().filter(|of| of.kind != COMPONENT && of.name_of(&path).is_some()) {
            // Of the types that go by extension alone, a JSON or TOML file need be none.
            if !of.folder.is_empty() || !path.ends_with(".toml") {
                self.assets.inputs(of, &path).into_iter().for_each(|input| self.add(input));
            }
        }
    }
}

/// The lower-case paths of the files that an entity and those written inside it need.
pub(crate) fn needs(assets: &Assets, library: &Library, entities: &Value) -> BTreeSet<String> {
    let mut needs = DependencyFinder { assets, library, found: BTreeSet::new() };
    needs.of_entities(entities);
    needs.found
}
