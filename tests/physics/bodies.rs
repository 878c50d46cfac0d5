//! The `body` component.

use tallow::internal::physics::Physics;
use tallow::physics::Body;

use crate::physics::lab::{G, Lab, near, near_point};

const WEIGHTLESS: &str = "gravity = [0, 0, 0]";

#[test]
fn each_shape_rests_at_its_own_height() {
    for (thing, height) in [
        ("body = { size = [1, 0.6, 1] }", 0.3),
        ("body = { shape = 'sphere', size = [2, 2, 2] }", 1.0),
        ("body = { shape = 'sphere', size = [2, 0.5, 2] }", 0.25),
        ("body = { shape = 'capsule', size = [0.5, 2, 0.5] }, rotation = [0, 0, 90]", 0.25),
        ("body = { shape = 'cylinder', size = [2, 0.8, 2] }", 0.4),
        ("body = { shape = 'cylinder', size = [2, 0.8, 1] }", 0.4),
        ("body = { shape = 'cone', size = [2, 1.4, 2] }", 0.7),
        ("body = { shape = 'hull' }, mesh = { shape = 'torus', size = [2, 0.4, 2] }", 0.2),
        ("body = { offset = [0, 0.5, 0] }", 0.0),
        ("body = {}, scale = [1, -0.4, 3]", 0.2),
        ("body.parts = [{ position = [-1, -0.25, 0] }, { position = [1, -0.25, 0] }]", 0.75),
        ("body.parts = [{ points = [[-1, -0.1, 1], [1, -0.1, 1], [0, -0.1, -1], [0, 1, 0]] }]", 0.1),
    ] {
        let mut lab = Lab::on_floor(&format!("thing = {{ position = [0, 1.2, 0], {thing} }}"));
        lab.run(120);
        assert!((lab.position("thing").y - height).abs() < 0.01, "{thing} rests at {}", lab.position("thing"));
    }
}

#[test]
fn a_triangle_mesh_has_the_hole_that_its_hull_fills() {
    let height_on = |shape: &str| {
        let mut lab = Lab::new(&format!(
            "ring = {{ mesh = {{ shape = 'torus', size = [4, 1, 4] }}, body = {{ kind = 'fixed', shape = '{shape}' }} }}
             ball = {{ position = [0, 2, 0], body = {{ shape = 'sphere' }} }}"
        ));
        lab.run(90);
        lab.position("ball").y
    };
    near(height_on("hull"), 1.0, 0.01);
    assert!(height_on("mesh") < -5.0);
}

#[test]
fn pushes_follow_newton() {
    let mut lab = Lab::with(WEIGHTLESS, "crate.body = { mass = 6 }");
    lab.lua("crate:apply_impulse(v(12, 0, 0))");
    near_point(lab.velocity("crate"), [2.0, 0.0, 0.0], 1e-5);
    for _ in 0..60 {
        lab.lua("crate:apply_force(v(0, 18, 0)); crate:apply_torque(v(0, 0, 2))");
        lab.run(1);
    }
    lab.run(60);
    near_point(lab.velocity("crate"), [2.0, 3.0, 0.0], 1e-3);
    // A 6 kg cube of one metre has a moment of inertia of 1.
    near(lab.get::<Body>("crate").angular_velocity.z.to_radians(), 2.0, 1e-3);
    lab.lua("crate:apply_angular_impulse(v(0, 0, -2))");
    lab.lua("crate:apply_impulse(v(0, 6, 0), crate.position + v(0.5, 0, 0))");
    near(lab.get::<Body>("crate").angular_velocity.z.to_radians(), 3.0, 1e-3);
}

#[test]
fn a_collision_keeps_momentum() {
    let scene = "heavy = { position = [-2, 0, 0], body = { mass = 3, velocity = [4, 0, 0] } }\nlight.body = {}";
    let mut lab = Lab::with(WEIGHTLESS, scene);
    lab.run(60);
    near(3.0 * lab.velocity("heavy").x + lab.velocity("light").x, 12.0, 1e-3);
    near(lab.velocity("light").x, 3.0, 0.2);
}

#[test]
fn damping_decays_exponentially() {
    let body = "velocity = [10, 0, 0], angular_velocity = [0, 100, 0], linear_damping = 1, angular_damping = 0.5";
    let mut lab = Lab::with(WEIGHTLESS, &format!("crate.body = {{ {body} }}"));
    lab.run(60);
    near(lab.velocity("crate").x, 10.0 * (-1.0_f32).exp(), 0.04);
    near(lab.get::<Body>("crate").angular_velocity.y, 100.0 * (-0.5_f32).exp(), 0.3);
}

