//! Translations: plurals, switching in play, reloading, mods, and what `check` says.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says, check};
use crate::ui::driver::UiDriver;

const ENGLISH: &str = "apples = { $count ->\n    [one] one apple\n   *[other] { $count } apples\n}
play = Play\n    .tooltip = Start the game
only-here = Untranslated";
const RUSSIAN: &str = "apples = { $count ->
    [one] { $count } яблоко\n    [few] { $count } яблока\n   *[many] { $count } яблок\n}
play = Играть\n    .tooltip = Начать игру";

fn game() -> Pack {
    let scene = "[entities]
        menu.prefab = 'pause_menu'
        apples.widget = { message = 'apples', values = { count = 22 } }
        play.widget = { kind = 'button', message = 'play', offset = [0, 50] }
        sign.text = { message = 'only-here' }";
    let ear = "return { on_signal = function(_, name, data) if name == 'language_changed' then print(data) end end }";
    Pack::new(&[
        ("scenes/main.toml", scene),
        ("scripts/main.lua", ear),
        ("languages/en.ftl", ENGLISH),
        ("languages/ru.ftl", RUSSIAN),
    ])
}

fn says(play: &mut Play, name: &str) -> String {
    play.eval(&format!("ui.text(world.find('{name}'))")).trim_matches('"').to_owned()
}

fn speak<'a>(play: &'a mut Play, code: &str) -> &'a mut Play {
    play.eval(&format!("settings.change({{ language = '{code}' }})"));
    play.ticks(2)
}

fn findings(pack: &Pack) -> Vec<String> {
    check(&pack.layout()).unwrap().diagnostics.iter().map(ToString::to_string).collect()
}

#[test]
fn a_switch_in_play_reaches_every_text_and_changes_no_hash() {
    let (mut play, mut other) = (game().play(), game().play());
    let width = play.area("play").1.x;
    assert_eq!(says(&mut play, "apples"), "22 apples");
    assert_eq!(speak(&mut play, "RU").printed(), ["ru"]);
    assert_eq!(play.hash(), other.ticks(2).hash());
    assert_eq!(["apples", "play", "sign"].map(|it| says(&mut play, it)), ["22 яблока", "Играть", "Untranslated"]);
    assert!(play.area("play").1.x > width);
    for (count, text) in [(1, "1 яблоко"), (11, "11 яблок"), (21, "21 яблоко")] {
        assert_eq!(play.eval(&format!("ui.translate('apples', {{ count = {count} }})")), format!("\"{text}\""));
    }
    assert_eq!(play.clean().eval("ui.translate('play.tooltip')"), "\"Начать игру\"");
}

#[test]
fn the_language_outlasts_a_load_a_rewind_and_the_session_and_a_replay_has_its_own() {
    let pack = game();
    let replay = pack.beside("it.replay");
    let mut play = Play::open(Options { record: Some(replay.clone()), ..pack.options() });
    play.ticks(2).game.save("english").unwrap();
    speak(&mut play, "ru").game.load("english").unwrap();
    assert_eq!(says(&mut play, "play"), "Играть");
    play.ticks(3).game.close();

    let mut play = pack.play();
    assert_eq!(says(&mut play, "play"), "Играть");
    speak(play.ticks(3), "en").game.seek(1);
    play.game.stop_repeating();
    assert_eq!(says(play.ticks(1), "play"), "Play");

    fs::remove_dir_all(pack.beside("saves")).unwrap();
    let mut again = Play::open(Options { replay: Some(replay), ..pack.options() });
    assert_eq!(says(again.ticks(6).clean(), "play"), "Играть");
}

#[test]
fn the_systems_language_counts_until_the_player_chooses() {
    let pack = game();
    let open = |code: &str| Play::open(Options { system_language: Some(code.to_owned()), ..pack.options() });
    for (system, shown) in [("ru-RU", "ru"), ("de-DE", "en"), ("C", "en")] {
        assert_eq!(open(system).clean().eval("settings.language"), format!("\"{shown}\""));
    }
    speak(&mut open("ru"), "en");
    assert_eq!(open("ru").eval("settings.language"), "\"en\"");
    assert_says(&open("ru").error_of("settings.change({ language = 'de' })"), &["de", "ru"]);
}

#[test]
fn the_standard_menu_offers_the_languages_and_is_translated() {
    let mut play = game().play();
    play.tap(&["escape"]).click("settings");
    assert_eq!(says(&mut play, "back"), "Back");
    play.tap(&["enter", "down", "enter"]).ticks(2);
    assert_eq!(["title", "back", "language"].map(|it| says(&mut play, it)), ["Настройки", "Назад", "Язык"]);
    assert_eq!(play.clean().eval("settings.languages()[2].name"), "\"Русский\"");
}

#[test]
fn the_standard_languages_have_every_message() {
    let pack = Pack::new(
        &["de", "es", "fr", "ru"]
            .map(|code| (format!("languages/{code}.ftl"), ""))
            .each_ref()
            .map(|(a, b)| (a.as_str(), *b)),
    );
    assert_eq!(findings(&pack), [""; 0]);
}

