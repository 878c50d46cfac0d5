//! The texture that holds the environment maps, and the blurring of a cube into one of them.

use std::rc::Rc;

use glam::{Affine3A, UVec2, Vec2, Vec3, Vec4};

use crate::present::render::Pass;
use crate::present::render::context::Gpu;
use crate::present::render::gl::{Blend, DrawState, Format, Framebuffer, Texture};
use crate::present::render::programs::shader;
use crate::systems::camera::{Lens, Rect, View};
use crate::systems::image::Sampling;

const LAYER_SIZE: UVec2 = UVec2::new(640, 512);

/// The corner, side, roughness and number of samples of each octahedral map in a layer, as `environment.glsl` has them.
/// With no samples, the whole cube is summed. The roughest is also the light on a matte surface.
const LEVELS: [([u32; 2], u32, f32, u32); 5] = [
    ([0, 0], 512, 0.0, 1),
    ([512, 0], 128, 0.167, 16),
    ([512, 128], 64, 0.362, 32),
    ([512, 256], 32, 0.607, 0),
    ([512, 384], 32, 1.0, 0),
];

/// Forward and up for each face of a cube, as GL has them.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::NEG_Y),
    (Vec3::NEG_X, Vec3::NEG_Y),
    (Vec3::Y, Vec3::Z),
    (Vec3::NEG_Y, Vec3::NEG_Z),
    (Vec3::Z, Vec3::NEG_Y),
    (Vec3::NEG_Z, Vec3::NEG_Y),
];

#[derive(Clone, Copy)]
pub(super) enum Quality {
    /// For what has no detail, or is seen only in a reflection of a reflection.
    Low,
    High,
}

impl Quality {
    pub(super) fn face_size(self) -> UVec2 {
        UVec2::splat([64, 256][self as usize])
    }

    /// What each face of a cube sees from a point.
    pub(super) fn views(self, eye: Vec3, near: f32, far: f32) -> [View; 6] {
        let lens = Lens { half: Vec2::ONE, orthographic: false, mirrored: false, near, far };
        FACES.map(|(forward, up)| {
            let place = Affine3A::from_cols(forward.cross(up).into(), up.into(), (-forward).into(), eye.into());
            View::new(place, lens, Rect::whole(self.face_size()))
        })
    }
}

pub(super) struct EnvironmentMaps {
    texture: Rc<Texture>,
    layers: usize,
    /// By quality.
    cubes: [Option<Texture>; 2],
    framebuffer: Framebuffer,
}

impl EnvironmentMaps {
    pub(super) fn new(layers: usize) -> EnvironmentMaps {
        let texture = Rc::new(Texture::array(LAYER_SIZE, layers, Format::Hdr, Sampling::LINEAR));
        let framebuffer = Framebuffer::new(&[]);
        // A probe's first capture reads its own layer at no brightness, which would not cancel a stray infinity.
        for layer in 0..layers {
            framebuffer.attach(&texture, layer);
            framebuffer.clear_color(Rect::whole(LAYER_SIZE), Vec4::W);
        }
        EnvironmentMaps { texture, layers, cubes: [None, None], framebuffer }
    }

    pub(super) fn layers(&self) -> usize {
        self.layers
    }

    pub(super) fn texture(&self) -> Rc<Texture> {
        self.texture.clone()
    }

    /// Where to draw one face of the cube.
    pub(super) fn face(&mut self, quality: Quality, face: usize) -> &Framebuffer {
        let cube = self.cubes[quality as usize].get_or_insert_with(|| Texture::cube(quality.face_size(), Format::Hdr));
        self.framebuffer.attach(cube, face);
        &self.framebuffer
    }

    /// Fills a layer from the cube whose faces have been drawn.
    pub(super) fn prefilter(&self, quality: Quality, layer: usize, gpu: &mut Gpu) {
        let Some(cube) = &self.cubes[quality as usize] else { return };
        self.framebuffer.attach(&self.texture, layer);
        let program = gpu.programs.get(&shader!("prefilter.glsl"), &[""; 0]);
        program.bind();
        program.texture("u_cube", cube);
        program.set("u_face_side", cube.size().x as f32);
        program.set("u_grid", [4.0, 8.0][quality as usize]);
        DrawState::flat(Blend::Replace).apply();
        // The driver's own shader for the mipmaps is compiled in the background along with this one.
        if gpu.programs.may_skip() && !gpu.prepare(|gpu| gpu.fill(Pass::Reflections)) {
            return;
        }
        cube.update_mipmaps();
        for (corner, side, roughness, samples) in LEVELS {
            self.framebuffer.bind(Rect { min: corner.into(), size: UVec2::splat(side) });
            program.set("u_side", side as f32);
            program.set("u_roughness", roughness);
            program.set("u_samples", samples.div_ceil([3, 1][quality as usize]) as f32);
            gpu.fill(Pass::Reflections);
        }
    }
}
