//! Carries an edit into an entity that was spawned from a table of keys, as a tile map's objects are.

use std::sync::Arc;

use super::follow::Edit;
use crate::core::content::{Blueprint, Prefab};
use crate::core::data::{DataError, Entity, Value};
use crate::core::state::State;
use crate::core::world::Origin;

impl State {
    /// As with a scene, a value follows the edit only while it still holds the old one. If `new` is at fault,
    /// nothing changes.
    pub(crate) fn follow_table_edit(&mut self, entity: Entity, old: &Value, new: &Value) -> Result<(), DataError> {
        let (old_prefab, new_prefab) = (self.prefab_in(old).ok().flatten(), self.prefab_in(new)?);
        let after = self.library.build_table(&self.assets, new, root_name(&new_prefab))?;
        // The same edit may have taken away a prefab or a field that the old keys name.
        let mut old = old.clone();
        if let (Value::Table(keys), None) = (&mut old, &old_prefab) {
            keys.remove("prefab");
        }
        let before = self.library.build_table_leniently(&self.assets, &old, root_name(&old_prefab));
        let Some(before) = before else { return Ok(()) };

        let mut copy = self.world.copies.get(&entity).map(|copy| Origin::clone(copy)).unwrap_or_default();
        // Only a prefab's copy has a record of its members, so those of any other are found by name.
        for key in before.parts().map(|part| part.key()) {
            let member = if key.is_empty() { Some(entity) } else { self.world.find_below(entity, key) };
            copy.members.extend(member.filter(|_| !copy.members.contains_key(key)).map(|it| (key.to_owned(), it)));
        }
        let errors = self.follow(&Edit::whole(before.parts(), &after), &mut copy, Some(entity));
        match new_prefab {
            Some((source, blueprint)) => self.remember(entity, source, blueprint, copy),
            // A member on the shelf has no name to be found by.
            None if copy.members.len() > 1 => {
                self.world.copies.insert(entity, Arc::new(Origin { source: String::new(), ..copy }));
            }
            None => _ = self.world.copies.remove(&entity),
        }
        errors.into_iter().next().map_or(Ok(()), Err)
    }

    fn prefab_in(&self, keys: &Value) -> Result<Option<(String, Arc<Blueprint>)>, DataError> {
        keys.get("prefab").as_text().map(|name| self.library.blueprint::<Prefab>(&self.assets, name)).transpose()
    }
}

fn root_name(prefab: &Option<(String, Arc<Blueprint>)>) -> &str {
    prefab.as_ref().and_then(|(source, _)| source.rsplit('/').next()).unwrap_or_default()
}
