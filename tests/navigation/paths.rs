//! `navigation.path` on the mesh.

use glam::{Vec3, Vec3Swizzles, vec3};
use tallow::Random;
use tallow::game::Options;

use super::{DOOR, block, length, level, path, path_with, storey, tiles_built, wall};
use crate::common::{Pack, Play, assert_says};

const WEST: [f32; 3] = [-8.0, 0.0, 0.0];
const EAST: [f32; 3] = [8.0, 0.0, 0.0];

fn samples(path: &[Vec3]) -> impl Iterator<Item = Vec3> {
    path.windows(2).flat_map(|leg| (0..=100u8).map(|step| leg[0].lerp(leg[1], f32::from(step) / 100.0)))
}

#[test]
fn a_path_is_straight_in_the_open_and_keeps_clear_of_a_wall() {
    let pack = level(&[&block("wall", [-0.1, 0.0, -4.0], [0.1, 3.0, 6.0])]);
    let mut play = pack.play();
    assert_eq!(tiles_built(play.ticks(5)), 0);
    let (from, to) = ([-18.0, 0.0, -13.0], [17.0, 0.0, -7.0]);
    assert_eq!(path(&mut play, from, to).unwrap(), [from, to].map(Vec3::from));
    let round = path(&mut play, WEST, EAST).unwrap();
    assert!((18.0..18.7).contains(&length(&round)), "{round:?}");
    let distance = |point: Vec3| point.clamp(vec3(-0.1, 0.0, -4.0), vec3(0.1, 3.0, 6.0)).distance(point);
    assert!(samples(&round).all(|point| distance(point) > 0.22), "{round:?}");
    play.clean();
}

#[test]
fn a_path_follows_a_stair_and_a_ramp_to_the_floor_above() {
    let ramp =
        "ramp = { position = [6.2, 1.4, 10], rotation = [0, 0, 21], body = { kind = 'fixed', size = [8.4, 0.2, 3] } }";
    let pack = level(&[&storey(), ramp]);
    let mut play = pack.play();
    for z in [-10.0, 10.0] {
        let up = path(&mut play, [15.0, 0.0, z], [15.0, 3.0, z]).unwrap();
        assert_eq!([up[0].y, up[up.len() - 1].y], [0.0, 3.0]);
        assert!((20.0..30.0).contains(&length(&up)), "{up:?}");
        for Vec3 { x, y, z } in samples(&up).step_by(10) {
            let ray =
                format!("physics.raycast(vector.create({x}, {y} + 1, {z}), vector.create({x}, -9, {z})).distance");
            assert!((play.number(&ray) - 1.0).abs() < 0.4, "{up:?} leaves the ground at {x}, {z}");
        }
    }
    let above = |play: &mut Play, options| path_with(play, WEST, [15.0, 3.0, -10.0], options).map(|it| length(&it));
    assert!(above(&mut play, "{ step_height = 0.1 }").unwrap() > above(&mut play, "nil").unwrap() + 5.0);
    assert_eq!(above(&mut play, "{ step_height = 0.1, max_slope = 15 }"), None);
    play.clean();
}

#[test]
fn a_doorway_of_a_metre_is_open_at_every_angle_and_one_narrower_than_the_walker_at_none() {
    let walls = "{ position = [-2, 0, 0], size = [0.1, 3, 4] }, { position = [2, 0, 0], size = [0.1, 3, 4] },
        { position = [0, 0, -2], size = [4, 3, 0.1] }, { position = [-1.25, 0, 2], size = [1.5, 3, 0.1] },
        { position = [1.25, 0, 2], size = [1.5, 3, 0.1] }";
    let pack =
        level(&[&format!("hut = {{ position = [3.7, 1.5, 3.7], body = {{ kind = 'fixed', parts = [{walls}] }} }}")]);
    let mut play = pack.play();
    for yaw in (0..90).step_by(4) {
        play.eval(&format!("world.find('hut').rotation = vector.create(0, {yaw}, 0)"));
        let mut is_open = |options| path_with(&mut play, [3.7, 0.0, 3.7], [7.0, 0.0, 7.0], options).is_some();
        assert_eq!([is_open("nil"), is_open("{ radius = 0.51 }")], [true, false], "at {yaw} degrees");
    }
}

