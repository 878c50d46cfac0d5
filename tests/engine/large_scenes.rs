//! A scene is read and built a few entities at a time, and an edit builds only those near it.

use std::cell::Cell;
use std::rc::Rc;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tallow::Registry;
use tallow::game::Options;

use crate::common::{Pack, Play};

const MAIN: &str = "scenes/main.toml";
const OF_MOD: &str = "mods/extra/scenes/main.toml";

const FILES: [(&str, &str); 4] = [
    ("scripts/mark.lua", "return { fields = { v = 0, note = '', grid = {{0}} } }"),
    ("prefabs/post.toml", "tags = ['post']\n[entities.cap]\nposition = [0, 1, 0]"),
    ("prefabs/nothing.toml", "# nothing"),
    ("mods/extra/pack.toml", "name = 'extra'"),
];

/// Each entity as scripts see it, by its names from the top down.
const DESCRIBE: &str = "local lines = {}
    for _, it in world.query() do
        local path, above = it.name, it.parent
        while above do path, above = `{above.name}/{path}`, above.parent end
        local material = it.body and it.body.material
        table.insert(lines, `{path} {it.position} {table.concat(it.tags)} {it.v} {it.note} {material}`)
    end
    if SORTED then table.sort(lines) end
    return table.concat(lines, '; ')";

fn describe(play: &mut Play, is_sorted: bool) -> String {
    play.eval(&DESCRIBE.replace("SORTED", &is_sorted.to_string()))
}

/// The errors with their places. What they suggest may differ.
fn errors(play: &mut Play) -> Vec<String> {
    play.game.flush_log();
    let brief = |it: &tallow::data::Diagnostic| format!("{:?} {}", it.location, it.message.split(';').next().unwrap());
    let mut errors = Vec::from_iter(play.game.log.standing().iter().map(brief));
    errors.sort();
    errors
}

/// One entity in one of the ways to write it under headers.
fn with_header(random: &mut TestRng, name: usize, count: usize) -> String {
    let (number, other) = (random.random_range(0..9), random.random_range(0..count));
    let header = match random.random_range(0..8) {
        0 => format!("  [ \"entities\" . 'e{name}' ] # [entities.no]"),
        1 => format!("[entities.\"\\u0065{name}\"]"),
        _ => format!("[entities.e{name}]"),
    };
    let keys = match random.random_range(0..12) {
        0 => "prefab = 'post'".to_owned(),
        1 if other < name => format!("parent = 'e{other}'"),
        2 => format!("behaviours.mark.note = '''\n[entities.e{other}]\n'''"),
        3 => format!("behaviours.mark.grid = [\n[{number}],\n[2]\n]"),
        4 => format!("[entities.e{name}.entities.part]\nposition = [{number}, 0, 0]"),
        5 => format!("entities = {{ part = {{\n tags = ['t{number}'] }} }}"),
        6 => "body = { kind = 'fixed', material = 'felt' }".to_owned(),
        _ => format!("behaviours.mark.v = {number}"),
    };
    format!("\n# about e{name}\n{header}\nposition = [{name}, {number}, 0]\n{keys}\n")
}

/// A change that may well be a mistake.
fn risky(random: &mut TestRng, count: usize) -> String {
    let [name, other] = [(); 2].map(|()| random.random_range(0..count));
    match random.random_range(0..9) {
        0 => format!("[entities.e{name}]\n"),
        1 => format!("[entities.e{name}.light]\nrange = 'far'\n"),
        2 => format!("[entities.e{name}.light]\nrange = \n"),
        3 => format!("[entities.n{name}]\nparent = 'e{other}/part'\n"),
        4 => format!("[entities.e{name}.entities.more]\nparent = 'e{other}'\n"),
        5 => format!("[entities.l{name}]\nparent = 'l{name}'\n"),
        6 => "[physics.materials.felt]\n".to_owned(),
        _ => format!("[entities.e{name}.light]\nrange = 3\n"),
    }
}

