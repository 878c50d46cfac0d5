//! Positions that are cached in Lua. Once a script sets an entity's position, the entity's table holds it as a plain
//! field, which is many times quicker to read and write than one behind a metatable. The fields are copied back in bulk
//! once a tick, and singly before Rust looks at one; so whether a position is cached never changes an outcome.

use std::rc::Rc;

use glam::Vec3A;
use mlua::{Function, Lua, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::host::Host;
use super::values;
use super::vm::cells;
use crate::core::data::{Diagnostic, Entity};
use crate::core::world::{Slot, World};

pub(super) struct PositionCache {
    slots: Vec<Slot>,
    index: FxHashMap<Entity, usize>,
    /// The entities' tables, in the order of `slots`.
    tables: Table,
    key: cells::Key,
    /// What [`PositionCache::entities`] last gave, for snapshots to share.
    listed: Rc<[Entity]>,
}

impl PositionCache {
    pub(crate) fn new(lua: &Lua) -> mlua::Result<PositionCache> {
        Ok(PositionCache {
            slots: Vec::new(),
            index: FxHashMap::default(),
            tables: lua.create_table()?,
            key: cells::Key::new(lua, "position")?,
            listed: Rc::default(),
        })
    }

    /// For when the world and all the tables have been replaced.
    pub(crate) fn forget(&mut self) -> mlua::Result<()> {
        self.slots.clear();
        self.index.clear();
        self.tables.clear()
    }

    fn lists(&self, entities: &[Entity]) -> bool {
        self.slots.iter().map(|slot| &slot.entity).eq(entities)
    }

    /// In the order of their tables.
    pub(crate) fn entities(&mut self) -> Rc<[Entity]> {
        if !self.lists(&self.listed) {
            self.listed = self.slots.iter().map(|slot| slot.entity).collect();
        }
        self.listed.clone()
    }

    /// For when the world and the heap have gone back to a moment at which it had these.
    pub(crate) fn rewind(&mut self, entities: &[Entity], world: &World) {
        if !self.lists(entities) {
            self.slots = entities.iter().filter_map(|entity| world.slot(*entity)).collect();
            self.index = entities.iter().copied().zip(0..).collect();
        }
    }

    /// Takes an entity off the list, and returns its table.
    pub(crate) fn remove(&mut self, entity: Entity) -> mlua::Result<Option<Table>> {
        let Some(index) = self.index.remove(&entity) else { return Ok(None) };
        let (table, last) = (self.tables.raw_get(index + 1)?, self.tables.raw_pop::<Table>()?);
        self.slots.swap_remove(index);
        if let Some(moved) = self.slots.get(index) {
            self.index.insert(moved.entity, index);
            self.tables.raw_seti(index + 1, last)?;
        }
        Ok(table)
    }
}

/// Caches the position that a script has just set, if the world allows it.
pub(super) fn begin(host: &Host, entity: Entity, position: LuaValue) -> mlua::Result<()> {
    let Some(slot) = host.with(|state| state.world.cache_position(entity)) else { return Ok(()) };
    let (table, cache) = (values::handle(host, entity)?, &mut *host.positions.borrow_mut());
    cache.index.insert(entity, cache.slots.len());
    cache.slots.push(slot);
    table.raw_set("position", position)?;
    cache.tables.raw_push(table)
}

/// Drops Lua's copy, for the world's to count.
pub(super) fn end(host: &Host, entity: Entity) -> mlua::Result<()> {
    host.with(|state| state.world.uncache_position(entity));
    let table = host.positions.borrow_mut().remove(entity)?;
    table.map_or(Ok(()), |table| table.raw_set("position", LuaValue::Nil))
}

pub(super) fn end_all(host: &Host) -> mlua::Result<()> {
    let cached = Vec::from_iter(host.positions.borrow().slots.iter().rev().map(|slot| slot.entity));
    cached.into_iter().try_for_each(|entity| end(host, entity))
}

/// Copies back the positions of an entity and its ancestors.
pub(super) fn pull(host: &Host, entity: Entity) -> mlua::Result<()> {
    let (cache, world) = (host.positions.borrow(), &mut host.state.borrow_mut().world);
    let mut next = Some(entity).filter(|_| !cache.slots.is_empty());
    while let Some(entity) = next {
        if let Some(&index) = cache.index.get(&entity)
            && let LuaValue::Vector(at) = cache.tables.raw_get::<Table>(index + 1)?.raw_get("position")?
        {
            world.write_positions(&cache.slots[index..=index], [Vec3A::new(at.x(), at.y(), at.z())], true);
        }
        next = world.parent(entity);
    }
    Ok(())
}

/// Copies back every position.
pub(super) fn sync(host: &Host) -> mlua::Result<()> {
    let [refused, idle] = {
        let PositionCache { slots, tables, key, .. } = &*host.positions.borrow();
        if slots.is_empty() {
            return Ok(());
        }
        let world = &mut host.state.borrow_mut().world;
        cells::read_fields(tables, slots.len(), key, |positions| world.write_positions(slots, positions, true))
    };
    // `entity.position = ...` is checked where it stands. This catches the other ways to write it.
    if let Some(&entity) = refused.first() {
        let scripts: String =
            host.runtime().phases.get::<Function>("scripts_of")?.call(values::handle(host, entity)?)?;
        let message = format!(
            "position of {}{scripts}: expected a vector of finite numbers; the old one stays",
            host.describe(entity)
        );
        host.report(Diagnostic::error(message));
    }
    refused.into_iter().chain(idle).try_for_each(|entity| end(host, entity))
}
