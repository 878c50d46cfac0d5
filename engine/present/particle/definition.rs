//! The particle type asset: `particles/NAME.toml`.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::launch::{MAX_BURST, launching};
use super::{Curve, Frames, Range};
use crate::core::asset::{Asset, Loader, Ref};
use crate::core::data::{Color, Data, DataError, Diagnostic, Kind, Rule, Value};
use crate::core::pack::{Document, Sources};
use crate::systems::image::Image;
use crate::systems::sprite::{Filter, image_beside};

/// The most particles a second that an emitter may ask for.
pub(super) const MAX_RATE: f32 = 2e6;

crate::choice! {
    pub enum Behaviour {
        Standard = "standard",
        /// Fades in, rises, wanders, swells, pales and gathers under ceilings, by rules of its own.
        Smoke = "smoke",
    }
}

crate::choice! {
    /// Which way a particle's top points, before its `angle` and `spin`.
    pub enum Turn {
        Upright = "upright",
        Velocity = "velocity",
        /// Along its velocity, by which it never moves.
        Pointing = "pointing",
        /// An angle that depends on where it is, so that it tumbles only while it moves.
        Tumble = "tumble",
    }
}

crate::choice! {
    /// What a particle does on meeting a body.
    pub enum Collision {
        /// Passes through.
        None = "none",
        /// Rebounds from the surface, by `bounciness` and `friction`.
        Bounce = "bounce",
        /// Goes back the way it came, losing no energy.
        Reverse = "reverse",
        /// Reverses only its vertical speed, losing no energy.
        BounceY = "bounce_y",
        /// Loses all of its velocity.
        Stop = "stop",
        /// Waits at the surface, keeping its velocity.
        Block = "block",
        /// Ends.
        Die = "die",
    }
}

launching! {
    /// Particles that another particle sets off.
    pub struct Child {
        /// Their type. Required.
        r#type: Option<Ref<ParticleType>> = None,
        /// How many; their type's `count` unless given.
        count: Option<u32> = None => 0..=MAX_BURST,
        /// How likely this is to happen, from 0 to 1.
        chance: f32 = 1.0 => 0.0..=1.0,
    }
    verify = |child| child.r#type.as_ref().map(drop).ok_or_else(|| DataError::new("a child effect needs a `type`"));
}

launching! {
    /// A particle type. Its launch keys, from `shape` on, are what emitters and `particles.create` fall back on.
    pub struct ParticleSettings {
        /// Takes no keys from the stock type of the same name.
        standalone: bool = false,
        /// The picture, beside this file or from the pack's root. Without one, a soft dot.
        image: Option<String> = None,
        /// How the image is enlarged.
        filter: Filter = Filter::Linear,
        /// The image's cells, and how they play.
        frames: Frames = Frames::default(),
        /// The rules that they move by.
        behaviour: Behaviour = Behaviour::Standard,
        /// The limit on live particles at effects level 130. Past half of the limit, new ones are thinned out.
        max_count: u32 = 2000 => 0..=2_000_000,
        /// Seconds. A particle also ends when its frames or its opacity run out.
        lifetime: Option<Range<f32>> = None => 0.0..=1e5,
        /// Opacity lost each second.
        fade: f32 = 0.0 => 0.0..=1e6,
        /// How many one `particles.create` or child effect makes, unless it says.
        count: u32 = 1 => 0..=MAX_BURST,
        /// How many an emitter makes a second, unless it says.
        rate: f32 = 10.0 => 0.0..=MAX_RATE,

        /// The share of the scene's gravity that acts on them; below 0, they rise.
        gravity: f32 = 0.0 => -1e4..=1e4,
        /// How quickly they come to rest: after 1 / drag seconds, 37% of their speed is left.
        drag: f32 = 0.0 => 0.0..=1e3,
        /// How quickly they take on the scene's wind, as `drag`. There is no wind inside fixed bodies.
        wind_drag: f32 = 0.0 => 0.0..=1e3,
        /// The strength of the eddies that push them about, in metres a second squared.
        turbulence: f32 = 0.0 => 0.0..=1e4,
        /// The width of an eddy, in metres.
        eddy_size: f32 = 1.0 => 0.01..=1e4,
        /// A curve that multiplies how far their velocity takes them.
        speed_over_life: Curve<f32> = Curve::flat(1.0) => 0.0..=1e3,
        /// They move with the entity that owns or emits them.
        attach: bool = false,

        /// What they do on meeting a body.
        collision: Collision = Collision::None,
        /// How far below the centre they touch, in half widths.
        probe: f32 = 0.0 => -1e3..=1e3,
        /// The share of the speed into a surface that a "bounce" gives back.
        bounciness: f32 = 0.5 => 0.0..=1.0,
        /// The share of the speed along a surface that a "bounce" takes away.
        friction: f32 = 0.2 => 0.0..=1.0,
        /// Nothing is drawn above this height, and those that rise past it end unless their frames are playing.
        ceiling: Option<f32> = None,

        /// Which way their top points, before `angle` and `spin`.
        rotation: Turn = Turn::Upright,
        /// Degrees clockwise at the start.
        angle: Range<f32> = Range::only(0.0) => -360.0..=360.0,
        /// Degrees clockwise a second.
        spin: Range<f32> = Range::only(0.0) => -1e5..=1e5,
        /// Height over width; that of the cell unless given.
        aspect: Option<f32> = None => 1e-4..=1e4,
        /// Lengthens them along their velocity, by the way they go in so many seconds.
        stretch: f32 = 0.0 => 0.0..=10.0,
        /// They lie level, as ripples do, instead of facing the camera.
        level: bool = false,
        /// A curve that multiplies their size.
        size_over_life: Curve<f32> = Curve::flat(1.0) => 0.0..=1e3,
        /// A curve that multiplies their colour.
        color_over_life: Curve<Color> = Curve::flat(Color::WHITE),
        /// Multiplies their light; above 1, they glow.
        brightness: f32 = 1.0 => 0.0..=1e3,
        /// They add light instead of covering what is behind them.
        additive: bool = false,
        /// The scene's lights shine on them.
        lit: bool = false,
        /// They fade out within so many metres of what is behind them, which hides the edge where they cross it.
        soft: f32 = 0.0 => 0.0..=1e3,
        /// Draws them from far to near. Turn it off for additive, small or very many ones.
        sorted: bool = true,
        /// How much of the camera's travel along X and Y passes them by; 0 pins them to the screen.
        parallax: Vec2 = Vec2::ONE => -1e3..=1e3,

        /// Set off where one is born.
        on_birth: Vec<Child> = Vec::new() => Rule::AtMost(8),
        /// Set off where one hits a body.
        on_collision: Vec<Child> = Vec::new() => Rule::AtMost(8),
        /// Set off where one ends, unless by leaving the scene or being cleared.
        on_death: Vec<Child> = Vec::new() => Rule::AtMost(8),
    }
    verify = |settings| {
        if settings.behaviour == Behaviour::Smoke && settings.lifetime.is_none() {
            return Err(DataError::new("smoke needs a `lifetime`").at("behaviour"));
        }
        if settings.collision == Collision::None && !settings.on_collision.is_empty() {
            return Err(DataError::new("this never happens while `collision` is \"none\"").at("on_collision"));
        }
        Ok(())
    };
}

