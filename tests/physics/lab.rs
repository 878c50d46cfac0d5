//! A scene written in a few lines, played by the engine and driven from Lua.

use glam::Vec3;
use tallow::State;
use tallow::data::Entity;
use tallow::physics::Body;
use tallow::world::Component;

use crate::common::{Pack, Play};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;
pub const FLOOR: &str = r#"floor = { position = [0, -0.5, 0], body = { kind = "fixed", size = [200, 1, 200] } }"#;

/// Prints what happens to its entity, and keeps the last contact.
const EAR: &str = r#"
local Ear = { fields = { contact = field.any, left = field.any } }
local function name(entity) return if entity.alive then entity.name else "gone" end
function Ear:on_enter(other) print(`{self.name} on_enter {name(other)}`) end
function Ear:on_exit(other)
    print(`{self.name} on_exit {name(other)}`)
    self.left = other
end
function Ear:on_contact(other, contact)
    print(`{self.name} on_contact {name(other)}`)
    self.contact = contact
end
return Ear"#;

/// Prints the signals that are about an entity, and walks "hero" as a player's script would.
const MAIN: &str = r#"
local Main = { fields = { wish = field.any } }
function Main:on_signal(name, data)
    if type(data) == "table" and data.alive then print(`signal {name} {data.name}`) end
end
function Main:update(dt)
    if self.wish then
        local hero = world.find("hero")
        hero:move_and_slide(self.wish + vector.create(0, hero.character.velocity.y + physics.gravity.y * dt, 0))
    end
end
return Main"#;

pub struct Lab {
    pub play: Play,
    pub pack: Pack,
    wish: Option<Vec3>,
}

impl Lab {
    /// `entities` are the lines of a scene's `[entities]` table, and `settings` those of its `[physics]`.
    pub fn with_scripts(settings: &str, entities: &str, scripts: &[(&str, &str)]) -> Lab {
        let scene = format!("[physics]\n{settings}\n[entities]\n{entities}");
        let own = [("scenes/main.toml", &*scene), ("scripts/ear.lua", EAR), ("scripts/main.lua", MAIN)];
        let pack = Pack::new(&[&own, scripts].concat());
        Lab { play: pack.play(), pack, wish: None }
    }

    /// Asserts that the scene loads cleanly.
    #[track_caller]
    pub fn with(settings: &str, entities: &str) -> Lab {
        let mut lab = Lab::with_scripts(settings, entities, &[]);
        lab.play.clean();
        lab
    }

    #[track_caller]
    pub fn new(entities: &str) -> Lab {
        Lab::with("", entities)
    }

    #[track_caller]
    pub fn on_floor(entities: &str) -> Lab {
        Lab::new(&format!("{FLOOR}\n{entities}"))
    }

    pub fn run(&mut self, ticks: u32) {
        self.play.ticks(ticks.into());
    }

    /// From now on "hero" tries for this velocity, under gravity.
    pub fn walk(&mut self, velocity: Vec3, ticks: u32) {
        if self.wish.replace(velocity) != Some(velocity) {
            self.lua(&format!("game.pack('game').wish = {}", literal(velocity)));
        }
        self.run(ticks);
    }

    /// Lua in which `v` makes a vector and each entity goes by its name.
    pub fn source(&self, lua: &str) -> String {
        let words = lua.split(|letter: char| !letter.is_alphanumeric());
        let names: std::collections::BTreeSet<_> =
            words.filter(|word| self.state().world.find(word).is_some()).collect();
        let locals: String = names.iter().map(|name| format!("local {name} = world.find('{name}'); ")).collect();
        format!("local v = vector.create; {locals}{lua}")
    }

    #[track_caller]
    pub fn lua(&mut self, lua: &str) -> String {
        let source = self.source(lua);
        self.play.eval(&source)
    }

    #[track_caller]
    pub fn number(&mut self, expression: &str) -> f32 {
        let source = self.source(&format!("return {expression}"));
        self.play.number(&source) as f32
    }

    #[track_caller]
    pub fn vector(&mut self, expression: &str) -> Vec3 {
        let source = self.source(&format!("return {expression}"));
        self.play.vector(&source)
    }

    /// Edits the scene's file while it plays.
    pub fn edit(&mut self, old: &str, new: &str) {
        self.pack.edit("scenes/main.toml", old, new);
        self.play.reload();
    }

    /// What scripts have printed since the last call.
    #[track_caller]
    pub fn heard(&mut self) -> Vec<String> {
        self.play.clean().printed()
    }

    pub fn state(&self) -> std::cell::Ref<'_, State> {
        self.play.game.simulation().state()
    }

    pub fn entity(&self, name: &str) -> Entity {
        self.state().world.find(name).unwrap_or_else(|| panic!("no entity is named {name}"))
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.state().world.pose(self.entity(name)).position
    }

    pub fn get<T: Component>(&self, name: &str) -> T {
        T::clone(&self.state().world.get::<T>(self.entity(name)).expect("the entity has the component"))
    }

    pub fn velocity(&self, name: &str) -> Vec3 {
        self.get::<Body>(name).velocity
    }
}

pub fn literal(Vec3 { x, y, z }: Vec3) -> String {
    format!("v({x:?}, {y:?}, {z:?})")
}

#[track_caller]
pub fn near(measured: f32, expected: f32, margin: f32) {
    assert!((measured - expected).abs() <= margin, "measured {measured}, expected {expected} within {margin}");
}

#[track_caller]
pub fn near_point(measured: Vec3, expected: [f32; 3], margin: f32) {
    assert!(measured.distance(expected.into()) <= margin, "measured {measured}, expected {expected:?} within {margin}");
}
