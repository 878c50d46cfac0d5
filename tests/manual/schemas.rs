//! What `tallow new` and `tallow setup` give a text editor, put to Debian's python3-jsonschema.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{Pack, Ran, assert_says, in_repository, tallow};
use crate::manual::pages::files_under;

fn validate(folder: &Path, arguments: &[&str]) -> Vec<String> {
    // Debian's own Python, since another on the path would not have Debian's packages.
    let python = ["/usr/bin/python3"].into_iter().find(|path| Path::new(path).exists()).unwrap_or("python3");
    let mut command = Command::new(python);
    command.arg(in_repository("tests/manual/validate.py")).arg(folder).args(arguments);
    let ran = Ran::of(command);
    assert_eq!(ran.status, Some(0), "this needs python3-jsonschema, which tools/test installs:\n{}", ran.stderr);
    ran.stdout.lines().map(str::to_owned).collect()
}

/// Sets the pack up for an editor, and validates it.
pub fn errors_in(pack: &Pack) -> Vec<String> {
    pack.tallow("setup", &[]).exits(0);
    validate(&pack.root(), &[])
}

#[test]
fn every_toml_file_of_the_standard_pack_the_games_and_the_mods_is_valid() {
    let files = [files_under(&in_repository("scripts")), files_under(&in_repository("content"))].concat();
    let roots = Vec::from_iter(files.iter().filter(|path| path.ends_with("pack.toml")).filter_map(|it| it.parent()));
    assert!(files.iter().all(|file| roots.iter().any(|root| file.starts_with(root))), "a file is in no pack");
    // A pack with Rust of its own has components that only its own program knows.
    for root in roots.into_iter().filter(|root| !root.join("main.rs").exists()) {
        let pack = Pack::new(&[]);
        let game = [("content/mods", "content/showcase"), ("content/ember_mods", "content/ember")]
            .into_iter()
            .find_map(|(mods, game)| root.starts_with(in_repository(mods)).then(|| (in_repository(game), "")));
        let is_mod = game.is_some();
        for (from, to) in game.into_iter().chain([(root.to_owned(), if is_mod { "mods/it/" } else { "" })]) {
            for file in files.iter().filter(|file| file.starts_with(&from)) {
                pack.write(&format!("{to}{}", file.strip_prefix(&from).unwrap().display()), fs::read(file).unwrap());
            }
        }
        assert_eq!(errors_in(&pack), [""; 0], "in {}", root.display());
    }
}

/// A file's folder, or its name in a mod; what the schemas and the engine accept; and what both refuse.
const CASES: &[(&str, &str, &[&str])] = &[
    ("pack", "name = 'a'\ntick_rate = 30", &["name = 'a'\nverison = '1'", "name = 'a'\ntick_rate = 1", "format = 1"]),
    ("input", "actions = { jump = ['j'], use = 'u', run = '!remove' }", &["action.jump = 'j'", "invert_y = 1"]),
    (
        "scenes/",
        "fog = '!remove'\nsky.more = [{ stars = 1 }]\nentities.a = '!remove'\n\
         entities.b = { scale = 2, rotation = [0, 0, 0, 1], health.points = 5, behaviours = ['door'] }\n\
         entities.c.light = { kind = '!remove', color = '!remove', range = '!remove', specular = [1, 1, 0, 1] }",
        &[
            "entites.a = {}",
            "light = {}",
            "sky.more = [{ strs = 1 }]",
            "entities.a.fog = {}",
            "entities.a.position = [1, 2]",
            "entities.a.entities.b.ligth = {}",
            "entities.a.light.range = 'far'",
            "entities.a.light.color = 'red'",
            "entities.a.light.outer_angle = 0",
            "entities.a.body.kind = 'static'",
            "entities.a.body.sleeping = true",
            "entities.a.camera.layer = 1.5",
            "entities.a.widget.size = [1, 2, 3]",
            "entities.a.health.points = 500",
            "entities.a.health.pionts = 5",
            "entities.a.behaviours.door.durration = 1",
            "entities.a.behaviours.door.locked = 'yes'",
        ],
    ),
    ("prefabs/", "prefab = 'door'\nbehaviours.door = '!remove'", &["msh = {}", "tags = 'a'", "body.mass = 0"]),
    ("components/", "fields = { a = 1, b = { kind = 'entity' } }", &["feilds.a = 1", "fields.a.kind = 'thing'"]),
    ("materials/", "color = '#fff'\npattern = '!remove'", &["colour = '#fff'", "metal = 2", "pattern.count = [1]"]),
    (
        "particles/",
        "size = [1, 2]\ncolor = ['#fff', '#000']\nspin = '!remove'\ncolor_over_life = [[0, '#fff'], [1, [0, 0, 0]]]",
        &["lifetme = 1", "speed = [1, 2, 3]", "size_over_life = ['big']", "on_death = [{ type = 'glow', cuont = 2 }]"],
    ),
    (
        "sprites/",
        "image = 'sprites/hints.png'\nframes.a = [0, 0, 1, 1]\nclips.b.frames = ['a', 0, { frame = 'a', time = 1 }]",
        &["imgae = 'a.png'", "image = 'sprites/hints.png'\nframes.a = { rcet = [0, 0, 1, 1] }", "grid.size = 16"],
    ),
    ("maps/", "sheet = 'hints'\nlayers.a.rows = ['..']", &["shete = 'hints'", "sheet = 'hints'\nlayers.a.rows = 3"]),
];

