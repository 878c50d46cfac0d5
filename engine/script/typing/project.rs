//! What a loaded game has, as plain data: its scripts, the tables that they built, and its components.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::c_void;
use std::sync::Arc;

use mlua::{Table, Value as LuaValue};

use super::api::Api;
use super::types::{Record, RecordField, ScriptId, TableId, Type};
use crate::core::content::{Behaviour, Library};
use crate::core::data::{Kind, Location, Value};
use crate::core::pack::{Found, Stack};
use crate::core::state::Registry;
use crate::script::rewrite::with_line_feeds;
use crate::script::{Code, Module};

/// Of the tables inside scripts' tables.
const MAX_TABLES: usize = 20_000;
const MAX_DEPTH: usize = 4;
/// Of one table.
const MAX_ENTRIES: usize = 2_000;
/// The runtime follows so many `__index` tables.
const MAX_PARENTS: usize = 16;

pub(super) struct Project {
    pub api: Api,
    pub components: BTreeMap<String, Arc<Record>>,
    pub scripts: Vec<Script>,
    pub tables: Vec<LoadedTable>,
    /// `_G`, which has the engine's globals too.
    pub globals: Option<TableId>,
    /// Every word of the scripts that did not run. Any of them may be a name that such a script sets or reads.
    pub unloaded_words: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Script {
    /// As `require` and scenes name it.
    pub name: String,
    pub pack: String,
    pub file: String,
    /// With line feeds alone.
    pub text: String,
    /// What it returned.
    pub table: Option<TableId>,
    pub declared: Behaviour,
    /// What each name that it gives to `require` finds.
    pub requires: BTreeMap<String, ScriptId>,
    /// The same for `extend`.
    pub extends: BTreeMap<String, ScriptId>,
    /// The behaviours that scenes and prefabs put on an entity with it, itself among them. Empty if none attaches it.
    pub attached_with: BTreeSet<String>,
}

/// The named entries of a table, with those that it inherits.
#[derive(Default)]
pub(super) struct LoadedTable {
    pub entries: BTreeMap<String, Loaded>,
    /// It may have any other name too.
    pub is_open: bool,
    pub has_metatable: bool,
}

#[derive(Clone)]
pub(super) enum Loaded {
    Value(Type),
    Table(TableId),
    /// By the script and the line that define it.
    Function(Option<(ScriptId, usize)>),
}

impl Script {
    /// A rule leaves no table behind, so only its text is known.
    fn of_rule(rule: Found) -> Option<Script> {
        let (name, text) = (format!("data@{}", rule.pack), with_line_feeds(&rule.text().ok()?).into_owned());
        Some(Script { name, pack: rule.pack.to_owned(), file: rule.file.path.clone(), text, ..Script::default() })
    }

    pub(super) fn is_rule(&self) -> bool {
        self.name.starts_with("data@")
    }

    pub(super) fn is_test(&self) -> bool {
        self.name.starts_with("test@")
    }

    pub(super) fn has_directive(&self, directive: &str) -> bool {
        let opening = self.text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with("--"));
        opening.filter_map(|line| line.strip_prefix("--!")).any(|line| line == directive)
    }

    pub(super) fn is_unchecked(&self) -> bool {
        self.has_directive("nocheck")
    }

    pub(super) fn location(&self, at: usize) -> Location {
        let index = self.text[..at].matches('\n').count();
        let source = self.text.lines().nth(index).unwrap_or_default().trim().to_owned();
        Location { pack: self.pack.clone(), file: self.file.clone(), line: index as u32 + 1, source }
    }
}

impl Project {
    pub(super) fn new(registry: &Registry, stack: &Stack, library: &Library, code: &Code) -> Project {
        let modules = Vec::from_iter(code.modules());
        let mut reader = TableReader {
            chunks: modules.iter().enumerate().map(|(id, module)| (module.script.chunk(), id)).collect(),
            ..TableReader::default()
        };
        let id_of = |module: &Module| modules.iter().position(|other| std::ptr::eq(*other, module));
        let together = attached_together(library);
        let mut scripts = Vec::from_iter(modules.iter().map(|module| {
            let script = &module.script;
            let resolve = |is_extending: bool| {
                let names = module.source.outline.requires.iter().map(|(typed, _)| typed);
                names.filter_map(|it| Some((it.clone(), id_of(code.found_by(module, it, is_extending)?)?))).collect()
            };
            let own_entity = script.name.starts_with("main@").then(|| BTreeSet::from([script.name.clone()]));
            Script {
                name: script.name.clone(),
                pack: script.pack.clone(),
                file: script.file.clone(),
                text: with_line_feeds(&script.text).into_owned(),
                table: module.table().and_then(|table| reader.add(table, 0)),
                declared: code.declaration(module).cloned().unwrap_or_default(),
                requires: resolve(false),
                extends: resolve(true),
                attached_with: own_entity.or_else(|| together.get(&script.name).cloned()).unwrap_or_default(),
            }
        }));
        scripts.extend(stack.packs().iter().filter_map(|pack| Script::of_rule(pack.rule()?)));
        let unloaded_words = unloaded_words(stack, &scripts);
        let (api, components) = (Api::new(registry), components(library));
        let globals = code.globals().and_then(|table| reader.add(table, 0));
        Project { api, components, scripts, tables: reader.finish(), globals, unloaded_words }
    }

