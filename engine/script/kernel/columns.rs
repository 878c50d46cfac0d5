//! Runs the body of `world.columns` on the world's own columns, with no lists in Lua. All results are computed before
//! any is written, so where a row meets a guard, Luau starts with everything as it was.

use std::sync::Mutex;

use glam::Vec3;
use mlua::{Function, Lua, Value as LuaValue};

use super::attempts::FunctionId;
use super::graph::{Graph, Id, Kind, TRUE, Term, Width};
use super::operation::Binary;
use super::program::{LANES, Machine, with_widest_vectors};
use super::questions::{Entities, with_answers};
use super::trace::{self, Kernel, Place, Refusal, Subject, Tracer};
use crate::core::world::{Cells, MAX_DISTANCE, Positions};
use crate::script::host::Host;
use crate::script::vm::{self, Function as VmFunction};

/// How many rows a thread takes at a time.
const SHARE: usize = 8 * LANES;
/// What reading or writing one value of a row costs, in the units of `Program::cost`.
const COLUMN_COST: usize = 12;
/// Below so much work, waking other threads costs more than it saves.
const MIN_PARALLEL_WORK: usize = 1 << 22;

/// What a column may hold.
#[derive(Clone, Copy)]
pub(in crate::script) enum Domain {
    Position,
    Numbers(f64, f64),
    Vectors(f32, f32),
}

/// Where a column's values are.
#[derive(Clone, Copy)]
pub(in crate::script) enum Input<'a> {
    Position(&'a Positions<'a>),
    /// With each row's place in them, unless that is its own number.
    Cells(&'a Cells, Option<&'a [usize]>),
}

pub(in crate::script) struct Compiled {
    function: FunctionId,
    kernel: Kernel,
    /// The column of each of the program's inputs, or none for the row's number.
    reads: Vec<Option<usize>>,
    /// The column of each of its outputs.
    pub writes: Vec<usize>,
}

/// Gives nothing if Luau is to run the body. A column with no domain is one that only Luau can use.
pub(in crate::script) fn compile(
    lua: &Lua,
    host: &Host,
    body: &Function,
    (rows, domains): (usize, &[Option<Domain>]),
) -> mlua::Result<Option<Compiled>> {
    let identify = |call: vm::Call| Ok(call.argument(0).function().and_then(VmFunction::prototype).map(FunctionId::of));
    let function = vm::with_heap(lua, body, identify)?;
    let function = function.filter(|_| !host.observation.is_on());
    let Some(function) = function.filter(|it| rows > 0 && host.kernels.take_owed(*it, rows) < rows) else {
        return Ok(None);
    };
    let kind = |domain: Domain| if let Domain::Numbers(..) = domain { Kind::Number } else { Kind::Vector };
    let kinds = &Vec::from_iter(domains.iter().map(|domain| domain.map(kind)));
    let subject = [LuaValue::Function(body.clone()), LuaValue::Nil];
    let compiled = with_answers(lua, host, (&subject, Entities::StayAsTheyAre), |call, surroundings| {
        let mut tracer = Tracer::trace(surroundings, call.argument(0), Subject::Columns { rows, kinds })?;
        let column = |place: Place| if let Place::Column(column) = place { Some(column) } else { None };
        let writes = Vec::from_iter(tracer.results.iter().filter_map(|(place, _)| column(*place)));
        for (column, (_, term)) in writes.iter().zip(tracer.results.clone()) {
            let is_allowed = domains[*column].map_or(TRUE, |domain| domain.contains(&mut tracer.graph, term));
            let is_refused = tracer.graph.not(is_allowed);
            tracer.guard(is_refused, function.refusal("starts a function that gives a column a value out of range"));
        }
        let (kernel, reads) = (tracer.compile(), tracer.variables.iter().map(|it| column(it.place)).collect());
        function.check_work(&kernel.program, rows)?;
        Ok(Compiled { function, kernel, reads, writes })
    })?;
    Ok(compiled.inspect_err(|refusal| host.kernels.note(function, rows, Some(*refusal))).ok())
}

impl Domain {
    fn contains(self, graph: &mut Graph, term: Term) -> Id {
        let mut between = |id: Id, (low, high): (f64, f64), width: Width| {
            let [low, high] = [low, high].map(|end| graph.constant(end, width));
            let [above, below] = [(low, id), (id, high)].map(|(a, b)| graph.compare(Binary::LessOrEqual, a, b));
            graph.and(above, below)
        };
        match (self, term) {
            (Domain::Numbers(low, high), Term::Number(id)) => between(id, (low, high), Width::Double),
            (Domain::Vectors(low, high), Term::Vector(parts)) if (low, high) != (f32::MIN, f32::MAX) => {
                let parts = parts.map(|id| between(id, (low.into(), high.into()), Width::Single));
                parts.into_iter().fold(TRUE, |all, part| graph.and(all, part))
            }
            // This takes fewer operations, and leaves a few more values to Luau than it must.
            (_, Term::Vector(parts)) => {
                let most = if let Domain::Position = self { MAX_DISTANCE * MAX_DISTANCE / 2.0 } else { f32::MAX };
                let (square, most) = (trace::dot(graph, parts, parts), graph.constant(most.into(), Width::Single));
                graph.compare(Binary::Less, square, most)
            }
            _ => TRUE,
        }
    }
}

