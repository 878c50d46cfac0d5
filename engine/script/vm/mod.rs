//! The only code that touches Luau's memory or its C interface. All that it hands out is safe to use.
//!
//! Luau has no interface for making a closure of a given function, for sharing a variable between closures, or for
//! rebuilding a suspended coroutine, and its interface to tables costs more than a snapshot can afford. So `layout`
//! mirrors its structures. `Cargo.toml` pins Luau's sources for that reason, and `tests` holds the layout.
//!
//! # Why this is sound
//! A [`Value`] is a bare pointer, which only the collector can make dangle. Values exist only within a *session*
//! ([`with_heap`], or a call of a [`function`]), which their lifetime `'h` stands for. Nothing here runs Lua or the
//! collector in a session, and the session's own code cannot either: it must be `Send`, and no handle of mlua is.
//! Whatever is written is first held to what Luau's interpreter takes for granted, or refused with a [`LayoutError`].
#![deny(clippy::undocumented_unsafe_blocks)]

mod bytecode;
pub(crate) mod calls;
pub(crate) mod cells;
mod closure;
mod failures;
mod heap;
#[cfg(not(target_os = "emscripten"))]
pub(crate) mod jit;
mod layout;
mod lines;
mod machine;
mod memory;
mod rows;
mod session;
mod site;
mod stepping;
mod table;
mod tasks;
#[cfg(test)]
mod tests;
mod thread;
mod writes;

pub(crate) use bytecode::{Bytecode, Instruction, Op};
pub(crate) use closure::{Cell, Function, Native, Prototype};
pub(crate) use heap::{Heap, LayoutError, Text, Value};
pub(crate) use lines::by_line;
pub(crate) use machine::{Image, Machine};
pub(crate) use rows::{Field, Wait};
pub(crate) use session::{Call, function, hide_weak_mode, with_heap};
pub(crate) use site::Site;
pub(crate) use stepping::{NextInstruction, OpenCall, stop_lines};
pub(crate) use table::Table;
pub(crate) use thread::{Frame, LuaFrame, Status, Thread};
pub(crate) use writes::Writes;

/// mlua turns these flags on only in a build with the JIT. They change the compiled code, whose positions are in saves
/// and in the hash, so a build without it needs them too.
fn new_lua(libraries: mlua::StdLib) -> mlua::Lua {
    const FLAGS: [&str; 5] =
        ["LuauCallFeedback", "LuauEmitCallFeedback", "LuauCIProto", "LuauPromoteProto", "LuauVirtualBcBuilder"];
    static SET: std::sync::Once = std::sync::Once::new();
    SET.call_once(|| FLAGS.iter().for_each(|flag| _ = mlua::Lua::set_fflag(flag, true)));
    mlua::Lua::new_with(libraries, mlua::LuaOptions::default()).expect("these libraries are safe")
}
