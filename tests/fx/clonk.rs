//! Imported types against Clonk's own rules, in Clonk's ticks and pixels.

use std::rc::Rc;

use glam::{Vec2, Vec3};
use tallow::State;
use tallow::asset::Ref;
use tallow::data::Color;
use tallow::internal::camera::Camera;
use tallow::internal::particle::{Command, Create, Particle, Particles, Range};
use tallow::world::Transform;

use crate::common::Pack;
use crate::fx::import::{STANDARD, define, import};
use crate::fx::lab::{BLUE, FLAT, GREEN, RED, RenderFixture, assert_near, live, number_of, numbered, png};

const TICK: f32 = 0.028;
const METRE: f32 = 26.0;

fn imported(keys: &str, phases: u32) -> Pack {
    let pack = Pack::new(&[]);
    import(&pack, &[define(&pack, "P", format!("[Particle]\nName=p\n{keys}"), numbered(phases, 4))]).exits(0);
    pack
}

/// A game's tick rate is a whole number, so this runs the particles alone to give them a tick of exactly 28 ms.
struct Clonk {
    state: State,
    particles: Particles,
}

impl Clonk {
    fn new(keys: &str, phases: u32) -> Clonk {
        let sources = crate::common::disk(imported(keys, phases).layout()).read(&mut Vec::new());
        let mut state = State::new(&tallow::Registry::standard().into());
        (state.dt, state.assets) = (0.028, Rc::new(crate::common::assets(&sources)));
        let eye = state.world.spawn(Transform { position: Vec3::Z * 10.0, ..Transform::default() }).unwrap();
        state.world.insert(eye, Camera { orthographic: true, pixels_per_metre: Some(METRE), ..Camera::default() });
        Clonk { state, particles: Particles::default() }
    }

    /// The velocity is in pixels a tick, with Y down.
    fn create(&mut self, count: u32, velocity: Vec2, color: Option<Color>) {
        let velocity = Vec3::new(velocity.x, -velocity.y, 0.0) / METRE / TICK;
        let create = Create { count: Some(count), velocity, color: color.map(Range::only), ..Create::default() };
        self.state.queue_mut().push(Command::Create(Ref::new("p"), Box::new(create)));
        self.tick();
    }

    fn tick(&mut self) {
        self.state.tick += 1;
        self.particles.step(&self.state);
        self.state.queue_mut::<Command>().clear();
    }

    fn live(&self) -> Vec<Particle> {
        self.particles.pool("p").unwrap().particles().collect()
    }
}

fn in_pixels(position: Vec3) -> Vec2 {
    Vec2::new(position.x, -position.y) * METRE
}

/// Phases, Delay, Repeats, Reverse, FadeOutLen and FadeOutDelay, then the frame at each tick until the particle is
/// gone.
const WORKED_EXAMPLES: [([u32; 6], &str); 7] = [
    ([3, 2, 1, 0, 0, 0], "001122"),
    ([3, 1, 2, 0, 0, 0], "012012"),
    ([4, 1, 3, 1, 0, 0], "0123210123"),
    ([7, 3, 1, 0, 3, 3], "000111222333444555666"),
    ([8, 1, 3, 1, 4, 4], "01232101234444555566667777"),
    ([3, 2, 0, 0, 0, 0], "0"),
    ([3, 1, 2, 1, 3, 1], "00122"),
];

fn animation([_, delay, repeats, reverse, ending, ending_delay]: [u32; 6]) -> String {
    let timing = format!("Delay={delay}\nRepeats={repeats}\nReverse={reverse}");
    format!("{STANDARD}Face=0,0,8,8\n{timing}\nFadeOutLen={ending}\nFadeOutDelay={ending_delay}")
}

