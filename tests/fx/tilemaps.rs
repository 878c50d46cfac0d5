//! Tile maps in TOML, and what the `tilemap` component puts in the world.

use tallow::internal::render::Pass;

use crate::common::{Pack, Play};
use crate::fx::lab::{BLUE, GREEN, RED, RenderFixture, WHITE, assert_near, flat, live, number_of};

const LEGEND: &str = "sheet = 'tiles'
[legend]
'#' = { frame = 0, solid = true }
'/' = { frame = 1, outline = [[0, 1], [1, 0], [1, 1]] }
'U' = { frame = 2, outline = [[0, 0], [0.25, 0], [0.25, 0.75], [0.75, 0.75], [0.75, 0], [1, 0], [1, 1], [0, 1]] }
'~' = { clip = 'water' }
'c' = { spawn = 'coin' }
";

/// Its cells are a metre wide, and 8 pixels.
pub fn level(layers: &str) -> Pack {
    let tiles = "image = 'numbered.png'\ngrid.size = [8, 8]\npixels_per_metre = 8\nclips.water = { first = 4, \
        count = 2, fps = 2 }";
    let files = [
        ("sprites/tiles.toml", tiles),
        ("prefabs/coin.toml", "tags = ['coin']"),
        ("maps/m.toml", &format!("{LEGEND}{layers}")),
    ];
    flat("entities.level.tilemap.map = 'm'", &files)
}

#[test]
fn layers_draw_in_order_one_call_each_and_tiles_animate() {
    let mut play = level("[layers]\nz_ground.rows = ['##', '~#']\na_above.rows = '''\r\n /\r\n'''").play();
    let mut fixture = RenderFixture::new(128, 128);
    let mut cells = |play: &Play| {
        let shot = fixture.shoot(play);
        [(16, -16), (48, -16), (16, -48), (48, -48)].map(|(x, y)| number_of(shot.at(x, y)).unwrap())
    };
    assert_eq!(cells(play.clean()), [0, 1, 4, 0]);
    assert_eq!(cells(play.ticks(30)), [0, 1, 5, 0]);
    assert_eq!(fixture.draw_calls(Pass::Opaque), 2);
    let at = |place: &str| format!("tilemaps.tile_at(world.find('level'), vector.create({place}) == ");
    assert_eq!(play.eval(&(at("1.5, -0.5, 0)") + "'/'")), "true");
    assert_eq!(play.eval(&(at("1.5, -0.5, 0), 'z_ground'") + "'#'")), "true");
    assert_eq!(play.eval(&(at("-1, 0, 0)") + "nil")), "true");
}

#[test]
fn tiles_flip_and_layers_slide() {
    let legend = "a = { frame = 0, flip_x = true }\nb = { frame = 0, flip_x = true, flip_diagonal = true }";
    let map = format!("sheet = 'q'\nlayers.only = {{ rows = 'ab', parallax = [0.5, 1] }}\n[legend]\n{legend}");
    let pack = flat(
        "entities.level.tilemap.map = 'm'",
        &[("sprites/q.toml", "image = 'quarters.png'"), ("maps/m.toml", &map)],
    );
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(64, 32));
    let shot = fixture.shoot(play.clean());
    assert_eq!(
        [shot.quarters_at(8, -8), shot.quarters_at(24, -8)],
        [[GREEN, RED, WHITE, BLUE], [BLUE, RED, WHITE, GREEN]]
    );
    play.eval("world.find('eye').position += vector.create(1, 0, 0)");
    assert_eq!(fixture.shoot(&play).bounds(), [16, 16, 32, 16]);
}

#[test]
fn bodies_and_particles_rest_on_what_is_solid() {
    let pack = level("[layers.main]\nrows = ['', '~~~~~/U', '#######', '#######']");
    pack.write("particles/p.toml", "gravity = 1\ncollision = 'block'");
    let mut play = pack.play();
    assert_eq!(play.clean().eval("#world.find('level/ground').body.parts < 10"), "true");
    play.eval("world.spawn({ name = 'box', position = vector.create(2, 0, 0), body = { kind = 'dynamic' } })");
    play.eval(
        "for _, x in { 4.5, 5.25, 6.1, 6.5 } do particles.create('p', { position = vector.create(x, 0, 0) }) end",
    );
    play.ticks(120).clean();
    assert_near(play.vector("world.find('box').position").y, -1.5, 0.02);
    live(&play, "p")
        .iter()
        .zip([-2.0, -1.75, -1.0, -1.75])
        .for_each(|(it, height)| assert_near(it.position.y, height, 0.01));
}

fn coins(play: &mut Play) -> String {
    play.clean()
        .eval(
            "local xs = {}; for _, coin in world.query('#coin') do table.insert(xs, coin.position.x) end; \
        return table.concat(xs, ' ')",
        )
        .replace('"', "")
}

#[test]
fn objects_spawn_once_whatever_is_saved_loaded_or_edited() {
    let pack = level("[layers.main]\nrows = 'c.c.c'");
    let mut play = pack.play();
    assert_eq!(coins(&mut play), "0.5 2.5 4.5");
    play.eval("world.query('#coin')[1]:despawn(); world.find('level').tilemap.color = '#808080'");
    play.game.save("slot").unwrap();
    let hash = play.ticks(5).hash();
    play.game.load("slot").unwrap();
    assert_eq!((play.ticks(5).hash(), coins(&mut play).as_str()), (hash, "2.5 4.5"));

    pack.edit("scenes/main.toml", "tilemap.map = 'm'", "tilemap = { map = 'm', lit = true }");
    assert_eq!(coins(play.reload()), "2.5 4.5");
    play.eval("world.find('level').tilemap = { map = 'm' }");
    assert_eq!(coins(&mut play), "2.5 4.5");

    pack.edit("maps/m.toml", "c.c.c", "c..cc#c");
    assert_eq!(coins(play.reload()), "3.5 4.5 6.5");
    assert_eq!(play.eval("world.find('level/ground') ~= nil"), "true");
    pack.edit("maps/m.toml", "c..cc#c", "c..c");
    assert_eq!(coins(play.reload()), "3.5");
    play.eval("world.find('level').tilemap = nil");
    assert_eq!(coins(&mut play), "");
}

