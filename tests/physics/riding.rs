//! What carries a character.

use crate::physics::lab::{Lab, near, near_point};

/// `b` walks south into `a` and stops. Then `a` goes off at this velocity.
fn bump(a: &str, b: &str, leave: &str) -> Lab {
    let mut lab = Lab::new(&format!("a = {{ {a} }}\nb = {{ position = [0, 1, 0], character = {{ {b} }} }}"));
    for tick in 0..80 {
        lab.lua(&format!("b:move_and_slide(v(0, {}, 0))", if tick < 15 { -3 } else { 0 }));
        if tick >= 20 {
            lab.lua(&format!("if a.character then a:move_and_slide({leave}) else a.position += {leave} / 60 end"));
        }
        lab.run(1);
    }
    near(lab.position("a").length(), 2.0, 0.01);
    lab
}

#[test]
fn seen_from_above_nothing_drags_a_character_that_stands_north_of_it() {
    let (round, flat) = ("radius = 0.3, height = 0.6", "radius = 0.3, height = 0.6, step_height = 0, max_slope = 0");
    let cart = "body = { kind = 'kinematic', size = [3, 1.2, 1] }".to_owned();
    for (a, b) in
        [(format!("character = {{ {flat} }}"), flat), (format!("character = {{ {round} }}"), round), (cart, flat)]
    {
        for leave in ["v(2, 0, 0)", "v(0, -2, 0)"] {
            near_point(bump(&a, b, leave).position("b"), [0.0, 0.6, 0.0], 0.01);
        }
    }
}

#[test]
fn a_character_that_climbs_nothing_is_still_carried_under_gravity() {
    let mut lab = Lab::new(
        "raft = { position = [0, -0.5, 0], body = { kind = 'kinematic', size = [4, 1, 4], velocity = [2, -1, 0] } }
         hero.character = { step_height = 0, max_slope = 0 }",
    );
    lab.walk(glam::Vec3::ZERO, 60);
    near_point(lab.position("hero"), [2.0, -1.0, 0.0], 0.04);
}

#[test]
fn a_turntable_turns_its_rider_and_the_standard_player() {
    for (rider, x) in [("character = {}", 2), ("character = {}", 0), ("prefab = 'player'", 2)] {
        let mut lab = Lab::new(&format!(
            "table = {{ position = [0, -0.5, 0], body = {{ kind = 'kinematic', size = [8, 1, 8], angular_velocity = [0, 90, 0] }} }}
             hero = {{ position = [{x}, 0, 0], rotation = [0, 30, 0], {rider} }}"
        ));
        lab.run(60);
        near(lab.number("hero.rotation.y"), 120.0, 2.0);
    }
}

#[test]
fn a_one_way_lift_catches_a_falling_character_at_any_speed() {
    let rise = "return { update = function(self, dt) self.position += vector.create(0, SPEED * dt, 0) end }";
    for speed in [4.0, 10.0, 12.0, 45.0, 200.0] {
        for (own, script) in [(speed, 0.0), (0.0, f32::min(speed, 100.0))] {
            let scene = format!(
                "lift = {{ body = {{ kind = 'kinematic', size = [6, 0.2, 2], one_way = true, velocity = [0, {own}, 0] }}, behaviours = ['rise'] }}
                 hero = {{ position = [0, 3, 0], character = {{}} }}
                 below = {{ position = [2, -0.5, 0], character = {{}} }}"
            );
            let mut lab =
                Lab::with_scripts("", &scene, &[("scripts/rise.lua", &rise.replace("SPEED", &script.to_string()))]);
            lab.walk(glam::Vec3::ZERO, 60);
            near(lab.position("hero").y, own + script + 0.1, 0.02);
            near(lab.position("below").y, -0.5, 0.0);
        }
    }
}

#[test]
fn seen_from_above_a_crate_is_pushed_alike_in_every_direction() {
    for (settings, body) in [("gravity = [0, 0, 0]", ""), ("", "gravity_scale = 0")] {
        let pushed = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, y): (f32, f32)| {
            let scene = format!(
                "hero = {{ position = [0, -0.4, 0], character = {{ step_height = 0, max_slope = 0, radius = 0.4, height = 0.8 }} }}
                 box = {{ position = [{x}, {y}, 0], body = {{ linear_damping = 3, {body} }} }}"
            );
            let mut lab = Lab::with(settings, &scene);
            for _ in 0..100 {
                lab.lua(&format!("hero:move_and_slide(v({x}, {y}, 0) * 2)"));
                lab.run(1);
            }
            lab.position("box").dot(glam::Vec3::new(x, y, 0.0)) - 1.0
        });
        assert!(pushed.iter().all(|far| *far > 3.0 && (far - pushed[0]).abs() < 0.02), "{pushed:?}");
    }
}
