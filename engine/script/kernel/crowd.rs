//! Runs an `update`, or a task that waits a tick in a loop, for many entities in a row. The values are read from the
//! entities' tables and the tasks' stacks, and written back there. Rows are done in Luau's order, up to the first that
//! is unlike the others or meets a guard. Luau runs that one, and since it may change anything, tracing starts afresh.

use mlua::{Function, Lua, Table as LuaTable, Value as LuaValue};

use super::attempts::{FunctionId, MIN_ROWS};
use super::graph::Term;
use super::program::{LANES, Machine};
use super::questions::{Entities, with_answers};
use super::trace::{Place, Refusal, Subject, Symbol, Tracer};
use crate::script::host::Host;
use crate::script::vm::{self, Call, Field, Table, Text, Thread, Value, Wait};

const UNLIKE: &str = "starts a function whose entities differ in their fields' types, texts or tables";

/// The first and the last place of a list, from 1, that Luau is to run before the rest is tried again.
type ForLuau = (usize, usize);

/// The entities, or the tasks, that are being run together.
struct Batch<'h> {
    /// From 0, in the list that they come from.
    places: Vec<usize>,
    entities: Vec<Table<'h>>,
    threads: Vec<Thread<'h>>,
    /// The place of the row that Luau must run, which ends the batch.
    end: Option<usize>,
}

impl<'h> Batch<'h> {
    fn new() -> Self {
        Batch { places: Vec::new(), entities: Vec::new(), threads: Vec::new(), end: None }
    }

    fn start(&mut self) {
        self.places.clear();
        self.entities.clear();
        self.threads.clear();
    }

    /// Leaves this row to Luau, and those after it for later.
    fn cut(&mut self, row: Option<usize>) {
        if let Some(row) = row.filter(|row| *row < self.places.len()) {
            self.end = Some(self.places[row]);
            self.places.truncate(row);
            self.entities.truncate(row);
            self.threads.truncate(row);
        }
    }

    fn cut_unlike(&mut self, own: Table<'h>) {
        self.entities.iter().for_each(|entity| entity.prefetch());
        self.entities.iter().for_each(|entity| entity.prefetch_entries());
        self.cut(self.entities.iter().position(|it| it.metatable() != own.metatable() || it.is_frozen()));
    }

    /// Runs the rows, as far as they can be. Returns the guard that stopped them.
    fn run(&mut self, tracer: &Tracer<'_, 'h>, machine: &mut Machine) -> Option<usize> {
        let mut inputs = machine.program().inputs.iter();
        for variable in &tracer.variables {
            let expected = match variable.initial {
                Symbol::Known(value) => Err(value),
                _ => Ok(*inputs.next()?),
            };
            self.cut(match variable.place {
                Place::Field(key) => {
                    let mut field = Field::new(key);
                    load(machine, expected, &self.entities, |entity| field.get(entity))
                }
                Place::Register(register) => load(machine, expected, &self.threads, |it| it.register(register)),
                Place::Row | Place::Column(_) => Some(0),
            });
        }
        let met = machine.run(self.places.len());
        self.cut(met.map(|(row, _)| row));
        for ((place, _), term) in tracer.results.iter().zip(&machine.program().outputs) {
            match *place {
                Place::Field(key) => {
                    let mut field = Field::new(key);
                    store(machine, *term, &self.entities, |entity, value| field.replace(entity, value));
                }
                Place::Register(register) => {
                    store(machine, *term, &self.threads, |thread, value| thread.replace_register(register, value));
                }
                Place::Row | Place::Column(_) => {}
            }
        }
        met.map(|(_, guard)| guard)
    }
}

/// Fills an input or, where all rows must have one value, checks that. Returns the first row that does not fit.
#[inline(always)]
fn load<'h, T: Copy>(
    machine: &mut Machine,
    expected: Result<Term, Value<'h>>,
    rows: &[T],
    mut read: impl FnMut(T) -> Value<'h>,
) -> Option<usize> {
    let mut rows = rows.iter().zip(0..LANES);
    match expected {
        Err(same) => rows.position(|(row, _)| !read(*row).is(same)),
        Ok(Term::Bool(id)) => {
            let [truths] = machine.singles_mut([id]);
            rows.position(|(row, lane)| read(*row).bool().map(|it| truths[lane] = u8::from(it).into()).is_none())
        }
        Ok(Term::Number(id)) => {
            let numbers = machine.doubles_mut(id);
            rows.position(|(row, lane)| read(*row).number().map(|it| numbers[lane] = it).is_none())
        }
        Ok(Term::Vector(ids)) => {
            let [x, y, z] = machine.singles_mut(ids);
            rows.position(|(row, lane)| read(*row).vector().map(|it| [x[lane], y[lane], z[lane]] = it).is_none())
        }
    }
}

