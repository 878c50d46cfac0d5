//! The scene's `[physics]` table.

use tallow::physics::Body;

use crate::physics::lab::{FLOOR, G, Lab, near, near_point};

const BALL: &str = r#"ball.body = { shape = "sphere" }"#;

#[test]
fn a_body_falls_half_g_t_squared() {
    for (settings, gravity) in [("", G), ("gravity = [0, -1.62, 0]", 1.62)] {
        let mut lab = Lab::with(settings, BALL);
        lab.run(120);
        near(lab.position("ball").y, -2.0 * gravity, 0.01 * gravity);
        near(lab.velocity("ball").y, -2.0 * gravity, 0.001);
    }
}

#[test]
fn new_gravity_wakes_what_sleeps() {
    let mut lab = Lab::on_floor("crate = { position = [0, 0.5, 0], body = {} }");
    lab.run(90);
    assert!(lab.get::<Body>("crate").sleeping);
    lab.edit("[physics]", "[physics]\ngravity = [0, 1, 0]");
    lab.run(60);
    near(lab.position("crate").y, 1.0, 0.02);
}

#[test]
fn turned_off_it_holds_bodies_and_their_velocities() {
    let mut lab = Lab::new(BALL);
    lab.run(60);
    let held_at = lab.position("ball");
    lab.lua("world.scene.physics.enabled = false");
    lab.run(60);
    assert_eq!(lab.position("ball"), held_at);
    lab.lua("world.scene.physics.enabled = true");
    lab.run(60);
    near(lab.position("ball").y, -2.0 * G, 0.1);
}

/// Each of n passes a second adds gravity before it moves, so a second's fall is g / 2n too long.
#[test]
fn rate_precision_and_iterations_set_the_error_of_a_fall() {
    for (settings, passes) in [
        ("", 240.0),
        ("rate = 240", 960.0),
        (r#"precision = "fast""#, 120.0),
        (r#"precision = "exact""#, 720.0),
        ("iterations = 1", 60.0),
    ] {
        let mut lab = Lab::with(settings, BALL);
        lab.run(60);
        near(-lab.position("ball").y - G / 2.0, G / 2.0 / passes, 5e-4);
    }
}

#[test]
fn only_coulomb_friction_lets_sliding_and_spinning_share_the_grip() {
    let slide = |model: &str| {
        let puck = "puck = { position = [0, 0.1, 0], body = { size = [1, 0.2, 1], velocity = [3, 0, 0], angular_velocity = [0, 900, 0] } }";
        let mut lab = Lab::with(&format!("friction_model = '{model}'"), &format!("{FLOOR}\n{puck}"));
        lab.run(180);
        lab.position("puck").x
    };
    near(slide("simple"), 9.0 / (2.0 * 0.5 * G), 0.05);
    assert!(slide("coulomb") > 2.0 * slide("simple"), "{}", slide("coulomb"));
}

#[test]
fn a_body_that_leaves_the_world_stops_and_can_be_brought_back() {
    let mut lab = Lab::with("size = [20, 20, 20]", BALL);
    lab.run(300);
    near_point(lab.position("ball"), [0.0, -10.1, 0.0], 0.15);
    assert_eq!(lab.heard(), ["signal left_world ball"]);

    lab.lua("ball.body.velocity = vector.zero; ball:teleport(vector.zero)");
    lab.run(60);
    near(lab.position("ball").y, -G / 2.0, 0.05);
    assert!(lab.heard().is_empty());
}
