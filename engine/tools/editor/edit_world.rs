//! A scene or prefab exactly as its file has it. Lights, particles and animations run; scripts and physics do not.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use imbl::OrdMap;

use crate::app::play::Clock;
use crate::core::data::{Color, Entity, Value};
use crate::core::state::{Event, Phase, Signal, State};
use crate::core::world::{Origin, Transform, World};
use crate::present::particle::{Emitter, ParticleType, Particles};
use crate::simulation::LoadedPacks;
use crate::systems::environment::{Ambient, Background};

/// In the preview of a particle type.
const SECONDS_A_BURST: f32 = 1.5;

/// The entities that one file made, by their keys.
#[derive(Clone, Default)]
pub(crate) struct Members(Option<Arc<Origin>>, OnceCell<OrdMap<Entity, String>>);

impl Members {
    /// Of the first copy of `source`, which is "scenes/NAME" or "prefabs/NAME".
    pub(crate) fn of(world: &World, source: &str) -> Members {
        let scene = world.scene().and_then(|scene| world.copies.get(&scene));
        let origin = scene.into_iter().chain(world.copies.values()).find(|origin| origin.source == source);
        Members(origin.cloned(), OnceCell::new())
    }

    /// Of the prefab's copy that an entity is a part of, with the prefab's file and the entity's key there.
    pub(crate) fn of_copy_with(world: &World, entity: Entity) -> Option<(Members, String, String)> {
        let origin = world.lineage(entity).find_map(|above| world.copies.get(&above))?;
        let key = origin.members.iter().find(|(_, member)| **member == entity)?.0.clone();
        let file = origin.source.starts_with("prefabs/").then(|| format!("{}.toml", origin.source))?;
        Some((Members(Some(origin.clone()), OnceCell::new()), file, key))
    }

    /// Becomes `new`, which differs in no keys but these.
    pub(crate) fn follow(&mut self, new: Members, edited: &[String]) {
        let old = std::mem::replace(&mut self.0, new.0);
        let Some(mut keys) = self.1.take() else { return };
        for key in edited {
            old.as_ref().and_then(|old| old.members.get(key)).inspect(|entity| _ = keys.remove(*entity));
            keys.extend(self.entity(key).map(|entity| (entity, key.clone())));
        }
        self.1 = keys.into();
    }

    /// Becomes `new`, and keeps what it has worked out if that is the same.
    pub(crate) fn replace(&mut self, new: Members) {
        if self.0.as_ref().map(Arc::as_ptr) != new.0.as_ref().map(Arc::as_ptr) {
            *self = new;
        }
    }

    /// "scenes/NAME" or "prefabs/NAME".
    pub(crate) fn source(&self) -> Option<&str> {
        Some(&self.0.as_ref()?.source)
    }

    pub(crate) fn entity(&self, key: &str) -> Option<Entity> {
        self.0.as_ref()?.members.get(key).copied()
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.entity(key).is_some()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Entity)> {
        self.0.iter().flat_map(|origin| &origin.members).map(|(key, entity)| (key.as_str(), *entity))
    }

    pub(crate) fn keys(&self) -> &OrdMap<Entity, String> {
        self.1.get_or_init(|| self.iter().map(|(key, entity)| (entity, key.to_owned())).collect())
    }
}

pub(crate) struct EditWorld {
    pub state: State,
    pub particles: Particles,
    /// For the next tick's lights to hear.
    signals: Vec<Signal>,
    clock: Clock,
}

impl EditWorld {
    pub(crate) fn of(loaded: &LoadedPacks, source: &str) -> EditWorld {
        let (particles, signals, clock) = Default::default();
        let mut edit_world = EditWorld { state: State::new(&loaded.registry), particles, signals, clock };
        edit_world.follow(loaded);
        // A file that does not load leaves the world empty, and its errors are in the log.
        _ = match source.split_once('/') {
            Some(("scenes", name)) => edit_world.state.change_scene(name),
            Some((_, name)) => edit_world.state.spawn(&name.into()).map(drop),
            None => Ok(()),
        };
        edit_world.settle();
        edit_world
    }

