//! The names in an entity's table: of other entities, and of the files that it needs.

use crate::core::content::Library;
use crate::core::data::{Kind, Value};

/// Stand beside the kinds of asset.
pub(crate) const SCRIPT: &str = "script";
pub(crate) const COMPONENT: &str = "component";

/// Called with [`Kind::Entity`] or a [`Kind::Asset`], and a name that it may change.
pub(crate) type Visit<'a> = dyn FnMut(&Kind, &mut String) + 'a;

pub(crate) fn of_kind(kind: &Kind, value: &mut Value, visit: &mut Visit) {
    // What is at fault has been reported by the game.
    _ = kind.inspect(value, &mut |kind, value| {
        if let Value::Text(name) = value {
            visit(kind, name);
        }
        Ok(())
    });
}

/// Visits the names in one entity, or a scene's own keys, and not those in the entities written inside it.
pub(crate) fn of_entity(library: &Library, entity: &mut Value, visit: &mut Visit) {
    let Value::Table(table) = entity else { return };
    for (key, value) in table {
        match (key.as_str(), library.components.get(key)) {
            ("parent", _) => of_kind(&Kind::Entity, value, visit),
            ("prefab", _) => of_kind(&Kind::Asset("prefab"), value, visit),
            ("behaviours", _) => of_behaviours(library, value, visit),
            (_, Some(declared)) => {
                visit(&Kind::Asset(COMPONENT), &mut key.clone());
                of_fields(value, visit, |name| declared.fields.iter().find(|it| it.name == name).map(|it| &it.example));
            }
            _ => library.native.named(key).into_iter().for_each(|it| of_kind(&it.kind, value, visit)),
        }
    }
}

/// As [`of_entity`], for all the entities written inside it too. `visit` is also given each one's key.
pub(crate) fn of_tree(
    library: &Library,
    key: &str,
    entity: &mut Value,
    visit: &mut dyn FnMut(&str, &Kind, &mut String),
) {
    of_entity(library, entity, &mut |kind, name| visit(key, kind, name));
    if let Value::Table(table) = entity
        && let Some(Value::Table(children)) = table.get_mut("entities")
    {
        children.iter_mut().for_each(|(name, child)| of_tree(library, &inner(key, name), child, visit));
    }
}

fn of_behaviours(library: &Library, behaviours: &mut Value, visit: &mut Visit) {
    let Value::Table(table) = behaviours else {
        return of_kind(&Kind::List(Box::new(Kind::Asset(SCRIPT)), None), behaviours, visit);
    };
    for (mut name, mut fields) in std::mem::take(table) {
        let declared = library.behaviour(&name).ok();
        of_fields(&mut fields, visit, |field| declared?.1.fields.get(field));
        visit(&Kind::Asset(SCRIPT), &mut name);
        table.insert(name, fields);
    }
}

fn of_fields<'a>(fields: &mut Value, visit: &mut Visit, example: impl Fn(&str) -> Option<&'a Value>) {
    if let Value::Table(fields) = fields {
        fields.iter_mut().for_each(|(name, value)| of_kind(&example(name).map_or(Kind::Any, Kind::like), value, visit));
    }
}

// An entity's key is its name after those of the entities that it is written inside, as "house/door". The root's is "".

pub(crate) fn inner(key: &str, name: &str) -> String {
    if key.is_empty() { name.to_owned() } else { format!("{key}/{name}") }
}

pub(crate) fn outer(key: &str) -> Option<&str> {
    (!key.is_empty()).then(|| key.rsplit_once('/').map_or("", |(outer, _)| outer))
}

pub(crate) fn last(key: &str) -> &str {
    key.rsplit('/').next().unwrap_or(key)
}

/// `key` with `to` in place of `from`, if it is that entity's or one written inside it.
pub(crate) fn moved(key: &str, from: &str, to: &str) -> Option<String> {
    let rest = key.strip_prefix(from)?;
    if rest.is_empty() { Some(to.to_owned()) } else { rest.strip_prefix('/').map(|rest| inner(to, rest)) }
}

fn scopes(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(key), |key| outer(key))
}

/// The key that a name stands for in the entity `from`: a child, else a sibling, and so on outwards.
pub(crate) fn resolve(name: &str, from: &str, exists: &dyn Fn(&str) -> bool) -> Option<String> {
    match name {
        "." => Some(from.to_owned()),
        ".." => outer(from).map(str::to_owned),
        _ => scopes(from).map(|scope| inner(scope, name)).find(|key| exists(key)),
    }
}

/// The shortest name for `target` in the entity `from`.
pub(crate) fn name_for(target: &str, from: &str, exists: &dyn Fn(&str) -> bool) -> String {
    let tails = target.rmatch_indices('/').map(|(slash, _)| &target[slash + 1..]);
    let mut names = tails.chain(Some(target).filter(|key| !key.is_empty())).chain([".", ".."]);
    names.find(|name| resolve(name, from, exists).as_deref() == Some(target)).unwrap_or(target).to_owned()
}

/// `wanted`, or with the first number after it that is free: "lamp", "lamp_2", "lamp_3".
pub(crate) fn unique(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.rsplit_once('_').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// A name for a new file must mean the same on every system, and stay in its folder.
pub(crate) fn check_file_name(name: &str) -> Result<(), String> {
    let is_fit = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    name.split('/')
        .all(is_fit)
        .then_some(())
        .ok_or_else(|| format!("\"{name}\" cannot be a file's name: use letters, digits, _, - and /"))
}