#[test]
fn a_goal_with_no_way_to_it_gives_nil() {
    let pack = level(&[&wall(15.0), &block("rock", [-18.0, 0.0, -13.0], [-12.0, 4.0, -7.0])]);
    let mut play = pack.play();
    assert!(path(&mut play, WEST, EAST).is_some());
    assert_eq!(path_with(&mut play, WEST, EAST, "{ radius = 0.8 }"), None);
    for goal in [[-15.0, 4.0, -10.0], [-15.0, 0.0, -10.0], [50.0, 0.0, 0.0], [0.0, 80.0, 5.0], [1e30, 0.0, 0.0]] {
        assert_eq!([path(&mut play, WEST, goal), path(&mut play, goal, WEST)], [None, None], "{goal:?}");
    }
    let outside = play.vector("navigation.nearest(vector.create(-13, 0, -10))");
    assert!(outside.distance(vec3(-11.6, 0.0, -10.0)) < 0.15, "{outside}");
    let misspelt = play.error_of("navigation.path(vector.zero, vector.zero, { raduis = 1 })");
    assert_says(&misspelt, &["raduis", "radius"]);
    assert_eq!(path(&mut Pack::new(&[]).play(), WEST, EAST), None);
}

#[test]
fn a_goal_that_is_shut_in_is_known_without_searching_a_large_level() {
    let pack = level(&[&block("plinth", [3.0, 0.0, 3.0], [7.0, 2.0, 7.0])]);
    pack.edit("scenes/main.toml", "[40, 1, 30]", "[4000, 1, 4000]");
    let mut play = pack.play();
    assert_eq!(path(&mut play, WEST, [5.0, 2.0, 5.0]), None);
    assert!(tiles_built(&play) < 60, "{}", tiles_built(&play));
    assert_eq!(path(&mut play, [0.0, 0.0, -9.0], [500.0, 0.0, -200.0]).unwrap().len(), 2);
    assert!(tiles_built(&play) < 400, "{}", tiles_built(&play));
}

#[test]
fn a_search_that_would_cover_a_vast_level_gives_up() {
    let pack = level(&[&block("wall", [0.0, 0.0, -2000.0], [1.0, 3.0, 2000.0])]);
    pack.edit("scenes/main.toml", "[40, 1, 30]", "[4000, 1, 4000]");
    let mut play = pack.play();
    assert_eq!(path(&mut play, [400.0, 0.0, 0.0], [-400.0, 0.0, 0.0]), None);
    assert!(tiles_built(play.clean()) < 2400, "{}", tiles_built(&play));
}

