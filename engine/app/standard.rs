//! The one list of the built-in systems.

use super::{net, settings};
use crate::core::state::Registry;
use crate::present::{particle, render};
use crate::systems::{
    animation, camera, debug_draw, environment, image, input, language, light, model, navigation, physics, sound,
    sprite, terrain, text, trail, ui,
};

impl Registry {
    /// All of the built-in systems, to which a game adds its own. Within a [`Phase`](crate::Phase), steps run in the
    /// order that they were added, so a game's come last.
    pub fn standard() -> Registry {
        let mut registry = Registry::new();
        let systems = [
            crate::core::state::register_players,
            crate::core::placement::register,
            crate::core::preload::register,
            crate::script::register,
            settings::register,
            net::register,
            // First, since it claims the input that is not for the game.
            ui::register,
            input::register,
            image::register,
            language::register,
            text::register,
            camera::register,
            environment::register,
            light::register,
            model::register,
            // Before physics, which then finds bodies where root motion has taken them.
            animation::register,
            terrain::register,
            // Before physics, which needs the shapes of tile maps back before it is restored.
            sprite::register,
            // Before physics, which then finds the agents where they have walked to.
            navigation::register,
            physics::register,
            trail::register,
            debug_draw::register,
            particle::register,
            sound::register,
            render::register,
        ];
        systems.into_iter().for_each(|register| register(&mut registry));
        registry
    }
}
