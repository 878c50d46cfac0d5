//! What scripts can do to particles, what they cannot, and what edits do.

use glam::Vec3;

use crate::common::assert_says;
use crate::fx::lab::{assert_near, flat, live, with_type};

#[test]
fn cast_scatters_in_a_square_and_picks_each_channel() {
    let mut play = with_type("planar = true", "");
    play.eval("particles.cast('p', { count = 1000, speed = 2, size = { 1, 2 }, color = { '#000000', '#ffff00' } })");
    let cast = live(&play, "p");
    assert!(
        cast.iter()
            .all(|it| it.velocity.abs().cmple(Vec3::new(2.0, 2.0, 0.0)).all() && (0.99..2.01).contains(&it.size()))
    );
    assert!(cast.iter().any(|it| it.velocity.length() > 2.6));
    assert!(cast.iter().any(|it| it.color[0] > 200 && it.color[1] < 50) && cast.iter().all(|it| it.color[2] == 0));
}

#[test]
fn push_and_clear_go_by_type_and_owner() {
    let mut play = flat("entities.it = {}", &[("particles/p.toml", ""), ("particles/q.toml", "")]).play();
    play.eval(
        "for _, name in { 'p', 'q' } do particles.create(name); particles.create(name, { count = 2, \
        owner = world.find('it') }) end",
    );
    play.eval("particles.push('P', vector.create(1, 0, 0)); particles.push(nil, vector.create(0, 2, 0))");
    assert!(live(&play, "p").iter().all(|it| it.velocity == Vec3::new(1.0, 2.0, 0.0)));
    assert!(live(&play, "q").iter().all(|it| it.velocity == Vec3::new(0.0, 2.0, 0.0)));
    let mut counts_after = |lua: &str| {
        play.eval(lua);
        play.ticks(1);
        [live(&play, "p").len(), live(&play, "q").len()]
    };
    assert_eq!(counts_after("particles.clear('p', world.find('it'))"), [1, 3]);
    assert_eq!(counts_after("particles.clear()"), [0, 2]);
    assert_eq!(counts_after("world.find('it'):despawn()"), [0, 0]);
}

#[test]
fn the_effects_level_and_the_types_themselves_never_reach_the_hash_or_a_save() {
    let script = "return { update = function(self) particles.cast('p', { count = 50 }); \
        self.position = vector.create(math.random(), 0, 0) end }";
    let run = |level: u32, keys: &str| {
        let pack = flat(
            "entities.it.emitter = { type = 'p', burst = 9 }",
            &[("particles/p.toml", keys), ("scripts/main.lua", script)],
        );
        let mut play = pack.play();
        play.eval(&format!("particles.set_level({level})"));
        let (count, hash) = (live(play.ticks(30).clean(), "p").len(), play.hash());
        play.game.save("slot").unwrap();
        play.game.load("slot").unwrap();
        assert!(live(&play, "p").is_empty());
        assert_eq!(live(play.ticks(1), "p").len(), 50, "the burst does not come again");
        (count, hash)
    };
    let (low, high, other) = (run(0, ""), run(300, ""), run(300, "gravity = 1\nlifetime = 0.1"));
    assert!(low.0 < 300 && high.0 > 1500, "{low:?} {high:?}");
    assert_eq!([low.1, other.1], [high.1; 2]);
}

#[test]
fn an_edit_changes_the_particles_in_flight_and_a_bad_one_changes_nothing() {
    let pack = flat("", &[("particles/p.toml", "size = 1\ncolor = '#ff0000'\nlifetime = 9")]);
    let mut play = pack.play();
    play.eval("particles.create('p'); particles.create('p', { size = 3, color = '#0000ff' })");
    pack.write("particles/p.toml", "size = 2\ncolor = '#00ff00'\nlifetime = 1\ngravity = 1");
    let particles = live(play.reload().ticks(30).clean(), "p");
    assert_eq!([particles[0].color, particles[1].color], [[0, 255, 0, 255], [0, 0, 255, 255]]);
    assert_eq!([particles[0].size().round(), particles[1].size().round()], [2.0, 3.0]);
    assert_near(particles[0].velocity.y, -4.9, 0.01);

    for (keys, said) in [
        ("image = 'numbered.png'\nframes.cell = [30, 0, 8, 8]", "inside the 32 by 24 image"),
        ("image = 'numbered.png'\nframes = { cell = [0, 0, 8, 8], count = 13 }", "at most the 12 cells"),
        ("gravity = 0\nlifetime = [2, 1]", "its lower end first"),
        ("gravity = 0\nmax_count = 4000000000", "from 0 to 2000000"),
        ("gravity = 0\nsize_over_life = [[0.5, 1], [0.2, 1]]", "a moment from 0.5 to 1"),
        ("gravity = 0\nimage = 'nowhere.png'", "unknown image"),
        ("gravity = 0\non_death = [{ type = 'smok' }]", "did you mean \"smoke\""),
    ] {
        pack.write("particles/p.toml", keys);
        play.reload().ticks(1).one_diagnostic(&["particles/p.toml:2", said]);
    }
    assert_near(live(&play, "p")[0].velocity.y, -9.81 * 37.0 / 60.0, 0.01);
    assert!(live(play.ticks(23), "p").is_empty());
}

#[test]
fn bad_calls_are_script_errors() {
    let mut play = with_type("", "");
    assert_says(&play.error_of("particles.create('fier')"), &["did you mean \"fire\""]);
    assert_says(&play.error_of("particles.create('p', { count = 1e9 })"), &["count", "100000"]);
    assert_says(&play.error_of("particles.create('p', { size = { 2, 1 } })"), &["size", "lower end first"]);
    assert_says(&play.error_of("particles.set_level(301)"), &["0 to 300"]);
}

#[test]
fn a_despawned_owner_gets_none() {
    let mut play = with_type("", "");
    play.eval("local it = world.spawn({}); it:despawn(); particles.create('p', { owner = it })");
    assert!(live(play.clean(), "p").is_empty());
}

#[test]
fn a_change_of_scene_clears_them() {
    let mut play = flat("", &[("particles/p.toml", ""), ("scenes/other.toml", "# empty")]).play();
    play.eval("particles.create('p')");
    play.eval("world.load_scene('other')");
    assert!(live(play.ticks(1), "p").is_empty());
}

#[test]
fn an_order_in_a_pause_is_obeyed_and_lets_no_time_pass() {
    let mut play = with_type("gravity = 1", "");
    let make = "particles.create('p', { velocity = vector.create(6, 0, 0) })";
    play.eval(make);
    play.ticks(5).eval("game.pause()");
    let before = live(&play, "p")[0].position;
    for _ in 0..3 {
        play.ticks(2).eval(make);
    }
    assert_eq!((live(&play, "p").len(), live(&play, "p")[0].position), (4, before));
    play.eval("game.resume()");
    assert_near(live(play.ticks(1), "p")[0].position.x, before.x + 0.1, 1e-4);
}