/// A kind of particle.
pub struct ParticleType {
    /// What its file says.
    pub settings: ParticleSettings,
    pub(crate) image: Option<Arc<Image>>,
    pub(crate) strip: super::frames::Strip,
}

impl Asset for ParticleType {
    const KIND: &'static str = "particle type";
    const FOLDER: &'static str = "particles";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(ParticleSettings::kind);
    const IS_DROPPABLE: bool = true;
    const FOR_RULES: Option<fn(&Document) -> Result<Value, DataError>> = Some(|document| {
        let is_standalone = *document.value.get("standalone") == Value::Bool(true);
        let own = is_standalone.then(|| without_standard_keys(document, &document.value, &mut Vec::new()));
        ParticleSettings::from_value(own.as_ref().unwrap_or(&document.value)).map(|settings| settings.to_value())
    });

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let mut document = loader.document()?;
        if *document.value.get("standalone") == Value::Bool(true) {
            document.value = without_standard_keys(&document, &document.value, &mut Vec::new());
        }
        let settings: ParticleSettings = loader.decode(&document)?;
        let image = settings.image.as_ref().map(|name| image_beside(loader, name)).transpose();
        let image = image.map_err(|error| document.blame(&error.at("image")))?;
        let strip = settings.frames.fit_to_image(image.as_ref().map_or(UVec2::ONE, |image| image.size()));
        Ok(ParticleType { strip: strip.map_err(|error| document.blame(&error.at("frames")))?, settings, image })
    }
}

/// `value`, which stands at `path`, without the keys that only the standard pack wrote.
fn without_standard_keys(document: &Document, value: &Value, path: &mut Vec<String>) -> Value {
    let Value::Table(table) = value else { return value.clone() };
    let own = table.iter().filter_map(|(key, item)| {
        path.push(key.clone());
        let kept =
            (document.locate(path).pack != Sources::STANDARD).then(|| without_standard_keys(document, item, path));
        path.pop();
        Some((key.clone(), kept?))
    });
    Value::Table(own.collect())
}

impl ParticleType {
    /// In seconds, before `fade` shortens it. `None` for no end.
    pub(super) fn lifetime(&self) -> Option<Range<f32>> {
        let played = self.strip.length().filter(|_| self.settings.behaviour == Behaviour::Standard);
        match (self.settings.lifetime, played) {
            (Some(range), Some(end)) => Some(Range { low: range.low.min(end), high: range.high.min(end) }),
            (range, end) => range.or(end.map(Range::only)),
        }
    }

    /// Whether drawing needs each particle's velocity.
    pub(crate) fn is_aimed(&self) -> bool {
        matches!(self.settings.rotation, Turn::Velocity | Turn::Pointing) || self.settings.stretch > 0.0
    }
}
