//! Screen-space ambient occlusion, worked out from a view's depth before its colours are drawn.

use glam::{UVec2, Vec2, Vec4};

use super::Pass;
use super::context::DrawContext;
use super::gl::{Blend, DrawState, Format, Texture};
use super::programs::shader;
use super::target::{Canvas, Target};
use crate::systems::camera::Rect;
use crate::systems::environment::AmbientOcclusion;

pub(super) struct OcclusionCanvases {
    /// At half the size, noisy, and with each pixel's depth.
    rough: Canvas,
    smooth: Canvas,
}

/// How open each pixel of the view is, from 0 to 1, given the depth that the target has so far.
pub(super) fn draw<'a>(context: DrawContext, settings: &AmbientOcclusion, target: &'a Target) -> &'a Texture {
    let halved = |size: UVec2| (size + 1) / 2;
    let OcclusionCanvases { rough, smooth } = target.occlusion.get_or_init(|| {
        let (rough, smooth) =
            (Canvas::new(halved(target.size()), Format::Hdr), Canvas::new(target.size(), Format::Byte));
        // All is open until the shaders are ready.
        [&rough, &smooth].iter().for_each(|it| it.framebuffer.clear_color(it.area(), Vec4::ONE));
        OcclusionCanvases { rough, smooth }
    });
    let area = context.view.area;
    let mut context = DrawContext { depth: Some(target.copy_depth(area)), ..context };
    DrawState::flat(Blend::Replace).apply();

    rough.framebuffer.bind(Rect::whole(halved(area.size)));
    let program = context.program(&shader!("ambient_occlusion.glsl"), &[]);
    program.set("u_occlusion", Vec2::new(settings.radius, settings.strength));
    context.gpu.fill(Pass::Post);

    smooth.framebuffer.bind(area);
    context.program(&shader!("ambient_occlusion.glsl"), &["BLUR"]).texture("u_rough", &rough.texture);
    context.gpu.fill(Pass::Post);

    target.framebuffer.bind(area);
    &smooth.texture
}
