//! The order of a table's keys, which depends on the keys alone. Luau's own depends on the table's history and on
//! addresses, so it would change across a load.
//!
//! A table, function, thread or buffer gets a number when it is first a key or is printed, and goes by that. Numbers
//! that are given as files load are odd, and those given in play are even, so neither count disturbs the other.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, Mutex, PoisonError};

use mlua::Lua;

use super::vm::{self, Call, Heap, LayoutError, Table, Value};

/// The places of the two counts in the table of numbers. That of loading is nil in play.
pub(crate) const PLAY_COUNT: usize = 0;
pub(crate) const LOAD_COUNT: usize = 1;

/// `next` looks through a table that is smaller than this, and remembers nothing of it.
const FEW_KEYS: usize = 16;
/// It sorts a larger one once it has looked through it this often with no store in between that it has not heard of.
const LOOKS_BEFORE_SORTING: u32 = 4;
/// How many tables it remembers.
const MAX_WALKS: usize = 16;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'h> {
    Number(i64),
    Text(Cow<'h, [u8]>),
    Entity(u64),
    Bool(bool),
    Vector([i64; 3]),
    Object(u64),
}

impl Key<'_> {
    fn owned(self) -> Key<'static> {
        match self {
            Key::Text(text) => Key::Text(Cow::Owned(text.into_owned())),
            Key::Number(it) => Key::Number(it),
            Key::Entity(it) => Key::Entity(it),
            Key::Bool(it) => Key::Bool(it),
            Key::Vector(it) => Key::Vector(it),
            Key::Object(it) => Key::Object(it),
        }
    }
}

/// Whole numbers that are in the order of the floats that they stand for.
fn ordered(number: f64) -> i64 {
    let bits = (number + 0.0).to_bits() as i64;
    bits ^ (((bits >> 63) as u64) >> 1) as i64
}

/// The tables that every function here is made with.
#[derive(Clone, Copy)]
struct Order<'h>(Call<'h>);