#[test]
fn edits_leave_a_scene_as_reading_it_whole_does_with_the_same_errors_at_the_same_lines() {
    const COUNT: usize = 150;
    for seed in 0..3 {
        let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let opening = "[entities]\nshort = { position = [1, 2, 3] }\nlong.tags = ['a']\nlong.scale = 2\n";
        let mut good = vec![opening.to_owned(), "[physics.materials.felt]\n".to_owned()];
        good.extend((0..COUNT).map(|name| with_header(random, name, COUNT)));
        let (pack, whole) = (Pack::new(&FILES), Pack::new(&FILES));
        pack.write(MAIN, format!("# in blocks\n{}", good.concat()));
        let (mut play, mut of_mod) = (pack.play(), String::new());
        for step in 0..20 {
            let (mut texts, name) = (good.clone(), random.random_range(0..COUNT));
            let at = random.random_range(1..texts.len());
            match random.random_range(0..6) {
                0 => _ = texts.remove(at),
                1 => texts[at] = texts[at].replacen(", 0]", ", 7]", 1),
                2 => of_mod = format!("entities.e{name}.tags = ['modded']\nentities.own{step} = {{}}"),
                3 => texts.insert(at, with_header(random, COUNT + step, COUNT)),
                _ => texts.insert(at, risky(random, COUNT)),
            }
            // A scene with a prefab of its own is built in one piece.
            for (pack, first) in [(&pack, "# in blocks"), (&whole, "prefab = 'nothing'")] {
                let text = format!("{first}\n{}", texts.concat());
                pack.write(MAIN, if seed == 2 { format!("\u{feff}{}", text.replace('\n', "\r\n")) } else { text });
                pack.write(OF_MOD, &of_mod);
            }
            let (mut fresh, mut reference) = (pack.play(), whole.play());
            let expected = errors(&mut reference);
            assert_eq!(errors(&mut fresh), expected, "seed {seed}, step {step}");
            assert_eq!(describe(&mut fresh, false), describe(&mut reference, false), "seed {seed}, step {step}");
            let found = errors(play.reload());
            assert!(found.iter().all(|it| expected.contains(it)), "seed {seed}, step {step}: {found:?} {expected:?}");
            assert_eq!(found.is_empty(), expected.is_empty(), "seed {seed}, step {step}: {expected:?}");
            if expected.is_empty() {
                assert_eq!(describe(&mut play, true), describe(&mut fresh, true), "seed {seed}, step {step}");
                good = texts;
            }
        }
    }
}

#[test]
fn every_spelling_gives_the_same_entities_in_the_same_order() {
    let spellings = [
        "[entities.b]\ntags = ['x']\n[entities.b.entities.c]\n[entities.a]\nposition = [1, 2, 3]",
        "[entities.b]\ntags = ['x']\n[entities.a]\nposition = [1, 2, 3]\n[entities.b.entities.c]",
        "[entities.a.entities]\n[entities.b]\ntags = ['x']\nentities.c = {}\n[entities.a]\nposition = [1, 2, 3]",
        "entities.b.tags = ['x']\nentities.a.position = [1, 2, 3]\nentities.b.entities.c = {}",
        "entities.b.tags = ['x']\n[entities.a]\nposition = [1, 2, 3]\n[entities.b.entities.c]",
        "[entities]\nb = { tags = ['x'], entities.c = {} }\na.position = [1, 2, 3]",
        "[entities.b]\ntags = ['x']\nentities.c = {}\n[entities]\na.position = [1, 2, 3]",
        "entities = { b = { tags = ['x'], entities.c = {} }, a = { position = [1, 2, 3] } }",
    ];
    let described = spellings.map(|text| describe(Pack::new(&[(MAIN, text)]).play().clean(), false));
    assert!(described[0].contains("b/c") && described.iter().all(|it| *it == described[0]), "{described:#?}");
}

