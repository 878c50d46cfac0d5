//! Agents, one or two at a time.

use glam::{Vec3, Vec3Swizzles, vec3};

use super::{DOOR, block, finish, level, position, storey, tiles_built, walk, wall};
use crate::common::{Pack, Play, assert_says, check};
use crate::physics::terrain::height_map;

const GUARD: &str = "guard = { prefab = 'nav_walker', position = [-8, 0, 0] }";

fn clip(play: &mut Play) -> String {
    play.eval("world.find('guard').animation.clip").replace('"', "")
}

#[test]
fn an_agent_walks_upstairs_at_its_speed_with_and_without_a_character() {
    for body in ["", ", character = {}", ", body = { kind = 'kinematic', offset = [0, 1, 0] }, nav_obstacle = {}"] {
        let pack = level(&[&storey(), &wall(15.0), &GUARD.replace(" }", &format!("{body} }}"))]);
        let mut play = pack.play();
        walk(&mut play, "guard", "vector.create(15, 3, 5)");
        assert_eq!(clip(play.ticks(60)), "walk");
        assert!(play.vector("world.find('guard').forward").x > 0.95);
        let mut last = position(&play, "guard");
        let answer = finish(&mut play, |play| {
            let now = position(play, "guard");
            assert!(body.contains("character") || now.xz().distance(last.xz()) < 3.55 / 60.0, "from {last} to {now}");
            last = now;
        });
        assert_eq!(answer, "true", "{body} at {last}");
        assert!(last.distance(vec3(15.0, 3.0, 5.0)) < 0.15 && play.tick() < 850, "{last} at tick {}", play.tick());
        assert_eq!(clip(play.ticks(2)), "stand");
    }
}

#[test]
fn a_door_that_closes_turns_an_agent_aside_or_ends_its_walk() {
    for (end, answer) in [(11.0, "true"), (15.0, "false unreachable")] {
        let pack = level(&[&wall(end), DOOR, GUARD]);
        let mut play = pack.play();
        play.eval("world.find('door'):send('activate')");
        walk(play.ticks(40), "guard", "vector.create(8, 0, 0)");
        play.ticks(30).eval("world.find('door'):send('activate:release')");
        let beside_wall = |play: &mut Play| {
            let now = position(play, "guard");
            assert!(now.x.abs() > 0.3 || now.z > 11.0, "{now}");
        };
        assert_eq!(finish(&mut play, beside_wall), answer);
    }
}

#[test]
fn an_agent_walks_to_an_entity_as_it_moves_and_keeps_following() {
    let cart = "cart = { position = [0, 0.5, 5], body = { kind = 'kinematic', velocity = [1, 0, 0] } }";
    let pack = level(&[GUARD, cart, &block("chest", [-12.0, 0.0, -9.0], [-10.0, 0.6, -7.0])]);
    let mut play = pack.play();
    let apart = |play: &Play, name| position(play, "guard").xz().distance(position(play, name).xz());
    for (name, range) in [("cart", 0.8..1.4), ("chest", 1.3..2.1)] {
        walk(&mut play, "guard", &format!("world.find('{name}')"));
        assert_eq!(finish(&mut play, |_| ()), "true");
        assert!(range.contains(&apart(&play, name)), "{} m from the {name}", apart(&play, name));
    }
    play.eval("world.find('cart').body.velocity = vector.create(-0.7, 0, 0)");
    play.eval("world.find('guard').nav_agent.follow = world.find('cart')");
    assert!(apart(play.ticks(600), "cart") < 2.2 && apart(play.ticks(300), "cart") < 2.2);
    play.eval("world.find('guard').nav_agent.follow = nil");
    assert!(apart(play.ticks(300), "cart") > 3.0);
    walk(&mut play, "guard", "world.find('cart')");
    play.ticks(5).eval("world.find('cart'):despawn()");
    assert_eq!(finish(&mut play, |_| ()), "false unreachable");
}