impl<'h> Order<'h> {
    fn heap(self) -> Heap<'h> {
        self.0.heap
    }

    /// Holds the tables that are remembered, and then a list of the keys of each, so that no address is used again.
    fn walked(self) -> Table<'h> {
        self.0.kept(3)
    }

    fn is_entity(self, table: Table<'h>) -> bool {
        table.metatable().is_some_and(|metatable| metatable == self.0.kept(2))
    }

    fn number(self, object: Value<'h>) -> u64 {
        let numbers = self.0.kept(0);
        let number = numbers.get(object).number().unwrap_or_else(|| {
            let count = if numbers.item(LOAD_COUNT).is_nil() { PLAY_COUNT } else { LOAD_COUNT };
            let next = numbers.item(count).number().unwrap_or_default() + 2.0;
            _ = numbers.set_item(self.heap(), count, Value::Number(next));
            _ = numbers.set(self.heap(), object, Value::Number(next));
            next
        });
        number as u64
    }

    #[inline]
    fn key(self, value: Value<'h>) -> Key<'h> {
        match value {
            Value::Number(number) => Key::Number(ordered(number)),
            Value::Text(text) => Key::Text(Cow::Borrowed(text.bytes())),
            Value::Bool(flag) => Key::Bool(flag),
            Value::Vector(vector) => Key::Vector(vector.map(|part| ordered(part.into()))),
            Value::Table(table) if self.is_entity(table) => {
                Key::Entity(self.0.kept(1).get(value).number().unwrap_or_default() as u64)
            }
            _ => Key::Object(self.number(value)),
        }
    }

    /// The keys outside its array. An entity holds its position as a field only at times, for speed.
    fn other_keys(self, table: Table<'h>) -> impl Iterator<Item = Value<'h>> {
        let is_entity = self.is_entity(table);
        let is_cached_position =
            move |key: &Value| is_entity && matches!(key, Value::Text(text) if text.bytes() == b"position");
        table.others().map(|(key, _)| key).filter(move |key| !is_cached_position(key))
    }

    /// The table itself if Luau's own loop goes over it in order, or else the state of `step` in `order.luau`.
    fn sorted(self, table: Table<'h>) -> Result<Value<'h>, LayoutError> {
        let is_list = table.array().skip_while(|item| !item.is_nil()).all(Value::is_nil);
        if is_list && table.others().next().is_none() && !self.is_entity(table) && !self.has_own_loop(table) {
            return Ok(Value::Table(table));
        }
        let items = table.array().zip(1..).filter(|(item, _)| !item.is_nil()).map(|(_, key)| Value::Number(key.into()));
        let mut keys = Vec::from_iter(items.chain(self.other_keys(table)).map(|key| (self.key(key), key)));
        keys.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let state = [Value::Table(table), Value::Number(2.0)].into_iter().chain(keys.into_iter().map(|(_, key)| key));
        self.heap().list(Vec::from_iter(state).into_iter()).map(Value::Table)
    }

    fn has_own_loop(self, table: Table<'h>) -> bool {
        ["__iter", "__call"].iter().any(|name| !table.metafield(self.heap(), name).is_nil())
    }
}

/// What `next` knows of a table. It only saves time: the answers are the same without it.
struct Walk {
    table: usize,
    /// Luau moves number keys in and out of the array only as that changes size.
    capacity: usize,
    looks: u32,
    /// The keys outside the array, each with its place in the list that holds them. Some may have gone since.
    sorted: Option<BTreeMap<Key<'static>, usize>>,
    held: usize,
}

#[derive(Default)]
struct Walks {
    all: Vec<Walk>,
    oldest: usize,
}

impl Walks {
    /// The place of what is known of a table, if no store since can have added a key to it.
    fn find(&self, table: Table) -> Option<usize> {
        let identity = Value::Table(table).identity().filter(|_| table.is_watched())?;
        self.all.iter().position(|walk| walk.table == identity && walk.capacity == table.capacity())
    }

    fn begin<'h>(&mut self, order: Order<'h>, table: Table<'h>) -> Result<(), LayoutError> {
        let identity = Value::Table(table).identity().unwrap_or_default();
        let walk = Walk { table: identity, capacity: table.capacity(), looks: 0, sorted: None, held: 0 };
        let place = self.all.iter().position(|walk| walk.table == identity).unwrap_or_else(|| {
            self.oldest += 1;
            (self.oldest - 1) % MAX_WALKS
        });
        match self.all.get_mut(place) {
            Some(known) => *known = walk,
            None => self.all.push(walk),
        }
        table.watch();
        order.walked().set_item(order.heap(), 2 * place, Value::Table(table))
    }

    /// The first key outside the array that comes after `after`.
    fn other_after<'h>(
        &mut self,
        order: Order<'h>,
        table: Table<'h>,
        after: Option<&Key<'h>>,
    ) -> Result<Option<Value<'h>>, LayoutError> {
        let keys = || order.other_keys(table).map(|key| (order.key(key), key));
        let place = self.find(table);
        let Some((place, walk)) =
            place.map(|it| (it, &mut self.all[it])).filter(|it| it.1.looks >= LOOKS_BEFORE_SORTING)
        else {
            let mut count = 0;
            let later = keys().inspect(|_| count += 1).filter(|(key, _)| after.is_none_or(|after| key > after));
            let first = later.min_by(|a, b| a.0.cmp(&b.0)).map(|(_, key)| key);
            match place {
                Some(place) => self.all[place].looks += 1,
                None if count >= FEW_KEYS => self.begin(order, table)?,
                None => {}
            }
            return Ok(first);
        };
        if walk.sorted.is_none() {
            let (keys, values): (Vec<_>, Vec<_>) = keys().map(|(key, value)| (key.owned(), value)).unzip();
            (walk.held, walk.sorted) = (keys.len(), Some(keys.into_iter().zip(0..).collect()));
            order.walked().set_item(
                order.heap(),
                2 * place + 1,
                Value::Table(order.heap().list(values.into_iter())?),
            )?;
        }
        let held = order.walked().item(2 * place + 1).table().ok_or(LayoutError("a walk"))?;
        let sorted: &BTreeMap<Key<'h>, usize> = walk.sorted.as_ref().ok_or(LayoutError("a walk"))?;
        let later = sorted.range((after.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded));
        Ok(later.map(|(_, place)| held.item(*place)).find(|key| !table.get(*key).is_nil()))
    }

    fn next<'h>(&mut self, order: Order<'h>) -> Result<[Value<'h>; 2], String> {
        let (table, after) = (order.0.table(0).map_err(|_| "next: expected a table")?, order.0.argument(1));
        let from = match after {
            Value::Nil => 0,
            Value::Number(number) => number.max(0.0) as usize,
            _ => usize::MAX,
        };
        let item = (from..table.capacity()).find(|index| !table.item(*index).is_nil());
        let after = (!after.is_nil()).then(|| order.key(after));
        let other = self.other_after(order, table, after.as_ref()).map_err(layout_message)?;
        let first = item.map(|index| Value::Number(index as f64 + 1.0)).into_iter().chain(other);
        Ok(first.min_by_key(|key| order.key(*key)).map_or([Value::Nil; 2], |key| [key, table.get(key)]))
    }

    /// Does a store to a table that is remembered, and returns whether it has.
    fn store<'h>(&mut self, order: Order<'h>) -> Result<bool, LayoutError> {
        let (heap, [owner, key, value]) = (order.heap(), [0, 1, 2].map(|index| order.0.argument(index)));
        let numbered = key.identity().map(|_| order.key(key));
        let Some((table, place)) = owner.table().and_then(|table| Some((table, self.find(table)?))) else {
            return Ok(false);
        };
        let is_new = table.get(key).is_nil();
        if table.is_frozen()
            || (is_new && !table.metafield(heap, "__newindex").is_nil())
            || table.set(heap, key, value).is_err()
        {
            return Ok(false);
        }
        table.watch();
        let walk = &mut self.all[place];
        if walk.capacity != table.capacity() {
            return self.begin(order, table).map(|()| true);
        }
        if let (Some(sorted), Some(held)) = (&mut walk.sorted, order.walked().item(2 * place + 1).table()) {
            let ordered = || numbered.unwrap_or_else(|| order.key(key)).owned();
            if value.is_nil() && !is_new {
                sorted.remove(&ordered());
            } else if is_new && !value.is_nil() {
                sorted.insert(ordered(), walk.held);
                held.set_item(heap, walk.held, key)?;
                walk.held += 1;
            }
        }
        Ok(true)
    }
}

