//! What follows from the surveys of all the scripts: which are behaviours, and which may share an entity.

use std::collections::BTreeSet;

use super::project::{Loaded, Project};
use super::survey::Survey;
use super::types::ScriptId;
use crate::core::pack::Sources;

pub(super) struct Knowledge {
    pub surveys: Vec<Survey>,
    /// `None` for a script that is no behaviour.
    pub behaviours: Vec<Option<Relations>>,
}

pub(super) struct Relations {
    /// The behaviour itself, its versions in other packs, and those that it is derived from or that derive from it.
    pub family: BTreeSet<ScriptId>,
    /// Its family, and the behaviours that scenes and prefabs put on its entities.
    pub neighbours: BTreeSet<ScriptId>,
    /// Every behaviour that could be on one of its entities.
    pub companions: BTreeSet<ScriptId>,
    /// Whether `self` in its methods is surely an entity.
    pub is_certain: bool,
}

impl Knowledge {
    pub(super) fn empty(project: &Project) -> Knowledge {
        Knowledge::new(project, project.scripts.iter().map(|_| Survey::default()).collect())
    }

    pub(super) fn new(project: &Project, surveys: Vec<Survey>) -> Knowledge {
        let scripts = &project.scripts;
        let all = BTreeSet::from_iter((0..scripts.len()).filter(|id| is_behaviour(project, &surveys, *id)));
        let families = Vec::from_iter((0..scripts.len()).map(|id| family(project, &surveys, &all, id)));
        let named = |names: BTreeSet<&String>| {
            let found = all.iter().filter(|id| names.contains(&scripts[**id].name));
            BTreeSet::from_iter(found.flat_map(|id| families[*id].iter().copied()))
        };
        let attached_in_play = named(surveys.iter().flat_map(|survey| &survey.attaches).collect());
        let attaches_any = scripts.iter().zip(&surveys).any(|(it, of)| of.attaches_any && it.pack != Sources::STANDARD);
        let relations = |id: ScriptId| {
            let family = families[id].clone();
            let attached = named(family.iter().flat_map(|member| &scripts[*member].attached_with).collect());
            let goes_anywhere = attaches_any || attached.is_empty() || !family.is_disjoint(&attached_in_play);
            let neighbours = &attached | &family;
            Relations {
                companions: if goes_anywhere { all.clone() } else { &neighbours | &attached_in_play },
                is_certain: !scripts[id].attached_with.is_empty() && !is_class(project, id),
                family,
                neighbours,
            }
        };
        let behaviours = (0..scripts.len()).map(|id| all.contains(&id).then(|| relations(id))).collect();
        Knowledge { surveys, behaviours }
    }

    pub(super) fn all_behaviours(&self) -> impl Iterator<Item = ScriptId> + Clone {
        self.behaviours.iter().enumerate().filter_map(|(id, relations)| relations.as_ref().map(|_| id))
    }
}

fn is_class(project: &Project, script: ScriptId) -> bool {
    ["__index", "new"].iter().any(|name| project.entry(script, name).is_some())
}

/// A library may have an `update` or `fields` of its own, so those alone do not make a behaviour.
fn is_behaviour(project: &Project, surveys: &[Survey], id: ScriptId) -> bool {
    let (script, survey) = (&project.scripts[id], &surveys[id]);
    let is_named = || surveys.iter().any(|survey| survey.attaches.contains(&script.name));
    let is_annotated = survey.returned.as_ref().is_some_and(|own| survey.annotated.contains(own));
    let has_fields = matches!(project.entry(id, "fields"), Some(Loaded::Table(_)));
    // A module that is required by a computed name, such as one state of many, may well have an `update`.
    let requires_any = || project.scripts.iter().zip(surveys).any(|(it, of)| of.requires_any && it.pack == script.pack);
    let has_callback = || project.api.names("Callbacks").any(|name| project.entry(id, name).is_some());
    let is_required = surveys.iter().any(|survey| survey.required.contains(&id));
    script.table.is_some()
        && !script.is_test()
        && (!script.attached_with.is_empty()
            || is_annotated
            || is_named()
            || (!is_class(project, id) && !is_required && (has_fields || (has_callback() && !requires_any()))))
}

fn family(project: &Project, surveys: &[Survey], all: &BTreeSet<ScriptId>, id: ScriptId) -> BTreeSet<ScriptId> {
    let uses = |a: ScriptId, b: ScriptId| surveys[a].extended.contains(&b) || surveys[a].required.contains(&b);
    let (mut family, mut pending) = (BTreeSet::from([id]), Vec::from_iter(all.get(&id).copied()));
    while let Some(a) = pending.pop() {
        let is_related = |b: ScriptId| project.scripts[a].name == project.scripts[b].name || uses(a, b) || uses(b, a);
        pending.extend(all.iter().copied().filter(|b| is_related(*b) && family.insert(*b)));
    }
    family
}
