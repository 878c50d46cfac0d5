//! Tiles that scripts set, and paths over maps.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says};
use crate::fx::lab::{RenderFixture, assert_near, flat, number_of};
use crate::fx::tilemaps::level;

/// Runs Lua in which `level` is the map's entity, and `at(column, row)` the middle of a cell.
pub fn lua(code: &str) -> String {
    format!(
        "(function() local level = world.find('level') local function at(x, y) return tilemaps.position_of(level, x, y) end {code} end)()"
    )
}

/// The frame that shows in each of these cells.
fn frames<const N: usize>(play: &Play, fixture: &mut RenderFixture, cells: [(i32, i32); N]) -> [Option<u32>; N] {
    let shot = fixture.shoot(play);
    cells.map(|(x, y)| number_of(shot.at(x * 32 + 16, -y * 32 - 16)))
}

fn height(play: &mut Play) -> f32 {
    play.clean().vector("world.find('ball').position").y
}

#[test]
fn a_sleeping_ball_falls_into_what_is_dug_and_all_of_it_saves_and_rewinds() {
    let pack = level("[layers.main]\nrows = ['###', '###', '###']");
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(256, 256));
    play.eval("world.find('ground').body.material = 'ice'");
    play.eval("world.spawn({ name = 'ball', position = { 1.5, 0.25, 0 }, body = { shape = 'sphere', size = { 0.5, 0.5, 0.5 } } })");
    play.ticks(200).eval(&lua("tilemaps.set_tile(level, at(0, 0), '/')"));
    assert_near(height(play.ticks(200)), 0.25, 0.01);
    let before = play.tick();
    play.ticks(1).eval(&lua("tilemaps.fill(level, at(1, 1), at(1, 0), nil)"));
    play.ticks(5).game.save("falling").unwrap();
    assert_near(height(play.ticks(90)), -1.75, 0.02);
    let hash = play.hash();
    assert_eq!(frames(&play, fixture, [(0, 0), (1, 0), (1, 2)]), [Some(1), None, Some(0)]);
    assert_eq!(
        play.eval(&lua("return tilemaps.tile_at(level, at(0, 0)) == '/', tilemaps.tile_at(level, at(1, 0))")),
        "true, nil"
    );
    assert_eq!(play.eval("world.find('ground').body.material == 'ice'"), "true");

    play.game.seek(before);
    assert_eq!(frames(&play, fixture, [(0, 0), (1, 0)]), [Some(1), Some(0)]);
    assert_eq!(
        Play::open(Options { load: Some("falling".to_owned()), ..pack.options() }).ticks(90).clean().hash(),
        hash
    );
}

#[test]
fn what_was_set_lies_over_edits_of_the_file_and_of_a_mod() {
    let pack = level("[layers.main]\nrows = ['###']");
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(256, 256));
    play.eval(&lua("tilemaps.set_rows(level, at(0, 0), { '.', 'U/' })"));
    pack.edit("maps/m.toml", "['###']", "['##/']");
    pack.write("mods/more/pack.toml", "name = 'more'");
    pack.write("mods/more/maps/m.toml", "legend.U = { frame = 3, outline = [] }");
    assert_eq!(frames(play.reload(), fixture, [(0, 0), (2, 0), (0, 1), (1, 1)]), [None, Some(1), Some(3), Some(1)]);
    let ray = "physics.raycast(vector.create(0.5, 5, 0), vector.create(0.5, -20, 0)) ~= nil";
    assert_eq!(play.eval(ray), "false");

    pack.write("maps/other.toml", "sheet = 'tiles'");
    pack.edit("scenes/main.toml", "map = 'm'", "map = 'other'");
    assert_eq!(frames(play.reload(), fixture, [(1, 1)]), [None]);
    pack.edit("scenes/main.toml", "map = 'other'", "map = 'm'");
    fs::remove_dir_all(pack.root().join("mods")).unwrap();
    assert_eq!(frames(play.reload(), fixture, [(0, 0), (0, 1)]), [None, Some(2)]);
    assert_eq!(play.eval(ray), "true");
    play.eval("world.find('level').tilemap.map = 'other'");
    play.eval("world.find('level').tilemap.map = 'm'");
    assert_eq!(frames(play.clean(), fixture, [(0, 0), (0, 1)]), [Some(0), None], "play starts a map afresh");
}

#[test]
fn autotiles_follow_across_the_edge_of_a_chunk() {
    let pack = level("e = { frame = 0, edges = true }\n[layers.main]");
    pack.write("numbered.png", crate::fx::lab::numbered(4, 4));
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(256, 256));
    play.eval(&lua("tilemaps.set_rows(level, at(-1, 0), { 'ee', '.e' })"));
    assert_eq!(frames(&play, fixture, [(-1, 0), (0, 0), (0, 1)]), [Some(13), Some(3), Some(14)]);
    play.eval(&lua("tilemaps.set_tile(level, at(-1, 0), nil)"));
    assert_eq!(frames(play.clean(), fixture, [(0, 0)]), [Some(11)]);
}

