//! The character controller, with its default step of 0.3 m and slope limit of 45 degrees.

use glam::{Vec3, vec3};
use tallow::internal::physics::Physics;
use tallow::physics::Character;

use crate::physics::lab::{DT, G, Lab, near, near_point};

const SPEEDS: [f32; 2] = [1.0, 6.0];
/// The same box as a plain shape and as triangles.
const BUILDS: [&str; 2] = ["box", "mesh"];

fn course(obstacles: &str) -> Lab {
    Lab::on_floor(&format!("hero.character = {{}}\n{obstacles}"))
}

fn block(name: &str, build: &str, position: Vec3, size: Vec3, roll: f32) -> String {
    format!(
        "{name} = {{ position = {position}, rotation = [0, 0, {roll}], mesh.size = {size}, \
         body = {{ kind = 'fixed', shape = '{build}', size = {size} }} }}\n"
    )
}

/// Rises from x = 2.
fn ramp(build: &str, degrees: f32) -> String {
    let (sin, cos) = degrees.to_radians().sin_cos();
    block(
        "ramp",
        build,
        vec3(2.0 + 10.0 * cos + 0.5 * sin, 10.0 * sin - 0.5 * cos, 0.0),
        vec3(20.0, 1.0, 40.0),
        degrees,
    )
}

/// Steps from x = 2, each 0.3 m deep, the last a long landing.
fn stairs(build: &str, rise: f32, count: u32) -> String {
    let step = |step: u32| {
        let centre = vec3(12.0 + 0.3 * step as f32, rise * (step as f32 + 0.5), 0.0);
        block(&format!("step{step}"), build, centre, vec3(20.0, rise, 8.0), 0.0)
    };
    (0..count).map(step).collect()
}

fn each_way() -> impl Iterator<Item = (&'static str, f32)> {
    BUILDS.into_iter().flat_map(|build| SPEEDS.map(|speed| (build, speed)))
}

/// Tries to go `metres` along X, on the ground all the way.
#[track_caller]
fn march(lab: &mut Lab, speed: f32, metres: f32) -> Vec3 {
    for _ in 0..(metres.abs() / speed / DT).round() as u32 {
        lab.walk(Vec3::X * speed.copysign(metres), 1);
        assert!(lab.get::<Character>("hero").grounded, "in the air at {}, at {speed} m/s", lab.position("hero"));
    }
    lab.position("hero")
}

