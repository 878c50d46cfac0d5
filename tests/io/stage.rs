//! Scenes with the standard player in them, and ways to measure it.

use glam::Vec3;
use tallow::data::Data;
use tallow::input::Input;
use tallow::world::{Component, Pose};

use crate::common::{Pack, Play};

pub const PLAYER: &str = "[entities.hero]\nprefab = 'player'\n";

/// A box that can be seen and stood on. `more` are further keys of its body.
pub fn block(name: &str, centre: [f32; 3], size: [f32; 3], more: &str) -> String {
    format!(
        "[entities.{name}]\nposition = {centre:?}\nmesh = {{ size = {size:?} }}\n\
         body = {{ kind = 'fixed', size = {size:?}, {more} }}\n"
    )
}

/// A pack whose scene has these entities, on a floor whose top is at 0.
pub fn on_floor(entities: &str) -> Pack {
    let floor = block("floor", [0.0, -0.5, 0.0], [200.0, 1.0, 200.0], "");
    Pack::new(&[("scenes/main.toml", &format!("{entities}\n{floor}"))])
}

/// Plays until the player has found its feet.
pub fn settled(pack: &Pack) -> Play {
    let mut play = pack.play();
    play.ticks(10).clean();
    play
}

pub fn pose(play: &Play, name: &str) -> Pose {
    let world = &play.game.simulation().state().world;
    world.pose(world.find(name).unwrap())
}

pub fn place(play: &Play, name: &str) -> Vec3 {
    pose(play, name).position
}

pub fn component<T: Component + Data>(play: &Play, name: &str) -> T {
    let world = &play.game.simulation().state().world;
    T::clone(&world.get::<T>(world.find(name).unwrap()).unwrap())
}

/// Degrees to the left and up that an entity faces.
pub fn heading(play: &Play, name: &str) -> (f32, f32) {
    let ahead = pose(play, name).rotation * Vec3::NEG_Z;
    ((-ahead.x).atan2(-ahead.z).to_degrees(), ahead.y.asin().to_degrees())
}

/// How far an entity moves in the next second.
pub fn travel(play: &mut Play, name: &str) -> Vec3 {
    let (before, dt) = (place(play, name), play.game.simulation().state().dt);
    place(play.ticks(dt.recip().round() as u64), name) - before
}

/// The mouse movement that turns the view by these degrees, left and up.
pub fn look(left: f32, up: f32) -> Input {
    Input::mouse(glam::Vec2::new(-left, -up) / 0.12)
}

pub fn tap(name: &str) -> Input {
    Input::press(name).and(Input::release(name))
}

#[track_caller]
pub fn assert_near(measured: f32, expected: f32, within: f32) {
    assert!((measured - expected).abs() <= within, "measured {measured}, expected {expected} within {within}");
}

#[track_caller]
pub fn assert_at(measured: Vec3, expected: [f32; 3], within: f32) {
    assert!(measured.distance(expected.into()) <= within, "measured {measured}, expected {expected:?} within {within}");
}
