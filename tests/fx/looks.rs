//! How particles are drawn.

use tallow::internal::render::Pass;

use crate::common::Pack;
use crate::fx::lab::{
    BLACK, BLUE, GREEN, RED, RenderFixture, Shot, WHITE, assert_color, assert_near, flat, png, with_type,
};

const SQUARE: &str = "image = 'quarters.png'\nfilter = 'nearest'\nsize = 0.5\n";

/// One particle, half a second after `particles.create` with these options.
fn shot(fixture: &mut RenderFixture, keys: &str, options: &str, scene: &str) -> Shot {
    let mut play = with_type(&format!("{SQUARE}{keys}"), scene);
    play.eval(&format!("particles.create('p', {{ {options} }})"));
    fixture.shoot(play.ticks(30))
}

#[test]
fn each_rotation_mode_turns_it_as_it_says() {
    let fixture = &mut RenderFixture::new(64, 64);
    let (upright, quarter_turn) = ([RED, GREEN, BLUE, WHITE], [BLUE, RED, WHITE, GREEN]);
    let rightwards = "velocity = vector.create(1, 0, 0)";
    assert_eq!(shot(fixture, "", rightwards, "").quarters_at(16, 0), upright);
    assert_eq!(shot(fixture, "rotation = 'velocity'", rightwards, "").quarters_at(16, 0), quarter_turn);
    assert_eq!(shot(fixture, "rotation = 'pointing'", rightwards, "").quarters_at(0, 0), quarter_turn);
    assert_eq!(shot(fixture, "rotation = 'velocity'", "", "").quarters_at(0, 0), [GREEN, WHITE, RED, BLUE]);
    assert_eq!(shot(fixture, "angle = 45\nspin = 90", "", "").quarters_at(0, 0), quarter_turn);
    // 23 degrees for each 26th of a metre.
    let turned = format!("position = vector.create({}, 0, 0)", 90.0 / 23.0 / 26.0);
    assert_eq!(shot(fixture, "rotation = 'tumble'", &turned, "").quarters_at(5, 0), quarter_turn);
}

#[test]
fn size_follows_aspect_curve_stretch_and_ceiling() {
    let fixture = &mut RenderFixture::new(64, 64);
    assert_eq!(shot(fixture, "", "", "").bounds(), [24, 24, 16, 16]);
    assert_eq!(shot(fixture, "aspect = 2", "", "").bounds(), [24, 16, 16, 32]);
    assert_eq!(
        shot(fixture, "lifetime = 1\nsize_over_life = [1, 5, 1, 1, 1]\nscale = 2", "", "").bounds(),
        [16, 16, 32, 32]
    );
    assert_eq!(shot(fixture, "lifetime = 2\nsize_over_life = [1, 5]", "", "").bounds(), [16, 16, 32, 32]);
    assert_eq!(shot(fixture, "stretch = 0.5", "velocity = vector.create(1, 0, 0)", "").bounds(), [32, 24, 32, 16]);
    assert_eq!(shot(fixture, "ceiling = 0.125", "", "").bounds(), [24, 28, 16, 12]);
    assert_eq!(shot(fixture, "level = true", "", "").bounds(), [0; 4]);
}

#[test]
fn colour_follows_tint_curve_fade_and_light() {
    let fixture = &mut RenderFixture::new(32, 32);
    let mut white_part = |keys, options, scene| shot(fixture, keys, options, scene).at(4, -4);
    assert_color(white_part("", "color = '#804020'", ""), [128, 64, 32, 255]);
    assert_color(white_part("lifetime = 1\ncolor_over_life = ['#ff0000', '#0000ff']", "", ""), [128, 0, 128, 255]);
    assert_color(white_part("fade = 1", "", ""), [128, 128, 128, 255]);
    // Twice the light of 137 is 188 in sRGB.
    assert_color(white_part("additive = true", "count = 2, color = '#890000'", ""), [188, 0, 0, 255]);
    let dark = "ambient.brightness = 0";
    assert_eq!(white_part("lit = true", "", dark), BLACK);
    let lamp = format!("{dark}\nentities.lamp = {{ position = [0, 0, 1], light = {{ color = '#00ff00' }} }}");
    let lit = white_part("lit = true", "", &lamp);
    assert!(lit[1] > 100 && lit[0] < 60, "{lit:?}");
}

