//! Emitters, and how particles move.

use glam::Vec3;

use crate::fx::lab::{assert_near, flat, live, with_type};

const MOVER: &str = "return { update = function(self, dt) self.position += vector.create(60 * dt, 0, 0) end }";

#[test]
fn a_fast_emitter_leaves_an_even_trail_and_nothing_along_a_jump() {
    for jump in ["it.position += vector.create(100, 0, 0)", "it:teleport(it.position + vector.create(100, 0, 0))"] {
        let scene = "entities.it = { emitter = { type = 'p', rate = 600 }, behaviours.mover = {} }";
        let mover = MOVER.replace(" end }", &format!(" if game.tick == 11 then local it = self; {jump} end end }}"));
        let mut play = flat(scene, &[("particles/p.toml", ""), ("scripts/mover.lua", &mover)]).play();
        let mut trail: Vec<f32> = live(play.ticks(20).clean(), "p").iter().map(|it| it.position.x).collect();
        trail.sort_by(f32::total_cmp);
        assert_eq!(trail.len(), 200);
        assert!(trail.iter().all(|x| !(10.01..110.99).contains(x)), "{trail:?}");
        for stretch in [&trail[..100], &trail[110..]] {
            stretch.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 0.1, 1e-3));
        }
    }
}

#[test]
fn rates_carry_their_fractions_and_bursts_come_when_turned_on() {
    let mut play = with_type("rate = 7", "entities.it.emitter = { type = 'p' }");
    assert_eq!(live(play.ticks(180), "p").len(), 21);

    let mut play = with_type("", "entities.it.emitter = { type = 'p', burst = 5 }");
    assert_eq!(live(play.ticks(60), "p").len(), 5);
    play.eval("world.find('it').emitter.emitting = false");
    play.ticks(1).eval("world.find('it').emitter.emitting = true");
    assert_eq!(live(play.ticks(1), "p").len(), 10);
    play.eval("world.find('it').emitter.every = 0.5");
    assert_eq!(live(play.ticks(60), "p").len(), 20);
}

#[test]
fn each_shape_fills_its_volume_and_aims_as_it_says() {
    let burst = |keys: &str| {
        let emitter = format!("emitter = {{ type = 'p', burst = 1000, speed = 2, {keys} }}");
        live(&with_type("", &format!("entities.it = {{ rotation = [0, 0, -90], {emitter} }}")), "p")
    };
    let most = |values: &mut dyn Iterator<Item = f32>| values.fold(0.0, f32::max);

    let point = burst("shape = 'point'");
    assert!(point.iter().all(|it| it.position == Vec3::ZERO && (it.velocity.length() - 2.0).abs() < 1e-4));
    assert!(point.iter().map(|it| it.velocity).sum::<Vec3>().length() < 150.0);
    // The entity is turned so that its up is the world's +X.
    let cone = burst("shape = 'cone', radius = 0.5, spread = 30");
    assert_near(most(&mut cone.iter().map(|it| it.velocity.angle_between(Vec3::X).to_degrees())), 30.0, 0.5);
    assert_near(most(&mut cone.iter().map(|it| it.position.length())), 0.5, 0.01);
    assert_near(most(&mut cone.iter().map(|it| it.position.x.abs())), 0.0, 1e-5);
    let sphere = burst("shape = 'sphere', radius = 2");
    assert!(sphere.iter().all(|it| it.position.length() <= 2.0 && it.position.normalize().dot(it.velocity) > 1.99));
    assert_near(sphere.iter().filter(|it| it.position.length() < 1.0).count() as f32, 125.0, 35.0);
    let reach =
        burst("shape = 'box', extent = [2, 4, 6]").iter().map(|it| it.position.abs()).fold(Vec3::ZERO, Vec3::max);
    assert!(reach.abs_diff_eq(Vec3::new(2.0, 1.0, 3.0), 0.05), "{reach}");
    assert!(burst("shape = 'sphere', planar = true").iter().all(|it| it.position.z.abs() + it.velocity.z.abs() < 1e-6));
}

#[test]
fn ranges_spread_lifetimes_sizes_and_colours() {
    let mut play = with_type("lifetime = [1, 2]\nsize = [0.1, 0.3]\ncolor = ['#000000', '#ff0000']", "");
    play.eval("particles.create('p', { count = 1000 })");
    let particles = live(play.ticks(59), "p");
    assert!(particles.len() == 1000 && particles.iter().all(|it| (0.099..0.301).contains(&it.size())));
    assert_near(particles.iter().map(|it| it.size()).sum::<f32>() / 1000.0, 0.2, 0.01);
    assert_near(particles.iter().map(|it| f32::from(it.color[0])).sum::<f32>() / 1000.0, 127.0, 10.0);
    assert_near(live(play.ticks(31), "p").len() as f32, 500.0, 60.0);
    assert!(live(play.ticks(30), "p").is_empty());
}

#[test]
fn drag_speed_curves_and_turbulence_change_the_path() {
    let after_a_second = |keys: &str| {
        let mut play = with_type(&format!("lifetime = 1.001\n{keys}"), "");
        play.eval("particles.create('p', { velocity = vector.create(4, 0, 0) })");
        live(play.ticks(60), "p")[0]
    };
    assert_near(after_a_second("").position.x, 4.0, 1e-3);
    assert_near(after_a_second("drag = 1").velocity.x, 4.0 * 0.3679, 1e-3);
    assert_near(after_a_second("speed_over_life = [1, 0]").position.x, 2.0, 0.05);
    assert_eq!(after_a_second("rotation = 'pointing'").position, Vec3::ZERO);
    assert!(after_a_second("turbulence = 10").position.with_x(0.0).length() > 0.1);
}

#[test]
fn particles_end_on_leaving_the_scene_unless_they_are_coming_back_or_playing() {
    let scene = "particles = { min = [-5, -5, -5], max = [5, 5, 5] }";
    let survivors = |keys: &str, from: &str, velocity: &str| {
        let mut play = with_type(keys, scene);
        play.eval(&format!(
            "particles.create('p', {{ position = vector.create({from}), velocity = vector.create({velocity}) }})"
        ));
        live(play.ticks(60), "p").len()
    };
    assert_eq!(survivors("", "0, 0, 0", "6, 0, 0"), 0);
    assert_eq!(survivors("size = 3", "0, 0, 0", "6, 0, 0"), 1);
    assert_eq!(survivors("", "20, 0, 0", "-6, 0, 0"), 1);
    assert_eq!(survivors("ceiling = 1", "0, 0, 0", "0, 2, 0"), 0);
    assert_eq!(survivors("frames = { time = 2, repeats = 1 }", "0, 0, 0", "0, -9, 0"), 1);
}

#[test]
fn a_swarm_large_enough_for_threads_moves_as_a_small_one_does() {
    let mut play = with_type("max_count = 100000\ngravity = 1\ndrag = 0.5\nlifetime = [0.05, 0.25]", "");
    play.eval("particles.create('p', { count = 40000, velocity = vector.create(1, 2, 3) })");
    let many = live(play.ticks(6), "p");
    assert_near(many.len() as f32, 30_000.0, 400.0);
    play.eval("particles.clear(); particles.create('p', { count = 9, velocity = vector.create(1, 2, 3) })");
    let one = live(play.ticks(6), "p")[0];
    assert!(many.iter().all(|it| (it.position, it.velocity) == (one.position, one.velocity)));
}
