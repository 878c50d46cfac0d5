//! Bad values get a clear error, and no value breaks the solver.

use glam::Vec3;
use tallow::Random;
use tallow::data::{Data, Value};
use tallow::physics::Body;

use crate::common::{Pack, assert_says};
use crate::physics::lab::{FLOOR, Lab, literal, near};

#[test]
fn a_bad_value_in_a_scene_is_told_with_its_line() {
    for (settings, thing, told) in [
        ("", "body.mass = 0", "mass: expected a number from 0.001 to 1000000000, got 0"),
        ("", "body.size = [1, 0, 1]", "size: expected a number from 0.001 to 100000, got [1, 0, 1]"),
        ("", "body.velocity = [nan, 0, 0]", "velocity.1: expected a finite number, got NaN"),
        ("", "body.shape = 'mesh'", "it must be fixed or kinematic; use \"hull\""),
        ("", "body.material = 'rubbre'", "body.material: unknown material \"rubbre\"; did you mean \"rubber\"?"),
        ("", "character.height = 0.5", "height: expected at least twice the radius, 0.7, got 0.5"),
        ("", "body = {}, joint.axis = [0, 0, 0]", "axis: expected a direction"),
        ("", "body = {}, joint = { kind = 'hinge', limits = [270, 0] }", "expected [least, most]"),
        ("pairs.ice.rubbre = {}", "", "unknown material \"rubbre\"; did you mean \"rubber\"?"),
        ("pairs = { ice.wood = {}, wood.ice = {} }", "", "this pair is also given as wood.ice"),
        ("materials.tar = { static_friction = 1, kinetic_friction = 2 }", "", "at most the static friction, 1, got 2"),
    ] {
        let place = if settings.is_empty() { "scenes/main.toml:4" } else { "scenes/main.toml:2" };
        Lab::with_scripts(settings, &format!("thing = {{ {thing} }}"), &[])
            .play
            .ticks(2)
            .one_diagnostic(&[place, told]);
    }
}

#[test]
fn errors_that_need_the_world_name_the_entity_and_the_rest_plays_on() {
    for (thing, told) in [
        ("body = {}, scale = [1, 0, 1]", "body: with the entity's scale the shape measures [1, 0, 1]"),
        ("trigger = {}, scale = [1, 0, 1]", "trigger: with the entity's scale the shape measures [1, 0, 1]"),
        ("body.shape = 'hull', mesh.shape = 'plane'", "too flat to have a hull"),
        ("body.parts = [{ points = [[0, 0, 0], [1, 1, 0], [0, 1, 1], [1, 2, 1]] }]", "too flat to have a hull"),
        ("body.shape = 'hull'", "needs a `model`, or a `mesh` on the entity"),
        ("body = { kind = 'fixed', shape = 'mesh' }, mesh.size = [0, 0, 1]", "no triangle larger than"),
        ("body = {}, character = {}", "remove its `body`"),
        ("joint = {}", "nor an ancestor of it has a body"),
        ("body = {}, joint.to = 'thing'", "joint.to: a body cannot be joined to itself"),
    ] {
        let entities = format!("thing = {{ {thing} }}\nball = {{ position = [9, 0, 0], body = {{}} }}");
        let mut lab = Lab::with_scripts("", &entities, &[]);
        lab.run(60);
        lab.play.one_diagnostic(&["thing", told]);
        assert!(lab.position("ball").y < -4.0);
        let checked = crate::common::check(&lab.pack.layout()).unwrap().diagnostics;
        assert_eq!(checked.len(), 1, "{checked:?}");
        assert_says(&checked[0].to_string(), &["scenes/main.toml:4", "entities.thing", told]);
        assert_eq!(checked[0].is_error(), !thing.contains("joint"), "a script may yet give a joint its bodies");
    }
}

#[test]
fn check_finds_a_prefabs_flat_shape_and_leaves_its_joint_and_material_to_the_scene() {
    let chain = "joint.to = 'hook'\n[entities.link]\nbody.material = 'tar'\nscale = [1, 0, 1]";
    let pack = Pack::new(&[("prefabs/chain.toml", chain)]);
    let checked = crate::common::check(&pack.layout()).unwrap().diagnostics;
    assert_eq!(checked.len(), 1, "{checked:?}");
    assert_says(&checked[0].to_string(), &["prefabs/chain.toml:3", "entities.link.body: with the entity's scale"]);
}

#[test]
fn an_unknown_material_from_a_script_gives_way_to_the_default() {
    let mut lab = Lab::on_floor("crate = { position = [0, 1, 0], body = {} }");
    lab.lua("crate.body.material = 'would'");
    lab.play
        .ticks(60)
        .one_diagnostic(&["\"crate\"", "body.material: unknown material \"would\"; did you mean \"wood\"?"]);
    near(lab.position("crate").y, 0.5, 0.005);
}

#[test]
fn a_thirty_third_layer_is_refused() {
    let bodies = (0..33).map(|at| format!("thing{at:02}.body = {{ kind = 'fixed', layer = 'layer{at}' }}\n"));
    let mut lab = Lab::with_scripts("", &bodies.collect::<String>(), &[]);
    lab.play.one_diagnostic(&["body.layer: no room for \"layer32\": a game has at most 32 layers"]);
}

