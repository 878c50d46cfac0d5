//! How Tiled's layers, objects and texts are drawn, and what is said of the rest of a file.

use base64::Engine;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::common::{Pack, assert_says};
use crate::fx::lab::{BLACK, BLUE, GREEN, RED, RenderFixture, Shot, WHITE, assert_color, flat, png};

const DARK: [u8; 4] = [51, 102, 204, 255];
const LIGHT: [u8; 4] = [153, 77, 230, 255];

/// Two cells of 16 pixels. The tiles are white, `DARK` and `LIGHT`.
fn map(keys: &str, body: &str) -> Pack {
    let text = format!(
        "<map orientation='orthogonal' width='2' height='1' tilewidth='16' tileheight='16' {keys}>\n\
         <tileset firstgid='1' name='t' tilewidth='16' tileheight='16'><image source='t.png'/></tileset>\n{body}</map>"
    );
    let pack = flat("entities.level.tilemap.map = 'm'", &[("maps/m.tmx", &text.replace('\'', "\""))]);
    pack.write("maps/t.png", png(48, 16, |x, _| [WHITE, DARK, LIGHT][x as usize / 16]));
    pack
}

fn layer(keys: &str, cells: &str) -> String {
    format!("<layer {keys} width='2' height='1'><data encoding='csv'>{cells}</data></layer>")
}

fn shoot(pack: &Pack) -> Shot {
    RenderFixture::new(256, 128).shoot(pack.play().clean())
}

#[test]
fn each_blend_mode_follows_its_formula() {
    let mut fixture = RenderFixture::new(64, 64);
    for (mode, [red, green, blue]) in [
        ("normal", [153, 77, 230]),
        ("add", [204, 179, 255]),
        ("multiply", [31, 31, 184]),
        ("screen", [173, 148, 250]),
        ("overlay", [61, 62, 245]),
        ("darken", [51, 77, 204]),
        ("lighten", [153, 102, 230]),
        ("color-dodge", [128, 146, 255]),
        ("color-burn", [0, 0, 198]),
        ("hard-light", [92, 62, 245]),
        ("soft-light", [64, 78, 223]),
        ("difference", [102, 25, 26]),
        ("exclusion", [143, 117, 66]),
    ] {
        let layers = layer("", "2,2") + &layer(&format!("mode='{mode}'"), "3,0");
        let half = layer(&format!("mode='{mode}' opacity='0.5'"), "0,3");
        let shot = fixture.shoot(map("", &(layers + &half)).play().clean());
        assert_color(shot.at(8, -8), [red, green, blue, 255]);
        assert_color(shot.at(24, -8), [red.midpoint(51), green.midpoint(102), blue.midpoint(204), 255]);
    }
    let lamps = "<objectgroup mode='add'><object gid='2' y='16'/><object gid='2' x='8' y='16'/></objectgroup>";
    assert_color(fixture.shoot(map("", lamps).play().clean()).at(12, -8), [102, 204, 255, 255]);
    map("", &layer("mode='glow'", "1,1")).play().one_diagnostic(&["m.tmx", "mode", "glow"]);
}

#[test]
fn an_objects_opacity_multiplies_its_layers() {
    let objects = "<object gid='1' y='16' opacity='0.4'/><object gid='1' x='16' y='16'/></objectgroup>";
    for (layer, faint, full) in [(1.0, 102, 255), (0.5, 51, 128)] {
        let shot = shoot(&map("", &format!("<objectgroup opacity='{layer}'>{objects}")));
        assert_color(shot.at(8, -8), [faint, faint, faint, 255]);
        assert_color(shot.at(24, -8), [full, full, full, 255]);
    }
}

#[test]
fn a_fitted_tile_keeps_its_shape_in_the_middle_of_its_room() {
    let set =
        "<tileset firstgid='9' tilewidth='32' tileheight='16' tilerendersize='grid' fillmode='preserve-aspect-fit'>
        <tileoffset x='4'/><image source='t.png'/></tileset>";
    assert_eq!(shoot(&map("", &(set.to_owned() + &layer("", "9,0")))).bounds(), [130, 68, 16, 8]);
    let object = "<objectgroup><object gid='9' y='16' width='64' height='16'/></objectgroup>";
    assert_eq!(shoot(&map("", &(set.to_owned() + object))).bounds(), [148, 64, 32, 16]);
}