#[test]
fn objects_typed_in_or_taken_out_leave_the_others_as_they_were() {
    let pack = level("[layers.main]\nrows = ['', '....c.c.c']");
    let mut play = pack.play();
    play.eval("world.query('#coin')[1]:despawn(); world.query('#coin')[2].name = 'last'");
    pack.edit("maps/m.toml", "''", "'cc'");
    assert_eq!(coins(play.reload()), "6.5 8.5 0.5 1.5");
    pack.edit("maps/m.toml", "c.c.c", "c...c");
    assert_eq!(coins(play.reload()), "8.5 0.5 1.5");
    pack.edit("maps/m.toml", "['cc', '....c...c']", "['cc.c', '....c']");
    assert_eq!(play.reload().vector("world.find('last').position").truncate().to_array(), [3.5, -0.5]);
}

#[test]
fn a_bad_map_says_where_and_the_last_good_one_stays() {
    let pack = level("[layers.main]\nrows = 'c'");
    let mut play = pack.play();
    for (lines, said) in [
        ("[layers.main]\nrows = ['#', '#?']", "m.toml:9: layers.main.rows: row 2, column 2: unknown symbol \"?\""),
        ("'x' = { frame = 99 }", "m.toml:8: legend.x.frame: expected a frame from 0 to 11"),
        ("'xy' = { frame = 0 }", "m.toml:8: legend.xy: expected a key of one character"),
        ("'x' = { spawn = 'ghost' }", "m.toml:8: legend.x.spawn: no pack has prefabs/ghost.toml"),
    ] {
        pack.write("maps/m.toml", format!("{LEGEND}{lines}"));
        assert_eq!(coins(play.reload().one_diagnostic(&[said])), "0.5");
    }
}

#[test]
fn a_map_that_holds_itself_is_refused() {
    let pack = level("[layers.main]\nrows = 'cc'");
    pack.write("prefabs/coin.toml", "tilemap.map = 'm'");
    pack.play().one_diagnostic(&["maps/m.toml", "may not hold itself"]);
}

#[test]
fn edges_follow_the_neighbours() {
    let map = "sheet = 'small'\nlayers.main.rows = ['', '.#', '##/#']\n\
        [legend]\n'#' = { frame = 1, edges = true, joins = '/' }\n'/' = { frame = 0 }";
    let sheet = "image = 'wide.png'\ngrid.size = [8, 8]\npixels_per_metre = 8";
    let pack = flat("entities.level.tilemap.map = 'm'", &[("sprites/small.toml", sheet), ("maps/m.toml", map)]);
    let shades = image::RgbaImage::from_fn(8 * 17, 8, |x, _| image::Rgba([(x / 8) as u8 * 15, 0, 0, 255]));
    shades.save(pack.root().join("wide.png")).unwrap();
    let mut play = pack.play();
    let shot = RenderFixture::new(256, 256).shoot(play.clean());
    let sides = [(1, 1), (0, 2), (1, 2), (3, 2)].map(|(x, y)| (shot.at(x * 32 + 16, -y * 32 - 16)[0] + 7) / 15 - 1);
    assert_eq!(sides, [1 + 2 + 8, 1, 0, 1]);
    assert_eq!(play.eval("tilemaps.size(world.find('level'))"), "(4, 3, 0)");
    pack.edit("maps/m.toml", "frame = 1", "frame = 2");
    play.reload().one_diagnostic(&["m.toml:4", "edges", "the first of 16; the sheet has 17"]);
}

#[test]
fn each_row_of_one_way_tiles_is_a_ledge() {
    let mut play = level("'=' = { frame = 0, one_way = true }\n[layers.main]\nrows = ['==', '==', '##']").play();
    let body = |name: &str| format!("local body = world.find('level/{name}').body; return #body.parts, body.one_way");
    assert_eq!([play.clean().eval(&body("ledges")), play.eval(&body("ground"))], ["2, true", "1, false"]);
    play.eval("world.find('level').tilemap = nil");
    assert_eq!(play.eval("#world.query('body')"), "0");
}

#[test]
fn a_scenes_objects_are_there_when_its_scripts_start() {
    let pack = level("[layers.main]\nrows = 'cc'");
    let counter = "return {
        start = function() print(#world.query('#coin')) world.load_scene('main') end,
        on_signal = function(_, name) print(name, #world.query('#coin')) end,
    }";
    pack.write("scripts/main.lua", counter);
    assert_eq!(pack.play().ticks(1).clean().printed(), ["2", "scene_loaded\t2"]);
}

#[test]
fn a_map_borrows_another_maps_legend_and_follows_its_edits() {
    let pack = level("");
    pack.write("maps/common.toml", LEGEND);
    pack.write(
        "maps/m.toml",
        "sheet = 'tiles'\nlegend_from = 'common'\nlegend.'#'.spawn = 'coin'\nlayers.a.rows = 'c#~'",
    );
    let mut play = pack.play();
    assert_eq!(coins(&mut play), "0.5 1.5");
    pack.edit("maps/common.toml", "clip = 'water'", "spawn = 'coin'");
    assert_eq!(coins(play.reload()), "0.5 1.5 2.5");
    pack.edit("maps/m.toml", "'common'", "'m'");
    play.reload().one_diagnostic(&["m.toml:2", "made from itself"]);
}