#[test]
fn an_edit_a_script_and_a_mod_change_paths_and_rebuild_only_their_tiles() {
    let pack = level(&[&block("wall", [-0.1, 0.0, -1.0], [0.1, 3.0, 1.0])]);
    let mut play = pack.play();
    let across = |play: &mut Play| length(&path(play, WEST, EAST).unwrap());
    let survey = |play: &mut Play| [-14.0, -7.0, 7.0, 14.0].map(|z| path(play, [-19.0, 0.0, z], [19.0, 0.0, z]));
    let (short, _, before) = (across(&mut play), survey(&mut play), tiles_built(&play));
    pack.edit("scenes/main.toml", "[0.2, 3, 2]", "[0.2, 3, 8]");
    let (long, _) = (across(play.reload()), survey(&mut play));
    assert!(before >= 20 && tiles_built(&play) == before + 4, "{before}, then {}", tiles_built(&play));
    assert!(long > short + 1.5);
    let line = "local wall = world.find('wall') wall.position += vector.create(0, 2.5, 0)
        print(#navigation.path(vector.create(-8, 0, 0), vector.create(8, 0, 0)))";
    play.eval(line);
    assert_eq!(play.printed(), ["2"]);
    for (change, is_in_way) in [
        ("position = vector.create(0, 1.5, 0)", true),
        ("body.passable = true", false),
        ("body.passable = false", true),
        ("body.collides_with = { 'ball' }", false),
        ("body.collides_with = nil", true),
        ("nav_obstacle = { enabled = false }", false),
        ("nav_obstacle = nil", true),
        ("body.kind = 'kinematic'", false),
        ("nav_obstacle = {}", true),
    ] {
        play.eval(&format!("world.find('wall').{change}"));
        assert_eq!(across(&mut play), if is_in_way { long } else { 16.0 }, "{change}");
    }
    play.eval("world.find('wall'):despawn()");
    assert_eq!(across(play.clean()), 16.0);

    let house = Pack::new(&[
        ("pack.toml", "name = 'house'\nversion = '1.0.0'\nformat = 1"),
        ("scenes/main.toml", &format!("[entities]\n{}", block("house", [-3.0, 0.0, -8.0], [3.0, 4.0, 8.0]))),
    ]);
    let mut layout = pack.layout();
    layout.mods.push(house.root());
    assert!(across(Play::open(Options { layout, ..pack.options() }).clean()) > long + 5.0);
}

#[test]
fn the_standard_door_stops_paths_while_it_is_shut() {
    let pack = level(&[&wall(15.0), DOOR]);
    let mut play = pack.play();
    assert_eq!(path(&mut play, WEST, EAST), None);
    play.eval("world.find('door'):send('activate')");
    assert_eq!(path(play.ticks(40), WEST, EAST).unwrap().len(), 2);
    play.eval("world.find('door'):send('activate:release')");
    assert_eq!(path(play.ticks(40).clean(), WEST, EAST), None);
}

#[test]
fn a_link_is_taken_by_those_that_can_and_only_the_way_that_it_leads() {
    let ladder =
        "ladder = { position = [2.5, 0, 5], nav_link = { kind = 'ladder', to = [1.2, 3, 0], both_ways = false } }";
    let pack = level(&[&block("tower", [3.0, 0.0, 3.0], [7.0, 3.0, 7.0]), ladder]);
    let (mut play, top) = (pack.play(), [5.0, 3.0, 5.0]);
    assert_eq!(path(&mut play, WEST, top).unwrap().len(), 4);
    assert_eq!([path(&mut play, top, WEST), path_with(&mut play, WEST, top, "{ can_climb = false }")], [None, None]);
    play.eval("world.find('ladder').nav_link.both_ways = true");
    assert!(path(&mut play, top, WEST).is_some());
    play.eval("world.find('ladder').position = vector.create(-15, 0, 0)");
    assert_eq!(path(play.clean(), WEST, top), None);
}

/// Paths between chance points, among shapes of every kind at chance angles.
#[test]
fn no_path_leads_through_any_shape_and_none_depends_on_what_was_asked_before() {
    let mut random = Random::new(7);
    let mut between = |low: f32, high: f32| low + (high - low) * random.fraction() as f32;
    let things = Vec::from_iter((0..60).map(|index| {
        let at = vec3((index % 10) as f32 * 3.6 - 16.0 + between(-0.4, 0.4), 1.0, (index / 10) as f32 * 4.4 - 11.0);
        let size = vec3(between(0.1, 1.6), 2.4, between(0.1, 1.6));
        let shape = match index % 6 {
            4 => format!("shape = 'mesh' }}, mesh = {{ size = {size}"),
            5 => format!("parts = [{{ size = {size} }}, {{ shape = 'sphere' }}]"),
            kind => format!("size = {size}, shape = '{}'", ["box", "cylinder", "capsule", "box"][kind]),
        };
        let yaw = between(0.0, 360.0);
        format!("thing{index} = {{ position = {at}, rotation = [0, {yaw}, 0], body = {{ kind = 'fixed', {shape} }} }}")
    }));
    let pack = level(&[&things.join("\n")]);
    let ends = Vec::from_iter((0..40).map(|_| [-19.0, 19.0].map(|x| [x, 0.0, between(-14.0, 14.0)])));
    let (mut play, mut other) = (pack.play(), pack.play());
    let paths = Vec::from_iter(ends.iter().map(|[from, to]| path(&mut play, *from, *to).unwrap()));
    for (found, [from, to]) in paths.iter().zip(&ends).rev() {
        assert_eq!(Some(found), path(&mut other, *from, *to).as_ref());
        assert!(length(found) < 1.12 * Vec3::from(*from).distance(Vec3::from(*to)), "{found:?}");
        for leg in found.windows(2) {
            let [from, to] = [leg[0], leg[1]].map(|it| format!("vector.create({}, 1, {})", it.xz().x, it.xz().y));
            assert_eq!(play.eval(&format!("physics.raycast({from}, {to}) == nil")), "true", "{leg:?}");
        }
    }
    play.clean();
}
