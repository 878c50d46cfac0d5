//! The functions of the engine's and of Luau's that can be traced, as `lbuiltins.cpp` computes them.

use mlua::{Lua, Table as LuaTable};
use rustc_hash::FxHashMap;

use super::super::graph::{FALSE, Graph, Id, Kind, Term, Width};
use super::super::operation::{Binary, Unary};
use super::maths::WRONG_TYPE;
use super::{Outcome, Path, Symbol, Tracer, tables};
use crate::script::vm::{Function, Value};

pub(super) const NOT_COMPILED: &str = "calls a function that is not compiled";

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    /// It takes numbers.
    Math(Formula),
    /// It takes vectors, and works on each axis alike.
    Axes(Formula),
    Create,
    Dot,
    Cross,
    Magnitude,
    Normalize,
    Assert,
    Type,
    Iterate,
    Key,
    Store,
    Wait,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Formula {
    One(Unary),
    Two(Binary),
    /// Of two or more.
    Fold(Binary),
    Log,
    Sign,
    Clamp,
    Lerp,
    Degrees,
    Radians,
}

/// The builtins, by the addresses of their closures.
pub(in super::super) struct Library(FxHashMap<usize, Builtin>);

impl Library {
    pub(in super::super) fn new(lua: &Lua) -> mlua::Result<Library> {
        use {Binary::*, Builtin::*, Formula::*, Unary::*};
        #[rustfmt::skip]
        let of_both = [
            ("abs", One(Abs)), ("floor", One(Floor)), ("ceil", One(Ceil)), ("min", Fold(Min)), ("max", Fold(Max)),
            ("sign", Sign), ("clamp", Clamp), ("lerp", Lerp),
        ];
        #[rustfmt::skip]
        let of_math = [
            ("round", One(Round)), ("sqrt", One(Sqrt)), ("sin", One(Sin)), ("cos", One(Cos)), ("tan", One(Tan)),
            ("asin", One(Asin)), ("acos", One(Acos)), ("atan", One(Atan)), ("sinh", One(Sinh)), ("cosh", One(Cosh)),
            ("tanh", One(Tanh)), ("exp", One(Exp)), ("log10", One(Log10)), ("log", Formula::Log), ("pow", Two(Power)),
            ("atan2", Two(Atan2)), ("fmod", Two(Remainder)), ("deg", Degrees), ("rad", Radians),
        ];
        let of_vector =
            [("create", Create), ("dot", Dot), ("cross", Cross), ("magnitude", Magnitude), ("normalize", Normalize)];
        #[rustfmt::skip]
        let of_globals = [
            ("assert", Assert), ("type", Type), ("typeof", Type), ("ipairs", Iterate), ("pairs", Iterate),
            ("__tallow_iter", Iterate), ("__tallow_key", Key), ("__tallow_store", Store), ("__tallow_wait", Wait),
        ];
        let globals = lua.globals();
        let (math, vector): (LuaTable, LuaTable) = (globals.get("math")?, globals.get("vector")?);
        let all = (of_both.into_iter().chain(of_math).map(|(name, formula)| (&math, name, Math(formula))))
            .chain(of_both.map(|(name, formula)| (&vector, name, Axes(formula))))
            .chain(of_vector.map(|(name, builtin)| (&vector, name, builtin)))
            .chain(of_globals.map(|(name, builtin)| (&globals, name, builtin)));
        let address = |table: &LuaTable, name: &str| table.get::<mlua::Function>(name).map(|it| it.to_pointer().addr());
        all.map(|(table, name, builtin)| Ok((address(table, name)?, builtin))).collect::<Result<_, _>>().map(Library)
    }

    pub(super) fn get(&self, function: Function) -> Option<Builtin> {
        self.0.get(&Value::Function(function).identity()?).copied()
    }
}