#[test]
fn what_is_not_toml_as_a_whole_is_refused_though_each_entity_is() {
    let far = String::from_iter((0..200).map(|index| format!("[entities.e{index}]\n")));
    for (text, line) in [
        (format!("[entities.a]\n{far}[entities.a]\n"), 202),
        (format!("[entities]\n{far}[entities]\n"), 202),
        (format!("entities.a = {{}}\n{far}[entities]\n"), 202),
        (format!("entities = {{}}\n{far}"), 2),
        (format!("[entities]\na = {{}}\n{far}[entities.a.light]\n"), 203),
    ] {
        Pack::new(&[(MAIN, &text)])
            .play()
            .diagnostics()
            .iter()
            .find(|it| it.contains(&format!("main.toml:{line}:")))
            .unwrap();
    }
}

thread_local!(static BUILT: Cell<usize> = const { Cell::new(0) });

#[test]
fn an_edit_builds_only_the_entities_near_it() {
    let entity =
        |index| format!("[entities.e{index}]\nparent = 'top'\nposition = [{index}, 0, 0]\nbody.kind = 'fixed'\n");
    let ends =
        "[entities.top]\nposition = [0, 5, 0]\n[entities.post]\nprefab = 'post'\n[physics]\ngravity = [0, -1, 0]\n";
    let pack = Pack::new(&FILES);
    pack.write(MAIN, String::from_iter((0..2000).map(entity)) + ends);
    pack.write(OF_MOD, "entities.e7.tags = ['one']");
    let mut registry = Registry::standard();
    registry.add_blueprint_check(|parts| {
        BUILT.set(BUILT.get() + if parts.is_scene { parts.entities.len() } else { 0 });
        Vec::new()
    });
    let mut play = Play::open(Options { registry: Rc::new(registry), ..pack.options() });
    assert!(BUILT.take() > 2000);
    for (file, old, new, check) in [
        (MAIN, "[1000, 0, 0]", "[1000, 1, 0]", "world.find('e1000').position.y == 1"),
        (MAIN, "[0, 5, 0]", "[0, 6, 0]", "world.find('top').position.y == 6"),
        (MAIN, "[entities.e500]", "[entities.new]\n[entities.e500]", "world.find('new') ~= nil"),
        (MAIN, "[entities.new]\n", "", "world.find('new') == nil"),
        (MAIN, "[0, -1, 0]", "[0, -2, 0]", "world.scene.physics.gravity.y == -2"),
        (OF_MOD, "one", "two", "world.find('e7'):has_tag('two')"),
        ("prefabs/post.toml", "[0, 1, 0]", "[0, 2, 0]", "world.find('cap').position.y == 2"),
    ] {
        pack.edit(file, old, new);
        assert_eq!(play.reload().clean().eval(check), "true");
        assert!(BUILT.take() < 200, "{new}");
    }
}

#[test]
fn a_loop_of_parents_is_found_when_one_edit_closes_it_across_the_file() {
    let between = String::from_iter((0..300).map(|index| format!("[entities.e{index}]\n")));
    let pack = Pack::new(&[(MAIN, &format!("[entities.a]\nparent = 'z'\n{between}[entities.z]\nscale = 1\n"))]);
    let mut play = pack.play();
    pack.edit(MAIN, "scale = 1", "parent = 'a'");
    play.clean().reload().one_diagnostic(&["main.toml:2:", "parents form a loop"]);
    pack.edit(MAIN, "[entities.z]\nparent = 'a'", "[entities.y]");
    play.reload().one_diagnostic(&["main.toml:2:", "unknown entity \"z\""]);
}

#[test]
fn many_edits_in_one_tick_leave_the_history_small_and_rewind_to_the_same_hashes() {
    let pack = Pack::new(&[(MAIN, "[entities.a]\nposition = [0, 0, 0]")]);
    let mut play = pack.play();
    let earlier = play.ticks(3).hash();
    play.ticks(2);
    for x in 0..70 {
        pack.edit(MAIN, &format!("[{x},"), &format!("[{},", x + 1));
        play.reload();
    }
    assert!(play.game.history().unwrap().reloads().len() < 10);
    let later = play.ticks(2).hash();
    play.game.seek(3);
    assert_eq!(play.hash(), earlier);
    play.game.seek(7);
    assert_eq!(play.hash(), later);
    assert_eq!(play.number("world.find('a').position.x"), 70.0);
}
