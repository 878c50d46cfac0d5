//! A model, joined with the clips that it borrows and with an animator, so that a tick need look up little by name.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Animation;
use super::animator::{Animator, Layer, LayerState};
use super::blend_space;
use super::file::ClipKeys;
use super::root_motion::Root;
use crate::core::asset::{Assets, Ref};
use crate::core::data::{Data, DataError, Diagnostic, Entity};
use crate::core::state::State;
use crate::systems::model::clip::Clip;
use crate::systems::model::names::{error_in_model, find};
use crate::systems::model::{Mesh, Model, Retarget};

/// A script can ask for any number of them.
const MAX_RIGS: usize = 1024;
/// Of one animator with one model.
const MAX_ERRORS: usize = 50;
/// Seconds past a clip's end that count as its end, since authors round lengths.
const END_TOLERANCE: f32 = 0.02;

pub(super) struct Rig {
    pub model: Arc<Model>,
    pub animator: Option<Arc<Animator>>,
    pub clips: IndexMap<String, RigClip, FxBuildHasher>,
    /// One for each of the animator's.
    layers: Vec<RigLayer>,
    /// What does not fit. The rest plays without it.
    errors: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(super) struct RigClip {
    pub name: String,
    /// Seconds, at its `speed`.
    pub length: f32,
    /// Each signal with its share of the way through the clip, in order.
    pub events: Vec<(f32, String)>,
    pub root: Option<Root>,
    is_reversed: bool,
    source: Arc<Model>,
    index: usize,
    /// If the source is another model. The copy is made when it is first played.
    borrowed: Option<(Rc<Retarget>, OnceCell<Rc<Clip>>)>,
}

pub(super) struct RigLayer {
    /// A weight for each node.
    pub mask: Vec<f32>,
    pub reference: Option<usize>,
    /// For each state, an index into the rig's clips for each of its own.
    clips: Vec<Vec<Option<usize>>>,
}

impl RigClip {
    fn new(source: &Arc<Model>, index: usize, retarget: Option<&Rc<Retarget>>) -> RigClip {
        RigClip {
            name: source.clips[index].name.clone(),
            length: source.clips[index].length,
            events: Vec::new(),
            root: None,
            is_reversed: false,
            source: source.clone(),
            index,
            borrowed: retarget.map(|retarget| (retarget.clone(), OnceCell::new())),
        }
    }

    pub(super) fn curves(&self) -> &Clip {
        let clip = &self.source.clips[self.index];
        self.borrowed.as_ref().map_or(clip, |(retarget, copy)| copy.get_or_init(|| Rc::new(retarget.clip(clip))))
    }

    /// The time on its curves that is this share of the way through it.
    pub(super) fn time_at(&self, progress: f32) -> f32 {
        self.source.clips[self.index].length * if self.is_reversed { 1.0 - progress } else { progress }
    }
}

impl Rig {
    /// `name` is the model's.
    pub(super) fn new(
        name: &str,
        model: Arc<Model>,
        libraries: Vec<(&str, Arc<Model>)>,
        animator: Option<Arc<Animator>>,
    ) -> Rig {
        let clips = (0..model.clips.len()).map(|index| RigClip::new(&model, index, None));
        let clips = clips.map(|clip| (clip.name.clone(), clip)).collect();
        let mut rig = Rig { model, animator: animator.clone(), clips, layers: Vec::new(), errors: Vec::new() };
        for (file, library) in libraries {
            match rig.retarget(file, &library) {
                Ok(retarget) => (0..library.clips.len())
                    .map(|index| RigClip::new(&library, index, retarget.as_ref()))
                    .for_each(|clip| _ = rig.clips.entry(clip.name.clone()).or_insert(clip)),
                Err(error) => {
                    rig.errors.push(Diagnostic::error(error_in_model(name, error).at("clips_from").at("animation")));
                }
            }
        }
        let Some(animator) = animator else { return rig };
        let (mut errors, mut adjusted) = (Vec::new(), Vec::new());
        for (own, keys, source) in &animator.clips {
            let mut within = Vec::new();
            adjusted.extend(rig.adjusted_clip(own, keys, source.as_ref(), &mut within));
            errors.extend(within.into_iter().map(|error| error.at(own).at("clips")));
        }
        rig.clips.extend(adjusted.into_iter().map(|clip| (clip.name.clone(), clip)));
        for layer in &animator.layers {
            let mut within = Vec::new();
            rig.layers.push(rig.layer(layer, &mut within));
            errors.extend(within.into_iter().map(|error| error.at(&layer.name).at("layers")));
        }
        rig.errors.extend(
            errors.into_iter().take(MAX_ERRORS).map(|error| animator.document.blame(&error_in_model(name, error))),
        );
        rig
    }

