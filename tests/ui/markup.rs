//! Tags in a text, the values that go into it, and the typewriter.

use glam::UVec2;
use tallow::game::capture;
use tallow::input::{Change, Input};
use tallow::render::Renderer;

use crate::common::{Play, assert_says, check};
use crate::render::fixture::png;
use crate::ui::driver::{UiDriver, stage};

const WORDS: &str = "eye.camera = {}\nwords.widget = { markup = true, text_size = 200, text_color = '#ffffff' }";

fn says(play: &mut Play, keys: &str) -> String {
    play.eval(&format!(
        "local it = world.find('words') for key, value in {{ {keys} }} do it.widget[key] = value end print(ui.text(it))"
    ));
    play.printed().pop().unwrap()
}

/// How many pixels are red, green and white.
fn colors(play: &mut Play, renderer: &mut Renderer, keys: &str) -> [usize; 3] {
    says(play, keys);
    let picture = capture(&play.game, renderer, UVec2::new(240, 180));
    let count =
        |color: [bool; 3]| picture.pixels().filter(|it| it.0.map(|channel| channel > 180)[..3] == color).count();
    [[true, false, false], [false, true, false], [true; 3]].map(count)
}

#[test]
fn tags_colour_thicken_underline_and_put_icons_in_the_line() {
    let pack = stage(WORDS);
    pack.write("coin.png", png(8, 8, |_, _| [0, 255, 0, 255]));
    let (mut play, mut renderer) = (pack.play(), Renderer::headless().unwrap());
    let mut colors = |keys: &str| colors(&mut play, &mut renderer, keys);
    let [_, _, plain] = colors("text = 'H'");
    assert!(plain > 100);
    let [red, _, white] = colors("text = '[COLOR=#ff0000]H[/color]H'");
    assert!(red.abs_diff(plain) < 20 && white.abs_diff(plain) < 20, "{red} {white} {plain}");
    assert!(colors("text = '[b]H[/b]'")[2] > plain * 3 / 2);
    assert!(colors("text = '[u]H[/u]'")[2] > plain + 60);
    assert!(colors("text = '[size=0.5]H'")[2] < plain / 3);
    let [_, green, white] = colors("text = 'H[icon=coin.png]H'");
    assert_eq!((green, white), (55 * 55, 2 * plain));
    assert_eq!(colors("reveal = 0.34"), [0, 0, plain]);
    assert_eq!(colors("reveal = 0.67"), [0, 55 * 55, plain]);
    play.clean();
}

#[test]
fn a_typed_name_stays_text() {
    let pack = stage(&format!("{WORDS}\nname.widget = {{ kind = 'field', markup = true, offset = [0, 400] }}"));
    pack.write("languages/en.ftl", "hello = Hello, [b]{ $name }[/b]!");
    let mut play = pack.play();
    let name = "[size=4]{gold}[[/b][icon=x]{ $name }";
    play.click("name").input(Change::Text(name.to_owned()).into());
    let values = "values = { name = world.find('name').widget.text, gold = 3 }";
    assert_eq!(says(&mut play, &format!("message = 'hello', {values}")), format!("Hello, {name}!"));
    assert_eq!(says(&mut play, "text = '[b]{name}[/b] has {gold} {other}'"), format!("{name} has 3 {{other}}"));
    let joined = "values = { name = 'x' }, text = '[i]' .. ui.escape('[b]]x[[') .. '[/i]'";
    assert_eq!(says(&mut play, joined), "[b]]x[[");
    assert_eq!(says(&mut play, "markup = false, text = '[b]x[[/b]'"), "[b]x[[/b]");
    play.clean();
}

#[test]
fn a_key_follows_the_binding_the_keyboard_and_the_device() {
    let mut play = stage(WORDS).play();
    assert_eq!(says(&mut play, "text = '[key=jump]'").trim(), "Space");
    let before = play.area("words").1.x;
    play.eval("settings.change({ bindings = { jump = { 'w', 'pad_b' } } })");
    assert_eq!(says(play.ticks(2), "").trim(), "W");
    assert!(play.area("words").1.x < before);
    play.input(Change::Labels([("w".to_owned(), "Z".to_owned())].into()).into());
    assert_eq!(says(&mut play, "").trim(), "Z");
    assert_eq!(says(play.input(Input::press("pad_x")), "").trim(), "Pad B");
    assert_eq!(says(play.input(Input::press("k")).clean(), "").trim(), "Z");
}

#[test]
fn a_tag_at_fault_shows_as_it_is_and_is_named() {
    for (tag, cause) in [
        ("[color=red]", "#rrggbb"),
        ("[size=90]", "0.25"),
        ("[icon=../coin.png]", "inside the pack"),
        ("[key=jmup]", "jump"),
        ("[/b]", "no [b] is open"),
    ] {
        let pack = stage(&format!("words.widget = {{ markup = true, text = '[E] {tag}' }}"));
        let warning = check(&pack.layout()).unwrap().diagnostics[0].to_string();
        assert_says(&warning, &["main.toml:2", tag, cause]);
        let mut play = pack.play();
        play.area("words");
        assert_eq!(says(play.one_diagnostic(&[tag, cause]), ""), format!("[E] {tag}"));
    }
}

#[test]
fn the_typewriter_counts_letters_goes_on_after_a_load_and_can_be_skipped() {
    let pack = stage("words.widget = { markup = true, text = '[b]ab[/b]cde\u{301}f', reveal = 0, reveal_speed = 30 }");
    let mut play = pack.play();
    let size = play.area("words").1;
    assert!((play.ticks(6).number("world.find('words').widget.reveal") - 0.5).abs() < 1e-5);
    play.game.save("half").unwrap();
    assert!(play.ticks(5).printed().is_empty());
    assert_eq!(play.ticks(9).printed(), ["revealed\twords\tnil"]);
    assert_eq!(play.area("words").1, size);

    play.game.load("half").unwrap();
    assert!(play.ticks(2).printed().is_empty());
    play.eval("world.find('words').widget.reveal = 1");
    assert_eq!(play.ticks(3).clean().printed(), ["revealed\twords\tnil"]);
}

#[test]
fn any_mixture_of_tags_and_scripts_is_set_and_cut() {
    let pack = stage(
        "words.widget = { markup = true, size = [90, 0] }
        button.widget = { markup = true, kind = 'button', size = [120, 0] }
        name.widget = { kind = 'field', offset = [0, 400] }",
    );
    pack.write("a.png", png(2, 1, |_, _| [255; 4]));
    let mut play = pack.play();
    let mut renderer = Renderer::headless().unwrap();
    play.eval(
        r#"parts = { "[b]", "[/b]", "[icon=a.png]", "[key=jump]", "[size=2]", "[u]", "[", "]", "\n", "\r", " ", "\t", "fi", "e",
        "\u{301}", "\u{ad}", "\u{fffc}", "\u{202e}", "\u{2069}", "\u{200d}", "\u{2028}", "\u{85}", "ب", "क्", "語", "😀", "1" }"#,
    );
    for _ in 0..80 {
        play.eval(
            "local text = '' for _ = 1, math.random(14) do text ..= parts[math.random(#parts)] end
            for _, it in world.query('widget') do it.widget.text = text end",
        );
        play.click("name").tap(&["left"]);
        capture(&play.game, &mut renderer, UVec2::new(48, 36));
        assert!(play.area("words").1.is_finite());
    }
}
