//! The sky.

use glam::{Quat, Vec2, Vec3, Vec4};

use super::environment::Settings;
use super::gl::{Blend, DrawState, Format, Sampling};
use super::lighting::Lamp;
use super::programs::shader;
use super::stage::Stage;
use super::target::ColorSpace;
use super::{Image, Pass};
use crate::asset::Ref;
use crate::data::{Color, Invalid, Problem, Rule};
use crate::light::LightKind;
use crate::world::{Component, World};
use crate::{choice, record};

choice! {
    pub enum SkyKind {
        /// Needs no image: three colours, stars, and a sun where the directional light comes from.
        Gradient = "gradient",
        /// Six `images`, or one `image` that is a strip of six.
        Box = "box",
        /// An `image` overhead that curves down to the horizon.
        Dome = "dome",
        /// A flat `image` overhead that fades towards the horizon.
        Plane = "plane",
    }
}

record! {
    /// What is infinitely far away.
    pub struct Sky {
        /// What it is made of.
        kind: SkyKind = SkyKind::Gradient,
        /// A dome's or plane's picture, or a box's strip of six.
        image: Option<Ref<Image>> = None,
        /// West, north, east, south, down and up, which is also the order of a strip. North is -Z.
        images: Option<[Ref<Image>; 6]> = None,
        /// Multiplies the sky. Its alpha lets what is behind show through.
        color: Color = Color::WHITE,
        /// Multiplies the sky.
        brightness: f32 = 1.0 => 0.0..=1000.0,
        /// Degrees about Y.
        turn: f32 = 0.0,
        /// A gradient's colour overhead.
        top: Color = Color::hex(0x16233f),
        /// A gradient's colour at the horizon.
        horizon: Color = Color::hex(0x7a7f96),
        /// A gradient's colour underfoot.
        bottom: Color = Color::hex(0x1c1d24),
        /// The brightness of a gradient's stars.
        stars: f32 = 0.0 => 0.0..=100.0,
        /// The brightness of a gradient's sun.
        sun: f32 = 1.0 => 0.0..=100.0,
        /// How often the image of a dome or plane repeats.
        tiling: f32 = 1.0 => Rule::Positive,
        /// Images a second by which it drifts.
        scroll: Vec2 = Vec2::ZERO,
        /// How round a dome is.
        curvature: f32 = 0.5 => 0.01..=10.0,
        /// Skies are drawn from the lowest layer up, and over any view of a lower layer. Left out, it is behind all.
        layer: Option<i32> = None,
        /// Further skies, such as clouds over a box.
        more: Vec<Sky> = Vec::new() => Rule::AtMost(8),
    }
    verify = |sky| match (sky.kind, sky.image.is_some(), sky.images.is_some()) {
        _ if sky.more.iter().any(|more| !more.more.is_empty()) => Err(Invalid::new("list them all here").at("more")),
        (SkyKind::Gradient, false, false) | (SkyKind::Box, false, true) => Ok(()),
        (SkyKind::Box | SkyKind::Dome | SkyKind::Plane, true, false) => Ok(()),
        (SkyKind::Gradient, ..) => Err(Invalid::new("a sky with an image is a \"box\", \"dome\" or \"plane\"").at("kind")),
        (SkyKind::Box, ..) => Err(Invalid::new("a box has either six `images` or one strip as its `image`").at("kind")),
        _ => Err(Invalid::new("a dome or plane has one `image`").at("kind")),
    };
}

impl Sky {
    /// It blends with nothing, so it looks the same in either colour space.
    pub(super) fn is_opaque(&self) -> bool {
        self.kind == SkyKind::Gradient && self.color.a == 1.0
    }
}

impl Component for Sky {
    const NAME: &'static str = "sky";
    const OF_SCENE: bool = true;
}

/// The scene's skies in the order of drawing. One that says nothing of its background has an evening sky.
pub(super) fn skies(world: &World, settings: &Settings) -> Vec<Sky> {
    let given = world.scene().is_some_and(|scene| world.has::<Sky>(scene));
    let mut skies = Vec::from_iter((given || settings.background.is_none()).then(|| world.setting::<Sky>()));
    let more = skies.first_mut().map(|sky| std::mem::take(&mut sky.more));
    skies.extend(more.into_iter().flatten());
    skies.sort_by_key(|sky| sky.layer);
    skies
}

/// Draws where nothing solid has been, or with `over_all` everywhere.
pub(super) fn draw(stage: &mut Stage, sky: &Sky, lamps: &[Lamp], over_all: bool) {
    let kind = format!("{:?}", sky.kind).to_uppercase();
    let encode = (stage.space == ColorSpace::Srgb).then_some("ENCODE");
    let defines: Vec<&str> =
        [kind.as_str()].into_iter().chain((sky.stars > 0.0).then_some("STARS")).chain(encode).collect();
    let program = stage.program(&shader!("sky.glsl"), &defines);
    let linear = |color: Color| color.linear().truncate();
    program.set("u_rotation", Vec4::from(Quat::from_rotation_y(-sky.turn.to_radians())));
    program.set("u_tint", (linear(sky.color) * sky.brightness).extend(sky.color.a));
    program.set("u_haze", f32::from(stage.settings.fog.is_some()));

    let assets = &stage.frame.state.assets;
    let mut texture =
        |name: &Ref<Image>, sampling| stage.gpu.texture(assets.get(name).as_ref(), Format::Color, sampling);
    match (sky.kind, &sky.image) {
        (SkyKind::Gradient, _) => {
            let suns = lamps.iter().filter(|lamp| lamp.kind == LightKind::Directional);
            let sun = suns.max_by(|a, b| a.brightness.total_cmp(&b.brightness));
            program.set("u_top", linear(sky.top));
            program.set("u_horizon", linear(sky.horizon));
            program.set("u_bottom", linear(sky.bottom));
            program.set("u_stars", sky.stars);
            program.set("u_sun_direction", sun.map_or(Vec3::Y, |sun| -sun.direction));
            program.set("u_sun_color", sun.map_or(Vec3::ZERO, |sun| sun.color * sun.brightness.min(2.0) * sky.sun));
        }
        (SkyKind::Box, strip) => {
            let names = sky.images.iter().flatten().chain(strip.iter().cycle());
            for (uniform, name) in
                ["u_west", "u_north", "u_east", "u_south", "u_down", "u_up_face"].into_iter().zip(names)
            {
                program.texture(uniform, &texture(name, Sampling::LINEAR));
            }
            program.set("u_strip", strip.is_some());
            if let Some((name, size)) = strip.as_ref().and_then(|name| Some((name.name(), assets.get(name)?.size())))
                && size.x != 6 * size.y
            {
                let shape = format!("a strip of six squares is 6 times as wide as it is high, and this is {size}");
                assets.report(Problem::warning(format!("the sky \"{name}\" is stretched: {shape}")));
            }
        }
        (_, image) => {
            image.iter().for_each(|name| program.texture("u_image", &texture(name, Sampling::TILED)));
            program.set("u_tiling", sky.tiling);
            program.set("u_scroll", (-sky.scroll.as_dvec2() * stage.frame.time()).fract().as_vec2());
            program.set("u_curvature", if sky.kind == SkyKind::Dome { sky.curvature } else { 0.0 });
        }
    }
    if over_all { DrawState::flat(Blend::Over) } else { DrawState::blended(Blend::Over) }.apply();
    stage.gpu.fill(Pass::Sky);
}
