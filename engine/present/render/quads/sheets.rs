//! Draws quads from a sheet, for sprites and tiles alike.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec4};

use crate::present::render::Pass;
use crate::present::render::cache::Cache;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Blend, Buffer, DrawState, Format, Primitive, Texture, VertexArray};
use crate::present::render::programs::Shader;
use crate::systems::image::Sampling;
use crate::systems::sprite::{Alpha, Batch, DrawStyle, Filter, Quad, Sheet};

const SHADER: Shader =
    Shader { name: "sprites.glsl", source: concat!(include_str!("cell.glsl"), include_str!("sprites.glsl")) };

/// One draw call.
pub(super) struct Run<'a> {
    pub sheet: &'a Arc<Sheet>,
    pub buffer: &'a Buffer,
    pub quads: Range<usize>,
    pub draw_style: DrawStyle,
    pub lit: bool,
    /// For tiles: from the map's pixels to the world, and the tint in linear light.
    pub layer: Option<(Mat4, Vec4)>,
}

impl<'a> Run<'a> {
    pub fn of_sprites(batch: &'a Batch, buffer: &'a Buffer, quads: Range<usize>) -> Run<'a> {
        Run { sheet: &batch.sheet, buffer, quads, draw_style: batch.draw_style, lit: batch.lit, layer: None }
    }
}

#[derive(Default)]
pub(super) struct Sheets {
    tables: Cache<Sheet, (), (Texture, i32)>,
    vertices: VertexArray,
}

impl Sheets {
    pub fn sweep(&mut self) {
        self.tables.sweep();
    }

    pub fn draw(&mut self, context: &mut DrawContext, run: Run) {
        let (sheet, frame, on_screen) = (run.sheet, context.frame, run.draw_style == DrawStyle::Screen);
        let switches = [
            ("TILES", run.layer.is_some()),
            ("SOLID", run.draw_style == DrawStyle::Solid),
            ("ON_SCREEN", on_screen),
            ("NEAREST", sheet.filter == Filter::Nearest),
            ("CUTOUT", sheet.alpha == Alpha::Cutout),
            ("ADDITIVE", sheet.alpha == Alpha::Add),
            ("LIT", run.lit && !on_screen && context.pass != Pass::Depth),
        ];
        let image = context.gpu.texture(Some(&sheet.image), Format::Color, Sampling::NEAREST);
        let (table, first_frame) = &*self.tables.get(sheet, (), || table_of(sheet));
        let program = context.program(&SHADER, &super::switched_on(&switches));
        program.texture("u_image", &image);
        program.texture("u_table", table);
        program.set("u_first_frame", *first_frame);
        let ticks = frame.state.world_tick() as f64 - f64::from(1.0 - frame.alpha);
        program.set("u_now", if run.layer.is_some() { frame.time() } else { ticks } as f32);
        program.set("u_pixel_exact", context.view.pixel_exact || on_screen && sheet.filter == Filter::Nearest);
        program.set("u_screen", context.view.half * 2.0);
        let (model, tint) = run.layer.unwrap_or((Mat4::IDENTITY, Vec4::ONE));
        program.set("u_model", model);
        program.set("u_tint", tint);

        let blend = match sheet.alpha {
            Alpha::Add => Blend::Add,
            _ if run.lit || on_screen => Blend::Over,
            _ => Blend::OverExact,
        };
        match run.draw_style {
            DrawStyle::Solid if run.lit => context.solid().apply(),
            DrawStyle::Solid => DrawState::OPAQUE.apply(),
            DrawStyle::Blended => DrawState::blended(blend).apply(),
            DrawStyle::Screen => DrawState::flat(blend).apply(),
        }
        self.vertices.per_instance(run.buffer, 0, &Quad::LAYOUT, run.quads.start);
        self.vertices.draw(Primitive::TriangleStrip, 4, run.quads.len());
        context.count(2 * run.quads.len());
    }
}

/// An entry for each clip, then one for each of their steps, then three for each frame, whose start is returned.
fn table_of(sheet: &Sheet) -> (Texture, i32) {
    let mut entries = vec![Vec4::ZERO; sheet.clips.len()];
    for (index, clip) in sheet.clips.iter().enumerate() {
        let (first, last) = (entries.len() as f32, (entries.len() + clip.steps.len() - 1) as f32);
        entries[index] = Vec4::new(first, last, clip.length() as f32, f32::from(u8::from(clip.looping)));
        entries.extend(clip.steps.iter().map(|&(frame, end)| Vec4::new(frame as f32, end as f32, 0.0, 0.0)));
    }
    let first_frame = entries.len() as i32;
    for cell in &sheet.frames {
        entries.push((cell.corner.as_vec2(), cell.stored.as_vec2()).into());
        entries.push((cell.offset.as_vec2(), cell.size.as_vec2()).into());
        entries.push((cell.pivot, f32::from(u8::from(cell.rotated)), 0.0).into());
    }
    let table = Texture::table(Format::Floats);
    table.fill_table(&entries);
    (table, first_frame)
}
