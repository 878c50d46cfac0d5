//! A copy of one function's compiled code, and what each of its instructions reads and writes (`Bytecode.h`).

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use mlua::ffi;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::layout::{self, RawText, RawValue};
use super::site::{MARKED_CALLS, Registers};
use super::{Prototype, Site, Value};

/// Opcodes, by Luau's names.
#[rustfmt::skip]
#[allow(dead_code, reason = "the list is whole, so that the numbers come out right")]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(u8)]
pub(crate) enum Op {
    Nop, Break, LoadNil, LoadB, LoadN, LoadK, Move, GetGlobal, SetGlobal, GetUpval, SetUpval, CloseUpvals, GetImport,
    GetTable, SetTable, GetTableKs, SetTableKs, GetTableN, SetTableN, NewClosure, NameCall, Call, Return, Jump,
    JumpBack, JumpIf, JumpIfNot, JumpIfEq, JumpIfLe, JumpIfLt, JumpIfNotEq, JumpIfNotLe, JumpIfNotLt, Add, Sub, Mul,
    Div, Mod, Pow, AddK, SubK, MulK, DivK, ModK, PowK, And, Or, AndK, OrK, Concat, Not, Minus, Length, NewTable,
    DupTable, SetList, ForNPrep, ForNLoop, ForGLoop, ForGPrepINext, FastCall3, ForGPrepNext, NativeCall, GetVarargs,
    DupClosure, PrepVarargs, LoadKx, JumpX, FastCall, Coverage, Capture, SubRk, DivRk, FastCall1, FastCall2,
    FastCall2K, ForGPrep, JumpXEqKNil, JumpXEqKB, JumpXEqKN, JumpXEqKS, IDiv, IDivK, GetUdataKs, SetUdataKs,
    NameCallUdata, NewClassMember, CallFb,
}

/// The operand A of [`Op::Capture`].
pub(super) const BY_REFERENCE: u8 = 1;
const FROM_UPVALUE: u8 = 2;

#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    /// In words from the function's start.
    pub at: u32,
    pub op: Op,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    /// The second word, where there is one.
    pub aux: u32,
    /// For a list of values that is as long as a call or `...` makes it: where that one's values start.
    open_end: u8,
}

impl Instruction {
    pub(crate) fn d(self) -> i32 {
        i16::from_le_bytes([self.b, self.c]).into()
    }

