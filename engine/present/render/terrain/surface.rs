//! What `terrain.glsl` draws with. Layers share two array textures, since WebGL has few texture units.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::present::render::Pass;
use crate::present::render::cache::Cache;
use crate::present::render::context::Gpu;
use crate::present::render::gl::{Blend, DrawState, Format, Framebuffer, Program, Texture};
use crate::present::render::gpu_material::GpuMaterial;
use crate::present::render::programs::shader;
use crate::present::render::scene::Gatherer;
use crate::systems::camera::Rect;
use crate::systems::image::{Filter, Sampling};
use crate::systems::model::{Material, MaterialShader, Mesh, Slot};
use crate::systems::terrain::{Ground, HeightMap, MAX_LAYERS, TerrainLayer};

/// Pixels along each side of a layer's pictures, at most.
const MAX_SIDE: u32 = 2048;
/// Metres, for a material that has no `tile`.
const TILE: f32 = 4.0;
const OVER_ALL: Sampling = Sampling { filter: Filter::Mipmap, ..Sampling::LINEAR };

pub(super) struct Textures {
    shader: Arc<MaterialShader>,
    material: Arc<Material>,
    /// The normals of each height map, by the power of two that its gradients are multiplied by.
    normals: Cache<HeightMap, i32, Texture>,
    /// By the addresses of the pictures in them, and whether they are colours.
    arrays: FxHashMap<(Vec<Option<*const Texture>>, bool), LayerArray>,
}

struct LayerArray {
    texture: Rc<Texture>,
    /// Keeps their addresses from being given to others.
    _pictures: Vec<Option<Rc<Texture>>>,
    is_used: bool,
}

impl Default for Textures {
    fn default() -> Self {
        let shader = Arc::new(MaterialShader::built_in("(terrain)", shader!("terrain.glsl").source));
        Textures { shader, material: Arc::default(), normals: Cache::default(), arrays: FxHashMap::default() }
    }
}

impl Textures {
    pub(super) fn sweep(&mut self) {
        self.normals.sweep();
        self.arrays.retain(|_, array| std::mem::take(&mut array.is_used));
    }

    fn array(&mut self, pictures: Vec<Option<Rc<Texture>>>, is_color: bool, gpu: &mut Gpu) -> Rc<Texture> {
        let key = (pictures.iter().map(|picture| picture.as_ref().map(Rc::as_ptr)).collect(), is_color);
        let make =
            || LayerArray { texture: Rc::new(stack(&pictures, is_color, gpu)), _pictures: pictures, is_used: true };
        let array = self.arrays.entry(key).or_insert_with(make);
        array.is_used = true;
        array.texture.clone()
    }
}

/// Draws pictures into the layers of an array, at the size of the largest. A layer without one is never read.
fn stack(pictures: &[Option<Rc<Texture>>], is_color: bool, gpu: &mut Gpu) -> Texture {
    let side = pictures.iter().flatten().map(|picture| picture.size().max_element()).max().unwrap_or(1);
    let (size, format) = (UVec2::splat(side.min(MAX_SIDE)), if is_color { Format::Color } else { Format::Bytes });
    let (array, framebuffer) = (Texture::array(size, pictures.len(), format, Sampling::TILED), Framebuffer::new(&[]));
    let program = gpu.programs.vital(&shader!("terrain_layer.glsl"), if is_color { &["SRGB"][..] } else { &[] });
    for (layer, picture) in pictures.iter().enumerate().filter_map(|(layer, it)| Some((layer, it.as_ref()?))) {
        framebuffer.attach(&array, layer);
        framebuffer.bind(Rect::whole(size));
        program.bind();
        program.texture("u_picture", picture);
        DrawState::flat(Blend::Replace).apply();
        gpu.fill(Pass::Post);
    }
    array.update_mipmaps();
    array
}

