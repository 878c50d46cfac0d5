//! What a register holds while a function is traced, and the places that differ from row to row.

use super::super::graph::{FALSE, Id, Kind, TRUE, Term, Width};
use super::super::operation::Binary;
use super::{Outcome, Path, Stop, Subject, Tracer};
use crate::script::vm::{Text, Value};

#[derive(Clone, Copy)]
pub(in super::super) enum Symbol<'h> {
    Term(Term),
    /// The same in all rows, and no number, vector or truth.
    Known(Value<'h>),
    /// The table of the entity that the row is for.
    Own,
    /// What `world.columns` gives its body: the number of rows, and the lists.
    Count,
    List(usize),
    /// The index of a loop over all rows.
    Row,
    /// The function that a loop over a list calls, and the index that it starts from. Only a loop can use it.
    Iterator,
    /// What a waiting task has in this register.
    Unread(u8),
    /// To read it is refused for this reason.
    Unusable(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(in super::super) enum Place<'h> {
    Row,
    Column(usize),
    /// Of the row's entity.
    Field(Text<'h>),
    /// Of the row's task.
    Register(u8),
}

/// Each row must have a value of the kind of `initial` in `place` or, if that is `Known`, that very value.
#[derive(Clone, Copy)]
pub(in super::super) struct Variable<'h> {
    pub place: Place<'h>,
    pub initial: Symbol<'h>,
}

impl<'h> Symbol<'h> {
    pub(super) const NIL: Symbol<'h> = Symbol::Known(Value::Nil);

    pub(super) fn is(self, other: Symbol<'h>) -> bool {
        match (self, other) {
            (Symbol::Term(a), Symbol::Term(b)) => a == b,
            (Symbol::Known(a), Symbol::Known(b)) => a.is(b),
            (Symbol::List(a), Symbol::List(b)) => a == b,
            (Symbol::Unread(a), Symbol::Unread(b)) => a == b,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }

    pub(super) fn truth(self) -> Id {
        match self {
            Symbol::Term(Term::Bool(truth)) => truth,
            Symbol::Known(Value::Nil) => FALSE,
            _ => TRUE,
        }
    }

    pub(super) fn is_table(self) -> bool {
        matches!(self, Symbol::Known(Value::Table(_)) | Symbol::Own | Symbol::List(_))
    }
}

impl From<Term> for Symbol<'_> {
    fn from(term: Term) -> Self {
        Symbol::Term(term)
    }
}

impl<'h> Tracer<'_, 'h> {
    /// A value that is the same in all rows.
    pub(super) fn constant(&mut self, value: Value<'h>) -> Symbol<'h> {
        match value {
            Value::Bool(holds) => Term::Bool(if holds { TRUE } else { FALSE }).into(),
            Value::Number(number) => Term::Number(self.graph.number(number)).into(),
            Value::Vector(parts) => Term::Vector(parts.map(|it| self.graph.constant(it.into(), Width::Single))).into(),
            Value::Cell(cell) => self.constant(cell.get()),
            _ => Symbol::Known(value),
        }
    }

    pub(super) fn term(&mut self, symbol: Symbol<'h>) -> Option<Term> {
        match (symbol, self.subject) {
            (Symbol::Term(term), _) => Some(term),
            (Symbol::Count, Subject::Columns { rows, .. }) => Some(Term::Number(self.graph.number(rows as f64))),
            (Symbol::Row, _) => self.variable(Place::Row).ok().and_then(|row| self.term(self.variables[row].initial)),
            _ => None,
        }
    }

    pub(super) fn known_number(&mut self, symbol: Symbol<'h>) -> Option<f64> {
        if let Term::Number(id) = self.term(symbol)? { self.graph.known(id) } else { None }
    }

    /// The number of the variable for a place. The first row shows what kind of value it has.
    pub(super) fn variable(&mut self, place: Place<'h>) -> Outcome<'h, usize> {
        if let Some(known) = self.variables.iter().position(|variable| variable.place == place) {
            return Ok(known);
        }
        let sample = match (place, self.subject) {
            (Place::Column(column), Subject::Columns { kinds, .. }) => match kinds[column] {
                Some(Kind::Vector) => Value::Vector([0.0; 3]),
                Some(_) => Value::Number(0.0),
                None => return Err("uses a column other than `position` and a game's own numbers and vectors".into()),
            },
            (Place::Field(key), Subject::Update { own, .. } | Subject::Task { own: Some(own), .. }) => {
                Some(own.get(Value::Text(key))).filter(|it| !it.is_nil()).ok_or(NO_FIELD)?
            }
            (Place::Register(register), Subject::Task { thread, .. }) => thread.register(register),
            _ => Value::Number(0.0),
        };
        let initial = match self.constant(sample) {
            Symbol::Term(term) => self.graph.input(term.kind()).into(),
            same => same,
        };
        self.variables.push(Variable { place, initial });
        Ok(self.variables.len() - 1)
    }

    pub(super) fn load(&mut self, path: &Path<'h>, place: Place<'h>) -> Outcome<'h, Symbol<'h>> {
        let variable = self.variable(place)?;
        Ok(path.variables.get(variable).copied().unwrap_or(self.variables[variable].initial))
    }

    pub(super) fn store(&mut self, path: &mut Path<'h>, place: Place<'h>, value: Symbol<'h>) -> Outcome<'h, ()> {
        let variable = self.variable(place)?;
        let value = match (self.variables[variable].initial, self.term(value)) {
            (Symbol::Term(old), Some(new)) if old.kind() == new.kind() => new.into(),
            (old, _) if old.is(value) => old,
            _ => return Err("stores a value of another type, or one that is no number, vector or boolean".into()),
        };
        self.complete(path);
        path.variables[variable] = value;
        Ok(())
    }

    /// Gives a path the variables that have been met since it last stored.
    pub(super) fn complete(&self, path: &mut Path<'h>) {
        path.variables.extend(self.variables[path.variables.len()..].iter().map(|variable| variable.initial));
    }

    pub(super) fn read(&mut self, symbol: Symbol<'h>) -> Outcome<'h, Symbol<'h>> {
        match symbol {
            Symbol::Unusable(reason) => Err(Stop::Refused(reason)),
            Symbol::Iterator => Err("uses an iterator outside a `for`".into()),
            Symbol::Unread(register) => self.variable(Place::Register(register)).map(|it| self.variables[it].initial),
            _ => Ok(symbol),
        }
    }

    /// `a` in the rows where `truth` holds, and `b` in the others.
    pub(super) fn select(&mut self, truth: Id, a: Symbol<'h>, b: Symbol<'h>) -> Symbol<'h> {
        match (a, b) {
            _ if truth == FALSE => return b,
            _ if truth == TRUE || a.is(b) => return a,
            (unusable @ Symbol::Unusable(_), _) | (_, unusable @ Symbol::Unusable(_)) => return unusable,
            _ => {}
        }
        let [a, b] = [a, b].map(|symbol| self.read(symbol).unwrap_or(symbol));
        let (terms, graph) = ((self.term(a), self.term(b)), &mut self.graph);
        match terms {
            (Some(Term::Bool(a)), Some(Term::Bool(b))) => Term::Bool(graph.select(truth, a, b)).into(),
            (Some(Term::Number(a)), Some(Term::Number(b))) => Term::Number(graph.select(truth, a, b)).into(),
            (Some(Term::Vector(a)), Some(Term::Vector(b))) => {
                Term::Vector([0, 1, 2].map(|axis| graph.select(truth, a[axis], b[axis]))).into()
            }
            _ if a.is(b) => a,
            _ => Symbol::Unusable("reads a value whose type, text or table differs from row to row"),
        }
    }

    pub(super) fn equal(&mut self, a: Symbol<'h>, b: Symbol<'h>) -> Outcome<'h, Id> {
        let is_plain = |it| matches!(it, Symbol::Known(Value::Table(table)) if table.metatable().is_none());
        let (terms, graph) = ((self.term(a), self.term(b)), &mut self.graph);
        Ok(match terms {
            (Some(Term::Bool(a)), Some(Term::Bool(b))) | (Some(Term::Number(a)), Some(Term::Number(b))) => {
                graph.compare(Binary::Equal, a, b)
            }
            (Some(Term::Vector(a)), Some(Term::Vector(b))) => (0..3).fold(TRUE, |all, axis| {
                let same = graph.compare(Binary::Equal, a[axis], b[axis]);
                graph.and(all, same)
            }),
            _ if a.is_table() && b.is_table() && !(is_plain(a) && is_plain(b)) => return Err("compares tables".into()),
            _ if a.is(b) => TRUE,
            _ => FALSE,
        })
    }
}

pub(super) const NO_FIELD: &str = "uses a method, a component, or a field that the entity does not hold itself";
