//! Gathers what the world has to draw, once a frame, for all views and passes to share.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::context::Gpu;
use super::decals::Decals;
use super::detail::Viewpoints;
use super::gl::{Format, Texture};
use super::gpu_material::{GpuMaterial, Patterns};
use super::gpu_mesh::GpuMesh;
pub(super) use super::item::Item;
use super::item::{Deformed, Instance};
use super::lighting::FrameLight;
use super::terrain::{TerrainCache, TerrainSurface};
use super::{Frame, uniforms};
use crate::core::data::{Color, Diagnostic, Entity};
use crate::core::world::Component;
use crate::systems::animation::pose_of;
use crate::systems::camera::{Camera, ViewSpace};
use crate::systems::image::Sampling;
use crate::systems::light::{Channel, Light, LightState, Lights};
use crate::systems::model::geometry::{Deformation, Geometry};
use crate::systems::model::{Alpha, Material, Mesh, Model, ModelMaterial, PartLooks, Shape};

/// Metres by which a shader may move a vertex without the mesh being culled too soon.
const DISPLACEMENT: f32 = 1.0;

/// The entities that one camera holds in one layer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ViewSpaceLayer {
    pub layer: i32,
    /// An index into the frame's cameras.
    pub camera: usize,
}

/// Says where entities are drawn.
pub(super) struct DrawTransforms<'a> {
    frame: &'a Frame<'a>,
    held: FxHashMap<Entity, Option<(ViewSpaceLayer, Affine3A)>>,
}

impl<'a> DrawTransforms<'a> {
    /// `holder` finds a camera among the frame's, and its place.
    pub(crate) fn new(frame: &'a Frame<'a>, holder: impl Fn(Option<Entity>) -> Option<(usize, Affine3A)>) -> Self {
        let world = &frame.state.world;
        let mut spaces: Vec<_> =
            world.query::<(&Entity, &ViewSpace)>().iter().map(|(top, it)| (*top, it.clone())).collect();
        spaces.sort_by_key(|(top, _)| world.lineage(*top).count());
        let mut held = FxHashMap::default();
        for (top, space) in spaces {
            let view_layer =
                holder(space.camera).map(|(camera, place)| (ViewSpaceLayer { layer: space.layer, camera }, place));
            held.extend(world.subtree(top).into_iter().map(|entity| (entity, view_layer)));
        }
        DrawTransforms { frame, held }
    }

    /// `None` for an entity held by a camera that is not drawn, or one flung beyond what floats can hold.
    pub(crate) fn of(&self, entity: Entity) -> Option<(Affine3A, Option<ViewSpaceLayer>)> {
        let own = self.frame.state.world.drawn_matrix(entity, self.frame.alpha);
        let place = match self.held.get(&entity) {
            Some(held) => held.map(|(view_layer, camera)| (camera * own, Some(view_layer))),
            None => Some((own, None)),
        };
        place.filter(|(matrix, _)| matrix.is_finite())
    }

    pub(crate) fn view_layers(&self) -> impl Iterator<Item = ViewSpaceLayer> {
        self.held.values().flatten().map(|(view_layer, _)| *view_layer)
    }
}

pub(super) struct Scene {
    /// Those that can be drawn together are next to each other.
    pub items: Vec<Item>,
    /// Their boxes, in the order that they are painted.
    pub decals: Vec<Item>,
    pub gpu_materials: Vec<GpuMaterial>,
    /// By the index of their material.
    pub terrains: FxHashMap<usize, TerrainSurface>,
    pub lights: Vec<FrameLight>,
    /// The morph weights and joints of all items, as `deform.glsl` reads them.
    pub poses: Rc<Texture>,
}

/// What lasts from one frame's scene to the next.
pub(super) struct SceneCache {
    shapes: FxHashMap<(Shape, u8), Rc<GpuMesh>>,
    meshes: Cache<Geometry, (), GpuMesh>,
    /// Those of scripts, which the history keeps alive long after they have been replaced.
    built: Cache<Geometry, (), GpuMesh>,
    pub patterns: Patterns,
    pub terrain: TerrainCache,
    decals: Decals,
    poses: Rc<Texture>,
    /// For meshes that name no material: lit, and unlit for a camera's picture.
    plain: [Arc<Material>; 2],
}

