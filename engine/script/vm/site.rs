//! What a function's registers mean at a place where it can be suspended.
//!
//! Only some of them mean anything. The rest hold what earlier code left there, which depends on the collector and on
//! whether the function ran as machine code, so they are neither saved nor hashed.

use std::ops::{BitOr, Range};
use std::sync::{Arc, PoisonError};

use super::Bytecode;
use super::bytecode::{BY_REFERENCE, Instruction, Op};

/// The globals whose calls can be found again in compiled code, by the whole number that is their first argument.
/// Whatever that argument reads is kept while the call lasts.
pub(crate) const MARKED_CALLS: [&str; 4] = ["__tallow_wait", "__tallow_wait_for", "__tallow_pcall", "__tallow_xpcall"];

/// A set of registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Registers([u128; 2]);

impl Registers {
    pub(super) fn of(range: Range<usize>) -> Registers {
        let below = |end: usize| [0, 128].map(|first| !u128::MAX.unbounded_shl(end.saturating_sub(first) as u32));
        Registers(below(range.end)).without(Registers(below(range.start)))
    }

    fn without(self, other: Registers) -> Registers {
        Registers([0, 1].map(|half| self.0[half] & !other.0[half]))
    }

    pub(crate) fn has(self, register: u8) -> bool {
        self.0[usize::from(register / 128)] >> (register % 128) & 1 != 0
    }
}

impl BitOr for Registers {
    type Output = Registers;

    fn bitor(self, other: Registers) -> Registers {
        Registers([0, 1].map(|half| self.0[half] | other.0[half]))
    }
}

impl FromIterator<u8> for Registers {
    fn from_iter<I: IntoIterator<Item = u8>>(registers: I) -> Registers {
        let one = |register: u8| Registers::of(register.into()..usize::from(register) + 1);
        registers.into_iter().map(one).fold(Registers::default(), BitOr::bitor)
    }
}

/// A `for` whose three registers start at `base`: its limit, step and index, or its function, state and control.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub base: u8,
    pub is_numeric: bool,
}

pub(crate) struct Site {
    /// The instruction to go on from.
    pub pc: u32,
    /// The number of a call of one of [`MARKED_CALLS`].
    pub mark: Option<u32>,
    /// The registers that mean something, in order.
    pub kept: Vec<u8>,
    /// Those that the rest of the function can read.
    pub needed: Registers,
    /// The locals that closures can share.
    pub shared: Registers,
    /// The locals in scope, in the order declared. Two that are never assigned may have one register.
    pub locals: Vec<(String, u8)>,
    /// Outermost first.
    pub loops: Vec<Loop>,
    /// The tables whose constructors are not over.
    pub(super) unfinished: Registers,
    /// The register of the function that is being called.
    pub(super) callee: u8,
    /// How many results it is to give, or -1 for all.
    pub(super) results: i32,
    /// Whether it is being called for the next round of a `for`.
    pub(super) is_iterator: bool,
}

impl Bytecode {
    /// The call that goes on from this instruction, if there is one.
    pub(crate) fn site(&self, pc: u32) -> Option<Arc<Site>> {
        let mut sites = self.sites.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = sites.get(&pc) {
            return Some(known.clone());
        }
        let place = self.instructions.partition_point(|it| it.at < pc).checked_sub(1)?;
        let site = Arc::new(self.analyse(place)?);
        sites.insert(pc, site.clone());
        Some(site)
    }

    /// The marked call with this number, unless the compiler found that it is never reached.
    pub(crate) fn marked_site(&self, mark: u32) -> Option<Arc<Site>> {
        let starts = (0..self.instructions.len()).filter(|start| self.marked_at(*start) == Some(mark));
        let call = starts.filter_map(|start| self.call_of(start)).next()?;
        self.site(self.instructions[call].end())
    }