fn layout_message(LayoutError(what): LayoutError) -> String {
    format!("this is not {what}")
}

/// Adds the functions that `order.luau` builds on. `kept` are the tables of numbers and of entities' ids, and the
/// entities' metatable.
pub(crate) fn add_natives(lua: &Lua, natives: &mlua::Table, kept: [&mlua::Table; 3]) -> mlua::Result<()> {
    let (walks, walked) = (Arc::new(Mutex::new(Walks::default())), lua.create_table()?);
    let add = |name: &'static std::ffi::CStr,
               body: for<'h> fn(&Mutex<Walks>, Order<'h>) -> Result<[Value<'h>; 2], String>| {
        let walks = walks.clone();
        let function =
            vm::function(lua, name, &[kept[0], kept[1], kept[2], &walked], move |call| body(&walks, Order(call)));
        natives.set(name.to_string_lossy(), function?)
    };
    fn lock(walks: &Mutex<Walks>) -> std::sync::MutexGuard<'_, Walks> {
        walks.lock().unwrap_or_else(PoisonError::into_inner)
    }
    add(c"next", |walks, order| lock(walks).next(order))?;
    add(c"store", |walks, order| Ok([Value::Bool(lock(walks).store(order).map_err(layout_message)?), Value::Nil]))?;
    add(c"has_any", |walks, order| match order.0.table(0) {
        // The key `false` would fail the test that this stands in, if it came first.
        Ok(table) if order.0.argument(1).is_nil() && table.get(Value::Bool(false)).is_nil() => {
            let has_any = table.array().any(|item| !item.is_nil()) || order.other_keys(table).next().is_some();
            Ok([if has_any { Value::Bool(true) } else { Value::Nil }, Value::Nil])
        }
        _ => lock(walks).next(order),
    })?;
    add(c"clear_key_cache", |walks, order| {
        *lock(walks) = Walks::default();
        order.walked().clear();
        Ok([Value::Nil; 2])
    })?;
    add(c"key", |_, order| {
        let key = order.0.argument(0);
        key.identity().inspect(|_| _ = order.key(key));
        Ok([key, Value::Nil])
    })?;
    // The number to show for it, unless it shows itself.
    add(c"object_number", |_, order| {
        let value = order.0.argument(0);
        let is_bare = value.table().is_none_or(|table| table.metafield(order.heap(), "__tostring").is_nil());
        let number = value.identity().filter(|_| is_bare).map(|_| Value::Number(order.number(value) as f64));
        Ok([number.unwrap_or(Value::Nil), Value::Nil])
    })?;
    // With a second argument, its metamethods are passed over; without, it gives nil if they say how to loop.
    add(c"sorted", |_, order| {
        let table = order.0.table(0).map_err(layout_message)?;
        let is_own = order.0.argument(1).is_nil() && order.has_own_loop(table);
        Ok([if is_own { Value::Nil } else { order.sorted(table).map_err(layout_message)? }, Value::Nil])
    })
}
