//! Meshes become models, one for each set of materials that a mesh is seen in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::Vec3;
use indexmap::IndexMap;

use super::keys::{Keys, number};
use super::material::{Look, Surface};
use super::mesh::{self, Mesh, glb};
use super::notes::ImportError;
use super::output::OutputPath;
use super::{Import, folders};

#[derive(Default)]
pub(crate) struct Models {
    /// `None` for one that is broken.
    meshes: HashMap<PathBuf, Option<Rc<Mesh>>>,
    /// Each model's path in the pack, by its mesh and its submeshes' materials.
    made: HashMap<(PathBuf, Vec<Option<usize>>), String>,
    /// The `mesh` component and the box of each mesh that was imported for its own sake.
    shown: IndexMap<String, (Vec3, Vec3)>,
}

impl Models {
    /// A scene with the meshes side by side, all at one size.
    pub(crate) fn row(&self) -> String {
        let mut scene = "# The imported models, side by side.\nambient = { color = \"#909090\" }\n\n[entities.sun]\n\
                         rotation = [-40, 50, 0]\nlight = { kind = \"directional\" }\n"
            .to_owned();
        for (index, (mesh, (low, high))) in self.shown.iter().enumerate() {
            let (middle, half) = (*low / 2.0 + *high / 2.0, *high / 2.0 - *low / 2.0);
            let scale = 1.0 / half.max_element().max(middle.abs().max_element() * 1e-6).max(1e-6);
            let mut keys = Keys::default();
            keys.vector("position", Vec3::X * 2.5 * index as f32 - middle * scale);
            keys.set("scale", number(scale)).set("mesh", mesh);
            scene += &format!("\n[entities.model-{}]\n{}", index + 1, keys.lines());
        }
        scene
    }
}

impl Import {
    pub(super) fn mesh(&mut self, path: &Path) {
        if let Some(mesh) = self.read_mesh(path) {
            let surfaces = self.own_surfaces(&mesh, path);
            let keys = self.mesh_component(&mesh, path, &surfaces);
            self.models.shown.insert(keys.inline(), mesh.bounds());
        }
    }

    pub(super) fn read_mesh(&mut self, path: &Path) -> Option<Rc<Mesh>> {
        if !self.models.meshes.contains_key(path) {
            let mesh = self.parse_mesh(path).map_err(|error| self.notes.error(path, error)).ok();
            mesh.iter().flat_map(|it| &it.left_out).for_each(|(line, what)| self.notes.left_out(path, *line, what));
            self.models.meshes.insert(path.to_owned(), mesh.map(Rc::new));
        }
        self.models.meshes[path].clone()
    }

    fn parse_mesh(&mut self, path: &Path) -> Result<Mesh, ImportError> {
        match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml")) {
            true => mesh::xml::read(&self.folders.read_text(path, &mut self.notes)?),
            false => Ok(mesh::binary::read(&self.folders.read(path)?)?),
        }
    }

    fn own_surfaces(&mut self, mesh: &Mesh, path: &Path) -> Vec<Option<Rc<Surface>>> {
        mesh.submeshes.iter().map(|submesh| self.surface(&submesh.material, path, 0)).collect()
    }

    /// The keys that draw a mesh with one surface for each submesh. `material` replaces all of a model's own, so it
    /// can only be set where there is one; there it is, so that editing the material's file has an effect.
    pub(super) fn mesh_component(&mut self, mesh: &Mesh, path: &Path, surfaces: &[Option<Rc<Surface>>]) -> Keys {
        let ids: Vec<_> = surfaces.iter().map(|surface| surface.as_ref().map(|surface| surface.id)).collect();
        let sole = surfaces[0].as_ref().filter(|it| ids.iter().all(|id| *id == Some(it.id)) && it.look.fits_toml());
        if sole.is_none() {
            for look in surfaces.iter().flatten().map(|surface| &surface.look).filter(|look| !look.fits_gltf()) {
                let what = format!("the adding or scrolling of \"{}\", which a model cannot hold", look.name);
                self.notes.left_out(path, 0, what);
            }
        }
        // Under a material that replaces its own, any model of the mesh will do if it has the same vertices.
        let is_plain = sole.is_some_and(|it| it.look.uv_set == 0 && !mesh.has_colors());
        let key = (path.to_owned(), if is_plain { Vec::new() } else { ids });
        let model = self.models.made.get(&key).cloned().unwrap_or_else(|| self.model(mesh, path, surfaces));
        let mut keys = Keys::default();
        keys.text("model", &model);
        if let Some(surface) = sole {
            keys.text("material", &surface.name);
        }
        self.models.made.insert(key, model);
        keys
    }

    /// Returns its path in the pack.
    pub(super) fn model(&mut self, mesh: &Mesh, path: &Path, surfaces: &[Option<Rc<Surface>>]) -> String {
        let (white, name) = (Look::default(), folders::stem(path));
        let looks: Vec<&Look> = surfaces.iter().map(|it| it.as_ref().map_or(&white, |it| &it.look)).collect();
        let (bytes, left_out) = glb::write(mesh, &name, &looks);
        left_out.iter().for_each(|what| self.notes.left_out(path, 0, what));
        let output_path = OutputPath { folder: "models", name: &name, extension: "glb" };
        format!("models/{}.glb", self.output.add(output_path, bytes, path, mesh.summary(), &mut self.notes))
    }
}
