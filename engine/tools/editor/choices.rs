//! The names that an entity's keys may take from its model, its sheet or the scene: clips, bones, frames and the like.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::core::data::{Data, Entity, Value};
use crate::core::state::State;
use crate::systems::animation::Animator;
use crate::systems::model::{Model, model_of, part_names};
use crate::systems::physics::{PhysicsSettings, material_names};
use crate::systems::sprite::Sheet;

/// One entity, by its keys in a file. Those may name assets that the world has refused.
pub(crate) struct Choices<'a> {
    pub state: &'a State,
    pub entity: Option<Entity>,
    pub written: &'a Value,
}

impl Choices<'_> {
    /// What the text at a path may be or, for a map, its keys. `None` if no list is known.
    pub(crate) fn at(&self, path: &[String]) -> Option<Vec<String>> {
        let names = match Vec::from_iter(path.iter().map(String::as_str))[..] {
            ["animation", "clip" | "mix"] | ["nav_agent", "walk_clip" | "stand_clip"] => self.clips(),
            ["animation", "ik" | "look_at"] | ["animation", "ik" | "look_at", _, "bone" | "target_bone"] => {
                bones(&*self.model()?)
            }
            ["animation", "parameters"] => self.animator()?.parameter_names().cloned().collect(),
            ["attach", "bone"] => bones(&*model_of(self.state, self.state.world.parent(self.entity?)?).ok()?),
            ["mesh", "parts"] => part_names(&*self.model()?),
            ["mesh", "morphs"] => self.model()?.morph_names.clone(),
            ["sprite", "clip"] => self.sheet()?.clips.iter().map(|clip| clip.name.clone()).collect(),
            ["sprite", "frame"] => self.sheet()?.frame_names().cloned().collect(),
            ["body" | "character", "material"] => material_names(&self.state.world.setting::<PhysicsSettings>()),
            _ => return None,
        };
        Some(Vec::from_iter(IndexSet::<String>::from_iter(names))).filter(|names| !names.is_empty())
    }

    fn model(&self) -> Option<Arc<Model>> {
        self.state.assets.named(self.written.get("mesh").get("model").as_text()?)
    }

    fn sheet(&self) -> Option<Arc<Sheet>> {
        self.state.assets.named(self.written.get("sprite").get("sheet").as_text()?)
    }

    fn animator(&self) -> Option<Arc<Animator>> {
        self.state.assets.named(self.written.get("animation").get("animator").as_text()?)
    }

    fn clips(&self) -> Vec<String> {
        let lenders = Vec::<String>::from_value(self.written.get("animation").get("clips_from")).unwrap_or_default();
        let models = self.model().into_iter().chain(lenders.iter().filter_map(|name| self.state.assets.named(name)));
        let mut names = Vec::new();
        models.for_each(|model| names.extend(model.clips.iter().map(|clip| clip.name.clone())));
        names.extend(self.animator().iter().flat_map(|animator| animator.clip_names()).cloned());
        names
    }
}

fn bones(model: &Model) -> Vec<String> {
    model.nodes.iter().map(|node| node.name.clone()).collect()
}