#[inline(always)]
fn store<'h, T: Copy>(machine: &Machine, term: Term, rows: &[T], mut write: impl FnMut(T, Value<'h>)) {
    let rows = rows.iter().zip(0..LANES);
    match term {
        Term::Bool(id) => {
            let truths = machine.singles(id);
            rows.for_each(|(row, lane)| write(*row, Value::Bool(truths[lane] != 0.0)));
        }
        Term::Number(id) => {
            let numbers = machine.doubles(id);
            rows.for_each(|(row, lane)| write(*row, Value::Number(numbers[lane])));
        }
        Term::Vector(ids) => {
            let [x, y, z] = ids.map(|id| machine.singles(id));
            rows.for_each(|(row, lane)| write(*row, Value::Vector([x[lane], y[lane], z[lane]])));
        }
    }
}

/// The rows of a list from a place on, to be run with one function.
#[derive(Clone, Copy)]
struct Stretch {
    function: FunctionId,
    /// From 0. The last row of all is always Luau's, whose interrupt is what stops a script at its time limit.
    first: usize,
    last: usize,
}

impl Stretch {
    /// `gather` fills a batch with the rows from a place on, and gives the place after them. `finish` follows each.
    fn run<'h>(
        self,
        tracer: &Tracer<'_, 'h>,
        mut gather: impl FnMut(&mut Batch<'h>, usize) -> usize,
        mut finish: impl FnMut(&Batch<'h>),
    ) -> Result<(usize, Refusal), Refusal> {
        let kernel = tracer.compile();
        self.function.check_work(&kernel.program, self.last - self.first)?;
        let (mut machine, mut batch, mut next, mut met) = (kernel.program.machine(), Batch::new(), self.first, None);
        while next < self.last && batch.end.is_none() {
            batch.start();
            next = gather(&mut batch, next);
            met = batch.run(tracer, &mut machine);
            finish(&batch);
        }
        Ok((batch.end.unwrap_or(next), met.map_or(self.function.refusal(UNLIKE), |guard| kernel.refusals[guard])))
    }

    /// `attempt` gives the place that it got to, and what stopped it there.
    fn attempt(
        self,
        host: &Host,
        rows: usize,
        attempt: impl FnOnce() -> mlua::Result<Result<(usize, Refusal), Refusal>>,
    ) -> mlua::Result<ForLuau> {
        let left = self.last + 1 - self.first;
        let owed = if host.observation.is_on() { left } else { host.kernels.take_owed(self.function, left) };
        if owed > 0 {
            return Ok((self.first + 1, self.first + owed));
        }
        let (reached, refusal) = attempt()?.unwrap_or_else(|refusal| (self.first, refusal));
        let was_worth_it = reached == self.last || reached - self.first >= MIN_ROWS / 2;
        host.kernels.note(self.function, rows, (!was_worth_it).then_some(refusal));
        Ok((reached + 1, reached + 1))
    }
}

/// Calls `update` on as many of the entities at `from..=last` of `running` as can be done without Luau.
pub(in crate::script) fn update(
    lua: &Lua,
    host: &Host,
    (update, running, from, last, dt): (Function, LuaTable, usize, usize, f64),
) -> mlua::Result<ForLuau> {
    let identify = |call: Call| Ok(call.argument(0).function().and_then(vm::Function::prototype).map(FunctionId::of));
    let Some(function) = vm::with_heap(lua, &update, identify)?.filter(|_| from > 0 && from + MIN_ROWS / 2 <= last)
    else {
        return Ok((from, last));
    };
    let stretch = Stretch { function, first: from - 1, last: last - 1 };
    let subject = [LuaValue::Function(update), LuaValue::Table(running)];
    stretch.attempt(host, last, || {
        with_answers(lua, host, (&subject, Entities::Change), |call, surroundings| {
            let running = call.argument(1).table().ok_or(function.refusal(UNLIKE))?;
            let Some(own) = (stretch.first..stretch.last).find_map(|place| running.item(place).table()) else {
                return Ok((stretch.last, function.refusal(UNLIKE)));
            };
            let tracer = Tracer::trace(surroundings, call.argument(0), Subject::Update { own, dt })?;
            Ok(stretch.run(
                &tracer,
                |batch, first| gather_entities(batch, running, first..stretch.last, own),
                |_| {},
            )?)
        })
    })
}

fn gather_entities<'h>(
    batch: &mut Batch<'h>,
    running: Table<'h>,
    places: std::ops::Range<usize>,
    own: Table<'h>,
) -> usize {
    let places = places.start..places.end.min(places.start + LANES);
    for place in places.clone() {
        if let Value::Table(entity) = running.item(place) {
            batch.places.push(place);
            batch.entities.push(entity);
        }
    }
    batch.cut_unlike(own);
    places.end
}

