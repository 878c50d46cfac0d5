//! `world.columns`: a script gets one plain list for each field of a crowd, and loops over them itself. Each call has
//! new lists, since a script may keep one. A value that is changed another way while the lists are out keeps that
//! change. A body that `kernel` can compile needs no lists.

mod compiled;

use glam::Vec3A;
use mlua::{Function, Lua, Table};

use super::host::{Host, lua_error};
use super::properties::{self, Reading};
use super::vm::cells;
use super::{position_cache, values};
use crate::core::data::{Data, DataError, Entity, Value};
use crate::core::state::State;
use crate::core::world::{Cells, Runs, Slot};

/// How many different sets of columns are remembered.
const MAX_VIEWS: usize = 256;

pub(super) struct View {
    columns: Vec<Column>,
    /// In spawn order.
    slots: Vec<Slot>,
    /// The [`View::membership`] that `slots` was worked out at.
    members_at: Option<u64>,
    /// Where the world's journal stood when the view was opened.
    mark: Option<usize>,
    /// One for each column, while the view is open.
    lists: Vec<Table>,
    runs: Runs,
    /// Room for the results of a compiled body.
    results: Vec<Cells>,
}

struct Column {
    path: String,
    source: Source,
    /// For a declared component, each entity's row.
    rows: Vec<usize>,
    /// Whether those are all its rows, in their order.
    is_whole: bool,
    /// For other sources, what the script was given, so that only its changes are written.
    given: Vec<Value>,
}

enum Source {
    Position,
    /// A number or vector field of a declared component, by its column.
    Dense(String, usize),
    Entity,
    Other,
}

impl Column {
    fn new(state: &State, path: &str) -> mlua::Result<Column> {
        let source = match path.split_once('.') {
            None if path == "position" => Source::Position,
            None if path == "entity" => Source::Entity,
            None if ["rotation", "scale"].contains(&path) => Source::Other,
            Some((name, field)) if state.library.components.contains_key(name) => {
                let rows = &state.world.declared[name];
                let column = rows.declaration.column(field).map_err(|error| error.at(name))?;
                if let Cells::Values(_) = rows.columns[column] {
                    Source::Other
                } else {
                    Source::Dense(name.to_owned(), column)
                }
            }
            Some((name, _)) if state.library.component(name).is_some() => Source::Other,
            _ => {
                let allowed = "entity, position, rotation, scale, or a component's field such as \"light.brightness\"";
                return Err(lua_error(format!("world.columns: {}", DataError::expected(allowed, &path.into()))));
            }
        };
        Ok(Column { path: path.to_owned(), source, rows: Vec::new(), is_whole: false, given: Vec::new() })
    }

    fn component(&self) -> Option<&str> {
        self.path.split_once('.').map(|(name, _)| name)
    }

    fn read(&self, state: &State, entity: Entity) -> Result<Value, DataError> {
        match properties::get(state, entity, &self.path)? {
            Reading::Value(value) => Ok(value),
            Reading::Table => properties::settable_copy(state, entity, &self.path),
        }
    }

    /// Whether this is the quick column of a component's field, or with none, of positions.
    fn holds(&self, field: Option<&(String, usize)>) -> bool {
        match (&self.source, field) {
            (Source::Position, None) => true,
            (Source::Dense(name, column), Some((component, changed))) => (name, column) == (component, changed),
            _ => false,
        }
    }

    fn make_list(&mut self, lua: &Lua, host: &Host, slots: &[Slot], runs: &mut Runs) -> mlua::Result<Table> {
        let list = lua.create_table_with_capacity(slots.len(), 0)?;
        match &self.source {
            Source::Position => host.state.borrow().world.read_positions(slots, runs, |positions| {
                cells::write(&list, positions.get(0..slots.len()).map(Vec3A::from));
            }),
            Source::Dense(name, column) => match &host.state.borrow().world.declared[name].columns[*column] {
                Cells::Numbers(all) => cells::write(&list, self.rows.iter().map(|row| all[*row])),
                Cells::Vectors(all) => cells::write(&list, self.rows.iter().map(|row| Vec3A::from(all[*row]))),
                Cells::Values(_) => {}
            },
            Source::Entity => self.given = slots.iter().map(|slot| slot.entity.to_value()).collect(),
            Source::Other => {
                let state = host.state.borrow();
                self.given = slots.iter().map(|slot| self.read(&state, slot.entity)).collect::<Result<_, _>>()?;
            }
        }
        self.given
            .iter()
            .zip(1..)
            .try_for_each(|(value, place)| list.raw_seti(place, values::to_lua(lua, host, value)?))?;
        list.set_readonly(matches!(self.source, Source::Entity));
        Ok(list)
    }