    /// The entries of the table that a script returned.
    pub(super) fn entries(&self, script: ScriptId) -> impl Iterator<Item = (&String, &Loaded)> {
        self.scripts[script].table.into_iter().flat_map(|table| &self.tables[table].entries)
    }

    pub(super) fn entry(&self, script: ScriptId, name: &str) -> Option<&Loaded> {
        self.tables[self.scripts[script].table?].entries.get(name)
    }
}

fn components(library: &Library) -> BTreeMap<String, Arc<Record>> {
    let native = library.native.iter().map(|component| Record::of(component.name, component.record));
    let declared = library.components.iter().map(|(name, declaration)| {
        let fields = declaration.fields.iter().map(|field| RecordField {
            name: field.name.clone(),
            doc: "",
            kind: Kind::like(&field.example),
            is_read_only: false,
        });
        Arc::new(Record { name: name.clone(), doc: "A component of the game's own.", fields: fields.collect() })
    });
    native.chain(declared).map(|record| (record.name.clone(), record)).collect()
}

fn attached_together(library: &Library) -> BTreeMap<String, BTreeSet<String>> {
    let mut together = BTreeMap::<String, BTreeSet<String>>::new();
    for part in library.blueprints.values().flat_map(|blueprint| blueprint.parts()) {
        let Some(Value::Table(behaviours)) = part.values().remove("behaviours") else { continue };
        for name in behaviours.keys() {
            together.entry(name.clone()).or_default().extend(behaviours.keys().cloned());
        }
    }
    together
}

fn unloaded_words(stack: &Stack, loaded: &[Script]) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for pack in stack.packs() {
        let files = pack.files.iter().filter(|(path, file)| {
            path.starts_with("scripts/")
                && (path.ends_with(".lua") || path.ends_with(".luau"))
                && !loaded.iter().any(|script| script.pack == pack.manifest.name && script.file == file.path)
        });
        for text in files.filter_map(|(_, file)| pack.found(file).text().ok()) {
            words.extend(text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(str::to_owned));
        }
    }
    words
}

/// Reads tables breadth first, and runs none of their metamethods.
#[derive(Default)]
struct TableReader {
    chunks: HashMap<String, ScriptId>,
    ids: HashMap<*const c_void, TableId>,
    found: Vec<(Table, usize)>,
}

impl TableReader {
    fn add(&mut self, table: &Table, depth: usize) -> Option<TableId> {
        let has_room = depth == 0 || (depth <= MAX_DEPTH && self.found.len() < MAX_TABLES);
        if has_room && !self.ids.contains_key(&table.to_pointer()) {
            self.ids.insert(table.to_pointer(), self.found.len());
            self.found.push((table.clone(), depth));
        }
        self.ids.get(&table.to_pointer()).copied()
    }

    fn finish(mut self) -> Vec<LoadedTable> {
        let mut tables = Vec::new();
        while let Some((table, depth)) = self.found.get(tables.len()).cloned() {
            tables.push(self.read(table, depth));
        }
        tables
    }

    fn read(&mut self, mut table: Table, depth: usize) -> LoadedTable {
        let mut read = LoadedTable { has_metatable: table.metatable().is_some(), is_open: true, ..Default::default() };
        for _ in 0..MAX_PARENTS {
            for (count, (key, value)) in table.pairs::<LuaValue, LuaValue>().flatten().enumerate() {
                if count == MAX_ENTRIES {
                    return read;
                } else if let Some(key) = key.as_string() {
                    let value = self.value(&value, depth);
                    read.entries.entry(key.to_string_lossy()).or_insert(value);
                }
            }
            match table.metatable().and_then(|metatable| metatable.raw_get("__index").ok()).unwrap_or_default() {
                LuaValue::Table(parent) => table = parent,
                other => return LoadedTable { is_open: !other.is_nil(), ..read },
            }
        }
        read
    }

    fn value(&mut self, value: &LuaValue, depth: usize) -> Loaded {
        match value {
            LuaValue::Integer(_) | LuaValue::Number(_) => Loaded::Value(Type::Number),
            LuaValue::String(_) => Loaded::Value(Type::Text(None)),
            LuaValue::Vector(_) => Loaded::Value(Type::Vector),
            LuaValue::Table(table) => self.add(table, depth + 1).map_or(Loaded::Value(Type::Unknown), Loaded::Table),
            LuaValue::Function(function) => {
                let info = function.info();
                let script = info.source.and_then(|chunk| self.chunks.get(chunk.trim_start_matches('=')).copied());
                Loaded::Function(script.zip(info.line_defined))
            }
            _ => Loaded::Value(Type::Unknown),
        }
    }
}
