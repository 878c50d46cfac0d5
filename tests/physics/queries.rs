//! Casts and overlaps.

use glam::Vec3;

use crate::physics::lab::{Lab, near, near_point};
use tallow::internal::physics::Physics;

const ROW: &str = "
    zone = { position = [2, 0, 0], trigger = {} }
    bush = { position = [4, 0, 0], body = { kind = 'fixed', passable = true } }
    cart = { position = [6, 0, 0] }
    wheel = { parent = 'cart', body = { kind = 'kinematic', material = 'wood' } }
    wall = { position = [9, 0, 0], body = { kind = 'fixed', layer = 'walls' } }";
/// The X at which a ray along the row stops.
const REACH: &str = "local function reach(from, filter)
    local hit = physics.raycast(v(from, 0, 0), v(20, 0, 0), filter)
    return if hit then hit.point.x else 0
end";

#[test]
fn a_ray_tells_what_it_hit() {
    let mut lab = Lab::new(ROW);
    let ray = "physics.raycast(vector.zero, v(20, 0, 0))";
    assert_eq!(lab.lua(&format!("return {ray}.entity == wheel and {ray}.material == 'wood'")), "true");
    near(lab.number(&format!("{ray}.distance")), 5.5, 0.0);
    near_point(lab.vector(&format!("{ray}.point")), [5.5, 0.0, 0.0], 0.0);
    near_point(lab.vector(&format!("{ray}.normal")), [-1.0, 0.0, 0.0], 0.0);
}

#[test]
fn a_filter_chooses_what_a_ray_may_hit() {
    let mut lab = Lab::new(ROW);
    for (arguments, reached) in [
        ("0, { passable = true }", "3.5"),
        ("0, { ignore = cart }", "8.5"),
        ("0, { ignore = { wheel, wall } }", "0"),
        ("0, { layers = { 'walls' } }", "8.5"),
        ("0, { layers = { 'unused' } }", "0"),
        ("6", "8.5"),
        ("20", "0"),
    ] {
        assert_eq!(lab.lua(&format!("{REACH}; return reach({arguments})")), reached, "{arguments}");
    }
}

#[test]
fn queries_see_changes_from_earlier_in_the_tick() {
    let script = format!(
        "local Probe, v = {{}}, vector.create
        {REACH}
        function Probe:update()
            self.position = v(5, 0, 0); print(reach(0))
            world.find('wheel').body.size = v(4, 1, 1); print(reach(0))
            world.find('wheel'):despawn(); print(reach(0))
            world.spawn({{ position = v(2, 0, 0), body = {{}} }}); print(reach(0))
        end
        return Probe"
    );
    let row = ROW.replace("cart = {", "cart = { behaviours.probe = {},");
    let mut lab = Lab::with_scripts("", &row, &[("scripts/probe.lua", &script)]);
    lab.run(1);
    assert_eq!(lab.heard(), ["4.5", "3", "8.5", "1.5"]);
}

#[test]
fn a_cast_shape_stops_short_by_its_size() {
    let mut lab = Lab::new(ROW);
    let cast = |from: f32, to: f32| format!("physics.sphere_cast(v({from}, 0, 0), v({to}, 0, 0), 0.5)");
    near(lab.number(&format!("{}.distance", cast(0.0, 20.0))), 5.0, 1e-3);
    near_point(lab.vector(&format!("{}.point", cast(0.0, 20.0))), [5.5, 0.0, 0.0], 0.01);
    near_point(lab.vector(&format!("{}.normal", cast(0.0, 20.0))), [-1.0, 0.0, 0.0], 0.01);
    near(lab.number(&format!("{}.distance", cast(5.1, 20.0))), 0.0, 0.0);
    assert_eq!(lab.lua(&format!("return {} == nil", cast(5.1, 0.0))), "true");
    let diamond = "physics.shape_cast({ rotation = v(0, 45, 0) }, vector.zero, v(20, 0, 0)).distance";
    near(lab.number(diamond), 5.5 - 0.5_f32.sqrt(), 1e-3);
}

#[test]
fn a_sphere_cast_is_exact_on_a_vast_floor() {
    let mut lab = Lab::new("floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [1000, 1, 1000] } }");
    let worst = lab.lua(
        "local worst = 0
        for degrees = 20, 80, 0.1 do
            local sin, cos = math.sin(math.rad(degrees)), math.cos(math.rad(degrees))
            local hit = physics.sphere_cast(v(3, 1.6, 7), v(3, 1.6, 7) + v(cos * 0.6, -sin, cos * 0.8) * 9, 0.15)
            worst = math.max(worst, math.abs(hit.distance - 1.45 / sin))
        end
        return worst",
    );
    near(worst.parse().unwrap(), 0.0, 1e-3);
}

#[test]
fn an_overlap_lists_bodies_oldest_first() {
    let mut lab = Lab::new(ROW);
    let beam = |height: f32| format!("physics.overlap({{ size = v(30, 0.1, 0.1) }}, v(0, {height}, 0))");
    assert_eq!(
        lab.lua(&format!("local all = {}; return #all == 2 and all[1] == wheel and all[2] == wall", beam(0.0))),
        "true"
    );
    near(lab.number(&format!("#{}", beam(1.0))), 0.0, 0.0);
}

#[test]
fn solids_can_be_cast_at_from_another_thread() {
    const FAR: Vec3 = Vec3::new(20.0, 0.0, 0.0);
    let lab = Lab::new(ROW);
    let state = lab.state();
    let solids = state.systems.get::<Physics>().solids();
    assert!(solids.within(Vec3::splat(-1.0), Vec3::splat(4.9)).is_empty());
    assert!(solids.contains(Vec3::X * 9.0) && !solids.contains(Vec3::X * 4.0));
    for view in [solids.within(Vec3::ZERO, FAR), solids] {
        let hit = std::thread::scope(|scope| scope.spawn(|| view.cast(Vec3::ZERO, FAR)).join().unwrap());
        assert_eq!(hit, Some((Vec3::X * 5.5, Vec3::NEG_X)));
    }
}
