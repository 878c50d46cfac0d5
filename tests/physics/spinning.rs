//! Bodies that spin with nothing to slow them.

use glam::Vec3;
use tallow::physics::Body;

use crate::physics::lab::{G, Lab, near};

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

/// Links of half a metre in a row along X from the origin, which turn as one about `centre` at `spin` degrees a second.
fn chain(links: usize, (kind, first_joint): (&str, Option<&str>), (spin, centre): (f32, f32), body: &str) -> String {
    let link = |at: usize| {
        let x = 0.25 + at as f32 / 2.0;
        let to = if at == 0 { first_joint.map(str::to_owned) } else { Some(format!("to = 'link{}',", at - 1)) };
        let joint = to.map(|to| format!("joint = {{ {to} kind = '{kind}', anchor = [-0.25, 0, 0] }},"));
        let motion =
            format!("angular_velocity = [0, {spin}, 0], velocity = [0, 0, {}]", spin.to_radians() * (centre - x));
        let joint = joint.unwrap_or_default();
        format!(
            "link{at} = {{ {joint} position = [{x}, 0, 0], body = {{ {body} size = [0.4, 0.2, 0.2], {motion} }} }}\n"
        )
    };
    (0..links).map(link).collect()
}

#[test]
fn joined_bodies_keep_their_spin() {
    let flat = "lock_position = ['y'], lock_rotation = ['x', 'z'],";
    for (links, kind, is_tied, body) in [
        (1, "ball", true, ""),
        (1, "ball", true, flat),
        (1, "hinge", true, flat),
        (1, "hinge", true, "lock_position = ['y'],"),
        (2, "hinge", false, ""),
        (2, "fixed", false, ""),
        (4, "ball", false, ""),
        (4, "ball", true, ""),
        (4, "hinge", true, flat),
    ] {
        // Past 2,800 degrees a second, a free link of this shape counts as tumbling.
        for spin in [180f32, 720.0, 2700.0] {
            let centre = if is_tied { 0.0 } else { links as f32 / 4.0 };
            let scene = chain(links, (kind, is_tied.then_some("")), (spin, centre), body);
            let mut lab = Lab::with("gravity = [0, 0, 0]", &scene);
            lab.run(240);
            let last = format!("link{}", links - 1);
            let arm = links as f32 / 2.0 - 0.25 - centre;
            // A chain stretches a little, and is then slower with the same angular momentum.
            let stretch = lab.position(&last).distance(Vec3::X * centre) / arm;
            let kept = lab.velocity(&last).length() * stretch / (spin.to_radians() * arm);
            assert!((kept - 1.0).abs() < 0.03 && stretch < 1.06, "{kept} of its momentum, {stretch} as long:\n{scene}");
        }
    }
}

#[test]
fn a_flail_keeps_its_spin_on_a_hand_that_moves() {
    let hand = "hand.body = { kind = 'kinematic', velocity = [0.5, 0, 0], passable = true }";
    let flail = chain(1, ("ball", Some("to = 'hand',")), (1500.0, 0.0), "");
    let mut lab = Lab::with("gravity = [0, 0, 0]", &format!("{hand}\n{flail}"));
    lab.run(240);
    near(lab.get::<Body>("link0").angular_velocity.y / 1500.0, 1.0, 0.03);
}

#[test]
fn a_swing_under_gravity_gains_no_energy_and_a_single_one_loses_none() {
    for (links, kind, spin) in
        [(1, "ball", 0.0), (1, "ball", 900.0), (1, "hinge", 0.0), (1, "hinge", 900.0), (6, "ball", 200.0)]
    {
        // The chain turns about Y, so it falls along Z.
        let scene = chain(links, (kind, Some("")), (spin, 0.0), "");
        let mut lab = Lab::with("gravity = [0, 0, 9.81]", &scene);
        let energy = |lab: &Lab| -> f32 {
            let of_link = |at: usize| {
                let (name, size) = (format!("link{at}"), Vec3::new(0.4, 0.2, 0.2));
                let (body, pose) = (lab.get::<Body>(&name), lab.state().world.pose(lab.entity(&name)));
                let spin = pose.rotation.inverse() * body.angular_velocity.map(f32::to_radians);
                let turning = spin.dot((size.length_squared() - size * size) / 12.0 * spin);
                (body.velocity.length_squared() + turning) / 2.0 + G * (0.25 + at as f32 / 2.0 - pose.position.z)
            };
            (0..links).map(of_link).sum()
        };
        let before = energy(&lab);
        for _ in 0..60 {
            lab.run(10);
            let kept = energy(&lab) / before;
            assert!(kept < 1.05 && (links > 1 || kept > 0.95), "{kept} of its energy:\n{scene}");
        }
    }
}
