//! Draws egui's triangles, and passes on what it asks of the window.

use std::collections::HashMap;

use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive as Piece};
use egui::{CursorIcon, ImageData, OutputCommand, PlatformOutput, TextureFilter, TextureId, TexturesDelta};
use glam::{UVec2, Vec2, Vec4};

use crate::app::window::{Cursor, WindowRequests};
use crate::present::render::gl::{
    Blend, Buffer, DrawState, Format, Framebuffer, Primitive, Program, Texture, VertexArray,
};
use crate::systems::camera::Rect;
use crate::systems::image::Sampling;

/// What the panels have come to since they were last painted.
#[derive(Default)]
pub(crate) struct Picture {
    pub pieces: Vec<ClippedPrimitive>,
    pub textures: TexturesDelta,
    pub platform: PlatformOutput,
}

impl Picture {
    /// What is to go to the clipboard.
    pub(crate) fn copied(&self) -> Option<&str> {
        self.platform.commands.iter().rev().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub(crate) fn requests(&self) -> WindowRequests {
        use CursorIcon::*;
        let cursor = match self.platform.cursor_icon {
            Text => Cursor::Text,
            ResizeHorizontal | ResizeEast | ResizeWest => Cursor::ResizeAcross,
            ResizeVertical | ResizeNorth | ResizeSouth => Cursor::ResizeDown,
            Grabbing => Cursor::Move,
            _ => Cursor::Arrow,
        };
        let caret = self.platform.ime.map(|field| Vec2::new(field.cursor_rect.min.x, field.cursor_rect.min.y));
        WindowRequests { cursor, caret, copy: self.copied().map(str::to_owned), ..WindowRequests::default() }
    }
}

/// Must be dropped while the window's GL context lives.
pub(crate) struct Painter {
    program: std::rc::Rc<Program>,
    textures: HashMap<TextureId, Texture>,
    vertices: Buffer,
    indices: Buffer,
    layout: VertexArray,
}

impl Painter {
    pub(crate) fn new() -> Painter {
        let half = |defines: &str| format!("#version 330 core\n{defines}\n{}", include_str!("panels.glsl"));
        let program = Program::new(&half("#define VERTEX\n#define varying out"), &half("#define varying in"));
        let (textures, vertices, indices, layout) = Default::default();
        Painter { program: program.expect("the panels' shader compiles"), textures, vertices, indices, layout }
    }

    pub(crate) fn paint(&mut self, picture: Picture, size: UVec2, dpi: f32) {
        picture.textures.set.iter().for_each(|(id, change)| self.upload(*id, change));
        DrawState::flat(Blend::Over).apply();
        self.program.bind();
        for ClippedPrimitive { clip_rect, primitive } in &picture.pieces {
            let Piece::Mesh(mesh) = primitive else { continue };
            let pixel = |at: egui::Pos2| (Vec2::new(at.x, at.y) * dpi).round().as_uvec2().min(size);
            let (min, max) = (pixel(clip_rect.min), pixel(clip_rect.max));
            let Some(texture) = self.textures.get(&mesh.texture_id).filter(|_| max.cmpgt(min).all()) else { continue };
            Framebuffer::window().bind(Rect { min: UVec2::new(min.x, size.y - max.y), size: max - min });
            self.program.set("u_area", Vec4::from((min.as_vec2(), (max - min).as_vec2())) / dpi);
            self.program.texture("u_texture", texture);
            let floats = |vertex: &egui::epaint::Vertex| {
                let [r, g, b, a] = vertex.color.to_normalized_gamma_f32();
                [vertex.pos.x, vertex.pos.y, vertex.uv.x, vertex.uv.y, r, g, b, a]
            };
            self.vertices.fill(&Vec::from_iter(mesh.vertices.iter().map(floats)));
            self.indices.fill(&mesh.indices);
            self.layout.per_vertex(&self.vertices, 0, &[2, 2, 4]);
            self.layout.indices(&self.indices);
            self.layout.draw_indexed(Primitive::Triangles, mesh.indices.len(), 1);
        }
        picture.textures.free.iter().for_each(|id| _ = self.textures.remove(id));
    }

    fn upload(&mut self, id: TextureId, change: &ImageDelta) {
        let pair = |[x, y]: [usize; 2]| UVec2::new(x as u32, y as u32);
        let texels = match &change.image {
            ImageData::Color(image) => image.pixels.clone(),
            ImageData::Font(image) => image.srgba_pixels(None).collect(),
        };
        let (size, texels) = (pair(change.image.size()), bytemuck::cast_slice(&texels));
        let is_sharp = change.options.magnification == TextureFilter::Nearest;
        let sampling = if is_sharp { Sampling::NEAREST } else { Sampling::LINEAR };
        match change.pos {
            Some(at) => self.textures.get(&id).into_iter().for_each(|texture| texture.write(pair(at), size, texels)),
            None => _ = self.textures.insert(id, Texture::new(size, Format::Bytes, sampling, texels)),
        }
    }
}
