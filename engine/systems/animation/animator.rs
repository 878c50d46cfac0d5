//! An animator, with the names in its file looked up. It knows no model: a [`Rig`](super::rig::Rig) joins the two.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::Animation;
use super::condition::{Condition, Operand, Parameter, Scope};
use super::file::{AnimatorFile, ClipKeys, LayerKeys, StateKeys, TransitionKeys};
use crate::core::asset::{Asset, Loader};
use crate::core::data::{Data, DataError, Diagnostic, Kind};
use crate::core::pack::Document;
use crate::systems::model::Model;
use crate::systems::model::names::find;

/// The state that every layer has, in which it shows what is below it.
pub(super) const NONE: &str = "none";

/// A file of `animators/`.
pub struct Animator {
    pub(super) parameters: BTreeMap<String, Parameter>,
    pub(super) smoothing: f32,
    pub(super) uses_built_in: bool,
    /// Each with the model that it names, if it names one.
    pub(super) clips: Vec<(String, ClipKeys, Option<Arc<Model>>)>,
    /// Bottom first.
    pub(super) layers: Vec<Layer>,
    /// For the lines of what a model turns out to lack.
    pub(super) document: Document,
}

pub(super) struct Layer {
    pub name: String,
    pub keys: LayerKeys,
    pub weight: Operand,
    /// An index into `states`, as are those of transitions.
    pub start: usize,
    /// [`NONE`] is the first.
    pub states: Vec<LayerState>,
    /// In the order in which they are tried.
    pub transitions: Vec<Transition>,
}

pub(super) struct LayerState {
    pub name: String,
    /// One for a plain state, and none for [`NONE`].
    pub clips: Vec<String>,
    pub points: Vec<Vec2>,
    pub axes: Vec<Operand>,
    pub speed: Operand,
    pub looping: bool,
    pub end_signal: Option<String>,
}

pub(super) struct Transition {
    /// With none, any but `to`.
    pub from: Vec<usize>,
    pub to: usize,
    pub on: Option<String>,
    pub when: Option<Condition>,
    pub after: f32,
    pub blend: f32,
}

impl Asset for Animator {
    const KIND: &'static str = "animator";
    const FOLDER: &'static str = "animators";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(AnimatorFile::kind);
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let document = loader.document()?;
        let AnimatorFile { parameters, smoothing, clips: clip_keys, layers: layer_keys } = loader.decode(&document)?;
        let mut clips = Vec::new();
        for (name, keys) in clip_keys {
            let model = keys.model.as_ref().map(|model| loader.asset(model.name())).transpose();
            let model = model.map_err(|error| document.blame(&error.at("model").at(&name).at("clips")))?;
            clips.push((name, keys, model));
        }
        let mut scope = Scope { declared: &parameters, uses_built_in: false };
        let mut layers = Vec::new();
        for (name, keys) in document.in_order(&["layers"], &layer_keys) {
            let layer = Layer::new(name, keys, &mut scope, &document);
            layers.push(layer.map_err(|error| document.blame(&error.at(name).at("layers")))?);
        }
        Ok(Animator { uses_built_in: scope.uses_built_in, parameters, smoothing, clips, layers, document })
    }
}

impl Animator {
    pub(crate) fn parameter_names(&self) -> impl Iterator<Item = &String> {
        self.parameters.keys()
    }

    /// Those that it defines, which a model need not have.
    pub(crate) fn clip_names(&self) -> impl Iterator<Item = &String> {
        self.clips.iter().map(|(name, ..)| name)
    }

    /// Refuses a parameter that the file does not declare.
    pub(super) fn check_parameters(&self, animation: &Animation) -> Result<(), DataError> {
        match animation.parameters.keys().find(|name| !self.parameters.contains_key(*name)) {
            Some(name) => Err(DataError::unknown("parameter", name, self.parameters.keys()).at(name).at("parameters")),
            None => Ok(()),
        }
    }
}

