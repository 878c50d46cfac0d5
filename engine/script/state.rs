//! All that lives in Lua, taken out and put back as a graph: for a save, a reload, and history under other code.

use mlua::{Function, IntoLuaMulti, Lua, MultiValue, Table, Value as LuaValue};

use super::graph::{self, Context, Copies, Graph, Portable, Roots, Stale};
use super::history::Image;
use super::host::Host;
use super::modules::Code;
use super::source;
use super::vm::{self, LayoutError, Value};
use crate::core::data::{Diagnostic, Entity};

/// The place of a session's first argument of its own.
pub(crate) const EXTRA: usize = Roots::COUNT;

/// Lua's state at one moment.
pub(crate) enum Snapshot {
    Image(Image),
    /// It means something only under the code of its time.
    Graph(Box<Graph>),
    /// A [`Portable`] from a file, which may hold anything.
    File(Vec<u8>),
    /// Why it could not be taken.
    Failed(String),
}

impl Snapshot {
    /// The memory that an image holds and `other` does not. No history keeps any other kind.
    pub(crate) fn bytes_beyond(&self, other: Option<&Snapshot>) -> usize {
        self.image().map_or(0, |image| image.bytes_beyond(other.and_then(Snapshot::image)))
    }

    pub(super) fn image(&self) -> Option<&Image> {
        if let Snapshot::Image(image) = self { Some(image) } else { None }
    }

    fn graph(&self) -> mlua::Result<Graph> {
        match self {
            Snapshot::Image(image) => image.graph(),
            Snapshot::Graph(graph) => Ok(Graph::clone(graph)),
            Snapshot::File(_) => Err(mlua::Error::runtime("it has not been restored")),
            Snapshot::Failed(why) => Err(mlua::Error::runtime(why)),
        }
    }

    /// For a save. `code` is that of its time.
    pub(crate) fn to_bytes(&self, code: &Code) -> Result<Vec<u8>, String> {
        let graph = self.graph().map_err(|error| super::errors::message_of(&error))?;
        Ok(Portable::new(graph, &code.definitions, Copies::Small).to_bytes())
    }
}

impl Host {
    /// A session over the running code's state, with further arguments from [`EXTRA`] on.
    pub(crate) fn with_state<R>(
        &self,
        lua: &Lua,
        extra: impl IntoLuaMulti,
        work: impl for<'h> FnOnce(Context, Roots<'h>, vm::Call<'h>) -> Result<R, LayoutError> + Send,
    ) -> mlua::Result<R> {
        let code = self.code.borrow().clone();
        self.with_definitions(lua, (&code.definitions, code.objects.as_ref().unwrap_or(&self.shelved)), extra, work)
    }

    /// Likewise with other definitions, and the list of their objects.
    pub(crate) fn with_definitions<R>(
        &self,
        lua: &Lua,
        (definitions, objects): (&graph::Definitions, &Table),
        extra: impl IntoLuaMulti,
        work: impl for<'h> FnOnce(Context, Roots<'h>, vm::Call<'h>) -> Result<R, LayoutError> + Send,
    ) -> mlua::Result<R> {
        let (runtime, sources, shelf) = (self.runtime(), self.sources.borrow(), self.shelf.borrow());
        let context =
            Context { sources: &sources.known, builtins: &runtime.builtins.names, definitions, shelf: &shelf };
        let (ids, living, builtins) = (&runtime.ids, &runtime.living, &runtime.builtins.by_name);
        let roots = (
            ids,
            living,
            &runtime.entity_meta,
            &self.numbers,
            builtins,
            &sources.chunks,
            &self.shelved,
            objects,
            extra,
        );
        vm::with_heap(lua, roots, move |call| work(context, Roots::of(call)?, call))
    }

    fn exported(&self) -> mlua::Result<MultiValue> {
        self.runtime().persist.get::<Function>("export")?.call(())
    }

    pub(crate) fn capture(&self, lua: &Lua) -> mlua::Result<Graph> {
        self.with_state(lua, self.exported()?, |context, roots, call| {
            Ok(graph::capture(context, roots, &[call.argument(EXTRA), call.argument(EXTRA + 1)])?.graph)
        })
    }

