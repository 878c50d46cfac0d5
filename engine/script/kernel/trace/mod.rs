//! Follows a function's bytecode for all rows at once. A branch that rows differ in parts them into two paths, which
//! become one again where they meet. Calls of other Lua functions are followed into, and other loops are unrolled.

mod library;
mod loops;
mod maths;
mod step;
mod symbol;
mod tables;

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) use library::{Library, dot};
pub(super) use symbol::{Place, Symbol, Variable};

use super::graph::{FALSE, Graph, Id, Kind, TRUE, Term};
use super::program::Program;
use crate::script::vm::{Function, Heap, Instruction, Prototype, Table, Text, Thread, Value};

/// How many instructions are followed, how many nodes they may make, and how deep calls may go.
const MAX_STEPS: usize = 4096;
const MAX_NODES: usize = 8192;
const MAX_DEPTH: usize = 16;

const TOO_LONG: &str = "loops for too long, or for a number of rounds that differs from row to row";

#[derive(Clone, Copy)]
pub(super) enum Subject<'a, 'h> {
    /// The body of `world.columns`. A column without a kind cannot be used.
    Columns { rows: usize, kinds: &'a [Option<Kind>] },
    /// An `update`, with the first of its entities.
    Update { own: Table<'h>, dt: f64 },
    /// The first of some tasks, from the wait before the instruction `next` to the same wait.
    Task { own: Option<Table<'h>>, thread: Thread<'h>, next: u32, registers: u8 },
}

/// Why Luau must run instead.
#[derive(Clone, Copy)]
pub(super) struct Refusal {
    /// The label of the function's prototype.
    pub source: usize,
    pub line: u32,
    /// It goes on from "this line".
    pub reason: &'static str,
}

pub(super) enum Failure<'h> {
    Refused(Refusal),
    /// Tracing needs this field, which a metamethod gives. If that cannot be asked, it is refused.
    Question(Table<'h>, Text<'h>, Refusal),
}

impl From<Refusal> for Failure<'_> {
    fn from(refusal: Refusal) -> Self {
        Failure::Refused(refusal)
    }
}

enum Stop<'h> {
    /// The end of one path.
    Refused(&'static str),
    Question(Table<'h>, Text<'h>),
    /// The end of all paths.
    Failed(Failure<'h>),
}

impl From<&'static str> for Stop<'_> {
    fn from(reason: &'static str) -> Self {
        Stop::Refused(reason)
    }
}

type Outcome<'h, T> = Result<T, Stop<'h>>;

/// The rows that have come the same way.
#[derive(Clone)]
struct Path<'h> {
    rows: Id,
    registers: Vec<Symbol<'h>>,
    /// Where the results of the last call end.
    top: usize,
    /// What the first so many variables hold by now.
    variables: Vec<Symbol<'h>>,
}

struct Frame<'h> {
    function: Function<'h>,
    prototype: Prototype<'h>,
    depth: usize,
    row_loop: Option<loops::RowLoop>,
}

enum Flow {
    Next,
    /// The rows for which this holds take the instruction's jump.
    Jump(Id),
    Return(Range<usize>),
    /// All its rows have met guards.
    End,
}

pub(super) struct Surroundings<'a, 'h> {
    pub heap: Heap<'h>,
    pub library: &'a Library,
    /// Each question so far, as its table, its key and its answer.
    pub answers: Table<'h>,
}

