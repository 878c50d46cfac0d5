//! Root motion.

use crate::animation::puppet::{Puppet, assert_at, pack};

const CLIPS: &str = "clips.stride.root_motion = 'root'\nclips.veer = { root_motion = 'root', root_turns = true }";
const YARD: &str = "[entities.floor]\nposition = [0, -0.5, 0]\nbody = { kind = 'fixed', size = [40, 1, 40] }
    [entities.wall]\nposition = [0, 1, -3.85]\nbody = { kind = 'fixed', size = [40, 2, 1] }";

#[test]
fn the_travel_moves_the_entity_round_after_round_and_the_rise_stays_in_the_pose() {
    let pack = pack(CLIPS, "animation.clip = 'stride'\nrotation = [0, 90, 0]\nscale = 2", "");
    let mut play = pack.play();
    assert_at(play.ticks(76).vector("world.find('it').position"), [-5.0, 0.0, 0.0], 0.01);
    play.assert_bone("root", [-5.0, 16.0 / 30.0, 0.0]).clean();
}

#[test]
fn a_turning_clip_takes_the_entity_round_a_square() {
    let pack = pack(&format!("{CLIPS}\nlayers.body.states.veer = {{}}"), "", "");
    let mut play = pack.play();
    play.ticks(1);
    for corner in [[-1.0, 0.0, -1.0], [-2.0, 0.0, 0.0], [-1.0, 0.0, 1.0], [0.0, 0.0, 0.0]] {
        play.ticks(30);
        let arm = play.bone("hand") - play.bone("root");
        assert_at(arm, play.vector("world.find('it').forward").into(), 0.01);
        assert_at(play.ticks(30).vector("world.find('it').position"), corner, 0.03);
    }
}

#[test]
fn a_wall_stops_a_character_and_a_figure_moves_its_character() {
    let own = pack(CLIPS, "animation.clip = 'stride'\ncharacter = {}", YARD);
    assert_at(own.play().ticks(150).clean().vector("world.find('it').position"), [0.0, 0.0, -3.0], 0.01);

    let figure = pack(
        CLIPS,
        "animation.clip = 'stride'\nparent = 'hero'",
        &format!("[entities.hero]\ncharacter = {{}}\n{YARD}"),
    );
    let mut play = figure.play();
    assert_at(play.ticks(150).vector("world.find('hero').position"), [0.0, 0.0, -3.0], 0.01);
    assert_at(play.vector("world.find('it').position"), [0.0; 3], 0.0);
}

#[test]
fn it_blends_with_the_clips_and_can_be_left_to_a_script() {
    let keys = "animation = { clip = 'stride', mix = 'still', mix_weight = 0.25, apply_root_motion = false }";
    let pack = pack(CLIPS, "", "");
    pack.edit("scenes/main.toml", "animation.animator = 'puppet'", &keys.replace('}', ", animator = 'puppet' }"));
    let mut play = pack.play();
    assert_at(play.ticks(20).vector("world.find('it').animation.root_velocity"), [0.0, 0.0, -1.5], 0.01);
    assert_at(play.vector("world.find('it').position"), [0.0; 3], 0.0);
}
