//! The generated reference.

use std::collections::BTreeSet;
use std::fs;

use crate::common::{Pack, in_repository};

/// Each page's name and text, as the declarations give them now.
fn pages() -> Vec<(String, String)> {
    let files = tallow::internal::reference::files(&tallow::Registry::standard().into())
        .unwrap()
        .into_iter()
        .filter(|file| file.path.ends_with(".md"));
    files.map(|file| (file.path.clone(), String::from_utf8_lossy(&file.read().unwrap()).into_owned())).collect()
}

#[test]
fn the_reference_is_up_to_date() {
    for (name, text) in pages() {
        let kept = fs::read_to_string(in_repository("docs/reference").join(&name)).unwrap_or_default();
        assert!(kept == text, "docs/reference/{name} is stale; run `cargo run -- reference docs/reference`");
    }
}

#[test]
fn every_key_field_and_function_has_its_meaning() {
    let rows = pages().into_iter().flat_map(|(_, text)| Vec::from_iter(text.lines().map(str::to_owned)));
    let bare = Vec::from_iter(rows.filter(|row| row.ends_with("|  |")));
    assert!(bare.is_empty(), "give these a comment where they are declared:\n{}", bare.join("\n"));
}

/// The part of the API that is written in Lua is declared by hand, and so could drift.
#[test]
fn the_lua_page_lists_just_what_scripts_have() {
    let (_, page) = pages().into_iter().find(|(name, _)| name == "lua.md").unwrap();
    let (api, _) = page.split_once("\n## Tables").unwrap();
    let listed = BTreeSet::from_iter(api.lines().filter_map(|row| row.strip_prefix("| `")?.split(['(', '`']).next()));
    let pack = Pack::new(&[("data.lua", "for key in data do print(`data.{key}`) end")]);
    let mut play = pack.play();
    let of_rules = Vec::from_iter(listed.iter().copied().filter(|name| name.starts_with("data.")));
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(play.printed())), of_rules);
    for method in listed.iter().filter_map(|name| name.strip_prefix("entity:")) {
        assert_eq!(play.eval(&format!("type(world.scene.{method}) == 'function'")), "true", "{method}");
    }
    let tables = BTreeSet::from_iter(listed.iter().filter_map(|name| Some(name.split_once('.')?.0)));
    for table in tables.into_iter().filter(|table| !["behaviour", "data", "entity", "task"].contains(table)) {
        let lua = format!("local all = '' for key in {table} do all ..= ' {table}.' .. key end return all");
        let members = play.eval(&lua);
        let members = Vec::from_iter(members.trim_matches('"').split_whitespace());
        assert!(members.iter().all(|member| listed.contains(member)), "not all of {members:?} are listed");
        let is_called = |name: &&&str| name.starts_with(&format!("{table}.")) && api.contains(&format!("| `{name}("));
        assert!(listed.iter().filter(is_called).all(|name| members.contains(name)), "{table} has only {members:?}");
    }
}
