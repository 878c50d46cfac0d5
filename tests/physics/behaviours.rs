//! The standard pack's door, lift, pickup and trigger.

use glam::Vec3;

use crate::physics::lab::{Lab, near, near_point};

const HERO: &str = "hero = { character = {}, tags = ['player'] }";
const FORWARD: Vec3 = Vec3::new(0.0, 0.0, -2.0);

fn level(entities: &str) -> Lab {
    Lab::on_floor(&format!("{HERO}\n{entities}"))
}

#[test]
fn a_door_opens_for_a_trigger_and_closes_a_while_after() {
    let mut lab = level(
        "gate = { prefab = 'door', position = [0, 0, -5], behaviours.door.opened_by = 'porch' }
         porch = { position = [0, 1, -5], trigger = { size = [3, 2, 5], tag = 'player', signal = 'porch' } }",
    );
    // The hero leaves the porch after 7.85 m, at tick 236.
    lab.walk(FORWARD, 290);
    near(lab.position("hero").z, -2.0 * 290.0 / 60.0, 0.01);
    near_point(lab.position("gate"), [0.0, 2.2, -5.0], 1e-5);
    lab.run(70);
    near_point(lab.position("gate"), [0.0, 0.0, -5.0], 0.0);
}

#[test]
fn a_locked_door_bars_the_way_until_it_is_unlocked() {
    let mut lab = level(
        "gate = { prefab = 'door', position = [0, 0, -3], behaviours.door.locked = true }
         other = { prefab = 'door', position = [9, 0, -3] }
         plate = { position = [0, 1, -2], trigger = { size = [2, 2, 2], tag = 'player' }, behaviours.trigger.targets = ['gate'] }",
    );
    lab.walk(FORWARD, 180);
    near(lab.position("hero").z, -3.0 + 0.075 + 0.35, 0.01);
    lab.lua("gate.locked = false");
    lab.run(90);
    assert!(lab.position("hero").z < -3.5);
    near(lab.position("other").y, 0.0, 0.0);
}

#[test]
fn a_door_can_swing_and_stay_open() {
    let mut lab = level(
        "gate = { prefab = 'door', position = [5, 0, 0], behaviours.door = { slide = [0, 0, 0], swing = 90, close_after = -1 } }",
    );
    lab.lua("gate:send('activate')");
    lab.run(2);
    lab.lua("gate:send('activate:release')");
    lab.run(300);
    near(lab.number("gate.rotation.y"), 90.0, 1e-3);
}

#[test]
fn a_lift_takes_its_rider_to_each_stop_when_called() {
    let mut lab = level(
        "hoist = { prefab = 'lift', position = [0, -0.05, 0], behaviours.lift = { stops = [[0, 4, 0], [2, 4, 0]], called_by = 'up' } }",
    );
    lab.walk(Vec3::ZERO, 60);
    near_point(lab.position("hero"), [0.0, 0.05, 0.0], 0.001);
    lab.lua("signal.send('up')");
    lab.run(150);
    near_point(lab.position("hero"), [0.0, 4.05, 0.0], 0.002);
    lab.run(120);
    near_point(lab.position("hero"), [2.0, 4.05, 0.0], 0.002);
    lab.run(400);
    near_point(lab.position("hero"), [0.0, 0.05, 0.0], 0.002);
    lab.play.clean();
}

#[test]
fn a_pickup_is_taken_once_by_the_player_and_may_come_back() {
    let purse = "local Purse = {}
        function Purse:on_signal(name, data)
            if name == 'picked_up' then print(`{data.by.name} {data.amount} {data.item}`) end
        end
        return Purse";
    let entities = format!(
        "{}\n{HERO}
         purse.behaviours.purse = {{}}
         coin = {{ prefab = 'pickup', position = [0, 1, -1] }}
         heart = {{ prefab = 'pickup', position = [0, 1, -3], behaviours.pickup = {{ item = 'heart', amount = 5, respawn_after = 2 }} }}
         untaken = {{ prefab = 'pickup', position = [5, 1, 0] }}
         crate = {{ position = [5, 0.5, 0], body = {{}} }}",
        crate::physics::lab::FLOOR
    );
    let mut lab = Lab::with_scripts("", &entities, &[("scripts/purse.lua", purse)]);
    lab.walk(FORWARD, 90);
    assert_eq!(lab.heard(), ["hero 1 coin", "hero 5 heart"]);
    assert_eq!(lab.lua("return world.find('coin') == nil and not heart.mesh.visible and untaken.alive"), "true");
    lab.walk(Vec3::ZERO, 130);
    assert_eq!(lab.heard(), ["hero 5 heart"]);
}

#[test]
fn a_trigger_teleports_or_changes_the_scene() {
    let mut lab = level(
        "portal = { position = [0, 1, -1], trigger = {}, behaviours.trigger.teleport_to = 'arrival' }
         arrival.position = [20, 0, 0]
         exit = { position = [20, 1, -3], trigger = {}, behaviours.trigger.next_scene = 'cellar' }",
    );
    lab.pack.write("scenes/cellar.toml", "entities.hero.character = {}");
    lab.play.reload();
    lab.walk(FORWARD, 30);
    near(lab.position("hero").x, 20.0, 0.0);
    lab.run(60);
    assert_eq!(lab.state().scene_name(), "cellar");
    lab.play.clean();
}

#[test]
fn late_update_sees_this_ticks_physics_and_signals_even_while_update_waits() {
    let shadow = r#"
local Shadow = { fields = { heard = 0 } }
function Shadow:update()
    self:send("hello")
    wait(100)
end
function Shadow:on_signal() self.heard = game.tick end
function Shadow:late_update(dt)
    self.position = world.find("ball").position
    print(`{game.tick} {self.heard} {math.round(1 / dt)}`)
end
return Shadow"#;
    let entities = "ball = { body = { velocity = [6, 0, 0] } }\nshadow = { behaviours = ['shadow'] }";
    let mut lab = Lab::with_scripts("", entities, &[("scripts/shadow.lua", shadow)]);
    lab.run(2);
    assert_eq!(lab.heard(), ["1 1 60", "2 1 60"]);
    near(lab.position("ball").x, 0.2, 1e-5);
    assert_eq!(lab.position("shadow"), lab.position("ball"));

    lab.lua("game.pause()");
    lab.run(2);
    lab.lua("game.resume(); shadow:pause('shadow')");
    lab.run(2);
    assert_eq!(lab.heard(), [""; 0]);

    lab.lua("shadow:resume('shadow')");
    lab.pack.edit("scripts/shadow.lua", "Shadow:late_update", "Shadow:unused");
    lab.play.reload().ticks(1);
    assert_eq!(lab.heard(), [""; 0]);
}
