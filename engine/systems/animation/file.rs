//! An animator's file, as it is written.

use std::collections::BTreeMap;

use super::condition::{Parameter, is_name};
use crate::core::asset::Ref;
use crate::core::data::{Data, DataError, Kind, Rule, Value};
use crate::record;
use crate::systems::model::Model;
use crate::systems::model::names::at_most;

pub(super) const MAX_PARAMETERS: usize = 256;
const MAX_LAYERS: usize = 32;
/// Of clips, and of a layer's states, transitions and masked bones.
const MAX_ENTRIES: usize = 512;
/// Of a blend space's clips, a clip's events, and an event's times.
const MAX_POINTS: usize = 64;

/// A list, which with one item may be written as just that.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct OneOrMore<T>(pub Vec<T>);

impl<T: Data> Data for OneOrMore<T> {
    fn kind() -> Kind {
        Kind::Either(vec![T::kind(), Vec::<T>::kind()])
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        Rule::AtMost(if value.as_text().is_some() { usize::MAX } else { MAX_POINTS }).check(value)?;
        match value {
            Value::List(_) => Vec::from_value(value).map(OneOrMore),
            _ => T::from_value(value).map(|one| OneOrMore(vec![one])),
        }
    }
}

fn number_or_name() -> Kind {
    Kind::Either(vec![Kind::Number, Kind::Text])
}

record! {
    /// Layers of states for the `animation` component, and what its clips do besides moving bones.
    pub(super) struct AnimatorFile as "Animator" {
        /// What scripts may set in `animation.parameters`, each with its default: a number, true or false.
        parameters: BTreeMap<String, Parameter> = BTreeMap::new(),
        /// Seconds by which the built-in parameters `speed`, `forward_speed`, `right_speed` and `up_speed` lag.
        smoothing: f32 = 0.1 => 0.0..=60.0,
        /// Settings for clips, by name.
        clips: BTreeMap<String, ClipKeys> = BTreeMap::new(),
        /// By name. Each goes over those that are written before it.
        layers: BTreeMap<String, LayerKeys> = BTreeMap::new(),
    }
    verify = |file| {
        if let Some(name) = file.parameters.keys().find(|name| !is_name(name)) {
            return Err(DataError::expected("letters, digits and _", &name.as_str().into()).at(name).at("parameters"));
        }
        at_most(MAX_PARAMETERS, "parameters", &file.parameters)?;
        at_most(MAX_ENTRIES, "clips", &file.clips)?;
        at_most(MAX_LAYERS, "layers", &file.layers)
    };
}

record! {
    /// Settings for one clip.
    pub(super) struct ClipKeys as "AnimatorClip" {
        /// Another model to take the clip from. Its bones have the same names.
        model: Option<Ref<Model>> = None,
        /// What the model calls the clip. Without it, the same name, or the only clip that `model` has.
        source: Option<String> = None,
        /// 1 is as authored; below 0 plays it backwards.
        speed: f32 = 1.0 => -1000.0..=1000.0,
        /// Signals by name, each with the seconds into the authored clip at which it is sent, or a list of those.
        events: BTreeMap<String, OneOrMore<f32>> = BTreeMap::new(),
        /// A bone whose travel over the ground moves the entity, and no longer the model.
        root_motion: Option<String> = None,
        /// Whether that bone's turning about Y turns the entity too.
        root_turns: bool = false,
    }
    verify = |clip| match clip.speed.abs() < 0.001 {
        true => Err(DataError::expected("0.001 or more, either way", &clip.speed.to_value()).at("speed")),
        false => at_most(MAX_POINTS, "events", &clip.events),
    };
}

