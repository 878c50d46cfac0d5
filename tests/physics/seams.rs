//! What slides or rolls over flush pieces moves as it does on one piece.

use glam::{Quat, Vec3, vec3};
use tallow::physics::Body;

use crate::physics::lab::{Lab, near};

/// Metres of track along X, from -2. Its top is at 0, and it is 4 m wide.
const LENGTH: i32 = 26;

#[derive(Clone, Copy, Debug)]
enum Track {
    Whole,
    Parts,
    Hulls,
    Bodies,
    Kinematic,
    Triangles,
}

const PIECED: [Track; 5] = [Track::Parts, Track::Hulls, Track::Bodies, Track::Kinematic, Track::Triangles];

/// A scene's lines for a track that falls by `slope` degrees. One seam runs along its middle.
fn track(kind: Track, slope: f32, body: &str) -> String {
    let cells = || (0..LENGTH).flat_map(|x| [-1.0, 1.0].map(|z| vec3(x as f32 - 1.5, -0.5, z)));
    let one = |shape: String| format!("ground = {{ parent = 'track', body = {{ kind = 'fixed', {body} {shape} }} }}");
    let many = |line: &dyn Fn(Vec3) -> String| {
        cells().enumerate().map(|(index, at)| format!("tile{index} = {{ parent = 'track', {} }}\n", line(at))).collect()
    };
    let parts =
        |part: &dyn Fn(Vec3) -> String| one(format!("parts = [{}]", Vec::from_iter(cells().map(part)).join(", ")));
    let boxes =
        |kind: &str| many(&|at| format!("position = {at}, body = {{ kind = '{kind}', {body} size = [1, 1, 2] }}"));
    let pieces = match kind {
        Track::Whole => one(format!("size = [{LENGTH}, 1, 4], offset = [{}, -0.5, 0]", LENGTH / 2 - 2)),
        Track::Parts => parts(&|at| format!("{{ position = {at}, size = [1, 1, 2] }}")),
        Track::Hulls => parts(&|at| {
            let corners = [-1.0, 1.0].map(|z| [vec3(-0.5, 0.5, z), vec3(0.5, 0.5, z), vec3(0.0, -0.5, z)]);
            format!(
                "{{ position = {at}, points = {:?} }}",
                Vec::from_iter(corners.as_flattened().iter().map(|it| it.to_array()))
            )
        }),
        Track::Bodies => boxes("fixed"),
        Track::Kinematic => boxes("kinematic"),
        Track::Triangles => many(&|at| {
            let mesh = "mesh = { shape = 'plane', size = [1, 1, 2] }";
            format!("position = {}, {mesh}, body = {{ kind = 'fixed', {body} shape = 'mesh' }}", at.with_y(0.0))
        }),
    };
    format!("track.rotation = [0, 0, {}]\n{pieces}\n", -slope)
}

/// A name, its body's keys, its rotation on a level track, and the height of its centre.
type Mover = (&'static str, &'static str, Vec3, f32);

const MOVERS: [Mover; 8] = [
    ("ball", "shape = 'sphere', size = [0.5, 0.5, 0.5]", Vec3::ZERO, 0.25),
    ("block", "size = [0.5, 0.5, 0.5], material = 'ice'", Vec3::ZERO, 0.25),
    ("crate", "mass = 500, material = 'ice'", Vec3::ZERO, 0.5),
    ("log", "shape = 'capsule', size = [0.5, 1.5, 0.5]", vec3(90.0, 0.0, 0.0), 0.25),
    ("barrel", "shape = 'cylinder', size = [0.5, 1, 0.5]", vec3(90.0, 0.0, 0.0), 0.25),
    ("puck", "shape = 'cylinder', size = [0.6, 0.2, 0.6], material = 'ice'", Vec3::ZERO, 0.1),
    (
        "pawn",
        "shape = 'capsule', size = [0.5, 1, 0.5], material = 'ice', lock_rotation = ['x', 'y', 'z']",
        Vec3::ZERO,
        0.5,
    ),
    (
        "sledge",
        "material = 'ice', parts = [{ size = [0.4, 0.2, 0.6], position = [-0.2, 0, 0] }, { size = [0.4, 0.2, 0.6], position = [0.2, 0, 0] }]",
        Vec3::ZERO,
        0.1,
    ),
];

