//! How a scene is drawn as a whole: its settings, each a top-level table of its file, and the entities that add to them.

mod effect;
mod grading;
mod probe;
mod sky;

use glam::Vec4;

pub(crate) use effect::ScreenEffect;
pub(crate) use grading::ColorGrading;
pub(crate) use probe::ReflectionProbe;
pub(crate) use sky::{Sky, SkyKind};

use crate::core::data::{Color, DataError, Rule};
use crate::core::state::Registry;
use crate::core::world::{Component, World};
use crate::{choice, record};

record! {
    /// Light that comes from all round. A scene that has a `sky` and no `ambient` is lit by its sky.
    pub(crate) struct Ambient {
        /// The light from above.
        color: Color = Color::WHITE,
        /// The light from below, if not `color`.
        ground: Option<Color> = None,
        /// The share of the light that comes from the sky and from reflection probes, in place of these colours.
        sky: f32 = 0.0 => 0.0..=1.0,
        /// Multiplies the light of the colours and of the sky.
        brightness: f32 = 1.0 => 0.0..=1000.0,
    }
}

record! {
    /// Darkens the ambient light in corners and creases, and under things. A scene without this table has none.
    pub(crate) struct AmbientOcclusion {
        /// Metres within which one surface darkens another.
        radius: f32 = 0.7 => 0.01..=100.0,
        /// How dark it gets. At 0, it costs nothing.
        strength: f32 = 1.0 => 0.0..=10.0,
        /// How much it darkens the light of lamps and suns too.
        direct: f32 = 0.25 => 0.0..=1.0,
    }
}

record! {
    /// What shows where there is nothing else.
    pub(crate) struct Background {
        /// In a scene with no `background`, the fog's colour shows.
        color: Color = Color::BLACK,
    }
}

choice! {
    pub(crate) enum FogKind {
        /// Thickens evenly from `start` to `end`.
        Linear = "linear",
        /// Lets e^(-density · d) through.
        Exponential = "exponential",
        /// Lets e^(-(density · d)²) through: clear nearby, then thick.
        Squared = "squared",
    }
}

record! {
    /// Hides what is far from the camera.
    pub(crate) struct Fog {
        /// How it thickens with the distance d.
        kind: FogKind = FogKind::Exponential,
        /// What things fade to.
        color: Color = Color::hex(0x8c96a5),
        /// Metres at which linear fog begins.
        start: f32 = 10.0 => 0.0..,
        /// Metres at which linear fog hides all.
        end: f32 = 100.0 => 0.0..,
        /// Per metre, for the other kinds.
        density: f32 = 0.02 => 0.0..=100.0,
    }
    verify = |fog| match fog.kind != FogKind::Linear || fog.start < fog.end {
        true => Ok(()),
        false => Err(DataError::new(format!("{} must be beyond the `start` of {}", fog.end, fog.start)).at("end")),
    };
}

impl Fog {
    /// As `u_fog` in `fog.glsl`.
    pub(crate) fn coefficients(&self) -> Vec4 {
        match self.kind {
            FogKind::Linear => Vec4::new(self.start, 1.0 / (self.end - self.start), 0.0, 0.0),
            FogKind::Exponential => Vec4::Z * self.density,
            FogKind::Squared => Vec4::W * self.density,
        }
    }
}

choice! {
    pub(crate) enum ShadowMethod {
        None = "none",
        /// Shadow maps, with soft edges.
        Texture = "texture",
        /// Shadow volumes, with hard edges that are exact to the pixel.
        Stencil = "stencil",
    }
}

record! {
    /// How the lights that have `shadows` cast them.
    pub(crate) struct Shadows {
        /// How they are drawn.
        method: ShadowMethod = ShadowMethod::Texture,
        /// Multiplies a light where it is shadowed.
        color: Color = Color::BLACK,
        /// Metres from the camera within which there are shadows.
        distance: f32 = 60.0 => 0.1..=1e5,
        /// The share of `distance` at which they start to fade.
        fade_start: f32 = 0.8 => 0.0..=1.0,
        /// The share of `distance` at which they are gone.
        fade_end: f32 = 1.0 => 0.0..=1.0,
        /// The most shadow textures in a view. A spot light takes one, a point light six and a sun `cascades`;
        /// with stencil shadows, each takes one. The lights that matter most get them.
        textures: usize = 24 => 1..=96,
        /// Pixels along the side of each. This and the keys below but `offset` are for shadow maps alone.
        resolution: u32 = 1024 => 64..=4096,
        /// How many textures a sun spreads over `distance`.
        cascades: usize = 3 => 1..=4,
        /// The radius of the blur at an edge, in the texture's pixels.
        softness: f32 = 1.5 => 0.0..=8.0,
        /// Scales the gap that keeps a surface out of its own shadow. Less brings stripes; more loosens shadows.
        offset: f32 = 1.0 => 0.0..=100.0,
        /// When off, nothing within a mesh's own bounding box shadows it.
        self_shadow: bool = true,
        /// [x, y, z, d] of a plane, x·X + y·Y + z·Z + d = 0, on which a sun concentrates its resolution.
        plane: Option<[f32; 4]> = None,
    }
    verify = |shadows| match shadows {
        Shadows { fade_start, fade_end, .. } if fade_start > fade_end => {
            Err(DataError::new(format!("{fade_start} is beyond the `fade_end` of {fade_end}")).at("fade_start"))
        }
        Shadows { plane: Some([0.0, 0.0, 0.0, _]), .. } => {
            Err(DataError::new("x, y and z are the plane's normal, and cannot all be 0").at("plane"))
        }
        Shadows { textures, resolution, .. } if textures * (*resolution as usize).pow(2) > 1 << 29 => {
            Err(DataError::new(format!("{textures} textures of {resolution} pixels take over 2 GB")).at("textures"))
        }
        _ => Ok(()),
    };
}

