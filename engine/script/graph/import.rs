//! Brings a portable graph, which may hold anything, to the definitions of some code.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::follow::{CodeMigration, Stale};
use super::names::{Found, Lookup, Name, Step};
use super::{Definitions, Graph, GraphBuilder, GraphNode, Item, Kind, Portable, Shelved, Status, Thread};
use crate::script::source::{Source, SourceText};
use crate::script::vm::LayoutError;

pub(crate) type Compile<'c> = &'c dyn Fn(&SourceText) -> Option<Arc<Source>>;

/// Copies only what is reached, so the stand-ins that are not needed go, and their texts are never compiled.
pub(crate) struct Import<'i> {
    pub from: &'i Portable,
    pub definitions: &'i Definitions,
    pub to: GraphBuilder,
    pub migration: CodeMigration<'i>,
    /// What each node has become.
    nodes: Vec<Option<Item>>,
    /// The nodes that are yet to be copied, with their new places.
    pending: Vec<(u32, u32)>,
    /// The shelf's entry for a node, and the definition that it is found to be.
    pub shelved: FxHashMap<Item, (&'i Shelved, Option<u32>)>,
    found: Vec<Option<Found<'i>>>,
    /// The node of each definition, and the new place of each name that stays on the shelf.
    defined: FxHashMap<u32, Item>,
    names: FxHashMap<u32, u32>,
}

/// Also gives the tasks that could not follow their code, and warnings.
pub(crate) fn import(
    from: &Portable,
    definitions: &Definitions,
    compile: Compile,
) -> Result<(Graph, Vec<Stale>), LayoutError> {
    let (old, mut lookup) = (&from.graph, Lookup::new(definitions));
    let found = lookup.resolve(&old.shelf.names);
    let shelved = old.shelf.entries.iter().map(|entry| {
        let fits = |index: &u32| match (old.node(entry.node), &definitions.graph.nodes[*index as usize], entry.baseline)
        {
            (Ok(GraphNode::Buffer(changed)), GraphNode::Buffer(new), Item::Nil) => changed.len() == new.len(),
            _ => true,
        };
        (
            entry.node,
            (
                entry,
                lookup.definition(found.get(entry.name as usize).and_then(Option::as_ref), entry.kind).filter(fits),
            ),
        )
    });
    let (shelved, (to, pending, defined, names)) = (shelved.collect(), Default::default());
    let (migration, nodes) = (CodeMigration::new(from, compile)?, vec![None; old.nodes.len()]);
    let mut import = Import { from, definitions, to, migration, nodes, pending, shelved, found, defined, names };

    import.to.graph.roots = import.items(&old.roots)?;
    for (id, fields) in &old.entities {
        let fields = fields.iter().map(|(key, value)| Ok((import.item(*key)?, import.item(*value)?)));
        let fields = fields.collect::<Result<_, _>>()?;
        import.to.graph.entities.push((*id, fields));
    }
    for entry in &old.shelf.entries {
        if import.has_changed(entry)? {
            let item = import.item(entry.node)?;
            if let Some(index) = import.shelved[&entry.node].1 {
                let changed = import.changes(entry, item, index)?;
                import.to.graph.nodes[item.node().unwrap_or_default() as usize] =
                    GraphNode::Definition(index, Some(Box::new(changed)));
            }
        }
    }
    while let Some((old_place, place)) = import.pending.pop() {
        import.to.graph.nodes[place as usize] = import.copy(&old.nodes[old_place as usize], Item::Node(place))?;
        if let Some((entry, _)) = import.shelved.get(&Item::Node(old_place)) {
            import.keep_on_shelf(entry, Item::Node(place))?;
        }
    }
    import.numbers()?;
    Ok((import.to.graph, import.migration.stale))
}

impl<'i> Import<'i> {
    pub(crate) fn item(&mut self, item: Item) -> Result<Item, LayoutError> {
        let Item::Node(old_place) = item else {
            let Item::Text(_) = item else { return Ok(item) };
            return Ok(self.to.text(self.from.graph.text(item).ok_or(LayoutError("a text"))?));
        };
        if let Some(known) = *self.nodes.get(old_place as usize).ok_or(LayoutError("a reference"))? {
            return Ok(known);
        }
        let new = match self.shelved.get(&item) {
            Some((_, Some(index))) => self.copy_defined(Item::Node(*index)),
            _ => {
                self.pending.push((old_place, self.to.graph.nodes.len() as u32));
                self.to.graph.push(GraphNode::Cell(Item::Nil))
            }
        };
        self.nodes[old_place as usize] = Some(new);
        Ok(new)
    }

