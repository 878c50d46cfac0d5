//! A character as it is sold, with all of its weapons in its hands and separate clips to run and to strike.

use glam::{UVec2, Vec3};
use tallow::input::Input;

use crate::common::samples;
use crate::render::fixture::{RenderFixture, assert_near};

const ANIMATOR: &str = "clips.1H_Melee_Attack_Chop.events.hit = 0.6

[layers.legs.states.move]
axes = 'speed'
points = { Idle = 0, Walking_A = 1.5, Running_A = 4 }

[layers.arms]
mask = { spine = 1 }
model_space = true
blend = 0.1
states.swing = { clip = '1H_Melee_Attack_Chop', next = 'none' }
transitions.swing = { on = 'attack' }";

const SCENE: &str = "floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [99, 1, 99] } }
dummy = { position = [0.55, 0.8, -8.6], body = { kind = 'fixed', size = [0.2, 1.6, 0.4], passable = true } }

[entities.hero]
prefab = 'player'
mesh = '!remove'
animation = '!remove'
behaviours.player = { figure = 'knight', figure_yaw = 180, walk_clip = '', stand_clip = '' }
behaviours.fighter = {}

[entities.hero.entities.knight]
rotation = [0, 180, 0]
animation.animator = 'knight'
mesh.model = 'knight.glb'
mesh.parts = { 'handslot.l'.visible = false, Round_Shield.visible = true, 2H_Sword.visible = false }
entities.blade.attach = { bone = '1H_Sword', position = [0, 0.7, 0] }";

const FIGHTER: &str = "local Fighter = { fields = { struck = field.entity, progress = 0, hits = 0 } }
function Fighter:update()
    if input.pressed('fire') then
        self:send('attack')
        wait('hit')
        self.hits += 1
        self.progress = self.figure.animation.layers.arms.progress
        self.struck = physics.overlap({ shape = 'sphere', size = { 0.6, 0.6, 0.6 } }, world.find('blade').world_position, { ignore = self, passable = true })[1]
    end
end
return Fighter";

/// It has got up to speed.
fn running() -> RenderFixture {
    let model = std::fs::read(samples("gltf").join("knight/Knight.glb")).unwrap();
    let files =
        [("knight.glb", model), ("animators/knight.toml", ANIMATOR.into()), ("scripts/fighter.lua", FIGHTER.into())];
    let mut fixture = RenderFixture::with("", SCENE, files);
    fixture.play.input(Input::press("w")).ticks(74).clean();
    fixture
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn it_runs_with_a_full_stride_while_it_swings_in_full_and_its_hit_lands_on_the_event() {
    let mut fixture = running();
    let play = &mut fixture.play;
    play.input(Input::press("right_trigger"));
    play.eval(
        "world.spawn({ name = 'twin', mesh = { model = 'knight.glb' }, animation = { clip = '1H_Melee_Attack_Chop' } })",
    );
    let mut frames = Vec::new();
    for _ in 0..64 {
        let mut at = |who: &str, bone: &str| play.vector(&format!("world.find('{who}'):bone_position('{bone}')"));
        let [running, standing] = ["knight", "twin"].map(|who| (at(who, "hand.r"), at(who, "spine")));
        let foot = at("knight", "foot.l") - at("knight", "root");
        frames.push([foot, running.0, standing.0, running.0 - running.1, standing.0 - standing.1]);
        play.ticks(1);
    }
    let [foot, running, standing, from_spine, standing_from_spine] = [0, 1, 2, 3, 4].map(|index| {
        let points = || frames.iter().map(|frame| frame[index]);
        points().fold(Vec3::MIN, Vec3::max) - points().fold(Vec3::MAX, Vec3::min)
    });
    println!("stride {}; swing {} running, {} standing", foot.z, running.y, standing.y);
    assert_near(foot.z, 0.60, 0.01);
    assert_near(standing.y, 0.41, 0.01);
    // The run's own bob adds to the hand's rise and fall. From the spine, the swing is the one that it has standing.
    assert!(running.y > 0.40, "the hand rises and falls by {}", running.y);
    assert!(from_spine.abs_diff_eq(standing_from_spine, 0.005), "{from_spine} is not {standing_from_spine}");

    assert_eq!(play.clean().number("world.find('hero').hits"), 1.0);
    assert_near(play.number("world.find('hero').progress") as f32 * 64.0 / 60.0, 0.6 + 0.5 / 60.0, 0.51 / 60.0);
    play.eval("assert(world.find('hero').struck == world.find('dummy'))");
}

#[test]
#[ignore = "needs TALLOW_SAMPLES"]
fn it_is_drawn_with_one_sword_and_one_shield() {
    let mut fixture = running();
    fixture.size = UVec2::splat(96);
    fixture.lua("assert(#world.find('knight'):model_parts() == 15)");
    let shown = fixture.shoot();
    // A part is drawn if hiding it takes triangles away.
    let drawn = [
        "1H_Sword",
        "1H_Sword_Offhand",
        "2H_Sword",
        "Badge_Shield",
        "Rectangle_Shield",
        "Round_Shield",
        "Spike_Shield",
    ];
    let mut triangles = shown.statistics.triangles;
    let drawn = drawn.into_iter().filter(|part| {
        fixture.lua(&format!("world.find('knight'):set_part('{part}', {{ visible = false }})"));
        let before = std::mem::replace(&mut triangles, fixture.shoot().statistics.triangles);
        triangles < before
    });
    assert_eq!(Vec::from_iter(drawn), ["1H_Sword", "Round_Shield"]);
    assert!(fixture.shoot().differences(&shown) > 10);
}
