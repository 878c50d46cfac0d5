//! The `sprite` component: how it plays, where it is drawn, and what it sends.

use tallow::internal::render::Pass;
use tallow::internal::sprite::Sprite;

use crate::common::{Pack, Play, assert_says};
use crate::fx::lab::{
    BLACK, BLUE, CLEAR, GREEN, RED, RenderFixture, WHITE, assert_color, flat, number_of, png, quarters,
};

const GRID: &str = "image = 'numbered.png'\ngrid.size = [8, 8]\n";

fn with_clips(clips: &str, sprite: &str) -> Pack {
    let listener = "return { on_signal = function(self, name, data) print(game.tick, name, data.frame) end }";
    let scene = format!("entities.it = {{ sprite = {{ sheet = 's', {sprite} }}, behaviours.listener = {{}} }}");
    flat(&scene, &[("sprites/s.toml", &format!("{GRID}{clips}")), ("scripts/listener.lua", listener)])
}

/// The frame at every `every`th tick, in hexadecimal, on which the picture and `sprites.frame` must agree.
fn frames(fixture: &mut RenderFixture, play: &mut Play, count: usize, every: u64) -> String {
    let frame = |_| {
        let drawn = number_of(fixture.shoot(play).at(0, 0)).unwrap();
        assert_eq!(play.number("sprites.frame(world.find('it'))"), f64::from(drawn));
        play.ticks(every);
        format!("{drawn:x}")
    };
    (0..count).map(frame).collect()
}

#[test]
fn a_clip_is_given_in_three_ways_and_plays_in_every_direction() {
    let fixture = &mut RenderFixture::new(16, 16);
    for (clip, shown) in [
        ("first = 2, count = 4, fps = 10", "2345234523"),
        ("frames = [2, 3, 4, 5], fps = 10", "2345234523"),
        ("first = 2, u = [[0, 0], [0.1, 1], [0.2, -2], [0.3, -1]], v = [[0.2, 1]], length = 0.4", "2345234523"),
        ("frames = [11, { frame = 1, time = 0.3 }], fps = 10", "b111b111b1"),
        ("count = 3, fps = 10, loop = false", "0122222222"),
        ("count = 3, fps = 10, repeats = 2", "0120122222"),
        ("count = 3, fps = 10, direction = 'reverse'", "2102102102"),
        ("count = 4, fps = 10, direction = 'ping_pong'", "0123210123"),
        ("count = 2, fps = 10, direction = 'ping_pong'", "0101010101"),
        ("count = 1, fps = 10, direction = 'ping_pong'", "0000000000"),
        ("count = 3, fps = 10, direction = 'ping_pong', loop = false", "0121000000"),
        ("count = 3, fps = 10, direction = 'ping_pong_reverse'", "2101210121"),
    ] {
        let mut play = with_clips(&format!("clips.c = {{ {clip} }}"), "").play();
        assert_eq!(frames(fixture, play.clean(), 10, 6), shown, "{clip}");
    }
}

#[test]
fn speed_offset_and_changes_of_clip_keep_time() {
    let fixture = &mut RenderFixture::new(16, 16);
    let clips = "clips.a = { count = 8, fps = 60 }\nclips.b = { first = 8, fps = 60, loop = false }";
    assert_eq!(frames(fixture, &mut with_clips(clips, "offset = 0.05, speed = 2").play(), 5, 1), "35713");
    let mut play = with_clips(clips, "").play();
    let mut after = |lua: &str, count| {
        play.eval(&format!("local it = world.find('it'); {lua}"));
        frames(fixture, &mut play, count, 1)
    };
    assert_eq!(after("", 3), "012");
    assert_eq!(after("it.sprite.speed = 0", 3), "333");
    assert_eq!(after("it.sprite.speed = 0.5", 4), "3344");
    assert_eq!(after("it.sprite.speed = 1; it.sprite.clip = 'b'; assert(not sprites.finished(it))", 2), "89");
    assert_eq!(after("it.sprite.clip = 'b'", 4), "abbb");
    assert_eq!(after("assert(sprites.finished(it)); sprites.play(it, 'b')", 2), "89");
    assert_eq!(after("it.sprite.frame = 5", 2), "55");
}

