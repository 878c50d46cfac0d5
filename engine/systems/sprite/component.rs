//! The `sprite` component, and the clock by which its clip plays.

use glam::Vec2;

use super::{FrameName, Sheet};
use crate::core::asset::Ref;
use crate::core::content::Parts;
use crate::core::data::{Color, Data, DataError, Entity, Kind, Rule, Value, Word};
use crate::core::random::Random;
use crate::core::world::{Component, Tracking};
use crate::systems::model::{MaterialShader, Uniforms};

crate::choice! {
    pub enum Placement {
        /// Flat in the entity's XY plane.
        World = "world",
        /// Faces the camera.
        Billboard = "billboard",
        /// Stands upright, and turns about Y to face the camera.
        Upright = "upright",
        /// Over the picture. The position is in pixels from `anchor`, with Y down.
        Screen = "screen",
    }
}

/// How far into its clip a sprite starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StartTime {
    Seconds(f32),
    /// Follows from the entity's number, so it draws nothing from the game's random generator.
    Random,
}

impl Data for StartTime {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Number, Kind::Choice(&[Word { text: "random", doc: "" }])])
    }

    fn to_value(&self) -> Value {
        match self {
            StartTime::Seconds(seconds) => seconds.to_value(),
            StartTime::Random => "random".into(),
        }
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        match value.as_text() {
            Some(word) if word.eq_ignore_ascii_case("random") => Ok(StartTime::Random),
            _ => f32::from_value(value)
                .map(Self::Seconds)
                .map_err(|_| DataError::expected("seconds, or \"random\"", value)),
        }
    }
}

crate::record! {
    /// How far a clip had played when it last started or changed speed.
    pub struct Clock {
        /// The clip that this is about.
        clip: Option<String> = None,
        /// When that was.
        tick: u64 = 0,
        /// Seconds played by then.
        played: f64 = 0.0 => 0.0..=1e15,
        /// The speed since.
        speed: f32 = 1.0 => 0.0..=1000.0,
    }
}

crate::record! {
    /// A picture from a sheet, still or animated.
    pub struct Sprite {
        /// "hero" is `sprites/hero.toml`, `.json` or `.png`, in that order. A bare image is one frame.
        sheet: Option<Ref<Sheet>> = None,
        /// The clip to play; the sheet's first unless given. Setting another starts it from its beginning.
        clip: Option<String> = None,
        /// A frame's name or number, shown instead of any clip.
        frame: Option<FrameName> = None,
        /// How fast the clip plays; 0 pauses it.
        speed: f32 = 1.0 => 0.0..=1000.0,
        /// Seconds into the clip at which it starts, or "random", so that a crowd does not march in step.
        offset: StartTime = StartTime::Seconds(0.0) => 0.0..=1e5,
        /// Where it is drawn.
        placement: Placement = Placement::World,
        /// On the screen, the point that the position counts from: [0, 0] is top left and [1, 1] bottom right.
        anchor: Vec2 = Vec2::ZERO => -10.0..=10.0,
        /// How much of the camera's travel along X and Y passes it by.
        parallax: Vec2 = Vec2::ONE => -1e3..=1e3,
        /// Tints it, and with an opacity below 1 lets what is behind show through.
        color: Color = Color::WHITE,
        /// Mirrors it left to right, about its pivot.
        flip_x: bool = false,
        /// Mirrors it top to bottom, about its pivot.
        flip_y: bool = false,
        /// The scene's lights shine on it.
        lit: bool = false,
        /// It hides what lies behind it in the XY plane from the point and spot lights that have `shadows`.
        cast_shadows: bool = false,
        /// A GLSL file that defines `surface`, `displace` or both, as a material's does.
        shader: Option<Ref<MaterialShader>> = None,
        /// This entity's own values for the uniforms of its shader.
        uniforms: Uniforms = Uniforms::default(),
        /// Of sprites at one depth, those with a higher order are in front. Each step counts as a millimetre.
        order: i32 = 0 => -1000..=1000,
        /// Of such sprites at one depth and order, the one whose pivot is lower is in front, as in a view from above.
        sort_y: bool = false,
        /// A hidden sprite plays on, and sends its signals.
        visible: bool = true,
        /// Where the clip has got to.
        clock: Option<Clock> = None => Rule::State,
    }
}

