//! Bodies that spin with nothing to slow them.

use glam::Vec3;
use tallow::physics::Body;

use crate::physics::lab::{Lab, near};

/// The angular momentum and twice the energy of a box of 12 kg.
fn momentum_and_energy(lab: &Lab, size: Vec3) -> (Vec3, f32) {
    let rotation = lab.state().world.pose(lab.entity("thing")).rotation;
    let spin = lab.get::<Body>("thing").angular_velocity;
    let momentum = rotation * ((size.length_squared() - size * size) * (rotation.inverse() * spin));
    (momentum, momentum.dot(spin))
}

#[test]
fn a_free_body_keeps_its_angular_momentum_and_energy() {
    for settings in ["gravity = [0, 0, 0]", "rate = 180"] {
        for (size, spin) in [
            ([0.3, 0.03, 0.3], [200, 3600, 0]),
            ([0.02, 0.8, 0.02], [30, 2000, 0]),
            ([0.1, 2.0, 0.1], [10, 3000, 0]),
            ([0.2, 0.5, 1.0], [40, 1500, 40]),
            ([0.2, 0.5, 1.0], [100, 100, 100]),
        ] {
            let scene = format!("thing.body = {{ size = {size:?}, mass = 12, angular_velocity = {spin:?} }}");
            let mut lab = Lab::with(settings, &scene);
            let before = momentum_and_energy(&lab, size.into());
            lab.run(240);
            let after = momentum_and_energy(&lab, size.into());
            assert!(after.0.distance(before.0) < before.0.length() / 100.0, "{scene}: {before:?}, {after:?}");
            near(after.1 / before.1, 1.0, 0.01);
        }
    }
}

#[test]
fn a_body_on_a_free_hinge_at_its_edge_keeps_its_speed() {
    for spin in [360f32, 3000.0] {
        let mut lab = Lab::new(&format!(
            "[entities.thing]
             body = {{ size = [1, 1, 0.1], angular_velocity = [0, {spin}, 0], velocity = [0, 0, {}] }}
             joint = {{ kind = 'hinge', anchor = [-0.5, 0, 0] }}",
            -spin.to_radians() / 2.0
        ));
        lab.run(240);
        near(lab.get::<Body>("thing").angular_velocity.length() / spin, 1.0, 0.03);
    }
}

#[test]
fn damping_slows_a_fast_hinge_as_it_does_a_slow_one() {
    for spin in [90f32, 3000.0] {
        let mut lab = Lab::new(&format!(
            "[entities.thing]
             joint = {{ kind = 'hinge', anchor = [-0.5, 0, 0] }}
             [entities.thing.body]
             size = [1, 1, 0.1]
             angular_velocity = [0, {spin}, 0]
             velocity = [0, 0, {}]
             linear_damping = 0.5
             angular_damping = 0.5",
            -spin.to_radians() / 2.0
        ));
        lab.run(60);
        near(lab.get::<Body>("thing").angular_velocity.length() / spin, (-0.5_f32).exp(), 0.02);
    }
}
