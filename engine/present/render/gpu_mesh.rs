//! Geometry on the GPU, laid out as `mesh.glsl` and `deform.glsl` read it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bytemuck::cast_slice;
use glam::Vec4;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::gl::{Buffer, Format, Program, Texture, VertexArray};
use super::shadow::Hull;
use crate::systems::model::Shape;
use crate::systems::model::geometry::{Convexity, Geometry};
use crate::systems::model::morph::MorphAttribute;

pub(super) struct GpuMesh {
    pub geometry: Geometry,
    /// Of the geometry. Its address will not do, since a reloaded model may be given the same one.
    pub fingerprint: u64,
    /// Made when it first casts a stencil shadow.
    pub hull: OnceCell<Hull>,
    /// Its coarser levels of detail that have been needed so far. `None` is no coarser than itself.
    pub levels: RefCell<Vec<Option<Rc<GpuMesh>>>>,
    pub shape: Option<Shape>,
    pub layout: VertexArray,
    convexity: OnceCell<Convexity>,
    /// What there are too few attributes for: the morph targets, and then the joints after the first four.
    table: Option<Texture>,
    _buffers: Vec<Buffer>,
}

impl GpuMesh {
    pub(crate) fn new(geometry: Geometry, shape: Option<Shape>) -> GpuMesh {
        let layout = VertexArray::default();
        let attributes: [(&[f32], u32, &[usize]); 4] = [
            (cast_slice(&geometry.vertices), 0, &[3, 3, 2, 4]),
            (geometry.influences.first().map_or(&[], |set| cast_slice(set)), 4, &[4, 4]),
            (cast_slice(&geometry.tangents), 11, &[4]),
            (cast_slice(&geometry.more_uvs), 12, &[4, 4]),
        ];
        let mut buffers = vec![Buffer::of_indices(&layout, &geometry.indices)];
        for (numbers, location, widths) in attributes.into_iter().filter(|(numbers, ..)| !numbers.is_empty()) {
            let buffer = Buffer::constant(numbers);
            layout.per_vertex(&buffer, location, widths);
            buffers.push(buffer);
        }

        let mut rows: Vec<f32> = cast_slice(&geometry.morphs.offsets).to_vec();
        geometry.influences.iter().skip(1).for_each(|set| rows.extend_from_slice(cast_slice(set)));
        let table = (!rows.is_empty()).then(|| Texture::table(Format::Floats)).inspect(|table| table.fill_table(&rows));
        let all = attributes.into_iter().map(|(numbers, ..)| numbers).chain([&rows, cast_slice(&geometry.indices)]);
        let fingerprint = all.fold(0, |seed, numbers| xxh3_64_with_seed(cast_slice(numbers), seed));
        let (hull, levels, convexity) = Default::default();
        GpuMesh { geometry, fingerprint, hull, levels, shape, layout, convexity, table, _buffers: buffers }
    }

    pub(crate) fn convexity(&self) -> Convexity {
        match self.shape {
            Some(Shape::Torus) => Convexity::Concave,
            Some(shape) if shape.is_flat() => Convexity::Flat,
            Some(_) => Convexity::Convex,
            None => *self.convexity.get_or_init(|| self.geometry.convexity()),
        }
    }

    pub(crate) fn bind(&self, program: &Program) {
        let Geometry { morphs, vertices, influences, .. } = &self.geometry;
        let Some(table) = &self.table else { return };
        let others = [MorphAttribute::Normal, MorphAttribute::Tangent, MorphAttribute::Color, MorphAttribute::Uv];
        let place = |wanted| morphs.attributes.iter().position(|it| *it == wanted).unwrap_or(0) as f32;
        program.texture("u_vertex_table", table);
        program.set("u_vertex_count", vertices.len() as i32);
        program.set("u_morph_attributes", morphs.attributes.len() as i32);
        program.set("u_morph_places", Vec4::from(others.map(place)));
        program.set("u_more_joints_start", morphs.offsets.len() as i32);
        program.set("u_more_joints_sets", influences.len() as i32 - 1);
    }
}
