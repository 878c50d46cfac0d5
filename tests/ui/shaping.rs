//! Shaping, direction, line breaks and fallback, with Debian's Noto fonts.

use std::fs;

use glam::{UVec2, Vec2};
use tallow::game::capture;
use tallow::render::Renderer;

use crate::common::{Pack, Play, check};
use crate::ui::driver::{UiDriver, stage};

const ARABIC: &str = "truetype/noto/NotoSansArabic-Regular.ttf";
const DEVANAGARI: &str = "truetype/noto/NotoSansDevanagari-Regular.ttf";
const JAPANESE: &str = "opentype/noto/NotoSansCJK-Regular.ttc";

fn with_fonts(entities: &str, fonts: &[&str]) -> Pack {
    let pack = stage(entities);
    for font in fonts {
        let bytes = fs::read(format!("/usr/share/fonts/{font}")).expect("tools/test installs the Noto fonts");
        pack.write(&format!("fonts/{}", font.rsplit('/').next().unwrap()), bytes);
    }
    pack
}

const WORDS: &str = "words.widget = { text_size = 100 }";

/// In hundredths of the type's height.
fn width(play: &mut Play, text: &str) -> f32 {
    play.eval(&format!("world.find('words').widget.text = '{text}'"));
    play.area("words").1.x
}

/// How many lines a text takes in a box of a width.
fn lines(play: &mut Play, text: &str, width: f32) -> f32 {
    play.eval(&format!("world.find('words').widget = {{ text = '{text}', text_size = 100, size = {{ {width}, 0 }} }}"));
    play.area("words").1.y / 125.0
}

#[test]
fn a_font_with_no_table_of_names_is_used() {
    let pack = stage("words.widget = { text_size = 100, font = 'fonts/wick.ttf' }");
    pack.write("fonts/wick.ttf", fs::read(crate::common::in_repository("content/platformer/fonts/wick.ttf")).unwrap());
    let (own, usual) = (width(&mut pack.play(), "Wick"), width(&mut stage(WORDS).play(), "Wick"));
    assert!((own - usual).abs() > 10.0, "{own} {usual}");
}

#[test]
fn japanese_breaks_between_letters_but_not_before_a_full_stop() {
    let mut play = with_fonts(WORDS, &[JAPANESE]).play();
    assert_eq!(width(&mut play, "日本語の文"), 500.0);
    assert_eq!(lines(&mut play, "日本語の文章です", 400.0), 2.0);
    assert_eq!(lines(&mut play, "日本語。日本語。", 300.0), 3.0, "日本 / 語。日 / 本語。");
    assert_eq!(lines(&mut play, "日本。日本。", 250.0), 4.0, "日 / 本。 / 日 / 本。");
    play.clean();
}

#[test]
fn arabic_letters_join_and_devanagari_ones_combine() {
    let mut play = with_fonts(WORDS, &[ARABIC, DEVANAGARI]).play();
    let apart = width(&mut play, "ب\\u{200c}ب\\u{200c}ب");
    assert!((apart - 3.0 * width(&mut play, "ب")).abs() < 0.1);
    assert!(width(&mut play, "ببب") < 0.7 * apart);
    assert!(width(&mut play, "क्ष") < 0.7 * width(&mut play, "कष"));
    play.clean();
}

#[test]
fn invisible_characters_take_no_room_and_steer_the_breaks() {
    let mut play = stage(WORDS).play();
    let plain = width(&mut play, "HHHH");
    for code in ["200b", "200c", "200d", "200e", "2060", "ad", "feff", "fe0f", "202c", "7"] {
        assert_eq!(width(&mut play, &format!("HH\\u{{{code}}}HH")), plain, "{code}");
    }
    for (between, count) in [("\\u{200b}", 2), ("\\u{ad}", 2), ("-", 2), ("\\r\\n", 2), ("\\u{a0}", 1), ("", 1)] {
        assert_eq!(lines(&mut play, &format!("HH{between}HH"), 200.0), count as f32, "{between}");
    }
}

