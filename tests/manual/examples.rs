//! Plays the manual. Each page's blocks are written, in order, into a game that is running.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use tallow::game::{Entry, Layout, Options};
use tallow::internal::game::{TestOptions, run_tests};

use crate::common::{Pack, Play, assert_says, in_repository};
use crate::manual::pages::{Page, Part, files_under};
use crate::manual::schemas;

const TUTORIAL: &str = "docs/tutorial.md";
/// How long each step is played for.
const TICKS: u64 = 60;

/// What a block of code is, by its opening comment.
enum Example<'a> {
    File {
        path: &'a str,
        is_added: bool,
    },
    Console,
    /// Lines from a file of an example mod, which is played on the showcase.
    Shipped(&'a str),
    /// Commands, which `links` checks, or a diagram or output.
    NoCode,
}

fn example<'a>(language: &str, text: &'a str) -> Result<Example<'a>, String> {
    let mark = match language {
        "lua" => "-- ",
        "toml" | "ftl" => "# ",
        "glsl" | "rust" => "// ",
        "sh" | "text" => return Ok(Example::NoCode),
        _ => return Err("a block is lua, toml, ftl, glsl, rust, sh or text".to_owned()),
    };
    let comment = text.lines().next().and_then(|line| line.strip_prefix(mark)).unwrap_or_default();
    match comment.trim_end_matches(" (add)") {
        "in the console" if language == "lua" => Ok(Example::Console),
        path if path.contains(' ') || !path.ends_with(&format!(".{}", language.replace("rust", "rs"))) => {
            Err(format!("open the block with its file's path, as `{mark}folder/name.{language}`"))
        }
        path if path.starts_with("content/") => Ok(Example::Shipped(path)),
        path => Ok(Example::File { path, is_added: path != comment }),
    }
}

/// Someone who follows one page.
struct Reader {
    pack: Pack,
    play: Play,
    has_unsaved: bool,
    /// The behaviours that the page has shown, and that no entity has had yet.
    unused: BTreeSet<String>,
}

impl Reader {
    fn new(start: &str) -> Reader {
        let (pack, start) = (Pack::new(&[]), in_repository(start));
        for path in files_under(&start) {
            let (inside, bytes) = (path.strip_prefix(&start).unwrap(), fs::read(&path).unwrap());
            pack.write(inside.to_str().unwrap(), &bytes);
            if inside.extension().is_some_and(|extension| extension == "json") {
                supply_assets(&pack, inside, &String::from_utf8_lossy(&bytes));
            }
        }
        Reader { play: pack.play(), pack, has_unsaved: false, unused: BTreeSet::new() }
    }

    fn write(&mut self, path: &str, is_added: bool, text: &str) -> Result<(), String> {
        let before = if is_added { fs::read_to_string(self.pack.root().join(path)) } else { Ok(String::new()) };
        self.pack.write(path, before.map_err(|error| format!("cannot add to {path}: {error}"))? + text);
        let script = path.strip_prefix("scripts/").and_then(|file| file.strip_suffix(".lua"));
        self.unused.extend(script.filter(|name| *name != "main" && text.contains(": Behaviour")).map(str::to_owned));
        self.has_unsaved = true;
        Ok(())
    }

    fn save(&mut self) -> Result<(), String> {
        if !std::mem::take(&mut self.has_unsaved) {
            return Ok(());
        }
        self.play.reload();
        self.play_on()
    }

    fn enter(&mut self, lua: &str) -> Result<(), String> {
        self.save()?;
        self.play.game.evaluate(lua)?;
        self.play_on()
    }

    fn play_on(&mut self) -> Result<(), String> {
        let game = &mut self.play.game;
        self.unused.retain(|name| game.evaluate(&format!("#world.query('{name}') > 0")).as_deref() != Ok("true"));
        none(self.play.ticks(TICKS).diagnostics())
    }

    /// What the page has made must also be a sound game from its start.
    fn finish(&mut self) -> Result<(), String> {
        self.save()?;
        none(self.unused.iter().map(|name| format!("no entity gets the behaviour `{name}`, so it never runs")))?;
        none(self.pack.play().ticks(TICKS).diagnostics())?;
        check_and_test(&self.pack.layout())?;
        if self.pack.root().join("shaders").is_dir() {
            let drawn = self.pack.tallow("run", &["--headless", "--screenshot", "shot.png", "--size", "64x36"]);
            none((drawn.status != Some(0)).then_some(drawn.stderr))?;
        }
        none(schemas::errors_in(&self.pack))
    }
}

fn none(errors: impl IntoIterator<Item = String>) -> Result<(), String> {
    let errors = Vec::from_iter(errors);
    if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
}

fn check(layout: &Layout) -> Result<Vec<String>, String> {
    let checked = crate::common::check(layout).map_err(|diagnostic| diagnostic.to_string())?;
    none(checked.diagnostics.iter().map(ToString::to_string)).map(|()| checked.changes)
}

fn check_and_test(layout: &Layout) -> Result<(), String> {
    check(layout)?;
    let mut errors = Vec::new();
    let ran = run_tests(&tallow::Registry::standard().into(), layout, &TestOptions::default(), |outcome| {
        let diagnostics =
            outcome.log.iter().filter_map(|it| if let Entry::Diagnostic(it) = it { Some(it) } else { None });
        errors.extend(diagnostics.map(|diagnostic| format!("{}: {diagnostic}", outcome.name)));
    });
    ran.map_err(|diagnostic| diagnostic.to_string()).and(none(errors))
}

