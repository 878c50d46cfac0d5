//! What the top levels of one version of the scripts have built, as they built it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::capture::Capture;
use super::names::{self, Place};
use super::{Context, Graph, GraphNode, Item, Roots};
use crate::core::data::Digest;
use crate::script::source::Source;
use crate::script::vm::{self, LayoutError, Native, Value};

#[derive(Default)]
pub(crate) struct Definitions {
    /// A definition's number is the place of its node here.
    pub(super) graph: Graph,
    by_identity: FxHashMap<usize, u32>,
    /// Where each is found.
    pub(super) places: Vec<Place>,
    /// In the order in which they finished loading.
    pub(super) files: Vec<File>,
    /// `_G`.
    pub(super) shared: Item,
    /// The text of every script by its key, whether or not its top level has run.
    pub(super) sources: BTreeMap<String, Arc<Source>>,
}

pub(super) struct File {
    pub source: Arc<Source>,
    /// What it returned.
    pub module: Item,
    pub globals: Item,
    /// Its file-level locals by name. Each is a cell, unless nothing assigns it.
    pub locals: FxHashMap<String, Item>,
}

/// Three values for each file that has run: what it returned, its globals, and its closure for `__tallow_scope`.
pub(crate) struct ScopeOf<'h>(pub [Value<'h>; 3]);

impl<'h> ScopeOf<'h> {
    fn locals(&self) -> impl Iterator<Item = Value<'h>> + use<'h> {
        self.0[2].function().into_iter().flat_map(vm::Function::upvalues)
    }
}

/// Which file made each object, as far as the objects that it could reach as it ended tell.
#[derive(Default)]
pub(crate) struct Owners {
    /// By identity: a file's place in the order of finishing, or [`Owners::SHARED`].
    by_identity: FxHashMap<usize, u32>,
}

impl Owners {
    pub(super) const SHARED: u32 = u32::MAX;

    pub(crate) fn len(&self) -> usize {
        self.by_identity.len()
    }

    /// Notes all that a file, and then `_G`, reach and that has no owner yet. `held` keeps it from being collected.
    pub(crate) fn claim<'h>(
        &mut self,
        context: Context,
        heap: vm::Heap<'h>,
        held: vm::Table<'h>,
        file: Option<(u32, ScopeOf<'h>)>,
        shared: vm::Table<'h>,
    ) -> Result<(), LayoutError> {
        let own =
            file.map(|(place, scope)| (place, Vec::from_iter(scope.locals().chain(scope.0[..2].iter().copied()))));
        let globals = shared.entries().map(|(_, value)| value).chain([Value::Table(shared)]).collect();
        for (owner, mut pending) in own.into_iter().chain([(Owners::SHARED, globals)]) {
            while let Some(object) = pending.pop() {
                let is_new = |it: &usize| !self.by_identity.contains_key(it) && !context.builtins.contains_key(it);
                let Some(identity) = object.identity().filter(is_new) else { continue };
                held.set_item(heap, self.by_identity.len(), heap.boxed(object))?;
                self.by_identity.insert(identity, owner);
                for_each_held(object, |inner| pending.extend(inner.identity().map(|_| inner)));
            }
        }
        Ok(())
    }

    /// Changes when a top level changes any of the first `count` objects that were claimed.
    pub(crate) fn fingerprint(held: vm::Table, count: usize) -> u64 {
        let word = |value: Value| match value {
            Value::Bool(flag) => 1 + u64::from(flag),
            Value::Number(number) => number.to_bits(),
            Value::Vector(vector) => Digest::default().vector(vector.into()).0,
            Value::Text(text) => Digest::default().bytes(text.bytes()).0,
            _ => value.identity().unwrap_or_default() as u64,
        };
        let mut sum = 0u64;
        for (index, object) in (0..count).map(|index| (index as u64, held.item(index).unboxed())) {
            let mut add = |key: u64, value| sum = sum.wrapping_add(Digest(index).word(key).word(word(value)).0);
            match object {
                Value::Table(table) => {
                    add(0, table.metatable().map_or(Value::Nil, Value::Table));
                    table.entries().for_each(|(key, value)| add(word(key), value));
                }
                Value::Cell(cell) => add(0, cell.get()),
                _ => {}
            }
        }
        sum
    }
}

/// A thread's registers are left out, as only some of them mean anything.
fn for_each_held<'h>(object: Value<'h>, mut visit: impl FnMut(Value<'h>)) {
    match object {
        Value::Table(table) => {
            table
                .entries()
                .flat_map(|(key, value)| [key, value])
                .chain(table.metatable().map(Value::Table))
                .for_each(visit);
        }
        Value::Function(function) if function.prototype().is_some() => function.upvalues().for_each(visit),
        Value::Function(function) if let Some(Native::Wrapped(thread)) = function.native() => {
            visit(Value::Thread(thread))
        }
        Value::Cell(cell) => visit(cell.get()),
        _ => {}
    }
}

