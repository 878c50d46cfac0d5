//! Empties scripts' weak tables. Luau's collector takes them as strong, since when it runs differs between machines.

use rustc_hash::{FxHashMap, FxHashSet};

use super::capture::Capture;
use super::{GraphNode, Item, Roots};
use crate::script::vm::{LayoutError, Value};

/// Takes out each entry whose weak key or value nothing else reaches. A weak key's value is reached only
/// if the key is, so a second sweep would find nothing more.
pub(crate) fn sweep<'h>(capture: &Capture<'_, 'h>, roots: Roots<'h>) -> Result<(), LayoutError> {
    let (graph, heap) = (&capture.graph, roots.heap);
    let is_definition =
        |place: &u32| matches!(graph.nodes[*place as usize], GraphNode::Definition(..) | GraphNode::Builtin(_));
    let mut pending = Vec::from_iter((0..graph.nodes.len() as u32).filter(is_definition).map(Item::Node));
    pending.extend(graph.entities.iter().flat_map(|(_, fields)| fields).flat_map(|(key, value)| [*key, *value]));
    pending
        .extend(graph.shelf.entries.iter().flat_map(|entry| [entry.node, entry.baseline]).chain(graph.roots.clone()));
    let (mut reached, mut weak) = (FxHashSet::default(), Vec::new());
    let mut waiting: FxHashMap<Item, Vec<Item>> = FxHashMap::default();
    let is_living = |id: u64| !roots.living.get(Value::Number(id as f64)).is_nil();
    while let Some(item) = pending.pop() {
        pending.extend(waiting.remove(&item).unwrap_or_default());
        let is_new = matches!(item, Item::Node(_) | Item::Entity(_)) && reached.insert(item);
        let Some(place) = item.node().filter(|_| is_new).map(|place| place as usize) else { continue };
        let node = if let GraphNode::Definition(_, Some(changed)) = &graph.nodes[place] {
            changed
        } else {
            &graph.nodes[place]
        };
        match (node, capture.objects[place].table().map(|table| (table, table.metafield(heap, "__mode")))) {
            (GraphNode::Table(table), Some((live, Value::Text(mode)))) => {
                let is_weak = [b'k', b'v'].map(|letter| mode.bytes().contains(&letter));
                for (key, value) in table.entries() {
                    let can_go = matches!(key, Item::Node(_)) || matches!(key, Item::Entity(id) if !is_living(id));
                    match is_weak {
                        [true, true] => {}
                        [true, false] if can_go && !reached.contains(&key) => {
                            waiting.entry(key).or_default().push(value)
                        }
                        [true, false] => pending.push(value),
                        [false, true] => pending.push(key),
                        [false, false] => pending.extend([key, value]),
                    }
                }
                pending.push(table.metatable);
                weak.push((live, is_weak));
            }
            _ => node.for_each(&mut |item| pending.push(item)),
        }
    }
    let lost = (0..).zip(&capture.objects).filter(|(place, _)| !reached.contains(&Item::Node(*place)));
    let lost = FxHashSet::from_iter(lost.filter_map(|(_, object)| object.identity()));
    let is_lost = |value: Value<'h>| match value.table().and_then(|_| roots.ids.get(value).number()) {
        Some(id) => !is_living(id as u64) && !reached.contains(&Item::Entity(id as u64)),
        None => value.identity().is_some_and(|identity| lost.contains(&identity)),
    };
    for (table, [weak_keys, weak_values]) in weak {
        let gone =
            table.entries().filter(|(key, value)| (weak_keys && is_lost(*key)) || (weak_values && is_lost(*value)));
        Vec::from_iter(gone).into_iter().try_for_each(|(key, _)| table.set(heap, key, Value::Nil))?;
    }
    Ok(())
}