    /// The number of the marked call whose function this instruction fetches.
    fn marked_at(&self, start: usize) -> Option<u32> {
        let fetch = self.instructions[start];
        let constant = match fetch.op {
            Op::GetImport if fetch.aux >> 30 == 1 => fetch.aux >> 20 & 1023,
            Op::GetGlobal => fetch.aux,
            _ => return None,
        };
        let mut rest = self.markers.contains(&constant).then(|| self.instructions[start..].iter())?;
        rest.find(|it| it.op == Op::LoadN && Some(it.a) == fetch.a.checked_add(1)).map(|it| it.d() as u32)
    }

    fn call_of(&self, start: usize) -> Option<usize> {
        let callee = self.instructions[start].a;
        (start..self.instructions.len())
            .find(|at| self.instructions[*at].is_call() && self.instructions[*at].a == callee)
    }

    fn analyse(&self, place: usize) -> Option<Site> {
        let (call, earlier) = (self.instructions[place], &self.instructions[..place]);
        let (pc, callee, results) = match call.op {
            _ if call.is_call() => (call.end(), call.a, i32::from(call.c) - 1),
            Op::ForGLoop => (call.at + 1, call.a + 3, i32::from(call.aux as u8)),
            _ => return None,
        };
        let live = self.live.get_or_init(|| self.liveness());
        let needed = self.live_after(live, place).without(Registers::of(callee.into()..256));

        let locals =
            Vec::from_iter(self.locals.iter().filter(|it| it.scope.contains(&call.at) && it.register < callee));
        let captures =
            Vec::from_iter(self.instructions.iter().filter(|it| it.op == Op::Capture && it.a == BY_REFERENCE));
        let is_shared = |local: &&&super::bytecode::Local| {
            captures.iter().any(|capture| capture.b == local.register && local.scope.contains(&capture.at))
        };
        let shared: Registers = locals.iter().filter(is_shared).map(|local| local.register).collect();

        let fetch = earlier.iter().rposition(|it| it.effect().1.has(callee)).filter(|_| call.is_call());
        let mark = fetch.and_then(|start| self.marked_at(start));
        let spare = fetch.filter(|_| mark.is_some()).map_or(Registers::default(), |start| live[start]);
        let kept = needed | shared | locals.iter().map(|it| it.register).filter(|it| spare.has(*it)).collect();

        let around = |it: &Instruction| match it.op {
            Op::ForNPrep if call.at < it.target()? => Some(Loop { base: it.a, is_numeric: true }),
            Op::ForGPrep | Op::ForGPrepNext | Op::ForGPrepINext if call.at <= it.target()? => {
                Some(Loop { base: it.a, is_numeric: false })
            }
            _ => None,
        };
        let (mut made, mut unfinished) = (Registers::default(), Registers::default());
        for it in &self.instructions[place..] {
            match it.op {
                Op::NewTable => made = made | Registers::from_iter([it.a]),
                Op::SetList if !made.has(it.a) => unfinished = unfinished | Registers::from_iter([it.a]),
                _ => {}
            }
        }
        Some(Site {
            pc,
            mark,
            kept: (0..callee).filter(|register| kept.has(*register)).collect(),
            needed,
            shared,
            locals: locals.iter().map(|local| (local.name.clone(), local.register)).collect(),
            loops: earlier.iter().filter_map(around).collect(),
            unfinished,
            callee,
            results,
            is_iterator: call.op == Op::ForGLoop,
        })
    }

    fn live_after(&self, live: &[Registers], place: usize) -> Registers {
        let instruction = self.instructions[place];
        let target = instruction.target().map(|target| self.instructions.partition_point(|it| it.at < target));
        let next = instruction.falls_through().then_some(place + 1).into_iter().chain(target);
        next.filter_map(|place| live.get(place).copied()).fold(Registers::default(), BitOr::bitor)
    }

    fn liveness(&self) -> Vec<Registers> {
        let (mut live, mut has_grown) = (vec![Registers::default(); self.instructions.len()], true);
        while std::mem::take(&mut has_grown) {
            for place in (0..live.len()).rev() {
                let (read, written) = self.instructions[place].effect();
                let now = read | self.live_after(&live, place).without(written);
                has_grown |= std::mem::replace(&mut live[place], now) != now;
            }
        }
        live
    }
}
