//! Isometric, staggered, hexagonal and oblique maps: their cells, what is solid in them, and their objects.

use crate::common::Play;
use crate::fx::lab::{BLACK, RenderFixture, assert_near, flat, number_of};

const TILES: &str =
    r#"<tileset firstgid="1" name="t" tilewidth="8" tileheight="8"><image source="../numbered.png"/></tileset>"#;
const SOLID: &str = r#"<properties><property name="solid" type="bool" value="true"/></properties>"#;

/// Three by three cells of 32 by 16 pixels, at a pixel a metre.
fn tmx(grid: &str, body: &str) -> String {
    let scale = r#"<properties><property name="pixels_per_metre" type="int" value="1"/></properties>"#;
    format!("<map orientation={grid} width='3' height='3' tilewidth='32' tileheight='16'>{scale}{body}</map>")
}

fn play(file: &str, text: &str) -> Play {
    let mut play = flat("entities.level.tilemap.map = 'm'", &[(&format!("maps/{file}"), text)]).play();
    play.ticks(1).clean();
    play
}

fn tile_at(play: &mut Play, [x, y]: [f32; 2]) -> u32 {
    play.number(&format!("tilemaps.tile_at(world.find('level'), vector.create({x}, {}, 0)) or 0", -y)) as u32
}

fn is_solid(play: &mut Play, [x, y]: [f32; 2]) -> bool {
    play.eval(&format!("physics.raycast(vector.create({x}, {0}, 5), vector.create({x}, {0}, -5)) ~= nil", -y)) == "true"
}

#[test]
fn a_cell_is_found_and_is_solid_within_its_own_shape() {
    // Each has the map's size, the middle of the cell (1, 1), and a point just inside that cell's lower right edge.
    for (grid, size, middle, edge) in [
        ("'isometric'", [96.0, 48.0], [48.0, 24.0], [7.5, 3.5]),
        ("'staggered' staggeraxis='y' staggerindex='odd'", [112.0, 32.0], [64.0, 16.0], [7.5, 3.5]),
        ("'staggered' staggeraxis='x' staggerindex='even'", [64.0, 56.0], [32.0, 24.0], [7.5, 3.5]),
        ("'hexagonal' hexsidelength='8' staggeraxis='y' staggerindex='even'", [112.0, 40.0], [48.0, 20.0], [7.5, 5.5]),
        ("'hexagonal' hexsidelength='16' staggeraxis='x' staggerindex='odd'", [80.0, 56.0], [40.0, 32.0], [11.5, 3.5]),
        ("'oblique' skewx='8'", [120.0, 48.0], [60.0, 24.0], [15.8, 0.0]),
    ] {
        let layers = format!(
            "{TILES}<layer name='all' width='3' height='3'><data encoding='csv'>1,2,3,4,5,6,7,8,9</data></layer>
            <layer name='wall' width='3' height='3'>{SOLID}<data encoding='csv'>0,0,0,0,12,0,0,0,0</data></layer>"
        );
        let mut play = play("m.tmx", &tmx(grid, &layers));
        assert_eq!(play.vector("tilemaps.size(world.find('level'))").truncate().to_array(), size, "{grid}");
        for (step, is_inside) in [(0.0, true), (1.0, false)] {
            for side in [-1.0, 1.0] {
                let point = [0, 1].map(|axis| middle[axis] + side * (edge[axis] + step));
                let tile = tile_at(&mut play, point);
                assert!(tile > 0 && (tile == 12) == is_inside, "{grid}: tile {tile} at {point:?}");
                assert_eq!(is_solid(&mut play, point), is_inside, "{grid} at {point:?}");
            }
        }
    }
}