/// Some rows of an output.
enum Output<'a> {
    Numbers(&'a mut [f64]),
    Vectors(&'a mut [Vec3]),
}

impl Compiled {
    /// Fills `outputs`, whose memory it reuses, with the new values of [`Compiled::writes`]. If it returns false, Luau
    /// must run the body.
    pub(in crate::script) fn run(
        &self,
        kernels: &super::Kernels,
        (rows, inputs): (usize, &[Option<Input>]),
        outputs: &mut Vec<Cells>,
    ) -> bool {
        let program = &self.kernel.program;
        outputs.resize_with(program.outputs.len(), || Cells::Numbers(Vec::new()));
        let mut shares = Vec::from_iter((0..rows).step_by(SHARE).map(|first| (first, Vec::new())));
        for (output, term) in outputs.iter_mut().zip(&program.outputs) {
            match (&*output, term) {
                (Cells::Numbers(_), Term::Number(_)) | (Cells::Vectors(_), Term::Vector(_)) => {}
                (_, Term::Vector(_)) => *output = Cells::Vectors(Vec::new()),
                _ => *output = Cells::Numbers(Vec::new()),
            }
            let shares = shares.iter_mut().map(|(_, share)| share);
            if let Cells::Numbers(all) = output {
                all.resize(rows, 0.0);
                shares.zip(all.chunks_mut(SHARE)).for_each(|(share, part)| share.push(Output::Numbers(part)));
            } else if let Cells::Vectors(all) = output {
                all.resize(rows, Vec3::ZERO);
                shares.zip(all.chunks_mut(SHARE)).for_each(|(share, part)| share.push(Output::Vectors(part)));
            }
        }
        let (shares, refusal) = (Mutex::new(shares.into_iter()), Mutex::new(None::<Refusal>));
        // The threads start from opposite ends, so that each tends to get the rows that its cache still has.
        let work = |is_helper: bool| {
            let mut machine = program.machine();
            let next =
                || shares.lock().ok().and_then(|mut left| if is_helper { left.next_back() } else { left.next() });
            for (first, mut share) in std::iter::from_fn(next) {
                if let Err(met) = self.run_share(&mut machine, first..rows.min(first + SHARE), inputs, &mut share) {
                    _ = refusal.lock().map(|mut refusal| *refusal = Some(met));
                    _ = shares.lock().map(|mut left| left.by_ref().count());
                }
            }
        };
        let total = rows * (program.cost() + COLUMN_COST * (self.reads.len() + self.writes.len()));
        match (total / MIN_PARALLEL_WORK).min(rayon::current_num_threads() - 1) {
            0 => work(false),
            helpers => rayon::in_place_scope(|scope| {
                (0..helpers).for_each(|_| scope.spawn(|_| work(true)));
                work(false);
            }),
        }
        let refusal = refusal.into_inner().unwrap_or_default();
        kernels.note(self.function, rows, refusal);
        refusal.is_none()
    }

    fn run_share(
        &self,
        machine: &mut Machine,
        rows: std::ops::Range<usize>,
        inputs: &[Option<Input>],
        outputs: &mut [Output],
    ) -> Result<(), Refusal> {
        let program = &self.kernel.program;
        for first in rows.clone().step_by(LANES) {
            let batch = first..rows.end.min(first + LANES);
            for (column, term) in self.reads.iter().zip(&program.inputs) {
                load(machine, *term, column.and_then(|column| inputs[column]), batch.clone());
            }
            if let Some((_, guard)) = machine.run(batch.len()) {
                return Err(self.kernel.refusals[guard]);
            }
            let within = first - rows.start..batch.end - rows.start;
            for (output, term) in outputs.iter_mut().zip(&program.outputs) {
                match (output, *term) {
                    (Output::Numbers(all), Term::Number(id)) => {
                        all[within.clone()].copy_from_slice(&machine.doubles(id)[..batch.len()]);
                    }
                    (Output::Vectors(all), Term::Vector(ids)) => {
                        interleave(&mut all[within.clone()], ids.map(|id| machine.singles(id)));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

fn load(machine: &mut Machine, term: Term, input: Option<Input>, rows: std::ops::Range<usize>) {
    fn fill<T>(register: &mut [T], values: impl Iterator<Item = T>) {
        register.iter_mut().zip(values).for_each(|(lane, value)| *lane = value);
    }
    match (term, input) {
        (Term::Number(id), Some(Input::Cells(Cells::Numbers(all), places))) => match places {
            None => fill(machine.doubles_mut(id), all[rows].iter().copied()),
            Some(places) => fill(machine.doubles_mut(id), places[rows].iter().map(|place| all[*place])),
        },
        (Term::Number(id), _) => fill(machine.doubles_mut(id), rows.map(|row| row as f64 + 1.0)),
        (Term::Vector(ids), Some(Input::Cells(Cells::Vectors(all), places))) => match places {
            None => split(machine.singles_mut(ids), &all[rows], |vector| *vector),
            Some(places) => split(machine.singles_mut(ids), &places[rows], |place| all[*place]),
        },
        (Term::Vector(ids), Some(Input::Position(positions))) => {
            let [x, y, z] = machine.singles_mut(ids);
            positions
                .get(rows)
                .enumerate()
                .for_each(|(lane, at)| [x[lane % LANES], y[lane % LANES], z[lane % LANES]] = at.into());
        }
        _ => {}
    }
}

#[inline(always)]
fn split<T>([x, y, z]: [&mut [f32; LANES]; 3], rows: &[T], read: impl Fn(&T) -> Vec3) {
    with_widest_vectors(
        #[inline(always)]
        || {
            for (lane, row) in rows[..rows.len().min(LANES)].iter().enumerate() {
                (x[lane], y[lane], z[lane]) = read(row).into();
            }
        },
    );
}

fn interleave(vectors: &mut [Vec3], [x, y, z]: [&[f32; LANES]; 3]) {
    with_widest_vectors(
        #[inline(always)]
        || {
            for (lane, vector) in vectors.iter_mut().take(LANES).enumerate() {
                *vector = Vec3::new(x[lane], y[lane], z[lane]);
            }
        },
    );
}