#[test]
fn an_agent_climbs_a_ladder_and_jumps_a_gap_and_a_save_on_the_way_changes_nothing() {
    let towers =
        block("first", [0.0, 0.0, -2.0], [4.0, 3.0, 2.0]) + &block("second", [6.0, 0.0, -2.0], [10.0, 3.0, 2.0]);
    let links = "ladder = { position = [-0.5, 0, 0], nav_link = { kind = 'ladder', to = [1.1, 3, 0] } }
        leap = { position = [3.4, 3, 1], nav_link.to = [3.2, 0, 0] }";
    let pack = level(&[&towers, links, GUARD]);
    let (mut play, mut saved) = (pack.play(), pack.play());
    [&mut play, &mut saved].into_iter().for_each(|play| walk(play, "guard", "vector.create(9, 3, 0)"));
    let mut highest: f32 = 0.0;
    let answer = finish(&mut play, |play| {
        let now = position(play, "guard");
        assert!(now.x < -0.3 || now.y >= 2.99, "{now} is in or between the towers");
        highest = highest.max(now.y);
        if play.tick() % 25 == 0 {
            saved.game.save("now").unwrap();
            saved.game.load("now").unwrap();
        }
        assert_eq!(saved.ticks(1).hash(), play.hash());
    });
    assert!(answer == "true" && highest > 3.5, "{answer}, {highest}");
    play.eval("world.find('guard').nav_agent.can_jump = false");
    walk(&mut play, "guard", "vector.create(-8, 0, 0)");
    assert_eq!(finish(&mut play, |_| ()), "false unreachable");
}

#[test]
fn two_agents_pass_head_on_and_go_round_a_player() {
    let others = "other = { position = [8, 0, 0], nav_agent = {} }\nplayer = { position = [5, 0, 0], character = {} }";
    let pack = level(&[GUARD, others]);
    let mut play = pack.play();
    play.eval("world.find('other'):walk_to(vector.create(-8, 0, 0))");
    walk(&mut play, "guard", "vector.create(8, 0, 0)");
    let answer = finish(&mut play, |play| {
        let [guard, other, player] = ["guard", "other", "player"].map(|name| position(play, name));
        assert!(guard.distance(other).min(guard.distance(player)).min(other.distance(player)) > 0.65);
    });
    assert!(answer == "true" && play.tick() < 330, "{answer} at tick {}", play.tick());
    assert!(position(play.ticks(30), "other").distance(Vec3::NEG_X * 8.0) < 0.15);
}

#[test]
fn a_walk_ends_with_its_task_or_when_something_blocks_it() {
    let script = "local Patrol = {}
        function Patrol:start() self:patrol() end
        function Patrol:patrol() wait(self:walk_to(vector.create(-8, 0, 14))) end
        function Patrol:on_signal(name, status) if name == 'walk_ended' then self.heard = status end end
        return Patrol";
    let guard = GUARD.replace(" }", ", character = {}, behaviours.patrol = {} }");
    let plug = "plug = { position = [0, 1, 0], body = { kind = 'kinematic', size = [1, 2, 2] } }";
    let pack = level(&[&wall(15.0), &guard, plug]);
    pack.write("scripts/patrol.lua", script);
    let mut play = pack.play();
    play.ticks(30).eval("world.find('guard'):cancel('patrol')");
    let stopped = position(play.ticks(1), "guard");
    assert!(stopped.z > 1.0 && position(play.ticks(30), "guard") == stopped);

    // A script that gives a new goal in each tick loses no speed by it.
    for _ in 0..60 {
        play.eval("world.find('guard'):walk_to(vector.create(-8, 0, -14))");
        play.ticks(1);
    }
    assert!(position(&play, "guard").z < stopped.z - 3.0);
    walk(&mut play, "guard", "vector.create(8, 0, 0)");
    assert_eq!(finish(&mut play, |_| ()), "false blocked");
    assert_says(&play.eval("world.find('guard').heard"), &["blocked"]);
    walk(&mut play, "guard", "vector.create(-18, 0, 0)");
    play.ticks(9).eval("world.find('guard'):stop_walking()");
    assert_eq!(finish(&mut play, |_| ()), "false idle");
}

