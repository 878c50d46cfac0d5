//! Stencil shadows. Each light's volumes are counted against the scene's depth, by the faces that lie behind it so that
//! the camera may be inside one, and the outcome is kept as a mask for the lit pass to read.

use std::rc::Rc;

use glam::{UVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{casters, is_shaped};
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{
    Blend, Buffer, DrawState, Format, Framebuffer, Primitive, Stencil, Texture, VertexArray,
};
use crate::present::render::lighting::{FrameLight, VisibleLight};
use crate::present::render::meshes::{Meshes, Purpose};
use crate::present::render::programs::shader;
use crate::present::render::scene::{Item, Scene};
use crate::systems::image::Sampling;
use crate::systems::light::LightKind;
use crate::systems::model::geometry::{Deformation, Geometry, Vertex};

/// Metres by which a volume starts behind its caster, at an `offset` of 1.
const GAP: f32 = 0.01;

/// A mesh's triangles and the edges between them, with vertices that differ only in normal or uv made one.
pub(crate) struct Hull {
    triangles: Vec<[u32; 3]>,
    /// The lower index first.
    edges: Vec<[u32; 2]>,
    /// For each side of each triangle: its edge, and 1 if it runs the same way or else -1.
    sides: Vec<[(u32, i32); 3]>,
    /// Whether every edge is run as often one way as the other.
    closed: bool,
}

impl Hull {
    fn new(geometry: &Geometry) -> Hull {
        let mut welded: FxHashMap<Vec<[u32; 3]>, u32> = FxHashMap::default();
        let weld = |(vertex, index): (&Vertex, u32)| {
            // Vertices that a morph target parts are not one.
            let offsets =
                (0..geometry.morphs.count()).map(|it| geometry.morphs.positions(it)[index as usize].truncate());
            // Adding 0 makes -0 and 0 the same bits.
            let key = [vertex.position].into_iter().chain(offsets).map(|it| (it + 0.0).to_array().map(f32::to_bits));
            *welded.entry(key.collect()).or_insert(index)
        };
        let welded: Vec<u32> = geometry.vertices.iter().zip(0..).map(weld).collect();
        let triangles = geometry.triangles().iter().map(|corners| corners.map(|index| welded[index as usize]));
        let triangles: Vec<[u32; 3]> = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        let mut edges = indexmap::IndexMap::<[u32; 2], i32, rustc_hash::FxBuildHasher>::default();
        let mut side = |(from, to): (u32, u32)| {
            let (entry, way) = (edges.entry([from.min(to), from.max(to)]), if from < to { 1 } else { -1 });
            let index = entry.index() as u32;
            *entry.or_default() += way;
            (index, way)
        };
        let sides = triangles.iter().map(|&[a, b, c]| [(a, b), (b, c), (c, a)].map(&mut side)).collect();
        Hull {
            triangles,
            sides,
            closed: edges.values().all(|&balance| balance == 0),
            edges: edges.into_keys().collect(),
        }
    }

    /// Adds the triangles of the item's volume, facing outwards.
    fn extrude(&self, item: &Item, light: &FrameLight, gap: f32, length: f32, out: &mut Vec<Vec3>) {
        let rigid = Deformation::default();
        let deformation = item.deformed.as_ref().map_or(&rigid, |it| &it.deformation);
        let points = item.mesh.geometry.positions(deformation, item.transform);
        let away = |point: Vec3| match light.kind {
            LightKind::Directional => light.direction,
            _ => (point - light.origin).normalize_or_zero(),
        };
        let ends: Vec<[Vec3; 2]> =
            points.iter().map(|&point| [gap, length].map(|reach| point + away(point) * reach)).collect();
        let (near, far) = (|index: u32| ends[index as usize][0], |index: u32| ends[index as usize][1]);
        let mut outline = vec![0; self.edges.len()];
        for (&[a, b, c], sides) in self.triangles.iter().zip(&self.sides) {
            let [p, q, r] = [a, b, c].map(|index| points[index as usize]);
            let towards_light = (q - p).cross(r - p).dot(away(p)) < 0.0;
            // The lit half of a closed mesh casts all of its shadow. An open one needs every triangle.
            if self.closed && towards_light == item.mirrored {
                continue;
            }
            let (b, c, turn) = if towards_light { (b, c, 1) } else { (c, b, -1) };
            out.extend([near(a), near(b), near(c), far(a), far(c), far(b)]);
            sides.iter().for_each(|&(edge, way)| outline[edge as usize] += way * turn);
        }
        for (&[from, to], count) in self.edges.iter().zip(outline) {
            let (from, to) = if count > 0 { (from, to) } else { (to, from) };
            for _ in 0..count.abs() {
                out.extend([near(to), near(from), far(from), near(to), far(from), far(to)]);
            }
        }
    }
}

/// The masks of one target.
pub(crate) struct StencilShadows {
    masks: Rc<Texture>,
    layers: usize,
    framebuffer: Framebuffer,
    _depth: Texture,
    vertices: Buffer,
    layout: VertexArray,
}

impl StencilShadows {
    pub(crate) fn new(size: UVec2, layers: usize) -> StencilShadows {
        let depth = Texture::blank(size, Format::DepthStencil, Sampling::NEAREST);
        let masks = Rc::new(Texture::array(size, layers, Format::Byte, Sampling::NEAREST));
        let (vertices, layout) = (Buffer::default(), VertexArray::default());
        layout.per_vertex(&vertices, 0, &[3]);
        StencilShadows {
            framebuffer: Framebuffer::new(&[&depth, &masks]),
            masks,
            layers,
            _depth: depth,
            vertices,
            layout,
        }
    }

    pub(crate) fn holds(&self, lights: usize) -> bool {
        lights <= self.layers
    }

    /// Masks the shadows that fall on `solid`, the opaque things in the pass's view.
    pub(crate) fn draw(
        &self,
        context: &mut DrawContext,
        scene: &Scene,
        meshes: &Meshes,
        solid: &[&Item],
        lit: &mut [VisibleLight],
    ) -> Rc<Texture> {
        let (view, settings) = (context.view, &context.settings.shadows);
        self.framebuffer.clear_depth(view.area);
        meshes.draw(context, scene, solid, Purpose::Depth);
        for (layer, lit) in lit.iter_mut().enumerate() {
            let (light, sun) = (lit.light, lit.light.kind == LightKind::Directional);
            lit.shadow.mask = layer as f32;
            let mut vertices = Vec::new();
            for item in
                casters(scene, light).into_iter().filter(|item| light.brightness > 0.0 && !is_shaped(item, scene))
            {
                let (centre, size) = (Vec3::from(item.bounds.centre), item.bounds.half.length());
                let length = if sun {
                    centre.distance(view.eye) + size + settings.distance
                } else {
                    50.0 * (light.range + size)
                };
                let swept = light.direction * length / 2.0;
                if !sun || view.sees_box(centre + swept, Vec3::from(item.bounds.half) + swept.abs()) {
                    let hull = item.mesh.hull.get_or_init(|| Hull::new(&item.mesh.geometry));
                    hull.extrude(item, light, GAP * settings.offset, length, &mut vertices);
                }
            }
            self.framebuffer.attach(&self.masks, layer);
            self.framebuffer.clear_color(view.area, Vec4::ONE);
            self.framebuffer.clear_stencil(view.area);

            self.vertices.fill(&vertices);
            context.program(&shader!("volume.glsl"), &[]);
            DrawState { stencil: Stencil::CountVolumes, ..DrawState::blended(Blend::Keep) }.apply();
            self.layout.draw(Primitive::Triangles, vertices.len(), 1);
            context.count(vertices.len() / 3);

            context.program(&shader!("volume.glsl"), &["MASK"]);
            DrawState { stencil: Stencil::InsideVolumes, ..DrawState::flat(Blend::Replace) }.apply();
            context.gpu.fill(context.pass);
        }
        self.masks.clone()
    }
}