impl Layer {
    fn new(name: &str, keys: &LayerKeys, scope: &mut Scope, document: &Document) -> Result<Layer, DataError> {
        let mut states = vec![LayerState { clips: Vec::new(), ..LayerState::new(NONE, &StateKeys::default(), scope)? }];
        for (name, keys) in &keys.states {
            let state = match name.eq_ignore_ascii_case(NONE) {
                true => Err(DataError::new("every layer has this state already; give yours another name")),
                false => LayerState::new(name, keys, scope),
            };
            states.push(state.map_err(|error| error.at(name).at("states"))?);
        }
        let weight = scope.operand(&keys.weight).map_err(|error| error.at("weight"))?;
        let mut layer =
            Layer { name: name.to_owned(), keys: keys.clone(), weight, start: 0, states, transitions: Vec::new() };
        layer.start = match &keys.start {
            Some(start) => layer.find_state(start).map_err(|error| error.at("start"))?,
            None => usize::from(matches!(&layer.states[1..], [only] if only.looping) && keys.transitions.is_empty()),
        };
        for (own, keys) in document.in_order(&["layers", name, "transitions"], &keys.transitions) {
            let transition = layer.transition(own, keys, scope).map_err(|error| error.at(own).at("transitions"))?;
            layer.transitions.push(transition);
        }
        for ((name, state), from) in keys.states.iter().zip(1..) {
            let Some(next) = &state.next else { continue };
            let to = layer.find_state(next).map_err(|error| error.at("next").at(name).at("states"))?;
            let blend = keys.blend;
            layer.transitions.push(Transition { from: vec![from], to, on: None, when: None, after: 1.0, blend });
        }
        Ok(layer)
    }

    fn transition(&self, name: &str, keys: &TransitionKeys, scope: &mut Scope) -> Result<Transition, DataError> {
        let from = keys.from.0.iter().map(|state| self.find_state(state).map_err(|error| error.at("from")));
        let when = keys.when.as_ref().map(|text| scope.condition(text).map_err(|error| error.at("when")));
        Ok(Transition {
            from: from.collect::<Result<_, _>>()?,
            to: self.find_state(keys.to.as_deref().unwrap_or(name)).map_err(|error| error.at("to"))?,
            on: keys.on.clone(),
            when: when.transpose()?,
            after: keys.after.unwrap_or_default(),
            blend: keys.blend.unwrap_or(self.keys.blend),
        })
    }

    /// The state that an author means.
    pub(super) fn find_state(&self, name: &str) -> Result<usize, DataError> {
        find("state", name, self.states.iter().map(|state| state.name.as_str()))
    }

    /// The state that a playback holds, unless an edit has taken it away.
    pub(super) fn state(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|state| state.name == name)
    }

    /// Whether it hides all that is below it.
    pub(super) fn replaces_all(&self) -> bool {
        self.keys.mask.is_empty() && !self.keys.additive
    }
}

impl LayerState {
    fn new(name: &str, keys: &StateKeys, scope: &mut Scope) -> Result<LayerState, DataError> {
        let point = |numbers: &[f32]| Vec2::new(numbers[0], numbers.get(1).copied().unwrap_or_default());
        let (clips, points) = match keys.points.is_empty() {
            true => (vec![keys.clip.as_deref().unwrap_or(name).to_owned()], vec![Vec2::ZERO]),
            false => keys.points.iter().map(|(clip, at)| (clip.clone(), point(&at.0))).unzip(),
        };
        let axes = keys.axes.0.iter().map(|axis| scope.parameter(axis).map_err(|error| error.at("axes")));
        Ok(LayerState {
            name: name.to_owned(),
            clips,
            points,
            axes: axes.collect::<Result<_, _>>()?,
            speed: scope.operand(&keys.speed).map_err(|error| error.at("speed"))?,
            looping: keys.looping.unwrap_or(keys.next.is_none()),
            end_signal: keys.end_signal.clone(),
        })
    }
}
