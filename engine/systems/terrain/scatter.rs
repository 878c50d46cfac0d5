//! Where a terrain's scattered copies stand. Each square cell is worked out alone, when something asks for it.

use glam::{IVec2, Quat, Vec2, Vec3, Vec3Swizzles};

use super::ground::noise;
use super::{Ground, Scatter};
use crate::core::data::Digest;
use crate::core::random::Random;

/// A cell has a square of this many places along each side, and each has a copy or none.
const PLACES: i32 = 8;

/// One copy, in the space of the terrain's entity.
pub(crate) struct Scattered {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: f32,
    /// From 0 to 1. The lower, the nearer it must be to be drawn.
    pub rank: f32,
}

/// Metres along each side.
pub(crate) fn cell_size(scatter: &Scatter) -> f32 {
    PLACES as f32 / scatter.density.sqrt()
}

/// The cells of the terrain that a square round a place reaches into.
pub(crate) fn cells_near(
    ground: &Ground,
    scatter: &Scatter,
    place: Vec2,
    reach: f32,
) -> impl Iterator<Item = IVec2> + use<> {
    let (half, size) = (ground.terrain.size.xz() / 2.0, cell_size(scatter));
    let low = ((place - reach).max(-half) / size).floor().as_ivec2();
    let high = ((place + reach).min(half) / size).floor().as_ivec2();
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}

/// The copies in one cell of the terrain's scatter at `index`.
pub(crate) fn scatter_cell(ground: &Ground, index: usize, cell: IVec2) -> Vec<Scattered> {
    let (scatter, layers) = (&ground.terrain.scatter[index], &ground.terrain.layers);
    let seed = Digest(scatter.seed.into()).word(index as u64);
    let mut random = Random::new(seed.word(cell.x as u64).word(cell.y as u64).0);
    let grows_on = Vec::from_iter(layers.iter().map(|layer| scatter.layers.iter().any(|name| layer.is_named(name))));
    let patch_offset = Vec2::new(f32::from(seed.0 as u8), f32::from((seed.0 >> 8) as u8));
    let spacing = cell_size(scatter) / PLACES as f32;
    let within = |value: f32, range: Option<[f32; 2]>| range.is_none_or(|[low, high]| (low..=high).contains(&value));
    let copy = |number: i32| {
        let [x, z, luck, yaw, size, rank] = std::array::from_fn(|_| random.fraction() as f32);
        let place =
            ((cell * PLACES + IVec2::new(number % PLACES, number / PLACES)).as_vec2() + Vec2::new(x, z)) * spacing;
        let (position, normal) = (Vec3::new(place.x, ground.height(place)?, place.y), ground.normal(place));
        let slope = normal.y.min(1.0).acos().to_degrees();
        let mut chance = f32::from(within(position.y, scatter.heights) && within(slope, scatter.slopes));
        if scatter.patches > 0.0 {
            let at = place / scatter.patches + patch_offset;
            chance *= ((0.7 * noise(at) + 0.3 * noise(at * 3.0) - 0.45) * 6.0).clamp(0.0, 1.0);
        }
        if chance > luck && !scatter.layers.is_empty() {
            let shares = ground.layer_shares(position, slope).into_iter().zip(&grows_on);
            chance *= shares.map(|(share, grows)| if *grows { share } else { 0.0 }).sum::<f32>();
        }
        let up = (Vec3::Y * (1.0 - scatter.lean) + normal * scatter.lean).normalize();
        (chance > luck).then(|| Scattered {
            position,
            rotation: Quat::from_rotation_arc(Vec3::Y, up) * Quat::from_rotation_y(yaw * std::f32::consts::TAU),
            scale: scatter.scale[0] + (scatter.scale[1] - scatter.scale[0]) * size,
            rank,
        })
    };
    (0..PLACES * PLACES).filter_map(copy).collect()
}