    /// Writes the list to its source. Returns the first entity whose value was refused, and why.
    fn write_back(&self, host: &Host, list: &Table, slots: &[Slot]) -> mlua::Result<Option<(Entity, DataError)>> {
        let count = slots.len();
        let refused = match &self.source {
            Source::Entity => None,
            Source::Position => {
                let world = &mut host.state.borrow_mut().world;
                let write = |positions: cells::Items<Vec3A>| world.write_positions(slots, positions, false);
                let [refused, _] = cells::read(list, count, write);
                refused.first().copied()
            }
            Source::Dense(name, column) => {
                let world = &mut host.state.borrow_mut().world;
                let Some(rows) = world.declared.get_mut(name) else { return Ok(None) };
                // Only a view that is opened inside another has its changes listed.
                let before = world.journal.is_running().then(|| rows.columns[*column].clone());
                let (low, high) = rows.declaration.fields[*column].bounds();
                rows.revision += 1;
                let place = match &mut rows.columns[*column] {
                    Cells::Numbers(all) => scatter(list, all, &self.rows, |number: f64| (low..=high).contains(&number)),
                    Cells::Vectors(all) => {
                        let [low, high] = [low, high].map(|end| Vec3A::splat(single_bound(end)));
                        scatter(list, all, &self.rows, |vector: Vec3A| (vector.cmpge(low) & vector.cmple(high)).all())
                    }
                    Cells::Values(_) => None,
                };
                if let Some(before) = before {
                    let changed =
                        (0..rows.entities.len()).filter(|row| before.get(*row) != rows.columns[*column].get(*row));
                    changed.for_each(|row| world.journal.note_field(rows.entities[row], name, *column));
                }
                place.map(|place| slots[place].entity)
            }
            Source::Other => return self.write_singly(host, list, slots),
        };
        Ok(refused.map(|entity| {
            (entity, DataError::new("expected a finite value of the field's type and range").at(&self.path))
        }))
    }

    fn write_singly(&self, host: &Host, list: &Table, slots: &[Slot]) -> mlua::Result<Option<(Entity, DataError)>> {
        let mut first = None;
        for (place, &Slot { entity, .. }) in slots.iter().enumerate() {
            let value = values::from_lua(host, &list.raw_get(place + 1)?, &mut Vec::new());
            let mut state = host.state.borrow_mut();
            let present = self
                .component()
                .and_then(|name| state.library.component(name))
                .is_none_or(|it| it.has(&state.world, entity));
            let given = self.given.get(place);
            let is_as_given = |state: &State| self.read(state, entity).ok().as_ref() == given;
            if present && state.world.contains(entity) && value.as_ref().ok() != given && is_as_given(&state) {
                let written = value.and_then(|value| properties::set(&mut state, entity, &self.path, value));
                first = first.or(written.err().map(|error| (entity, error)));
            }
        }
        Ok(first)
    }
}

fn single_bound(bound: f64) -> f32 {
    (bound as f32).clamp(f32::MIN, f32::MAX)
}

/// Copies a list's items to their rows. Returns the place of the first that is not `allowed`.
fn scatter<T: cells::Plain, Kept: From<T> + Send>(
    list: &Table,
    all: &mut [Kept],
    rows: &[usize],
    allowed: impl Fn(T) -> bool + Sync,
) -> Option<usize> {
    cells::read(list, rows.len(), |values| {
        let mut refused = None;
        for (place, (row, value)) in rows.iter().zip(values).enumerate() {
            match all.get_mut(*row) {
                Some(cell) if allowed(value) => *cell = value.into(),
                Some(_) => refused = refused.or(Some(place)),
                None => {}
            }
        }
        refused
    })
}

impl View {
    /// Changes whenever the set of entities may have.
    fn membership(&self, state: &State) -> u64 {
        let of = |name: &str| match state.library.components.contains_key(name) {
            true => state.world.declared[name].membership,
            false => state.world.structure_revision,
        };
        self.columns.iter().filter_map(Column::component).map(of).sum()
    }

    fn find_members(&mut self, state: &State) {
        let names = self.columns.iter().filter_map(Column::component);
        let components: Vec<_> = names.filter_map(|name| state.library.component(name)).collect();
        let owners = components[0].owners(&state.world).into_iter();
        let members = owners.filter(|entity| components[1..].iter().all(|it| it.has(&state.world, *entity)));
        self.slots = members.filter_map(|entity| state.world.slot(entity)).collect();
        self.runs = Runs::default();
    }

