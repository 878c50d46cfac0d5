//! A scene's entities and generated planes.

use glam::{Vec2, Vec3};

use super::{Element, ImportError, Keys, Scene};
use crate::tools::import::ogre::folders::distance;
use crate::tools::import::ogre::mesh::{Mesh, Submesh, Topology, Vertices};

impl Scene<'_> {
    /// `None` if its mesh is missing or broken. The rest of the scene is still of use.
    pub(super) fn entity(&mut self, entity: &Element) -> Result<Option<Keys>, ImportError> {
        let name = entity.required("meshFile", Ok(entity.text("meshFile")))?;
        let find = |name: &str| self.import.folders.find(name, self.path);
        let found = [find(&name), find(&format!("{}.xml", name.trim()))].into_iter().flatten();
        let path = found.min_by_key(|path| distance(self.path, path));
        if path.is_none() {
            let error = entity.error(format!("the mesh \"{name}\" is not in the folders imported"));
            self.import.notes.error(self.path, error);
        }
        let Some((mesh, path)) = path.and_then(|path| Some((self.import.read_mesh(&path)?, path))) else {
            entity.ignore_all();
            return Ok(None);
        };
        let mut overrides =
            vec![entity.text("material|materialName").map(|name| (name, entity.line)); mesh.submeshes.len()];
        for (place, part) in entity.all("subentities").flat_map(|list| list.all("subentity")).enumerate() {
            let index = part.index("index")?.map_or(place, |index| index as usize);
            match (overrides.get_mut(index), part.text("materialName|material")) {
                (Some(slot), Some(name)) => *slot = Some((name, part.line)),
                (Some(_), None) => {}
                (None, _) => self.leave_out(part, format!("the material for submesh {index}, which \"{name}\" lacks")),
            }
        }
        let surfaces = mesh.submeshes.iter().zip(overrides).map(|(submesh, given)| match given {
            Some((name, line)) if !name.trim().is_empty() => self.import.surface(name.trim(), self.path, line),
            _ => self.import.surface(&submesh.material, &path, 0),
        });
        let surfaces: Vec<_> = surfaces.collect();
        let keys = self.import.mesh_component(&mesh, &path, &surfaces);
        self.counts.meshes += 1;
        with_switches(entity, keys).map(Some)
    }

    /// One rectangle: the engine lights by the pixel, so Ogre's segments would add nothing.
    pub(super) fn plane(&mut self, plane: &Element) -> Result<Keys, ImportError> {
        plane.ignore(&["xSegments", "ySegments", "numTexCoordSets", "hasNormals", "normals", "movablePlane"]);
        let size = Vec2::from(plane.numbers(["width", "height"])?);
        let tiles = Vec2::new(plane.number("uTile")?.unwrap_or(1.0), plane.number("vTile")?.unwrap_or(1.0));
        let normal = plane.vector("normal")?.unwrap_or(Vec3::Z).normalize_or(Vec3::Z);
        let across = plane.vector("upVector")?.unwrap_or(Vec3::Y).cross(normal);
        let across = across.normalize_or(normal.any_orthonormal_vector());
        let middle = normal * plane.number("distance")?.unwrap_or(0.0);
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        let offsets = corners.map(|corner| (corner - 0.5) * size);
        let vertices = Vertices {
            positions: offsets.map(|offset| middle + across * offset.x + normal.cross(across) * offset.y).into(),
            normals: vec![normal; 4],
            colors: Vec::new(),
            uvs: [(0, corners.map(|corner| Vec2::new(corner.x * tiles.x, 1.0 - corner.y * tiles.y)).into())].into(),
        };
        let material = plane.text("material").unwrap_or_default().trim().to_owned();
        let surface = self.import.surface(&material, self.path, plane.line);
        let submesh = Submesh { material, own: Some(vertices), topology: Topology::Fan, indices: vec![0, 1, 2, 3] };
        let mesh = Mesh { format: "a plane".to_owned(), submeshes: vec![submesh], ..Mesh::default() };

        let mut keys = Keys::default();
        keys.text("model", &self.import.model(&mesh, self.path, std::slice::from_ref(&surface)));
        if let Some(surface) = surface.filter(|surface| surface.look.fits_toml()) {
            keys.text("material", &surface.name);
        }
        self.counts.meshes += 1;
        with_switches(plane, keys)
    }
}

fn with_switches(object: &Element, mut keys: Keys) -> Result<Keys, ImportError> {
    for (key, name) in [("visible", "visible"), ("cast_shadows", "castShadows"), ("receive_shadows", "receiveShadows")]
    {
        keys.set_unless(key, object.flag(name)?.unwrap_or(true), true);
    }
    Ok(keys)
}
