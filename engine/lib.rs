//! Tallow is a data-driven game engine in which all state is data: any moment can be saved, replayed or rewound, and
//! an edit lands in the running game.
//!
//! Games are written in Lua and TOML, and need only the `tallow` program. This crate is for a game that also has Rust
//! of its own. It adds its systems to the [`Registry`], and passes that to [`main`] to get the whole command, or to
//! [`game::Game`] to play with no window, as here:
//!
//! ```
//! use tallow::game::{Game, Layout, Options};
//! use tallow::world::Component;
//! use tallow::{Phase, Registry};
//!
//! tallow::record! {
//!     /// Burns down.
//!     struct Fuse {
//!         /// Seconds left.
//!         left: f64 = 3.0 => 0.0..,
//!     }
//! }
//!
//! impl Component for Fuse {
//!     const NAME: &'static str = "fuse";
//! }
//!
//! let mut registry = Registry::standard();
//! registry.add_component::<Fuse>();
//! registry.add_step(Phase::Animation, |state| {
//!     for fuse in state.world.query_mut::<&mut Fuse>() {
//!         fuse.left = (fuse.left - state.dt).max(0.0);
//!     }
//! });
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::create_dir(folder.path().join("scenes"))?;
//! std::fs::write(folder.path().join("pack.toml"), "name = 'fuses'\ntick_rate = 64")?;
//! std::fs::write(folder.path().join("scenes/main.toml"), "[entities.bomb]\nfuse = { left = 2 }")?;
//!
//! let layout = Layout::of(folder.path());
//! let mut game = Game::open(Options { registry: registry.into(), layout, history: true, ..Options::default() })?;
//! (0..64).for_each(|_| game.tick(Default::default()));
//! assert_eq!(game.evaluate("world.find('bomb').fuse.left")?, "1");
//! game.seek(32);
//! assert_eq!(game.evaluate("world.find('bomb').fuse.left")?, "1.5");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The manual's page `docs/rust.md` goes through a whole system, and `docs/architecture.md` describes the layers.

#![deny(missing_docs)]
#![warn(unreachable_pub)]

// The layers, from the bottom up. Each uses only those before it.
mod core;

mod script;

mod simulation;

mod systems;

mod present;

mod app;

mod tools;

#[doc(hidden)]
pub mod internal;

/// The allocator of the `tallow` program. It takes memory in huge pages, without which large crowds run slower.
#[cfg(not(target_os = "emscripten"))]
pub use mimalloc::MiMalloc as Allocator;
/// The allocator of the `tallow` program.
#[cfg(target_os = "emscripten")]
pub use std::alloc::System as Allocator;
pub use {glam, hecs};

pub use crate::core::random::Random;
pub use crate::core::state::{Phase, Registry, State};
pub use crate::tools::cli::main;

/// Plain values, the types that convert to and from them, and errors.
pub mod data {
    pub use crate::core::data::{
        Color, Data, DataError, Diagnostic, Digest, Entity, Field, Kind, Location, Record, RecordKind, Rule, Severity,
        Table, Value, Word, one_of,
    };
}

/// What is decoded from the packs' files, and reloads with them.
pub mod asset {
    pub use crate::core::asset::{Asset, Assets, Loader, Ref};
    pub use crate::systems::image::Image;
}

/// Entities, their transforms and their components.
pub mod world {
    pub use crate::core::world::{Component, Node, Pose, Rotation, Tracking, Transform, World};
}

/// What a system passes to the [`Registry`], and how it speaks to scripts.
pub mod system {
    pub use crate::core::content::{BlueprintCheck, Parts};
    pub use crate::core::state::{
        Api, Arguments, AssetCheck, Audit, Binding, Event, QueueLimit, Quota, SavedSystem, Signal, SystemState,
        Systems, Tick, WorldCheck,
    };
}

/// What the player does in a tick.
pub mod input {
    pub use crate::core::input::{Change, Control, Input, Player, Seat};
}

/// Bodies, and the questions that can be asked of them.
pub mod physics {
    pub use crate::systems::physics::{Body, Character, Filter, Hit, Push, push, raycast};
}

/// Render passes, and a renderer to take pictures with.
pub mod render {
    pub use crate::present::render::{Blend, PassContext, PassPoint, RenderPass, Renderer, Shader, Uniform};
    pub use crate::systems::camera::Camera;
}

/// Playing a game from Rust, as a test does.
pub mod game {
    pub use crate::app::game::{Cause, Entry, Game, GuestStatistics, LastWrite, Log, Network, Options, Role};
    pub use crate::app::net::{Code, Line};
    pub use crate::app::play::capture;
    pub use crate::core::pack::Layout;
    pub use crate::simulation::Start;
}