#[test]
fn signals_come_once_on_their_frames_and_on_the_same_ticks_after_a_load() {
    let clip = "clips.c = { count = 3, fps = 10, signals = { 0 = 'start', 2 = 'step' }, end_signal = 'round' }";
    let pack = with_clips(clip, "");
    let mut play = pack.play();
    let heard = |play: &mut Play| play.printed().join(" ").replace('\t', ":");
    assert_eq!(heard(play.ticks(12)), "2:start:0");
    play.game.save("slot").unwrap();
    let rest = (heard(play.ticks(20)), play.hash());
    assert_eq!(rest.0, "13:step:2 19:round:2 19:start:0 31:step:2");
    let mut loaded = Play::open(tallow::game::Options { load: Some("slot".to_owned()), ..pack.options() });
    assert_eq!((heard(loaded.ticks(20)), loaded.hash()), rest);

    let mut play = with_clips("clips.c = { count = 2, fps = 10, loop = false, end_signal = 'done' }", "").play();
    assert_eq!(heard(play.ticks(100)), "13:done:1");
}

#[test]
fn a_crowd_is_one_draw_call_and_out_of_step() {
    let mut play = with_clips("clips.c = { fps = 10 }", "visible = false").play();
    let sprite =
        "{ sheet = 's', offset = 'random', placement = if n % 2 == 0 then 'upright' else 'world', lit = false }";
    play.eval(&format!(
        "for n = 0, 299 do world.spawn({{ name = `n{{n}}`, position = vector.create(n % 20 / 4, \
        n // 20 / 4, 0), sprite = {sprite} }}) end"
    ));
    let mut fixture = RenderFixture::new(320, 240);
    let shown =
        |shot: crate::fx::lab::Shot| (0..300).map(|n| number_of(shot.at(n % 20 * 8, n / 20 * 8))).collect::<Vec<_>>();
    let before = shown(fixture.shoot(&play));
    assert_eq!(fixture.draw_calls(Pass::Opaque), 1);
    assert_eq!(before.iter().flatten().collect::<std::collections::BTreeSet<_>>().len(), 12);

    // Changes to a few must reach the GPU, and leave the rest alone.
    play.eval("world.find('n7'):despawn(); world.find('n200').sprite.visible = false");
    let mut wanted = before.clone();
    (wanted[7], wanted[200]) = (None, None);
    assert_eq!(shown(fixture.shoot(&play)), wanted);
    play.eval("for n = 8, 199 do world.find(`n{n}`).sprite.visible = false end");
    fixture.shoot(&play);
    play.eval("for n = 8, 200 do world.find(`n{n}`).sprite.visible = true end");
    wanted[200] = before[200];
    assert_eq!(shown(fixture.shoot(&play)), wanted);
}

fn quartered(entities: &str) -> Play {
    let pack = flat(
        entities,
        &[("scripts/mover.lua", "return { update = function(self) self.position += vector.create(0.5, 0, 0) end }")],
    );
    pack.write("sprites/q.png", quarters(16));
    pack.write("sprites/glass.png", png(16, 16, |_, _| [255, 255, 255, 128]));
    pack.play()
}