impl Default for SceneCache {
    fn default() -> Self {
        SceneCache {
            shapes: FxHashMap::default(),
            meshes: Cache::default(),
            built: Cache::default(),
            patterns: Cache::default(),
            terrain: TerrainCache::default(),
            decals: Decals::default(),
            poses: Rc::new(Texture::table(Format::Floats)),
            plain: [false, true].map(|unlit| Arc::new(Material { unlit, ..Material::default() })),
        }
    }
}

impl SceneCache {
    /// `pictures` holds the texture of each camera that draws into one.
    pub(crate) fn gather(
        &mut self,
        transforms: &DrawTransforms,
        viewpoints: Viewpoints,
        gpu: &mut Gpu,
        pictures: &BTreeMap<Entity, Rc<Texture>>,
    ) -> Scene {
        self.meshes.sweep();
        self.built.sweep_after(2);
        self.patterns.sweep();
        let (frame, world) = (transforms.frame, &transforms.frame.state.world);
        let scene = Scene {
            items: Vec::new(),
            gpu_materials: Vec::new(),
            terrains: FxHashMap::default(),
            decals: Vec::new(),
            lights: Vec::new(),
            poses: self.poses.clone(),
        };
        let mut gatherer = Gatherer {
            frame,
            viewpoints,
            gpu,
            pictures,
            scene_cache: self,
            scene,
            gpu_materials: FxHashMap::default(),
            pose_rows: Vec::new(),
        };
        for (&entity, light) in world.query::<(&Entity, &Light)>().iter() {
            let light_state = frame.state.systems.get::<Lights>().light_state(entity, light);
            gatherer.scene.lights.extend(
                transforms.of(entity).map(|(place, _)| FrameLight::new((entity, 0), light, &light_state, place, frame)),
            );
        }
        for (&entity, mesh, light) in world.query::<(&Entity, &Mesh, Option<&Light>)>().iter() {
            if let Some((place, view_layer)) = transforms.of(entity).filter(|_| mesh.visible && mesh.opacity > 0.0) {
                let bulb = light
                    .filter(|_| mesh.glow > 0.0)
                    .map(|light| frame.state.systems.get::<Lights>().light_state(entity, light));
                let glow =
                    bulb.map_or(Vec3::ONE, |it| it.color().linear().truncate() * it[Channel::Brightness]) * mesh.glow;
                gatherer.add_in_detail(&Source { entity, mesh, place, view_layer, glow });
            }
        }
        gatherer.add_terrains(transforms);
        let Gatherer { mut scene, pose_rows, .. } = gatherer;
        if !pose_rows.is_empty() {
            scene.poses.fill_table(&pose_rows);
        }
        scene.items.sort_by_cached_key(|item| (item.batch(), item.entity));
        self.decals.gather(frame, transforms, gpu, &mut self.patterns, &mut scene);
        scene.lights.sort_by_key(|light| light.id);
        scene
    }
}

/// An entity with a mesh.
pub(super) struct Source<'a> {
    pub entity: Entity,
    pub mesh: &'a Mesh,
    pub place: Affine3A,
    pub view_layer: Option<ViewSpaceLayer>,
    pub glow: Vec3,
}

/// The material, or null for the placeholder; the camera whose picture it shows; and the entity's own uniforms.
type MaterialKey = (*const Material, Option<Entity>, u64);

pub(super) struct Gatherer<'a> {
    pub frame: &'a Frame<'a>,
    pub viewpoints: Viewpoints<'a>,
    pub gpu: &'a mut Gpu,
    pictures: &'a BTreeMap<Entity, Rc<Texture>>,
    pub scene_cache: &'a mut SceneCache,
    pub scene: Scene,
    gpu_materials: FxHashMap<MaterialKey, usize>,
    pose_rows: Vec<Vec4>,
}

