//! Rewrites Lua source as it loads.