#[test]
fn gravity_scale_multiplies_the_fall() {
    let mut lab = Lab::new("balloon.body = { gravity_scale = -0.5 }");
    lab.run(60);
    near(lab.velocity("balloon").y, G / 2.0, 1e-3);
}

#[test]
fn a_continuous_bullet_stops_at_a_moving_plate_and_any_bullet_at_a_fixed_one() {
    for (kind, continuous, stopped) in [("kinematic", false, false), ("kinematic", true, true), ("fixed", false, true)]
    {
        let scene = format!(
            "plate = {{ position = [7, 0, 0], body = {{ kind = '{kind}', size = [0.01, 4, 4] }} }}
             bullet.body = {{ shape = 'sphere', size = [0.05, 0.05, 0.05], velocity = [300, 0, 0], continuous = {continuous} }}"
        );
        let mut lab = Lab::with(WEIGHTLESS, &scene);
        lab.run(10);
        assert_eq!(lab.position("bullet").x < 7.0, stopped, "{kind}, continuous = {continuous}");
    }
}

#[test]
fn a_body_at_rest_sleeps_if_it_may_and_wakes_when_disturbed() {
    let mut lab = Lab::on_floor(
        "dozy = { position = [0, 0.5, 0], body = {} }
         alert = { position = [5, 0.5, 0], body = { can_sleep = false } }",
    );
    lab.run(120);
    assert_eq!([lab.get::<Body>("dozy").sleeping, lab.get::<Body>("alert").sleeping], [true, false]);
    assert_eq!(lab.state().systems.get::<Physics>().awake_count(), 1);
    lab.lua("floor:despawn()");
    lab.run(60);
    near(lab.position("dozy").y, 0.5 - G / 2.0, 0.1);
    assert!(!lab.get::<Body>("dozy").sleeping);
}

#[test]
fn a_waiting_body_hangs_until_struck_or_pushed() {
    let mut lab = Lab::new(
        "target.body = { wait_for_contact = true }
         neighbour = { position = [0, 0, 1], body = { wait_for_contact = true } }
         pushed = { position = [0, 0, 9], body = { wait_for_contact = true } }
         ball = { position = [-5, 0, 0], body = { shape = 'sphere', gravity_scale = 0, velocity = [2, 0, 0] } }",
    );
    lab.run(110);
    for (name, z) in [("target", 0.0), ("neighbour", 1.0), ("pushed", 9.0)] {
        near_point(lab.position(name), [0.0, 0.0, z], 1e-3);
    }
    lab.lua("pushed:apply_impulse(v(0.001, 0, 0))");
    lab.run(70);
    near(lab.velocity("target").x, 1.0, 0.2);
    assert!(lab.position("target").y < -3.0 && lab.position("pushed").y < -3.0);
    assert!(!lab.get::<Body>("target").wait_for_contact);
}

#[test]
fn locked_axes_keep_a_body_in_its_plane() {
    let mut lab = Lab::on_floor(
        "ramp = { rotation = [25, 0, 25], body = { kind = 'fixed', size = [4, 1, 4] } }
         tile = { position = [0, 3, 0], body = { lock_position = ['z'], lock_rotation = ['x', 'y'], velocity = [0, 0, 5] } }",
    );
    lab.run(50);
    let pose = lab.state().world.pose(lab.entity("tile"));
    assert_eq!((pose.position.z, pose.rotation.x, pose.rotation.y), (0.0, 0.0, 0.0));
    assert!(pose.rotation.z.abs() > 0.1);
}

#[test]
fn layers_choose_what_touches() {
    for (body, lands) in [
        ("layer = 'debris'", true),
        ("ignores = ['default']", false),
        ("collides_with = ['walls']", false),
        ("collides_with = ['walls', 'Default']", true),
        ("passable = true", false),
    ] {
        let mut lab = Lab::on_floor(&format!("crate = {{ position = [0, 1, 0], body = {{ {body} }} }}"));
        lab.run(60);
        assert_eq!(lab.position("crate").y > 0.0, lands, "{body}");
    }
}

