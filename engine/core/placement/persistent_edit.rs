//! Carries edits of the scenes that play has left to the persistent entities that came from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::follow::Edit;
use crate::core::content::{Blueprint, ENTITY_KEYS, Part, outer};
use crate::core::data::{Entity, Table, Value};
use crate::core::state::State;
use crate::core::world::{Members, Origin};

impl State {
    /// An entity that several scenes have follows the one in play, or else the first. Each of the others has a say only
    /// in the components and behaviours that those before it do not mention, so that no edit arrives twice.
    pub(super) fn follow_persistent_members(&mut self, baselines: &BTreeMap<String, Arc<Blueprint>>) {
        let Some(scene) = self.world.scene().filter(|_| !self.persistent_members.values().all(Members::is_empty))
        else {
            return;
        };
        let (library, current) = (self.library.clone(), self.world.copies.get(&scene).cloned().unwrap_or_default());
        let is_edited = |source: &String| {
            let versions = baselines.get(source).zip(library.blueprints.get(source));
            *source != current.source && versions.is_some_and(|(old, new)| !Arc::ptr_eq(old, new))
        };
        if !self.persistent_members.keys().any(is_edited) {
            return;
        }
        let mut earlier = BTreeMap::<Entity, Vec<(&str, &str)>>::new();
        earlier.extend(current.members.iter().map(|(key, entity)| (*entity, vec![(&*current.source, &**key)])));
        let persistent_members = self.persistent_members.clone();
        for (source, members) in persistent_members.iter().filter(|(source, _)| **source != current.source) {
            let versions = baselines.get(source).zip(library.blueprints.get(source));
            if let Some((old, new)) = versions.filter(|(old, new)| !Arc::ptr_eq(old, new) && old != new) {
                let is_led = |key: &str| {
                    let nearest = std::iter::successors(Some(key), |key| outer(key)).find_map(|key| members.get(key));
                    nearest.is_some_and(|entity| !earlier.contains_key(entity))
                };
                let mut copy = Origin { members: members.clone(), ..Origin::default() };
                let mut errors = self.follow(&Edit::between(old, new).only(is_led), &mut copy, Some(scene));
                for (key, entity) in members {
                    let (Some(others), Some(after)) = (earlier.get(entity), new.part(key)) else { continue };
                    if old.part(key).is_none() && self.mark_present(*entity).is_some() {
                        self.update_shelved(&[*entity]);
                    }
                    let Some(before) = old.part(key).filter(|_| self.world.contains(*entity)) else { continue };
                    let said = others.iter().flat_map(|(source, key)| {
                        [baselines, &library.blueprints].into_iter().filter_map(|all| all.get(*source)?.part(key))
                    });
                    let said = Vec::from_iter(said.map(Part::values));
                    let before = self.bound(before, keys_only_in(before.values(), &said), members, true);
                    let after = self.bound(after, keys_only_in(after.values(), &said), members, true);
                    self.edit(*entity, &before, &after, &mut errors);
                }
                self.report_errors(source, errors);
                self.persistent_members.insert(source.clone(), copy.members);
            }
            members.iter().for_each(|(key, entity)| earlier.entry(*entity).or_default().push((source, key)));
        }
    }
}

/// The components and behaviours of a part that none of the `others` has.
fn keys_only_in(mut own: Table, others: &[Table]) -> Table {
    let is_said =
        |name: &str| others.iter().any(|other| other.get("behaviours").is_some_and(|it| !it.get(name).is_nil()));
    let mut behaviours = own.get("behaviours").and_then(Value::as_table).cloned().unwrap_or_default();
    behaviours.retain(|name, _| !is_said(name));
    own.retain(|key, _| !ENTITY_KEYS.contains(&key.as_str()) && !others.iter().any(|other| other.contains_key(key)));
    own.insert("behaviours".to_owned(), Value::Table(behaviours));
    own
}
