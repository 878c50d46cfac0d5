//! Meshes that scripts build from lists of vertices. Snapshots share one for as long as it is not replaced.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Mesh;
use super::geometry::{Geometry, Topology, Vertex};
use crate::core::data::{Color, Data, DataError, Digest, Entity, Kind, Rule, Value};
use crate::core::state::{Quota, State};
use crate::record;

const MAX_VERTICES: usize = 250_000;
const MAX_INDICES: usize = 900_000;
const MOD_VERTICES: usize = 1_000_000;

record! {
    /// Triangles, given by their vertices. Each list but `indices` has one item for each position, or is left out.
    struct MeshGeometry {
        /// In the entity's own space.
        positions: Vec<Vec3> = Vec::new() => Rule::AtMost(MAX_VERTICES) => -1e6..=1e6,
        /// Three for each triangle, counted from 1, anticlockwise seen from outside. Without them, each three positions
        /// in turn make one.
        indices: Vec<u32> = Vec::new() => Rule::AtMost(MAX_INDICES),
        /// Without them, it is smooth where triangles share a vertex.
        normals: Vec<Vec3> = Vec::new(),
        /// The top left of a picture is at [0, 0].
        uvs: Vec<Vec2> = Vec::new(),
        /// They multiply the material's colour.
        colors: Vec<Color> = Vec::new(),
    }
    verify = MeshGeometry::check;
}

impl MeshGeometry {
    fn check(&self) -> Result<(), DataError> {
        let count = self.positions.len();
        for (key, length) in [("normals", self.normals.len()), ("uvs", self.uvs.len()), ("colors", self.colors.len())] {
            if length != 0 && length != count {
                return Err(DataError::new(format!("expected one for each of {count} positions, got {length}")).at(key));
            }
        }
        if let Some(place) = self.indices.iter().position(|index| !(1..=count).contains(&(*index as usize))) {
            let given = self.indices[place].to_value();
            return Err(DataError::expected(format_args!("a number from 1 to {count}"), &given)
                .at(place + 1)
                .at("indices"));
        }
        let (key, corners) =
            if self.indices.is_empty() { ("positions", count) } else { ("indices", self.indices.len()) };
        match corners % 3 {
            0 => Ok(()),
            _ => Err(DataError::new(format!("expected three for each triangle, got {corners}")).at(key)),
        }
    }

    fn geometry(&self) -> Geometry {
        let indices: Vec<u32> = match self.indices.is_empty() {
            true => (0..self.positions.len() as u32).collect(),
            false => self.indices.iter().map(|index| index - 1).collect(),
        };
        let mut normals = self.normals.clone();
        if normals.is_empty() {
            normals.resize(self.positions.len(), Vec3::ZERO);
            for corners in indices.as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|index| self.positions[index as usize]);
                corners.iter().for_each(|index| normals[*index as usize] += (b - a).cross(c - a));
            }
        }
        let vertices = self.positions.iter().zip(normals).enumerate().map(|(index, (position, normal))| Vertex {
            position: *position,
            normal: normal.normalize_or(Vec3::Y),
            uv: self.uvs.get(index).copied().unwrap_or_default(),
            color: self.colors.get(index).map_or([1.0; 4], |color| color.linear().to_array()),
        });
        Geometry::new(vertices.collect(), indices, Topology::Triangles)
    }
}

struct Built {
    given: MeshGeometry,
    geometry: Arc<Geometry>,
    fingerprint: u64,
}

/// A mesh's own triangles, or none.
#[derive(Clone, Default)]
pub struct BuiltMesh(Option<Arc<Built>>);

impl BuiltMesh {
    pub(crate) fn get(&self) -> Option<&Arc<Geometry>> {
        self.0.as_ref().map(|built| &built.geometry)
    }

    pub(crate) fn fingerprint(&self) -> Option<u64> {
        self.0.as_ref().map(|built| built.fingerprint)
    }

    /// Its share of the memory that all its copies hold together.
    pub(super) fn heap_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |built| {
            let Geometry { vertices, indices, .. } = &*built.geometry;
            2 * (size_of_val(&**vertices) + size_of_val(&**indices)) / Arc::strong_count(built)
        })
    }
}

impl Data for BuiltMesh {
    fn kind() -> Kind {
        Option::<MeshGeometry>::kind()
    }

    fn to_value(&self) -> Value {
        self.0.as_ref().map_or(Value::Nil, |built| built.given.to_value())
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        Ok(BuiltMesh(Option::<MeshGeometry>::from_value(value)?.map(|given| {
            let fingerprint = given.digest(Digest::default()).0;
            Arc::new(Built { geometry: Arc::new(given.geometry()), given, fingerprint })
        })))
    }

    fn digest(&self, digest: Digest) -> Digest {
        self.fingerprint().map_or(digest, |fingerprint| digest.word(fingerprint))
    }
}

impl PartialEq for BuiltMesh {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
    }
}

impl fmt::Debug for BuiltMesh {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.fingerprint().fmt(out)
    }
}

pub(super) fn quota() -> Quota {
    Quota::new::<&Mesh>("built meshes", usize::MAX).with_audit(audit).keeping(0)
}

fn audit(state: &mut State, entities: &[Entity]) -> Option<String> {
    let count = |entity: &Entity| {
        let mesh = state.world.get::<Mesh>(*entity)?;
        mesh.geometry.get().map(|geometry| geometry.vertices.len().max(geometry.indices.len() / 6))
    };
    (entities.iter().filter_map(count).sum::<usize>() > MOD_VERTICES)
        .then(|| format!("too many vertices in built meshes: a mod may have {MOD_VERTICES}"))
}