#[test]
fn calls_refuse_what_the_solver_cannot_hold() {
    let mut lab = Lab::new("crate.body = {}\nempty = {}");
    for (call, told) in [
        ("crate:apply_force(v(0 / 0, 0, 0))", "force: expected three finite numbers"),
        ("crate.body.velocity = vector.normalize(vector.zero)", "velocity: expected three finite numbers"),
        ("crate:apply_impulse(v(1, 0, 0), v(1e30, 0, 0))", "point: expected a number from"),
        ("empty:apply_torque(v(1, 0, 0))", "has no body to push"),
        ("crate:teleport(v(1e30, 0, 0))", "position: expected a number from"),
        ("crate:move_and_slide(v(1, 0, 0))", "has no `character` to move"),
        ("crate:joint_position()", "has no joint"),
        ("physics.raycast(vector.zero, v(1e30, 0, 0))", "to: expected a number from"),
        ("physics.sphere_cast(vector.zero, vector.one, 0)", "radius: expected a number from"),
    ] {
        let source = lab.source(call);
        assert_says(&lab.play.error_of(&source), &[told]);
    }
    assert_eq!(lab.velocity("crate"), Vec3::ZERO);
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.bits() as usize % choices.len()]
}

fn vector(random: &mut Random, choices: &[f32]) -> Vec3 {
    Vec3::from([(); 3].map(|()| pick(random, choices)))
}

fn extreme_thing(random: &mut Random, number: u32) -> String {
    let position = vector(random, &[0.0, 0.0, 0.3, 1.0, 1.0, -2.0, 4000.0]);
    let rotation = vector(random, &[0.0, 0.0, 45.0, 90.0, 1e9]);
    let scale = pick(random, &["[1, 1, 1]", "[1, 1, 1]", "[1, 1, 1]", "[-1, 2, 0.5]", "[1e-20, 1, 1e30]"]);
    let size = vector(random, &[0.001, 0.5, 1.0, 1.0, 1.0, 40.0, 100_000.0]);
    let shape = pick(random, &["box", "sphere", "capsule", "cylinder", "cone", "hull", "mesh"]);
    let kind =
        pick(random, if shape == "mesh" { &["fixed", "kinematic"] } else { &["dynamic", "dynamic", "kinematic"] });
    let mesh =
        pick(random, if shape == "mesh" { &["box", "plane"] } else { &["box", "sphere", "cone", "torus", "disc"] });
    let mass = pick(random, &[0.001, 1.0, 1e9]);
    let material = pick(random, &["default", "ice", "wild"]);
    let velocity = vector(random, &[0.0, 0.0, 1.0, -1000.0]);
    let spin = vector(random, &[0.0, 0.0, 90.0, 100_000.0]);
    let joint = pick(random, &["fixed", "hinge", "slider", "ball", "spring"]);
    let drive = pick(
        random,
        &["stiffness = 1e9", "motor_speed = 1e5", "motor_target = 180", "limits = [0, 0]", "anchor = [1e6, 0, 0]"],
    );
    let joint = format!("joint = {{ kind = '{joint}', to = 'thing{}', {drive} }},", random.bits() % 8);
    let joint = pick(random, &["", &joint]);
    format!(
        "thing{number} = {{ position = {position}, rotation = {rotation}, scale = {scale}, {joint} \
         mesh = {{ shape = '{mesh}', size = {size} }}, trigger = {{ shape = 'cone', size = {size} }}, behaviours.ear = {{}}, \
         body = {{ kind = '{kind}', shape = '{shape}', size = {size}, mass = {mass}, material = '{material}', \
         velocity = {velocity}, angular_velocity = {spin}, continuous = {} }} }}\n",
        number.is_multiple_of(2)
    )
}

#[test]
fn the_most_extreme_allowed_values_leave_every_number_finite() {
    for seed in 0..25 {
        let random = &mut Random::new(seed);
        let settings = format!(
            "gravity = {}\nmaterials.wild = {{ elasticity = 1, softness = 1, thickness = 1, static_friction = 100 }}",
            vector(random, &[0.0, -10.0, 10_000.0])
        );
        let things: String = (0..8).map(|number| extreme_thing(random, number)).collect();
        let mut lab = Lab::with_scripts(&settings, &format!("{FLOOR}\nhero.character = {{}}\n{things}"), &[]);
        for _ in 0..30 {
            let (thing, amount) = (random.bits() % 8, literal(vector(random, &[0.0, 1e-30, 1.0, -1e12])));
            let action = match random.bits() % 8 {
                0 => format!("thing{thing}:apply_impulse({amount}, v(1e6, 1e6, 1e6))"),
                1 => format!("thing{thing}:apply_force({amount}, v(1e6, 1e6, 1e6))"),
                2 => format!("thing{thing}.position = {}", literal(vector(random, &[0.0, 1.0, 5e8]))),
                _ => String::new(),
            };
            lab.lua(&format!("hero.character.velocity = vector.zero; {action}"));
            lab.walk(vector(random, &[0.0, 1e-30, 3.0, -900.0]), 1);
        }
        for entity in lab.state().world.entities() {
            let transform = lab.state().world.transform(entity);
            assert!(transform.position.is_finite() && transform.rotation.quat().is_finite(), "seed {seed}");
            let body = lab.state().world.get::<Body>(entity).map_or(Value::Nil, |body| body.to_value());
            assert!(Option::<Body>::from_value(&body).is_ok(), "seed {seed}: a save would not load");
        }
    }
}
