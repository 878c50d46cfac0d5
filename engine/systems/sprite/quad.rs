//! What the GPU is told of a sprite or a tile.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Affine3A, Mat2, Vec2, Vec3};

use super::{FrameSource, Placement, Sheet, Sprite};
use crate::core::data::Entity;
use crate::core::world::World;

/// How far towards the camera one step of a sprite's `order` brings it, in metres.
const ORDER_STEP: f32 = 0.001;

/// One instance for `sprites.glsl`. All zeros draws nothing.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    /// Of a sprite's pivot, or a tile's top left corner.
    pub origin: Vec3,
    /// A clip's number or, below 0, -1 less a frame's.
    shows: f32,
    /// To the right in the picture: by a pixel for a sprite, and by the whole of a tile.
    across: Vec3,
    start: f32,
    down: Vec3,
    since: f32,
    /// sRGB.
    color: [f32; 4],
    rate: f32,
    /// Metres towards the camera.
    pub lift: f32,
    placement: f32,
    /// 1 if it is lit, and 2 if it also casts shadows.
    lit: f32,
    /// On the screen the anchor, and in the world how much of the camera's travel it shares.
    follow: Vec2,
}

impl Quad {
    /// The widths of the shader's attributes.
    pub(crate) const LAYOUT: [usize; 6] = [4, 4, 4, 4, 4, 2];

    /// With no place or size yet.
    pub(super) fn of_sprite(sprite: &Sprite, sheet: &Sheet, showing: FrameSource) -> Quad {
        let mut quad = Quad {
            color: sprite.color.srgb().into(),
            lift: sprite.order as f32 * ORDER_STEP,
            placement: f32::from(sprite.placement as u8),
            lit: f32::from(u8::from(sprite.lit) << u8::from(sprite.casts_shadows())),
            follow: if sprite.placement == Placement::Screen { sprite.anchor } else { 1.0 - sprite.parallax },
            ..Quad::default()
        };
        match showing {
            FrameSource::Frame(frame) => quad.shows = -1.0 - frame as f32,
            FrameSource::Clip(playback) => {
                quad.shows = playback.clip as f32;
                quad.start = sheet.clips[playback.clip].within(playback.start) as f32;
                (quad.since, quad.rate) = (playback.since as f32, playback.rate as f32);
            }
        }
        quad
    }

    /// `place` takes the picture, as a square of side 1, to the map's pixels. Its `rate` is in seconds a second.
    pub(super) fn of_tile(place: Affine2, frame: usize, clip: Option<usize>, opacity: f32) -> Quad {
        Quad {
            origin: place.translation.extend(0.0),
            across: place.x_axis.extend(0.0),
            down: place.y_axis.extend(0.0),
            shows: clip.map_or(-1.0 - frame as f32, |clip| clip as f32),
            color: [1.0, 1.0, 1.0, opacity],
            rate: 1.0,
            lit: 1.0,
            ..Quad::default()
        }
    }

    /// Puts a sprite where its entity is, `alpha` of the way through the last tick. `matrix` is the entity's then.
    #[inline]
    pub(crate) fn place(
        &mut self,
        sprite: &Sprite,
        sheet: &Sheet,
        matrix: &Affine3A,
        (world, entity, alpha): (&World, Entity, f32),
    ) {
        let pixel = 1.0 / sheet.pixels_per_metre;
        let (across, down) = match sprite.placement {
            Placement::World => (Vec3::from(matrix.x_axis) * pixel, Vec3::from(matrix.y_axis) * -pixel),
            Placement::Screen => (Vec3::from(matrix.x_axis) / sheet.scale, Vec3::from(matrix.y_axis) / sheet.scale),
            // In the plane that the shader turns to the camera, so of the entity's rotation only its own roll counts.
            Placement::Billboard | Placement::Upright => {
                let roll = Mat2::from_angle(world.transform(entity).rotation.angles().z.to_radians());
                let scale = world.drawn_pose(entity, alpha).scale * pixel;
                ((roll.x_axis * scale.x).extend(0.0), (roll.y_axis * -scale.y).extend(0.0))
            }
        };
        self.origin = matrix.translation.into();
        self.across = if sprite.flip_x { -across } else { across };
        self.down = if sprite.flip_y { -down } else { down };
    }

    /// From a sprite's pixels, counted from its pivot, to the world's XY plane.
    pub(crate) fn in_plane(&self) -> Affine2 {
        Affine2::from_cols(self.across.truncate(), self.down.truncate(), self.origin.truncate())
    }

    /// Whether it is parallel to that plane.
    pub(crate) fn is_in_plane(&self) -> bool {
        self.across.z == 0.0 && self.down.z == 0.0
    }

    pub(crate) fn is_lit(&self) -> bool {
        self.lit > 0.0
    }

    pub(crate) fn is_tinted(&self) -> bool {
        self.color[..3] != [1.0; 3]
    }

    /// How far along each axis a sprite may lie from [`Quad::seen_from`], if its picture goes `reach` pixels from
    /// its pivot.
    pub(crate) fn half_extent(&self, reach: Vec2) -> Vec3 {
        let (across, down) = (self.across * reach.x, self.down * reach.y);
        let turns = self.placement != f32::from(Placement::World as u8);
        self.lift.abs() + if turns { Vec3::splat(across.length() + down.length()) } else { across.abs() + down.abs() }
    }

    /// The corners of the box around a tile, in the map's pixels.
    pub(super) fn tile_bounds(&self) -> [Vec2; 2] {
        let [origin, across, down] = [self.origin, self.across, self.down].map(Vec3::truncate);
        [Vec2::min, Vec2::max].map(|end| origin + end(across, Vec2::ZERO) + end(down, Vec2::ZERO))
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.color[3] == 0.0
    }

    /// Where it is drawn for a camera at `eye`.
    pub(crate) fn seen_from(&self, eye: Vec3) -> Vec3 {
        self.origin + (self.follow * eye.truncate()).extend(0.0)
    }
}