/// The tasks that are due at one tick.
struct Bucket<'h> {
    tasks: Table<'h>,
    tick: f64,
    /// What the first has, and each must have.
    behaviour: Option<Text<'h>>,
    wait: Wait<'h>,
    own: Option<Table<'h>>,
    /// The fields `behaviour`, `due` and `frame` of a task.
    fields: [Field<'h>; 3],
}

impl<'h> Bucket<'h> {
    /// The session's arguments are the list and the metatable of entities.
    fn open(call: Call<'h>, first: usize, tick: f64) -> Option<(Bucket<'h>, Thread<'h>)> {
        let field = |name: &str| call.heap.text(name.as_bytes()).text().map(Field::new);
        let (tasks, mut fields) = (call.argument(0).table()?, [field("behaviour")?, field("due")?, field("frame")?]);
        let task = tasks.item(first).table()?;
        let [behaviour, _, Value::Thread(thread)] = fields.each_mut().map(|field| field.get(task)) else { return None };
        let own = thread.register(0).table().filter(|table| table.metatable() == call.argument(1).table());
        Some((Bucket { tasks, tick, behaviour: behaviour.text(), wait: thread.wait()?, own, fields }, thread))
    }

    /// Each step goes over the whole batch before the next, so that the processor waits for many rows' memory at once.
    fn gather(&self, batch: &mut Batch<'h>, places: std::ops::Range<usize>) -> usize {
        let places = places.start..places.end.min(places.start + LANES);
        batch.places.extend(places.clone());
        let tasks = || places.clone().map_while(|place| self.tasks.item(place).table());
        tasks().for_each(Table::prefetch);
        tasks().for_each(|task| self.fields.iter().for_each(|field| field.prefetch(task)));
        let [mut behaviour, mut due, mut frame] = self.fields;
        batch.threads.extend(tasks().map_while(|task| {
            let is_due = behaviour.get(task).text() == self.behaviour && due.get(task).number() == Some(self.tick);
            frame.get(task).thread().filter(|_| is_due).inspect(|thread| thread.prefetch())
        }));
        batch.cut(Some(batch.threads.len()));
        batch.threads.iter().for_each(|thread| thread.prefetch_stack());
        batch.cut(batch.threads.iter().position(|thread| thread.wait() != Some(self.wait)));
        if let Some(own) = self.own {
            batch.entities.extend(batch.threads.iter().map_while(|thread| thread.register(0).table()));
            batch.cut(Some(batch.entities.len()));
            batch.cut_unlike(own);
            batch.cut(first_repeated(&batch.entities));
        }
        places.end
    }

    fn postpone(&self, batch: &Batch<'h>) {
        let [_, mut due, _] = self.fields;
        for task in batch.places.iter().filter_map(|place| self.tasks.item(*place).table()) {
            due.replace(task, Value::Number(self.tick + 1.0));
        }
    }
}

/// Of two tasks on one entity, the second must see what the first did.
fn first_repeated(entities: &[Table]) -> Option<usize> {
    let mut seen = [0u64; 256];
    (0..entities.len()).find(|row| {
        let address = Value::Table(entities[*row]).identity().unwrap_or_default() as u64;
        let hash = (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 50) as usize;
        let (word, bit) = (&mut seen[hash / 64], 1 << (hash % 64));
        std::mem::replace(word, *word | bit) & bit != 0 && entities[..*row].contains(&entities[*row])
    })
}

/// Runs as many of the tasks at `from..=last` of `bucket` as can be done without Luau. Each is then due a tick later.
pub(in crate::script) fn resume(
    lua: &Lua,
    host: &Host,
    (bucket, from, last, tick): (LuaTable, usize, usize, f64),
) -> mlua::Result<ForLuau> {
    let (first, entity_meta) = (from.max(1) - 1, host.runtime().entity_meta.clone());
    let identify = |call: Call| Ok(Bucket::open(call, first, tick).map(|(it, _)| FunctionId::of(it.wait.prototype())));
    let Some(function) = vm::with_heap(lua, (&bucket, &entity_meta), identify)?.filter(|_| from + MIN_ROWS / 2 <= last)
    else {
        return Ok((from, last.min(from + MIN_ROWS)));
    };
    let stretch = Stretch { function, first, last: last - 1 };
    let subject = [LuaValue::Table(bucket), LuaValue::Table(entity_meta)];
    stretch.attempt(host, last, || {
        with_answers(lua, host, (&subject, Entities::Change), |call, surroundings| {
            let (bucket, thread) = Bucket::open(call, first, tick).ok_or(function.refusal(UNLIKE))?;
            let (Wait { function, next }, registers) = (bucket.wait, thread.kept_registers());
            let subject = Subject::Task { own: bucket.own, thread, next, registers };
            let tracer = Tracer::trace(surroundings, Value::Function(function), subject)?;
            Ok(stretch.run(
                &tracer,
                |batch, first| bucket.gather(batch, first..stretch.last),
                |batch| bucket.postpone(batch),
            )?)
        })
    })
}
