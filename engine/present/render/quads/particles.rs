//! Draws particles: one call a type.

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::mipmaps;
use super::shadows::Shadows2d;
use crate::core::bounds::Bounds;
use crate::present::particle::{Behaviour, Instances, Life, MAX_KEYS, ParticlePool, ParticleType, Turn, channels};
use crate::present::render::cache::Cache;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Blend, Buffer, DrawState, Format, Primitive, Program, Texture, VertexArray};
use crate::present::render::programs::Shader;
use crate::present::render::target::ColorSpace;
use crate::systems::camera::View;
use crate::systems::image::{Image, Sampling};
use crate::systems::sprite::Filter;

const SHADER: Shader = Shader {
    name: "particles.glsl",
    source: concat!(include_str!("shadows_2d.glsl"), include_str!("cell.glsl"), include_str!("particles.glsl")),
};

/// By the corner, size, columns and count of a type's frames.
pub(super) type Mipmaps = Cache<Image, (UVec2, UVec2, u32, u32), Texture>;

/// The buffers of one type.
#[derive(Default)]
pub(super) struct PoolBuffers {
    instances: Instances,
    list: Buffer,
    headings: Buffer,
    /// For types that are drawn without their headings, and for those drawn with them.
    vertices: [VertexArray; 2],
}

impl PoolBuffers {
    /// Takes in a pool for this view, and returns how far in front of the camera its middle is.
    pub(crate) fn fill(&mut self, context: &DrawContext, pool: &ParticlePool) -> f32 {
        const SAMPLES: usize = 64;
        self.instances.fill(pool, context.frame.state, context.frame.alpha, context.view.forward);
        let sampled = self.instances.list.iter().step_by(pool.count().div_ceil(SAMPLES));
        let count = sampled.len() as f32;
        let shared = (1.0 - pool.kind.settings.parallax) * context.view.eye.truncate();
        context.view.depth_of(sampled.map(|it| it.position).sum::<Vec3>() / count + shared.extend(0.0))
    }

    /// In a 2D view, plain particles are art like the sprites around them. All others stand for light or matter.
    pub(crate) fn space_of(kind: &ParticleType, view: &View) -> ColorSpace {
        let is_art = view.orthographic && blend_of(kind) == Blend::OverExact;
        if is_art { ColorSpace::Srgb } else { ColorSpace::Linear }
    }

    /// Holds every particle. `None` if they are too many to be worth going through.
    pub(crate) fn bounds(&self, kind: &ParticleType, view: &View) -> Option<Bounds> {
        let (settings, list, cell) = (&kind.settings, &self.instances.list, kind.strip.cell.as_vec2());
        if list.len() > super::MAX_MEASURED {
            return None;
        }
        let swell = settings.size_over_life.keys().iter().map(|(_, size)| size.abs()).fold(0.0, f32::max);
        let width = list.iter().map(|it| it.size()).fold(0.0, f32::max) * swell;
        // Perspective may lengthen a heading by any amount.
        let stretch = match self.instances.headings.iter().map(|it| it.length()).fold(0.0, f32::max) * settings.stretch
        {
            stretch if stretch > 0.0 && !view.orthographic => return None,
            stretch => stretch,
        };
        let radius = (width * Vec2::new(1.0, settings.aspect.unwrap_or(cell.y / cell.x)).length() + stretch) / 2.0;
        let shared = ((1.0 - settings.parallax) * view.eye.truncate()).extend(0.0);
        let around = |at: Vec3| Bounds { centre: (at + shared).into(), half: Vec3::splat(radius).into() };
        Some(Bounds::union(list.iter().map(|it| around(it.position))))
    }

