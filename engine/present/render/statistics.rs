//! What the last frame cost.

use glam::{UVec2, Vec2};

use crate::core::data::Color;
use crate::systems::overlay::Overlay;

/// The part of a frame that a draw call counts towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// The sky's light and the blurring of reflections, when they have changed.
    Reflections,
    /// Shadow maps, or the depth and volumes of stencil shadows.
    Shadow,
    /// Where the CPU draws: the depth of large, solid things, ahead of their colour, so that nothing hidden is lit.
    /// With ambient occlusion, that of all that is solid.
    Depth,
    /// All that is solid.
    Opaque,
    /// The skies behind the scene.
    Sky,
    /// All that is transparent, with lights' volumes and coronas.
    Blended,
    /// Ambient occlusion, screen effects, bloom, tone mapping and the drawing of procedural textures.
    Post,
    /// Text, sprites and the overlay, on the finished picture.
    Screen,
}

impl Pass {
    /// In the order of drawing.
    pub const ALL: [Pass; 8] = [
        Pass::Reflections,
        Pass::Shadow,
        Pass::Depth,
        Pass::Opaque,
        Pass::Sky,
        Pass::Blended,
        Pass::Post,
        Pass::Screen,
    ];
}

/// Sums over every view of one frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    draw_calls: [usize; Pass::ALL.len()],
    /// Of the scene's picture, before it is stretched over the window.
    pub pixels: UVec2,
    /// In all draw calls.
    pub triangles: usize,
    /// Cameras that were drawn from.
    pub views: usize,
    /// Meshes and parts of models in view.
    pub meshes: usize,
    /// Those left out because they were not, or were found to be hidden.
    pub culled: usize,
    /// Lights that lit a view.
    pub lights: usize,
    /// Those that were drawn anew.
    pub shadow_maps_drawn: usize,
    /// Those that were kept from the last frame.
    pub shadow_maps_reused: usize,
    /// Reflection probes that were drawn anew. Each adds twelve views.
    pub probes_captured: usize,
    /// Draw calls that were left out, or made with a plainer shader, since their own is still being compiled.
    pub draws_waiting: usize,
    /// Textures, buffers, programs and the like that are alive on this thread.
    pub gpu_objects: usize,
}

impl Statistics {
    /// In one pass.
    pub fn draw_calls(&self, pass: Pass) -> usize {
        self.draw_calls[pass as usize]
    }

    pub(super) fn count(&mut self, pass: Pass, triangles: usize) {
        self.draw_calls[pass as usize] += 1;
        self.triangles += triangles;
    }

    /// Adds a panel of these figures, below the caller's own `rows`, to the top right of a screen `width` wide.
    pub fn show(&self, overlay: &mut Overlay, width: f32, rows: &[(&str, String)]) {
        const SIZE: f32 = 13.0;
        const COLUMNS: usize = 28;
        let counts = [
            ("views", self.views),
            ("meshes", self.meshes),
            ("  culled", self.culled),
            ("triangles", self.triangles),
            ("lights", self.lights),
            ("shadow maps drawn", self.shadow_maps_drawn),
            ("  reused", self.shadow_maps_reused),
            ("probes captured", self.probes_captured),
            ("waiting for shaders", self.draws_waiting),
            ("GPU objects", self.gpu_objects),
            ("draw calls", self.draw_calls.iter().sum()),
        ];
        let line = |name: &str, value: &str| format!("{name}{value:>0$}", COLUMNS.saturating_sub(name.len()));
        let by_pass =
            Pass::ALL.map(|pass| line(&format!("  {pass:?}").to_lowercase(), &self.draw_calls(pass).to_string()));
        let lines: Vec<String> = (rows.iter().map(|(name, value)| line(name, value)))
            .chain([line("pixels", &format!("{}x{}", self.pixels.x, self.pixels.y))])
            .chain(counts.map(|(name, count)| line(name, &count.to_string())))
            .chain(by_pass)
            .collect();
        let size = Overlay::cell(SIZE) * Vec2::new(COLUMNS as f32, lines.len() as f32) + 20.0;
        let corner = Vec2::new(width - size.x - 10.0, 10.0);
        overlay.rect(corner, size, Color::hex(0x0c0e14).with_alpha(0.8));
        overlay.text(corner + 10.0, &lines.join("\n"), SIZE, Color::hex(0xe6e1d4));
    }
}
