//! The layers, read from the paths in the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

use crate::common::in_repository;

/// From the bottom up.
const LAYERS: [&str; 7] = ["core", "script", "simulation", "systems", "present", "app", "tools"];

/// A module or an item, from the crate's root.
type ItemPath = Vec<String>;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Follows the rest of a path, and each branch of it in braces.
fn read_path(tokens: &[TokenTree], mut path: ItemPath, found: &mut Vec<ItemPath>) {
    let mut expects_name = true;
    for token in tokens {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => expects_name = true,
            TokenTree::Ident(name) if expects_name => {
                match name.to_string().as_str() {
                    "crate" => path.clear(),
                    "super" => _ = path.pop(),
                    name => path.push(name.to_owned()),
                }
                expects_name = false;
            }
            TokenTree::Group(group) if expects_name => {
                let inner = Vec::from_iter(group.stream());
                let is_comma = |token: &TokenTree| token.to_string() == ",";
                let branches = inner.split(is_comma).filter(|branch| !branch.is_empty());
                return branches.for_each(|branch| read_path(branch, path.clone(), found));
            }
            _ => break,
        }
    }
    found.push(path);
}

/// Every path that starts with `crate` or `super`, in imports, code and macros. `$crate` is for other crates.
fn paths_in(stream: TokenStream, module: &ItemPath, found: &mut Vec<ItemPath>) {
    let tokens = Vec::from_iter(stream);
    let text = |index: usize| match tokens.get(index) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(token) => token.to_string(),
    };
    for (index, token) in tokens.iter().enumerate() {
        let [third_last, second_last, last] = [3, 2, 1].map(|back| text(index.wrapping_sub(back)));
        let continues = last == "$" || (last == ":" && second_last == ":" && !third_last.is_empty());
        match token {
            TokenTree::Group(group) if second_last == "mod" => {
                paths_in(group.stream(), &[&module[..], &[last]].concat(), found);
            }
            TokenTree::Group(group) => paths_in(group.stream(), module, found),
            TokenTree::Ident(name) if (name == "crate" || name == "super") && text(index + 1) == ":" && !continues => {
                read_path(&tokens[index..], module.clone(), found);
            }
            _ => {}
        }
    }
}

/// Each module inside a layer, with a path that it names.
fn references() -> Vec<(ItemPath, ItemPath)> {
    let (engine, mut references) = (in_repository("engine"), Vec::new());
    for file in sources(&engine).into_iter().filter(|file| file.parent() != Some(&engine)) {
        let parts = file.strip_prefix(&engine).unwrap().with_extension("");
        let module = Vec::from_iter(parts.iter().map(|it| it.to_string_lossy().into_owned()).filter(|it| it != "mod"));
        let mut found = Vec::new();
        paths_in(fs::read_to_string(&file).unwrap().parse().unwrap(), &module, &mut found);
        references.extend(found.into_iter().map(|path| (module.clone(), path)));
    }
    references
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let references = references();
    assert!(references.len() > 2000, "only {} paths were read", references.len());
    let level = |path: &ItemPath| LAYERS.iter().position(|layer| *layer == path[0]);
    let wrong = references.iter().filter(|(_, to)| !["record", "choice"].contains(&&*to[0])).filter(|(from, to)| {
        // Systems bind their functions through the registry, so neither they nor the renderer see Lua or the tick.
        let sees_lua = ["systems", "present"].contains(&&*from[0]) && ["script", "simulation"].contains(&&*to[0]);
        sees_lua || level(from).zip(level(to)).is_none_or(|(from, to)| from < to)
    });
    let wrong = Vec::from_iter(wrong.map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::"))));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_folders_use_each_other_in_a_circle() {
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for (from, to) in references() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let folder = |path: &ItemPath| {
            path.get(..=shared).map(|path| path.join("/")).filter(|path| in_repository("engine").join(path).is_dir())
        };
        if let Some((from, to)) = folder(&from).zip(folder(&to)) {
            uses.entry(from).or_default().insert(to);
        }
    }
    assert!(uses["systems/physics"].contains("systems/model"));
    // A folder that uses none of the rest, or that none of them uses, is in no circle.
    while let Some(free) = uses
        .iter()
        .find(|(name, used)| {
            !used.iter().any(|it| uses.contains_key(it)) || !uses.values().any(|it| it.contains(*name))
        })
        .map(|(name, _)| name.clone())
    {
        uses.remove(&free);
    }
    assert!(uses.is_empty(), "{uses:#?}");
}

#[test]
fn lua_physics_and_the_gpu_each_stay_in_their_folders() {
    let owners: [(&str, &[&str]); 3] = [
        ("mlua::", &["script"]),
        ("rapier3d::", &["systems/physics"]),
        ("miniquad::", &["present/render/gl", "app/window", "tools/editor"]),
    ];
    let engine = in_repository("engine");
    for (library, folders) in owners {
        let uses = |path: &PathBuf| fs::read_to_string(path).unwrap().contains(library);
        let (inside, outside): (Vec<_>, Vec<_>) = (sources(&engine).into_iter().filter(uses))
            .partition(|path| folders.iter().any(|folder| path.starts_with(engine.join(folder))));
        assert!(!inside.is_empty() && outside.is_empty(), "{library} is used in {outside:?}");
    }
}
