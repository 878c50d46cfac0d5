//! With play held still, any edits, mods, saves and loads that end at the original files leave every field as it was.
//!
//! `TALLOW_SEEDS=10..50` tries other seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use tallow::Random;
use tallow::game::Options;
use tallow::input::Input;
use tallow::world::Node;

use crate::common::{Pack, Play, in_repository};

const STEPS: usize = 8;

/// Prints a line for each value in the fields of every entity.
const PRINT_FIELDS: &str = "local function show(path, value, seen)
        if getmetatable(value) == 'entity' then
            print(path, 'entity', value.id)
        elseif type(value) == 'function' or type(value) == 'thread' or type(value) == 'buffer' then
            print(path, type(value))
        elseif type(value) ~= 'table' then
            print(path, value)
        elseif not seen[value] then
            seen[value] = true
            print(path, 'table')
            for key, item in next, value do
                local name = if getmetatable(key) == 'entity' then key.id elseif type(key) == 'table' then '' else key
                show(`{path}.{name}`, item, seen)
            end
            seen[value] = nil
        end
    end
    for _, entity in world.query() do
        for key, value in next, entity do
            if key ~= 'position' then show(`{entity}.{key}`, value, {}) end
        end
    end";

/// A line for each field, property and value of a component, of every entity in play.
fn fields(play: &mut Play) -> BTreeSet<String> {
    play.printed();
    play.eval(PRINT_FIELDS);
    let mut lines =
        BTreeSet::from_iter(play.game.simulation().state().world.entities().iter().map(ToString::to_string));
    lines.extend(play.printed());
    let state = play.game.simulation().state();
    let native = state.library.native.iter().map(|component| component.name);
    let names = Vec::from_iter(native.chain(state.library.components.keys().map(String::as_str)));
    for entity in state.world.entities() {
        let (name, node) = (state.world.describe(entity), state.world.get::<Node>(entity).unwrap());
        lines.insert(format!("{name} {:?} {:?}", *node, state.world.transform(entity)));
        for component in &names {
            let Some(values) = state.library.component(component).unwrap().read(&state.world, entity) else { continue };
            // The solver wakes a body that is made again.
            let values = values.as_table().unwrap().iter().filter(|(key, _)| *key != "sleeping");
            lines.extend(values.map(|(key, value)| format!("{name}.{component}.{key} {value:?}")));
        }
    }
    lines
}

/// Copies a folder into the pack, and adds the files that are worth editing to `texts`.
fn copy(from: &Path, pack: &Pack, to: &str, texts: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let path = format!("{to}{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() {
            copy(&entry.path(), pack, &format!("{path}/"), texts);
            continue;
        }
        pack.write(&path, fs::read(entry.path()).unwrap());
        let folders = ["scenes/", "prefabs/", "scripts/", "maps/", "components/", "/pack.toml"];
        if folders.iter().any(|folder| path.contains(folder)) && !path.contains("gallery") {
            // What a script does when it hears of a reload is play, which must hold still.
            let text = fs::read_to_string(entry.path()).unwrap().replace(":on_reload(", ":never_called(");
            pack.write(&path, &text);
            texts.insert(path, text);
        }
    }
}

struct Session {
    pack: Pack,
    texts: BTreeMap<String, String>,
    mods: &'static [&'static str],
    random: Random,
    story: Vec<String>,
}

impl Session {
    fn below(&mut self, count: usize) -> usize {
        self.random.bits() as usize % count.max(1)
    }

    fn edit(&mut self, favourites: &[&str]) {
        let is_favourite = self.below(2) == 0;
        let all = self.texts.keys().filter(|path| !is_favourite || favourites.iter().any(|it| path.contains(it)));
        let paths = Vec::from_iter(all.cloned());
        let path = &paths[self.below(paths.len())];
        let text = self.texts[path].clone();
        let mut lines = Vec::from_iter(text.lines());
        let (line, way) = (self.below(lines.len()), self.below(7));
        let what = ["cut in a line", "cut", "cut", "without a line", "with a fault", "deleted", "restored"][way];
        self.story.push(format!("{path} {what} ({line})"));
        match way {
            0 => return self.pack.write(path, &text.as_bytes()[..text.len() * line / lines.len()]),
            1 | 2 => lines.truncate(line),
            3 => _ = lines.remove(line),
            4 => lines.insert(line, ["= oops", "unknown_key = nothing()", "unknown_key = 1"][line % 3]),
            5 => return fs::remove_file(self.pack.root().join(path)).unwrap_or_default(),
            _ => {}
        }
        self.pack.write(path, lines.join("\n"));
    }

