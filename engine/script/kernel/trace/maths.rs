//! Luau's operators, with each rounding where its interpreter has it (`lvmexecute.cpp`).

use super::super::graph::{Id, Term, Width};
use super::super::operation::{Binary, Unary};
use super::{Outcome, Symbol, Tracer};
use crate::script::vm::Op;

pub(super) const WRONG_TYPE: &str = "computes with values that are not numbers and vectors of the right types";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arithmetic {
    Plain(Binary),
    FloorDivide,
    Modulo,
    /// With a constant exponent, for some of which Luau has a way of its own.
    FixedPower,
}

impl Arithmetic {
    pub(super) fn of(op: Op) -> Arithmetic {
        match op {
            Op::Add | Op::AddK => Arithmetic::Plain(Binary::Add),
            Op::Sub | Op::SubK | Op::SubRk => Arithmetic::Plain(Binary::Subtract),
            Op::Mul | Op::MulK => Arithmetic::Plain(Binary::Multiply),
            Op::Div | Op::DivK | Op::DivRk => Arithmetic::Plain(Binary::Divide),
            Op::IDiv | Op::IDivK => Arithmetic::FloorDivide,
            Op::Mod | Op::ModK => Arithmetic::Modulo,
            Op::PowK => Arithmetic::FixedPower,
            _ => Arithmetic::Plain(Binary::Power),
        }
    }
}

impl<'h> Tracer<'_, 'h> {
    pub(super) fn number(&mut self, symbol: Symbol<'h>) -> Outcome<'h, Id> {
        if let Some(Term::Number(id)) = self.term(symbol) { Ok(id) } else { Err(WRONG_TYPE.into()) }
    }

    pub(super) fn order(&mut self, operation: Binary, a: Symbol<'h>, b: Symbol<'h>) -> Outcome<'h, Id> {
        let (a, b) = (self.number(a)?, self.number(b)?);
        Ok(self.graph.compare(operation, a, b))
    }

    pub(super) fn negate(&mut self, value: Symbol<'h>) -> Outcome<'h, Symbol<'h>> {
        let term = self.term(value).filter(|term| !matches!(term, Term::Bool(_))).ok_or(WRONG_TYPE)?;
        Ok(term.map(|id| self.graph.unary(Unary::Negate, id)).into())
    }

    pub(super) fn arithmetic(
        &mut self,
        operation: Arithmetic,
        a: Symbol<'h>,
        b: Symbol<'h>,
    ) -> Outcome<'h, Symbol<'h>> {
        use Arithmetic::{FloorDivide, Plain};
        let scales = matches!(operation, Plain(Binary::Multiply | Binary::Divide) | FloorDivide);
        let adds = matches!(operation, Plain(Binary::Add | Binary::Subtract));
        let (a, b) = match self.term(a).zip(self.term(b)).ok_or(WRONG_TYPE)? {
            (Term::Number(a), Term::Number(b)) => return Ok(Term::Number(self.scalar(operation, a, b)).into()),
            (Term::Vector(a), Term::Vector(b)) if scales || adds => (a, b),
            (Term::Vector(a), Term::Number(b)) if scales => (a, [self.graph.convert(b, Width::Single); 3]),
            (Term::Number(a), Term::Vector(b)) if scales => ([self.graph.convert(a, Width::Single); 3], b),
            _ => return Err(WRONG_TYPE.into()),
        };
        // The parts of a vector are divided as doubles only where they are then rounded down.
        let width = if operation == FloorDivide { Width::Double } else { Width::Single };
        let part = |axis: usize| {
            let [a, b] = [a, b].map(|parts| self.graph.convert(parts[axis], width));
            let result = self.scalar(operation, a, b);
            self.graph.convert(result, Width::Single)
        };
        Ok(Term::Vector([0, 1, 2].map(part)).into())
    }

    fn scalar(&mut self, operation: Arithmetic, a: Id, b: Id) -> Id {
        let graph = &mut self.graph;
        match (operation, graph.known(b)) {
            (Arithmetic::Plain(operation), _) => graph.binary(operation, a, b),
            (Arithmetic::FixedPower, Some(0.5)) => graph.unary(Unary::Sqrt, a),
            (Arithmetic::FixedPower, Some(2.0)) => graph.binary(Binary::Multiply, a, a),
            (Arithmetic::FixedPower, Some(3.0)) => {
                let square = graph.binary(Binary::Multiply, a, a);
                graph.binary(Binary::Multiply, square, a)
            }
            (Arithmetic::FixedPower, _) => graph.binary(Binary::Power, a, b),
            (Arithmetic::FloorDivide, _) => {
                let quotient = graph.binary(Binary::Divide, a, b);
                graph.unary(Unary::Floor, quotient)
            }
            (Arithmetic::Modulo, _) => {
                let times = self.scalar(Arithmetic::FloorDivide, a, b);
                let whole = self.graph.binary(Binary::Multiply, times, b);
                self.graph.binary(Binary::Subtract, a, whole)
            }
        }
    }
}
