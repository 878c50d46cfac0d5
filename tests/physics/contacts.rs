//! `on_contact`.

use glam::Vec3;

use crate::physics::lab::{G, Lab, near, near_point};

#[test]
fn both_sides_hear_of_a_landing_once_with_its_momentum() {
    for height in [1.0_f32, 1.02, 1.04, 1.06, 5.0] {
        let mut lab = Lab::new(&format!(
            "floor = {{ position = [0, -0.5, 0], body = {{ kind = 'fixed', size = [9, 1, 9], material = 'stone' }}, behaviours.ear = {{}} }}
             ball = {{ position = [2, {}, 1], body = {{ shape = 'sphere', mass = 3, material = 'ice' }}, behaviours.ear = {{}} }}",
            height + 0.5
        ));
        lab.run(180);
        assert_eq!(lab.heard(), ["floor on_contact ball", "ball on_contact floor"]);
        let speed = (2.0 * G * height).sqrt();
        near(lab.number("ball.contact.speed"), speed, 0.2);
        near(lab.number("ball.contact.impulse"), 3.0 * speed, 1.2);
        near_point(lab.vector("ball.contact.point"), [2.0, 0.0, 1.0], 0.15);
        near_point(lab.vector("ball.contact.normal"), [0.0, 1.0, 0.0], 1e-3);
        near_point(lab.vector("floor.contact.normal"), [0.0, -1.0, 0.0], 1e-3);
        for (side, materials) in [("ball", "ice stone"), ("floor", "stone ice")] {
            assert_eq!(
                lab.lua(&format!(
                    "return `{{{side}.contact.material}} {{{side}.contact.other_material}}` == '{materials}'"
                )),
                "true"
            );
        }
    }
}

#[test]
fn each_bounce_is_a_contact_of_its_own() {
    let mut lab = Lab::on_floor(
        "ball = { position = [0, 5.5, 0], body = { shape = 'sphere', material = 'rubber' }, behaviours.ear = {} }",
    );
    lab.run(90);
    near(lab.number("ball.contact.impulse"), 1.8 * (2.0 * G * 5.0).sqrt(), 0.5);
    lab.run(90);
    assert_eq!(lab.heard(), ["ball on_contact floor"; 2]);
}

#[test]
fn a_near_miss_is_no_contact() {
    let mut lab = Lab::on_floor(
        "puck = { position = [0, 0.515, 0], body = { gravity_scale = 0, velocity = [1, 0, 0] }, behaviours.ear = {} }",
    );
    lab.run(60);
    assert_eq!(lab.heard(), [""; 0]);
}

#[test]
fn a_character_hears_of_the_ground_a_crate_and_a_wall() {
    let mut lab = Lab::on_floor(
        "hero = { position = [0, 0.5, 0], character = {}, behaviours.ear = {} }
         wall = { position = [-4, 1, 0], body = { kind = 'fixed', size = [1, 2, 9] } }
         crate = { position = [3, 0.5, 0], body.mass = 500 }",
    );
    lab.walk(Vec3::X * 3.0, 90);
    lab.walk(Vec3::X * -3.0, 180);
    assert_eq!(lab.heard(), ["hero on_contact floor", "hero on_contact crate", "hero on_contact wall"]);
    near_point(lab.vector("hero.contact.normal"), [1.0, 0.0, 0.0], 1e-3);
    near(lab.number("hero.contact.speed"), 3.0, 1e-3);
}