impl Component for Sprite {
    const NAME: &'static str = "sprite";
    const RESTARTED: Option<(&'static str, &'static [&'static str])> = Some(("clock", &["clip", "frame", "speed"]));
    const TRACKING: Tracking = Tracking::Moves;
    const FOLLOWS_REWINDS: bool = true;
}

/// Finds a clip or frame that an entity of a scene or prefab names and its sheet lacks, and takes that key away.
pub(super) fn check_names(parts: &mut Parts) -> Vec<(usize, DataError)> {
    (0..parts.entities.len()).filter_map(|index| Some((index, check_entity(parts, index).err()?))).collect()
}

fn check_entity(parts: &mut Parts, index: usize) -> Result<(), DataError> {
    let names_frames = |keys: &&Value| !(keys.get("clip").is_nil() && keys.get("frame").is_nil());
    let name =
        parts.entities[index].1.get(Sprite::NAME).filter(names_frames).and_then(|keys| keys.get("sheet").as_text());
    let Some(sheet) = name.and_then(|name| parts.asset::<Sheet>(name)) else { return Ok(()) };
    let Some(Value::Table(keys)) = parts.entities[index].1.get_mut(Sprite::NAME) else { return Ok(()) };
    let clip = keys.get("clip").and_then(Value::as_text).and_then(|name| sheet.clip(name).err());
    let frame = keys.get("frame").and_then(|name| sheet.frame(&FrameName::from_value(name).ok()?).err());
    let Some((key, error)) = clip.map(|error| ("clip", error)).or(frame.map(|error| ("frame", error))) else {
        return Ok(());
    };
    keys.insert(key.to_owned(), Value::Nil);
    Err(error.at(key).at(Sprite::NAME))
}

/// A clip as a function of the tick.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Playback {
    /// Its place among the sheet's clips.
    pub clip: usize,
    pub since: u64,
    /// Seconds into the clip at that tick.
    pub start: f64,
    /// Seconds of the clip a tick.
    pub rate: f64,
    /// Nothing had played before `since`.
    pub fresh: bool,
}

impl Playback {
    pub(crate) fn time_at(&self, tick: u64) -> f64 {
        self.start + tick.saturating_sub(self.since) as f64 * self.rate
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FrameSource {
    Frame(usize),
    Clip(Playback),
}

impl FrameSource {
    pub(crate) fn frame_at(self, sheet: &Sheet, tick: u64) -> usize {
        match self {
            FrameSource::Frame(frame) => frame,
            FrameSource::Clip(playback) => sheet.clips[playback.clip].frame_at(playback.time_at(tick)),
        }
    }
}

impl Sprite {
    /// Only what has a fixed place in the plane can.
    pub(super) fn casts_shadows(&self) -> bool {
        self.cast_shadows && self.placement == Placement::World && self.parallax == Vec2::ONE
    }

    /// Starts the clock on a new clip, or carries it over a change of speed. A still frame stops it.
    pub(super) fn update_clock(&mut self, tick: u64, dt: f64) {
        let played = match self.clock.as_ref().filter(|clock| clock.clip == self.clip) {
            _ if self.frame.is_some() => return self.clock = None,
            Some(clock) if clock.speed == self.speed => return,
            Some(clock) => clock.played + tick.saturating_sub(clock.tick) as f64 * (dt * f64::from(clock.speed)),
            None => 0.0,
        };
        self.clock = Some(Clock { clip: self.clip.clone(), tick, played, speed: self.speed });
    }

    /// Reads the sprite's clock, so [`Sprite::update_clock`] must have run.
    pub(crate) fn showing(&self, sheet: &Sheet, entity: Entity, dt: f64) -> Result<FrameSource, DataError> {
        if let Some(frame) = &self.frame {
            return sheet.frame(frame).map(FrameSource::Frame).map_err(|error| error.at("frame"));
        }
        let clip = match &self.clip {
            Some(name) => sheet.clip(name).map_err(|error| error.at("clip"))?,
            None if sheet.clips.is_empty() => return Ok(FrameSource::Frame(0)),
            None => 0,
        };
        let offset = match self.offset {
            StartTime::Seconds(seconds) => f64::from(seconds),
            StartTime::Random => Random::new(entity.0).fraction() * sheet.clips[clip].length(),
        };
        let Clock { tick, played, speed, .. } = self.clock.clone().unwrap_or_default();
        let rate = dt * f64::from(speed);
        Ok(FrameSource::Clip(Playback { clip, since: tick, start: played + offset, rate, fresh: played == 0.0 }))
    }

    /// As [`Sprite::showing`], at a moment when a script may just have set it.
    pub(crate) fn showing_now(
        &self,
        sheet: &Sheet,
        entity: Entity,
        tick: u64,
        dt: f64,
    ) -> Result<FrameSource, DataError> {
        let mut wound = self.clone();
        wound.update_clock(tick, dt);
        wound.showing(sheet, entity, dt)
    }
}
