//! The binary `.mesh`. Older exporters wrote wrong lengths for its chunks, so it is read as a flat stream of them, and
//! every count is held against the bytes that are left before memory is taken for it.

use glam::Vec4Swizzles;

use super::components::{Components, unsigned};
use super::{MAX_UV_SETS, Mesh, Submesh, Topology, Vertices, check_size};
use crate::tools::import::ogre::counted;
use crate::tools::import::source;

const VERSIONS: [&str; 4] = ["v1.40", "v1.41", "v1.8", "v1.100"];
const MAX_ELEMENTS: usize = 32;

const MESH: u16 = 0x3000;
const SUBMESH: u16 = 0x4000;
const TOPOLOGY: u16 = 0x4010;
const WEIGHT: u16 = 0x4100;
const TEXTURE_ALIAS: u16 = 0x4200;
const GEOMETRY: u16 = 0x5000;
const DECLARATION: u16 = 0x5100;
const ELEMENT: u16 = 0x5110;
const BUFFER: u16 = 0x5200;
const BUFFER_BYTES: u16 = 0x5210;
const SKELETON: u16 = 0x6000;
const SHARED_WEIGHT: u16 = 0x7000;
const LEVELS: u16 = 0x8000;
const LEVEL: u16 = 0x8100;
const MANUAL_LEVEL: u16 = 0x8110;
const GENERATED_LEVEL: u16 = 0x8120;
const BOUNDS: u16 = 0x9000;
const NAMES: u16 = 0xA000;
const NAME: u16 = 0xA100;
/// These follow all that is read.
const TAIL: [(u16, &str); 4] = [
    (0xB000, "edge lists, and any poses and vertex animation after them"),
    (0xC000, "poses and vertex animation"),
    (0xD000, "vertex animation"),
    (0xE000, "extreme points"),
];

struct Stream<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> Stream<'a> {
    fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8], String> {
        let wanted = count.saturating_mul(size);
        let left = self.rest.len();
        self.rest.split_off(..wanted).ok_or_else(|| format!("{wanted} bytes are needed and {left} are left"))
    }

    fn flag(&mut self) -> Result<bool, String> {
        Ok(self.take(1, 1)? != [0])
    }

    fn short(&mut self) -> Result<u16, String> {
        Ok(unsigned(self.take(1, 2)?, self.big_endian) as u16)
    }

    fn long(&mut self) -> Result<usize, String> {
        Ok(unsigned(self.take(1, 4)?, self.big_endian) as usize)
    }

    fn text(&mut self) -> Result<String, String> {
        let length = self.rest.iter().position(|&byte| byte == b'\n').ok_or("a name has no end")?;
        Ok(source::decode(self.take(length + 1, 1)?).trim().to_owned())
    }

    fn indices(&mut self, count: usize, wide: bool) -> Result<Vec<u32>, String> {
        let size = if wide { 4 } else { 2 };
        Ok(self.take(count, size)?.chunks_exact(size).map(|bytes| unsigned(bytes, self.big_endian) as u32).collect())
    }
}

struct Element {
    buffer: u16,
    format: u16,
    semantic: u16,
    offset: u16,
    set: u16,
}

/// The set of vertices being read.
#[derive(Default)]
struct Geometry {
    count: usize,
    is_shared: bool,
    /// Those whose buffer is still to come.
    elements: Vec<Element>,
}

struct Reader<'a> {
    stream: Stream<'a>,
    mesh: Mesh,
    geometry: Geometry,
    vertices: usize,
    weights: usize,
    /// Whether the last chunk was a submesh with vertices of its own.
    awaits_geometry: bool,
    /// Ogre ends what is needed with the bounds, which tells a whole file from one cut between two chunks.
    is_whole: bool,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Mesh, String> {
    let mut stream = Stream { rest: bytes, big_endian: bytes.starts_with(&[0x10, 0]) };
    let mesh = Mesh { format: version(&mut stream)?, ..Mesh::default() };
    let geometry = Geometry::default();
    let mut reader =
        Reader { stream, mesh, geometry, vertices: 0, weights: 0, awaits_geometry: false, is_whole: false };
    while !reader.stream.rest.is_empty() {
        let offset = bytes.len() - reader.stream.rest.len();
        reader.chunk().map_err(|cause| format!("the mesh is cut short or damaged at byte {offset}: {cause}"))?;
    }
    let Reader { mut mesh, weights, is_whole, .. } = reader;
    if !is_whole {
        return Err("the mesh is cut short: it ends before its bounds".to_owned());
    }
    for part in mesh.submeshes.iter().filter(|part| source::first_undecodable_line(&part.material).is_some()) {
        mesh.left_out.push((0, format!("a letter of the material's name \"{}\", which is not UTF-8", part.material)));
    }
    if weights > 0 {
        mesh.left_out.push((0, counted(weights, "bone weight", "bone weights")));
    }
    mesh.checked()
}