#[test]
fn edits_and_mods_land_at_once_and_a_broken_message_costs_only_itself() {
    let pack = game();
    let mut play = pack.play();
    speak(&mut play, "ru");
    pack.write("languages/ru.ftl", "\u{feff}apples = { $count } шт.\r\n\r\nplay = { Играть\r\nonly-here = Да\r\n");
    play.reload().one_diagnostic(&["languages/ru.ftl:3", "key = text"]);
    assert_eq!(["apples", "play", "sign"].map(|it| says(&mut play, it)), ["22 шт.", "Play", "Да"]);

    pack.write("languages/ru.ftl", RUSSIAN);
    pack.write("mods/more/pack.toml", "name = 'more'");
    pack.write("mods/more/languages/ru.ftl", "play = В бой");
    pack.write("mods/more/Languages/pt_BR.FTL", "language-name = Português\nplay = Jogar");
    play.reload();
    assert_eq!(["apples", "play"].map(|it| says(&mut play, it)), ["22 яблока", "В бой"]);
    assert_eq!(says(speak(&mut play, "pt-br"), "play"), "Jogar");
    fs::remove_dir_all(pack.root().join("mods")).unwrap();
    assert_eq!(says(play.reload().clean(), "play"), "Play");
}

#[test]
fn check_lists_missing_keys_and_glyphs_and_misspelt_names() {
    let pack = game();
    pack.write("languages/ja.ftl", "apples = { $cuont } apples\nplay = 遊ぶ { count }");
    pack.write("languages/german.ftl", "play = Spielen");
    pack.write("scripts/main.lua", "return { start = function()\n print(ui.translate('aples')) end }");
    pack.edit("scenes/main.toml", "'play'", "'paly'");
    let found = findings(&pack);
    for parts in [
        &["languages/ru.ftl", "ru lacks these messages: only-here"][..],
        &["languages/ja.ftl", "ja lacks", "menu-back", "play.tooltip"],
        &["languages/ja.ftl:2", "no font has ぶ (U+3076), 遊 (U+904A)"],
        &["languages/ja.ftl:1", "cuont", "count"],
        &["languages/ja.ftl:2", "message", "count"],
        &["languages/german.ftl", "a language's code"],
        &["scripts/main.lua:2", "aples", "apples"],
        &["scenes/main.toml:4", "paly", "play"],
    ] {
        assert!(found.iter().any(|it| parts.iter().all(|part| it.contains(part))), "{parts:?} in {found:#?}");
    }
    assert_eq!(found.len(), 8, "{found:#?}");
}

#[test]
fn no_file_or_value_panics_or_swells() {
    let laughs: String = (1..9).map(|n| format!("m{n} = {}\n", format!("{{ m{} }}", n - 1).repeat(10))).collect();
    let pack = game();
    let mut play = pack.play();
    for text in [
        format!("it = {}", "{".repeat(100_000)),
        format!("it = {{ {}", "NUMBER(\")\",\n".repeat(1000)),
        format!("m0 = {}\n{laughs}it = {{ m8 }}", "x".repeat(9000)),
        format!("m0 = x\n{laughs}it = {{{{ m8 }}}}"),
        format!("m0 = x\n{laughs}it = {{ 1 ->\n *[one] {{ m8 }}\n}}"),
        "it = { it }".to_owned(),
        "it = { NUMBER($n, minimumFractionDigits: 99999999999999) ->\n [one] a\n *[other] { NUMBER($n) }\n}".to_owned(),
        "it = { $n ->\n [one] \"\\u{D800}\" { \"\\uD800\" }\n *[other] é { $n }\n}\né = {é".to_owned(),
    ] {
        pack.write("languages/en.ftl", text);
        play.reload();
        for number in ["1", "-1e15", "1e-300", "0.1 + 0.2", "0/0", "1/0", "1e300"] {
            let call = format!("#tostring(select(2, pcall(ui.translate, 'it', {{ n = {number} }})))");
            assert!(play.number(&call) < 20_000.0);
        }
    }
}

#[test]
fn tabs_indent_as_spaces_do_and_a_further_line_can_start_with_a_tag() {
    let pack = game();
    pack.write(
        "languages/ru.ftl",
        RUSSIAN.replace("    ", "\t").replace(" = ", "\t= ") + "\nonly-here = А\n\t{\"[\"}b]Б",
    );
    let mut play = pack.play();
    speak(&mut play, "ru").eval("world.find('sign').text.markup = true");
    assert_eq!(says(play.clean(), "apples"), "22 яблока");
    assert_eq!(play.eval("ui.text(world.find('sign')) == 'А\\nБ'"), "true");
}

#[test]
fn a_game_whose_language_is_no_code_is_told_so_at_the_line() {
    for given in ["German", "", "de DE"] {
        let pack = Pack::new(&[("pack.toml", &format!("name = \"test\"\nlanguage = \"{given}\"\n"))]);
        let said = match check(&pack.layout()) {
            Ok(report) => report.diagnostics.iter().map(ToString::to_string).collect(),
            Err(error) => error.to_string(),
        };
        assert_says(&said, &["pack.toml:2", "a language's code", given]);
    }
}
