//! Reading and writing tables. Only a row's own place may be written, so every other table stays as it is.

use super::super::graph::{Term, Width};
use super::{Frame, Outcome, Path, Place, Stop, Subject, Symbol, Tracer};
use crate::script::vm::{Table, Value};

pub(super) const METAMETHOD: &str = "reads through an `__index` function, or from another entity";
const OTHER_ROW: &str = "uses a list at another index than the loop's own";
/// How many tables an `__index` may lead through.
const MAX_CHAIN: usize = 16;

impl<'h> Tracer<'_, 'h> {
    /// A name such as `game.dt`.
    pub(super) fn global(&mut self, frame: &Frame<'h>, names: &[Value<'h>]) -> Outcome<'h, Symbol<'h>> {
        let globals = Symbol::Known(Value::Table(frame.function.globals()));
        names.iter().try_fold(globals, |table, name| self.index_shared(table, Symbol::Known(*name)))
    }

    fn place(table: Symbol<'h>, key: Symbol<'h>) -> Outcome<'h, Option<Place<'h>>> {
        match (table, key) {
            (Symbol::List(column), Symbol::Row) => Ok(Some(Place::Column(column))),
            (Symbol::List(_), _) => Err(OTHER_ROW.into()),
            (Symbol::Own, Symbol::Known(Value::Text(name))) => Ok(Some(Place::Field(name))),
            (Symbol::Own, _) => Err(super::symbol::NO_FIELD.into()),
            _ => Ok(None),
        }
    }

    pub(super) fn index(&mut self, path: &Path<'h>, table: Symbol<'h>, key: Symbol<'h>) -> Outcome<'h, Symbol<'h>> {
        match Self::place(table, key)? {
            Some(place) => self.load(path, place),
            None => self.index_shared(table, key),
        }
    }

    pub(super) fn assign(
        &mut self,
        path: &mut Path<'h>,
        table: Symbol<'h>,
        key: Symbol<'h>,
        value: Symbol<'h>,
    ) -> Outcome<'h, ()> {
        let place = Self::place(table, key)?.ok_or("changes a table that all rows share")?;
        self.store(path, place, value)
    }

    fn index_shared(&mut self, table: Symbol<'h>, key: Symbol<'h>) -> Outcome<'h, Symbol<'h>> {
        let key = match (key, self.known_number(key)) {
            (_, Some(number)) => Value::Number(number),
            (Symbol::Known(key), _) => key,
            _ => return Err("looks up a key that differs from row to row".into()),
        };
        match (table, key) {
            (Symbol::Known(Value::Table(table)), _) => self.look_up(table, key),
            (Symbol::Term(Term::Vector(parts)), Value::Text(name)) => match name.bytes() {
                &[axis @ b'x'..=b'z'] => {
                    Ok(Term::Number(self.graph.convert(parts[usize::from(axis - b'x')], Width::Double)).into())
                }
                _ => Err("reads a part of a vector other than x, y or z".into()),
            },
            _ => Err("indexes what is no table".into()),
        }
    }

    fn look_up(&mut self, mut table: Table<'h>, key: Value<'h>) -> Outcome<'h, Symbol<'h>> {
        for _ in 0..MAX_CHAIN {
            if let (Subject::Update { own, .. } | Subject::Task { own: Some(own), .. }, Value::Text(name)) =
                (self.subject, key)
                && own.metatable() == table.metatable()
            {
                self.shared_fields.push((name, self.refusal("reads another entity's field that this also changes")));
            }
            table = match (table.get(key), key) {
                (Value::Nil, _) if table.metatable().is_none() => return Ok(Symbol::NIL),
                (Value::Nil, _) => match (table.metafield(self.heap, "__index"), key) {
                    (Value::Nil, _) => return Ok(Symbol::NIL),
                    (Value::Table(parent), _) => parent,
                    (_, Value::Text(name)) => return self.answer(table, key).ok_or(Stop::Question(table, name)),
                    _ => break,
                },
                (value, _) => return Ok(self.constant(value)),
            };
        }
        Err(METAMETHOD.into())
    }

    fn answer(&mut self, table: Table<'h>, key: Value<'h>) -> Option<Symbol<'h>> {
        let answers = self.answers;
        let mut asked = (0..).step_by(3).take_while(|place| !answers.item(*place).is_nil());
        let place =
            asked.find(|place| answers.item(*place).is(Value::Table(table)) && answers.item(place + 1).is(key))?;
        Some(self.constant(answers.item(place + 2)))
    }

    pub(super) fn length(&mut self, list: Symbol<'h>) -> Outcome<'h, Symbol<'h>> {
        match list {
            Symbol::List(_) => Ok(Symbol::Count),
            _ => plain_length(list).map(|length| self.constant(Value::Number(length as f64))),
        }
    }
}

/// Of a list with no metatable, holes or other keys, which every kind of loop goes through alike.
pub(super) fn plain_length<'h>(list: Symbol<'h>) -> Outcome<'h, usize> {
    if let Symbol::Known(Value::Table(list)) = list
        && list.metatable().is_none()
        && list.capacity() <= super::MAX_STEPS
    {
        let length = (0..super::MAX_STEPS).take_while(|index| !list.item(*index).is_nil()).count();
        if list.entries().nth(length).is_none() {
            return Ok(length);
        }
    }
    Err("measures or loops over what is no short, plain list".into())
}