    /// `None` for the rig's own model.
    fn retarget(&self, file: &str, source: &Arc<Model>) -> Result<Option<Rc<Retarget>>, DataError> {
        if Arc::ptr_eq(source, &self.model) {
            return Ok(None);
        }
        let retarget = Retarget::new(source, &self.model).map(|retarget| Some(Rc::new(retarget)));
        retarget.ok_or_else(|| DataError::new(format!("no bone has the name of one in \"{file}\"")))
    }

    fn source_clip(&self, name: &str, keys: &ClipKeys, source: Option<&Arc<Model>>) -> Result<RigClip, DataError> {
        let name = keys.source.as_deref().unwrap_or(name);
        let Some((source, file)) = source.zip(keys.model.as_ref().map(Ref::name)) else {
            return self.find_clip(name).map(|index| self.clips[index].clone());
        };
        let index = match source.clip(name) {
            Err(_) if keys.source.is_none() && source.clips.len() == 1 => 0,
            found => found.map_err(|error| DataError::new(format!("which borrows from \"{file}\", {error}")))?,
        };
        Ok(RigClip::new(source, index, self.retarget(file, source)?.as_ref()))
    }

    fn adjusted_clip(
        &self,
        name: &str,
        keys: &ClipKeys,
        source: Option<&Arc<Model>>,
        errors: &mut Vec<DataError>,
    ) -> Option<RigClip> {
        let mut clip = self.source_clip(name, keys, source).map_err(|error| errors.push(error)).ok()?;
        // In another letter case, it is still the model's clip that is meant.
        let same = self.find_clip(name).ok().map(|index| self.clips[index].name.as_str());
        let authored = clip.length;
        clip.name = same.unwrap_or(name).to_owned();
        (clip.length, clip.is_reversed) = ((authored / keys.speed.abs()).min(f32::MAX), keys.speed < 0.0);
        for (signal, time) in keys.events.iter().flat_map(|(signal, times)| times.0.iter().map(move |it| (signal, *it)))
        {
            if !(0.0..=authored + END_TOLERANCE).contains(&time) {
                let allowed = format!("seconds from 0 to the clip's length of {authored:.3}");
                errors.push(DataError::expected(allowed, &time.to_value()).at(signal).at("events"));
                continue;
            }
            let progress = (time / authored.max(1e-6)).min(1.0);
            clip.events.push((if clip.is_reversed { 1.0 - progress } else { progress }, signal.clone()));
        }
        clip.events.sort_by(|a, b| a.0.total_cmp(&b.0));
        match keys.root_motion.as_ref().map(|bone| self.model.node(bone)) {
            Some(Ok(node)) => clip.root = Some(Root::new(&self.model, &clip, node, keys.root_turns)),
            Some(Err(error)) => errors.push(error.at("root_motion")),
            None => {}
        }
        Some(clip)
    }

    fn layer(&self, layer: &Layer, errors: &mut Vec<DataError>) -> RigLayer {
        let mut named = vec![None; self.model.nodes.len()];
        for (bone, weight) in &layer.keys.mask {
            match self.model.node(bone) {
                Ok(node) => named[node] = Some(*weight),
                Err(error) => errors.push(error.at(bone).at("mask")),
            }
        }
        // A mask that only takes bones away starts from the whole model.
        let top = f32::from(layer.keys.mask.values().all(|weight| *weight == 0.0));
        let mut mask: Vec<f32> = Vec::new();
        for (node, named) in self.model.nodes.iter().zip(named) {
            mask.push(named.or(node.parent.map(|parent| mask[parent])).unwrap_or(top));
        }
        let mut clip = |name: &str, path: &[&str]| {
            let at = |error| path.iter().rev().fold(error, DataError::at);
            self.find_clip(name).map_err(|error| errors.push(at(error))).ok()
        };
        let reference = layer.keys.reference.as_ref().and_then(|name| clip(name, &["reference"]));
        let of_state = |state: &LayerState| {
            let key = if state.axes.is_empty() { "clip" } else { "points" };
            state.clips.iter().map(|name| clip(name, &["states", &state.name, key])).collect()
        };
        RigLayer { mask, reference, clips: layer.states.iter().map(of_state).collect() }
    }

