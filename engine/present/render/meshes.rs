//! Draws meshes: each run of items that share geometry and material is one instanced call.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::context::DrawContext;
use super::gl::{Blend, Buffer, Cull, Depth, DrawState, Primitive, Program, VertexArray};
use super::gpu_material::GpuMaterial;
use super::programs::{Shader, shader};
use super::scene::{Instance, Item, Scene};
use super::shadow::Hull;
use crate::systems::model::Shape;
use crate::systems::model::geometry::{Geometry, Topology};

pub(super) const MESH: Shader = shader!("mesh.glsl");

pub(super) struct GpuMesh {
    pub geometry: Geometry,
    /// Of the geometry. Its address will not do, since a reloaded model may be given the same one.
    pub fingerprint: u64,
    /// Made when it first casts a stencil shadow.
    pub hull: OnceCell<Hull>,
    shape: Option<Shape>,
    layout: VertexArray,
    _buffers: [Buffer; 3],
}

impl GpuMesh {
    pub fn new(geometry: Geometry, shape: Option<Shape>) -> GpuMesh {
        let layout = VertexArray::default();
        let buffers = [
            Buffer::constant(&geometry.vertices),
            Buffer::constant(&geometry.influences),
            Buffer::constant(&geometry.indices),
        ];
        layout.per_vertex(&buffers[0], 0, &[3, 3, 2, 4]);
        if !geometry.influences.is_empty() {
            layout.per_vertex(&buffers[1], 4, &[4, 4]);
        }
        layout.indices(&buffers[2]);
        let fingerprint =
            xxh3_64(bytemuck::cast_slice(&geometry.vertices)) ^ xxh3_64(bytemuck::cast_slice(&geometry.indices));
        GpuMesh { geometry, fingerprint, hull: OnceCell::new(), shape, layout, _buffers: buffers }
    }

    fn is_convex(&self) -> bool {
        self.shape.is_some_and(|shape| shape != Shape::Torus)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Color,
    /// The depth that the camera sees.
    Depth,
    /// The depth that a light sees.
    Shadow,
}

#[derive(Default)]
pub(super) struct Meshes {
    instances: Buffer,
}

impl Meshes {
    /// Draws items in the order given, those next to each other that share a batch in one call.
    pub fn draw(&self, context: &mut DrawContext, scene: &Scene, items: &[&Item], purpose: Purpose) {
        self.instances.fill(&items.iter().map(|item| item.instance).collect::<Vec<Instance>>());
        let mut bound = None;
        let mut first = 0;
        // A fading thing's depth goes first, so that its far side and its insides stay hidden.
        let fading =
            |item: &Item| (purpose == Purpose::Color && item.faded && !item.mesh.is_convex()).then_some(item.entity);
        for run in items.chunk_by(|a, b| fading(a) == fading(b)) {
            for purpose in fading(run[0]).map(|_| Purpose::Depth).into_iter().chain([purpose]) {
                let mut next = first;
                for batch in run.chunk_by(|a, b| a.batch() == b.batch()) {
                    batch[0].mesh.layout.per_instance(&self.instances, 6, &[4; 5], next);
                    draw_batch(context, scene, batch, purpose, &mut bound);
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
    bound: &mut Option<Rc<Program>>,
) {
    let (item, geometry) = (batch[0], &batch[0].mesh.geometry);
    let gpu_material = &scene.gpu_materials[item.gpu_material];
    let defines = defines(context, item, gpu_material, purpose);
    let all = context.all_defines(&defines);
    let code = gpu_material.shader.as_ref().filter(|_| purpose == Purpose::Color || gpu_material.shapes_shadows());
    let assets = &context.frame.state.assets;
    let custom =
        code.and_then(|code| context.gpu.programs.custom(&MESH, all.clone(), &gpu_material.material, code, assets));
    let program = custom.unwrap_or_else(|| context.gpu.programs.get(&MESH, &all));
    if !bound.as_ref().is_some_and(|bound| Rc::ptr_eq(bound, &program)) {
        context.bind(&program, defines.contains(&"LIT"));
        program.texture("u_joints", &scene.joints);
        *bound = Some(program.clone());
    }
    gpu_material.bind(&program);
    program.set("u_box_centre", Vec3::from(geometry.bounds.centre));
    program.set("u_box_half", Vec3::from(geometry.bounds.half));

    // A model may be open at the back, yet must stop light from there.
    let two_sided =
        gpu_material.material.two_sided || item.mesh.shape.map_or(purpose == Purpose::Shadow, Shape::is_flat);
    let state = match purpose {
        Purpose::Color if item.faded || gpu_material.is_blended() => DrawState::blended(Blend::Over),
        Purpose::Color => context.solid(),
        Purpose::Shadow if context.view.orthographic => {
            DrawState { depth: Depth::WriteClamped, ..DrawState::DEPTH_ONLY }
        }
        Purpose::Depth | Purpose::Shadow => DrawState::DEPTH_ONLY,
    };
    let cull = if two_sided { Cull::Nothing } else { Cull::Back };
    DrawState { cull, mirrored: item.mirrored != context.view.mirrored, ..state }.apply();
    let primitive = match geometry.topology {
        Topology::Points => Primitive::Points,
        Topology::Lines => Primitive::Lines,
        Topology::Triangles => Primitive::Triangles,
    };
    item.mesh.layout.draw_indexed(primitive, geometry.indices.len(), batch.len());
    context.count(geometry.triangles().len() * batch.len());
}

fn defines(context: &DrawContext, item: &Item, gpu_material: &GpuMaterial, purpose: Purpose) -> Vec<&'static str> {
    let color = purpose == Purpose::Color;
    let lit = color && !gpu_material.material.unlit && item.mesh.geometry.topology == Topology::Triangles;
    let mut defines = if color || gpu_material.shapes_shadows() { gpu_material.defines() } else { Vec::new() };
    let wanted = [
        ("SKINNED", !item.joints.is_empty()),
        ("DEPTH_ONLY", !color),
        ("FADED", color && item.faded),
        ("LIT", lit),
        ("NO_SHADOWS", lit && !item.receives),
        ("NO_SELF_SHADOW", lit && !context.settings.shadows.self_shadow),
    ];
    defines.extend(wanted.into_iter().filter_map(|(name, wanted)| wanted.then_some(name)));
    defines
}
