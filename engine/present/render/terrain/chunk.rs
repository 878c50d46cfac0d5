//! The triangles of one chunk. A skirt hangs from each edge that meets another chunk, as far down as that one can be at
//! any level. So there are no cracks, and a chunk does not depend on its neighbours.

use glam::{UVec2, Vec3};

use super::quadtree::{Chunk, SQUARES, steps};
use crate::systems::model::geometry::{Geometry, Topology, Vertex};
use crate::systems::terrain::HeightMap;

/// The share of the terrain's height by which a skirt goes lower still, for the gaps that rounding leaves.
const OVERLAP: f32 = 1e-3;

pub(super) fn geometry(map: &HeightMap, chunk: Chunk) -> Geometry {
    let ((first, last), stride, cells) = (chunk.span(map.cells()), chunk.stride(), map.cells().as_vec2());
    let width = steps(first.x, last.x, stride).count() as u32;
    let samples =
        steps(first.y, last.y, stride).flat_map(|z| steps(first.x, last.x, stride).map(move |x| UVec2::new(x, z)));
    let samples = Vec::from_iter(samples);
    let depth = samples.len() as u32 / width;
    let mut vertices = Vec::from_iter(samples.iter().map(|at| {
        let (share, slope) = (at.as_vec2() / cells, map.gradient(at.x, at.y, stride) * cells);
        let position = Vec3::new(share.x - 0.5, map.at(at.x, at.y), share.y - 0.5);
        Vertex::new(position, Vec3::new(-slope.x, 1.0, -slope.y).normalize(), share)
    }));
    let squares = (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| z * width + x));
    let mut indices =
        Vec::from_iter(squares.flat_map(|at| [at, at + width, at + 1, at + width, at + width + 1, at + 1]));

    // Each edge runs to the right as it is seen from outside.
    let edges: [(bool, UVec2, Vec<u32>); 4] = [
        (first.y > 0, UVec2::X, (0..width).rev().collect()),
        (last.y < map.cells().y, UVec2::X, (0..width).map(|x| (depth - 1) * width + x).collect()),
        (first.x > 0, UVec2::Y, (0..depth).map(|z| z * width).collect()),
        (last.x < map.cells().x, UVec2::Y, (0..depth).rev().map(|z| z * width + width - 1).collect()),
    ];
    for (_, along, edge) in edges.into_iter().filter(|(has_neighbour, ..)| *has_neighbour) {
        let hem = vertices.len() as u32;
        for &top in &edge {
            let mut vertex = vertices[top as usize];
            vertex.position.y = lowest(map, samples[top as usize], along, stride) - OVERLAP;
            vertices.push(vertex);
        }
        for (pair, below) in edge.windows(2).zip(hem..) {
            indices.extend([pair[0], below, pair[1], pair[1], below, below + 1]);
        }
    }
    Geometry::new(vertices, indices, Topology::Triangles)
}

/// The lowest that any chunk's edge is at a vertex, or a finer one's is as far as the next vertices `along` the edge.
fn lowest(map: &HeightMap, at: UVec2, along: UVec2, stride: u32) -> f32 {
    let (from, to) = (at.saturating_sub(along * stride), (at + along * stride).min(map.cells()));
    let finer = (from.y..=to.y).flat_map(|z| (from.x..=to.x).map(move |x| map.at(x, z)));
    let line = at.dot(UVec2::ONE - along);
    let strides = std::iter::successors(Some(stride * 2), |stride| Some(stride * 2));
    let coarser = strides.take_while(|stride| line.is_multiple_of(stride * SQUARES));
    finer.chain(coarser.map(|stride| map.surface(at.as_vec2(), stride))).fold(1.0, f32::min)
}