    /// A world with one entity in it, lit and before a plain backdrop, for a look at an asset.
    pub(crate) fn with(loaded: &LoadedPacks, entity: &Value) -> EditWorld {
        let mut edit_world = EditWorld::of(loaded, "");
        let state = &mut edit_world.state;
        if let Ok(scene) = state.world.spawn(Transform::default()) {
            let ambient = Ambient { ground: Some(Color::hex(0x707078)), brightness: 0.55, ..Ambient::default() };
            state.world.scene = Some(scene);
            state.world.insert(scene, ambient);
            state.world.insert(scene, Background { color: Color::hex(0x343945) });
        }
        let sun = "{ rotation = [-45, 50, 0], light = { kind = 'directional' } }";
        _ = state.spawn(&super::files::spelling::parse(sun).unwrap_or_default());
        _ = state.spawn(entity);
        edit_world.settle();
        let kind = entity.get("emitter").get("type").as_text().and_then(|it| loaded.assets.named::<ParticleType>(it));
        if let Some(kind) = kind.filter(|kind| kind.settings.rate < 1.0) {
            edit_world.set_bursts(kind.settings.count.max(1));
        }
        edit_world
    }

    /// Makes its emitters set off so many particles over and over or, with 0, stream them.
    pub(crate) fn set_bursts(&mut self, burst: u32) {
        let (world, every) = (&mut self.state.world, if burst > 0 { SECONDS_A_BURST } else { 0.0 });
        for entity in world.holders::<Emitter>() {
            let emitter = world.get::<Emitter>(entity).map(|it| Emitter { burst, every, ..Emitter::clone(&it) });
            emitter.into_iter().for_each(|emitter| world.insert(entity, emitter));
        }
    }

    pub(crate) fn has_bursts(&self) -> bool {
        self.state.world.query::<&Emitter>().iter().any(|emitter| emitter.burst > 0)
    }

    /// The keys of the parts of `source` that [`EditWorld::follow`] would change.
    pub(crate) fn edited_keys(&self, loaded: &LoadedPacks, source: &str) -> Vec<String> {
        let versions = self.state.baselines.get(source).zip(loaded.library.blueprints.get(source));
        let (before, after) = versions.map(|(old, new)| old.differences(new)).unwrap_or_default();
        BTreeSet::from_iter(before.iter().chain(&after).map(|part| part.key())).into_iter().map(str::to_owned).collect()
    }

    /// Takes in changed files, as a running game does.
    pub(crate) fn follow(&mut self, loaded: &LoadedPacks) {
        let (state, rate) = (&mut self.state, loaded.stack().game().map_or(60, |game| game.manifest.tick_rate));
        (state.assets, state.library, state.dt) =
            (loaded.assets.clone(), loaded.library.clone(), 1.0 / f64::from(rate));
        state.follow_library(false);
        self.settle();
    }

    pub(crate) fn send(&mut self, name: &str) {
        self.signals.push(Signal { name: name.to_owned(), to: None, from: None });
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.clock.advance(seconds, self.state.dt);
        while self.clock.take_tick(self.state.dt) {
            let state = &mut self.state;
            state.tick += 1;
            state.world.begin_tick();
            state.delivered = std::mem::take(&mut self.signals);
            state.run(Phase::Signals);
            state.run(Phase::Animation);
            self.settle();
            self.particles.step(&self.state);
            self.state.clear_queues();
        }
    }

    fn settle(&mut self) {
        let state = &mut self.state;
        state.run(Phase::Spawn);
        state.run(Phase::Sync);
        state.script_commands.clear();
        for event in state.events.drain(..) {
            if let Event::Signal(signal, _) = event {
                self.signals.push(signal);
            }
        }
    }
}
