//! Reflection probes: which are in use, when each is captured, and the capture.

use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

use super::SKY_LAYER;
use super::maps::{EnvironmentMaps, Quality};
use crate::core::bounds::Bounds;
use crate::core::data::{Data, Digest, Entity};
use crate::core::world::World;
use crate::present::render::lighting::{ImageLight, ProbeRow, ViewLights};
use crate::present::render::scene::{DrawTransforms, Item};
use crate::present::render::target::{ColorSpace, Target};
use crate::present::render::view_renderer::{CameraView, FrameData, ViewRenderer};
use crate::systems::camera::Camera;
use crate::systems::environment::{Environment, ReflectionProbe, Shadows};
use crate::systems::light::LightKind;
use crate::systems::physics::{Body, BodyKind, Character};

/// As in `environment.glsl`.
pub(super) const MAX_PROBES: usize = 8;

/// Seconds after which a capture is made again if some of its shaders were not ready.
const RETRY_INTERVAL: f32 = 0.5;

/// The clipping planes of a capture, in metres.
const DEPTHS: (f32, f32) = (0.05, 1000.0);

/// A probe as it is in one frame.
pub(super) struct FrameProbe {
    entity: Entity,
    probe: ReflectionProbe,
    eye: Vec3,
    /// From the box's own axes, in metres from its centre, to the world.
    place: Affine3A,
    half: Vec3,
    bounds: Bounds,
}

/// The probes whose boxes are nearest to any of the views, the smallest first.
pub(super) fn nearest(world: &World, transforms: &DrawTransforms, views: &[CameraView]) -> Vec<FrameProbe> {
    let placed = |(&entity, probe): (&Entity, &ReflectionProbe)| {
        let (matrix, _) = transforms.of(entity)?;
        let (scale, rotation, eye) = matrix.to_scale_rotation_translation();
        let place = Affine3A::from_rotation_translation(rotation.normalize(), matrix.transform_point3(probe.offset));
        let half = probe.size * scale.abs() / 2.0;
        let bounds = Bounds { centre: Vec3A::ZERO, half: (half + probe.blend).into() }.transformed(&place);
        (place.is_finite() && half.is_finite()).then(|| FrameProbe {
            entity,
            probe: probe.clone(),
            eye,
            place,
            half,
            bounds,
        })
    };
    let mut probes = Vec::from_iter(world.query::<(&Entity, &ReflectionProbe)>().iter().filter_map(placed));
    // The bits of a positive float sort as it does.
    let distance = |it: &FrameProbe| views.iter().map(|of| it.bounds.distance_squared(of.view.eye).to_bits()).min();
    probes.sort_by_cached_key(|it| (distance(it), it.entity));
    probes.truncate(MAX_PROBES);
    probes.sort_by_key(|it| (it.half.element_product().to_bits(), it.entity));
    probes
}

/// Whether an item is of the kind that would be caught in mid-stride.
pub(crate) fn moves(item: &Item, world: &World) -> bool {
    let is_free = |entity| {
        world.has::<Character>(entity) || world.get::<Body>(entity).is_some_and(|body| body.kind != BodyKind::Fixed)
    };
    item.deformed.is_some() || world.lineage(item.entity).any(is_free)
}

impl FrameProbe {
    fn row(&self, slot: usize, brightness: f32) -> ProbeRow {
        let to_box = Mat4::from(self.place.inverse());
        [
            to_box.row(0),
            to_box.row(1),
            to_box.row(2),
            self.half.extend(self.probe.blend),
            self.eye.extend(layer_of(slot) as f32),
            Vec4::new(brightness, self.probe.box_projection.into(), 0.0, 0.0),
        ]
    }

    /// Of the probe, the scene's light, and the meshes and lights that touch its box.
    fn fingerprint(&self, frame_data: &FrameData, sky_version: u64) -> u64 {
        let (scene, settings, world) = (frame_data.scene, frame_data.settings, &frame_data.frame.state.world);
        let touches = |it: Bounds| (it.centre - self.bounds.centre).abs().cmple(it.half + self.bounds.half).all();
        let is_shown = |item: &&Item| {
            touches(item.bounds) && item.view_layer.is_none() && (self.probe.moving || !moves(item, world))
        };
        let of_item = |item: &Item| {
            let look = scene.gpu_materials[item.gpu_material].fingerprint(frame_data.frame);
            let pose = if item.deformed.is_some() { frame_data.frame.time() } else { 0.0 };
            let sum = Digest(item.mesh.fingerprint).word(look).number(pose).vector(item.instance.glow);
            sum.bytes(bytemuck::bytes_of(&item.instance.rows)).bytes(bytemuck::bytes_of(&item.instance.tint)).0
        };
        let items = scene.items.iter().chain(&scene.decals).filter(is_shown).map(of_item).fold(0, u64::wrapping_add);
        let lights = scene.lights.iter().filter(|light| {
            light.kind == LightKind::Directional || self.bounds.distance_squared(light.origin) < light.range.powi(2)
        });
        let own = self.probe.digest(Digest(sky_version)).vector(self.eye).word(items);
        let with_lights = lights.fold(settings.fog.digest(settings.ambient.digest(own)), |sum, light| {
            sum.vector(light.origin).vector(light.direction).vector(light.color * light.brightness * light.range)
        });
        with_lights.0
    }
}

