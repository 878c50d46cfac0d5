//! Digging in a map that a script has made.

use std::error::Error;

use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::core::input::Input;

pub(super) const BENCHMARKS: &[Benchmark] = &[("digging", digging)];

const MAP: &str = "sheet = 'rock'\nlegend.'#' = { frame = 0, solid = true }\nlayers.main = {}";
const SHEET: &str = "image = 'particles/stock/puff.png'\ngrid.size = [16, 16]\npixels_per_metre = 16";
const SCENE: &str = "[entities]\nlevel.tilemap.map = 'cave'\nball = { position = [2, 1, 0], body = { shape = 'sphere', can_sleep = false } }";

/// Rock with holes in it. Each tick digs one of the same 64 by 64 cells.
const DIGGER: &str = "
local Main = {}
function Main:start()
    local rows = {}
    for row = 1, SIDE do
        rows[row] = string.rep(({ '########', '##..####', '##..##..', '######..' })[row % 4 + 1], SIDE // 8)
    end
    tilemaps.set_rows(world.find('level'), vector.create(0.5, -0.5, 0), rows)
end
function Main:update()
    local level = world.find('level')
    tilemaps.set_tile(level, tilemaps.position_of(level, game.tick * 7 % 64, 4 + game.tick // 64 * 4), nil)
end
return Main";

fn cave(side: u32) -> Result<Workload, Box<dyn Error>> {
    let digger = DIGGER.replace("SIDE", &side.to_string());
    Workload::new(&[
        ("maps/cave.toml", MAP),
        ("sprites/rock.toml", SHEET),
        ("scenes/main.toml", SCENE),
        ("scripts/main.lua", &digger),
    ])
}

fn digging() -> BenchResult {
    let mut caves = [cave(64)?, cave(1024)?];
    let times =
        Vec::from_iter((0..600).map(|_| caves.each_mut().map(|cave| time(|| cave.game.tick(Input::default())))));
    for (index, name) in ["digging_64", "digging_1024"].into_iter().enumerate() {
        caves[index].check()?;
        print(name, median_of(times.iter().map(|pair| pair[index]).collect()));
    }
    Ok(())
}