#[test]
fn a_text_that_is_read_from_the_right_starts_there() {
    let words = "eye.camera = {}
        words.widget = { size = [960, 0], text_size = 100, markup = true, text = '[color=#f00]باب[/color] [color=#0f0]12[/color]' }";
    let mut play = with_fonts(words, &[ARABIC]).play();
    let picture = capture(&play.clean().game, &mut Renderer::headless().unwrap(), UVec2::new(240, 180));
    let columns = |color: [bool; 3]| {
        let pixels = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0.map(|it| it > 150)[..3] == color);
        pixels.fold((u32::MAX, 0), |(least, most), (x, ..)| (least.min(x), most.max(x)))
    };
    let (word, number) = (columns([true, false, false]), columns([false, true, false]));
    assert!(word.1 > 232 && number.0 > 140 && number.1 < word.0, "{word:?} {number:?}");
}

#[test]
fn a_field_is_edited_from_the_right_too() {
    let mut play = with_fonts("name.widget = { kind = 'field', size = [400, 0], text = 'سلام' }", &[ARABIC]).play();
    play.point("name", [0.99, 0.5]).tap(&["mouse_left"]);
    assert_eq!(play.eval("world.find('name').widget.caret"), "0");
    play.tap(&["left", "backspace"]);
    assert_eq!(play.eval("world.find('name').widget.text"), "\"لام\"");
    play.point("name", [0.1, 0.5]).tap(&["mouse_left", "backspace"]);
    assert_eq!(play.clean().eval("world.find('name').widget.text"), "\"لا\"");
}

#[test]
fn only_the_packs_fonts_count_and_one_that_a_mod_adds_does_at_once() {
    let pack = stage("words.widget = { text_size = 100, text = 'ببب' }");
    let mut play = pack.play();
    let boxes = play.area("words").1.x;
    assert_eq!(width(&mut play, "\\u{10fffd}\\u{10fffd}\\u{10fffd}"), boxes, "the system has Arabic, and is not asked");
    let warning = check(&pack.layout()).unwrap().diagnostics[0].to_string();
    assert!(warning.contains("main.toml:2") && warning.contains("no font has ب (U+0628)"), "{warning}");

    pack.write("mods/arabic/pack.toml", "name = 'arabic'");
    pack.write("mods/arabic/fonts/any.TTF", fs::read(format!("/usr/share/fonts/{ARABIC}")).unwrap());
    assert_ne!(width(play.reload(), "ببب"), boxes);
    assert!(check(&pack.layout()).unwrap().diagnostics.is_empty());
}

#[test]
fn bold_comes_from_the_familys_own_file() {
    let words = "words.widget = { text_size = 100, markup = true, font = 'fonts/NotoSans-Regular.ttf' }";
    let bold = "truetype/noto/NotoSans-Bold.ttf";
    let mut play = with_fonts(words, &["truetype/noto/NotoSans-Regular.ttf", bold]).play();
    let (regular, tagged) = (width(&mut play, "minimum"), width(&mut play, "[b]minimum[/b]"));
    play.eval("world.find('words').widget.font = 'fonts/NotoSans-Bold.ttf'");
    assert!(tagged > regular && tagged == width(play.clean(), "minimum"), "{regular} {tagged}");
}

#[test]
fn a_damaged_font_never_ends_the_game() {
    let whole = fs::read(format!("/usr/share/fonts/{DEVANAGARI}")).unwrap();
    let pack = stage(
        "words.widget = { font = 'fonts/it.ttf', size = [100, 0], markup = true, text = '[b]क्षत्रिय[/b] हिन्दी में' }",
    );
    pack.write("fonts/it.ttf", &whole);
    let (mut play, mut renderer, mut random) = (pack.play(), Renderer::headless().unwrap(), 1_u64);
    for round in 0..24 {
        let mut bytes = whole.clone();
        for _ in 0..if round % 2 == 0 { 6 } else { 4000 } {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            bytes[(random >> 33) as usize % if round % 2 == 0 { 400 } else { whole.len() }] = (random >> 20) as u8;
        }
        pack.write("fonts/it.ttf", bytes);
        capture(&play.reload().ticks(1).game, &mut renderer, UVec2::new(96, 72));
        assert!(play.area("words").1.cmpgt(Vec2::ZERO).all() && play.area("words").1.is_finite());
    }
}

#[test]
fn thai_breaks_though_it_has_no_spaces() {
    let mut play = with_fonts(WORDS, &["truetype/noto/NotoSansThai-Regular.ttf"]).play();
    assert!(lines(&mut play, "ยินดีต้อนรับนักเดินทาง", 400.0) > 2.0);
}
