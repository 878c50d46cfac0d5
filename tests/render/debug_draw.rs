//! What scripts draw for a developer.

use glam::UVec2;
use tallow::game::{Options, capture};
use tallow::render::Renderer;

use super::fixture::{DARK, FRONT};
use crate::common::{Pack, Play};

const MARKER: &str = "local Marker = {}
function Marker:update()
    if game.tick == 2 then debug_draw.line(vector.create(-5, 0, 0), vector.create(5, 0, 0), { color = '#f00' }) end
    if game.tick == 3 then debug_draw.label(vector.create(0, 3, 0), '<b>HERE</b>', { color = '#00f', seconds = 0.05 }) end
end
return Marker";

fn pack() -> Pack {
    let scene =
        format!("{DARK}\n[entities]\n{FRONT}\nwall = {{ position = [0, 0, 2], mesh = {{ size = [20, 20, 1] }} }}");
    Pack::new(&[
        ("scenes/main.toml", &scene),
        ("mods/marks/pack.toml", "name = 'marks'"),
        ("mods/marks/scripts/main.lua", MARKER),
    ])
}

/// How many pixels are plainly red, green and blue.
fn counts(play: &Play, renderer: &mut Renderer) -> [usize; 3] {
    let picture = capture(&play.game, renderer, UVec2::splat(129));
    [0, 1, 2]
        .map(|channel| picture.pixels().filter(|pixel| pixel[channel] > 128 && pixel[(channel + 1) % 3] < 128).count())
}

#[test]
fn a_drawing_shows_through_walls_for_its_time_and_is_rewound_reloaded_and_saved_but_not_hashed() {
    let (pack, renderer) = (pack(), &mut Renderer::headless().unwrap());
    let mut play = pack.play();
    assert_eq!(counts(play.ticks(1), renderer), [0; 3]);
    assert!(matches!(counts(play.ticks(1), renderer), [99..=101, 0, 0]));
    let labelled = counts(play.ticks(1), renderer);
    assert!(matches!(labelled, [0, 0, (30..)]), "{labelled:?}");
    pack.edit("mods/marks/scripts/main.lua", "HERE", "THERE");
    play.reload().game.save("slot").unwrap();
    assert_eq!(counts(play.ticks(3), renderer), labelled);
    assert_eq!(counts(play.ticks(1), renderer), [0; 3]);
    play.game.seek(2);
    assert!(counts(&play, renderer)[0] > 0);
    play.game.load("slot").unwrap();
    assert_eq!(counts(&play, renderer), labelled);

    let hash = play.hash();
    for shape in
        ["box(vector.zero, vector.one * 4)", "sphere(vector.zero, 5)", "arrow(vector.zero, vector.create(1, -6, 0))"]
    {
        let before = counts(&play, renderer)[1];
        play.eval(&format!("debug_draw.{shape}"));
        assert!(counts(&play, renderer)[1] > before + 30, "{shape}");
    }
    assert_eq!(play.clean().hash(), hash);
}

#[test]
fn players_of_an_export_see_none_and_a_flood_is_cut_off() {
    let pack = pack();
    let mut exported = Play::open(Options { is_exported: true, ..pack.options() });
    assert_eq!(counts(exported.ticks(2), &mut Renderer::headless().unwrap()), [0; 3]);

    let mut play = pack.play();
    let flood = "for i = 1, 2000 do debug_draw.sphere(vector.zero, i, { seconds = 100 }) end";
    play.eval(flood);
    let size = pack.size_of_save(&mut play);
    play.eval(flood);
    assert_eq!(pack.size_of_save(&mut play), size);
}
