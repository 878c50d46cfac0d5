//! Normal maps on sprites and tiles, and the shadows that they cast.

use crate::common::{Pack, Play};
use crate::fx::lab::{CLEAR, RenderFixture, Shot, WHITE, flat, png};
use crate::fx::tile_edits::lua;

const DARK: &str = "ambient.brightness = 0\nquality.antialias = false\n";
const LAMP: &str = "entities.lamp = { position = [-3, 0, 0], light = { brightness = 0.5, range = 30, attenuation = [1, 0, 0], shadows = true } }\n";

fn brightness(shot: &Shot, x: f32, y: f32) -> u8 {
    shot.at((x * 32.0) as i32, (y * 32.0) as i32)[1]
}

fn shoot(play: &mut Play) -> Shot {
    let shot = RenderFixture::new(256, 128).shoot(play);
    play.clean();
    shot
}

/// A white floor under a lamp at its left. The sheet `post` is a metre wide, and its frame 1 has a gap across it.
fn room(entities: &str) -> Pack {
    let floor =
        "entities.floor = { position = [0, 0, -0.1], scale = [9, 9, 1], sprite = { sheet = 'white', lit = true } }\n";
    let files = [("sprites/post.toml", "image = 'post.png'\ngrid.size = [32, 32]")];
    let pack = flat(&format!("{DARK}{LAMP}{floor}{entities}"), &files);
    pack.write("sprites/white.png", png(32, 32, |_, _| WHITE));
    pack.write("post.png", png(64, 32, |x, y| if x >= 32 && (8..24).contains(&y) { CLEAR } else { WHITE }));
    pack
}

const POST: &str = "entities.post = { position = [-1, 0, 0], sprite = { sheet = 'post', frame = 0, lit = true, cast_shadows = true } }";

#[test]
fn a_sprite_casts_the_shadow_of_its_frame_which_softens_with_distance() {
    let pack = room(POST);
    let mut play = pack.play();
    let shot = shoot(&mut play);
    let lit = brightness(&shot, -2.0, 1.5);
    assert!(lit > 150 && brightness(&shot, 1.0, 0.0) < 5);
    assert!(brightness(&shot, -0.6, 0.0).abs_diff(lit) < 4, "it is not in its own shadow");
    let penumbra = |x: i32| (0..64).filter(|y| (8..lit - 8).contains(&shot.at(x, *y)[1])).count();
    assert!(penumbra(48) > 8 && penumbra(48) > 2 * penumbra(-12), "{} {}", penumbra(48), penumbra(-12));

    play.eval("world.find('post').sprite.frame = 1");
    assert!(brightness(&shoot(&mut play), 1.0, 0.0) > 150, "light comes through the gap");
    pack.edit("sprites/post.toml", "grid", "shadow_box = [8, 8, 16, 16]\ngrid");
    assert!(brightness(&shoot(play.reload()), 1.0, 0.0) < 5);
    for undo in ["world.find('post').sprite.cast_shadows = false", "world.find('lamp').light.shadows = false"] {
        let mut play = pack.play();
        play.eval(undo);
        assert!(brightness(&shoot(&mut play), 1.0, 0.0) > 150, "{undo}");
    }
}

#[test]
fn a_sprite_does_not_hide_the_light_that_it_carries() {
    let pack = room(POST);
    pack.edit("scenes/main.toml", "position = [-3, 0, 0]", "parent = 'post', position = [-2, 0, 0]");
    assert!(brightness(&shoot(&mut pack.play()), 1.0, 0.0) > 150);
}

#[test]
fn solid_tiles_cast_shadows_that_follow_digging_and_rewinding() {
    let pack =
        room("entities.level = { position = [-1, 1.5, 0], tilemap = { map = 'm', lit = true, cast_shadows = true } }");
    let map = "sheet = 'white'\nlegend.'#' = { frame = 0, solid = true }
        legend.'~' = { frame = 0, solid = true, cast_shadows = false }\nlayers.main.rows = ['#', '#', '#']";
    pack.write("maps/m.toml", map);
    let mut play = pack.play();
    let shot = shoot(play.ticks(1));
    let [face, inside, behind] = [-0.95, -0.4, 0.1].map(|x| brightness(&shot, x, 0.0));
    assert!(face > 150 && (20..face - 20).contains(&inside) && behind < 5, "{face} {inside} {behind}");
    let before = play.tick();
    for tile in ["nil", "'~'"] {
        play.ticks(1).eval(&lua(&format!("tilemaps.set_tile(level, at(0, 1), {tile})")));
        assert!(brightness(&shoot(&mut play), 2.0, 0.0) > 150, "{tile}");
    }
    play.game.seek(before);
    assert!(brightness(&shoot(&mut play), 2.0, 0.0) < 5);
}

/// From the top: a quarter that faces left, one that faces right, one that faces up and one that is flat.
fn normals() -> Vec<u8> {
    png(32, 32, |_, y| {
        [[37, 128, 218, 255], [218, 128, 218, 255], [128, 218, 218, 255], [128, 128, 255, 255]][y as usize / 8]
    })
}

#[test]
fn a_normal_map_turns_with_its_sprite_and_leaves_what_is_flat_as_it_was() {
    let pack = room("entities.it.sprite = { sheet = 'bumpy', lit = true }");
    pack.write("sprites/bumpy.toml", "image = 'white.png'\nnormal_map = 'normals.png'");
    pack.write("sprites/normals.png", normals());
    let mut play = pack.play();
    let quarters = |play: &mut Play| {
        let shot = shoot(play);
        [0.375, 0.125, -0.125, -0.375, -1.0].map(|y| brightness(&shot, 0.0, y))
    };
    let [left, right, _, level, floor] = quarters(&mut play);
    assert!(left > level + 20 && right < level - 60 && level.abs_diff(floor) < 3, "{left} {right} {level} {floor}");
    play.eval("world.find('it').sprite.flip_x = true");
    assert!(quarters(&mut play)[1] > level + 20);
    play.eval("world.find('lamp').position = vector.create(0, 3, 0)");
    assert!(quarters(&mut play)[2] > level + 20, "green is up");

    pack.write("sprites/normals.png", png(8, 8, |_, _| WHITE));
    play.reload().one_diagnostic(&["bumpy.toml:2", "8 by 8", "32 by 32"]);
}

#[test]
fn a_tiled_map_has_a_normal_map_and_casters_by_its_properties() {
    let pack =
        room("entities.level = { position = [-1, 0.5, 0], tilemap = { map = 'm', lit = true, cast_shadows = true } }");
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32">
        <tileset firstgid="1" name="t" tilewidth="32" tileheight="32"><image source="../sprites/white.png"/>
        <properties><property name="normal_map" type="file" value="normals.png"/></properties></tileset>
        <layer name="walls" width="1" height="1"><data encoding="csv">1</data>
        <properties><property name="cast_shadows" type="bool" value="true"/></properties></layer></map>"#;
    pack.write("maps/m.tmx", map);
    pack.write("maps/normals.png", normals());
    let shot = shoot(&mut pack.play());
    assert!(brightness(&shot, -0.9, 0.375) > brightness(&shot, -0.9, 0.125) + 60 && brightness(&shot, 1.0, 0.0) < 5);
}
