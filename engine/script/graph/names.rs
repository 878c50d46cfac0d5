//! The names of definitions. A name is a way to one from its file: through a local, then keys, metatables and upvalues.
//!
//! Of all the ways, the name is the one likeliest to lead to the same thing after an edit: from the file that made it,
//! and not through a variable that merely holds it too, such as `local first = States.idle`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::definitions::{File, Owners};
use super::hash::plain_digest;
use super::{Definitions, Graph, GraphNode, Item, Kind, Table};
use crate::core::data::Digest;
use crate::script::rewrite::{Outline, match_variables};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Name {
    /// An earlier place in the list of names.
    pub parent: Option<u32>,
    pub step: Step,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Step {
    /// A script's key, and the names and origins of its file-level locals, to tell a renamed one by.
    File(String, Vec<(String, u64)>),
    /// `_G`.
    Shared,
    Module,
    /// Those of a file or a closure.
    Globals,
    Local(String),
    /// A key that is a string.
    Field(Vec<u8>),
    /// A key that is a number, a boolean or a vector.
    Key(Item),
    Member(Member),
    Metatable,
    /// By name and origin.
    Upvalue(String, u64),
    /// What a cell or a thread holds, by its place in [`GraphNode::for_each`].
    Inside(u32),
}

/// A definition that has only a place to go by, which an edit may shift.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Member {
    of: Series,
    index: u32,
    length: u32,
    /// Digests of all of it and of what it is called, each 0 if another member has the same.
    marks: [u64; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Series {
    List,
    /// The keys that are themselves definitions, and their values.
    Keys,
    Values,
}

/// The last step of a definition's name.
#[derive(Clone)]
pub(crate) struct Place {
    /// A definition; or none, for one that a file or `_G` has directly.
    pub parent: Option<u32>,
    /// The file that the name starts from, or [`Owners::SHARED`].
    pub file: u32,
    /// A member's marks are left out.
    pub step: Step,
    /// Of the whole name.
    pub digest: u64,
}

/// What a step of each kind adds to the cost of a name.
const DIRECT: u64 = 1;
const BY_PLACE: u64 = 4;
const INDIRECT: u64 = 100;
const FROM_ANOTHER_FILE: u64 = 1 << 32;

/// Finds the cheapest name of each definition.
pub(crate) fn find_places(definitions: &Definitions, owners: &[Option<u32>]) -> Vec<Place> {
    let blank = Place { parent: None, file: Owners::SHARED, step: Step::Shared, digest: 0 };
    let (mut places, mut costs) = (vec![blank.clone(); owners.len()], vec![u64::MAX; owners.len()]);
    let (mut queue, mut offers, mut lookup) = (BinaryHeap::new(), 0u64, Lookup::new(definitions));
    let mut offer = |queue: &mut BinaryHeap<_>, places: &mut Vec<Place>, to: Item, cost: u64, place: Place| {
        let Some(index) = to.node().map(|index| index as usize) else { return };
        let cost = cost.saturating_add(if owners[index] == Some(place.file) { 0 } else { FROM_ANOTHER_FILE });
        if cost < costs[index] {
            let digest = Digest(place.digest).bytes(&postcard::to_stdvec(&place.step).unwrap_or_default()).0;
            (costs[index], places[index], offers) = (cost, Place { digest, ..place }, offers + 1);
            queue.push(Reverse((cost, offers, index)));
        }
    };
    offer(&mut queue, &mut places, definitions.shared, 0, blank);
    for (file, File { source, module, globals, locals }) in (0..).zip(&definitions.files) {
        let digest = Digest::default().bytes(source.text.key.as_bytes()).0;
        let named = source.outline.identify(&source.outline.file_level).into_iter().filter_map(|(name, _)| {
            Some((
                *locals.get(name)?,
                cost_of_name(Some(&source.outline), name.as_bytes()),
                Step::Local(name.to_owned()),
            ))
        });
        for (to, cost, step) in [(*module, 0, Step::Module), (*globals, 0, Step::Globals)].into_iter().chain(named) {
            offer(&mut queue, &mut places, to, cost, Place { parent: None, file, step, digest });
        }
    }
    let mut is_done = vec![false; owners.len()];
    while let Some(Reverse((cost, _, index))) = queue.pop() {
        if !std::mem::replace(&mut is_done[index], true) {
            let (file, digest) = (places[index].file, places[index].digest);
            let outline = definitions.files.get(file as usize).map(|file| &file.source.outline);
            for (to, more, step) in lookup.steps_from(index as u32, outline) {
                offer(
                    &mut queue,
                    &mut places,
                    to,
                    cost + more,
                    Place { parent: Some(index as u32), file, step, digest },
                );
            }
        }
    }
    places
}

fn cost_of_name(outline: Option<&Outline>, name: &[u8]) -> u64 {
    let is_alias = outline.is_some_and(|it| str::from_utf8(name).is_ok_and(|name| it.aliases.contains(name)));
    if is_alias { INDIRECT } else { DIRECT }
}

/// Where a name leads.
#[derive(Clone)]
pub(crate) enum Found<'d> {
    /// With the name that each of its earlier locals has now.
    File(&'d File, FxHashMap<String, String>),
    Item(Item),
}

/// Answers questions about definitions, and remembers what was costly to work out.
pub(crate) struct Lookup<'d> {
    definitions: &'d Definitions,
    graph: &'d Graph,
    numbers: FxHashMap<u32, u64>,
    fields: FxHashMap<u32, FxHashMap<&'d [u8], Item>>,
    keys: FxHashMap<u32, FxHashMap<Item, Item>>,
    series: FxHashMap<(u32, Series), MarkedSeries>,
}

struct MarkedSeries {
    members: Vec<(Item, [u64; 2])>,
    /// For each kind of mark, the one member that has it, if only one does.
    holders: [FxHashMap<u64, Option<Item>>; 2],
}

impl<'d> Lookup<'d> {
    pub(crate) fn new(definitions: &'d Definitions) -> Lookup<'d> {
        let (graph, (fields, keys, series)) = (&definitions.graph, Default::default());
        Lookup { definitions, graph, numbers: graph.numbers.iter().copied().collect(), fields, keys, series }
    }

    fn members(&self, table: &Table, of: Series) -> Vec<Item> {
        if of == Series::List {
            return table.list().to_vec();
        }
        let mut entries = Vec::from_iter(table.others.iter().filter_map(|(key, value)| Some((key.node()?, *value))));
        let name =
            |key: u32| if let GraphNode::Builtin(name) = &self.graph.nodes[key as usize] { name.as_str() } else { "" };
        entries.sort_by_key(|(key, _)| (self.numbers.get(key), name(*key)));
        entries.into_iter().map(|(key, value)| if of == Series::Keys { Item::Node(key) } else { value }).collect()
    }

    /// The names and origins of a closure's upvalues.
    fn upvalues(&self, node: &GraphNode) -> Vec<(&'d str, u64, Item)> {
        let GraphNode::Closure(closure) = node else { return Vec::new() };
        let source = &self.graph.sources[closure.source as usize];
        let known = source.outline.identify(&source.outline.functions[closure.function as usize].upvalues);
        let upvalues = source.code(closure.function as usize).into_iter().flat_map(|code| code.upvalues());
        let origin = |name: &str| known.iter().find(|it| it.0 == name).map_or(0, |it| it.1);
        upvalues.zip(&closure.upvalues).map(|(it, item)| (it.name.as_str(), origin(&it.name), *item)).collect()
    }

    /// In an order that does not depend on addresses.
    fn steps_from(&mut self, index: u32, outline: Option<&Outline>) -> Vec<(Item, u64, Step)> {
        let mut steps = Vec::new();
        match &self.graph.nodes[index as usize] {
            GraphNode::Table(table) => {
                let length = table.list().len();
                let listed = |key: Item| key.index().is_some_and(|index| index < length);
                let plain = table.entries().filter(|(key, value)| value.node().is_some() && key.node().is_none());
                let mut plain = Vec::from_iter(plain.filter(|(key, _)| !listed(*key)));
                plain.sort_by_key(|(key, _)| (self.graph.text(*key), key.bits()));
                steps.extend(plain.into_iter().map(|(key, value)| match self.graph.text(key) {
                    Some(name) => (value, cost_of_name(outline, name), Step::Field(name.to_vec())),
                    None => (value, DIRECT, Step::Key(key)),
                }));
                for (of, cost) in [(Series::List, BY_PLACE), (Series::Keys, INDIRECT), (Series::Values, BY_PLACE)] {
                    let members = self.members(table, of);
                    let step = |index| Step::Member(Member { of, index, length: 0, marks: [0; 2] });
                    steps.extend(
                        members
                            .into_iter()
                            .zip(0..)
                            .filter(|it| it.0.node().is_some())
                            .map(|(to, at)| (to, cost, step(at))),
                    );
                }
                steps.push((table.metatable, INDIRECT, Step::Metatable));
            }
            node @ GraphNode::Closure(closure) => {
                steps.push((closure.globals, INDIRECT, Step::Globals));
                steps.extend(
                    self.upvalues(node)
                        .into_iter()
                        .map(|(name, origin, to)| (to, INDIRECT, Step::Upvalue(name.to_owned(), origin))),
                );
            }
            node => node.for_each(&mut |to| steps.push((to, DIRECT, Step::Inside(steps.len() as u32)))),
        }
        steps
    }

    /// Digests of what a member holds, and of what it is called: its `name` or `id`, or its function's label.
    fn marks(&self, member: Item) -> [u64; 2] {
        let function = |item: Item| {
            let Ok(GraphNode::Closure(closure)) = self.graph.node(item) else { return None };
            let source = &self.graph.sources[closure.source as usize];
            let (function, file) = (
                &source.outline.functions[closure.function as usize],
                Digest::default().bytes(source.text.key.as_bytes()),
            );
            Some([file.word(function.digest).0, file.bytes(function.label.as_bytes()).0])
        };
        let digest =
            |item: Item| function(item).map_or_else(|| plain_digest(self.graph, Digest::default(), item).0, |it| it[0]);
        match self.graph.node(member) {
            Ok(GraphNode::Table(table)) => table.entries().fold([0u64; 2], |[all, called], (key, value)| {
                let entry = Digest(digest(key)).word(digest(value)).0;
                let label = if matches!(self.graph.text(key), Some(b"name" | b"id")) {
                    entry
                } else {
                    function(value).map_or(0, |it| it[1])
                };
                [all.wrapping_add(entry), called.wrapping_add(label)]
            }),
            Ok(GraphNode::Closure(closure)) => {
                let [all, called] = function(member).unwrap_or_default();
                [closure.upvalues.iter().fold(Digest(all), |all, item| all.word(digest(*item))).0, called]
            }
            _ => [0; 2],
        }
    }

    fn series(&mut self, table: u32, of: Series) -> &MarkedSeries {
        if !self.series.contains_key(&(table, of)) {
            let members = self.graph.table(Item::Node(table)).map_or(Vec::new(), |table| self.members(table, of));
            let members = Vec::from_iter(members.into_iter().map(|member| (member, self.marks(member))));
            let holders = [0, 1].map(|kind| {
                let mut holders = FxHashMap::from_iter([(0, None)]);
                members.iter().for_each(|(item, marks)| {
                    _ = holders.entry(marks[kind]).and_modify(|it| *it = None).or_insert(Some(*item))
                });
                holders
            });
            self.series.insert((table, of), MarkedSeries { members, holders });
        }
        &self.series[&(table, of)]
    }

    /// The last step of a definition's name, in full.
    pub(crate) fn step_to(&mut self, index: u32) -> Step {
        match &self.definitions.places[index as usize] {
            Place { parent: Some(parent), step: Step::Member(member), .. } => {
                let series = self.series(*parent, member.of);
                let marks = series.members[member.index as usize].1;
                let marks =
                    [0, 1].map(|kind| if series.holders[kind][&marks[kind]].is_some() { marks[kind] } else { 0 });
                Step::Member(Member { length: series.members.len() as u32, marks, ..*member })
            }
            place => place.step.clone(),
        }
    }

    /// The value, if this is a cell. An edit can make a local a cell, or cease to.
    fn held(&self, item: Item) -> Item {
        if let Ok(GraphNode::Cell(value)) = self.graph.node(item) { *value } else { item }
    }

    /// Where each of these names leads.
    pub(crate) fn resolve(&mut self, names: &[Name]) -> Vec<Option<Found<'d>>> {
        let mut found: Vec<Option<Found>> = Vec::with_capacity(names.len());
        for name in names {
            let from = name.parent.and_then(|parent| found.get(parent as usize)?.as_ref());
            found.push(match (from, &name.step) {
                (_, Step::File(key, locals)) => {
                    self.definitions.file(key).map(|file| Found::File(file, renames(file, locals)))
                }
                (_, Step::Shared) => Some(Found::Item(self.definitions.shared)),
                (Some(Found::File(file, _)), Step::Module) => Some(Found::Item(file.module)),
                (Some(Found::File(file, _)), Step::Globals) => Some(Found::Item(file.globals)),
                (Some(Found::File(file, renamed)), Step::Local(name)) => {
                    file.locals.get(renamed.get(name).unwrap_or(name)).copied().map(Found::Item)
                }
                (Some(Found::Item(from)), step) => self.follow(*from, step).map(Found::Item),
                _ => None,
            });
        }
        found
    }

    /// The definition that was found, if it is of this kind.
    pub(crate) fn definition(&self, found: Option<&Found>, kind: Kind) -> Option<u32> {
        let Some(Found::Item(item)) = found else { return None };
        let item = if kind == Kind::Cell { *item } else { self.held(*item) };
        let node = self.graph.node(item).ok().filter(|node| !matches!(node, GraphNode::Builtin(_)))?;
        item.node().filter(|_| node.kind() == Some(kind))
    }

    fn follow(&mut self, from: Item, step: &Step) -> Option<Item> {
        let (graph, held) = (self.graph, self.held(from));
        let (index, node) = (held.node()?, graph.node(held).ok()?);
        match (node, step) {
            (GraphNode::Thread(_) | GraphNode::Wrapped(_), Step::Inside(place)) if held == from => {
                let mut items = Vec::new();
                node.for_each(&mut |item| items.push(item));
                items.get(*place as usize).copied()
            }
            (_, Step::Inside(_)) => Some(held),
            (GraphNode::Table(table), Step::Metatable) => Some(table.metatable),
            (GraphNode::Table(table), Step::Field(name)) => {
                let fields =
                    || table.others.iter().filter_map(|(key, value)| Some((graph.text(*key)?, *value))).collect();
                self.fields.entry(index).or_insert_with(fields).get(name.as_slice()).copied()
            }
            (GraphNode::Table(_), Step::Key(Item::Text(_) | Item::Node(_))) => None,
            (GraphNode::Table(table), Step::Key(key)) => {
                self.keys.entry(index).or_insert_with(|| table.entries().collect()).get(key).copied()
            }
            (GraphNode::Table(_), Step::Member(member)) => {
                let series = self.series(index, member.of);
                let in_place = series.members.get(member.index as usize);
                let by_mark = [0, 1].into_iter().find_map(|kind| match in_place {
                    Some((item, marks)) if member.marks[kind] != 0 && marks[kind] == member.marks[kind] => Some(*item),
                    _ => *series.holders[kind].get(&member.marks[kind])?,
                });
                // One that had marks and is not found in a series of another length has been taken out.
                let may_be_edited = series.members.len() == member.length as usize || member.marks == [0; 2];
                by_mark.or(in_place.filter(|_| may_be_edited).map(|(item, _)| *item))
            }
            (GraphNode::Closure(closure), Step::Globals) => Some(closure.globals),
            (GraphNode::Closure(_), Step::Upvalue(name, origin)) => {
                let upvalues = self.upvalues(node);
                let alike = Vec::from_iter(upvalues.iter().filter(|it| it.1 == *origin));
                upvalues
                    .iter()
                    .find(|it| it.0 == name)
                    .or(alike.first().copied().filter(|_| alike.len() == 1))
                    .map(|it| it.2)
            }
            _ => None,
        }
    }
}

fn renames(file: &File, earlier: &[(String, u64)]) -> FxHashMap<String, String> {
    let now = file.source.outline.identify(&file.source.outline.file_level);
    // A file has 200 locals at most.
    let earlier = Vec::from_iter(earlier.iter().take(200).map(|(name, origin)| (name.as_str(), *origin)));
    let pairs = now.iter().zip(match_variables(&earlier, &now));
    pairs.filter_map(|((name, _), was)| Some((earlier[was?].0.to_owned(), (*name).to_owned()))).collect()
}
