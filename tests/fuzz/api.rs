//! Every function, property and component field that the engine declares, given what it does not expect.

use glam::UVec2;
use tallow::Registry;
use tallow::data::{Data, Field, Kind, Rule};
use tallow::internal::script::type_definitions;
use tallow::internal::state::Form;
use tallow::render::Renderer;

use crate::arguments::Arguments;
use crate::cases::{self, Case};
use crate::stage::{Stage, assert_runtime_is_sound};

const TARGETS_A_CASE: usize = 6;
const TRIES_A_TARGET: usize = 4;

enum Target {
    /// By its name from the globals, or `:name` for a method of entities.
    Call(String, Vec<Kind>),
    /// Likewise, or `.name` for one of entities.
    Property(String),
    /// A component or one of its fields.
    Part { component: &'static str, of_scene: bool, field: Option<&'static str>, kind: Kind, rules: Vec<Rule> },
}

/// The members of the Luau definitions, as the table that each is in, its name and its type.
fn declared(definitions: &str) -> Vec<(&str, &str, &str)> {
    let (mut table, mut members) = (None, Vec::new());
    for line in definitions.lines() {
        if let Some(function) = line.strip_prefix("declare function ") {
            members.extend(function.find('(').map(|at| ("", &function[..at], &function[at..])));
        } else if !line.starts_with(' ') {
            let library = line.strip_prefix("declare ").and_then(|rest| rest.strip_suffix(": {"));
            table = library.or((line == "export type Entity = {").then_some("self"));
        } else if let Some((table, (name, of))) = table.zip(line.trim().split_once(": ")) {
            members.extend(name.starts_with(char::is_alphabetic).then_some((table, name, of)));
        }
    }
    members
}

/// The kinds of the parameters of a function that is written in Lua, as far as its Luau type tells.
fn parameters(of: &str) -> Vec<Kind> {
    let listed = of[1..].split(')').next().unwrap_or_default().split(", ").filter(|it| !it.starts_with("self"));
    let kind = |parameter: &str| match parameter.rsplit([' ', '.']).next().unwrap_or_default().trim_end_matches('?') {
        "string" => Kind::Text,
        "number" => Kind::Number,
        "}" => Vec::<String>::kind(),
        _ => Kind::Any,
    };
    listed.map(kind).collect()
}

fn targets() -> Vec<Target> {
    let registry = Registry::standard();
    let (api, definitions, mut targets) = (&registry.api, type_definitions(&registry), Vec::new());
    // Only a rule has `data`.
    for (table, name, of) in declared(&definitions).into_iter().filter(|(table, ..)| *table != "data") {
        let is_call = of.starts_with('(');
        let path = match table {
            "" => name.to_owned(),
            "self" => format!("{}{name}", if is_call { ':' } else { '.' }),
            _ => format!("{table}.{name}"),
        };
        let kinds = match api.bindings.iter().find(|binding| binding.name == path.trim_start_matches(':')) {
            _ if !is_call => {
                targets.push(Target::Property(path));
                continue;
            }
            Some(binding) => {
                let own = binding.parameters.iter().skip(usize::from(binding.form == Form::Method));
                own.map(|(_, kind)| kind.clone()).collect()
            }
            None => parameters(of),
        };
        targets.push(Target::Call(path, kinds));
    }
    let replaced = ["pairs", "next", "print", "xpcall", "math.random", "math.randomseed"];
    targets.extend(replaced.map(|name| Target::Call(name.to_owned(), vec![Kind::Any; 2])));
    targets.push(Target::Call("kit.pause".to_owned(), vec![Kind::Entity, Kind::Any, Kind::Any]));

    for of in registry.components.iter() {
        let part = |field, kind, rules| Target::Part { component: of.name, of_scene: of.of_scene, field, kind, rules };
        let fields = of.record.fields.iter();
        targets.extend(fields.map(|Field { name, kind, rules, .. }| part(Some(*name), kind.clone(), rules.clone())));
        targets.push(part(None, of.kind.clone(), Vec::new()));
    }
    let own = [("coins", Kind::Number), ("push", Kind::Vector), ("owner", Kind::Entity), ("things", Kind::Any)];
    let part =
        |(name, kind)| Target::Part { component: "bag", of_scene: false, field: Some(name), kind, rules: vec![] };
    targets.into_iter().chain(own.map(part)).collect()
}