impl Gatherer<'_> {
    pub(super) fn add(&mut self, source: &Source) {
        let mesh = source.mesh;
        if let Some(geometry) = mesh.geometry.get() {
            return self.add_built(source, geometry);
        }
        match mesh.model.as_ref().map(|name| self.frame.state.assets.get(name)) {
            None => {
                let gpu_material = self.gpu_material(mesh, None);
                self.add_shape(source, mesh.shape, mesh.size, gpu_material);
            }
            Some(Some(model)) => self.add_model(source, &model),
            Some(None) => {
                let gpu_material =
                    self.remember((std::ptr::null(), None, 0), |this| GpuMaterial::placeholder(this.gpu));
                self.add_shape(
                    &Source { mesh: &Mesh { color: Color::WHITE, ..mesh.clone() }, ..*source },
                    Shape::Box,
                    Vec3::ONE,
                    gpu_material,
                );
            }
        }
    }

    fn add_built(&mut self, source: &Source, geometry: &Arc<Geometry>) {
        if !geometry.indices.is_empty() {
            let mesh = self.scene_cache.built.get(geometry, (), || GpuMesh::new(Geometry::clone(geometry), None));
            let gpu_material = self.gpu_material(source.mesh, None);
            self.add_item(source, mesh, gpu_material, Affine3A::IDENTITY, None);
        }
    }

    fn add_shape(&mut self, source: &Source, shape: Shape, size: Vec3, gpu_material: usize) {
        let proportion = shape.proportion(size);
        let make = || Rc::new(GpuMesh::new(shape.geometry(proportion), Some(shape)));
        let mesh = self.scene_cache.shapes.entry((shape, proportion)).or_insert_with(make).clone();
        // A size of 0 would leave no way to tell which side faces out.
        self.add_item(source, mesh, gpu_material, Affine3A::from_scale(size.max(Vec3::splat(1e-4))), None);
    }

    fn add_model(&mut self, source: &Source, model: &Model) {
        let pose = pose_of(self.frame.state, source.entity, source.mesh, model, self.frame.alpha);
        let looks = PartLooks::new(source.mesh, model, &self.frame.state.assets);
        for part in &model.parts {
            let Some(look) = looks.of(part) else { continue };
            let source = &Source { mesh: &look, ..*source };
            let mesh =
                self.scene_cache.meshes.get(&part.geometry, (), || GpuMesh::new(Geometry::clone(&part.geometry), None));
            let gpu_material = self.gpu_material(source.mesh, Some(&part.material));
            let deformed = (part.skin.is_some() || part.geometry.morphs.count() > 0)
                .then(|| self.deform(&part.geometry, model.deformation(part, &pose)));
            for transform in part.transforms(&pose) {
                self.add_item(source, mesh.clone(), gpu_material, transform, deformed.clone());
            }
        }
        for ((node, light), number) in model.lights.iter().zip(1..).filter(|((node, _), _)| looks.shows(*node)) {
            let place = source.place * pose.nodes[*node];
            self.scene.lights.push(FrameLight::new(
                (source.entity, number),
                light,
                &LightState::steady(light),
                place,
                self.frame,
            ));
        }
    }

    fn deform(&mut self, geometry: &Geometry, deformation: Deformation) -> Rc<Deformed> {
        let first_row = self.pose_rows.len();
        if geometry.morphs.count() > 0 {
            let row = |&(target, weight): &(usize, f32)| Vec4::new(target as f32, weight, 0.0, 0.0);
            self.pose_rows.push(Vec4::splat(deformation.weights.len() as f32));
            self.pose_rows.extend(deformation.weights.iter().map(row));
        }
        self.pose_rows.extend(deformation.joints.iter().flat_map(rows));
        Rc::new(Deformed { bounds: geometry.deformed_bounds(&deformation), deformation, first_row })
    }

    pub(super) fn add_item(
        &mut self,
        source: &Source,
        mesh: Rc<GpuMesh>,
        gpu_material: usize,
        within: Affine3A,
        deformed: Option<Rc<Deformed>>,
    ) {
        let look = &self.scene.gpu_materials[gpu_material];
        let transform = source.place * within;
        let mut bounds = deformed.as_ref().map_or(mesh.geometry.bounds, |it| it.bounds).transformed(&transform);
        if look.shader.as_ref().is_some_and(|shader| shader.displaces) {
            bounds.half += DISPLACEMENT;
        }
        let mut tint = source.mesh.color.linear();
        tint.w *= source.mesh.opacity * if look.material.alpha == Alpha::Opaque { look.material.color.a } else { 1.0 };
        let first_pose_row = deformed.as_ref().map_or(0, |it| it.first_row) as f32;
        let first_joint = deformed.as_ref().and_then(|it| it.deformation.joints.first());
        let faded = tint.w < 1.0 && !look.is_blended();
        let reflects = |matrix: &Affine3A| matrix.matrix3.determinant() < 0.0;
        self.scene.items.push(Item {
            entity: source.entity,
            instance: Instance { rows: rows(&transform), tint, glow: source.glow, first_pose_row },
            mirrored: reflects(&transform) != first_joint.is_some_and(reflects),
            centre: if faded { source.place.translation } else { bounds.centre }.into(),
            faded,
            casts: source.mesh.cast_shadows && source.view_layer.is_none() && !look.is_blended(),
            receives: source.mesh.receive_shadows,
            view_layer: source.view_layer,
            mesh,
            gpu_material,
            transform,
            deformed,
            bounds,
        });
    }

    /// `own` is the material of a model's part.
    pub(super) fn gpu_material(&mut self, mesh: &Mesh, own: Option<&ModelMaterial>) -> usize {
        let own = own.filter(|_| mesh.material.is_none());
        let material = match (&mesh.material, own) {
            (Some(name), _) => self.frame.state.assets.get(name),
            (_, Some(own)) => Some(own.material.clone()),
            _ => Some(self.scene_cache.plain[usize::from(mesh.view.is_some())].clone()),
        };
        let address = material.as_ref().map_or(std::ptr::null(), Arc::as_ptr);
        self.remember((address, mesh.view, uniforms::batch_key(&mesh.uniforms)), |this| {
            let mut gpu_material = match (material, own) {
                (None, _) => GpuMaterial::placeholder(this.gpu),
                (_, Some(own)) => GpuMaterial::of_model(own, this.gpu),
                (Some(material), _) => GpuMaterial::new(material, this.frame, this.gpu, &mut this.scene_cache.patterns),
            };
            gpu_material.set_uniforms(&mesh.uniforms, Mesh::NAME, this.frame.state);
            if let Some(camera) = mesh.view {
                gpu_material.show(this.picture(camera), this.pictures.contains_key(&camera));
            }
            gpu_material
        })
    }

    /// What a camera has drawn: black while it is not active.
    fn picture(&mut self, camera: Entity) -> Rc<Texture> {
        let state = self.frame.state;
        if state.world.get::<Camera>(camera).is_some_and(|camera| camera.texture_size.is_some()) {
            return self.pictures.get(&camera).cloned().unwrap_or_else(|| self.gpu.flat([0, 0, 0, 255]));
        }
        let message =
            format!("a mesh's `view` is {}, which has no `camera` with a `texture_size`", state.world.describe(camera));
        state.assets.report(Diagnostic::error(message));
        self.gpu.texture(None, Format::Color, Sampling::TILED)
    }

    fn remember(&mut self, key: MaterialKey, make: impl FnOnce(&mut Self) -> GpuMaterial) -> usize {
        if let Some(&index) = self.gpu_materials.get(&key) {
            return index;
        }
        let gpu_material = make(self);
        self.scene.gpu_materials.push(gpu_material);
        *self.gpu_materials.entry(key).or_insert(self.scene.gpu_materials.len() - 1)
    }
}

pub(super) fn rows(matrix: &Affine3A) -> [Vec4; 3] {
    let turned = Mat4::from(*matrix).transpose();
    [turned.x_axis, turned.y_axis, turned.z_axis]
}