#[test]
fn a_frame_draws_only_the_chunks_in_view_and_a_save_holds_only_changes() {
    let pack = level(&format!("[layers.main]\nsolid = false\nrows = {:?}", vec!["#/".repeat(128); 256]));
    let (mut play, mut renderer) = (pack.play(), tallow::render::Renderer::headless().unwrap());
    let size = |play: &mut Play| {
        play.game.save("s").unwrap();
        fs::metadata(pack.beside("saves/s.save")).unwrap().len()
    };
    let before = size(&mut play);
    play.eval(&lua("tilemaps.set_tile(level, at(100, 100), nil)"));
    assert!(size(&mut play) < before + 400);
    tallow::game::capture(&play.clean().game, &mut renderer, glam::UVec2::splat(256));
    assert!((2048..2100).contains(&renderer.statistics().triangles), "{:?}", renderer.statistics());
}

/// Makes a map whose every other cell is solid, so that no two shapes join.
fn checks(side: u32) -> String {
    lua(&format!(
        "local rows = {{}}
        for row = 1, {side} do rows[row] = string.rep(if row % 2 == 0 then '.#' else '#.', {side} // 2) end
        tilemaps.set_rows(level, at(0, 0), rows)"
    ))
}

#[test]
fn a_save_holds_no_shapes_and_play_goes_on_bit_for_bit() {
    let pack = level("[layers.main]");
    let mut play = pack.play();
    play.eval(&checks(64));
    play.eval("world.spawn({ name = 'ball', position = { 30.6, 0.5, 0 }, body = { size = { 1.5, 0.5, 0.5 }, velocity = { 6, 0, 0 } } })");
    play.ticks(20).game.save("s").unwrap();
    let size = fs::metadata(pack.beside("saves/s.save")).unwrap().len();
    assert!(size < 8000, "{size} for 2,048 shapes");
    let (before, hash) = (play.tick(), play.ticks(60).hash());
    assert_near(height(&mut play), 0.0, 0.3);
    let load = || Play::open(Options { load: Some("s".to_owned()), ..pack.options() });
    assert_eq!(load().ticks(60).clean().hash(), hash);
    play.game.seek(before);
    assert_eq!(play.ticks(60).clean().hash(), hash);

    // A chunk that has just changed has work pending in the solver.
    play.eval(&lua("tilemaps.fill(level, at(30, 0), at(40, 0), nil)"));
    play.game.save("dug").unwrap();
    let mut dug = Play::open(Options { load: Some("dug".to_owned()), ..pack.options() });
    assert_eq!(dug.ticks(40).clean().hash(), play.ticks(40).hash());
    assert!(height(&mut play) < -0.5);

    pack.edit("maps/m.toml", "frame = 0, solid = true", "frame = 0");
    assert!(height(load().ticks(60)) < -2.0, "the shapes follow the file");
}

#[test]
fn a_scene_that_is_kept_has_its_solid_tiles_again_after_a_load() {
    let pack = level("[layers.main]");
    pack.edit("scenes/main.toml", "background = {}", "background = {}\nscene_state.keep = true");
    pack.write("scenes/other.toml", "");
    let mut play = pack.play();
    play.eval(&checks(4));
    play.eval("world.load_scene('other')");
    let ray = "physics.raycast(vector.create(2.5, 5, 0), vector.create(2.5, -20, 0)) ~= nil";
    assert_eq!(play.ticks(2).eval(ray), "false");
    play.game.save("s").unwrap();
    let mut play = Play::open(Options { load: Some("s".to_owned()), ..pack.options() });
    play.eval("world.load_scene('main')");
    assert_eq!(play.ticks(2).clean().eval(ray), "true");
}

#[test]
fn a_mod_has_a_share_of_the_chunks_and_the_game_keeps_the_rest() {
    let pack = level("[layers.main]\nsolid = false");
    pack.write("mods/digger/pack.toml", "name = 'digger'");
    let scatter =
        lua("for chunk = 0, 4096 do tilemaps.set_tile(level, at(chunk % 64 * 32, chunk // 64 * 32), '#') end");
    // The chunks come in several ticks, which keeps each within the mod's time.
    let scatter = scatter
        .replace("'#') end", "'#') if chunk % 128 == 0 then wait() end end")
        .replace("(function()", "")
        .replace("end)()", "");
    pack.write("mods/digger/scripts/main.lua", format!("return {{ start = function(self) {scatter} end }}"));
    let mut play = pack.play();
    play.ticks(40).one_diagnostic(&["digger", "a mod may set tiles in 4096 new chunks"]);
    play.eval(&lua("tilemaps.set_tile(level, at(0, 5000), '#')"));
    assert_eq!(play.clean().eval(&lua("return tilemaps.tile_at(level, at(0, 5000)) == '#'")), "true");
}

fn path(play: &mut Play, from: (i32, i32), to: (i32, i32)) -> String {
    let code = format!(
        "local cells = {{}}
        for _, point in navigation.path(at{from:?}, at{to:?}) or {{}} do table.insert(cells, `{{point.x // 1}},{{-point.y // 1}}`) end
        print(table.concat(cells, ' '))"
    );
    play.eval(&lua(&code));
    play.clean().printed().concat()
}

#[test]
fn a_path_goes_round_walls_without_cutting_corners_and_follows_changes() {
    let pack = level("[layers.main]\nrows = ['.#..', '.#..', '....']");
    let mut play = pack.play();
    assert_eq!(path(&mut play, (0, 0), (2, 0)), "0,0 0,2 2,2 2,0 2,0");
    play.eval(&lua("tilemaps.set_tile(level, at(1, 2), '#')"));
    assert_eq!([(2, 0), (1, 1), (9, 9)].map(|goal| path(&mut play, (0, 0), goal)), [""; 3]);
    play.eval(&lua("tilemaps.set_tile(level, at(1, 0), nil)"));
    assert_eq!(path(&mut play, (0, 0), (3, 1)), "0,0 2,0 3,1 3,1");
}

fn tiled(orientation: &str, cells: &str, objects: &str) -> Pack {
    let map = format!(
        r#"<map orientation="{orientation}" staggeraxis="y" staggerindex="odd" hexsidelength="4" width="3" height="3" tilewidth="8" tileheight="8">
        <properties><property name="pixels_per_metre" type="float" value="8"/></properties>
        <tileset firstgid="1" name="t" tilewidth="8" tileheight="8"><image source="../numbered.png"/></tileset>
        <layer name="walls" width="3" height="3"><properties><property name="solid" type="bool" value="true"/></properties>
        <data encoding="csv">{cells}</data></layer>{objects}</map>"#
    );
    flat("entities.level.tilemap.map = 'm'", &[("maps/m.tmx", &map)])
}

#[test]
fn a_tiled_map_takes_numbers_and_keeps_its_solid_objects() {
    let rock = r#"<objectgroup name="things"><object id="1" x="8" y="8" width="8" height="8">
        <properties><property name="solid" type="bool" value="true"/></properties></object></objectgroup>"#;
    let pack = tiled("orthogonal", "0,1,0,0,0,0,0,0,0", rock);
    let (mut play, fixture) = (pack.play(), &mut RenderFixture::new(256, 256));
    play.eval(&lua("tilemaps.set_rows(level, at(1, 0), { { 0, 4 } })"));
    assert_eq!(frames(&play, fixture, [(1, 0), (2, 0)]), [None, Some(3)]);
    assert_near(
        play.number("physics.raycast(vector.create(1.5, 5, 0), vector.create(1.5, -20, 0)).distance") as f32,
        6.0,
        0.01,
    );
    assert_eq!(path(&mut play, (0, 1), (2, 1)), "0,1 0,2 2,2 2,1 2,1");
    for (call, parts) in [
        ("set_tile(level, at(0, 0), 999)", &["tile", "tilesets", "999"][..]),
        ("set_tile(level, at(0, 0), 1, 'things')", &["layer", "no layer of tiles"]),
        ("set_rows(level, at(0, 0), { { 1, '#' } })", &["row 1, column 2"]),
        ("fill(level, at(0, 0), at(9000, 9000), 1)", &["at most 4194304 cells"]),
        ("set_tile(level, at(1000000, 0), 1)", &["65536 cells from"]),
    ] {
        assert_says(&play.error_of(&lua(&format!("tilemaps.{call}"))), parts);
    }
    assert_eq!(play.eval(&lua("return tilemaps.tile_at(level, at(0, 0))")), "nil");
}

#[test]
fn a_wall_stops_a_path_on_every_grid_until_it_has_a_gap() {
    for orientation in ["isometric", "staggered", "hexagonal"] {
        let pack = tiled(orientation, "0,0,0,1,1,1,0,0,0", "");
        let mut play = pack.play();
        let is_open = lua("return navigation.path(at(1, 0), at(1, 2)) ~= nil");
        assert_eq!(play.eval(&is_open), "false", "{orientation}");
        play.eval(&lua("tilemaps.set_tile(level, at(1, 1), nil)"));
        assert_eq!(play.clean().eval(&is_open), "true", "{orientation}");
    }
}