#[test]
fn the_background_colour_lies_behind_everything() {
    let pack = map("backgroundcolor='#00ff00'", &layer("", "1,0"));
    let shot = shoot(&pack);
    assert_eq!([shot.at(8, -8), shot.at(24, -8), shot.at(40, -8)], [WHITE, GREEN, BLACK]);
    pack.write("sprites/far.png", png(2, 2, |_, _| RED));
    pack.edit(
        "scenes/main.toml",
        "background = {}",
        "entities.far = { position = [0.75, -0.25, -5], sprite.sheet = 'far' }",
    );
    let shot = shoot(&pack);
    assert_eq!([shot.at(24, -8), shot.at(40, -8)], [RED, GREEN]);
    assert_color(shoot(&map("backgroundcolor='#80ff0000'", "")).at(8, -8), [128, 0, 0, 255]);
}

#[test]
fn a_repeating_image_has_no_end() {
    let pack = map("", "<imagelayer offsetx='4' repeatx='1'><image source='../quarters.png'/></imagelayer>");
    let (mut play, mut fixture) = (pack.play(), RenderFixture::new(256, 128));
    let first = fixture.shoot(play.clean());
    assert_eq!((first.bounds(), first.quarters_at(-4, -8)), ([0, 64, 256, 16], [RED, GREEN, BLUE, WHITE]));
    for x in [1000, -1000] {
        play.eval(&format!("world.find('eye').position = vector.create({x}, 0, 10)"));
        assert!(fixture.shoot(play.ticks(2)) == first, "at {x}");
    }
    pack.edit("maps/m.tmx", "repeatx", "repeaty=\"1\" repeatx");
    pack.edit("scenes/main.toml", "orthographic = true, pixels_per_metre = 32", "fov = 60");
    assert!(fixture.shoot(pack.play().clean()).0.pixels().all(|pixel| pixel.0 != BLACK));
}

#[test]
fn a_text_is_drawn_in_its_box_and_in_its_layer() {
    let text = |keys: &str, words: &str| {
        format!(
            "<objectgroup><object id='1' width='100' height='60'><text color='#ff0000' {keys}>{words}</text></object></objectgroup>"
        )
    };
    let bounds = |keys: &str, words: &str| shoot(&map("", &text(keys, words))).bounds();
    let [left, top, width, height] = bounds("", "HH");
    assert!(
        (128..131).contains(&left) && (66..70).contains(&top) && (10..14).contains(&height),
        "{left} {top} {height}"
    );
    let [far_left, far_top, ..] = bounds("halign='right' valign='bottom'", "HH");
    assert!((225..=228).contains(&(far_left + width)) && far_top == top + 40, "{far_left} {far_top}");
    assert!(bounds("pixelsize='32'", "HH")[3] >= 2 * height - 2);
    assert!(bounds("underline='1'", "HH")[3] > height && bounds("italic='1'", "HH")[2] > width);
    assert!(bounds("wrap='1'", "HHHHH HHHHH")[3] > 2 * height && bounds("", "HHHHH HHHHH HHHHH")[2] <= 100);
    // Nine of these letters fit in a line, and the rest of the word goes on below.
    let broken = bounds("wrap='1'", &"H".repeat(20));
    assert_eq!(broken, bounds("", "HHHHHHHHH\nHHHHHHHHH\nHH"));
    assert_eq!(bounds("wrap='1'", &format!("H {} H", "H".repeat(13))), bounds("", "H\nHHHHHHHHH\nHHHH H"));
    assert_eq!(bounds("", "H&#72;"), [left, top, width, height]);

    let is_red = |shot: Shot| shot.0.pixels().any(|pixel| pixel.0 == RED);
    assert!(is_red(shoot(&map("", &(layer("", "1,1") + &text("bold='1'", "HH"))))));
    assert!(!is_red(shoot(&map("", &(text("bold='1'", "HH") + &layer("", "1,1"))))));
    map("", &text("fontfamily='Rare'", "HH")).play().one_diagnostic(&["m.tmx:3", "no pack has fonts/Rare.ttf"]);
}

#[test]
fn zstd_is_read_as_far_as_the_layers_size() {
    let packed = |bytes: &[u8]| {
        let text = base64::prelude::BASE64_STANDARD.encode(compress_to_vec(bytes, CompressionLevel::Fastest));
        map(
            "",
            &format!("<layer width='2' height='1'><data encoding='base64' compression='zstd'>{text}</data></layer>"),
        )
    };
    let shot = shoot(&packed(&[3, 0, 0, 0, 1, 0, 0, 0]));
    assert_eq!([shot.at(8, -8), shot.at(24, -8)], [LIGHT, WHITE]);
    packed(&vec![0; 1 << 20]).play().one_diagnostic(&["unpacks to more than its 2 cells"]);
}

