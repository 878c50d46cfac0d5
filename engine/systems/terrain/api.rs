//! What scripts can ask of a terrain.

use glam::{Vec3, Vec3Swizzles};

use super::{Ground, Terrain, cell_size, cells_near, scatter_cell};
use crate::core::data::{DataError, Entity, Value};
use crate::core::state::{Api, State};
use crate::record;

/// The most copies that one call may have to look through.
const MAX_ASKED: f32 = 100_000.0;

record! {
    /// One of a terrain's scattered copies.
    struct ScatteredCopy {
        /// Where it stands in the world.
        position: Vec3 = Vec3::ZERO,
        /// How many times the size of its mesh it is.
        scale: f32 = 1.0,
    }
}

pub(super) fn bind(api: &mut Api) {
    let doc = "The height in the world of its `terrain_mesh` below or above a point, or nil beyond the edge.";
    api.method("terrain_height", doc, ["point"], |state, entity, (point,): (Vec3,)| {
        with_ground(state, entity, |ground| {
            let pose = state.world.pose(entity);
            let place = pose.to_local(point);
            let height = ground.height(place.xz()).map(|height| pose.to_world(place.with_y(height)).y);
            Ok(height.filter(|height| height.is_finite()))
        })
    });
    let doc =
        "The copies of one `scatter` of its `terrain_mesh`, counted from 1, within a radius of a point on the map.";
    api.method("scattered_near", doc, ["scatter", "point", "radius"], scattered_near);
}

fn with_ground<R>(
    state: &State,
    entity: Entity,
    work: impl FnOnce(&Ground) -> Result<R, DataError>,
) -> Result<R, DataError> {
    let missing = || DataError::new(format!("{} has no `terrain_mesh`", state.world.describe(entity)));
    let terrain = state.world.get::<Terrain>(entity).ok_or_else(missing)?;
    work(&Ground::new(&terrain, &state.assets).ok_or_else(|| DataError::new("its height map did not load"))?)
}

fn scattered_near(
    state: &mut State,
    entity: Entity,
    (number, point, radius): (usize, Vec3, f32),
) -> Result<Vec<ScatteredCopy>, DataError> {
    with_ground(state, entity, |ground| {
        let (all, size) = (&ground.terrain.scatter, ground.terrain.size);
        let scatter = all.get(number.wrapping_sub(1)).ok_or_else(|| {
            DataError::expected(format_args!("a number from 1 to {}", all.len()), &Value::Number(number as f64))
                .at("scatter")
        })?;
        let side = |length: f32| (2.0 * radius).min(length).max(cell_size(scatter));
        let count = scatter.density * side(size.x) * side(size.z);
        if radius < 0.0 || count > MAX_ASKED {
            let allowed = format_args!("a radius from 0 up to one that holds {MAX_ASKED} copies");
            return Err(DataError::expected(allowed, &Value::Number(radius.into())).at("radius"));
        }
        let pose = state.world.pose(entity);
        let centre = pose.to_local(point).xz();
        if !centre.is_finite() {
            return Ok(Vec::new());
        }
        let copies =
            cells_near(ground, scatter, centre, radius).flat_map(|cell| scatter_cell(ground, number - 1, cell));
        let near = copies.filter(|copy| copy.position.xz().distance(centre) <= radius);
        Ok(near.map(|copy| ScatteredCopy { position: pose.to_world(copy.position), scale: copy.scale }).collect())
    })
}
