//! Bodies that go further in a step than their own size, or spin fast.

use glam::{Quat, Vec3};
use tallow::physics::Body;

use crate::physics::lab::{DT, FLOOR, Lab, near};

fn bullet(name: &str, shape: &str, position: [f32; 3], velocity: [f32; 3], more: &str) -> String {
    format!(
        "{name} = {{ position = {position:?}, body = {{ shape = '{shape}', size = [0.2, 0.2, 0.2], gravity_scale = 0, \
         velocity = {velocity:?}, {more} }} }}\n"
    )
}

#[test]
fn two_continuous_bodies_meet_head_on() {
    for shape in ["sphere", "box", "cylinder"] {
        for (start, speed) in [(-10.9, 100.0), (-10.0, 37.0), (-13.3, 900.0)] {
            for (settings, other) in [("", "continuous = true"), ("rate = 180", "continuous = true"), ("", "mass = 1")]
            {
                let a = bullet("a", shape, [start, 0.0, 0.0], [speed, 0.0, 0.0], "continuous = true");
                let mut lab =
                    Lab::with(settings, &(a + &bullet("b", shape, [10.0, 0.0, 0.0], [-speed, 0.0, 0.0], other)));
                lab.run(25);
                let (a, b) = (lab.position("a"), lab.position("b"));
                assert!(a.x < b.x, "{shape} at {speed} with {settings} {other}: {a} and {b}");
                near(a.x + b.x, start + 10.0, 0.1);
            }
        }
    }
}

#[test]
fn continuous_bodies_bounce_and_those_that_only_cross_paths_do_not_meet() {
    let rubber = "continuous = true, material = 'rubber'";
    let scene = [
        bullet("a", "sphere", [-10.9, 0.0, 0.0], [100.0, 0.0, 0.0], rubber),
        bullet("b", "sphere", [10.0, 0.0, 0.0], [-100.0, 0.0, 0.0], rubber),
        bullet("early", "sphere", [-10.3, 9.0, 0.0], [100.0, 0.0, 0.0], rubber),
        bullet("late", "sphere", [0.0, 9.0, -11.3], [0.0, 0.0, 100.0], rubber),
        bullet("east", "sphere", [-10.7, 19.0, 0.0], [100.0, 0.0, 0.0], rubber),
        bullet("south", "sphere", [0.0, 19.0, -10.7], [0.0, 0.0, 100.0], rubber),
    ];
    let mut lab = Lab::new(&scene.concat());
    lab.run(30);
    near(lab.velocity("a").x, -80.0, 2.0);
    near(lab.velocity("b").x, 80.0, 2.0);
    near(lab.position("early").x, 39.7, 0.01);
    near(lab.position("late").z, 38.7, 0.01);
    near(lab.velocity("east").z, 90.0, 3.0);
}

#[test]
fn a_continuous_body_is_struck_by_a_fast_bat() {
    let bat =
        "bat = { position = [10, 0, 0], body = { kind = 'kinematic', size = [0.05, 2, 2], velocity = [-90, 0, 0] } }";
    for speed in [0.0, 50.0] {
        let mut lab =
            Lab::new(&(bullet("ball", "sphere", [0.3, 0.0, 0.0], [speed, 0.0, 0.0], "continuous = true") + bat));
        lab.run(20);
        assert!(lab.position("ball").x < lab.position("bat").x);
    }
}

#[test]
fn a_fast_slider_does_not_sink() {
    let mut lab = Lab::on_floor(
        "ball = { position = [-90, 0.25, 0], body = { shape = 'sphere', size = [0.5, 0.5, 0.5], material = 'ice', velocity = [40, 0, 0] } }",
    );
    lab.run(180);
    near(lab.position("ball").y, 0.25, 0.005);
    near(lab.position("ball").x, 30.0, 2.0);
}