#[test]
fn things_of_one_name_are_all_reached_or_warned_of() {
    let at = |layer: &str| format!("tilemaps.tile_at(world.find('level'), vector.create(0.1, -0.1, 0), '{layer}')");
    let grouped = format!("{}<group name='roof'>{}</group>", layer("name='a'", "1,0"), layer("name='a'", "2,0"));
    let mut play = map("", &grouped).play();
    assert_eq!([play.number(&at("/a")), play.number(&at("roof/a"))], [1.0, 2.0]);
    assert_eq!(play.clean().number(&at("a")), 2.0);
    play.ticks(1).one_diagnostic(&["\"/roof/a\" or \"/a\""]);

    let twin = |n: u32| {
        format!(
            "<object id='7' name='twin' type='twin'><properties><property name='n' type='int' value='{n}'/></properties></object>"
        )
    };
    let pack = map("", &format!("<objectgroup>{}{}</objectgroup>", twin(1), twin(2)));
    let mut play = pack.play();
    pack.edit("maps/m.tmx", "value=\"2\"", "value=\"3\"");
    let numbers =
        "local sum = 0; for _, it in world.query('#twin') do sum += tilemaps.object(it).properties.n end; return sum";
    assert_eq!(play.reload().clean().number(numbers), 4.0);

    let twice = |a: &str, b: &str| {
        format!(
            "<objectgroup><properties><property name='{a}' type='bool' value='true'/><property name='{b}' type='bool' value='false'/></properties></objectgroup>"
        )
    };
    for (body, said) in [
        (layer("name='a'", "1,0") + &layer("name='a'", "2,0"), "the layer \"a\": two layers have this name"),
        (twice("open", "open"), "the property \"open\" is given twice"),
        (twice("Solid", "solid"), "the property \"solid\" is given twice"),
        (
            "<tileset firstgid='1' name='u' tilewidth='16' tileheight='16'><image source='t.png'/></tileset>"
                .to_owned(),
            "the tileset \"t\": it has the firstgid of \"u\"",
        ),
        (layer("opacity='1' opacity='0'", "1,0"), "duplicated attribute"),
    ] {
        map("", &body).play().one_diagnostic(&["m.tmx", said]);
    }
}

#[test]
fn an_objects_own_class_and_properties_override_its_templates() {
    let solid = |name: &str, value: bool| {
        format!("<properties><property name='{name}' type='bool' value='{value}'/></properties>")
    };
    let pack = map(
        "",
        &format!(
            "<objectgroup><object id='1' template='o.tx' type='own'>{}</object></objectgroup>",
            solid("solid", false)
        ),
    );
    pack.write(
        "maps/o.tx",
        format!("<template><object class='base' width='8' height='8'>{}</object></template>", solid("Solid", true)),
    );
    assert_eq!(pack.play().clean().eval("#world.query('#own') == 1 and world.find('ground') == nil"), "true");
    pack.edit(
        "maps/m.tmx",
        "name=\"solid\" type=\"bool\" value=\"false\"",
        "name=\"one_way\" type=\"bool\" value=\"true\"",
    );
    assert_eq!(pack.play().clean().eval("world.find('ledges') ~= nil and world.find('ground') == nil"), "true");
}

#[test]
fn a_misspelt_property_is_named_and_another_programs_is_not() {
    let body = "<objectgroup><properties>\n<property name='soild' type='bool' value='true'/>
        <property name='music' value='calm'/></properties></objectgroup>";
    let said = map("", body).tallow("check", &[]).stderr;
    assert_says(&said, &["m.tmx", "\"soild\" is ignored; did you mean \"solid\"?"]);
    assert!(!said.contains("\"music\" is"), "{said}");
}

#[test]
fn check_names_what_is_ignored() {
    let body = "<group mode='add'/>\n<objectgroup><object id='1'><star/></object></objectgroup>";
    let output = map("wobble='2'", body).command("check", &[]).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_says(
        &said,
        &["m.tmx:1", "`wobble` is ignored in this map", "`mode` of a group", "m.tmx:4", "`star` is ignored"],
    );
}