    /// An index into `clips`.
    pub(super) fn find_clip(&self, name: &str) -> Result<usize, DataError> {
        self.clips.get_index_of(name).map_or_else(|| find("clip", name, self.clips.keys().map(String::as_str)), Ok)
    }

    pub(super) fn clip(&self, name: &str) -> Option<&RigClip> {
        let other_case = || self.clips.values().find(|clip| clip.name.eq_ignore_ascii_case(name));
        if name.is_empty() { None } else { self.clips.get(name).or_else(other_case) }
    }

    /// Bottom first.
    pub(super) fn layers(&self) -> impl DoubleEndedIterator<Item = (&Layer, &RigLayer)> {
        self.animator.as_ref().map_or(&[][..], |animator| &animator.layers).iter().zip(&self.layers)
    }

    /// The clips that play in one of a layer's states, each with its share.
    pub(super) fn blend(
        &self,
        (layer, bound): (&Layer, &RigLayer),
        state: usize,
        animation: &Animation,
    ) -> SmallVec<[(&RigClip, f32); 4]> {
        let LayerState { points, axes, .. } = &layer.states[state];
        let at = [0, 1].map(|axis| axes.get(axis).map_or(0.0, |axis| axis.get(animation)));
        let shares = bound.clips[state].iter().zip(blend_space::weights(points, at.into()));
        shares
            .filter(|(_, share)| *share > 0.0)
            .filter_map(|(clip, share)| Some((&self.clips[(*clip)?], share)))
            .collect()
    }
}

const TICKS_A_PRUNING: u64 = 300;

type RigKey = (Ref<Model>, Option<Ref<Model>>, Option<Ref<Animator>>, Vec<Ref<Model>>);

/// With whether it has been asked for since the last pruning.
type CachedRig = (Option<Rc<Rig>>, bool);

/// The rigs that have been made from the assets in play.
#[derive(Default)]
pub(super) struct Rigs {
    assets: RefCell<Weak<Assets>>,
    made: RefCell<FxHashMap<RigKey, CachedRig>>,
    /// The scene and the stretch of ticks of the last pruning.
    pruned: (Option<Entity>, u64),
}

/// Lets go of the rigs that have gone unused, so that their models can be dropped from memory.
pub(super) fn prune(state: &mut State) {
    let (now, rigs) = ((state.world.scene(), state.tick / TICKS_A_PRUNING), state.systems.get_mut::<Rigs>());
    let before = std::mem::replace(&mut rigs.pruned, now);
    if before != now {
        rigs.made.get_mut().retain(|_, (_, is_used)| std::mem::take(is_used) && before.0 == now.0);
    }
}

/// `None` without a model that loads.
pub(super) fn rig_of(state: &State, mesh: &Mesh, animation: &Animation) -> Option<Rc<Rig>> {
    rig_for(state, mesh.model.as_ref()?, None, animation)
}

/// A level of detail borrows the clips of the `full` model, and may well lack some of its bones.
pub(super) fn rig_for(
    state: &State,
    name: &Ref<Model>,
    full: Option<&Ref<Model>>,
    animation: &Animation,
) -> Option<Rc<Rig>> {
    let (rigs, assets) = (state.systems.get::<Rigs>(), &state.assets);
    let mut made = rigs.made.borrow_mut();
    if rigs.assets.borrow().as_ptr() != Rc::as_ptr(assets) || made.len() > MAX_RIGS {
        rigs.assets.replace(Rc::downgrade(assets));
        made.clear();
    }
    let make = || {
        let libraries =
            full.into_iter().chain(&animation.clips_from).filter_map(|file| Some((file.name(), assets.get(file)?)));
        let animator = animation.animator.as_ref().and_then(|animator| assets.get(animator));
        let rig = Rig::new(name.name(), assets.get(name)?, libraries.collect(), animator);
        rig.errors.iter().filter(|_| full.is_none()).for_each(|error| assets.report(error.clone()));
        Some(Rc::new(rig))
    };
    let key = (name.clone(), full.cloned(), animation.animator.clone(), animation.clips_from.clone());
    let (rig, is_used) = made.entry(key).or_insert_with(|| (make(), true));
    *is_used = true;
    rig.clone()
}
