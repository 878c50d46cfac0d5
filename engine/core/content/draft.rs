//! An entity as written, with its prefabs merged in but nothing checked yet.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::core::data::{DataError, Diagnostic, Value};
use crate::core::pack::{Document, Owner, REMOVE, Sources, merge_value};

/// How deep entities and prefabs may nest.
const MAX_NESTING: usize = 32;
/// How many entities one scene or prefab may have.
pub(super) const MAX_PARTS: usize = 200_000;

/// Finds a prefab's file, and gives its lower-case name with it.
pub(super) type Prefabs<'a> = dyn Fn(&str) -> Result<(String, Arc<Document>), DataError> + 'a;

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// A table of all keys but `entities`.
    pub values: Value,
    /// In the order written. `None` for one that is marked for removal.
    pub children: IndexMap<String, Option<Draft>>,
    /// Each place that has a say in this entity, the prefab's first.
    written: Vec<(Arc<Document>, Vec<String>)>,
    /// For a table from a script, its keys' path within that table.
    path: Vec<String>,
}

impl Draft {
    pub(crate) fn of_file(document: &Arc<Document>) -> Result<Draft, Diagnostic> {
        Draft::read(document.value.clone(), Some(document), Vec::new(), &[])
    }

    /// Of some entities of a scene, which `order` lists as they are written.
    pub(crate) fn of_excerpt(mut document: Document, order: &[Owner]) -> Result<Draft, Diagnostic> {
        Draft::read(std::mem::take(&mut document.value), Some(&Arc::new(document)), Vec::new(), order)
    }

    pub(crate) fn of_table(table: &Value) -> Result<Draft, Diagnostic> {
        Draft::read(table.clone(), None, Vec::new(), &[])
    }

    fn read(
        value: Value,
        document: Option<&Arc<Document>>,
        path: Vec<String>,
        order: &[Owner],
    ) -> Result<Draft, Diagnostic> {
        let written = Vec::from_iter(document.map(|document| (document.clone(), path.clone())));
        let mut draft = Draft { written, path, ..Draft::default() };
        let Value::Table(mut table) = value else {
            return Err(draft.blame(DataError::expected("a table of an entity's keys", &value)));
        };
        let children = table.remove("entities").unwrap_or_default();
        draft.values = Value::Table(table);
        let mut children = match children {
            Value::Nil => return Ok(draft),
            Value::Table(children) => Vec::from_iter(children),
            other => {
                return Err(
                    draft.blame(DataError::expected("entities by name, as [entities.NAME]", &other).at("entities"))
                );
            }
        };
        let path = draft.path.clone();
        let path_of = |name: &String| [&path[..], &["entities".to_owned(), name.clone()]].concat();
        children.sort_by_cached_key(|(name, _)| match (order, Owner::named(name)) {
            ([], _) => document.and_then(|document| document.rank(&path_of(name))),
            (_, owner) => order.iter().position(|it| *it == owner).map(|place| (0, place)),
        });
        for (name, child) in children {
            if name.is_empty() || name.contains('/') {
                return Err(draft
                    .blame(DataError::expected("a name without /", &name.as_str().into()).at(&name).at("entities")));
            }
            let child = (child.as_text() != Some(REMOVE)).then(|| Draft::read(child, document, path_of(&name), &[]));
            draft.children.insert(name, child.transpose()?);
        }
        Ok(draft)
    }

    fn merge(&mut self, above: Draft) {
        merge_value(&mut self.values, above.values);
        self.written.extend(above.written);
        self.path = above.path;
        for (name, child) in above.children {
            match (self.children.entry(name).or_default(), child) {
                (Some(below), Some(child)) => below.merge(child),
                (place, child) => *place = child,
            }
        }
    }

    /// Merges in every prefab that this entity and those below it name. A child that cannot be had is left out.
    /// `count` is how many entities the scene or prefab has so far.
    pub(crate) fn expand(
        &mut self,
        prefabs: &Prefabs,
        count: &mut usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.expand_within(prefabs, &mut Vec::new(), 0, count, diagnostics)
    }

    fn expand_within(
        &mut self,
        prefabs: &Prefabs,
        chain: &mut Vec<String>,
        depth: usize,
        count: &mut usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        *count += 1;
        let outer = chain.len();
        while let Some(name) = self.take_prefab() {
            let named = name.as_text().ok_or_else(|| DataError::expected("a prefab's name", &name)).and_then(prefabs);
            let (name, document) = named.map_err(|error| self.blame(error.at("prefab")))?;
            // A prefab may well hold copies of itself that a scene adds; only its own file makes a loop.
            if chain[outer..].contains(&name) || depth > MAX_NESTING && chain.contains(&name) {
                return Err(self.blame(DataError::new(format!("the prefab \"{name}\" contains itself")).at("prefab")));
            }
            chain.push(name);
            let above = std::mem::replace(self, Draft::of_file(&document)?);
            self.merge(above);
        }
        if depth > MAX_NESTING || *count > MAX_PARTS {
            let limits =
                format!("a scene or prefab has at most {MAX_PARTS} entities, nested at most {MAX_NESTING} deep");
            return Err(self.blame(DataError::new(limits)));
        }
        self.values.drop_removed();
        for child in self.children.values_mut() {
            let Some(draft) = child else { continue };
            let before = chain.len();
            match draft.expand_within(prefabs, chain, depth + 1, count, diagnostics) {
                Err(diagnostic) if depth > 0 || *count > MAX_PARTS => return Err(diagnostic),
                Err(diagnostic) => (*child, _) = (None, diagnostics.push(diagnostic)),
                Ok(()) => {}
            }
            chain.truncate(before);
        }
        Ok(())
    }

    fn take_prefab(&mut self) -> Option<Value> {
        let Value::Table(table) = &mut self.values else { return None };
        table.remove("prefab").filter(|name| name.as_text() != Some(REMOVE))
    }

    /// Whether the standard pack was the last to write one of this entity's keys.
    pub(crate) fn is_standard(&self, key: &[&str]) -> bool {
        let key = || key.iter().map(|part| (*part).to_owned());
        let mut writers = self.written.iter().rev();
        writers.clone().any(|(document, _)| document.is_partly_of(Sources::STANDARD))
            && writers.find_map(|(document, path)| document.pack_of(&Vec::from_iter(path.iter().cloned().chain(key()))))
                == Some(Sources::STANDARD)
    }

    /// Gives an error under one of this entity's keys the file and line that last wrote that key.
    pub(crate) fn blame(&self, error: DataError) -> Diagnostic {
        let writer = (0..=error.path.len()).rev().find_map(|length| {
            self.written.iter().rev().find(|(document, path)| document.has(&[path, &error.path[..length]].concat()))
        });
        match writer.or(self.written.last()) {
            Some((document, path)) => document.blame(&error.under(path)),
            None => Diagnostic::error(error.under(&self.path)),
        }
    }
}
