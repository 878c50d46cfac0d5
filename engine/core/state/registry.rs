//! The registry: all that the engine knows of its systems.

use std::any::Any;
use std::rc::Rc;

use super::queue::QueueType;
use super::systems::StateType;
use super::{Api, QueueLimit, Quota, Request, State, SystemState, Tick};
use crate::core::asset::{Asset, AssetType, Assets};
use crate::core::content::{BlueprintCheck, DataFile, Library, Prefab, Scene};
use crate::core::data::{DataError, Entity, Record, Severity, Table, Value};
use crate::core::pack::{Disk, Layout};
use crate::core::world::{Component, ComponentType, ComponentTypes, Declaration};

/// When a system's step runs. The first three are parts of each tick, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// After scripts' `update`. The signals that it sends arrive in the same tick. It is skipped in a pause.
    Physics,
    /// After signals and `late_update`, in a pause too. [`State::delivered`] lists the signals of this tick.
    Signals,
    /// Last in the tick. It is skipped in a pause, and also runs in the editor's view.
    Animation,
    /// Spawns the entities that components stand for, as a tile map does. It runs after each tick, reload and console
    /// line and after a scene is placed, perhaps several times, so it must let no time pass.
    Spawn,
    /// Brings caches up to date with the world. It follows [`Phase::Spawn`] and each load or rewind, and must neither
    /// spawn nor despawn, since Lua's state may be yet to come back.
    Sync,
    /// Between the end of one scene and the placing of the next.
    SceneChange,
}

/// Finds what is wrong with a scene or prefab that has been placed in a world of its own, where no script has run.
pub type WorldCheck = fn(&State) -> Vec<(Entity, Severity, DataError)>;

/// Passes what is wrong with assets to [`Assets::report`]. It also gets the keys of every entity of every scene and
/// prefab.
pub type AssetCheck = fn(&Assets, &mut dyn Iterator<Item = Table>);

type Step = fn(&mut State);

/// Finds the value that an entity has from elsewhere under a name.
type Inherit = fn(&State, Entity, &str) -> Option<Value>;