#[test]
fn soft_particles_fade_where_they_near_geometry() {
    let fixture = &mut RenderFixture::new(32, 32);
    let wall = "entities.wall = { position = [0, 0, -0.75], mesh = { shape = 'box' } }\nambient.brightness = 0";
    let [hard, soft, clear] = ["", "soft = 1", "soft = 0.2"].map(|keys| shot(fixture, keys, "", wall).at(4, -4)[0]);
    assert!(hard == 255 && clear == 255 && (25..70).contains(&soft), "{hard} {soft} {clear}");
}

#[test]
fn parallax_and_attachment_say_what_it_moves_with() {
    let fixture = &mut RenderFixture::new(96, 32);
    let left_edge = |fixture: &mut RenderFixture, keys: &str, mover: &str| {
        let mut play = with_type(&format!("{SQUARE}{keys}"), "entities.it = {}");
        play.eval("particles.create('p', { owner = world.find('it') })");
        play.ticks(1).eval(&format!("world.find('{mover}').position += vector.create(1, 0, 0)"));
        fixture.shoot(play.ticks(1)).bounds()[0]
    };
    assert_eq!(
        ["", "parallax = [0.5, 1]", "parallax = [0, 0]"].map(|keys| left_edge(fixture, keys, "eye")),
        [8, 24, 40]
    );
    assert_eq!(["", "attach = true"].map(|keys| left_edge(fixture, keys, "it")), [40, 72]);
}

#[test]
fn owned_particles_are_in_front_of_or_behind_their_owner() {
    let pack = flat("entities.it.sprite.sheet = 'blue'", &[("particles/p.toml", SQUARE)]);
    pack.write("sprites/blue.png", png(32, 32, |_, _| BLUE));
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(32, 32));
    for (call, behind, seen) in
        [("create", true, BLUE), ("create", false, WHITE), ("cast", true, BLUE), ("cast", false, WHITE)]
    {
        play.eval(&format!("local it = world.find('it'); particles.clear(nil, it); particles.{call}('p', {{ owner = it, behind = {behind} }})"));
        assert_eq!(fixture.shoot(&play).at(4, -4), seen, "{call}");
    }
}

#[test]
fn a_type_is_one_call_drawn_from_far_to_near_and_between_ticks() {
    let (mut play, mut fixture) = (with_type(SQUARE, ""), RenderFixture::new(64, 32));
    for (z, color) in [(0, "#ff0000"), (2, "#00ff00"), (1, "#0000ff")] {
        let (place, speed) = (format!("vector.create(0, 0, {z})"), "vector.create(30, 0, 0)");
        play.eval(&format!(
            "particles.create('p', {{ count = 50, position = {place}, velocity = {speed}, color = '{color}' }})"
        ));
    }
    assert_eq!(fixture.shoot(&play).at(4, -4), GREEN);
    assert_eq!(fixture.draw_calls(Pass::Blended), 1);
    // Tinted green, only its right half shows. One that is just born is not drawn before its place of birth.
    assert_eq!(fixture.between_ticks(&play, 0.5).bounds()[0], 32);
    play.ticks(1);
    assert_eq!([0.0, 0.5, 1.0].map(|alpha| fixture.between_ticks(&play, alpha).bounds()[0]), [32, 40, 48]);
}

#[test]
fn a_swarm_too_large_for_the_cache_is_drawn_like_any_other() {
    let (mut play, mut fixture) =
        (with_type(&format!("{SQUARE}max_count = 600000\nsorted = false"), ""), RenderFixture::new(32, 32));
    play.eval(
        "for _ = 1, 5 do particles.create('p', { count = 41000, size = 0 }); particles.create('p', \
        { count = 41000, size = 0 }) end",
    );
    play.eval("particles.create('p', { count = 9 })");
    assert_near(play.game.particles.pool("p").unwrap().bytes() as f32 / 410_009.0, 36.0, 0.5);
    assert_eq!(fixture.shoot(&play).quarters_at(0, 0), [RED, GREEN, BLUE, WHITE]);
}

#[test]
fn every_stock_effect_shows() {
    let mut fixture = RenderFixture::new(96, 96);
    for name in ["fire", "smoke", "sparks", "rain", "snow", "dust", "explosion", "magic"] {
        let eye = "entities.eye = { position = [0, 0, 4], camera = {} }\nbackground = {}\nambient = {}";
        let scene = format!("{eye}\nentities.it.emitter = {{ type = '{name}', burst = 20, every = 0.2 }}");
        let mut play =
            Pack::new(&[("scenes/main.toml", &scene.replace("20,", if name == "explosion" { "1," } else { "200," }))])
                .play();
        let shot = fixture.shoot(play.ticks(40).clean());
        assert!(shot.0.pixels().any(|pixel| pixel.0[..3].iter().any(|channel| *channel > 40)), "{name}");
    }
}
