//! `one_way` bodies, as dynamic bodies meet them.

use crate::physics::lab::{Lab, near};

#[test]
fn a_body_passes_a_ledge_from_below_and_aside_and_rests_on_top() {
    for thickness in [0.05, 1.0] {
        for shape in ["box", "sphere", "cylinder"] {
            for (start, velocity, rests_at) in [
                ("[0, 0.25, 0]", "[0, 8, 0]", 2.25),
                ("[0, 0.25, 0]", "[0, 18, 0]", 2.25),
                ("[0, 0.25, 0]", "[0, 5.8, 0]", 0.25),
                ("[0, 9, 0]", "[0, -90, 0]", 2.25),
                ("[-2.5, 1.9, 0]", "[3, 0, 0]", 0.25),
            ] {
                let mut lab = Lab::on_floor(&format!(
                    "ledge = {{ position = [0, {}, 0], body = {{ kind = 'fixed', size = [4, {thickness}, 4], one_way = true }} }}
                     thing = {{ position = {start}, body = {{ shape = '{shape}', size = [0.5, 0.5, 0.5], velocity = {velocity}, lock_rotation = ['x', 'z'] }} }}",
                    2.0 - thickness / 2.0
                ));
                lab.run(240);
                let end = lab.position("thing");
                assert!(
                    (end.y - rests_at).abs() < 0.01 && end.x > -2.0,
                    "{shape} at {velocity} and {thickness}: {end}"
                );
            }
        }
    }
}

#[test]
fn a_one_way_lift_carries_its_load() {
    let mut lab = Lab::new(
        "lift.body = { kind = 'kinematic', size = [4, 0.2, 4], one_way = true, velocity = [0, 2, 0] }
         crate = { position = [0, 1, 0], body.mass = 100 }",
    );
    lab.run(120);
    near(lab.position("crate").y, 4.6, 0.02);
}

#[test]
fn only_the_top_of_a_one_way_mesh_bears() {
    for place in ["rotation = [0, 0, 0]", "rotation = [180, 0, 0]", "scale = [-1, 1, 1]"] {
        for (speed, rests_at, z) in [(7.5, 0.0, 0.0), (7.9, 0.0, 0.9), (10.0, 3.5, 0.0)] {
            let mut lab = Lab::on_floor(&format!(
                "ledge = {{ position = [0, 3, 0], {place}, mesh.size = [6, 1, 2], body = {{ kind = 'fixed', shape = 'mesh', one_way = true }} }}
                 hero = {{ position = [0, 0, {z}], character.velocity = [0, {speed}, 0] }}
                 thing = {{ position = [2, 0.25, {z}], body = {{ size = [0.5, 0.5, 0.5], velocity = [0, {speed}, 0] }} }}"
            ));
            lab.walk(glam::Vec3::ZERO, 180);
            near(lab.position("hero").y, rests_at, 0.01);
            near(lab.position("thing").y, rests_at + 0.25, 0.01);
        }
    }
}
