//! One tick of every animation: clocks, states, events and root motion. No pose is computed.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::carrier::{director, measure};
use super::component::MAX_SPEED;
use super::rig::{Rig, rig_of};
use super::root_motion::Travel;
use super::stride::Played;
use super::{Animation, ik};
use crate::core::data::{Entity, Value};
use crate::core::state::{Event, Signal, State};
use crate::core::world::Component;
use crate::systems::model::Mesh;
use crate::systems::model::names::{error_in_model, report};

/// That one entity's clips send in one tick.
const MAX_EVENTS: usize = 64;

/// The signals of this tick, each with whom it is for.
type Delivered<'a> = FxHashSet<(Option<Entity>, &'a str)>;

pub(super) fn step(state: &mut State) {
    let delivered: Delivered = state.delivered.iter().map(|signal| (signal.to, signal.name.as_str())).collect();
    let mut sent = Vec::new();
    for (&entity, mesh, animation) in state.world.query::<(&Entity, Option<&Mesh>, &mut Animation)>().iter() {
        (animation.root_velocity, animation.root_spin) = (Vec3::ZERO, 0.0);
        let Some((mesh, rig)) = mesh.and_then(|mesh| Some((mesh, rig_of(state, mesh, animation)?))) else { continue };
        let mut player = Player { state, entity, rig: &rig, travel: Travel::default(), events: 0, sent: &mut sent };
        player.report_unknown_names(mesh, animation);
        let uncovered = player.play_layers(animation, &delivered);
        player.play_clip(animation, uncovered);
        player.set_root_motion(animation);
        ik::aim(&state.world, entity, animation);
    }
    sent.sort_by_key(|(signal, _)| signal.from);
    state.events.extend(sent.into_iter().map(|(signal, data)| Event::Signal(signal, data)));
}

/// Plays one entity's animation.
struct Player<'a> {
    state: &'a State,
    entity: Entity,
    rig: &'a Rig,
    travel: Travel,
    /// How many it has sent.
    events: usize,
    sent: &'a mut Vec<(Signal, Value)>,
}

impl Player<'_> {
    fn report_unknown_names(&self, mesh: &Mesh, animation: &Animation) {
        let (assets, model) = (&self.state.assets, mesh.model.as_ref().map_or("", |model| model.name()));
        let clips = [&animation.clip].into_iter().chain(&animation.mix).filter(|clip| !clip.is_empty());
        let clips = clips.filter_map(|clip| self.rig.find_clip(clip).err());
        for error in clips.chain(ik::errors(&self.rig.model, animation)) {
            report(assets, Animation::NAME, error_in_model(model, error));
        }
        if let Some(Err(error)) = self.rig.animator.as_ref().map(|it| it.check_parameters(animation)) {
            report(assets, Animation::NAME, error);
        }
    }

    /// Returns how much of the component's own clip shows through them.
    fn play_layers(&mut self, animation: &mut Animation, delivered: &Delivered) -> f32 {
        let (world, entity, rig, dt) = (&self.state.world, self.entity, self.rig, self.state.dt as f32);
        let Some(animator) = &rig.animator else { return 1.0 };
        if animator.uses_built_in {
            measure(world, entity, animation, animator.smoothing, dt);
        }
        let hearers = || [None, Some(entity), director(world, entity)];
        let heard = |name: &str| !delivered.is_empty() && hearers().iter().any(|to| delivered.contains(&(*to, name)));
        let (mut playbacks, mut uncovered) = (std::mem::take(&mut animation.layers), 1.0);
        for (layer, bound) in rig.layers().rev() {
            let playback = match playbacks.get_mut(&layer.name) {
                Some(playback) => playback,
                None => playbacks.entry(layer.name.clone()).or_default(),
            };
            playback.choose(layer, animation, heard);
            let shown = uncovered * layer.weight(animation);
            let moves = if layer.replaces_all() { shown } else { 0.0 };
            let played = |played: Played| self.take(&played, Some(&layer.name), shown > 0.0, moves);
            if let Some(signal) = playback.advance(rig, (layer, bound), animation, dt, played) {
                let data = [("layer", layer.name.as_str().into()), ("state", playback.state.as_str().into())];
                self.send(signal, Value::table(data));
            }
            if moves > 0.0 {
                uncovered -= moves * playback.presence(layer);
            }
        }
        animation.layers = playbacks;
        uncovered
    }

    fn play_clip(&mut self, animation: &mut Animation, shown: f32) {
        let has_ended =
            animation.advance(self.rig, self.state.dt as f32, |it| self.take(&it, None, shown > 0.0, shown));
        if let Some(name) = animation.end_signal.as_ref().filter(|_| has_ended) {
            self.sent.push((Signal { name: name.clone(), to: Some(self.entity), from: Some(self.entity) }, Value::Nil));
        }
    }

    /// Sends the events that a clip has passed, and adds the share `moves` of its root motion.
    fn take(&mut self, &Played { clip, stride, weight, leads }: &Played, layer: Option<&str>, shows: bool, moves: f32) {
        if let Some(root) = clip.root.as_ref().filter(|_| moves > 0.0) {
            let Travel { way, turn } = root.travel(clip, stride);
            self.travel.way += way * weight * moves;
            self.travel.turn += turn * weight * moves;
        }
        if !leads || !shows || clip.events.is_empty() {
            return;
        }
        for span in stride.spans() {
            let mut due = Vec::from_iter(clip.events.iter().filter(|(at, _)| span.passes(at * stride.length)));
            if stride.step < 0.0 {
                due.reverse();
            }
            due.truncate(MAX_EVENTS - self.events);
            self.events += due.len();
            for (_, signal) in due {
                let data =
                    [("clip", clip.name.as_str().into())].into_iter().chain(layer.map(|it| ("layer", it.into())));
                self.send(signal, Value::table(data));
            }
        }
    }

    /// To the entity, and to the one whose figure it is.
    fn send(&mut self, name: &str, data: Value) {
        for to in [self.entity].into_iter().chain(director(&self.state.world, self.entity)) {
            self.sent.push((Signal { name: name.to_owned(), to: Some(to), from: Some(self.entity) }, data.clone()));
        }
    }

    fn set_root_motion(&self, animation: &mut Animation) {
        let (Travel { way, turn }, dt) = (self.travel, self.state.dt as f32);
        if way == Vec3::ZERO && turn == 0.0 {
            return;
        }
        let velocity = self.state.world.drawn_matrix(self.entity, 1.0).transform_vector3(way) / dt;
        let spin = turn.to_degrees() / dt;
        if velocity.is_finite() && spin.is_finite() {
            animation.root_velocity = velocity.clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
            animation.root_spin = spin;
        }
    }
}