pub(super) struct Tracer<'a, 'h> {
    heap: Heap<'h>,
    library: &'a Library,
    answers: Table<'h>,
    subject: Subject<'a, 'h>,
    pub graph: Graph,
    pub variables: Vec<Variable<'h>>,
    /// The rows that Luau must run, and why.
    guards: Vec<(Id, Refusal)>,
    /// The fields that were read of some one entity, which may be among the rows.
    shared_fields: Vec<(Text<'h>, Refusal)>,
    /// The instruction that is being followed.
    at: (Prototype<'h>, u32),
    is_in_row_loop: bool,
    steps: usize,
    /// What the variables hold in the end, for those that change.
    pub results: Vec<(Place<'h>, Term)>,
}

pub(super) struct Kernel {
    /// Its inputs are the variables that hold a `Term`, and its outputs the results.
    pub program: Program,
    /// One for each of the program's guards.
    pub refusals: Vec<Refusal>,
}

impl<'a, 'h> Tracer<'a, 'h> {
    pub(super) fn trace(
        Surroundings { heap, library, answers }: Surroundings<'a, 'h>,
        function: Value<'h>,
        subject: Subject<'a, 'h>,
    ) -> Result<Self, Failure<'h>> {
        let code = function.function().and_then(|function| Some((function, function.prototype()?)));
        let (function, prototype) = code.ok_or(Refusal { source: 0, line: 0, reason: library::NOT_COMPILED })?;
        let mut tracer = Tracer {
            heap,
            library,
            answers,
            subject,
            graph: Graph::new(),
            variables: Vec::new(),
            guards: Vec::new(),
            shared_fields: Vec::new(),
            at: (prototype, 0),
            is_in_row_loop: false,
            steps: 0,
            results: Vec::new(),
        };
        let (start, registers) = match subject {
            Subject::Columns { kinds, .. } => {
                (0, [Symbol::Count].into_iter().chain((0..kinds.len()).map(Symbol::List)).collect())
            }
            Subject::Update { dt, .. } => (0, vec![Symbol::Own, tracer.constant(Value::Number(dt))]),
            Subject::Task { own, next, registers, .. } => {
                let held =
                    |register| if register == 0 && own.is_some() { Symbol::Own } else { Symbol::Unread(register) };
                (next, (0..registers).map(held).collect())
            }
        };
        let path = Path { rows: TRUE, registers, top: 0, variables: Vec::new() };
        let end = tracer.run(Frame { function, prototype, depth: 0, row_loop: None }, start, path)?;
        let last_refusal = tracer.guards.last().map_or(tracer.refusal(TOO_LONG), |(_, refusal)| *refusal);
        tracer.collect_results(end.ok_or(last_refusal)?)?;
        Ok(tracer)
    }

    fn collect_results(&mut self, end: Path<'h>) -> Result<(), Refusal> {
        for (variable, value) in self.variables.iter().zip(end.variables) {
            if let (Symbol::Term(term), false) = (value, value.is(variable.initial)) {
                self.results.push((variable.place, term));
            }
        }
        // Luau would have the later rows see what an earlier one wrote.
        let is_written = |key| self.results.iter().any(|(place, _)| *place == Place::Field(key));
        self.shared_fields.iter().find(|(key, _)| is_written(*key)).map_or(Ok(()), |(_, refusal)| Err(*refusal))
    }

    /// Has Luau run the rows for which `rows` holds.
    pub(super) fn guard(&mut self, rows: Id, refusal: Refusal) {
        if rows != FALSE {
            self.guards.push((rows, refusal));
        }
    }

    pub(super) fn compile(&self) -> Kernel {
        let input = |variable: &Variable| if let Symbol::Term(term) = variable.initial { Some(term) } else { None };
        let inputs = Vec::from_iter(self.variables.iter().filter_map(input));
        let outputs = Vec::from_iter(self.results.iter().map(|(_, term)| *term));
        let (guards, refusals): (Vec<_>, _) = self.guards.iter().copied().unzip();
        Kernel { program: Program::new(&self.graph, &inputs, &outputs, &guards), refusals }
    }

    fn refusal(&self, reason: &'static str) -> Refusal {
        let (prototype, at) = self.at;
        Refusal { source: prototype.label(), line: prototype.line(at), reason }
    }

    /// Follows a call whose arguments are the path's registers. Its results are those of the path that comes back.
    fn run(&mut self, mut frame: Frame<'h>, start: u32, mut path: Path<'h>) -> Result<Option<Path<'h>>, Failure<'h>> {
        if start == 0 {
            path.registers.truncate(frame.prototype.parameter_count());
        }
        path.registers.resize(frame.prototype.register_count(), Symbol::NIL);
        // The path that is furthest back goes first, so that it catches up with the others.
        let (mut pending, mut returned) = (BTreeMap::from([(start, path)]), None::<Path>);
        while let Some((at, mut path)) = pending.pop_first() {
            (self.at, self.steps) = ((frame.prototype, at), self.steps + 1);
            if self.steps > MAX_STEPS || self.graph.len() > MAX_NODES {
                return Err(Failure::Refused(self.refusal(TOO_LONG)));
            }
            let instruction = frame.prototype.instruction(at);
            match self.step(&mut frame, &mut path, instruction) {
                Ok(Flow::Next | Flow::Jump(FALSE)) => self.go(&frame, &mut pending, instruction.end(), path),
                Ok(Flow::Jump(TRUE)) => self.go(&frame, &mut pending, target(instruction), path),
                Ok(Flow::Jump(truth)) => {
                    let opposite = self.graph.not(truth);
                    let [jumping, staying] = [truth, opposite].map(|it| self.graph.and(path.rows, it));
                    self.go(&frame, &mut pending, target(instruction), Path { rows: jumping, ..path.clone() });
                    self.go(&frame, &mut pending, instruction.end(), Path { rows: staying, ..path });
                }
                Ok(Flow::Return(results)) => {
                    path.registers = path.registers[results].to_vec();
                    match &mut returned {
                        None => returned = Some(path),
                        Some(other) if other.registers.len() == path.registers.len() => self.join(other, path),
                        Some(_) => self.guard(path.rows, self.refusal("returns more or fewer values for some rows")),
                    }
                }
                Ok(Flow::End) => {}
                Err(Stop::Refused(reason)) => self.guard(path.rows, self.refusal(reason)),
                Err(Stop::Question(table, key)) => {
                    return Err(Failure::Question(table, key, self.refusal(tables::METAMETHOD)));
                }
                Err(Stop::Failed(failure)) => return Err(failure),
            }
        }
        Ok(returned)
    }

    fn go(&mut self, frame: &Frame<'h>, pending: &mut BTreeMap<u32, Path<'h>>, to: u32, path: Path<'h>) {
        if frame.row_loop.as_ref().is_some_and(|row_loop| to > row_loop.last) {
            self.guard(path.rows, self.refusal(loops::LEAVES_EARLY));
        } else if let Some(other) = pending.get_mut(&to) {
            self.join(other, path);
        } else {
            pending.insert(to, path);
        }
    }

    fn join(&mut self, path: &mut Path<'h>, mut other: Path<'h>) {
        for (own, others) in path.registers.iter_mut().zip(&other.registers) {
            *own = self.select(path.rows, *own, *others);
        }
        self.complete(path);
        self.complete(&mut other);
        for (own, others) in path.variables.iter_mut().zip(other.variables) {
            *own = self.select(path.rows, *own, others);
        }
        path.rows = self.graph.or(path.rows, other.rows);
    }

    /// Follows a call of an author's function. Gives its results, unless no row comes back.
    fn call(
        &mut self,
        caller: &Frame<'h>,
        path: &mut Path<'h>,
        function: Function<'h>,
        arguments: Vec<Symbol<'h>>,
    ) -> Outcome<'h, Option<Vec<Symbol<'h>>>> {
        let prototype = function.prototype().filter(|it| it.label() != 0).ok_or(library::NOT_COMPILED)?;
        if caller.depth >= MAX_DEPTH {
            return Err("calls too deep".into());
        }
        let inner = Path { rows: path.rows, registers: arguments, top: 0, variables: path.variables.clone() };
        let frame = Frame { function, prototype, depth: caller.depth + 1, row_loop: None };
        let at = self.at;
        let Some(inner) = self.run(frame, 0, inner).map_err(Stop::Failed)? else { return Ok(None) };
        (self.at, path.rows, path.variables) = (at, inner.rows, inner.variables);
        Ok(Some(inner.registers))
    }
}

fn target(instruction: Instruction) -> u32 {
    instruction.target().unwrap_or(instruction.end())
}
