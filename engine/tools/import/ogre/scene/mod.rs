//! A `.scene`, as Ogre's own loader or OgreMax writes it, becomes a file in `scenes/`. Entities are listed flat, each
//! with its `parent`, and keep the scene's units.

mod environment;
mod lights;
mod meshes;
mod placement;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{Quat, Vec3};
use indexmap::IndexMap;

use super::keys::{Keys, quoted};
use super::notes::ImportError;
use super::output::OutputPath;
use super::xml::{self, Element};
use super::{Import, counted, folders};
use crate::core::world::Pose;

const MAX_ENTITIES: usize = 100_000;
/// Lights that were set up without HDR would bloom with it.
const NO_HDR: &str = "hdr = { enabled = false }\n";

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    DotScene,
    /// blender2ogre up to 0.7 turns Blender's axes into Ogre's, and so leaves lights and cameras facing -Y.
    OldBlender,
    OgreMax,
}

struct Entity {
    name: String,
    parent: Option<usize>,
    pose: Pose,
    components: IndexMap<&'static str, Keys>,
}

#[derive(Default)]
struct Counts {
    nodes: usize,
    meshes: usize,
    cameras: usize,
    lights: usize,
}

struct Scene<'a> {
    import: &'a mut Import,
    path: &'a Path,
    dialect: Dialect,
    /// Parents first.
    entities: Vec<Entity>,
    names: HashSet<String>,
    /// The entity of each node, by the name that the file gives it.
    nodes: HashMap<String, usize>,
    /// Each entity with a `lookTarget` or a `trackTarget`, and that element.
    aims: Vec<(usize, &'a Element<'a>)>,
    counts: Counts,
}

impl Import {
    pub(super) fn scene(&mut self, path: &Path) {
        if let Err(error) = self.convert_scene(path) {
            self.notes.error(path, error);
        }
    }

    fn convert_scene(&mut self, path: &Path) -> Result<(), ImportError> {
        let text = self.folders.read_text(path, &mut self.notes)?;
        let root = xml::parse(&text, "scene")?;
        let (dialect, (entities, names, nodes, aims, counts)) = (dialect(&root, &text), Default::default());
        let mut scene = Scene { import: self, path, dialect, entities, names, nodes, aims, counts };
        scene.contents(&root)?;
        let settings = root.child("environment").map(|it| scene.environment(it)).transpose()?.unwrap_or_default();
        scene.choose_camera();
        let (entities, summary) = (scene.entity_tables(), scene.counts.summary());

        root.ignore(&["formatVersion", "minOgreVersion", "author", "application", "unitType", "id", "generator"]);
        root.unused(true, &mut |line, what| self.notes.left_out(path, line, what));
        let text = format!("# Imported from {:?}.\n{NO_HDR}{}{entities}", folders::file_name(path), settings.lines());
        let output_path = OutputPath { folder: "scenes", name: &folders::stem(path), extension: "toml" };
        self.output.add(output_path, text.into(), path, summary, &mut self.notes);
        Ok(())
    }
}

fn dialect(root: &Element, text: &str) -> Dialect {
    let minor = text.split_once("exporter: blender2ogre 0.").and_then(|(_, rest)| rest.split(['.', ' ']).next());
    match minor.and_then(xml::whole) {
        _ if root.text("ogreMaxVersion").is_some() => Dialect::OgreMax,
        Some(..=7) => Dialect::OldBlender,
        _ => Dialect::DotScene,
    }
}

impl Counts {
    fn summary(&self) -> String {
        let counts = [
            counted(self.nodes, "node", "nodes"),
            counted(self.meshes, "entity", "entities"),
            counted(self.cameras, "camera", "cameras"),
            counted(self.lights, "light", "lights"),
        ];
        counts.join(", ")
    }
}

impl<'a> Scene<'a> {
    fn warn(&mut self, element: &Element, message: impl AsRef<str>) {
        self.import.notes.warn(self.path, element.line, message);
    }

    fn leave_out(&mut self, element: &Element, what: impl AsRef<str>) {
        self.import.notes.left_out(self.path, element.line, what);
    }

    fn contents(&mut self, root: &'a Element<'a>) -> Result<(), ImportError> {
        if let Some(units) = root.number("unitsPerMeter")?.filter(|units| *units != 1.0) {
            self.warn(root, format!("the scene has {units} units to a metre; as in Ogre, it is not rescaled"));
        }
        let upright = Pose { rotation: Quat::from_rotation_arc(Vec3::Z, Vec3::Y), ..Pose::IDENTITY };
        let top = match root.choice("upAxis", &[("y", false), ("z", true)])? {
            Some(true) => Some(self.spawn("z_up", None, upright, root)?),
            _ => None,
        };
        for nodes in root.all("nodes") {
            let pose = self.pose(nodes)?;
            let parent = if pose == Pose::IDENTITY { top } else { Some(self.spawn("nodes", top, pose, nodes)?) };
            nodes.all("node").try_for_each(|node| self.node(node, parent))?;
        }
        self.objects(root, top, false)?;
        std::mem::take(&mut self.aims).into_iter().try_for_each(|(entity, target)| self.aim(entity, target))?;
        if self.counts.lights == 0 && self.counts.meshes > 0 {
            self.warn(root, "the scene has no light but the ambient one, and may look dark");
        }
        Ok(())
    }