fn version(stream: &mut Stream) -> Result<String, String> {
    let header = stream.short().ok().filter(|&id| id == 0x1000).and_then(|_| stream.text().ok()).unwrap_or_default();
    let known = format!("{}, and .mesh.xml", VERSIONS.join(", "));
    match header.strip_prefix("[MeshSerializer_").and_then(|rest| rest.strip_suffix(']')) {
        Some(version) if VERSIONS.contains(&version) => Ok(version.to_owned()),
        Some(version) if version.starts_with("v2") => Err(format!(
            "this is an Ogre-Next mesh, {header}, which is another format; save it as XML with OgreMeshTool. \
             Readable: {known}"
        )),
        Some(_) => Err(format!("this mesh is {header}; run OgreMeshUpgrader on it. Readable: {known}")),
        None => Err("this is not an Ogre mesh: it does not open with [MeshSerializer_…]".to_owned()),
    }
}

impl Reader<'_> {
    fn chunk(&mut self) -> Result<(), String> {
        let (id, length) = (self.stream.short()?, self.stream.long()?);
        let follows_submesh = std::mem::take(&mut self.awaits_geometry);
        match id {
            MESH => {
                self.is_whole = length == self.stream.rest.len() + 6;
                self.stream.flag()?;
            }
            SUBMESH => self.submesh()?,
            GEOMETRY => self.geometry(follows_submesh)?,
            DECLARATION | NAMES => {}
            ELEMENT => self.element()?,
            BUFFER => self.buffer()?,
            TOPOLOGY => {
                let number = self.stream.short()?;
                let named = Topology::NAMED.get(usize::from(number).wrapping_sub(1));
                let (_, topology) = named.ok_or_else(|| format!("the topology is {number}; expected 1 to 6"))?;
                self.mesh.submeshes.last_mut().ok_or("a topology has no submesh")?.topology = *topology;
            }
            WEIGHT | SHARED_WEIGHT => {
                self.stream.take(1, 10)?;
                self.weights += 1;
            }
            TEXTURE_ALIAS => {
                let (alias, texture) = (self.stream.text()?, self.stream.text()?);
                self.leave_out(format!("the texture alias of \"{alias}\" for \"{texture}\""));
            }
            SKELETON => {
                let name = self.stream.text()?;
                self.leave_out(format!("the skeleton \"{name}\" and its animations"));
            }
            LEVELS..=GENERATED_LEVEL => self.level_of_detail(id)?,
            BOUNDS => {
                self.stream.take(7, 4)?;
                self.is_whole = true;
            }
            NAME => _ = (self.stream.short()?, self.stream.text()?),
            _ => {
                let (_, what) = TAIL.iter().find(|it| it.0 == id).ok_or_else(|| unknown_chunk(id))?;
                self.leave_out((*what).to_owned());
                self.stream.rest = &[];
            }
        }
        Ok(())
    }

    fn leave_out(&mut self, what: String) {
        self.mesh.left_out.push((0, what));
    }

    fn submesh(&mut self) -> Result<(), String> {
        check_size(self.mesh.submeshes.len() + 1, 0)?;
        let (material, is_shared) = (self.stream.text()?, self.stream.flag()?);
        let (count, wide) = (self.stream.long()?, self.stream.flag()?);
        let (indices, own) = (self.stream.indices(count, wide)?, (!is_shared).then(Vertices::default));
        self.mesh.submeshes.push(Submesh { material, own, topology: Topology::Triangles, indices });
        self.awaits_geometry = !is_shared;
        self.geometry = Geometry::default();
        Ok(())
    }

    fn geometry(&mut self, follows_submesh: bool) -> Result<(), String> {
        self.geometry = Geometry { count: self.stream.long()?, is_shared: !follows_submesh, elements: Vec::new() };
        self.vertices = self.vertices.saturating_add(self.geometry.count);
        if self.geometry.is_shared && self.mesh.shared.replace(Vertices::default()).is_some() {
            return Err("there are two sets of shared vertices".to_owned());
        }
        check_size(0, self.vertices)
    }

    fn element(&mut self) -> Result<(), String> {
        if self.geometry.elements.len() >= MAX_ELEMENTS {
            return Err(format!("a vertex has at most {MAX_ELEMENTS} elements"));
        }
        let mut next = || self.stream.short();
        let element = Element { buffer: next()?, format: next()?, semantic: next()?, offset: next()?, set: next()? };
        self.geometry.elements.push(element);
        Ok(())
    }

    fn buffer(&mut self) -> Result<(), String> {
        let (number, stride) = (self.stream.short()?, usize::from(self.stream.short()?));
        if (self.stream.short()?, self.stream.long()?).0 != BUFFER_BYTES {
            return Err("a vertex buffer has no bytes".to_owned());
        }
        let (bytes, big_endian) = (self.stream.take(self.geometry.count, stride)?, self.stream.big_endian);
        let Mesh { shared, submeshes, left_out, .. } = &mut self.mesh;
        let own = submeshes.last_mut().and_then(|submesh| submesh.own.as_mut());
        let vertices = if self.geometry.is_shared { shared.as_mut() } else { own };
        let vertices = vertices.ok_or("a vertex buffer has no geometry")?;
        for element in self.geometry.elements.extract_if(.., |element| element.buffer == number) {
            let (format, offset) = (element.format, usize::from(element.offset));
            let components = Components::of(format).ok_or_else(|| format!("{format} is no type of vertex element"))?;
            if offset + components.size() > stride {
                return Err(format!("an element at byte {offset} does not fit in a vertex of {stride} bytes"));
            }
            let values = bytes.chunks_exact(stride).map(|vertex| components.read(&vertex[offset..], big_endian));
            match (element.semantic, element.set) {
                (1, 0) => vertices.positions = values.map(Vec4Swizzles::xyz).collect(),
                (4, 0) => vertices.normals = values.map(Vec4Swizzles::xyz).collect(),
                (5, 0) => vertices.colors = values.collect(),
                (7, set @ ..MAX_UV_SETS) => _ = vertices.uvs.insert(set, values.map(Vec4Swizzles::xy).collect()),
                (2 | 3, _) => left_out.push((0, "the vertices' blend weights".to_owned())),
                (5 | 6, _) => left_out.push((0, "the vertices' specular colours".to_owned())),
                (8 | 9, _) => left_out.push((0, "tangents, which are worked out while drawing".to_owned())),
                (semantic, set) => left_out.push((0, format!("set {set} of the vertices' element {semantic}"))),
            }
        }
        Ok(())
    }

    /// Levels are only walked, since their lengths cannot be trusted to skip them.
    fn level_of_detail(&mut self, id: u16) -> Result<(), String> {
        let (stream, is_newest) = (&mut self.stream, self.mesh.format == "v1.100");
        match id {
            LEVELS => {
                if self.mesh.format != "v1.40" {
                    stream.text()?;
                }
                let levels = stream.short()?;
                stream.take(usize::from(!is_newest), 1)?;
                self.leave_out(format!("all but the finest of {levels} levels of detail"));
            }
            LEVEL => _ = stream.take(1, 4)?,
            MANUAL_LEVEL => _ = (stream.take(usize::from(is_newest), 4)?, stream.text()?),
            GENERATED_LEVEL if is_newest => {
                stream.take(1, 4)?;
                for _ in &self.mesh.submeshes {
                    stream.take(2, 4)?;
                    if stream.long()? == u32::MAX as usize {
                        let (wide, count) = (stream.flag()?, stream.long()?);
                        stream.indices(count, wide)?;
                    }
                }
            }
            GENERATED_LEVEL => {
                let (count, wide) = (stream.long()?, stream.flag()?);
                stream.indices(count, wide)?;
            }
            _ => return Err(unknown_chunk(id)),
        }
        Ok(())
    }
}

fn unknown_chunk(id: u16) -> String {
    format!("{id:#06x} is no kind of chunk")
}
