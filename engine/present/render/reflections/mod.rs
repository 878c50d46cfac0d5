//! Image-based light. The sky, and what each reflection probe sees, is drawn into a cube and blurred for each roughness
//! into a layer of one texture, which `environment.glsl` reads. A layer is drawn again only when it would differ.

mod maps;
mod probes;

use std::rc::{Rc, Weak};

use glam::{Vec2, Vec3, Vec4};

use super::Pass;
use super::context::Gpu;
use super::gpu_material::GpuMaterial;
use super::lighting::ImageLight;
use super::scene::DrawTransforms;
use super::sky;
use super::view_renderer::{CameraView, FrameData, ViewRenderer};
use crate::core::asset::Assets;
use crate::core::data::Color;
use crate::systems::environment::{Sky, SkyKind};
use maps::{EnvironmentMaps, Quality};
pub(super) use probes::moves;
use probes::{MAX_PROBES, Probes};

const SKY_LAYER: usize = 0;

/// All that the sky's layer is drawn from.
#[derive(PartialEq)]
struct SkyInputs {
    skies: Vec<Sky>,
    background: Option<Color>,
    fog: Option<Color>,
}

/// What lasts from one frame's image-based light to the next.
#[derive(Default)]
pub(super) struct Reflections {
    maps: Option<EnvironmentMaps>,
    /// What the layers were drawn with. A reload makes new ones.
    assets: Weak<Assets>,
    sky: Option<SkyInputs>,
    /// Counts the times that the sky was drawn.
    sky_version: u64,
    probes: Probes,
}

impl Reflections {
    /// Brings up to date the layers that these views need.
    pub(crate) fn update(
        &mut self,
        frame_data: &FrameData,
        transforms: &DrawTransforms,
        views: &[CameraView],
        renderer: &mut ViewRenderer,
    ) -> ImageLight {
        let (state, ambient) = (frame_data.frame.state, &frame_data.settings.ambient);
        let probes = probes::nearest(&state.world, transforms, views);
        let has_sky = !frame_data.skies.is_empty() || ambient.sky > 0.0;
        let is_shown = ambient.sky > 0.0 || frame_data.scene.gpu_materials.iter().any(GpuMaterial::is_glossy);
        if !is_shown || (!has_sky && probes.is_empty()) {
            return ImageLight::default();
        }

        let layers = 1 + if probes.is_empty() { 0 } else { MAX_PROBES };
        let kept = self.maps.take().filter(|maps| maps.layers() == layers);
        if kept.is_none() || self.assets.as_ptr() != Rc::as_ptr(&state.assets) {
            (self.assets, self.sky, self.probes) = (Rc::downgrade(&state.assets), None, Probes::default());
        }
        let mut maps = kept.unwrap_or_else(|| EnvironmentMaps::new(layers));
        if has_sky {
            self.update_sky(&mut maps, frame_data, &mut renderer.gpu);
        }
        let mut light = ImageLight { maps: Some(maps.texture()), has_sky, probes: None };
        if !probes.is_empty() {
            let mut capture = probes::Capture { frame_data, renderer, maps: &mut maps, sky: &light };
            light.probes = Some(self.probes.update(probes, views, self.sky_version, &mut capture));
        }
        self.maps = Some(maps);
        light
    }

    /// The sun is left to its light, which gives the highlight. Stars and drift are left out, to be drawn only once.
    fn update_sky(&mut self, maps: &mut EnvironmentMaps, frame_data: &FrameData, gpu: &mut Gpu) {
        let settings = frame_data.settings;
        let still = |sky: &Sky| Sky { stars: 0.0, scroll: Vec2::ZERO, ..sky.clone() };
        let inputs = SkyInputs {
            skies: frame_data.skies.iter().map(still).collect(),
            background: settings.background,
            fog: settings.fog.as_ref().map(|fog| fog.color),
        };
        if self.sky.as_ref() == Some(&inputs) {
            return;
        }
        let is_smooth = inputs.skies.iter().all(|sky| sky.kind == SkyKind::Gradient);
        let quality = if is_smooth { Quality::Low } else { Quality::High };
        let background = inputs.background.map_or(Vec4::W, |color| color.with_alpha(1.0).linear());
        let waiting = gpu.programs.draws_waiting();
        for (face, view) in quality.views(Vec3::ZERO, 0.1, 1000.0).iter().enumerate() {
            maps.face(quality, face).clear_color(view.area, background);
            let context = &mut frame_data.context(gpu, view, Pass::Reflections);
            inputs.skies.iter().for_each(|it| sky::draw(context, it, &[], true));
        }
        maps.prefilter(quality, SKY_LAYER, gpu);
        let is_whole = gpu.programs.draws_waiting() == waiting;
        (self.sky, self.sky_version) = (is_whole.then_some(inputs), self.sky_version + 1);
    }
}
