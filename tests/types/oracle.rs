//! The running engine judges the checker: whatever is said to be wrong with a component or a call must throw.

use std::collections::BTreeSet;

use tallow::Registry;
use tallow::internal::state::Form;

use crate::common::{Pack, check};

const VALUES: [&str; 10] =
    ["1", "true", "false", "'word'", "'2'", "'#ff8000'", "{}", "{ 1, 2 }", "vector.create(1, 1, 0)", "self"];

/// The result is how many of the statements the checker objects to. It reports no more than 400 at a time.
fn assert_all_that_is_flagged_throws(statements: &[String]) -> usize {
    statements.chunks(400).map(try_in_one_script).sum()
}

/// Each statement becomes a method, on a line of its own.
fn try_in_one_script(statements: &[String]) -> usize {
    let mut script = "local Probe = {}\n".to_owned();
    for (statement, line) in statements.iter().zip(2..) {
        script += &format!("function Probe:line_{line}() {statement} end\n");
    }
    let pack = Pack::new(&[
        ("scenes/main.toml", "entities.probe.behaviours = ['probe']"),
        ("components/bag.toml", "fields = { count = 1, full = false, tag = 'a', push = [0, 0, 0], list = [1, 2] }"),
        ("scripts/probe.lua", &(script + "return Probe")),
    ]);
    let found = check(&pack.layout()).unwrap().diagnostics;
    let typed = found.iter().filter(|diagnostic| diagnostic.message.starts_with('`'));
    let flagged = BTreeSet::from_iter(typed.map(|diagnostic| diagnostic.location.as_ref().unwrap().line as usize));
    let mut play = pack.play();
    play.ticks(1).clean();
    let passes = |line: &&usize| play.game.evaluate(&format!("world.find('probe'):line_{line}()")).is_ok();
    let alarms = Vec::from_iter(flagged.iter().filter(passes).map(|line| &statements[line - 2]));
    assert!(alarms.is_empty(), "these are flagged, and run: {alarms:#?}");
    flagged.len()
}

#[test]
fn no_value_that_a_component_takes_is_flagged() {
    let registry = Registry::standard();
    let keys =
        registry.components.iter().flat_map(|of| of.record.fields.iter().map(|it| (of.name, of.of_scene, it.name)));
    let own = ["count", "full", "tag", "push", "list"].map(|key| ("bag", false, key));
    let statements = keys.chain(own).flat_map(|(name, of_scene, key)| {
        let owner = format!("{}.{name}", if of_scene { "world.scene" } else { "self" });
        VALUES.map(|value| format!("{owner} = {{}} {owner}['{key}'] = {value}"))
    });
    assert!(assert_all_that_is_flagged_throws(&Vec::from_iter(statements)) > 1000);
}

#[test]
fn no_value_that_a_property_or_a_whole_component_takes_is_flagged() {
    let registry = Registry::standard();
    let properties = ["id", "name", "tags", "persistent", "parent", "position", "rotation", "scale", "forward"];
    let names = registry.components.iter().map(|of| of.name).chain(properties);
    let statements = names.flat_map(|name| VALUES.map(|value| format!("self.{name} = {value}")));
    assert!(assert_all_that_is_flagged_throws(&Vec::from_iter(statements)) > 100);
}

#[test]
fn no_first_argument_that_a_function_takes_is_flagged() {
    let registry = Registry::standard();
    // An argument for a function that takes none is flagged though it does not throw.
    let functions = registry.api.bindings.iter().filter(|it| it.form != Form::Property);
    let functions = functions.filter(|it| it.parameters.iter().any(|(name, _)| *name != "self"));
    let statements = functions.flat_map(|binding| {
        let owner = if binding.form == Form::Method { "self:" } else { "" };
        VALUES.iter().chain(&[""]).map(move |value| format!("{owner}{}({value})", binding.name))
    });
    assert!(assert_all_that_is_flagged_throws(&Vec::from_iter(statements)) > 500);
}