#[test]
fn frames_follow_the_worked_examples_tick_by_tick() {
    let mut fixture = RenderFixture::new(16, 16);
    for (keys, frames) in WORKED_EXAMPLES {
        let mut clonk = Clonk::new(&animation(keys), keys[0]);
        clonk.create(1, Vec2::ZERO, None);
        let mut seen = String::new();
        while !clonk.live().is_empty() {
            let shot = fixture.draw(&clonk.state, &clonk.particles, 1.0);
            seen += &number_of(shot.at(0, 0)).unwrap().to_string();
            clonk.tick();
        }
        assert_eq!(seen, frames, "{keys:?}");
    }
}

#[test]
fn frames_take_the_same_time_at_another_tick_rate() {
    let (keys, frames) = WORKED_EXAMPLES[4];
    let pack = imported(&animation(keys), keys[0]);
    pack.write("pack.toml", "name = 'game'\ntick_rate = 250");
    pack.write("scenes/main.toml", FLAT);
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(16, 16));
    play.eval("particles.create('p')");
    for frame in frames.chars() {
        assert_eq!(number_of(fixture.shoot(&play).at(0, 0)), frame.to_digit(10));
        assert_eq!(live(play.ticks(6), "p").len(), 1);
        play.ticks(1);
    }
    assert!(live(&play, "p").is_empty());
}

#[test]
fn with_no_delay_each_particle_keeps_one_of_the_main_frames() {
    let mut clonk = Clonk::new(&format!("{STANDARD}Face=0,0,8,8\nFadeOutLen=2\nRepeats=1"), 5);
    let (mut fixture, mut seen) = (RenderFixture::new(16, 16), std::collections::BTreeSet::new());
    for _ in 0..30 {
        clonk.state.queue_mut().push(Command::Clear(None, None));
        clonk.create(1, Vec2::ZERO, None);
        let first = number_of(fixture.draw(&clonk.state, &clonk.particles, 1.0).at(0, 0));
        (0..50).for_each(|_| clonk.tick());
        assert_eq!(number_of(fixture.draw(&clonk.state, &clonk.particles, 1.0).at(0, 0)), first);
        seen.extend(first);
    }
    assert_eq!(Vec::from_iter(seen), [0, 1, 2]);
}

#[test]
fn gravity_and_drag_move_it_as_clonk_does_on_every_tick() {
    for (gravity, drift) in [(100, 0), (50, 35), (-20, 420), (0, 820)] {
        let mut clonk = Clonk::new(&format!("{STANDARD}GravityAcc={gravity}\nWindDrift={drift}"), 1);
        let (mut position, mut velocity) = (Vec2::ZERO, Vec2::new(3.0, -4.0));
        clonk.create(1, velocity, None);
        for tick in 0..60 {
            let got = in_pixels(clonk.live()[0].position);
            assert!(got.distance(position) < 0.1, "{gravity}, {drift}, tick {tick}: {got} is not {position}");
            let at_start = velocity;
            position += velocity;
            velocity.y += 0.2 * gravity as f32 / 100.0;
            velocity -= at_start * (drift - 20).max(0) as f32 / 800.0;
            clonk.tick();
        }
    }
}

#[test]
fn wind_drift_takes_it_to_the_speed_of_the_wind() {
    let pack = imported(&format!("{STANDARD}WindDrift=100"), 1);
    let wind = 60.0 / 15.0 / METRE / TICK;
    pack.write("scenes/main.toml", format!("particles.wind = [{wind}, 0, 0]"));
    let mut play = pack.play();
    play.eval("particles.create('p')");
    // 42 ticks at 60 Hz are 25 of Clonk's, each of which closes a tenth of the gap.
    assert_near(live(play.ticks(42), "p")[0].velocity.x, wind * (1.0 - 0.9f32.powi(25)), 1e-3);
}