record! {
    /// A state machine, and the bones that it moves.
    pub(super) struct LayerKeys as "AnimatorLayer" {
        /// Bones by name, each with a weight from 0 to 1 for it and all below it. Without any, the whole model.
        mask: BTreeMap<String, f32> = BTreeMap::new(),
        /// How much it shows, from 0 to 1: a number, or a parameter's name.
        weight: Value as number_or_name = Value::Number(1.0),
        /// Adds how its clips differ from their first poses to the layers below, and does not replace those.
        additive: bool = false,
        /// For an additive layer: a clip whose first pose all of its clips are compared with.
        reference: Option<String> = None,
        /// Masked bones face as they do in the clip, however the layers below turn the bones above them.
        model_space: bool = false,
        /// Its first state. Without it `"none"`, which shows what is below, or the only state if that loops and
        /// there are no transitions.
        start: Option<String> = None,
        /// Seconds that a change of state takes.
        blend: f32 = 0.2 => 0.0..,
        /// By name.
        states: BTreeMap<String, StateKeys> = BTreeMap::new(),
        /// By name. In each tick, the first that applies is taken.
        transitions: BTreeMap<String, TransitionKeys> = BTreeMap::new(),
    }
    verify = |layer| {
        for (bone, weight) in &layer.mask {
            Rule::from(0..=1).check(&weight.to_value()).map_err(|error| error.at(bone).at("mask"))?;
        }
        if layer.reference.is_some() && !layer.additive {
            return Err(DataError::new("only a layer with `additive = true` has one").at("reference"));
        }
        if layer.model_space && layer.additive {
            return Err(DataError::new("a layer is `additive` or in `model_space`, not both").at("model_space"));
        }
        at_most(MAX_ENTRIES, "mask", &layer.mask)?;
        at_most(MAX_ENTRIES, "states", &layer.states)?;
        at_most(MAX_ENTRIES, "transitions", &layer.transitions)
    };
}

record! {
    /// A clip, or a blend space of several.
    pub(super) struct StateKeys as "AnimatorState" {
        /// Without it or `points`, the clip with the state's name.
        clip: Option<String> = None,
        /// The parameter that picks from `points`, or a list of two.
        axes: OneOrMore<String> = OneOrMore(Vec::new()),
        /// A blend space: clips by name, each with the value of `axes` at which it plays alone.
        points: BTreeMap<String, OneOrMore<f32>> = BTreeMap::new(),
        /// 1 is as authored, and below 0 backwards: a number, or a parameter's name.
        speed: Value as number_or_name = Value::Number(1.0),
        /// If not, it stops on its last pose. Without it, a state loops unless it has a `next`.
        looping: Option<bool> = None,
        /// The state that follows once it has played through.
        next: Option<String> = None,
        /// Sent each time it reaches its end.
        end_signal: Option<String> = None,
    }
    verify = |state| {
        let axes = state.axes.0.len();
        if state.clip.is_some() && !state.points.is_empty() {
            return Err(DataError::new("a state has a `clip` or `points`, not both").at("clip"));
        }
        if axes > 2 || (axes == 0) != state.points.is_empty() {
            return Err(DataError::new("a blend space has `points`, and one or two parameters as its `axes`").at("axes"));
        }
        for (clip, point) in &state.points {
            let at = |error: DataError| error.at(clip).at("points");
            Rule::from(-1e6..=1e6).check(&point.to_value()).map_err(at)?;
            if point.0.len() != axes {
                return Err(at(DataError::expected(format_args!("a number for each of {axes} axes"), &point.to_value())));
            }
        }
        at_most(MAX_POINTS, "points", &state.points)
    };
}

record! {
    /// A change of state. It is taken when all that it has of `on`, `when` and `after` holds.
    pub(super) struct TransitionKeys as "AnimatorTransition" {
        /// A state, or a list of them. Without it, any but `to`.
        from: OneOrMore<String> = OneOrMore(Vec::new()),
        /// Without it, the state with the transition's name.
        to: Option<String> = None,
        /// A signal that reaches the entity in this tick.
        on: Option<String> = None,
        /// A condition on parameters, such as `"speed > 0.1 and not aiming"`.
        when: Option<String> = None => Rule::AtMost(1000),
        /// How much of the state must have played: 0.5 is half, and 2 twice through.
        after: Option<f32> = None => 0..=1000,
        /// Seconds that it takes. Without it, the layer's.
        blend: Option<f32> = None => 0.0..,
    }
    verify = |it| match it.on.is_some() || it.when.is_some() || it.after.is_some() {
        true => Ok(()),
        false => Err(DataError::new("a transition needs `on`, `when` or `after`")),
    };
}
