//! A graph laid out in registers, each of which has a number for many rows, and the machine that runs it.

use std::hint::select_unpredictable;

use num_traits::Float;

use super::graph::{Graph, Id, Node, Term, Width};
use super::operation::{Binary, Unary};

/// How many rows are computed at once. With so few, all the registers of a usual program fit the first cache.
pub(super) const LANES: usize = 128;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Register<T>([T; LANES]);

struct Step {
    node: Node,
    width: Width,
    to: usize,
}

pub(super) struct Program {
    constants: Vec<Step>,
    steps: Vec<Step>,
    /// How many registers of each width it needs.
    registers: [usize; 2],
    /// These three are those that it was made with, in registers.
    pub inputs: Vec<Term>,
    pub outputs: Vec<Term>,
    guards: Vec<Id>,
}

impl Program {
    pub(super) fn new(graph: &Graph, inputs: &[Term], outputs: &[Term], guards: &[Id]) -> Program {
        const FOR_GOOD: usize = usize::MAX;
        // The last node that reads each. With none, it is not computed.
        let mut last_use = vec![None; graph.len()];
        for term in inputs.iter().chain(outputs).copied().chain(guards.iter().copied().map(Term::Bool)) {
            term.map(|id| {
                last_use[id.0] = Some(FOR_GOOD);
                id
            });
        }
        for user in (0..graph.len()).rev() {
            if last_use[user].is_some() {
                graph.get(Id(user)).0.map(|id| {
                    last_use[id.0].get_or_insert(user);
                    id
                });
            }
        }

        let (mut constants, mut steps, mut registers) = (Vec::new(), Vec::new(), [0; 2]);
        let (mut register_of, mut free) = (vec![Id(0); graph.len()], [Vec::new(), Vec::new()]);
        for index in 0..graph.len() {
            if last_use[index].is_none() {
                continue;
            }
            let (node, width) = graph.get(Id(index));
            // These are filled before any step runs, so they share with nothing.
            let is_given = matches!(node, Node::Constant(_) | Node::Input(_));
            let to = if is_given { None } else { free[width as usize].pop() }.unwrap_or_else(|| {
                registers[width as usize] += 1;
                registers[width as usize] - 1
            });
            register_of[index] = Id(to);
            if is_given {
                last_use[index] = Some(FOR_GOOD);
            }
            let node = node.map(|id| {
                if last_use[id.0].take_if(|user| *user == index).is_some() {
                    free[graph.get(id).1 as usize].push(register_of[id.0].0);
                }
                register_of[id.0]
            });
            match node {
                Node::Input(_) => {}
                Node::Constant(_) => constants.push(Step { node, width, to }),
                _ => steps.push(Step { node, width, to }),
            }
        }
        let placed = |terms: &[Term]| terms.iter().map(|term| term.map(|id| register_of[id.0])).collect();
        let guards = guards.iter().map(|id| register_of[id.0]).collect();
        Program { constants, steps, registers, inputs: placed(inputs), outputs: placed(outputs), guards }
    }

    /// Of one row, in additions or so.
    pub(super) fn cost(&self) -> usize {
        let cost = |step: &Step| match step.node {
            Node::Unary(operation, _) => operation.cost(),
            Node::Binary(operation, ..) => operation.cost(),
            _ => 1,
        };
        self.steps.iter().map(cost).sum()
    }

    pub(super) fn machine(&self) -> Machine<'_> {
        let mut singles = vec![Register([0.0; LANES]); self.registers[Width::Single as usize]];
        let mut doubles = vec![Register([0.0; LANES]); self.registers[Width::Double as usize]];
        for step in &self.constants {
            match (step.node, step.width) {
                (Node::Constant(bits), Width::Single) => singles[step.to].0.fill(f64::from_bits(bits) as f32),
                (Node::Constant(bits), Width::Double) => doubles[step.to].0.fill(f64::from_bits(bits)),
                _ => {}
            }
        }
        Machine { program: self, singles, doubles }
    }
}

pub(super) struct Machine<'p> {
    program: &'p Program,
    singles: Vec<Register<f32>>,
    doubles: Vec<Register<f64>>,
}