    pub(crate) fn end(self) -> u32 {
        use Op::*;
        #[rustfmt::skip]
        let has_aux = (JumpIfEq..=JumpIfNotLt).contains(&self.op) || (JumpXEqKNil..=JumpXEqKS).contains(&self.op)
            || matches!(self.op, GetGlobal | SetGlobal | GetImport | GetTableKs | SetTableKs | NameCall | NewTable
                | SetList | ForGLoop | LoadKx | FastCall2 | FastCall2K | FastCall3 | CallFb);
        self.at + 1 + u32::from(has_aux)
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self.op, Op::Call | Op::CallFb)
    }

    /// Where it may jump. A fast call is left out: the ordinary call that follows it does the same.
    pub(crate) fn target(self) -> Option<u32> {
        use Op::*;
        let offset = match self.op {
            LoadB => self.c.into(),
            JumpX => i32::from_le_bytes([0, self.a, self.b, self.c]) >> 8,
            ForNPrep | ForNLoop | ForGLoop | ForGPrep | ForGPrepNext | ForGPrepINext => self.d(),
            op if (Jump..=JumpIfNotLt).contains(&op) || (JumpXEqKNil..=JumpXEqKS).contains(&op) => self.d(),
            _ => return None,
        };
        Some((self.at + 1).wrapping_add_signed(offset))
    }

    pub(crate) fn falls_through(self) -> bool {
        use Op::*;
        !matches!(self.op, Return | Jump | JumpBack | JumpX | LoadB | ForGPrep | ForGPrepNext | ForGPrepINext)
    }

    /// The registers that it writes, if they start at its operand A, as all but a loop's own do.
    pub(crate) fn written(self) -> impl Iterator<Item = u8> {
        let (_, written) = self.effect();
        (self.a..=u8::MAX).take_while(move |register| written.has(*register))
    }

    /// The registers that it reads, and those that it then writes.
    pub(crate) fn effect(self) -> (Registers, Registers) {
        use Op::*;
        let [a, b, c] = [self.a, self.b, self.c].map(usize::from);
        let (one, none) = (|register: usize| Registers::of(register..register + 1), Registers::default());
        let list = |start: usize, count: usize| {
            Registers::of(if count == 0 { start..self.open_end.into() } else { start..start + count - 1 })
        };
        match self.op {
            LoadNil | LoadB | LoadN | LoadK | LoadKx | GetGlobal | GetUpval | GetImport => (none, one(a)),
            NewClosure | DupClosure | NewTable | DupTable => (none, one(a)),
            Move | GetTableKs | GetTableN | Not | Minus | Length | AndK | OrK | IDivK => (one(b), one(a)),
            AddK | SubK | MulK | DivK | ModK | PowK => (one(b), one(a)),
            GetTable | Add | Sub | Mul | Div | Mod | Pow | IDiv | And | Or => (one(b) | one(c), one(a)),
            SubRk | DivRk => (one(c), one(a)),
            Concat => (Registers::of(b..c + 1), one(a)),
            SetGlobal | SetUpval | JumpIf | JumpIfNot => (one(a), none),
            JumpXEqKNil | JumpXEqKB | JumpXEqKN | JumpXEqKS => (one(a), none),
            JumpIfEq | JumpIfLe | JumpIfLt | JumpIfNotEq | JumpIfNotLe | JumpIfNotLt => {
                (one(a) | one(self.aux as usize), none)
            }
            SetTable => (one(a) | one(b) | one(c), none),
            SetTableKs | SetTableN => (one(a) | one(b), none),
            SetList => (one(a) | list(b, c), none),
            NameCall => (one(b), Registers::of(a..a + 2)),
            Call | CallFb => (one(a) | list(a + 1, b), Registers::of(a..256)),
            Return => (list(a, b), none),
            GetVarargs => (none, if b == 0 { none } else { list(a, b) }),
            ForNPrep | ForNLoop | ForGPrep | ForGPrepNext | ForGPrepINext => (Registers::of(a..a + 3), none),
            ForGLoop => (Registers::of(a..a + 3), Registers::of(a + 3..256)),
            Capture if self.a != FROM_UPVALUE => (one(b), none),
            _ => (none, none),
        }
    }
}

pub(crate) struct Upvalue {
    pub name: String,
    /// Whether anything assigns it.
    pub is_cell: bool,
    /// False for a constant that the compiler has written into the code.
    pub is_used: bool,
}

pub(super) struct Local {
    pub name: String,
    pub register: u8,
    /// The instructions at which it is in scope.
    pub scope: Range<u32>,
}

pub(crate) struct Bytecode {
    /// The prototype's address and serial number.
    identity: (usize, u32),
    index: usize,
    digest: u64,
    upvalues: Vec<Upvalue>,
    pub(super) instructions: Vec<Instruction>,
    /// In the order declared.
    pub(super) locals: Vec<Local>,
    /// The constants that name one of [`MARKED_CALLS`].
    pub(super) markers: Vec<u32>,
    /// What each instruction, or one after it, can read.
    pub(super) live: OnceLock<Vec<Registers>>,
    pub(super) stops: OnceLock<Vec<u32>>,
    pub(super) sites: Mutex<FxHashMap<u32, Arc<Site>>>,
}

impl Bytecode {
    /// The code of all the functions of a chunk that has not run yet: running rewrites hints in it.
    pub(crate) fn of_chunk(chunk: Prototype) -> Vec<Bytecode> {
        let (mut all, mut pending) = (Vec::new(), vec![(chunk, Vec::new())]);
        while let Some((prototype, cells)) = pending.pop() {
            let code = Bytecode::read(prototype, &cells);
            let mut children = Vec::from_iter(prototype.children().map(|child| (child, Vec::new())));
            for (place, made) in code.instructions.iter().enumerate().filter(|(_, it)| it.op == Op::NewClosure) {
                let captures = code.instructions[place + 1..].iter().take_while(|it| it.op == Op::Capture);
                let is_cell = |it: &Instruction| {
                    it.a == BY_REFERENCE || (it.a == FROM_UPVALUE && code.upvalues[usize::from(it.b)].is_cell)
                };
                children[made.d() as usize].1 = captures.map(is_cell).collect();
            }
            pending.extend(children);
            all.push(code);
        }
        all
    }

