//! Particles against the physics world.

use glam::Vec3;

use crate::fx::lab::{assert_near, flat, live, with_type};

/// Its top face is at 0.
const FLOOR: &str =
    "entities.floor = { position = [0, -0.025, 0], body = { kind = 'fixed', size = [400, 0.05, 400] } }";

#[test]
fn a_thousand_fast_particles_never_pass_a_thin_floor() {
    for response in ["bounce", "reverse", "bounce_y", "stop", "block", "die"] {
        let mut play = with_type(&format!("collision = '{response}'\ngravity = 1"), FLOOR);
        let fall = "count = 1000, shape = 'box', extent = vector.create(5, 3, 5), velocity = vector.create(1, -50, 0)";
        play.eval(&format!("particles.create('p', {{ position = vector.create(0, 4, 0), {fall} }})"));
        let mut touched = 0;
        for tick in 0..30 {
            let particles = live(play.ticks(1), "p");
            assert!(particles.iter().all(|it| it.position.y >= 0.0), "{response}, tick {tick}");
            touched += particles.iter().filter(|it| it.position.y < 0.003).count();
        }
        let particles = live(&play, "p");
        assert_eq!(particles.len(), if response == "die" { 0 } else { 1000 });
        match response {
            "bounce" => assert!(particles.iter().all(|it| (19.0..25.0).contains(&it.velocity.y))),
            "reverse" => {
                assert!(touched >= 1000 && particles.iter().all(|it| it.velocity.x == -1.0 && it.velocity.y > 40.0))
            }
            "bounce_y" => {
                assert!(touched >= 1000 && particles.iter().all(|it| it.velocity.x == 1.0 && it.velocity.y > 40.0))
            }
            "stop" => assert!(particles.iter().all(|it| it.position.y < 0.003 && it.velocity.length() < 0.4)),
            _ => assert!(particles.iter().all(|it| it.position.y < 0.003 && it.velocity.y < -50.0)),
        }
    }
}

#[test]
fn those_born_within_a_tick_do_not_start_below_the_floor() {
    let hose = "entities.hose = { position = [0, 0.1, 0], emitter = { type = 'p', rate = 6000 } }";
    let mut play = with_type("collision = 'stop'\nspeed = 50\ndirection = [0, -1, 0]", &format!("{FLOOR}\n{hose}"));
    let particles = live(play.ticks(3), "p");
    assert!(particles.len() == 300 && particles.iter().all(|it| it.position.y >= 0.0));
}

#[test]
fn a_lossless_bounce_comes_back_to_the_same_height() {
    let mut play = with_type("collision = 'bounce_y'\ngravity = 1", FLOOR);
    play.eval("particles.create('p', { position = vector.create(0, 1, 0) })");
    play.ticks(1200);
    assert_near((0..60).map(|_| live(play.ticks(1), "p")[0].position.y).fold(0.0, f32::max), 1.0, 0.01);
}

#[test]
fn the_probe_touches_below_the_centre() {
    let mut play = with_type("collision = 'stop'\ngravity = 1\nsize = 0.5\nprobe = 0.8", FLOOR);
    play.eval("particles.create('p', { position = vector.create(0, 1, 0) })");
    assert_near(live(play.ticks(90), "p")[0].position.y, 0.2, 0.003);
}

#[test]
fn inside_a_fixed_body_there_is_no_wind_and_no_way_through() {
    let scene = "particles.wind = [5, 0, 0]\nentities.rock.body = { kind = 'fixed', size = [2, 2, 2] }";
    let mut play = with_type("wind_drag = 5", scene);
    play.eval("particles.create('p'); particles.create('p', { position = vector.create(0, 3, 0) })");
    let speeds: Vec<_> = live(play.ticks(120), "p").iter().map(|it| it.velocity.x.round()).collect();
    assert_eq!(speeds, [0.0, 5.0]);

    let hollow = "particles.wind = [5, 0, 0]\nentities.hall = { mesh.size = [99, 9, 9], body = { kind = 'fixed', shape = 'mesh' } }";
    let mut play = with_type("wind_drag = 5", hollow);
    play.eval("particles.create('p')");
    assert_near(live(play.ticks(120), "p")[0].velocity.x, 5.0, 0.01);

    let mut play = with_type("collision = 'die'\nspeed = 1", scene);
    play.eval("particles.create('p', { count = 10 })");
    assert!(live(play.ticks(1), "p").is_empty());
}

#[test]
fn smoke_gathers_under_a_ceiling() {
    let mut play = with_type("behaviour = 'smoke'\nlifetime = 3", FLOOR);
    play.eval("particles.create('p', { position = vector.create(0, -1, 0), count = 20 })");
    let puffs = live(play.ticks(150), "p");
    assert!(puffs.len() == 20 && puffs.iter().all(|it| (-0.4..-0.05).contains(&it.position.y)), "{puffs:?}");
}

#[test]
fn children_are_set_off_at_birth_impact_and_death() {
    let parent = "collision = 'stop'\nlifetime = 1\ngravity = 1\non_birth = [{ type = 'born', count = 2 }]\n\
        on_collision = [{ type = 'hit', count = 3, speed = 2, spread = 0 }]\non_death = [{ type = 'dead', inherit = 1 }]";
    let wall = "entities.wall = { position = [3, 0, 0], body = { kind = 'fixed', size = [2, 50, 50] } }";
    let files = [
        ("particles/p.toml", parent),
        ("particles/born.toml", ""),
        ("particles/hit.toml", ""),
        ("particles/dead.toml", "count = 4"),
    ];
    let mut play = flat(wall, &files).play();
    play.eval("particles.create('p', { velocity = vector.create(30, 0, 0), scale = 5 })");
    assert_eq!(live(&play, "born").iter().map(|it| it.size()).collect::<Vec<_>>(), [1.0; 2]);
    let hits = live(play.ticks(5), "hit");
    assert!(hits.len() == 3 && hits.iter().all(|it| it.velocity.distance(Vec3::NEG_X * 2.0) < 1e-3), "{hits:?}");
    assert_near(hits[0].position.x, 2.0, 0.05);
    assert!(live(play.ticks(54), "dead").is_empty());
    let dead = live(play.ticks(1), "dead");
    assert!(dead.len() == 4 && dead[0].velocity.y < -9.0, "{dead:?}");
    assert_eq!(live(play.clean(), "hit").len(), 3);
}

#[test]
fn a_type_that_sets_itself_off_stays_within_its_limit() {
    let mut play = with_type("max_count = 150\nlifetime = 0.1\non_birth = [{ type = 'p', count = 100 }]", "");
    play.eval("particles.create('p')");
    assert!((1..=220).contains(&live(play.ticks(3), "p").len()));
}
