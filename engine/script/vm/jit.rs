//! Compiles a chunk to machine code, which must give the same bits as the interpreter.

use std::sync::LazyLock;

use mlua::{Function, Lua, ffi};

use super::bytecode::{Op, decode};
use super::{LayoutError, layout, with_heap};

/// `math.lerp` and `vector.lerp`, as `Bytecode.h` numbers them. The JIT fuses their product and sum where the
/// processor can, and so rounds once where the interpreter rounds twice.
const FUSED: [u8; 2] = [89, 90];
/// One of the 64 numbers past its last function that `luauF_table` keeps, for which the ordinary call is made.
const NO_BUILTIN: u8 = 170;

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
        // byte that is changed is the operand A of an instruction, and is put back, since saves go by the code's hash.
        unsafe {
            for raw in chunk.family().iter().map(|prototype| &*prototype.0) {
                let calls = decode(layout::slice(raw.code, raw.code_length)).into_iter();
                for it in calls.filter(|it| matches!(it.op, Op::FastCall | Op::FastCall3) && FUSED.contains(&it.a)) {
                    let operand = raw.code.add(it.at as usize).cast::<u8>().cast_mut().add(1);
                    hidden.push((operand, operand.replace(NO_BUILTIN)));
                }
            }
            ffi::luau_codegen_compile(call.heap.0.cast(), 1);
            hidden.into_iter().for_each(|(operand, builtin)| operand.write(builtin));
        }
        Ok(())
    })
}
