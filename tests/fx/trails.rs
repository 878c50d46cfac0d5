//! Ribbons behind what moves.

use tallow::game::Options;

use crate::common::{Pack, Play};
use crate::fx::lab::{BLACK, GREEN, RED, RenderFixture, assert_color, flat};

/// An entity that does `motion` in each tick.
fn moving(keys: &str, motion: &str) -> Pack {
    let script = format!("return {{ update = function(self) {motion} end }}");
    flat(&format!("entities.it = {{ behaviours.mover = {{}}, {keys} }}"), &[("scripts/mover.lua", &script)])
}

fn shot() -> Pack {
    let keys = "position = [-3, 0, 0], trail = { lifetime = 0.5, width = 0.5, end_scale = 1, color = '#f00', end_color = '#f00' }";
    moving(keys, "self.position += vector.create(0.1, 0, 0)")
}

#[test]
fn a_trail_is_as_long_as_its_lifetime_and_outlasts_its_entity() {
    let (mut play, fixture) = (shot().play(), &mut RenderFixture::new(256, 64));
    let picture = fixture.shoot(play.ticks(50));
    assert_color(picture.at(16, 0), RED);
    assert_eq!(picture.bounds(), [96, 24, 96, 16]);
    assert_eq!(fixture.between_ticks(&play, 0.0).bounds(), [93, 24, 96, 16]);
    play.eval("world.find('it'):despawn()");
    assert_eq!(fixture.shoot(play.ticks(15)).bounds(), [144, 24, 48, 16]);
    assert_eq!(fixture.shoot(play.ticks(16).clean()).bounds(), [0; 4]);
}

#[test]
fn a_trail_on_a_bone_follows_the_clip_of_a_figure_that_stands_still() {
    let entities = "entities.man = { rotation = [0, 90, 0], mesh = { model = 'models/character.glb', visible = false }, animation.clip = 'walk' }
        entities.hand = { parent = 'man', attach.bone = 'right_hand' }
        entities.blade = { parent = 'hand', trail = { edge = [[0, 0, 0], [0, -0.8, 0]], lifetime = 1, color = '#f00' } }";
    let mut play = flat(entities, &[]).play();
    let [_, _, width, height] = RenderFixture::new(256, 128).shoot(play.ticks(60).clean()).bounds();
    assert!(width > 16 && height > 16, "{width} by {height}");
}

#[test]
fn a_trail_saves_rewinds_and_follows_an_edit() {
    let pack = shot();
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(256, 64));
    play.ticks(20).game.save("s").unwrap();
    let (picture, hash) = (fixture.shoot(play.ticks(5)), play.hash());
    let mut loaded = Play::open(Options { load: Some("s".to_owned()), ..pack.options() });
    assert!(fixture.shoot(loaded.ticks(5)) == picture && loaded.hash() == hash);
    play.ticks(30).game.seek(25);
    assert!(fixture.shoot(&play) == picture);
    pack.edit("scenes/main.toml", "color = '#f00', end_color = '#f00'", "color = '#0f0', end_color = '#0f0'");
    assert_color(fixture.shoot(play.reload().ticks(1).clean()).at(-48, 0), GREEN);
}

#[test]
fn a_teleport_and_a_pause_in_emitting_leave_gaps() {
    for gap in ["world.find('it'):teleport(vector.create(-1, 0, 0))", "world.find('it').trail.emitting = false"] {
        let mut play = shot().play();
        play.ticks(10).eval(gap);
        play.ticks(10).eval("world.find('it').trail.emitting = true");
        let picture = RenderFixture::new(256, 64).shoot(play.ticks(5).clean());
        assert_eq!([-80, -48, -24].map(|x| picture.at(x, 0) == BLACK), [false, true, false], "{gap}");
    }
}

#[test]
fn an_edge_sweeps_a_round_arc_however_quick_it_is() {
    let keys = "trail = { edge = [[0.5, 0, 0], [2, 0, 0]], lifetime = 1, end_scale = 1 }";
    let mut play = moving(keys, "self.rotation = vector.create(0, 0, game.tick * 45)").play();
    let picture = RenderFixture::new(160, 160).shoot(play.ticks(4).clean());
    let is_swept = |degrees: f32, metres: f32| {
        let at = glam::Vec2::from_angle(degrees.to_radians()) * metres * 32.0;
        picture.at(at.x as i32, at.y as i32) != BLACK
    };
    assert_eq!([0.3, 1.0, 1.93, 2.1].map(|metres| is_swept(67.5, metres)), [false, true, true, false]);
    assert!(!is_swept(270.0, 1.5));
}
