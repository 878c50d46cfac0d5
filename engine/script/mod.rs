//! Lua. This is the only folder that sees mlua.

pub mod api;
pub mod rewrite;