    /// A mod is away while it has no manifest.
    fn switch_mod(&mut self) {
        let index = self.below(self.mods.len());
        let path = format!("mods/{}/pack.toml", self.mods[index]);
        self.story.push(format!("{path} goes or comes"));
        if fs::remove_file(self.pack.root().join(&path)).is_err() {
            self.pack.write(&path, &self.texts[&path]);
        }
    }

    fn options(&self) -> Options {
        Options { history: false, ..self.pack.options() }
    }

    /// By a reload, by a reload and a load, or by a load in a game that has seen no other files.
    fn take_in(&mut self, play: &mut Play) {
        let way = self.below(4);
        self.story.push(["reload", "reload", "save, reload, load", "save, open"][way].to_owned());
        if way >= 2 {
            play.game.save("slot").unwrap();
        }
        match way {
            3 => *play = Play::open(Options { load: Some("slot".to_owned()), ..self.options() }),
            2 => play.reload().game.load("slot").unwrap(),
            _ => _ = play.reload(),
        }
    }
}

fn seeds() -> Range<u64> {
    let given = std::env::var("TALLOW_SEEDS").unwrap_or_else(|_| "18..19".to_owned());
    let (first, last) = given.split_once("..").unwrap();
    first.parse().unwrap()..last.parse().unwrap()
}

/// `played` makes the state that must be kept. Half of the edits go to the files whose paths have one of `favourites`.
fn check(game: &str, mods: &'static [&'static str], scene: &str, favourites: &[&str], played: fn(&mut Play)) {
    let (pack, mut texts) = (Pack::new(&[]), BTreeMap::new());
    fs::remove_file(pack.root().join("scenes/main.toml")).unwrap();
    copy(&in_repository(game), &pack, "", &mut texts);
    for name in mods {
        copy(&in_repository(&format!("content/mods/{name}")), &pack, &format!("mods/{name}/"), &mut texts);
    }
    let mut session = Session { pack, texts, mods, random: Random::new(0), story: Vec::new() };
    let mut options = session.options();
    options.start.scene = Some(scene.to_owned());
    let mut play = Play::open(options);
    played(&mut play);
    play.clean().game.save("first").unwrap();
    let (before, mut failures) = (fields(&mut play), Vec::new());
    for seed in seeds() {
        (session.random, session.story) = (Random::new(seed), Vec::new());
        let mut play = Play::open(Options { load: Some("first".to_owned()), ..session.options() });
        for _ in 0..STEPS {
            for _ in 0..=session.below(3) {
                if !mods.is_empty() && session.below(5) == 0 { session.switch_mod() } else { session.edit(favourites) }
            }
            session.take_in(&mut play);
        }
        session.texts.iter().for_each(|(path, text)| session.pack.write(path, text));
        session.take_in(&mut play);
        let after = fields(&mut play);
        let differences = before.difference(&after).take(8).map(|line| format!("lost {line:.300}"));
        let differences = differences.chain(after.difference(&before).take(8).map(|line| format!("new  {line:.300}")));
        let differences = Vec::from_iter(differences).join("\n");
        if !differences.is_empty() {
            failures.push(format!("seed {seed}: {}\n{differences}", session.story.join("; ")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// Changes every number in the entities' fields, so that none can come back right by being made again.
fn disturb(play: &mut Play) {
    play.eval(
        "for _, entity in world.query() do
            for key, value in next, entity do
                if type(value) == 'number' then entity[key] = value + 1 end
            end
            if entity.light then entity.light.range += 1 end
        end",
    );
}

#[test]
fn the_showcase_with_its_mods() {
    let favourites = ["scenes/main", "prefabs/places", "prefabs/lamp", "scripts/lamp"];
    check("content/showcase", &["carnival", "rockets", "winter"], "main", &favourites, |play| disturb(play.ticks(20)));
}

#[test]
fn the_platformer() {
    let favourites = ["meadow", "maps/common", "prefabs/stage", "hero", "snail", "spark"];
    check("content/platformer", &[], "meadow", &favourites, |play| {
        disturb(play.input(Input::press("d")).ticks(90).input(Input::release("d")));
    });
}
