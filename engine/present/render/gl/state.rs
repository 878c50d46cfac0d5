//! The fixed-function state of a draw, set whole so that nothing leaks from one pass into the next.

use miniquad::gl::*;

const CUBE_MAP_SEAMLESS: GLenum = 0x884F;
const DEPTH_CLAMP: GLenum = 0x864F;

/// How a shader's output joins what is there. Blended colours are premultiplied by their alpha.
///
/// In the scene's target, alpha says how much of a pixel is tone mapped: 1 for lit things, 0 for colours that must
/// reach the screen as they are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Takes the place of what is there.
    Replace,
    /// With an alpha of 0, this adds.
    Over,
    /// As `Over`, for colours that must escape tone mapping.
    OverExact,
    /// Adds light.
    Add,
    /// Darkens what is there by the colour.
    Multiply,
    /// Lightens what is there by the colour, as far as white.
    Screen,
    /// Writes no colour.
    Keep,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    Ignore,
    Test,
    Write,
    /// Writes depth, and flattens what lies outside the near and far planes onto them.
    WriteClamped,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cull {
    Nothing,
    Back,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stencil {
    Ignore,
    /// Counts the faces of shadow volumes that lie behind the scene: up for back faces, down for front ones.
    CountVolumes,
    /// Draws only where the count is not zero.
    InsideVolumes,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DrawState {
    pub blend: Blend,
    pub depth: Depth,
    pub cull: Cull,
    /// Front faces wind clockwise, as they do after a reflection.
    pub mirrored: bool,
    pub stencil: Stencil,
}

impl DrawState {
    /// Solid, seen from both sides.
    pub(crate) const OPAQUE: Self = Self {
        blend: Blend::Replace,
        depth: Depth::Write,
        cull: Cull::Nothing,
        mirrored: false,
        stencil: Stencil::Ignore,
    };

    /// Only the depth of what is solid.
    pub(crate) const DEPTH_ONLY: Self = Self { blend: Blend::Keep, ..Self::OPAQUE };

    /// Hidden by solid things, and hiding nothing.
    pub(crate) const fn blended(blend: Blend) -> Self {
        Self { blend, depth: Depth::Test, ..Self::OPAQUE }
    }

    /// Over everything.
    pub(crate) const fn flat(blend: Blend) -> Self {
        Self { blend, depth: Depth::Ignore, ..Self::OPAQUE }
    }

    pub(crate) fn apply(self) {
        super::pipeline::set_state(self);
        let factors = match self.blend {
            Blend::Replace | Blend::Keep => None,
            Blend::Over => Some([GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA]),
            Blend::OverExact => Some([GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE_MINUS_SRC_ALPHA]),
            Blend::Multiply => Some([GL_DST_COLOR, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE]),
            Blend::Screen => Some([GL_ONE, GL_ONE_MINUS_SRC_COLOR, GL_ZERO, GL_ONE_MINUS_SRC_ALPHA]),
            Blend::Add => Some([GL_ONE, GL_ONE, GL_ZERO, GL_ONE]),
        };
        switch(GL_BLEND, factors.is_some());
        switch(GL_DEPTH_TEST, self.depth != Depth::Ignore);
        if super::has_depth_clamp() {
            switch(DEPTH_CLAMP, self.depth == Depth::WriteClamped || self.stencil == Stencil::CountVolumes);
        }
        switch(GL_CULL_FACE, self.cull == Cull::Back);
        switch(GL_STENCIL_TEST, self.stencil != Stencil::Ignore);
        // WebGL always has these. Turning the first on only when needed would have Mesa compile every shader again.
        if !crate::core::IS_WEB {
            switch(CUBE_MAP_SEAMLESS, true);
            switch(GL_PROGRAM_POINT_SIZE, true);
        }
        let color = u8::from(self.blend != Blend::Keep);
        // SAFETY: these calls take no pointers.
        unsafe {
            if let Some([source, target, source_alpha, target_alpha]) = factors {
                glBlendFuncSeparate(source, target, source_alpha, target_alpha);
            }
            glColorMask(color, color, color, color);
            glDepthMask(u8::from(matches!(self.depth, Depth::Write | Depth::WriteClamped)));
            glDepthFunc(if self.stencil == Stencil::CountVolumes { GL_LESS } else { GL_LEQUAL });
            glFrontFace(if self.mirrored { GL_CW } else { GL_CCW });
            match self.stencil {
                Stencil::Ignore => {}
                Stencil::CountVolumes => {
                    glStencilFunc(GL_ALWAYS, 0, !0);
                    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_INCR_WRAP, GL_KEEP);
                    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_DECR_WRAP, GL_KEEP);
                }
                Stencil::InsideVolumes => {
                    glStencilFunc(GL_NOTEQUAL, 0, !0);
                    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
                }
            }
        }
    }
}

fn switch(capability: GLenum, on: bool) {
    // SAFETY: this call takes no pointer.
    unsafe { if on { glEnable(capability) } else { glDisable(capability) } }
}
