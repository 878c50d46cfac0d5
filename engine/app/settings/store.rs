//! What scripts remember apart from any save, such as unlocks and best times. Each pack has a store of its own.

use std::rc::Rc;

use super::MAX_NAME;
use crate::core::data::{Data, DataError, Value};
use crate::core::state::{Registry, Request, State, Store, Tick};

/// The most bytes in one pack's store.
const MAX_BYTES: usize = 256 << 10;
/// The key of the entry among a [`Tick`]'s settings that takes the place of the whole store.
const WHOLE: &str = "store";

/// Brings a simulation that was rewound up to date.
pub(crate) fn message(store: &Store) -> Value {
    Value::table([(WHOLE, store.to_value())])
}

/// Returns whether that changed anything.
pub(crate) fn put(store: &mut Store, pack: String, key: String, value: Value) -> bool {
    let entries = store.entry(pack).or_default();
    let before = if value.is_nil() { entries.remove(&key) } else { entries.insert(key, value.clone()) };
    store.retain(|_, entries| !entries.is_empty());
    before.unwrap_or_default() != value
}

/// About what it takes in the file.
fn size(value: &Value) -> Result<usize, DataError> {
    Ok(8 + match value {
        Value::Entity(_) => return Err(DataError::new("an entity lasts only as long as its game; remember its name")),
        Value::Number(number) if number.is_nan() => return Err(DataError::expected("a number", value)),
        Value::Text(text) => text.len(),
        Value::List(items) => items.iter().map(size).sum::<Result<usize, _>>()?,
        Value::Table(table) => {
            table.iter().map(|(key, it)| Ok(key.len() + size(it)?)).sum::<Result<usize, DataError>>()?
        }
        _ => 0,
    })
}

fn remember(state: &mut State, key: String, value: Value) -> Result<(), DataError> {
    if key.len() > MAX_NAME {
        return Err(DataError::new(format!("may have {MAX_NAME} bytes; this has {}", key.len())).at("key"));
    }
    let pack = state.calling_mod.as_deref().unwrap_or_default().to_owned();
    let others = state.preferences.store.get(&pack).into_iter().flatten().filter(|(other, _)| **other != key);
    let taken: usize = others.map(|(key, value)| key.len() + size(value).unwrap_or_default()).sum();
    let bytes = taken + key.len() + value.check_depth(4).and_then(|()| size(&value)).map_err(|it| it.at("value"))?;
    if bytes > MAX_BYTES && !value.is_nil() {
        return Err(DataError::new(format!("a pack may remember {MAX_BYTES} bytes, and this would make {bytes}")));
    }
    state.request(Request::Remember(pack.clone(), key.clone(), value.clone()))?;
    put(&mut Rc::make_mut(&mut state.preferences).store, pack, key, value);
    Ok(())
}

pub(super) fn register(registry: &mut Registry) {
    registry.add_input_step(|state, tick: &Tick| {
        let stores = tick.settings.iter().map(|entry| entry.get(WHOLE)).filter(|store| !store.is_nil());
        stores.flat_map(Store::from_value).for_each(|store| Rc::make_mut(&mut state.preferences).store = store);
    });
    let api = registry.api();
    let doc = "Keeps a value apart from every save, for later sessions too. Nil forgets it.";
    api.function("game.remember", doc, ["key", "value"], |state, (key, value): (String, Option<Value>)| {
        remember(state, key, value.unwrap_or_default())
    })
    .needs_caller = true;
    let doc = "A copy of what `game.remember` kept, or nil. A mod that has nothing under the key gets the game's.";
    api.function("game.recall", doc, ["key"], |state, (key,): (String,)| {
        let packs = state.calling_mod.as_deref().into_iter().chain([""]);
        Ok(packs.filter_map(|pack| state.preferences.store.get(pack)?.get(&key)).next().cloned())
    })
    .needs_caller = true;
}