fn layer_of(slot: usize) -> usize {
    SKY_LAYER + 1 + slot
}

struct Captured {
    entity: Entity,
    /// `None` if some shader was not ready.
    fingerprint: Option<u64>,
    /// Seconds of game time.
    at: f64,
}

#[derive(Default)]
pub(super) struct Probes {
    slots: [Option<Captured>; MAX_PROBES],
    /// The game time of the last frame.
    time: f64,
}

impl Probes {
    /// Captures the probes in view that have yet to be, and of those that are out of date the one that has waited
    /// longest.
    pub(super) fn update(
        &mut self,
        probes: Vec<FrameProbe>,
        views: &[CameraView],
        sky_version: u64,
        capture: &mut Capture,
    ) -> Vec<ProbeRow> {
        let (frame_data, now) = (capture.frame_data, capture.frame_data.frame.time());
        // In a pause or in the editor, no interval would ever pass.
        let is_paused = std::mem::replace(&mut self.time, now) == now;
        for slot in &mut self.slots {
            slot.take_if(|captured| probes.iter().all(|probe| probe.entity != captured.entity));
        }
        let in_view = Vec::from_iter(probes.iter().filter(|it| views.iter().any(|of| of.view.sees(it.bounds))));
        let age = |probe: &FrameProbe| Some((now - self.slots[self.slot_of(probe)?].as_ref()?.at).abs());
        let is_stale = |probe: &&FrameProbe| {
            let captured = self.slot_of(probe).and_then(|slot| self.slots[slot].as_ref());
            let interval = match captured.and_then(|it| it.fingerprint) {
                Some(_) => probe.probe.interval,
                None => RETRY_INTERVAL,
            };
            age(probe).is_some_and(|age| is_paused || age >= f64::from(interval))
                && captured.is_some_and(|it| it.fingerprint != Some(probe.fingerprint(frame_data, sky_version)))
        };
        let stale = in_view.iter().copied().filter(is_stale).max_by_key(|probe| age(probe).map(f64::to_bits));
        let due = Vec::from_iter(in_view.iter().copied().filter(|probe| self.slot_of(probe).is_none()).chain(stale));
        for probe in due {
            let free = || self.slots.iter().position(Option::is_none);
            let slot = self.slot_of(probe).or_else(free).expect("there is a slot for each probe");
            let waiting = capture.renderer.gpu.programs.draws_waiting();
            capture.draw(probe, slot);
            let is_whole = capture.renderer.gpu.programs.draws_waiting() == waiting;
            let fingerprint = is_whole.then(|| probe.fingerprint(frame_data, sky_version));
            self.slots[slot] = Some(Captured { entity: probe.entity, fingerprint, at: now });
        }
        in_view.iter().filter_map(|it| Some(it.row(self.slot_of(it)?, it.probe.brightness))).collect()
    }

    fn slot_of(&self, probe: &FrameProbe) -> Option<usize> {
        self.slots.iter().position(|slot| slot.as_ref().is_some_and(|captured| captured.entity == probe.entity))
    }
}

/// What a probe is captured with.
pub(super) struct Capture<'a> {
    pub frame_data: &'a FrameData<'a>,
    pub renderer: &'a mut ViewRenderer,
    pub maps: &'a mut EnvironmentMaps,
    /// The frame's image-based light, without probes.
    pub sky: &'a ImageLight,
}

impl Capture<'_> {
    /// Draws twice, the second time by the light of the first, so that metal in a reflection is not black. Neither
    /// depends on an earlier capture, so a moment looks the same however it was reached.
    fn draw(&mut self, probe: &FrameProbe, slot: usize) {
        let FrameData { frame, scene, settings, skies, .. } = self.frame_data;
        let distance = settings.shadows.distance.min(probe.half.length() * 3.0);
        let shadows = Shadows { cascades: 1, distance, ..settings.shadows.clone() };
        let settings = &Environment { shadows, occlusion: None, ..Environment::clone(settings) };
        let camera = Camera { hides: probe.probe.hides.clone(), ..Camera::default() };
        let dark = Vec::from_iter(probe.probe.indoors.then(|| probe.row(slot, 0.0)));
        for (quality, rows) in [(Quality::Low, dark), (Quality::High, vec![probe.row(slot, 1.0)])] {
            let frame_data = FrameData {
                frame,
                settings,
                scene,
                world_texts: Vec::new(),
                skies: skies.clone(),
                effects: Vec::new(),
                image_light: ImageLight { probes: Some(rows), ..self.sky.clone() },
            };
            let mut target = Target::fit(None, quality.face_size(), settings.quality.antialias);
            for (face, view) in quality.views(probe.eye, DEPTHS.0, DEPTHS.1).into_iter().enumerate() {
                let (entity, only_still) = (Some(probe.entity), !probe.probe.moving);
                let camera_view = CameraView { entity, camera: camera.clone(), view, only_still };
                self.renderer.draw_view(&frame_data, &camera_view, &mut ViewLights::default(), &mut target);
                target.convert(&mut self.renderer.gpu, ColorSpace::Linear);
                target.framebuffer.copy_color(self.maps.face(quality, face), camera_view.view.area);
            }
            self.maps.prefilter(quality, layer_of(slot), &mut self.renderer.gpu);
        }
        self.renderer.gpu.statistics.probes_captured += 1;
    }
}