#[test]
fn alpha_fade_ends_it_on_the_tick_that_its_transparency_is_full() {
    for (fade, transparency) in [(5u32, 0u32), (17, 0), (100, 0), (7, 100), (1, 0), (300, 0), (15, 105)] {
        let mut clonk = Clonk::new(&format!("{STANDARD}AlphaFade={fade}"), 1);
        clonk.create(1, Vec2::ZERO, Some(Color::WHITE.with_alpha(1.0 - transparency as f32 / 255.0)));
        let mut ticks = 0;
        while !clonk.live().is_empty() {
            clonk.tick();
            ticks += 1;
        }
        assert_eq!(ticks, (255 - transparency).div_ceil(fade), "AlphaFade={fade}");
    }
}

#[test]
fn smoke_thickens_pales_rises_and_swells_tick_by_tick() {
    let keys = "InitFn=SmokeInit\nExecFn=SmokeExec\nDrawFn=Smoke\nFace=0,0,8,8\nMinLifetime=120\nMaxLifetime=121";
    let mut clonk = Clonk::new(keys, 4);
    clonk.create(1, Vec2::new(0.0, 9.0), None);
    let (mut life, mut transparency, mut grey, mut half) = (120, 255, 0x4b, 4.0);
    let mut speeds = std::collections::BTreeSet::new();
    for tick in 1..120 {
        clonk.tick();
        life -= 1;
        transparency = match tick {
            ..7 => transparency - 16,
            7 => 255 - life,
            _ => transparency,
        } + 1;
        (grey, half) = (grey + 1, half * 1.01);
        let puff = clonk.live()[0];
        assert_eq!(puff.color, [grey, grey, grey, (255 - transparency) as u8], "tick {tick}");
        assert_near(in_pixels(puff.position).y, -tick as f32, 0.01);
        assert_near(puff.size() * METRE / 2.0, half, half * 0.02);
        assert_eq!(puff.position.z, 0.0);
        speeds.insert((puff.velocity.x * METRE * TICK * 10.0).round() as i32);
    }
    assert!(speeds.len() > 4 && speeds.iter().all(|tenths| tenths.abs() <= 20), "{speeds:?}");
    clonk.tick();
    assert!(clonk.live().is_empty());
}

fn smoke(least: u32, most: u32) -> String {
    format!(
        "InitFn=SmokeInit\nExecFn=SmokeExec\nDrawFn=Smoke\nFace=0,0,8,8\nMinLifetime={least}\nMaxLifetime={most}\nMaxCount=9000"
    )
}

#[test]
fn each_puff_picks_its_life_and_keeps_a_colour_that_it_is_given() {
    let mut clonk = Clonk::new(&smoke(40, 80), 4);
    clonk.create(1000, Vec2::ZERO, Some(Color::hex(0x102030)));
    assert_eq!(clonk.live()[0].color, [0x10, 0x20, 0x30, 0]);
    let mut after = |ticks| {
        (0..ticks).for_each(|_| clonk.tick());
        clonk.live().len()
    };
    assert_eq!(after(39), 1000);
    assert_near(after(20) as f32, 500.0, 60.0);
    assert_eq!(after(20), 0);
}

#[test]
fn a_short_lived_puff_never_shows() {
    for (life, ticks) in [(0, 1), (16, 16)] {
        let mut clonk = Clonk::new(&smoke(life, life + 1), 4);
        clonk.create(1, Vec2::ZERO, None);
        for _ in 0..ticks {
            assert_eq!(clonk.live()[0].color[3], 0);
            clonk.tick();
        }
        assert!(clonk.live().is_empty());
    }
}

#[test]
fn puffs_pick_among_16_cells_and_seldom_the_last() {
    let pack = imported(&smoke(250, 251), 4);
    pack.write(
        "particles/p.png",
        png(32, 32, |x, y| if (x / 8, y / 8) == (3, 3) { RED } else { [GREEN, BLUE][y as usize / 24] }),
    );
    pack.write("scenes/main.toml", FLAT);
    let mut play = pack.play();
    let row = "position = vector.create(n % 30 / 2 - 7, n // 30 / 2 - 7, 0), size = 0.1, color = '#ffffff'";
    play.eval(&format!("for n = 0, 899 do particles.create('p', {{ {row} }}) end"));
    let shot = RenderFixture::new(512, 512).shoot(play.ticks(8).clean());
    let [last, upper, lowest] =
        [0, 1, 2].map(|channel| shot.0.pixels().filter(|pixel| pixel[channel] > 0).count() as f32);
    assert_near(lowest / upper, 3.0 / 12.0, 0.07);
    assert!(last / upper < 0.01, "{last} of {upper}");
}

