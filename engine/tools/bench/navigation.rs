//! `agents`: 500 animated figures that walk from place to place among walls. `navmesh`: a wall is moved, and a path
//! is found past it, in a small level and in one of 256 times the area.

use std::error::Error;
use std::fmt::Write;

use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::systems::navigation::{NavAgent, Navigation};

pub(super) const BENCHMARKS: &[Benchmark] = &[("agents", agents), ("navmesh", navmesh)];

const AGENTS: usize = 500;
/// Metres between walls.
const SPACING: i32 = 10;

const WANDERER: &str = "
local Wanderer = {}
function Wanderer:start()
    while true do
        wait(self:walk_to(vector.create(math.random() * 76 - 38, 0, math.random() * 76 - 38)))
    end
end
return Wanderer";

/// A square floor about the origin, with so many walls along each side.
fn level(walls: i32) -> Result<String, Box<dyn Error>> {
    let side = walls * SPACING;
    let mut scene = format!(
        "[entities]\nfloor = {{ position = [0, -0.5, 0], body = {{ kind = 'fixed', size = [{side}, 1, {side}] }} }}\n"
    );
    for (column, row) in (0..walls * walls).map(|index| (index % walls - walls / 2, index / walls - walls / 2)) {
        let ([x, z], yaw) = ([column, row].map(|it| it * SPACING + SPACING / 2), (column * 2 + row * 3) * 30);
        let body = "body = { kind = 'fixed', size = [5, 3, 0.4] }";
        writeln!(scene, "wall{column}_{row} = {{ position = [{x}, 1.5, {z}], rotation = [0, {yaw}, 0], {body} }}")?;
    }
    Ok(scene)
}

fn agents() -> BenchResult {
    let mut scene = level(8)?;
    for index in 0..AGENTS {
        let (x, z) = ((index % 72) as i32 - 36, (index / 72) as i32 * SPACING - 30);
        writeln!(
            scene,
            "a{index} = {{ prefab = 'nav_walker', position = [{x}, 0, {z}], behaviours.wanderer = {{}} }}"
        )?;
    }
    let mut workload = Workload::new(&[("scenes/main.toml", &scene), ("scripts/wanderer.lua", WANDERER)])?;
    workload.median_tick(120)?;
    let tick = workload.median_tick(900)?;
    let state = workload.game.simulation().state();
    let moving = state.world.query::<&NavAgent>().iter().filter(|agent| agent.velocity.length() > 1.0).count();
    if moving < AGENTS * 9 / 10 {
        return Err(format!("agents ended with only {moving} on the move").into());
    }
    print("agents", tick);
    Ok(())
}

fn navmesh() -> BenchResult {
    let open = |walls| Workload::new(&[("scenes/main.toml", &level(walls)?)]);
    let mut levels = [open(4)?, open(64)?];
    let built = |level: &Workload| level.game.simulation().state().systems.get::<Navigation>().tiles_built();
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..200 {
        let line = format!(
            "world.find('wall0_0').position = vector.create(5, 1.5, 5 + {round} / 100)
            assert(#navigation.path(vector.create(5, 0, 1), vector.create(5, 0, 9)) > 2)"
        );
        for (level, times) in levels.iter_mut().zip(&mut times) {
            let (before, mut answer) = (built(level), Ok(String::new()));
            times.push(time(|| answer = level.game.evaluate(&line)));
            answer?;
            if built(level) == before {
                return Err("navmesh built no tile".into());
            }
        }
    }
    ["navmesh_40", "navmesh_640"].into_iter().zip(times).for_each(|(name, times)| print(name, median_of(times)));
    Ok(())
}