#[test]
fn edits_reach_a_sleeping_body() {
    let mut lab = Lab::on_floor("crate = { position = [0, 0.5, 0], body = {} }");
    lab.run(90);
    lab.edit("body = {}", "body = { size = [1, 0.4, 1] }");
    lab.run(90);
    near(lab.position("crate").y, 0.2, 0.005);
    lab.lua("crate.body.kind = 'fixed'; crate.position = v(0, 3, 0)");
    lab.run(30);
    near(lab.position("crate").y, 3.0, 0.0);
    lab.lua("crate.body.kind = 'dynamic'; crate.body.mass = 4; crate:apply_impulse(v(4, 0, 0))");
    near(lab.velocity("crate").x, 1.0, 1e-5);
    lab.run(180);
    near(lab.position("crate").y, 0.2, 0.005);
    lab.lua("floor.body.passable = true");
    lab.run(30);
    assert!(lab.position("crate").y < -0.5);
}

#[test]
fn a_kinematic_deck_carries_a_crate_once_whoever_its_parent_is() {
    for (rate, parent) in [(60, ""), (240, ""), (60, "parent = 'deck',")] {
        let scene = format!(
            "deck.body = {{ kind = 'kinematic', size = [6, 1, 6] }}\ncrate = {{ {parent} position = [0, 1, 0], body = {{}} }}"
        );
        let mut lab = Lab::with(&format!("rate = {rate}"), &scene);
        lab.run(90);
        for _ in 0..120 {
            lab.lua("deck.position += v(1, 0.5, 0) / 60");
            lab.run(1);
        }
        near_point(lab.position("crate"), [1.95, 2.0, 0.0], 0.06);
        near_point(lab.velocity("crate"), [1.0, 0.5, 0.0], 0.01);
    }
}

#[test]
fn a_kinematic_body_goes_at_its_velocity() {
    let mut lab = Lab::new("fan.body = { kind = 'kinematic', velocity = [2, 0, 0], angular_velocity = [0, 45, 0] }");
    lab.run(60);
    near_point(lab.position("fan"), [2.0, 0.0, 0.0], 1e-3);
    near(lab.number("fan.rotation.y"), 45.0, 0.01);
}

#[test]
fn a_body_takes_its_parents_scale_and_goes_where_the_parent_is_put() {
    let mut lab = Lab::on_floor(
        "group = { scale = [2, 2, 2], rotation = [0, 90, 0] }
         crate = { parent = 'group', position = [1, 2, 0], body = {} }",
    );
    lab.run(120);
    near_point(lab.position("crate"), [0.0, 1.0, -2.0], 0.01);
    lab.lua("group.position = v(10, 0, 0)");
    lab.run(30);
    near_point(lab.position("crate"), [10.0, 1.0, -2.0], 0.01);
}

#[test]
fn under_a_falling_parent_only_a_dynamic_child_stays_behind() {
    let mut lab = Lab::new(
        "parent.body = {}
         free = { parent = 'parent', position = [3, 0, 0], body = { gravity_scale = 0 } }
         shelf = { parent = 'parent', position = [6, 0, 0], body = { kind = 'kinematic' } }",
    );
    lab.run(60);
    near_point(lab.position("free"), [3.0, 0.0, 0.0], 1e-3);
    near_point(lab.position("shelf"), [6.0, lab.position("parent").y, 0.0], 1e-3);
}

#[test]
fn a_wheel_may_turn_faster_than_a_box() {
    let mut lab = Lab::with(WEIGHTLESS, "wheel.body = { shape = 'cylinder', angular_velocity = [0, 9000, 0] }");
    lab.run(10);
    near(lab.get::<Body>("wheel").angular_velocity.y, 9000.0, 1.0);
}

#[test]
fn a_hull_follows_its_mesh_on_a_reload() {
    let mut lab = Lab::on_floor("rock = { position = [0, 1, 0], body.shape = 'hull', mesh.size = [2, 2, 2] }");
    lab.run(90);
    lab.edit("[2, 2, 2]", "[2, 1, 2]");
    lab.run(90);
    near(lab.position("rock").y, 0.5, 0.005);
}

#[test]
fn a_hull_or_mesh_follows_a_change_of_the_entitys_mesh() {
    for shape in ["hull", "mesh"] {
        let mut lab = Lab::new(&format!("rock = {{ mesh = {{}}, body = {{ kind = 'fixed', shape = '{shape}' }} }}"));
        let top = |lab: &mut Lab, change: &str| {
            lab.lua(change);
            lab.number("physics.raycast(v(0.25, 9, 0), v(0.25, -9, 0)).point.y")
        };
        near(top(&mut lab, "rock.mesh.size = v(4, 4, 4)"), 2.0, 1e-3);
        near(top(&mut lab, "rock.mesh.shape = 'cone'"), 1.5, 0.02);
        lab.run(1);
        near(top(&mut lab, "rock.mesh = { size = v(1, 6, 1) }"), 3.0, 1e-3);
        lab.play.clean();
    }
}