    fn read(prototype: Prototype, cells: &[bool]) -> Bytecode {
        // SAFETY: the prototype is alive for the session, with the arrays that it counts.
        let (raw, words, constants, locals, names) = unsafe {
            let raw = &*prototype.0;
            let words = layout::slice(raw.code, raw.code_length);
            let constants = layout::slice(raw.constants, raw.constant_count);
            let names = layout::slice(raw.upvalue_names, raw.upvalue_name_count);
            (raw, words, constants, layout::slice(raw.locals, raw.local_count), names)
        };
        // SAFETY: these are all values that the prototype holds.
        let bytes =
            |value: RawValue| if let Value::Text(it) = unsafe { Value::read(value) } { it.bytes() } else { &[] };
        let name = |text: *mut RawText| String::from_utf8_lossy(bytes(RawValue::of(text, ffi::LUA_TSTRING))).into();

        let instructions = decode(words);
        let mut upvalues = Vec::from_iter((0..raw.upvalue_count.into()).map(|index: usize| Upvalue {
            name: names.get(index).map_or(String::new(), |text| name(*text)),
            is_cell: cells.get(index) == Some(&true),
            is_used: false,
        }));
        for it in &instructions {
            if matches!(it.op, Op::GetUpval | Op::SetUpval) || (it.op == Op::Capture && it.a == FROM_UPVALUE) {
                upvalues[usize::from(it.b)].is_used = true;
            }
        }
        let scoped = |it: &layout::RawLocal| Local {
            name: name(it.name),
            register: it.register,
            scope: it.start as u32..it.end as u32,
        };
        let mut locals = Vec::from_iter(locals.iter().map(scoped));
        locals.sort_by_key(|local| (local.scope.start, local.register));
        let is_marker = |value: &RawValue| MARKED_CALLS.iter().any(|marker| marker.as_bytes() == bytes(*value));
        Bytecode {
            identity: (prototype.0.addr(), raw.serial),
            index: prototype.index(),
            digest: xxh3_64(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))),
            upvalues,
            instructions,
            locals,
            markers: (0..).zip(constants).filter(|(_, value)| is_marker(value)).map(|(index, _)| index).collect(),
            live: OnceLock::new(),
            stops: OnceLock::new(),
            sites: Mutex::default(),
        }
    }

    pub(super) fn is_of(&self, prototype: Prototype) -> bool {
        // SAFETY: the prototype is alive for the session.
        self.identity == (prototype.0.addr(), unsafe { (*prototype.0).serial })
    }

    /// As [`Prototype::index`].
    pub(crate) fn index(&self) -> usize {
        self.index
    }

    /// Where this is the same, a suspended call means the same by its place and its registers.
    pub(crate) fn digest(&self) -> u64 {
        self.digest
    }

    pub(crate) fn upvalues(&self) -> &[Upvalue] {
        &self.upvalues
    }
}

pub(super) fn decode(words: &[u32]) -> Vec<Instruction> {
    let (mut instructions, mut at, mut open_end) = (Vec::new(), 0, 0);
    while (at as usize) < words.len() {
        let instruction @ Instruction { op, a, b, c, .. } = Instruction { open_end, ..decode_one(words, at) };
        if (instruction.is_call() && c == 0) || (op == Op::GetVarargs && b == 0) {
            open_end = a;
        }
        at = instruction.end();
        instructions.push(instruction);
    }
    instructions
}

pub(super) fn decode_one(words: &[u32], at: u32) -> Instruction {
    let [op, a, b, c] = words[at as usize].to_le_bytes();
    assert!(op <= Op::CallFb as u8, "Luau's compiler wrote the unknown opcode {op}");
    // SAFETY: the variants are numbered from 0, without gaps, up to that one.
    let op = unsafe { std::mem::transmute::<u8, Op>(op) };
    Instruction { at, op, a, b, c, aux: words.get(at as usize + 1).copied().unwrap_or(0), open_end: 0 }
}
