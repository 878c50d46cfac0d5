//! Painting a tile map.

use glam::Vec2;

use crate::common::{Pack, assert_says};
use crate::editor::driver::{EYE, EditorDriver, MAIN, on_screen, read};

const MAP: &str = "maps/level.toml";
const LEVEL: &str = "# The first level.
sheet = 'tiles'

[legend]
'#' = { frame = 0, solid = true } # rock

[layers.main]
rows = '''
.....
.....
#####
''' # a floor
";

fn pack(map: &str) -> Pack {
    let scene = format!("{EYE}\n[entities.level]\ntilemap.map = 'level'\n");
    let pack =
        Pack::new(&[(MAIN, &scene), (MAP, map), ("sprites/tiles.toml", "image = 'tiles.png'\ngrid.size = [32, 32]")]);
    image::RgbaImage::from_pixel(256, 32, image::Rgba([200; 4])).save(pack.root().join("sprites/tiles.png")).unwrap();
    pack
}

fn cell(column: u8, row: u8) -> Vec2 {
    on_screen(f32::from(column) + 0.5, -f32::from(row) - 0.5)
}

/// The map's text after some work, which undo must take back.
#[track_caller]
fn painted(map: &str, steps: usize, work: impl FnOnce(&mut EditorDriver)) -> String {
    let pack = pack(map);
    let mut driver = EditorDriver::on(&pack);
    work(driver.face_the_front().select("level"));
    driver.save();
    let after = read(&pack, MAP);
    (0..steps).for_each(|_| _ = driver.press("ctrl+z"));
    driver.save();
    assert_eq!(read(&pack, MAP), map);
    after
}

fn with_rows(rows: &str) -> String {
    LEVEL.replace(".....\n.....\n#####\n", rows)
}

#[test]
fn each_tool_changes_its_cells_and_nothing_else_in_the_file() {
    let with = |tool: &str, from, to| painted(LEVEL, 1, |driver| _ = driver.click(&[tool]).drag(from, to));
    assert_eq!(with("Paint", cell(0, 0), cell(3, 0)), with_rows("####.\n.....\n#####\n"));
    assert_eq!(with("Rectangle", cell(4, 1), cell(3, 0)), with_rows("...##\n...##\n#####\n"));
    assert_eq!(with("Fill", cell(1, 1), cell(1, 1)), with_rows("#####\n#####\n#####\n"));
    assert_eq!(with("Erase", cell(1, 2), cell(2, 2)), with_rows(".....\n.....\n#..##\n"));
    assert_eq!(with("Paint", cell(6, 3), cell(6, 3)), with_rows(".....\n.....\n#####\n......#\n"));
}

#[test]
fn rows_keep_the_form_and_the_line_endings_that_they_were_written_in() {
    let listed = LEVEL.replace("'''\n.....\n.....\n#####\n'''", "[\n  '     ', # sky\n  '#####',\n]");
    for (map, old, new) in [(listed, "'     '", "' #   '"), (LEVEL.replace('\n', "\r\n"), ".....", ".#...")] {
        assert_eq!(painted(&map, 1, |it| _ = it.click(&["Paint"]).click_at(cell(1, 0))), map.replacen(old, new, 1));
    }
}

#[test]
fn a_frame_from_the_palette_joins_the_legend_and_goes_on_a_new_layer() {
    let after = painted(LEVEL, 3, |driver| {
        driver.click(&["New"]).enter("plants").click(&["5"]).click_at(cell(2, 1)).click(&["solid"]);
    });
    assert_says(
        &after,
        &["# rock\na = { frame = 5, solid = true }\n", "[layers.plants]\nrows = '''\n.....\n..a..\n.....\n'''"],
    );
}

#[test]
fn a_new_map_is_painted_and_a_running_game_gets_the_tiles() {
    let pack = pack(LEVEL);
    let mut driver = EditorDriver::on(&pack);
    driver.click(&["Add", "Tile map", "tiles"]).press("f6").wait(0.1).press("f6");
    driver.click(&["Fill", "7"]).click_at(on_screen(0.0, 0.0)).save();
    assert_eq!(read(&pack, "maps/main.toml").matches(&"#".repeat(24)).count(), 16);
    assert_eq!(driver.game.evaluate("tilemaps.tile_at(world.find('map'), vector.zero)").unwrap(), "\"#\"");
}

#[test]
fn a_mod_gets_only_the_layer_that_was_painted() {
    let pack = pack(LEVEL);
    let (folder, mut options) = (pack.beside("walls"), pack.options());
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("pack.toml"), "name = 'walls'\nversion = '1.0.0'\nformat = 1\n").unwrap();
    options.layout.mods.push(folder.clone());
    EditorDriver::with(options).face_the_front().select("level").click(&["Paint"]).click_at(cell(1, 1)).save();
    assert_eq!(read(&pack, MAP), LEVEL);
    let own = std::fs::read_to_string(folder.join(MAP)).unwrap();
    assert_eq!(own, "[layers.main]\nrows = '''\n.....\n.#...\n#####\n'''\n");
}