    /// Brings into the quick lists what has changed in the world since they were handed out.
    fn take_changes(&self, lua: &Lua, host: &Host) -> mlua::Result<()> {
        for (entity, field) in host.with(|state| state.world.journal.since(self.mark)) {
            let Ok(place) = self.slots.binary_search_by_key(&entity, |slot| slot.entity) else { continue };
            for (column, list) in
                self.columns.iter().zip(&self.lists).filter(|(column, _)| column.holds(field.as_ref()))
            {
                // The entity, or its component, may have gone since.
                let value = column.read(&host.state.borrow(), entity);
                if let Ok(value) = value {
                    list.set_readonly(false);
                    list.raw_seti(place + 1, values::to_lua(lua, host, &value)?)?;
                }
            }
        }
        Ok(())
    }

    /// An entity that has lost its row gets one past any column's end.
    fn find_rows(&mut self, state: &State) {
        for column in &mut self.columns {
            if let Source::Dense(name, _) = &column.source {
                let row_of = &state.world.declared[name].row_of;
                column.rows =
                    self.slots.iter().map(|slot| row_of.get(&slot.entity).copied().unwrap_or(usize::MAX)).collect();
                column.is_whole = column.rows.iter().copied().eq(0..row_of.len());
            }
        }
    }

    /// Leaves it for the next call with these columns.
    fn put_away(self, host: &Host) {
        let mut views = host.views.borrow_mut();
        if views.len() < MAX_VIEWS {
            views.insert(self.columns.iter().map(|column| column.path.clone()).collect(), self);
        }
    }
}

/// Returns the view for [`close`], the number of entities, and the lists, unless it has run the body compiled. While it
/// is open the view is out of the host's keeping, so a body that fails, or opens the same columns again, leaves nothing
/// half-written behind.
pub(super) fn open(
    lua: &Lua,
    host: &Host,
    (paths, body): (Vec<String>, Function),
) -> mlua::Result<(Option<Table>, usize, Vec<Table>)> {
    host.require_play("world.columns")?;
    if !paths.iter().any(|path| path.contains('.')) || paths.len() > 32 {
        return Err(lua_error(
            "world.columns: name up to 32 columns, at least one a component's field such as \"agent.goal\"",
        ));
    }
    position_cache::sync(host)?;
    let known = host.views.borrow_mut().remove(&paths);
    let mut view = match known {
        Some(view) => view,
        None => {
            let columns = paths.iter().map(|path| Column::new(&host.state.borrow(), path)).collect::<Result<_, _>>()?;
            View {
                columns,
                slots: Vec::new(),
                members_at: None,
                mark: None,
                lists: Vec::new(),
                runs: Runs::default(),
                results: Vec::new(),
            }
        }
    };
    let membership = Some(view.membership(&host.state.borrow()));
    if std::mem::replace(&mut view.members_at, membership) != membership {
        view.find_members(&host.state.borrow());
        view.find_rows(&host.state.borrow());
    }
    // A view that is opened inside another has its changes listed, which only the lists' way does.
    let is_nested = host.state.borrow().world.journal.is_running();
    if !is_nested && view.run_compiled(lua, host, &body)? {
        view.put_away(host);
        return host.catch_up(lua).map(|()| (None, 0, Vec::new()));
    }
    for column in &mut view.columns {
        view.lists.push(column.make_list(lua, host, &view.slots, &mut view.runs)?);
    }
    view.mark = host.with(|state| state.world.journal.start());
    let (count, lists) = (view.slots.len(), view.lists.clone());
    Ok((Some(host.open_views.lend(lua, view)?), count, lists))
}

pub(super) fn close(lua: &Lua, host: &Host, view: Table) -> mlua::Result<()> {
    let mut view: View = host.open_views.take_back(&view)?;
    position_cache::sync(host)?;
    if view.members_at != Some(view.membership(&host.state.borrow())) {
        view.find_rows(&host.state.borrow());
    }
    view.take_changes(lua, host)?;
    let mut refused = None;
    for (column, list) in view.columns.iter().zip(view.lists.drain(..)) {
        // A script that kept the list must hear that changing it changes nothing.
        list.set_readonly(true);
        refused = refused.or(column.write_back(host, &list, &view.slots)?);
    }
    host.catch_up(lua)?;
    if let Some((entity, error)) = refused {
        return Err(lua_error(format!("{}: {error}; the old value stays", host.describe(entity))));
    }
    view.put_away(host);
    Ok(())
}
