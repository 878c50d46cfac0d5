//! Hands a view's columns to a compiled body, and writes its results back.

use mlua::{Function, Lua};

use super::{Column, Source, View, single_bound};
use crate::core::state::State;
use crate::core::world::{Cells, World};
use crate::script::host::Host;
use crate::script::kernel::columns::{Domain, Input, compile};

impl Column {
    /// For the columns that a compiled body can use.
    fn domain(&self, state: &State) -> Option<Domain> {
        let Source::Dense(name, column) = &self.source else {
            return matches!(self.source, Source::Position).then_some(Domain::Position);
        };
        let rows = &state.world.declared[name];
        let (low, high) = rows.declaration.fields[*column].bounds();
        let [least, most] = [low, high].map(single_bound);
        Some(if let Cells::Numbers(_) = rows.columns[*column] {
            Domain::Numbers(low, high)
        } else {
            Domain::Vectors(least, most)
        })
    }
}

impl View {
    /// Returns whether the body has been run.
    pub(super) fn run_compiled(&mut self, lua: &Lua, host: &Host, body: &Function) -> mlua::Result<bool> {
        let is_named_once = |column: &&Column| self.columns.iter().filter(|it| it.path == column.path).count() == 1;
        // Of two lists for one column, the later is written back even if it is not used.
        let domain = |column: &Column| Some(column).filter(is_named_once)?.domain(&host.state.borrow());
        let (rows, domains) = (self.slots.len(), Vec::from_iter(self.columns.iter().map(domain)));
        let Some(body) = compile(lua, host, body, (rows, &domains))? else { return Ok(false) };
        let world = &mut host.state.borrow_mut().world;
        let has_run = world.read_positions(&self.slots, &mut self.runs, |positions| {
            let inputs = Vec::from_iter(self.columns.iter().map(|column| match &column.source {
                Source::Position => Some(Input::Position(positions)),
                Source::Dense(name, field) => Some(Input::Cells(
                    &world.declared[name].columns[*field],
                    (!column.is_whole).then_some(&column.rows),
                )),
                Source::Entity | Source::Other => None,
            }));
            body.run(&host.kernels, (rows, &inputs), &mut self.results)
        });
        if has_run {
            self.write_results(world, &body.writes);
        }
        Ok(has_run)
    }

    /// They are all in range. What is left in `results` is only room for the next.
    fn write_results(&mut self, world: &mut World, columns: &[usize]) {
        for (column, results) in columns.iter().map(|column| &self.columns[*column]).zip(&mut self.results) {
            match (&column.source, results) {
                (Source::Position, Cells::Vectors(results)) => world.write_runs(&self.slots, &mut self.runs, results),
                (Source::Dense(name, field), results) if let Some(rows) = world.declared.get_mut(name) => {
                    rows.revision += 1;
                    match (&mut rows.columns[*field], results) {
                        (all, results) if column.is_whole => std::mem::swap(all, results),
                        (Cells::Numbers(all), Cells::Numbers(results)) => scatter(all, &column.rows, results),
                        (Cells::Vectors(all), Cells::Vectors(results)) => scatter(all, &column.rows, results),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
}

fn scatter<T: Copy>(all: &mut [T], rows: &[usize], results: &[T]) {
    rows.iter().zip(results).for_each(|(row, value)| all[*row] = *value);
}