#[test]
fn an_infinite_map_in_json_staggers_its_negative_rows_alike() {
    let json = r#"{ "orientation": "hexagonal", "hexsidelength": 4, "staggeraxis": "y", "staggerindex": "odd",
        "infinite": true, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{ "firstgid": 1, "image": "../numbered.png", "tilewidth": 8, "tileheight": 8 }],
        "layers": [{ "type": "tilelayer", "chunks": [{ "x": -2, "y": -2, "width": 2, "height": 2, "data": [1, 2, 3, 4] }] }] }"#;
    let mut play = play("m.tmj", json);
    let shot = RenderFixture::new(64, 64).shoot(&play);
    for (tile, [x, y]) in [(1, [-12, -8]), (2, [-4, -8]), (3, [-8, -2]), (4, [0, -2])] {
        assert_eq!(tile_at(&mut play, [x as f32 / 32.0, y as f32 / 32.0]), tile);
        assert_eq!(number_of(shot.at(x, -y)), Some(tile - 1));
    }
    assert_eq!(shot.at(-14, 2), BLACK);
}

#[test]
fn isometric_objects_lie_on_the_grid_and_outlast_a_save_and_an_edit() {
    let objects = format!(
        "{TILES}<objectgroup><object id='1' name='mark' x='32' y='16'><point/></object>
        <object id='2' name='tree' gid='1' x='16' y='16' width='8' height='8'/>
        <object id='3' name='path' x='0' y='0'><polyline points='0,0 16,0'/></object>
        <object id='4' name='pond' x='16' y='16' width='16' height='16'>{SOLID}</object></objectgroup>"
    );
    let pack = flat("entities.level.tilemap.map = 'm'", &[("maps/m.tmx", &tmx("'isometric'", &objects))]);
    let mut play = pack.play();
    let place =
        |play: &mut Play, name| play.clean().vector(&format!("world.find('{name}').position")).truncate().to_array();
    assert_eq!(place(play.ticks(1), "mark"), [64.0, -24.0]);
    assert_eq!(place(&mut play, "tree"), [48.0, -12.0]);
    assert_eq!(place(&mut play, "pond"), [48.0, -24.0]);
    assert_near(play.number("tilemaps.object(world.find('path')).points[2].y") as f32, -8.0, 1e-4);
    assert_near(play.number("tilemaps.object(world.find('pond')).size.x") as f32, 32.0, 1e-4);
    assert_eq!([[62.0, 24.0], [58.0, 30.0]].map(|point| is_solid(&mut play, point)), [true, false]);

    play.game.save("slot").unwrap();
    let hash = play.ticks(2).hash();
    play.eval("world.find('mark').position = vector.zero");
    play.game.load("slot").unwrap();
    assert_eq!((play.ticks(2).hash(), place(&mut play, "mark")), (hash, [64.0, -24.0]));
    pack.edit("maps/m.tmx", "x='32' y='16'", "x='32' y='32'");
    assert_eq!(place(play.reload().ticks(1), "mark"), [48.0, -32.0]);
}

#[test]
fn the_shapes_of_an_isometric_tileset_are_projected() {
    let body = "<tileset firstgid='1' tilewidth='32' tileheight='24'><grid orientation='isometric' width='32' height='16'/>
        <image source='../numbered.png'/><tile id='0'><objectgroup><object width='8' height='16'/></objectgroup></tile></tileset>
        <layer width='1' height='1'><data encoding='csv'>1</data></layer>";
    // The upper left half of the diamond whose middle is at (48, 8).
    let mut play = play("m.tmx", &tmx("'isometric'", body));
    let points = [[44.0, 6.0], [35.0, 8.0], [52.0, 10.0], [35.0, 0.0]];
    assert_eq!(points.map(|point| is_solid(&mut play, point)), [true, true, false, false]);
}

#[test]
fn a_capsule_has_round_ends_and_straight_sides() {
    let body = format!("<objectgroup>{SOLID}<object id='1' width='60' height='20'><capsule/></object></objectgroup>");
    let mut play = play("m.tmx", &tmx("'orthogonal'", &body));
    let points = [[0.5, 10.0], [11.0, 0.5], [49.0, 19.5], [2.0, 2.0], [58.0, 18.0]];
    assert_eq!(points.map(|point| is_solid(&mut play, point)), [true, true, true, false, false]);
}
