//! Compiles a chunk to machine code, which must give the same bits as the interpreter.

use std::sync::LazyLock;

use mlua::{Function, Lua, ffi};

use super::bytecode::{Instruction, Op, decode};
use super::{LayoutError, Prototype, Value, layout, with_heap};

/// `math.lerp` and `vector.lerp`, as `Bytecode.h` numbers them. The JIT fuses their product and sum where the
/// processor can, and so rounds once where the interpreter rounds twice.
const FUSED: [u8; 2] = [89, 90];
/// `vector.dot`, to which the JIT adds a zero: that loses the sign of a zero, which a square does not have.
const DOT: u8 = 81;
/// One of the 64 numbers past its last function that `luauF_table` keeps, for which the ordinary call is made.
const NO_BUILTIN: u8 = 170;
/// A prototype's flags: it is left to the interpreter, and it has `@native`.
const COLD: u8 = 1 << 1;
const NATIVE: u8 = 1 << 2;
/// `LBC_TYPE_VECTOR`.
const VECTOR_TYPE: u8 = 8;

static IS_ON: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: this only asks the processor what it can do.
    std::env::var_os("TALLOW_JIT").is_none_or(|it| it != "0") && unsafe { ffi::luau_codegen_supported() } != 0
});

pub(crate) fn compile(lua: &Lua, chunk: &Function) -> mlua::Result<()> {
    if !*IS_ON {
        return Ok(());
    }
    with_heap(lua, chunk, |call| {
        let chunk =
            call.argument(0).function().and_then(super::Function::prototype).ok_or(LayoutError("a function"))?;
        let mut hidden = Vec::new();
        // SAFETY: the chunk is on the stack, and keeps its code alive. The JIT runs neither Lua nor the collector. Each
        // byte that is changed is the operand A of an instruction or a prototype's flags, and is put back, since saves
        // go by the code's hash.
        unsafe {
            for prototype in chunk.family() {
                let raw = prototype.0;
                let code = decode(layout::slice((*raw).code, (*raw).code_length));
                for it in code.iter().filter(|it| is_inexact_call(**it)) {
                    let operand = (*raw).code.add(it.at as usize).cast::<u8>().cast_mut().add(1);
                    hidden.push((operand, operand.replace(NO_BUILTIN)));
                }
                if may_floor_divide_vectors(prototype, &code, layout::slice((*raw).types, (*raw).types_size)) {
                    let flags = &raw mut (*raw).flags;
                    hidden.push((flags, flags.replace(*flags & !NATIVE | COLD)));
                }
            }
            ffi::luau_codegen_compile(call.heap.0.cast(), 1);
            hidden.into_iter().for_each(|(place, byte)| place.write(byte));
        }
        Ok(())
    })
}

fn is_fast_call(it: Instruction) -> bool {
    matches!(it.op, Op::FastCall | Op::FastCall1 | Op::FastCall2 | Op::FastCall2K | Op::FastCall3)
}

fn is_inexact_call(it: Instruction) -> bool {
    let is_square = it.op == Op::FastCall2 && u32::from(it.b) == it.aux;
    is_fast_call(it) && (FUSED.contains(&it.a) || (it.a == DOT && !is_square))
}

/// Where the JIT knows that `//` has a vector, it divides singles, and the interpreter doubles: `v // 0.1` then often
/// differs by one. It can know only from an annotation, a constant, or a function of the `vector` library.
fn may_floor_divide_vectors(prototype: Prototype, code: &[Instruction], types: &[u8]) -> bool {
    // As in `position.x // 16`.
    let gives_number = |it: &Instruction| match prototype.constant(it.aux as usize) {
        Value::Text(name) if it.op == Op::GetTableKs => matches!(name.bytes(), b"x" | b"y" | b"z"),
        _ => false,
    };
    let may_be_of_vector = |(place, it): (usize, &Instruction)| match it.op {
        Op::IDivK => !code[..place].last().is_some_and(|before| before.a == it.b && gives_number(before)),
        op => op == Op::IDiv,
    };
    let shows_vector = |it: &Instruction| match it.op {
        Op::LoadK => prototype.constant(it.d() as usize).vector().is_some(),
        Op::LoadKx => prototype.constant(it.aux as usize).vector().is_some(),
        _ => is_fast_call(*it) && matches!(it.a, 54 | 78..=90),
    };
    code.iter().enumerate().any(may_be_of_vector)
        && (annotates_vector(types) == Some(true) || code.iter().any(shows_vector))
}

/// Reads what `loadBytecodeTypeInfo` does: three counts, the types of the parameters and upvalues, and then each local's
/// type, register and scope.
fn annotates_vector(types: &[u8]) -> Option<bool> {
    let is_vector = |of: &u8| of & 0x7f == VECTOR_TYPE;
    let ([signature, upvalues, locals], rest): ([usize; 3], _) = postcard::take_from_bytes(types).ok()?;
    let (outer, mut rest) = rest.split_at_checked(signature + upvalues)?;
    let mut has_one = outer.iter().skip(signature.min(2)).any(is_vector);
    for _ in 0..locals {
        let local: (u8, u8, u32, u32);
        (local, rest) = postcard::take_from_bytes(rest).ok()?;
        has_one |= is_vector(&local.0);
    }
    Some(has_one)
}