impl<'p> Machine<'p> {
    pub(super) fn program(&self) -> &'p Program {
        self.program
    }

    pub(super) fn singles(&self, id: Id) -> &[f32; LANES] {
        &self.singles[id.0].0
    }

    pub(super) fn doubles(&self, id: Id) -> &[f64; LANES] {
        &self.doubles[id.0].0
    }

    /// The registers of an input, which are all different.
    pub(super) fn singles_mut<const N: usize>(&mut self, ids: [Id; N]) -> [&mut [f32; LANES]; N] {
        let registers = self.singles.get_disjoint_mut(ids.map(|id| id.0));
        registers.expect("each input has a register of its own").map(|register| &mut register.0)
    }

    pub(super) fn doubles_mut(&mut self, id: Id) -> &mut [f64; LANES] {
        &mut self.doubles[id.0].0
    }

    /// Computes the outputs. Returns the first of these rows that met a guard, and which guard that was.
    pub(super) fn run(&mut self, rows: usize) -> Option<(usize, usize)> {
        with_widest_vectors(
            #[inline(always)]
            || {
                for step in &self.program.steps {
                    match (step.node, step.width) {
                        (Node::Convert(a), Width::Single) => {
                            map(&mut self.singles[step.to], &self.doubles[a.0], |a| a as f32);
                        }
                        (Node::Convert(a), Width::Double) => {
                            map(&mut self.doubles[step.to], &self.singles[a.0], f64::from);
                        }
                        (_, Width::Single) => step.run(&mut self.singles),
                        (_, Width::Double) => step.run(&mut self.doubles),
                    }
                }
                let mut first: Option<(usize, usize)> = None;
                for (guard, id) in self.program.guards.iter().enumerate() {
                    let truths = &self.singles(*id)[..first.map_or(rows, |(row, _)| row)];
                    if truths.iter().fold(0, |any, truth| any | truth.to_bits()) != 0 {
                        first = truths.iter().position(|truth| *truth != 0.0).map(|row| (row, guard));
                    }
                }
                first
            },
        )
    }
}

/// Does `work`, which must be inlined, with AVX2 where the processor has it. Rust never fuses a product and a sum, so
/// the results are the same.
#[inline(always)]
pub(super) fn with_widest_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has it.
        return unsafe { with_avx2(work) };
    }
    work()
}

impl Step {
    #[inline(always)]
    fn run<T: Float>(&self, registers: &mut [Register<T>]) {
        let (before, rest) = registers.split_at_mut(self.to);
        let Some((to, after)) = rest.split_first_mut() else { return };
        let read = |Id(index)| before.get(index).unwrap_or_else(|| &after[index - before.len() - 1]);
        // Each operation that the processor has gets a loop of its own, which the compiler then vectorises.
        macro_rules! own_loops {
            ($operation:ident: $type:ident [$($name:ident)*], $run:expr) => {
                match $operation {
                    $($type::$name => {
                        let $operation = $type::$name;
                        $run
                    })*
                    _ => $run,
                }
            };
        }
        match self.node {
            Node::Unary(operation, a) => own_loops!(
                operation: Unary[Negate Not Abs Floor Ceil Round Sqrt],
                map(to, read(a), #[inline(always)] |a| operation.apply(a))
            ),
            Node::Binary(operation, a, b) => own_loops!(
                operation: Binary[Add Subtract Multiply Divide Less LessOrEqual Equal Min Max],
                zip(to, read(a), read(b), operation)
            ),
            Node::ProductThen(Binary::Add, a, b, c) => zip3(to, read(a), read(b), read(c), |a, b, c| a * b + c),
            Node::ProductThen(_, a, b, c) => zip3(to, read(a), read(b), read(c), |a, b, c| a * b - c),
            Node::Select(mask, a, b) => {
                zip3(to, read(mask), read(a), read(b), |mask, a, b| select_unpredictable(mask != T::zero(), a, b));
            }
            Node::Constant(_) | Node::Input(_) | Node::Convert(_) => {}
        }
    }
}

#[inline(always)]
fn map<A: Copy, T>(to: &mut Register<T>, a: &Register<A>, operation: impl Fn(A) -> T) {
    for lane in 0..LANES {
        to.0[lane] = operation(a.0[lane]);
    }
}

#[inline(always)]
fn zip<T: Float>(to: &mut Register<T>, a: &Register<T>, b: &Register<T>, operation: Binary) {
    for lane in 0..LANES {
        to.0[lane] = operation.apply(a.0[lane], b.0[lane]);
    }
}

#[inline(always)]
fn zip3<T: Copy>(
    to: &mut Register<T>,
    a: &Register<T>,
    b: &Register<T>,
    c: &Register<T>,
    operation: impl Fn(T, T, T) -> T,
) {
    for lane in 0..LANES {
        to.0[lane] = operation(a.0[lane], b.0[lane], c.0[lane]);
    }
}