impl<'h> Tracer<'_, 'h> {
    pub(super) fn builtin(
        &mut self,
        path: &Path<'h>,
        builtin: Builtin,
        arguments: &[Symbol<'h>],
    ) -> Outcome<'h, Vec<Symbol<'h>>> {
        let result = match (builtin, arguments) {
            (Builtin::Assert, [condition, ..]) => {
                self.require(path, condition.truth());
                return Ok(arguments.to_vec());
            }
            (Builtin::Iterate, &[list]) => {
                if !matches!(list, Symbol::List(_)) {
                    tables::plain_length(list)?;
                }
                return Ok(vec![Symbol::Iterator, list, Symbol::Iterator]);
            }
            (Builtin::Key, &[key @ (Symbol::Term(_) | Symbol::Row | Symbol::Known(Value::Text(_)))]) => key,
            (Builtin::Store, [Symbol::List(_), Symbol::Row, _]) => Term::Bool(FALSE).into(),
            (Builtin::Type, &[value]) => {
                Symbol::Known(self.heap.text(match (value, self.term(value).map(Term::kind)) {
                    (_, Some(Kind::Bool)) => b"boolean",
                    (_, Some(Kind::Number)) => b"number",
                    (_, Some(Kind::Vector)) => b"vector",
                    (Symbol::Known(Value::Nil), _) => b"nil",
                    (Symbol::Known(Value::Text(_)), _) => b"string",
                    _ => return Err(WRONG_TYPE.into()),
                }))
            }
            _ => {
                let terms = arguments.iter().map(|argument| self.term(*argument)).collect::<Option<Vec<_>>>();
                terms.and_then(|terms| self.compute(path, builtin, &terms)).ok_or(WRONG_TYPE)?.into()
            }
        };
        Ok(vec![result])
    }

    /// Luau raises an error for the rows where this does not hold.
    fn require(&mut self, path: &Path<'h>, truth: Id) {
        let fails = self.graph.not(truth);
        let rows = self.graph.and(path.rows, fails);
        self.guard(rows, self.refusal("raises an error"));
    }

    fn compute(&mut self, path: &Path<'h>, builtin: Builtin, terms: &[Term]) -> Option<Term> {
        let number = |term: &Term| if let Term::Number(id) = term { Some(*id) } else { None };
        let vector = |term: &Term| if let Term::Vector(ids) = term { Some(*ids) } else { None };
        let graph = &mut self.graph;
        Some(match (builtin, terms) {
            (Builtin::Math(formula), _) => {
                Term::Number(self.formula(path, formula, &terms.iter().map(number).collect::<Option<Vec<_>>>()?)?)
            }
            (Builtin::Axes(formula), _) => {
                let vectors = match (formula, terms) {
                    (Formula::Lerp, [a, b, t]) => {
                        vec![vector(a)?, vector(b)?, [graph.convert(number(t)?, Width::Single); 3]]
                    }
                    _ => terms.iter().map(vector).collect::<Option<_>>()?,
                };
                let [x, y, z] = [0, 1, 2]
                    .map(|axis| self.formula(path, formula, &Vec::from_iter(vectors.iter().map(|parts| parts[axis]))));
                Term::Vector([x?, y?, z?])
            }
            (Builtin::Create, [x, y, z @ ..]) if z.len() <= 1 => {
                let parts = [number(x)?, number(y)?, z.first().map_or(Some(graph.number(0.0)), number)?];
                Term::Vector(parts.map(|part| graph.convert(part, Width::Single)))
            }
            (Builtin::Dot, &[Term::Vector(a), Term::Vector(b)]) => {
                let product = dot(graph, a, b);
                Term::Number(graph.convert(product, Width::Double))
            }
            (Builtin::Magnitude, &[Term::Vector(a)]) => {
                let length = length(graph, a);
                Term::Number(graph.convert(length, Width::Double))
            }
            (Builtin::Normalize, &[Term::Vector(a)]) => {
                let (one, length) = (graph.constant(1.0, Width::Single), length(graph, a));
                let inverse = graph.binary(Binary::Divide, one, length);
                Term::Vector(a.map(|part| graph.binary(Binary::Multiply, part, inverse)))
            }
            (Builtin::Cross, &[Term::Vector(a), Term::Vector(b)]) => {
                Term::Vector([(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
                    let [one, other] = [(i, j), (j, i)].map(|(i, j)| graph.binary(Binary::Multiply, a[i], b[j]));
                    graph.binary(Binary::Subtract, one, other)
                }))
            }
            _ => return None,
        })
    }

    /// The operands and the result have one width.
    fn formula(&mut self, path: &Path<'h>, formula: Formula, operands: &[Id]) -> Option<Id> {
        let graph = &mut self.graph;
        let (_, width) = graph.get(*operands.first()?);
        let [minus_one, zero, one, degree] =
            [-1.0, 0.0, 1.0, std::f64::consts::PI / 180.0].map(|it| graph.constant(it, width));
        Some(match (formula, operands) {
            (Formula::One(operation), &[a]) => graph.unary(operation, a),
            (Formula::Two(operation), &[a, b]) => graph.binary(operation, a, b),
            (Formula::Fold(operation), &[first, ref rest @ ..]) => {
                rest.iter().fold(first, |result, next| graph.binary(operation, result, *next))
            }
            (Formula::Degrees, &[a]) => graph.binary(Binary::Divide, a, degree),
            (Formula::Radians, &[a]) => graph.binary(Binary::Multiply, a, degree),
            (Formula::Log, &[a]) => graph.unary(Unary::Log, a),
            (Formula::Log, &[a, base]) => match graph.known(base)? {
                2.0 => graph.unary(Unary::Log2, a),
                10.0 => graph.unary(Unary::Log10, a),
                _ => {
                    let [a, base] = [a, base].map(|it| graph.unary(Unary::Log, it));
                    graph.binary(Binary::Divide, a, base)
                }
            },
            (Formula::Sign, &[a]) => {
                let [above, below] = [(zero, a), (a, zero)].map(|(a, b)| graph.compare(Binary::Less, a, b));
                let rest = graph.select(below, minus_one, zero);
                graph.select(above, one, rest)
            }
            (Formula::Lerp, &[a, b, t]) => {
                let way = graph.binary(Binary::Subtract, b, a);
                let step = graph.binary(Binary::Multiply, way, t);
                let (is_end, between) = (graph.compare(Binary::Equal, t, one), graph.binary(Binary::Add, a, step));
                graph.select(is_end, b, between)
            }
            (Formula::Clamp, &[a, least, most]) => {
                let is_range = graph.compare(Binary::LessOrEqual, least, most);
                let raised = graph.binary(Binary::Max, a, least);
                let clamped = graph.binary(Binary::Min, raised, most);
                self.require(path, is_range);
                clamped
            }
            _ => return None,
        })
    }
}

pub(in super::super) fn dot(graph: &mut Graph, a: [Id; 3], b: [Id; 3]) -> Id {
    let [x, y, z] = [0, 1, 2].map(|axis| graph.binary(Binary::Multiply, a[axis], b[axis]));
    let sum = graph.binary(Binary::Add, x, y);
    graph.binary(Binary::Add, sum, z)
}

fn length(graph: &mut Graph, a: [Id; 3]) -> Id {
    let square = dot(graph, a, a);
    graph.unary(Unary::Sqrt, square)
}