    pub(crate) fn draw(
        &self,
        context: &mut DrawContext,
        kind: &ParticleType,
        cache: &mut Mipmaps,
        shadows: &Shadows2d,
    ) {
        let (settings, strip) = (&kind.settings, &kind.strip);
        let mipmaps = kind.image.as_ref().filter(|_| mipmaps::are_wanted(settings.filter, context.view)).map(|image| {
            let corner = |frame| strip.corner + UVec2::new(frame % strip.columns, frame / strip.columns) * strip.cell;
            let frames = (0..strip.count).map(|frame| [corner(frame), strip.cell]);
            cache.get(image, (strip.corner, strip.cell, strip.columns, strip.count), || mipmaps::texture(image, frames))
        });
        // Fog is mixed in linear light.
        let in_srgb = context.space == ColorSpace::Srgb && context.settings.fog.is_none();
        let keys = format!("KEYS {}", key_count(kind));
        let switches = [
            (keys.as_str(), true),
            ("DOT", kind.image.is_none()),
            ("NEAREST", settings.filter == Filter::Nearest),
            ("SMOKE", settings.behaviour == Behaviour::Smoke),
            ("AIMED", kind.is_aimed()),
            ("TUMBLE", settings.rotation == Turn::Tumble),
            ("LEVEL", settings.level),
            ("ADDITIVE", settings.additive),
            ("SOFT", settings.soft > 0.0),
            ("LIT", settings.lit),
            ("SHADOWS_2D", settings.lit && settings.parallax == Vec2::ONE && shadows.is_on()),
            ("MIPMAPS", mipmaps.is_some()),
            ("LINEAR_IMAGE", !in_srgb),
            ("SRGB", in_srgb),
            ("ENCODE", context.space == ColorSpace::Srgb && !in_srgb),
        ];
        let format = if in_srgb { Format::Bytes } else { Format::Color };
        let image = kind.image.as_ref().map(|image| context.gpu.texture(Some(image), format, Sampling::NEAREST));
        let program = context.program(&SHADER, &super::switched_on(&switches));
        image.iter().for_each(|image| program.texture("u_image", image));
        mipmaps.iter().for_each(|mipmaps| program.texture("u_mipmaps", mipmaps));
        shadows.bind(&program, context.settings);
        describe(&program, kind, context.frame.state.dt as f32);
        DrawState::blended(blend_of(kind)).apply();

        let vertices = &self.vertices[usize::from(kind.is_aimed())];
        self.list.fill(&self.instances.list);
        vertices.per_instance_bits(&self.list, 0, &[4, 2], 0);
        if kind.is_aimed() {
            self.headings.fill(&self.instances.headings);
            vertices.per_instance(&self.headings, 2, &[3], 0);
        }
        vertices.draw(Primitive::TriangleStrip, 4, self.instances.list.len());
        context.count(2 * self.instances.list.len());
    }
}

fn blend_of(kind: &ParticleType) -> Blend {
    match kind.settings.additive {
        true => Blend::Add,
        false if kind.settings.lit || kind.settings.brightness > 1.0 => Blend::Over,
        false => Blend::OverExact,
    }
}

/// How many keys the shader goes through. With a fixed number it has no loop, which is slow to compile.
fn key_count(kind: &ParticleType) -> usize {
    const FEW: usize = 5;
    let most = kind.settings.color_over_life.keys().len().max(kind.settings.size_over_life.keys().len());
    if most <= FEW { FEW } else { MAX_KEYS }
}

fn describe(program: &Program, kind: &ParticleType, dt: f32) {
    let (settings, strip, life) = (&kind.settings, &kind.strip, Life::of(kind, dt));
    let number = |flag: bool| f32::from(u8::from(flag));
    let cell = strip.cell.as_vec2();
    let fade = if settings.behaviour == Behaviour::Smoke { 0.0 } else { settings.fade };
    let main_end = strip.main_end.unwrap_or(f32::MAX);
    program.set("u_dt", dt);
    program.set("u_cell", Vec4::from((strip.corner.as_vec2(), cell)));
    program.set("u_life", Vec4::new(life.least, life.span, life.unfaded, life.per_opacity));
    program
        .set("u_strip", Vec4::new(strip.columns as f32, strip.count as f32, strip.main as f32, number(strip.reverse)));
    program.set("u_timing", Vec4::new(strip.time, main_end, strip.ending_time, number(settings.frames.over_life)));
    program.set("u_turning", Vec4::new(settings.angle.low, settings.angle.high, settings.spin.low, settings.spin.high));
    let aspect = settings.aspect.unwrap_or(cell.y / cell.x);
    program.set("u_shape", Vec4::new(aspect, settings.stretch, fade, settings.brightness));
    program.set("u_follow", Vec2::ONE - settings.parallax);
    program.set("u_ceiling", settings.ceiling.unwrap_or(f32::MAX));
    program.set("u_softness", settings.soft);

    // Each curve repeats its last key.
    let (colors, sizes) = (settings.color_over_life.keys(), settings.size_over_life.keys());
    let keys = (0..key_count(kind)).map(|key| {
        let ((color_time, color), (size_time, size)) =
            (colors[key.min(colors.len() - 1)], sizes[key.min(sizes.len() - 1)]);
        (channels(color), Vec4::new(color_time, size_time, size, 0.0))
    });
    let (color_keys, curve_keys): (Vec<_>, Vec<_>) = keys.unzip();
    program.set("u_color_keys", color_keys.as_slice());
    program.set("u_curve_keys", curve_keys.as_slice());
}
