//! The `joint` component.

use std::f32::consts::TAU;

use crate::physics::lab::{DT, G, Lab, near, near_point};

fn travel(lab: &mut Lab, name: &str) -> f32 {
    lab.number(&format!("{name}:joint_position()"))
}

/// The mean seconds between the upward crossings of zero.
fn period(lab: &mut Lab, read: impl Fn(&Lab) -> f32) -> f32 {
    let mut crossings = Vec::new();
    for tick in 0..400 {
        let before = read(lab);
        lab.run(1);
        if before < 0.0 && read(lab) >= 0.0 {
            crossings.push(tick as f32 * DT);
        }
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32
}

#[test]
fn a_pendulum_keeps_the_textbook_period() {
    for kind in ["hinge", "ball"] {
        let mut lab = Lab::new(&format!(
            "bob.body = {{ shape = 'sphere', size = [0.1, 0.1, 0.1], velocity = [0.4, 0, 0], can_sleep = false }}
             bob.joint = {{ kind = '{kind}', anchor = [0, 1, 0], axis = [0, 0, 1] }}"
        ));
        near(period(&mut lab, |lab| lab.position("bob").x), TAU / G.sqrt(), 0.02);
    }
}

#[test]
fn a_spring_stretches_by_hooke_and_swings_at_its_own_period() {
    let hang = |damping: f32| {
        Lab::new(&format!(
            "hook = {{ position = [0, 2, 0], body = {{ kind = 'fixed', size = [0.1, 0.1, 0.1] }} }}
             weight.body = {{ mass = 2, can_sleep = false }}
             weight.joint = {{ kind = 'spring', to = 'hook', stiffness = 50, damping = {damping} }}"
        ))
    };
    let sag = 2.0 * G / 50.0;
    near(period(&mut hang(0.0), |lab| lab.position("weight").y + sag), TAU * (2.0_f32 / 50.0).sqrt(), 0.02);
    let mut lab = hang(20.0);
    lab.run(240);
    near(travel(&mut lab, "weight"), 2.0 + sag, 0.005);
    lab.edit("stiffness", "length = 1, stiffness");
    lab.run(240);
    near(travel(&mut lab, "weight"), 1.0 + sag, 0.005);
    lab.lua("weight.joint.limits = { 0, 1.1 }");
    lab.run(240);
    near(travel(&mut lab, "weight"), 1.1, 0.005);
}

#[test]
fn a_fixed_joint_holds_until_it_or_the_other_body_goes() {
    let scene = "wall = { rotation = [0, 30, 0], body = { kind = 'fixed' } }
         sign = { position = [0.8, 0, 0], body = {}, joint = { to = 'wall' } }
         lamp = { position = [0, 0, 5], body = {} }
         hook = { parent = 'lamp', position = [0, 1, 0], joint = {} }";
    let mut lab = Lab::new(scene);
    lab.run(120);
    near_point(lab.position("sign"), [0.8, 0.0, 0.0], 0.005);
    near_point(lab.position("lamp"), [0.0, 0.0, 5.0], 0.005);
    lab.lua("wall:despawn()");
    lab.lua("hook:despawn()");
    lab.run(60);
    assert!(lab.position("sign").y < -4.0 && lab.position("lamp").y < -4.0);
    lab.play.clean();
}

#[test]
fn limits_stop_a_hinge_a_slider_and_a_ball() {
    let mut lab = Lab::new(
        "flap = { body = {}, joint = { kind = 'hinge', anchor = [-1, 0, 0], axis = [0, 0, 1], limits = [-30, 10] } }
         drawer = { position = [0, 0, 3], body = {}, joint = { kind = 'slider', axis = [1, -1, 0], limits = [0, 2] } }
         arm = { position = [0, 0, 6], body = {}, joint = { kind = 'ball', anchor = [-1, 0, 0], axis = [1, 0, 0], swing = 30 } }",
    );
    lab.run(180);
    near(travel(&mut lab, "flap"), -30.0, 0.5);
    near(travel(&mut lab, "drawer"), 2.0, 0.01);
    near_point(lab.position("drawer"), [2_f32.sqrt(), -2_f32.sqrt(), 3.0], 0.01);
    near(lab.position("arm").y, -0.5, 0.02);
}

#[test]
fn a_fast_joint_of_any_kind_stops_at_its_limit() {
    let slider = "joint = { kind = 'slider', axis = [1, 0, 0], limits = [0, 2] }";
    let mut lab = Lab::with(
        "gravity = [0, 0, 0]",
        &format!(
            "drawer = {{ body.velocity = [23, 0, 0], {slider} }}
             lid = {{ position = [0, 0, 3], body = {{}}, joint = {{ kind = 'hinge', to = 'tin', limits = [-10, 10] }} }}
             tin = {{ position = [0, 0, 3], body = {{}} }}
             neck = {{ position = [0, 0, 6], body.angular_velocity = [0, 0, 2000], joint = {{ kind = 'ball', swing = 70 }} }}"
        ),
    );
    let mut furthest = [0f32; 3];
    for tick in 0..120 {
        if tick == 100 {
            assert_eq!(lab.lua("return lid.body.sleeping"), "true");
            lab.lua("lid.body.angular_velocity = v(0, 2900, 0)");
        }
        lab.run(1);
        let lean = lab.state().world.pose(lab.entity("neck")).rotation.to_axis_angle().1.to_degrees();
        let now = [travel(&mut lab, "drawer"), travel(&mut lab, "lid"), lean];
        furthest = std::array::from_fn(|at| furthest[at].max(now[at]));
    }
    near(furthest[0], 2.0, 0.006);
    near(furthest[1], 10.0, 0.6);
    near(furthest[2], 70.0, 0.6);
}

#[test]
fn joints_move_in_a_flat_game_as_they_do_without_its_locks() {
    for joint in [
        "kind = 'hinge', axis = [0, 0, 1]",
        "kind = 'hinge', axis = [0, 0, -1], limits = [-20, 20]",
        "kind = 'hinge', axis = [0, 0, 1], motor_speed = 100",
        "kind = 'ball'",
        "kind = 'ball', axis = [1, 2, 3]",
        "kind = 'slider', axis = [1, -2, 0]",
        "kind = 'spring', to_anchor = [0, 0, 0]",
        "kind = 'fixed'",
    ] {
        let [free, flat] = ["", "lock_position = ['z'], lock_rotation = ['x', 'y']"].map(|locks| {
            let mut lab = Lab::new(&format!(
                "arm = {{ body = {{ {locks} }}, joint = {{ kind = 'hinge', axis = [0, 0, 1], anchor = [-1, 0, 0] }} }}
                 hand = {{ position = [2, 0, 0], rotation = [0, 0, 25], body = {{ {locks} }}, joint = {{ {joint}, to = 'arm', anchor = [-1, 0, 0] }} }}"
            ));
            lab.run(60);
            lab.position("hand")
        });
        assert!(flat.distance(free) < 0.05, "{joint}: {flat}, not {free}");
    }
}

#[test]
fn a_joint_holds_along_an_axis_once_its_body_is_no_longer_locked_to_it() {
    let mut lab = Lab::new("bob = { body.lock_position = ['y'], joint = { kind = 'hinge' } }");
    lab.run(10);
    lab.lua("bob.body.lock_position = {}");
    lab.run(30);
    near_point(lab.position("bob"), [0.0; 3], 0.001);
}

#[test]
fn a_spring_with_no_stiffness_or_damping_is_a_slack_rope() {
    let mut lab = Lab::new(
        "bob = { position = [0, -1, 0], body = {}, joint = { kind = 'spring', to_anchor = [0, 0, 0], stiffness = 0, damping = 0, limits = [0, 3] } }",
    );
    lab.run(90);
    near_point(lab.position("bob"), [0.0, -3.0, 0.0], 0.01);
}

#[test]
fn a_thin_flipper_stops_at_its_limit() {
    let mut lab = Lab::new(
        "[entities.flipper]
         body = { size = [1, 0.05, 0.1], angular_velocity = [0, 2500, 0], velocity = [0, 0, -21.8] }
         joint = { kind = 'hinge', anchor = [-0.5, 0, 0], limits = [0, 55] }",
    );
    let angles = (0..10).map(|_| (lab.run(1), travel(&mut lab, "flipper")).1);
    near(angles.fold(0.0, f32::max), 55.0, 0.6);
}

#[test]
fn chains_that_are_flung_about_do_not_speed_up() {
    let mut random = tallow::Random::new(7);
    let mut pick = |count: usize| random.bits() as usize % count;
    let kinds =
        ["'ball'", "'ball', swing = 40", "'hinge'", "'hinge', limits = [-40, 60]", "'slider', limits = [-0.2, 0.2]"];
    let sizes = ["[0.5, 0.5, 0.5]", "[0.7, 0.1, 0.1]", "[0.6, 0.4, 0.1]"];
    let (chains, links) = (24, 4);
    let mut scene = String::new();
    for (chain, link) in (0..chains).flat_map(|chain| (0..links).map(move |link| (chain, link))) {
        let locks = if chain % 3 == 0 { "lock_position = ['z'], lock_rotation = ['x', 'y']," } else { "" };
        let to = if link == 0 { String::new() } else { format!("to = 'c{chain}_{}',", link - 1) };
        let (kind, size, velocity) = (kinds[pick(5)], sizes[pick(3)], [0; 3].map(|_| pick(41) as i32 - 20));
        scene += &format!(
            "[entities.c{chain}_{link}]
             position = [{}, 0, {}]
             body = {{ {locks} size = {size}, velocity = {velocity:?} }}
             joint = {{ {to} kind = {kind}, axis = [0, 0, 1], anchor = [-0.4, 0, 0] }}\n",
            link as f32 * 0.8,
            chain * 10
        );
    }
    let mut lab = Lab::with("gravity = [0, 0, 0]", &scene);
    let energy = |lab: &Lab, chain| -> f32 {
        (0..links).map(|link| lab.velocity(&format!("c{chain}_{link}")).length_squared()).sum()
    };
    let given = Vec::from_iter((0..chains).map(|chain| energy(&lab, chain)));
    for _ in 0..60 {
        lab.run(5);
        (0..chains).for_each(|chain| assert!(energy(&lab, chain) < given[chain], "chain {chain}:\n{scene}"));
    }
}

#[test]
fn motors_reach_their_speed_or_target_within_their_force() {
    let mut lab = Lab::new(
        "wheel = { body = { mass = 50 }, joint = { kind = 'hinge', motor_speed = 90 } }
         ram = { position = [3, 0, 0], body = { mass = 50 }, joint = { kind = 'slider', motor_target = 2 } }
         weak = { position = [6, 0, 0], body = {}, joint = { kind = 'slider', motor_speed = 50, motor_force = 12 } }",
    );
    lab.run(60);
    near(travel(&mut lab, "wheel"), 90.0, 1.0);
    near(travel(&mut lab, "ram"), 2.0, 0.01);
    near(lab.velocity("weak").y, 12.0 - G, 0.01);

    lab.lua("wheel.joint.motor_target = -45");
    lab.run(90);
    lab.lua("wheel:apply_angular_impulse(v(0, 20, 0))");
    lab.run(30);
    near(travel(&mut lab, "wheel"), -45.0, 0.5);
}
