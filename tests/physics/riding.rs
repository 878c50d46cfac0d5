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
