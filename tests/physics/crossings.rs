//! Triggers that move.

use crate::physics::lab::Lab;

const POST: &str = "post = { position = [5, 0, 0], body = { kind = 'kinematic', size = [0.2, 0.2, 0.2] } }";
const MET: [&str; 2] = ["blade on_enter post", "blade on_exit post"];

fn heard_after(lab: &mut Lab, lua: &str) -> Vec<String> {
    lab.run(1);
    lab.lua(lua);
    lab.run(3);
    lab.heard()
}

#[test]
fn a_trigger_notices_what_it_passes_over_unless_it_jumps() {
    let mut lab =
        Lab::new(&format!("{POST}\nblade = {{ position = [3.3, 0, 0], trigger = {{}}, behaviours.ear = {{}} }}"));
    assert_eq!(heard_after(&mut lab, "blade.position = v(6.6, 0, 0)"), MET);
    assert!(heard_after(&mut lab, "blade:teleport(v(3.3, 0, 0))").is_empty());
    assert!(heard_after(&mut lab, "blade.position = v(50, 0, 0)").is_empty());
    assert!(heard_after(&mut lab, "blade.position = v(7, 1, 0)").is_empty());
    assert!(heard_after(&mut lab, "blade.position = v(3, 1, 0)").is_empty());
    assert!(heard_after(&mut lab, "blade:teleport(v(7, 0, 0))").is_empty());

    // A move that is still to be looked at is part of a save.
    lab.lua("blade.position = v(3, 0, 0)");
    lab.play.game.save("now").unwrap();
    lab.play.game.load("now").unwrap();
    lab.run(3);
    assert_eq!(lab.heard(), MET);
}

#[test]
fn its_first_move_counts_and_being_placed_does_not() {
    let scene = format!("{POST}\nblade = {{ position = [3, 0, 0], trigger = {{}}, behaviours = ['ear', 'fly'] }}");
    let fly = "return { update = function(self) self.position += vector.create(4, 0, 0) end }";
    let mut lab = Lab::with_scripts("", &scene, &[("scripts/fly.lua", fly)]);
    lab.run(3);
    assert_eq!(lab.heard(), MET);

    let scene = format!("{POST}\nblade = {{ position = [3, 0, 0], trigger = {{}}, behaviours = ['ear', 'make'] }}");
    let make = "return { update = function()
        local coin = world.spawn({ trigger = {}, behaviours = { 'ear' } })
        physics.raycast(vector.zero, vector.one)
        coin.position = vector.create(8, 0, 0)
    end }";
    let mut lab = Lab::with_scripts("", &scene, &[("scripts/make.lua", make)]);
    lab.run(2);
    lab.edit("[3, 0, 0]", "[7, 0, 0]");
    lab.run(2);
    assert_eq!(lab.position("blade").x, 7.0);
    assert!(lab.heard().is_empty());
}

#[test]
fn a_swung_trigger_notices_what_is_in_its_arc() {
    let own = "blade = { trigger = { size = [2, 0.1, 0.1], offset = [5, 0, 0] }, behaviours.ear = {}, rotation = [0, -50, 0] }";
    let held = "arm.rotation = [0, -50, 0]
        blade = { parent = 'arm', position = [5, 0, 0], trigger.size = [2, 0.1, 0.1], behaviours.ear = {} }";
    let inside = "stump = { position = [3.3, 0, 0], body = { kind = 'kinematic', size = [0.2, 0.2, 0.2] } }";
    for (scene, turner) in [(own, "blade"), (held, "arm")] {
        let mut lab = Lab::new(&format!("{POST}\n{inside}\n{scene}"));
        assert_eq!(heard_after(&mut lab, &format!("{turner}.rotation = v(0, 47, 0)")), MET);
    }
}

#[test]
fn a_trigger_on_a_body_passes_over_things_as_the_body_does() {
    let shot = "blade = { trigger = {}, behaviours.ear = {}, body = { passable = true, gravity_scale = 0 } }";
    let mut lab = Lab::new(&format!("{POST}\n{shot}"));
    assert_eq!(heard_after(&mut lab, "blade.body.velocity = v(200, 0, 0)"), MET);
    assert!(heard_after(&mut lab, "blade.body.velocity = vector.zero; blade.position = vector.zero").is_empty());
}

#[test]
fn what_moves_by_its_velocity_never_jumps() {
    for velocity in ["130, 0, 0", "400, 0, 0", "1000, 0, 0", "900, 0, 900"] {
        let way: Vec<f32> = velocity.split(", ").map(|part| part.parse::<f32>().unwrap().min(1.0)).collect();
        let body = format!("kind = 'kinematic', passable = true, size = [0.1, 0.1, 0.1], velocity = [{velocity}]");
        let shot = format!("position = [{}, 0, {}], body = {{ {body} }}", 5.0 - 22.9 * way[0], -22.9 * way[2]);
        let ear = "trigger.size = [0.1, 0.1, 0.1], behaviours.ear = {}";
        for scene in [
            format!("{POST}\nblade = {{ {shot}, {ear} }}"),
            format!("{POST}\nshot = {{ {shot} }}\nblade = {{ parent = 'shot', body.kind = 'kinematic', {ear} }}"),
            format!("post = {{ {shot} }}\nblade = {{ position = [5, 0, 0], {ear} }}"),
        ] {
            let mut lab = Lab::new(&scene);
            lab.run(30);
            assert_eq!(lab.heard(), MET, "{scene}");
        }
    }
    let mut lab = Lab::new("post.character = {}\nblade = { position = [3, 1, 0], trigger = {}, behaviours.ear = {} }");
    assert_eq!(heard_after(&mut lab, "post:move_and_slide(v(400, 0, 0))"), MET);
}
