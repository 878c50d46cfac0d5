//! The editor's camera, judged by where a new entity goes: in an empty scene, that is the point that it looks at.

use glam::{Vec2, Vec3};

use crate::common::Pack;
use crate::editor::driver::EditorDriver;

const IN_THE_VIEW: Vec2 = Vec2::new(600.0, 300.0);

/// How far some steering moves that point, from a view along -Z with the point 5 m ahead.
fn shift(steer: impl FnOnce(&mut EditorDriver)) -> Vec3 {
    let pack = Pack::new(&[]);
    let mut driver = EditorDriver::on(&pack);
    driver
        .click(&["View", "From the front"])
        .press("escape")
        .click(&["Add", "Empty group"])
        .select("main")
        .point(IN_THE_VIEW);
    steer(&mut driver);
    driver.click(&["Add", "Empty group"]).save();
    pack.play().vector("world.find('group_2').position - world.find('group').position")
}

fn hold_for_a_second(keys: &[&'static str]) -> Vec3 {
    shift(|driver| {
        keys.iter().for_each(|key| _ = driver.hold(key, true));
        (0..20).for_each(|_| _ = driver.wait(0.05));
        keys.iter().rev().for_each(|key| _ = driver.hold(key, false));
    })
}

#[test]
fn keys_fly_it_while_the_right_button_is_held() {
    let ways = [("w", -Vec3::Z), ("s", Vec3::Z), ("a", -Vec3::X), ("d", Vec3::X), ("q", -Vec3::Y), ("e", Vec3::Y)];
    for (key, way) in ways {
        assert_eq!(hold_for_a_second(&["mouse_right", key]), way * 5.0, "{key}");
    }
    assert_eq!(hold_for_a_second(&["mouse_right", "left_shift", "w"]), Vec3::Z * -15.0);
    assert_eq!(hold_for_a_second(&["w"]), Vec3::ZERO);
}

#[test]
fn the_right_button_looks_about_the_left_orbits_and_the_middle_pans() {
    let drag = |button| {
        shift(|driver| {
            driver.hold(button, true).point(IN_THE_VIEW + Vec2::X * 100.0).point(IN_THE_VIEW + Vec2::X * 300.0);
            driver.hold(button, false);
        })
    };
    // 300 pixels are a quarter turn.
    assert_eq!(drag("mouse_right"), Vec3::new(5.0, 0.0, 5.0));
    assert_eq!(drag("mouse_left"), Vec3::ZERO);
    let panned = drag("mouse_middle");
    assert!((-3.5..-2.5).contains(&panned.x) && panned.with_x(0.0) == Vec3::ZERO, "{panned}");
}
