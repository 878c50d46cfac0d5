//! Draws meshes: each run of items that share geometry and material is one instanced call.

use std::rc::Rc;

use glam::{Vec2, Vec3};

use super::context::DrawContext;
use super::gl::{Blend, Buffer, Cull, Depth, DrawState, Primitive, Program, Texture};
use super::gpu_material::GpuMaterial;
use super::item::{Instance, Item};
use super::programs::{Shader, shader};
use super::scene::Scene;
use crate::core::bounds::Bounds;
use crate::core::data::Entity;
use crate::systems::model::Shape;
use crate::systems::model::geometry::Topology;

pub(super) const MESH: Shader = shader!("mesh.glsl");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Color,
    /// The depth that the camera sees.
    Depth,
    /// The depth that a light sees.
    Shadow,
    /// The depth of one layer of what is transparent.
    Peel,
    /// The colour of what lies within the box, in the depth buffer.
    Decal,
}

impl Purpose {
    fn is_color(self) -> bool {
        matches!(self, Purpose::Color | Purpose::Decal)
    }
}

/// Keeps only what lies behind the depths in `near`, and not behind those in `far`.
#[derive(Clone, Copy, Default)]
pub(super) struct Slice<'a> {
    pub near: Option<&'a Texture>,
    pub far: Option<&'a Texture>,
}

/// The entity of an item whose depth is drawn before it fades, so that its far side and its insides stay hidden.
pub(super) fn fading(item: &Item) -> Option<Entity> {
    (item.faded && item.mesh.shape.is_none_or(|shape| shape == Shape::Torus)).then_some(item.entity)
}

#[derive(Default)]
pub(super) struct Meshes {
    instances: Buffer,
}

impl Meshes {
    /// Draws items in the order given, those next to each other that share a batch in one call.
    pub(crate) fn draw(&self, context: &mut DrawContext, scene: &Scene, items: &[&Item], purpose: Purpose) {
        self.draw_slice(context, scene, items, purpose, Slice::default());
    }

    pub(crate) fn draw_slice(
        &self,
        context: &mut DrawContext,
        scene: &Scene,
        items: &[&Item],
        purpose: Purpose,
        slice: Slice,
    ) {
        self.instances.fill(&items.iter().map(|item| item.instance).collect::<Vec<Instance>>());
        let mut bound = None;
        let mut first = 0;
        let fading = |item: &Item| fading(item).filter(|_| purpose == Purpose::Color);
        for run in items.chunk_by(|a, b| fading(a) == fading(b)) {
            let depth_first = fading(run[0]).map(|_| (Purpose::Depth, Slice::default()));
            for (purpose, slice) in depth_first.into_iter().chain([(purpose, slice)]) {
                let mut next = first;
                for batch in run.chunk_by(|a, b| a.batch() == b.batch()) {
                    batch[0].mesh.layout.per_instance(&self.instances, 6, &[4; 5], next);
                    draw_batch(context, scene, batch, purpose, slice, &mut bound);
                    next += batch.len();
                }
            }
            first += run.len();
        }
    }
}