/// The start of some paths, and what stands in for the rest.
struct Inherited(&'static str, Inherit);

/// Every component, asset type, Lua binding, check and step of the engine. Each system adds its own, in one function.
///
/// Adding a name twice panics, as that is a mistake in the program and not in a pack.
pub struct Registry {
    #[doc(hidden)]
    pub components: ComponentTypes,
    #[doc(hidden)]
    pub assets: Vec<AssetType>,
    #[doc(hidden)]
    pub api: Api,
    pub(super) states: Vec<StateType>,
    pub(crate) queues: Vec<QueueType>,
    pub(crate) quotas: Vec<Quota>,
    pub(super) input_steps: Vec<fn(&mut State, &Tick)>,
    /// Each with the name of its system.
    steps: Vec<(Phase, &'static str, Step)>,
    blueprint_checks: Vec<BlueprintCheck>,
    pub(crate) world_checks: Vec<WorldCheck>,
    pub(crate) asset_checks: Vec<AssetCheck>,
    /// What the layers above this one register, such as render passes.
    extensions: Vec<Box<dyn Any>>,
}

impl Registry {
    /// Has scenes, prefabs and declared components, and no system.
    pub(crate) fn new() -> Registry {
        let mut registry = Registry {
            components: ComponentTypes::default(),
            assets: Vec::new(),
            api: Api::default(),
            states: Vec::new(),
            queues: Vec::new(),
            quotas: Vec::new(),
            input_steps: Vec::new(),
            steps: Vec::new(),
            blueprint_checks: Vec::new(),
            world_checks: Vec::new(),
            asset_checks: Vec::new(),
            extensions: Vec::new(),
        };
        registry.add_asset::<Scene>();
        registry.add_asset::<Prefab>();
        registry.add_asset::<Declaration>();
        registry.add_asset::<DataFile>();
        registry.add_queue::<Request>(QueueLimit { name: "requests of the program", mod_share: 500, is_silent: false });
        registry
    }

    /// Gives a component its keys in scene files, a place on `self` in Lua, in saves and in the inspector.
    pub fn add_component<T: Component>(&mut self) {
        assert!(self.components.named(T::NAME).is_none(), "the component \"{}\" is registered twice", T::NAME);
        self.components.push(ComponentType::of::<T>());
    }

    /// Makes the engine read, check and reload this type's files.
    pub fn add_asset<T: Asset>(&mut self) {
        assert!(self.assets.iter().all(|of| of.kind != T::KIND), "the asset \"{}\" is registered twice", T::KIND);
        self.assets.push(AssetType::of::<T>());
    }

    /// Gives [`State::systems`] a record that is saved under `name`, hashed and rewound.
    pub fn add_state<T: Record>(&mut self, name: &'static str) {
        self.add_state_type(StateType::of_record::<T>(name));
    }

    /// Gives [`State::systems`] a value that saves and hashes itself.
    pub fn add_custom_state<T: SystemState>(&mut self) {
        self.add_state_type(StateType::of::<T>());
    }

    /// Gives [`State::systems`] a value that is derived from the world and never saved. After a load or a rewind it is
    /// its default, and a [`Phase::Sync`] step fills it again.
    pub fn add_cache<T: Default + 'static>(&mut self) {
        self.add_state_type(StateType::of_cache::<T>(None));
    }

    /// As [`Registry::add_cache`], for one that a rewind under the same files leaves as it is. Then `after_rewind` runs,
    /// and it follows the world's changes as it does in play: see [`Component::FOLLOWS_REWINDS`].
    pub fn add_lasting_cache<T: Default + 'static>(&mut self, after_rewind: fn(&mut State)) {
        self.add_state_type(StateType::of_cache::<T>(Some(after_rewind)));
    }

    fn add_state_type(&mut self, new: StateType) {
        assert!(!self.states.iter().any(|old| old.clashes_with(&new)), "the state {new} is registered twice");
        self.states.push(new);
    }

    /// Adds a [`State::queue`]: commands that go out of the simulation, and are dropped when the next step begins.
    pub fn add_queue<T: 'static>(&mut self, limit: QueueLimit) {
        self.add_cache::<Vec<T>>();
        self.queues.push(QueueType::of::<T>(limit));
    }

    /// Runs `step` in a phase, after those that were added before it. A profile names it after the file that calls
    /// this, or for a `mod.rs`, `main.rs` or `lib.rs` after its folder.
    #[track_caller]
    pub fn add_step(&mut self, phase: Phase, step: fn(&mut State)) {
        let mut parts = std::panic::Location::caller().file().trim_end_matches(".rs").rsplit(['/', '\\']);
        let name = parts.find(|part| !["mod", "main", "lib", "src"].contains(part));
        self.steps.push((phase, name.unwrap_or("the game's Rust"), step));
    }

    /// In order, each after the name of its system.
    pub(crate) fn steps(&self, phase: Phase) -> impl Iterator<Item = (&'static str, Step)> {
        self.steps.iter().filter(move |(when, ..)| *when == phase).map(|(_, name, step)| (*name, *step))
    }

    /// Runs `step` first in each tick, before any script, with what the tick brings from outside.
    pub fn add_input_step(&mut self, step: fn(&mut State, &Tick)) {
        self.input_steps.push(step);
    }

    /// The Lua API, for adding functions to.
    pub fn api(&mut self) -> &mut Api {
        &mut self.api
    }

    /// Limits how many of some costly entities a mod may spawn.
    pub fn add_quota(&mut self, quota: Quota) {
        self.quotas.push(quota);
    }

    /// Runs `check` on each scene and prefab as it loads.
    pub fn add_blueprint_check(&mut self, check: BlueprintCheck) {
        self.blueprint_checks.push(check);
    }

    /// Makes `tallow check` run `check` on each scene and prefab, once it is placed.
    pub fn add_world_check(&mut self, check: WorldCheck) {
        self.world_checks.push(check);
    }

    /// Makes `tallow check` run `check` once.
    pub fn add_asset_check(&mut self, check: AssetCheck) {
        self.asset_checks.push(check);
    }

    /// A script that reads a path which starts with `prefix`, and is not set, gets what `inherit` finds for the rest.
    pub(crate) fn add_inherited(&mut self, prefix: &'static str, inherit: Inherit) {
        self.add_extension(Inherited(prefix, inherit));
    }

    pub(crate) fn inherited(&self, state: &State, entity: Entity, path: &str) -> Option<Value> {
        self.extensions().find_map(|Inherited(prefix, inherit)| inherit(state, entity, path.strip_prefix(prefix)?))
    }

    pub(crate) fn add_extension<T: Any>(&mut self, extension: T) {
        self.extensions.push(Box::new(extension));
    }

    pub(crate) fn extensions<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.extensions.iter().filter_map(|extension| extension.downcast_ref())
    }

    /// A reader of these packs that knows the files of every asset type.
    #[doc(hidden)]
    pub fn disk(&self, layout: Layout) -> Disk {
        Disk::new(layout, self.assets.iter().flat_map(|of| of.extensions).copied().collect())
    }

    /// The library of a game whose files are yet to load.
    pub(crate) fn empty_library(&self) -> Rc<Library> {
        Rc::new(Library::empty(self.components.clone(), self.blueprint_checks.clone()))
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Registry").finish_non_exhaustive()
    }
}
