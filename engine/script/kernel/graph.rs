//! What one row computes, as operations on single numbers. Equal operations are kept once, and constants are folded.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::operation::{Binary, Unary};

/// A node of a [`Graph`] or, in a program, the register that holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id(pub usize);

/// Luau's numbers are doubles, and the parts of its vectors singles. So are truths here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Width {
    Single,
    Double,
}

/// The operands have the node's own width, but for that of `Convert`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// The bits of a double.
    Constant(u64),
    /// It is numbered only to differ from the others.
    Input(usize),
    Convert(Id),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// The product of the first two, rounded, and then added to or less the third. It saves a pass over the rows.
    ProductThen(Binary, Id, Id, Id),
    /// The second where the first is not 0, else the third.
    Select(Id, Id, Id),
}

impl Node {
    pub(super) fn map(self, mut change: impl FnMut(Id) -> Id) -> Node {
        match self {
            Node::Constant(_) | Node::Input(_) => self,
            Node::Convert(a) => Node::Convert(change(a)),
            Node::Unary(operation, a) => Node::Unary(operation, change(a)),
            Node::Binary(operation, a, b) => Node::Binary(operation, change(a), change(b)),
            Node::ProductThen(operation, a, b, c) => Node::ProductThen(operation, change(a), change(b), change(c)),
            Node::Select(mask, a, b) => Node::Select(change(mask), change(a), change(b)),
        }
    }
}

/// A Lua value that may differ from row to row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    Bool(Id),
    Number(Id),
    Vector([Id; 3]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Bool,
    Number,
    Vector,
}

impl Term {
    pub(super) fn map(self, mut change: impl FnMut(Id) -> Id) -> Term {
        match self {
            Term::Bool(id) => Term::Bool(change(id)),
            Term::Number(id) => Term::Number(change(id)),
            Term::Vector(ids) => Term::Vector(ids.map(change)),
        }
    }

    pub(super) fn kind(self) -> Kind {
        match self {
            Term::Bool(_) => Kind::Bool,
            Term::Number(_) => Kind::Number,
            Term::Vector(_) => Kind::Vector,
        }
    }
}

pub(super) const FALSE: Id = Id(0);
pub(super) const TRUE: Id = Id(1);

/// Each node comes after its operands.
pub(super) struct Graph(IndexSet<(Node, Width), FxBuildHasher>);

impl Graph {
    pub(super) fn new() -> Graph {
        let mut graph = Graph(IndexSet::with_capacity_and_hasher(128, FxBuildHasher));
        assert!([FALSE, TRUE] == [0.0, 1.0].map(|truth| graph.constant(truth, Width::Single)));
        graph
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn get(&self, id: Id) -> (Node, Width) {
        self.0[id.0]
    }

    fn add(&mut self, node: Node, width: Width) -> Id {
        Id(self.0.insert_full((node, width)).0)
    }

    pub(super) fn constant(&mut self, value: f64, width: Width) -> Id {
        let rounded = if width == Width::Single { f64::from(value as f32) } else { value };
        self.add(Node::Constant(rounded.to_bits()), width)
    }

    pub(super) fn number(&mut self, value: f64) -> Id {
        self.constant(value, Width::Double)
    }

    /// The value of a node that is the same in all rows.
    pub(super) fn known(&self, id: Id) -> Option<f64> {
        if let (Node::Constant(bits), _) = self.get(id) { Some(f64::from_bits(bits)) } else { None }
    }

    pub(super) fn input(&mut self, kind: Kind) -> Term {
        let mut new = |width| self.add(Node::Input(self.len()), width);
        match kind {
            Kind::Bool => Term::Bool(new(Width::Single)),
            Kind::Number => Term::Number(new(Width::Double)),
            Kind::Vector => Term::Vector([Width::Single; 3].map(new)),
        }
    }

    pub(super) fn convert(&mut self, a: Id, to: Width) -> Id {
        match self.get(a) {
            (_, width) if width == to => a,
            (Node::Constant(bits), _) => self.constant(f64::from_bits(bits), to),
            (Node::Convert(single), Width::Double) => single,
            _ => self.add(Node::Convert(a), to),
        }
    }

    /// A single is folded as a double, and then rounded. For the operations that vectors have, that gives the same.
    pub(super) fn unary(&mut self, operation: Unary, a: Id) -> Id {
        let (_, width) = self.get(a);
        match self.known(a) {
            Some(a) => self.constant(operation.apply(a), width),
            None => self.add(Node::Unary(operation, a), width),
        }
    }

    pub(super) fn binary(&mut self, operation: Binary, a: Id, b: Id) -> Id {
        let (_, width) = self.get(a);
        match self.known(a).zip(self.known(b)) {
            Some((a, b)) => self.constant(operation.apply(a, b), width),
            None => match (operation, self.get(a).0, self.get(b).0) {
                (Binary::Add | Binary::Subtract, Node::Binary(Binary::Multiply, x, y), _) => {
                    self.add(Node::ProductThen(operation, x, y, b), width)
                }
                (Binary::Add, _, Node::Binary(Binary::Multiply, x, y)) => {
                    self.add(Node::ProductThen(operation, x, y, a), width)
                }
                _ => self.add(Node::Binary(operation, a, b), width),
            },
        }
    }

    /// Gives a truth. Twice as many singles fit an instruction, so doubles that were singles are compared as those.
    pub(super) fn compare(&mut self, operation: Binary, a: Id, b: Id) -> Id {
        let is_single = |id: Id| match self.get(id) {
            (Node::Constant(bits), _) => f64::from(f64::from_bits(bits) as f32).to_bits() == bits,
            (node, width) => width == Width::Single || matches!(node, Node::Convert(_)),
        };
        let width = if is_single(a) && is_single(b) { Width::Single } else { Width::Double };
        let [a, b] = [a, b].map(|id| self.convert(id, width));
        let truth = self.binary(operation, a, b);
        self.convert(truth, Width::Single)
    }

    pub(super) fn select(&mut self, truth: Id, a: Id, b: Id) -> Id {
        match (truth, self.get(truth)) {
            (FALSE, _) => b,
            _ if truth == TRUE || a == b => a,
            _ if (a, b) == (TRUE, FALSE) => truth,
            (_, (Node::Unary(Unary::Not, opposite), _)) => self.select(opposite, b, a),
            _ => {
                let (_, width) = self.get(a);
                let mask = self.convert(truth, width);
                self.add(Node::Select(mask, a, b), width)
            }
        }
    }

    pub(super) fn not(&mut self, truth: Id) -> Id {
        match self.get(truth) {
            (Node::Unary(Unary::Not, opposite), _) => opposite,
            _ => self.unary(Unary::Not, truth),
        }
    }

    pub(super) fn and(&mut self, a: Id, b: Id) -> Id {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, only) | (only, TRUE) => only,
            _ => self.binary(Binary::Min, a, b),
        }
    }

    /// The two sides of a branch come together as the truth that they parted from.
    pub(super) fn or(&mut self, a: Id, b: Id) -> Id {
        match (self.get(a).0, self.get(b).0) {
            _ if a == TRUE || b == TRUE || self.not(a) == b => TRUE,
            _ if a == FALSE => b,
            _ if b == FALSE => a,
            (Node::Binary(Binary::Min, common, one), Node::Binary(Binary::Min, same, other))
                if common == same && self.not(one) == other =>
            {
                common
            }
            _ => self.binary(Binary::Max, a, b),
        }
    }
}