choice! {
    pub(crate) enum ToneMap {
        /// Leaves colours as they are until they are nearly white.
        Neutral = "neutral",
        /// Deepens shadows and bleaches highlights, as film does.
        Filmic = "filmic",
        /// Cuts off at white.
        None = "none",
    }
}

record! {
    /// How light brighter than white reaches the screen.
    pub(crate) struct Hdr {
        /// When off, light is cut off at white, nothing blooms, and `exposure` and lights' `power` do not count.
        enabled: bool = true,
        /// Multiplies all light.
        exposure: f32 = 1.0 => Rule::Positive => 0.0..=1000.0,
        /// How light is fitted to the screen's range.
        tone_map: ToneMap = ToneMap::Neutral,
        /// The strength of the glow round bright things.
        bloom: f32 = 0.5 => 0.0..=10.0,
        /// The brightness above which things glow.
        bloom_threshold: f32 = 1.0 => 0.0..,
    }
}

record! {
    /// What is traded for speed.
    pub(crate) struct Quality {
        /// Smooths edges, with four samples a pixel.
        antialias: bool = true,
        /// The share of the window's width and height that the scene is drawn at. Text and widgets stay sharp.
        resolution: f32 = 1.0 => 0.1..=1.0,
        /// In a window with no GPU, gives up antialiasing, and as much resolution as keeps the frame rate up.
        adapt: bool = true,
        /// The most point and spot lights in a view. Those that matter least fade out.
        max_lights: usize = 512 => 0..=2048,
    }
}

macro_rules! of_scene {
    ($($type:ident = $name:literal),*) => {$(
        impl Component for $type {
            const NAME: &'static str = $name;
            const OF_SCENE: bool = true;
        }
    )*};
}

of_scene!(
    Ambient = "ambient",
    AmbientOcclusion = "ambient_occlusion",
    Background = "background",
    Fog = "fog",
    Shadows = "shadows",
    Hdr = "hdr",
    Quality = "quality"
);

/// All of a scene's settings but its sky.
#[derive(Clone)]
pub(crate) struct Environment {
    pub ambient: Ambient,
    pub occlusion: Option<AmbientOcclusion>,
    /// If the scene gives none, that of its fog.
    pub background: Option<Color>,
    pub fog: Option<Fog>,
    pub shadows: Shadows,
    pub hdr: Hdr,
    pub grading: Option<ColorGrading>,
    pub quality: Quality,
}

impl Environment {
    pub(crate) fn of(world: &World) -> Environment {
        fn given<T: Component>(world: &World) -> Option<T> {
            world.get::<T>(world.scene()?).map(|setting| T::clone(&setting))
        }
        let dusk = Ambient { color: Color::hex(0x4c566e), ground: Some(Color::hex(0x2e2a28)), ..Ambient::default() };
        let has_sky = world.scene().is_some_and(|scene| world.has::<Sky>(scene));
        let fog = given::<Fog>(world);
        Environment {
            ambient: given(world).unwrap_or(Ambient { sky: has_sky.into(), ..dusk }),
            occlusion: given::<AmbientOcclusion>(world).filter(|it| it.strength > 0.0),
            background: given::<Background>(world).map(|it| it.color).or(fog.as_ref().map(|fog| fog.color)),
            fog,
            shadows: world.setting(),
            hdr: world.setting(),
            grading: given(world),
            quality: world.setting(),
        }
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Ambient>();
    registry.add_component::<AmbientOcclusion>();
    registry.add_component::<Background>();
    registry.add_component::<Fog>();
    registry.add_component::<Sky>();
    registry.add_component::<Shadows>();
    registry.add_component::<Hdr>();
    registry.add_component::<ColorGrading>();
    registry.add_component::<Quality>();
    registry.add_component::<ReflectionProbe>();
    effect::register(registry);
}
