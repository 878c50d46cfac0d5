//! The record of the scenes beside the main one: those that were added to it, and those that play has left and kept.

use crate::core::data::{Data, DataError, Digest, Entity, Value};
use crate::core::state::{Registry, SavedSystem, State, SystemState};
use crate::core::world::Component;
use crate::{choice, record};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<SceneState>();
    registry.add_custom_state::<SceneLists>();
}

record! {
    /// What becomes of a scene when play leaves it.
    pub(super) struct SceneState {
        /// Its entities and their scripts wait as they are, and go on when it is loaded or added again.
        keep: bool = false,
    }
}

impl Component for SceneState {
    const NAME: &'static str = "scene_state";
    const OF_SCENE: bool = true;
}

choice! {
    pub(super) enum Progress {
        /// Its entities are getting their numbers, so that each can refer to any other.
        Spawning = "spawning",
        /// They are getting their components.
        Placing = "placing",
        /// Those that are out of play are coming into it.
        Entering = "entering",
        Loaded = "loaded",
        /// Its entities are being shelved.
        Keeping = "keeping",
        /// They are being despawned.
        Unloading = "unloading",
    }
}

record! {
    pub(super) struct AddedScene {
        /// Its entities are below this one.
        root: Entity = Entity(0),
        progress: Progress = Progress::Loaded,
        /// The next part of its blueprint to spawn or place.
        cursor: usize = 0,
        /// The assets that its placed parts have named.
        assets: Vec<String> = Vec::new(),
        /// The entities without scripts or motion that have yet to come or go. The last is next.
        scenery: Vec<Entity> = Vec::new(),
        /// Likewise the others, each of which stands for all below it.
        actors: Vec<Entity> = Vec::new(),
    }
}

record! {
    pub(super) struct KeptScene {
        root: Entity = Entity(0),
        /// Its entities are below its root.
        was_added: bool = false,
        /// The root of the kept main scene that it was left with, and comes back with.
        left_with: Option<Entity> = None,
        /// It does not keep its own state, and so comes back in no other way.
        is_dependent: bool = false,
    }
}

record! {
    pub(super) struct SceneLists {
        /// Oldest first.
        added: Vec<AddedScene> = Vec::new(),
        kept: Vec<KeptScene> = Vec::new(),
    }
}

impl AddedScene {
    pub(super) fn is_leaving(&self) -> bool {
        matches!(self.progress, Progress::Keeping | Progress::Unloading)
    }

    pub(super) fn is_partly_placed(&self) -> bool {
        matches!(self.progress, Progress::Spawning | Progress::Placing)
    }
}

impl SystemState for SceneLists {
    const NAME: &'static str = "scenes";

    fn copy(&self) -> Option<SceneLists> {
        Some(self.clone())
    }

    fn save(&self) -> Value {
        self.to_value()
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        let lists = SceneLists::from_value(saved.data)?;
        let mut roots = lists.added.iter().map(|it| it.root).chain(lists.kept.iter().map(|it| it.root));
        if roots.any(|root| state.world.scene() == Some(root)) {
            return Err(DataError::new("the main scene is listed among the others"));
        }
        *state.scenes_mut() = lists;
        Ok(())
    }

    fn hash(&self, digest: Digest) -> Digest {
        if self.added.is_empty() && self.kept.is_empty() { digest } else { self.digest(digest) }
    }
}

impl State {
    pub(super) fn scenes(&self) -> &SceneLists {
        self.systems.get()
    }

    pub(super) fn scenes_mut(&mut self) -> &mut SceneLists {
        self.systems.get_mut()
    }

    /// "scenes/NAME", or nothing if the root has been despawned.
    pub(super) fn source_of(&self, root: Entity) -> &str {
        self.world.copies.get(&root).map_or("", |copy| &copy.source)
    }

    pub(super) fn name_of_scene(&self, root: Entity) -> &str {
        self.source_of(root).strip_prefix("scenes/").unwrap_or_default()
    }

    pub(super) fn keeps_state(&self, root: Entity) -> bool {
        self.world.get::<SceneState>(root).is_some_and(|it| it.keep)
    }

    /// Whether this is the root of a scene whose entities are its children.
    pub(super) fn is_added_root(&self, root: Entity) -> bool {
        let SceneLists { added, kept } = self.scenes();
        added.iter().any(|it| it.root == root) || kept.iter().any(|it| it.root == root && it.was_added)
    }

    /// The names of the added scenes that are wholly in play, oldest first.
    pub(crate) fn added_scene_names(&self) -> Vec<String> {
        let added = self.scenes().added.iter();
        let loaded = added.filter(|it| it.progress == Progress::Loaded && self.world.contains(it.root));
        loaded.map(|it| self.name_of_scene(it.root).to_owned()).collect()
    }
}
