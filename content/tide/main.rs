//! A game with Rust of its own: `cargo run --example tide -- run content/tide`.

use tallow::render::{Blend, PassContext, PassPoint, RenderPass, Shader};
use tallow::world::{Component, Transform};
use tallow::{Phase, Registry, State, data::Entity, record};

record! {
    /// Floats on the tide.
    pub struct Buoy {
        /// Metres from the water up to the entity.
        height: f32 = 0.0 => -10.0..=10.0,
    }
}

impl Component for Buoy {
    const NAME: &'static str = "buoy";
}

record! {
    /// The height of the water, and the height that it is moving to.
    struct Tide {
        level: f32 = 0.0,
        goal: f32 = 0.0,
    }
}

/// Adds all of the system to the engine.
pub fn register(registry: &mut Registry) {
    registry.add_component::<Buoy>();
    registry.add_state::<Tide>("tide");
    registry.add_step(Phase::Animation, step);
    registry.add_render_pass::<Water>();
    let api = registry.api();
    api.property("tide.level", "The height of the water.", |state| state.systems.get::<Tide>().level);
    api.function("tide.move_to", "Moves the water to a height, at 0.5 m a second.", ["level"], |state, (level,)| {
        state.systems.get_mut::<Tide>().goal = level;
        Ok(())
    });
}

fn step(state: &mut State) {
    let (tide, most) = (state.systems.get_mut::<Tide>(), 0.5 * state.dt as f32);
    tide.level += (tide.goal - tide.level).clamp(-most, most);
    let buoys = Vec::from_iter(state.world.query::<(&Entity, &Buoy)>().iter().map(|(it, buoy)| (*it, buoy.height)));
    for (entity, height) in buoys {
        let own = state.world.transform(entity);
        state.world.set_transform(entity, Transform { position: own.position.with_y(tide.level + height), ..own });
    }
}

#[derive(Default)]
struct Water;

impl RenderPass for Water {
    const POINT: PassPoint = PassPoint::AfterTransparent;

    fn draw(&mut self, context: &mut PassContext) {
        context.use_shader(&Shader { name: "water.glsl", source: include_str!("water.glsl") }, &[]);
        context.set("u_level", context.state().systems.get::<Tide>().level);
        context.fill(Blend::Over);
    }
}

fn main() -> std::process::ExitCode {
    let mut registry = Registry::standard();
    register(&mut registry);
    tallow::main(registry)
}
