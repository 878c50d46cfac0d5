//! Makes a geometry's coarser levels of detail.

use optimesh::simplifier::{
    Attributes, SIMPLIFY_LOCK_BORDER, SIMPLIFY_PERMISSIVE, SIMPLIFY_REGULARIZE, SIMPLIFY_VERTEX_PROTECT,
    SimplifyTarget, VertexData, simplify_with_attributes,
};
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, Vertex};

/// How much a change of each number of a vertex's normal, texture coordinates and colour counts.
const WEIGHTS: [f32; 9] = [0.25, 0.25, 0.25, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0];

impl Geometry {
    /// With as few triangles as keep it within `error`, a share of its longest side. `None` if that saves little.
    /// It must be of triangles, and have no morph targets.
    pub(crate) fn simplified(&self, error: f32) -> Option<Geometry> {
        let (numbers, stride) = (bytemuck::cast_slice::<_, f32>(&self.vertices), size_of::<Vertex>());
        // The simplifier reads whole strides, and the attributes begin three numbers into each.
        let attributes = [&numbers[3..], &[0.0; 3]].concat();
        let corners = self.triangles().as_flattened();
        // An open edge may meet another part's. A limb that is straight at rest must keep the vertices to bend with.
        let bends = if self.influences.is_empty() { 0 } else { SIMPLIFY_REGULARIZE };
        let options = SIMPLIFY_LOCK_BORDER | SIMPLIFY_PERMISSIVE | bends;
        let mut indices = vec![0; corners.len()];
        let (count, _) = simplify_with_attributes(
            &mut indices,
            corners,
            &VertexData { positions: numbers, count: self.vertices.len(), stride },
            &Attributes { data: &attributes, stride, weights: &WEIGHTS, count: WEIGHTS.len() },
            Some(&self.seams()),
            &SimplifyTarget { target_index_count: 0, target_error: error, options },
        );
        indices.truncate(count);
        (count > 0 && count < corners.len() / 5 * 4).then(|| self.with_indices(indices))
    }

    /// Marks the vertices at which the picture or the joints change at a jump.
    fn seams(&self) -> Vec<u8> {
        let mut first = FxHashMap::default();
        let joints = |index: usize| self.influences.first().map(|set| set[index].joints);
        let mut marks = vec![0; self.vertices.len()];
        for (index, vertex) in self.vertices.iter().enumerate() {
            let other = *first.entry((vertex.position + 0.0).to_array().map(f32::to_bits)).or_insert(index);
            if self.vertices[other].uv != vertex.uv || joints(other) != joints(index) {
                (marks[index], marks[other]) = (SIMPLIFY_VERTEX_PROTECT, SIMPLIFY_VERTEX_PROTECT);
            }
        }
        marks
    }

    /// Has only the vertices that these indices use.
    fn with_indices(&self, mut indices: Vec<u32>) -> Geometry {
        fn pick<T: Copy>(all: &[T], used: &[usize]) -> Vec<T> {
            used.iter().filter_map(|index| all.get(*index).copied()).collect()
        }
        let (mut places, mut used) = (vec![None; self.vertices.len()], Vec::new());
        for index in &mut indices {
            *index = *places[*index as usize].get_or_insert_with(|| {
                used.push(*index as usize);
                used.len() as u32 - 1
            });
        }
        Geometry {
            has_normals: self.has_normals,
            tangents: pick(&self.tangents, &used),
            more_uvs: pick(&self.more_uvs, &used),
            influences: self.influences.iter().map(|set| pick(set, &used)).collect(),
            ..Geometry::new(pick(&self.vertices, &used), indices, self.topology)
        }
    }
}
