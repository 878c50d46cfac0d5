//! Bloom, tone mapping and colour grading.

use std::rc::Rc;

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::Pass;
use super::context::Gpu;
use super::gl::{Blend, DrawState, Format, Framebuffer, Program, Texture};
use super::programs::shader;
use super::target::{Canvas, ColorSpace, Target};
use super::view_renderer::FrameData;
use crate::core::asset::Assets;
use crate::core::data::Diagnostic;
use crate::systems::camera::Rect;
use crate::systems::environment::{ColorGrading, Environment};
use crate::systems::image::Sampling;

/// The bloom's widest blur is about this many pixels high, whatever the size of the picture.
const SMALLEST: u32 = 8;

#[derive(Default)]
pub(super) struct Post {
    /// A quarter of the picture's size, then each half the last.
    chain: Vec<Canvas>,
}

impl Post {
    pub(crate) fn draw(&mut self, gpu: &mut Gpu, target: &Target, frame_data: &FrameData, output: &Framebuffer) {
        let Environment { hdr, grading, .. } = frame_data.settings;
        let (scene, decode) = (&*target.picture.texture, (target.space() == ColorSpace::Srgb).then_some("SRGB"));
        let blooms = hdr.enabled && hdr.bloom > 0.0;
        if blooms {
            self.bloom(gpu, scene, decode, hdr.bloom_threshold / hdr.exposure);
        }
        let curve = match (hdr.enabled, decode) {
            (true, _) => format!("{:?}", hdr.tone_map).to_uppercase(),
            (false, None) => "NONE".to_owned(),
            (false, Some(_)) => "AS_IT_IS".to_owned(),
        };
        let lut = grading.as_ref().and_then(|grading| lut(grading, gpu, &frame_data.frame.state.assets));
        let more = [blooms.then_some("BLOOM"), decode, grading.as_ref().map(|_| "GRADED"), lut.as_ref().map(|_| "LUT")];
        let defines: Vec<&str> = [curve.as_str()].into_iter().chain(more.into_iter().flatten()).collect();
        let program = gpu.programs.vital(&shader!("tone_map.glsl"), &defines);
        program.bind();
        program.texture("u_scene", scene);
        program.set("u_exposure", if hdr.enabled { hdr.exposure } else { 1.0 });
        if blooms {
            program.texture("u_bloom", &self.chain[0].texture);
            program.set("u_bloom_strength", hdr.bloom * 2.0 / self.chain.len() as f32);
        }
        grading.iter().for_each(|grading| bind_grading(grading, &program));
        lut.iter().for_each(|lut| program.texture("u_lut", lut));
        output.bind(Rect::whole(scene.size()));
        DrawState::flat(Blend::Replace).apply();
        gpu.fill(Pass::Post);
    }

    /// Fills `area` of `output` with a smaller picture that is finished.
    pub(crate) fn stretch(gpu: &mut Gpu, picture: &Texture, output: &Framebuffer, area: Rect) {
        let program = gpu.programs.vital(&shader!("stretch.glsl"), &[""; 0]);
        program.bind();
        program.texture("u_picture", picture);
        output.bind(area);
        DrawState::flat(Blend::Replace).apply();
        gpu.fill(Pass::Post);
    }

    /// Leaves the sum of all the blurs in the first of the chain.
    fn bloom(&mut self, gpu: &mut Gpu, scene: &Texture, decode: Option<&str>, threshold: f32) {
        let first = (scene.size() / 4).max(UVec2::ONE);
        if self.chain.first().is_none_or(|canvas| canvas.texture.size() != first) {
            let sizes =
                std::iter::successors(Some(first), |size| Some(size / 2).filter(|it| it.min_element() >= SMALLEST));
            self.chain = sizes.map(|size| Canvas::new(size, Format::Hdr)).collect();
            self.chain.iter().for_each(|canvas| canvas.framebuffer.clear_color(canvas.area(), Vec4::W));
        }
        let mut pass = |defines: &[&str], source: &Texture, into: &Canvas, reach: f32, blend| {
            let program = gpu.programs.get(&shader!("bloom.glsl"), defines);
            program.bind();
            program.texture("u_source", source);
            program.set("u_step", Vec2::splat(reach) / source.size().as_vec2());
            program.set("u_threshold", threshold);
            into.framebuffer.bind(into.area());
            DrawState::flat(blend).apply();
            gpu.fill(Pass::Post);
        };
        pass(&Vec::from_iter(["BRIGHT_PARTS"].into_iter().chain(decode)), scene, &self.chain[0], 1.0, Blend::Replace);
        for pair in self.chain.windows(2) {
            pass(&[], &pair[0].texture, &pair[1], 0.9, Blend::Replace);
        }
        for pair in self.chain.windows(2).rev() {
            pass(&[], &pair[1].texture, &pair[0], 0.6, Blend::Add);
        }
    }
}

/// The grading's look-up table, unless it is missing or of the wrong shape.
fn lut(grading: &ColorGrading, gpu: &mut Gpu, assets: &Assets) -> Option<Rc<Texture>> {
    let name = grading.lut.as_ref()?;
    let image = assets.get(name)?;
    let UVec2 { x: width, y: height } = image.size();
    if height < 2 || width != height * height {
        let shape = format!("a strip of N squares of N pixels, such as 256 by 16, and this is {width} by {height}");
        assets.report(Diagnostic::error(format!("the `lut` \"{}\" must be {shape}", name.name())));
        return None;
    }
    Some(gpu.texture(Some(&image), Format::Bytes, Sampling::LINEAR))
}

fn bind_grading(grading: &ColorGrading, program: &Program) {
    let balance = Vec3::ONE + Vec3::new(0.15, 0.0, -0.2) * grading.temperature;
    program.set("u_grade_gain", balance * grading.color.srgb().truncate());
    program.set("u_grade_shadows", grading.shadows.srgb().truncate());
    program.set("u_grade", Vec4::new(grading.contrast, grading.saturation, 1.0 / grading.gamma, grading.vignette));
    program.set("u_lut_strength", grading.lut_strength);
}