/// For each mover: where it ends along the track, and the most that it ever was above its resting height.
fn slide(kind: Track, slope: f32, speed: f32, ticks: u32) -> [(Vec3, f32); 8] {
    let tilt = Quat::from_rotation_z(-slope.to_radians());
    let things = MOVERS.map(|(name, body, angles, height)| {
        let rotation = tilt * Quat::from_rotation_x(angles.x.to_radians());
        let (position, velocity) = (tilt * vec3(0.1, height, 0.13), tilt * Vec3::X * speed);
        let body = format!("{body}, velocity = {velocity}, layer = 'mover', ignores = ['mover']");
        format!("{name} = {{ position = {position}, rotation = {rotation}, body = {{ {body} }} }}\n")
    });
    let mut lab = Lab::new(&(track(kind, slope, "") + &things.concat()));
    let mut results = [(Vec3::ZERO, 0_f32); 8];
    for _ in 0..ticks {
        lab.run(1);
        for ((place, highest), (name, .., height)) in results.iter_mut().zip(MOVERS) {
            *place = tilt.inverse() * lab.position(name);
            *highest = highest.max(place.y - height);
        }
    }
    results
}

fn compare(slope: f32, speed: f32, ticks: u32) {
    let (whole, mut errors) = (slide(Track::Whole, slope, speed, ticks), Vec::new());
    assert!(whole.iter().all(|(end, _)| (3.0..LENGTH as f32 - 3.0).contains(&end.x)), "{whole:?}");
    for kind in PIECED {
        for (index, (end, hop)) in slide(kind, slope, speed, ticks).into_iter().enumerate() {
            let (goal, whole_hop) = whole[index];
            if end.distance(goal) > 0.02 * goal.x || hop > whole_hop + 0.003 {
                errors.push(format!("{} on {kind:?}: {end} and {hop} up, not {goal} and {whole_hop}", MOVERS[index].0));
            }
        }
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

#[test]
fn slow_things_cross_a_level_floor_as_one_piece() {
    compare(0.0, 3.0, 150);
}

#[test]
fn fast_things_cross_a_level_floor_as_one_piece() {
    compare(0.0, 25.0, 45);
}

#[test]
fn things_go_down_a_slope_as_on_one_piece() {
    compare(45.0, 0.0, 140);
}

#[test]
fn things_go_up_a_slope_as_on_one_piece() {
    compare(-20.0, 12.0, 70);
}

#[test]
fn a_slope_of_tiles_is_as_smooth_as_a_slab() {
    // The slope falls by one tile in `run`. Its tiles stand on blocks, whose corners come right up to its surface.
    for run in [1, 4] {
        let outline = |at: usize| {
            let (left, right) = (at as f32 / run as f32, (at + 1) as f32 / run as f32);
            let foot = if at + 1 < run { "[1, 1], " } else { "" };
            format!("{at} = {{ frame = 0, outline = [[0, {left}], [1, {right}], {foot}[0, 1]] }}\n")
        };
        let rows = Vec::from_iter((0..40 / run).map(|row| "#".repeat(row * run) + &"0123"[..run]));
        let legend: String = (0..run).map(outline).collect();
        let map = format!(
            "sheet = 't'\nlayers.main.rows = {rows:?}\n[legend]\n'#' = {{ frame = 0, solid = true }}\n{legend}"
        );
        let tilt = Quat::from_rotation_z(-(1.0 / run as f32).atan());
        let slab = format!(
            "slab = {{ rotation = {tilt}, body = {{ kind = 'fixed', size = [60, 1, 2], offset = [30, -0.5, 0] }} }}"
        );
        let things = [("ball", "shape = 'sphere'"), ("block", "material = 'ice'")].map(|(name, body)| {
            format!(
                "{name} = {{ position = {}, rotation = {tilt}, body = {{ {body}, size = [0.5, 0.5, 0.5], velocity = {}, \
                 lock_position = ['z'], lock_rotation = ['x', 'y'], layer = 'thing', ignores = ['thing'] }} }}\n",
                tilt * vec3(0.7, 0.25, 0.0),
                tilt * Vec3::X * 2.0 * run as f32,
            )
        });
        let [on_slab, on_tiles] = [&slab, "level.tilemap.map = 'm'"].map(|ground| {
            let mut lab = Lab::new("");
            lab.pack.write("sprites/t.toml", "image = 't.png'\ngrid.size = [32, 32]");
            image::RgbaImage::new(32, 32).save(lab.pack.root().join("sprites/t.png")).unwrap();
            lab.pack.write("maps/m.toml", &map);
            lab.edit("[entities]", &format!("[entities]\n{ground}\n{}", things.concat()));
            let places = |lab: &Lab| ["ball", "block"].map(|name| tilt.inverse() * lab.position(name));
            for _ in 0..150 {
                lab.run(1);
                assert!(
                    places(&lab).iter().all(|at| (0.24..0.252).contains(&at.y)),
                    "{ground}, 1 in {run}: {:?}",
                    places(&lab)
                );
            }
            lab.play.clean();
            places(&lab)
        });
        on_tiles.iter().zip(on_slab).for_each(|(end, goal)| near(end.x, goal.x, 0.1));
    }
}

#[test]
fn a_character_walks_over_pieces_as_over_one() {
    for slope in [0.0, 30.0, -30.0, 44.0, -44.0] {
        let walk = |kind: Track| {
            let mut lab = Lab::new(&(track(kind, slope, "") + "hero = { position = [0, 0.2, 0.05], character = {} }"));
            lab.walk(Vec3::ZERO, 20);
            Vec::from_iter((0..90).map(|_| {
                lab.walk(Vec3::X * 4.0, 1);
                assert!(lab.get::<tallow::physics::Character>("hero").grounded, "{kind:?} at {slope}");
                lab.position("hero")
            }))
        };
        let whole = walk(Track::Whole);
        for kind in PIECED {
            let apart = walk(kind).iter().zip(&whole).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(apart < 0.005, "{kind:?} at {slope} degrees is {apart} m off");
        }
    }
}

#[test]
fn a_crate_that_rests_against_a_seam_is_pushed_over_it() {
    let push = |kind: Track| {
        let mut lab = Lab::new(&(track(kind, 0.0, "") + "crate = { position = [0.5, 0.5, 1], body.mass = 50 }"));
        lab.run(90);
        for _ in 0..90 {
            lab.lua("crate:apply_force(v(350, 0, 0))");
            lab.run(1);
        }
        lab.position("crate").x
    };
    let whole = push(Track::Whole);
    assert!(whole > 2.0);
    PIECED.into_iter().for_each(|kind| near(push(kind), whole, 0.05));
}

#[test]
fn a_ball_bounces_straight_beside_a_seam_and_a_corner_stands_on_one() {
    let things = "ball = { position = [3.02, 2, 1], body = { shape = 'sphere', material = 'rubber' } }
        top = { position = [6, 0.8, 1], rotation = [0, 0, 45], body = { mass = 200, lock_rotation = ['x', 'y', 'z'] } }
        tip = { position = [9, 0.6, 0], rotation = [180, 0, 0], body = { shape = 'cone', lock_rotation = ['x', 'y', 'z'] } }";
    for kind in PIECED {
        let mut lab = Lab::new(&(track(kind, 0.0, "") + things));
        lab.run(200);
        near(lab.position("ball").x, 3.02, 0.01);
        near(lab.position("top").y, 0.5_f32.sqrt(), 0.01);
        near(lab.position("tip").y, 0.5, 0.01);
    }
}

#[test]
fn a_soft_floor_of_pieces_brakes_as_one() {
    let heights = |kind: Track| {
        let scene = track(kind, 0.0, "material = 'mud',") + "crate = { position = [3, 1.2, 0], body = {} }";
        let mut lab = Lab::with("materials.mud = { softness = 0.2 }", &scene);
        Vec::from_iter((0..60).map(|_| (lab.run(1), lab.position("crate").y).1))
    };
    let whole = heights(Track::Whole);
    for kind in [Track::Parts, Track::Bodies] {
        heights(kind).into_iter().zip(&whole).for_each(|(height, goal)| near(height, *goal, 0.01));
    }
}

#[test]
fn real_steps_walls_and_pockets_still_stop_things() {
    for kind in [Track::Parts, Track::Bodies] {
        for (height, speed) in [(0.01, 2.0), (0.05, 2.0), (0.05, 20.0), (0.2, 20.0), (2.0, 60.0)] {
            let step = format!(
                "step = {{ position = [4.5, {}, 0], body = {{ kind = 'fixed', size = [1, 1, 4] }}, scale = [1, {}, 1] }}
                 block = {{ position = [0, 0.25, 0.1], body = {{ size = [0.5, 0.5, 0.5], material = 'ice', \
                 velocity = [{speed}, 0, 0], lock_rotation = ['x', 'y', 'z'] }} }}",
                (height - 1.0) / 2.0,
                height + 1.0,
            );
            let mut lab = Lab::new(&(track(kind, 0.0, "") + &step));
            lab.run(150);
            let end = lab.position("block");
            assert!(end.distance(vec3(3.75, 0.25, 0.1)) < 0.1, "{kind:?}, {height} m at {speed} m/s: {end}");
        }
    }
    // Three kerbs of one height make a pocket that the crate just fits.
    let kerbs = "{ position = [3, 0.1, 0], size = [1, 0.2, 1] }, { position = [1.5, 0.1, 1], size = [4, 0.2, 1] }, \
                 { position = [1.5, 0.1, -1], size = [4, 0.2, 1] }";
    let mut lab = Lab::on_floor(&format!(
        "pocket.body = {{ kind = 'fixed', parts = [{kerbs}] }}
         crate = {{ position = [0, 0.5, 0], body = {{ material = 'ice', velocity = [2, 0, 0], lock_rotation = ['z'] }} }}"
    ));
    lab.run(150);
    assert!(lab.position("crate").distance(vec3(2.0, 0.5, 0.0)) < 0.05, "{}", lab.position("crate"));
}

#[test]
fn a_ball_rolls_along_rails_that_are_laid_end_to_end() {
    let roll = |count: u32| {
        let length = 12.0 / count as f32;
        let rails = (0..2 * count).map(|at| {
            let position = vec3(((at / 2) as f32 + 0.5) * length - 1.0, 0.0, if at % 2 == 0 { -0.3 } else { 0.3 });
            format!(
                "rail{at} = {{ position = {position}, body = {{ kind = 'fixed', size = [{length}, 0.2, 0.2] }} }}\n"
            )
        });
        let ball = "ball = { position = [0, 0.559, 0], body = { shape = 'sphere', velocity = [6, 0, 0] } }";
        let mut lab = Lab::new(&(rails.collect::<String>() + ball));
        lab.run(100);
        (lab.position("ball"), lab.get::<Body>("ball").velocity)
    };
    let (whole, pieced) = (roll(1), roll(12));
    assert!(whole.0.distance(pieced.0) < 0.05 && whole.1.distance(pieced.1) < 0.05, "{pieced:?}, not {whole:?}");
}

#[test]
fn a_run_over_seams_goes_on_bit_for_bit_after_a_load() {
    let things = "block = { position = [0, 0.5, 0.2], body = { material = 'ice', velocity = [18, 0, 0] } }
        ball = { position = [0, 0.5, -1.2], body = { shape = 'sphere', velocity = [9, 0, 0], continuous = true } }";
    for kind in [Track::Hulls, Track::Kinematic, Track::Triangles] {
        let [mut first, mut second] = [(); 2].map(|()| Lab::new(&(track(kind, 10.0, "") + things)));
        for _ in 0..20 {
            second.play.game.save("now").unwrap();
            second.play.game.load("now").unwrap();
            first.run(2);
            second.run(2);
            assert_eq!(first.play.hash(), second.play.hash());
        }
        second.play.clean();
    }
}

/// The corner of each block comes up to the slope, where two of its wedges meet.
#[test]
fn a_slope_on_blocks_is_as_smooth_at_any_speed() {
    let wedge = [-1.0, 1.0].map(|z| [[0.0, 0.0, z], [1.0, -1.0, z], [0.0, -1.0, z]]).concat();
    let parts = (0..30).map(|step| {
        let (corner, block) = (vec3(step as f32, -step as f32, 0.0), vec3(0.5, -1.5, 0.0));
        format!("{{ position = {corner}, points = {wedge:?} }}, {{ position = {}, size = [1, 1, 2] }}", corner + block)
    });
    let (down, up) = (vec3(1.0, -1.0, 0.0).normalize(), vec3(1.0, 1.0, 0.0).normalize());
    let mut scene = format!("slope.body = {{ kind = 'fixed', parts = [{}] }}\n", Vec::from_iter(parts).join(", "));
    let names = Vec::from_iter((0..48).map(|number| format!("mover{number}")));
    for (number, name) in names.iter().enumerate() {
        let shape =
            ["shape = 'sphere', size = [0.5, 0.5, 0.5]", "shape = 'capsule', size = [0.5, 0.9, 0.5]"][number % 2];
        let (position, velocity) = (down * 0.7 + up * 0.25, down * 0.2 * number as f32);
        let body = format!("{shape}, material = 'ice', velocity = {velocity}, layer = 'mover', ignores = ['mover']");
        scene += &format!("{name} = {{ position = {position}, rotation = [0, 0, 45], body = {{ {body} }} }}\n");
    }
    let (mut lab, mut speeds) = (Lab::new(&scene), vec![0.0; names.len()]);
    for _ in 0..100 {
        lab.run(1);
        for (name, before) in names.iter().zip(&mut speeds) {
            let state = lab.state();
            let speed = state.world.get::<Body>(state.world.find(name).unwrap()).unwrap().velocity.length();
            assert!(speed > *before - 0.01, "{name} slowed from {before} to {speed}");
            *before = speed;
        }
    }
}
