//! The `trigger` component.

use glam::{Vec3, vec3};

use crate::physics::lab::{FLOOR, Lab, literal};

const AWAY: Vec3 = vec3(0.0, 0.0, 30.0);
const NOTHING: [&str; 0] = [];

/// A zone at the origin, and two movers outside it.
fn zone(settings: &str) -> Lab {
    Lab::new(&format!(
        "zone = {{ trigger = {{ size = [4, 4, 4], {settings} }}, behaviours.ear = {{}} }}
         ann = {{ position = [0, 0, 30], tags = ['player'], body.kind = 'kinematic' }}
         bob = {{ position = [0, 0, 40], body.kind = 'kinematic' }}
         wall.body.kind = 'fixed'"
    ))
}

fn send(lab: &mut Lab, name: &str, to: Vec3) -> Vec<String> {
    lab.lua(&format!("{name}.position = {}", literal(to)));
    lab.run(1);
    lab.heard()
}

#[test]
fn a_despawned_occupant_makes_exactly_one_exit() {
    let mut lab = Lab::on_floor(
        "zone = { trigger.size = [10, 4, 10], behaviours.ear = {} }
         a = { position = [-2, 0.5, 0], body = {} }
         b = { position = [0, 0.5, 0], body = {} }
         c = { position = [2, 0.5, 0], body = {} }",
    );
    lab.run(120);
    assert_eq!(lab.heard(), ["zone on_enter a", "zone on_enter b", "zone on_enter c"]);
    let id = lab.lua("local id = b.id; b:despawn(); return id");
    lab.run(60);
    assert_eq!(lab.heard(), ["zone on_exit gone"]);
    assert_eq!(lab.lua("return zone.left.id"), id);
    assert_eq!(lab.lua("local all = zone.trigger.occupants; return #all == 2 and all[1] == a and all[2] == c"), "true");
}

#[test]
fn a_character_walks_through_as_if_it_were_not_there() {
    let path = |extra: &str| {
        let mut lab = Lab::on_floor(&format!("hero.character = {{}}\n{extra}"));
        let stride = |_| {
            lab.walk(Vec3::X * 4.0, 1);
            lab.position("hero")
        };
        ((0..120).map(stride).collect::<Vec<_>>(), lab.heard())
    };
    let (through, heard) = path("zone = { position = [4, 1, 0], trigger.size = [2, 2, 2], behaviours.ear = {} }");
    assert_eq!(through, path("").0);
    assert_eq!(heard, ["zone on_enter hero", "zone on_exit hero"]);
}

#[test]
fn a_signal_is_sent_and_released_for_each() {
    let mut lab = zone("signal = 'hall'");
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), ["zone on_enter ann", "signal hall ann"]);
    assert_eq!(send(&mut lab, "bob", Vec3::ZERO), ["zone on_enter bob", "signal hall bob"]);
    assert_eq!(send(&mut lab, "ann", AWAY), ["zone on_exit ann", "signal hall:release ann"]);
    lab.lua("zone.trigger.enabled = false");
    lab.run(1);
    assert_eq!(lab.heard(), ["zone on_exit bob", "signal hall:release bob"]);
}

#[test]
fn a_tag_chooses_who_counts_even_at_rest() {
    let mut lab = zone("tag = 'player'");
    assert_eq!(send(&mut lab, "bob", Vec3::ZERO), NOTHING);
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), ["zone on_enter ann"]);
    lab.run(120);
    lab.lua("bob.tags = { 'player' }");
    lab.run(1);
    assert_eq!(lab.heard(), ["zone on_enter bob"]);
}

#[test]
fn once_lets_one_in_until_it_is_armed_again() {
    let mut lab = zone("once = true");
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), ["zone on_enter ann"]);
    assert_eq!(send(&mut lab, "ann", AWAY), ["zone on_exit ann"]);
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), NOTHING);
    lab.run(60);
    lab.lua("zone.trigger.spent = false");
    lab.run(1);
    assert_eq!(lab.heard(), ["zone on_enter ann"]);
}

#[test]
fn a_delay_holds_back_the_next_entry() {
    let mut lab = zone("delay = 2");
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), ["zone on_enter ann"]);
    assert_eq!(send(&mut lab, "bob", Vec3::ZERO), NOTHING);
    lab.run(118);
    assert_eq!(lab.heard(), NOTHING);
    lab.run(1);
    assert_eq!(lab.heard(), ["zone on_enter bob"]);
}

#[test]
fn a_moving_trigger_finds_a_sleeper_but_not_its_own_carrier() {
    let mut lab = Lab::on_floor(
        "crate = { position = [0, 0.5, 30], body = {} }
         drone = { position = [0, 2, 0], body.kind = 'kinematic' }
         zone = { parent = 'drone', scale = [4, 4, 4], trigger.shape = 'sphere', behaviours.ear = {} }",
    );
    lab.run(120);
    assert_eq!(send(&mut lab, "drone", AWAY + Vec3::Y * 2.0), ["zone on_enter crate"]);
}

