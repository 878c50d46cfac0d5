//! Contact settings, against the textbook.

use crate::physics::lab::{DT, G, Lab, near};

/// A ball of "a" with its underside `height` above a floor of "b".
fn drop(settings: &str, height: f32) -> Lab {
    let entities = format!(
        r#"floor = {{ position = [0, -0.5, 0], body = {{ kind = "fixed", size = [20, 1, 20], material = "b" }} }}
        ball = {{ position = [0, {}, 0], body = {{ shape = "sphere", material = "a" }} }}"#,
        height + 0.5
    );
    Lab::with(settings, &entities)
}

fn rebound(mut lab: Lab) -> f32 {
    lab.run(66);
    (0..120).fold(0.0, |highest: f32, _| {
        lab.run(1);
        highest.max(lab.position("ball").y - 0.5)
    })
}

#[test]
fn a_drop_returns_to_e_squared_h() {
    for elasticity in [0.0_f32, 0.3, 0.5, 0.8, 1.0] {
        let settings = format!("materials = {{ a = {{ elasticity = {elasticity} }}, b = {{}} }}");
        near(rebound(drop(&settings, 5.0)), elasticity.powi(2) * 5.0, 0.1);
    }
}

#[test]
fn a_pair_overrides_its_materials_in_either_order() {
    for pair in ["a.b", "b.a"] {
        let settings = format!("materials = {{ a = {{ elasticity = 0.9 }}, b = {{}} }}\npairs.{pair}.elasticity = 0.5");
        near(rebound(drop(&settings, 5.0)), 1.25, 0.1);
    }
}

#[test]
fn thickness_is_the_gap_at_rest_and_softness_the_depth() {
    for (settings, gap) in [
        ("materials = { a = {}, b = {} }", 0.0),
        ("materials = { a = { thickness = 0.1 }, b = { thickness = 0.05 } }", 0.15),
        ("materials = { a = {}, b = {} }\npairs.a.b.thickness = 0.2", 0.2),
        ("materials = { a = { thickness = 0.2 }, b = {} }\npairs.a.b.thickness = 0.05", 0.05),
        ("materials = { a = {}, b = {} }\npairs.a.ice.thickness = 0.2", 0.0),
        ("materials = { a = {}, b = { softness = 0.1 } }", -0.1),
        ("materials = { a = {}, b = {} }\npairs.a.b.softness = 0.25", -0.25),
    ] {
        let mut lab = drop(settings, 1.0);
        lab.run(180);
        near(lab.position("ball").y - 0.5, gap, 0.005);
    }
}

#[test]
fn softness_spreads_a_blow_over_time() {
    let hardest_jolt = |softness: f32| {
        let mut lab = drop(&format!("materials = {{ a = {{}}, b = {{ softness = {softness} }} }}"), 2.0);
        (0..90).fold(0.0, |hardest: f32, _| {
            let before = lab.velocity("ball").y;
            lab.run(1);
            hardest.max(lab.velocity("ball").y - before)
        })
    };
    assert!(hardest_jolt(0.5) < hardest_jolt(0.0) / 2.0, "{} against {}", hardest_jolt(0.5), hardest_jolt(0.0));
}

/// A low block on a slope that falls towards -X.
fn slope(settings: &str, degrees: f32) -> Lab {
    let entities = format!(
        r#"slope = {{ rotation = [0, 0, {degrees}], body = {{ kind = "fixed", size = [100, 1, 10], material = "b" }} }}
        block = {{ parent = "slope", position = [0, 0.6, 0], body = {{ size = [1, 0.2, 1], material = "a" }} }}"#
    );
    Lab::with(settings, &entities)
}

/// Both give a static friction of 0.6, which holds to 30.96 degrees, and a kinetic one of 0.3.
const GRIPS: [&str; 2] = [
    "materials.a = { static_friction = 0.9, kinetic_friction = 0.9 }
     materials.b = { static_friction = 0.4, kinetic_friction = 0.1 }",
    "materials = { a = {}, b = {} }
     pairs.a.b = { static_friction = 0.6, kinetic_friction = 0.3 }",
];

#[test]
fn a_block_holds_until_tan_theta_passes_the_static_friction() {
    for settings in GRIPS {
        let mut lab = slope(settings, 30.0);
        let start = lab.position("block");
        lab.run(300);
        near(lab.position("block").distance(start), 0.0, 0.005);
    }
}

#[test]
fn a_sliding_block_accelerates_by_the_kinetic_friction() {
    for (settings, degrees) in GRIPS.into_iter().flat_map(|settings| [(settings, 32.0_f32), (settings, 45.0)]) {
        let mut lab = slope(settings, degrees);
        lab.run(60);
        let before = lab.velocity("block").length();
        lab.run(60);
        let (sin, cos) = degrees.to_radians().sin_cos();
        near(lab.velocity("block").length() - before, G * (sin - 0.3 * cos), 0.03);
    }
}

#[test]
fn a_block_that_slid_to_a_stop_has_its_static_grip_again() {
    let mut lab = slope(GRIPS[0], 0.0);
    lab.lua("block.body.velocity = v(3, 0, 0)");
    lab.run(80);
    let stopped = lab.position("block").x;
    near(stopped, 9.0 / (2.0 * 0.3 * G), 3.0 * DT);
    for _ in 0..60 {
        lab.lua("block:apply_force(v(0.5 * 9.81, 0, 0))");
        lab.run(1);
    }
    near(lab.position("block").x, stopped, 0.005);
}

#[test]
fn an_edited_material_reaches_a_sleeping_contact() {
    let mut lab = slope(GRIPS[0], 25.0);
    lab.run(120);
    lab.edit("static_friction = 0.4, kinetic_friction = 0.1", "static_friction = 0");
    lab.run(60);
    near(lab.velocity("block").length(), G * 25_f32.to_radians().sin(), 0.08);
}

#[test]
fn built_in_materials_need_no_declaring() {
    let lab = Lab::on_floor(r#"ball = { position = [0, 5.5, 0], body = { shape = "sphere", material = "Rubber" } }"#);
    near(rebound(lab), 0.64 * 5.0, 0.1);
}
