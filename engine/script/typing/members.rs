//! The members of each type, and what the scripts do with a name that is none of them.

use std::collections::BTreeSet;

use super::knowledge::{Knowledge, Relations};
use super::project::{Loaded, Project};
use super::survey::{Names, Survey};
use super::types::{Access, Role, ScriptId, TableId, Type};
use crate::core::pack::Sources;

/// The keys of a behaviour's table that its entities do not have.
pub(super) const DECLARATIONS: [&str; 4] = ["fields", "shared", "order", "runs_in_pause"];

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub project: &'a Project,
    pub knowledge: &'a Knowledge,
}

impl<'a> Context<'a> {
    pub(super) fn relations(self, script: Option<ScriptId>) -> Option<&'a Relations> {
        self.knowledge.behaviours[script?].as_ref()
    }

    /// The behaviours that an entity may have.
    fn companions(self, script: Option<ScriptId>) -> Vec<ScriptId> {
        match self.relations(script) {
            Some(relations) => relations.companions.iter().copied().collect(),
            None => self.knowledge.all_behaviours().collect(),
        }
    }

    /// The fields and members that a behaviour gives its entities.
    pub(super) fn declared_by(self, script: ScriptId) -> impl Iterator<Item = &'a str> {
        let members = self.project.entries(script).map(|(name, _)| name.as_str());
        let fields = self.project.scripts[script].declared.fields.keys().map(String::as_str);
        fields.chain(members.filter(|name| !DECLARATIONS.contains(name) && !name.starts_with("__")))
    }

    pub(super) fn declares(self, script: ScriptId, name: &str) -> bool {
        self.project.scripts[script].declared.fields.contains_key(name)
            || (self.project.entry(script, name).is_some() && !DECLARATIONS.contains(&name))
    }

    /// `None` if nothing declares the name.
    pub(super) fn member(self, of: &Type, name: &str) -> Option<Type> {
        match of {
            Type::Entity(script) => self.entity_member(*script, name),
            Type::Record(record, Access::Hidden) => record.field(name).map(|_| Type::Unknown),
            Type::Record(record, access) => {
                let access = if *access == Access::Certain { Access::View } else { *access };
                Some(Type::of_kind(&record.field(name)?.kind, access))
            }
            Type::Library(library) => Some(self.project.api.member(library, name)?.of.clone()),
            Type::Table(table, _) => {
                let loaded = self.project.tables[*table].entries.get(name)?;
                Some(if self.is_written(of, name) { Type::Unknown } else { self.loaded(loaded) })
            }
            Type::Vector => ["x", "y", "z", "X", "Y", "Z"].contains(&name).then_some(Type::Number),
            _ => None,
        }
    }

    fn entity_member(self, script: Option<ScriptId>, name: &str) -> Option<Type> {
        if let Some(own) = script.filter(|own| self.declares(*own, name)) {
            return Some(self.own_member(own, name));
        }
        let is_declared = self.companions(script).into_iter().any(|other| self.declares(other, name));
        // A map, too, may put two behaviours together.
        let can_be_hidden = || self.knowledge.all_behaviours().any(|other| self.declares(other, name));
        let is_certain = || self.relations(script).is_some_and(|relations| relations.is_certain) && !can_be_hidden();
        match (self.project.components.get(name), self.project.api.member("Entity", name)) {
            (Some(component), _) if is_declared => Some(Type::Record(component.clone(), Access::Hidden)),
            _ if is_declared => Some(Type::Unknown),
            // A script may put a value of its own in the place of one of the engine's methods.
            (_, Some(member)) if matches!(member.of, Type::Function(_)) => {
                Some(if self.is_set_on_entities(script, name) { Type::Unknown } else { member.of.clone() })
            }
            (Some(it), _) => Some(Type::Record(it.clone(), if is_certain() { Access::Certain } else { Access::View })),
            (_, member) => member.map(|member| member.of.clone()),
        }
    }

    /// The type that a behaviour's field has by its default.
    pub(super) fn field(self, script: ScriptId, name: &str) -> Option<Type> {
        let declared = &self.project.scripts[script].declared;
        let example = declared.fields.get(name).filter(|_| !declared.shared.contains(name))?;
        let defaults = match self.project.entry(script, "fields") {
            Some(Loaded::Table(defaults)) => self.project.tables[*defaults].entries.get(name),
            _ => None,
        };
        Some(match defaults {
            Some(Loaded::Table(table)) if !self.project.tables[*table].entries.is_empty() => {
                Type::Table(*table, Role::Nested)
            }
            _ => Type::of_default(example),
        })
    }

    fn own_member(self, script: ScriptId, name: &str) -> Type {
        let family = || self.relations(Some(script)).into_iter().flat_map(|relations| &relations.family);
        let is_replaced = || {
            let is_above = |other: &ScriptId| self.knowledge.surveys[*other].extended.contains(&script);
            family().any(|other| is_above(other) && self.knowledge.surveys[*other].defined.contains_key(name))
        };
        match (self.field(script, name), self.project.entry(script, name)) {
            (Some(field), _) => field,
            (_, Some(loaded)) if !is_replaced() && !self.is_set_on_entities(Some(script), name) => self.loaded(loaded),
            _ => Type::Unknown,
        }
    }

    pub(super) fn loaded(self, loaded: &Loaded) -> Type {
        match loaded {
            Loaded::Value(of) => of.clone(),
            Loaded::Table(table) => Type::Table(*table, Role::Nested),
            Loaded::Function(defined) => Type::Function(
                defined.and_then(|(script, line)| self.knowledge.surveys[script].signatures.get(&line)?.clone()),
            ),
        }
    }

    /// The names that an author would mean to write after a value of this type.
    pub(super) fn names(self, of: &'a Type) -> BTreeSet<&'a str> {
        let project = self.project;
        match of {
            Type::Entity(script) => {
                let scripts = match self.relations(*script) {
                    Some(relations) => relations.neighbours.iter().copied().collect(),
                    None => self.companions(None),
                };
                let set_in_play = |script: &ScriptId| {
                    let Names { read, written, .. } = &self.knowledge.surveys[*script].on_self;
                    read.intersection(written).map(String::as_str)
                };
                let own = scripts.iter().flat_map(|script| self.declared_by(*script).chain(set_in_play(script)));
                own.chain(project.api.names("Entity")).chain(project.components.keys().map(String::as_str)).collect()
            }
            Type::Record(record, _) => record.names().collect(),
            Type::Library(library) => project.api.names(library).collect(),
            Type::Table(table, _) => {
                let added = self.on_table(*table).flat_map(|names| &names.written);
                let names = project.tables[*table].entries.keys().chain(added);
                names.map(String::as_str).filter(|name| !name.starts_with("__")).collect()
            }
            Type::Vector => BTreeSet::from(["x", "y", "z"]),
            _ => BTreeSet::new(),
        }
    }

    fn on_table(self, table: TableId) -> impl Iterator<Item = &'a Names> {
        self.knowledge.surveys.iter().filter_map(move |survey| survey.on_tables.get(&table))
    }

    fn on_entity(self, script: Option<ScriptId>) -> Vec<&'a Names> {
        let surveys = &self.knowledge.surveys;
        let own = self.companions(script).into_iter().map(|companion| &surveys[companion].on_self);
        own.chain(surveys.iter().map(|survey| &survey.on_entities)).collect()
    }

    /// The uses of names that are surely on a value of this type.
    fn on(self, of: &Type) -> Vec<&'a Names> {
        match of {
            Type::Entity(script) => self.on_entity(*script),
            Type::Table(table, _) => self.on_table(*table).collect(),
            _ => Vec::new(),
        }
    }

    fn on_unknown(self) -> impl Iterator<Item = &'a Names> {
        self.knowledge.surveys.iter().map(|survey| &survey.on_unknown)
    }

    fn is_set_on_entities(self, script: Option<ScriptId>, name: &str) -> bool {
        self.on_entity(script).iter().any(|names| names.written.contains(name))
    }

    pub(super) fn is_written(self, of: &Type, name: &str) -> bool {
        self.on(of).into_iter().chain(self.on_unknown()).any(|names| names.written.contains(name))
    }

    /// The standard pack writes no name but its own.
    fn authors_surveys(self) -> impl Iterator<Item = (ScriptId, &'a Survey)> {
        let surveys = self.knowledge.surveys.iter().enumerate();
        surveys.filter(move |(script, _)| self.project.scripts[*script].pack != Sources::STANDARD)
    }

    /// Whether some script could give a value of this type that name.
    pub(super) fn may_be_set(self, of: &Type, name: &str) -> bool {
        let has_index_function = matches!(of, Type::Table(table, _) if self.project.tables[*table].is_open);
        let is_copied = || {
            (self.has_computed_write() || self.is_open(of))
                && self.authors_surveys().any(|(_, survey)| survey.words.contains(name))
        };
        has_index_function || self.is_written(of, name) || self.project.unloaded_words.contains(name) || is_copied()
    }

    fn has_computed_write(self) -> bool {
        self.authors_surveys().any(|(_, survey)| survey.on_unknown.has_computed_write)
    }

    /// Whether a value of this type may get names that no script spells out, such as those of a data file.
    pub(super) fn is_open(self, of: &Type) -> bool {
        let is_lent = match of {
            Type::Entity(script) => {
                let companions = self.companions(*script);
                self.authors_surveys().any(|(script, survey)| survey.lends_self && companions.contains(&script))
            }
            _ => false,
        };
        self.on(of).iter().any(|names| names.has_computed_write) || (is_lent && self.has_computed_write())
    }

    /// Whether some script could read that name of a value of this type.
    pub(super) fn may_be_read(self, of: &Type, name: &str) -> bool {
        self.on(of).into_iter().chain(self.on_unknown()).any(|names| names.read.contains(name))
            || self.knowledge.surveys.iter().any(|survey| survey.strings.contains(name))
            || self.project.unloaded_words.contains(name)
    }

    /// What a script and those that it extends define, by name.
    pub(super) fn inherited(self, base: ScriptId) -> Vec<(&'a str, &'a Type)> {
        let (mut chain, mut index) = (vec![base], 0);
        while let Some(script) = chain.get(index).copied() {
            let below = self.knowledge.surveys[script].extended.iter().filter(|it| !chain.contains(it));
            chain.extend(Vec::from_iter(below.copied()));
            index += 1;
        }
        let defined = chain.into_iter().flat_map(|script| &self.knowledge.surveys[script].defined);
        defined.map(|(name, (of, _))| (name.as_str(), of)).collect()
    }
}