    fn node(&mut self, node: &'a Element<'a>, parent: Option<usize>) -> Result<(), ImportError> {
        node.ignore(&["id"]);
        let name = node.text("name").unwrap_or_default();
        let entity = self.spawn(&name, parent, self.pose(node)?, node)?;
        self.nodes.entry(name.into_owned()).or_insert(entity);
        self.counts.nodes += 1;
        self.aims.extend(node.all("lookTarget").chain(node.all("trackTarget")).map(|target| (entity, target)));
        self.objects(node, Some(entity), true)?;
        node.all("node").try_for_each(|child| self.node(child, Some(entity)))
    }

    /// An object goes on its node's own entity, unless that has one of its kind or the object has a place of its own.
    fn objects(&mut self, owner: &Element, parent: Option<usize>, is_node: bool) -> Result<(), ImportError> {
        for kind in ["entity", "plane", "light", "camera"] {
            for object in owner.all(kind) {
                object.ignore(&["id", "static"]);
                let name = object.text("name").unwrap_or_default();
                let (component, keys, pose) = match kind {
                    "entity" => ("mesh", self.entity(object)?, Pose::IDENTITY),
                    "plane" => ("mesh", Some(self.plane(object)?), Pose::IDENTITY),
                    "light" => ("light", Some(self.light(object)?), self.heading(object, is_node)?),
                    _ => ("camera", Some(self.camera(object)?), self.heading(object, is_node)?),
                };
                let Some(keys) = keys else { continue };
                let is_free = |&node: &usize| !self.entities[node].components.contains_key(component);
                let entity = match parent.filter(|_| is_node && pose == Pose::IDENTITY).filter(is_free) {
                    Some(node) => node,
                    None => self.spawn(&name, parent, pose, object)?,
                };
                self.entities[entity].components.insert(component, keys);
            }
        }
        Ok(())
    }

    /// A name that is taken gets the element's kind after it, and then a number.
    fn spawn(
        &mut self,
        name: &str,
        parent: Option<usize>,
        pose: Pose,
        element: &Element,
    ) -> Result<usize, ImportError> {
        let index = self.entities.len();
        if index >= MAX_ENTITIES {
            return Err(element.error(format!("a scene has at most {MAX_ENTITIES} nodes and objects")));
        }
        let safe: String =
            name.trim().chars().take(200).map(|c| if c == '/' || c.is_control() { '_' } else { c }).collect();
        let plain = if safe.trim_matches('.').is_empty() { element.name.to_owned() } else { safe };
        let numbered = (index..).map(|number| format!("{plain}-{number}"));
        let mut choices = [plain.clone(), format!("{plain}-{}", element.name)].into_iter().chain(numbered);
        let name = choices.find(|name| self.names.insert(name.clone())).unwrap_or_default();
        self.entities.push(Entity { name, parent, pose, components: IndexMap::new() });
        Ok(index)
    }

    fn entity_tables(&self) -> String {
        let table = |Entity { name, parent, pose, components }: &Entity| {
            let mut keys = Keys::default();
            parent.iter().for_each(|&parent| _ = keys.text("parent", &self.entities[parent].name));
            placement::write(pose, &mut keys);
            components.iter().for_each(|(name, own)| _ = keys.set(name, own.inline()));
            let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            let key = if is_bare { name.clone() } else { quoted(name) };
            format!("\n[entities.{key}]\n{}", keys.lines())
        };
        self.entities.iter().map(table).collect()
    }
}

/// The `r`, `g` and `b` of a child. They may exceed 1.
fn color(owner: &Element, child: &str) -> Result<Option<Vec3>, ImportError> {
    let read = |color: &Element| {
        color.ignore(&["a"]);
        Ok(Vec3::from(color.numbers(["r", "g", "b"])?).max(Vec3::ZERO))
    };
    owner.child(child).map(read).transpose()
}

/// Writes a colour that may exceed 1 as `color` and `brightness`, and returns the brightness.
fn write_bright(color: Vec3, keys: &mut Keys) -> f32 {
    let peak = color.max_element().max(1.0);
    keys.vector("color", color / peak).set_unless("brightness", peak.min(1000.0), 1.0);
    peak
}
