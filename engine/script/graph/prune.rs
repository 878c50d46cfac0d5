//! Removes leaked entries from tables that also hold data which is needed.

use super::capture::{Capture, weight};
use super::{Context, Roots};
use crate::script::vm::{LayoutError, Value};

/// Takes the entries whose values are `chosen` out of each table where they weigh `least` together. A list closes up.
/// Returns how many tables that was.
pub(crate) fn prune<'h>(
    context: Context,
    roots: Roots<'h>,
    capture: &Capture<'_, 'h>,
    least: usize,
    chosen: impl Fn(Value<'h>) -> bool,
) -> Result<usize, LayoutError> {
    let mut count = 0;
    for table in capture.objects.iter().filter(|it| !chosen(**it)).filter_map(|object| object.table()) {
        let (keys, values): (Vec<_>, Vec<_>) = table.entries().filter(|(_, value)| chosen(*value)).unzip();
        if values.is_empty() || table.is_frozen() || weight(context, roots, &values, least)? < least {
            continue;
        }
        let place = |index: usize| Value::Number(index as f64);
        let list = Vec::from_iter((1..).map(|index| table.get(place(index))).take_while(|item| !item.is_nil()));
        keys.into_iter().try_for_each(|key| table.set(roots.heap, key, Value::Nil))?;
        let mut kept = list.iter().filter(|item| !chosen(**item));
        for index in 1..=list.len() {
            table.set(roots.heap, place(index), kept.next().copied().unwrap_or(Value::Nil))?;
        }
        count += 1;
    }
    Ok(count)
}