#[test]
fn an_edit_lands_in_mid_walk() {
    let pack = level(&[GUARD]);
    let mut play = pack.play();
    walk(&mut play, "guard", "vector.create(8, 0, 0)");
    play.ticks(30);
    let fence = block("fence", [-0.1, 0.0, -5.0], [0.1, 1.0, 5.0]);
    pack.edit("scenes/main.toml", GUARD, &(fence + &GUARD.replace(" }", ", nav_agent.speed = 7 }")));
    let mut furthest: f32 = 0.0;
    assert_eq!(finish(play.reload(), |play| furthest = furthest.max(position(play, "guard").z.abs())), "true");
    assert!(furthest > 5.2 && play.tick() < 240, "{furthest} at tick {}", play.tick());
}

#[test]
fn mistakes_are_named() {
    let pack = level(&[GUARD, "rock = { position = [0, 1, 0], body = {}, nav_agent = {} }"]);
    let report = check(&pack.layout()).unwrap();
    assert_says(&format!("{:?}", report.diagnostics), &["dynamic", "kinematic"]);
    let mut play = pack.play();
    assert_says(&play.error_of("world.find('floor'):walk_to(vector.zero)"), &["floor", "nav_agent"]);
    assert_says(&play.error_of("world.find('guard'):walk_to('home')"), &["goal", "an entity", "home"]);
    assert_says(&play.error_of("world.find('guard'):walk_to(vector.zero, -1)"), &["stop_distance", "-1"]);
}

#[test]
fn an_agent_keeps_to_a_terrain_and_goes_round_its_cliffs() {
    let land = "land = { body = { kind = 'fixed', shape = 'terrain' }, terrain_mesh = { height_map = 'land.png', size = [256, 20, 256] } }";
    let pack = Pack::new(&[("scenes/main.toml", &format!("[entities]\n{land}\n{GUARD}"))]);
    let mesa = |x: f32, z: f32| if (x - 0.5).hypot(z - 0.5) < 0.02 { 0.5 } else { 0.0 };
    pack.write("land.png", height_map(257, 257, |x, z| 0.2 + 0.05 * (x * 60.0).sin() * (z * 40.0).cos() + mesa(x, z)));
    let (mut play, mut saved) = (pack.play(), pack.play());
    let ground = |x: f32| format!("vector.create({x}, world.find('land'):terrain_height(vector.create({x}, 0, 0)), 0)");
    play.eval(&format!("world.find('guard').position = {}", ground(-14.0)));
    assert_eq!(play.eval(&format!("navigation.path({}, {})", ground(-14.0), ground(0.0))), "nil");
    walk(&mut play, "guard", &ground(14.0));
    play.ticks(100).game.save("hills").unwrap();
    saved.game.load("hills").unwrap();
    let answer = finish(&mut play, |play| {
        assert_eq!(saved.ticks(1).hash(), play.hash());
        let (now, line) = (position(play, "guard"), "world.find('land'):terrain_height(world.find('guard').position)");
        assert!((now.y - play.number(line) as f32).abs() < 0.1 && now.xz().length() > 5.0, "{now}");
    });
    assert!(answer == "true" && tiles_built(&play) < 100, "{answer}, {} tiles", tiles_built(&play));
}

#[test]
fn a_mod_is_stopped_before_it_has_a_mesh_built_for_each_of_its_agents() {
    let pack = level(&[GUARD]);
    pack.write("mods/zoo/pack.toml", "name = 'zoo'");
    let main =
        "return { start = function() for size = 1, 200 do world.spawn({ nav_agent = { height = size } }) end end }";
    pack.write("mods/zoo/scripts/main.lua", main);
    let mut play = pack.play();
    assert_says(&play.ticks(3).diagnostics().concat(), &["zoo", "sizes of agent"]);
    walk(&mut play, "guard", "vector.create(-8, 0, 5)");
    assert_eq!(finish(&mut play, |_| ()), "true");
}