#[test]
fn a_portal_touches_nothing_between_its_ends() {
    let portal = "local Portal = {}
        function Portal:on_enter(other)
            other.parent = world.find('ship')
            other:teleport(world.find('far').world_position)
        end
        return Portal";
    let entities = "hero.character = {}
        portal = { position = [2, 1, 0], trigger = {}, behaviours = { ear = {}, portal = {} } }
        between = { position = [30, 1, 0], trigger.size = [40, 4, 4], behaviours.ear = {} }
        ship = { position = [50, 0, 9], rotation = [0, 70, 0] }
        far = { position = [60, 0, 0], trigger.size = [8, 4, 8], behaviours.ear = {} }";
    let mut lab = Lab::with_scripts("", &format!("{FLOOR}\n{entities}"), &[("scripts/portal.lua", portal)]);
    lab.walk(Vec3::X, 180);
    assert_eq!(lab.heard(), ["portal on_enter hero", "portal on_exit hero", "far on_enter hero"]);
}

#[test]
fn a_body_that_becomes_fixed_leaves() {
    let mut lab = zone("");
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), ["zone on_enter ann"]);
    lab.run(120);
    lab.lua("ann.body.kind = 'fixed'");
    lab.run(1);
    assert_eq!(lab.heard(), ["zone on_exit ann"]);
}

#[test]
fn a_reload_tells_only_what_it_changes() {
    let mut lab = zone("");
    assert_eq!(send(&mut lab, "ann", Vec3::X * 2.0), ["zone on_enter ann"]);
    lab.edit("[4, 4, 4]", "[5, 5, 5]");
    lab.run(2);
    assert_eq!(lab.heard(), NOTHING);
    lab.edit("[5, 5, 5]", "[1, 1, 1]");
    lab.run(2);
    assert_eq!(lab.heard(), ["zone on_exit ann"]);
}

const GATE: &str = "gate = { position = [5, 0, 0], trigger.size = [0.02, 4, 4], behaviours.ear = {} }";

#[test]
fn whatever_crosses_within_one_tick_enters_and_leaves_in_the_next() {
    let ball = "shape = 'sphere', size = [0.1, 0.1, 0.1], gravity_scale = 0";
    for (thing, start) in [
        (format!("body = {{ {ball} }}"), "it.body.velocity = v(900, 0, 0)"),
        (format!("position = [4, 0, 0], body = {{ {ball}, kind = 'kinematic' }}"), "it.body.velocity = v(110, 0, 0)"),
        ("position = [4.2, 0, 0], character = {}".to_owned(), "it:move_and_slide(v(100, 0, 0))"),
    ] {
        let mut lab = Lab::new(&format!("{GATE}\nit = {{ {thing} }}"));
        lab.lua(start);
        lab.run(1);
        assert!(lab.position("it").x > 5.5);
        assert_eq!(lab.heard(), ["gate on_enter it"], "{thing}");
        lab.play.game.save("slot").unwrap();
        for _ in 0..2 {
            lab.run(1);
            assert_eq!(lab.heard(), ["gate on_exit it"], "{thing}");
            lab.run(5);
            assert_eq!(lab.heard(), NOTHING);
            lab.play.game.load("slot").unwrap();
        }
    }
}

#[test]
fn what_jumps_past_misses_or_rides_along_crosses_nothing() {
    let ball = "shape = 'sphere', size = [0.1, 0.1, 0.1], gravity_scale = 0";
    let mut lab = Lab::new(&format!(
        "{GATE}
         wide = {{ position = [0, 2.2, 0], body = {{ {ball}, velocity = [900, 0, 0] }} }}
         put.body = {{ {ball} }}
         train = {{ position = [0, 0, 20], body = {{ kind = 'kinematic', velocity = [100, 0, 0] }} }}
         door = {{ parent = 'train', position = [0, 3, 0], trigger.size = [0.02, 1, 1], behaviours.ear = {{}} }}
         rider = {{ position = [0.5, 3, 20], body = {{ {ball}, velocity = [100, 0, 0] }} }}"
    ));
    lab.lua("put.position = v(6, 0, 0)");
    lab.run(5);
    assert_eq!(lab.heard(), NOTHING);
}

#[test]
fn a_delay_stands_still_in_a_pause() {
    let mut lab = zone("delay = 1");
    assert_eq!(send(&mut lab, "ann", Vec3::ZERO), ["zone on_enter ann"]);
    lab.lua("game.pause(); bob.position = v(0, 0, 0)");
    lab.run(100);
    lab.lua("game.resume()");
    lab.run(59);
    assert_eq!(lab.heard(), NOTHING);
    lab.run(1);
    assert_eq!(lab.heard(), ["zone on_enter bob"]);
}