fn normal_map(map: &HeightMap, steepness: f32) -> Texture {
    let mut texels = Vec::with_capacity(map.size.element_product() as usize * 4);
    for z in 0..map.size.y {
        for x in 0..map.size.x {
            let slope = map.gradient(x, z, 1) * steepness;
            let normal = Vec3::new(-slope.x, 1.0, -slope.y).normalize() * 127.0 + 127.5;
            texels.extend([normal.x as u8, normal.y as u8, normal.z as u8, 255]);
        }
    }
    Texture::new(map.size, Format::Bytes, OVER_ALL, &texels)
}

/// One terrain's textures and uniforms in one frame.
pub(in crate::present::render) struct TerrainSurface {
    textures: [(&'static str, Rc<Texture>); 4],
    from_world: Affine3A,
    size: Vec3,
    /// What the slopes of its normal map are multiplied by.
    steepness: Vec2,
    /// Three for each layer.
    layers: Vec<Vec4>,
}

impl TerrainSurface {
    pub(in crate::present::render) fn bind(&self, program: &Program) {
        self.textures.iter().for_each(|(name, texture)| program.texture(name, texture));
        program.set("u_terrain_from_world", Mat4::from(self.from_world));
        program.set("u_terrain_normal_to_world", Mat3::from(self.from_world.matrix3.transpose()));
        program.set("u_terrain_size", self.size);
        program.set("u_terrain_steepness", self.steepness);
        program.set("u_terrain_layer_count", self.layers.len() as i32 / 3);
        program.set("u_terrain_layers", &self.layers[..]);
    }
}

impl Gatherer<'_> {
    /// Returns its index among the scene's materials.
    pub(super) fn terrain_material(&mut self, ground: &Ground, place: Affine3A) -> usize {
        let plain = [TerrainLayer::default()];
        let written = if ground.terrain.layers.is_empty() { &plain[..] } else { &ground.terrain.layers };
        let (mut layers, mut colors, mut reliefs) = (Vec::new(), Vec::new(), Vec::new());
        for layer in written.iter().take(MAX_LAYERS) {
            let index = self.gpu_material(&Mesh { material: layer.material.clone(), ..Mesh::default() }, None);
            let look = &self.scene.gpu_materials[index];
            let (material, color, relief) = (&look.material, look.map(Slot::Color), look.map(Slot::Normal));
            let roughness = if layer.material.is_some() { material.roughness } else { 1.0 };
            let tiling = 1.0 / material.tile.unwrap_or(TILE);
            let channel = layer.channel.map_or(0.0, |channel| f32::from(channel as u8 + 1));
            layers.extend([
                (material.color.linear() * layer.color.linear()).with_w(roughness),
                Vec4::from(layer.bands()),
                Vec4::new(
                    if color.is_some() { tiling } else { -tiling },
                    if relief.is_some() { material.bump } else { 0.0 },
                    layer.blend.max(1e-3),
                    channel,
                ),
            ]);
            colors.push(color);
            reliefs.push(relief);
        }

        // A map is made again only when its proportions have changed by half or so.
        let power = ground.steepness().max_element().log2().round();
        let (cache, map) = (&mut self.scene_cache.terrain.textures, &ground.map);
        let splat_map = match &ground.splat_map {
            Some(image) => self.gpu.texture(Some(image), Format::Bytes, OVER_ALL),
            None => self.gpu.flat([0; 4]),
        };
        let textures = [
            ("u_terrain_normals", cache.normals.get(map, power as i32, || normal_map(map, power.exp2()))),
            ("u_terrain_splat_map", splat_map),
            ("u_terrain_colors", cache.array(colors, true, self.gpu)),
            ("u_terrain_reliefs", cache.array(reliefs, false, self.gpu)),
        ];
        let (shader, material) = (cache.shader.clone(), cache.material.clone());
        let mut gpu_material = GpuMaterial::new(material, self.frame, self.gpu, &mut self.scene_cache.patterns);
        gpu_material.shader = Some(shader);
        let (index, steepness) = (self.scene.gpu_materials.len(), ground.steepness() / power.exp2());
        let surface =
            TerrainSurface { textures, from_world: place.inverse(), size: ground.terrain.size, steepness, layers };
        self.scene.gpu_materials.push(gpu_material);
        self.scene.terrains.insert(index, surface);
        index
    }
}