    pub(crate) fn hash_of_state(&self, lua: &Lua) -> mlua::Result<u64> {
        let (exported, sums) = (self.exported()?, &mut *self.sums.borrow_mut());
        sums.begin(self.machine.upgrade().map(|machine| machine.take_writes()).unwrap_or_default());
        self.with_state(lua, exported, |context, roots, call| graph::hash(context, roots, call.argument(EXTRA), sums))
    }

    /// Lets go of the texts that no state needs and, if asked, of the weak entries. No script may be running.
    pub(crate) fn sweep(&self, lua: &Lua, of_weak: bool) -> mlua::Result<()> {
        let graph = self.with_state(lua, self.exported()?, |context, roots, call| {
            let capture = graph::capture(context, roots, &[call.argument(EXTRA), call.argument(EXTRA + 1)])?;
            if of_weak { graph::sweep(&capture, roots) } else { Ok(()) }.map(|()| capture.graph)
        })?;
        self.sources.borrow_mut().prune(&graph.sources)
    }

    /// Replaces all that lives in Lua. `earlier` is the code that the snapshot was taken under, for a reload. Returns
    /// whether some task must be brought in line with the code.
    pub(crate) fn restore(&self, lua: &Lua, snapshot: &Snapshot, earlier: Option<&Code>) -> mlua::Result<bool> {
        let definitions = self.code.borrow().definitions.clone();
        let import = |it: Portable| graph::import(&it, &definitions, &|text| source::compile(lua, self, text).ok());
        let (from, (graph, stale)) = match (snapshot, earlier) {
            (Snapshot::File(bytes), _) => ("file", import(Portable::from_bytes(bytes)?)?),
            (_, Some(code)) => ("reload", import(Portable::new(snapshot.graph()?, &code.definitions, Copies::All))?),
            (_, None) => ("history", (snapshot.graph()?, Vec::new())),
        };
        let [alive, gone, made] = [(); 3].map(|()| lua.create_table());
        let (alive, gone, made) = (alive?, gone?, made?);
        let wanted = Vec::from_iter(graph.roots.iter().take(2).copied().chain(stale.iter().filter_map(|it| it.task)));
        {
            let world = &self.state.borrow().world;
            self.with_state(lua, (&alive, &gone, &made), |context, roots, call| {
                let entities = [call.table(EXTRA)?, call.table(EXTRA + 1)?];
                let values = graph::build(context, roots, &graph, entities, &|id| world.contains(Entity(id)), &wanted)?;
                let made = call.table(EXTRA + 2)?;
                values
                    .into_iter()
                    .enumerate()
                    .try_for_each(|(place, value): (_, Value)| made.set_item(call.heap, place, value))
            })?;
        }
        self.shelf.replace(graph.shelf.into());
        self.sources.borrow_mut().prune(&graph.sources)?;
        let (state, basis): (LuaValue, LuaValue) = (made.raw_get(1)?, made.raw_get(2)?);
        let stale = self.stale_threads(lua, &stale, &made)?;
        self.runtime().persist.get::<Function>("import")?.call((state, basis, alive, gone, from, stale))
    }

    /// Warns of the closures and coroutines, and gives the rest to the scheduler. Its threads follow the roots in
    /// `made`.
    fn stale_threads(&self, lua: &Lua, stale: &[Stale], made: &Table) -> mlua::Result<Table> {
        let (threads, mut place) = (lua.create_table()?, 2);
        for Stale { task, why, function: (source, function), has_match } in stale {
            let (chunk, function) = (source.text.chunk.as_str(), &source.outline.functions[*function]);
            if task.is_none() {
                let what =
                    if *has_match { "a function made in play keeps its old code" } else { "a coroutine has ended" };
                let location = self.script(chunk).map(|script| Box::new(script.location(function.line)));
                self.report(Diagnostic { location, ..Diagnostic::warning(format!("{what}: {why}")) });
                continue;
            }
            let details = lua.create_table_from([("why", why.as_str()), ("chunk", chunk)])?;
            details.set("line", if *has_match { function.line } else { 0 })?;
            details.set("has_match", *has_match)?;
            details.set("still_waits", *has_match && function.task.is_some())?;
            place += 1;
            threads.raw_set(made.raw_get::<LuaValue>(place)?, details)?;
        }
        Ok(threads)
    }
}