impl Definitions {
    /// Reads what these files have built, and fills `roots.definitions` with it. The context must have no definitions.
    pub(crate) fn capture<'h>(
        context: Context,
        roots: Roots<'h>,
        files: &[(Arc<Source>, ScopeOf<'h>)],
        shared: vm::Table<'h>,
        owners: &Owners,
        sources: BTreeMap<String, Arc<Source>>,
    ) -> Result<Definitions, LayoutError> {
        let mut capture = Capture::new(context, roots);
        let files = Vec::from_iter(files.iter().map(|(source, scope)| {
            let names = source.scope_names(scope.0[2]);
            let locals = names.into_iter().zip(scope.locals()).map(|(name, it)| (name, capture.item(it))).collect();
            File { source: source.clone(), module: capture.item(scope.0[0]), globals: capture.item(scope.0[1]), locals }
        }));
        let Capture { graph, objects, texts, .. } = capture.finish(&[Value::Table(shared)])?;
        for (place, value) in objects.iter().chain(&texts).enumerate() {
            roots.definitions.set_item(roots.heap, place, roots.heap.boxed(*value))?;
        }
        let identities = || objects.iter().map(|object| object.identity().unwrap_or_default());
        let own =
            identities().zip(0..).filter(|(_, index)| !matches!(graph.nodes[*index as usize], GraphNode::Builtin(_)));
        let (by_identity, shared) = (own.collect(), graph.roots[0]);
        let mut definitions = Definitions { graph, by_identity, places: Vec::new(), files, shared, sources };
        let owners = Vec::from_iter(identities().map(|identity| owners.by_identity.get(&identity).copied()));
        definitions.places = names::find_places(&definitions, &owners);
        Ok(definitions)
    }

    pub(super) fn len(&self) -> usize {
        self.graph.nodes.len()
    }

    #[inline]
    pub(super) fn index_of(&self, identity: usize) -> Option<u32> {
        self.by_identity.get(&identity).copied()
    }

    pub(crate) fn has(&self, value: Value) -> bool {
        value.identity().is_some_and(|identity| self.by_identity.contains_key(&identity))
    }

    pub(super) fn file(&self, key: &str) -> Option<&File> {
        self.files.iter().find(|file| file.source.text.key == key)
    }

    /// Whether some script could make a table weak.
    pub(crate) fn mentions_weak_mode(&self) -> bool {
        self.sources.values().any(|source| source.mentions_weak_mode)
    }

    #[inline]
    pub(super) fn object<'h>(&self, roots: Roots<'h>, index: usize) -> Value<'h> {
        if index < self.len() { roots.definitions.item(index).unboxed() } else { Value::Nil }
    }

    /// What an item of its graph was read from.
    #[inline]
    pub(super) fn value<'h>(&self, roots: Roots<'h>, item: Item) -> Value<'h> {
        match item {
            Item::Bool(flag) => Value::Bool(flag),
            Item::Number(number) => Value::Number(number),
            Item::Vector(vector) => Value::Vector(vector),
            Item::Text(place) => roots.definitions.item(self.len() + place as usize),
            Item::Node(place) => self.object(roots, place as usize),
            // No top level can reach an entity.
            Item::Nil | Item::Entity(_) | Item::Cursor(_) => Value::Nil,
        }
    }

    /// `None` if it is as its file made it, or else a table's changed entries. A thread always counts as changed.
    pub(super) fn changes<'h>(&self, roots: Roots<'h>, index: usize) -> Option<Vec<(Value<'h>, Value<'h>)>> {
        let value = |item| self.value(roots, item);
        let is_same = match (&self.graph.nodes[index], self.object(roots, index)) {
            (GraphNode::Table(was), Value::Table(table)) => {
                let changes = table_changes(table, || was.entries().map(|(key, item)| (value(key), value(item))));
                let metatable = table.metatable().map_or(Value::Nil, Value::Table);
                let is_same =
                    changes.is_empty() && value(was.metatable).is(metatable) && was.is_frozen == table.is_frozen();
                return (!is_same).then_some(changes);
            }
            (GraphNode::Cell(was), Value::Cell(cell)) => value(*was).is(cell.get()),
            (GraphNode::Buffer(was), Value::Buffer(buffer)) => *was == buffer.to_vec(),
            (node, _) => !matches!(node, GraphNode::Thread(_) | GraphNode::Matches(..)),
        };
        (!is_same).then(Vec::new)
    }
}

/// The entries that differ, with nil for those that have gone.
fn table_changes<'h, E>(table: vm::Table<'h>, original: impl Fn() -> E) -> Vec<(Value<'h>, Value<'h>)>
where
    E: Iterator<Item = (Value<'h>, Value<'h>)>,
{
    // Until a key comes or goes, the entries lie where they did.
    let (mut changes, mut before, mut now) = (Vec::new(), original(), table.entries());
    loop {
        match (before.next(), now.next()) {
            (None, None) => return changes,
            (Some((old_key, old)), Some((key, value))) if old_key.is(key) => {
                changes.extend((!old.is(value)).then_some((key, value)))
            }
            _ => break,
        }
    }
    let differing = original().map(|(key, old)| (key, old, table.get(key))).filter(|(_, old, value)| !old.is(*value));
    let known = FxHashSet::from_iter(original().map(|(key, _)| key.bits()));
    differing
        .map(|(key, _, value)| (key, value))
        .chain(table.entries().filter(|(key, _)| !known.contains(&key.bits())))
        .collect()
}