/// `bound` is the program that already has this pass's uniforms and textures.
fn draw_batch(
    context: &mut DrawContext,
    scene: &Scene,
    batch: &[&Item],
    purpose: Purpose,
    slice: Slice,
    bound: &mut Option<Rc<Program>>,
) {
    let (item, geometry) = (batch[0], &batch[0].mesh.geometry);
    let gpu_material = &scene.gpu_materials[item.gpu_material];
    let mut defines = defines(context, item, gpu_material, purpose);
    let peeled = slice.near.or(slice.far);
    defines.extend(peeled.map(|_| "PEELED"));
    let all = context.all_defines(&defines);
    let code = gpu_material.shader.as_ref().filter(|_| purpose.is_color() || gpu_material.shapes_shadows());
    let assets = &context.frame.state.assets;
    let custom =
        code.and_then(|code| context.gpu.programs.custom(&MESH, all.clone(), &gpu_material.uniforms, code, assets));
    let program = custom.unwrap_or_else(|| context.gpu.programs.get(&MESH, &all));
    if !bound.as_ref().is_some_and(|bound| Rc::ptr_eq(bound, &program)) {
        context.bind(&program, defines.contains(&"LIT"));
        program.texture("u_poses", &scene.poses);
        if let Some(either) = peeled {
            program.texture("u_peel_near", slice.near.unwrap_or(either));
            program.texture("u_peel_far", slice.far.unwrap_or(either));
            program.set("u_peel_ends", Vec2::new(slice.near.is_some().into(), slice.far.is_some().into()));
        }
        *bound = Some(program.clone());
    }
    gpu_material.bind(&program);
    scene.terrains.get(&item.gpu_material).inspect(|terrain| terrain.bind(&program));
    item.mesh.bind(&program);
    let morphed = batch.iter().filter_map(|it| it.deformed.as_ref()).map(|it| it.bounds);
    let bounds = if item.is_morphed() { Bounds::union(morphed) } else { geometry.bounds };
    program.set("u_box_centre", Vec3::from(bounds.centre));
    program.set("u_box_half", Vec3::from(bounds.half));

    // A model may be open at the back, yet must stop light from there.
    let two_sided =
        gpu_material.material.two_sided || item.mesh.shape.map_or(purpose == Purpose::Shadow, Shape::is_flat);
    let state = match purpose {
        Purpose::Color if item.faded || gpu_material.is_blended() => DrawState::blended(Blend::Over),
        Purpose::Color => context.solid(),
        Purpose::Decal => DrawState::flat(Blend::Over),
        Purpose::Shadow if context.view.orthographic => {
            DrawState { depth: Depth::WriteClamped, ..DrawState::DEPTH_ONLY }
        }
        Purpose::Depth | Purpose::Shadow | Purpose::Peel => DrawState::DEPTH_ONLY,
    };
    if !super::gl::has_depth_clamp() {
        program.set("u_flattens", state.depth == Depth::WriteClamped);
    }
    // A decal's box is drawn inside out, since the camera may be in it.
    let is_decal = purpose == Purpose::Decal;
    let cull = if two_sided && !is_decal { Cull::Nothing } else { Cull::Back };
    DrawState { cull, mirrored: item.mirrored ^ context.view.mirrored ^ is_decal, ..state }.apply();
    let primitive = match geometry.topology {
        Topology::Points => Primitive::Points,
        Topology::Lines => Primitive::Lines,
        Topology::Triangles => Primitive::Triangles,
    };
    item.mesh.layout.draw_indexed(primitive, geometry.indices.len(), batch.len());
    context.count(geometry.triangles().len() * batch.len());
}

fn defines(context: &DrawContext, item: &Item, gpu_material: &GpuMaterial, purpose: Purpose) -> Vec<&'static str> {
    let (color, geometry) = (purpose.is_color(), &item.mesh.geometry);
    let lit =
        color && !gpu_material.material.unlit && (geometry.has_normals || geometry.topology == Topology::Triangles);
    // Without the pack's shader, which may set it, the alpha is not known.
    let needs_alpha = gpu_material.shapes_shadows() || purpose == Purpose::Peel && gpu_material.shader.is_none();
    let mut defines = if color || needs_alpha { gpu_material.defines() } else { Vec::new() };
    defines.retain(|define| purpose != Purpose::Decal || *define != "CUTOUT");
    let wanted = [
        ("SKINNED", item.is_skinned()),
        ("MORE_JOINTS", item.is_skinned() && geometry.influences.len() > 1),
        ("MORPHED", item.is_morphed()),
        ("VERTEX_TANGENTS", lit && gpu_material.is_of_model() && !geometry.tangents.is_empty()),
        ("FACE_NORMALS", color && !geometry.has_normals && geometry.topology == Topology::Triangles),
        ("PEELING", purpose == Purpose::Peel),
        ("SKIP_CLEAR", purpose == Purpose::Peel && gpu_material.is_blended() && gpu_material.shader.is_none()),
        ("DEPTH_ONLY", !color),
        ("FADED", color && item.faded),
        ("DECAL", purpose == Purpose::Decal),
        ("LIT", lit),
        ("GLOSSY", lit && gpu_material.is_glossy()),
        ("NO_SHADOWS", lit && !item.receives),
        ("NO_SELF_SHADOW", lit && !context.settings.shadows.self_shadow),
    ];
    defines.extend(wanted.into_iter().filter_map(|(name, wanted)| wanted.then_some(name)));
    defines
}
