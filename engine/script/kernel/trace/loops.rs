//! `for` loops. One over all the rows of `world.columns` is followed once, for all of them; any other, round by round.

use super::super::graph::{FALSE, Id, TRUE, Term};
use super::super::operation::Binary;
use super::{Flow, Frame, Outcome, Path, Place, Symbol, Tracer};
use crate::script::vm::{Instruction, Op, Value};

pub(super) const LEAVES_EARLY: &str = "leaves the loop before its last row";

pub(super) struct RowLoop {
    /// The instruction that ends a round.
    pub last: u32,
    /// The registers of the variables from outside the loop that it assigns.
    assigned: Vec<usize>,
}

impl RowLoop {
    fn forget_assigned(&self, path: &mut Path) {
        for register in &self.assigned {
            path.registers[*register] =
                Symbol::Unusable("carries a variable from one row to the next, or out of the loop");
        }
    }
}

impl<'h> Tracer<'_, 'h> {
    fn enter_row_loop(&mut self, frame: &mut Frame<'h>, path: &mut Path<'h>, it: Instruction) -> Outcome<'h, ()> {
        if self.is_in_row_loop {
            return Err("loops over all rows for each row".into());
        }
        let (mut inner, mut assigned) = (frame.prototype.instruction(it.end()), Vec::new());
        while !(matches!(inner.op, Op::ForNLoop | Op::ForGLoop) && inner.a == it.a) {
            assigned.extend(inner.written().take_while(|register| *register < it.a).map(usize::from));
            inner = frame.prototype.instruction(inner.end());
        }
        self.is_in_row_loop = true;
        frame.row_loop.insert(RowLoop { last: inner.at, assigned }).forget_assigned(path);
        Ok(())
    }

    /// Whether this is the end of the loop over all rows. Any row that has not got here has met a guard.
    fn leave_row_loop(&mut self, frame: &mut Frame<'h>, path: &mut Path<'h>, it: Instruction) -> bool {
        let Some(row_loop) = frame.row_loop.take_if(|row_loop| row_loop.last == it.at) else { return false };
        row_loop.forget_assigned(path);
        (self.is_in_row_loop, path.rows) = (false, TRUE);
        true
    }

    /// Its registers are the limit, the step and the index.
    pub(super) fn numeric_loop(
        &mut self,
        frame: &mut Frame<'h>,
        path: &mut Path<'h>,
        it: Instruction,
    ) -> Outcome<'h, Flow> {
        if self.leave_row_loop(frame, path, it) {
            return Ok(Flow::Next);
        }
        let a = usize::from(it.a);
        let [limit, step, index] = [0, 1, 2].map(|offset| self.read(path.registers[a + offset]));
        let symbols = [limit?, step?, index?];
        let is_over_rows = matches!(
            (symbols, symbols.map(|symbol| self.known_number(symbol))),
            ([Symbol::Count, ..], [_, Some(1.0), Some(1.0)]) | ([.., Symbol::Count], [Some(1.0), Some(-1.0), _])
        );
        if it.op == Op::ForNPrep && is_over_rows {
            self.enter_row_loop(frame, path, it)?;
            path.registers[a + 2] = Symbol::Row;
            return Ok(Flow::Next);
        }
        let [limit, step, index] = symbols.map(|symbol| self.number(symbol));
        let (limit, step, mut index) = (limit?, step?, index?);
        if it.op == Op::ForNLoop {
            index = self.graph.binary(Binary::Add, index, step);
        }
        path.registers[a + 2] = Term::Number(index).into();
        let goes_on = self.is_within(index, limit, step);
        Ok(Flow::Jump(if it.op == Op::ForNLoop { goes_on } else { self.graph.not(goes_on) }))
    }

    fn is_within(&mut self, index: Id, limit: Id, step: Id) -> Id {
        let zero = self.graph.number(0.0);
        let rises = self.graph.compare(Binary::Less, zero, step);
        let [below, above] =
            [(index, limit), (limit, index)].map(|(a, b)| self.graph.compare(Binary::LessOrEqual, a, b));
        self.graph.select(rises, below, above)
    }

    /// Its registers are the iterator, the list and the index, and then the loop's variables.
    pub(super) fn generic_loop(
        &mut self,
        frame: &mut Frame<'h>,
        path: &mut Path<'h>,
        it: Instruction,
    ) -> Outcome<'h, Flow> {
        if self.leave_row_loop(frame, path, it) {
            return Ok(Flow::Next);
        }
        let a = usize::from(it.a);
        let (key, item, flow) = match path.registers[a..a + 3] {
            [Symbol::Iterator, Symbol::List(column), _] => {
                let item = self.load(path, Place::Column(column))?;
                self.enter_row_loop(frame, path, it)?;
                (Symbol::Row, item, Flow::Next)
            }
            [Symbol::Iterator, ..] if it.op != Op::ForGLoop => return Ok(Flow::Jump(TRUE)),
            [Symbol::Iterator, Symbol::Known(Value::Table(list)), index] => {
                let done =
                    if index.is(Symbol::Iterator) { 0.0 } else { self.known_number(index).ok_or(super::TOO_LONG)? };
                let item = list.item(done as usize);
                let flow = Flow::Jump(if item.is_nil() { FALSE } else { TRUE });
                (self.constant(Value::Number(done + 1.0)), self.constant(item), flow)
            }
            _ => return Err("loops over what is no plain list".into()),
        };
        path.registers[a + 2..].fill(Symbol::NIL);
        path.registers[a + 2..].iter_mut().zip([key, key, item]).for_each(|(register, value)| *register = value);
        Ok(flow)
    }
}
