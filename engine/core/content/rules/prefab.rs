//! A prefab as a rule sees it: the keys of its file, with all that it inherits and every default filled in.

use super::{Catalog, View};
use crate::core::content::Prefab;
use crate::core::content::builder::{Builder, Drafts, flatten, inner};
use crate::core::content::draft::Draft;
use crate::core::content::inputs::Inputs;
use crate::core::data::{Kind, Table, Value};
use crate::core::pack::{REMOVE, behaviours_as_table, path_key};

impl Catalog {
    pub(super) fn prefab(&self, name: &str) -> View {
        let (inputs, mut view) = (Inputs::new(&self.assets), View::default());
        let Some(prefab) = inputs.named::<Prefab>(name) else {
            let of = crate::core::asset::AssetType::of::<Prefab>();
            return View { errors: self.assets.errors_of(&of, &Catalog::path(&of, name)), ..view };
        };
        let draft = Draft::of_file(&prefab.0)
            .and_then(|mut draft| draft.expand(&inputs.prefabs(&[]), &mut 0, &mut view.errors).map(|()| draft));
        match draft {
            Ok(draft) => {
                let (library, diagnostics) = (&self.library, &mut view.errors);
                let mut builder = Builder { library, inputs: &inputs, is_scene: false, rest: None, diagnostics };
                (view.value, view.written) = self.entity(&mut builder, "", &flatten(&draft, true));
            }
            Err(error) => view.errors.push(error),
        }
        View { uses: inputs.uses(), ..view }
    }

    /// One entity with those inside it, as it is shown and as it is written.
    fn entity(&self, builder: &mut Builder, key: &str, drafts: &Drafts) -> (Value, Value) {
        let mut keys = builder.part(key, "", drafts, &mut Default::default());
        let mut written = drafts[key].values.as_table().cloned().unwrap_or_default();
        // These follow from an entity's place in the file, and a copy of it elsewhere must not take them along.
        keys.retain(|key, _| !["name", "parent"].contains(&key.as_str()) || written.contains_key(key));
        let mut written_behaviours = Table::new();
        let given = written.remove("behaviours").unwrap_or_default();
        for (name, fields) in behaviours_as_table(&given).unwrap_or(given).as_table().into_iter().flatten() {
            written_behaviours.insert(name.clone(), fields.clone());
            written_behaviours.insert(self.library.behaviour(name).map_or(name, |it| it.0).clone(), fields.clone());
        }
        written.insert("behaviours".to_owned(), Value::Table(written_behaviours));
        if let Value::Table(behaviours) = keys.entry("behaviours".to_owned()).or_insert(Value::table([])) {
            for (name, fields) in behaviours {
                let mut all = self.defaults.get(name).cloned().unwrap_or_default();
                all.extend(fields.as_table().cloned().unwrap_or_default());
                *fields = Value::Table(all);
            }
        }
        for (name, value) in &mut keys {
            name_entities(value, written.get(name).unwrap_or(&Value::Nil));
            let native = self.library.native.named(name).filter(|_| !self.library.components.contains_key(name));
            native.inspect(|component| drop_state(&component.kind, value));
        }
        let (mut shown_children, mut written_children) = (Table::new(), Table::new());
        for (name, _) in drafts[key].children.iter().filter(|(_, child)| child.is_some()) {
            let (shown, written) = self.entity(builder, &inner(key, name), drafts);
            shown_children.insert(name.clone(), shown);
            written_children.insert(name.clone(), written);
        }
        keys.insert("entities".to_owned(), Value::Table(shown_children));
        written.insert("entities".to_owned(), Value::Table(written_children));
        (Value::Table(keys), Value::Table(written))
    }
}

/// Puts back the names that other entities are written as.
fn name_entities(value: &mut Value, written: &Value) {
    match value {
        Value::Entity(_) => *value = written.clone(),
        Value::Table(table) => table.iter_mut().for_each(|(key, item)| name_entities(item, written.get(key))),
        Value::List(items) => {
            let written = if let Value::List(written) = written { &written[..] } else { &[] };
            items.iter_mut().zip(written).for_each(|(item, written)| name_entities(item, written));
        }
        _ => {}
    }
}

/// Takes out the fields that the engine keeps up, which no file may set.
fn drop_state(kind: &Kind, value: &mut Value) {
    match (kind, value) {
        (Kind::Optional(inner), value) => drop_state(inner, value),
        (Kind::Either(forms), value) => forms.iter().for_each(|form| drop_state(form, value)),
        (Kind::List(inner, _), Value::List(items)) => items.iter_mut().for_each(|item| drop_state(inner, item)),
        (Kind::Map(inner), Value::Table(table)) => table.values_mut().for_each(|item| drop_state(inner, item)),
        (Kind::Record(record), Value::Table(table)) => {
            for field in &record().fields {
                match table.get_mut(field.name) {
                    Some(_) if field.is_state() => _ = table.remove(field.name),
                    Some(item) => drop_state(&field.kind, item),
                    None => {}
                }
            }
        }
        _ => {}
    }
}

fn children(entity: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    let children = if let Value::Table(keys) = entity { keys.get_mut("entities") } else { None };
    children.and_then(|it| if let Value::Table(all) = it { Some(all) } else { None }).into_iter().flatten()
}

/// A rule may list behaviours by their names alone, as a file may.
pub(super) fn spell_out_behaviours(entity: &mut Value) {
    if let (Some(table), Value::Table(keys)) = (behaviours_as_table(entity.get("behaviours")), &mut *entity) {
        keys.insert("behaviours".to_owned(), table);
    }
    children(entity).for_each(|(_, child)| spell_out_behaviours(child));
}

/// A rule is shown a `look_at` as the rotation that it gives, and scripts' names in lower case. Its patch would do
/// nothing beside a file that has them otherwise.
pub(super) fn fit_to_file(patch: &mut Value, written: &Value) {
    let Value::Table(keys) = patch else { return };
    if keys.contains_key("rotation") && !written.get("look_at").is_nil() {
        keys.entry("look_at".to_owned()).or_insert(REMOVE.into());
    }
    if let Some(Value::Table(behaviours)) = keys.get_mut("behaviours") {
        for spelling in written.get("behaviours").as_table().into_iter().flat_map(Table::keys) {
            let fields = behaviours.remove(&path_key(spelling).replace('\\', "/"));
            behaviours.extend(fields.map(|fields| (spelling.clone(), fields)));
        }
    }
    children(patch).for_each(|(name, child)| fit_to_file(child, written.get("entities").get(name)));
}