#[test]
fn the_schemas_and_the_engine_refuse_the_same_misspelt_keys_and_wrong_values() {
    let pack = Pack::new(&[("components/health.toml", "fields.points = { default = 1, max = 200 }")]);
    let mut refused = Vec::new();
    for (place, good, bad) in CASES {
        for (number, text) in [good].into_iter().chain(*bad).enumerate() {
            // Each is a mod of its own, so that one file's error hides no other.
            let name = format!("{}_{number}", place.trim_end_matches('/'));
            let file = format!("{place}{}.toml", if place.ends_with('/') { name.as_str() } else { "" });
            pack.write(&format!("mods/{name}/pack.toml"), format!("name = '{name}'"));
            pack.write(&format!("mods/{name}/{file}"), text.replace("name = 'a'", &format!("name = '{name}'")));
            refused.push((name, text, number > 0));
        }
    }
    let (by_schema, by_engine) = (errors_in(&pack).join("\n"), pack.tallow("check", &[]).stderr);
    for (name, text, is_bad) in refused {
        assert_eq!(by_schema.contains(&format!("/{name}/")), is_bad, "{text}\nby the schemas:\n{by_schema}");
        assert_eq!(by_engine.contains(&format!("{name}]")), is_bad, "{text}\nby the engine:\n{by_engine}");
    }
}

#[test]
fn each_template_is_made_ready_to_play_and_to_complete() {
    let scratch = tempfile::tempdir().unwrap();
    for (name, option) in
        [("deep", None), ("flat", Some("--2d")), ("above", Some("--top-down")), ("extra", Some("--mod"))]
    {
        let run = |arguments: &[&str]| {
            let mut program = tallow();
            program.args(arguments).current_dir(scratch.path());
            Ran::of(program)
        };
        run(&[&["new", name], option.as_slice()].concat()).exits(0);
        let checked = run(&if name == "extra" { vec!["check", "deep", "--mod", name] } else { vec!["check", name] });
        assert_says(&checked.stdout, &[name, "errors: 0, warnings: 0"]);
        let folder = scratch.path().join(name);
        assert_eq!(folder.join("maps").is_dir(), ["flat", "above"].contains(&name));
        assert_eq!(validate(&folder, if name == "deep" { &["--schemas-too"] } else { &[] }), [""; 0]);

        let settings = fs::read(folder.join(".vscode/settings.json")).unwrap();
        let settings: serde_json::Value = serde_json::from_slice(&settings).unwrap();
        let definitions = folder.join(settings["luau-lsp.types.definitionFiles"]["@tallow"].as_str().unwrap());
        assert_eq!(fs::read_to_string(definitions).unwrap(), run(&["types"]).stdout);
    }
}

#[test]
fn setup_renews_its_own_files_and_leaves_the_authors() {
    let pack = Pack::new(&[(".vscode/settings.json", "{ /* mine */ }"), (".tallow/tallow.d.luau", "-- old")]);
    let read = |path: &str| fs::read_to_string(pack.root().join(path)).unwrap();
    assert_says(&pack.tallow("setup", &[]).stdout, &[".vscode/settings.json is your own", "definitionFiles"]);
    assert_eq!(read(".vscode/settings.json"), "{ /* mine */ }");
    assert_says(&read(".tallow/tallow.d.luau"), &["declare world"]);

    pack.edit(".taplo.toml", "scenes", "levels");
    pack.write("components/fuel.toml", "fields.litres = 1");
    pack.write("scripts/engine.lua", "return { fields = { power = 1 } }");
    pack.write("prefabs/car.toml", "fuel.litres = 2\nbehaviours.engine = { power = 2, added_since = 1 }");
    assert_eq!(errors_in(&pack), [""; 0]);

    pack.write(".taplo.toml", "# mine");
    assert_says(&pack.tallow("setup", &[]).stdout, &[".taplo.toml is your own", "[[rule]]"]);
    assert_eq!(read(".taplo.toml"), "# mine");
}

#[test]
fn setup_tells_a_mod_that_is_kept_apart_of_its_game() {
    let game = Pack::new(&[("components/fuel.toml", "fields.litres = 1")]);
    let apart = Pack::new(&[("pack.toml", "name = 'apart'"), ("prefabs/car.toml", "fuel.litres = 2")]);
    assert_eq!(errors_in(&apart).len(), 1);
    game.tallow("setup", &["--mod", apart.root().to_str().unwrap()]).exits(0);
    assert_eq!(validate(&apart.root(), &[]), [""; 0]);
    assert!(!game.root().join(".tallow").exists());
}
