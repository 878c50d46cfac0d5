//! Hinges whose limits or targets reach half a turn and beyond.

use crate::physics::lab::{Lab, near};

fn door(body: &str, joint: &str) -> Lab {
    Lab::new(&format!("door = {{ body = {{ size = [1, 1, 0.1], {body} }}, joint = {{ kind = 'hinge', {joint} }} }}"))
}

fn angle(lab: &mut Lab) -> f32 {
    lab.number("door:joint_position()")
}

/// The degrees that the door is seen to turn in so many ticks.
fn turned(lab: &mut Lab, ticks: u32) -> f32 {
    let yaw = |lab: &Lab| lab.state().world.transform(lab.entity("door")).rotation.angles().y;
    let step = |_| {
        let before = yaw(lab);
        lab.run(1);
        (yaw(lab) - before + 180.0).rem_euclid(360.0) - 180.0
    };
    (0..ticks).map(step).sum()
}

#[test]
fn a_hinge_stops_at_limits_of_any_size() {
    for [least, most] in [[-180.0, 180.0], [-179.0, 179.0], [-270.0, 270.0], [0.0, 720.0], [-1000.0, 10.0]] {
        for (spin, end) in [(400.0, most), (-400.0, least), (3000.0, most)] {
            let mut lab = door(&format!("angular_velocity = [0, {spin}, 0]"), &format!("limits = [{least}, {most}]"));
            let most_turned = (0..170).scan(0.0, |sum, _| Some((*sum += turned(&mut lab, 1), *sum).1));
            let furthest = most_turned.fold(0.0, |far: f32, now| if (now - far) * spin > 0.0 { now } else { far });
            near(furthest, end, 0.6);
            assert!((least - 0.5..=most + 0.5).contains(&angle(&mut lab)));
        }
    }
}

#[test]
fn a_motor_runs_up_to_each_limit_and_a_hinge_outside_its_range_is_brought_in() {
    for [least, most] in [[-180.0, 180.0], [0.0, 720.0], [170.0, 190.0], [-500.0, -400.0]] {
        let mut lab = door("mass = 20", &format!("limits = [{least}, {most}], motor_speed = 360, motor_force = 100"));
        near(turned(&mut lab, 240), most, 1.0);
        near(angle(&mut lab), most, 1.0);
        lab.lua("door.joint.motor_speed = -360");
        near(turned(&mut lab, 240), least - most, 1.0);
    }
}

#[test]
fn a_target_counts_turns_unless_it_is_a_direction() {
    let mut lab = door("mass = 20", "motor_target = 900");
    near(turned(&mut lab, 120), 900.0, 0.5);
    for (change, turn) in [
        ("motor_target = 170", -730.0),
        ("motor_target = -170", 20.0),
        ("limits = { -175, 175 }", 0.0),
        ("motor_target = 170", 340.0),
    ] {
        lab.lua(&format!("door.joint.{change}"));
        near(turned(&mut lab, 120), turn, 0.5);
    }
}

#[test]
fn a_door_that_a_script_turns_stays_where_it_is_put() {
    let mut lab = door("mass = 20", "limits = [-170, 170]");
    lab.run(1);
    for yaw in [160.0, -160.0] {
        lab.lua(&format!("door.rotation = v(0, {yaw}, 0)"));
        lab.run(30);
        near(angle(&mut lab), yaw, 0.5);
    }
}

#[test]
fn its_turns_outlast_a_load_and_an_edit() {
    let [mut first, mut second] = [(); 2].map(|()| door("mass = 20", "limits = [0, 720], motor_speed = 360"));
    for _ in 0..9 {
        second.play.game.save("now").unwrap();
        second.play.game.load("now").unwrap();
        first.run(10);
        second.run(10);
        assert_eq!(first.play.hash(), second.play.hash());
    }
    second.edit("720", "600");
    second.run(60);
    near(angle(&mut second), 600.0, 1.0);
    second.play.clean();
}

#[test]
fn a_strong_motor_rests_at_the_limit() {
    for (kind, most) in [("hinge", 90.0), ("hinge", 180.0), ("hinge", 200.0), ("ball", 90.0), ("slider", 2.0)] {
        for (motor, amount) in [("target", 500.0), ("target", -360.0), ("speed", 3000.0), ("speed", -200.0)] {
            let joint = format!("kind = '{kind}', limits = [-{most}, {most}], motor_{motor} = {amount}");
            let mut lab = Lab::new(&format!("door = {{ body.size = [1, 1, 0.1], joint = {{ {joint} }} }}"));
            lab.run(120);
            for _ in 0..20 {
                lab.run(1);
                let at = angle(&mut lab);
                assert!((at - f32::copysign(most, amount)).abs() < most / 1000.0, "{joint}: {at}");
            }
        }
    }
}
