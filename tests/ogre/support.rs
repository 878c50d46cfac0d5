//! A folder of Ogre files with a pack to import them into, and small files to put there.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::Vec3;
use image::{Rgba, RgbaImage};
use tallow::game::{Layout, Options};

use crate::common::{Play, Ran, tallow};

/// Two metres square, facing +Z, with the whole picture upright on it.
pub const CORNERS: [([f32; 3], [f32; 2]); 4] = [
    ([-1.0, -1.0, 0.0], [0.0, 1.0]),
    ([1.0, -1.0, 0.0], [1.0, 1.0]),
    ([1.0, 1.0, 0.0], [1.0, 0.0]),
    ([-1.0, 1.0, 0.0], [0.0, 0.0]),
];

/// Holds `from/` and, once imported, `pack/`.
pub struct Job(tempfile::TempDir);

impl Job {
    pub fn new(files: &[(&str, &str)]) -> Job {
        let job = Job(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| job.write(path, text));
        job
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// Relative to `from/`.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path("from").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// As [`Job::write`], and a picture gets a material that names it.
    pub fn add(&self, name: &str, bytes: &[u8]) {
        self.write(name, bytes);
        if [".dds", ".tga", ".png", ".gif"].iter().any(|ending| name.ends_with(ending)) {
            self.write(&format!("{name}.material"), material(name, &format!("texture_unit {{ texture {name} }}")));
        }
    }

    /// Imports all of `from/` with a gigabyte of memory and a minute of processor time at most.
    pub fn import_within_limits(&self) -> Ran {
        let mut command = Command::new("sh");
        let line = "ulimit -d 1000000 && ulimit -t 60 && exec \"$0\" import from --into pack";
        command.args(["-c", line, env!("CARGO_BIN_EXE_tallow")]).current_dir(self.path(""));
        Ran::of(command)
    }

    pub fn tallow(&self, arguments: &[&str]) -> Ran {
        let mut command = tallow();
        command.args(arguments).current_dir(self.0.path());
        Ran::of(command)
    }

    pub fn import(&self, path: impl AsRef<Path>) -> Ran {
        self.tallow(&["import", path.as_ref().to_str().unwrap(), "--into", "pack"])
    }

    #[track_caller]
    pub fn check(&self) {
        assert_eq!(self.tallow(&["check", "pack"]).exits(0).stderr, "");
    }

    /// The names in a folder of the pack.
    pub fn listing(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path("pack").join(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path("pack").join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn toml(&self, path: &str) -> toml::Table {
        toml::from_slice(&self.bytes(path)).unwrap()
    }

    /// Asserts that a file of the pack has exactly these keys and values.
    #[track_caller]
    pub fn assert_toml(&self, path: &str, expected: &str) {
        assert_eq!(self.toml(path), expected.parse::<toml::Table>().unwrap(), "{path}");
    }

    /// Read and validated by the `gltf` crate.
    pub fn model(&self, name: &str) -> Model {
        Model(gltf::Gltf::from_slice(&self.bytes(&format!("models/{name}.glb"))).unwrap())
    }

    pub fn play(&self) -> Play {
        let layout = Layout::of(self.path("pack"));
        Play::open(Options { layout, saves: Some(self.path("saves")), ..Options::default() })
    }

    pub fn screenshot(&self, size: &str) -> RgbaImage {
        self.tallow(&["run", "pack", "--headless", "--ticks", "1", "--screenshot", "shot.png", "--size", size])
            .exits(0);
        image::open(self.path("shot.png")).unwrap().into_rgba8()
    }
}

pub struct Model(pub gltf::Gltf);

impl Model {
    pub fn primitives(&self) -> Vec<gltf::Primitive<'_>> {
        self.0.meshes().flat_map(|mesh| mesh.primitives()).collect()
    }

    /// The numbers of an attribute, over all primitives.
    pub fn floats(&self, semantic: gltf::Semantic) -> Vec<f32> {
        let views = self.primitives().into_iter().filter_map(|primitive| primitive.get(&semantic)?.view());
        let bytes = views.flat_map(|view| self.0.blob.as_ref().unwrap()[view.offset()..][..view.length()].chunks(4));
        bytes.map(|bytes| f32::from_le_bytes(bytes.try_into().unwrap())).collect()
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.floats(gltf::Semantic::Positions).chunks(3).map(Vec3::from_slice).collect()
    }

    pub fn triangles(&self) -> usize {
        let count = |primitive: &gltf::Primitive| match (primitive.mode(), primitive.indices().unwrap().count()) {
            (gltf::mesh::Mode::Triangles, indices) => indices / 3,
            (_, indices) => indices - 2,
        };
        self.primitives().iter().map(count).sum()
    }

    pub fn materials(&self) -> Vec<String> {
        self.primitives().iter().map(|primitive| primitive.material().name().unwrap().to_owned()).collect()
    }
}

/// [`CORNERS`] as a `.mesh.xml`, once in each material.
pub fn quad(materials: &[&str]) -> String {
    let vertices = CORNERS.map(|([x, y, z], [u, v])| {
        let normal = r#"<normal x="0" y="0" z="1"/>"#;
        format!("<vertex><position x=\"{x}\" y=\"{y}\" z=\"{z}\"/>{normal}<texcoord u=\"{u}\" v=\"{v}\"/></vertex>\n")
    });
    let faces = r#"<faces><face v1="0" v2="1" v3="2"/><face v1="0" v2="2" v3="3"/></faces>"#;
    let submeshes: String =
        materials.iter().map(|it| format!("<submesh material=\"{it}\">{faces}</submesh>\n")).collect();
    let geometry = format!("<sharedgeometry><vertexbuffer>\n{}</vertexbuffer></sharedgeometry>", vertices.concat());
    format!("<mesh>\n{geometry}\n<submeshes>\n{submeshes}</submeshes></mesh>\n")
}

/// A material of one pass.
pub fn material(name: &str, pass: &str) -> String {
    format!("material {name}\n{{ technique {{ pass {{\n{pass}\n}} }} }}\n")
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_fn(width, pixels.len() as u32 / width, |x, y| Rgba(pixels[(y * width + x) as usize]));
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Writes a binary mesh field by field. Every chunk's length is wrong, as some exporters' are.
pub struct Binary {
    pub bytes: Vec<u8>,
    big_endian: bool,
}

impl Binary {
    pub fn new(version: &str, big_endian: bool) -> Binary {
        let start = Binary { bytes: Vec::new(), big_endian }.shorts(&[0x1000]);
        start.text(&format!("[MeshSerializer_{version}]")).chunk(0x3000).flag(false)
    }

    /// One number, given lowest byte first.
    pub fn number(mut self, bytes: &[u8]) -> Binary {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        if self.big_endian {
            self.bytes[start..].reverse();
        }
        self
    }

    pub fn shorts(self, numbers: &[u16]) -> Binary {
        numbers.iter().fold(self, |file, number| file.number(&number.to_le_bytes()))
    }

    pub fn longs(self, numbers: &[u32]) -> Binary {
        numbers.iter().fold(self, |file, number| file.number(&number.to_le_bytes()))
    }

    pub fn floats(self, numbers: &[f32]) -> Binary {
        numbers.iter().fold(self, |file, number| file.number(&number.to_le_bytes()))
    }

    pub fn flag(self, flag: bool) -> Binary {
        self.number(&[flag.into()])
    }

    pub fn text(mut self, text: &str) -> Binary {
        self.bytes.extend(format!("{text}\n").bytes());
        self
    }

    pub fn chunk(self, id: u16) -> Binary {
        self.shorts(&[id]).longs(&[7])
    }

    pub fn submesh(self, material: &str, indices: &[u16]) -> Binary {
        self.chunk(0x4000).text(material).flag(false).longs(&[indices.len() as u32]).flag(false).shorts(indices)
    }

    /// Up to the bytes of a buffer whose elements have these types, semantics and offsets.
    pub fn geometry(self, vertices: u32, stride: u16, elements: &[[u16; 3]]) -> Binary {
        let declared = self.chunk(0x5000).longs(&[vertices]).chunk(0x5100);
        let declared =
            elements.iter().fold(declared, |file, it| file.chunk(0x5110).shorts(&[0]).shorts(it).shorts(&[0]));
        declared.chunk(0x5200).shorts(&[0, stride]).chunk(0x5210)
    }

    /// The same mesh as [`quad`].
    pub fn quad(self, material: &str) -> Binary {
        let start = self.submesh(material, &[0, 1, 2, 0, 2, 3]).geometry(4, 32, &[[2, 1, 0], [2, 4, 12], [1, 7, 24]]);
        CORNERS.iter().fold(start, |file, (position, uv)| file.floats(position).floats(&[0.0, 0.0, 1.0]).floats(uv))
    }

    /// Three levels of detail. The last is a mesh of its own, in the one version that can mix the two sorts.
    pub fn levels(self, version: &str, submeshes: usize) -> Binary {
        let file = self.chunk(0x8000);
        let file = if version == "v1.40" { file } else { file.text("distance") }.shorts(&[3]);
        if version == "v1.100" {
            let part = |file: Binary, _| file.longs(&[3, 0, u32::MAX]).flag(true).longs(&[3, 0, 1, 2]);
            (0..submeshes).fold(file.chunk(0x8120).floats(&[9.0]), part).chunk(0x8110).floats(&[99.0]).text("far.mesh")
        } else {
            let part = |file: Binary, _| file.chunk(0x8120).longs(&[3]).flag(false).shorts(&[0, 1, 2]);
            (0..2).fold(file.flag(false), |file, _| (0..submeshes).fold(file.chunk(0x8100).floats(&[9.0]), part))
        }
    }

    pub fn end(self) -> Vec<u8> {
        self.chunk(0x9000).floats(&[0.0; 7]).bytes
    }
}

/// A DDS file: compressed if `code` is given, else of 32-bit ARGB pixels.
pub fn dds(side: u32, code: Option<&[u8; 4]>, data: &[u8]) -> Vec<u8> {
    let mut words = [0u32; 32];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0, side, side]);
    let format = code.map_or([0x41, 0, 32], |code| [4, u32::from_le_bytes(*code), 0]);
    words[20..23].copy_from_slice(&format);
    words[23..27].copy_from_slice(&[0xff_0000, 0xff00, 0xff, 0xff00_0000]);
    [words.map(u32::to_le_bytes).as_flattened(), data].concat()
}

/// A 24-bit TGA file of two by two pixels, bottom row first.
pub fn tga(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[0, 0, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0], data].concat()
}