fn line(target: &Target, given: &mut Arguments) -> String {
    match target {
        Target::Call(path, kinds) => {
            let values = Vec::from_iter(kinds.iter().map(|kind| given.any(kind, &[]))).join(", ");
            match path.strip_prefix(':') {
                Some(name) if given.random.one_in(8) => format!("world.scene.{name}({values})"),
                Some(_) if given.random.one_in(3) => format!("kit.with('animation', false, 0){path}({values})"),
                Some(_) => format!("{}{path}({values})", given.entity()),
                None if path == "wait" => format!("kit.pause(world.scene, {values})"),
                None => format!("{path}({values})"),
            }
        }
        Target::Property(path) => {
            let owner = if path.starts_with('.') { given.entity() } else { String::new() };
            let kind = given.random.pick(&[Kind::Vector, Kind::Entity, Kind::Any]);
            format!("local _ = tostring({owner}{path}) {owner}{path} = {}", given.any(&kind, &[]))
        }
        Target::Part { component, of_scene, field, kind, rules } => {
            let owner = format!("kit.with({component:?}, {of_scene}, {})", given.random.below(4));
            let (key, value) = (field.map_or(String::new(), |name| format!("[{name:?}]")), given.any(kind, rules));
            match given.random.below(12) {
                0 => format!("{owner}.{component}{key}[{}] = {value}", given.any(&Kind::Text, &[])),
                3 => {
                    let inner = given.random.pick(&["'a'", "'rope.length'", "string.rep('a.', 20000)", "1"]);
                    format!(
                        "local it = {owner}.{component} for _ = 1, 3 do it{key} = {{ [{inner}] = it{key} }} it{key}[{inner}] = {value} end"
                    )
                }
                1 if !of_scene => {
                    let table = field.map_or(value.clone(), |name| format!("{{ [{name:?}] = {value} }}"));
                    format!("world.spawn({{ {component} = {table} }})")
                }
                2 if let Some(name) = field => {
                    format!(
                        "world.columns({{ '{component}.{name}', 'position' }}, function(_, list) list[1] = {value} end)"
                    )
                }
                _ => format!("{owner}.{component}{key} = {value}"),
            }
        }
    }
}

fn attempt(stage: &mut Stage, target: &Target, case: &mut Case) {
    let loaded = stage.play.game.simulation().loaded().clone();
    let of_kind = |kind: &str| loaded.registry.assets.iter().find(|of| of.kind == kind).unwrap();
    let line =
        line(target, &mut Arguments { random: &mut case.random, assets: &|kind| loaded.assets.names(of_kind(kind)) });
    case.note(&line);
    match stage.play.game.evaluate(&format!("local kit = require('kit') {line}")) {
        Ok(_) => case.count("accepted", 1),
        Err(message) => {
            assert!(message.contains(' ') && !message.contains("Expected "), "{message}");
            // Luau's own words would be about the engine's code, which the author cannot see.
            let is_luaus =
                ["attempt to", "invalid argument", "table index"].iter().any(|start| message.starts_with(start));
            assert!(!is_luaus || !matches!(target, Target::Call(..)), "{message}");
            return case.count("refused", 1);
        }
    }
    assert_runtime_is_sound(&mut stage.play.ticks(1).game);
}

#[test]
fn the_targets_are_found_from_the_declarations() {
    let name = |target| match target {
        Target::Call(path, _) | Target::Property(path) => path,
        Target::Part { component, field, .. } => format!("{component}.{}", field.unwrap_or_default()),
    };
    let names: Vec<String> = targets().into_iter().map(name).collect();
    let bound = Registry::standard().api.bindings.into_iter().map(|binding| binding.name);
    for wanted in bound.chain(["tween", "world.columns", "signal.send", "ticks", ".parent", "body.mass", "fog."]) {
        assert!(names.iter().any(|name| name.trim_start_matches(':') == wanted), "{wanted} is not fuzzed");
    }
}

/// The cases take the targets in turn, so the usual ones reach them all.
#[test]
fn no_argument_harms_the_game() {
    let targets = targets();
    let prepare = || (Stage::new(), Renderer::headless().unwrap());
    let usual = targets.len().div_ceil(TARGETS_A_CASE) as u64;
    cases::run("api", usual, &["accepted", "refused"], prepare, |(stage, renderer), case| {
        _ = std::fs::remove_file(stage.folder.path().join("settings.toml"));
        stage.play.game.load("start").unwrap();
        let first = case.seed as usize * TARGETS_A_CASE;
        for index in (first..first + TARGETS_A_CASE).flat_map(|index| [index; TRIES_A_TARGET]) {
            let other = case.random.one_in(4).then(|| case.random.below(targets.len()));
            other.into_iter().chain([index]).for_each(|index| attempt(stage, &targets[index % targets.len()], case));
        }
        case.note("drawing, mixing, saving and loading");
        tallow::game::capture(&stage.play.game, renderer, UVec2::new(32, 24));
        let mut sound = [[0.0; 2]; 64];
        stage.play.game.audio.render(48_000, &mut sound);
        assert!(sound.as_flattened().iter().all(|sample| sample.abs() <= 1.0), "{sound:?}");
        stage.assert_saves_and_loads();
    });
}
