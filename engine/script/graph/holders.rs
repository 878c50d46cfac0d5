//! Finds where scripts' tables hold some functions.

use rustc_hash::FxHashSet;

use super::capture::capture;
use super::{Context, Roots};
use crate::script::source::{self, Source};
use crate::script::vm::{LayoutError, Table, Value};

/// Each table and key that has a function of a `chosen` source as its value.
pub(crate) fn holders_of_code<'h>(
    context: Context,
    roots: Roots<'h>,
    chosen: impl Fn(&Source) -> bool,
) -> Result<Vec<(Table<'h>, Value<'h>)>, LayoutError> {
    let is_chosen = |value: Value| {
        value.function().and_then(|it| source::locate(context.sources, it)).is_some_and(|(source, _)| chosen(source))
    };
    let capture = capture(context, roots, &[])?;
    let entities = capture.graph.entities.iter().map(|(id, _)| roots.living.get(Value::Number(*id as f64)));
    let definitions = (0..context.definitions.len()).map(|index| context.definitions.object(roots, index));
    let mut seen = FxHashSet::default();
    let objects = entities.chain(definitions).chain(capture.objects.iter().copied());
    let tables = objects.filter(|it| seen.insert(it.identity())).filter_map(Value::table).filter(|it| !it.is_frozen());
    Ok(Vec::from_iter(
        tables
            .flat_map(|table| table.entries().filter(|(_, value)| is_chosen(*value)).map(move |(key, _)| (table, key))),
    ))
}
