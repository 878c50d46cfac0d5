//! What the engine's own program and tests use beyond the public API. Any release may change or remove it.

pub use crate::tools::cli::main_with_game;

pub mod audio {
    pub use crate::present::audio::{Audio, Devices, Feed, MAX_VOICES};
}

pub mod camera {
    pub use crate::systems::camera::{Camera, Projection, main_camera};
}

pub mod editor {
    pub use crate::tools::editor::Editor;
}

pub mod export {
    pub use crate::tools::export::STAMP;
}

pub mod game {
    pub use crate::app::game::{CheckReport, TestOptions, check, run_tests};
}

pub mod input {
    pub use crate::systems::input::Controls;
}

pub mod light {
    pub use crate::systems::light::{Channel, Effect, LightState, ScriptedLight, light_state};
}

pub mod model {
    pub use crate::systems::animation::Animation;
    pub use crate::systems::model::{Material, Mesh, Model, Shape};
}

pub mod navigation {
    pub use crate::systems::navigation::{NavAgent, Navigation};
}

pub mod net {
    pub use crate::app::net::datagram::{Body, Datagram, LinkId, Room, Verdict};
    pub use crate::app::net::handshake::{Challenge, Greeting};
    pub use crate::app::net::link::{End, Link};
    pub use crate::app::net::message::{BUILD, ToHost};
    #[cfg(not(target_os = "emscripten"))]
    pub use crate::app::net::relay::{Endpoint, Relay, Rooms};
}

pub mod overlay {
    pub use crate::systems::overlay::Overlay;
}

pub mod pack {
    pub use crate::core::pack::{BuiltInGame, Disk, File, Sources, Stack};
}

pub mod particle {
    pub use crate::present::particle::{
        Collision, Command, Create, Particle, ParticleSettings, ParticleType, Particles, Range, Turn,
    };
}

pub mod physics {
    pub use crate::systems::physics::Physics;
}

pub mod play {
    pub use crate::app::play::WindowEditor;
}

pub mod reference {
    pub use crate::tools::reference::files;
}

pub mod render {
    pub use crate::present::render::{Frame, Pass, Statistics};
}

pub mod rewrite {
    pub use crate::script::rewrite::{
        Chunk, Context, LineDiagnostic, LiteralCall, Outline, Wait, check_limits, lint, match_contexts, rewrite,
    };
}

pub mod save {
    pub use crate::app::save::slot_path;
}

pub mod script {
    pub use crate::script::type_definitions;
}

pub mod settings {
    pub use crate::app::settings::Settings;
}

pub mod simulation {
    pub use crate::simulation::{Snapshot, Step};
}

pub mod sound {
    pub use crate::systems::sound::{Clip, Command};
}

pub mod sprite {
    pub use crate::systems::sprite::{FrameName, Sheet, Sprite, TileMap};
}

pub mod state {
    pub use crate::core::state::Form;
}

pub mod window {
    pub use crate::app::window::{Cursor, Event, WindowRequests, pending_look};
}

pub mod ui {
    pub use crate::systems::ui::kept_layout;
}