#[test]
fn any_body_keeps_a_fast_spin_and_turns_that_far() {
    for (more, spin) in [("", 7200.0), ("", 50_000.0), ("joint.kind = 'hinge',", 7200.0)] {
        let mut lab = Lab::new(&format!(
            "fan = {{ {more} body = {{ size = [2, 0.1, 0.3], gravity_scale = 0, angular_velocity = [0, {spin}, 0] }} }}"
        ));
        lab.run(31);
        near(lab.get::<Body>("fan").angular_velocity.y, spin, spin * 1e-3);
        let facing = lab.state().world.pose(lab.entity("fan")).rotation * Vec3::X;
        let expected = Quat::from_rotation_y((spin * 31.0 * DT).to_radians()) * Vec3::X;
        near(facing.angle_between(expected).to_degrees(), 0.0, 1.0);
    }
}

#[test]
fn a_body_that_a_script_drives_into_a_wall_in_every_tick_stays_out_of_it() {
    for shape in ["sphere", "box", "capsule"] {
        for (size, speed, thickness) in [(0.5, 8.0, 1.0), (0.1, 5.0, 0.05), (0.15, 10.0, 0.02), (0.05, 20.0, 0.1)] {
            let driven =
                format!("return {{ update = function(self) self.body.velocity = vector.create({speed}, 0, 0) end }}");
            let scene = format!(
                "wall = {{ position = [{}, 0, 0], body = {{ kind = 'fixed', size = [{thickness}, 20, 20] }} }}
                it = {{ behaviours = ['driven'], body = {{ shape = '{shape}', size = [{size}, {size}, {size}] }} }}",
                1.0 + thickness / 2.0
            );
            let mut lab = Lab::with_scripts("gravity = [0, 0, 0]", &scene, &[("scripts/driven.lua", &driven)]);
            lab.run(120);
            near(lab.position("it").x + size / 2.0, 1.0, 0.01);
        }
    }
}

#[test]
fn a_body_that_a_script_drives_straight_at_a_wall_does_not_creep_along_it() {
    for drive in [
        "self.body.velocity = vector.create(SPEED, self.body.velocity.y, 0)",
        "self:apply_impulse(vector.create(SPEED, 0, 0))",
    ] {
        for (shape, size, speed) in [("box", 1.0, 5), ("box", 1.0, 20), ("box", 0.1, 5), ("cylinder", 1.0, 5)] {
            let driven =
                format!("return {{ update = function(self) {drive} end }}").replace("SPEED", &speed.to_string());
            let scene = format!(
                "{FLOOR}
                wall = {{ position = [1.5, 2, 0], body = {{ kind = 'fixed', size = [1, 4, 100] }} }}
                it = {{ position = [0, {}, 0], behaviours = ['driven'], body = {{ shape = '{shape}', size = {} }} }}",
                size / 2.0,
                Vec3::splat(size)
            );
            let mut lab = Lab::with_scripts("", &scene, &[("scripts/driven.lua", &driven)]);
            lab.run(60);
            let arrived = lab.position("it");
            lab.run(600);
            let crept = lab.position("it").distance(arrived);
            assert!(crept < 0.02, "{crept} m: {driven}\n{scene}");
        }
    }
}

#[test]
fn a_ball_that_rolls_several_radians_in_a_step_keeps_its_height_and_speed() {
    for (radius, speed) in [(0.1_f32, 30.0), (0.03, 6.0)] {
        let (size, spin) = (Vec3::splat(2.0 * radius), -(speed / radius).to_degrees());
        let motion = format!("velocity = [{speed}, 0, 0], angular_velocity = [0, 0, {spin}]");
        let mut lab = Lab::on_floor(&format!(
            "ball = {{ position = [0, {radius}, 0], body = {{ shape = 'sphere', size = {size}, {motion} }} }}"
        ));
        lab.run(120);
        near(lab.position("ball").y, radius, 0.002);
        near(lab.position("ball").x, speed * 2.0, 0.01 * speed);
    }
}