/// Stands in for each picture, sound and model that a file names, as a reader would have their own.
fn supply_assets(pack: &Pack, file: &Path, text: &str) {
    for name in text.split('"').skip(1).step_by(2) {
        let copy = |from: &str| pack.write(name, fs::read(in_repository(from)).unwrap());
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("wav") => copy("scripts/sounds/footstep.wav"),
            Some("ogg") => copy("tests/io/tones.ogg"),
            Some("glb") => copy("scripts/models/character.glb"),
            Some("png") => image::RgbImage::new(256, 256).save(pack.root().join(file).with_file_name(name)).unwrap(),
            _ => {}
        }
    }
}

fn follow(page: &Page) -> Result<(), String> {
    // These two have their reader start with `tallow new`.
    let is_tutorial = [TUTORIAL, "README.md"].contains(&page.name.as_str());
    let mut reader = None;
    let start = || Reader::new(if is_tutorial { "content/templates/3d" } else { "tests/manual/stage" });
    for (line, part) in &page.parts {
        let done = match part {
            Part::Heading(_) => reader.as_mut().map_or(Ok(()), Reader::save),
            Part::Then(lua) => reader.get_or_insert_with(start).enter(lua),
            Part::Prose(_) => Ok(()),
            Part::Block { language, text } => example(language, text).and_then(|example| match example {
                Example::NoCode => Ok(()),
                Example::Shipped(path) => is_as_shipped(path, text),
                Example::Console => {
                    let reader = reader.get_or_insert_with(start);
                    supply_assets(&reader.pack, Path::new("console"), text);
                    reader.has_unsaved = true;
                    reader.enter(text)
                }
                Example::File { path, is_added } => {
                    let reader = reader.get_or_insert_with(start);
                    reader.write(path, is_added, text)?;
                    // A tutorial must need nothing that it does not give, and be sound after every block.
                    if is_tutorial {
                        reader.save()?
                    } else {
                        supply_assets(&reader.pack, Path::new(path), text)
                    }
                    Ok(())
                }
            }),
        };
        done.map_err(|error| format!("{}, by line {line}: {error}", page.name))?;
    }
    reader.as_mut().map_or(Ok(()), Reader::finish).map_err(|error| format!("{}, at its end: {error}", page.name))
}

fn is_as_shipped(path: &str, text: &str) -> Result<(), String> {
    let file = fs::read_to_string(in_repository(path)).map_err(|error| format!("{path}: {error}"))?;
    let (_, quoted) = text.split_once('\n').unwrap_or_default();
    none((!file.contains(quoted)).then(|| format!("this is no longer the text of {path}")))
}

#[test]
fn the_tutorial_can_be_followed_in_a_running_game() {
    let page = Page::read(&in_repository(TUTORIAL));
    assert!(page.blocks().any(|(_, _, text)| text.starts_with("-- tests/")), "it should end with a test");
    follow(&page).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn every_other_example_runs() {
    let errors = Page::all().into_iter().filter(|page| page.name != TUTORIAL).filter_map(|page| follow(&page).err());
    none(errors).unwrap_or_else(|errors| panic!("{errors}"));
}

#[test]
fn the_mods_of_the_modding_guide_play_and_are_reported_as_it_shows() {
    let page = Page::read(&in_repository("docs/modding.md"));
    let shipped = page.blocks().filter_map(|(_, language, text)| match example(language, text) {
        Ok(Example::Shipped(path)) => path.strip_prefix("content/mods/")?.split('/').next(),
        _ => None,
    });
    let mods = BTreeSet::from_iter(shipped.map(|name| in_repository("content/mods").join(name)));
    assert_eq!(mods.len(), 3);
    let layout = Layout { mods: mods.into_iter().collect(), ..Layout::of(in_repository("content/showcase")) };
    let changes = check(&layout).unwrap_or_else(|errors| panic!("{errors}"));
    for (_, _, output) in page.blocks().filter(|(_, language, _)| *language == "text") {
        assert_says(&changes.join("\n"), &output.lines().collect::<Vec<_>>());
    }
    Play::open(Options { layout, ..Pack::new(&[]).options() }).ticks(TICKS).clean();
}

#[test]
fn a_wrong_or_idle_example_is_found() {
    let script = "```lua\n-- scripts/a.lua\nlocal A: Behaviour = {}\nfunction A:update() self.lihgt.range = 1 end\nreturn A\n```";
    let attached = format!("{script}\n<!-- then: world.spawn({{ behaviours = {{ 'a' }} }}) -->");
    for (text, says) in [
        ("```toml\n[entities.a]\n```", "open the block with its file's path"),
        ("```luau\nprint(1)\n```", "a block is lua"),
        ("```toml\n# scenes/main.toml (add)\n[entities.a]\nlihgt = {}\n```", "lihgt"),
        ("```toml\n# content/showcase/pack.toml\nname = 'other'\n```", "no longer the text"),
        ("```lua\n-- tests/a.lua\nreturn { fails = function() error('oh no') end }\n```", "oh no"),
        (script, "never runs"),
        (&attached, "scripts/a.lua:3"),
    ] {
        assert_says(&follow(&Page::parse("page.md", text)).unwrap_err(), &["page.md", says]);
    }
}