    pub(crate) fn items(&mut self, items: &[Item]) -> Result<Vec<Item>, LayoutError> {
        items.iter().map(|item| self.item(*item)).collect()
    }

    /// Copies an item of the definitions' graph into the new one.
    pub(crate) fn copy_defined(&mut self, item: Item) -> Item {
        self.to.copy_defined(&self.definitions.graph, &mut self.defined, item)
    }

    /// `item` is what it becomes.
    fn copy(&mut self, node: &GraphNode, item: Item) -> Result<GraphNode, LayoutError> {
        match node {
            GraphNode::Closure(closure) => self.follow_closure(closure).map(GraphNode::Closure),
            GraphNode::Thread(Thread { is_task, status: Status::Suspended(frames) }) => {
                Ok(GraphNode::Thread(Thread { is_task: *is_task, status: self.follow_frames(frames, *is_task, item)? }))
            }
            GraphNode::Definition(..) => Err(LayoutError("a definition")),
            _ => node.map(|item| self.item(item)),
        }
    }

    fn has_changed(&self, entry: &Shelved) -> Result<bool, LayoutError> {
        let old = &self.from.graph;
        Ok(match (old.node(entry.node)?, entry.baseline) {
            (_, Item::Nil) => !matches!(entry.kind, Kind::Function | Kind::Wrapped),
            (GraphNode::Table(now), baseline) => old.table(baseline).is_none_or(|was| super::merge::differ(was, now)),
            (node, baseline) => node != old.node(baseline)?,
        })
    }

    /// What play has made of a shelved definition, as changes to the one that it is found to be.
    fn changes(&mut self, entry: &Shelved, item: Item, index: u32) -> Result<GraphNode, LayoutError> {
        let (old, new) = (&self.from.graph, &self.definitions.graph.nodes[index as usize]);
        match (old.table(entry.baseline), old.node(entry.node)?, new) {
            (Some(was), GraphNode::Table(now), GraphNode::Table(new)) => {
                self.merge(was, entry.length as usize, now, new).map(GraphNode::Table)
            }
            (_, node, _) if node.kind() == new.kind() && entry.kind != Kind::Table => self.copy(node, item),
            _ => Err(LayoutError("a definition")),
        }
    }

    fn keep_on_shelf(&mut self, entry: &Shelved, node: Item) -> Result<(), LayoutError> {
        let names = &self.from.graph.shelf.names;
        let earlier = |place: &u32| names.get(*place as usize)?.parent.filter(|parent| parent < place);
        let way = std::iter::successors(Some(entry.name), earlier).take_while(|place| !self.names.contains_key(place));
        for place in Vec::from_iter(way).into_iter().rev() {
            let mut step = names.get(place as usize).ok_or(LayoutError("a name"))?.step.clone();
            // Its file has been seen without it, so a local that comes later is no new name for it.
            if let (Step::File(_, locals), Some(_)) = (&mut step, &self.found[place as usize]) {
                locals.clear();
            }
            self.names.insert(place, self.to.graph.shelf.names.len() as u32);
            self.to.graph.shelf.names.push(Name { parent: earlier(&place).map(|parent| self.names[&parent]), step });
        }
        let kept = Shelved { name: self.names[&entry.name], node, baseline: self.item(entry.baseline)?, ..*entry };
        self.to.graph.shelf.entries.push(kept);
        Ok(())
    }

    /// A stand-in cannot keep a number that was given as files loaded, since the new code gives those again.
    fn numbers(&mut self) -> Result<(), LayoutError> {
        let old = &self.from.graph;
        let is_count = |number: u64| number < 1 << 52;
        self.to.graph.last_number =
            Some(old.last_number).filter(|it| is_count(*it) && it % 2 == 0).ok_or(LayoutError("a count"))?;
        for (place, number) in old.numbers.iter().filter(|(_, number)| is_count(*number)) {
            let is_defined = matches!(self.shelved.get(&Item::Node(*place)), Some((_, Some(_))));
            let item = if is_defined {
                Some(self.item(Item::Node(*place))?)
            } else {
                self.nodes.get(*place as usize).copied().flatten()
            };
            let (Some(Item::Node(place)), graph) = (item, &mut self.to.graph) else { continue };
            if number % 2 == 0 {
                graph.numbers.push((place, *number));
            } else if !is_defined {
                graph.last_number += 2;
                graph.numbers.push((place, graph.last_number));
            }
        }
        Ok(())
    }
}