#[test]
fn it_walks_up_and_down_stairs_at_full_speed() {
    for (build, speed) in each_way() {
        let mut lab = course(&stairs(build, 0.25, 6));
        near_point(march(&mut lab, speed, 6.0), [6.0, 1.5, 0.0], 0.01);
        near_point(march(&mut lab, speed, -6.0), [0.0, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_ledge_stops_it() {
    for ((build, speed), height) in each_way().flat_map(|way| [0.32, 0.4, 3.0].map(|height| (way, height))) {
        near_point(march(&mut course(&stairs(build, height, 1)), speed, 6.0), [1.65, 0.0, 0.0], 0.01);
    }
}

#[test]
fn the_step_height_is_its_own() {
    for (step_height, rise, climbs) in [(0.6, 0.55, true), (0.6, 0.65, false), (0.05, 0.08, false), (0.0, 0.2, false)] {
        let mut lab = course(&stairs("box", rise, 1));
        lab.lua(&format!("hero.character.step_height = {step_height}"));
        near(march(&mut lab, 2.0, 4.0).y, if climbs { rise } else { 0.0 }, 0.005);
    }
}

#[test]
fn it_climbs_a_gentle_ramp_and_stands_still_on_it() {
    for (build, speed) in each_way() {
        let mut lab = course(&ramp(build, 30.0));
        let stood = march(&mut lab, speed, 6.0);
        near_point(stood, [6.0, 4.0 * 30_f32.to_radians().tan() + 0.054, 0.0], 0.01);
        near_point(lab.get::<Character>("hero").ground_normal, [-0.5, 0.866, 0.0], 0.005);
        lab.walk(Vec3::ZERO, 300);
        near(lab.position("hero").distance(stood), 0.0, 0.001);
        near_point(march(&mut lab, speed, -6.0), [0.0, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_steep_ramp_stops_it_and_sheds_it() {
    for (build, speed) in each_way() {
        let mut lab = course(&ramp(build, 60.0));
        near_point(march(&mut lab, speed, 6.0), [1.8, 0.0, 0.0], 0.01);
        lab.lua("hero:teleport(v(4, 4, 0))");
        lab.walk(Vec3::X * speed, 180);
        near_point(lab.position("hero"), [1.8, 0.0, 0.0], 0.01);
    }
}

#[test]
fn it_slides_along_a_wall_of_bricks_and_rests_in_a_corner() {
    let brick = |at: u32| {
        let centre = vec3(2.5, 0.125 + (at / 8) as f32 * 0.25, (at % 8) as f32);
        block(&format!("brick{at}"), "box", centre, vec3(1.0, 0.25, 1.0), 0.0)
    };
    let end = block("end", "box", vec3(0.0, 1.0, 7.5), vec3(9.0, 2.0, 1.0), 0.0);
    let mut lab = course(&((0..32).map(brick).collect::<String>() + &end));
    lab.walk(vec3(3.0, 0.0, 3.0), 120);
    near_point(lab.position("hero"), [1.65, 0.0, 6.0], 0.01);
    near_point(lab.get::<Character>("hero").velocity, [0.0, 0.0, 3.0], 0.02);
    lab.walk(vec3(3.0, 0.0, 3.0), 60);
    near_point(lab.position("hero"), [1.65, 0.0, 6.65], 0.01);
}

#[test]
fn a_step_with_no_headroom_is_a_wall() {
    let roof = block("roof", "box", vec3(0.0, 2.4, 0.0), vec3(20.0, 1.0, 8.0), 0.0);
    let reached = march(&mut course(&(stairs("box", 0.25, 1) + &roof)), 3.0, 6.0);
    assert!(reached.x < 1.8 && reached.y < 0.105, "{reached}");
}

#[test]
fn a_jump_peaks_at_v_squared_over_2g_or_at_the_ceiling() {
    let roof = block("roof", "box", vec3(0.0, 2.8, 0.0), vec3(8.0, 1.0, 8.0), 0.0);
    for (obstacles, peak) in [("", 25.0 / (2.0 * G) - 2.5 * DT), (&roof, 0.5)] {
        let mut lab = course(obstacles);
        lab.walk(Vec3::Y * 5.0, 1);
        assert!(!lab.get::<Character>("hero").grounded);
        let highest = (0..70).fold(0.0, |highest: f32, _| {
            lab.walk(Vec3::ZERO, 1);
            highest.max(lab.position("hero").y)
        });
        near(highest, peak, 0.01);
        assert_eq!(lab.get::<Character>("hero").ground, Some(lab.entity("floor")));
    }
}

#[test]
fn nothing_is_too_fast_to_be_stopped_by_a_thin_wall_or_floor() {
    let mut lab = course(&block("pane", "mesh", vec3(9.0, 1.0, 0.0), vec3(0.01, 4.0, 8.0), 0.0));
    lab.walk(Vec3::X * 900.0, 3);
    near_point(lab.position("hero"), [8.645, 0.0, 0.0], 0.01);
    lab.lua("hero:teleport(v(0, 20, 0))");
    lab.walk(Vec3::Y * -400.0, 2);
    lab.walk(Vec3::ZERO, 1);
    near_point(lab.position("hero"), [0.0, 0.0, 0.0], 0.001);
}

#[test]
fn it_falls_off_a_cliff_without_being_pulled_round_the_edge() {
    let mut lab = course(&stairs("box", 3.0, 1));
    lab.lua("hero:teleport(v(3, 3, 0))");
    lab.walk(Vec3::X * -4.0, 45);
    near(lab.position("hero").y, 3.0 - G / 2.0 * 0.25, 0.1);
}

#[test]
fn a_lift_carries_it_whichever_moves_first() {
    // It rests for the first tick, in which the character finds its ground.
    const LIFT: &str = "local Shuttle = {}
        function Shuttle:update(dt)
            local height = 2 * dt * (150 - math.abs((game.tick - 1) % 300 - 150))
            self.position = vector.create(height / 2, height, 0)
        end
        return Shuttle";
    for (order, parent) in [(-1, ""), (1, ""), (1, "parent = 'lift',")] {
        let entities = format!(
            "lift = {{ body = {{ kind = 'kinematic', size = [3, 0.2, 3] }}, behaviours.shuttle = {{}} }}
             hero = {{ {parent} position = [0, 0.1, 0], character = {{}} }}"
        );
        let script = LIFT.replace("{}", &format!("{{ order = {order} }}"));
        let mut lab = Lab::with_scripts("", &entities, &[("scripts/shuttle.lua", &script)]);
        for tick in 1..=3000 {
            lab.walk(Vec3::ZERO, 1);
            assert!(lab.get::<Character>("hero").grounded, "tick {tick}");
            near_point(lab.position("hero") - lab.position("lift"), [0.0, 0.1, 0.0], 0.002);
            if tick % 300 == 151 {
                near(lab.position("hero").y, 5.1, 0.002);
            }
        }
    }
}

#[test]
fn a_turntable_takes_it_round_and_a_door_shoves_it() {
    let mut lab = Lab::new(
        "table = { position = [0, -0.5, 0], body = { kind = 'kinematic', size = [8, 1, 8], angular_velocity = [0, 90, 0] } }
         hero = { position = [2, 0, 0], character = {} }",
    );
    lab.walk(Vec3::ZERO, 60);
    near_point(lab.position("hero"), [0.0, 0.0, -2.0], 0.01);

    let mut lab = course(
        "door = { position = [-1, 1, 0], body = { kind = 'kinematic', size = [0.2, 2, 2], velocity = [2, 0, 0] } }",
    );
    lab.run(60);
    near_point(lab.position("hero"), [1.45, 0.0, 0.0], 0.01);
}

#[test]
fn it_pushes_a_crate_as_far_as_its_strength_goes() {
    // 500 N moves up to 85 kg against a static friction of 0.6.
    for (mass, reached) in [(10, 5.8), (60, 5.3), (120, 1.145)] {
        let mut lab = course(&format!("crate = {{ position = [2, 0.5, 0], body.mass = {mass} }}"));
        lab.walk(Vec3::X * 2.0, 180);
        near_point(lab.position("hero"), [reached, 0.0, 0.0], if mass < 85 { 0.25 } else { 0.01 });
        near_point(lab.position("crate") - lab.position("hero"), [0.87, 0.5, 0.0], 0.04);
    }
}

#[test]
fn it_stands_on_a_crate_and_lets_it_sleep() {
    let mut lab = course("crate = { position = [3, 0.5, 0], body = {} }");
    lab.lua("hero:teleport(v(3, 2, 0))");
    lab.walk(Vec3::ZERO, 180);
    near_point(lab.position("hero"), [3.0, 1.0, 0.0], 0.01);
    assert_eq!(lab.state().systems.get::<Physics>().awake_count(), 0);
}

#[test]
fn it_passes_what_is_passable_or_ignored_but_no_other_character() {
    let mut lab = course(
        "bush = { position = [2, 1, 0], body = { kind = 'fixed', passable = true } }
         veil = { position = [4, 1, 0], body = { kind = 'fixed', layer = 'veils' } }
         guard = { position = [6, 0, 0], character = {} }",
    );
    lab.lua("hero.character.ignores = { 'veils' }");
    near_point(march(&mut lab, 4.0, 9.0), [5.3, 0.0, 0.0], 0.01);
    near_point(lab.position("guard"), [6.0, 0.0, 0.0], 0.001);
}

#[test]
fn wedged_between_steep_slopes_it_is_grounded() {
    let sides = [("left", -1.0), ("right", 1.0)];
    let sides = sides.map(|(name, side)| block(name, "box", Vec3::X * side, vec3(9.0, 0.2, 4.0), side * 60.0));
    let mut lab = Lab::new(&format!("hero = {{ position = [0.2, 3, 0], character = {{}} }}\n{}", sides.concat()));
    lab.walk(Vec3::ZERO, 120);
    let hero = lab.get::<Character>("hero");
    assert!(hero.grounded && hero.velocity == Vec3::ZERO, "{hero:?}");
}

#[test]
fn a_one_way_ledge_is_passed_from_below_and_aside_and_bears_from_above() {
    for thickness in [0.05, 1.0] {
        let top = 1.2;
        let ledge = format!(
            "ledge = {{ position = [3, {}, 0], body = {{ kind = 'fixed', size = [2, {thickness}, 2], one_way = true }} }}",
            top - thickness / 2.0
        );
        let mut lab = course(&ledge);
        lab.walk(Vec3::X * 3.0, 60);
        near_point(lab.position("hero"), [3.0, 0.0, 0.0], 1e-3);
        for (jump, lands_at) in [(4.0, 0.0), (6.0, top), (30.0, top)] {
            lab.lua(&format!("hero.character.velocity = v(0, {jump}, 0)"));
            lab.walk(Vec3::ZERO, if jump < 10.0 { 90 } else { 400 });
            near(lab.position("hero").y, lands_at, 0.01);
            assert!(lab.get::<Character>("hero").grounded);
        }
        lab.walk(Vec3::X * 3.0, 15);
        near_point(lab.position("hero"), [3.75, top, 0.0], 0.01);
        lab.walk(Vec3::X * 3.0, 45);
        near(lab.position("hero").y, 0.0, 0.01);
    }
}