#[test]
fn smoke_leans_with_the_wind_up_to_two_pixels_a_tick() {
    for (wind, lean) in [(40.0, 1.0), (-100.0, -2.0)] {
        let pack = imported(&smoke(120, 121), 4);
        pack.write("scenes/main.toml", format!("particles.wind = [{}, 0, 0]", wind / 15.0 / METRE / TICK));
        let mut play = pack.play();
        play.eval("particles.create('p', { count = 1000 })");
        let speeds = live(play.ticks(4), "p").into_iter().map(|puff| puff.velocity.x * METRE * TICK);
        assert_near(speeds.sum::<f32>() / 1000.0, lean, 0.12);
    }
}

#[test]
fn smoke_sinks_from_what_is_above_it_and_shrinks_inside_it() {
    let pack = imported(&smoke(120, 121), 4);
    pack.write(
        "scenes/main.toml",
        "entities.roof = { position = [0, 5, 0], body = { kind = 'fixed', size = [99, 10, 99] } }",
    );
    let mut play = pack.play();
    play.eval("for _, y in { -0.1, 5 } do particles.create('p', { position = vector.create(0, y, 0), size = 1 }) end");
    let [below, inside] = live(play.ticks(2), "p")[..] else { panic!("two puffs") };
    assert_near(below.velocity.y * METRE * TICK, -0.4, 1e-3);
    assert_eq!(inside.velocity.y, 0.0);
    assert_near(inside.size(), (1.0 - 4.0 / METRE) * 1.01, 0.005);
}

#[test]
fn an_attached_particle_starts_white_and_feels_the_air_at_its_owners_speed() {
    let pack = imported(&format!("{STANDARD}Attach=1\nWindDrift=420"), 1);
    pack.write("scenes/main.toml", "entities.cart.body = { kind = 'kinematic', velocity = [3, 0, 0] }");
    let mut play = pack.play();
    play.eval("particles.create('p', { owner = world.find('cart') })");
    assert_eq!(live(&play, "p")[0].color, [255; 4]);
    assert_near(live(play.ticks(60).clean(), "p")[0].velocity.x, -3.0, 0.01);
}

#[test]
fn a_fade_may_end_it_before_its_frames_do() {
    let mut clonk = Clonk::new(&format!("{}\nAlphaFade=100", animation([3, 5, 1, 0, 0, 0])), 3);
    clonk.create(1, Vec2::ZERO, None);
    let counts = [(); 3].map(|()| {
        clonk.tick();
        clonk.live().len()
    });
    assert_eq!(counts, [1, 1, 0]);
}

#[test]
fn thinning_starts_at_half_the_limit_and_follows_the_effects_level() {
    let mut clonk = Clonk::new(&format!("{STANDARD}MaxCount=15000"), 1);
    clonk.create(11_000, Vec2::ZERO, None);
    assert_eq!(clonk.live().len(), 11_000);
    // With half of the 22,000 free, the chance is a quarter.
    clonk.create(2_000, Vec2::ZERO, None);
    assert_near(clonk.live().len() as f32, 11_000.0 + 490.0, 70.0);

    let mut clonk = Clonk::new(&format!("{STANDARD}MaxCount=150"), 1);
    for (level, limit) in [(0, 20), (130, 150), (200, 220), (300, 320)] {
        clonk.state.queue_mut().extend([Command::Clear(None, None), Command::Level(level)]);
        clonk.create(100_000, Vec2::ZERO, None);
        assert_eq!(clonk.live().len(), limit);
    }
}