#[test]
fn it_moves_turns_scales_flips_and_tints() {
    let fixture = &mut RenderFixture::new(64, 64);
    let mut shoot =
        |keys: &str| fixture.shoot(quartered(&format!("[entities.it]\nsprite.sheet = 'q'\n{keys}")).clean());
    assert_eq!(shoot("").quarters_at(0, 0), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(shoot("position = [0.5, 0.25, 0]\nscale = [2, 1, 1]").bounds(), [32, 16, 32, 16]);
    assert_eq!(shoot("position = [0.013, 0.021, 0]").bounds(), [24, 23, 16, 16]);
    assert_eq!(shoot("rotation = [0, 0, 90]").quarters_at(0, 0), [GREEN, WHITE, RED, BLUE]);
    assert_eq!(shoot("sprite.flip_x = true").quarters_at(0, 0), [GREEN, RED, WHITE, BLUE]);
    assert_eq!(shoot("sprite.flip_y = true").quarters_at(0, 0), [BLUE, WHITE, RED, GREEN]);
    assert_color(shoot("sprite.color = '#336699'").at(4, -4), [0x33, 0x66, 0x99, 255]);
    assert_eq!(shoot("sprite.lit = true\n[ambient]\nbrightness = 0").bounds(), [0; 4]);

    let mut play = quartered("entities.cart = { behaviours.mover = {}, entities.it.sprite.sheet = 'q' }");
    play.ticks(1);
    assert_eq!([0.5, 0.0, 1.0].map(|alpha| fixture.between_ticks(&play, alpha).bounds()[0]), [32, 24, 40]);
}

#[test]
fn a_lamp_shows_on_a_lit_sprite_alone() {
    let fixture = &mut RenderFixture::new(32, 32);
    let lamp = "ambient.brightness = 0\nentities.lamp = { position = [0, 0, 1], light.color = '#00ff00' }";
    let [unlit, lit] = [false, true].map(|lit| {
        fixture.shoot(&quartered(&format!("{lamp}\nentities.it.sprite = {{ sheet = 'q', lit = {lit} }}"))).at(4, -4)
    });
    assert!(unlit == WHITE && lit[1] > 100 && lit[0] < 60, "{unlit:?} {lit:?}");
}

#[test]
fn a_clip_plays_with_no_write_to_its_sprite() {
    let (mut play, fixture) = (with_clips("clips.c = { fps = 60 }", "").play(), &mut RenderFixture::new(16, 16));
    let sprite = |play: &Play| {
        let world = &play.game.simulation().state().world;
        Sprite::clone(&world.get::<Sprite>(world.find("it").unwrap()).unwrap())
    };
    let before = sprite(&play);
    assert_eq!((frames(fixture, &mut play, 4, 1).as_str(), sprite(&play)), ("0123", before));
}

#[test]
fn it_lies_in_the_world_faces_the_camera_or_sits_on_the_screen() {
    let fixture = &mut RenderFixture::new(64, 64);
    let mut from_above = |sprite: &str| {
        let mut play = quartered(&format!("entities.it.sprite = {{ sheet = 'q', {sprite} }}"));
        play.eval(
            "local eye = world.find('eye'); eye.position = vector.create(5, 8.66, 0); \
            eye.rotation = vector.create(-60, 90, 0)",
        );
        fixture.shoot(&play)
    };
    assert_eq!(from_above("").bounds(), [0; 4]);
    assert_eq!(from_above("placement = 'upright'").bounds(), [24, 28, 16, 8]);
    assert_eq!(from_above("placement = 'billboard'").bounds(), [24, 24, 16, 16]);
    let corner = from_above("placement = 'screen', anchor = [0.75, 0.25]");
    assert_eq!((corner.bounds(), corner.quarters_at(16, 16)), ([40, 8, 16, 16], [RED, GREEN, BLUE, WHITE]));
}

#[test]
fn sprites_sort_with_each_other_with_meshes_and_with_particles() {
    let fixture = &mut RenderFixture::new(32, 32);
    let at = |name: &str, z: f32, keys: &str| format!("entities.{name} = {{ position = [0, 0, {z}], {keys} }}\n");
    let tinted = |color: &str, order| format!("sprite = {{ sheet = 'q', color = '{color}', order = {order} }}");
    let ordered = at("a", 0.0, &tinted("#ff0000", 1)) + &at("b", 0.0, &tinted("#00ff00", 0));
    assert_eq!(fixture.shoot(&quartered(&ordered)).at(4, -4), RED);
    let behind_a_box = at("a", 0.0, &tinted("#ff0000", 0)) + &at("b", 1.0, "mesh = {}") + "ambient.brightness = 0";
    assert_eq!(fixture.shoot(&quartered(&behind_a_box)).at(4, -4), BLACK);

    // Each hides half of what is behind it: a half of red, a quarter of green, and an eighth of blue.
    let glass = |color: &str| format!("sprite = {{ sheet = 'glass', color = '{color}' }}");
    let mut play = quartered(&(at("near", 2.0, &glass("#ff0000")) + &at("far", 0.0, &glass("#0000ff"))));
    fixture.shoot(&play);
    assert_eq!(fixture.draw_calls(Pass::Blended), 1);
    play.eval(
        "particles.create('splash', { position = vector.create(0, 0, 1), count = 1, size = 20, color = '#00ff0080' })",
    );
    assert_color(fixture.shoot(&play).at(0, 0), [128, 64, 32, 255]);
}

#[test]
fn a_neighbouring_frame_never_bleeds_in() {
    let fixture = &mut RenderFixture::new(48, 48);
    for filter in ["nearest", "linear"] {
        let sheet = format!("image = 'tight.png'\ngrid.size = [8, 8]\nfilter = '{filter}'");
        let pack = flat("entities.it.sprite = { sheet = 's', frame = 4 }", &[("sprites/s.toml", &sheet)]);
        // Off the pixel grid, and with no tone mapping to whiten the edges.
        pack.edit("scenes/main.toml", "pixels_per_metre = 32 } }", "height = 1.5 } }\nhdr.enabled = false");
        pack.write("sprites/tight.png", png(24, 24, |x, y| if (x / 8, y / 8) == (1, 1) { GREEN } else { RED }));
        let mut play = pack.play();
        for step in 0..17 {
            let (zoom, shift) = (0.5 + 0.2 * step as f32, step as f32 * 0.37 / 32.0);
            play.eval(&format!(
                "local it = world.find('it'); it.scale = vector.one * {zoom}; \
                it.position = vector.create({shift}, -{shift} / 3, 0)"
            ));
            let shot = fixture.shoot(&play);
            assert!(shot.at(0, 0) == GREEN || shot.bounds()[2] >= 4);
            assert!(shot.0.pixels().all(|pixel| pixel[0] == 0), "{filter} at {zoom}");
        }
    }
}

#[test]
fn a_trimmed_and_turned_export_draws_the_same_as_a_whole_one() {
    // Each frame's drawing, as left, top, width and height within 12 by 10 pixels.
    const DRAWINGS: [[u32; 4]; 3] = [[1, 2, 5, 7], [0, 0, 9, 4], [6, 3, 6, 7]];
    let ink = |frame: u32, x: u32, y: u32| [(40 * x) as u8, (30 * y) as u8, (100 + 60 * frame) as u8, 255];
    let whole = png(36, 10, |x, y| {
        let [left, top, width, height] = DRAWINGS[x as usize / 12];
        let (across, down) = ((x % 12).wrapping_sub(left), y.wrapping_sub(top));
        if across < width && down < height { ink(x / 12, across, down) } else { CLEAR }
    });
    // The last is turned clockwise, and red fills the rest.
    let trimmed = png(21, 7, |x, y| match (x, y) {
        (..5, _) => ink(0, x, y),
        (5..14, ..4) => ink(1, x - 5, y),
        (14.., ..6) => ink(2, y, 20 - x),
        _ => RED,
    });
    let rect = |[x, y, w, h]: [u32; 4]| serde_json::json!({ "x": x, "y": y, "w": w, "h": h });
    let export = |frame: &dyn Fn(usize) -> ([u32; 4], [u32; 4], bool)| {
        let frames = (0..3).map(frame).map(|(stored, source, rotated)| {
            serde_json::json!({ "frame": rect(stored), "spriteSourceSize": rect(source), "rotated": rotated, "sourceSize": { "w": 12, "h": 10 }, "duration": 100 })
        });
        serde_json::json!({ "frames": frames.collect::<Vec<_>>() }).to_string()
    };
    let fixture = &mut RenderFixture::new(48, 48);
    for filter in ["nearest", "linear"] {
        let pack = flat("entities.it = { scale = [2.7, 3.1, 1], sprite.sheet = 'whole' }", &[]);
        pack.write("sprites/whole.json", export(&|n| ([12 * n as u32, 0, 12, 10], [0, 0, 12, 10], false)));
        pack.write(
            "sprites/trimmed.json",
            export(&|n| ([[0, 5, 14][n], 0, DRAWINGS[n][2], DRAWINGS[n][3]], DRAWINGS[n], n == 2)),
        );
        for (name, image) in [("whole", &whole), ("trimmed", &trimmed)] {
            pack.write(&format!("sprites/{name}.png"), image);
            pack.write(
                &format!("sprites/{name}.toml"),
                format!("atlas = '{name}.json'\nfilter = '{filter}'\nalpha = 'blend'"),
            );
        }
        let mut play = pack.play();
        for step in 0..12 {
            let flips = format!("sprite.flip_x = {}; sprite.flip_y = {}", step / 3 % 2 == 1, step >= 6);
            let [a, b] = ["whole", "trimmed"].map(|name| {
                play.eval(&format!("local sprite = world.find('it').sprite; sprite.sheet = '{name}'; {flips}"));
                fixture.shoot(&play)
            });
            assert!(a == b && a.bounds()[2] > 10, "{filter}, step {step}");
            play.ticks(6).clean();
        }
    }
}

#[test]
fn edits_to_a_sheet_or_its_image_show_at_once_and_a_missing_clip_is_named() {
    let pack = with_clips("clips.c = { first = 3, count = 1 }", "clip = 'c'");
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(16, 16));
    assert_eq!(number_of(fixture.shoot(&play).at(0, 0)), Some(3));
    pack.edit("sprites/s.toml", "first = 3", "first = 6");
    assert_eq!(number_of(fixture.shoot(play.reload().clean()).at(0, 0)), Some(6));
    pack.write("numbered.png", png(32, 24, |_, _| GREEN));
    assert_eq!(fixture.shoot(play.reload().clean()).at(0, 0), GREEN);
    play.eval("world.find('it').sprite.clip = 'run'");
    play.one_diagnostic(&["sprites/s.toml", "\"it\"", "unknown clip \"run\"", "allowed: c"]);
    assert_says(&play.error_of("sprites.play(world.find('it'), 'run')"), &["unknown clip"]);
}

#[test]
fn check_finds_a_clip_that_a_scene_names_and_its_sheet_lacks() {
    let ran = with_clips("clips.run = {}", "clip = 'rnu'").tallow("check", &[]).exits(1);
    assert_says(&(ran.stderr + &ran.stdout), &["scenes/main.toml:4", "did you mean \"run\""]);
}

#[test]
fn a_hint_shows_while_the_player_is_near() {
    let player = "entities.player = { position = [9, -2, 0], tags = ['player'], body.kind = 'kinematic' }";
    let mut play = flat(&format!("entities.hint = {{ prefab = 'hint', sprite.clip = 'jump' }}\n{player}"), &[]).play();
    let mut fixture = RenderFixture::new(80, 80);
    for (x, shows) in [(9, false), (1, true), (-9, false)] {
        play.eval(&format!("world.find('player'):teleport(vector.create({x}, -2, 0))"));
        assert_eq!(fixture.shoot(play.ticks(3).clean()).bounds() != [0; 4], shows);
    }
}
