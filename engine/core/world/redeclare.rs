//! Carries an edit of a game's component declaration to the values in play and on the shelves.

use std::sync::Arc;

use super::shelf::{Divergence, Shelf};
use super::{Declaration, DeclaredField, Entity, Rows, World};
use crate::core::data::Value;

impl World {
    pub(crate) fn declare(&mut self, new: &Arc<Declaration>) {
        if self.declared.get(&new.name).is_some_and(|rows| rows.declaration == *new) {
            return;
        }
        let mut rows = Rows::new(new.clone());
        if let Some(earlier) = self.declared.remove(&new.name) {
            let old = &earlier.declaration;
            for &entity in &earlier.entities {
                let values = earlier.read(entity).unwrap_or_default();
                rows.write(entity, &self.with_shelf(entity, |shelf| refit(shelf, &values, old, new)));
            }
            for entity in Vec::<Entity>::from_iter(self.shelves.keys().copied()) {
                self.with_shelf(entity, |shelf| refit_shelved(shelf, old, new));
            }
            self.replaced.entry(new.name.clone()).or_insert(earlier.declaration);
        }
        self.declared.insert(new.name.clone(), rows);
    }
}

impl Declaration {
    pub(crate) fn field(&self, name: &str) -> Option<&DeclaredField> {
        self.fields.iter().find(|field| field.name == name)
    }
}

fn refit_shelved(shelf: &mut Shelf, old: &Declaration, new: &Declaration) {
    if let Some(values) = shelf.taken.as_mut().and_then(|taken| taken.declared.remove(&new.name)) {
        let values = refit(shelf, &values, old, new);
        shelf.taken.iter_mut().for_each(|taken| _ = taken.declared.insert(new.name.clone(), values.clone()));
    }
    if let Some(mut component) = shelf.components.remove(&new.name) {
        if !component.value.is_nil() {
            component.value = refit(shelf, &component.value, old, new);
        }
        shelf.components.insert(new.name.clone(), component);
    }
}

/// One entity's values under the new declaration. A value that still was the default becomes the new default. One
/// whose field is gone, or no longer takes it, waits on the shelf for a declaration that does.
fn refit(shelf: &mut Shelf, values: &Value, old: &Declaration, new: &Declaration) -> Value {
    let path = |field: &DeclaredField| format!("{}.{}", new.name, field.name);
    let aside = |field: &DeclaredField| format!("{} (unfit)", path(field));
    for field in old.fields.iter().filter(|field| new.field(&field.name).is_none()) {
        let value = values.get(&field.name);
        let waiting = shelf.take(&aside(field)).filter(|it| it.left == *value).map(|it| it.played);
        if let Some(played) = waiting.or_else(|| (*value != field.default).then(|| value.clone())) {
            shelf.put(Divergence { path: aside(field), played, ..Divergence::default() });
        }
    }
    Value::table(new.fields.iter().map(|field| {
        let (before, value) = (old.field(&field.name), values.get(&field.name));
        let wanted = match (shelf.take(&aside(field)).filter(|it| it.left == *value), before) {
            (Some(waiting), _) => waiting.played,
            (None, Some(before)) => shelf.follow(&path(field), value, &before.default, &field.default),
            (None, None) => field.default.clone(),
        };
        let accepted = field.accept(&wanted).unwrap_or_else(|_| field.default.clone());
        if accepted != wanted {
            let left = accepted.clone();
            shelf.put(Divergence { path: aside(field), played: wanted, left, ..Divergence::default() });
        }
        (field.name.as_str(), accepted)
    }))
}
